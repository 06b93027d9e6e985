//! One hull's links, in flat arrays.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{GateId, Hierarchy, Labels, Landmarks, NodeId, Zones};
use crate::base::geometry::{Move, Moves};
use crate::runtime::probe::{GateCrossing, Pose, RequiredPlatforms, Stance};

pub(crate) type Gates = SmallVec<[GateId; 2]>;

/// The gates that must admit a traveller on a proved move, and the platforms that must be shut.
pub(crate) fn gates_needed(crossed: &[GateCrossing], decks: &RequiredPlatforms) -> (Gates, Gates) {
    let rested_on = decks.there.iter().copied().filter(|deck| crossed.iter().all(|crossing| crossing.owner != *deck));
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub to: NodeId,
    pub cost: f32,
    pub by: Move,
    /// Indexes the layer's details. Most links have none, and share entry 0.
    pub attributes: u32,
}

/// What only some links have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkAttributes {
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
    pub forced: bool,
    /// Whether it is forced or switched, so that smoothing must keep both its ends.
    pub bound: bool,
    /// A jump's height above its take-off.
    pub apex: Option<f32>,
    pub action: Option<Box<str>>,
    pub labels: Labels,
    /// The moves of a link that has several, such as a walk to a take-off, a jump and a walk on. A graph file has
    /// them in a section of their own.
    #[serde(skip)]
    pub parts: Box<[Part]>,
}

/// One move of a link that has several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub by: Move,
    /// With the climb or the swim that being at its start calls for.
    pub needs: Moves,
    pub to: Pose,
    pub cost: f32,
    pub gates: Gates,
    pub away: Gates,
    pub apex: Option<f32>,
}

impl LinkAttributes {
    /// That of a link made of these moves.
    pub fn of_parts(parts: Vec<Part>) -> LinkAttributes {
        let gates = gates_of_all(parts.iter().map(|part| &part.gates));
        LinkAttributes {
            gates,
            away: gates_of_all(parts.iter().map(|part| &part.away)),
            parts: parts.into(),
            ..LinkAttributes::default()
        }
    }

    /// Marks the link as the mapper's doing, with the gate that they put on it.
    pub fn bind(&mut self, gate: Option<GateId>) {
        self.bound = true;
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

#[derive(Serialize, Deserialize)]
pub(crate) struct HullLinks {
    /// Where the hull is at each node.
    pub poses: Vec<Option<Pose>>,
    /// Node `n`'s edges are `edges[starts[n]..starts[n + 1]]`.
    pub(super) starts: Vec<u32>,
    pub(super) edges: Vec<Edge>,
    pub(super) attributes: Vec<LinkAttributes>,
    /// Sorted.
    pub(super) bindings: Vec<(NodeId, NodeId, PairOverride)>,
    #[serde(skip)]
    zones: OnceLock<Zones>,
    #[serde(skip)]
    landmarks: OnceLock<Landmarks>,
    #[serde(skip)]
    cost_per_length: OnceLock<f32>,
    /// Built only on request.
    #[serde(skip)]
    pub hierarchy: OnceLock<Hierarchy>,
}

/// The indexes are built again on first use.
impl Clone for HullLinks {
    fn clone(&self) -> HullLinks {
        let (starts, edges, attributes) = (self.starts.clone(), self.edges.clone(), self.attributes.clone());
        HullLinks { starts, edges, attributes, ..self.with_links(self.poses.clone(), []) }
    }
}

impl HullLinks {
    /// A layer with the same overrides.
    pub fn with_links(
        &self,
        poses: Vec<Option<Pose>>,
        links: impl IntoIterator<Item = (NodeId, NodeId, Move, f32, Option<Box<LinkAttributes>>)>,
    ) -> HullLinks {
        HullLinks::new(poses, links, self.bindings.clone())
    }

    /// `links` must come in the order of the nodes that they leave.
    pub fn new(
        poses: Vec<Option<Pose>>,
        links: impl IntoIterator<Item = (NodeId, NodeId, Move, f32, Option<Box<LinkAttributes>>)>,
        mut bindings: Vec<(NodeId, NodeId, PairOverride)>,
    ) -> HullLinks {
        let (mut starts, mut edges, mut attributes) = (Vec::new(), Vec::new(), vec![LinkAttributes::default()]);
        for (from, to, by, cost, own) in links {
            starts.resize(from.index() + 1, edges.len() as u32);
            let index = own.map_or(0, |own| {
                if attributes.last() != Some(&own) {
                    attributes.push(*own);
                }
                attributes.len() as u32 - 1
            });
            edges.push(Edge { to, cost, by, attributes: index });
        }
        starts.resize(poses.len() + 1, edges.len() as u32);
        bindings.sort_unstable();
        HullLinks {
            poses,
            starts,
            edges,
            attributes,
            bindings,
            zones: OnceLock::new(),
            landmarks: OnceLock::new(),
            cost_per_length: OnceLock::new(),
            hierarchy: OnceLock::new(),
        }
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    fn edge_indices(&self, from: NodeId) -> Range<u32> {
        self.starts[from.index()]..self.starts[from.index() + 1]
    }

    pub fn edges_from(&self, from: NodeId) -> &[Edge] {
        let indices = self.edge_indices(from);
        &self.edges[indices.start as usize..indices.end as usize]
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
    pub fn binding(&self, from: NodeId, to: NodeId) -> Option<PairOverride> {
        let first = self.bindings.partition_point(|&(a, b, _)| (a, b) < (from, to));
        self.bindings.get(first).filter(|&&(a, b, _)| (a, b) == (from, to)).map(|&(_, _, binding)| binding)
    }

    /// The nodes that an overridden pair leaves.
    pub fn bound_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.bindings.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0)
    }

    /// The least on any link, and at most 1. A teleport makes it 0.
    pub fn cost_per_length(&self) -> f32 {
        let of = |(from, edge): (NodeId, &Edge)| {
            Some(edge.cost / self.poses[from.index()]?.at.distance(self.poses[edge.to.index()]?.at))
        };
        *self.cost_per_length.get_or_init(|| self.edges().filter_map(of).fold(1.0, f32::min))
    }

    pub fn zones(&self) -> &Zones {
        self.zones.get_or_init(|| Zones::new(self))
    }

    pub fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::new(self))
    }
}
