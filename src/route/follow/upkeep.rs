//! Keeping a follower's route true: noticing the changes that cut it, and finding another.

use glam::Vec3;

use super::course::Course;
use super::{Activity, Follower, Goal};
use crate::geometry::{Bounds, MAX_COORDINATE, Move};
use crate::probe::Spot;
use crate::route::trip::{Step, Trip};
use crate::route::{Outcome, Place, Request, RequestError, Route, Router};
use crate::world::World;

/// Seconds between tries of one who has no route, however often the world changes.
const RETRY_EVERY: f32 = 0.5;

const FAR: f32 = 8.0 * MAX_COORDINATE;
const EVERYWHERE: Bounds = Bounds { min: Vec3::splat(-FAR), max: Vec3::splat(FAR) };

#[derive(Debug, Default)]
pub(super) struct Upkeep {
    pub needs_route: bool,
    /// A route to try before asking for one.
    pub given: Option<Route>,
    /// Where the game says that it is.
    pub put_at: Option<Vec3>,
    /// Where it is going, to get out of something that has closed on it.
    pub way_out: Option<Spot>,
    /// The stamps of the gates and of the blockers, when it last looked.
    seen: (u64, u64),
    /// The same and the stale places', when it last found no route, and the time since.
    failed: ([u64; 3], f32),
}

impl Upkeep {
    pub fn forget_world(&mut self) {
        (self.seen, self.failed.0) = Default::default();
    }
}

fn stamps(world: &World) -> [u64; 3] {
    [world.gate_stamp, world.blocker_changes.stamp(), world.stale.stamp]
}

impl Follower {
    /// Gives whether it asked for a route.
    pub(super) fn keep_up(
        &mut self,
        world: &mut World,
        router: &mut Router,
        seconds: f32,
    ) -> Result<bool, RequestError> {
        if let Some(at) = self.upkeep.put_at.take() {
            self.take_place(world, router, at)?;
        }
        if let Some(changed) = self.changes_near(world) {
            self.look_again(world, router, changed)?;
        }
        let (failed_in, waited) = &mut self.upkeep.failed;
        *waited += seconds;
        self.upkeep.needs_route |=
            self.activity == Activity::NoRoute && *waited >= RETRY_EVERY && *failed_in != stamps(world);
        if !self.upkeep.needs_route || self.upkeep.way_out.is_some() || !self.can_stop_here(world, router)? {
            return Ok(false);
        }

        (self.course, self.upkeep.needs_route, self.upkeep.failed) = (None, false, (stamps(world), 0.0));
        self.holdup = Default::default();
        let Some(goal) = self.goal.clone() else {
            self.activity = Activity::Idle;
            return Ok(false);
        };
        self.course = self.upkeep.given.take().map(|route| self.take_up(world, router, route)).transpose()?.flatten();
        let asks = self.course.is_none();
        if asks && let Some(route) = self.route_to(world, router, &goal)? {
            self.spot = route.legs.first().map_or(self.spot, |first| first.spots[0]);
            self.course = Some(Course::new(route));
        }
        self.activity = if self.course.is_some() { Activity::Moving } else { Activity::NoRoute };
        Ok(asks)
    }

    /// Where there have been changes that may bear on it. A gate's has no place, and so gives one that holds nothing.
    fn changes_near(&mut self, world: &World) -> Option<Bounds> {
        let now = (world.gate_stamp, world.blocker_changes.stamp());
        let (gates, blockers) = std::mem::replace(&mut self.upkeep.seen, now);
        if (gates, blockers) == now {
            return None;
        }
        let Some(places) = world.blocker_changes.since(blockers) else { return Some(EVERYWHERE) };
        let (at, width) = (self.spot.at, self.width(world));
        let is_near = |place: &Bounds| {
            let (centre, radius) = (place.centre().truncate(), place.size().truncate().length() / 2.0 + width);
            centre.distance(at.truncate()) <= radius
                || self.course.as_ref().is_some_and(|course| course.passes(at, centre, radius))
        };
        let changed = Bounds::of(places.filter(is_near).flat_map(|place| [place.min, place.max]));
        (gates != now.0 || changed.min.is_finite()).then_some(changed)
    }

