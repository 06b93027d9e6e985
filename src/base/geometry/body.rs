//! The vertical prism that represents a hull in collision tests.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Tolerance;

/// A hull's outline seen from above. It never rotates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Footprint {
    /// An axis-aligned square.
    #[default]
    Box,
    /// A regular octagon as wide across its flats as the hull, for games with capsules.
    Round,
}

impl Footprint {
    /// The support function: the greatest dot product of `direction` with a point in the footprint of half-width 1.
    #[inline]
    pub(crate) fn reach(self, direction: DVec2) -> f64 {
        let DVec2 { x, y } = direction.abs();
        match self {
            Footprint::Box => x + y,
            Footprint::Round => {
                let (most, least) = if x > y { (x, y) } else { (y, x) };
                most + (std::f64::consts::SQRT_2 - 1.0) * least
            }
        }
    }

    /// The directions of the prism's edges, which are also the normals of its faces.
    pub(crate) fn axes(self) -> &'static [DVec3] {
        const AXES: [DVec3; 5] = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::new(1.0, 1.0, 0.0), DVec3::new(1.0, -1.0, 0.0)];
        match self {
            Footprint::Box => &AXES[..3],
            Footprint::Round => &AXES,
        }
    }
}

/// A prism that extends `half` to each side of a reference point, and `below` and `above` it. The point is usually a
/// hull's feet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub footprint: Footprint,
    pub half: f64,
    pub below: f64,
    pub above: f64,
}

impl Body {
    pub const POINT: Body = Body { footprint: Footprint::Box, half: 0.0, below: 0.0, above: 0.0 };

    /// The body that is tested against areas. It is an inch tall, so it overlaps an area that starts at the floor.
    pub fn feet(tolerance: Tolerance) -> Body {
        Body { above: tolerance.inch, ..Body::POINT }
    }

    /// How far a solid's plane moves outward when the solid is grown by this body.
    #[inline]
    pub fn growth(&self, normal: DVec3) -> f64 {
        let upright = if normal.z > 0.0 { normal.z * self.below } else { -normal.z * self.above };
        self.half * self.footprint.reach(normal.truncate()) + upright
    }
}
