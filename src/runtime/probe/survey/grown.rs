//! One solid grown by the hull, as planes over a block. The feet overlap it where they are inside them all.

use glam::{DVec2, Vec2, Vec4};
use smallvec::SmallVec;

use super::Scale;
use crate::base::collision::Solid;

/// A linear function of a place in plan, measured from the block's corner.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub slope: Vec2,
    pub base: f32,
    /// How much it changes for a unit of error on both axes.
    pub rate: f32,
}

impl Line {
    pub fn new(slope: Vec2, base: f32) -> Line {
        Line { slope, base, rate: slope.abs().element_sum() }
    }

    #[inline]
    pub fn at(&self, at: Vec2) -> f32 {
        self.base + self.slope.dot(at)
    }
}

#[derive(Default)]
pub(super) struct Grown {
    /// Positive inside.
    pub sides: SmallVec<[Line; 16]>,
    /// The feet are inside below all of these.
    pub tops: SmallVec<[Line; 12]>,
    /// And above all of these, negated.
    pub bottoms: SmallVec<[Line; 12]>,
}

impl Grown {
    /// Leaves out the sides that do not cut the block, and is `None` if one leaves all of it outside.
    pub fn new(solid: Solid<'_>, scale: &Scale, corner: DVec2) -> Option<Grown> {
        let (body, mut grown, half) = (&scale.params.body, Grown::default(), scale.block() as f32 / 2.0);
        let touches = solid.all_planes(body.footprint, |plane| {
            let (level, upward) = (plane.normal.truncate(), plane.normal.z.abs());
            let room = plane.offset - level.dot(corner) + body.growth(plane.normal);
            let reach = body.footprint.reach(level);
            let line = |per: f64| Line::new((-level * per).as_vec2(), (room * per) as f32);
            if upward > reach * 1.0e-9 {
                (if plane.normal.z > 0.0 { &mut grown.tops } else { &mut grown.bottoms }).push(line(upward.recip()));
                return true;
            }
            let side = line(reach.recip());
            let (middle, spread) = (side.at(Vec2::splat(half)), side.rate * (half + 2.0 * scale.margin));
            if middle <= spread {
                grown.sides.push(side);
            }
            middle + spread > 0.0
        });
        touches.then_some(grown)
    }

    /// The height of its top over a point, unless that is outside it or on a face too steep to measure.
    pub fn height_over(&self, at: Vec2) -> Option<f32> {
        let top = self.tops.iter().min_by(|a, b| a.at(at).total_cmp(&b.at(at))).filter(|top| top.rate < 10.0)?;
        self.sides.iter().all(|side| side.at(at) >= 0.0).then(|| top.at(at))
    }

    pub fn is_walkable(&self, scale: &Scale) -> bool {
        self.tops.iter().all(|top| top.slope.length() < scale.gradient * 0.9999)
    }
}

/// Bounds on the least of some lines, over each of four cells in a row: the lower, then the upper.
#[inline]
pub(super) fn least(lines: &[Line], x: Vec4, y: f32, half: f32) -> [Vec4; 2] {
    lines.iter().fold([Vec4::INFINITY; 2], |[low, high], line| {
        let (middle, spread) = (x * line.slope.x + (line.base + line.slope.y * y), line.rate * half);
        [low.min(middle - spread), high.min(middle + spread)]
    })
}
