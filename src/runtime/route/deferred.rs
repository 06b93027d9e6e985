//! Holds the links that a search has reached but not tested, listed by the node that they enter.
//!
//! Most are never tested, because a cheaper way to their node is found first.

use super::generation_array::GenerationArray;
use crate::runtime::graph::NodeId;

#[derive(Clone, Copy)]
pub(super) struct DeferredLink {
    pub from: NodeId,
    /// A lower bound on the cost from the start of the search to the link's end. It is infinite once it is tested.
    pub min_cost: f32,
    /// The previous link into the same node, or its own index if there is none.
    previous: u32,
}

#[derive(Default)]
pub(super) struct DeferredLinks {
    /// In the order in which they were reached.
    links: Vec<DeferredLink>,
    /// For each node, its last link and its link with the lowest bound.
    lists: GenerationArray<List>,
    node_count: usize,
}

#[derive(Clone, Copy, Default)]
struct List {
    last: u32,
    least: u32,
    min_cost: f32,
}

impl DeferredLinks {
    pub fn reset(&mut self, node_count: usize) {
        self.links.clear();
        self.node_count = node_count;
    }

    /// The index that the next link will get.
    #[inline]
    pub fn len(&self) -> u32 {
        self.links.len() as u32
    }

    /// Returns whether the link has the lowest bound of those into its node.
    #[inline]
    pub fn add(&mut self, from: NodeId, to: NodeId, min_cost: f32) -> bool {
        // Most searches defer nothing, and need no lists.
        if self.links.is_empty() {
            self.lists.reset(self.node_count);
        }
        let index = self.len();
        let old = self.lists.get(to.index()).unwrap_or(List { last: index, least: index, min_cost: f32::INFINITY });
        self.links.push(DeferredLink { from, min_cost, previous: old.last });
        let is_least = min_cost < old.min_cost;
        let list = if is_least { List { last: index, least: index, min_cost } } else { List { last: index, ..old } };
        self.lists.set(to.index(), list);
        is_least
    }

    /// The untested link into a node that has the lowest bound, with its index.
    #[inline]
    pub fn least(&self, to: NodeId) -> Option<(u32, DeferredLink)> {
        let list = self.lists.get(to.index()).filter(|list| list.min_cost < f32::INFINITY)?;
        Some((list.least, self.links[list.least as usize]))
    }

    /// Raises the bound of the link that `least` returns.
    pub fn raise_least(&mut self, to: NodeId, min_cost: f32) {
        let Some(mut list) = self.lists.get(to.index()) else { return };
        (self.links[list.least as usize].min_cost, list.min_cost) = (min_cost, min_cost);
        let previous = |&index: &u32| Some(self.links[index as usize].previous).filter(|&previous| previous != index);
        for index in std::iter::successors(Some(list.last), previous) {
            if self.links[index as usize].min_cost < list.min_cost {
                (list.least, list.min_cost) = (index, self.links[index as usize].min_cost);
            }
        }
        self.lists.set(to.index(), list);
    }
}
