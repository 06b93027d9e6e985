//! Removes the nodes of this round that the other nodes make unnecessary.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Role;
use super::bridge::Slack;
use super::cover::SAFE_RANGE;
use super::planner::Planner;
use crate::authoring::navmesh::Progress;

/// How much longer a route through a node may become when the node is removed.
const FLOOR_SLACK: Slack = Slack { times: 1.03, units: 0.5 };
/// The limit in air and water. It is looser, since lattice points are coarse.
const LATTICE_SLACK: Slack = Slack { times: 1.2, units: 1.0 };
/// Floor of up to this area, in hull footprints, may get routes longer than `FLOOR_SLACK` allows.
const NEGLIGIBLE: f32 = 6.0;
/// About how many samples `floor_routes_stay_short` tests.
const TRIED: usize = 12;

/// One of a node's neighbours, with the lengths of the routes from it that avoid the node.
struct Neighbour {
    node: usize,
    distances: HashMap<usize, f32>,
}

impl Planner<'_> {
    pub fn thin(&mut self, progress: Progress<'_>) {
        // The ends of a stair always stay, since a character that approaches a stair from the side looks wrong.
        let mut removable = Vec::from_iter(self.added.iter().map(|(&node, site)| (site.role, node)));
        removable.retain(|&(role, _)| role != Role::Stair);
        removable.sort_unstable_by(|a, b| b.cmp(a));
        for (done, &(_, node)) in removable.iter().enumerate() {
            progress.report(done, removable.len());
            let Some(neighbours) = self.neighbours_without(node) else { continue };
            let served = self.samples_of(node);
            if self.floor_routes_stay_short(node, &served, &neighbours)
                && let Some(replacements) = self.replacements(node, &served)
            {
                for (sample, replacement) in served.into_iter().zip(replacements) {
                    self.covered_by[sample] = replacement;
                }
                self.draft.remove(node);
                self.added.remove(&node);
            }
        }
    }

    /// The length allowed for a route that now goes `so_far` to `node`, and then on to `neighbour`.
    fn allowed(&self, so_far: f32, node: usize, neighbour: usize) -> f32 {
        let slack = if self.space.floor.is_some() { FLOOR_SLACK } else { LATTICE_SLACK };
        slack.allows(so_far + self.draft.distance_between(node, neighbour), self.space.unit)
    }

    /// Returns the node's neighbours, or `None` if removing it would make a route between two of them too long.
    fn neighbours_without(&self, node: usize) -> Option<Vec<Neighbour>> {
        let draft = &self.draft;
        let neighbour = |from: usize| {
            let allowed = |to: usize| self.allowed(draft.distance_between(from, node), node, to);
            let distances = draft.distances(from, draft.neighbours(node).map(allowed).fold(0.0, f32::max), Some(node));
            let is_served = |to: usize| distances.get(&to).is_some_and(|&length| length <= allowed(to));
            draft.neighbours(node).all(is_served).then_some(Neighbour { node: from, distances })
        };
        Vec::from_iter(draft.neighbours(node)).into_par_iter().map(neighbour).collect()
    }

    fn samples_of(&self, node: usize) -> Vec<usize> {
        let (at, radius) = (self.draft.pose(node).at.to_array(), 1.01 * self.space.mover.range());
        let near = self.space.sample_tree.locate_within_distance(at, radius * radius).map(|entry| entry.data);
        let mut served: Vec<usize> = near.filter(|&sample| self.covered_by[sample] == Some(node)).collect();
        served.sort_unstable();
        served
    }

    /// Whether routes from the node's samples stay short without it. They may need it even if no route between nodes
    /// does.
    fn floor_routes_stay_short(&self, node: usize, served: &[usize], neighbours: &[Neighbour]) -> bool {
        let (space, draft) = (self.space, &self.draft);
        let is_worse = |&sample: &usize| {
            let pose = space.samples[sample].pose;
            let reach = |to: usize| pose.at.distance(draft.pose(to).at);
            let in_sight: Vec<&Neighbour> =
                neighbours.iter().filter(|first| space.mover.joins(pose, draft.pose(first.node))).collect();
            neighbours.iter().any(|goal| {
                let lengths =
                    in_sight.iter().filter_map(|first| Some(reach(first.node) + first.distances.get(&goal.node)?));
                lengths.fold(f32::INFINITY, f32::min) > self.allowed(reach(node), node, goal.node)
            })
        };
        let weight = space.weight_of(served.iter().copied());
        if space.floor.is_none() || weight <= NEGLIGIBLE {
            return true;
        }
        let tried: Vec<usize> = served.iter().copied().step_by(served.len().div_ceil(TRIED)).collect();
        let worse: Vec<usize> = tried.par_iter().copied().filter(is_worse).collect();
        weight * space.weight_of(worse) / space.weight_of(tried) <= NEGLIGIBLE
    }

    /// Another covering node for each sample. Returns `None` if too many samples would have none.
    fn replacements(&self, node: usize, samples: &[usize]) -> Option<Vec<Option<usize>>> {
        let (space, radius) = (self.space, SAFE_RANGE * self.space.mover.range());
        let (mut replacements, mut lost) = (Vec::new(), 0.0);
        for batch in samples.chunks(64) {
            let replacement = |&sample: &usize| self.draft.covering(&space.samples[sample], radius, Some(node));
            let found: Vec<Option<usize>> = batch.par_iter().map(replacement).collect();
            let uncovered = batch.iter().zip(&found).filter(|(_, replacement)| replacement.is_none());
            lost += space.weight_of(uncovered.map(|(&sample, _)| sample));
            if lost >= self.least_gain / 2.0 {
                return None;
            }
            replacements.extend(found);
        }
        Some(replacements)
    }
}
