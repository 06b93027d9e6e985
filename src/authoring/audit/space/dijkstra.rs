//! Multi-source Dijkstra over the places. It gives distances from the boundary, and the nodes' Voronoi neighbours.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rayon::prelude::*;

use super::{Place, Space};
use crate::runtime::probe::Pose;

/// How a place was reached from the source nearest to it.
#[derive(Clone, Copy)]
struct Arrival {
    source: usize,
    distance: f32,
    from: Option<usize>,
}

/// Each source is a label and the index of its place.
fn dijkstra(places: &[Place], sources: impl Iterator<Item = (usize, usize)>) -> Vec<Option<Arrival>> {
    let mut arrivals = vec![None; places.len()];
    // Distances are never negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = sources.map(|(source, place)| Reverse((0, place, source, None))).collect();
    while let Some(Reverse((bits, place, source, from))) = queue.pop() {
        if arrivals[place].is_some() {
            continue;
        }
        let distance = f32::from_bits(bits);
        arrivals[place] = Some(Arrival { source, distance, from });
        for next in places[place].neighbours.iter().map(|&next| next as usize) {
            if arrivals[next].is_none() {
                let onward = distance + places[place].at.distance(places[next].at);
                queue.push(Reverse((onward.to_bits(), next, source, Some(place))));
            }
        }
    }
    arrivals
}

pub(super) fn depths(places: &[Place]) -> Vec<f32> {
    let boundary = (0..places.len()).filter(|&place| places[place].is_boundary).map(|place| (0, place));
    dijkstra(places, boundary).into_iter().map(|arrival| arrival.map_or(0.0, |arrival| arrival.distance)).collect()
}

/// Two nodes whose Voronoi regions touch.
pub(in crate::authoring::audit) struct AdjacentPair {
    pub nodes: [usize; 2],
    /// The places from the first to the second.
    pub trail: Vec<usize>,
}

/// The nodes' Voronoi regions.
pub(in crate::authoring::audit) struct NearestNodes<'a> {
    space: &'a Space<'a>,
    arrivals: Vec<Option<Arrival>>,
}

impl NearestNodes<'_> {
    /// The node that is nearest to a pose through the space, and about how far that is.
    pub fn of(&self, pose: Pose) -> Option<(usize, f32)> {
        let place = self.space.mover.suits(pose).then(|| self.space.place_of(pose))??;
        self.arrivals[place].map(|arrival| (arrival.source, arrival.distance))
    }
}

impl Space<'_> {
    /// Each node with its place.
    fn placed(&self, nodes: &[(usize, Pose)]) -> Vec<(usize, usize)> {
        nodes.par_iter().filter_map(|&(node, pose)| Some((node, self.place_of(pose)?))).collect()
    }

    pub fn nearest_nodes(&self, nodes: &[(usize, Pose)]) -> NearestNodes<'_> {
        NearestNodes { space: self, arrivals: dijkstra(&self.places, self.placed(nodes).into_iter()) }
    }

    /// Returns the pairs, nearest first. If the links lack a path that the space has, some pair has a detour.
    pub fn adjacent_pairs(&self, nodes: &[(usize, Pose)]) -> Vec<AdjacentPair> {
        let placed = self.placed(nodes);
        let arrivals = dijkstra(&self.places, placed.iter().copied());

        // For each pair: the length of its shortest trail, and the two places where that crosses between the regions.
        let mut meetings: BTreeMap<[usize; 2], (u32, [usize; 2])> = BTreeMap::new();
        for &(node, place) in &placed {
            let owner = arrivals[place].map(|arrival| arrival.source).filter(|&owner| owner != node);
            meetings.extend(owner.map(|owner| ([owner, node], (0, [place, place]))));
        }
        for (here, place) in self.places.iter().enumerate() {
            for there in place.neighbours.iter().map(|&next| next as usize) {
                let Some((a, b)) = arrivals[here].zip(arrivals[there]).filter(|(a, b)| a.source < b.source) else {
                    continue;
                };
                let length = a.distance + place.at.distance(self.places[there].at) + b.distance;
                let meeting = (length.to_bits(), [here, there]);
                meetings.entry([a.source, b.source]).and_modify(|best| *best = meeting.min(*best)).or_insert(meeting);
            }
        }

        let mut meetings = Vec::from_iter(meetings);
        meetings.sort_by_key(|&(_, (length, _))| length);
        let back_from = |place: usize| std::iter::successors(Some(place), |&place| arrivals[place]?.from);
        let pair = |(nodes, (_, [here, there])): ([usize; 2], (u32, [usize; 2]))| {
            let mut trail: Vec<usize> = back_from(here).collect();
            trail.reverse();
            trail.extend(back_from(there));
            trail.dedup();
            AdjacentPair { nodes, trail }
        };
        meetings.into_iter().map(pair).collect()
    }
}
