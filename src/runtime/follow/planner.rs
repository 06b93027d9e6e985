//! Decides when a follower needs a new route, and gives its walker that route.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Activity;
use super::ground::Ground;
use super::line::{Freedom, Point, straight_pieces};
use super::neighbours::hit_by_step;
use super::path::Path;
use super::pursuit::{Pursuit, route_nearby};
use super::report::{Purpose, Signal};
use super::routing::Routing;
use super::walker::Walker;
use super::watch::{BETTER, Concern, cost_left, is_blocked};
use crate::runtime::graph::NodeId;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, Place, RequestError, place, stored_legs};
use crate::runtime::world::RideStage;

// These are in seconds.
/// The least time between two attempts by a follower with no route.
const RETRY_INTERVAL: f32 = 0.5;
/// The least time between two searches for a better route.
const IMPROVE_INTERVAL: f32 = 1.0;
/// How long a follower stays where it has retreated to.
const RETREAT_PAUSE: f32 = 1.5;
/// The time between two looks at a target.
const SIGHTING_INTERVAL: f32 = 0.1;

/// The most nodes that are tried as places to retreat to.
const MAX_REFUGES: usize = 6;

/// A route is searched for again when it has this many legs, after mending.
const MAX_MENDED_LEGS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Goal {
    /// A position, or the position of a node. A straight goal is reached without the graph.
    Place {
        at: Vec3,
        node: Option<NodeId>,
        is_straight: bool,
    },
    Chase(Pursuit),
}

/// Why a follower wants a route, from the most urgent reason to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Need {
    /// Its path is cut, so that even an overridden leg may be abandoned.
    Blocked,
    /// Its path does not lead to its goal.
    NewGoal,
    /// It keeps its path unless the new route is cheaper.
    Improvement,
}

/// How its last request for a route ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum State {
    #[default]
    Routed,
    /// The route ends short of the goal, or there is none.
    Short,
    Arrived,
    Stranded,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Planner {
    pub goal: Option<Goal>,
    pub need: Option<Need>,
    state: State,
    /// A route to try before asking for one.
    #[serde(with = "stored_legs")]
    pub given_route: Vec<Leg>,
    /// The position that the game has set, until the next step applies it.
    pub put_at: Option<Vec3>,
    retreat_to: Option<[Vec3; 2]>,
    /// The number of its retreats since it was given its goal.
    retreats: u8,
    /// Whether it has been settled since the game put it somewhere.
    is_placed: bool,
    /// The way from where it rests to its last route.
    way_back: Vec<Point>,
    /// The number of the world's changes that it has seen. `None` if it must check everything.
    pub seen: Option<u64>,
    /// The number of changes and the stamp of the stale places at its last search, and the seconds since then.
    searched_in: Option<[u64; 2]>,
    since_search: f32,
    /// The seconds for which it has needed a route.
    pub waited: f32,
    /// Whether a change or a move of its target may give it a better route.
    may_improve: bool,
    /// The seconds until it leaves the place that it has retreated to, and since it looked at its target.
    pause: f32,
    since_sighting: f32,
}

fn state_of(ground: &Ground<'_>) -> [u64; 2] {
    [ground.world.log.count(), ground.world.stale.stamp]
}

impl Planner {
    pub fn require(&mut self, need: Need) {
        self.need = Some(self.need.map_or(need, |known| known.min(need)));
    }

    pub fn set_goal(&mut self, goal: Option<Goal>) {
        (self.goal, self.given_route, self.retreats) = (goal, Vec::new(), 0);
        self.state = if self.state == State::Stranded { self.state } else { State::Routed };
        self.require(Need::NewGoal);
    }

    /// Whether an order is the one that it has. It is a new one if the game has since moved it from where it arrived.
    pub fn is_repeat(&self, goal: &Goal, walker: &Walker) -> bool {
        let was_moved = self.state == State::Arrived
            && (walker.purpose == Purpose::Rest(None) || self.put_at.is_some_and(|at| at != walker.mover.pose.at));
        self.goal.as_ref() == Some(goal) && !was_moved
    }

