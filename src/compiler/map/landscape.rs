//! Collects terrains and scatters. The graph stores their parameters, and their tiles are generated on demand.

use std::collections::BTreeMap;

use glam::{DAffine3, UVec2};

use super::files::FileReader;
use super::geometry::GeometryBuilder;
use super::placement::Placement;
use super::shapes::rotated_box;
use super::validator::ItemContext;
use crate::base::collision::{Tag, Tiles};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope};
use crate::base::procedural::{Clearing, Relief, Scatter, Terrain};
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, HeightmapSpec, Material, ScatterSpec, TerrainSpec};

// Defaults. Lengths are in inches.
const CELL_SIZE: f64 = 64.0;
const WAVELENGTH: f64 = 4096.0;
const OCTAVES: u8 = 4;

#[derive(Default)]
pub(super) struct LandscapeBuilder {
    pub tiles: Tiles,
    tile_count: usize,
    /// The index of the latest terrain of each name.
    terrain_names: BTreeMap<String, usize>,
}

impl LandscapeBuilder {
    pub fn add_terrain(
        &mut self,
        spec: TerrainSpec,
        geometry: &mut GeometryBuilder,
        item: &mut ItemContext,
    ) -> Option<()> {
        let (bounds, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
        let wavelength = spec.wavelength.unwrap_or(rotated.inches(WAVELENGTH));
        let octaves = spec.octaves.unwrap_or(OCTAVES);
        let is_valid = item.require_positive(wavelength, "wavelength")
            & item.require_between(octaves, [1, limits::OCTAVES], "octaves");
        let cell_size = spec.cell.unwrap_or(rotated.inches(CELL_SIZE));
        let cells = cell_counts(bounds, cell_size, "cell", item).filter(|_| is_valid)?;
        let wavelength = f64::from(wavelength / bounds.size().x) * f64::from(cells.x);
        item.require(wavelength >= 1.0e-3, "wavelength", "at least a thousandth of a cell").then_some(())?;
        let relief = Relief::Hills { seed: spec.seed, wavelength, octaves };
        let terrain = Terrain { placement: grid_transform(bounds, cells, &rotated), cells, relief };
        self.push_terrain(terrain, spec.name.as_deref().unwrap_or("terrain"), spec.material, geometry, item)
    }

    pub fn add_heightmap(
        &mut self,
        spec: HeightmapSpec,
        geometry: &mut GeometryBuilder,
        files: &mut FileReader,
        item: &mut ItemContext,
    ) -> Option<()> {
        let (bounds, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
        // This only validates the box. The image decides the number of cells.
        cell_counts(bounds, bounds.size().max_element(), "max", item)?;
        let (cells, relief) = files.read_heightmap(&spec.path, item)?;
        let terrain = Terrain { placement: grid_transform(bounds, cells, &rotated), cells, relief };
        self.push_terrain(terrain, &spec.name.unwrap_or(spec.path), spec.material, geometry, item)
    }

    fn push_terrain(
        &mut self,
        terrain: Terrain,
        name: &str,
        material: Option<Material>,
        geometry: &mut GeometryBuilder,
        item: &mut ItemContext,
    ) -> Option<()> {
        let tag = add_source(terrain.is_valid(), name, material, geometry, item)?;
        self.count_tiles(terrain.patch_count(), item)?;
        self.terrain_names.insert(item.placement.name(name), self.tiles.terrains.len());
        self.tiles.terrains.push((tag, terrain));
        Some(())
    }

    pub fn add_scatter(
        &mut self,
        spec: ScatterSpec,
        geometry: &mut GeometryBuilder,
        files: &mut FileReader,
        item: &mut ItemContext,
    ) -> Option<()> {
        let ItemContext { site, placement, .. } = *item;
        let (bounds, rotated) = rotated_box(spec.min, spec.max, spec.yaw, item)?;
        item.check_limit(limits::CLEARINGS.check(spec.clearings.len()))?;
        let hint = "put `material` on the `Scatter`, and leave out a shape that stops nothing";
        let shapes = spec.shapes.into_iter().zip(site.entries("shapes"));
        let material = spec.material.unwrap_or(Material::Solid);
        let parts = geometry.build_group(shapes, placement.frame, material, hint, files, item.validator);
        let solids = parts.and_then(|parts| convex_solids(parts, item));
        let (density, scale) = (spec.density.unwrap_or(1.0), spec.scale.unwrap_or([1.0; 2]));
        let [least, most] = scale.map(|scale| placement.length(scale));
        let is_scale_valid = 0.0 < least && least <= most && most.is_finite();
        let mut is_valid = item.require_between(density, [0.0, 1.0], "density")
            & item.require(is_scale_valid, "scale", "two finite numbers over 0, the lesser first");
        for (clearing, site) in spec.clearings.iter().zip(site.entries("clearings")) {
            let entry = &mut item.entry(&site);
            is_valid &= entry.require_in_range(&clearing.at, "at") & entry.require_positive(clearing.radius, "radius");
        }
        let terrain = spec.on.map(|name| self.find_terrain(&name, item));
        let cells = cell_counts(bounds, spec.spacing, "spacing", item).filter(|_| is_valid && terrain != Some(None))?;
        let clearings = spec.clearings.iter().map(|clearing| Clearing {
            centre: placement.point(clearing.at).truncate(),
            radius: placement.length(clearing.radius),
        });
        let scatter = Scatter {
            placement: grid_transform(bounds, cells, &rotated),
            cells,
            seed: spec.seed,
            density: density.into(),
            scale: [least, most].map(f64::from),
            solids: solids?,
            clearings: clearings.collect(),
            ground: terrain.flatten().map(|index| index as u32),
        };
        let is_in_range = bounds.placed(rotated.transform).is_in_range();
        if is_in_range && !scatter.is_valid(terrain.flatten().map(|index| self.terrain(index))) {
            let field = if scale[1] > 1.0 { "scale" } else { "shapes" };
            item.reject(field, &format!("small enough to keep every copy within {MAX_COORDINATE} of zero"));
            return None;
        }
        let tag = add_source(is_in_range, spec.name.as_deref().unwrap_or("scatter"), spec.material, geometry, item)?;
        self.count_tiles(scatter.patch_count(), item)?;
        // Each tile reads all the corners to compute its bounds, and all the clearings to compute its digest.
        let corners: usize = scatter.solids.iter().map(|solid| solid.vertices().len()).sum();
        item.count_comparisons(scatter.patch_count().saturating_mul(corners + scatter.clearings.len()))?;
        self.tiles.scatters.push((tag, scatter));
        Some(())
    }

    /// Returns the index of the latest terrain of this name. Searches the item's file first, then the importing files.
    pub fn find_terrain(&self, name: &str, item: &mut ItemContext) -> Option<usize> {
        let found = item.placement.names_outwards(name).find_map(|name| self.terrain_names.get(&name).copied());
        if found.is_none() && !item.validator.is_incomplete {
            let message = format!("no terrain before this is called `{name}`");
            let error = Diagnostic::error(Code::BadValue, &item.site.field("on"), message);
            item.validator.report_unknown(error, name, self.terrain_names.keys().map(String::as_str));
        }
        found
    }

    pub fn terrain(&self, index: usize) -> &Terrain {
        &self.tiles.terrains[index].1
    }

    fn count_tiles(&mut self, count: usize, item: &mut ItemContext) -> Option<()> {
        let (total, most) = (self.tile_count + count, Tiles::MAX_GENERATED);
        if total > most {
            let message = format!("this brings the terrains and scatters to {total} tiles, and a map may have {most}");
            let error = Diagnostic::error(Code::OverLimit, &item.site.span(), message);
            item.validator.stop(error.help("cover less ground, or use a larger `cell` or `spacing`, or fewer pixels"));
            return None;
        }
        self.tile_count = total;
        Some(())
    }
}

/// Returns the transform from grid space, where each cell is a unit square and the box is one unit high.
fn grid_transform(bounds: Bounds, cells: UVec2, placement: &Placement) -> DAffine3 {
    let size = bounds.size().as_dvec3() / cells.as_dvec2().extend(1.0);
    placement.transform * DAffine3::from_translation(bounds.min.as_dvec3()) * DAffine3::from_scale(size)
}

/// Returns how many cells of about this size fill the box along X and Y.
fn cell_counts(bounds: Bounds, cell_size: f32, field: &str, item: &mut ItemContext) -> Option<UVec2> {
    let size = bounds.size().truncate();
    item.require(size.min_element() > 0.0, "max", "more than `min` on both level axes").then_some(())?;
    item.require_positive(cell_size, field).then_some(())?;
    let cells = (size / cell_size).round().as_uvec2().max(UVec2::ONE);
    let rule = format!("large enough to leave at most {} on a side", limits::CELLS);
    item.require(cells.max_element() <= limits::CELLS, field, &rule).then_some(cells)
}

fn convex_solids(parts: Vec<BuiltShape>, item: &mut ItemContext) -> Option<Vec<Polytope>> {
    let solids: Option<Vec<_>> =
        parts.into_iter().map(|part| if let BuiltShape::Convex(solid) = part { Some(solid) } else { None }).collect();
    let solids = solids.filter(|solids| (1..=limits::SCATTERED_SOLIDS).contains(&solids.len()));
    item.require(solids.is_some(), "shapes", &format!("1 to {} convex solids, and no mesh", limits::SCATTERED_SOLIDS));
    solids
}

/// Validates a terrain's or a scatter's range and material, and records it as a solid.
/// Returns `None` on an error, or if an import overrides the material with one that is not `Solid` or `Clip`.
fn add_source(
    is_in_range: bool,
    name: &str,
    material: Option<Material>,
    geometry: &mut GeometryBuilder,
    item: &mut ItemContext,
) -> Option<Tag> {
    let is_allowed = |material| matches!(material, Material::Solid | Material::Clip);
    let is_valid = item.require(is_in_range, "max", &format!("within {MAX_COORDINATE} of zero once it is placed"))
        & item.require(material.is_none_or(is_allowed), "material", "Solid or Clip");
    let material = item.placement.material.or(material).unwrap_or(Material::Solid);
    let name = item.placement.solid_name(name.to_owned());
    (is_valid && is_allowed(material)).then(|| geometry.add_source(name, material == Material::Solid, item))
}
