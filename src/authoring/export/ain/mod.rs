//! Writes Source's `.ain` node graphs. `docs/mapping/hammer.md` describes how the game uses them.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use nodegraph::export::ain::{Export, MAX_NODES, Roster};
//!
//! let (level, path) = (Path::new("maps/town.bsp"), Roster::path_for(Path::new("maps/town.bsp")));
//! let graph = nodegraph::Compiler::new(level).open().graph.expect("the map has no errors");
//! let mut roster = Roster::load(level).expect("it is a level");
//! roster.ain_version = Some(Roster::version_for(Some(level), &path)?);
//! std::fs::write(path, Export::new(&graph, &roster, MAX_NODES)?.ain.to_bytes())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bypasses;
mod cap;
mod edges;
mod floor;
mod ladders;
mod losses;
mod neighbours;
mod nodes;

use std::collections::HashMap;

use petgraph::unionfind::UnionFind;

pub use crate::compiler::import::ain::{Ain, AinLink, AinNode, Malformed, Roster, VersionError};

use crate::base::geometry::Hull;
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use losses::{Loss, Losses};
use nodes::Nodes;

/// The most nodes that Source SDK 2013 loads. Some games allow more.
pub const MAX_NODES: usize = 1500;

/// The index of `small_centered`, with which the engine finds neighbours and ladder exits for every hull.
const TRACE_HULL: usize = 1;

/// A graph in the engine's terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// The file, in the version that the roster asks for.
    pub ain: Ain,
    /// What the file could not express, a sentence each.
    pub losses: Vec<String>,
}

/// Why a graph cannot be exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The game would stop with a fatal error.
    #[error("the graph needs {needed} nodes, ladder exits included, and the game loads at most {limit}")]
    TooManyNodes {
        /// How many the file would have.
        needed: usize,
        /// How many it may have.
        limit: usize,
    },
    /// No hull has the name of one of the engine's.
    #[error("no hull has the name of one of Source's, such as `human`")]
    NoEngineHull,
    /// The graph is not in the level's own frame.
    #[error("none of the level's {nodes} nodes is where the level has it")]
    Displaced {
        /// How many of them the graph has.
        nodes: usize,
    },
    /// The roster has no map version.
    #[error("the map's version is not known, and the game refuses a file with the wrong one")]
    NoMapVersion,
    /// The roster asks for a version that is not known.
    #[error("version {0} cannot be written, only 37, 41 and 42")]
    UnknownVersion(i32),
    /// The graph has Half-Life 2's hulls, and the version is another game's.
    #[error("the game of version {version} has other hulls than Half-Life 2's, which the graph has")]
    OtherHulls {
        /// The file's version.
        version: i32,
        /// The preset that has them.
        preset: &'static str,
    },
}

/// One of the engine's hulls.
struct EngineHull {
    /// The graph's hull of that name.
    own: Option<HullId>,
    /// The graph's hull or else the stock hull, in the graph's units.
    spec: Hull,
}

impl Export {
    /// Lays the graph out as the game would for the roster's level, in inches and Z-up.
    pub fn new(graph: &Graph, roster: &Roster, max_nodes: usize) -> Result<Export, ExportError> {
        let map_version = roster.map_version.ok_or(ExportError::NoMapVersion)?;
        let version = roster.ain_version.unwrap_or(Ain::VERSION);
        let preset = Ain::preset_for(version).ok_or(ExportError::UnknownVersion(version))?;
        if version != Ain::VERSION && graph.hulls() == Ain::stock_hulls(Ain::VERSION) {
            return Err(ExportError::OtherHulls { version, preset });
        }
        let hulls = engine_hulls(graph, version);
        if hulls.iter().all(|hull| hull.own.is_none()) {
            return Err(ExportError::NoEngineHull);
        }
        if let Some(nodes) = nodes::displaced(graph, &roster.nodes) {
            return Err(ExportError::Displaced { nodes });
        }
        let mut losses = Losses::default();
        let connectors = graph.entities().iter().filter(|entity| !entity.nodes.is_empty());
        connectors.for_each(|entity| losses.add(Loss::Entity, entity.name.clone()));
        let own = graph.without_made_nodes();
        let graph = own.as_ref().unwrap_or(graph);
        let nodes = Nodes::lay_out(graph, &hulls, roster, &mut losses);
        let (needed, limit) = (nodes.slots.len(), max_nodes.min(i16::MAX as usize));
        if needed > limit {
            return Err(ExportError::TooManyNodes { needed, limit });
        }
        let edges = edges::collect(graph, &hulls, &nodes, &mut losses);
        let edges = bypasses::remove(graph, &nodes, edges, &mut losses);
        let links = cap::choose(&edges, &nodes, hulls.len(), &mut losses);
        losses.add_unsupported(graph, &hulls, roster);

        let inch = graph.units().inch() as f32;
        let zoned = nodes.slots.iter().zip(zones(needed, &links));
        let nodes = zoned.map(|(slot, zone)| slot.stored(version, zone, inch)).collect();
        Ok(Export { ain: Ain { version, map_version, nodes, links }, losses: losses.sentences() })
    }
}

fn engine_hulls(graph: &Graph, version: i32) -> Vec<EngineHull> {
    let inch = graph.units().inch() as f32;
    let matched = |stock: Hull| {
        let own = graph.hull_named(&stock.name).ok();
        let spec = match own {
            Some(id) => Hull { centred: stock.centred, ..graph.level.hull(id).clone() },
            None => Hull { width: stock.width * inch, height: stock.height * inch, ..stock },
        };
        EngineHull { own, spec }
    };
    Ain::stock_hulls(version).into_iter().map(matched).collect()
}

/// Each node's zone. A zone is a connected component over all links, numbered in the order of its first node.
fn zones(node_count: usize, links: &[AinLink]) -> Vec<i16> {
    const SOLO: i16 = 1;
    const FIRST: i16 = 4;
    let (mut joined, mut is_linked) = (UnionFind::new(node_count), vec![false; node_count]);
    for [a, b] in links.iter().map(|link| link.ends.map(usize::from)) {
        joined.union(a, b);
        (is_linked[a], is_linked[b]) = (true, true);
    }
    let mut numbers = HashMap::new();
    let mut zone_of = |node: usize| {
        let next = FIRST + numbers.len() as i16;
        *numbers.entry(joined.find(node)).or_insert(next)
    };
    (0..node_count).map(|node| if is_linked[node] { zone_of(node) } else { SOLO }).collect()
}
