//! Takes in what the game has changed: the world, a target's position, and the follower's own.

use glam::Vec3;

use super::watch::{Concern, is_blocked};
use super::{Goal, Need, Planner, State, chase, state_of};
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::report::Purpose;
use crate::runtime::follow::walker::Walker;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::place;
use crate::runtime::world::RideStage;

// These are in seconds.
/// The least time between two attempts by a follower with no route.
const RETRY_INTERVAL: f32 = 0.5;
/// The least time between two searches for a better route.
const IMPROVE_INTERVAL: f32 = 1.0;
/// The time between two looks at a target.
const SIGHTING_INTERVAL: f32 = 0.1;

/// A route is searched for again when it has this many legs, after mending.
const MAX_MENDED_LEGS: usize = 64;

impl Planner {
    /// Takes in what the game has changed since the last stride.
    pub fn observe(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, seconds: f32) {
        (self.since_search, self.pause) = (self.since_search + seconds, self.pause - seconds);
        self.waited = if self.need.is_some() { self.waited + seconds } else { 0.0 };
        if let Some(at) = self.put_at.take() {
            self.apply_position(ground, walker, at);
        }
        // Once it is out, the rest of its way out could lead back in.
        if walker.purpose == Purpose::Escape && !ground.is_trapped(walker.mover.pose) {
            self.require(Need::Blocked);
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
        let is_due = self.since_search >= RETRY_INTERVAL;
        match self.state {
            State::Short | State::Stranded
                if is_due && (self.may_improve || self.searched_in != Some(state_of(ground))) =>
            {
                self.require(Need::NewGoal)
            }
            State::Routed if self.may_improve && self.since_search >= IMPROVE_INTERVAL => {
                self.require(Need::Improvement)
            }
            _ => {}
        }
    }

    fn check_path(&mut self, ground: &mut Ground<'_>, walker: &mut Walker, concern: &Concern) {
        let pose = walker.mover.pose;
        walker.must_decide |= !walker.is_resting();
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
        self.is_trapped = ground.is_trapped(pose);
        if self.is_trapped || has_lost_floor || is_blocked(ground, &mut walker.path, pose, concern.near) {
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
        } else if !(has_moved || walker.is_resting() && self.state == State::Routed) {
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
        // The game's physics never puts it exactly on a take-off, and follows a jump or a ladder only roughly.
        let slack = if walker.is_resting() { 0.0 } else { width / 16.0 };
        if self.state != State::Stranded
            && at.distance(was.at) <= if walker.mover.is_held { 2.0 * width } else { slack }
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
        walker.mover.is_held = false;
        walker.rest(goal);
        self.way_back.clear();
        self.need = if must_route { Some(Need::Blocked) } else { self.need };
        self.searched_in = self.searched_in.filter(|_| is_near);
    }
}
