//! The nodes and links that a game has added or removed in play.
//!
//! An edited graph is a function of the compiled graph and of these records, whatever order the edits came in. It
//! shares the compiled graph's level, and has its own links and search indexes. Added nodes follow the compiled ones,
//! and a removed node keeps its id.

mod derive;
mod wake;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;

use super::{CompiledLink, Graph, LinkAttributes, Node, NodeId, Proof, Prover};
use crate::base::collision::Solids;
use crate::base::geometry::Move;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Scratch, Stance};

/// What a node or a link rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// Probes of the level, which a restore can repeat.
    Level,
    /// Probes of the game's own collision, whose results a save must hold.
    Own,
    Forced,
}

#[derive(Clone)]
pub(crate) struct AddedNode {
    pub node: Node,
    pub basis: Basis,
    /// One per hull. It is empty once another node has replaced this one.
    pub poses: Vec<Option<Pose>>,
}

#[derive(Clone)]
pub(crate) struct AddedLink {
    pub cost: f32,
    pub attributes: LinkAttributes,
    pub basis: Basis,
    /// The cost that the game gave a forced link.
    pub given_cost: Option<f32>,
    /// Whether it came with an added node, and was not asked for.
    pub is_automatic: bool,
    /// Whether its pair has been removed since it was added.
    pub is_removed: bool,
}

impl AddedLink {
    pub fn new((cost, attributes): Proof, basis: Basis) -> AddedLink {
        AddedLink { cost, attributes, basis, given_cost: None, is_automatic: false, is_removed: false }
    }
}

#[derive(Clone, Default)]
pub(crate) struct HullEdits {
    pub removed: BTreeSet<[NodeId; 2]>,
    /// The links are shared, since each edit copies the map.
    pub added: BTreeMap<([NodeId; 2], Move), Arc<AddedLink>>,
    /// By their start, the links of the dormant pairs that have lost their substitutes.
    woken: BTreeMap<NodeId, Arc<[CompiledLink]>>,
    /// The nodes whose entries in `woken` are out of date.
    unsettled: BTreeSet<NodeId>,
}

impl HullEdits {
    fn on_pair(&self, pair: [NodeId; 2]) -> impl Iterator<Item = &AddedLink> {
        self.added.range((pair, Move::Walk)..).take_while(move |(key, _)| key.0 == pair).map(|(_, link)| &**link)
    }

    fn is_forced(&self, pair: [NodeId; 2]) -> bool {
        self.on_pair(pair).any(|link| link.basis == Basis::Forced && !link.is_removed)
    }
}

#[derive(Clone)]
pub(crate) struct Edits {
    /// It has no edits of its own.
    pub compiled: Arc<Graph>,
    pub nodes: Vec<AddedNode>,
    pub removed: BTreeSet<NodeId>,
    /// One per hull.
    pub hulls: Vec<HullEdits>,
}

impl Edits {
    /// The edits that a graph has, if any.
    pub fn of(graph: &Arc<Graph>) -> Edits {
        let none = || Edits {
            compiled: graph.clone(),
            nodes: Vec::new(),
            removed: BTreeSet::new(),
            hulls: vec![HullEdits::default(); graph.hulls().len()],
        };
        graph.edits.as_deref().cloned().unwrap_or_else(none)
    }

    /// The added nodes, with their ids.
    pub fn added_nodes(&self) -> impl Iterator<Item = (NodeId, &AddedNode)> {
        (self.compiled.nodes().len() as u32..).map(NodeId).zip(&self.nodes)
    }

    pub fn added_node(&self, node: NodeId) -> Option<&AddedNode> {
        self.nodes.get(node.index().checked_sub(self.compiled.nodes().len())?)
    }

    /// The number of added links and removed pairs, over all hulls.
    pub fn link_count(&self) -> usize {
        self.hulls.iter().map(|own| own.added.len() + own.removed.len()).sum()
    }

