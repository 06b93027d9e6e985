//! The search for two pairs from earlier rounds that can stand in for a longer one.

use rayon::prelude::*;

use super::pairs::{Pair, Pairs};
use crate::base::geometry::Move;
use crate::runtime::graph::{MAX_PRUNE_RATIO, NodeId};
use crate::runtime::probe::Pose;

/// The most second legs that are tried for one pair. Trying them all would take cubic time in a crowd of nodes.
const MAX_LEGS: usize = 128;
/// Where there are more, so many are tried first. Those nearest to the pair's own bearing nearly always serve.
const FIRST_LEGS: usize = 6;

/// A served pair, as seen from the node that it enters.
#[derive(Clone, Copy)]
struct Leg {
    from: NodeId,
    bearing: f32,
    served: f32,
}

impl Leg {
    /// Leaves out the node, so that the order of the nodes decides nothing. Neither number is negative.
    fn order(&self) -> (u32, u32) {
        (self.bearing.to_bits(), self.served.to_bits())
    }
}

pub(super) struct Substitutes<'a> {
    poses: &'a [Option<Pose>],
    pairs: &'a Pairs,
    /// For each pair of an earlier round, the length of its own link or of its substitute, if either can be relied on.
    /// If it has only a jump or a longer way round, that is recorded as minus its cost, and stands in only for jumps.
    pub served: Vec<f32>,
    /// For each node, the served pairs that enter it, and apart from them those that stand in only for jumps. Sorted if
    /// there are too many to try.
    entering: Vec<[Vec<Leg>; 2]>,
}

