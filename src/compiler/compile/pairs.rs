//! The directed pairs of nodes that one hull might link.

use std::ops::Range;

use rayon::prelude::*;

use super::HullJob;
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub from: NodeId,
    pub to: NodeId,
    /// The usual move between its two poses, such as a walk between two standing ones.
    pub by: Move,
    pub length: f32,
}

/// Sorted by their ends.
pub(super) struct Pairs {
    pub all: Vec<Pair>,
    starts: Vec<usize>,
}

impl Pairs {
    pub fn leaving(&self, node: NodeId) -> Range<usize> {
        self.starts[node.index()]..self.starts[node.index() + 1]
    }

    pub fn find(&self, from: NodeId, to: NodeId) -> Option<usize> {
        let own = self.leaving(from);
        let [least, most] = [self.all[own.clone()].first()?, &self.all[own.end - 1]].map(|pair| pair.to.index());
        // The ids rise by at least one from pair to pair. Where nodes are dense, that narrows the search to a few pairs.
        let start = own.end.saturating_sub(most.checked_sub(to.index())? + 1).max(own.start);
        let end = (own.start + to.index().checked_sub(least)? + 1).min(own.end);
        self.all[start..end].binary_search_by_key(&to, |pair| pair.to).ok().map(|index| start + index)
    }
}

/// The pairs within link range, and those that a `Switch` names.
pub(super) fn in_range(HullJob { level, nodes, hull, poses, overrides }: HullJob<'_>) -> Pairs {
    let flies = level.hull(hull).moves.contains(Move::Fly);
    let pairs_of = |from: NodeId| {
        let Some(pose) = poses[from.index()] else { return Vec::new() };
        let near = nodes
            .in_link_range(level, Endpoint { node: Some(from), pose }, hull, poses, flies)
            .filter_map(|end| end.node);
        let pair = |to: NodeId| {
            let other = poses[to.index()].filter(|_| to != from)?;
            Some(Pair { from, to, by: pose.move_to(other)?, length: pose.at.distance(other.at) })
        };
        let mut own: Vec<Pair> = near.chain(overrides.switched_from(from)).filter_map(pair).collect();
        own.sort_unstable_by_key(|pair| pair.to);
        own.dedup_by_key(|pair| pair.to);
        own
    };
    let all: Vec<Pair> = (0..poses.len() as u32).into_par_iter().map(NodeId).flat_map_iter(pairs_of).collect();
    let starts = (0..=poses.len()).map(|node| all.partition_point(|pair| pair.from.index() < node)).collect();
    Pairs { all, starts }
}
