//! Reduces one traveller's graph to regions: sets of nodes that can all reach each other without passing a gate.
//!
//! Unlike zones, regions take account of the traveller's moves, bans and blockers. They do not depend on the states of
//! gates, so many failed requests can share them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::runtime::explain::{EndpointTree, Explainer, NearMiss};
use crate::runtime::graph::{Endpoint, Gates, NodeId};
use crate::runtime::route::filter::QueryFilter;
use crate::runtime::route::link_cache::LinkCache;
use crate::runtime::route::{MoveTester, Traveller};

/// A link between two regions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::runtime::route) struct Border {
    /// The region at the other end.
    pub region: usize,
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
}

#[derive(Default)]
struct Region {
    nodes: Vec<NodeId>,
    exits: Vec<Border>,
    entries: Vec<Border>,
}

pub(in crate::runtime::route) struct Regions {
    traveller: Traveller,
    /// The state of the world that the regions are valid for.
    stamp: u64,
    live_triggers: Vec<u32>,
    region_of: Vec<usize>,
    regions: Vec<Region>,
    /// Cached spatial indexes and nearest misses, by sets of regions.
    trees: HashMap<Vec<usize>, Arc<EndpointTree>>,
    misses: HashMap<[Vec<usize>; 2], Option<NearMiss>>,
    /// The total size of both caches.
    kept: usize,
}

impl Regions {
    pub fn new(tester: &mut MoveTester<'_>, cache: &mut LinkCache) -> Regions {
        let (mut free, mut others) = (DiGraph::<(), ()>::new(), Vec::new());
        let graph = tester.filter().graph;
        for _ in graph.node_ids() {
            free.add_node(());
        }
        for from in graph.node_ids() {
            for (to, hop) in cache.hops_from(tester, from) {
                if hop.gates.is_empty() && hop.away.is_empty() {
                    free.add_edge(from.0.into(), to.0.into(), ());
                } else {
                    others.push((from.index(), to.index(), hop.gates, hop.away));
                }
            }
        }
        let (mut region_of, mut regions) = (vec![0; free.node_count()], Vec::new());
        for members in kosaraju_scc(&free) {
            for node in &members {
                region_of[node.index()] = regions.len();
            }
            let nodes = members.into_iter().map(|node| NodeId(node.index() as u32)).collect();
            regions.push(Region { nodes, ..Region::default() });
        }
        let edges = free.raw_edges().iter();
        let ungated = edges.map(|edge| (edge.source().index(), edge.target().index(), Gates::new(), Gates::new()));
        let between =
            ungated.chain(others).map(|(from, to, gates, away)| (region_of[from], region_of[to], gates, away));
        for (from, to, gates, away) in BTreeSet::from_iter(between.filter(|(from, to, ..)| from != to)) {
            regions[to].entries.push(Border { region: from, gates: gates.clone(), away: away.clone() });
            regions[from].exits.push(Border { region: to, gates, away });
        }
        let (trees, misses, kept) = Default::default();
        let (traveller, stamp) = (without_keys(tester.filter()), tester.filter().view.world.changes.stamp());
        Regions {
            traveller,
            stamp,
            live_triggers: tester.filter().live_triggers.to_vec(),
            region_of,
            regions,
            trees,
            misses,
            kept,
        }
    }

    pub(super) fn is_valid_for(&self, filter: &QueryFilter<'_>) -> bool {
        *self.live_triggers == *filter.live_triggers
            && self.stamp == filter.view.world.changes.stamp()
            && self.traveller == without_keys(filter)
    }

    pub fn of(&self, node: NodeId) -> usize {
        self.region_of[node.index()]
    }

    pub fn count(&self) -> usize {
        self.regions.len()
    }

    #[cfg(feature = "compile")]
    pub fn nodes(&self, region: usize) -> &[NodeId] {
        &self.regions[region].nodes
    }

    pub fn exits(&self, region: usize) -> &[Border] {
        &self.regions[region].exits
    }

    pub fn entries(&self, region: usize) -> &[Border] {
        &self.regions[region].entries
    }

    /// The regions in `pending` and all that `borders` leads to, through gates that admit the traveller. Sorted.
    pub(super) fn reachable(
        &self,
        filter: &QueryFilter<'_>,
        mut pending: Vec<usize>,
        borders: fn(&Regions, usize) -> &[Border],
    ) -> Vec<usize> {
        let mut reached = BTreeSet::new();
        while let Some(region) = pending.pop() {
            if reached.insert(region) {
                let is_open = |border: &&Border| filter.gate_costs(&border.gates, &border.away).is_some();
                pending.extend(borders(self, region).iter().filter(is_open).map(|border| border.region));
            }
        }
        Vec::from_iter(reached)
    }

    /// The nearest miss from the start's regions to the goal's. An end with no region is compared with every node.
    pub(super) fn nearest_miss(
        &mut self,
        filter: &QueryFilter<'_>,
        sides: [Vec<usize>; 2],
        ends: [Endpoint; 2],
    ) -> Option<NearMiss> {
        if self.kept > 8 * self.region_of.len() {
            (self.trees, self.misses, self.kept) = Default::default();
        }
        if let Some(&known) = self.misses.get(&sides) {
            return known;
        }
        let has_isolated_end = sides.iter().any(Vec::is_empty);
        let [sources, targets] = [0, 1].map(|side| match &sides[side][..] {
            [] => Arc::new(EndpointTree::new([ends[side]])),
            regions => self.tree(filter, if has_isolated_end { &[] } else { regions }),
        });
        let miss = Explainer::new(filter.graph, filter.hull_id).nearest_miss_between(&sources, &targets);
        if !has_isolated_end {
            self.kept += sides[0].len() + sides[1].len();
            self.misses.insert(sides, miss);
        }
        miss
    }

    /// A spatial index of the nodes in the regions. An empty list means all regions.
    fn tree(&mut self, filter: &QueryFilter<'_>, regions: &[usize]) -> Arc<EndpointTree> {
        let build = || {
            let mut nodes = Vec::from_iter(regions.iter().flat_map(|&region| &self.regions[region].nodes).copied());
            if regions.is_empty() {
                nodes.extend(filter.graph.node_ids());
            }
            self.kept += nodes.len();
            Arc::new(EndpointTree::new(nodes.into_iter().filter_map(|node| filter.endpoint(node))))
        };
        self.trees.entry(regions.to_vec()).or_insert_with(build).clone()
    }
}

/// Keys affect only gates, so the regions do not depend on them.
fn without_keys(filter: &QueryFilter<'_>) -> Traveller {
    Traveller { keys: Vec::new(), ..filter.traveller.clone() }
}
