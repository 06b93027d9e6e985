//! Writes the JSON dump.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Dump;
use crate::authoring::audit::summary::EntityEntry;
use crate::base::geometry::{Footprint, Move, Units, Up};
use crate::runtime::graph::{Graph, Hint, NodeId, NodeKind};
use crate::runtime::level::{EntityId, Gate, HullId, Settings};
use crate::runtime::query::LabelsAnswer;

#[derive(Serialize)]
struct Document<'a> {
    units: Units,
    up: Up,
    settings: &'a Settings,
    hulls: Vec<HullEntry<'a>>,
    gates: &'a [Gate],
    entities: Vec<EntityEntry<'a>>,
    nodes: Vec<NodeEntry<'a>>,
    links: Vec<LinkEntry<'a>>,
}

#[derive(Serialize)]
struct HullEntry<'a> {
    name: &'a str,
    shape: Footprint,
    width: f32,
    height: f32,
    step: f32,
    max_slope: f32,
    moves: Vec<&'static str>,
    jump_up: f32,
    jump_across: f32,
    drop: f32,
    centred: bool,
    allow: &'a [String],
    player: bool,
}

#[derive(Serialize)]
struct NodeEntry<'a> {
    id: NodeId,
    name: Option<&'a str>,
    kind: NodeKind,
    at: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    yaw: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<&'a str>,
    rest: BTreeMap<&'a str, Option<[f32; 3]>>,
    #[serde(flatten)]
    labels: LabelsAnswer<'a>,
}

#[derive(Serialize)]
struct HintEntry<'a> {
    #[serde(flatten)]
    hint: &'a Hint,
    yaw: f32,
}

#[derive(Serialize)]
struct LinkEntry<'a> {
    from: NodeId,
    to: NodeId,
    hull: &'a str,
    #[serde(rename = "move")]
    by: &'static str,
    cost: f32,
    gates: Vec<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    forced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sets_off: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<&'a str>,
    #[serde(flatten)]
    labels: LabelsAnswer<'a>,
}

impl HullEntry<'_> {
    pub fn new(graph: &Graph, id: HullId) -> HullEntry<'_> {
        let hull = graph.level.hull(id);
        HullEntry {
            name: &hull.name,
            shape: hull.shape,
            width: hull.width,
            height: hull.height,
            step: hull.step,
            max_slope: hull.max_slope,
            moves: hull.moves.iter().map(Move::name).collect(),
            jump_up: hull.jump_up,
            jump_across: hull.jump_across,
            drop: hull.drop,
            centred: hull.centred,
            allow: &hull.allow,
            player: hull.player,
        }
    }
}

pub(super) fn render(dump: &Dump<'_>) -> String {
    let graph = dump.graph;
    let name = |hull: HullId| graph.hull_name(hull);
    let entity_name = |entity: EntityId| graph.level.entity(entity).name.as_str();
    let nodes = graph.node_ids().zip(graph.nodes()).map(|(id, node)| NodeEntry {
        id,
        name: node.name.as_deref(),
        kind: node.kind,
        at: node.at,
        labels: LabelsAnswer::new(&node.labels),
        yaw: (node.kind == NodeKind::Climb).then_some(node.yaw),
        hint: node.hint.as_deref().map(|hint| HintEntry { hint, yaw: node.yaw }),
        entity: graph.node_entity(id).map(entity_name),
        rest: dump.hulls().map(|hull| (name(hull), graph.rest(id, hull))).collect(),
    });
    let links = dump.hulls().flat_map(|hull| {
        graph.links(hull).map(move |link| LinkEntry {
            from: link.from,
            to: link.to,
            hull: name(hull),
            by: link.by.name(),
            cost: link.cost,
            gates: graph.gate_names(link.gates),
            forced: link.forced,
            sets_off: graph.sets_off(link, hull).map(entity_name),
            entity: link.entity.map(entity_name),
            labels: LabelsAnswer::new(link.labels),
        })
    });
    let document = Document {
        units: graph.units(),
        up: graph.up(),
        settings: graph.settings(),
        hulls: dump.hulls().map(|hull| HullEntry::new(graph, hull)).collect(),
        gates: graph.gates(),
        entities: EntityEntry::all(graph).collect(),
        nodes: nodes.collect(),
        links: links.collect(),
    };
    crate::runtime::query::to_json(&document) + "\n"
}
