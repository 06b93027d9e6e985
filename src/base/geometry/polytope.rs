//! Convex solids and their separating planes.
//!
//! A solid that is grown by a prism is bounded by the faces of both, and by a *bevel* for each pair of their edges.
//! These planes depend on the prism's footprint but not on its size, so they are computed once per footprint.

use std::sync::OnceLock;

use glam::{DMat3, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Bounds, Footprint, is_in_range};

/// The half-space `normal · x <= offset`. The normal need not be a unit vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

/// A convex solid. Faces list vertex indices anticlockwise, seen from outside.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Polytope {
    vertices: Vec<Vec3>,
    faces: Vec<Vec<u32>>,
    /// One list per footprint, made on first use.
    #[serde(skip)]
    planes: [OnceLock<Box<[Plane]>>; 2],
}

impl Polytope {
    pub fn new(vertices: Vec<Vec3>, faces: Vec<Vec<u32>>) -> Polytope {
        Polytope { vertices, faces, planes: Default::default() }
    }

    pub fn cuboid(bounds: Bounds) -> Polytope {
        let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        Polytope::new(bounds.corners().to_vec(), faces.map(Vec::from).to_vec())
    }

    /// Extrudes an anticlockwise outline between two heights.
    pub fn prism(outline: &[Vec2], heights: [f32; 2]) -> Polytope {
        let count = outline.len() as u32;
        let vertices = heights.iter().flat_map(|&z| outline.iter().map(move |at| at.extend(z)));
        let sides = (0..count).map(|i| vec![i, (i + 1) % count, (i + 1) % count + count, i + count]);
        let caps = [(0..count).rev().collect(), (count..2 * count).collect()];
        Polytope::new(vertices.collect(), sides.chain(caps).collect())
    }

    /// The convex hull of the points, or `None` if they all lie on one line.
    pub fn around(points: &[Vec3]) -> Option<Polytope> {
        let scaled = normalise_extents(points)?;
        let (corners, triangles) = parry3d::transformation::try_convex_hull(&scaled).ok()?;
        let original = |corner: &Vec3| {
            let distance = |i: &usize| scaled[*i].distance_squared(*corner);
            (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|i| points[i])
        };
        let vertices = corners.iter().map(original).collect::<Option<_>>()?;
        let hull = Polytope::new(vertices, triangles.into_iter().map(Vec::from).collect());
        (hull.is_valid() && hull.faces.iter().any(|face| hull.normal(face) != DVec3::ZERO)).then_some(hull)
    }

    /// The same solid with each vertex moved. `place` must not mirror.
    pub fn placed(&self, place: impl Fn(Vec3) -> Vec3) -> Polytope {
        Polytope::new(self.vertices.iter().copied().map(place).collect(), self.faces.clone())
    }

    /// The solid that this one covers when it is moved by every offset in a box.
    pub fn swept(&self, offsets: Bounds) -> Option<Polytope> {
        let corners = offsets.corners();
        Polytope::around(&Vec::from_iter(self.vertices.iter().flat_map(|&at| corners.map(|corner| at + corner))))
    }

    pub fn is_valid(&self) -> bool {
        let sound = |face: &Vec<u32>| face.len() >= 3 && face.iter().all(|&i| (i as usize) < self.vertices.len());
        !self.faces.is_empty() && self.faces.iter().all(sound) && self.vertices.iter().copied().all(is_in_range)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().copied())
    }

    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    pub fn face_indices(&self) -> &[Vec<u32>] {
        &self.faces
    }

    /// An estimate of its heap memory in bytes, including the planes for both footprints.
    pub fn memory(&self) -> usize {
        let corners: usize = self.faces.iter().map(Vec::len).sum();
        let planes = 2 * self.faces.len() + 2 * corners + 16;
        let lists = size_of_val(&*self.vertices) + size_of_val(&*self.faces);
        lists + size_of::<u32>() * corners + size_of::<Plane>() * planes
    }

    /// The corners of each face.
    pub fn faces(&self) -> impl Iterator<Item = Vec<Vec3>> {
        self.faces.iter().map(|face| face.iter().map(|&i| self.vertices[i as usize]).collect())
    }

    /// Every plane that can separate this solid from a prism with that footprint. The vertical planes come first.
    pub fn planes(&self, footprint: Footprint) -> &[Plane] {
        self.planes[footprint as usize].get_or_init(|| self.separating_planes(footprint))
    }

    fn corner(&self, index: u32) -> DVec3 {
        self.vertices[index as usize].as_dvec3()
    }

    fn normal(&self, face: &[u32]) -> DVec3 {
        let spoke = |i: u32| self.corner(i) - self.corner(face[0]);
        face[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1]))).sum()
    }

    /// The plane with this normal through the furthest vertex. Even with an inexact normal, it cannot cut the solid.
    fn supporting(&self, normal: DVec3) -> Plane {
        let offset = self.vertices.iter().map(|at| normal.dot(at.as_dvec3())).fold(f64::NEG_INFINITY, f64::max);
        Plane { normal, offset }
    }

    fn separating_planes(&self, footprint: Footprint) -> Box<[Plane]> {
        let bounds = self.bounds();
        let rounding = f64::from(bounds.min.abs().max(bounds.max.abs()).max_element() * f32::EPSILON) * 8.0;
        let mut planes: Vec<Plane> = Vec::new();
        let mut offer = |direction: DVec3, must_touch: Option<DVec3>| {
            let Some(normal) = direction.try_normalize() else { return };
            if planes.iter().all(|known| !known.normal.abs_diff_eq(normal, 1.0e-12)) {
                let plane = self.supporting(normal);
                planes.extend(must_touch.is_none_or(|at| plane.offset - normal.dot(at) <= rounding).then_some(plane));
            }
        };
        for &axis in footprint.axes() {
            offer(axis, None);
            offer(-axis, None);
        }
        for face in &self.faces {
            offer(self.normal(face), None);
            for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
                for &axis in footprint.axes() {
                    // The adjacent face has this edge reversed, so it adds the opposite bevel.
                    let bevel = (self.corner(to) - self.corner(from)).cross(axis);
                    // Most bevels of a box or a prism lie along X, Y or Z, and those planes came first.
                    if bevel.cmpne(DVec3::ZERO).bitmask().count_ones() > 1 {
                        offer(bevel, Some(self.corner(from)));
                    }
                }
            }
        }
        planes.sort_by_key(|plane| plane.normal.z != 0.0);
        planes.into()
    }
}

/// Scales the points along their own axes to about a unit cube. parry3d treats a thin oblique slab as flat, and loses
/// corners of its hull. Scaling does not change which points form which faces.
fn normalise_extents(points: &[Vec3]) -> Option<Vec<Vec3>> {
    let first = points.first()?.as_dvec3();
    let offsets = || points.iter().map(move |at| at.as_dvec3() - first);
    let longest =
        |all: &mut dyn Iterator<Item = DVec3>| all.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let along = longest(&mut offsets())?;
    let across = longest(&mut offsets().map(|at| at.reject_from(along)))
        .filter(|across| across.length() > along.length() * 1.0e-9)?;
    let normal = along.cross(across).normalize();
    let thickness = offsets().map(|at| at.dot(normal).abs()).fold(along.length() * 1.0e-9, f64::max);
    let axes = DMat3::from_cols(along / along.length_squared(), across / across.length_squared(), normal / thickness);
    Some(offsets().map(|at| (axes.transpose() * at).as_vec3()).collect())
}
