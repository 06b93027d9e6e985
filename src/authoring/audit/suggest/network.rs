//! One hull's links by every move, among the graph's nodes and the new ones. A node's links are probed on first use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use rayon::prelude::*;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::nodes::Nodes;
use crate::authoring::audit::space::{Mover, PointTree, sorted_within};
use crate::base::geometry::Move;
use crate::runtime::probe::{Pose, Scratch};

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub to: usize,
    pub by: Move,
    pub cost: f32,
}

#[derive(Default)]
struct Outgoing {
    links: Vec<Link>,
    /// The links to the nodes before this index have been probed.
    probed: usize,
}

pub(super) struct Network<'a> {
    pub mover: Mover<'a>,
    /// `None` for a node that the hull cannot use.
    pub poses: Vec<Option<Pose>>,
    tree: PointTree,
    outgoing: Vec<Outgoing>,
}

impl<'a> Network<'a> {
    /// Only forced and made links are taken from the graph. The others are probed again, so that the network is the
    /// same before and after its nodes are compiled. A forbidden pair thus counts as linked, and gets no way round.
    pub fn new(mover: Mover<'a>, nodes: &Nodes<'_>) -> Network<'a> {
        let mut network = Network { mover, poses: Vec::new(), tree: PointTree::new(), outgoing: Vec::new() };
        network.update(nodes);
        for link in mover.graph.links(mover.hull).filter(|link| link.forced || link.entity.is_some()) {
            let links = &mut network.outgoing[nodes.index_of(link.from)].links;
            links.push(Link { to: nodes.index_of(link.to), by: link.by, cost: link.cost });
        }
        network
    }

    /// Takes in the nodes that have been added.
    pub fn update(&mut self, nodes: &Nodes<'_>) {
        let (added, hull) = (self.poses.len()..nodes.len(), self.mover.hull);
        let pose = |scratch: &mut Scratch, node: usize| nodes.pose(node, hull, scratch);
        self.poses.par_extend(added.clone().into_par_iter().map_init(Scratch::default, pose));
        self.outgoing.resize_with(nodes.len(), Outgoing::default);
        for (node, pose) in added.filter_map(|node| Some((node, self.poses[node]?))) {
            self.tree.insert(GeomWithData::new(pose.at.to_array(), node));
        }
    }

    pub fn usable(&self) -> impl Iterator<Item = (usize, Pose)> {
        self.poses.iter().enumerate().filter_map(|(node, pose)| Some((node, (*pose)?)))
    }

    /// Nearest first.
    pub fn near(&self, at: Vec3, radius: f32) -> impl Iterator<Item = (usize, Pose)> {
        sorted_within(&self.tree, at, radius).filter_map(|node| Some((node, self.poses[node]?)))
    }

    /// The links that are known to leave a node, and those that probes find to the nodes that pass `filter`.
    pub fn links_among(&self, node: usize, filter: impl Fn(usize) -> bool) -> Vec<Link> {
        let (Some(from), Outgoing { links, probed }) = (self.poses[node], &self.outgoing[node]) else {
            return Vec::new();
        };
        // A flyer's nodes are judged apart from the others, as they are for Source's stock hulls.
        let flies = self.mover.by == Move::Fly;
        let is_tried = |&(other, to): &(usize, Pose)| {
            other >= *probed && other != node && (from.move_to(to) == Some(Move::Fly)) == flies && filter(other)
        };
        let near = Vec::from_iter(self.near(from.at, self.mover.range()).filter(is_tried));
        let link = |(to, pose): (usize, Pose)| self.mover.link(from, pose).map(|(by, cost)| Link { to, by, cost });
        let mut links = links.clone();
        links.par_extend(near.into_par_iter().filter_map(link));
        links
    }

    fn links(&mut self, node: usize) -> &[Link] {
        if self.outgoing[node].probed < self.poses.len() {
            self.outgoing[node] = Outgoing { links: self.links_among(node, |_| true), probed: self.poses.len() };
        }
        &self.outgoing[node].links
    }

    /// Whether a route costs no more than `limit`. It may use the moves that pass `filter`, and the `extra` links.
    pub fn leads(
        &mut self,
        [from, to]: [usize; 2],
        limit: f32,
        filter: impl Fn(Move) -> bool,
        extra: &FxHashMap<usize, Vec<Link>>,
    ) -> bool {
        let mut costs = FxHashMap::from_iter([(from, 0.0)]);
        // Costs are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((bits, node))) = queue.pop().filter(|_| !costs.contains_key(&to)) {
            let so_far = f32::from_bits(bits);
            if so_far > costs[&node] {
                continue;
            }
            for link in self.links(node).iter().chain(extra.get(&node).into_iter().flatten()) {
                let total = so_far + link.cost;
                if total <= limit && filter(link.by) && costs.get(&link.to).is_none_or(|&known| total < known) {
                    costs.insert(link.to, total);
                    queue.push(Reverse((total.to_bits(), link.to)));
                }
            }
        }
        costs.contains_key(&to)
    }
}
