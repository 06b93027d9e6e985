//! Matches the nodes of two graphs, and describes how each changed.

use std::collections::HashMap;

use crate::runtime::graph::{Graph, NodeId};

/// Inches that a node may move and still be recognised without its name.
const MATCH_RADIUS: f32 = 64.0;

pub(super) fn match_nodes(old: &Graph, new: &Graph) -> Vec<(NodeId, NodeId)> {
    let named: HashMap<&str, NodeId> =
        new.node_ids().filter_map(|id| Some((new.nodes[id].name.as_deref()?, id))).collect();
    let by_name = old.node_ids().filter_map(|id| Some((0, id, *named.get(old.nodes[id].name.as_deref()?)?)));
    let radius = MATCH_RADIUS * new.units().inch() as f32;
    let by_position = old.node_ids().flat_map(|a| {
        let at = old.nodes.placed_at(a);
        new.nodes.within(at.truncate(), radius).filter_map(move |b| {
            let distance = at.distance(new.nodes.placed_at(b));
            (new.nodes[b].kind == old.nodes[a].kind && distance <= radius).then(|| (1 + distance.to_bits(), a, b))
        })
    });
    let mut candidates: Vec<(u32, NodeId, NodeId)> = by_name.chain(by_position).collect();
    candidates.sort_unstable();
    let (mut old_taken, mut new_taken) = (vec![false; old.nodes().len()], vec![false; new.nodes().len()]);
    let mut matched = Vec::new();
    for (_, a, b) in candidates {
        if !old_taken[a.index()] && !new_taken[b.index()] {
            (old_taken[a.index()], new_taken[b.index()]) = (true, true);
            matched.push((a, b));
        }
    }
    matched.sort_unstable_by_key(|&(_, b)| b);
    matched
}

/// With `place_only`, only a change of position is reported.
pub(super) fn node_change(old: &Graph, a: NodeId, new: &Graph, b: NodeId, place_only: bool) -> Option<String> {
    let (was, now) = (&old.nodes[a], &new.nodes[b]);
    let differs = (was.kind, was.yaw, was.pinned, &was.hint, &was.labels)
        != (now.kind, now.yaw, now.pinned, &now.hint, &now.labels);
    let changes = [
        (!place_only && was.name != now.name).then(|| format!("was called {}", old.node_label(a))),
        (was.at != now.at).then(|| format!("moved from {} to {}", old.show_point(was.at), new.show_point(now.at))),
        (!place_only && differs).then(|| "has other properties".to_owned()),
    ];
    let changes: Vec<String> = changes.into_iter().flatten().collect();
    (!changes.is_empty()).then(|| format!("{} {}", new.node_label(b), changes.join(", and ")))
}
