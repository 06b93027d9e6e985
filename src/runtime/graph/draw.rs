//! Drawing a graph with any renderer. The renderer receives geometry with labels, and chooses the style.

use glam::Vec3;

use super::{Graph, Link, NodeId, NodeKind, Obstacle};
use crate::base::collision::{SolidSet, SolidShape};
use crate::base::geometry::heading;
use crate::runtime::level::{GateId, HullId, SolidId};

/// Receives a graph piece by piece, in the map's frame. Implement the methods for what you want to see.
#[allow(unused_variables)]
pub trait Draw {
    /// One convex face of the level or of a gate, with its corners anticlockwise from outside.
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {}

    /// A node: where the hull rests or, if the hull cannot use it, where it was placed.
    fn node(&mut self, node: NodeId, at: [f32; 3], usable: bool) {}

    /// The unit vector along which a hint or a climb node faces.
    fn facing(&mut self, node: NodeId, at: [f32; 3], direction: [f32; 3]) {}

    /// A link, as a line through `points`. Two opposite links with the same move and gates come once, as `two_way`.
    fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {}
}

pub(super) fn level(graph: &Graph, sink: &mut impl Draw) {
    let mut corners = Vec::new();
    for (obstacle, shape) in obstacles(graph).chain(of_gates(&graph.level.decks)) {
        shape.for_each_face(|face| {
            corners.clear();
            corners.extend(face.iter().map(|&at| graph.to_map_axes(at)));
            sink.face(obstacle, &corners);
        });
    }
}

/// The solids of the level, and those of its movables and controllers. It leaves out the decks.
pub(crate) fn obstacles(graph: &Graph) -> impl Iterator<Item = (Obstacle, SolidShape<'_>)> {
    let fixed = graph.level.solids.iter().map(|(tag, shape)| (Obstacle::Solid(SolidId(tag.owner)), shape));
    fixed.chain(of_gates(&graph.level.gate_solids))
}

fn of_gates(solids: &SolidSet) -> impl Iterator<Item = (Obstacle, SolidShape<'_>)> {
    solids.iter().map(|(tag, shape)| (Obstacle::Gate(GateId(tag.owner)), shape))
}

pub(super) fn links_and_nodes(graph: &Graph, hull: HullId, sink: &mut impl Draw) {
    let place = |node: NodeId| graph.rest(node, hull).unwrap_or(graph.nodes[node].at);
    let is_always_on = |entity| graph.level.entity(entity).gate.is_none();
    for link in graph.links(hull).filter(|&link| !graph.sets_off(link, hull).is_some_and(is_always_on)) {
        let same_gates = |other: &Link<'_>| {
            other.gates.len() == link.gates.len() && other.gates.iter().all(|gate| link.gates.contains(gate))
        };
        let two_way =
            graph.links_from(link.to, hull).any(|back| (back.to, back.by) == (link.from, link.by) && same_gates(&back));
        if !two_way || link.from < link.to {
            sink.link(link, two_way, &line_of_link(graph, link, [link.from, link.to].map(place)));
        }
    }
    for (id, node) in graph.node_ids().zip(graph.nodes()) {
        sink.node(id, place(id), graph.rest(id, hull).is_some());
        if node.hint.is_some() || node.kind == NodeKind::Climb {
            sink.facing(id, place(id), graph.to_map_axes(heading(node.yaw.into()).as_vec2().extend(0.0)));
        }
    }
}

/// The points of a line that shows each of a link's moves.
fn line_of_link(graph: &Graph, link: Link<'_>, [from, to]: [[f32; 3]; 2]) -> Vec<[f32; 3]> {
    if link.parts.is_empty() {
        return graph.line_of(from, to, link.apex);
    }
    link.parts.iter().fold(vec![from], |mut points, part| {
        points.extend(&graph.line_of(points[points.len() - 1], graph.to_map_axes(part.to.at), part.apex)[1..]);
        points
    })
}

/// The points that divide a jump into `chords` straight pieces. The jump peaks `apex` above `from`.
pub(crate) fn parabola(from: Vec3, to: Vec3, apex: f32, chords: u8) -> impl Iterator<Item = Vec3> {
    let bulge = (apex.max(0.0).sqrt() + (apex - (to.z - from.z)).max(0.0).sqrt()).powi(2);
    let shares = (0..=chords).map(move |chord| f32::from(chord) / f32::from(chords));
    shares.map(move |u| from.lerp(to, u) + Vec3::Z * (bulge * u * (1.0 - u)))
}
