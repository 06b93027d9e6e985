//! One round of suggestions for one hull in one space: cover the holes, bridge the gaps, then thin the result.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use super::draft::{Draft, Site};
use super::key_points::{KeyPoint, key_points};
use crate::authoring::audit::space::{PointTree, Space, point_tree, sorted_within};
use crate::authoring::navmesh::Progress;

/// A new node must cover at least `LEAST_GAIN` of sample weight, or `LEAST_SHARE` of the space if that is less.
const LEAST_GAIN: f32 = 0.5;
const LEAST_SHARE: f32 = 0.001;

pub(super) struct Planner<'a> {
    pub space: &'a Space<'a>,
    pub draft: Draft<'a>,
    pub key_points: Vec<KeyPoint>,
    key_point_tree: PointTree,
    pub least_gain: f32,
    /// For each sample, whether it is to be covered.
    pub is_wanted: Vec<bool>,
    /// For each sample, a node that covers it.
    pub covered_by: Vec<Option<usize>>,
    /// This round's nodes. Only these may be removed again.
    pub added: BTreeMap<usize, Site>,
}

impl<'a> Planner<'a> {
    pub fn new(space: &'a Space<'a>, draft: Draft<'a>, is_wanted: Vec<bool>) -> Planner<'a> {
        let key_points = space.floor.as_ref().map(key_points).unwrap_or_default();
        let key_point_tree = point_tree(key_points.iter().map(|key_point| key_point.at).enumerate());
        let covered_by = vec![None; space.samples.len()];
        let least_gain = LEAST_GAIN.min(LEAST_SHARE * space.weight_of(0..covered_by.len()));
        Planner { space, draft, least_gain, key_points, key_point_tree, is_wanted, covered_by, added: BTreeMap::new() }
    }

    /// Returns the nodes that the round adds.
    pub fn round(&mut self, progress: Progress<'_>) -> Vec<Site> {
        self.assign_samples(self.space.mover.range());
        self.cover(progress.part(0.0, 0.4));
        self.bridge(progress.part(0.4, 0.6));
        self.assign_samples(self.space.mover.range());
        self.thin(progress.part(0.6, 1.0));
        self.remove_strays();
        std::mem::take(&mut self.added).into_values().collect()
    }

    /// Removes the new nodes that link to nothing on a piece that has other nodes. They would be islands.
    fn remove_strays(&mut self) {
        let Some(floor) = &self.space.floor else { return };
        let piece = |node: usize| floor.piece_at(self.draft.pose(node).at);
        let is_alone = |node: &usize| self.draft.neighbours(*node).next().is_none();
        let is_kept = |node: &usize| !self.added.contains_key(node) || !is_alone(node);
        let nodes = self.draft.suitable_nodes().into_iter().map(|(node, _)| node);
        let served: HashSet<u32> = nodes.filter(is_kept).filter_map(piece).collect();
        let has_others = |node: &usize| piece(*node).is_some_and(|piece| served.contains(&piece));
        let strays = self.added.keys().copied().filter(is_alone).filter(has_others);
        for node in Vec::from_iter(strays) {
            for covering in self.covered_by.iter_mut().filter(|covering| **covering == Some(node)) {
                *covering = None;
            }
            self.draft.remove(node);
            self.added.remove(&node);
        }
    }

    pub fn add(&mut self, site: Site) -> usize {
        let node = self.draft.add(site.pose);
        self.added.insert(node, site);
        node
    }

    /// Looks for a covering node within `radius` of each sample that has none.
    pub fn assign_samples(&mut self, radius: f32) {
        let samples = self.covered_by.par_iter_mut().zip(&self.space.samples).zip(&self.is_wanted);
        let uncovered = samples.filter(|((covering, _), is_wanted)| covering.is_none() && **is_wanted);
        uncovered.for_each(|((covering, sample), _)| *covering = self.draft.covering(sample, radius, None));
    }

    /// Nearest first.
    pub fn key_points_near(&self, at: Vec3, radius: f32) -> impl Iterator<Item = usize> {
        sorted_within(&self.key_point_tree, at, radius)
    }

    pub fn key_point_site(&self, index: usize) -> Option<Site> {
        self.draft.site(self.key_points[index].at, self.key_points[index].role)
    }
}
