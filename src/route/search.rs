//! A* over a hull's links, with the joins at both ends chosen by the same search.
//!
//! A join enters the queue unprobed, at the least that it could cost, and is probed when it reaches the front.
//! So the route is the cheapest over every node in range of either end, and few of those are ever probed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use glam::Vec3;

use super::joins::Joins;
use super::marks::Marks;
use super::trip::{OverBudget, Step, Trip};
use crate::graph::{LANDMARKS, Landmarks, Layer, NodeId};

/// At equal estimates, the earlier variants go first, since they are nearer to an answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Arrive(u32),
    ProbeGoal(u32),
    Expand(NodeId),
    ProbeStart(u32),
}

#[derive(Clone, Copy)]
enum Via {
    Start(u32),
    /// `edge` indexes the layer's edges or, on a live trip, the live links of `from`.
    Link {
        from: NodeId,
        edge: u32,
    },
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
    /// Estimates are never negative, so their bits sort as they do.
    queue: BinaryHeap<Reverse<(u32, Task)>>,
    visits: Marks<Visit>,
    goal_join: Marks<u32>,
}

/// A lower bound on the cost from a node to the goal, by way of any of the goal's joins.
struct Estimator<'a> {
    layer: &'a Layer,
    landmarks: &'a Landmarks,
    goal: Vec3,
    /// The least by which the traveller's costs scale the graph's.
    scale: f32,
    from_landmark: [f32; LANDMARKS],
    to_landmark: [f32; LANDMARKS],
}

impl<'a> Estimator<'a> {
    fn new(layer: &'a Layer, goals: &Joins, scale: f32) -> Estimator<'a> {
        let landmarks = layer.landmarks();
        let (mut from_landmark, mut to_landmark) = ([f32::INFINITY; LANDMARKS], [f32::NEG_INFINITY; LANDMARKS]);
        for (index, cost) in (0..goals.len()).filter_map(|index| Some((index, goals.least_cost(index)? / scale))) {
            let distances = landmarks.of(goals.node(index));
            for slot in 0..LANDMARKS {
                from_landmark[slot] = from_landmark[slot].min(distances.from_landmark[slot] + cost);
                to_landmark[slot] = to_landmark[slot].max(distances.to_landmark[slot] - cost);
            }
        }
        Estimator { layer, landmarks, goal: goals.end().spot.at, scale, from_landmark, to_landmark }
    }

    #[inline]
    fn estimate(&self, node: NodeId) -> f32 {
        let straight = self.layer.spots[node.index()].map_or(0.0, |spot| spot.at.distance(self.goal));
        let distances = self.landmarks.of(node);
        // A landmark that reaches neither end gives NaN, which `max` passes over.
        self.scale
            * (0..LANDMARKS).fold(straight * self.landmarks.cost_per_length, |bound, slot| {
                let past = self.from_landmark[slot] - distances.from_landmark[slot];
                bound.max(past).max(distances.to_landmark[slot] - self.to_landmark[slot])
            })
    }
}

impl Search {
    /// The cheapest way from the start to the goal.
    pub fn cheapest(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        goals: &mut Joins,
    ) -> Result<Option<Vec<Step>>, OverBudget> {
        let estimator = Estimator::new(trip.layer, goals, trip.least_factor());
        let estimate = |node| estimator.estimate(node);
        self.begin(trip, starts, estimate);
        (0..goals.len()).for_each(|index| self.goal_join.set(goals.node(index).index(), index as u32));

        while let Some(Reverse((_, task))) = self.queue.pop() {
            match task {
                Task::ProbeStart(index) => self.probe_start(trip, starts, index, estimate)?,
                Task::Expand(node) => {
                    if let Some(cost) = self.expand(trip, node, estimate)?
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
                    let mut steps = self.steps_to(trip, starts, goals.node(index as usize));
                    let last = goals.hop(index as usize).filter(|hop| hop.cost > 0.0 || steps.is_empty());
                    steps
                        .extend(last.into_iter().flat_map(|hop| Step { to: goals.end(), hop: hop.clone() }.unfolded()));
                    return Ok(Some(steps));
                }
            }
        }
        Ok(None)
    }

    /// The cheapest way to the reachable node nearest `target`.
    pub fn closest(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        target: Vec3,
    ) -> Result<Option<Vec<Step>>, OverBudget> {
        let spots = &trip.layer.spots;
        let mut closest: Option<(f32, NodeId)> = None;
        self.flood(trip, starts, |_, node, _| {
            let distance = spots[node.index()].map_or(f32::INFINITY, |spot| spot.at.distance(target));
            if closest.is_none_or(|(least, _)| distance < least) {
                closest = Some((distance, node));
            }
            ControlFlow::Continue(())
        })?;
        Ok(closest.map(|(_, node)| self.steps_to(trip, starts, node)))
    }

