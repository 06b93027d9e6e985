//! Counts the nodes that each gate cuts off, for all the gates at once.
//!
//! It divides and conquers over the list of gates. Links that pass none of a half's gates are merged in a union-find
//! once for that half, and undone afterwards. So each link is handled a logarithmic number of times.

use std::collections::BTreeSet;

use crate::runtime::graph::{Link, NodeId};
use crate::runtime::level::GateId;

/// What shutting one gate does to a connected set of links, whatever their directions.
pub(super) struct GateCut {
    pub gate: GateId,
    /// How many nodes are outside the largest part that is left.
    pub count: usize,
    /// One of those nodes, beside the gate.
    pub node: NodeId,
}

/// Leaves out the gates that cut nothing off.
pub(super) fn gate_cuts(node_count: usize, links: &[&Link<'_>]) -> Vec<GateCut> {
    let gates: BTreeSet<GateId> = links.iter().flat_map(|link| link.gates).copied().collect();
    let mut sets = UndoableSets { parents: (0..node_count).collect(), sizes: vec![1; node_count], joined: Vec::new() };
    let mut cuts = Vec::new();
    find(&Vec::from_iter(gates), links, &mut sets, &mut cuts);
    cuts
}

fn find(gates: &[GateId], links: &[&Link<'_>], sets: &mut UndoableSets, cuts: &mut Vec<GateCut>) {
    let Some((first, last)) = gates.first().zip(gates.last()) else { return };
    let (gated, free): (Vec<&Link<'_>>, Vec<_>) =
        links.iter().partition(|link| link.gates.iter().any(|gate| (first..=last).contains(&gate)));
    let joined_before = sets.joined.len();
    free.iter().for_each(|link| sets.join(link.from, link.to));
    if let &[gate] = gates {
        let mut parts = Vec::from_iter(gated.iter().flat_map(|link| [link.from, link.to]));
        parts.sort_by_key(|&node| (std::cmp::Reverse(sets.size(node)), sets.root(node)));
        parts.dedup_by_key(|node| sets.root(*node));
        let count = parts[1..].iter().map(|&node| sets.size(node)).sum();
        cuts.extend(parts.get(1).map(|&node| GateCut { gate, count, node }));
    } else {
        let halves = gates.split_at(gates.len() / 2);
        find(halves.0, &gated, sets, cuts);
        find(halves.1, &gated, sets, cuts);
    }
    sets.undo_to(joined_before);
}

/// A union-find whose joins can be taken back, which petgraph's cannot.
struct UndoableSets {
    parents: Vec<usize>,
    sizes: Vec<usize>,
    /// The roots that were given a parent, in order.
    joined: Vec<usize>,
}

impl UndoableSets {
    fn root(&self, node: NodeId) -> usize {
        let mut at = node.index();
        while self.parents[at] != at {
            at = self.parents[at];
        }
        at
    }

    fn size(&self, node: NodeId) -> usize {
        self.sizes[self.root(node)]
    }

    fn join(&mut self, a: NodeId, b: NodeId) {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.sizes[root]);
        let [small, large] = roots;
        if small != large {
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
            self.joined.push(small);
        }
    }

    fn undo_to(&mut self, count: usize) {
        for small in self.joined.drain(count..).rev() {
            self.sizes[self.parents[small]] -= self.sizes[small];
            self.parents[small] = small;
        }
    }
}
