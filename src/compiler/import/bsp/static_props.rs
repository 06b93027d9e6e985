//! Reads static props, which the map compiler moves from the entities into the game lump.

use std::borrow::Cow;

use glam::{DAffine3, DVec3};
use zerocopy::little_endian::{F32, I32, U16};
use zerocopy::{FromBytes, Immutable};

use super::lumps::{self, Bsp, Lump};
use crate::compiler::import::Meters;
use crate::compiler::import::bytes::{Parsed, Reader, Vector, c_string, lookup, require};
use crate::compiler::import::entities::entity::pose;
use crate::compiler::import::props::{Prop, Solidity};

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct GameLump {
    id: [u8; 4],
    _flags: U16,
    version: U16,
    /// From the start of the file.
    offset: I32,
    length: I32,
}

/// The fields that every version starts with. The rest differs between games, even at one version number.
#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct StoredProp {
    origin: Vector,
    angles: Vector,
    model: U16,
    _leaves: [U16; 2],
    solidity: u8,
}

/// The size of a prop whose last field is its scale, as in Counter-Strike: Global Offensive.
const SCALED_SIZE: usize = 80;

/// Returns the solid props.
pub(super) fn read(bsp: &Bsp<'_>, meters: &Meters) -> Parsed<Vec<Prop>> {
    let Some((version, bytes)) = find(bsp)? else { return Ok(Vec::new()) };
    let mut reader = Reader::new(&bytes);
    let models: &[[u8; 128]] = reader.read_counted("the static props' models")?;
    reader.read_counted::<U16>("the static props' leaves")?;
    let (count, length) = (reader.read::<I32>("the static props")?.get() as usize, reader.rest.len());
    if count == 0 {
        return Ok(Vec::new());
    }
    let size = length / count;
    require(size > 0 && length % count == 0, format_args!("its {count} static props cannot take up {length} bytes"))?;
    meters.entries.add(count)?;

    let mut props = Vec::new();
    for record in reader.rest.chunks_exact(size) {
        let stored: StoredProp = Reader::new(record).read("a static prop")?;
        let Some(solidity) = Solidity::of(stored.solidity.into()) else { continue };
        let is_scaled = bsp.version == 21 && version >= 11 && size == SCALED_SIZE;
        let scale = if is_scaled { Reader::new(&record[size - 4..]).read::<F32>("a static prop")?.get() } else { 1.0 };
        let (origin, angles) = (stored.origin.get(), stored.angles.get());
        require(origin.is_finite() && angles.is_finite(), "a static prop's place is not finite")?;
        require(scale > 0.0 && scale.is_finite(), format_args!("a static prop has the scale {scale}"))?;
        props.push(Prop {
            model: c_string(lookup(models, stored.model.get(), "static prop model")?),
            pose: pose(origin, angles) * DAffine3::from_scale(DVec3::splat(scale.into())),
            solidity,
        });
    }
    Ok(props)
}

/// Returns the version and content of the static props' part of the game lump.
fn find<'a>(bsp: &Bsp<'a>) -> Parsed<Option<(u16, Cow<'a, [u8]>)>> {
    let mut directory = Reader::new(bsp.stored(Lump::GAME)?);
    if directory.rest.is_empty() {
        return Ok(None);
    }
    let parts: &[GameLump] = directory.read_counted("the game lump's directory")?;
    let Some(part) = parts.iter().find(|part| &part.id == b"prps") else { return Ok(None) };
    let mut stored = Reader::at(bsp.file, part.offset.get());
    // A compressed part is listed with its unpacked length.
    let bytes = if lumps::is_compressed(stored.rest) {
        lumps::decompress(stored.rest, "static prop", &bsp.unpacked)?.into()
    } else {
        stored.read_slice(part.length.get(), "the static prop lump")?.into()
    };
    Ok(Some((part.version.get(), bytes)))
}
