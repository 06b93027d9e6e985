//! Caches each node's links under the current blockers and costs.
//!
//! A change to the world drops nothing at once. When a search next reaches a node near the change, the node's links
//! are marked to be checked again. So a route pays only for the links that it needs, however many changes came before.

use std::sync::Weak;

use smallvec::SmallVec;

use super::cost::CostModel;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::modifiers::{any_near, influence_radius};
use super::node_links::NodeLinks;
use super::tester::MoveTester;
use super::{Collision, Costs};
use crate::base::geometry::Bounds;
use crate::runtime::graph::NodeId;

/// The most kinds of traveller that one router keeps links for.
const MAX_ENTRIES: usize = 256;

/// A router keeps the links of about this many nodes over all kinds, or of `WHOLE_GRAPHS` graphs if that is more.
const MAX_NODES: usize = 1 << 18;
const WHOLE_GRAPHS: usize = 16;

/// What cached links depend on, besides the modifiers. Moves and the other gates are checked on each use instead.
#[derive(Default)]
struct CacheKey {
    /// Identifies the graph and the hull.
    links: Weak<()>,
    heeds_blockers: bool,
    phases: Vec<String>,
    costs: Costs,
    live_triggers: SmallVec<[u32; 4]>,
}

#[derive(Default)]
struct CachedNode {
    /// The state of the world in which the node was last checked.
    checked: u64,
    /// The stamp of the last change near the node, at that check.
    changed: Option<u64>,
    /// `None` if the compiled links apply.
    links: Option<NodeLinks>,
}

#[derive(Default)]
struct CacheEntry {
    key: CacheKey,
    /// The world that last used the entry, and its state then. They only guide the choice of an entry: any world may
    /// use any entry with its key.
    world: Weak<()>,
    stamp: u64,
    /// How many of the key's phases that world had.
    phase_count: usize,
    /// For each node, one more than its index in `nodes`, or 0.
    slots: Vec<u32>,
    nodes: Vec<CachedNode>,
}

#[derive(Default)]
pub(super) struct LinkCache {
    /// They are in order of use, and the last is the selected one.
    entries: Vec<CacheEntry>,
}

impl LinkCache {
    /// Selects the entry for this traveller and this world. Does nothing if the compiled links apply everywhere.
    pub fn select(&mut self, costs: &CostModel<'_>) {
        if !costs.alters_links() {
            return;
        }
        let (QueryFilter { view, traveller, graph, live_triggers, .. }, links) =
            (&costs.filter, costs.filter.indexed().identity());
        let (changes, heeds_blockers) = (&view.world.changes, traveller.collision != Collision::Builtin);
        let (world, node_count) = (changes.identity(), graph.nodes().len());
        let is_alike = |CacheEntry { key, .. }: &CacheEntry| {
            key.links.ptr_eq(&links)
                && key.heeds_blockers == heeds_blockers
                && key.costs == traveller.costs
                && key.live_triggers == *live_triggers
        };
        let has_key = |entry: &CacheEntry| is_alike(entry) && entry.key.phases == traveller.phases;
        let is_own = |entry: &CacheEntry| entry.world.ptr_eq(&world) && has_key(entry);
        // A clone or a restored world takes over an entry. Two worlds that are both in play get one each.
        let is_spare = |entry: &CacheEntry| entry.world.strong_count() == 0 || changes.may_descend_from(entry.stamp);
        // Phases that come and go, such as one for each quest, reuse one entry.
        let lost_phase = |entry: &CacheEntry| view.world.view(&entry.key.phases).phase_count() < entry.phase_count;
        let found = (self.entries.iter().rposition(is_own))
            .or_else(|| self.entries.iter().rposition(|entry| is_spare(entry) && has_key(entry)))
            .or_else(|| {
                self.entries
                    .iter()
                    .rposition(|entry| entry.world.ptr_eq(&world) && is_alike(entry) && lost_phase(entry))
            });
        let mut entry = match found {
            Some(index) => self.entries.remove(index),
            None => CacheEntry {
                key: CacheKey {
                    links,
                    heeds_blockers,
                    phases: Vec::new(),
                    costs: traveller.costs.clone(),
                    live_triggers: live_triggers.clone(),
                },
                slots: vec![0; node_count],
                ..CacheEntry::default()
            },
        };
        if entry.key.phases != traveller.phases {
            entry.key.phases.clone_from(&traveller.phases);
            entry.nodes.iter_mut().for_each(|node| (node.checked, node.changed) = (0, None));
        }
        (entry.world, entry.stamp, entry.phase_count) = (world, changes.stamp(), view.phase_count());
        self.evict(MAX_NODES.max(WHOLE_GRAPHS * node_count));
        self.entries.push(entry);
    }

