//! One round of suggestions for one hull in one space: cover the holes, bridge the gaps, then thin the result.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use super::draft::{Draft, Site};
use super::key_points::{Landmark, landmarks};
use crate::authoring::audit::space::{PointTree, Space, nearest_first, point_tree};

/// A node must cover this weight of samples or, if it is less, this share of the whole space.
const LEAST_GAIN: f32 = 0.5;
const LEAST_SHARE: f32 = 0.001;

pub(super) struct Planner<'a> {
    pub space: &'a Space<'a>,
    pub draft: Draft<'a>,
    pub landmarks: Vec<Landmark>,
    landmark_tree: PointTree,
    pub least_gain: f32,
    /// For each sample, a node that covers it.
    pub servers: Vec<Option<usize>>,
    /// This round's nodes. Only these may be removed again.
    pub added: BTreeMap<usize, Site>,
}

impl<'a> Planner<'a> {
    pub fn new(space: &'a Space<'a>, draft: Draft<'a>) -> Planner<'a> {
        let landmarks = space.floor.as_ref().map(landmarks).unwrap_or_default();
        let landmark_tree = point_tree(landmarks.iter().map(|landmark| landmark.at).enumerate());
        let servers = vec![None; space.samples.len()];
        let least_gain = LEAST_GAIN.min(LEAST_SHARE * space.weight_of(0..servers.len()));
        Planner { space, draft, least_gain, landmarks, landmark_tree, servers, added: BTreeMap::new() }
    }

    /// Returns the nodes that the round adds.
    pub fn round(&mut self) -> Vec<Site> {
        self.serve(self.space.mover.range());
        self.cover();
        self.bridge();
        self.serve(self.space.mover.range());
        self.thin();
        self.withdraw_strays();
        std::mem::take(&mut self.added).into_values().collect()
    }

    /// Removes the new nodes that link to nothing on a piece that has other nodes. They would be islands.
    fn withdraw_strays(&mut self) {
        let Some(floor) = &self.space.floor else { return };
        let piece = |node: usize| floor.piece_at(self.draft.pose(node).at);
        let is_alone = |node: &usize| self.draft.neighbours(*node).next().is_none();
        let is_kept = |node: &usize| !self.added.contains_key(node) || !is_alone(node);
        let nodes = self.draft.at_home().into_iter().map(|(node, _)| node);
        let served: HashSet<u32> = nodes.filter(is_kept).filter_map(piece).collect();
        let has_others = |node: &usize| piece(*node).is_some_and(|piece| served.contains(&piece));
        let strays = self.added.keys().copied().filter(is_alone).filter(has_others);
        for node in Vec::from_iter(strays) {
            self.servers.iter_mut().for_each(|server| _ = server.take_if(|server| *server == node));
            self.draft.withdraw(node);
            self.added.remove(&node);
        }
    }

    pub fn add(&mut self, site: Site) -> usize {
        let node = self.draft.add(site.pose);
        self.added.insert(node, site);
        node
    }

    /// Looks for a covering node within `radius` of each sample that has none.
    pub fn serve(&mut self, radius: f32) {
        let unserved = self.servers.par_iter_mut().zip(&self.space.samples).filter(|(server, _)| server.is_none());
        unserved.for_each(|(server, sample)| *server = self.draft.server(sample.pose, radius, None));
    }

    /// Nearest first.
    pub fn landmarks_near(&self, at: Vec3, radius: f32) -> impl Iterator<Item = usize> {
        nearest_first(&self.landmark_tree, at, radius)
    }

    pub fn landmark_site(&self, index: usize) -> Option<Site> {
        self.draft.site(self.landmarks[index].at, self.landmarks[index].role)
    }
}
