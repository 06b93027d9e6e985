//! Sweeps a body against solids. As in Quake's trace, the move is clipped against the planes of each grown solid.

use glam::DVec3;

use super::{Region, Solid, Solids};
use crate::base::geometry::Body;

/// The least length of one part of a long sweep, in half-widths of the body.
const PART_IN_HALF_WIDTHS: f64 = 10.0;
const MAX_PARTS: f64 = 5.0;

/// Where a sweep first overlaps something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    /// 0 at the start of the sweep, 1 at its end.
    pub fraction: f64,
    pub owner: u32,
}

impl Solid<'_> {
    /// The fractions of the move between which the body overlaps this solid. Touching is not overlapping.
    pub fn overlap(&self, body: &Body, from: DVec3, to: DVec3) -> Option<[f64; 2]> {
        let motion = to - from;
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        self.all_planes(body.footprint, |plane| {
            let depth = plane.offset - plane.normal.dot(from) + body.growth(plane.normal);
            let rate = plane.normal.dot(motion);
            if rate > 0.0 {
                leave = leave.min(depth / rate);
            } else if rate < 0.0 {
                enter = enter.max(depth / rate);
            } else if depth <= 0.0 {
                return false;
            }
            enter < leave
        })
        .then_some([enter, leave])
    }

    /// The fraction at which a ray enters the solid. A ray could pass along the seam between two solids, so a miss is
    /// retried with a tiny offset up and sideways. A ray can still run along a floor, or end on a face.
    pub fn ray_entry(&self, from: DVec3, to: DVec3) -> Option<f32> {
        const OFFSET: DVec3 = DVec3::new(0.37e-6, 0.61e-6, 1.0e-6);
        let shifted = || {
            let trim = 1.0e-3 / from.distance(to);
            let [enter, leave] = self.overlap(&Body::POINT, from + OFFSET, to + OFFSET)?;
            (leave > trim && enter < 1.0 - trim).then_some([enter, leave])
        };
        self.overlap(&Body::POINT, from, to).or_else(shifted).map(|[enter, _]| enter as f32)
    }
}

/// The first solid that the body overlaps on a straight move. The lowest owner wins a tie.
pub(crate) fn first_hit(solids: &dyn Solids, body: &Body, from: DVec3, to: DVec3) -> Option<Hit> {
    // A long sweep collects its solids in parts, so that an early hit does not pay for the whole length.
    let parts = (from.distance(to) / (PART_IN_HALF_WIDTHS * body.half)).clamp(1.0, MAX_PARTS);
    let parts = if body.half > 0.0 { parts as u8 } else { 1 };
    let mut first: Option<Hit> = None;
    for part in 0..parts {
        let [start, end] = [part, part + 1].map(|count| f64::from(count) / f64::from(parts));
        solids.visit(&Region::swept(body, from.lerp(to, start), from.lerp(to, end)), &mut |solid| {
            if let Some([fraction, _]) = solid.overlap(body, from, to)
                && first.is_none_or(|hit| (fraction, solid.owner) < (hit.fraction, hit.owner))
            {
                first = Some(Hit { fraction, owner: solid.owner });
            }
        });
        if first.is_some_and(|hit| hit.fraction < end) {
            break;
        }
    }
    first
}
