//! Splits a link into several moves: the approach to a take-off, a jump or a dive, and the rest after the landing.
//!
//! For a jump, it goes from each end towards the other until it is stopped. The gap between the two approaches is what
//! the jump must cross. It then tries take-offs and landings at a few distances back from the gap. The caller tests
//! each of the resulting moves separately.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::{Region, first_hit};
use crate::base::geometry::Move;

/// The preferred distance in inches from a take-off or a landing to the edge, beyond half the hull's width. A jump may
/// reach this far past a link's ends, so it must stay under the 16 within which a rebuild looks for changes.
const RUN_UP: f64 = 15.0;

/// One of the moves that make up a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub by: Move,
    pub from: Pose,
    pub to: Pose,
    pub cost: f32,
}

pub(crate) type Segments = SmallVec<[Segment; 3]>;

/// The result of a failed walk along a link, kept so that the walk is not probed again.
pub(crate) struct FailedWalk {
    path: SmallVec<[DVec3; 8]>,
    failure: ProbeFailure,
}

/// How far the hull gets from one end of a link towards the other, without a jump.
struct Approach {
    start: Pose,
    direction: DVec2,
    /// Its positions on the way. For a swimmer they are on the surface.
    path: SmallVec<[DVec3; 8]>,
    /// The horizontal length of the path.
    reach: f64,
    /// The wall or the ceiling that stopped it.
    obstacle: Option<ProbeFailure>,
}

impl Approach {
    fn distance(&self, at: DVec3) -> f64 {
        (at - self.start.at.as_dvec3()).truncate().dot(self.direction)
    }

    /// The pose at a horizontal distance along the path, clamped to its ends.
    fn pose(&self, distance: f64, inch: f64) -> Pose {
        let is_swimming = self.start.stance == Stance::Swimming;
        let distance = if distance < inch { 0.0 } else { distance.min(self.reach) };
        if distance == 0.0 && !is_swimming {
            return self.start;
        }
        let on_leg = |leg: &[DVec3]| {
            let [near, far] = [leg[0], leg[1]].map(|at| self.distance(at));
            (near < far && distance <= far).then(|| leg[0].lerp(leg[1], (distance - near) / (far - near)))
        };
        let at = self.path.windows(2).find_map(on_leg).unwrap_or(self.path[0]).as_vec3();
        Pose { at, stance: if is_swimming { Stance::Swimming } else { Stance::Standing } }
    }
}

