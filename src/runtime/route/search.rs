//! A* over a hull's links, with the joins at both ends chosen by the same search.
//!
//! A join enters the queue unprobed, at the least that it could cost, and is probed when it reaches the front.
//! So the route is the cheapest over every node in range of either end, and few of those are ever probed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use glam::Vec3;

use super::clusters::{Cells, Stride};
use super::generation_array::GenerationArray;
use super::heuristic::Heuristic;
use super::joins::Joins;
use super::trip::{Halt, Hop, Step, Trip};
use crate::runtime::graph::{Edge, IndexedLinks, NodeId};

/// At equal estimates, the earlier variants go first, since they are nearer to an answer.
#[derive(Clone, Copy)]
enum Task {
    Arrive(u32),
    ProbeGoal(u32),
    Expand(NodeId),
    LeaveCell(u32),
    ProbeStart(u32),
}

/// A task with its estimate, in one word that sorts as they do. Estimates are never negative, so their bits do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    const INDEX_BITS: u32 = 29;

    fn new(total: f32, task: Task) -> Entry {
        let (kind, index) = match task {
            Task::Arrive(index) => (0, index),
            Task::ProbeGoal(index) => (1, index),
            Task::Expand(node) => (2, node.0),
            Task::LeaveCell(index) => (3, index),
            Task::ProbeStart(index) => (4, index),
        };
        Entry(u64::from(total.abs().to_bits()) << 32 | u64::from(kind << Entry::INDEX_BITS | index))
    }

    fn total(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn task(self) -> Task {
        let index = self.0 as u32 & ((1 << Entry::INDEX_BITS) - 1);
        match self.0 as u32 >> Entry::INDEX_BITS {
            0 => Task::Arrive(index),
            1 => Task::ProbeGoal(index),
            2 => Task::Expand(NodeId(index)),
            3 => Task::LeaveCell(index),
            _ => Task::ProbeStart(index),
        }
    }
}

#[derive(Clone, Copy)]
enum Via {
    Start(u32),
    Link(NodeId),
    /// From that entry of a cell, by its way to that exit.
    Cluster(NodeId, u16),
}

impl Default for Via {
    fn default() -> Via {
        Via::Start(0)
    }
}

#[derive(Clone, Copy, Default)]
struct Visit {
    cost: f32,
    estimate: f32,
    via: Via,
    expanded: bool,
}

#[derive(Default)]
pub(super) struct Search {
    queue: BinaryHeap<Reverse<Entry>>,
    visits: GenerationArray<Visit>,
    goal_join: GenerationArray<u32>,
    heuristic: Heuristic,
    /// Whether it may cross cells. A flood must see every node.
    strides: bool,
    clusters: Cells,
    /// The reached node that is nearest the target so far, with its distance.
    closest: Option<(f32, NodeId)>,
    /// Whether a link that it followed before a pause was gone when it traced its way back.
    pub is_invalidated: bool,
}

impl Search {
    /// Starts a search for the goal.
    pub fn aim(&mut self, trip: &Trip<'_>, starts: &Joins, goals: &Joins, slack: f32) {
        self.begin(trip.graph.indexed(trip.hull), starts, Heuristic::new(trip, starts.end(), goals, slack));
        (0..goals.len()).for_each(|index| self.goal_join.set(goals.node(index).index(), index as u32));
        if let Some(hierarchy) = trip.graph.indexed(trip.hull).hierarchy() {
            self.strides = true;
            self.clusters.begin(hierarchy, goals);
        }
    }

    /// Starts a flood.
    pub fn spread(&mut self, trip: &Trip<'_>, starts: &Joins) {
        self.begin(trip.graph.indexed(trip.hull), starts, Heuristic::default());
    }

    /// Leaves it nothing to find.
    pub fn abandon(&mut self) {
        self.queue.clear();
    }

