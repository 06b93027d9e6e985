//! Collects the level's solids, water and areas.

use super::files::FileReader;
use super::gates::GateSolids;
use super::placement::{MeshPlacement, Placement};
use super::validator::{ItemContext, Validator};
use super::{areas, blocks, mesh_cache, shapes};
use crate::base::collision::{PackedTile, SolidSet, Tag, Tiles};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Frame, Polytope, Units, Up};
use crate::compiler::import::MapFormat;
use crate::compiler::schema::{BuiltShape, HurtTrigger, Located, Material, Shape, SourceRange};
use crate::runtime::graph::SolidSource;
use crate::runtime::level::{Areas, HullRules};

#[derive(Default)]
pub(super) struct GeometryBuilder {
    /// The tiles of the meshes that are too large for one tile.
    mesh_tiles: Vec<PackedTile>,
    /// All other solids. They are split into tiles together, at the end.
    untiled: SolidSet,
    /// The name and origin of each solid, indexed by [`Tag::owner`].
    pub sources: Vec<SolidSource>,
    pub mesh_placements: Vec<MeshPlacement>,
    pub water: SolidSet,
    pub areas: Areas,
    pub hull_rules: HullRules,
}

/// A shape after it is validated and placed.
struct PlacedShape {
    name: String,
    material: Option<Material>,
    parts: Vec<BuiltShape>,
}

impl GeometryBuilder {
    /// Adds a simple shape to `gate` if there is one, and otherwise to the level.
    pub fn add_shape(
        &mut self,
        shape: Shape,
        gate: Option<&mut GateSolids>,
        files: &mut FileReader,
        item: &mut ItemContext,
    ) {
        let Some(PlacedShape { name, material, parts }) = self.build(shape, files, item) else { return };
        let material = material.unwrap_or(Material::Solid);
        let material = item.placement.material.filter(|_| material.stops_hulls()).unwrap_or(material);
        // A gate's liquid is ignored: water that comes and goes is not modelled.
        if material.is_liquid() && gate.is_none() {
            let volumes = Vec::from_iter(parts.into_iter().flat_map(|part| shapes::liquid_volumes(part, &name, item)));
            areas::add_harmful_liquid(&mut self.areas, material, &volumes, item);
            for volume in volumes {
                self.water.add_polytope(Tag { owner: 0, opaque: false }, volume);
            }
            return;
        }
        let (name, opaque) = (item.placement.solid_name(name), material == Material::Solid);
        if !material.stops_hulls() || !parts.iter().all(|part| shapes::require_in_range(part, &name, item)) {
            return;
        }
        if let Some(gate) = gate {
            return gate.extend(parts.into_iter().map(|part| (part, opaque)));
        }
        let tag = self.add_source(name, opaque, item);
        for part in parts {
            match part {
                BuiltShape::Mesh(mesh) if mesh.triangles.len() > PackedTile::MAX_SOLIDS => {
                    let tiles = match &mut files.cache {
                        Some(cache) => cache.tiles(mesh, opaque),
                        None => mesh_cache::split_into_tiles(&mesh, opaque),
                    };
                    self.mesh_tiles.extend(tiles.into_iter().map(|tile| tile.owned_by(tag.owner)));
                }
                part => shapes::add_to_set(part, &mut self.untiled, tag),
            }
        }
        match material {
            Material::PlayerClip => self.hull_rules.player_clips.push(tag.owner),
            Material::MonsterClip => self.hull_rules.monster_clips.push(tag.owner),
            _ => {}
        }
    }

    /// Records the name and origin of a new solid, and returns its tag.
    pub fn add_source(&mut self, name: String, opaque: bool, item: &mut ItemContext) -> Tag {
        item.check_name_length(&name);
        self.sources.push(SolidSource { name, origin: item.site.into() });
        Tag { owner: self.sources.len() as u32 - 1, opaque }
    }

    /// Builds the convex shapes of a trigger or another volume. A mesh has no inside, so it is left out.
    pub fn build_volume(
        &mut self,
        shapes: Vec<Located<Shape>>,
        files: &mut FileReader,
        item: &mut ItemContext,
    ) -> Vec<Polytope> {
        let shapes = shapes.into_iter().filter_map(|it| self.build(it.value, files, &mut item.entry(&it.site)));
        let convex = |part| if let BuiltShape::Convex(part) = part { Some(part) } else { None };
        shapes.flat_map(|shape| shape.parts).filter_map(convex).collect()
    }

