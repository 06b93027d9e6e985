//! One traveller's graph, shrunk to its regions: sets of nodes that all reach each other with no gate.
//!
//! Unlike a hull's zones they allow for the traveller's moves and bans, and for blockers. They hold whatever the gates'
//! states are, so one set serves any number of failed requests.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::runtime::explain::{EndpointTree, Explainer, NearMiss};
use crate::runtime::graph::{Endpoint, Gates, NodeId};
use crate::runtime::route::Traveller;
use crate::runtime::route::trip::Trip;

/// A link between two regions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Border {
    /// The one at its other end.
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
    /// The state of the world that they hold for.
    stamp: u64,
    region_of: Vec<usize>,
    regions: Vec<Region>,
    /// The nodes of some sets of regions, and how many entries those trees and the misses hold in all.
    trees: HashMap<Vec<usize>, Arc<EndpointTree>>,
    misses: HashMap<[Vec<usize>; 2], Option<NearMiss>>,
    kept: usize,
}

impl Regions {
    pub(super) fn new(trip: &mut Trip<'_>) -> Regions {
        let (mut free, mut others) = (DiGraph::<(), ()>::new(), Vec::new());
        trip.graph.node_ids().for_each(|_| _ = free.add_node(()));
        for from in trip.graph.node_ids() {
            for (to, hop) in trip.hops_from(from) {
                if hop.gates.is_empty() && hop.away.is_empty() {
                    free.add_edge(from.0.into(), to.0.into(), ());
                } else {
                    others.push((from.index(), to.index(), hop.gates, hop.away));
                }
            }
        }
        let (mut region_of, mut regions) = (vec![0; free.node_count()], Vec::new());
        for members in kosaraju_scc(&free) {
            members.iter().for_each(|node| region_of[node.index()] = regions.len());
            let nodes = members.into_iter().map(|node| NodeId(node.index() as u32)).collect();
            regions.push(Region { nodes, ..Region::default() });
        }
        let ungated = free
            .raw_edges()
            .iter()
            .map(|edge| (edge.source().index(), edge.target().index(), Gates::new(), Gates::new()));
        let between =
            ungated.chain(others).map(|(from, to, gates, away)| (region_of[from], region_of[to], gates, away));
        for (from, to, gates, away) in BTreeSet::from_iter(between.filter(|(from, to, ..)| from != to)) {
            regions[to].entries.push(Border { region: from, gates: gates.clone(), away: away.clone() });
            regions[from].exits.push(Border { region: to, gates, away });
        }
        let (trees, misses, kept) = Default::default();
        let (traveller, stamp) = (without_keys(trip), trip.view.world.changes.stamp());
        Regions { traveller, stamp, region_of, regions, trees, misses, kept }
    }

    pub(super) fn hold_for(&self, trip: &Trip<'_>) -> bool {
        self.stamp == trip.view.world.changes.stamp() && self.traveller == without_keys(trip)
    }

    pub(super) fn of(&self, node: NodeId) -> usize {
        self.region_of[node.index()]
    }

    pub(super) fn exits(&self, region: usize) -> &[Border] {
        &self.regions[region].exits
    }

    pub(super) fn entries(&self, region: usize) -> &[Border] {
        &self.regions[region].entries
    }

    /// In order, these regions and all that the borders lead to, through the gates that admit the traveller.
    pub(super) fn flood(
        &self,
        trip: &Trip<'_>,
        mut pending: Vec<usize>,
        borders: fn(&Regions, usize) -> &[Border],
    ) -> Vec<usize> {
        let mut reached = BTreeSet::new();
        while let Some(region) = pending.pop() {
            if reached.insert(region) {
                let open = borders(self, region)
                    .iter()
                    .filter(|border| trip.gate_costs(&border.gates, &border.away).is_some());
                pending.extend(open.map(|border| border.region));
            }
        }
        Vec::from_iter(reached)
    }

    /// From the start's regions to the goal's. An end that has none has missed every node, not only the other end's.
    pub(super) fn nearest_miss(
        &mut self,
        trip: &mut Trip<'_>,
        sides: [Vec<usize>; 2],
        ends: [Endpoint; 2],
    ) -> Option<NearMiss> {
        if self.kept > 8 * self.region_of.len() {
            (self.trees, self.misses, self.kept) = Default::default();
        }
        if let Some(&known) = self.misses.get(&sides) {
            return known;
        }
        let strays = sides.iter().any(Vec::is_empty);
        let [sources, targets] = [0, 1].map(|side| match &sides[side][..] {
            [] => Arc::new(EndpointTree::new([ends[side]])),
            regions => self.tree(trip, if strays { &[] } else { regions }),
        });
        let miss = Explainer::new(trip.graph, trip.hull).nearest_miss_between(&sources, &targets);
        if !strays {
            self.kept += sides[0].len() + sides[1].len();
            self.misses.insert(sides, miss);
        }
        miss
    }

    /// No regions stand for them all.
    fn tree(&mut self, trip: &Trip<'_>, regions: &[usize]) -> Arc<EndpointTree> {
        let build = || {
            let mut nodes = Vec::from_iter(regions.iter().flat_map(|&region| &self.regions[region].nodes).copied());
            nodes.extend(trip.graph.node_ids().take(if regions.is_empty() { usize::MAX } else { 0 }));
            self.kept += nodes.len();
            Arc::new(EndpointTree::new(nodes.into_iter().filter_map(|node| trip.graph.endpoint(node, trip.hull))))
        };
        self.trees.entry(regions.to_vec()).or_insert_with(build).clone()
    }
}

/// Keys bear only on gates.
fn without_keys(trip: &Trip<'_>) -> Traveller {
    let mut traveller = trip.traveller.clone();
    traveller.keys.clear();
    traveller
}
