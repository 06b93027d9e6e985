//! Holds the links that leave one node, under the current blockers and costs.
//!
//! A pair is tested only when a search asks for it. The result is kept with a fingerprint of the modifiers along the
//! pair, so after a change near the node most pairs need only that fingerprint again.

use super::cost::CostModel;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::modifiers::fingerprint_along;
use super::relink::{Pair, list_pairs, test_pair};
use super::tester::MoveTester;
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, NodeId};

/// What is known of the cheapest link between two nodes. The cost is infinite if the traveller can use none.
#[derive(Clone, Copy)]
pub(super) enum LinkCost {
    Exact(f32),
    AtLeast(f32),
}

/// The links that a test found.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    /// One link with no gates and no attributes, so the search need not read its hop.
    Simple(Move),
    Other,
}

/// Keep it small, because the search's inner loop reads these.
struct CachedPair {
    pair: Pair,
    /// Whether the last test holds in the present world.
    is_current: bool,
    found: Found,
    /// The cost of a simple link.
    cost: f32,
    /// The last test depended only on whether the pair was awake, and on the modifiers within this distance of its
    /// line. It is 0 if there is no such test.
    margin: f32,
    was_awake: bool,
    fingerprint: u64,
}

pub(super) struct NodeLinks {
    from: NodeId,
    /// In the order of their destinations.
    pairs: Vec<CachedPair>,
    /// The hops of the links that have gates, attributes, steps or an apex, or that share their pair.
    hops: Vec<(NodeId, Hop)>,
}

impl NodeLinks {
    pub fn new(costs: &CostModel<'_>, from: NodeId) -> NodeLinks {
        let untested = |pair| CachedPair {
            pair,
            is_current: false,
            found: Found::Nothing,
            cost: 0.0,
            margin: 0.0,
            was_awake: false,
            fingerprint: 0,
        };
        NodeLinks { from, pairs: list_pairs(costs, from).into_iter().map(untested).collect(), hops: Vec::new() }
    }

    /// Records that the world has changed near the node.
    pub fn invalidate(&mut self) {
        self.pairs.iter_mut().for_each(|cached| cached.is_current = false);
    }

    /// Calls `found` with each node that a link may lead to. It tests nothing.
    #[inline(always)]
    pub fn each_cost(&self, filter: &QueryFilter<'_>, mut found: impl FnMut(NodeId, LinkCost)) {
        for cached in &self.pairs {
            match self.known_cost(filter, cached) {
                LinkCost::Exact(f32::INFINITY) | LinkCost::AtLeast(f32::INFINITY) => {}
                cost => found(cached.pair.to, cost),
            }
        }
    }

    /// Tests the pair that ends at `to`. If that only raises its lower bound, the next call finishes the test.
    pub fn refine_cost(&mut self, tester: &mut MoveTester<'_>, to: NodeId) -> LinkCost {
        let Some(index) = self.index_of(to) else { return LinkCost::Exact(f32::INFINITY) };
        self.refine(tester, index);
        self.known_cost(tester.filter(), &self.pairs[index])
    }

    /// The cheapest link to a node that the traveller's moves and the gates allow.
    pub fn cheapest_hop(&mut self, tester: &mut MoveTester<'_>, to: NodeId) -> Option<Hop> {
        let index = self.index_of(to)?;
        self.test(tester, index);
        let filter = tester.filter();
        let allowed = self.hops_of(&self.pairs[index]).filter(|hop| filter.allows_hop(hop));
        filter.cheapest(allowed).filter(|hop| filter.can_pass(hop))
    }

    pub fn test_all(&mut self, tester: &mut MoveTester<'_>) {
        (0..self.pairs.len()).for_each(|index| self.test(tester, index));
    }

    /// The links in the order of their destinations. Every pair must have been tested.
    pub fn hops(&self) -> Vec<(NodeId, Hop)> {
        self.pairs.iter().flat_map(|cached| self.hops_of(cached).map(|hop| (cached.pair.to, hop))).collect()
    }

