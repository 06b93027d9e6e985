//! Axis-aligned boxes, and other quick tests of nearness.

use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The least box that holds the points. Of no points, a box that holds nothing.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Bounds {
        let empty = Bounds { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(empty, |so_far, at| Bounds { min: so_far.min.min(at), max: so_far.max.max(at) })
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn grown(self, by: f32) -> Bounds {
        Bounds { min: self.min - by, max: self.max + by }
    }

    /// Bit 0 of a corner's index picks its X, bit 1 its Y and bit 2 its Z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), self.max, self.min))
    }
}

#[inline]
pub(crate) fn distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let (offset, line) = (point - from, to - from);
    offset.distance(line * (offset.dot(line) / line.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0))
}
