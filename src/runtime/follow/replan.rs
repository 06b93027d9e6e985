//! Keeping a follower's route true: noticing the changes that cut it, and finding another.

use glam::Vec3;

use super::course::Course;
use super::{Activity, Follower, Goal};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Move};
use crate::runtime::graph::NodeId;
use crate::runtime::level::GateId;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::trip::{Step, Trip};
use crate::runtime::route::{Outcome, Place, Request, RequestError, Route, Router};
use crate::runtime::world::World;

/// Seconds between tries of one who has no route, however often the world changes.
const RETRY_EVERY: f32 = 0.5;

const FAR: f32 = 8.0 * MAX_COORDINATE;
const EVERYWHERE: Bounds = Bounds { min: Vec3::splat(-FAR), max: Vec3::splat(FAR) };

#[derive(Debug, Default)]
pub(super) struct ReplanState {
    pub needs_route: bool,
    /// Whether the route that it has will not do even for now.
    pub is_cut: bool,
    /// A route to try before asking for one.
    pub given: Option<Route>,
    /// Where the game says that it is.
    pub put_at: Option<Vec3>,
    /// Where it is going, to get out of something that has closed on it.
    pub way_out: Option<Pose>,
    /// The stamps of the gates and of the blockers, when it last looked.
    seen: (u64, u64),
    /// The same and the stale places', when it last found no route, and the time since.
    failed: ([u64; 3], f32),
}

impl ReplanState {
    pub fn forget_world(&mut self) {
        (self.seen, self.failed.0) = Default::default();
    }
}

fn stamps(world: &World) -> [u64; 3] {
    [world.gate_stamp, world.blocker_changes.stamp(), world.stale.stamp]
}

