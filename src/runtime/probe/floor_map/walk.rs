//! Gives the walk probe's result from the floor map, or none.
//!
//! The probe's slope rules depend on the heights so far, which the map knows only within bands. So a walk keeps the
//! strictest and the loosest limits that the probe could have. It passes if it keeps the first, and fails if it breaks
//! the second or leaves the floor.

use glam::Vec3;

use super::outline::Crossing;
use super::tile::Beyond;
use super::trace::{Passage, TraceEnd};
use super::{FloorMap, Surface, TraceLimits};
use crate::runtime::probe::section::{fast_max, fast_min};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WalkResult {
    /// It holds bounds on the height of the feet on the way.
    Passes([f32; 2]),
    /// The walk fails, and a drop or a jump may succeed.
    Fails,
    /// The walk fails, and a drop would fail too.
    Blocked,
    /// The walk fails, and so would a drop or a jump.
    WalledOff,
}

/// The heights that the slope rules allow for the feet.
#[derive(Clone, Copy)]
struct Allowed {
    ceiling: f32,
    floor: f32,
    /// The ceiling for a climb on steep faces. It is infinite on a walkable face.
    steep_ceiling: f32,
}

impl Allowed {
    fn within(step: f32) -> Allowed {
        Allowed { ceiling: step, floor: -step, steep_ceiling: step }
    }

    /// Records that the feet were at `low` or higher, and at `high` or lower. Returns whether the rules allow that.
    #[inline]
    fn visit(&mut self, [low, high]: [f32; 2], step: f32) -> bool {
        (self.ceiling, self.floor) = (fast_min(self.ceiling, low + step), fast_max(self.floor, high - step));
        self.steep_ceiling = fast_min(self.steep_ceiling, low + step);
        (high <= fast_min(self.ceiling, self.steep_ceiling)) & (low >= self.floor)
    }

    #[inline]
    fn widen(&mut self, by: f32) {
        (self.ceiling, self.floor) = (self.ceiling + by, self.floor - by);
    }
}

struct Walk<'a> {
    limits: &'a TraceLimits,
    /// `strict` and `loose` are measured from this.
    start_height: f32,
    strict: Allowed,
    loose: Allowed,
    /// Bounds on the height of the feet so far.
    heights: [f32; 2],
    /// False once the probe may have failed.
    is_clear: bool,
}

impl FloorMap {
    /// How far a line stays on walkable floor, or infinity. The slope rules do not count. `None` if it needs a probe.
    pub fn free_distance(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let (direction, length) = (to - from).truncate().as_dvec2().normalize_and_length();
        match self.trace(from, direction, length, |passage| passage.patch.surface.is_walkable())? {
            TraceEnd::Arrived(_) => Some(f32::INFINITY),
            TraceEnd::LeftFloor(last, _) => Some(last.walked as f32 + last.exit.distance),
            TraceEnd::Stopped => None,
        }
    }

    /// The result of a walk between two settled positions, or `None` if it needs a probe.
    pub fn walk(&self, from: Vec3, to: Vec3) -> Option<WalkResult> {
        let (limits, offset) = (&self.limits, to.truncate().as_dvec2() - from.truncate().as_dvec2());
        let (direction, length) = offset.normalize_and_length();
        let (strict, loose) = (Allowed::within(limits.step), Allowed::within(f32::INFINITY));
        let mut walk = Walk { limits, start_height: from.z, strict, loose, heights: [from.z; 2], is_clear: true };
        match self.trace(from, direction, length, |passage| walk.cross(passage))? {
            TraceEnd::Stopped => Some(WalkResult::Fails),
            TraceEnd::Arrived(last) => walk.arrive(&last, to.z),
            // The probe looks ahead, and so may skip the tip of a corner.
            TraceEnd::LeftFloor(last, ..) if last.exit.clearance < limits.lookahead * 0.75 => None,
            TraceEnd::LeftFloor(last, ..) if !walk.is_clear || last.exit.beyond == Beyond::Ledge => {
                Some(WalkResult::Fails)
            }
            TraceEnd::LeftFloor(last, ..) => {
                let [low, high] = walk.heights_at(&last, last.exit);
                let is_level = walk.heights[1] <= high + limits.step && fast_min(from.z, to.z) >= low - limits.step;
                Some(if last.exit.beyond == Beyond::HighWall && is_level {
                    WalkResult::WalledOff
                } else {
                    WalkResult::Blocked
                })
            }
        }
    }
}

impl Walk<'_> {
    /// Applies the slope rules to the way across one patch. Returns false if the probe must fail there.
    #[inline(always)]
    fn cross(&mut self, passage: &Passage<'_>) -> bool {
        let (Passage { patch, entry, exit, .. }, limits) = (*passage, self.limits);
        let (run, error) = (exit.distance - entry.distance, entry.error + exit.error);
        let [first, last] = [self.heights_at(passage, entry), self.heights_at(passage, exit)];
        self.heights = [
            fast_min(self.heights[0], fast_min(first[0], last[0])),
            fast_max(self.heights[1], fast_max(first[1], last[1])),
        ];
        // The probe may skip a shorter piece of floor.
        let is_long = run - error > 2.0 * limits.lookahead;
        // No rule can fail on a smooth floor, so its heights matter only at steps.
        let has_step =
            |crossing: Crossing| patch.surface != Surface::Smooth || matches!(crossing.beyond, Beyond::Step(_));
        if has_step(entry) && !self.visit(first, is_long) {
            return false;
        }
        self.strict.widen((run - error) * limits.gradient);
        self.loose.widen((run + error) * limits.gradient);
        if is_long && patch.surface.is_walkable() {
            self.strict.steep_ceiling = f32::INFINITY;
        }
        if patch.surface != Surface::Steep {
            self.loose.steep_ceiling = f32::INFINITY;
        }
        self.is_clear &= patch.surface != Surface::Doubtful;
        !has_step(exit) || self.visit(last, is_long)
    }

    #[inline(always)]
    fn heights_at(&self, passage: &Passage<'_>, at: Crossing) -> [f32; 2] {
        passage.patch.heights(passage.ray.at(at.distance), at.error + self.limits.lookahead + self.limits.precision)
    }

    #[inline(always)]
    fn visit(&mut self, [low, high]: [f32; 2], is_long: bool) -> bool {
        let (&TraceLimits { step, precision, lookahead, gradient }, start) = (self.limits, self.start_height);
        self.is_clear &= self.strict.visit([low - start, high - start], step - precision);
        // With the bounds swapped, the limits are the loosest that any heights in the band could give.
        !is_long || self.loose.visit([high - start, low - start], step + precision + 4.0 * lookahead * gradient)
    }

    fn arrive(&self, last: &Passage<'_>, height: f32) -> Option<WalkResult> {
        let [low, high] = self.heights_at(last, last.exit);
        let miss = fast_max(low - height, height - high);
        if miss > self.limits.step {
            return Some(if self.is_clear { WalkResult::Blocked } else { WalkResult::Fails });
        }
        (self.is_clear && miss <= self.limits.precision).then_some(WalkResult::Passes(self.heights))
    }
}
