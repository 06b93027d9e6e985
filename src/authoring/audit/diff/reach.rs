//! Reachability in one graph, over its strongly connected components.

use std::collections::HashSet;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Prepared;
use super::engine::is_beyond_limits;
use crate::authoring::audit::network::digraph;
use crate::base::geometry::Move;
use crate::runtime::graph::{Graph, Link, NodeId, NodeKind};
use crate::runtime::level::{Gate, GateId, HullId};

/// Which locked gates and long jumps may be used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Access<'a> {
    Initial,
    WithKey(&'a String),
    AllOpen,
    /// Every gate open, and every jump of the engine's, however long.
    LongJumps,
}

impl Access<'_> {
    pub fn admits(self, graph: &Graph, edge: &Edge<'_>) -> bool {
        let passes = |gate: &Gate| match self {
            Access::Initial => gate.invert,
            Access::WithKey(key) => gate.allow.contains(key) != gate.invert,
            Access::AllOpen | Access::LongJumps => true,
        };
        (!edge.is_long_jump || self == Access::LongJumps) && edge.locks(graph).all(passes)
    }

    pub fn condition(self) -> Option<String> {
        match self {
            Access::Initial => None,
            Access::WithKey(key) => Some(format!("with the key {key}")),
            Access::AllOpen => Some("with every gate open".to_owned()),
            Access::LongJumps => Some("with jumps beyond the usual limits".to_owned()),
        }
    }
}

/// The links from one zone to another that pass the same gates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Edge<'a> {
    pub zones: [u32; 2],
    hull: HullId,
    gates: &'a [GateId],
    is_long_jump: bool,
}

impl Edge<'_> {
    /// The gates that start shut and locked.
    pub fn locks<'a>(&self, graph: &'a Graph) -> impl Iterator<Item = &'a Gate> {
        let locked = self.gates.iter().filter(|&&gate| graph.level.starts_locked(gate, self.hull));
        locked.map(|gate| &graph.gates()[gate.index()]).filter(|gate| !gate.open)
    }
}

/// A hull's graph, condensed. A zone is a set of nodes that reach each other under every [`Access`].
pub(super) struct Zones<'a> {
    pub of_node: Vec<u32>,
    pub count: usize,
    pub edges: Vec<Edge<'a>>,
}

impl<'a> Zones<'a> {
    pub fn new(side: &'a Prepared<'_>, hull: HullId) -> Zones<'a> {
        let graph = side.graph();
        let is_air = |node: NodeId| graph.nodes[node].kind == NodeKind::Air;
        // A hull that walks does not take off unless asked to, so flight must not hide a broken walk.
        let counts = |link: &Link<'_>| link.by != Move::Fly || link.forced || is_air(link.from) && is_air(link.to);
        let edge = |link: &Link<'a>, zones| Edge {
            zones,
            hull,
            gates: link.gates,
            is_long_jump: side.is_engine() && is_beyond_limits(graph, hull, link),
        };
        let is_free = |edge: Edge<'_>| !edge.is_long_jump && edge.locks(graph).next().is_none();
        let free = graph.links(hull).filter(|link| counts(link) && is_free(edge(link, [0; 2])));
        let zones = kosaraju_scc(&digraph(graph, free));
        let mut of_node = vec![0; graph.nodes().len()];
        for (members, zone) in zones.iter().zip(0..) {
            members.iter().for_each(|node| of_node[node.index()] = zone);
        }
        let links = graph.links(hull).filter(counts);
        let edges = links.map(|link| edge(&link, [link.from, link.to].map(|end| of_node[end.index()])));
        let mut seen = HashSet::new();
        let edges = edges.filter(|edge| edge.zones[0] != edge.zones[1] && seen.insert(*edge)).collect();
        Zones { of_node, count: zones.len(), edges }
    }
}

/// Zones condensed further. A group is a set of zones that reach each other under one [`Access`].
pub(super) struct Reach {
    /// A group's id is one of its zones. A zone that is not listed is a group of its own.
    group_of: FxHashMap<u32, u32>,
    groups: DiGraphMap<u32, ()>,
}

impl Reach {
    pub fn new(edges: impl Iterator<Item = [u32; 2]>) -> Reach {
        let zones = DiGraphMap::<u32, ()>::from_edges(edges.map(<(u32, u32)>::from));
        let mut group_of = FxHashMap::default();
        for members in kosaraju_scc(&zones) {
            group_of.extend(members.iter().map(|&zone| (zone, members[0])));
        }
        let groups = DiGraphMap::from_edges(zones.all_edges().map(|(a, b, ())| (group_of[&a], group_of[&b])));
        Reach { group_of, groups }
    }

    pub fn group_of(&self, zone: u32) -> u32 {
        self.group_of.get(&zone).copied().unwrap_or(zone)
    }

    /// The groups that `group` reaches (`Outgoing`) or that reach it (`Incoming`), including itself.
    pub fn flood(&self, group: u32, direction: Direction) -> FxHashSet<u32> {
        let (mut found, mut pending) = (FxHashSet::from_iter([group]), vec![group]);
        while let Some(next) = pending.pop() {
            pending.extend(self.groups.neighbors_directed(next, direction).filter(|&other| found.insert(other)));
        }
        found
    }
}