    pub fn prover(&self, hull: HullId) -> Prover<'_> {
        Prover { level: &self.compiled.level, hull }
    }

    /// Where the hull is at a node while that is not removed.
    pub fn pose(&self, node: NodeId, hull: HullId) -> Option<Pose> {
        self.added_node(node).map_or_else(|| self.compiled.pose(node, hull), |added| *added.poses.get(hull.index())?)
    }

    /// The pose at an end of a forced link. A hull that cannot use the node goes where another hull does.
    pub fn forced_pose(&self, node: NodeId, hull: HullId) -> Pose {
        self.pose(node, hull).unwrap_or_else(|| {
            let other = self.compiled.hull_ids().find_map(|other| self.pose(node, other));
            Pose { at: other.map_or(self.placed_at(node), |pose| pose.at), stance: Stance::Forced }
        })
    }

    fn placed_at(&self, node: NodeId) -> Vec3 {
        let node = self.added_node(node).map_or_else(|| &self.compiled.nodes[node], |added| &added.node);
        self.compiled.to_z_up(node.at)
    }

    /// Whether the compiler would test the pair.
    fn is_in_link_range(&self, pair: [NodeId; 2], hull: HullId) -> bool {
        let [Some(from), Some(to)] = pair.map(|node| self.pose(node, hull)) else { return false };
        let (level, [a, b]) = (&self.compiled.level, pair.map(|node| self.placed_at(node)));
        let radius = level.pair_radius(hull, level.hull(hull).moves.contains(Move::Fly));
        from.at.truncate().distance(b.truncate()).max(to.at.truncate().distance(a.truncate())) <= radius
            && from.at.distance(to.at).min(a.distance(b)) <= level.range_between(from, to)
    }

    /// Adds a node with no links.
    pub fn push_node(&mut self, node: AddedNode) -> NodeId {
        let id = NodeId((self.compiled.nodes().len() + self.nodes.len()) as u32);
        self.removed.extend(node.poses.is_empty().then_some(id));
        self.nodes.push(node);
        id
    }

    /// Links the newest node to the others in range. It includes the removed ones, since they may come back.
    ///
    /// It prunes nothing, because the router tests dormant pairs against the level, which may lack a bridge or a wall.
    pub fn link_node(&mut self, node: NodeId, own: Option<&dyn Solids>) {
        let (compiled, mut scratch) = (self.compiled.clone(), Scratch::default());
        let basis = if own.is_some() { Basis::Own } else { Basis::Level };
        for hull in compiled.hull_ids() {
            let Some(pose) = self.pose(node, hull) else { continue };
            let near = compiled.nodes.within(pose.at.truncate(), compiled.level.pair_radius(hull, true));
            let others = near.chain(self.added_nodes().map(|(id, _)| id));
            let others = Vec::from_iter(others.filter(|&to| to != node && self.is_in_link_range([node, to], hull)));
            let prover = Prover { level: &compiled.level, hull };
            for pair in others.into_iter().flat_map(|other| [[node, other], [other, node]]) {
                let [Some(from), Some(to)] = pair.map(|end| self.pose(end, hull)) else { continue };
                for (by, proof) in prover.links(&mut prover.prober(own, &mut scratch), from, to) {
                    self.add_link(hull, pair, by, AddedLink { is_automatic: true, ..AddedLink::new(proof, basis) });
                }
            }
        }
    }

    /// Drops the name and the links of a removed node that was added, for good.
    pub fn forget_node(&mut self, node: NodeId) {
        let added = &mut self.nodes[node.index() - self.compiled.nodes().len()];
        (added.node.name, added.node.pinned, added.poses) = (None, false, Vec::new());
        for own in &mut self.hulls {
            own.added.retain(|(pair, _), _| !pair.contains(&node));
            own.removed.retain(|pair| !pair.contains(&node));
        }
    }

    pub fn set_node_removed(&mut self, node: NodeId, is_removed: bool) {
        let has_changed = if is_removed { self.removed.insert(node) } else { self.removed.remove(&node) };
        if has_changed && self.added_node(node).is_none() {
            self.compiled.hull_ids().for_each(|hull| self.unsettle_near(node, hull));
        }
    }

    /// Adds a link, in place of an added one by the same move.
    pub fn add_link(&mut self, hull: HullId, pair: [NodeId; 2], by: Move, link: AddedLink) {
        let own = &mut self.hulls[hull.index()];
        let was_forced = own.is_forced(pair);
        own.added.insert((pair, by), Arc::new(link));
        if own.is_forced(pair) != was_forced {
            self.unsettle_pair(pair, hull);
        }
    }

    pub fn set_pair_removed(&mut self, hull: HullId, pair: [NodeId; 2], is_removed: bool) {
        let own = &mut self.hulls[hull.index()];
        _ = if is_removed { own.removed.insert(pair) } else { own.removed.remove(&pair) };
        for (_, link) in own.added.range_mut((pair, Move::Walk)..).take_while(|(key, _)| key.0 == pair) {
            Arc::make_mut(link).is_removed = is_removed;
        }
        self.unsettle_pair(pair, hull);
    }
}
