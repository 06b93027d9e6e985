//! Searches a hull's links by A* or Dijkstra. The same search chooses the joins at both ends.
//!
//! A join enters the queue unprobed, at a lower bound on its cost, and is probed when it reaches the front.
//! The route is therefore the cheapest over all nodes in range of either end, though few joins are probed.
//!
//! A link that blockers or costs may have changed is deferred in the same way. The nodes are expanded in the same
//! order, and get the same parents, whichever links the cache has already tested.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use glam::Vec3;

use super::budget::{Halt, WorkBudget};
use super::clusters::{ClusterPath, ClusterSearch};
use super::cost::CostModel;
use super::deferred::DeferredLinks;
use super::filter::QueryFilter;
use super::generation_array::GenerationArray;
use super::heuristic::Heuristic;
use super::hop::{BufferPool, Hop, Step};
use super::joins::Joins;
use super::link_cache::LinkCache;
use super::node_links::LinkCost;
use super::tester::MoveTester;
use crate::runtime::graph::{Edge, IndexedLinks, NodeId};

/// A number is the index of a join or of an entered cluster. At equal totals the earlier variants go first, because
/// they are closer to finishing the search.
#[derive(Clone, Copy)]
enum Task {
    Arrive(u32),
    ProbeGoal(u32),
    Expand(NodeId),
    LeaveCluster(u32),
    ProbeStart(u32),
}

/// A task and its total (cost plus estimate) in one word. Totals are never negative, so their bits sort in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueueEntry(u64);

impl QueueEntry {
    const INDEX_BITS: u32 = 29;

    fn new(total: f32, task: Task) -> QueueEntry {
        let (kind, index) = match task {
            Task::Arrive(index) => (0, index),
            Task::ProbeGoal(index) => (1, index),
            Task::Expand(node) => (2, node.0),
            Task::LeaveCluster(index) => (3, index),
            Task::ProbeStart(index) => (4, index),
        };
        QueueEntry(u64::from(total.abs().to_bits()) << 32 | u64::from(kind << QueueEntry::INDEX_BITS | index))
    }

    fn total(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn task(self) -> Task {
        let index = self.0 as u32 & ((1 << QueueEntry::INDEX_BITS) - 1);
        match self.0 as u32 >> QueueEntry::INDEX_BITS {
            0 => Task::Arrive(index),
            1 => Task::ProbeGoal(index),
            2 => Task::Expand(NodeId(index)),
            3 => Task::LeaveCluster(index),
            _ => Task::ProbeStart(index),
        }
    }
}

/// How the search reached a node.
#[derive(Clone, Copy)]
enum Parent {
    Start(u32),
    Link(NodeId),
    /// Across a cluster, from this entry node to the exit with this index.
    Cluster(NodeId, u16),
}

impl Default for Parent {
    fn default() -> Parent {
        Parent::Start(0)
    }
}

#[derive(Clone, Copy, Default)]
struct NodeState {
    cost: f32,
    estimate: f32,
    parent: Parent,
    /// The number of links that were deferred before the parent's was reached, or `EXPANDED`. The earlier wins a tie.
    rank: u32,
}

const EXPANDED: u32 = u32::MAX;

impl NodeState {
    /// Whether a new way to the node, at this cost, is of no use.
    #[inline]
    fn beats(&self, cost: f32) -> bool {
        self.rank == EXPANDED || self.cost <= cost
    }
}

#[derive(Default)]
pub(super) struct Search {
    pub starts: Joins,
    pub goals: Joins,
    queue: BinaryHeap<Reverse<QueueEntry>>,
    states: GenerationArray<NodeState>,
    deferred: DeferredLinks,
    goal_join: GenerationArray<u32>,
    heuristic: Heuristic,
    /// Whether the search may skip across clusters. Dijkstra may not, because it must report every node.
    uses_hierarchy: bool,
    clusters: ClusterSearch,
    /// The reached node that is nearest the target so far, with its distance.
    closest: Option<(f32, NodeId)>,
    /// Whether the path uses a link that a world change removed during a pause.
    pub is_invalidated: bool,
}

impl Search {
    pub fn start_astar(&mut self, costs: &CostModel<'_>, slack: f32) {
        let indexed = costs.filter.indexed();
        self.begin(indexed, Heuristic::new(costs, self.starts.end(), &self.goals, slack));
        for index in 0..self.goals.len() {
            self.goal_join.set(self.goals.node(index).index(), index as u32);
        }
        if let Some(hierarchy) = indexed.hierarchy() {
            self.uses_hierarchy = true;
            self.clusters.begin(hierarchy, &self.goals);
        }
    }

