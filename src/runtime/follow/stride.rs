//! Moves a follower by one stride, and detects when it has arrived or is stuck.

use glam::{Vec2, Vec3};

use super::crowd::Crowd;
use super::doors::door_ahead;
use super::path::{Path, PathPosition};
use super::{Activity, Follower};
use crate::runtime::probe::Stance;
use crate::runtime::route::{RequestError, Router};
use crate::runtime::world::{AvoidanceState, Capsule, Rank, World};

/// The seconds that a follower looks ahead for bodies.
pub(super) const HORIZON: f32 = 0.7;

/// The seconds over which a follower's velocity is smoothed.
const SMOOTHING_TIME: f32 = 0.15;

#[derive(Debug)]
pub(super) struct StuckState {
    /// The shortest remaining distance so far, and the seconds since it last fell by a useful amount.
    min_distance_left: f32,
    seconds: f32,
    /// The seconds for which the follower may still squeeze past other followers.
    squeezing: f32,
}

impl Default for StuckState {
    fn default() -> StuckState {
        StuckState { min_distance_left: f32::INFINITY, seconds: 0.0, squeezing: 0.0 }
    }
}

impl Follower {
    /// Whether the follower may leave its line, or the place where it rests.
    pub(super) fn can_deviate(&self) -> bool {
        let is_held =
            self.activity == Activity::Stranded || matches!(self.pose.stance, Stance::Hanging { .. } | Stance::Forced);
        self.path.as_ref().map_or(!is_held, Path::can_deviate)
    }

    pub(super) fn rank(&self) -> Rank {
        Rank { seniority: if self.is_travelling() { self.seniority } else { u64::MAX }, push_depth: 0 }
    }

    /// Moves the follower's body to its pose, and updates the avoidance state that other followers read.
    pub(super) fn sync_body(&self, world: &mut World, preferred_direction: Vec2, rank: Rank) {
        let graph = world.graph();
        let feet = graph.to_map_axes(graph.level.params(self.traveller.hull).feet(self.pose).as_vec3());
        let goal = self.goal.as_ref().filter(|_| self.activity == Activity::Arrived);
        let resting_at = goal.and_then(|goal| goal.place.position(graph).ok()).map(|at| graph.to_z_up(at).truncate());
        world.move_body(self.body, feet).ok();
        if let Some(body) = world.bodies.get_mut(self.body) {
            let squeezes = self.stuck.squeezing > 0.0;
            body.avoidance =
                Some(AvoidanceState { rank, preferred_direction, velocity: self.velocity, squeezes, resting_at });
        }
    }

    /// Takes one stride. If a body that the game moves has blocked the follower for longer than its patience, returns
    /// that body's distance along the line.
    pub(super) fn stride(
        &mut self,
        world: &mut World,
        router: &mut Router,
        seconds: f32,
    ) -> Result<Option<f32>, RequestError> {
        let (from, length) = (self.pose.at, self.pace.speed * seconds);
        if let Some(target) = self.replan.escape_to {
            let offset = (target.at - from).truncate();
            let step = offset.clamp_length_max(length);
            match router.tester(world, &self.traveller)?.with_open_platforms(|prober| prober.shift(self.pose, step)) {
                Ok(pose) if offset.length() > length => self.pose = pose,
                _ => (self.pose, self.replan.escape_to) = (target, None),
            }
            self.replan.needs_route |= self.activity == Activity::NoRoute;
            self.sync_body(world, Vec2::ZERO, self.rank());
            return Ok(None);
        }
        if let Some(path) = self.path.as_mut().filter(|path| path.needs_tracing()) {
            path.trace(&mut router.tester(world, &self.traveller)?);
        }
        let door = match &self.path {
            Some(path) if !path.is_committed && self.legs().iter().take(3).any(|leg| !leg.gates.is_empty()) => {
                door_ahead(&mut router.tester(world, &self.traveller)?, &self.pace, path, self.pose, length)
            }
            _ => None,
        };
        let next = self.path.as_ref().filter(|_| door.is_none()).map(|path| path.ahead(self.pose, length));
        self.activity = door.map(Activity::AtDoor).or(next.map(|_| Activity::Moving)).unwrap_or(self.activity);

        if let Some((gives_way, distance)) = next.and_then(|next| self.body_in_the_way(world, next)) {
            // Several followers may be waiting for the same jump, so this one must still give way.
            let mut crowd = Crowd::around(world, self.body, self.pace.spacing, self.rank());
            self.steer(world, router, &mut crowd, None, seconds)?;
            return Ok(self.wait_for_body(world, gives_way, seconds).then_some(distance));
        }
        let range =
            self.pace.spacing + if next.is_some() || self.return_time > 0.0 { self.pace.speed * HORIZON } else { 0.0 };
        let mut crowd = Crowd::around(world, self.body, range, self.rank());
        crowd.squeezes = self.stuck.squeezing > 0.0;
        let preferred_direction = self.steer(world, router, &mut crowd, next, seconds)?;

        let moved = (self.pose.at - from).truncate();
        self.velocity = (self.velocity * SMOOTHING_TIME + moved.clamp_length_max(length)) / (SMOOTHING_TIME + seconds);
        let blocked = if next.is_some() { self.update_progress(world, &crowd, from, seconds) } else { None };
        self.sync_body(world, preferred_direction, crowd.rank);
        Ok(blocked)
    }

