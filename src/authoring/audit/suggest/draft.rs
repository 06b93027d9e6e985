//! One hull's graph with the suggested nodes in it, updated as they are added and removed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::Vec3;
use rayon::prelude::*;
use rstar::primitives::GeomWithData;

use super::Role;
use super::nodes::Nodes;
use crate::authoring::audit::space::{Mover, PointTree, Sample, length_of, point_tree, sorted_within};
use crate::base::geometry::Move;
use crate::runtime::graph::PairOverride;
use crate::runtime::level::GateKind;
use crate::runtime::probe::{Pose, Scratch};

/// A site bypasses a forbidden or switched link if the path through it is under this many times the link's length.
const BYPASS_RATIO: f32 = 1.5;

/// So does a site with a link through the same opening, within this many hull widths of that link's middle.
const SAME_OPENING: f32 = 4.0;

/// No two nodes are put within this many hull widths of each other.
pub(super) const SAME_PLACE: f32 = 1.0 / 16.0;

/// The power of ten that positions are rounded to, for a hull of this width.
fn unit(width: f32, is_fine: bool) -> f64 {
    libm::exp10(libm::log10(f64::from(width) / 12.0).floor()) / if is_fine { 100.0 } else { 1.0 }
}

pub(super) fn rounded(at: Vec3, width: f32, is_fine: bool) -> Vec3 {
    ((at.as_dvec3() / unit(width, is_fine)).round() * unit(width, is_fine)).as_vec3()
}

/// A place where a node could go.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The position to write in the map.
    pub at: Vec3,
    /// The hull's pose at that position.
    pub pose: Pose,
    pub role: Role,
}

pub(super) struct Draft<'a> {
    pub mover: Mover<'a>,
    /// In the order of [`Nodes`]. `None` for a node that the hull cannot use, or that was removed.
    poses: Vec<Option<Pose>>,
    /// Each node's outgoing links, as target and length.
    links: Vec<Vec<(usize, f32)>>,
    /// The nodes that suit the mover.
    tree: PointTree,
    /// Where the nodes are that the hull is kept off.
    barred: PointTree,
    /// The pairs that the mapper forbade or switched.
    guarded: Vec<[usize; 2]>,
}

impl<'a> Draft<'a> {
    /// `poses` has the hull's pose at each of the nodes.
    pub fn new(mover: Mover<'a>, nodes: &Nodes<'_>, poses: &[Option<Pose>]) -> Draft<'a> {
        let (graph, hull_links, poses) = (mover.graph, mover.graph.hull_links(mover.hull), poses.to_vec());
        let barred =
            (0..poses.len()).filter(|&node| nodes.is_barred(node, mover.hull)).map(|node| nodes.position(node));
        let barred = point_tree(barred.enumerate());
        let links = vec![Vec::new(); poses.len()];
        let mut draft = Draft { mover, links, poses, tree: PointTree::new(), barred, guarded: Vec::new() };
        draft.tree = point_tree(draft.suitable_nodes().into_iter().map(|(node, pose)| (node, pose.at)));

