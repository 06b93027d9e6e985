//! Finds the material of a compiled brush or displacement.

use zerocopy::little_endian::{I32, U32};
use zerocopy::{FromBytes, Immutable};

use super::lumps::{Bsp, Lump};
use crate::compiler::import::ImportRules;
use crate::compiler::import::bytes::{Parsed, Reader, lookup};
use crate::compiler::import::entities::tables::TRIGGER_TEXTURE;
use crate::compiler::schema::Material;

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Mapping {
    _axes: [u8; 64],
    flags: U32,
    texture: I32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Texture {
    _reflectivity: [u8; 12],
    name: I32,
    _sizes: [u8; 16],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Surface {
    /// The material that the import's `materials` rules give it.
    pub mapped: Option<Material>,
    pub is_trigger: bool,
}

/// One surface for each texture mapping (`texinfo`), which sides and faces refer to by index.
pub(super) struct Surfaces(Vec<Surface>);

impl Surfaces {
    pub fn read(bsp: &Bsp<'_>, rules: &ImportRules) -> Parsed<Surfaces> {
        const TRIGGER: u32 = 0x40;
        let (names, offsets) = (bsp.bytes(Lump::NAMES)?, bsp.table::<I32>(Lump::NAME_OFFSETS)?);
        let mut by_texture = Vec::new();
        for texture in bsp.table::<Texture>(Lump::TEXTURES)? {
            let offset = lookup(&offsets, texture.name.get(), "texture name")?.get();
            let name = Reader::at(&names, offset).c_string("a texture's name")?;
            let mapped = rules.named_material(original_name(&name));
            by_texture.push(Surface { mapped, is_trigger: name.eq_ignore_ascii_case(TRIGGER_TEXTURE) });
        }
        let surface = |mapping: Mapping| {
            let texture = lookup(&by_texture, mapping.texture.get(), "texture").copied().unwrap_or_default();
            Surface { is_trigger: texture.is_trigger || mapping.flags.get() & TRIGGER != 0, ..texture }
        };
        Ok(Surfaces(bsp.table(Lump::MAPPINGS)?.into_iter().map(surface).collect()))
    }

    /// A side that is never drawn may have no texture.
    pub fn get(&self, index: i16) -> Surface {
        lookup(&self.0, index, "texture mapping").copied().unwrap_or_default()
    }
}

/// The map compiler copies a shiny or watery material to `maps/MAP/NAME_X_Y_Z` or `maps/MAP/NAME_depth_N`.
fn original_name(name: &str) -> &str {
    let Some((_, mut copied)) = name.strip_prefix("maps/").and_then(|rest| rest.split_once('/')) else { return name };
    if let Some((original, _)) = copied.split_once("_depth_").or(copied.split_once("_wvt_patch")) {
        copied = original;
    }
    let mut parts = copied.rsplitn(4, '_');
    let ends_with_a_position = parts.by_ref().take(3).all(|part| part.parse::<i32>().is_ok());
    parts.next().filter(|_| ends_with_a_position).unwrap_or(copied)
}

/// Converts the engine's contents flags to a material.
pub(super) fn material_of(contents: u32) -> Material {
    const SOLID: u32 = 0x1;
    const WINDOW: u32 = 0x2;
    const GRATE: u32 = 0x8;
    const SLIME: u32 = 0x10;
    const WATER: u32 = 0x20;
    const MONSTER_CLIP: u32 = 0x20000;
    let kinds =
        [(SOLID, Material::Solid), (WINDOW | GRATE | MONSTER_CLIP, Material::Clip), (WATER | SLIME, Material::Water)];
    kinds.into_iter().find(|(flags, _)| contents & flags != 0).map_or(Material::Passable, |(_, material)| material)
}