    /// Handles a repeat of its order. That makes it search again only if something has changed.
    pub fn repeat_goal(&mut self, world: [u64; 2]) {
        if self.state != State::Arrived && self.searched_in != Some(world) {
            self.require(if self.state == State::Routed { Need::Improvement } else { Need::NewGoal });
        }
    }

    pub fn forget_world(&mut self) {
        (self.seen, self.searched_in) = (None, None);
    }

    pub fn is_stranded(&self) -> bool {
        self.state == State::Stranded
    }

    pub fn activity(&self, walker: &Walker) -> Activity {
        match self.state {
            State::Stranded if self.need.is_none() => Activity::Stranded,
            State::Arrived => Activity::Arrived,
            _ if !walker.is_resting() => walker.status,
            _ if self.goal.is_none() => Activity::Idle,
            State::Short => Activity::NoRoute,
            _ if self.pause > 0.0 || self.need.is_none() => Activity::Waiting,
            _ => Activity::Moving,
        }
    }

    /// Takes in what the game has changed since the last stride.
    pub fn observe(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, seconds: f32) {
        (self.since_search, self.pause) = (self.since_search + seconds, self.pause - seconds);
        self.waited = if self.need.is_some() { self.waited + seconds } else { 0.0 };
        if let Some(at) = self.put_at.take() {
            self.apply_position(ground, walker, at);
        }
        let count = ground.world.log.count();
        if self.seen != Some(count) {
            let seeks_better = !self.may_improve && self.state == State::Routed && !walker.is_resting();
            let concern = Concern::new(ground, &walker.path, walker.mover.pose, self.seen.replace(count), seeks_better);
            self.may_improve |= concern.may_improve;
            if concern.has_gate || concern.near.is_some() {
                self.check_path(ground, walker, &concern);
            }
        }
        self.since_sighting += seconds;
        if self.since_sighting >= SIGHTING_INTERVAL {
            self.track(ground, walker);
        }
        match self.state {
            State::Short | State::Stranded if self.since_search >= RETRY_INTERVAL => {
                if self.may_improve || self.searched_in != Some(state_of(ground)) {
                    self.require(Need::NewGoal);
                }
            }
            State::Routed if self.may_improve && self.since_search >= IMPROVE_INTERVAL => {
                self.require(Need::Improvement)
            }
            _ => {}
        }
    }

    fn check_path(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, concern: &Concern) {
        let (pose, obstacles) = (walker.mover.pose, ground.tester.filter().obstacles());
        walker.must_decide |= !walker.is_resting();
        let is_trapped = ground.tester.prober().overlapped(&obstacles, pose).is_some();
        let (has_platforms, step) = (ground.world.graph().level.decks.len() > 0, ground.tester.filter().hull.step);
        // A rider whose deck has left is carried by it.
        let is_boarding = matches!(walker.traffic.ride_stage(), Some(RideStage::Boarding | RideStage::Seated));
        let has_lost_floor = has_platforms
            && pose.stance == Stance::Standing
            && !(walker.mover.is_held || is_boarding || self.state == State::Stranded)
            && !place::pose_at(&mut ground.tester, pose.at).is_ok_and(|now| (pose.at.z - now.at.z).abs() <= step / 4.0);
        if walker.purpose == Purpose::Escape {
            return;
        }
        if is_trapped || has_lost_floor || is_blocked(ground, &mut walker.path, pose, concern.near) {
            self.require(Need::Blocked);
        }
    }