impl Prober<'_> {
    /// Returns the moves that join two poses through one jump or, for [`Move::Drop`], one fall into water.
    pub fn split(
        &mut self,
        by: Move,
        from: Pose,
        to: Pose,
        walk: Option<&FailedWalk>,
    ) -> Result<Segments, ProbeFailure> {
        let find = |prober: &mut Prober<'_>| {
            if by == Move::Jump { prober.find_jump(from, to, walk) } else { prober.find_dive(from, to) }
        };
        let region = Region::in_plan(from.at, to.at, self.params.body.half as f32);
        let [take_off, landing] = match find(self) {
            Err(_) if self.decks.is_some_and(|decks| decks.may_touch(&region)) => self.with_platforms(&|_| true, find),
            found => found,
        }?;
        let segment =
            |by: Move, from: Pose, to: Pose| Segment { by, from, to, cost: from.at.distance(to.at) * by.cost_factor() };
        let [before, after] = [(from, take_off), (landing, to)]
            .map(|(from, to)| from.move_to(to).filter(|_| from != to).map(|by| segment(by, from, to)));
        // The main move's cost factor applies to the whole link, so that a jump is not preferred to a slightly longer
        // walk.
        let surplus = |other: &Segment| (other.from.at.distance(other.to.at) * by.cost_factor() - other.cost).max(0.0);
        let mut main = segment(by, take_off, landing);
        main.cost += before.iter().chain(&after).map(surplus).sum::<f32>();
        Ok(before.into_iter().chain([main]).chain(after).collect())
    }

    /// Like [`attempt`](Prober::attempt), but a jump or a drop may be one of several moves, as on a link.
    pub fn attempt_link(&mut self, by: Move, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        if !matches!(by, Move::Jump | Move::Drop) {
            return self.attempt(by, from, to);
        }
        let straight = from.may_move_straight(to).then(|| self.attempt(by, from, to));
        if straight == Some(Ok(())) {
            return Ok(());
        }
        let in_parts = self
            .split(by, from, to, None)
            .and_then(|parts| parts.iter().try_for_each(|part| self.attempt(part.by, part.from, part.to)));
        // "Too far" is not a useful reason, since the take-off and the landing need not be at the nodes.
        let reason = straight.and_then(Result::err).filter(|failure| !matches!(failure.cause, Cause::JumpTooFar(_)));
        in_parts.map_err(|failure| reason.unwrap_or(failure))
    }

    /// Saves the walk that has just failed. Returns `None` if the level has platforms, which may have affected it.
    #[cfg(feature = "compile")]
    pub fn failed_walk(&self, failure: ProbeFailure) -> Option<FailedWalk> {
        self.decks.is_none().then(|| FailedWalk { path: SmallVec::from_slice(&self.scratch.path), failure })
    }

    /// Whether the wall that stopped the last walk is higher than a jump from anywhere on that walk.
    pub fn is_too_high(&self, failure: &ProbeFailure) -> bool {
        let reach = self.params.jump_up.max(self.params.step) + self.params.tolerance.clearance();
        let highest = || self.scratch.path.iter().fold(failure.at.z, |high, at| high.max(at.z));
        failure.deck().is_none()
            && matches!(failure.cause, Cause::Wall(rise) if failure.at.z + f64::from(rise) > highest() + reach)
    }

    fn find_dive(&mut self, from: Pose, to: Pose) -> Result<[Pose; 2], ProbeFailure> {
        if to.stance != Stance::Swimming {
            return Err(ProbeFailure::new(Cause::OutOfWater, to.at.as_dvec3()));
        }
        self.attempt_without_decks(Move::Drop, from, to)?;
        let surface =
            self.scratch.path.iter().rev().nth(1).ok_or(ProbeFailure::new(Cause::NoShore, from.at.as_dvec3()))?;
        Ok([from, Pose { at: self.just_under(*surface), stance: Stance::Swimming }])
    }

    fn find_jump(&mut self, from: Pose, to: Pose, walk: Option<&FailedWalk>) -> Result<[Pose; 2], ProbeFailure> {
        let (params, inch) = (self.params, self.params.tolerance.inch);
        let length = f64::from(from.at.truncate().distance(to.at.truncate()));
        if length < inch {
            return Err(ProbeFailure::new(Cause::JumpStraightUp, from.at.as_dvec3()));
        }
        let before = self.approach(from, to, walk)?;
        let highest = before.path.iter().fold(f64::MIN, |high, at| high.max(at.z)) + params.jump_up;
        self.check_obstacle_height(&before, highest)?;
        let after = self.approach(to, from, None)?;
        self.check_obstacle_height(&after, highest)?;

        // Where one end passes under the other's floor, the jump is at the edge of the upper one.
        let [mut first, mut last] = [before.reach, length - after.reach];
        if first > last {
            let lands_above = after.pose(after.reach, inch).at.z > before.pose(last, inch).at.z;
            [first, last] = [if lands_above { last } else { first }; 2];
        }
        let spare = (params.jump_across - (last - first)) / 2.0 - inch;
        let (wide, widest) = ((params.body.half + RUN_UP * inch).min(spare).max(inch), spare.max(inch));
        let rise = f64::from(after.pose(length - last, inch).at.z - before.pose(first, inch).at.z);
        // Wide margins are safest. A high ledge needs a landing on its edge, and a thick obstacle needs the longest
        // arc.
        let margins: &[(f64, f64)] = match rise {
            _ if rise > params.step => &[(wide, wide), (wide, inch), (widest, inch)],
            _ if rise < -params.step => &[(wide, wide), (inch, wide), (widest, widest)],
            _ => &[(wide, wide), (widest, widest)],
        };
        let mut tried = SmallVec::<[[Pose; 2]; 8]>::new();
        let mut refusal = None;
        let within_ends = margins.iter().map(|&both| (false, both));
        let beyond_ends = margins[..2].iter().map(|&(back, on)| (true, (back.min(wide), on.min(wide))));
        for (past_ends, (back, on)) in within_ends.chain(beyond_ends) {
            let mut place = |approach: &Approach, distance: f64| {
                let behind = (past_ends && distance < -inch).then(|| self.pose_behind(approach, -distance)).flatten();
                behind.unwrap_or_else(|| approach.pose(distance, inch))
            };
            let ends = [place(&before, first - back), place(&after, length - last - on)];
            if !tried.contains(&ends) {
                tried.push(ends);
                match self.attempt_without_decks(Move::Jump, ends[0], ends[1]) {
                    Ok(()) => return Ok(ends),
                    Err(failure) => refusal = refusal.or(Some(failure)),
                }
            }
        }
        Err(refusal.expect("the first margins are always tried"))
    }

    fn approach(&mut self, start: Pose, target: Pose, walk: Option<&FailedWalk>) -> Result<Approach, ProbeFailure> {
        let (from, to) = (start.at.as_dvec3(), target.at.as_dvec3());
        self.scratch.path.clear();
        let obstacle = match start.stance {
            Stance::Standing | Stance::Pinned => {
                self.scratch.path.extend(walk.iter().flat_map(|walk| &walk.path));
                let failure =
                    walk.map(|walk| walk.failure).or_else(|| self.walk(from, Pose::standing(target.at), 0.0).err());
                failure.filter(|failure| matches!(failure.cause, Cause::Wall(_) | Cause::Ceiling(_)))
            }
            Stance::Swimming => {
                self.swim_on_surface(start, to.truncate())?;
                None
            }
            _ => None,
        };
        let walked = if self.scratch.path.is_empty() { &[from][..] } else { &self.scratch.path };
        let mut path = SmallVec::from_slice(walked);
        let is_banned = self.stop_at_bans(&mut path);
        let direction = (to - from).truncate().normalize_or_zero();
        let reach = (path[path.len() - 1] - from).truncate().dot(direction).max(0.0);
        Ok(Approach { start, direction, path, reach, obstacle: obstacle.filter(|_| !is_banned) })
    }

    /// Truncates the path where the feet enter a banned area. Returns whether they do.
    fn stop_at_bans(&self, path: &mut SmallVec<[DVec3; 8]>) -> bool {
        let (Some(bans), feet) = (self.bans, self.params.feet_only().body) else { return false };
        let entry = |leg: &[DVec3]| Some(leg[0].lerp(leg[1], first_hit(bans, &feet, leg[0], leg[1])?.fraction));
        let first_entry = path.windows(2).enumerate().find_map(|(index, leg)| Some((index, entry(leg)?)));
        let Some((index, at)) = first_entry else { return false };
        path.truncate(index + 1);
        path.push(at);
        true
    }

    /// Fails early if the obstacle that stopped the approach is higher than any jump, as most walls are.
    fn check_obstacle_height(&mut self, approach: &Approach, highest: f64) -> Result<(), ProbeFailure> {
        let Some(obstacle @ ProbeFailure { cause, at: end, .. }) = approach.obstacle else { return Ok(()) };
        if matches!(cause, Cause::Wall(rise) if end.z + f64::from(rise) > highest + self.params.tolerance.clearance()) {
            return Err(ProbeFailure { cause: Cause::Obstacle, ..obstacle });
        }
        let (slice, tolerance) = (&mut self.scratch.slice, self.params.tolerance);
        let ahead = end.truncate() + approach.direction * tolerance.lookahead();
        let feet = end.z + self.params.step;
        slice.cut(self.level, self.params, ahead, ahead, [feet, highest.max(feet)]);
        let rest = slice.find_floor(0.0, feet, highest - feet, tolerance.noise());
        rest.map(drop).map_err(|solid| ProbeFailure::by(solid.section.owner, Cause::Obstacle, end))
    }

    /// A standing pose `distance` behind the approach's start, for a node that is very close to a ledge.
    fn pose_behind(&mut self, approach: &Approach, distance: f64) -> Option<Pose> {
        let back = -approach.direction * distance;
        let at = (approach.start.at.as_dvec3() + back.extend(0.0)).as_vec3().as_dvec3();
        let stands = matches!(approach.start.stance, Stance::Standing | Stance::Pinned);
        stands.then(|| self.stand(at, self.params.step, self.params.step).ok())?
    }
}
