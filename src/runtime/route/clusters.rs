//! Crosses a cluster of the hierarchy by its precomputed costs, when no blocker or cost affects it.
//!
//! The costs of a cluster's exits are stored together, and only the best exit is queued. Entering a cluster therefore
//! takes one pass over a row of numbers, instead of one queue entry per exit.

use glam::Vec4;

use super::cost::CostModel;
use super::generation_array::GenerationArray;
use super::heuristic::Heuristic;
use super::joins::Joins;
use super::modifiers::any_near;
use crate::runtime::graph::{Cluster, Hierarchy, NodeId};

/// Four exits of one cluster.
#[derive(Clone, Copy)]
struct ExitGroup {
    cost: Vec4,
    /// The estimate from each exit to the goal. It is infinite once the search has taken that exit.
    estimate: Vec4,
    /// The index of the entry that gave each cost.
    entry: Vec4,
}

struct EnteredCluster {
    cluster: usize,
    exits: std::ops::Range<usize>,
    /// The lowest cost plus estimate of the exits not yet taken.
    min_total: f32,
}

/// A path across a cluster. Its cost is counted from the start of the search.
pub(super) struct ClusterPath {
    pub from: NodeId,
    pub exit: u16,
    pub to: NodeId,
    pub cost: f32,
}

#[derive(Default)]
pub(super) struct ClusterSearch {
    /// For each cluster seen so far, its index in `entered`. `None` if it must be searched link by link.
    slots: GenerationArray<Option<u32>>,
    entered: Vec<EnteredCluster>,
    exits: Vec<ExitGroup>,
}

impl ClusterSearch {
    pub fn begin(&mut self, hierarchy: &Hierarchy, goals: &Joins) {
        self.slots.reset(hierarchy.clusters.len());
        self.entered.clear();
        self.exits.clear();
        // The stored paths lead only to exits, so they would skip a goal inside the cluster.
        for goal in 0..goals.len() {
            self.slots.set(hierarchy.cluster_of(goals.node(goal)), None);
        }
    }

    /// Relaxes every exit from an entry node. Returns `None` if the node must be expanded link by link. Otherwise
    /// returns the cluster's index in `entered`, and its best exit's total if that has improved, or else infinity.
    pub fn enter(
        &mut self,
        costs: &CostModel<'_>,
        hierarchy: &Hierarchy,
        node: NodeId,
        cost: f32,
        heuristic: &Heuristic,
    ) -> Option<(u32, f32)> {
        let (entry, at) = (hierarchy.entry(node)?, hierarchy.cluster_of(node));
        let cluster = &hierarchy.clusters[at];
        let index = self.slots.get(at).unwrap_or_else(|| {
            let index = is_as_compiled(costs, cluster).then(|| self.add(at, cluster, heuristic));
            self.slots.set(at, index);
            index
        })?;
        let (entered, mut min_total) = (&mut self.entered[index as usize], Vec4::INFINITY);
        for (exits, crossing_cost) in self.exits[entered.exits.clone()].iter_mut().zip(cluster.costs_from(entry)) {
            let candidate = crossing_cost + cost;
            exits.entry = Vec4::select(candidate.cmplt(exits.cost), Vec4::splat(entry as f32), exits.entry);
            exits.cost = exits.cost.min(candidate);
            min_total = min_total.min(exits.cost + exits.estimate);
        }
        let before = std::mem::replace(&mut entered.min_total, min_total.min_element());
        Some((index, if entered.min_total < before { entered.min_total } else { f32::INFINITY }))
    }

    /// Takes the cluster's best exit, and returns it with the total of the next best. `None` if `total` is out of date.
    pub fn leave(&mut self, hierarchy: &Hierarchy, index: u32, total: f32) -> Option<(ClusterPath, f32)> {
        let entered = Some(&mut self.entered[index as usize]).filter(|entered| entered.min_total == total)?;
        let (all, cluster) = (&mut self.exits[entered.exits.clone()], &hierarchy.clusters[entered.cluster]);
        let best = |exits: &ExitGroup| (exits.cost + exits.estimate).cmpeq(Vec4::splat(total)).bitmask();
        let group = all.iter().position(|exits| best(exits) != 0)?;
        let lane = best(&all[group]).trailing_zeros() as usize;
        all[group].estimate[lane] = f32::INFINITY;
        let (from, exit) = (cluster.entries[all[group].entry[lane] as usize], 4 * group + lane);
        let path = ClusterPath { from, exit: exit as u16, to: cluster.exits[exit], cost: all[group].cost[lane] };
        entered.min_total =
            all.iter().map(|exits| exits.cost + exits.estimate).fold(Vec4::INFINITY, Vec4::min).min_element();
        Some((path, entered.min_total))
    }

    fn add(&mut self, at: usize, cluster: &Cluster, heuristic: &Heuristic) -> u32 {
        let first = self.exits.len();
        let estimates = cluster.heuristics.iter().map(|exits| heuristic.estimate_four(exits));
        self.exits.extend(estimates.map(|estimate| ExitGroup { cost: Vec4::INFINITY, estimate, entry: Vec4::ZERO }));
        self.entered.push(EnteredCluster { cluster: at, exits: first..self.exits.len(), min_total: f32::INFINITY });
        self.entered.len() as u32 - 1
    }
}

/// Whether the traveller may take every link on the cluster's paths, at its compiled cost.
fn is_as_compiled(costs: &CostModel<'_>, cluster: &Cluster) -> bool {
    let (filter, factors) = (&costs.filter, &costs.filter.traveller.costs.moves);
    cluster.moves.iter().all(|by| filter.moves.contains(by) && factors.get(&by).is_none_or(|&factor| factor == 1.0))
        && (!costs.alters_links() || !any_near(filter, cluster.bounds))
}
