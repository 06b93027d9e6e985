//! One hull's links, in flat arrays.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Labels, NodeId};
use crate::base::geometry::{Move, Moves};
use crate::runtime::level::{EntityId, GateId};
use crate::runtime::probe::{GateCrossing, Pose, RequiredPlatforms, Stance};

pub(crate) type Gates = SmallVec<[GateId; 2]>;

/// For a move that a probe passed: the gates that must admit the traveller, and the platforms that must be shut.
pub(crate) fn gates_needed(crossed: &[GateCrossing], decks: &RequiredPlatforms) -> (Gates, Gates) {
    let rested_on = decks.present.iter().copied().filter(|deck| crossed.iter().all(|crossing| crossing.owner != *deck));
    let gates = crossed.iter().map(|crossing| crossing.owner).chain(rested_on);
    (gates.map(GateId).collect(), decks.away.iter().copied().map(GateId).collect())
}

/// The gates of several moves, once each.
pub(crate) fn gates_of_all<'a>(each: impl Iterator<Item = &'a Gates>) -> Gates {
    let mut gates: Gates = each.flatten().copied().collect();
    gates.sort_unstable();
    gates.dedup();
    gates
}

/// A link, as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub to: NodeId,
    pub cost: f32,
    pub by: Move,
    /// An index into the hull's list of attributes. Entry 0 is the default, which most links share.
    pub attributes: u32,
}

/// A link before it is packed into [`HullLinks`].
#[derive(Clone)]
pub(crate) struct CompiledLink {
    pub from: NodeId,
    pub to: NodeId,
    pub by: Move,
    pub cost: f32,
    /// `None` for the default attributes, which most links have.
    pub attributes: Option<Box<LinkAttributes>>,
}

impl CompiledLink {
    pub fn new(from: NodeId, to: NodeId, by: Move, cost: f32, attributes: LinkAttributes) -> CompiledLink {
        let attributes = (attributes != LinkAttributes::default()).then(|| attributes.into());
        CompiledLink { from, to, by, cost, attributes }
    }
}

/// The data that most links do not need. It is stored apart, so that an [`Edge`] stays small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkAttributes {
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
    pub forced: bool,
    /// Whether it is forced, switched or made for an entity, so that smoothing must keep both its ends.
    pub is_overridden: bool,
    /// A jump's height above its take-off.
    pub apex: Option<f32>,
    pub action: Option<Box<str>>,
    pub labels: Labels,
    /// The moves of a link that has several, such as a walk to a take-off, a jump and a walk on. A graph file has
    /// them in a section of their own.
    #[serde(skip)]
    pub parts: Box<[Part]>,
    /// The teleporter, pad or lift that the link was made for. It is in another section too.
    #[serde(skip)]
    pub entity: Option<EntityId>,
    /// Whether it was added in play, so that its path follows the game's own collision.
    #[serde(skip)]
    pub is_added: bool,
}

/// One move of a link that has several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub by: Move,
    /// The moves that the traveller must have: `by`, and climb or swim if the part starts on a ladder or in water.
    pub needs: Moves,
    pub to: Pose,
    pub cost: f32,
    pub gates: Gates,
    pub away: Gates,
    pub apex: Option<f32>,
    /// The entity that carries the hull on this move. It is stored with the link's own.
    #[serde(skip)]
    pub entity: Option<EntityId>,
}

impl Part {
    /// The value of `needs` for a move from that pose.
    pub fn moves_needed(by: Move, from: Pose) -> Moves {
        from.move_to(from).filter(|&usual| usual != Move::Walk).into_iter().chain([by]).collect()
    }
}

impl LinkAttributes {
    /// The attributes of a link that is made of these moves.
    pub fn of_parts(parts: Vec<Part>) -> LinkAttributes {
        let gates = gates_of_all(parts.iter().map(|part| &part.gates));
        LinkAttributes {
            gates,
            away: gates_of_all(parts.iter().map(|part| &part.away)),
            parts: parts.into(),
            ..LinkAttributes::default()
        }
    }

    /// Marks the link as forced or switched, and adds the gate that the mapper put on it.
    pub fn mark_overridden(&mut self, gate: Option<GateId>) {
        self.is_overridden = true;
        let new = gate.filter(|gate| !self.gates.contains(gate));
        self.gates.extend(new);
    }
}

/// How the mapper overrode a pair, in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum PairOverride {
    Forbidden,
    Switched,
    Forced,
}

/// The links in compressed sparse row form.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HullLinks {
    /// Where the hull is at each node.
    pub poses: Vec<Option<Pose>>,
    /// Node `n`'s edges are `edges[starts[n]..starts[n + 1]]`.
    pub(super) starts: Vec<u32>,
    pub(super) edges: Vec<Edge>,
    pub(super) attributes: Vec<LinkAttributes>,
    /// Sorted.
    pub(super) overrides: Vec<(NodeId, NodeId, PairOverride)>,
}

impl HullLinks {
    /// Other links, with the same overrides.
    #[cfg(feature = "compile")]
    pub fn with_links(&self, poses: Vec<Option<Pose>>, links: impl IntoIterator<Item = CompiledLink>) -> HullLinks {
        HullLinks::new(poses, links, self.overrides.clone())
    }