    fn look_again(&mut self, world: &World, router: &mut Router, changed: Bounds) -> Result<(), RequestError> {
        let (mut trip, spot) = (router.trip(world, &self.traveller)?, self.spot);
        let (obstacles, furthest) = (trip.obstacles(), trip.graph.settings().link_range);
        let is_trapped = trip.prober().overlapped(&obstacles, spot).is_some();
        let is_free = self.course.as_ref().is_none_or(Course::is_free);
        self.upkeep.way_out = if is_trapped && is_free {
            trip.as_it_stands(|prober| prober.way_out(spot, &obstacles, furthest))
        } else {
            None
        };
        self.upkeep.needs_route |=
            self.course.as_ref().is_some_and(|course| is_trapped || course.is_cut(&mut trip, spot, changed));
        Ok(())
    }

    fn take_place(&mut self, world: &World, router: &mut Router, at: Vec3) -> Result<(), RequestError> {
        let mut trip = router.trip(world, &self.traveller)?;
        let (was, width) = (self.spot, self.width(world));
        // In a jump or on a ladder the game's path is never quite this one.
        if self
            .course
            .as_ref()
            .is_some_and(|course| at == was.at || !course.is_free() && at.distance(was.at) < 2.0 * width)
        {
            return Ok(());
        }
        self.spot = trip.place(&world.graph().outward(at).into())?.map_or(Spot { at, ..was }, |end| end.spot);
        let is_near = at.distance(was.at) < 4.0 * width;
        if let Some(course) = &mut self.course {
            course.trace(&mut trip);
            if !(is_near && course.rejoin(&mut trip, was, self.spot)) {
                (self.course, self.upkeep.needs_route) = (None, true);
            }
        }
        self.upkeep.needs_route |= self.activity == Activity::NoRoute && !is_near;
        self.upkeep.way_out = None;
        self.post.1 = if is_near { self.post.1 } else { 0.0 };
        self.upkeep.seen.0 = 0;
        Ok(())
    }

    /// Not in mid-air, nor half way onto a ladder.
    fn can_stop_here(&self, world: &World, router: &mut Router) -> Result<bool, RequestError> {
        let Some(course) = self.course.as_ref().filter(|course| !course.is_free()) else { return Ok(true) };
        let (leg, mut trip) = (&course.route.legs[course.leg()], router.trip(world, &self.traveller)?);
        if self.spot.at == leg.spots[0].at {
            return Ok(true);
        }
        let step = trip.graph.hulls()[trip.hull.index()].step;
        let holds = trip.spot_at(self.spot.at).is_ok_and(|spot| spot.at.distance(self.spot.at) <= step);
        Ok(holds && !matches!(leg.by, Move::Jump | Move::Ride))
    }

    fn take_up(&self, world: &World, router: &mut Router, route: Route) -> Result<Option<Course>, RequestError> {
        let (mut trip, start) =
            (router.trip(world, &self.traveller)?, route.legs.first().map_or(self.spot, |leg| leg.spots[0]));
        let is_of_this_graph = |gate: &crate::graph::GateId| gate.index() < trip.graph.gates().len();
        if !route.legs.iter().all(|leg| leg.gates.iter().chain(&leg.away).all(is_of_this_graph))
            || !trip.allows(&route.legs)
        {
            return Ok(None);
        }
        let mut course = Course::new(route);
        course.trace(&mut trip);
        Ok((start.at == self.spot.at || course.rejoin(&mut trip, start, self.spot)).then_some(course))
    }

    fn route_to(&self, world: &World, router: &mut Router, goal: &Goal) -> Result<Option<Route>, RequestError> {
        let here = Place::Position(world.graph().outward(self.spot.at));
        if goal.is_straight {
            return straight(&mut router.trip(world, &self.traveller)?, &here, &goal.place);
        }
        // At a node that only forced links reach, such as a lift's, a position could not join the graph.
        let is_here =
            |node: &_| world.graph().spot(*node, self.traveller.hull).is_some_and(|spot| spot.at == self.spot.at);
        let node = world.graph().nodes_in_plan(self.spot.at.truncate(), self.width(world)).filter(is_here).min();
        for from in std::iter::once(here).chain(node.map(Place::Node)) {
            if let Outcome::Arrived(route) =
                router.route(world, &Request::new(from, goal.place.clone()).by(self.traveller.clone()))?
            {
                return Ok(Some(route));
            }
        }
        Ok(None)
    }
}

fn straight(trip: &mut Trip<'_>, from: &Place, to: &Place) -> Result<Option<Route>, RequestError> {
    let (Ok(start), Ok(goal)) = (trip.place(from)?, trip.place(to)?) else { return Ok(None) };
    let hop = trip.connect(start.spot, goal.spot).ok().flatten().filter(|hop| trip.cost_of(hop).is_some());
    Ok(hop.map(|hop| Route::new(trip, start, &Step { to: goal, hop }.unfolded())))
}