impl<'a> Substitutes<'a> {
    pub fn new(poses: &'a [Option<Pose>], pairs: &'a Pairs) -> Substitutes<'a> {
        let entering =
            (0..poses.len() as u32).map(|node| [Vec::with_capacity(pairs.leaving(NodeId(node)).len()), Vec::new()]);
        Substitutes { poses, pairs, served: vec![f32::INFINITY; pairs.all.len()], entering: entering.collect() }
    }

    /// Records a finished round: each pair's index, and the length in which it is served.
    pub fn add_round(&mut self, round: impl Iterator<Item = (usize, f32)>) {
        for (index, served) in round.filter(|(_, served)| served.is_finite()) {
            let Pair { from, to, .. } = self.pairs.all[index];
            self.served[index] = served;
            let bearing = self.bearing(&self.pairs.all[index]);
            self.entering[to.index()][usize::from(served < 0.0)].push(Leg { from, bearing, served: served.abs() });
        }
        let crowded = self.entering.as_flattened_mut().par_iter_mut().filter(|legs| legs.len() > MAX_LEGS);
        crowded.for_each(|legs| legs.sort_by_key(Leg::order));
    }

    /// For each pair, where its own bearing falls among the legs that enter its end, if those are too many to try.
    /// The binary searches go step by step together. One after another, they would mostly wait for memory.
    pub fn middles(&self, indices: &[u32]) -> impl Iterator<Item = usize> {
        let begin = |&index: &u32| {
            let pair = &self.pairs.all[index as usize];
            let legs = &self.entering[pair.to.index()][0][..];
            if legs.len() > MAX_LEGS { (legs, self.bearing(pair), 0, legs.len()) } else { (legs, 0.0, 0, 0) }
        };
        let mut searches = Vec::from_iter(indices.iter().map(begin));
        while searches.iter().any(|&(.., count)| count > 1) {
            for (legs, bearing, first, count) in searches.iter_mut().filter(|(.., count)| *count > 1) {
                let half = *count / 2;
                *first += half * usize::from(legs[*first + half - 1].bearing < *bearing);
                *count -= half;
            }
        }
        searches.into_iter().map(|(_, _, first, _)| first)
    }

    /// Grows from 0 to 4 with the direction in plan. It sorts as the angle does, with no trigonometry.
    fn bearing(&self, pair: &Pair) -> f32 {
        let ends = self.poses[pair.from.index()].zip(self.poses[pair.to.index()]);
        let step = ends.map(|(from, to)| (to.at - from.at).truncate()).unwrap_or_default();
        let eastward = step.x / step.abs().element_sum().max(f32::MIN_POSITIVE);
        if step.y < 0.0 { 3.0 + eastward } else { 1.0 - eastward }
    }

    /// The length of the shortest substitute found, or infinity. `middle` is from [`middles`](Substitutes::middles).
    pub fn shortest(&self, pair: &Pair, middle: usize, from: Pose, to: Pose) -> f32 {
        let among = |legs: [&[Leg]; 2]| {
            let mut shortest = None;
            for second in legs.into_iter().flatten() {
                let limit = shortest.unwrap_or(pair.length * MAX_PRUNE_RATIO);
                if let Some(via) = self.poses[second.from.index()]
                    && from.at.distance(via.at) + second.served <= limit
                    && let Some(first) = self.pairs.find(pair.from, second.from)
                    && self.served[first] >= 0.0
                    && self.served[first] + second.served <= limit
                    && [from.move_to(via), via.move_to(to)] == [Some(pair.by); 2]
                {
                    shortest = Some(self.served[first] + second.served);
                }
            }
            shortest
        };
        search(&self.entering[pair.to.index()][0], || middle, among).unwrap_or(f32::INFINITY)
    }

    /// The cost of a way between the pair's ends that is no dearer than any jump between them, and needs no other moves.
    pub fn instead_of_a_jump(&self, pair: &Pair, from: Pose, to: Pose) -> Option<f32> {
        let mut limit = pair.length * Move::Jump.cost_factor();
        let (bearing, mut cheapest) = (self.bearing(pair), None);
        for (legs, is_cost) in self.entering[pair.to.index()].iter().zip([false, true]) {
            let among = |legs: [&[Leg]; 2]| {
                let mut found = None;
                for second in legs.into_iter().flatten() {
                    let limit = found.unwrap_or(limit);
                    if let Some(via) = self.poses[second.from.index()]
                        && from.at.distance(via.at) + second.served <= limit
                        && let [Some(before), Some(after)] = [from.move_to(via), via.move_to(to)]
                        && [before, after].iter().all(|by| [Move::Walk, pair.by].contains(by))
                        && let Some(first) = self.pairs.find(pair.from, second.from).map(|first| self.served[first])
                    {
                        let first = if first < 0.0 { -first } else { first * before.cost_factor() };
                        let cost = first + second.served * if is_cost { 1.0 } else { after.cost_factor() };
                        found = if cost <= limit { Some(cost) } else { found };
                    }
                }
                found
            };
            cheapest = search(legs, || legs.partition_point(|leg| leg.bearing < bearing), among).or(cheapest);
            limit = cheapest.unwrap_or(limit);
        }
        cheapest
    }
}

/// Tries all of the legs or, in a crowd, those nearest to the pair's own bearing.
fn search(legs: &[Leg], middle: impl FnOnce() -> usize, among: impl Fn([&[Leg]; 2]) -> Option<f32>) -> Option<f32> {
    if legs.len() <= MAX_LEGS {
        return among([legs, &[]]);
    }
    let middle = middle();
    [FIRST_LEGS, MAX_LEGS].into_iter().find_map(|count| among(around(legs, middle, count)))
}

/// So many legs round an index, and any that tie with the outermost. The list wraps round, hence two slices.
fn around(legs: &[Leg], middle: usize, count: usize) -> [&[Leg]; 2] {
    let [first, last] = [0, count - 1].map(|offset| (legs.len() + middle - count / 2 + offset) % legs.len());
    let start = first - legs[..first].iter().rev().take_while(|leg| leg.order() == legs[first].order()).count();
    let end = last + legs[last..].iter().take_while(|leg| leg.order() == legs[last].order()).count();
    if first < last { [&legs[start..end], &[]] } else { [&legs[start..], &legs[..end]] }
}
