//! Validates a graph once, as it is loaded, so that later code can index it without checks.

use super::{Graph, HullLinks, Node, NodeId, Origin, Part, Provenance};
use crate::base::geometry::MAX_COORDINATE;
use crate::runtime::level::{Area, Areas, Entities, Entity, EntityId, GateId, Header};
use crate::runtime::probe::{Pose, Stance};

type Checked = Result<(), &'static str>;

fn require(holds: bool, complaint: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(complaint) }
}

pub(crate) fn is_cost(value: f32) -> bool {
    value.is_finite() && value.is_sign_positive()
}

pub(crate) fn is_coordinate(value: f32) -> bool {
    // A hull settles or hangs a little way from its node.
    value.abs() <= 4.0 * MAX_COORDINATE
}

fn is_point(at: [f32; 3]) -> bool {
    at.into_iter().all(is_coordinate)
}

fn is_node(node: &Node) -> bool {
    is_point(node.at) && node.yaw.is_finite() && node.hint.as_ref().is_none_or(|hint| hint.fov.is_finite())
}

pub(crate) fn is_pose(pose: &Pose) -> bool {
    let faces_nowhere = matches!(pose.stance, Stance::Hanging { facing } if !facing.is_normalized());
    is_point(pose.at.to_array()) && !faces_nowhere
}

pub(super) fn header(header: &Header) -> Checked {
    let Header { settings, hulls, gates, .. } = header;
    let ranges = [settings.link_range, settings.air_link_range, settings.local_limit, settings.settle_depth];
    require(ranges.iter().all(|range| (0.0..=MAX_COORDINATE).contains(range)), "a setting is out of range")?;
    require(!hulls.is_empty() && hulls.iter().all(|hull| hull.faults().next().is_none()), "a hull is out of range")?;
    require(gates.is_sorted_by(|a, b| a.name < b.name), "the gates are out of order")?;
    require(gates.iter().all(|gate| is_cost(gate.cost)), "a gate's cost is out of range")
}

pub(super) fn graph(graph: &Graph) -> Checked {
    require(graph.nodes().iter().all(is_node), "a node is out of range")?;
    require(graph.level.starts.iter().copied().all(is_point), "a player start is out of range")?;
    require(graph.links.len() == graph.hulls().len(), "the links do not match the hulls")?;
    graph.links.iter().try_for_each(|each| hull_links(each, graph))?;
    require(graph.level.gate_solids.is_valid(graph.gates().len()), "a solid is malformed")?;
    require(
        graph.level.decks.is_valid(graph.gates().len()) && graph.level.water.is_valid(1),
        "a deck or a pool is malformed",
    )?;
    let Areas { list, solids } = &graph.level.areas;
    require(list.iter().all(Area::is_valid) && solids.is_valid(list.len()), "an area is malformed")?;
    entities(graph)?;
    graph.provenance.iter().try_for_each(|each| provenance(each, graph))
}

fn entities(graph: &Graph) -> Checked {
    let Entities { list, openings } = &graph.level.header.entities;
    let is_gate = |gate: GateId| gate.index() < graph.gates().len();
    let is_sound = |entity: &Entity| {
        is_point(entity.min)
            && is_point(entity.max)
            && entity.hulls.is_sorted()
            && entity.hulls.iter().all(|hull| hull.index() < graph.hulls().len())
            && entity.gate.is_none_or(is_gate)
            && entity.area.is_none_or(|area| (area as usize) < graph.level.areas.list.len())
    };
    require(list.iter().all(is_sound), "an entity is malformed")?;
    require(graph.level.header.entities.triggers().is_sorted(), "the areas of the entities are out of order")?;
    let ends = list.iter().flat_map(|entity| [entity.nodes.start, entity.nodes.end]);
    require(ends.chain([graph.nodes().len() as u32]).is_sorted(), "an entity's nodes are out of order")?;
    let is_entity = |entity: &EntityId| entity.index() < list.len();
    let opens = openings.iter().all(|each| is_gate(each.gate) && !each.by.is_empty() && each.by.iter().all(is_entity));
    require(opens && openings.is_sorted(), "a button is malformed")?;
    let attributes = graph.links.iter().flat_map(|links| &links.attributes);
    let mut used = attributes.flat_map(|each| each.parts.iter().flat_map(|part| &part.entity).chain(&each.entity));
    require(used.all(is_entity), "a link names an entity that is not there")
}

fn hull_links(hull_links: &HullLinks, graph: &Graph) -> Checked {
    let HullLinks { poses, starts, edges, attributes, overrides, .. } = hull_links;
    require(poses.len() == graph.nodes().len() && starts.len() == poses.len() + 1, "the links do not match the nodes")?;
    require(poses.iter().flatten().all(is_pose), "a resting place is out of range")?;
    let spans_the_links = starts[0] == 0 && starts[poses.len()] as usize == edges.len();
    require(starts.is_sorted() && spans_the_links, "the links are out of order")?;
    require(overrides.is_sorted(), "the overrides are out of order")?;
    let is_there = |node: &NodeId| node.index() < poses.len();
    require(
        overrides.iter().all(|(from, to, _)| is_there(from) && is_there(to)),
        "an override names a node that is not there",
    )?;
    let usable = |node: NodeId| matches!(poses.get(node.index()), Some(Some(_)));
    let sound = |(from, edge): (_, &super::Edge)| {
        usable(from) && usable(edge.to) && is_cost(edge.cost) && (edge.attributes as usize) < attributes.len()
    };
    require(hull_links.edges().all(sound), "a link is malformed")?;
    require(attributes.first() == Some(&Default::default()), "a link's details are malformed")?;
    require(attributes.iter().filter_map(|attributes| attributes.apex).all(is_coordinate), "a jump is out of range")?;
    let known = |gate: &GateId| gate.index() < graph.gates().len();
    let is_part = |part: &Part| {
        is_pose(&part.to)
            && is_cost(part.cost)
            && part.apex.is_none_or(is_coordinate)
            && part.gates.iter().chain(&part.away).all(known)
    };
    require(
        attributes.iter().flat_map(|attributes| &attributes.parts).all(is_part),
        "one of a link's moves is malformed",
    )?;
    require(
        attributes.iter().all(|attributes| attributes.gates.iter().chain(&attributes.away).all(known)),
        "a link names a gate that is not there",
    )
}

fn provenance(provenance: &Provenance, graph: &Graph) -> Checked {
    let Provenance { inputs, solids, nodes, entities, .. } = provenance;
    let known = |origin: &Origin| (origin.file as usize) < inputs.len();
    let sound = entities.len() == graph.entities().len()
        && nodes.iter().chain(entities.iter().map(|entity| &entity.origin)).all(known)
        && solids.iter().all(|solid| known(&solid.origin));
    let mut warned = provenance.warnings.iter().flat_map(|warning| &warning.nodes);
    let sound = sound && warned.all(|&node| (node as usize) < nodes.len());
    let sound = sound && provenance.warnings.iter().filter_map(|warning| warning.at).all(is_point);
    require(sound && !inputs.is_empty() && nodes.len() == graph.nodes().len(), "its record of the build is malformed")
}
