//! Short descriptions of a node, a link and an entity.

use serde::Serialize;

use crate::base::wording::list;
use crate::runtime::graph::{Graph, Link, NodeId, NodeKind, Part};
use crate::runtime::level::{Entity, EntityId, EntityKind, GateId};

/// A node's kind, place, facing and hint.
pub(crate) fn node_summary(graph: &Graph, id: NodeId) -> String {
    let node = &graph.nodes[id];
    let mut summary = format!("{} at {}", format!("{:?}", node.kind).to_lowercase(), graph.show_point(node.at));
    if node.kind == NodeKind::Climb || node.hint.is_some() {
        summary += &format!(", yaw {}", node.yaw);
    }
    summary.extend(graph.node_entity(id).map(|entity| format!(", made for the {}", graph.entity_label(entity))));
    summary + &node.hint.as_ref().map(|hint| format!(", hint {:?}", hint.kind)).unwrap_or_default()
}

/// A link's cost, moves and gates.
pub(crate) fn link_summary(graph: &Graph, link: Link<'_>) -> String {
    let away = graph.gate_names(link.platforms_away).into_iter().map(|name| format!(", while {name} is shut"));
    let away = String::from_iter(away);
    let part = |part: &Part| format!(", {} to {}", part.by, graph.show_point(graph.to_map_axes(part.to.at)));
    let parts = String::from_iter(link.parts.iter().map(part));
    let (cost, gates) = (graph.show_length(link.cost), graph.describe_gates(link.gates));
    let entity = link.entity.map(|entity| format!(", by the {}", graph.entity_label(entity))).unwrap_or_default();
    format!("cost {cost}{entity}{parts}{}{gates}{away}", if link.forced { ", forced" } else { "" })
}

/// An entity, with names in place of ids.
#[derive(Serialize)]
pub(crate) struct EntityEntry<'a> {
    pub name: &'a str,
    pub kind: EntityKind,
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub hulls: Vec<&'a str>,
    pub gate: Option<&'a str>,
    pub key: Option<&'a str>,
    /// The gates that it opens, alone or with others.
    pub opens: Vec<&'a str>,
    pub source: Option<String>,
}

impl<'a> EntityEntry<'a> {
    pub fn all(graph: &'a Graph) -> impl Iterator<Item = EntityEntry<'a>> {
        let (name, mut opens) =
            (|gate: GateId| graph.gates()[gate.index()].name.as_str(), vec![Vec::new(); graph.entities().len()]);
        for opening in graph.openings() {
            opening.by.iter().for_each(|entity| opens[entity.index()].push(name(opening.gate)));
        }
        graph.level.header.entities.iter().zip(opens).map(move |((id, entity), mut opens)| {
            opens.dedup();
            EntityEntry {
                name: &entity.name,
                kind: entity.kind,
                min: entity.min,
                max: entity.max,
                hulls: entity.hulls.iter().map(|&hull| graph.hull_name(hull)).collect(),
                gate: entity.gate.map(name),
                key: entity.key.as_deref(),
                opens,
                source: graph.entity_source(id),
            }
        })
    }
}

/// An entity's place, and what it does to gates.
pub(crate) fn entity_summary(graph: &Graph, id: EntityId) -> String {
    let Entity { min, max, gate, key, .. } = graph.level.entity(id);
    let [min, max] = [min, max].map(|&corner| graph.show_point(corner));
    let mut summary = if min == max { format!("at {min}") } else { format!("from {min} to {max}") };
    summary.extend(gate.map(|gate| format!(", switched by the gate {}", graph.gates()[gate.index()].name)));
    summary.extend(key.iter().map(|key| format!(", gives the key {key}")));
    for opening in graph.openings().iter().filter(|opening| opening.by.contains(&id)) {
        summary += &format!(", opens {}", graph.gates()[opening.gate.index()].name);
        let others = opening.by.iter().filter(|&&other| other != id).map(|&other| &graph.level.entity(other).name);
        summary.extend((opening.by.len() > 1).then(|| format!(" together with {}", list(others, 4))));
    }
    summary
}