    pub fn start_dijkstra(&mut self, filter: &QueryFilter<'_>) {
        self.begin(filter.indexed(), Heuristic::default());
    }

    /// Empties the queue, so that the search finds nothing.
    pub fn abandon(&mut self) {
        self.queue.clear();
    }

    /// Continues A*. Returns the cheapest path from the start to the goal.
    pub fn run_astar(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        cache: &mut LinkCache,
        pool: &mut BufferPool,
    ) -> Result<Option<Vec<Step>>, Halt> {
        cache.select(&tester.costs);
        while let Some(entry) = self.pop(budget)? {
            match entry.task() {
                Task::ProbeStart(index) => self.probe_start(tester, budget, index)?,
                Task::LeaveCluster(index) => self.leave_cluster(tester.filter().indexed(), index, entry.total()),
                Task::Expand(node) => {
                    if let Some(cost) = self.expand(tester, budget, cache, node)?
                        && let Some(index) = self.goal_join.get(node.index())
                        && let Some(last) = self.goals.min_cost(index as usize)
                    {
                        self.push(cost + last, Task::ProbeGoal(index));
                    }
                }
                Task::ProbeGoal(index) if self.goals.raise_bound(tester, budget, index as usize)? => {
                    let least = self.goals.min_cost(index as usize).unwrap_or(f32::INFINITY);
                    self.push(self.state(self.goals.node(index as usize)).cost + least, Task::ProbeGoal(index));
                }
                Task::ProbeGoal(index) => {
                    if let Some(last) = self.goals.cost(tester, budget, index as usize)? {
                        self.push(self.state(self.goals.node(index as usize)).cost + last, Task::Arrive(index));
                    } else if self.goals.are_all_refused() {
                        break;
                    }
                }
                Task::Arrive(index) => {
                    let Some(mut steps) = self.steps_to(tester, cache, pool, self.goals.node(index as usize)) else {
                        break;
                    };
                    if let Some(hop) = self.goals.hop(index as usize).filter(|hop| hop.cost > 0.0 || steps.is_empty()) {
                        steps = Step { to: self.goals.end(), hop: hop.clone() }.appended_to(steps);
                    }
                    return Ok(Some(steps));
                }
            }
        }
        Ok(None)
    }

    /// Continues Dijkstra to its end. Returns the reachable node that is nearest to `target`.
    pub fn find_closest(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        cache: &mut LinkCache,
        target: Vec3,
    ) -> Result<Option<NodeId>, Halt> {
        let mut closest = self.closest;
        let finished = self.run_dijkstra(tester, budget, cache, |filter, node, _| {
            let distance = filter.links.poses[node.index()].map_or(f32::INFINITY, |pose| pose.at.distance(target));
            if closest.is_none_or(|(least, _)| distance < least) {
                closest = Some((distance, node));
            }
            ControlFlow::Continue(())
        });
        self.closest = closest;
        finished.map(|()| closest.map(|(_, node)| node))
    }

