//! Detects the world changes that block a follower's route, and finds a new route.

use glam::Vec3;

use super::path::Path;
use super::{Activity, Follower, Goal};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Move};
use crate::runtime::graph::NodeId;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, Place, Request, RequestError, Route, Router, place};
use crate::runtime::world::World;

/// A follower with no route waits at least this many seconds between attempts.
const RETRY_INTERVAL: f32 = 0.5;

const FAR: f32 = 8.0 * MAX_COORDINATE;
const EVERYWHERE: Bounds = Bounds { min: Vec3::splat(-FAR), max: Vec3::splat(FAR) };

#[derive(Debug, Default)]
pub(super) struct ReplanState {
    pub needs_route: bool,
    /// Whether the current route is blocked, so that even an overridden leg may be abandoned.
    pub is_blocked: bool,
    /// A route to try before asking for one.
    pub given_route: Option<Route>,
    /// The position that the game has set, until the next step applies it.
    pub put_at: Option<Vec3>,
    /// Where the follower is moving to, to get out of a gate or a blocker that overlaps it.
    pub escape_to: Option<Pose>,
    /// The stamps of the gates and of the blockers at the last check.
    seen: (u64, u64),
    /// The result of `stamps` at the last attempt to route, and the seconds since then.
    attempt_stamps: [u64; 3],
    since_attempt: f32,
}

impl ReplanState {
    pub fn reset_stamps(&mut self) {
        (self.seen, self.attempt_stamps) = Default::default();
    }
}

fn stamps(world: &World) -> [u64; 3] {
    [world.gate_stamp, world.blocker_changes.stamp(), world.stale.stamp]
}

impl Follower {
    /// Returns whether the follower asked the router for a route.
    pub(super) fn replan_if_needed(
        &mut self,
        world: &mut World,
        router: &mut Router,
        seconds: f32,
    ) -> Result<bool, RequestError> {
        if let Some(at) = self.replan.put_at.take() {
            self.apply_position(world, router, at)?;
        }
        if let Some(changed) = self.changes_near(world) {
            self.check_changes(world, router, changed)?;
        }
        self.replan.since_attempt += seconds;
        self.replan.needs_route |= matches!(self.activity, Activity::NoRoute | Activity::Stranded)
            && self.replan.since_attempt >= RETRY_INTERVAL
            && self.replan.attempt_stamps != stamps(world);
        if !self.replan.needs_route || self.replan.escape_to.is_some() || !self.can_stop_here(world, router)? {
            return Ok(false);
        }
        (self.path, self.stuck, self.replan.is_blocked) = Default::default();
        let is_stranded = !self.settle_here(world, router)?;
        // The follower routes after it has escaped.
        if self.replan.escape_to.is_some() {
            return Ok(false);
        }
        (self.replan.needs_route, self.replan.attempt_stamps, self.replan.since_attempt) = (false, stamps(world), 0.0);
        if is_stranded {
            self.activity = Activity::Stranded;
            return Ok(false);
        }
        let Some(goal) = self.goal.clone() else {
            self.activity = Activity::Idle;
            return Ok(false);
        };
        if let Some(route) = self.replan.given_route.take() {
            self.path = self.adopt_route(world, router, route)?;
        }
        let asks = self.path.is_none();
        if asks && let Some(route) = self.route_to(world, router, &goal)? {
            self.pose = route.legs.first().map_or(self.pose, |first| first.poses[0]);
            self.path = Some(Path::new(route));
        }
        self.activity = if self.path.is_some() { Activity::Moving } else { Activity::NoRoute };
        Ok(asks)
    }

    /// The box round the blocker changes near the follower or its route. The box is empty if only gates changed.
    fn changes_near(&mut self, world: &World) -> Option<Bounds> {
        let now = (world.gate_stamp, world.blocker_changes.stamp());
        let (gates, blockers) = std::mem::replace(&mut self.replan.seen, now);
        if (gates, blockers) == now {
            return None;
        }
        let Some(places) = world.blocker_changes.since(blockers) else { return Some(EVERYWHERE) };
        let (at, width) = (self.pose.at, self.width(world));
        let is_near = |place: &Bounds| {
            let (centre, radius) = (place.centre().truncate(), place.size().truncate().length() / 2.0 + width);
            centre.distance(at.truncate()) <= radius
                || self.path.as_ref().is_some_and(|path| path.passes(at, centre, radius))
        };
        let changed = Bounds::of(places.filter(is_near).flat_map(|place| [place.min, place.max]));
        (gates != now.0 || changed.min.is_finite()).then_some(changed)
    }

    fn check_changes(&mut self, world: &World, router: &mut Router, changed: Bounds) -> Result<(), RequestError> {
        let (mut tester, pose) = (router.tester(world, &self.traveller)?, self.pose);
        let obstacles = tester.filter().obstacles();
        let is_trapped = tester.prober().overlapped(&obstacles, pose).is_some();
        let (has_platforms, step) = (world.graph().level.decks.len() > 0, tester.filter().hull.step);
        let has_lost_floor = has_platforms
            && pose.stance == Stance::Standing
            && self.can_deviate()
            && !place::pose_at(&mut tester, pose.at).is_ok_and(|now| pose.at.z - now.at.z <= step);
        let is_blocked =
            self.path.as_ref().is_some_and(|path| is_trapped || path.is_blocked(&mut tester, pose, changed));
        drop((obstacles, tester));
        match self.activity {
            _ if is_blocked => (self.replan.needs_route, self.replan.is_blocked) = (true, true),
            Activity::Idle | Activity::Arrived if is_trapped || has_lost_floor => {
                self.replan.needs_route |= !self.settle_here(world, router)?;
            }
            Activity::NoRoute => self.replan.needs_route |= is_trapped || has_lost_floor,
            _ => {}
        }
        Ok(())
    }

