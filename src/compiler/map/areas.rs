//! Adds areas to a level: the mapper's areas and roads, and the banned areas of harmful liquids and triggers.

use glam::{Vec2, Vec3};

use super::validator::ItemContext;
use super::{blocks, shapes};
use crate::base::collision::Tag;
use crate::base::geometry::Polytope;
use crate::compiler::limits;
use crate::compiler::schema::{AreaSpec, BuiltShape, Material, Point, Shape};
use crate::runtime::level::{Area, Areas};

/// Inches.
const ROAD_WIDTH: f64 = 128.0;
const ROAD_COST: f32 = 0.5;

pub(super) fn add(areas: &mut Areas, spec: AreaSpec, item: &mut ItemContext) {
    let (parts, area) = match spec {
        AreaSpec::Area { shape, tags, cost, exclude, suggest } => {
            let parts = match shape {
                Shape::Box { min, max, yaw, .. } => shapes::cuboid(min, max, yaw, item),
                Shape::Convex { points, yaw, .. } => shapes::convex(&points, yaw, item),
                Shape::Cylinder(spec) => blocks::cylinder(&spec, item),
                _ => {
                    item.reject("shape", "a Box, a Convex or a Cylinder, which have an inside");
                    None
                }
            };
            (parts, Area { tags, cost: cost.unwrap_or(1.0), exclude, suggest })
        }
        AreaSpec::Road { points, width, tags, cost } => {
            (road(&points, width, item), Area { tags, cost: cost.unwrap_or(ROAD_COST), exclude: false, suggest: true })
        }
    };
    let parts = parts.unwrap_or_default();
    item.require(area.is_valid(), "cost", "more than 0, and finite");
    item.count_faces(parts.iter().map(BuiltShape::size).sum());
    push(areas, parts, area, item);
}

/// Adds a banned area if the material is lava or slime.
pub(super) fn add_harmful_liquid(areas: &mut Areas, material: Material, volumes: &[Polytope], item: &mut ItemContext) {
    let kind = match material {
        Material::Lava => "lava",
        Material::Slime => "slime",
        _ => return,
    };
    // The games test the point an inch above the feet, so a floor level with the surface is safe.
    let lowered = |at| at - Vec3::Z * item.placement.map_inches(1.0);
    let parts = volumes.iter().map(|volume| BuiltShape::Convex(volume.placed(lowered))).collect();
    add_harmful(areas, parts, kind, None, item);
}

/// Adds a banned area whose tags are `harm`, `kind` and `name`.
pub(super) fn add_harmful(
    areas: &mut Areas,
    parts: Vec<BuiltShape>,
    kind: &str,
    name: Option<String>,
    item: &mut ItemContext,
) {
    let tags = ["harm", kind].map(str::to_owned).into_iter().chain(name).collect();
    push(areas, parts, Area { tags, cost: 1.0, exclude: true, suggest: true }, item);
}

fn push(areas: &mut Areas, parts: Vec<BuiltShape>, area: Area, item: &mut ItemContext) {
    let tag = Tag { owner: areas.list.len() as u32, opaque: false };
    for part in parts {
        match part {
            BuiltShape::Convex(solid) if solid.is_valid() => areas.solids.add_polytope(tag, solid),
            _ => item.reject("shape", "within range once it is placed"),
        }
    }
    areas.list.push(area);
}

/// Returns one prism for each segment. It extends half the width in every direction, so that prisms overlap at bends.
fn road(points: &[Point], width: Option<f32>, item: &mut ItemContext) -> Option<Vec<BuiltShape>> {
    let placement = item.placement;
    let width = width.map_or(placement.map_inches(ROAD_WIDTH), |width| placement.length(width));
    let is_valid = item.require_in_range(points.as_flattened(), "points")
        & item.require(points.len() >= 2, "points", "at least two")
        & (item.require_non_negative(Some(width), "width") && item.require(width > 0.0, "width", "more than 0"));
    is_valid.then_some(())?;
    // Each prism has twelve triangles.
    item.check_limit(limits::FACES.check(12 * points.len()))?;
    let prism = |ends: &[Point]| {
        let [from, to] = [ends[0], ends[1]].map(|end| placement.point(end));
        let along = (to - from).truncate().normalize_or(Vec2::X) * width / 2.0;
        let outline = [(from, -along), (to, along)]
            .map(|(end, out)| [out + along.perp(), out - along.perp()].map(|by| end + by.extend(0.0)));
        let corners = outline.as_flattened().iter().flat_map(|&at| [-0.5, 0.5].map(|up| at + Vec3::Z * width * up));
        Polytope::around(&Vec::from_iter(corners)).map(BuiltShape::Convex)
    };
    Some(points.windows(2).filter_map(prism).collect())
}