    /// Goes on with the search that was aimed, to the cheapest way from the start to the goal.
    pub fn cheapest(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        goals: &mut Joins,
    ) -> Result<Option<Vec<Step>>, Halt> {
        trip.prepare_live_links();
        while let Some(entry) = self.next_entry(trip)? {
            match entry.task() {
                Task::ProbeStart(index) => self.probe_start(trip, starts, index)?,
                Task::LeaveCell(index) => self.leave_cell(trip.graph.indexed(trip.hull), index, entry.total()),
                Task::Expand(node) => {
                    if let Some(cost) = self.expand(trip, node)?
                        && let Some(index) = self.goal_join.get(node.index())
                        && let Some(last) = goals.least_cost(index as usize)
                    {
                        self.push(cost + last, Task::ProbeGoal(index));
                    }
                }
                Task::ProbeGoal(index) => {
                    if let Some(last) = goals.cost(trip, index as usize)? {
                        self.push(self.visit(goals.node(index as usize)).cost + last, Task::Arrive(index));
                    }
                }
                Task::Arrive(index) => {
                    let Some(mut steps) = self.steps_to(trip, starts, goals.node(index as usize)) else { break };
                    let last = goals.hop(index as usize).filter(|hop| hop.cost > 0.0 || steps.is_empty());
                    match last.map(|hop| Step { to: goals.end(), hop: hop.clone() }) {
                        Some(step) if step.hop.steps.is_some() => steps.extend(step.unfolded()),
                        step => steps.extend(step),
                    }
                    return Ok(Some(steps));
                }
            }
        }
        Ok(None)
    }

    /// Goes on with the flood, to the cheapest way to the reachable node nearest `target`.
    pub fn closest(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        target: Vec3,
    ) -> Result<Option<Vec<Step>>, Halt> {
        let (poses, mut closest) = (&trip.hull_links.poses, self.closest);
        let flooded = self.flood(trip, starts, |_, node, _| {
            let distance = poses[node.index()].map_or(f32::INFINITY, |pose| pose.at.distance(target));
            if closest.is_none_or(|(least, _)| distance < least) {
                closest = Some((distance, node));
            }
            ControlFlow::Continue(())
        });
        self.closest = closest;
        flooded.map(|()| closest.and_then(|(_, node)| self.steps_to(trip, starts, node)))
    }

