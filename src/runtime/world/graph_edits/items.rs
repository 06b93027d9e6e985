//! What a game passes to add or remove a node or a link.

use super::check_node;
use crate::base::collision::Solids;
use crate::base::geometry::{MAX_COORDINATE, Move, is_in_range};
use crate::runtime::graph::{AddedLink, Basis, Edits, Graph, Labels, Node, NodeId, NodeKind, UnknownName};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Scratch, Stance};
use crate::runtime::world::{ChangeError, require};

/// A node for [`World::add_node`](crate::World::add_node).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewNode {
    /// What a hull does there.
    pub kind: NodeKind,
    /// Its position. A ground node settles onto the floor below.
    pub at: [f32; 3],
    /// It must be unique in the graph.
    pub name: Option<String>,
    /// The way that a climb node faces: degrees anticlockwise from +X, seen from above.
    pub yaw: f32,
    /// Whether it stays exactly at its position, with no probes. Only forced links then reach it.
    pub forced: bool,
}

impl NewNode {
    /// A node with no name, which probes will place and link.
    pub fn new(kind: NodeKind, at: impl Into<[f32; 3]>) -> NewNode {
        NewNode { kind, at: at.into(), name: None, yaw: 0.0, forced: false }
    }

    /// Gives it a name.
    pub fn named(self, name: impl Into<String>) -> NewNode {
        NewNode { name: Some(name.into()), ..self }
    }

    /// Sets [`forced`](NewNode#structfield.forced).
    pub fn forced(self) -> NewNode {
        NewNode { forced: true, ..self }
    }

    pub(super) fn to_node(&self) -> Result<Node, ChangeError> {
        let NewNode { kind, at, yaw, name, .. } = self.clone();
        require(is_in_range(at.into()) && yaw.is_finite(), "a node needs a position in range and a finite yaw")?;
        require(name.as_ref().is_none_or(|name| !name.is_empty()), "a node's name cannot be empty")?;
        Ok(Node { name, kind, at, yaw, pinned: self.forced, linked: true, hint: None, labels: Labels::default() })
    }

    /// Each hull's pose at the node.
    pub(super) fn place(&self, edits: &Edits, own: Option<&dyn Solids>) -> (Vec<Result<Pose, ProbeFailure>>, Basis) {
        let (graph, mut scratch) = (&edits.compiled, Scratch::default());
        let at = graph.to_z_up(self.at);
        let place = |hull: HullId| {
            if self.forced {
                return Ok(Pose { at, stance: Stance::Forced });
            }
            if !self.kind.suits(graph.level.hull(hull).moves) {
                return Err(ProbeFailure::new(Cause::WrongKindOfNode, at.as_dvec3()));
            }
            edits.prover(hull).prober(own, &mut scratch).place_on_decks(|prober| match self.kind {
                NodeKind::Ground => prober.settle(at),
                NodeKind::Air => prober.hover(at),
                NodeKind::Climb => prober.hang(at, self.yaw),
                NodeKind::Swim => prober.float(at),
            })
        };
        let probed = if own.is_some() { Basis::Own } else { Basis::Level };
        (graph.hull_ids().map(place).collect(), if self.forced { Basis::Forced } else { probed })
    }
}

/// The two nodes, the directions and the hulls that an edit of a link applies to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodePair {
    /// One end.
    pub from: NodeId,
    /// The other end.
    pub to: NodeId,
    /// Whether it applies only from `from` to `to`.
    pub one_way: bool,
    /// `None` for every hull.
    pub hulls: Option<Vec<HullId>>,
}

impl NodePair {
    /// Both directions, for every hull.
    pub fn new(from: NodeId, to: NodeId) -> NodePair {
        NodePair { from, to, one_way: false, hulls: None }
    }

    /// Only from `from` to `to`.
    pub fn one_way(self) -> NodePair {
        NodePair { one_way: true, ..self }
    }

    /// Only for these hulls.
    pub fn hulls(self, hulls: impl IntoIterator<Item = HullId>) -> NodePair {
        NodePair { hulls: Some(hulls.into_iter().collect()), ..self }
    }

    pub(super) fn directions(&self) -> impl Iterator<Item = [NodeId; 2]> {
        [[self.from, self.to], [self.to, self.from]].into_iter().take(if self.one_way { 1 } else { 2 })
    }

    /// Checks the pair, and returns its hulls once each.
    pub(super) fn checked_hulls(&self, graph: &Graph) -> Result<Vec<HullId>, ChangeError> {
        [self.from, self.to].into_iter().try_for_each(|node| check_node(graph, node))?;
        require(self.from != self.to, "a link needs two different nodes")?;
        let Some(hulls) = &self.hulls else { return Ok(graph.hull_ids().collect()) };
        require(!hulls.is_empty(), "the list of hulls is empty")?;
        if let Some(hull) = hulls.iter().find(|hull| hull.index() >= graph.hulls().len()) {
            return Err(UnknownName { kind: "hull", name: format!("#{}", hull.0), help: None }.into());
        }
        Ok(graph.hull_ids().filter(|hull| hulls.contains(hull)).collect())
    }

    /// Like `checked_hulls`, for a pair that is to gain a link.
    pub(super) fn linkable_hulls(&self, graph: &Graph) -> Result<Vec<HullId>, ChangeError> {
        let hulls = self.checked_hulls(graph)?;
        for node in [self.from, self.to] {
            let label = graph.node_label(node);
            require(graph.nodes[node].linked, format_args!("{label} is removed, or is a hint that takes no links"))?;
        }
        Ok(hulls)
    }
}

/// A link for [`World::force_link`](crate::World::force_link).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ForcedLink {
    /// The move.
    pub by: Move,
    /// By default, its length times the move's factor.
    pub cost: Option<f32>,
    /// Free text that the leg gives to the game.
    pub action: Option<String>,
    /// Free words, which a traveller can price or ban.
    pub tags: Vec<String>,
}

impl ForcedLink {
    /// A link by that move, at its usual cost.
    pub fn new(by: Move) -> ForcedLink {
        ForcedLink { by, ..ForcedLink::default() }
    }

    /// Gives it an action.
    pub fn action(self, action: impl Into<String>) -> ForcedLink {
        ForcedLink { action: Some(action.into()), ..self }
    }

    pub(super) fn between(&self, edits: &Edits, hull: HullId, pair: [NodeId; 2]) -> Result<AddedLink, ChangeError> {
        let in_range = self.cost.is_none_or(|cost| (0.0..=MAX_COORDINATE).contains(&cost));
        require(in_range, format_args!("a link's cost must be from 0 to {MAX_COORDINATE}"))?;
        let [from, to] = pair.map(|node| edits.forced_pose(node, hull));
        let mut attributes = edits.prover(hull).forced(self.by, from, to, &mut Scratch::default());
        (attributes.action, attributes.labels.tags) = (self.action.as_deref().map(Into::into), self.tags.clone());
        let cost = self.cost.map_or(from.at.distance(to.at) * self.by.cost_factor(), f32::abs);
        Ok(AddedLink { given_cost: self.cost, ..AddedLink::new((cost, attributes), Basis::Forced) })
    }
}