    /// Follows a target's moves. A small one adds a leg to the route, and the walker then cuts the corner.
    fn track(&mut self, ground: &mut Ground<'_>, walker: &mut Walker) {
        let seconds = std::mem::take(&mut self.since_sighting);
        let Some(Goal::Chase(pursuit)) = &mut self.goal else { return };
        if !pursuit.locate(ground.world) {
            return self.set_goal(None);
        }
        let (left, reach) = (walker.path.distance_left(), pursuit.reach(ground));
        let is_out_of_reach = walker.is_resting()
            && matches!(self.state, State::Routed | State::Arrived)
            && !pursuit.is_in_reach(ground, walker.mover.pose.at);
        let tolerance = if is_out_of_reach { 0.0 } else { (ground.width / 4.0).max((left - reach) / 16.0) };
        if self.need.is_some_and(|need| need < Need::Improvement) || self.pause > 0.0 {
            return;
        }
        let has_moved = pursuit.sight(ground, tolerance, seconds);
        if is_out_of_reach {
            self.state = State::Routed;
        } else if !has_moved && !(walker.is_resting() && self.state == State::Routed) {
            return;
        }
        let is_on_route = matches!(walker.purpose, Purpose::Chase { .. }) && self.state == State::Routed;
        let (end, sighting) = (walker.path.line.end(), pursuit.sighting);
        let mended = sighting.and_then(|(_, pose)| pose).filter(|pose| {
            pursuit.mended = if walker.path.aims_at_end() { 0.0 } else { pursuit.mended } + end.at.distance(pose.at);
            is_on_route
                && pursuit.mended < (4.0 * ground.width).max(left / 4.0)
                && walker.path.line.legs.len() < MAX_MENDED_LEGS
        });
        match mended.and_then(|pose| ground.tester.straight_leg(end, pose)) {
            Some(leg) => {
                walker.path.line.append(vec![leg]);
                walker.purpose = chase(ground, pursuit);
            }
            None if self.state == State::Short => self.may_improve = true,
            None => self.require(Need::NewGoal),
        }
    }

    fn apply_position(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, at: Vec3) {
        let (was, width) = (walker.mover.pose, ground.width);
        if walker.traffic.ride_stage() == Some(RideStage::Riding)
            && walker.path.next().is_some_and(|end| at.distance(end.pose.at) < was.at.distance(end.pose.at) + width)
        {
            // The game carries the rider.
            walker.mover.pose.at = at;
            return;
        }
        // In a jump or on a ladder, the game's path always differs slightly from the line.
        if self.state != State::Stranded && (at == was.at || walker.mover.is_held && at.distance(was.at) < 2.0 * width)
        {
            return;
        }
        let pose = place::pose_near(&mut ground.tester, at).unwrap_or(Pose { at, ..was });
        walker.prepare(ground);
        (walker.mover.pose, self.seen) = (pose, None);
        let is_near = at.distance(was.at) < 4.0 * width && !walker.mover.is_held && self.state != State::Stranded;
        if is_near && !walker.is_resting() && walker.path.rejoin(ground, was, pose) {
            return;
        }
        // The game's move counts as its choice of where the character is, so one that has arrived stays there.
        let goal = if let Purpose::Rest(goal) = walker.purpose { goal.filter(|_| is_near) } else { None };
        let must_route = !walker.is_resting() || !is_near && self.state != State::Arrived;
        walker.rest(goal);
        self.way_back.clear();
        self.need = if must_route { Some(Need::Blocked) } else { self.need };
        self.searched_in = self.searched_in.filter(|_| is_near);
    }

    /// Whether it wants a route and can start on one from where it is.
    pub fn is_ready(&self, ground: &mut Ground<'_>, walker: &Walker) -> bool {
        let Some(need) = self.need.filter(|_| !walker.mover.is_in_flight) else { return false };
        let (pose, is_forced) = (walker.mover.pose, need == Need::Blocked);
        if !is_forced
            && (self.pause > 0.0
                || matches!(walker.purpose, Purpose::Retreat | Purpose::Escape)
                || walker.traffic.ride_stage().is_some())
        {
            return false;
        }
        let Some(leg) = walker.path.legs().first().filter(|_| !walker.is_resting()) else { return true };
        // A link that was made for an entity has several legs, and only the first starts at a node.
        if pose.at == leg.poses[0].at && (leg.from_node.is_some() || !leg.is_overridden) {
            return true;
        }
        if walker.mover.is_held && leg.is_overridden {
            return is_forced;
        }
        is_forced && !walker.mover.is_held || ground.rests_at(pose.at).is_some()
    }

