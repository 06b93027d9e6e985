//! The volume of a broad-phase query.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3A};

use crate::base::geometry::{Body, Bounds};

/// The intersection of a box with the vertical strip that a moving body covers.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub bounds: Bounds,
    centre: Vec2,
    /// The strip's horizontal unit normal, or zero if the region is only a box.
    across: Vec2,
    half_strip: f32,
}

impl Region {
    /// The strip from `from` to `to`, `half` wide on each axis, between two heights.
    pub fn strip(from: DVec2, to: DVec2, half: f64, [low, high]: [f64; 2]) -> Region {
        // The tests below are in f32, so pad by more than they can round away.
        let pad = |size: f64| size * f64::from(f32::EPSILON) * 8.0;
        let half = half + pad(from.abs().max(to.abs()).max_element() + half);
        let min = (from.min(to) - half).extend(low - pad(low.abs())).as_vec3();
        let max = (from.max(to) + half).extend(high + pad(high.abs())).as_vec3();
        let across = (to - from).perp().normalize_or_zero();
        Region {
            bounds: Bounds { min, max },
            centre: from.midpoint(to).as_vec2(),
            across: across.as_vec2(),
            half_strip: (half * across.abs().element_sum()) as f32,
        }
    }

    pub fn boxed(bounds: Bounds) -> Region {
        Region { bounds, centre: Vec2::ZERO, across: Vec2::ZERO, half_strip: 0.0 }
    }

    /// A strip that covers all heights.
    pub fn in_plan(from: Vec3, to: Vec3, half: f32) -> Region {
        let (from, to) = (from.truncate().as_dvec2(), to.truncate().as_dvec2());
        Region::strip(from, to, half.into(), [f64::NEG_INFINITY, f64::INFINITY])
    }

    /// The region that the body covers on a straight move.
    pub fn swept(body: &Body, from: DVec3, to: DVec3) -> Region {
        let heights = [from.z.min(to.z) - body.below, from.z.max(to.z) + body.above];
        Region::strip(from.truncate(), to.truncate(), body.half, heights)
    }

    /// A conservative range of X for the part of the region between two values of Y.
    #[inline]
    pub fn x_range(&self, south: f32, north: f32) -> [f32; 2] {
        let (west, east) = (self.bounds.min.x, self.bounds.max.x);
        if self.across.x.abs() < 0.01 {
            return [west, east];
        }
        let [a, b] = [south, north].map(|y| self.centre.x - (y - self.centre.y) * self.across.y / self.across.x);
        let half = self.half_strip / self.across.x.abs();
        [(a.min(b) - half).max(west), (a.max(b) + half).min(east)]
    }

    /// Whether an edge of a convex outline separates it from the region's box, seen from above. This rejects long
    /// diagonal shapes, whose bounding boxes are loose. It is always false for a small shape.
    #[inline]
    pub fn is_separated_from<const N: usize>(&self, points: [Vec3; N]) -> bool {
        let (centre, size) = (self.bounds.centre().truncate().as_dvec2(), self.bounds.size().truncate());
        let is_long = || Bounds::of(points).size().truncate().cmpgt(size).all();
        let separates = |side: usize| {
            let across = (points[(side + 1) % N].as_dvec3() - points[side].as_dvec3()).truncate().perp();
            let offsets = points.map(|at| across.dot(at.truncate().as_dvec2() - centre));
            // A little over half, for the rounding.
            let half = 0.51 * across.abs().dot(size.as_dvec2());
            offsets.iter().all(|&offset| offset > half) || offsets.iter().all(|&offset| offset < -half)
        };
        is_long() && (0..N).any(separates)
    }

    /// It has no branches, because a tree's traversal calls it for every node, with unpredictable results.
    #[inline]
    pub fn touches(&self, min: Vec3, max: Vec3) -> bool {
        let (min, max) = (Vec3A::from(min), Vec3A::from(max));
        let is_outside_box = (min.cmpgt(self.bounds.max.into()) | max.cmplt(self.bounds.min.into())).any();
        let (centre, across) = (Vec3A::from((self.centre, 0.0)), Vec3A::from((self.across, 0.0)));
        let (low, high) = ((min - centre) * across, (max - centre) * across);
        let (near, far) = (low.min(high), low.max(high));
        !is_outside_box & (near.x + near.y <= self.half_strip) & (far.x + far.y >= -self.half_strip)
    }

    #[inline]
    pub fn touches_in_plan(&self, min: Vec2, max: Vec2) -> bool {
        self.touches(min.extend(f32::NEG_INFINITY), max.extend(f32::INFINITY))
    }
}
