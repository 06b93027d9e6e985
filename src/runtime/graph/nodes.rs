//! The list of nodes, with look-ups by name and by position.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::OnceLock;

use glam::{Vec2, Vec3};

use super::node_index::NodeIndex;
use super::{Node, NodeId, NodeKind};
use crate::base::collision::SolidSet;
use crate::base::geometry::{Hull, Up};
use crate::runtime::level::{Header, HullId, Level};
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Prober, Scratch, Stance};

/// A node with the tag `fit:NAME` is moved aside if the hull of that name has no room there.
pub(crate) const FIT_TAG: &str = "fit:";
/// A node with the tag `not:NAME` is not used by the hull of that name.
pub(crate) const BAR_TAG: &str = "not:";

/// One end of a move: a node, or a position off the graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Endpoint {
    pub node: Option<NodeId>,
    pub pose: Pose,
}

/// Each look-up table is built on first use.
#[derive(Clone)]
pub(crate) struct NodeTable {
    nodes: Vec<Node>,
    up: Up,
    /// The radius of most look-ups by position.
    usual_radius: f32,
    by_name: OnceLock<HashMap<String, NodeId>>,
    by_position: OnceLock<NodeIndex>,
    unlinked: OnceLock<Vec<NodeId>>,
}

impl NodeTable {
    pub fn new(nodes: Vec<Node>, header: &Header) -> NodeTable {
        let usual_radius = header.settings.link_range.max(header.frame.units.inch() as f32);
        let (by_name, by_position, unlinked) = Default::default();
        NodeTable { nodes, up: header.frame.up, usual_radius, by_name, by_position, unlinked }
    }

    pub fn all(&self) -> &[Node] {
        &self.nodes
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// Builds the tables for look-ups by name and by position.
    pub fn warm(&self) {
        self.by_name();
        self.by_position();
    }

    pub fn named(&self, name: &str) -> Option<NodeId> {
        self.by_name().get(name).copied()
    }

    /// The hints that only mark a place, and have no links.
    pub fn unlinked(&self) -> &[NodeId] {
        self.unlinked.get_or_init(|| self.ids().filter(|&node| !self[node].linked).collect())
    }

    /// Where the mapper put a node, with Z up.
    pub fn placed_at(&self, node: NodeId) -> Vec3 {
        self.up.to_z_up(self[node].at)
    }

    /// The nodes within a horizontal distance of a point, at any height.
    pub fn within(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = NodeId> {
        self.by_position().within(centre, radius)
    }

    /// Like `within`, for the nodes that `keep` accepts. It fills `found` without a branch for each node.
    #[inline]
    pub fn select(&self, centre: Vec2, radius: f32, found: &mut Vec<NodeId>, keep: impl Fn(NodeId) -> bool) {
        found.clear();
        for run in self.by_position().runs_near(centre, radius) {
            let mut count = found.len();
            found.resize(count + run.len(), NodeId(0));
            for &(at, node) in run {
                found[count] = node;
                count += usize::from((at.distance_squared(centre) <= radius * radius) & keep(node));
            }
            found.truncate(count);
        }
    }

    /// The nodes within link range of `from`. `poses` gives the hull's pose at each node.
    pub fn in_link_range<'a>(
        &'a self,
        level: &'a Level,
        from: Endpoint,
        hull: HullId,
        poses: &'a [Option<Pose>],
        flies: bool,
    ) -> impl Iterator<Item = Endpoint> {
        (self.within(from.pose.at.truncate(), level.pair_radius(hull, flies)))
            .filter_map(|node| Some(Endpoint { node: Some(node), pose: poses[node.index()]? }))
            .filter(move |&to| self.is_in_link_range(level, from, to))
    }

    #[inline]
    pub fn is_in_link_range(&self, level: &Level, from: Endpoint, to: Endpoint) -> bool {
        let range = level.range_between(from.pose, to.pose);
        from.pose.at.distance(to.pose.at) <= range || self.separation(from, to) <= range
    }

    /// The distance that link range applies to: as placed or as settled, whichever is less.
    pub fn separation(&self, a: Endpoint, b: Endpoint) -> f32 {
        let placed = |end: Endpoint| end.node.map_or(end.pose.at, |node| self.placed_at(node));
        placed(a).distance(placed(b)).min(a.pose.at.distance(b.pose.at))
    }

    /// Whether the node is moved aside if the hull has no room there.
    #[cfg(feature = "compile")]
    pub fn is_fitted(&self, node: NodeId, hull: &Hull) -> bool {
        self[node].has_tag(FIT_TAG, hull)
    }

    /// Whether the mapper keeps the hull off the node.
    #[cfg(feature = "compile")]
    pub fn is_barred(&self, node: NodeId, hull: &Hull) -> bool {
        self[node].has_tag(BAR_TAG, hull)
    }

    /// Probes for the hull's pose at a node.
    pub fn settle(&self, level: &Level, id: NodeId, hull: HullId, scratch: &mut Scratch) -> Result<Pose, ProbeFailure> {
        let is_for_others =
            level.header.entities.of_node(id.0).is_some_and(|entity| !level.entity(entity).is_for(hull));
        if is_for_others && self[id].suits(level.hull(hull)) {
            return Err(ProbeFailure::new(Cause::NotForHull, self.placed_at(id).as_dvec3()));
        }
        self[id].settle(level, hull, scratch)
    }

    /// For each node, a node of `other` with the same kind, position and facing. No node of `other` is used twice.
    pub fn matches_in(&self, other: &NodeTable) -> Vec<Option<NodeId>> {
        fn key(node: &Node) -> (NodeKind, [u32; 3], u32, bool, bool) {
            (node.kind, node.at.map(f32::to_bits), node.yaw.to_bits(), node.pinned, node.linked)
        }
        // Most nodes keep their ids through an edit, so only the others are hashed.
        let is_same = |id: NodeId| self.nodes.get(id.index()).map(key) == other.nodes.get(id.index()).map(key);
        let mut rest: HashMap<_, Vec<NodeId>> = HashMap::new();
        for id in other.ids().filter(|&id| !is_same(id)) {
            rest.entry(key(&other[id])).or_default().push(id);
        }
        self.ids().map(|id| if is_same(id) { Some(id) } else { rest.get_mut(&key(&self[id]))?.pop() }).collect()
    }

    fn by_position(&self) -> &NodeIndex {
        let positions = || self.ids().map(|node| (self.placed_at(node).truncate(), node)).collect();
        self.by_position.get_or_init(|| NodeIndex::new(positions(), self.usual_radius))
    }

    fn by_name(&self) -> &HashMap<String, NodeId> {
        self.by_name.get_or_init(|| self.ids().filter_map(|id| Some((self[id].name.clone()?, id))).collect())
    }
}

impl Node {
    fn has_tag(&self, prefix: &str, hull: &Hull) -> bool {
        self.labels.tags.iter().any(|tag| tag.strip_prefix(prefix) == Some(&hull.name))
    }

