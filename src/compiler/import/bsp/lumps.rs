//! Reads the header of a `.bsp` and the lumps that it lists.

use std::borrow::Cow;
use std::io::Read;

use lzma_rs::decompress::{Options, UnpackedSize};
use zerocopy::little_endian::{I32, U32};
use zerocopy::{FromBytes, Immutable};

use crate::compiler::import::bytes::{Malformed, Parsed, Reader, Record, records, require};
use crate::compiler::import::quake;
use crate::compiler::limits::{self, Meter};

#[derive(Clone, Copy)]
pub(super) struct Lump {
    index: usize,
    name: &'static str,
}

impl Lump {
    pub const ENTITIES: Lump = Lump { index: 0, name: "entity" };
    pub const PLANES: Lump = Lump { index: 1, name: "plane" };
    pub const TEXTURES: Lump = Lump { index: 2, name: "texture" };
    pub const VERTICES: Lump = Lump { index: 3, name: "vertex" };
    pub const NODES: Lump = Lump { index: 5, name: "node" };
    pub const MAPPINGS: Lump = Lump { index: 6, name: "texture mapping" };
    pub const FACES: Lump = Lump { index: 7, name: "face" };
    pub const LEAVES: Lump = Lump { index: 10, name: "leaf" };
    pub const EDGES: Lump = Lump { index: 12, name: "edge" };
    pub const FACE_EDGES: Lump = Lump { index: 13, name: "face edge" };
    pub const MODELS: Lump = Lump { index: 14, name: "model" };
    pub const LEAF_BRUSHES: Lump = Lump { index: 17, name: "leaf brush" };
    pub const BRUSHES: Lump = Lump { index: 18, name: "brush" };
    pub const SIDES: Lump = Lump { index: 19, name: "brush side" };
    pub const DISPLACEMENTS: Lump = Lump { index: 26, name: "displacement" };
    pub const DISPLACED_VERTICES: Lump = Lump { index: 33, name: "displacement vertex" };
    pub const GAME: Lump = Lump { index: 35, name: "game" };
    pub const PAKFILE: Lump = Lump { index: 40, name: "pakfile" };
    pub const NAMES: Lump = Lump { index: 43, name: "texture name" };
    pub const NAME_OFFSETS: Lump = Lump { index: 44, name: "texture name offset" };
    pub const HDR_FACES: Lump = Lump { index: 58, name: "HDR face" };
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Header {
    /// Each lump's offset, length and version, and a field that is not needed.
    lumps: [[I32; 4]; 64],
    revision: I32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct LzmaHeader {
    _magic: [u8; 4],
    unpacked_size: U32,
    packed_size: U32,
    properties: [u8; 5],
}

pub(super) struct Bsp<'a> {
    pub file: &'a [u8],
    pub version: i32,
    /// The `mapversion` of the `.vmf` that it was compiled from.
    pub revision: i32,
    /// Counts the bytes that have been decompressed.
    pub unpacked: Meter,
    lumps: [[i32; 3]; 64],
}

impl<'a> Bsp<'a> {
    pub fn open(file: &'a [u8]) -> Parsed<Bsp<'a>> {
        let mut reader = Reader::new(file);
        let magic: [u8; 4] = reader.read("the header")?;
        let why_not = match &magic {
            b"PSBV" => "it is a console's map, and only those for the PC are read",
            b"IBSP" if quake::is_compiled(file) => "it is a Quake 3 map, and this needs a Source map",
            b"IBSP" if file.get(4) == Some(&38) => "it is a Quake 2 map; use the .map that it was compiled from",
            b"IBSP" | b"RBSP" | b"FBSP" | b"QBSP" => {
                "it is for a game that changed Quake's format; use the .map that it was compiled from"
            }
            b"BSP2" | b"2PSB" | [29 | 30, 0, 0, 0] => {
                "it is a Quake or Half-Life map; use the .map that it was compiled from"
            }
            _ => "it is not a Source or Quake 3 map: it does not start with VBSP or IBSP",
        };
        require(&magic == b"VBSP", why_not)?;
        let version = reader.read::<I32>("the header")?.get();
        require((19..=21).contains(&version), format_args!("it is version {version}, and only 19 to 21 are read"))?;

        let header: Header = reader.read("the header")?;
        let mut lumps = header.lumps.map(|[offset, length, version, _]| [offset.get(), length.get(), version.get()]);
        // Left 4 Dead 2 puts the version first. No lump can start inside the header.
        if version == 21 && lumps.iter().all(|&[first, ..]| first < size_of::<Header>() as i32) {
            lumps.iter_mut().for_each(|fields| fields.rotate_left(1));
        }
        Ok(Bsp { file, version, revision: header.revision.get(), unpacked: Meter::new(limits::LUMPS), lumps })
    }

    pub fn version_of(&self, lump: Lump) -> i32 {
        self.lumps[lump.index][2]
    }

    /// Returns a lump's bytes as they are in the file, which may be compressed.
    pub fn stored(&self, lump: Lump) -> Parsed<&'a [u8]> {
        let [offset, length, _] = self.lumps[lump.index];
        Reader::at(self.file, offset).read_slice(length, &format!("the {} lump", lump.name))
    }

    /// Returns a lump's length after decompression.
    pub fn length_of(&self, lump: Lump) -> Parsed<usize> {
        let stored = self.stored(lump)?;
        let lzma = Reader::new(stored).read::<LzmaHeader>("").ok().filter(|_| is_compressed(stored));
        Ok(lzma.map_or(stored.len(), |lzma| lzma.unpacked_size.get() as usize))
    }

    pub fn bytes(&self, lump: Lump) -> Parsed<Cow<'a, [u8]>> {
        let stored = self.stored(lump)?;
        if is_compressed(stored) {
            decompress(stored, lump.name, &self.unpacked).map(Cow::Owned)
        } else {
            Ok(stored.into())
        }
    }

    pub fn table<T: Record>(&self, lump: Lump) -> Parsed<Vec<T>> {
        Ok(records(&self.bytes(lump)?, lump.name)?.to_vec())
    }
}

pub(super) fn is_compressed(stored: &[u8]) -> bool {
    stored.starts_with(b"LZMA")
}

/// Decompresses a lump: Valve's own header, then a raw LZMA stream. Bytes after the stream are ignored.
pub(super) fn decompress(stored: &[u8], name: &str, meter: &Meter) -> Parsed<Vec<u8>> {
    let (mut reader, what) = (Reader::new(stored), format!("the compressed {name} lump"));
    let lzma: LzmaHeader = reader.read(&what)?;
    let stream: &[u8] = reader.read_slice(lzma.packed_size.get(), &what)?;
    let size = lzma.unpacked_size.get();
    meter.add(size)?;

    let options = Options { unpacked_size: UnpackedSize::UseProvided(Some(size.into())), ..Options::default() };
    let mut unpacked = Vec::new();
    lzma_rs::lzma_decompress_with_options(&mut lzma.properties.chain(stream), &mut unpacked, &options)
        .map_err(|_| Malformed::new(format!("{what} is corrupt")))?;
    Ok(unpacked)
}