    /// Drops the entries of graphs that are gone, and then the oldest entries until the rest fit.
    fn evict(&mut self, max_nodes: usize) {
        self.entries.retain(|entry| entry.key.links.strong_count() > 0);
        let mut size = 0;
        let fit = self.entries.iter().rev().take(MAX_ENTRIES - 1).take_while(|entry| {
            // The links of one node take about as much memory as 256 slots.
            size += entry.nodes.len() + entry.slots.len() / 256;
            size <= max_nodes
        });
        let kept = fit.count();
        self.entries.drain(..self.entries.len() - kept);
    }

    /// The node's links in the selected entry. `None` if its compiled links apply.
    #[inline]
    pub fn links_from(&mut self, costs: &CostModel<'_>, node: NodeId) -> Option<&mut NodeLinks> {
        let entry = self.entries.last_mut().filter(|_| costs.alters_links())?;
        let slot = &mut entry.slots[node.index()];
        if *slot == 0 {
            entry.nodes.push(CachedNode::default());
            *slot = entry.nodes.len() as u32;
        }
        let cached = &mut entry.nodes[*slot as usize - 1];
        if cached.checked != entry.stamp {
            cached.check(costs, node);
        }
        cached.links.as_mut()
    }

    /// Like `links_from`, with every link tested.
    pub fn tested_links_from(&mut self, tester: &mut MoveTester<'_>, node: NodeId) -> Option<&NodeLinks> {
        let links = self.links_from(&tester.costs, node)?;
        links.test_all(tester);
        Some(links)
    }

    /// The links from a node whose moves the traveller may make. Gates are not checked.
    pub fn hops_from(&mut self, tester: &mut MoveTester<'_>, node: NodeId) -> Vec<(NodeId, Hop)> {
        self.select(&tester.costs);
        let compiled = tester.filter().links;
        let mut hops = match self.tested_links_from(tester, node) {
            Some(links) => links.hops(),
            None => compiled.edges_from(node).iter().map(|edge| (edge.to, Hop::from_link(compiled, edge))).collect(),
        };
        hops.retain(|(_, hop)| tester.filter().allows_hop(hop));
        hops
    }
}

impl CachedNode {
    /// Invalidates the node's links if the world has changed near it.
    #[inline(never)]
    fn check(&mut self, costs: &CostModel<'_>, node: NodeId) {
        let QueryFilter { ref view, traveller, links, .. } = costs.filter;
        self.checked = view.world.changes.stamp();
        let Some(from) = costs.filter.endpoint(node) else { return };
        let place = Bounds::of([from.pose.at]);
        // An overridden link may have any length, so any change may affect it.
        let has_override = links.edges_from(node).iter().any(|edge| links.attributes(edge).is_overridden);
        let changed = match has_override {
            true => self.checked,
            false => view.world.changes.stamp_in(place.grown(influence_radius(&costs.filter)), &traveller.phases),
        };
        if self.changed.replace(changed) == Some(changed) {
            return;
        }
        if !has_override && traveller.costs.moves.is_empty() && !any_near(&costs.filter, place) {
            self.links = None;
        } else {
            self.links.get_or_insert_with(|| NodeLinks::new(costs, node)).invalidate();
        }
    }
}
