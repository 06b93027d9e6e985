//! Builds convex solids from brushes, which level editors store as lists of planes.

use glam::{DVec3, Vec3};

use crate::base::geometry::{MAX_COORDINATE, Plane, Polytope};

/// Corners closer than this, in map units, are merged.
const WELD: f64 = 1.0e-4;

/// Returns the plane through three points that run clockwise seen from outside, or `None` if they are collinear.
pub(crate) fn plane_through([a, b, c]: [DVec3; 3]) -> Option<Plane> {
    let normal = (a - b).cross(c - b).try_normalize()?;
    Some(Plane { normal, offset: normal.dot(a) })
}

/// Returns a plane of a compiled map, moved by `origin`. `None` if its numbers are not those of a plane.
pub(crate) fn stored_plane(normal: DVec3, offset: f32, origin: DVec3) -> Option<Plane> {
    let length = normal.length();
    let plane = Plane { normal: normal / length, offset: (f64::from(offset) + normal.dot(origin)) / length };
    (offset.is_finite() && (length - 1.0).abs() < 0.01).then_some(plane)
}

/// Like [`solid`], for planes among which a map compiler has put bevels. A bevel only touches an edge or a corner, but
/// rounding gives it a sliver of a face.
pub(crate) fn solid_without_bevels(planes: &[Plane]) -> Option<Polytope> {
    const SLIVER: f64 = 0.05;
    let is_wide = |index: &usize| {
        let corners = face(planes, *index);
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        let area = edges().map(|(from, to)| (from - corners[0]).cross(to - corners[0])).sum::<DVec3>().length();
        area > SLIVER * edges().map(|(from, to)| from.distance(*to)).sum::<f64>()
    };
    let is_inside =
        |at: &Vec3| planes.iter().all(|plane| plane.normal.dot(at.as_dvec3()) - plane.offset <= 2.0 * SLIVER);
    let faces = Vec::from_iter((0..planes.len()).filter(is_wide).map(|index| planes[index]));
    // A brush may really be that thin.
    solid(&faces).filter(|solid| solid.vertices().iter().all(is_inside)).or_else(|| solid(planes))
}

/// Returns the corners of the face on `planes[index]`, anticlockwise from outside. Empty if the plane has no face.
pub(crate) fn face(planes: &[Plane], index: usize) -> Vec<DVec3> {
    let own = planes[index];
    let same = |other: &Plane| other.normal.abs_diff_eq(own.normal, 1.0e-9) && (other.offset - own.offset).abs() < WELD;
    if planes[..index].iter().any(same) {
        return Vec::new();
    }
    let across = own.normal.any_orthonormal_vector() * f64::from(MAX_COORDINATE) * 4.0;
    let (along, centre) = (own.normal.cross(across), own.normal * own.offset);
    let quad = vec![centre + across, centre + along, centre - across, centre - along];
    let mut corners = planes.iter().filter(|other| !same(other)).fold(quad, |corners, plane| clip(&corners, plane));
    // Clipping such a large quad leaves rounding errors, which would tilt vertical walls.
    for corner in &mut corners {
        *corner = (*corner * 65536.0).round() / 65536.0;
    }
    corners.dedup_by(|a, b| a.abs_diff_eq(*b, WELD));
    if corners.len() > 1 && corners[0].abs_diff_eq(corners[corners.len() - 1], WELD) {
        corners.pop();
    }
    if corners.len() < 3 { Vec::new() } else { corners }
}

/// Returns the solid inside all the planes, or `None` if it is empty or open on some side.
pub(crate) fn solid(planes: &[Plane]) -> Option<Polytope> {
    let mut vertices: Vec<DVec3> = Vec::new();
    let mut weld = |corner: DVec3| {
        let known = vertices.iter().position(|vertex| vertex.abs_diff_eq(corner, WELD));
        known.unwrap_or_else(|| {
            vertices.push(corner);
            vertices.len() - 1
        }) as u32
    };
    let faces: Vec<Vec<u32>> = (0..planes.len())
        .map(|index| face(planes, index).into_iter().map(&mut weld).collect::<Vec<_>>())
        .filter(|face| !face.is_empty())
        .collect();
    let closed = faces.len() >= 4;
    let vertices: Vec<Vec3> = vertices.into_iter().map(DVec3::as_vec3).collect();
    Some(Polytope::new(vertices, faces)).filter(|solid| closed && solid.is_valid())
}

fn clip(corners: &[DVec3], plane: &Plane) -> Vec<DVec3> {
    let outside = |at: DVec3| plane.normal.dot(at) - plane.offset;
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (here, there) = (outside(from), outside(to));
        if here <= 0.0 {
            kept.push(from);
        }
        if (here <= 0.0) != (there <= 0.0) {
            kept.push(from + (to - from) * (here / (here - there)));
        }
    }
    kept
}
