//! Reads Source's `.ain` node graphs, either as the nodes of a map or as a graph to compare with.

mod file;
mod game;
mod graph;
mod hulls;
mod roster;

use std::collections::HashMap;

pub use file::{Ain, AinLink, AinNode};
pub use game::VersionError;
pub(crate) use graph::ENGINE_SETTINGS;
pub(crate) use hulls::hulls_of;
pub use roster::Roster;

pub use super::bytes::Malformed;
pub(crate) use super::entities::nodes::EngineNode;
use super::entities::tables;
use super::inputs::Binary;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::schema::{ClimbNode, Located, MapFile, NodeSpec, PlainNode};
use crate::runtime::graph::NodeKind;

/// Imports only the nodes. The file has no geometry or hints, and the compiler makes its own links.
pub(crate) fn read(file: &Binary) -> Result<MapFile, Diagnostic> {
    let ain = Ain::from_bytes(&file.bytes).map_err(|why| file.error(&why))?;
    let site = file.source.start();
    let nodes = ain.placed_nodes().into_iter().map(|placed| Located { value: placed.spec(), site: site.clone() });
    Ok(MapFile { nodes: nodes.collect(), ..tables::empty_map(&site) })
}

/// A node that a mapper placed.
struct PlacedNode<'a> {
    index: usize,
    stored: &'a AinNode,
    kind: NodeKind,
    name: Option<String>,
}

impl Ain {
    /// Returns all nodes except deleted ones and ladder exits. Names match those of entities without a `targetname`.
    fn placed_nodes(&self) -> Vec<PlacedNode<'_>> {
        let (mut placed, mut uses) = (Vec::new(), HashMap::new());
        for (index, stored) in self.nodes.iter().enumerate().filter(|(_, node)| !node.is_ladder_exit()) {
            let count = *uses.entry(stored.id).and_modify(|count| *count += 1).or_insert(1);
            let kind = match stored.kind {
                AinNode::GROUND => NodeKind::Ground,
                AinNode::AIR => NodeKind::Air,
                AinNode::CLIMB => NodeKind::Climb,
                AinNode::WATER => NodeKind::Swim,
                _ => continue,
            };
            let name = match stored.id {
                ..0 => None,
                id if count == 1 => Some(format!("node{id}")),
                id => Some(format!("node{id}_{count}")),
            };
            placed.push(PlacedNode { index, stored, kind, name });
        }
        placed
    }
}

impl PlacedNode<'_> {
    fn is_pinned(&self) -> bool {
        self.stored.info & AinNode::NO_DROP != 0
    }

    fn spec(&self) -> NodeSpec {
        let (name, at, yaw) = (self.name.clone(), self.stored.origin, self.stored.yaw);
        let (settle, tags, data) = (!self.is_pinned(), Vec::new(), None);
        match self.kind {
            NodeKind::Ground => NodeSpec::Ground(PlainNode { name, at, settle, tags, data }),
            NodeKind::Air => NodeSpec::Air(PlainNode { name, at, settle, tags, data }),
            NodeKind::Swim => NodeSpec::Swim(PlainNode { name, at, settle, tags, data }),
            NodeKind::Climb => NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data }),
        }
    }
}