    /// Whether the hull has a move that uses such a node.
    pub(crate) fn suits(&self, hull: &Hull) -> bool {
        self.linked && self.kind.suits(hull.moves)
    }

    /// Probes for the hull's pose here.
    pub(crate) fn settle(&self, level: &Level, hull: HullId, scratch: &mut Scratch) -> Result<Pose, ProbeFailure> {
        let at = level.header.frame.up.to_z_up(self.at);
        let fit = |prober: &mut Prober<'_>, stance, placed: Result<Pose, ProbeFailure>| match placed {
            Err(failure) if failure.cause == Cause::NoRoom && self.has_tag(FIT_TAG, level.hull(hull)) => {
                prober.nudge(Pose { at, stance }, &SolidSet::default()).ok_or(failure)
            }
            placed => placed,
        };
        if !self.suits(level.hull(hull)) {
            return Err(ProbeFailure::new(Cause::WrongKindOfNode, at.as_dvec3()));
        }
        if self.has_tag(BAR_TAG, level.hull(hull)) {
            return Err(ProbeFailure::new(Cause::NotForHull, at.as_dvec3()));
        }
        level.prober(hull, scratch).place_on_decks(|prober| match self.kind {
            NodeKind::Ground if self.pinned => prober.pin(at),
            NodeKind::Ground => {
                let placed = prober.settle(at);
                fit(prober, Stance::Standing, placed)
            }
            NodeKind::Air => {
                let placed = prober.hover(at);
                fit(prober, Stance::Flying, placed)
            }
            NodeKind::Climb => prober.hang(at, self.yaw),
            NodeKind::Swim => prober.float(at),
        })
    }
}

impl Index<NodeId> for NodeTable {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}
