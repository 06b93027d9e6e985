//! Tracks a moving target, and finds the nearest place to one that cannot be reached.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::routing::Routing;
use crate::base::geometry::Move;
use crate::runtime::follow::ground::Ground;
use crate::runtime::probe::{Cause, Pose};
use crate::runtime::route::{Leg, Outcome, Place, RequestError, place};
use crate::runtime::world::{BodyId, World};

/// For this many seconds, a target in the air is taken to be jumping, and is chased to where it took off.
const JUMP_TIME: f32 = 1.5;

/// What a follower [chases](crate::Follower::chase).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A body, wherever it moves.
    Body(BodyId),
    /// A place. Give it again each time that it moves.
    Place(Place),
}

impl From<BodyId> for Target {
    fn from(body: BodyId) -> Target {
        Target::Body(body)
    }
}

impl<T: Into<Place>> From<T> for Target {
    fn from(place: T) -> Target {
        Target::Place(place.into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub body: Option<BodyId>,
    /// Where the game last said that the target is.
    pub at: Vec3,
    pub within: f32,
    /// The position that the follower is bound for, and the hull's pose there, if it can stand or float there.
    pub sighting: Option<(Vec3, Option<Pose>)>,
    in_air: f32,
    /// The length of the legs that were added to the route since its search.
    pub mended: f32,
}

impl Pursuit {
    pub fn new(body: Option<BodyId>, at: Vec3, within: f32) -> Pursuit {
        Pursuit { body, at, within, sighting: None, in_air: 0.0, mended: 0.0 }
    }

    /// Reads the target's position. Returns false if its body is gone.
    pub fn locate(&mut self, world: &World) -> bool {
        let Some(id) = self.body else { return true };
        world.bodies.get(id).map(|body| self.at = body.feet).is_some()
    }

    /// The distance at which the follower has arrived. It cannot get nearer to a body than to touch it.
    pub fn reach(&self, ground: &Ground<'_>) -> f32 {
        let body = self.body.and_then(|id| ground.world.bodies.get(id));
        let touching =
            body.map_or(ground.width / 16.0, |body| body.capsule.radius + ground.width / 2.0 + ground.pace().spacing);
        self.within.max(touching)
    }

    /// Whether a follower at a point is near enough. The target counts as being where the hull would settle.
    pub fn is_in_reach(&self, ground: &Ground<'_>, at: Vec3) -> bool {
        let settling = self.sighting.and_then(|(seen, pose)| Some(pose?.at - seen)).unwrap_or_default();
        at.distance(self.at + settling) <= self.reach(ground)
    }

    /// Takes a new sighting if the target has moved by more than `tolerance`. Returns whether it did.
    pub fn sight(&mut self, ground: &mut Ground<'_>, tolerance: f32, seconds: f32) -> bool {
        if self.sighting.is_some_and(|(seen, _)| seen.distance(self.at) <= tolerance) {
            self.in_air = 0.0;
            return false;
        }
        let step = ground.tester.filter().hull.step;
        let pose = place::pose_near(&mut ground.tester, self.at);
        let is_in_air = pose.is_ok_and(|pose| self.at.z - pose.at.z > step)
            || pose.is_err_and(|failure| failure.cause == Cause::NoFloor);
        self.in_air = if is_in_air { self.in_air + seconds } else { 0.0 };
        if is_in_air && self.in_air < JUMP_TIME && self.sighting.is_some() {
            return false;
        }
        self.sighting = Some((self.at, pose.ok().filter(|_| !is_in_air)));
        true
    }
}

/// The route to the nearest place to a point, among the places that the follower can come back from.
pub(crate) fn route_nearby(routing: &mut Routing<'_>, from: Pose, target: Vec3) -> Result<Vec<Leg>, RequestError> {
    let (start, goal) = (routing.place(from.at), routing.place(target));
    let outcome = routing.search(start.clone(), goal, true)?;
    let mut legs =
        if let Outcome::Arrived(route) | Outcome::Partial(route) = outcome { route.legs } else { Vec::new() };
    let is_one_way = |leg: &Leg| leg.is_overridden || !matches!(leg.by, Move::Walk | Move::Climb | Move::Fly);
    if let Some(first) = legs.iter().position(is_one_way) {
        let end = &legs[legs.len() - 1];
        let end = end.node.map_or(end.to.into(), Place::Node);
        if routing.route(end, start.clone())?.is_none() {
            legs.truncate(first);
        }
    }
    // From the end of that route, or from here, it can go straight on until something stops it.
    let mut ground = routing.ground()?;
    let mut nearest = |pose: Pose| {
        let (direction, distance) = (target - pose.at).truncate().normalize_and_length();
        let free = ground.free_distance(pose, direction, distance) - ground.width / 16.0;
        let offset = direction * free;
        let moved = (free > 0.0).then(|| ground.tester.with_open_platforms(|prober| prober.shift(pose, offset)).ok());
        moved.flatten().map_or(pose.at, |pose| pose.at)
    };
    let ends = [from, legs.last().map_or(from, |leg| leg.poses[1])].map(&mut nearest);
    let width = ground.width;
    drop(ground);
    let best = if ends[0].distance(target) < ends[1].distance(target) + width / 2.0 { ends[0] } else { ends[1] };
    if from.at.distance(target) < best.distance(target) + width / 4.0 {
        return Ok(Vec::new());
    }
    let goal = routing.place(best);
    Ok(routing.route(start, goal)?.unwrap_or(legs))
}
