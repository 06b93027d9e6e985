//! Foreign formats. Each editor's map becomes a [`MapFile`].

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
pub(crate) use disk::{has_extension, hash, ignoring_case};
pub(crate) use inputs::{Inputs, beside, code_of, game_file_of};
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

    /// Fails if the file cannot be read. Gives `None` if the diagnostics say why it cannot be understood.
    pub fn read(
        self,
        path: &str,
        rules: &ImportRules,
        inputs: &mut Inputs,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> io::Result<Option<MapFile>> {
        Ok(match self {
            MapFormat::Ron => schema::parse(&inputs.source(path)?, diagnostics),
            MapFormat::Vmf => vmf::read(&inputs.source(path)?, rules, inputs, diagnostics),
            MapFormat::Quake => quake::read(&inputs.source(path)?, rules, inputs, diagnostics),
            MapFormat::Bsp => bsp::read(&inputs.binary(path)?, rules, inputs, diagnostics),
            MapFormat::Ain => ain::read(&inputs.binary(path)?, diagnostics),
            MapFormat::Gltf => gltf::read(&inputs.binary(path)?, rules, inputs, diagnostics),
        })
    }
}