        for link in graph.links(mover.hull).filter(|link| (link.by == Move::Fly) == (mover.by == Move::Fly)) {
            let (from, to) = (nodes.index_of(link.from), nodes.index_of(link.to));
            // Use the link's cost as its length, but cap a forced link at its straight length.
            let length = if link.forced { link.cost.min(draft.distance_between(from, to)) } else { link.cost };
            if link.by == Move::Teleport || link.entity.is_some() || !mover.is_banned(draft.pose(from), draft.pose(to))
            {
                draft.links[from].push((to, length));
            }
        }
        // Pruned pairs are probed again, so that the draft is the same before and after its nodes are compiled. A
        // forbidden pair that is clear counts as linked, so that no nodes are suggested to get round it.
        let earlier_neighbours = |(node, pose): (usize, Pose)| {
            let neighbours = draft.in_range(pose).filter(|&other| other < node && mover.joins(pose, draft.pose(other)));
            Vec::from_iter(neighbours.map(|other| [node, other]))
        };
        let pairs: Vec<[usize; 2]> = draft.suitable_nodes().into_par_iter().flat_map_iter(earlier_neighbours).collect();
        for [a, b] in pairs {
            let pair_override = |from: usize, to: usize| hull_links.override_of(nodes.id_of(from)?, nodes.id_of(to)?);
            let is_guarded = |from, to| pair_override(from, to).is_some_and(|found| found != PairOverride::Forced);
            if is_guarded(a, b) || is_guarded(b, a) {
                draft.guarded.push([a, b]);
            }
            draft.link(a, b);
        }
        draft
    }

    pub fn suitable_nodes(&self) -> Vec<(usize, Pose)> {
        let usable = self.poses.iter().enumerate().filter_map(|(node, pose)| Some((node, (*pose)?)));
        usable.filter(|&(_, pose)| self.mover.suits(pose)).collect()
    }

    pub fn pose(&self, node: usize) -> Pose {
        self.poses[node].expect("only usable nodes are linked or listed")
    }

    pub fn distance_between(&self, a: usize, b: usize) -> f32 {
        self.pose(a).at.distance(self.pose(b).at)
    }

    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.links[node].iter().map(|&(other, _)| other)
    }

    /// Nearest first.
    pub fn near(&self, at: Vec3, radius: f32) -> impl Iterator<Item = usize> {
        sorted_within(&self.tree, at, radius)
    }

    fn in_range(&self, pose: Pose) -> impl Iterator<Item = usize> {
        self.near(pose.at, self.mover.range())
    }

    /// The nearest node within `radius` that the hull can move to and from.
    pub fn nearest_joined(&self, pose: Pose, radius: f32, except: Option<usize>) -> Option<usize> {
        self.near(pose.at, radius).find(|&node| Some(node) != except && self.mover.joins(pose, self.pose(node)))
    }

    /// Like [`nearest_joined`](Draft::nearest_joined), and all the space of the sample must be within link range.
    pub fn covering(&self, sample: &Sample, radius: f32, except: Option<usize>) -> Option<usize> {
        self.nearest_joined(sample.pose, radius.min(self.mover.range() - sample.radius), except)
    }

    /// A site at this point, rounded if that is harmless. `None` if the hull cannot be there or the map excludes it.
    pub fn site(&self, wanted: Vec3, role: Role) -> Option<Site> {
        let (mover, wanted) = (self.mover, self.mover.pose(wanted)?.at);
        // In a tight passage the rounding could matter.
        let site =
            [false, true].into_iter().filter(|&is_fine| is_fine || role != Role::Passage).find_map(|is_fine| {
                let (at, unit) = (rounded(wanted, mover.width(), is_fine), unit(mover.width(), is_fine));
                let pose = mover.pose(at).filter(|pose| f64::from(pose.at.distance(wanted)) <= 2.0 * unit)?;
                Some(Site { at, pose, role })
            })?;
        let is_ruled_out = mover.is_excluded(site.at)
            || self.near(site.pose.at, SAME_PLACE * mover.width()).next().is_some()
            || sorted_within(&self.barred, site.at, SAME_PLACE * mover.width()).next().is_some()
            || role != Role::Passage && self.is_in_a_movable(site.pose)
            || self.guarded.iter().any(|&pair| self.bypasses(site.pose, pair));
        (!is_ruled_out).then_some(site)
    }

    fn is_in_a_movable(&self, pose: Pose) -> bool {
        let (level, mut scratch) = (&self.mover.graph.level, Scratch::default());
        let gate = level.prober(self.mover.hull, &mut scratch).overlapped(&level.gate_solids, pose);
        gate.is_some_and(|gate| self.mover.graph.gates()[gate as usize].kind == GateKind::Movable)
    }

    fn bypasses(&self, pose: Pose, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|node| self.pose(node));
        let (mover, middle) = (self.mover, a.at.midpoint(b.at));
        if length_of([a.at, pose.at, b.at]) < BYPASS_RATIO * a.at.distance(b.at)
            && mover.joins(a, pose)
            && mover.joins(pose, b)
        {
            return true;
        }
        let side = |at: Vec3| (at - middle).dot(b.at - a.at);
        let shares_opening = |crossing: Vec3| {
            mover.pose(middle).zip(mover.pose(crossing)).is_none_or(|(middle, crossing)| mover.joins(middle, crossing))
        };
        let passes_between = |other: Pose| {
            let crossing = pose.at.lerp(other.at, side(pose.at) / (side(pose.at) - side(other.at)));
            side(pose.at) * side(other.at) < 0.0
                && crossing.distance(middle) < SAME_OPENING * mover.width()
                && mover.joins(pose, other)
                && shares_opening(crossing)
        };
        pose.at.distance(middle) < mover.range() + SAME_OPENING * mover.width()
            && self.in_range(pose).any(|other| passes_between(self.pose(other)))
    }

    pub fn add(&mut self, pose: Pose) -> usize {
        let mut linked: Vec<usize> = self.in_range(pose).collect();
        linked = linked.into_par_iter().filter(|&other| self.mover.joins(pose, self.pose(other))).collect();
        let node = self.poses.len();
        self.poses.push(Some(pose));
        self.links.push(Vec::new());
        self.tree.insert(GeomWithData::new(pose.at.to_array(), node));
        linked.into_iter().for_each(|other| self.link(node, other));
        node
    }

    /// Removes a node that [`add`](Draft::add) returned.
    pub fn remove(&mut self, node: usize) {
        self.tree.remove(&GeomWithData::new(self.pose(node).at.to_array(), node));
        for (other, _) in std::mem::take(&mut self.links[node]) {
            self.links[other].retain(|&(to, _)| to != node);
        }
        self.poses[node] = None;
    }

    fn link(&mut self, a: usize, b: usize) {
        let length = self.distance_between(a, b);
        for (from, to) in [(a, b), (b, a)] {
            if !self.links[from].contains(&(to, length)) {
                self.links[from].push((to, length));
            }
        }
    }

    /// The length of the shortest route to each node that is within `limit`.
    pub fn distances(&self, from: usize, limit: f32, except: Option<usize>) -> HashMap<usize, f32> {
        let mut distances = HashMap::from([(from, 0.0)]);
        // Distances are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((bits, node))) = queue.pop() {
            let so_far = f32::from_bits(bits);
            if so_far > distances[&node] {
                continue;
            }
            for &(next, length) in &self.links[node] {
                let total = so_far + length;
                if total <= limit && Some(next) != except && distances.get(&next).is_none_or(|&known| total < known) {
                    distances.insert(next, total);
                    queue.push(Reverse((total.to_bits(), next)));
                }
            }
        }
        distances
    }

    /// Whether each node has a route to the other that is no longer than `limit`.
    pub fn serves(&self, [a, b]: [usize; 2], limit: f32) -> bool {
        let leads = |from: usize, to: usize| {
            self.links[from].iter().any(|&(next, length)| next == to && length <= limit)
                || self.distances(from, limit, None).contains_key(&to)
        };
        leads(a, b) && leads(b, a)
    }
}