    /// Goes on with the flood. Reports each reachable node with its cost, cheapest first, until told to stop.
    pub fn flood(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        mut reached: impl FnMut(&Trip<'_>, NodeId, f32) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        trip.prepare_live_links();
        // One who starts in a ban may pass nodes in it on the way out, but may not stop at them.
        let starts_in_ban = trip.is_in_ban(starts.end().pose);
        while let Some(entry) = self.next_entry(trip)? {
            match entry.task() {
                Task::ProbeStart(index) => self.probe_start(trip, starts, index)?,
                Task::Expand(node) => {
                    if let Some(cost) = self.expand(trip, node)?
                        && !(starts_in_ban
                            && trip.hull_links.poses[node.index()].is_some_and(|pose| trip.is_in_ban(pose)))
                        && reached(trip, node, cost).is_break()
                    {
                        break;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn begin(&mut self, indexed: IndexedLinks<'_>, starts: &Joins, heuristic: Heuristic) {
        (self.heuristic, self.closest, self.strides) = (heuristic, None, false);
        self.queue.clear();
        self.visits.reset(indexed.links.poses.len());
        self.goal_join.reset(indexed.links.poses.len());
        for index in 0..starts.len() {
            if let Some(cost) = starts.least_cost(index) {
                self.push(cost + heuristic.estimate(indexed, starts.node(index)), Task::ProbeStart(index as u32));
            }
        }
    }

    #[inline]
    fn next_entry(&mut self, trip: &Trip<'_>) -> Result<Option<Entry>, Halt> {
        trip.may_go_on().map(|()| self.queue.pop().map(|Reverse(entry)| entry))
    }

    #[inline]
    fn push(&mut self, total: f32, task: Task) {
        if total < f32::INFINITY {
            self.queue.push(Reverse(Entry::new(total, task)));
        }
    }

    fn visit(&self, node: NodeId) -> Visit {
        self.visits.get(node.index()).unwrap_or_default()
    }

    fn probe_start(&mut self, trip: &mut Trip<'_>, starts: &mut Joins, index: u32) -> Result<(), Halt> {
        let (node, least) = (starts.node(index as usize), starts.least_cost(index as usize));
        let bettered = self.visits.get(node.index()).is_some_and(|visit| visit.expanded || Some(visit.cost) <= least);
        if !bettered && let Some(cost) = starts.cost(trip, index as usize)? {
            self.reach(trip.graph.indexed(trip.hull), node, cost, Via::Start(index));
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, indexed: IndexedLinks<'_>, node: NodeId, cost: f32, via: Via) {
        let estimate = match self.visits.get(node.index()) {
            Some(known) if known.expanded || known.cost <= cost => return,
            Some(known) => known.estimate,
            None => self.heuristic.estimate(indexed, node),
        };
        self.visits.set(node.index(), Visit { cost, estimate, via, expanded: false });
        self.push(cost + estimate, Task::Expand(node));
    }

    /// Follows the node's links and gives its cost, unless that is already done.
    fn expand(&mut self, trip: &mut Trip<'_>, from: NodeId) -> Result<Option<f32>, Halt> {
        let (visit, indexed) = (self.visit(from), trip.graph.indexed(trip.hull));
        if visit.expanded {
            return Ok(None);
        }
        trip.spend()?;
        self.visits.set(from.index(), Visit { expanded: true, ..visit });
        let hierarchy = indexed.hierarchy().filter(|_| self.strides);
        if let Some((cluster, least)) =
            hierarchy.and_then(|all| self.clusters.enter(trip, all, (from, visit.cost), &self.heuristic))
        {
            least.into_iter().for_each(|least| self.push(least, Task::LeaveCell(cluster)));
        } else if trip.is_live() {
            trip.ensure_cached(from);
            trip.scratch
                .live
                .known(from)
                .each_usable(trip, |_, to, cost| self.reach(indexed, to, visit.cost + cost, Via::Link(from)));
        } else {
            for link in indexed.links.edges_from(from) {
                if let Some(cost) = trip.link_cost(link) {
                    self.reach(indexed, link.to, visit.cost + cost, Via::Link(from));
                }
            }
        }
        Ok(Some(visit.cost))
    }

    fn leave_cell(&mut self, indexed: IndexedLinks<'_>, cluster: u32, total: f32) {
        let left = indexed.hierarchy().and_then(|hierarchy| self.clusters.leave(hierarchy, cluster, total));
        if let Some((Stride { from, exit, to, cost }, next)) = left {
            self.reach(indexed, to, cost, Via::Cluster(from, exit));
            self.push(next, Task::LeaveCell(cluster));
        }
    }

    /// The way by which a node was reached.
    pub fn steps_to(&mut self, trip: &mut Trip<'_>, starts: &Joins, last: NodeId) -> Option<Vec<Step>> {
        let mut steps = std::mem::take(&mut trip.scratch.spare.steps);
        let mut node = Some(last);
        while let Some(here) = node {
            let (hop, before) = match self.visit(here).via {
                Via::Cluster(from, exit) => {
                    let (first, way) = (
                        steps.len(),
                        trip.graph.indexed(trip.hull).hierarchy()?.path(trip.hull_links, from, exit.into()),
                    );
                    let step = |edge: &Edge| {
                        Some(Step { to: trip.graph.endpoint(edge.to, trip.hull)?, hop: trip.link_hop(edge) })
                    };
                    steps.extend(way.filter_map(step));
                    steps[first..].reverse();
                    node = Some(from);
                    continue;
                }
                Via::Link(from) => (cheapest_link(trip, from, here), Some(from)),
                // A position right on its node needs no leg to get there.
                Via::Start(index) => (starts.hop(index as usize).filter(|hop| hop.cost > 0.0).cloned(), None),
            };
            if hop.is_none() && before.is_some() {
                self.is_invalidated = true;
                return None;
            }
            match hop.zip(trip.graph.endpoint(here, trip.hull)).map(|(hop, to)| Step { to, hop }) {
                Some(step) if step.hop.steps.is_some() => steps.extend(step.unfolded().into_iter().rev()),
                step => steps.extend(step),
            }
            node = before;
        }
        steps.reverse();
        Some(steps)
    }
}

fn cheapest_link(trip: &mut Trip<'_>, from: NodeId, to: NodeId) -> Option<Hop> {
    if trip.is_live() {
        trip.ensure_cached(from);
        let (known, mut cheapest) = (trip.scratch.live.known(from), None);
        known.each_usable(trip, |index, leads_to, cost| {
            if leads_to == to && cheapest.is_none_or(|(least, _)| cost < least) {
                cheapest = Some((cost, index));
            }
        });
        return cheapest.map(|(_, index)| known.hop(index));
    }
    let links = trip.hull_links.edges_from(from).iter().filter(|link| link.to == to);
    let usable = links.filter_map(|link| Some((trip.link_cost(link)?.to_bits(), link)));
    usable.min_by_key(|(cost, _)| *cost).map(|(_, link)| trip.link_hop(link))
}
