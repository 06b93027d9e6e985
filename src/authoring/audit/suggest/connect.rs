//! Places nodes for the crossings that join pieces of floor or save a long way round.
//!
//! Each end of a crossing belongs to the node that is nearest over the floor or through the water. A *proposal* is a
//! chain of crossings from one node to another, by way of pieces that have none. It gets nodes if the network has no
//! route between those two that is nearly as cheap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bridge::Slack;
use super::ends::{EndFinder, Point};
use super::network::{Link, Network};
use super::nodes::Nodes;
use super::planner::Planner;
use crate::authoring::audit::space::NearestNodes;
use crate::authoring::navmesh::{Crossing, End};
use crate::base::geometry::Move;
use crate::runtime::probe::Stance;

/// What a route may cost in place of one crossing. The unit is the hull's width.
const LONG_WAY: Slack = Slack { times: 1.5, units: 16.0 };

/// What an end of a crossing belongs to: a node, or else a part of the level that has none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stop {
    Node(usize),
    Piece(u32),
    Annex(u32),
}

/// A crossing, with the stop at each end and the distance to it.
struct Anchored<'a> {
    index: usize,
    crossing: &'a Crossing,
    stops: [Stop; 2],
    distances: [f32; 2],
}

struct Proposal<'a> {
    nodes: [usize; 2],
    /// The most that a route between them may cost.
    limit: f32,
    chain: Vec<&'a Anchored<'a>>,
}

pub(super) struct CrossingPlacer<'a, 'b> {
    /// Those of the floor and the water.
    planners: &'b [Planner<'b>],
    network: &'b mut Network<'a>,
    nodes: &'b mut Nodes<'a>,
    /// The links from new nodes to the others on their pieces. The planner's next round adds any nodes that they need.
    promised: FxHashMap<usize, Vec<Link>>,
}

impl<'a, 'b> CrossingPlacer<'a, 'b> {
    pub fn new(planners: &'b [Planner<'b>], network: &'b mut Network<'a>, nodes: &'b mut Nodes<'a>) -> Self {
        CrossingPlacer { planners, network, nodes, promised: FxHashMap::default() }
    }

    pub fn run(mut self, crossings: &[&Crossing], goals: impl Iterator<Item = End>) {
        // The planner covers the goals that are on the surface.
        for goal in goals.filter(|goal| goal.annex.is_some()) {
            let point = self.end_finder().at_goal(goal.pose);
            point.into_iter().for_each(|point| _ = self.add(point));
        }
        let mover = self.network.mover;
        let is_allowed =
            |crossing: &&Crossing| [crossing.from, crossing.to].iter().all(|end| !mover.is_excluded(end.pose.at));
        let allowed = Vec::from_iter(crossings.iter().copied().filter(is_allowed));
        // Ladders come first, so that a traveller who does not jump can use them.
        let climbs = Vec::from_iter(allowed.iter().copied().filter(|crossing| crossing.by == Move::Climb));
        self.connect(&climbs, |by| !matches!(by, Move::Jump | Move::Drop));
        self.connect(&allowed, |_| true);
    }

    fn end_finder(&self) -> EndFinder<'_> {
        EndFinder { planners: self.planners, network: self.network }
    }

    /// Only the moves that pass `filter` count.
    fn connect(&mut self, crossings: &[&Crossing], filter: impl Fn(Move) -> bool + Copy) {
        let mut is_spent = vec![false; crossings.len()];
        let mut goes_on = !crossings.is_empty();
        while std::mem::take(&mut goes_on) {
            let anchored = self.anchor(crossings, &is_spent);
            // A stop that gets a node is no longer what the later proposals take it for.
            let mut settled = HashSet::new();
            for Proposal { nodes, limit, chain } in proposals(&anchored, self.network.mover.width()) {
                let passed = || chain[1..].iter().map(|step| step.stops[0]);
                if passed().any(|stop| settled.contains(&stop))
                    || self.network.leads(nodes, limit, filter, &self.promised)
                {
                    continue;
                }
                goes_on = true;
                match self.end_finder().along(nodes, &Vec::from_iter(chain.iter().map(|step| step.crossing)), filter) {
                    Ok(points) => {
                        let count = self.nodes.len();
                        self.add_chain(nodes, points);
                        is_spent[chain[0].index] |= self.nodes.len() == count;
                        settled.extend(passed());
                    }
                    Err(failed) => is_spent[chain[failed].index] = true,
                }
            }
        }
    }

    /// Adds the take-off and the landing of each step.
    fn add_chain(&mut self, [first, last]: [usize; 2], steps: Vec<[Point; 2]>) {
        let points = steps.into_iter().flatten().map(|point| self.add(point));
        let nodes = Vec::from_iter([first].into_iter().chain(points).chain([last]));
        for &[a, b] in nodes.as_chunks().0.iter().filter(|[a, b]| a != b) {
            let ends = self.network.poses[a].zip(self.network.poses[b]);
            let cost = ends.map_or(f32::INFINITY, |(a, b)| a.at.distance(b.at));
            for (from, to) in [(a, b), (b, a)] {
                self.promised.entry(from).or_default().push(Link { to, by: Move::Walk, cost });
            }
        }
    }

    fn add(&mut self, point: Point) -> usize {
        match point {
            Point::Node(node, _) => node,
            Point::New(site) => self.end_finder().node_at(site.pose).unwrap_or_else(|| {
                self.nodes.add(site, self.network.mover.hull);
                self.network.update(self.nodes);
                self.nodes.len() - 1
            }),
        }
    }

    fn anchor<'c>(&self, crossings: &[&'c Crossing], is_spent: &[bool]) -> Vec<Anchored<'c>> {
        let nearest_in = |planner: &'b Planner<'b>| {
            let suitable = self.network.usable().filter(|&(_, pose)| planner.space.mover.suits(pose));
            planner.space.nearest_nodes(&Vec::from_iter(suitable))
        };
        let nearest = Vec::from_iter(self.planners.iter().map(nearest_in));
        let anchored = |(index, &crossing): (usize, &&'c Crossing)| {
            let [from, to] = [self.stop_of(crossing.from, &nearest)?, self.stop_of(crossing.to, &nearest)?];
            Some(Anchored { index, crossing, stops: [from.0, to.0], distances: [from.1, to.1] })
        };
        crossings.par_iter().enumerate().filter(|&(index, _)| !is_spent[index]).filter_map(anchored).collect()
    }

    fn stop_of(&self, End { pose, annex }: End, nearest: &[NearestNodes<'_>]) -> Option<(Stop, f32)> {
        let mover = self.network.mover;
        let on_the_ladder = || {
            let hanging = self.network.near(pose.at, mover.range());
            let mut hanging = hanging.filter(|(_, other)| matches!(other.stance, Stance::Hanging { .. }));
            hanging.find_map(|(node, other)| {
                mover.link(other, pose).filter(|&(by, _)| by == Move::Climb).map(|(_, cost)| (node, cost))
            })
        };
        let node = self.end_finder().node_at(pose).map(|node| (node, 0.0)).or_else(|| match pose.stance {
            Stance::Hanging { .. } => on_the_ladder(),
            Stance::Standing if annex.is_some() => None,
            _ => nearest.iter().find_map(|nearest| nearest.of(pose)),
        });
        let piece = || self.planners.iter().find_map(|planner| planner.space.floor.as_ref()?.piece_at(pose.at));
        match node {
            Some((node, distance)) => Some((Stop::Node(node), distance)),
            None => Some((annex.map(Stop::Annex).or_else(|| piece().map(Stop::Piece))?, 0.0)),
        }
    }
}

