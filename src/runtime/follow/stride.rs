//! One short move of a follower: along its line where it can, and aside where bodies make it.

use glam::{Vec2, Vec3};

use super::course::{Ahead, Course};
use super::crowd::Crowd;
use super::{Activity, Follower};
use crate::runtime::probe::Stance;
use crate::runtime::route::{RequestError, Router};
use crate::runtime::world::{AvoidanceState, Capsule, Rank, World};

/// Seconds that it looks ahead for bodies.
pub(super) const HORIZON: f32 = 0.7;

/// Seconds over which its velocity is smoothed.
const MEMORY: f32 = 0.15;

#[derive(Debug)]
pub(super) struct StuckState {
    /// The least that it has had left to go, and the seconds since that last shrank by much.
    least_left: f32,
    seconds: f32,
    /// Seconds for which it may still squeeze past other followers.
    squeezing: f32,
}

impl Default for StuckState {
    fn default() -> StuckState {
        StuckState { least_left: f32::INFINITY, seconds: 0.0, squeezing: 0.0 }
    }
}

impl Follower {
    /// Whether it may leave its line, or the spot where it rests.
    pub(super) fn is_free(&self) -> bool {
        let is_held =
            self.activity == Activity::Stranded || matches!(self.pose.stance, Stance::Hanging { .. } | Stance::Forced);
        self.course.as_ref().map_or(!is_held, Course::is_free)
    }

    pub(super) fn rank(&self) -> Rank {
        let is_going = matches!(self.activity, Activity::Moving | Activity::Waiting);
        Rank { seniority: if is_going { self.seniority } else { u64::MAX }, remove: 0 }
    }

    /// Puts its body where it is, and tells the others what it is about.
    pub(super) fn show(&self, world: &mut World, wish: Vec2, rank: Rank) {
        let graph = world.graph();
        let feet = graph.to_map_axes(graph.level.params(self.traveller.hull).feet(self.pose).as_vec3());
        let goal = self.goal.as_ref().filter(|_| self.activity == Activity::Arrived);
        let resting_at = goal.and_then(|goal| goal.place.position(graph).ok()).map(|at| graph.to_z_up(at).truncate());
        world.move_body(self.body, feet).ok();
        if let Some(body) = world.bodies.get_mut(self.body) {
            body.conduct = Some(AvoidanceState {
                rank,
                wish,
                velocity: self.velocity,
                squeezes: self.holdup.squeezing > 0.0,
                resting_at,
            });
        }
    }

    /// Gives how far along the line a body stands that will not give way, once that has worn out its patience.
    pub(super) fn stride(
        &mut self,
        world: &mut World,
        router: &mut Router,
        seconds: f32,
    ) -> Result<Option<f32>, RequestError> {
        let (from, length) = (self.pose.at, self.pace.speed * seconds);
        if self.upkeep.way_out.is_some() {
            self.get_out(world, router, length)?;
            self.show(world, Vec2::ZERO, self.rank());
            return Ok(None);
        }
        if let Some(course) = self.course.as_mut().filter(|course| course.needs_tracing()) {
            course.trace(&mut router.trip(world, &self.traveller)?);
        }
        let door = self.door_ahead(world, router, length)?;
        let next = self.course.as_ref().filter(|_| door.is_none()).map(|course| course.ahead(self.pose, length));
        self.activity = door.map(Activity::AtDoor).or(next.map(|_| Activity::Moving)).unwrap_or(self.activity);

        if let Some((gives_way, distance)) = next.and_then(|next| self.body_beyond(world, next)) {
            // Several may be waiting for the same jump.
            let mut crowd = Crowd::round(world, self.body, self.pace.spacing, self.rank());
            self.go(world, router, &mut crowd, None, seconds)?;
            return Ok(self.hold_back(world, gives_way, distance, seconds));
        }
        let range =
            self.pace.spacing + if next.is_some() || self.post.1 > 0.0 { self.pace.speed * HORIZON } else { 0.0 };
        let mut crowd = Crowd::round(world, self.body, range, self.rank());
        crowd.squeezes = self.holdup.squeezing > 0.0;
        let wish = self.go(world, router, &mut crowd, next, seconds)?;

        let moved = (self.pose.at - from).truncate();
        self.velocity = (self.velocity * MEMORY + moved.clamp_length_max(length)) / (MEMORY + seconds);
        let blocked = if next.is_some() { self.update_progress(world, &crowd, from, seconds) } else { None };
        self.show(world, wish, crowd.rank);
        Ok(blocked)
    }

    /// A body that it would climb into or land in, where there is no steering round it. Gives whether that body
    /// ought to give way, if it is a follower's, and how far along the line it is.
    fn body_beyond(&self, world: &World, next: Ahead) -> Option<(Option<bool>, f32)> {
        let course =
            self.course.as_ref().filter(|course| !course.is_committed && (next.is_committed || !course.is_free()))?;
        let distance = if next.is_committed { f32::MAX } else { self.width(world) };
        let end = if next.is_committed { course.ahead(self.pose, distance).pose } else { next.pose };
        let (own, rank) = (world.bodies.get(self.body)?, (self.rank(), self.body));
        let (&Capsule { radius, height, .. }, feet) = (&own.capsule, own.feet + (end.at - self.pose.at));
        let mut met = None;
        world.bodies.near(feet, radius, &own.capsule.phases, |id, body| {
            let gives_way = body.conduct.map(|its| rank < (its.rank, id));
            let is_passed = id == self.body || gives_way == Some(true) && self.holdup.squeezing > 0.0;
            if !is_passed && body.overlaps(feet, radius, height) && !body.overlaps(own.feet, radius, height) {
                met = Some(met.map_or(gives_way, |known: Option<bool>| known.min(gives_way)));
            }
        });
        met.map(|gives_way| (gives_way, distance))
    }

