//! Validates stairs, ramps, cylinders and rooms, applies their defaults, and places their solids.

use super::placement::Placement;
use super::primitives::{self, Opening};
use super::shapes::{rotated_box, warn_if_faceless};
use super::validator::ItemContext;
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope, heading};
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, CylinderSpec, Doorway, RoomSpec, SlopeSpec};

// Defaults. Lengths are in inches.
const STEP_HEIGHT: f64 = 8.0;
const WALL_THICKNESS: f64 = 8.0;
const DOORWAY_WIDTH: f64 = 64.0;
const DOORWAY_HEIGHT: f64 = 112.0;
const CYLINDER_SIDES: u32 = 16;

pub(super) fn stairs(spec: &SlopeSpec, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    let (bounds, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
    warn_if_faceless(bounds, item);
    let steps = spec.steps.unwrap_or((bounds.size().z / rotated.inches(STEP_HEIGHT) - 0.01).ceil().max(1.0) as u32);
    item.require_between(steps, [1, limits::STEPS], "steps").then(|| place(primitives::stairs(bounds, steps), &rotated))
}

pub(super) fn ramp(spec: &SlopeSpec, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    item.require(spec.steps.is_none(), "steps", "left out of a `Ramp`");
    let (bounds, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
    warn_if_faceless(bounds, item);
    Some(place([primitives::ramp(bounds)], &rotated))
}

pub(super) fn cylinder(spec: &CylinderSpec, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    let sides = spec.sides.unwrap_or(CYLINDER_SIDES);
    let is_valid = item.require_in_range(&spec.base, "base")
        & item.require_in_range(&[spec.yaw], "yaw")
        & item.require_positive(spec.radius, "radius")
        & item.require_positive(spec.height, "height")
        & item.require_between(sides, [3, limits::CYLINDER_SIDES], "sides");
    is_valid.then_some(())?;
    let solid = primitives::cylinder(item.placement.frame.up.to_z_up(spec.base), spec.radius, spec.height, sides);
    Some(place([solid], &item.placement.rotated_about(spec.base, spec.yaw)))
}

pub(super) fn room(spec: &RoomSpec, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    let (interior, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
    item.check_limit(limits::DOORWAYS.check(spec.doorways.len()))?;
    let thickness = spec.thickness.unwrap_or(rotated.inches(WALL_THICKNESS));
    let (mut openings, mut is_valid) = (Vec::new(), item.require_positive(thickness, "thickness"));
    for (index, doorway) in spec.doorways.iter().enumerate() {
        match opening(doorway, interior, &rotated) {
            Ok(opening) => openings.push(opening),
            Err((field, rule)) => {
                let site = item.site.entries("doorways").nth(index)?;
                item.entry(&site).reject(field, &rule);
                is_valid = false;
            }
        }
    }
    is_valid.then(|| place(primitives::room(interior, thickness, [spec.floor, spec.roof], &openings), &rotated))
}

/// Returns the doorway's gap in its wall, or the bad field and the rule that it breaks.
fn opening(doorway: &Doorway, interior: Bounds, placement: &Placement) -> Result<Opening, (&'static str, String)> {
    let wall = heading(90.0 * f64::from(doorway.wall as u8)).as_vec2();
    let axis = usize::from(wall.x != 0.0);
    let (length, middle) = (interior.size()[axis], interior.centre()[axis] + doorway.offset);
    let half = doorway.width.unwrap_or(placement.inches(DOORWAY_WIDTH)) / 2.0;
    let height = doorway.height.unwrap_or(placement.inches(DOORWAY_HEIGHT));
    if !(half > 0.0 && 2.0 * half <= length) {
        Err(("width", format!("more than 0, and at most its wall's {length}; it is {}", 2.0 * half)))
    } else if !(height > 0.0 && height <= MAX_COORDINATE) {
        Err(("height", format!("more than 0, and at most {MAX_COORDINATE}")))
    } else if doorway.offset.abs() + half <= length / 2.0 {
        Ok(Opening { wall, span: [middle - half, middle + half], height })
    } else {
        Err(("offset", format!("within {} of zero, to keep the doorway in its wall", length / 2.0 - half)))
    }
}

/// Transforms solids that are already Z-up to the frame of the outermost map.
fn place(solids: impl IntoIterator<Item = Polytope>, placement: &Placement) -> Vec<BuiltShape> {
    let transform = |at: glam::Vec3| placement.transform.transform_point3(at.as_dvec3()).as_vec3();
    solids.into_iter().map(|solid| BuiltShape::Convex(solid.placed(transform))).collect()
}
