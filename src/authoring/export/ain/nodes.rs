//! Lays out the file's nodes: the level's entities in order, then the graph's other nodes, then the ladders' exits.
//!
//! The game finds a hint's node by counting entities, so every entity keeps its place, used or not.

use std::collections::HashMap;

use glam::Vec3;

use super::ladders::ClimbNode;
use super::losses::{Loss, Losses};
use super::neighbours::Ends;
use super::{Ain, AinNode, EngineHull, Roster, floor};
use crate::compiler::import::ain::EngineNode;
use crate::runtime::graph::{Graph, NodeId, NodeKind};

/// Inches within which a node is where its entity is. A compiled map rounds the positions in its instances.
const SAME_PLACE: f32 = 0.125;

/// One node of the file, in the graph's units.
#[derive(Clone)]
pub(super) struct Slot {
    /// The name to use in messages.
    pub label: String,
    /// The graph's node whose links it takes. `None` for a ladder's exit and an unused entity.
    pub node: Option<NodeId>,
    pub is_for_striders: bool,
    pub origin: Vec3,
    pub yaw: f32,
    pub offsets: Vec<f32>,
    pub kind: u8,
    pub info: u32,
    pub id: i32,
    /// For a climb node, the slots from which a hull walks on: itself if it is a bottom, or else its exits.
    pub landings: Vec<usize>,
}

pub(super) struct Nodes {
    pub slots: Vec<Slot>,
    /// For each of the graph's nodes, the slot that takes its links.
    slot_of: Vec<Option<usize>>,
}

impl Slot {
    /// The slot of an entity whose node the graph lacks.
    fn unused(entity: &EngineNode, hull_count: usize, inch: f32) -> Slot {
        Slot {
            label: entity.name.clone(),
            node: None,
            is_for_striders: false,
            origin: Vec3::from(entity.at) * inch,
            yaw: entity.yaw,
            offsets: vec![0.0; hull_count],
            kind: AinNode::DELETED,
            info: entity.spawn_flags << AinNode::SPAWN_FLAGS_SHIFT,
            id: entity.id,
            landings: Vec::new(),
        }
    }

    fn drop_to_the_floor(&mut self, graph: &Graph, hulls: &[EngineHull]) {
        self.offsets = hulls.iter().map(|hull| floor::offset(graph, hull, self.origin.as_dvec3())).collect();
    }

    pub fn stored(&self, version: i32, zone: i16, inch: f32) -> AinNode {
        AinNode {
            origin: (self.origin / inch).to_array(),
            yaw: self.yaw,
            offsets: self.offsets.iter().map(|offset| offset / inch).collect(),
            kind: self.kind,
            info: if version == Ain::VERSION { self.info & u32::from(u16::MAX) } else { self.info },
            zone,
            id: self.id,
        }
    }
}

impl Nodes {
    pub fn lay_out(graph: &Graph, hulls: &[EngineHull], roster: &Roster, losses: &mut Losses) -> Nodes {
        let mut nodes = Nodes { slots: Vec::new(), slot_of: vec![None; graph.nodes().len()] };
        let unused = |entity: &EngineNode| Slot::unused(entity, hulls.len(), graph.units().inch() as f32);
        for (entity, node) in roster.nodes.iter().zip(match_entities(graph, &roster.nodes)) {
            match node {
                Some(node) => nodes.add(graph, hulls, node, unused(entity)),
                None => {
                    losses.add(Loss::EntityWithoutNode, entity.name.clone());
                    nodes.slots.push(unused(entity));
                }
            }
        }
        let no_entity = EngineNode { name: String::new(), id: -1, spawn_flags: 0, at: [0.0; 3], yaw: 0.0 };
        for (id, node) in graph.node_ids().zip(graph.nodes()) {
            if node.kind == NodeKind::Swim {
                losses.add(Loss::SwimNode, graph.node_label(id));
            } else if node.linked && nodes.slot_of(id).is_none() {
                if node.hint.is_some() {
                    losses.add(Loss::HintWithoutEntity, graph.node_label(id));
                }
                nodes.add(graph, hulls, id, unused(&no_entity));
            }
        }
        for index in 0..nodes.slots.len() {
            if nodes.slots[index].kind == AinNode::CLIMB {
                nodes.fit_ladder(graph, hulls, index);
            }
        }
        nodes
    }

    pub fn slot_of(&self, node: NodeId) -> Option<usize> {
        self.slot_of[node.index()]
    }

    /// From origin to origin.
    pub fn distance(&self, [a, b]: Ends) -> f32 {
        self.slots[a].origin.distance(self.slots[b].origin)
    }

