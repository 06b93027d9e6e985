//! The floor, air or water that a hull can reach: a graph of adjacent places, with samples to test the nodes against.

mod dijkstra;
mod floor;
mod mover;
mod volume;

use std::collections::HashMap;

use glam::Vec3;
use petgraph::unionfind::UnionFind;
use rstar::RTree;
use rstar::primitives::GeomWithData;

pub(super) use dijkstra::{AdjacentPair, NearestNodes};
pub(super) use floor::{Part, parts, reached_floor, water_samples};
pub(super) use mover::Mover;

use crate::authoring::navmesh::Surface;
use crate::runtime::probe::Pose;

pub(super) type PointTree = RTree<GeomWithData<[f32; 3], usize>>;

pub(super) fn point_tree(points: impl Iterator<Item = (usize, Vec3)>) -> PointTree {
    RTree::bulk_load(points.map(|(index, at)| GeomWithData::new(at.to_array(), index)).collect())
}

/// The entries within `radius`, nearest first.
pub(super) fn nearest_first(tree: &PointTree, centre: Vec3, radius: f32) -> impl Iterator<Item = usize> {
    let entries = tree.nearest_neighbor_iter_with_distance_2(centre.to_array());
    entries.take_while(move |&(_, squared)| squared <= radius * radius).map(|(entry, _)| entry.data)
}

/// Like [`nearest_first`], and several times as fast if few entries are within `radius`. The lower index wins a tie.
pub(super) fn sorted_within(tree: &PointTree, centre: Vec3, radius: f32) -> impl Iterator<Item = usize> + use<> {
    let entries = tree.locate_within_distance(centre.to_array(), radius * radius);
    let mut entries =
        Vec::from_iter(entries.map(|entry| (centre.distance_squared((*entry.geom()).into()).to_bits(), entry.data)));
    entries.sort_unstable();
    entries.into_iter().map(|(_, index)| index)
}

/// A rectangle of the floor, or a point of a lattice in the air or the water.
pub(super) struct Place {
    pub at: Vec3,
    pub neighbours: Vec<u32>,
    pub is_boundary: bool,
}

/// A pose that represents the space round it.
pub(super) struct Sample {
    pub pose: Pose,
    pub place: usize,
    /// The amount of space. On the floor, 1 is the hull's footprint.
    pub weight: f32,
    /// How far that space extends, if it is too far to ignore.
    pub radius: f32,
}

pub(super) struct Space<'a> {
    pub mover: Mover<'a>,
    /// The surface, if this space is a floor. Its rectangles are the places.
    pub floor: Option<Surface>,
    /// The unit for tolerances: the hull's width on the floor, and the lattice's spacing in air or water.
    pub unit: f32,
    pub places: Vec<Place>,
    pub samples: Vec<Sample>,
    pub sample_tree: PointTree,
    /// Each place's distance from the boundary.
    depths: Vec<f32>,
    /// For each place, the index of the connected body that it is in.
    bodies: Vec<u32>,
}

impl<'a> Space<'a> {
    fn new(mover: Mover<'a>, floor: Option<Surface>, unit: f32, places: Vec<Place>, samples: Vec<Sample>) -> Self {
        let sample_tree = point_tree(samples.iter().map(|sample| sample.pose.at).enumerate());
        Space {
            depths: dijkstra::depths(&places),
            bodies: bodies(&places),
            mover,
            floor,
            unit,
            places,
            samples,
            sample_tree,
        }
    }

    /// Roughly how far a sample is from the nearest wall. It is 0 beside a wall.
    pub fn depth(&self, sample: usize) -> f32 {
        self.depths[self.samples[sample].place]
    }

    pub fn body_of(&self, place: usize) -> usize {
        self.bodies[place] as usize
    }

    /// `None` if the pose is not in the space.
    pub fn body_at(&self, pose: Pose) -> Option<usize> {
        self.mover.suits(pose).then(|| self.place_of(pose))?.map(|place| self.body_of(place))
    }

    /// The body that a pose is in, unless it is a piece of floor with no seed.
    pub fn seeded_part(&self, pose: Pose) -> Option<usize> {
        let is_seeded = |floor: &Surface| floor.piece_at(pose.at).is_some_and(|piece| floor.is_seeded(piece));
        self.body_at(pose).filter(|_| self.floor.as_ref().is_none_or(is_seeded))
    }

    pub fn place_of(&self, pose: Pose) -> Option<usize> {
        match &self.floor {
            Some(surface) => surface.locate(pose.at).map(|point| point.rect as usize),
            None => nearest_first(&self.sample_tree, pose.at, 3.0 * self.unit)
                .map(|index| &self.samples[index])
                .find(|sample| self.mover.joins(pose, sample.pose))
                .map(|sample| sample.place),
        }
    }

    pub fn weight_of(&self, samples: impl IntoIterator<Item = usize>) -> f32 {
        samples.into_iter().fold(0.0, |sum, sample| sum + f64::from(self.samples[sample].weight)) as f32
    }

    /// Splits samples into connected groups, ordered by their first members.
    pub fn patches(&self, samples: &[usize]) -> Vec<Vec<usize>> {
        let mut is_member = vec![false; self.places.len()];
        samples.iter().for_each(|&sample| is_member[self.samples[sample].place] = true);
        let mut sets = UnionFind::<usize>::new(self.places.len());
        for place in (0..self.places.len()).filter(|&place| is_member[place]) {
            for &next in self.places[place].neighbours.iter().filter(|&&next| is_member[next as usize]) {
                sets.union(place, next as usize);
            }
        }
        let (mut patches, mut patch_of) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for &sample in samples {
            let patch = *patch_of.entry(sets.find_mut(self.samples[sample].place)).or_insert(patches.len());
            patches.resize_with(patches.len().max(patch + 1), Vec::new);
            patches[patch].push(sample);
        }
        patches
    }
}

/// Numbers the connected bodies in the order of their first places.
fn bodies(places: &[Place]) -> Vec<u32> {
    let (mut sets, mut numbers) = (UnionFind::<u32>::new(places.len()), HashMap::new());
    for (index, place) in (0..).zip(places) {
        place.neighbours.iter().for_each(|&next| _ = sets.union(index, next));
    }
    let number = |label: u32| {
        let next = numbers.len() as u32;
        *numbers.entry(label).or_insert(next)
    };
    sets.into_labeling().into_iter().map(number).collect()
}

pub(super) fn length_of(points: impl IntoIterator<Item = Vec3>) -> f32 {
    Vec::from_iter(points).windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}