    /// Finds the route that it needs, and starts the walker on it.
    pub fn route(&mut self, routing: &mut Routing<'_>, walker: &mut Walker) -> Result<(), RequestError> {
        let Some(need) = self.need.take() else { return Ok(()) };
        self.waited = 0.0;
        let way_back = match need {
            _ if walker.is_resting() => [walker.path.way_to_line(), self.way_back.clone()].concat(),
            Need::Blocked if self.retreat_to.is_none() => Vec::new(),
            _ => walker.path.way_to_line(),
        };
        let is_at_node = routing.node_at(walker.mover.pose).is_some();
        let mut ground = routing.ground()?;
        (self.searched_in, self.since_search, self.may_improve) = (Some(state_of(&ground)), 0.0, false);
        if !self.settle(&mut ground, walker, is_at_node) {
            return Ok(());
        }
        let (pose, given) = (walker.mover.pose, std::mem::take(&mut self.given_route));
        if let Some(Goal::Chase(pursuit)) = &mut self.goal {
            pursuit.locate(ground.world);
            pursuit.sight(&mut ground, 0.0, 0.0);
            pursuit.mended = 0.0;
        }
        if let Some(places) = self.retreat_to.take() {
            drop(ground);
            return self.retreat(routing, walker, &way_back, places);
        }
        let (purpose, place) = match &self.goal {
            Some(Goal::Place { at, node, .. }) => (Purpose::Travel(*at), Some((*at, *node))),
            Some(Goal::Chase(pursuit)) => {
                (chase(&ground, pursuit), pursuit.sighting.and_then(|(_, pose)| Some((pose?.at, None))))
            }
            None => {
                self.state = State::Routed;
                return Ok(self.rest(walker, None));
            }
        };
        if let Some(path) = adopt(&mut ground, pose, given) {
            self.state = State::Routed;
            return Ok(walker.start(path, purpose));
        }
        if self.state == State::Arrived && need == Need::Blocked {
            return Ok(self.rest(walker, self.position()));
        }
        let old_cost = (need == Need::Improvement).then(|| cost_left(&mut ground, &walker.path, pose));
        drop(ground);

        let place = place.map(|(at, node)| node.map_or(routing.place(at), Place::Node));
        let found = match (place, &self.goal) {
            (Some(place), Some(Goal::Place { is_straight: true, .. })) => {
                routing.route_straight(pose, &place)?.map(|legs| (0, legs))
            }
            (Some(place), _) => routing.route_from(pose, &way_back, &place)?,
            (None, _) => None,
        };
        let cost = found.as_ref().map_or(f32::INFINITY, |(_, legs)| legs.iter().map(|leg| leg.cost).sum());
        match (found, purpose) {
            _ if old_cost.is_some_and(|old| cost >= BETTER * old) => {}
            (Some((count, legs)), _) => {
                let is_in_reach = matches!(purpose, Purpose::Chase { within, .. } if legs.iter().map(Leg::length).sum::<f32>() < within + routing.agent.pace.spacing / 2.0);
                self.state = if is_in_reach && self.state == State::Arrived { self.state } else { State::Routed };
                if self.state == State::Arrived {
                    self.rest(walker, self.position());
                } else {
                    start(walker, &way_back[..count], legs, purpose);
                }
            }
            (None, Purpose::Chase { target, .. }) => {
                self.state = State::Short;
                match route_nearby(routing, pose, target)? {
                    legs if legs.is_empty() => self.finish(&routing.ground()?, walker),
                    legs => start(walker, &[], legs, Purpose::Travel(target)),
                }
            }
            (None, _) => {
                self.state = State::Short;
                self.rest(walker, None);
            }
        }
        Ok(())
    }

