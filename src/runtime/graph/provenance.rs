//! The record of how a graph was built. Routing needs none of it, so it can be stripped for shipping.

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Diagnostic;
use crate::runtime::level::HullId;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Provenance {
    /// The revision of the compiler's rules.
    pub rules: u32,
    /// The build options that affect the graph.
    pub options: Vec<String>,
    /// The map itself comes first.
    pub inputs: Vec<Input>,
    pub warnings: Vec<Diagnostic>,
    /// Indexed by `SolidId`.
    pub solids: Vec<SolidSource>,
    /// Indexed by `NodeId`.
    pub nodes: Vec<Origin>,
    /// Indexed by `EntityId`. A graph file stores it in a separate section.
    #[serde(skip)]
    pub entities: Vec<EntitySource>,
}

/// A file that the build read, or looked for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    /// Relative to the map's folder, with forward slashes.
    pub path: String,
    /// The BLAKE3 hash of its content; `None` if it was not there.
    pub hash: Option<[u8; 32]>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// Indexes the inputs.
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SolidSource {
    pub name: String,
    pub origin: Origin,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EntitySource {
    pub origin: Origin,
    /// The hulls to which a teleporter, a pad, a lift or a ladder gives no link, each with the reason.
    pub unlinked: Vec<(HullId, String)>,
}

impl Origin {
    /// `file:line`.
    pub fn show(self, inputs: &[Input]) -> String {
        let path = &inputs[self.file as usize].path;
        if self.line == 0 { path.clone() } else { format!("{path}:{}", self.line) }
    }
}

impl Provenance {
    pub fn show(&self, origin: Origin) -> String {
        origin.show(&self.inputs)
    }
}
