//! Terrains and scatters, which stay parameters in the graph.

use glam::{DAffine3, DVec3, UVec2};

use super::{Loader, Placement};
use crate::base::collision::{Tag, Tiles};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope};
use crate::base::procedural::{Clearing, Relief, Scatter, Terrain};
use crate::compiler::import::{beside, heightmap};
use crate::compiler::limits;
use crate::compiler::schema::{Built, HeightmapSpec, Material, ScatterSpec, SourceRange, TerrainSpec};

// Inches.
const CELL: f64 = 64.0;
const WAVELENGTH: f64 = 4096.0;

const OCTAVES: u8 = 4;

/// From a frame in which each cell is a unit square and the box is a unit high.
fn grid_placement(whole: Bounds, cells: UVec2, turned: &Placement) -> DAffine3 {
    let size = whole.size().as_dvec3() / cells.as_dvec2().extend(1.0);
    turned.transform * DAffine3::from_translation(whole.min.as_dvec3()) * DAffine3::from_scale(size)
}

impl Loader<'_> {
    pub(super) fn add_terrain(&mut self, spec: TerrainSpec, site: &SourceRange, placement: &Placement) -> Option<()> {
        let (whole, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        let (wavelength, octaves) =
            (spec.wavelength.unwrap_or(placement.inches(WAVELENGTH)), spec.octaves.unwrap_or(OCTAVES));
        let is_sound = self.require_size(wavelength, site, "wavelength")
            & self.require(
                (1..=limits::OCTAVES).contains(&octaves),
                site,
                "octaves",
                &format!("from 1 to {}", limits::OCTAVES),
            );
        let cells =
            self.cells(whole, spec.cell.unwrap_or(placement.inches(CELL)), site, "cell").filter(|_| is_sound)?;
        let wavelength = f64::from(wavelength / whole.size().x) * f64::from(cells.x);
        self.require(wavelength >= 1.0e-3, site, "wavelength", "at least a thousandth of a cell").then_some(())?;
        let relief = Relief::Hills { seed: spec.seed, wavelength, octaves };
        let terrain = Terrain { placement: grid_placement(whole, cells, &turned), cells, relief };
        self.add_ground(terrain, spec.name.unwrap_or_else(|| "terrain".to_owned()), spec.material, site, placement)
    }

    pub(super) fn add_heightmap(
        &mut self,
        spec: HeightmapSpec,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<()> {
        let (whole, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        self.cells(whole, whole.size().max_element(), site, "max")?;
        let path = beside(&site.source.path, &spec.path);
        let read = self.inputs.binary(&path);
        let image = self.opened(read, &path, &site.field("path"))?;
        let (cells, samples) = self.reading(|loader| {
            heightmap::read(&image, &loader.inputs.meters).map_err(|error| loader.diagnostics.push(error)).ok()
        })?;
        let terrain =
            Terrain { placement: grid_placement(whole, cells, &turned), cells, relief: Relief::Samples(samples) };
        self.add_ground(terrain, spec.name.unwrap_or(spec.path), spec.material, site, placement)
    }

    pub(super) fn add_scatter(&mut self, spec: ScatterSpec, site: &SourceRange, placement: &Placement) -> Option<()> {
        let (whole, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        self.within(limits::CLEARINGS.check(spec.clearings.len()), site)?;
        let hint = "put `material` on the `Scatter`, and leave out a shape that stops nothing";
        let material = spec.material.unwrap_or(Material::Solid);
        let forms = self.parts(spec.shapes, site.entries("shapes"), placement.frame, material, hint);
        let solids = forms.and_then(|forms| self.convex_solids(forms, site));
        let (density, scale) = (spec.density.unwrap_or(1.0), spec.scale.unwrap_or([1.0; 2]));
        let [least, most] = scale.map(|scale| placement.length(scale));
        let mut is_sound = self.require((0.0..=1.0).contains(&density), site, "density", "from 0 to 1")
            & self.require(
                0.0 < least && least <= most && most.is_finite(),
                site,
                "scale",
                "two finite numbers over 0, the lesser first",
            );
        for (clearing, site) in spec.clearings.iter().zip(site.entries("clearings")) {
            is_sound &=
                self.require_in_range(&clearing.at, &site, "at") & self.require_size(clearing.radius, &site, "radius");
        }
        let ground = spec.on.map(|name| self.terrain_named(&name, site, placement));
        let cells = self.cells(whole, spec.spacing, site, "spacing").filter(|_| is_sound && ground != Some(None))?;
        let clearings = spec.clearings.iter().map(|each| Clearing {
            centre: placement.point(each.at).truncate(),
            radius: placement.length(each.radius),
        });
        let scatter = Scatter {
            placement: grid_placement(whole, cells, &turned),
            cells,
            seed: spec.seed,
            density: density.into(),
            scale: [least, most].map(f64::from),
            solids: solids?,
            clearings: clearings.collect(),
            ground: ground.flatten().map(|index| index as u32),
        };
        let is_in_range = whole.placed(turned.transform).is_in_range();
        if is_in_range && !scatter.is_valid(ground.flatten().map(|index| &self.tiles.terrains[index].1)) {
            let field = if scale[1] > 1.0 { "scale" } else { "shapes" };
            self.require(
                false,
                site,
                field,
                &format!("small enough to keep every copy within {MAX_COORDINATE} of zero"),
            );
            return None;
        }
        let tag = self.landscape_tag(
            is_in_range,
            spec.name.unwrap_or_else(|| "scatter".to_owned()),
            spec.material,
            site,
            placement,
        )?;
        self.count_tiles(scatter.patch_count(), site)?;
        // Each tile's bounds come from all the corners, and its digest from all the clearings.
        let corners: usize = scatter.solids.iter().map(|solid| solid.vertices().len()).sum();
        self.count_comparisons(scatter.patch_count().saturating_mul(corners + scatter.clearings.len()), site)?;
        self.tiles.scatters.push((tag, scatter));
        Some(())
    }

    fn convex_solids(&mut self, forms: Vec<Built>, site: &SourceRange) -> Option<Vec<Polytope>> {
        let solids: Option<Vec<_>> =
            forms.into_iter().map(|form| if let Built::Convex(solid) = form { Some(solid) } else { None }).collect();
        let solids = solids.filter(|solids| (1..=limits::SCATTERED_SOLIDS).contains(&solids.len()));
        self.require(
            solids.is_some(),
            site,
            "shapes",
            &format!("1 to {} convex solids, and no mesh", limits::SCATTERED_SOLIDS),
        );
        solids
    }

    /// The index of the latest terrain of that name: the file's own if it has one, else that of the nearest file round it.
    pub(super) fn terrain_named(&mut self, name: &str, site: &SourceRange, placement: &Placement) -> Option<usize> {
        let found = placement.names_outwards(name).find_map(|name| self.terrain_names.get(&name).copied());
        if found.is_none() && !self.incomplete {
            let error = Diagnostic::error(
                Code::BadValue,
                &site.field("on"),
                format!("no terrain before this is called `{name}`"),
            );
            let hint = self.suggest(name, self.terrain_names.keys().map(String::as_str));
            self.diagnostics.push(error.with_help(hint));
        }
        found
    }

    pub(super) fn on_terrain(&self, index: usize, at: DVec3) -> f64 {
        self.tiles.terrains[index].1.height_at(at.truncate())
    }

    fn add_ground(
        &mut self,
        terrain: Terrain,
        name: String,
        material: Option<Material>,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<()> {
        let tag = self.landscape_tag(terrain.is_valid(), name.clone(), material, site, placement)?;
        self.count_tiles(terrain.patch_count(), site)?;
        self.terrain_names.insert(placement.name(&name), self.tiles.terrains.len());
        self.tiles.terrains.push((tag, terrain));
        Some(())
    }

    fn count_tiles(&mut self, more: usize, site: &SourceRange) -> Option<()> {
        let total = self.generated_tiles + more;
        if total > Tiles::MAX_GENERATED {
            let message = format!(
                "this brings the terrains and scatters to {total} tiles, and a map may have {}",
                Tiles::MAX_GENERATED
            );
            let error = Diagnostic::error(Code::OverLimit, &site.span(), message);
            self.refuse(error.help("cover less ground, or use a larger `cell` or `spacing`, or fewer pixels"));
            return None;
        }
        self.generated_tiles = total;
        Some(())
    }

    fn landscape_tag(
        &mut self,
        is_in_range: bool,
        name: String,
        material: Option<Material>,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<Tag> {
        let is_sound =
            self.require(is_in_range, site, "max", &format!("within {MAX_COORDINATE} of zero once it is placed"))
                & self.require(
                    matches!(material, None | Some(Material::Solid | Material::Clip)),
                    site,
                    "material",
                    "Solid or Clip",
                );
        let material = placement.material.or(material).unwrap_or(Material::Solid);
        (is_sound && matches!(material, Material::Solid | Material::Clip))
            .then(|| self.new_owner(placement.solid_name(name), material == Material::Solid, site))
    }

    /// How many cells of about that size fill the box in plan.
    fn cells(&mut self, whole: Bounds, size: f32, site: &SourceRange, field: &str) -> Option<UVec2> {
        let has_area = self.require(
            whole.size().truncate().min_element() > 0.0,
            site,
            "max",
            "more than `min` on both level axes",
        );
        let cells = (has_area && self.require_size(size, site, field))
            .then(|| (whole.size().truncate() / size).round().as_uvec2().max(UVec2::ONE))?;
        self.require(
            cells.max_element() <= limits::CELLS,
            site,
            field,
            &format!("large enough to leave at most {} on a side", limits::CELLS),
        )
        .then_some(cells)
    }
}
