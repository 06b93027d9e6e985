//! Summarises a graph file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::{Compiler, Staleness};
use crate::base::geometry::Move;
use crate::runtime::graph::{self, LoadError, Sections};

/// The counts and sizes of a graph file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The name of the map that it was built from, unless it is stripped.
    pub map: Option<String>,
    /// The size of the whole file.
    pub bytes: usize,
    /// Each section's tag and size.
    pub sections: BTreeMap<String, usize>,
    /// The number of nodes, usable or not.
    pub nodes: usize,
    /// The number of gates of every kind.
    pub gates: usize,
    /// The number of tiles, packed or generated.
    pub tiles: usize,
    /// The hulls, in the map's order.
    pub hulls: Vec<HullInfo>,
}

/// One hull's counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HullInfo {
    /// Its name.
    pub name: String,
    /// The number of nodes that it can use.
    pub nodes: usize,
    /// The number of its links, for each move that has any.
    pub links: BTreeMap<&'static str, usize>,
}

impl Info {
    /// Reads and validates a graph file.
    pub fn load(path: impl AsRef<Path>) -> Result<Info, LoadError> {
        let bytes = graph::read_file(path.as_ref())?;
        let sections = Sections::read(&bytes)?;
        let graph = sections.graph(sections.provenance()?)?;
        let of_hull = |hull| {
            let count = |by: Move| graph.links(hull).filter(|link| link.by == by).count();
            HullInfo {
                name: graph.hull_name(hull).to_owned(),
                nodes: graph.node_ids().filter(|&node| graph.rest(node, hull).is_some()).count(),
                links: Move::ALL.iter().map(|&by| (by.name(), count(by))).filter(|&(_, count)| count > 0).collect(),
            }
        };
        Ok(Info {
            map: graph.provenance.as_ref().map(|known| known.inputs[0].path.clone()),
            bytes: bytes.len(),
            sections: sections.sizes().collect(),
            nodes: graph.nodes().len(),
            gates: graph.gates().len(),
            tiles: graph.tile_usage().tiles,
            hulls: graph.hull_ids().map(of_hull).collect(),
        })
    }
}

impl Compiler<'_> {
    /// Why the graph file would be rebuilt; `None` if it is fresh. Nothing is compiled or written.
    pub fn staleness(&self) -> Option<Staleness> {
        self.cached(&self.wanted()).err()
    }
}
