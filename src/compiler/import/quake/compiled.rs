//! Reads a compiled Quake 3 map into the entities and primitives that its `.map` parses to.
//!
//! qbsp, the one crate that is kept up, reads only the earlier games' files.

use glam::DVec3;
use zerocopy::little_endian::{F32, I32, U32};
use zerocopy::{FromBytes, Immutable};

use super::parse::RawEntity;
use super::primitive::{Fault, Primitive, PrimitiveShape};
use super::textures;
use crate::compiler::import::bytes::{
    Parsed, Reader, Record, Vector, c_string, lookup, lookup_range, records, require,
};
use crate::compiler::import::entities::keyvalues::{Block, numbers};
use crate::compiler::import::entities::tables::brush_material;
use crate::compiler::import::{ImportRules, brush};
use crate::compiler::limits::{self, Meter};
use crate::compiler::schema::Material;

/// Whether a `.bsp` is Quake 3's. Version 47 has the same layout as 46.
pub(crate) fn is_compiled(file: &[u8]) -> bool {
    matches!(file, [b'I', b'B', b'S', b'P', 46 | 47, 0, 0, 0, ..])
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Header {
    _magic_and_version: [u8; 8],
    /// Each lump's offset and length.
    lumps: [[I32; 2]; 17],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct StoredShader {
    name: [u8; 64],
    _surface: U32,
    contents: U32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct StoredPlane {
    normal: Vector,
    offset: F32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Model {
    _bounds: [u8; 24],
    first_surface: I32,
    surface_count: I32,
    first_brush: I32,
    brush_count: I32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Brush {
    first_side: I32,
    side_count: I32,
    shader: I32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Side {
    plane: I32,
    shader: I32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Vertex {
    at: Vector,
    _looks: [u8; 32],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Surface {
    shader: I32,
    _fog: I32,
    kind: I32,
    first_vertex: I32,
    vertex_count: I32,
    _triangles_and_light: [u8; 76],
    /// A patch's control points across and down.
    size: [I32; 2],
}

struct Shader {
    /// The material that the import's `materials` rules give it.
    mapped: Option<Material>,
    compiled: Material,
    is_trigger: bool,
}

pub(super) struct Compiled<'a> {
    pub entity_text: &'a [u8],
    shaders: Vec<Shader>,
    planes: &'a [StoredPlane],
    models: &'a [Model],
    brushes: &'a [Brush],
    sides: &'a [Side],
    vertices: &'a [Vertex],
    surfaces: &'a [Surface],
    /// Entities may share a model, and brushes their sides, so a small file can describe a great deal.
    steps: Meter,
}

impl<'a> Compiled<'a> {
    pub fn open(file: &'a [u8], rules: &ImportRules) -> Parsed<Compiled<'a>> {
        fn lump<'a, T: Record>(file: &'a [u8], [offset, length]: [I32; 2], name: &str) -> Parsed<&'a [T]> {
            records(Reader::at(file, offset.get()).read_slice(length.get(), &format!("the {name} lump"))?, name)
        }
        let Header { lumps, .. } = Reader::new(file).read("the header")?;
        let entity_text: &[u8] = lump(file, lumps[0], "entity")?;
        limits::ENTITY_LUMP.check(entity_text.len())?;
        let shaders: &[StoredShader] = lump(file, lumps[1], "shader")?;
        let steps = Meter::new(limits::TREE_STEPS);
        steps.add(shaders.len().saturating_mul(16 + rules.count()))?;
        let stock = ImportRules::default().then(textures::QUAKE_3);
        let shader = |stored: &StoredShader| {
            let name = c_string(&stored.name);
            let name = name.strip_prefix("textures/").unwrap_or(&name);
            let compiled = material_of(stored.contents.get(), stock.material(name) == Material::Clip);
            Shader { mapped: rules.named_material(name), compiled, is_trigger: textures::is_trigger(name) }
        };
        Ok(Compiled {
            entity_text: entity_text.split(|&byte| byte == 0).next().unwrap_or_default(),
            shaders: shaders.iter().map(shader).collect(),
            planes: lump(file, lumps[2], "plane")?,
            models: lump(file, lumps[7], "model")?,
            brushes: lump(file, lumps[8], "brush")?,
            sides: lump(file, lumps[9], "brush side")?,
            vertices: lump(file, lumps[10], "vertex")?,
            surfaces: lump(file, lumps[13], "surface")?,
            steps,
        })
    }

    /// The first entity is the world, and has model 0. Another's `model` is a star and an index.
    pub fn entity<'b>(&self, number: usize, keys: Block<'b>) -> Parsed<RawEntity<'b>> {
        const PATCH: i32 = 2;
        let model = keys.get("model").and_then(|model| model.strip_prefix('*')?.parse::<u32>().ok());
        let Some(model) =
            if number == 0 { Some(0) } else { model }.map(|it| lookup(self.models, it, "model")).transpose()?
        else {
            return Ok(RawEntity { number, keys, primitives: Vec::new() });
        };
        // An entity's model is stored relative to its origin.
        let origin = match keys.get("origin").and_then(numbers).as_deref() {
            Some(&[x, y, z]) if number > 0 => DVec3::new(x, y, z),
            _ => DVec3::ZERO,
        };
        let brushes = lookup_range(self.brushes, model.first_brush.get(), model.brush_count.get(), "brush")?;
        let surfaces = lookup_range(self.surfaces, model.first_surface.get(), model.surface_count.get(), "surface")?;
        self.steps.add(8 * brushes.len() + surfaces.len())?;
        let mut primitives = Vec::new();
        for brush in brushes {
            primitives.push(Primitive { at: keys.name, form: Ok(self.brush(brush, origin)?) });
        }
        for surface in surfaces.iter().filter(|surface| surface.kind.get() == PATCH) {
            let fault = || Fault::bad_shape(keys.name, "its points must fill a grid, with odd sides of 3 or more");
            primitives.push(Primitive { at: keys.name, form: self.patch(surface, origin)?.ok_or_else(fault) });
        }
        Ok(RawEntity { number, keys, primitives })
    }

    fn brush(&self, brush: &Brush, origin: DVec3) -> Parsed<PrimitiveShape<'static>> {
        let sides = lookup_range(self.sides, brush.first_side.get(), brush.side_count.get(), "brush side")?;
        limits::BRUSH_SIDES.check(sides.len())?;
        self.steps.add(sides.len())?;
        let (mut planes, mut mapped) = (Vec::new(), Vec::new());
        for side in sides {
            let stored = lookup(self.planes, side.plane.get(), "plane")?;
            let plane = brush::stored_plane(stored.normal.get(), stored.offset.get(), origin);
            require(plane.is_some(), format_args!("plane {} is corrupt", side.plane))?;
            planes.extend(plane);
            // A side that the map compiler added may have no shader.
            mapped.extend(lookup(&self.shaders, side.shader.get(), "shader").ok().and_then(|shader| shader.mapped));
        }
        let shader = lookup(&self.shaders, brush.shader.get(), "shader")?;
        // The map compiler reorders sides, so a mapped texture on any of them counts.
        let material =
            shader.mapped.unwrap_or_else(|| if mapped.is_empty() { shader.compiled } else { brush_material(&mapped) });
        Ok(PrimitiveShape::CompiledBrush { planes, material, is_trigger: shader.is_trigger })
    }

    /// Returns `None` if its points are not a grid.
    fn patch(&self, surface: &Surface, origin: DVec3) -> Parsed<Option<PrimitiveShape<'static>>> {
        let points = lookup_range(self.vertices, surface.first_vertex.get(), surface.vertex_count.get(), "vertex")?;
        self.steps.add(8 + points.len())?;
        let shader = lookup(&self.shaders, surface.shader.get(), "shader")?;
        let [across, down] = surface.size.map(|side| i64::from(side.get()));
        let is_grid =
            [across, down].iter().all(|side| *side >= 3 && side % 2 == 1) && across * down == points.len() as i64;
        Ok(is_grid.then(|| {
            // A `.map` lists the same points column by column.
            let column = |x| points.iter().skip(x).step_by(across as usize).map(|it| it.at.get() + origin).collect();
            let rows = (0..across as usize).map(column).collect();
            PrimitiveShape::Patch { texture: "", material: Some(shader.mapped.unwrap_or(shader.compiled)), rows }
        }))
    }
}

/// Converts a shader's contents. `is_unseen` says that its name is that of a stock clip, which hides nothing.
fn material_of(contents: u32, is_unseen: bool) -> Material {
    const SOLID: u32 = 0x1;
    const LAVA: u32 = 0x8;
    const SLIME: u32 = 0x10;
    const WATER: u32 = 0x20;
    const PLAYER_OR_BOT_CLIP: u32 = 0x1_0000 | 0x40_0000;
    let kinds = [
        (SOLID, if is_unseen { Material::Clip } else { Material::Solid }),
        (PLAYER_OR_BOT_CLIP, Material::Clip),
        (LAVA, Material::Lava),
        (SLIME, Material::Slime),
        (WATER, Material::Water),
    ];
    kinds.into_iter().find(|(flags, _)| contents & flags != 0).map_or(Material::Passable, |(_, material)| material)
}
