//! Axis-aligned bounding boxes, and the distance from a point to a segment.

use glam::{DAffine3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::MAX_COORDINATE;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EVERYWHERE: Bounds =
        Bounds { min: Vec3::splat(-8.0 * MAX_COORDINATE), max: Vec3::splat(8.0 * MAX_COORDINATE) };

    /// The smallest box that contains the points. With no points, the box is empty.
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

    /// The bounding box of this box after a transform.
    pub fn placed(self, placement: DAffine3) -> Bounds {
        Bounds::of(self.corners().map(|at| placement.transform_point3(at.as_dvec3()).as_vec3()))
    }

    pub fn is_in_range(self) -> bool {
        self.min.cmple(self.max).all() && [self.min, self.max].iter().all(|at| at.abs().max_element() <= MAX_COORDINATE)
    }

    pub fn grown(self, by: f32) -> Bounds {
        Bounds { min: self.min - by, max: self.max + by }
    }

    pub fn contains(self, at: Vec3) -> bool {
        at.cmpge(self.min).all() && at.cmple(self.max).all()
    }

    /// It is empty if the boxes are apart.
    #[cfg(feature = "navmesh")]
    pub fn intersection(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.max(other.min), max: self.max.min(other.max) }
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