    /// Settles the follower, and plans an escape if an obstacle overlaps it. Returns false if the hull cannot be here.
    fn settle_here(&mut self, world: &World, router: &mut Router) -> Result<bool, RequestError> {
        let mut tester = router.tester(world, &self.traveller)?;
        let (obstacles, furthest) = (tester.filter().obstacles(), world.graph().settings().link_range);
        if self.pose.stance != Stance::Forced || self.node_here(world).is_none() {
            let pose =
                place::pose_at(&mut tester, self.pose.at).or_else(|_| place::pose_near(&mut tester, self.pose.at));
            let Ok(pose) = pose else { return Ok(false) };
            self.pose = pose;
        }
        let (pose, can_move) = (self.pose, !matches!(self.pose.stance, Stance::Hanging { .. } | Stance::Forced));
        if can_move && tester.prober().overlapped(&obstacles, pose).is_some() {
            self.replan.escape_to = tester.with_open_platforms(|prober| prober.escape(pose, &obstacles, furthest));
        }
        Ok(true)
    }

    fn node_here(&self, world: &World) -> Option<NodeId> {
        let is_here =
            |node: &_| world.graph().pose(*node, self.traveller.hull).is_some_and(|pose| pose.at == self.pose.at);
        world.graph().nodes.within(self.pose.at.truncate(), self.width(world)).filter(is_here).min()
    }

    fn apply_position(&mut self, world: &World, router: &mut Router, at: Vec3) -> Result<(), RequestError> {
        let mut tester = router.tester(world, &self.traveller)?;
        let (was, width) = (self.pose, self.width(world));
        // In a jump or on a ladder, the game's path always differs slightly from the line.
        let is_on_line = |path: &Path| at == was.at || !path.can_deviate() && at.distance(was.at) < 2.0 * width;
        if self.path.as_ref().is_some_and(is_on_line) {
            return Ok(());
        }
        let end = place::endpoint(&mut tester, &world.graph().to_map_axes(at).into())?;
        self.pose = end.map_or(Pose { at, ..was }, |end| end.pose);
        let is_near = at.distance(was.at) < 4.0 * width;
        if let Some(path) = &mut self.path {
            path.trace(&mut tester);
            if !(is_near && path.rejoin(&mut tester, was, self.pose)) {
                (self.path, self.replan.needs_route) = (None, true);
            }
        }
        self.replan.needs_route |=
            self.activity == Activity::Stranded || self.activity == Activity::NoRoute && !is_near;
        self.replan.escape_to = None;
        self.return_time = if is_near { self.return_time } else { 0.0 };
        self.replan.seen.0 = 0;
        Ok(())
    }

    /// A follower cannot stop in mid-air, on the lip of a drop, half way onto a ladder, or along an overridden link.
    fn can_stop_here(&self, world: &World, router: &mut Router) -> Result<bool, RequestError> {
        let Some(path) = &self.path else { return Ok(true) };
        // A link that was made for an entity has several legs, and only the first starts at a node.
        let is_under_way = |leg: &&Leg| self.pose.at != leg.poses[0].at || leg.is_overridden && leg.from_node.is_none();
        let Some(leg) = path.route.legs.get(path.leg()).filter(is_under_way) else {
            return Ok(true);
        };
        if path.is_committed || leg.is_overridden && !self.replan.is_blocked {
            return Ok(false);
        }
        if leg.by == Move::Walk && !leg.is_overridden {
            return Ok(true);
        }
        let mut tester = router.tester(world, &self.traveller)?;
        let inch = tester.filter().inch();
        Ok(place::pose_at(&mut tester, self.pose.at).is_ok_and(|pose| pose.at.distance(self.pose.at) <= inch))
    }

    /// Makes a path from a route that the game supplied. `None` if it is blocked or the follower cannot join it.
    fn adopt_route(&self, world: &World, router: &mut Router, route: Route) -> Result<Option<Path>, RequestError> {
        let mut tester = router.tester(world, &self.traveller)?;
        let start = route.legs.first().map_or(self.pose, |leg| leg.poses[0]);
        let mut gates = route.legs.iter().flat_map(|leg| leg.gates.iter().chain(&leg.away));
        if gates.any(|gate| gate.index() >= world.graph().gates().len()) || !tester.can_travel(&route.legs) {
            return Ok(None);
        }
        let mut path = Path::new(route);
        path.trace(&mut tester);
        Ok((start.at == self.pose.at || path.rejoin(&mut tester, start, self.pose)).then_some(path))
    }

    fn route_to(&self, world: &World, router: &mut Router, goal: &Goal) -> Result<Option<Route>, RequestError> {
        let here = Place::Position(world.graph().to_map_axes(self.pose.at));
        let request = |from| Request::new(from, goal.place.clone()).by(self.traveller.clone()).taut(self.taut);
        if goal.is_straight {
            return router.route_straight(world, &self.traveller, &here, &goal.place);
        }
        // At a node that only forced links reach, such as a lift's, a position could not join the graph.
        for from in std::iter::once(here).chain(self.node_here(world).map(Place::Node)) {
            if let Some(route) = router.route(world, &request(from))?.arrived() {
                return Ok(Some(route));
            }
        }
        Ok(None)
    }
}