    pub fn label(&self, ends: Ends) -> String {
        ends.map(|end| self.slots[end].label.as_str()).join(" to ")
    }

    fn add(&mut self, graph: &Graph, hulls: &[EngineHull], id: NodeId, mut slot: Slot) {
        let node = &graph.nodes[id];
        (slot.node, slot.label, slot.origin) = (Some(id), graph.node_label(id), graph.nodes.placed_at(id));
        // The graph keeps no yaw for other nodes.
        if node.kind == NodeKind::Climb || node.hint.is_some() {
            slot.yaw = node.yaw;
        }
        slot.info = if node.pinned { slot.info | AinNode::NO_DROP } else { slot.info & !AinNode::NO_DROP };
        let kind = match node.kind {
            NodeKind::Air => AinNode::AIR,
            NodeKind::Climb => AinNode::CLIMB,
            _ => AinNode::GROUND,
        };
        let is_twin = |other: &Slot| kind != AinNode::CLIMB && (other.kind, other.origin) == (kind, slot.origin);
        let twin = self.slots.iter().position(is_twin);
        // Like the engine, delete the second of two nodes in one place. The first takes its links.
        slot.kind = if twin.is_some() { AinNode::DELETED } else { kind };
        if kind == AinNode::GROUND && !node.pinned {
            slot.drop_to_the_floor(graph, hulls);
        } else if kind == AinNode::AIR && node.hint.as_ref().is_some_and(|hint| hint.kind == "strider") {
            (slot.is_for_striders, slot.origin) = (true, floor::strider_origin(graph, slot.origin));
        }
        self.slot_of[id.index()] = twin.or(Some(self.slots.len()));
        self.slots.push(slot);
    }

    fn fit_ladder(&mut self, graph: &Graph, hulls: &[EngineHull], index: usize) {
        let mut slot = self.slots[index].clone();
        let climb = ClimbNode { graph, origin: slot.origin, yaw: slot.yaw };
        if climb.is_bottom(hulls) {
            (slot.info, slot.landings) = (AinNode::LADDER_BOTTOM, vec![index]);
            slot.drop_to_the_floor(graph, hulls);
        } else {
            slot.info = AinNode::ON_LADDER;
            for role in climb.exits(hulls) {
                let offsets = climb.exit_offsets(role, hulls);
                if slot.landings.is_empty() {
                    slot.offsets = offsets.clone();
                }
                slot.landings.push(self.slots.len());
                self.slots.push(Slot { node: None, info: role, id: -1, offsets, landings: Vec::new(), ..slot.clone() });
            }
        }
        self.slots[index] = slot;
    }
}

/// Finds each entity's node: by position, since an import may have renamed it, or else by name.
fn match_entities(graph: &Graph, entities: &[EngineNode]) -> Vec<Option<NodeId>> {
    let inch = graph.units().inch() as f32;
    let mut is_free: Vec<bool> = graph.nodes().iter().map(|node| node.linked && node.kind != NodeKind::Swim).collect();
    let mut claim = |node: &NodeId| std::mem::take(&mut is_free[node.index()]);
    let mut matched = Vec::new();
    for entity in entities {
        let (at, radius) = (Vec3::from(entity.at) * inch, SAME_PLACE * inch);
        let near = graph.nodes.within(at.truncate(), radius);
        let mut near: Vec<NodeId> = near.filter(|&node| graph.nodes.placed_at(node).distance(at) <= radius).collect();
        near.sort_unstable();
        matched.push(near.into_iter().find(&mut claim));
    }
    for (entity, node) in entities.iter().zip(&mut matched).filter(|(_, node)| node.is_none()) {
        *node = graph.node_named(&entity.name).ok().filter(&mut claim);
    }
    matched
}

/// If three or more nodes have entities' names and none is at its entity's position, returns how many there are.
pub(super) fn displaced(graph: &Graph, entities: &[EngineNode]) -> Option<usize> {
    let inch = graph.units().inch() as f32;
    let names: HashMap<_, _> = entities.iter().map(|entity| (entity.name.as_str(), entity.at)).collect();
    let strays = graph.node_ids().filter_map(|node| {
        let at = names.get(graph.nodes[node].name.as_deref()?)?;
        Some(graph.nodes.placed_at(node).distance(Vec3::from(*at) * inch) > SAME_PLACE * inch)
    });
    let strays = Vec::from_iter(strays);
    (strays.len() > 2 && !strays.contains(&false)).then_some(strays.len())
}
