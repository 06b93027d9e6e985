//! Caches each node's links under the current blockers and costs.
//!
//! A node's links are computed when a search first expands it, and kept until the world changes near it. A change is
//! therefore cheap, and a node that no search visits costs nothing.

use super::cost::CostModel;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::relink::{current_links, influence_radius};
use super::tester::MoveTester;
use super::{Collision, Costs};
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, NodeId};
use crate::runtime::level::HullId;

/// The number of different travellers that one router keeps links for.
const MAX_ENTRIES: usize = 16;

/// One cached link. Keep it small, because the search's inner loop reads these.
#[derive(Clone, Copy)]
struct CachedLink {
    to: NodeId,
    cost: f32,
    by: Move,
    /// Whether the search can use the link without reading its hop.
    is_simple: bool,
}

/// The links that leave one node.
pub(super) struct NodeLinks {
    links: Box<[CachedLink]>,
    /// The hops of the links that have gates, attributes, steps or an apex. Those links come first.
    hops: Box<[Hop]>,
}

impl NodeLinks {
    #[cold]
    fn new(tester: &mut MoveTester<'_>, node: NodeId) -> NodeLinks {
        let is_simple = |hop: &Hop| {
            hop.gates.is_empty()
                && hop.away.is_empty()
                && hop.link.is_none_or(|edge| edge.attributes == 0)
                && (hop.steps.is_none() || hop.is_detour())
        };
        let needs_hop = |hop: &Hop| !is_simple(hop) || hop.steps.is_some() || hop.apex.is_some();
        let mut all = current_links(tester, node);
        all.sort_by_key(|(_, hop)| !needs_hop(hop));
        let links =
            all.iter().map(|(to, hop)| CachedLink { to: *to, cost: hop.cost, by: hop.by, is_simple: is_simple(hop) });
        NodeLinks { links: links.collect(), hops: all.into_iter().map(|(_, hop)| hop).take_while(needs_hop).collect() }
    }

    /// Calls `found` with the index, destination and cost of each link that the traveller's moves and the gates allow.
    #[inline(always)]
    pub fn each_usable(&self, filter: &QueryFilter<'_>, mut found: impl FnMut(usize, NodeId, f32)) {
        for (index, link) in self.links.iter().enumerate() {
            let cost = if link.is_simple {
                filter.moves.contains(link.by).then_some(link.cost)
            } else {
                filter.hop_cost(&self.hops[index]).filter(|_| filter.allows_hop(&self.hops[index]))
            };
            if let Some(cost) = cost {
                found(index, link.to, cost);
            }
        }
    }

    pub fn hop(&self, index: usize) -> Hop {
        let CachedLink { to, cost, by, .. } = self.links[index];
        let link = Some(Edge { to, cost, by, attributes: 0 });
        self.hops.get(index).cloned().unwrap_or(Hop { link, ..Hop::simple(by, cost) })
    }
}

/// The parts of a traveller that its cached links depend on. Gates and moves are checked on each use instead.
struct CacheKey {
    hull: HullId,
    heeds_blockers: bool,
    phases: Vec<String>,
    costs: Costs,
}

struct CacheEntry {
    key: CacheKey,
    /// The state of the world that `links` is valid for.
    stamp: u64,
    links: Vec<Option<NodeLinks>>,
    /// The nodes that have an overridden link. Such a link may have any length, so every change invalidates them.
    overridden: Vec<NodeId>,
}

/// The entries are in order of use, and the last is the selected one.
#[derive(Default)]
pub(super) struct LinkCache(Vec<CacheEntry>);

impl LinkCache {
    /// Selects this traveller's entry, and drops its links near changes. Does nothing if the compiled links apply.
    pub fn select(&mut self, costs: &CostModel<'_>) {
        if !costs.alters_links() {
            return;
        }
        let QueryFilter { ref view, traveller, graph, hull_id: hull, links, .. } = costs.filter;
        let (changes, heeds_blockers) = (&view.world.changes, traveller.collision != Collision::Builtin);
        let matches = |CacheEntry { key, stamp, .. }: &CacheEntry| {
            (key.hull, key.heeds_blockers) == (hull, heeds_blockers)
                && (&key.phases, &key.costs) == (&traveller.phases, &traveller.costs)
                && changes.since(*stamp).is_some()
        };
        let mut entry = match self.0.iter().rposition(matches) {
            Some(index) => self.0.remove(index),
            None => CacheEntry {
                key: CacheKey {
                    hull,
                    heeds_blockers,
                    phases: traveller.phases.clone(),
                    costs: traveller.costs.clone(),
                },
                stamp: changes.stamp(),
                links: graph.node_ids().map(|_| None).collect(),
                overridden: links.overridden_nodes().collect(),
            },
        };
        for place in changes.since(entry.stamp).into_iter().flatten() {
            let radius = place.size().truncate().length() / 2.0 + influence_radius(&costs.filter);
            for node in graph.nodes.within(place.centre().truncate(), radius).chain(entry.overridden.iter().copied()) {
                entry.links[node.index()] = None;
            }
        }
        entry.stamp = changes.stamp();
        self.0.drain(..self.0.len().saturating_sub(MAX_ENTRIES - 1));
        self.0.push(entry);
    }

    /// Returns the node's links from the selected entry, and computes them first if they are missing.
    #[inline]
    pub fn ensure_cached(&mut self, tester: &mut MoveTester<'_>, node: NodeId) -> &NodeLinks {
        let entry = self.0.last_mut().expect("an entry is selected before it is used");
        entry.links[node.index()].get_or_insert_with(|| NodeLinks::new(tester, node))
    }

    /// The links from a node whose moves the traveller may make. Gates are not checked.
    pub fn hops_from(&mut self, tester: &mut MoveTester<'_>, node: NodeId) -> Vec<(NodeId, Hop)> {
        let mut hops: Vec<(NodeId, Hop)> = if tester.costs.alters_links() {
            self.select(&tester.costs);
            let cached = self.ensure_cached(tester, node);
            cached.links.iter().enumerate().map(|(index, link)| (link.to, cached.hop(index))).collect()
        } else {
            let links = tester.filter().links;
            links.edges_from(node).iter().map(|edge| (edge.to, Hop::from_link(links, edge))).collect()
        };
        hops.retain(|(_, hop)| tester.filter().allows_hop(hop));
        hops
    }
}
