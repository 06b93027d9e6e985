//! Crossing a cell of the hierarchy in one stride, where nothing in the world makes its ways untrue.
//!
//! Each cell keeps its exits' costs side by side and queues only the best of them. So entering it costs one pass over
//! a row of numbers, and not a place in the search's queue for every exit.

use glam::Vec4;

use super::generation_array::GenerationArray;
use super::heuristic::Heuristic;
use super::joins::Joins;
use super::trip::Trip;
use crate::runtime::graph::{Cluster, Hierarchy, NodeId};

/// Four exits of one cell.
#[derive(Clone, Copy)]
struct Exits {
    cost: Vec4,
    /// The estimate from each to the goal; infinite once the search has taken it.
    estimate: Vec4,
    /// The index of the entry that each cost is by way of.
    entry: Vec4,
}

/// A cell that the search has entered.
struct Entered {
    cluster: usize,
    exits: std::ops::Range<usize>,
    /// The least cost plus estimate of the exits not yet taken.
    least: f32,
}

/// A way through a cell.
pub(super) struct Stride {
    pub from: NodeId,
    pub exit: u16,
    pub to: NodeId,
    pub cost: f32,
}

#[derive(Default)]
pub(super) struct Cells {
    /// For each cell that has been judged, its index among those entered; `None` if it must be searched link by link.
    judged: GenerationArray<Option<u32>>,
    entered: Vec<Entered>,
    exits: Vec<Exits>,
}

impl Cells {
    pub fn begin(&mut self, hierarchy: &Hierarchy, goals: &Joins) {
        self.judged.reset(hierarchy.clusters.len());
        self.entered.clear();
        self.exits.clear();
        // Ways lead only to exits, and would pass the goal by.
        (0..goals.len()).for_each(|goal| self.judged.set(hierarchy.cluster_of(goals.node(goal)), None));
    }

    /// Offers every way from the node, unless its links must be taken one by one. Gives the cell's index among those
    /// entered, and the total of its best exit if that has fallen.
    pub fn enter(
        &mut self,
        trip: &Trip<'_>,
        hierarchy: &Hierarchy,
        (node, cost): (NodeId, f32),
        heuristic: &Heuristic,
    ) -> Option<(u32, Option<f32>)> {
        let (entry, at) = (hierarchy.entry(node)?, hierarchy.cluster_of(node));
        let cluster = &hierarchy.clusters[at];
        let index = self.judged.get(at).unwrap_or_else(|| {
            let index = trip.is_as_compiled(cluster).then(|| self.add(at, cluster, heuristic));
            self.judged.set(at, index);
            index
        })?;
        let (entered, mut least) = (&mut self.entered[index as usize], Vec4::INFINITY);
        for (exits, across) in self.exits[entered.exits.clone()].iter_mut().zip(cluster.costs_from(entry)) {
            let offer = across + cost;
            exits.entry = Vec4::select(offer.cmplt(exits.cost), Vec4::splat(entry as f32), exits.entry);
            exits.cost = exits.cost.min(offer);
            least = least.min(exits.cost + exits.estimate);
        }
        let before = std::mem::replace(&mut entered.least, least.min_element());
        Some((index, (entered.least < before).then_some(entered.least)))
    }

    /// Takes the cell's best exit, if `total` is still its total. Also gives that of the next best.
    pub fn leave(&mut self, hierarchy: &Hierarchy, index: u32, total: f32) -> Option<(Stride, f32)> {
        let entered = Some(&mut self.entered[index as usize]).filter(|entered| entered.least == total)?;
        let (all, cluster) = (&mut self.exits[entered.exits.clone()], &hierarchy.clusters[entered.cluster]);
        let best = |exits: &Exits| (exits.cost + exits.estimate).cmpeq(Vec4::splat(total)).bitmask();
        let group = all.iter().position(|exits| best(exits) != 0)?;
        let lane = best(&all[group]).trailing_zeros() as usize;
        all[group].estimate[lane] = f32::INFINITY;
        let (from, exit) = (cluster.entries[all[group].entry[lane] as usize], 4 * group + lane);
        let stride = Stride { from, exit: exit as u16, to: cluster.exits[exit], cost: all[group].cost[lane] };
        entered.least =
            all.iter().map(|exits| exits.cost + exits.estimate).fold(Vec4::INFINITY, Vec4::min).min_element();
        Some((stride, entered.least))
    }

    fn add(&mut self, at: usize, cluster: &Cluster, heuristic: &Heuristic) -> u32 {
        let first = self.exits.len();
        let exits = |four| Exits { cost: Vec4::INFINITY, estimate: heuristic.estimate_four(four), entry: Vec4::ZERO };
        self.exits.extend(cluster.heuristics.iter().map(exits));
        self.entered.push(Entered { cluster: at, exits: first..self.exits.len(), least: f32::INFINITY });
        self.entered.len() as u32 - 1
    }
}

impl Trip<'_> {
    /// Whether the traveller may take every link in the cell's ways, at the cost that it was compiled with.
    fn is_as_compiled(&self, cluster: &Cluster) -> bool {
        let is_usual = |by| self.moves.contains(by) && self.traveller.costs.moves.get(&by).is_none_or(|&by| by == 1.0);
        cluster.moves.iter().all(is_usual) && (!self.is_live() || self.modifiers_near(cluster.bounds).is_empty())
    }
}
