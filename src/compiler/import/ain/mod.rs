//! Source's node graphs, as nodes for a map and as a graph to compare with.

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
pub(crate) use super::entities::nodes::Listed;
use super::entities::tables;
use super::inputs::Binary;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::schema::{ClimbNode, Located, MapFile, NodeSpec, PlainNode};
use crate::runtime::graph::NodeKind;

/// The nodes alone. The file holds no geometry and no hints, and links are proved afresh.
pub(crate) fn read(file: &Binary, diagnostics: &mut Vec<Diagnostic>) -> Option<MapFile> {
    let ain = Ain::from_bytes(&file.bytes).map_err(|why| diagnostics.push(file.refusal(&why))).ok()?;
    let site = file.source.start();
    let nodes = ain.placed_nodes().into_iter().map(|placed| Located { value: placed.spec(), site: site.clone() });
    let hulls = tables::hulls().map(|value| Located { value, site: site.clone() });
    Some(MapFile { nodes: nodes.collect(), hulls: hulls.collect(), hulls_are_preset: true, ..MapFile::default() })
}

/// A node that a mapper placed.
struct Placed<'a> {
    index: usize,
    stored: &'a AinNode,
    kind: NodeKind,
    name: Option<String>,
}

impl Ain {
    /// All but the deleted nodes and the ladder exits, named as their entities would be without a `targetname`.
    fn placed_nodes(&self) -> Vec<Placed<'_>> {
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
            placed.push(Placed { index, stored, kind, name });
        }
        placed
    }
}

impl Placed<'_> {
    fn is_pinned(&self) -> bool {
        self.stored.info & AinNode::NO_DROP != 0
    }

    fn spec(&self) -> NodeSpec {
        let (name, at) = (self.name.clone(), self.stored.origin);
        let plain = |name| PlainNode { name, at, settle: !self.is_pinned(), tags: Vec::new(), data: None };
        match self.kind {
            NodeKind::Ground => NodeSpec::Ground(plain(name)),
            NodeKind::Air => NodeSpec::Air(plain(name)),
            NodeKind::Swim => NodeSpec::Swim(plain(name)),
            NodeKind::Climb => {
                NodeSpec::Climb(ClimbNode { name, at, yaw: self.stored.yaw, tags: Vec::new(), data: None })
            }
        }
    }
}
