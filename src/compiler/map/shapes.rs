//! Builds boxes, convex shapes and liquid volumes, and places built shapes in the map.

use glam::Vec3;

use super::placement::Placement;
use super::validator::ItemContext;
use crate::base::collision::{SolidSet, Tag};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope, is_in_range};
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, Point};

/// Inches. A liquid mesh with less height than this is treated as only the liquid's surface.
const MAX_SURFACE_HEIGHT: f32 = 16.0;
/// Inches of liquid below such a surface.
const DEPTH_BELOW_SURFACE: f32 = 384.0;

/// Validates a box. Returns its Z-up bounds, and a placement that rotates it about its centre.
pub(super) fn rotated_box(min: Point, max: Point, yaw: f32, item: &mut ItemContext) -> Option<(Bounds, Placement)> {
    let is_finite =
        item.require_in_range(&min, "min") & item.require_in_range(&max, "max") & item.require_in_range(&[yaw], "yaw");
    let (low, high) = (Vec3::from(min), Vec3::from(max));
    (is_finite && item.require(low.cmple(high).all(), "max", "at least `min` on every axis")).then_some(())?;
    let bounds = Bounds::of([min, max].map(|corner| item.placement.frame.up.to_z_up(corner)));
    Some((bounds, item.placement.rotated_about(low.midpoint(high).into(), yaw)))
}

/// Warns about a box that is flat on two or three axes. A box that is flat on one axis is a valid sheet.
pub(super) fn warn_if_faceless(bounds: Bounds, item: &mut ItemContext) {
    if bounds.size().cmpeq(Vec3::ZERO).bitmask().count_ones() >= 2 {
        let warning = Diagnostic::warning(Code::BadShape, &item.site.span(), "this shape is only a line or a point");
        item.validator.report(warning.help("make `max` more than `min` on at least two axes"));
    }
}

pub(super) fn cuboid(min: Point, max: Point, yaw: f32, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    let (bounds, rotated) = rotated_box(min, max, yaw, item)?;
    warn_if_faceless(bounds, item);
    Some(vec![place(BuiltShape::Convex(Polytope::cuboid(Bounds { min: min.into(), max: max.into() })), &rotated)])
}

pub(super) fn convex(points: &[Point], yaw: f32, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    (item.require_in_range(points.as_flattened(), "points") & item.require_in_range(&[yaw], "yaw")).then_some(())?;
    item.check_limit(limits::CONVEX_POINTS.check(points.len()))?;
    // Every point counts as a face, because the points inside the shape take time too.
    item.count_faces(points.len())?;
    let points: Vec<Vec3> = points.iter().copied().map(Vec3::from).collect();
    let Some(polytope) = Polytope::around(&points) else {
        let warning =
            Diagnostic::warning(Code::BadShape, &item.site.field("points"), "this shape is left out: it has no faces");
        item.validator.report(warning.help("a convex shape needs at least three points that are not on one line"));
        return None;
    };
    item.check_limit(limits::CONVEX_FACES.check(polytope.face_indices().len()))?;
    Some(vec![place(
        BuiltShape::Convex(polytope),
        &item.placement.rotated_about(Bounds::of(points).centre().into(), yaw),
    )])
}

/// Returns the convex volumes of a liquid. A mesh has no inside, so it becomes one prism under each triangle.
pub(super) fn liquid_volumes(shape: BuiltShape, name: &str, item: &mut ItemContext) -> Vec<Polytope> {
    let mesh = match shape {
        _ if !require_in_range(&shape, name, item) => return Vec::new(),
        BuiltShape::Convex(volume) => return vec![volume],
        BuiltShape::Mesh(mesh) => mesh,
    };
    // A prism has eight triangles, and one of them is already counted.
    if item.count_faces(7 * mesh.triangles.len()).is_none() {
        return Vec::new();
    }
    let (bounds, inch) = (Bounds::of(mesh.vertices.iter().copied()), item.placement.map_inches(1.0));
    let is_surface = bounds.size().z < MAX_SURFACE_HEIGHT * inch;
    let bottom = bounds.min.z - if is_surface { DEPTH_BELOW_SURFACE * inch } else { 0.0 };
    let tops = mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]));
    tops.filter(|top| (top[1] - top[0]).cross(top[2] - top[0]).z != 0.0 && top.iter().any(|at| at.z > bottom))
        .filter_map(|top| Polytope::around(&[top, top.map(|at| at.with_z(bottom))].concat()))
        .collect()
}

pub(super) fn require_in_range(shape: &BuiltShape, name: &str, item: &mut ItemContext) -> bool {
    let is_valid = match shape {
        BuiltShape::Convex(polytope) => polytope.is_valid(),
        BuiltShape::Mesh(mesh) => mesh.vertices.iter().copied().all(is_in_range),
    };
    if !is_valid {
        let message = format!("{name} has a corner that is not finite and within {MAX_COORDINATE} of the origin");
        item.validator.report(Diagnostic::error(Code::BadValue, &item.site.span(), message));
    }
    is_valid
}

/// Validates the fields that place a mesh or an import.
pub(super) fn require_transform(at: Point, yaw: f32, scale: Option<f32>, item: &mut ItemContext) -> bool {
    item.require_in_range(&at, "at")
        & item.require_in_range(&[yaw], "yaw")
        & item.require(scale.is_none_or(|scale| scale > 0.0 && scale.is_finite()), "scale", "more than 0")
}

/// Transforms a shape from its file's frame to the Z-up frame of the outermost map.
pub(super) fn place(shape: BuiltShape, placement: &Placement) -> BuiltShape {
    match shape {
        BuiltShape::Convex(polytope) => BuiltShape::Convex(polytope.placed(|at| placement.point(at))),
        BuiltShape::Mesh(mut mesh) => {
            mesh.vertices.iter_mut().for_each(|at| *at = placement.point(*at));
            BuiltShape::Mesh(mesh)
        }
    }
}

pub(super) fn add_to_set(shape: BuiltShape, set: &mut SolidSet, tag: Tag) {
    match shape {
        BuiltShape::Convex(polytope) => set.add_polytope(tag, polytope),
        BuiltShape::Mesh(mesh) => set.add_mesh(tag, &mesh.vertices, &mesh.triangles),
    }
}
