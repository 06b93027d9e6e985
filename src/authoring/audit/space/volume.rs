//! Samples air and water on a lattice, which is flood-filled from the seeds by the hull's own moves.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{Mover, Place, Sample, Space};
use crate::authoring::navmesh::{level_bounds, surroundings};
use crate::base::collision::first_hit;
use crate::base::geometry::{Body, Bounds, Move};
use crate::runtime::probe::Pose;

/// A lattice with more points than this is thrown away for a coarser one.
const MAX_POINTS: usize = 60_000;
/// The least gap between points, in inches. A small drone needs no finer graph than a person does.
const MIN_SPACING: f32 = 32.0;
/// A point's weight. It takes several points to justify a node.
const WEIGHT: f32 = 0.125;

const DIRECTIONS: [IVec3; 6] = [IVec3::X, IVec3::Y, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Y, IVec3::NEG_Z];

struct Lattice<'a> {
    mover: Mover<'a>,
    bounds: Bounds,
    spacing: f32,
}

impl<'a> Space<'a> {
    /// The air that a flight reaches from these points.
    pub fn of_air(mover: Mover<'a>, seeds: &[Pose]) -> Space<'a> {
        let level = level_bounds(mover.graph);
        let bounds = Bounds { max: level.max + Vec3::Z * 4.0 * least_spacing(mover), ..level };
        Lattice::fill(mover, bounds, |lattice| seeds.par_iter().filter_map(|&seed| lattice.point_near(seed)).collect())
    }

    pub fn of_water(mover: Mover<'a>) -> Space<'a> {
        let bodies: Vec<Bounds> = mover.graph.level.water.iter().map(|(_, shape)| shape.bounds()).collect();
        let bounds = Bounds::of(bodies.iter().flat_map(|body| [body.min, body.max]));
        Lattice::fill(mover, bounds, |lattice| {
            let points = bodies.iter().flat_map(|&body| lattice.points_in(body.intersection(lattice.bounds)));
            points.filter(|&point| lattice.pose(point).is_some()).take(MAX_POINTS + 1).collect()
        })
    }
}

fn least_spacing(mover: Mover<'_>) -> f32 {
    mover.width().max(MIN_SPACING * mover.graph.units().inch() as f32)
}

impl<'a> Lattice<'a> {
    fn fill(mover: Mover<'a>, bounds: Bounds, starts: impl Fn(&Lattice<'a>) -> Vec<IVec3>) -> Space<'a> {
        let near_the_box = mover.within.map(|&within| surroundings(mover.graph, mover.hull, within));
        let bounds = near_the_box.map_or(bounds, |near| near.intersection(bounds));
        let mut lattice = Lattice { mover, bounds, spacing: least_spacing(mover) };
        loop {
            if let Some((places, poses)) = lattice.flood(starts(&lattice)) {
                let wanted = poses.into_iter().enumerate().filter(|(_, pose)| !mover.is_excluded(pose.at));
                let samples = wanted.map(|(place, pose)| Sample { pose, place, weight: WEIGHT, radius: 0.0 }).collect();
                return Space::new(mover, None, lattice.spacing, places, samples);
            }
            lattice.spacing *= 1.5;
        }
    }

    fn position(&self, point: IVec3) -> Vec3 {
        self.bounds.min + (point.as_vec3() + 0.5) * self.spacing
    }

    fn points_in(&self, bounds: Bounds) -> impl Iterator<Item = IVec3> + use<> {
        let [min, max] = [bounds.min, bounds.max].map(|at| ((at - self.bounds.min) / self.spacing).floor().as_ivec3());
        let columns = (min.x..=max.x).flat_map(move |x| (min.y..=max.y).map(move |y| (x, y)));
        columns.flat_map(move |(x, y)| (min.z..=max.z).map(move |z| IVec3::new(x, y, z)))
    }

    fn point_near(&self, seed: Pose) -> Option<IVec3> {
        let round = Bounds { min: seed.at - self.spacing, max: seed.at + self.spacing };
        let mut points: Vec<IVec3> = self.points_in(round).collect();
        points.sort_by_key(|&point| self.position(point).distance(seed.at).to_bits());
        points.into_iter().find(|&point| self.pose(point).is_some_and(|pose| self.mover.joins(seed, pose)))
    }

    fn pose(&self, point: IVec3) -> Option<Pose> {
        let at = self.position(point);
        let is_wanted = self.bounds.contains(at) && (self.mover.by == Move::Swim || self.is_air_over_ground(at));
        if is_wanted { self.mover.pose(at) } else { None }
    }

    /// Excludes the void beside and under a level, and the top of a tall sky.
    fn is_air_over_ground(&self, at: Vec3) -> bool {
        let (graph, at) = (self.mover.graph, at.as_dvec3());
        let below = at.with_z(at.z - f64::from(self.mover.range() / 2.0));
        first_hit(&graph.level.water, &Body::POINT, at, at).is_none()
            && first_hit(&graph.level.solids, &Body::POINT, at, below).is_some()
    }

    /// Returns `None` if it reaches more than `MAX_POINTS`.
    fn flood(&self, starts: Vec<IVec3>) -> Option<(Vec<Place>, Vec<Pose>)> {
        let mut reached: HashMap<IVec3, (Pose, Vec<IVec3>)> = HashMap::new();
        let mut frontier = starts;
        while !frontier.is_empty() {
            frontier.sort_by_key(|point| point.to_array());
            frontier.dedup();
            if reached.len() + frontier.len() > MAX_POINTS {
                return None;
            }
            let visit = |&point: &IVec3| {
                let pose = self.pose(point)?;
                let is_open = |next: &IVec3| match reached.get(next) {
                    Some((_, onward)) => onward.contains(&point),
                    None => self.pose(*next).is_some_and(|other| self.mover.joins(pose, other)),
                };
                Some((point, (pose, DIRECTIONS.map(|step| point + step).into_iter().filter(is_open).collect())))
            };
            let visited: Vec<(IVec3, (Pose, Vec<IVec3>))> = frontier.par_iter().filter_map(visit).collect();
            frontier = visited.iter().flat_map(|(_, (_, onward))| onward).copied().collect();
            reached.extend(visited);
            frontier.retain(|point| !reached.contains_key(point));
        }

        // Sorted, so that the result does not depend on where the flood began.
        let mut points: Vec<[i32; 3]> = reached.keys().map(|point| point.to_array()).collect();
        points.sort_unstable();
        let index_of = |point: &IVec3| points.binary_search(&point.to_array()).ok().map(|index| index as u32);
        let place = |point: &[i32; 3]| {
            let (pose, onward) = &reached[&IVec3::from(*point)];
            let neighbours = onward.iter().filter_map(index_of).collect();
            (Place { at: pose.at, neighbours, is_boundary: onward.len() < DIRECTIONS.len() }, *pose)
        };
        Some(points.iter().map(place).unzip())
    }
}