    /// Reports each reachable node with its cost, cheapest first, until told to stop.
    pub fn flood(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        mut reached: impl FnMut(&Trip<'_>, NodeId, f32) -> ControlFlow<()>,
    ) -> Result<(), OverBudget> {
        self.begin(trip, starts, |_| 0.0);
        while let Some(Reverse((_, task))) = self.queue.pop() {
            match task {
                Task::ProbeStart(index) => self.probe_start(trip, starts, index, |_| 0.0)?,
                Task::Expand(node)
                    if self.expand(trip, node, |_| 0.0)?.is_some_and(|cost| reached(trip, node, cost).is_break()) =>
                {
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn begin(&mut self, trip: &mut Trip<'_>, starts: &Joins, estimate: impl Fn(NodeId) -> f32) {
        if trip.is_live() {
            trip.with_live_links(|live, trip| live.prepare(trip));
        }
        self.queue.clear();
        self.visits.reset(trip.layer.spots.len());
        self.goal_join.reset(trip.layer.spots.len());
        for index in 0..starts.len() {
            if let Some(cost) = starts.least_cost(index) {
                self.push(cost + estimate(starts.node(index)), Task::ProbeStart(index as u32));
            }
        }
    }

    fn push(&mut self, total: f32, task: Task) {
        if total < f32::INFINITY {
            self.queue.push(Reverse((total.abs().to_bits(), task)));
        }
    }

    fn visit(&self, node: NodeId) -> Visit {
        self.visits.get(node.index()).unwrap_or_default()
    }

    fn probe_start(
        &mut self,
        trip: &mut Trip<'_>,
        starts: &mut Joins,
        index: u32,
        estimate: impl Fn(NodeId) -> f32,
    ) -> Result<(), OverBudget> {
        let (node, least) = (starts.node(index as usize), starts.least_cost(index as usize));
        let bettered = self.visits.get(node.index()).is_some_and(|visit| visit.expanded || Some(visit.cost) <= least);
        if !bettered && let Some(cost) = starts.cost(trip, index as usize)? {
            self.reach(node, cost, Via::Start(index), estimate);
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, node: NodeId, cost: f32, via: Via, estimate: impl Fn(NodeId) -> f32) {
        let estimate = match self.visits.get(node.index()) {
            Some(known) if known.expanded || known.cost <= cost => return,
            Some(known) => known.estimate,
            None => estimate(node),
        };
        self.visits.set(node.index(), Visit { cost, estimate, via, expanded: false });
        self.push(cost + estimate, Task::Expand(node));
    }

    /// Follows the node's links and gives its cost, unless that is already done.
    fn expand(
        &mut self,
        trip: &mut Trip<'_>,
        from: NodeId,
        estimate: impl Fn(NodeId) -> f32 + Copy,
    ) -> Result<Option<f32>, OverBudget> {
        let visit = self.visit(from);
        if visit.expanded {
            return Ok(None);
        }
        trip.spend()?;
        self.visits.set(from.index(), Visit { expanded: true, ..visit });
        if trip.is_live() {
            trip.with_live_links(|live, trip| {
                for (edge, link) in (0..).zip(live.from(trip, from)) {
                    if let Some(cost) = link.cost(trip) {
                        self.reach(link.to, visit.cost + cost, Via::Link { from, edge }, estimate);
                    }
                }
            });
            return Ok(Some(visit.cost));
        }
        for (edge, link) in trip.layer.edge_indices(from).zip(trip.layer.edges_from(from)) {
            if let Some(cost) = trip.link_cost(link) {
                self.reach(link.to, visit.cost + cost, Via::Link { from, edge }, estimate);
            }
        }
        Ok(Some(visit.cost))
    }

    pub fn steps_to(&self, trip: &mut Trip<'_>, starts: &Joins, last: NodeId) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut node = Some(last);
        while let Some(here) = node {
            let (hop, before) = match self.visit(here).via {
                Via::Link { from, edge } if trip.is_live() => {
                    (Some(trip.with_live_links(|live, trip| live.from(trip, from)[edge as usize].hop())), Some(from))
                }
                Via::Link { from, edge } => (Some(trip.link_hop(trip.layer.edge(edge))), Some(from)),
                // A position right on its node needs no leg to get there.
                Via::Start(index) => (starts.hop(index as usize).filter(|hop| hop.cost > 0.0).cloned(), None),
            };
            steps.extend(hop.zip(trip.graph.end(here, trip.hull)).map(|(hop, to)| Step { to, hop }));
            node = before;
        }
        steps.reverse();
        if trip.heeds_blockers { steps.into_iter().flat_map(Step::unfolded).collect() } else { steps }
    }
}
