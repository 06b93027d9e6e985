//! Why a request has no route, and what would give it one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Dfs;

use super::joins::{Joins, Side};
use super::plan::Planner;
use super::price::Motion;
use super::trip::{Halt, Probing, Trip};
use super::{Outcome, Request, RequestError, Router};
use crate::geometry::Move;
use crate::graph::{End, Fate, GateId, Gates, Miss, NodeId};
use crate::probe::Cause;
use crate::wording;
use crate::world::World;

/// Finding the fewest gates is hard in general. Keeping this many rival sets per node makes it exact in practice.
const MAX_SETS_PER_NODE: usize = 32;

/// Why a request has no route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// A sentence for a person.
    pub message: String,
    /// The fewest shut gates whose opening together would give a route, by name. Empty if no gates would.
    pub blocked_by: Vec<GateId>,
    /// Where the route breaks, if there is one such place.
    pub at: Option<[f32; 3]>,
}

impl Router {
    /// Says why the request does not arrive; `None` if it does. It ignores the budget and may visit the whole graph.
    pub fn diagnose(&mut self, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
        let (graph, hull) = (world.graph(), request.traveller.hull);
        let request = Request { smooth: false, partial: false, budget: None, ..request.clone() };
        let bad_end = |end: &str, refusal| {
            let message = format!("the {end} cannot be used: {}", graph.describe(refusal, hull));
            Some(Diagnosis { message, blocked_by: Vec::new(), at: Some(refusal.at) })
        };
        match &self.route(world, &request)? {
            Outcome::BadStart(refusal) => return Ok(bad_end("start", refusal)),
            Outcome::BadGoal(refusal) => return Ok(bad_end("goal", refusal)),
            Outcome::Unreachable => {}
            _ => return Ok(None),
        }
        let mut trip = Trip::new(world, &request.traveller, &mut self.probes)?;
        let (Ok(start), Ok(goal)) = (trip.place(&request.from)?, trip.place(&request.to)?) else { return Ok(None) };
        let Ok(mut diagnosis) = self.planner.diagnose(&mut trip, start, goal) else { return Ok(None) };

        let usual = trip.moves.with(Move::Teleport).with(Move::Ride);
        drop(trip);
        if diagnosis.blocked_by.is_empty() {
            let allowed = request.traveller.moves.unwrap_or(usual);
            for by in Move::ALL.iter().copied().filter(|&by| !allowed.contains(by)) {
                if self.reachable(world, &request.clone().by(request.traveller.clone().moves(allowed.with(by))))? {
                    diagnosis.message += &format!("; allowing the move {by} would give a route");
                    break;
                }
            }
        }
        Ok(Some(diagnosis))
    }
}

impl Planner {
    fn diagnose(&mut self, trip: &mut Trip<'_>, start: End, goal: End) -> Result<Diagnosis, Halt> {
        let graph = trip.graph;
        self.starts.gather(trip, start, Side::Start);
        self.goals.gather(trip, goal, Side::Goal);
        if let Some(gates) = fewest_gates(trip, &mut self.starts, &mut self.goals)? {
            let names = wording::list(graph.gate_names(&gates), 12);
            let message = match gates.len() {
                1 => format!("the gate {names} is shut; opening it would give a route"),
                _ => format!("the gates {names} are shut; opening them all would give a route"),
            };
            return Ok(Diagnosis {
                message,
                at: gates.first().and_then(|&gate| graph.gate_centre(gate)),
                blocked_by: gates.to_vec(),
            });
        }

        let mut reached = Vec::new();
        self.search.spread(trip, &self.starts);
        self.search.flood(trip, &mut self.starts, |_, node, _| {
            reached.push(node);
            ControlFlow::Continue(())
        })?;
        let leading = leading_to(trip, &mut self.goals)?;
        let problem = match (reached.is_empty(), leading.is_empty()) {
            (true, _) => "no node can be reached from the start",
            (_, true) => "no node reaches the goal",
            _ => "nothing links the start's part of the graph to the goal's",
        };
        // A position that reaches no node has missed them all, not only those of the other end.
        let (strays, everything) = (reached.is_empty() || leading.is_empty(), Vec::from_iter(graph.node_ids()));
        let side = |nodes: &[NodeId], own: End| match nodes {
            [] => vec![own],
            _ => (if strays { &everything } else { nodes })
                .iter()
                .filter_map(|&node| graph.end(node, trip.hull))
                .collect(),
        };
        let miss =
            graph.nearest_miss(trip.hull, &side(&reached, start), &side(&leading, goal), &mut trip.scratch.probe);
        let Some(miss) = miss else {
            return Ok(Diagnosis { message: problem.to_owned(), blocked_by: Vec::new(), at: None });
        };
        let message = format!("{problem}; the nearest miss is {}", describe_miss(trip, miss));
        Ok(Diagnosis { message, blocked_by: Vec::new(), at: Some(graph.miss_position(miss)) })
    }
}