    /// Starts for the first of the places that it can reach and come back from. If there is none, it goes on as before.
    fn retreat(
        &mut self,
        routing: &mut Routing<'_>,
        walker: &mut Walker,
        way_back: &[Point],
        places: [Vec3; 2],
    ) -> Result<(), RequestError> {
        let (pose, graph, hull) = (walker.mover.pose, routing.world.graph(), routing.agent.traveller.hull);
        let near = graph
            .nodes
            .within(pose.at.truncate(), graph.settings().link_range)
            .filter_map(|node| graph.pose(node, hull));
        let is_aside =
            |node: &Pose| node.stance == pose.stance && node.at.distance(pose.at) > 4.0 * graph.level.hull(hull).width;
        let mut nodes = Vec::from_iter(near.filter(is_aside).map(|node| node.at));
        nodes.sort_by_key(|at| (at.distance(pose.at).to_bits(), at.to_array().map(f32::to_bits)));
        // If retreats have not helped so far, it tries other places, and stays there for longer.
        self.retreats = self.retreats.saturating_add(1);
        let mut places = [&places[..], &nodes[..nodes.len().min(MAX_REFUGES)]].concat();
        places.dedup();
        let first = usize::from(self.retreats - 1) % places.len();
        places.rotate_left(first);
        for at in places {
            let (place, goal) = (
                routing.place(at),
                routing.place(self.position().filter(|_| self.state != State::Short).unwrap_or(pose.at)),
            );
            if let Some((count, legs)) = routing.route_from(pose, way_back, &place)?
                && routing.route(place, goal)?.is_some()
            {
                self.state = State::Routed;
                return Ok(start(walker, &way_back[..count], legs, Purpose::Retreat));
            }
        }
        self.need = (self.state == State::Routed).then_some(Need::NewGoal);
        Ok(())
    }

    /// Settles the follower. Returns false if it cannot route yet, because it is stranded or must escape first.
    fn settle(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, is_at_node: bool) -> bool {
        if walker.mover.pose.stance != Stance::Forced || !is_at_node {
            let (tester, at) = (&mut ground.tester, walker.mover.pose.at);
            let Ok(pose) = place::pose_at(tester, at).or_else(|_| place::pose_near(tester, at)) else {
                walker.rest(None);
                (walker.mover.is_held, self.state) = (true, State::Stranded);
                return false;
            };
            // After its first step, it walks out of a cramped place, so that it is not moved into another body.
            let is_straight_down = pose.at.truncate() == at.truncate()
                && hit_by_step(ground, ground.feet(walker.mover.pose), ground.feet(pose)).is_none();
            if !std::mem::replace(&mut self.is_placed, true) || is_straight_down {
                walker.mover.pose = pose;
            }
        }
        let tester = &mut ground.tester;
        self.state = if self.state == State::Stranded { State::Routed } else { self.state };
        let (pose, obstacles) = (walker.mover.pose, tester.filter().obstacles());
        if matches!(pose.stance, Stance::Hanging { .. } | Stance::Forced)
            || tester.prober().overlapped(&obstacles, pose).is_none()
        {
            return true;
        }
        let furthest = ground.world.graph().settings().link_range;
        let Some(out) = tester.with_open_platforms(|prober| prober.escape(pose, &obstacles, furthest)) else {
            return true;
        };
        let by = pose.move_to(out).unwrap_or_default();
        let end = Point { pose: out, by, freedom: Freedom::Free, leg: 0, is_corner: true };
        let mut path = Path::new(out, Vec::new());
        path.divert(straight_pieces(ground.last_trace(by, pose, out), end), 0.0);
        walker.start(path, Purpose::Escape);
        false
    }