    fn index_of(&self, to: NodeId) -> Option<usize> {
        self.pairs.binary_search_by_key(&to, |cached| cached.pair.to).ok()
    }

    fn stored_hops(&self, to: NodeId) -> impl Iterator<Item = &Hop> {
        self.hops.iter().filter(move |(end, _)| *end == to).map(|(_, hop)| hop)
    }

    fn hops_of(
        &self,
        &CachedPair { pair: Pair { to, .. }, found, cost, .. }: &CachedPair,
    ) -> impl Iterator<Item = Hop> {
        let plain = match found {
            Found::Simple(by) if self.stored_hops(to).next().is_none() => {
                Some(Hop { link: Some(Edge { to, cost, by, attributes: 0 }), ..Hop::simple(by, cost) })
            }
            _ => None,
        };
        self.stored_hops(to).cloned().chain(plain)
    }

    #[inline(always)]
    fn known_cost(&self, filter: &QueryFilter<'_>, cached: &CachedPair) -> LinkCost {
        match cached.found {
            _ if !cached.is_current => LinkCost::AtLeast(cached.pair.min_cost),
            Found::Simple(by) if filter.moves.contains(by) => LinkCost::Exact(cached.cost),
            Found::Simple(_) | Found::Nothing => LinkCost::Exact(f32::INFINITY),
            Found::Other => LinkCost::Exact(self.cheapest_stored(filter, cached.pair.to)),
        }
    }

    #[inline(never)]
    fn cheapest_stored(&self, filter: &QueryFilter<'_>, to: NodeId) -> f32 {
        let allowed = self.stored_hops(to).filter(|hop| filter.allows_hop(hop));
        allowed.filter_map(|hop| filter.hop_cost(hop)).fold(f32::INFINITY, f32::min)
    }

    fn test(&mut self, tester: &mut MoveTester<'_>, index: usize) {
        while !self.pairs[index].is_current {
            self.refine(tester, index);
        }
    }

    fn refine(&mut self, tester: &mut MoveTester<'_>, index: usize) {
        let NodeLinks { from, pairs, hops } = self;
        let (cached, poses) = (&mut pairs[index], &tester.filter().links.poses);
        let (to, min_cost) = (cached.pair.to, cached.pair.min_cost);
        let (Some(start), Some(end)) = (poses[from.index()], poses[to.index()]) else {
            return cached.is_current = true;
        };
        if cached.is_current {
            return;
        }
        let is_awake = cached.pair.wake(tester, *from, start, end);
        if cached.pair.min_cost > min_cost {
            return;
        }
        cached.is_current = true;
        let fingerprint = |filter: &QueryFilter<'_>, margin| fingerprint_along(filter, start.at, end.at, margin);
        let now = (cached.margin > 0.0).then(|| fingerprint(tester.filter(), cached.margin));
        if (now, is_awake) == (Some(cached.fingerprint), cached.was_awake) {
            return;
        }
        if cached.found != Found::Nothing {
            hops.retain(|(end, _)| *end != to);
        }
        let (found, margin) = test_pair(tester, *from, cached.pair, is_awake, start, end);
        cached.fingerprint =
            now.filter(|_| margin == cached.margin).unwrap_or_else(|| fingerprint(tester.filter(), margin));
        (cached.margin, cached.was_awake) = (margin, is_awake);
        (cached.found, cached.cost) = match &found[..] {
            [] => (Found::Nothing, 0.0),
            [hop] if is_simple(hop) => (Found::Simple(hop.by), hop.cost),
            _ => (Found::Other, 0.0),
        };
        let needs_hop = |hop: &Hop| cached.found == Found::Other || hop.steps.is_some() || hop.apex.is_some();
        hops.extend(found.into_iter().filter(needs_hop).map(|hop| (to, hop)));
    }
}

fn is_simple(hop: &Hop) -> bool {
    hop.gates.is_empty()
        && hop.away.is_empty()
        && hop.link.is_none_or(|edge| edge.attributes == 0)
        && (hop.steps.is_none() || hop.is_detour())
}