    /// Looks for a body that the follower would climb into or land in, where it cannot steer. Returns whether that body
    /// should give way (`None` if the game moves it), and its distance along the line.
    fn body_in_the_way(&self, world: &World, next: PathPosition) -> Option<(Option<bool>, f32)> {
        let path =
            self.path.as_ref().filter(|path| !path.is_committed && (next.is_committed || !path.can_deviate()))?;
        let distance = if next.is_committed { f32::MAX } else { self.width(world) };
        let end = if next.is_committed { path.ahead(self.pose, distance).pose } else { next.pose };
        let (own, rank) = (world.bodies.get(self.body)?, (self.rank(), self.body));
        let (&Capsule { radius, height, .. }, feet) = (&own.capsule, own.feet + (end.at - self.pose.at));
        let mut met = None;
        world.bodies.near(feet, radius, &own.capsule.phases, |id, body| {
            let gives_way = body.avoidance.map(|state| rank < (state.rank, id));
            let is_passed = id == self.body || gives_way == Some(true) && self.stuck.squeezing > 0.0;
            if !is_passed && body.overlaps(feet, radius, height) && !body.overlaps(own.feet, radius, height) {
                met = Some(met.map_or(gives_way, |known: Option<bool>| known.min(gives_way)));
            }
        });
        met.map(|gives_way| (gives_way, distance))
    }

    /// Returns whether the way should be reported as blocked.
    fn wait_for_body(&mut self, world: &mut World, gives_way: Option<bool>, seconds: f32) -> bool {
        (self.activity, self.stuck.seconds) = (Activity::Waiting, self.stuck.seconds + seconds);
        self.stuck.squeezing -= seconds;
        let has_timed_out = self.stuck.seconds > self.pace.patience;
        if has_timed_out && gives_way == Some(true) {
            self.stuck.squeezing = self.width(world) / self.pace.speed;
        }
        self.sync_body(world, Vec2::ZERO, self.rank());
        has_timed_out && gives_way.is_none()
    }

    /// Moves to `next` unless a body is in the way. Returns whether the follower moved.
    pub(super) fn advance_if_clear(&mut self, crowd: &Crowd, next: Option<PathPosition>) -> bool {
        let Some(next) = next else { return false };
        let is_clear =
            next.is_committed || !self.can_deviate() || !crowd.blocks((next.pose.at - self.pose.at).truncate());
        if let Some(path) = self.path.as_mut().filter(|_| is_clear) {
            path.advance_to(next);
            self.pose = next.pose;
        }
        is_clear
    }

    /// Without avoidance, a follower never leaves its line.
    #[cfg(not(feature = "avoidance"))]
    fn steer(
        &mut self,
        _: &World,
        _: &mut Router,
        crowd: &mut Crowd,
        next: Option<PathPosition>,
        _: f32,
    ) -> Result<Vec2, RequestError> {
        self.advance_if_clear(crowd, next);
        Ok(Vec2::ZERO)
    }

    /// Detects that the follower has arrived or is stuck. Returns the same distance as `stride`.
    fn update_progress(&mut self, world: &World, crowd: &Crowd, from: Vec3, seconds: f32) -> Option<f32> {
        let (Some(path), width) = (&self.path, self.width(world)) else { return None };
        let goal = self.goal.as_ref().filter(|_| !self.replan.needs_route);
        let is_occupied = || {
            let (end, placed) = (path.route.legs.last()?.poses[1].at, goal?.place.position(world.graph()).ok()?);
            // Bodies at the goal do not count if the route to them is long, as it is across a wall.
            let is_direct = path.distance_left(self.pose.at) < 1.5 * from.truncate().distance(end.truncate()) + width;
            let requested = world.graph().to_z_up(placed).truncate();
            Some(is_direct && path.can_deviate() && crowd.is_goal_occupied(from, end, requested, self.pace.spacing))
        };
        if path.is_over() || crowd.is_touched(self.pace.spacing) && is_occupied() == Some(true) {
            self.activity = if self.replan.needs_route { Activity::Moving } else { Activity::Arrived };
            (self.path, self.stuck) = (None, StuckState::default());
            (self.rest_position, self.return_time) = (self.pose.at.truncate(), 0.0);
            return None;
        }
        let stuck = &mut self.stuck;
        stuck.squeezing -= seconds;
        if crowd.neighbours.is_empty() || seconds * self.pace.speed == 0.0 {
            (stuck.min_distance_left, stuck.seconds) = (f32::INFINITY, 0.0);
            return None;
        }
        self.activity = if self.pose.at == from { Activity::Waiting } else { Activity::Moving };
        let left = path.distance_left(self.pose.at);
        if left < stuck.min_distance_left - (width / 2.0).min(self.pace.speed * self.pace.patience / 4.0) {
            (stuck.min_distance_left, stuck.seconds) = (left, 0.0);
        }
        stuck.seconds += seconds;
        if stuck.seconds <= self.pace.patience {
            return None;
        }
        let onward = |distance: f32| (path.ahead(self.pose, distance).pose.at - self.pose.at).truncate();
        let distances = (1..=16_u8).map(|quarters| f32::from(quarters) * width / 4.0);
        let depths = distances.filter_map(|distance| Some((crowd.depth_in_game_body(onward(distance))?, distance)));
        if let Some((_, distance)) = depths.max_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(distance);
        }
        // A follower that is queuing behind one of higher priority must keep waiting.
        if crowd.outranks_all_ahead(onward(width)) {
            stuck.squeezing = 2.0 * width / self.pace.speed;
        }
        None
    }
}