impl Follower {
    /// Gives whether it asked for a route.
    pub(super) fn replan_if_needed(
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
        self.upkeep.needs_route |= matches!(self.activity, Activity::NoRoute | Activity::Stranded)
            && *waited >= RETRY_EVERY
            && *failed_in != stamps(world);
        if !self.upkeep.needs_route || self.upkeep.way_out.is_some() || !self.can_stop_here(world, router)? {
            return Ok(false);
        }
        (self.course, self.holdup, self.upkeep.is_cut) = Default::default();
        let is_stranded = !self.find_footing(world, router)?;
        // It routes once it is out.
        if self.upkeep.way_out.is_some() {
            return Ok(false);
        }
        (self.upkeep.needs_route, self.upkeep.failed) = (false, (stamps(world), 0.0));
        if is_stranded {
            self.activity = Activity::Stranded;
            return Ok(false);
        }
        let Some(goal) = self.goal.clone() else {
            self.activity = Activity::Idle;
            return Ok(false);
        };
        self.course = self.upkeep.given.take().map(|route| self.take_up(world, router, route)).transpose()?.flatten();
        let asks = self.course.is_none();
        if asks && let Some(route) = self.route_to(world, router, &goal)? {
            self.pose = route.legs.first().map_or(self.pose, |first| first.poses[0]);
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
        let (at, width) = (self.pose.at, self.width(world));
        let is_near = |place: &Bounds| {
            let (centre, radius) = (place.centre().truncate(), place.size().truncate().length() / 2.0 + width);
            centre.distance(at.truncate()) <= radius
                || self.course.as_ref().is_some_and(|course| course.passes(at, centre, radius))
        };
        let changed = Bounds::of(places.filter(is_near).flat_map(|place| [place.min, place.max]));
        (gates != now.0 || changed.min.is_finite()).then_some(changed)
    }

    fn look_again(&mut self, world: &World, router: &mut Router, changed: Bounds) -> Result<(), RequestError> {
        let (mut trip, pose) = (router.trip(world, &self.traveller)?, self.pose);
        let obstacles = trip.obstacles();
        let is_trapped = trip.prober().overlapped(&obstacles, pose).is_some();
        let may_have_lost_floor = trip.graph.level.decks.len() > 0 && pose.stance == Stance::Standing && self.is_free();
        let step = trip.graph.level.hull(trip.hull).step;
        let has_lost_floor =
            may_have_lost_floor && !trip.pose_at(pose.at).is_ok_and(|now| pose.at.z - now.at.z <= step);
        let is_cut = self.course.as_ref().is_some_and(|course| is_trapped || course.is_cut(&mut trip, pose, changed));
        drop((obstacles, trip));
        match self.activity {
            _ if is_cut => (self.upkeep.needs_route, self.upkeep.is_cut) = (true, true),
            Activity::Idle | Activity::Arrived if is_trapped || has_lost_floor => {
                self.upkeep.needs_route |= !self.find_footing(world, router)?;
            }
            Activity::NoRoute => self.upkeep.needs_route |= is_trapped || has_lost_floor,
            _ => {}
        }
        Ok(())
    }

    /// Puts it as its hull would be here, and finds it a way out of whatever has closed on it. False if it cannot be here.
    fn find_footing(&mut self, world: &World, router: &mut Router) -> Result<bool, RequestError> {
        let mut trip = router.trip(world, &self.traveller)?;
        let (obstacles, furthest) = (trip.obstacles(), trip.graph.settings().link_range);
        if self.node_here(world).is_none_or(|_| self.pose.stance != Stance::Forced) {
            let Ok(pose) = trip.pose_at(self.pose.at).or_else(|_| trip.position(self.pose.at).map(|end| end.pose))
            else {
                return Ok(false);
            };
            self.pose = pose;
        }
        let (pose, can_move) = (self.pose, !matches!(self.pose.stance, Stance::Hanging { .. } | Stance::Forced));
        if can_move && trip.prober().overlapped(&obstacles, pose).is_some() {
            self.upkeep.way_out = trip.with_open_platforms(|prober| prober.way_out(pose, &obstacles, furthest));
        }
        Ok(true)
    }

    fn node_here(&self, world: &World) -> Option<NodeId> {
        let is_here =
            |node: &_| world.graph().pose(*node, self.traveller.hull).is_some_and(|pose| pose.at == self.pose.at);
        world.graph().nodes.within(self.pose.at.truncate(), self.width(world)).filter(is_here).min()
    }

    fn take_place(&mut self, world: &World, router: &mut Router, at: Vec3) -> Result<(), RequestError> {
        let mut trip = router.trip(world, &self.traveller)?;
        let (was, width) = (self.pose, self.width(world));
        // In a jump or on a ladder the game's path is never quite this one.
        if self
            .course
            .as_ref()
            .is_some_and(|course| at == was.at || !course.is_free() && at.distance(was.at) < 2.0 * width)
        {
            return Ok(());
        }
        self.pose = trip.place(&world.graph().to_map_axes(at).into())?.map_or(Pose { at, ..was }, |end| end.pose);
        let is_near = at.distance(was.at) < 4.0 * width;
        if let Some(course) = &mut self.course {
            course.trace(&mut trip);
            if !(is_near && course.rejoin(&mut trip, was, self.pose)) {
                (self.course, self.upkeep.needs_route) = (None, true);
            }
        }
        self.upkeep.needs_route |=
            self.activity == Activity::Stranded || self.activity == Activity::NoRoute && !is_near;
        self.upkeep.way_out = None;
        self.post.1 = if is_near { self.post.1 } else { 0.0 };
        self.upkeep.seen.0 = 0;
        Ok(())
    }

    /// Not in mid-air, nor on the lip of a drop, nor half way onto a ladder or along a link that the mapper forced.
    fn can_stop_here(&self, world: &World, router: &mut Router) -> Result<bool, RequestError> {
        let Some(course) = &self.course else { return Ok(true) };
        let Some(leg) = course.route.legs.get(course.leg()).filter(|leg| self.pose.at != leg.poses[0].at) else {
            return Ok(true);
        };
        if course.is_committed || leg.is_bound && !self.upkeep.is_cut {
            return Ok(false);
        }
        if leg.by == Move::Walk && !leg.is_bound {
            return Ok(true);
        }
        let mut trip = router.trip(world, &self.traveller)?;
        let inch = trip.graph.units().inch() as f32;
        Ok(trip.pose_at(self.pose.at).is_ok_and(|pose| pose.at.distance(self.pose.at) <= inch))
    }

    fn take_up(&self, world: &World, router: &mut Router, route: Route) -> Result<Option<Course>, RequestError> {
        let (mut trip, start) =
            (router.trip(world, &self.traveller)?, route.legs.first().map_or(self.pose, |leg| leg.poses[0]));
        let is_of_this_graph = |gate: &GateId| gate.index() < trip.graph.gates().len();
        if !route.legs.iter().all(|leg| leg.gates.iter().chain(&leg.away).all(is_of_this_graph))
            || !trip.allows(&route.legs)
        {
            return Ok(None);
        }
        let mut course = Course::new(route);
        course.trace(&mut trip);
        Ok((start.at == self.pose.at || course.rejoin(&mut trip, start, self.pose)).then_some(course))
    }

    fn route_to(&self, world: &World, router: &mut Router, goal: &Goal) -> Result<Option<Route>, RequestError> {
        let here = Place::Position(world.graph().to_map_axes(self.pose.at));
        if goal.is_straight {
            return straight(&mut router.trip(world, &self.traveller)?, &here, &goal.place);
        }
        // At a node that only forced links reach, such as a lift's, a position could not join the graph.
        for from in std::iter::once(here).chain(self.node_here(world).map(Place::Node)) {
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
    let hop = trip.connect(start.pose, goal.pose).ok().flatten().filter(|hop| trip.cost_of(hop).is_some());
    Ok(hop.map(|hop| Route::new(trip, start, &Step { to: goal, hop }.unfolded())))
}
