//! The graph's nodes and the suggested ones, in one list.
//!
//! The made nodes come first, then the mapper's, then the new ones. So the order is the same once the new nodes are in
//! the map, and a second run breaks ties as the first did.

use glam::Vec3;

use super::draft::Site;
use super::{Suggestion, Suggestions};
use crate::runtime::graph::{BAR_TAG, Graph, NodeId, NodeKind};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Scratch, Stance};

pub(super) struct Nodes<'a> {
    pub graph: &'a Graph,
    made_count: usize,
    pub found: Suggestions,
}

impl<'a> Nodes<'a> {
    pub fn new(graph: &'a Graph) -> Nodes<'a> {
        let made_count = graph.nodes().len() - graph.own_node_count();
        Nodes { graph, made_count, found: Suggestions::default() }
    }

    pub fn len(&self) -> usize {
        self.graph.nodes().len() + self.found.nodes.len()
    }

    pub fn index_of(&self, node: NodeId) -> usize {
        (node.index() + self.made_count) % self.graph.nodes().len()
    }

    /// `None` for a new node.
    pub fn id_of(&self, index: usize) -> Option<NodeId> {
        let count = self.graph.nodes().len();
        (index < count).then(|| NodeId(((index + count - self.made_count) % count) as u32))
    }

    pub fn is_made(&self, index: usize) -> bool {
        index < self.made_count
    }

    /// `None` for a node of the graph.
    pub fn suggestion(&self, index: usize) -> Option<&Suggestion> {
        self.found.nodes.get(index.checked_sub(self.graph.nodes().len())?)
    }

    /// The position as it is written, but Z-up.
    pub fn position(&self, index: usize) -> Vec3 {
        let written = self.id_of(index).map(|node| self.graph.nodes[node].at);
        self.graph.to_z_up(written.unwrap_or_else(|| self.found.nodes[index - self.graph.nodes().len()].at))
    }

    /// The pose that the compiler gives the hull at a node.
    pub fn pose(&self, index: usize, hull: HullId, scratch: &mut Scratch) -> Option<Pose> {
        let Some(node) = self.suggestion(index) else { return self.graph.pose(self.id_of(index)?, hull) };
        if !node.kind.suits(self.graph.level.hull(hull).moves) || self.is_barred(index, hull) {
            return None;
        }
        let at = self.graph.to_z_up(node.at);
        let placed = self.graph.level.prober(hull, scratch).place_on_decks(|prober| match node.kind {
            NodeKind::Ground => prober.settle(at),
            NodeKind::Air => prober.hover(at),
            NodeKind::Swim => prober.float(at),
            NodeKind::Climb => prober.hang(at, node.yaw.unwrap_or_default()),
        });
        placed.ok()
    }

    pub fn add(&mut self, Site { at, pose, role }: Site, hull: HullId) {
        let (kind, yaw) = match pose.stance {
            Stance::Flying => (NodeKind::Air, None),
            Stance::Swimming => (NodeKind::Swim, None),
            Stance::Hanging { facing } => (NodeKind::Climb, Some(super::ends::yaw_of(facing))),
            _ => (NodeKind::Ground, None),
        };
        let (at, hull) = (self.graph.to_map_axes(at), self.graph.hull_name(hull).to_owned());
        self.found.nodes.push(Suggestion { kind, at, yaw, tags: Vec::new(), role, hull });
    }

    pub fn is_barred(&self, index: usize, hull: HullId) -> bool {
        match self.id_of(index) {
            Some(node) => self.graph.nodes.is_barred(node, self.graph.level.hull(hull)),
            None => self.suggestion(index).is_some_and(|node| node.tags.contains(&self.bar_tag(hull))),
        }
    }

    /// Keeps a hull off a new node.
    pub fn bar(&mut self, index: usize, hull: HullId) {
        let tag = self.bar_tag(hull);
        self.found.nodes[index - self.graph.nodes().len()].tags.push(tag);
    }

    fn bar_tag(&self, hull: HullId) -> String {
        format!("{BAR_TAG}{}", self.graph.hull_name(hull))
    }
}
