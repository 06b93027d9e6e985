//! Chooses which links to write, since the engine loads only thirty for each node.
//!
//! Pairs are taken shortest first, in passes: pairs with an override, pairs that connect a hull's nodes by plain walks
//! or flights, pairs that add another kind of connection between the resulting groups, pairs that the engine would
//! link, and then all that still fit.

use std::collections::{BTreeMap, HashSet};

use petgraph::unionfind::UnionFind;

use super::AinLink;
use super::edges::Edge;
use super::losses::{Loss, Losses};
use super::neighbours::Ends;
use super::nodes::Nodes;
use crate::runtime::level::GateId;

pub(super) const MAX_LINKS: usize = 30;

struct Pair<'a> {
    ends: Ends,
    edges: Vec<&'a Edge>,
    is_taken: bool,
}

/// A kind of connection: the hull, the move, the gates, whether it is a long jump, and the groups at its two ends.
type Connection<'a> = (usize, u8, &'a [GateId], bool, usize, usize);

/// The state of the pairs taken so far.
struct Chosen<'a> {
    link_counts: Vec<usize>,
    /// For each hull, the groups of nodes that plain edges join.
    groups: Vec<UnionFind<usize>>,
    connections: HashSet<Connection<'a>>,
}

impl Edge {
    /// Whether every character of its hull can take it at any time, in both directions.
    fn is_plain(&self) -> bool {
        self.is_two_way && self.gates.is_empty() && matches!(self.bit, AinLink::WALK | AinLink::FLY)
    }
}

impl<'a> Chosen<'a> {
    fn joins_groups(&self, edge: &Edge) -> bool {
        !self.groups[edge.hull].equiv(edge.from, edge.to)
    }

    fn connection(&self, edge: &'a Edge) -> Connection<'a> {
        let groups = &self.groups[edge.hull];
        (edge.hull, edge.bit, &edge.gates, edge.is_long_jump, groups.find(edge.from), groups.find(edge.to))
    }

    fn needs(&self, edge: &'a Edge) -> bool {
        self.joins_groups(edge) && !self.connections.contains(&self.connection(edge))
    }

    fn take_where(&mut self, pairs: &mut [Pair<'a>], is_wanted: impl Fn(&Chosen<'a>, &'a Edge) -> bool) {
        // Groups may have merged since the connections were recorded.
        let taken = pairs.iter().filter(|pair| pair.is_taken).flat_map(|pair| &pair.edges);
        self.connections = taken.map(|edge| self.connection(edge)).collect();
        for pair in pairs.iter_mut().filter(|pair| !pair.is_taken) {
            let has_room = pair.ends.iter().all(|&end| self.link_counts[end] < MAX_LINKS);
            if has_room && pair.edges.iter().any(|edge| is_wanted(self, edge)) {
                self.take(pair);
            }
        }
    }

    fn take(&mut self, pair: &mut Pair<'a>) {
        pair.is_taken = true;
        pair.ends.iter().for_each(|&end| self.link_counts[end] += 1);
        for edge in pair.edges.iter().copied() {
            if edge.is_plain() {
                self.groups[edge.hull].union(edge.from, edge.to);
            } else {
                self.connections.insert(self.connection(edge));
            }
        }
    }
}

/// Returns the chosen links, in the engine's order.
pub(super) fn choose(edges: &[Edge], nodes: &Nodes, hull_count: usize, losses: &mut Losses) -> Vec<AinLink> {
    let mut pairs = shortest_first(edges, nodes);
    let mut chosen = Chosen {
        link_counts: vec![0; nodes.slots.len()],
        groups: vec![UnionFind::new(nodes.slots.len()); hull_count],
        connections: HashSet::new(),
    };
    chosen.take_where(&mut pairs, |_, edge| edge.is_overridden);
    chosen.take_where(&mut pairs, |chosen, edge| edge.is_plain() && chosen.joins_groups(edge));
    chosen.take_where(&mut pairs, |chosen, edge| !edge.is_long_jump && chosen.needs(edge));
    chosen.take_where(&mut pairs, Chosen::needs);
    chosen.take_where(&mut pairs, |_, edge| edge.is_engine_pair);
    chosen.take_where(&mut pairs, |_, _| true);

    let mut links = Vec::new();
    for pair in pairs {
        if pair.is_taken {
            links.push(pair.stored(hull_count));
        } else if pair.edges.iter().any(|edge| edge.is_overridden || !edge.is_long_jump && chosen.needs(edge)) {
            losses.add(Loss::Crowded, nodes.label(pair.ends));
        }
    }
    links.sort_by_key(|link| link.ends);
    links
}

fn shortest_first<'a>(edges: &'a [Edge], nodes: &Nodes) -> Vec<Pair<'a>> {
    let mut by_ends: BTreeMap<Ends, Vec<&Edge>> = BTreeMap::new();
    for edge in edges {
        by_ends.entry(edge.ends()).or_default().push(edge);
    }
    let mut pairs = Vec::from_iter(by_ends.into_iter().map(|(ends, edges)| Pair { ends, edges, is_taken: false }));
    pairs.sort_by_key(|pair| nodes.distance(pair.ends).to_bits());
    pairs
}

impl Pair<'_> {
    /// The engine gives a hull one move on a link, and tries a jump last.
    fn stored(&self, hull_count: usize) -> AinLink {
        let move_of = |hull: usize| {
            let bits = self.edges.iter().filter(|edge| edge.hull == hull).map(|edge| edge.bit);
            bits.min_by_key(|&bit| (bit == AinLink::JUMP, bit)).unwrap_or(0)
        };
        AinLink { ends: self.ends.map(|end| end as u16), moves: (0..hull_count).map(move_of).collect() }
    }
}