    /// The links between the first `count` nodes.
    #[cfg(feature = "compile")]
    pub fn among_first(&self, count: usize) -> HullLinks {
        let is_kept = |from: NodeId, to: NodeId| from.max(to).index() < count;
        let edges = self.edges().filter(|(from, edge)| is_kept(*from, edge.to));
        let links = edges
            .map(|(from, edge)| CompiledLink::new(from, edge.to, edge.by, edge.cost, self.attributes(edge).clone()));
        let overrides = self.overrides.iter().copied().filter(|&(from, to, _)| is_kept(from, to));
        HullLinks::new(self.poses[..count].to_vec(), links, overrides.collect())
    }

    /// `links` must be sorted by `from`.
    #[cfg(feature = "compile")]
    pub fn new(
        poses: Vec<Option<Pose>>,
        links: impl IntoIterator<Item = CompiledLink>,
        mut overrides: Vec<(NodeId, NodeId, PairOverride)>,
    ) -> HullLinks {
        let (mut starts, mut edges, mut attributes) = (Vec::new(), Vec::new(), vec![LinkAttributes::default()]);
        for CompiledLink { from, to, by, cost, attributes: own } in links {
            starts.resize(from.index() + 1, edges.len() as u32);
            let index = own.map_or(0, |own| HullLinks::intern(&mut attributes, *own));
            edges.push(Edge { to, cost, by, attributes: index });
        }
        starts.resize(poses.len() + 1, edges.len() as u32);
        overrides.sort_unstable();
        HullLinks { poses, starts, edges, attributes, overrides }
    }

    /// The links between the pairs that `keeps` accepts, with more. `added` must be sorted by ends and move, and
    /// replaces the links that have the same.
    pub(super) fn edited(
        &self,
        poses: Vec<Option<Pose>>,
        keeps: impl Fn(NodeId, NodeId) -> bool,
        added: Vec<CompiledLink>,
        mut overrides: Vec<(NodeId, NodeId, PairOverride)>,
    ) -> HullLinks {
        let (mut starts, mut edges) = (vec![0], Vec::with_capacity(self.edges.len() + added.len()));
        let (mut attributes, mut added) = (self.attributes.clone(), added.into_iter().peekable());
        for from in (0..poses.len() as u32).map(NodeId) {
            let (first, old) = (edges.len(), if from.index() < self.poses.len() { self.edges_from(from) } else { &[] });
            while let Some(CompiledLink { to, by, cost, attributes: own, .. }) = added.next_if(|link| link.from == from)
            {
                let index = own.map_or(0, |own| HullLinks::intern(&mut attributes, *own));
                edges.push(Edge { to, cost, by, attributes: index });
            }
            let new = first..edges.len();
            for edge in old.iter().filter(|edge| keeps(from, edge.to)) {
                if !edges[new.clone()].iter().any(|other| (other.to, other.by) == (edge.to, edge.by)) {
                    edges.push(*edge);
                }
            }
            if !new.is_empty() {
                edges[first..].sort_by_key(|edge| (edge.to, edge.by));
            }
            starts.push(edges.len() as u32);
        }
        overrides.sort_unstable();
        HullLinks { poses, starts, edges, attributes, overrides }
    }

    /// The index of the attributes in the list. Neighbouring links often have the same.
    fn intern(list: &mut Vec<LinkAttributes>, attributes: LinkAttributes) -> u32 {
        if list.last() != Some(&attributes) {
            list.push(attributes);
        }
        list.len() as u32 - 1
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn edges_from(&self, from: NodeId) -> &[Edge] {
        &self.edges[self.starts[from.index()] as usize..self.starts[from.index() + 1] as usize]
    }

    /// Every edge, with the node that it leaves.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, &Edge)> {
        (0..self.poses.len() as u32)
            .map(NodeId)
            .flat_map(|from| self.edges_from(from).iter().map(move |edge| (from, edge)))
    }

    pub fn attributes(&self, edge: &Edge) -> &LinkAttributes {
        &self.attributes[edge.attributes as usize]
    }

    /// The moves that a traveller needs for a link that is not forced.
    pub fn moves_needed(&self, edge: &Edge) -> Moves {
        let ends_on_ladder = self.poses[edge.to.index()].is_some_and(|to| matches!(to.stance, Stance::Hanging { .. }));
        let catch = (edge.by == Move::Jump && ends_on_ladder).then_some(Move::Climb);
        self.attributes(edge).parts.iter().flat_map(|part| part.needs.iter()).chain([edge.by]).chain(catch).collect()
    }

    /// The first of the mapper's overrides on this pair, in the order of [`PairOverride`].
    pub fn override_of(&self, from: NodeId, to: NodeId) -> Option<PairOverride> {
        let first = self.overrides.partition_point(|&(a, b, _)| (a, b) < (from, to));
        self.overrides.get(first).filter(|&&(a, b, _)| (a, b) == (from, to)).map(|&(_, _, kind)| kind)
    }

    /// The nodes at the start of an overridden pair.
    pub fn overridden_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.overrides.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0)
    }
}