    /// Continues Dijkstra. Calls `reached` with each reachable node and its cost, cheapest first, until it breaks.
    pub fn run_dijkstra(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        cache: &mut LinkCache,
        mut reached: impl FnMut(&QueryFilter<'_>, NodeId, f32) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        cache.select(&tester.costs);
        // A traveller that starts in a ban may pass nodes in it on the way out, but may not stop at them.
        let (starts_in_ban, poses) = (tester.costs.is_in_ban(self.starts.end().pose), &tester.filter().links.poses);
        while let Some(entry) = self.pop(budget)? {
            if let Task::ProbeStart(index) = entry.task() {
                self.probe_start(tester, budget, index)?;
            } else if let Task::Expand(node) = entry.task()
                && let Some(cost) = self.expand(tester, budget, cache, node)?
                && !(starts_in_ban && poses[node.index()].is_some_and(|pose| tester.costs.is_in_ban(pose)))
                && reached(tester.filter(), node, cost).is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn begin(&mut self, indexed: IndexedLinks<'_>, heuristic: Heuristic) {
        (self.heuristic, self.closest, self.uses_hierarchy) = (heuristic, None, false);
        self.queue.clear();
        self.states.reset(indexed.links.poses.len());
        self.deferred.reset(indexed.links.poses.len());
        self.goal_join.reset(indexed.links.poses.len());
        (0..self.starts.len()).for_each(|index| self.queue_start(indexed, index));
    }

    #[inline]
    fn queue_start(&mut self, indexed: IndexedLinks<'_>, index: usize) {
        if let Some(cost) = self.starts.min_cost(index) {
            self.push(cost + self.heuristic.estimate(indexed, self.starts.node(index)), Task::ProbeStart(index as u32));
        }
    }

    #[inline]
    fn pop(&mut self, budget: &WorkBudget) -> Result<Option<QueueEntry>, Halt> {
        budget.check_pause().map(|()| self.queue.pop().map(|Reverse(entry)| entry))
    }

    #[inline]
    fn push(&mut self, total: f32, task: Task) {
        if total < f32::INFINITY {
            self.queue.push(Reverse(QueueEntry::new(total, task)));
        }
    }

    fn state(&self, node: NodeId) -> NodeState {
        self.states.get(node.index()).unwrap_or_default()
    }

    fn probe_start(&mut self, tester: &mut MoveTester<'_>, budget: &mut WorkBudget, index: u32) -> Result<(), Halt> {
        let (node, least) = (self.starts.node(index as usize), self.starts.min_cost(index as usize));
        let is_beaten = self.states.get(node.index()).zip(least).is_some_and(|(state, least)| state.beats(least));
        if is_beaten {
            return Ok(());
        }
        if self.starts.raise_bound(tester, budget, index as usize)? {
            self.queue_start(tester.filter().indexed(), index as usize);
        } else if let Some(cost) = self.starts.cost(tester, budget, index as usize)? {
            self.relax(tester.filter().indexed(), node, cost, Parent::Start(index));
        }
        Ok(())
    }

    #[inline]
    fn relax(&mut self, indexed: IndexedLinks<'_>, node: NodeId, cost: f32, parent: Parent) {
        let estimate = match self.states.get(node.index()) {
            Some(old) if old.beats(cost) => return,
            Some(old) => old.estimate,
            None => self.heuristic.estimate(indexed, node),
        };
        self.states.set(node.index(), NodeState { cost, estimate, parent, rank: self.deferred.len() });
        self.push(cost + estimate, Task::Expand(node));
    }

    /// Like `relax`, for an untested link and a lower bound on the cost.
    #[inline]
    fn defer(&mut self, indexed: IndexedLinks<'_>, from: NodeId, node: NodeId, min_cost: f32) {
        let estimate = match self.states.get(node.index()) {
            Some(old) if old.beats(min_cost) => return,
            Some(old) => old.estimate,
            None => {
                let estimate = self.heuristic.estimate(indexed, node);
                self.states.set(node.index(), NodeState { cost: f32::INFINITY, estimate, ..NodeState::default() });
                estimate
            }
        };
        if self.deferred.add(from, node, min_cost) {
            self.push(min_cost + estimate, Task::Expand(node));
        }
    }

    /// Tests the deferred links into a node for as long as it stays at the front of the queue. Returns whether it is
    /// still there at its final cost. If not, it is queued again.
    #[inline(never)]
    fn test_deferred(&mut self, tester: &mut MoveTester<'_>, cache: &mut LinkCache, node: NodeId) -> bool {
        loop {
            let state = self.state(node);
            let next = self.deferred.least(node).filter(|(_, link)| link.min_cost <= state.cost);
            let total = next.map_or(state.cost, |(_, link)| link.min_cost) + state.estimate;
            let entry = QueueEntry::new(total, Task::Expand(node));
            if total == f32::INFINITY || self.queue.peek().is_some_and(|&Reverse(front)| front < entry) {
                self.push(total, Task::Expand(node));
                return false;
            }
            let Some((rank, link)) = next else { return true };
            let so_far = self.state(link.from).cost;
            let tested = match cache.links_from(&tester.costs, link.from) {
                Some(links) => links.refine_cost(tester, node),
                // The world changed during a pause.
                None => LinkCost::Exact(
                    cheapest_edge(tester.filter(), link.from, node).map_or(f32::INFINITY, |(cost, _)| cost),
                ),
            };
            match tested {
                LinkCost::AtLeast(cost) => self.deferred.raise_least(node, so_far + cost),
                LinkCost::Exact(cost) => {
                    self.deferred.raise_least(node, f32::INFINITY);
                    if (so_far + cost, rank) < (state.cost, state.rank) {
                        let parent = Parent::Link(link.from);
                        self.states.set(node.index(), NodeState { cost: so_far + cost, parent, rank, ..state });
                    }
                }
            }
        }
    }

    /// Relaxes the node's links and returns its cost. Returns `None` if the node was already expanded, or has gone back
    /// into the queue.
    fn expand(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        cache: &mut LinkCache,
        from: NodeId,
    ) -> Result<Option<f32>, Halt> {
        if self.state(from).rank == EXPANDED || self.deferred.len() > 0 && !self.test_deferred(tester, cache, from) {
            return Ok(None);
        }
        let (state, indexed) = (self.state(from), tester.filter().indexed());
        budget.spend()?;
        self.states.set(from.index(), NodeState { rank: EXPANDED, ..state });
        if let Some(hierarchy) = indexed.hierarchy().filter(|_| self.uses_hierarchy)
            && let Some((cluster, total)) =
                self.clusters.enter(&tester.costs, hierarchy, from, state.cost, &self.heuristic)
        {
            self.push(total, Task::LeaveCluster(cluster));
        } else if let Some(links) = cache.links_from(&tester.costs, from) {
            links.each_cost(tester.filter(), |to, cost| match cost {
                LinkCost::Exact(cost) => self.relax(indexed, to, state.cost + cost, Parent::Link(from)),
                LinkCost::AtLeast(cost) => self.defer(indexed, from, to, state.cost + cost),
            });
        } else {
            for link in indexed.links.edges_from(from) {
                if let Some(cost) = tester.filter().link_cost(link) {
                    self.relax(indexed, link.to, state.cost + cost, Parent::Link(from));
                }
            }
        }
        Ok(Some(state.cost))
    }

    fn leave_cluster(&mut self, indexed: IndexedLinks<'_>, cluster: u32, total: f32) {
        let left = indexed.hierarchy().and_then(|hierarchy| self.clusters.leave(hierarchy, cluster, total));
        if let Some((ClusterPath { from, exit, to, cost }, next)) = left {
            self.relax(indexed, to, cost, Parent::Cluster(from, exit));
            self.push(next, Task::LeaveCluster(cluster));
        }
    }

    /// Builds the path from the start to a node that the search has reached.
    pub fn steps_to(
        &mut self,
        tester: &mut MoveTester<'_>,
        cache: &mut LinkCache,
        pool: &mut BufferPool,
        last: NodeId,
    ) -> Option<Vec<Step>> {
        let (mut steps, mut next) = (std::mem::take(&mut pool.steps), Some(last));
        while let Some(node) = next {
            let (first, filter) = (steps.len(), tester.filter());
            let (hop, parent) = match self.state(node).parent {
                Parent::Cluster(from, exit) => {
                    for edge in filter.indexed().hierarchy()?.path(filter.links, from, exit.into()) {
                        let hop = Hop::from_link(filter.links, edge);
                        steps.extend(filter.endpoint(edge.to).map(|to| Step { to, hop }));
                    }
                    (None, Some(from))
                }
                Parent::Link(from) => {
                    let hop = cheapest_link(tester, cache, from, node);
                    self.is_invalidated |= hop.is_none();
                    (Some(hop?), Some(from))
                }
                // A position exactly on its node needs no leg to get there.
                Parent::Start(index) => (self.starts.hop(index as usize).filter(|hop| hop.cost > 0.0).cloned(), None),
            };
            if let Some((hop, to)) = hop.zip(tester.filter().endpoint(node)) {
                steps = Step { to, hop }.appended_to(steps);
            }
            // The path is built backwards from its end.
            steps[first..].reverse();
            next = parent;
        }
        steps.reverse();
        Some(steps)
    }
}

fn cheapest_link(tester: &mut MoveTester<'_>, cache: &mut LinkCache, from: NodeId, to: NodeId) -> Option<Hop> {
    match cache.links_from(&tester.costs, from) {
        Some(links) => links.cheapest_hop(tester, to),
        None => cheapest_edge(tester.filter(), from, to).map(|(_, edge)| Hop::from_link(tester.filter().links, edge)),
    }
}

/// The cheapest compiled link between two nodes that the traveller can use, with its cost.
fn cheapest_edge<'a>(filter: &QueryFilter<'a>, from: NodeId, to: NodeId) -> Option<(f32, &'a Edge)> {
    let edges = filter.links.edges_from(from).iter().filter(|edge| edge.to == to);
    edges.filter_map(|edge| Some((filter.link_cost(edge)?, edge))).min_by_key(|(cost, _)| cost.to_bits())
}