/// As the graph describes it, unless the level allows the move and something about the request does not.
fn describe_miss(trip: &mut Trip<'_>, mut miss: Miss) -> String {
    let graph = trip.graph;
    if matches!(miss.fate, Fate::Linked | Fate::Clear) {
        let (apart, limit) = (miss.from.spot.at.distance(miss.to.spot.at), graph.settings().local_limit);
        miss.fate = match trip.probe(miss.by, miss.from.spot, miss.to.spot) {
            Err(stop) => Fate::Refused { refusal: graph.refusal(stop), fits: None },
            Ok(_) if miss.from.node.or(miss.to.node).is_none() && apart > limit => Fate::OutOfRange { apart, limit },
            Ok(_) => miss.fate,
        };
    }
    let mut price = || trip.price(Motion::new(miss.by, miss.from.spot, miss.to.spot), Probing::OffGraph);
    let ban = matches!(miss.fate, Fate::Linked | Fate::Clear).then(|| price().err()).flatten().map(|stop| stop.cause);
    let barred = match miss.fate {
        Fate::Linked | Fate::Clear if !trip.moves.contains(miss.by) => ", but the request does not allow that move",
        _ if ban == Some(Cause::Stale) => ", but it is stale: it was found blocked a short while ago",
        _ if ban.is_some() => ", but it enters a banned area",
        Fate::Linked => ", but a gate on the link is shut",
        _ => "",
    };
    graph.describe_miss(miss, trip.hull) + barred
}

/// The nodes from which the goal can be reached.
fn leading_to(trip: &mut Trip<'_>, goals: &mut Joins) -> Result<Vec<NodeId>, Halt> {
    const GOAL: NodeId = NodeId(u32::MAX);
    let mut backward: DiGraphMap<NodeId, ()> = DiGraphMap::new();
    for from in trip.graph.node_ids() {
        backward.extend(
            trip.hops_from(from).into_iter().filter(|(_, hop)| trip.cost_of(hop).is_some()).map(|(to, _)| (to, from)),
        );
    }
    backward.add_node(GOAL);
    for index in 0..goals.len() {
        if goals.cost(trip, index)?.is_some() {
            backward.add_edge(GOAL, goals.node(index), ());
        }
    }
    let mut walk = Dfs::new(&backward, GOAL);
    Ok(std::iter::from_fn(|| walk.next(&backward)).skip(1).collect())
}

/// A search whose cost is the set of gates opened so far, smallest set first.
fn fewest_gates(trip: &mut Trip<'_>, starts: &mut Joins, goals: &mut Joins) -> Result<Option<Gates>, Halt> {
    // `None` is the goal.
    let mut queue: BinaryHeap<Reverse<(usize, Gates, Option<NodeId>)>> = BinaryHeap::new();
    let entry = |trip: &Trip<'_>, opened: &Gates, passed: &[GateId], to: Option<NodeId>| {
        let mut gates: Gates = opened.iter().chain(passed).copied().filter(|&gate| !trip.admits(gate)).collect();
        gates.sort_unstable();
        gates.dedup();
        Reverse((gates.len(), gates, to))
    };
    if let Some(hop) = trip.direct(starts.end(), goals.end())? {
        queue.push(entry(trip, &Gates::new(), &hop.gates, None));
    }
    for index in 0..starts.len() {
        if starts.prove(trip, index)? {
            let passed = starts.hop(index).map_or(&[][..], |hop| &hop.gates);
            queue.push(entry(trip, &Gates::new(), passed, Some(starts.node(index))));
        }
    }

    let mut sets: Vec<Vec<Gates>> = vec![Vec::new(); trip.layer.spots.len()];
    while let Some(Reverse((_, opened, node))) = queue.pop() {
        let Some(node) = node else { return Ok(Some(opened)) };
        let rivals = &mut sets[node.index()];
        if rivals.len() >= MAX_SETS_PER_NODE
            || rivals.iter().any(|rival| rival.iter().all(|gate| opened.contains(gate)))
        {
            continue;
        }
        if let Some(index) = (0..goals.len()).find(|&index| goals.node(index) == node)
            && goals.prove(trip, index)?
        {
            queue.push(entry(trip, &opened, goals.hop(index).map_or(&[], |hop| &hop.gates), None));
        }
        for (to, hop) in trip.hops_from(node).into_iter().filter(|(_, hop)| trip.tolls(&[], &hop.away).is_some()) {
            queue.push(entry(trip, &opened, &hop.gates, Some(to)));
        }
        rivals.push(opened);
    }
    Ok(None)
}
