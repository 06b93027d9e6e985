//! Finds the route that a follower needs, and starts its walker on it.

use glam::Vec3;

use super::pursuit::route_nearby;
use super::routing::Routing;
use super::watch::{BETTER, cost_left};
use super::{Goal, Need, Planner, State, chase, state_of};
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::line::{Freedom, Point, straight_pieces};
use crate::runtime::follow::neighbours::hit_by_step;
use crate::runtime::follow::path::Path;
use crate::runtime::follow::report::Purpose;
use crate::runtime::follow::walker::Walker;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, Place, RequestError, place};

/// The most nodes that are tried as places to retreat to.
const MAX_REFUGES: usize = 6;

impl Planner {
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
        (self.waited, self.is_trapped) = (0.0, false);
        let way_back = match need {
            _ if walker.is_resting() => [walker.path.way_to_line(), self.way_back.clone()].concat(),
            Need::Blocked if self.retreat_to.is_none() => Vec::new(),
            _ => walker.path.way_to_line(),
        };
        let is_at_node = routing.node_at(walker.mover.pose).is_some();
        let mut ground = routing.ground()?;
        (self.searched_in, self.since_search, self.may_improve) = (Some(state_of(&ground)), 0.0, false);
        let at = walker.mover.pose;
        let link = walker.forced_link().filter(|_| !is_at_node && ground.rests_at(at.at).is_none());
        let ways_off = link.map_or(Vec::new(), |link| link.parts_from(ground.tester.filter(), at));
        if ways_off.is_empty() && !self.settle(&mut ground, walker, is_at_node) {
            return Ok(());
        }
        drop(ground);
        routing.ways_off = ways_off;
        let mut ground = routing.ground()?;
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
                self.rest(walker, None);
                return Ok(());
            }
        };
        if let Some(path) = adopt(&mut ground, pose, given) {
            self.state = State::Routed;
            walker.start(path, purpose);
            return Ok(());
        }
        if self.state == State::Arrived && need == Need::Blocked {
            self.rest(walker, self.position());
            return Ok(());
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
                start(walker, &way_back[..count], legs, Purpose::Retreat);
                return Ok(());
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
        self.state = if self.state == State::Stranded { State::Routed } else { self.state };
        let pose = walker.mover.pose;
        if matches!(pose.stance, Stance::Hanging { .. } | Stance::Forced) || !ground.is_trapped(pose) {
            return true;
        }
        let (obstacles, furthest) = (ground.tester.filter().obstacles(), ground.world.graph().settings().link_range);
        let Some(out) = ground.tester.with_open_platforms(|prober| prober.escape(pose, &obstacles, furthest)) else {
            return true;
        };
        let by = pose.move_to(out).unwrap_or_default();
        let end = Point { pose: out, by, freedom: Freedom::Free, leg: 0, is_corner: true };
        let mut path = Path::new(out, Vec::new());
        path.divert(straight_pieces(ground.last_trace(by, pose, out), end), 0.0);
        walker.start(path, Purpose::Escape);
        false
    }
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