    fn hold_back(&mut self, world: &mut World, gives_way: Option<bool>, distance: f32, seconds: f32) -> Option<f32> {
        (self.activity, self.holdup.seconds) = (Activity::Waiting, self.holdup.seconds + seconds);
        self.holdup.squeezing -= seconds;
        let is_worn_out = self.holdup.seconds > self.pace.patience;
        if is_worn_out && gives_way == Some(true) {
            self.holdup.squeezing = self.width(world) / self.pace.speed;
        }
        self.show(world, Vec2::ZERO, self.rank());
        (is_worn_out && gives_way.is_none()).then_some(distance)
    }

    /// Goes to the next place on the line, unless a body is in the way.
    pub(super) fn go_on(&mut self, crowd: &Crowd, next: Ahead) -> bool {
        let is_clear = next.is_committed || !self.is_free() || !crowd.bars((next.pose.at - self.pose.at).truncate());
        if let Some(course) = self.course.as_mut().filter(|_| is_clear) {
            course.advance_to(next);
            self.pose = next.pose;
        }
        is_clear
    }

    /// Gives the direction in which it wished to go.
    #[cfg(not(feature = "avoidance"))]
    fn go(
        &mut self,
        _: &World,
        _: &mut Router,
        crowd: &mut Crowd,
        next: Option<Ahead>,
        _: f32,
    ) -> Result<Vec2, RequestError> {
        next.map(|next| self.go_on(crowd, next));
        Ok(Vec2::ZERO)
    }

    /// Notes an arrival or a hold-up.
    fn update_progress(&mut self, world: &World, crowd: &Crowd, from: Vec3, seconds: f32) -> Option<f32> {
        let (Some(course), width) = (&self.course, self.width(world)) else { return None };
        let goal = self.goal.as_ref().filter(|_| !self.upkeep.needs_route);
        let is_filled = || {
            let (end, placed) = (course.route.legs.last()?.poses[1].at, goal?.place.position(world.graph()).ok()?);
            // Across a wall, those at the goal are nearer in plan than by route.
            let is_direct = course.left(self.pose.at) < 1.5 * from.truncate().distance(end.truncate()) + width;
            Some(
                is_direct
                    && course.is_free()
                    && crowd.has_filled(from, end, world.graph().to_z_up(placed).truncate(), self.pace.spacing),
            )
        };
        if course.is_over() || crowd.is_touched(self.pace.spacing) && is_filled() == Some(true) {
            self.activity = if self.upkeep.needs_route { Activity::Moving } else { Activity::Arrived };
            (self.course, self.holdup, self.post) = (None, StuckState::default(), (self.pose.at.truncate(), 0.0));
            return None;
        }
        let holdup = &mut self.holdup;
        holdup.squeezing -= seconds;
        if crowd.neighbours.is_empty() || seconds * self.pace.speed == 0.0 {
            (holdup.least_left, holdup.seconds) = (f32::INFINITY, 0.0);
            return None;
        }
        self.activity = if self.pose.at == from { Activity::Waiting } else { Activity::Moving };
        let left = course.left(self.pose.at);
        if left < holdup.least_left - (width / 2.0).min(self.pace.speed * self.pace.patience / 4.0) {
            (holdup.least_left, holdup.seconds) = (left, 0.0);
        }
        holdup.seconds += seconds;
        if holdup.seconds <= self.pace.patience {
            return None;
        }
        let onward = |distance: f32| (course.ahead(self.pose, distance).pose.at - self.pose.at).truncate();
        let distances = (1..=16_u8).map(|quarters| f32::from(quarters) * width / 4.0);
        let depths = distances.filter_map(|distance| Some((crowd.depth_in_stranger(onward(distance))?, distance)));
        if let Some((_, distance)) = depths.max_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(distance);
        }
        // One who is only queuing behind its betters has nobody to squeeze past.
        if crowd.is_held_by_inferiors(onward(width)) {
            holdup.squeezing = 2.0 * width / self.pace.speed;
        }
        None
    }

    fn get_out(&mut self, world: &World, router: &mut Router, length: f32) -> Result<(), RequestError> {
        let (Some(out), from) = (self.upkeep.way_out, self.pose) else { return Ok(()) };
        let way = (out.at - from.at).truncate();
        let step = router
            .trip(world, &self.traveller)?
            .with_open_platforms(|prober| prober.shift(from, way.clamp_length_max(length)));
        (self.pose, self.upkeep.way_out) =
            step.ok().filter(|_| way.length() > length).map_or((out, None), |pose| (pose, Some(out)));
        self.upkeep.needs_route |= self.activity == Activity::NoRoute;
        Ok(())
    }
}
