//! Holds the links that leave one node, under the current blockers and costs.
//!
//! A link is tested only when a search could gain by it. Most lead back to nodes that the search has already reached.

use super::cost::CostModel;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::modifiers::Modifiers;
use super::relink::{Pair, list_pairs, test_pair};
use super::tester::MoveTester;
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, NodeId};

/// One tested link. Keep it small, because the search's inner loop reads these.
#[derive(Clone, Copy)]
struct CachedLink {
    to: NodeId,
    cost: f32,
    by: Move,
    /// Whether the search can use the link without reading its hop.
    is_simple: bool,
    /// Its index in `hops`, or `u32::MAX`.
    hop: u32,
}

#[derive(Default)]
pub(super) struct NodeLinks {
    from: NodeId,
    untested: Vec<Pair>,
    links: Vec<CachedLink>,
    /// The hops of the links that have gates, attributes, steps or an apex.
    hops: Vec<Hop>,
}

impl NodeLinks {
    /// Forgets every test, and lists the nodes that a link may lead to.
    pub fn reset(&mut self, costs: &CostModel<'_>, modifiers: &Modifiers, from: NodeId) {
        self.from = from;
        self.links.clear();
        self.hops.clear();
        list_pairs(costs, modifiers, from, &mut self.untested);
    }

    /// Tests the links that `is_wanted` picks, given their destination and a lower bound on their cost.
    #[inline]
    pub fn test(&mut self, tester: &mut MoveTester<'_>, mut is_wanted: impl FnMut(NodeId, f32) -> bool) {
        let mut index = 0;
        while let Some(pair) = self.untested.get(index) {
            if is_wanted(pair.to, pair.min_cost) {
                self.test_one(tester, index);
            } else {
                index += 1;
            }
        }
    }

    #[inline(never)]
    fn test_one(&mut self, tester: &mut MoveTester<'_>, index: usize) {
        let pair = self.untested.swap_remove(index);
        test_pair(tester, self.from, pair, |hop| {
            let is_simple = hop.gates.is_empty()
                && hop.away.is_empty()
                && hop.link.is_none_or(|edge| edge.attributes == 0)
                && (hop.steps.is_none() || hop.is_detour());
            let needs_hop = !is_simple || hop.steps.is_some() || hop.apex.is_some();
            let index = if needs_hop { self.hops.len() as u32 } else { u32::MAX };
            self.links.push(CachedLink { to: pair.to, cost: hop.cost, by: hop.by, is_simple, hop: index });
            self.hops.extend(needs_hop.then_some(hop));
        });
        if self.untested.is_empty() {
            self.untested = Vec::new();
        }
    }

    /// Calls `found` with the index, destination and cost of each tested link that the traveller's moves and the gates
    /// allow. Only the links to the same node come in a fixed order.
    #[inline(always)]
    pub fn each_usable(&self, filter: &QueryFilter<'_>, mut found: impl FnMut(usize, NodeId, f32)) {
        for (index, link) in self.links.iter().enumerate() {
            let cost = if link.is_simple {
                filter.moves.contains(link.by).then_some(link.cost)
            } else {
                let hop = &self.hops[link.hop as usize];
                filter.hop_cost(hop).filter(|_| filter.allows_hop(hop))
            };
            if let Some(cost) = cost {
                found(index, link.to, cost);
            }
        }
    }

    pub fn hop(&self, index: usize) -> Hop {
        let CachedLink { to, cost, by, hop, .. } = self.links[index];
        let link = Some(Edge { to, cost, by, attributes: 0 });
        self.hops.get(hop as usize).cloned().unwrap_or(Hop { link, ..Hop::simple(by, cost) })
    }

    /// The tested links, in the order of their destinations.
    pub fn hops(&self) -> Vec<(NodeId, Hop)> {
        let mut hops = Vec::from_iter(self.links.iter().enumerate().map(|(index, link)| (link.to, self.hop(index))));
        hops.sort_by_key(|(to, _)| *to);
        hops
    }
}
