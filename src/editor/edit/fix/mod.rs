//! Fixes for findings and holes. Each is compiled in memory first, and is offered only if it breaks nothing.

mod all;
mod holes;
mod join;
mod nodes;

use std::collections::HashMap;

use serde::Serialize;

pub use all::Repair;

use super::effects::Effects;
use super::{EditError, Key, MapEdit, NodeFields, Preview, Snapshot};
use crate::authoring::audit::{Hole, Suggestion};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::runtime::graph::{Graph, Node, NodeId};
use crate::runtime::level::HullId;

/// What can be fixed, in the order in which it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum FixKind {
    /// Merge nodes that are in the same place
    Duplicates,
    /// Move nodes that are in a solid or have no floor
    Misplaced,
    /// Add nodes that join islands, and lead out of traps
    Islands,
    /// Add nodes on the floor that no node serves
    Holes,
}

/// Edits that end a finding or fill a hole.
#[derive(Clone, Debug, Serialize)]
pub struct Fix {
    pub label: String,
    pub edits: Vec<MapEdit>,
    /// The nodes that it adds or moves.
    pub preview: Preview,
    /// The nodes that it deletes.
    pub removed: Vec<Key>,
}

/// Edits that have been tried, and the map after them.
struct Tried {
    label: String,
    edits: Vec<MapEdit>,
    after: Snapshot,
}

/// The nodes that `suggest` would add to the whole level, by hull. Joins choose among them.
type Candidates = HashMap<HullId, Vec<Suggestion>>;

/// An id is no use here, because one fix changes the ids for the next.
fn label_of(graph: &Graph, id: NodeId) -> String {
    let Node { name, at, .. } = &graph.nodes[id];
    if name.is_some() { graph.node_label(id) } else { format!("the node at {}", graph.show_point(*at)) }
}

impl FixKind {
    pub fn of(code: Code) -> Option<FixKind> {
        match code {
            Code::DuplicateNode => Some(FixKind::Duplicates),
            Code::NodeInSolid | Code::NodeNoFloor => Some(FixKind::Misplaced),
            Code::Island | Code::Trap => Some(FixKind::Islands),
            _ => None,
        }
    }
}

impl Snapshot {
    /// A fix for one of this snapshot's findings, with a preview for the hull.
    pub fn fix_finding(&self, finding: &Diagnostic, hull: &str) -> Result<Fix, EditError> {
        let hull = self.graph.hull_named(hull)?;
        Ok(self.offer(self.try_finding(finding, &mut Candidates::new())?, hull))
    }

    /// The nodes that fill one of the holes in a hull's coverage.
    pub fn fix_hole(&self, hole: &Hole, hull: &str) -> Result<Fix, EditError> {
        let hull = self.graph.hull_named(hull)?;
        Ok(self.offer(holes::fill(self, hole, hull)?, hull))
    }

    fn try_finding(&self, finding: &Diagnostic, candidates: &mut Candidates) -> Result<Tried, EditError> {
        let Some(kind) = FixKind::of(finding.code) else { refuse!("only the mapper can tell how to mend this") };
        if kind != FixKind::Duplicates {
            self.check_scale()?;
        }
        match kind {
            FixKind::Duplicates => nodes::merge(self, finding),
            FixKind::Misplaced => nodes::move_to_good_place(self, finding),
            _ => join::join(self, finding, candidates),
        }
    }

    fn check_scale(&self) -> Result<(), EditError> {
        if self.findings().iter().any(|found| found.code == Code::MeshMisfit) {
            refuse!("a mesh seems to have the wrong scale or up axis, which must be mended first");
        }
        Ok(())
    }

    /// Fails if the edits cause a finding, other than one that `is_harmless` accepts.
    fn attempt(
        &self,
        label: String,
        edits: Vec<MapEdit>,
        is_harmless: impl Fn(&Snapshot, &Diagnostic) -> bool,
    ) -> Result<Tried, EditError> {
        let Some(after) = self.edited(&edits)? else { refuse!("no edit would help") };
        match Effects::between(self, &after).broke.iter().find(|found| !is_harmless(&after, found)) {
            Some(found) => refuse!("the fix would cause another fault: {}", found.message),
            None => Ok(Tried { label, edits, after }),
        }
    }

    fn offer(&self, Tried { label, edits, after }: Tried, hull: HullId) -> Fix {
        let is_placed = |&id: &_| {
            self.keys.find(after.keys.of(id)).is_none_or(|old| self.graph.nodes[old].at != after.graph.nodes[id].at)
        };
        let placed = Vec::from_iter(after.graph.node_ids().take(after.graph.own_node_count()).filter(is_placed));
        let own = self.keys()[..self.graph.own_node_count()].iter().copied();
        let removed = own.filter(|&key| after.keys.find(key).is_none()).collect();
        Fix { label, edits, preview: after.preview_of(hull, &placed), removed }
    }
}

impl From<&Suggestion> for MapEdit {
    fn from(node: &Suggestion) -> MapEdit {
        let fields =
            NodeFields { at: Some(node.at), yaw: node.yaw, tags: Some(node.tags.clone()), ..Default::default() };
        MapEdit::Add { kind: node.kind, fields }
    }
}