    pub fn add_hurt(&mut self, hurt: HurtTrigger, files: &mut FileReader, item: &mut ItemContext) {
        let parts = self.build_volume(hurt.shapes, files, item).into_iter().map(BuiltShape::Convex).collect();
        self.hull_rules.triggers.push((self.areas.list.len() as u32, hurt.victims));
        areas::add_harmful(&mut self.areas, parts, "hurt", hurt.name.map(|name| item.placement.name(&name)), item);
    }

    /// Builds the shapes of a scatter or a stand-in, which must share one material. Returns `None` on any error.
    pub fn build_group(
        &mut self,
        shapes: impl Iterator<Item = (Shape, SourceRange)>,
        frame: Frame,
        material: Material,
        hint: &str,
        files: &mut FileReader,
        validator: &mut Validator,
    ) -> Option<Vec<BuiltShape>> {
        let (first, root, mut parts) = (validator.diagnostics.len(), Placement::root(frame), Vec::new());
        for (shape, site) in shapes {
            let Some(shape) = self.build(shape, files, &mut validator.item(&site, &root)) else { continue };
            if shape.material.is_some_and(|own| own != material) {
                let message = "this shape cannot have a material of its own";
                validator.report(Diagnostic::error(Code::BadValue, &site.field("material"), message).help(hint));
            }
            parts.extend(shape.parts);
        }
        (!validator.has_errors_since(first)).then_some(parts)
    }

    fn build(&mut self, shape: Shape, files: &mut FileReader, item: &mut ItemContext) -> Option<PlacedShape> {
        if item.validator.has_stopped() {
            return None;
        }
        let ItemContext { site, placement, .. } = *item;
        let (parts, name, default_name, material) = match shape {
            Shape::Stairs(spec) => (blocks::stairs(&spec, item)?, spec.name, "stairs", spec.material),
            Shape::Ramp(spec) => (blocks::ramp(&spec, item)?, spec.name, "ramp", spec.material),
            Shape::Cylinder(spec) => (blocks::cylinder(&spec, item)?, spec.name, "cylinder", spec.material),
            Shape::Room(spec) => (blocks::room(&spec, item)?, spec.name, "room", spec.material),
            Shape::Box { min, max, name, yaw, material } => {
                (shapes::cuboid(min, max, yaw, item)?, name, "box", material)
            }
            Shape::Water { min, max, name, yaw } => {
                (shapes::cuboid(min, max, yaw, item)?, name, "water", Some(Material::Water))
            }
            Shape::Convex { points, name, yaw, material } => {
                (shapes::convex(&points, yaw, item)?, name, "convex", material)
            }
            Shape::Mesh { path, name, yaw, material, at, scale, up } => {
                let is_gltf = MapFormat::of(&path) == Some(MapFormat::Gltf);
                let default_scale = if is_gltf { placement.frame.units.inch() / Units::Metres.inch() } else { 1.0 };
                let frame = Frame { up: up.unwrap_or(Up::Y), ..placement.frame };
                let inner = placement.nested(frame, scale.map_or(default_scale, f64::from), yaw, at);
                self.mesh_placements.push(inner.mesh(&path, site, self.sources.len()..self.sources.len() + 1));
                shapes::require_transform(at, yaw, scale, item).then_some(())?;
                let mesh = files.read_mesh(&path, item)?;
                (vec![shapes::place(BuiltShape::Mesh(mesh), &inner)], name.or(Some(path)), "", material)
            }
            Shape::Built { name, material, form } => {
                (vec![shapes::place(form, placement)], Some(name), "", Some(material))
            }
            Shape::Import { .. } | Shape::Terrain(_) | Shape::Heightmap(_) | Shape::Scatter(_) | Shape::Prefab(_) => {
                let message =
                    "`shapes` must be simple ones: an import, a prefab, a terrain or a scatter goes in `geometry`";
                item.validator.report(Diagnostic::error(Code::BadValue, &site.span(), message));
                return None;
            }
        };
        item.count_faces(parts.iter().map(BuiltShape::size).sum())?;
        Some(PlacedShape { name: name.unwrap_or_else(|| default_name.to_owned()), material, parts })
    }

    /// Adds all the level's solids to `tiles`.
    pub fn pack_into(&mut self, mut tiles: Tiles) -> Tiles {
        tiles.packed.append(&mut self.mesh_tiles);
        tiles.packed.extend(PackedTile::cover(&self.untiled));
        tiles
    }
}
