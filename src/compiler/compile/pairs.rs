//! The directed pairs of nodes that one hull might link.

use std::ops::Range;

use rayon::prelude::*;

use super::HullJob;
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId};

/// The number of nodes in one parallel task.
const BATCH: usize = 64;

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
    let add_pairs = |from: NodeId, ends: &mut Vec<NodeId>, pairs: &mut Vec<Pair>| {
        let Some(pose) = poses[from.index()] else { return };
        let near = nodes.in_link_range(level, Endpoint { node: Some(from), pose }, hull, poses, flies);
        near.filter_map(|end| end.node).chain(overrides.switched_from(from)).for_each(|to| ends.push(to));
        ends.sort_unstable();
        ends.dedup();
        pairs.extend(ends.drain(..).filter_map(|to| {
            let other = poses[to.index()].filter(|_| to != from)?;
            Some(Pair { from, to, by: pose.move_to(other)?, length: pose.at.distance(other.at) })
        }));
    };
    let batch = |nodes: Vec<u32>| {
        let (mut ends, mut pairs) = (Vec::new(), Vec::new());
        nodes.into_iter().for_each(|from| add_pairs(NodeId(from), &mut ends, &mut pairs));
        pairs
    };
    let all = (0..poses.len() as u32).into_par_iter().chunks(BATCH).map(batch).collect::<Vec<_>>().concat();
    let mut starts = Vec::with_capacity(poses.len() + 1);
    for (index, pair) in all.iter().enumerate() {
        starts.resize(pair.from.index() + 1, index);
    }
    starts.resize(poses.len() + 1, all.len());
    Pairs { all, starts }
}
