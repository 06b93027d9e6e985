//! The dump for reading.

use super::Dump;
use crate::graph::{Gate, Graph, Link, NodeId, NodeKind};
use crate::wording::count;

pub(super) fn render(dump: &Dump<'_>) -> String {
    let graph = dump.graph;
    let links: usize = dump.hulls().map(|hull| graph.links(hull).count()).sum();
    let (nodes, gates) = (count(graph.nodes().len(), "node"), count(graph.gates().len(), "gate"));
    let units = format!("{:?}", graph.units()).to_lowercase();
    let mut lines =
        vec![format!("{nodes}, {}, {gates}; {units}, {:?} up", count(links, "link"), graph.up()), String::new()];
    for id in dump.hulls() {
        let (hull, usable) =
            (&graph.hulls()[id.index()], graph.node_ids().filter_map(|node| graph.rest(node, id)).count());
        let size = format!("{} by {}", graph.show_length(hull.width), graph.show_length(hull.height));
        let (nodes, links) = (count(usable, "node"), count(graph.links(id).count(), "link"));
        lines.push(format!("hull {}: {size}; {}; {nodes}, {links}", hull.name, hull.moves));
    }
    lines.extend(graph.gates().iter().map(gate_line));
    for node in graph.node_ids() {
        lines.extend([String::new(), node_line(graph, node)]);
        for hull in dump.hulls() {
            let Some(rest) = graph.rest(node, hull) else { continue };
            lines.push(format!("  {} at {}", graph.hulls()[hull.index()].name, graph.show_point(rest)));
            lines.extend(graph.links_from(node, hull).map(|link| link_line(graph, link)));
        }
    }
    lines.join("\n") + "\n"
}

fn gate_line(gate: &Gate) -> String {
    let state = match gate {
        Gate { open: true, .. } => "open",
        Gate { locked: true, .. } => "shut and locked",
        _ => "shut, not locked",
    };
    let keys = match (gate.allow.join(", "), gate.invert) {
        (keys, false) if keys.is_empty() => keys,
        (keys, false) => format!("; admits {keys}"),
        (keys, true) => format!("; admits all but {keys}"),
    };
    format!("gate {}: {}, {state}{keys}", gate.name, format!("{:?}", gate.kind).to_lowercase())
}

fn node_line(graph: &Graph, id: NodeId) -> String {
    let node = &graph.nodes()[id.index()];
    let name = node.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    let mut line =
        format!("node #{}{name}: {} at {}", id.0, format!("{:?}", node.kind).to_lowercase(), graph.show_point(node.at));
    if node.kind == NodeKind::Climb || node.hint.is_some() {
        line += &format!(", yaw {}", node.yaw);
    }
    if let Some(hint) = &node.hint {
        line += &format!(", hint {:?}", hint.kind);
    }
    line
}

fn link_line(graph: &Graph, link: Link<'_>) -> String {
    let mut line =
        format!("    {:<5} to {}, cost {}", link.by, graph.node_label(link.to), graph.show_length(link.cost));
    if link.forced {
        line += ", forced";
    }
    if !link.gates.is_empty() {
        line += &format!(", through {}", graph.gate_names(link.gates).join(" and "));
    }
    line
}
