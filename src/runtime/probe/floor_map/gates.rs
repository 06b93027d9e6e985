//! Finds the gates or the blockers on a walk that the floor map has proved, without its exact path.

use glam::Vec3;

use super::FloorMap;
use super::trace::Passage;
use crate::base::collision::{Region, Solids};
use crate::base::geometry::Body;
use crate::runtime::probe::GateCrossing;

impl FloorMap {
    /// Like `Prober::crossings`, for a walk whose feet stay between two heights. Returns false if it cannot tell.
    pub fn crossings(
        &self,
        solids: &dyn Solids,
        ends: [Vec3; 2],
        heights: [f32; 2],
        found: &mut Vec<GateCrossing>,
    ) -> bool {
        let ([from, to], body) = (ends.map(|at| at.as_dvec3()), self.sizes.params.resting_body());
        let (mut is_known, mut is_in_order, [low, high]) = (true, true, heights.map(f64::from));
        found.clear();
        solids.visit(
            &Region::strip(from.truncate(), to.truncate(), body.half, [low, high + body.above]),
            &mut |solid| {
                let overlap = |low: f64, high: f64| {
                    solid.overlap(&Body { above: body.above + (high - low), ..body }, from.with_z(low), to.with_z(low))
                };
                let Some(mut span) = overlap(low, high) else { return };
                if low < high {
                    let [low, high] = self.heights_along(ends, span).map_or([low, high], |near| near.map(f64::from));
                    let Some(nearer) = overlap(low, high) else { return };
                    // The solid is convex. So where the hull overlaps it at both heights, it does so at all between them.
                    let both =
                        overlap(low, low).zip(overlap(high, high)).map(|(a, b)| [a[0].max(b[0]), a[1].min(b[1])]);
                    let sure = both.map(|[enter, leave]| [enter.max(span[0]), leave.min(span[1])]);
                    span[0] = span[0].max(nearer[0]);
                    is_known &= sure.is_some_and(|[enter, leave]| enter < leave);
                    is_in_order &= sure.is_some_and(|[enter, _]| enter == span[0]);
                }
                found.push(GateCrossing::new(solid.owner, from.lerp(to, span[0]), span[0]));
            },
        );
        GateCrossing::keep_first_of_each(found);
        // Rounding decides the order of two that begin at the same place, and the probe rounds differently.
        let is_tied = found.windows(2).any(|pair| pair[1].order > 0.0 && pair[1].order - pair[0].order < 1e-6);
        is_known && !is_tied && (is_in_order || found.len() == 1)
    }

    /// Bounds on the height of the feet between two fractions of a walk.
    fn heights_along(&self, [from, to]: [Vec3; 2], fractions: [f64; 2]) -> Option<[f32; 2]> {
        let (direction, length) = (to.truncate().as_dvec2() - from.truncate().as_dvec2()).normalize_and_length();
        let mut heights = [f32::INFINITY, f32::NEG_INFINITY];
        let mut include = |&Passage { patch, ray, entry, exit, walked }: &Passage<'_>| {
            let ([start, end], error) =
                (fractions.map(|share| (share * length - walked) as f32), entry.error + exit.error);
            let (first, last, error) =
                (entry.distance.max(start), exit.distance.min(end), error + 2.0 * self.limits.lookahead);
            if first <= last + error {
                let [a, b] = [first, last].map(|distance| patch.heights(ray.at(distance), error));
                heights = [heights[0].min(a[0]).min(b[0]), heights[1].max(a[1]).max(b[1])];
            }
            true
        };
        self.trace(from, direction, length, &mut include)?;
        (heights[0] <= heights[1]).then_some(heights)
    }
}
