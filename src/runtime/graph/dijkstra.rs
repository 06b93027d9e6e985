//! Dijkstra's algorithm over dense ids, for building the search indexes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Lowers each entry of `costs` to the cost of the cheapest path from `source`.
///
/// `edges_of` gives the target, cost and label of each edge that leaves a node. `improved` receives a node and the
/// label of the edge that has just lowered its cost.
pub(super) fn relax_from<L, E: Iterator<Item = (u32, f32, L)>>(
    source: u32,
    costs: &mut [f32],
    edges_of: impl Fn(u32) -> E,
    mut improved: impl FnMut(u32, L),
) {
    // A cost is never negative, so its bits sort in the same order as its value.
    let entry = |cost: f32, node: u32| Reverse(u64::from(cost.to_bits()) << 32 | u64::from(node));
    let mut open = BinaryHeap::from([entry(0.0, source)]);
    costs[source as usize] = 0.0;
    while let Some(Reverse(bits)) = open.pop() {
        let (so_far, node) = (f32::from_bits((bits >> 32) as u32), bits as u32);
        if so_far > costs[node as usize] {
            continue;
        }
        for (to, step, label) in edges_of(node) {
            if so_far + step < costs[to as usize] {
                costs[to as usize] = so_far + step;
                improved(to, label);
                open.push(entry(so_far + step, to));
            }
        }
    }
}
