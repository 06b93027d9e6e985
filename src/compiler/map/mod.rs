//! Loads a map with all its imports, and validates it. Later stages take a [`Map`] and validate nothing.
//!
//! `loader` walks the files, and passes each item to the builder for its kind.

mod areas;
mod blocks;
mod connector_faults;
mod connectors;
mod entities;
mod expectations;
mod files;
mod gates;
mod geometry;
mod hand_links;
mod hulls;
mod import_cache;
mod landscape;
mod links;
mod loader;
mod mesh_cache;
mod nodes;
mod patch;
mod placement;
mod prefabs;
mod primitives;
mod shapes;
mod tile_density;
mod validator;
mod workload;

pub(crate) use expectations::{Expectation, ExpectedRoute, Suppression};
pub(crate) use files::PlacedFile;
pub(crate) use links::{Effect, Override};
pub(crate) use loader::load;
pub(crate) use mesh_cache::MeshCache;
pub(crate) use placement::MeshPlacement;
#[cfg(feature = "navmesh")]
pub(crate) use {expectations::is_about_entities, placement::Placement};

use crate::base::diagnostic::Diagnostic;
use crate::compiler::schema::SourceRange;
use crate::runtime::graph::{CompiledLink, EntitySource, NodeTable, Origin, SolidSource};
use crate::runtime::level::{EntityId, HullId, Level};

/// A map with resolved names, numbers in range and Z-up geometry.
pub(crate) struct Map {
    pub level: Level,
    pub nodes: NodeTable,
    /// Indexed by `SolidId`.
    pub solids: Vec<SolidSource>,
    /// Indexed by `EntityId`.
    pub entities: Vec<EntitySource>,
    /// The links of the teleporters, pads and lifts.
    pub made_links: Vec<(HullId, CompiledLink)>,
    pub notes: Annotations,
}

/// The caller's options for loading a map.
#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Game folders, relative to the map's folder.
    pub games: Vec<String>,
    pub presets: Vec<String>,
    pub allows_no_nodes: bool,
}

impl Options {
    /// Lists the options that a fresh graph must match. Game folders are left out: the files read from them are inputs.
    pub fn summary(&self) -> Vec<String> {
        let presets = self.presets.iter().map(|preset| format!("preset {preset}"));
        presets.chain(self.allows_no_nodes.then(|| "no nodes".to_owned())).collect()
    }
}

/// The parts of a map that only the compiler and the audit use.
pub(crate) struct Annotations {
    /// The map, and then each import or prefab. A file comes before the files that it imports.
    #[cfg_attr(not(feature = "navmesh"), allow(dead_code))]
    pub files: Vec<PlacedFile>,
    pub node_sites: Vec<SourceRange>,
    pub entity_sites: Vec<SourceRange>,
    /// The warning for each connector that gives no link.
    pub broken_entities: Vec<(EntityId, Diagnostic)>,
    /// In the order written, imported ones first.
    pub overrides: Vec<Override>,
    pub expectations: Vec<Expectation>,
    pub suppressions: Vec<Suppression>,
    pub mesh_placements: Vec<MeshPlacement>,
    /// Whether the hulls are a game's stock set. A map usually needs only a few of those.
    pub hulls_are_preset: bool,
}

impl From<&SourceRange> for Origin {
    fn from(site: &SourceRange) -> Origin {
        Origin { file: site.source.input, line: site.line() }
    }
}
