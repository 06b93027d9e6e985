//! Writes the text dump.

use super::Dump;
use crate::authoring::audit::summary::{entity_summary, link_summary, node_summary};
use crate::base::wording::count;
use crate::runtime::graph::{Graph, Link, NodeId};
use crate::runtime::level::{Gate, HullId};

pub(super) fn render(dump: &Dump<'_>) -> String {
    let graph = dump.graph;
    let links: usize = dump.hulls().map(|hull| graph.links(hull).count()).sum();
    let (nodes, gates) = (count(graph.nodes().len(), "node"), count(graph.gates().len(), "gate"));
    let units = format!("{:?}", graph.units()).to_lowercase();
    let mut lines =
        vec![format!("{nodes}, {}, {gates}; {units}, {:?} up", count(links, "link"), graph.up()), String::new()];
    for id in dump.hulls() {
        let (hull, usable) = (graph.level.hull(id), graph.node_ids().filter_map(|node| graph.rest(node, id)).count());
        let size = format!("{} by {}", graph.show_length(hull.width), graph.show_length(hull.height));
        let (nodes, links) = (count(usable, "node"), count(graph.links(id).count(), "link"));
        lines.push(format!("hull {}: {size}; {}; {nodes}, {links}", hull.name, hull.moves));
    }
    lines.extend(graph.gates().iter().map(gate_line));
    let entities = graph.level.header.entities.iter();
    lines.extend(entities.map(|(id, _)| format!("{}: {}", graph.entity_label(id), entity_summary(graph, id))));
    lines.extend(dump.findings.iter().zip(1..).map(|(finding, number)| format!("finding {number}: {finding}")));
    for node in graph.node_ids() {
        lines.extend([String::new(), node_line(graph, node)]);
        for hull in dump.hulls() {
            let Some(rest) = graph.rest(node, hull) else { continue };
            lines.push(format!("  {} at {}", graph.hull_name(hull), graph.show_point(rest)));
            lines.extend(graph.links_from(node, hull).map(|link| link_line(graph, link, hull)));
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
    let name = graph.nodes[id].name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    format!("node #{}{name}: {}", id.0, node_summary(graph, id))
}

fn link_line(graph: &Graph, link: Link<'_>, hull: HullId) -> String {
    let accident =
        graph.sets_off(link, hull).map(|entity| format!(", but it would set off the {}", graph.entity_label(entity)));
    format!(
        "    {:<5} to {}, {}",
        link.by,
        graph.node_label(link.to),
        link_summary(graph, link) + &accident.unwrap_or_default()
    )
}
