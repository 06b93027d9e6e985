//! Walks one part of a longer line, where the survey cannot decide the result.
//!
//! The slope rules depend on the earlier part of the walk, and the survey has only bounds on that. So the part is
//! walked with the strictest bounds. A slope failure counts only if the walk also fails with no bounds at all.

use glam::DVec2;

use super::walk::Walker;
use super::{ProbeFailure, Prober, Reason};

/// The state of a walk's slope rules at one point.
#[derive(Clone, Copy)]
pub(super) struct SlopeBounds<T> {
    /// The highest and the lowest heights that the rules allow for the feet.
    pub ceiling: T,
    pub floor: T,
    /// The lowest that the feet have been since they were last on a walkable face.
    pub steep_base: T,
}

impl<T> SlopeBounds<T> {
    pub fn map<U>(self, each: impl Fn(T) -> U) -> SlopeBounds<U> {
        SlopeBounds { ceiling: each(self.ceiling), floor: each(self.floor), steep_base: each(self.steep_base) }
    }
}

impl Prober<'_> {
    /// Walks from the floor within `heights`, or from the highest floor if that is `None`. `least` is the strictest
    /// that the bounds can be. Returns the height and the bounds at the end, or `None` if the result is undecided.
    pub(super) fn walk_part(
        &mut self,
        [from, to]: [DVec2; 2],
        heights: Option<[f64; 2]>,
        least: SlopeBounds<f64>,
        margin: f64,
    ) -> Option<Result<(f64, SlopeBounds<f64>), ProbeFailure>> {
        let (params, slice, path) = (self.params, &mut self.scratch.slice, &mut self.scratch.path);
        let [low, high] = heights.unwrap_or([f64::MIN, f64::MAX]);
        let stray = params.step + from.distance(to) * params.gradient;
        slice.cut(self.level, params, from, to, [low - stray - 2.0 * params.step, high + stray + 2.0 * params.step]);
        let floor = slice.find_floor(0.0, high + margin, 0.0, params.tolerance.noise()).ok()?;
        let z = floor.filter(|floor| floor.top > low - margin)?.top;
        let mut walk = |slope_bounds: SlopeBounds<f64>| {
            let mut walker = Walker::new(params, z, 0.0);
            walker.climb_base = z.min(slope_bounds.ceiling - params.step);
            walker.descent_base = z.max(slope_bounds.floor + params.step);
            walker.steep_base = z.min(slope_bounds.steep_base);
            path.clear();
            slice.rewind();
            while walker.s < slice.length {
                slice.discard_before(walker.s - params.tolerance.lookahead());
                walker.advance(slice, path)?;
            }
            let slack = params.step + walker.s * params.gradient;
            let (ceiling, floor) = (walker.climb_base + slack, walker.descent_base - slack);
            Ok::<_, ProbeFailure>((walker.z, SlopeBounds { ceiling, floor, steep_base: walker.steep_base }))
        };
        match walk(least) {
            Err(failure) if failure.cause.reason() == Reason::Slope => {
                let most = SlopeBounds { ceiling: f64::INFINITY, floor: f64::NEG_INFINITY, steep_base: f64::INFINITY };
                walk(most).is_err_and(|other| other.cause.may_be_a_drop()).then_some(Err(failure))
            }
            walked => Some(walked),
        }
    }
}