/// The cheapest chain between each two nodes that have one. The cheapest of all comes first.
fn proposals<'a>(anchored: &'a [Anchored<'a>], width: f32) -> Vec<Proposal<'a>> {
    let mut leaving: BTreeMap<Stop, Vec<&Anchored<'_>>> = BTreeMap::new();
    anchored.iter().for_each(|step| leaving.entry(step.stops[0]).or_default().push(step));
    let from_stop = |(&stop, _): (&Stop, _)| match stop {
        Stop::Node(node) => chains_from(node, &leaving, width),
        _ => Vec::new(),
    };
    let mut found: Vec<Proposal<'_>> = leaving.par_iter().flat_map_iter(from_stop).collect();
    found.sort_by_key(|proposal| proposal.limit.to_bits());
    found
}

/// Dijkstra's search, which stops at every other node.
fn chains_from<'a>(node: usize, leaving: &BTreeMap<Stop, Vec<&'a Anchored<'a>>>, width: f32) -> Vec<Proposal<'a>> {
    let (start, mut found) = (Stop::Node(node), Vec::new());
    let mut best: FxHashMap<Stop, (f32, Option<&Anchored<'_>>)> = FxHashMap::from_iter([(start, (0.0, None))]);
    // Costs are never negative, so their bits sort as they do.
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((bits, stop))) = queue.pop() {
        let (so_far, arrival) = best[&stop];
        if bits != so_far.to_bits() {
            continue;
        }
        if let (Stop::Node(last), Some(_)) = (stop, arrival) {
            let mut chain = Vec::from_iter(std::iter::successors(arrival, |step| best[&step.stops[0]].1));
            chain.reverse();
            found.push(Proposal { nodes: [node, last], limit: so_far, chain });
            continue;
        }
        for &step in leaving.get(&stop).into_iter().flatten() {
            let across =
                arrival.map_or(0.0, |arrival| arrival.crossing.to.pose.at.distance(step.crossing.from.pose.at));
            let walks = across + step.distances[0] + step.distances[1];
            let total = so_far + walks + LONG_WAY.allows(step.crossing.cost, width);
            if best.get(&step.stops[1]).is_none_or(|&(known, _)| total < known) {
                best.insert(step.stops[1], (total, Some(step)));
                queue.push(Reverse((total.to_bits(), step.stops[1])));
            }
        }
    }
    found
}
