//! One-line descriptions of a node and of a link.

use crate::runtime::graph::{Graph, Link, NodeId, NodeKind, Part};

/// A node's kind, place, facing and hint.
pub(crate) fn node_summary(graph: &Graph, id: NodeId) -> String {
    let node = &graph.nodes[id];
    let mut summary = format!("{} at {}", format!("{:?}", node.kind).to_lowercase(), graph.show_point(node.at));
    if node.kind == NodeKind::Climb || node.hint.is_some() {
        summary += &format!(", yaw {}", node.yaw);
    }
    summary + &node.hint.as_ref().map(|hint| format!(", hint {:?}", hint.kind)).unwrap_or_default()
}

/// A link's cost, moves and gates.
pub(crate) fn link_summary(graph: &Graph, link: Link<'_>) -> String {
    let away = graph.gate_names(link.platforms_away).into_iter().map(|name| format!(", while {name} is shut"));
    let away = String::from_iter(away);
    let part = |part: &Part| format!(", {} to {}", part.by, graph.show_point(graph.to_map_axes(part.to.at)));
    let parts = String::from_iter(link.parts.iter().map(part));
    let (cost, gates) = (graph.show_length(link.cost), graph.describe_gates(link.gates));
    format!("cost {cost}{parts}{}{gates}{away}", if link.forced { ", forced" } else { "" })
}
