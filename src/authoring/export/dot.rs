//! Writes the dump for Graphviz. Nodes have positions, so `neato -n` draws the graph as seen from above.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};

use super::{Dump, palette};
use crate::runtime::graph::{Draw, Graph, Link, NodeId};

/// Points on the page to an inch of the level.
const SCALE: f64 = 0.5;

/// Each weight is the text of its attributes.
struct Attributes<'a> {
    graph: &'a Graph,
    network: DiGraph<String, String>,
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> String {
    let plain = text.replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", plain.replace(char::is_control, " "))
}

impl Draw for Attributes<'_> {
    fn node(&mut self, id: NodeId, at: [f32; 3], usable: bool) {
        let at = self.graph.to_z_up(at).as_dvec3() * SCALE / self.graph.units().inch();
        let (label, colour) = (quoted(&self.graph.node_label(id)), palette::of_node(&self.graph.nodes[id]));
        let style = if usable { "solid" } else { "dotted" };
        self.network[NodeIndex::new(id.index())] =
            format!(r#"label={label} pos="{:.1},{:.1}" color="{colour}" style={style}"#, at.x, at.y);
    }

    fn link(&mut self, link: Link<'_>, two_way: bool, _: &[[f32; 3]]) {
        let mut text = format!(r#"class="{}" color="{}""#, link.by, palette::of_move(link.by));
        if two_way {
            text += " dir=both";
        }
        if !link.gates.is_empty() {
            text += " style=dashed";
        }
        let entity = link.entity.map(|entity| self.graph.level.entity(entity).name.as_str());
        let names = Vec::from_iter(entity.into_iter().chain(self.graph.gate_names(link.gates)));
        if !names.is_empty() {
            text += &format!(" label={}", quoted(&names.join(", ")));
        }
        self.network.add_edge(link.from.0.into(), link.to.0.into(), text);
    }
}

pub(super) fn render(dump: &Dump<'_>) -> String {
    let mut attributes = Attributes { graph: dump.graph, network: DiGraph::new() };
    for _ in dump.graph.nodes() {
        attributes.network.add_node(String::new());
    }
    dump.graph.draw(dump.pictured_hull(), &mut attributes);
    let of_edge = |_, edge: EdgeReference<'_, String>| edge.weight().clone();
    let of_node = |_, (_, text): (_, &String)| text.clone();
    Dot::with_attr_getters(&attributes.network, &[Config::NodeNoLabel, Config::EdgeNoLabel], &of_edge, &of_node)
        .to_string()
}
