//! Reads from a level the facts that its `.ain` must match.

use std::path::Path;

use super::EngineNode;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::inputs::unreadable;
use crate::compiler::import::{ImportRules, Inputs, MapFormat, bsp, vmf};
use crate::compiler::schema::LinkSpec;
use crate::runtime::graph::Graph;

/// What a game expects of a level's `.ain`: the map's version, and the node entities with their ids, in order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Roster {
    /// `None` if the level does not say.
    pub map_version: Option<i32>,
    /// The version of `.ain` that the game loads. `None` means 37.
    pub ain_version: Option<i32>,
    pub(crate) nodes: Vec<EngineNode>,
    /// The names of the gates that are entities in the level.
    pub(crate) gates: Vec<String>,
}

impl Roster {
    /// Reads a `.bsp` or a `.vmf`.
    pub fn load(path: impl AsRef<Path>) -> Result<Roster, Diagnostic> {
        let path = path.as_ref();
        let (shown, name) = (path.to_string_lossy(), path.file_name().unwrap_or_default().to_string_lossy());
        let mut inputs = Inputs::new(path.parent().unwrap_or(Path::new("")));
        let (rules, mut ignored) = (ImportRules::default(), Vec::new());
        let level = match MapFormat::of(path) {
            Some(MapFormat::Bsp) => inputs.binary(&name).map(|bsp| bsp::read(&bsp, &rules, &mut inputs, &mut ignored)),
            Some(MapFormat::Vmf) => inputs.source(&name).map(|vmf| vmf::read(&vmf, &rules, &mut inputs, &mut ignored)),
            _ => Err(std::io::Error::other("it is neither a .bsp nor a .vmf")),
        };
        let level = level.map_err(|error| unreadable(&shown, &shown, &error.into()))??;

        let movables = level.map.movables.into_iter().map(|movable| movable.value.name);
        let switches = level.map.links.into_iter().filter_map(|link| match link.value {
            LinkSpec::Switch { name, .. } | LinkSpec::Controller { name, .. } => Some(name),
            _ => None,
        });
        let gates = movables.chain(switches).collect();
        Ok(Roster { map_version: level.version, ain_version: None, nodes: level.engine_nodes, gates })
    }

    /// The first `.bsp` or `.vmf` that a graph was built from, relative to the folder of its map.
    pub fn level_of(graph: &Graph) -> Option<&str> {
        let mut paths = graph.provenance.as_ref()?.inputs.iter().map(|input| input.path.as_str());
        paths.find(|path| matches!(MapFormat::of(path), Some(MapFormat::Bsp | MapFormat::Vmf)))
    }
}
