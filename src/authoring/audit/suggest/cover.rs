//! Covers the holes: first with nodes at the key points in them, then with nodes in the middle of what is left.

use std::collections::BTreeSet;

use glam::Vec3;
use rayon::prelude::*;

use super::Role;
use super::draft::Site;
use super::key_points::clear_point_near;
use super::planner::Planner;
use crate::authoring::audit::space::{nearest_first, sorted_within};
use crate::authoring::navmesh::Progress;

/// A new node covers the space within this share of link range, so that it can link to the next node.
const REACH: f32 = 0.58;
/// A node counts within this share of link range, since the floor between the samples must be in range too.
pub(super) const SAFE_RANGE: f32 = 0.85;

// In units of the space.
/// A key point this near to a node needs no node of its own.
const CROWDED: f32 = 1.1;
/// A point this far from every wall is in the open.
const OPEN: f32 = 3.0;
/// How far from an uncovered sample its new node may be.
const AROUND: f32 = 10.0;

/// For one uncovered sample: the most sites of each kind that are tried, and the most samples that each is scored on.
const SITES: usize = 8;
const SCORED_SAMPLES: usize = 48;

fn shuffled(sample: usize) -> u32 {
    (sample as u32).wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b)
}

impl Planner<'_> {
    pub fn cover(&mut self, progress: Progress<'_>) {
        let space = self.space;
        let is_uncovered = |&sample: &usize| self.is_wanted[sample] && self.covered_by[sample].is_none();
        let uncovered = Vec::from_iter((0..space.samples.len()).filter(is_uncovered));
        let holes = space.patches(&uncovered).into_iter();
        let mut in_holes: Vec<usize> =
            holes.filter(|hole| space.weight_of(hole.iter().copied()) >= self.least_gain).flatten().collect();
        if in_holes.is_empty() {
            return;
        }
        self.add_key_points(&in_holes.iter().map(|&sample| space.samples[sample].place).collect());
        self.assign_samples(self.reach());

        // Samples far from the walls rank equally. Shuffling them keeps the nodes from forming rows.
        let depth = |sample: usize| space.depth(sample).min(self.reach() / 2.0);
        in_holes.sort_by_key(|&sample| (std::cmp::Reverse(depth(sample).to_bits()), shuffled(sample)));
        for (done, &sample) in in_holes.iter().enumerate() {
            if self.covered_by[sample].is_some() {
                continue;
            }
            progress.report(done, in_holes.len());
            let mut site = self.open_site(sample);
            if site.is_none() {
                let radius = SAFE_RANGE * space.mover.range();
                self.covered_by[sample] = self.draft.covering(&space.samples[sample], radius, None);
                if self.covered_by[sample].is_none() {
                    site = self.best_site_for(sample);
                }
            }
            if let Some(site) = site {
                self.add_and_assign(site);
            }
        }
    }

    fn reach(&self) -> f32 {
        REACH * self.space.mover.range()
    }

    fn add_key_points(&mut self, places: &BTreeSet<usize>) {
        for index in 0..self.key_points.len() {
            let Some(site) = self.key_point_site(index) else { continue };
            let is_in_a_hole = self.space.place_of(site.pose).is_some_and(|place| places.contains(&place));
            if is_in_a_hole && self.draft.nearest_joined(site.pose, CROWDED * self.space.unit, None).is_none() {
                self.add(site);
            }
        }
    }

    fn add_and_assign(&mut self, site: Site) {
        let (space, node) = (self.space, self.add(site));
        let near = space.sample_tree.locate_within_distance(site.pose.at.to_array(), self.reach().powi(2));
        let uncovered: Vec<usize> =
            near.map(|entry| entry.data).filter(|&sample| self.covered_by[sample].is_none()).collect();
        let is_served = |sample: &usize| space.mover.joins(space.samples[*sample].pose, site.pose);
        for sample in uncovered.into_par_iter().filter(is_served).collect::<Vec<_>>() {
            self.covered_by[sample] = Some(node);
        }
    }

    /// The sample itself, if it is well clear of walls and of other nodes.
    fn open_site(&self, sample: usize) -> Option<Site> {
        let (space, at) = (self.space, self.space.samples[sample].pose.at);
        let near = || sorted_within(&space.sample_tree, at, OPEN * space.unit);
        let is_open = space.depth(sample) >= OPEN * space.unit
            && 2 * near().filter(|&other| self.covered_by[other].is_none()).count() > near().count();
        // The samples of a plain tile are far apart, and nodes exactly on them would form rows.
        let [x, y, ..] = shuffled(sample).to_be_bytes().map(|byte| f32::from(byte) / 255.0 - 0.5);
        if is_open {
            self.draft.site(at + Vec3::new(x, y, 0.0) * space.samples[sample].radius, Role::Open)
        } else {
            None
        }
    }

    /// Of the sites that cover the sample, returns the one that covers the most round it.
    fn best_site_for(&self, sample: usize) -> Option<Site> {
        let (space, target) = (self.space, self.space.samples[sample].pose);
        let radius = (AROUND * space.unit).min(self.reach());
        let near = nearest_first(&space.sample_tree, target.at, radius);
        let nearby: Vec<usize> = near.filter(|&other| self.covered_by[other].is_none()).take(SCORED_SAMPLES).collect();
        if space.weight_of(nearby.iter().copied()) < self.least_gain {
            return None;
        }
        let judge = |site: Site| {
            let serves = |&other: &usize| {
                let pose = space.samples[other].pose;
                pose.at.distance(site.pose.at) <= self.reach() && space.mover.joins(pose, site.pose)
            };
            let gain = serves(&sample).then(|| space.weight_of(nearby.iter().copied().filter(serves)))?;
            let is_linked = || self.draft.nearest_joined(site.pose, space.mover.range(), None).is_some();
            (gain >= self.least_gain)
                .then(|| (gain * site.role.preference() * if is_linked() { 1.0 } else { 0.5 }, site))
        };
        let judged: Vec<(f32, Site)> = self.sites_near(sample, radius).into_par_iter().filter_map(judge).collect();
        judged.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, site)| site)
    }

    fn sites_near(&self, sample: usize, radius: f32) -> Vec<Site> {
        let (space, at) = (self.space, self.space.samples[sample].pose.at);
        let key_points = self.key_points_near(at, radius).filter_map(|index| self.key_point_site(index));
        // The 1st, 2nd, 4th, 8th and so on of the nearest samples. The first is the sample itself.
        let near =
            nearest_first(&space.sample_tree, at, radius).zip(1_usize..).filter(|(_, rank)| rank.is_power_of_two());
        let mut others: Vec<usize> = near.map(|(other, _)| other).take(SITES).collect();
        others.sort_by_key(|&other| std::cmp::Reverse(space.depth(other).to_bits()));
        let others = others.into_iter().filter_map(|other| self.draft.site(self.off_the_wall(other), Role::Nook));
        key_points.take(SITES).chain(others).chain(self.draft.site(at, Role::Passage)).collect()
    }

    fn off_the_wall(&self, sample: usize) -> Vec3 {
        let at = self.space.samples[sample].pose.at;
        let on_floor = self.space.floor.as_ref().and_then(|surface| Some((surface, surface.locate(at)?)));
        on_floor.map_or(at, |(surface, place)| surface.position(clear_point_near(surface, place, place.at, 3.0)))
    }
}