    /// The position of the goal.
    pub fn position(&self) -> Option<Vec3> {
        self.goal.as_ref().map(|goal| match goal {
            Goal::Place { at, .. } => *at,
            Goal::Chase(pursuit) => pursuit.at,
        })
    }

    fn rest(&mut self, walker: &mut Walker, goal: Option<Vec3>) {
        if !walker.is_resting() {
            self.way_back.clear();
        }
        self.way_back.splice(..0, walker.path.way_to_line());
        walker.rest(goal);
    }

    /// Acts on the end of the walker's path.
    fn finish(&mut self, ground: &Ground<'_>, walker: &mut Walker) {
        match (walker.purpose, &self.goal) {
            (Purpose::Escape, _) => self.require(Need::Blocked),
            (Purpose::Retreat, _) => {
                self.pause = RETREAT_PAUSE * f32::from(self.retreats.min(8));
                self.require(Need::NewGoal);
            }
            _ if self.need.is_some_and(|need| need < Need::Improvement) => {}
            (_, Some(Goal::Chase(pursuit))) if !pursuit.is_in_reach(ground, walker.mover.pose.at) => {}
            _ => (self.state, self.need) = (State::Arrived, None),
        }
        let is_done = matches!(self.state, State::Arrived | State::Short);
        self.rest(walker, self.position().filter(|_| is_done));
    }

    /// Acts on a signal, except for a blocked place, which must be marked in the world.
    pub fn heed(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, signal: Signal) {
        match signal {
            Signal::Finished => self.finish(ground, walker),
            Signal::Cornered(at) if self.state != State::Stranded => {
                self.retreat_to = Some(at);
                self.require(Need::Blocked);
            }
            Signal::Displaced => {
                // In a dead end it must first let the others past, or it would push them out again.
                self.retreat_to = (!ground.is_open(walker.mover.pose)).then_some([walker.pilot.passing_place; 2]);
                self.state = State::Routed;
                self.require(Need::NewGoal);
            }
            Signal::Strayed => self.require(Need::NewGoal),
            Signal::Lost | Signal::Blocked(_) => self.require(Need::Blocked),
            Signal::Cornered(_) => {}
        }
    }
}

fn chase(ground: &Ground<'_>, pursuit: &Pursuit) -> Purpose {
    // It stops a little inside its reach, so that the target's next small move does not start it again.
    let reach = pursuit.reach(ground);
    let within = reach - (ground.pace().spacing / 4.0).min(reach / 2.0);
    Purpose::Chase { target: pursuit.sighting.map_or(pursuit.at, |(at, _)| at), within, body: pursuit.body }
}

fn start(walker: &mut Walker, lead_in: &[Point], legs: Vec<Leg>, purpose: Purpose) {
    let start = legs.first().map_or(lead_in.last().map_or(walker.mover.pose, |point| point.pose), |leg| leg.poses[0]);
    let mut path = Path::new(start, legs);
    let by = walker.mover.pose.move_to(start).unwrap_or_default();
    let first = Point { pose: start, by, freedom: Freedom::Free, leg: 0, is_corner: true };
    if lead_in.is_empty() && start.at == walker.mover.pose.at {
        walker.mover.pose = start;
    } else {
        path.lead_in(&[lead_in, &[first]].concat());
    }
    walker.start(path, purpose);
}

/// Makes a path from a route that the game supplied. `None` if it is blocked or the follower cannot join it.
fn adopt(ground: &mut Ground<'_>, pose: Pose, legs: Vec<Leg>) -> Option<Path> {
    let (start, gate_count) = (legs.first()?.poses[0], ground.world.graph().gates().len());
    let mut gates = legs.iter().flat_map(|leg| leg.gates.iter().chain(&leg.away));
    if gates.any(|gate| gate.index() >= gate_count) || !ground.tester.can_travel(&legs) {
        return None;
    }
    let mut path = Path::new(start, legs);
    path.refill(ground);
    (start.at == pose.at || path.rejoin(ground, start, pose)).then_some(path)
}
