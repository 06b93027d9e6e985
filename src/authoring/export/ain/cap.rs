//! Chooses which links to write, since the engine loads only thirty for each node.
//!
//! Pairs are taken shortest first, in passes: pairs with an override, pairs that connect a hull's nodes by plain walks
//! or flights, pairs that add another kind of connection between the resulting groups, pairs that the engine would
//! link, and then all that still fit.

use std::collections::{BTreeMap, HashSet};

use petgraph::unionfind::UnionFind;

use super::AinLink;
use super::edges::Way;
use super::losses::{Loss, Losses};
use super::neighbours::Ends;
use super::nodes::Nodes;
use crate::runtime::level::GateId;

pub(super) const MAX_LINKS: usize = 30;

struct Pair<'a> {
    ends: Ends,
    ways: Vec<&'a Way>,
    is_taken: bool,
}

/// A kind of connection: the hull, the move, the gates, whether it is a long jump, and the groups at its two ends.
type Service<'a> = (usize, u8, &'a [GateId], bool, usize, usize);

/// The state of the pairs taken so far.
struct Chosen<'a> {
    link_counts: Vec<usize>,
    /// For each hull, the groups of nodes that plain edges join.
    groups: Vec<UnionFind<usize>>,
    services: HashSet<Service<'a>>,
}

impl Way {
    /// Whether every character of its hull can take it at any time, in both directions.
    fn is_plain(&self) -> bool {
        self.is_two_way && self.gates.is_empty() && matches!(self.bit, AinLink::WALK | AinLink::FLY)
    }
}

impl<'a> Chosen<'a> {
    fn joins_groups(&self, way: &Way) -> bool {
        !self.groups[way.hull].equiv(way.from, way.to)
    }

    fn service(&self, way: &'a Way) -> Service<'a> {
        let groups = &self.groups[way.hull];
        (way.hull, way.bit, &way.gates, way.is_long_jump, groups.find(way.from), groups.find(way.to))
    }

    fn needs(&self, way: &'a Way) -> bool {
        self.joins_groups(way) && !self.services.contains(&self.service(way))
    }

    fn take_where(&mut self, pairs: &mut [Pair<'a>], is_wanted: impl Fn(&Chosen<'a>, &'a Way) -> bool) {
        // Groups may have merged since the connections were recorded.
        let taken = pairs.iter().filter(|pair| pair.is_taken).flat_map(|pair| &pair.ways);
        self.services = taken.map(|way| self.service(way)).collect();
        for pair in pairs.iter_mut().filter(|pair| !pair.is_taken) {
            let has_room = pair.ends.iter().all(|&end| self.link_counts[end] < MAX_LINKS);
            if has_room && pair.ways.iter().any(|way| is_wanted(self, way)) {
                self.take(pair);
            }
        }
    }

    fn take(&mut self, pair: &mut Pair<'a>) {
        pair.is_taken = true;
        pair.ends.iter().for_each(|&end| self.link_counts[end] += 1);
        for way in pair.ways.iter().copied() {
            if way.is_plain() {
                self.groups[way.hull].union(way.from, way.to);
            } else {
                self.services.insert(self.service(way));
            }
        }
    }
}

/// Returns the chosen links, in the engine's order.
pub(super) fn choose(ways: &[Way], nodes: &Nodes, hull_count: usize, losses: &mut Losses) -> Vec<AinLink> {
    let mut pairs = shortest_first(ways, nodes);
    let mut chosen = Chosen {
        link_counts: vec![0; nodes.slots.len()],
        groups: vec![UnionFind::new(nodes.slots.len()); hull_count],
        services: HashSet::new(),
    };
    chosen.take_where(&mut pairs, |_, way| way.is_bound);
    chosen.take_where(&mut pairs, |chosen, way| way.is_plain() && chosen.joins_groups(way));
    chosen.take_where(&mut pairs, |chosen, way| !way.is_long_jump && chosen.needs(way));
    chosen.take_where(&mut pairs, Chosen::needs);
    chosen.take_where(&mut pairs, |_, way| way.is_engines);
    chosen.take_where(&mut pairs, |_, _| true);

    let mut links = Vec::new();
    for pair in pairs {
        if pair.is_taken {
            links.push(pair.stored(hull_count));
        } else if pair.ways.iter().any(|way| way.is_bound || !way.is_long_jump && chosen.needs(way)) {
            losses.add(Loss::Crowded, nodes.label(pair.ends));
        }
    }
    links.sort_by_key(|link| link.ends);
    links
}

fn shortest_first<'a>(ways: &'a [Way], nodes: &Nodes) -> Vec<Pair<'a>> {
    let mut by_ends: BTreeMap<Ends, Vec<&Way>> = BTreeMap::new();
    for way in ways {
        by_ends.entry(way.ends()).or_default().push(way);
    }
    let mut pairs = Vec::from_iter(by_ends.into_iter().map(|(ends, ways)| Pair { ends, ways, is_taken: false }));
    pairs.sort_by_key(|pair| nodes.distance(pair.ends).to_bits());
    pairs
}

impl Pair<'_> {
    /// The engine gives a hull one move on a link, and tries a jump last.
    fn stored(&self, hull_count: usize) -> AinLink {
        let move_of = |hull: usize| {
            let bits = self.ways.iter().filter(|way| way.hull == hull).map(|way| way.bit);
            bits.min_by_key(|&bit| (bit == AinLink::JUMP, bit)).unwrap_or(0)
        };
        AinLink { ends: self.ends.map(|end| end as u16), moves: (0..hull_count).map(move_of).collect() }
    }
}
