//! Reads the files of editors and games.
//!
//! An importer turns one file into a [`MapFile`], the same structure that a RON map parses to. It sets the file's
//! units and up axis there, and gives each item the place where it was written. `compiler::map` then validates and
//! converts the items. An importer must also:
//!
//! - read every file through [`Inputs`], so that a change to it causes a rebuild;
//! - add to the [`Meters`] before it builds anything large;
//! - push problems that it can skip to `diagnostics`, and return `Err` only if it cannot go on.
//!
//! To add a map format, write a module with a `read` function (`ain` has the shortest), and add a variant to
//! [`MapFormat`] with its arms in `of` and `read`. Give it a size limit in `disk` and its kind of advice in `advice`.
//! Name the extension in `MapFormat::HINT`, `cli/init.rs` and `cli/convert.rs`.
//! `obj` and `heightmap` read a single shape, not a map, so `compiler::map` calls them directly.
//!
//! Shared code: `bytes` reads binary files, `brush` turns planes into solids, `entities` interprets the entities of
//! `vmf`, `bsp` and `quake`, and `props` finds the collision of their models.

mod advice;
pub(crate) mod ain;
mod brush;
mod bsp;
mod bytes;
mod disk;
mod entities;
pub(crate) mod gltf;
pub(crate) mod heightmap;
mod inputs;
mod meters;
mod names;
pub(crate) mod obj;
pub(crate) mod presets;
mod props;
mod quake;
mod rules;
mod vmf;

use std::io;
use std::path::Path;

pub(crate) use advice::Advice;
pub use disk::read_text;
#[cfg(feature = "navmesh")]
pub(crate) use disk::with_unix_line_ends;
pub(crate) use disk::{has_extension, hash, resolve_case};
pub(crate) use inputs::{Inputs, error_code, game_file_of, resolve_relative};
pub(crate) use meters::Meters;
pub(crate) use props::GameSearch;
pub(crate) use rules::ImportRules;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::schema::{self, MapFile};

/// The formats that hold a whole map.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapFormat {
    Ron,
    Vmf,
    Bsp,
    Ain,
    Quake,
    Gltf,
}

impl MapFormat {
    pub const HINT: &str =
        "a map is a .ron, .vmf, .bsp, .ain, .map, .gltf or .glb file; an .obj comes in through `Mesh(path: ...)`";

    pub fn of(path: impl AsRef<Path>) -> Option<MapFormat> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "ron" => Some(MapFormat::Ron),
            "vmf" => Some(MapFormat::Vmf),
            "bsp" => Some(MapFormat::Bsp),
            "ain" => Some(MapFormat::Ain),
            "map" => Some(MapFormat::Quake),
            "gltf" | "glb" => Some(MapFormat::Gltf),
            _ => None,
        }
    }

    /// Fails if the file cannot be read. Returns `None`, and adds an error, if its content cannot be imported.
    pub fn read(
        self,
        path: &str,
        rules: &ImportRules,
        inputs: &mut Inputs,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> io::Result<Option<MapFile>> {
        let map = match self {
            MapFormat::Ron => return Ok(schema::parse(&inputs.source(path)?, diagnostics)),
            MapFormat::Vmf => vmf::read(&inputs.source(path)?, rules, inputs, diagnostics).map(|level| level.map),
            MapFormat::Bsp => match inputs.binary(path)? {
                file if quake::is_compiled(&file.bytes) => quake::read_compiled(&file, rules, inputs, diagnostics),
                file => bsp::read(&file, rules, inputs, diagnostics).map(|level| level.map),
            },
            MapFormat::Quake => quake::read(&inputs.source(path)?, rules, inputs, diagnostics),
            MapFormat::Ain => ain::read(&inputs.binary(path)?),
            MapFormat::Gltf => gltf::read(&inputs.binary(path)?, rules, inputs, diagnostics),
        };
        Ok(map.map_err(|fatal| diagnostics.push(fatal)).ok())
    }
}
