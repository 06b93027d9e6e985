//! Searches for a substitute: a path of two pairs from earlier rounds that can replace a longer link.

use std::ops::Range;

use rayon::prelude::*;

use super::pairs::{Pair, Pairs};
use crate::base::geometry::Move;
use crate::runtime::graph::{MAX_PRUNE_RATIO, NodeId};
use crate::runtime::probe::Pose;

/// The most second legs that are tried for one pair. Trying them all would take cubic time in a crowd of nodes.
const MAX_LEGS: usize = 128;
/// Where there are more, this many are tried first: those nearest to the pair's own bearing. One nearly always fits.
const FIRST_LEGS: usize = 6;

/// A pair that has a path, stored at the node that it enters.
#[derive(Clone, Copy)]
struct IncomingPair {
    from: NodeId,
    bearing: f32,
    length: f32,
}

impl IncomingPair {
    /// The sort key. It omits the node, so that the order of the nodes has no effect. Neither number is negative.
    fn order(&self) -> (u32, u32) {
        (self.bearing.to_bits(), self.length.to_bits())
    }
}

pub(super) struct Substitutes<'a> {
    poses: &'a [Option<Pose>],
    pairs: &'a Pairs,
    /// No substitute passes through a made node, so that those nodes change no link between the mapper's.
    made: Range<u32>,
    /// For each pair of an earlier round, the length of its own link or of its substitute. It is infinite if the pair
    /// has neither, or if a gate can shut the link. A negative entry is minus the cost of a jump or of a longer path,
    /// which can replace only other jumps.
    pub path_lengths: Vec<f32>,
    /// For each node, the pairs that enter it: those with a positive entry, then those with a negative one. Sorted if
    /// there are too many to try.
    entering: Vec<[Vec<IncomingPair>; 2]>,
}

impl<'a> Substitutes<'a> {
    pub fn new(poses: &'a [Option<Pose>], pairs: &'a Pairs, made: Range<u32>) -> Substitutes<'a> {
        let entering =
            (0..poses.len() as u32).map(|node| [Vec::with_capacity(pairs.leaving(NodeId(node)).len()), Vec::new()]);
        Substitutes {
            poses,
            pairs,
            made,
            path_lengths: vec![f32::INFINITY; pairs.all.len()],
            entering: entering.collect(),
        }
    }

    /// Records a finished round: each pair's index and path length.
    pub fn add_round(&mut self, round: impl Iterator<Item = (usize, f32)>) {
        for (index, length) in round.filter(|(_, length)| length.is_finite()) {
            let Pair { from, to, .. } = self.pairs.all[index];
            self.path_lengths[index] = length;
            if self.made.contains(&from.0) {
                continue;
            }
            let bearing = self.bearing(&self.pairs.all[index]);
            self.entering[to.index()][usize::from(length < 0.0)].push(IncomingPair {
                from,
                bearing,
                length: length.abs(),
            });
        }
        let crowded = self.entering.as_flattened_mut().par_iter_mut().filter(|legs| legs.len() > MAX_LEGS);
        crowded.for_each(|legs| legs.sort_by_key(IncomingPair::order));
    }

    /// For each pair, where its own bearing falls among the legs that enter its end, if those are too many to try.
    /// The binary searches are interleaved, so that their cache misses overlap.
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

    /// Grows from 0 to 4 with the horizontal direction. It sorts as the angle does, with no trigonometry.
    fn bearing(&self, pair: &Pair) -> f32 {
        let ends = self.poses[pair.from.index()].zip(self.poses[pair.to.index()]);
        let step = ends.map(|(from, to)| (to.at - from.at).truncate()).unwrap_or_default();
        let eastward = step.x / step.abs().element_sum().max(f32::MIN_POSITIVE);
        if step.y < 0.0 { 3.0 + eastward } else { 1.0 - eastward }
    }

    /// The length of the shortest substitute found, or infinity. `middle` is from [`middles`](Substitutes::middles).
    pub fn shortest(&self, pair: &Pair, middle: usize, from: Pose, to: Pose) -> f32 {
        let among = |legs: [&[IncomingPair]; 2]| {
            let mut shortest = None;
            for second in legs.into_iter().flatten() {
                let limit = shortest.unwrap_or(pair.length * MAX_PRUNE_RATIO);
                if let Some(via) = self.poses[second.from.index()]
                    && from.at.distance(via.at) + second.length <= limit
                    && let Some(first) = self.pairs.find(pair.from, second.from)
                    && self.path_lengths[first] >= 0.0
                    && self.path_lengths[first] + second.length <= limit
                    && [from.move_to(via), via.move_to(to)] == [Some(pair.by); 2]
                {
                    shortest = Some(self.path_lengths[first] + second.length);
                }
            }
            shortest
        };
        search(&self.entering[pair.to.index()][0], || middle, among).unwrap_or(f32::INFINITY)
    }

    /// The cost of a path between the pair's ends that costs no more than a jump would, and needs no other moves.
    pub fn instead_of_a_jump(&self, pair: &Pair, from: Pose, to: Pose) -> Option<f32> {
        let mut limit = pair.length * Move::Jump.cost_factor();
        let (bearing, mut cheapest) = (self.bearing(pair), None);
        for (legs, is_cost) in self.entering[pair.to.index()].iter().zip([false, true]) {
            let among = |legs: [&[IncomingPair]; 2]| {
                let mut found = None;
                for second in legs.into_iter().flatten() {
                    let limit = found.unwrap_or(limit);
                    if let Some(via) = self.poses[second.from.index()]
                        && from.at.distance(via.at) + second.length <= limit
                        && let [Some(before), Some(after)] = [from.move_to(via), via.move_to(to)]
                        && [before, after].iter().all(|by| [Move::Walk, pair.by].contains(by))
                        && let Some(first) =
                            self.pairs.find(pair.from, second.from).map(|first| self.path_lengths[first])
                    {
                        let first = if first < 0.0 { -first } else { first * before.cost_factor() };
                        let cost = first + second.length * if is_cost { 1.0 } else { after.cost_factor() };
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
fn search(
    legs: &[IncomingPair],
    middle: impl FnOnce() -> usize,
    among: impl Fn([&[IncomingPair]; 2]) -> Option<f32>,
) -> Option<f32> {
    if legs.len() <= MAX_LEGS {
        return among([legs, &[]]);
    }
    let middle = middle();
    [FIRST_LEGS, MAX_LEGS].into_iter().find_map(|count| among(around(legs, middle, count)))
}

/// The `count` legs round an index, and any that tie with the outermost. The list wraps round, hence two slices.
fn around(legs: &[IncomingPair], middle: usize, count: usize) -> [&[IncomingPair]; 2] {
    let [first, last] = [0, count - 1].map(|offset| (legs.len() + middle - count / 2 + offset) % legs.len());
    let start = first - legs[..first].iter().rev().take_while(|leg| leg.order() == legs[first].order()).count();
    let end = last + legs[last..].iter().take_while(|leg| leg.order() == legs[last].order()).count();
    if first < last { [&legs[start..end], &[]] } else { [&legs[start..], &legs[..end]] }
}
