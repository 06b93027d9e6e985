//! Walking part of a longer line, between places where only bounds on the feet are known.

use glam::DVec2;

use super::walk::Walker;
use super::{ProbeFailure, Prober, Reason};

/// What the slope rules still allow of the feet at one place.
#[derive(Clone, Copy)]
pub(super) struct SlopeBounds<T> {
    /// The highest and the lowest that they may be.
    pub ceiling: T,
    pub floor: T,
    /// The lowest that they have been since they were last on a walkable face.
    pub steep_base: T,
}

impl<T> SlopeBounds<T> {
    pub fn map<U>(self, each: impl Fn(T) -> U) -> SlopeBounds<U> {
        SlopeBounds { ceiling: each(self.ceiling), floor: each(self.floor), steep_base: each(self.steep_base) }
    }
}

impl Prober<'_> {
    /// Walks part of a longer line, from feet that are between two heights, or else on the highest floor, and have at
    /// least that leeway. Gives their height and leeway at the end. `None` if those bounds do not settle it.
    pub(super) fn walk_stretch(
        &mut self,
        [from, to]: [DVec2; 2],
        heights: Option<[f64; 2]>,
        least: SlopeBounds<f64>,
        margin: f64,
    ) -> Option<Result<(f64, SlopeBounds<f64>), ProbeFailure>> {
        let (params, slice, path) = (self.params, &mut self.scratch.slice, &mut self.scratch.path);
        let ([low, high], stray) =
            (heights.unwrap_or([f64::MIN, f64::MAX]), params.step + from.distance(to) * params.gradient);
        slice.cut(self.level, params, from, to, [low - stray - 2.0 * params.step, high + stray + 2.0 * params.step]);
        let z = slice
            .rest(0.0, high + margin, 0.0, params.tolerance.noise())
            .ok()?
            .filter(|floor| floor.top > low - margin)?
            .top;
        let mut walk = |slope_bounds: SlopeBounds<f64>| {
            let mut walker = Walker::new(params, z, 0.0);
            (walker.climb_base, walker.descent_base) =
                (z.min(slope_bounds.ceiling - params.step), z.max(slope_bounds.floor + params.step));
            walker.steep_base = z.min(slope_bounds.steep_base);
            path.clear();
            slice.rewind();
            while walker.s < slice.length {
                slice.pass(walker.s - params.tolerance.lookahead());
                walker.stride(slice, path)?;
            }
            let slack = params.step + walker.s * params.gradient;
            let (ceiling, floor) = (walker.climb_base + slack, walker.descent_base - slack);
            Ok::<_, ProbeFailure>((walker.z, SlopeBounds { ceiling, floor, steep_base: walker.steep_base }))
        };
        match walk(least) {
            // Only if it fails with the most leeway too is a slope really to blame.
            Err(failure) if failure.cause.reason() == Reason::Slope => {
                let most = SlopeBounds { ceiling: f64::INFINITY, floor: f64::NEG_INFINITY, steep_base: f64::INFINITY };
                walk(most).is_err_and(|other| other.cause.may_be_a_drop()).then_some(Err(failure))
            }
            walked => Some(walked),
        }
    }
}
