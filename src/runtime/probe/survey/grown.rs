//! A solid grown by the hull, as linear functions of X and Y over one block.
//!
//! The hull overlaps the solid where its feet are inside all the sides, below all the tops and above all the bottoms.
//! Over a square cell, a linear function stays within `rate * half_width` of its value at the centre. All the survey's
//! bounds come from this.

use glam::{DVec2, Vec2, Vec4};
use smallvec::SmallVec;

use super::Config;
use crate::base::collision::Solid;

/// A linear function of a horizontal position, which is measured from the block's corner.
#[derive(Clone, Copy)]
pub(super) struct LinearFn {
    pub slope: Vec2,
    pub base: f32,
    /// The most that the value changes when the position moves by one unit on each axis.
    pub rate: f32,
}

impl LinearFn {
    pub fn new(slope: Vec2, base: f32) -> LinearFn {
        LinearFn { slope, base, rate: slope.abs().element_sum() }
    }

    #[inline]
    pub fn at(&self, at: Vec2) -> f32 {
        self.base + self.slope.dot(at)
    }
}

#[derive(Default)]
pub(super) struct GrownSolid {
    /// The vertical planes. Each is positive inside the solid.
    pub sides: SmallVec<[LinearFn; 16]>,
    /// The heights of the planes that face up.
    pub tops: SmallVec<[LinearFn; 12]>,
    /// The negated heights of the planes that face down.
    pub bottoms: SmallVec<[LinearFn; 12]>,
}

impl GrownSolid {
    /// Leaves out the sides that do not cross the block. Returns `None` if the block is entirely outside a side.
    pub fn new(solid: Solid<'_>, config: &Config, corner: DVec2) -> Option<GrownSolid> {
        let (body, mut grown, half) = (&config.params.body, GrownSolid::default(), config.block_size() as f32 / 2.0);
        let touches = solid.all_planes(body.footprint, |plane| {
            let (horizontal, upward) = (plane.normal.truncate(), plane.normal.z.abs());
            let room = plane.offset - horizontal.dot(corner) + body.growth(plane.normal);
            let reach = body.footprint.reach(horizontal);
            let line = |per: f64| LinearFn::new((-horizontal * per).as_vec2(), (room * per) as f32);
            if upward > reach * 1.0e-9 {
                (if plane.normal.z > 0.0 { &mut grown.tops } else { &mut grown.bottoms }).push(line(upward.recip()));
                return true;
            }
            let side = line(reach.recip());
            let (middle, spread) = (side.at(Vec2::splat(half)), side.rate * (half + 2.0 * config.margin));
            if middle <= spread {
                grown.sides.push(side);
            }
            middle + spread > 0.0
        });
        touches.then_some(grown)
    }

    /// The height of the top at a point. Returns `None` outside the solid, or on a face too steep to measure.
    pub fn height_over(&self, at: Vec2) -> Option<f32> {
        let top = self.tops.iter().min_by(|a, b| a.at(at).total_cmp(&b.at(at))).filter(|top| top.rate < 10.0)?;
        self.sides.iter().all(|side| side.at(at) >= 0.0).then(|| top.at(at))
    }

    pub fn is_walkable(&self, config: &Config) -> bool {
        self.tops.iter().all(|top| top.slope.length() < config.gradient * 0.9999)
    }
}

/// Returns lower and upper bounds on the minimum of `lines`, over each of four cells in a row.
#[inline]
pub(super) fn min_bounds(lines: &[LinearFn], x: Vec4, y: f32, half: f32) -> [Vec4; 2] {
    lines.iter().fold([Vec4::INFINITY; 2], |[low, high], line| {
        let (middle, spread) = (x * line.slope.x + (line.base + line.slope.y * y), line.rate * half);
        [low.min(middle - spread), high.min(middle + spread)]
    })
}
