//! A borrowed triangle or convex solid, and the planes that probes test it by.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec3, Vec3};

use crate::base::geometry::{Bounds, Footprint, Plane, Polytope};

#[derive(Clone, Copy)]
pub(crate) enum SolidShape<'a> {
    /// Blocks from both sides, and has no inside.
    Triangle([Vec3; 3]),
    Convex(&'a Polytope),
}

impl SolidShape<'_> {
    pub fn bounds(self) -> Bounds {
        match self {
            SolidShape::Triangle(corners) => Bounds::of(corners),
            SolidShape::Convex(polytope) => polytope.bounds(),
        }
    }

    /// A hash of the corners and faces.
    pub fn fingerprint(self) -> u64 {
        let (vertices, faces): (&[Vec3], &[Vec<u32>]) = match &self {
            SolidShape::Triangle(corners) => (corners, &[]),
            SolidShape::Convex(polytope) => (polytope.vertices(), polytope.face_indices()),
        };
        let mut hasher = DefaultHasher::new();
        vertices.iter().for_each(|at| at.to_array().map(f32::to_bits).hash(&mut hasher));
        faces.hash(&mut hasher);
        hasher.finish()
    }

    /// Corners run anticlockwise, seen from outside.
    pub fn for_each_face(self, mut found: impl FnMut(&[Vec3])) {
        match self {
            SolidShape::Triangle(corners) => found(&corners),
            SolidShape::Convex(polytope) => polytope.faces().for_each(|corners| found(&corners)),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    /// The stable id of what the mapper placed: a brush, a mesh or a gate.
    pub owner: u32,
    pub shape: SolidShape<'a>,
}

impl Solid<'_> {
    /// Calls `keep_going` with each plane that can separate the solid from a prism with that footprint: the faces of
    /// both, and a bevel for each pair of edges. Stops and returns false as soon as `keep_going` returns false.
    #[inline]
    pub fn all_planes(&self, footprint: Footprint, mut keep_going: impl FnMut(Plane) -> bool) -> bool {
        match self.shape {
            SolidShape::Convex(polytope) => polytope.planes(footprint).iter().all(|&plane| keep_going(plane)),
            SolidShape::Triangle(corners) => triangle_planes(corners.map(|at| at.as_dvec3()), footprint, keep_going),
        }
    }
}

#[inline]
fn triangle_planes([a, b, c]: [DVec3; 3], footprint: Footprint, mut keep_going: impl FnMut(Plane) -> bool) -> bool {
    let face = (b - a).cross(c - a);
    let mut offer =
        |normal: DVec3| keep_going(Plane { normal, offset: normal.dot(a).max(normal.dot(b)).max(normal.dot(c)) });
    // Z comes first: its bevels are the triangle's outline from above, which rejects most triangles.
    let (horizontal, diagonal) = (&footprint.axes()[..2], &footprint.axes()[3..]);
    [DVec3::Z].iter().chain(horizontal).chain(diagonal).all(|&axis| {
        let facing = face.dot(axis);
        let outward = axis * facing.signum();
        (facing == 0.0 || [b - a, c - b, a - c].into_iter().all(|edge| offer(edge.cross(outward))))
            && offer(axis)
            && offer(-axis)
    }) && offer(face)
        && offer(-face)
}
