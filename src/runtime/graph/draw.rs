//! Drawing a graph with any renderer. The graph says what each thing means; the renderer chooses how it looks.

use glam::Vec3;

use super::{Graph, HullId, Link, NodeId, NodeKind, Obstacle};
use crate::base::geometry::heading;

/// Receives a graph piece by piece, in the map's frame. Implement the methods for what you want to see.
#[allow(unused_variables)]
pub trait Draw {
    /// One convex face of the level or of a gate, with its corners anticlockwise from outside.
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {}

    /// A node: where the hull rests or, if the hull cannot use it, where it was placed.
    fn node(&mut self, node: NodeId, at: [f32; 3], usable: bool) {}

    /// The unit vector along which a hint or a climb node faces.
    fn facing(&mut self, node: NodeId, at: [f32; 3], direction: [f32; 3]) {}

    /// A link, as a line through `points`. A link with a twin in the other direction comes once, as `two_way`.
    fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {}
}

impl Graph {
    /// Draws the faces of the level and of the gates.
    pub fn draw_level(&self, sink: &mut impl Draw) {
        let mut corners = Vec::new();
        self.for_each_solid(|of, shape| {
            shape.for_each_face(|face| {
                corners.clear();
                corners.extend(face.iter().map(|&at| self.to_map_axes(at)));
                sink.face(of, &corners);
            });
        });
    }

    /// Draws one hull's links, then the nodes.
    pub fn draw(&self, hull: HullId, sink: &mut impl Draw) {
        let place = |node: NodeId| self.rest(node, hull).unwrap_or(self.nodes[node.index()].at);
        for link in self.links(hull) {
            let same_gates = |other: &Link<'_>| {
                other.gates.len() == link.gates.len() && other.gates.iter().all(|gate| link.gates.contains(gate))
            };
            let two_way = self
                .links_from(link.to, hull)
                .any(|back| (back.to, back.by) == (link.from, link.by) && same_gates(&back));
            if !two_way || link.from < link.to {
                sink.link(link, two_way, &self.line_of_link(link, [link.from, link.to].map(place)));
            }
        }
        for (id, node) in self.node_ids().zip(&self.nodes) {
            sink.node(id, place(id), self.rest(id, hull).is_some());
            if node.hint.is_some() || node.kind == NodeKind::Climb {
                sink.facing(id, place(id), self.to_map_axes(heading(node.yaw.into()).as_vec2().extend(0.0)));
            }
        }
    }

    /// The points of a line that shows each of a link's moves.
    fn line_of_link(&self, link: Link<'_>, [from, to]: [[f32; 3]; 2]) -> Vec<[f32; 3]> {
        if link.parts.is_empty() {
            return self.line_of(from, to, link.apex);
        }
        link.parts.iter().fold(vec![from], |mut points, part| {
            points.extend(&self.line_of(points[points.len() - 1], self.to_map_axes(part.to.at), part.apex)[1..]);
            points
        })
    }

    /// The points of a line that shows a link or a leg: its ends or, given a jump's `apex`, its parabola.
    pub fn line_of(&self, from: [f32; 3], to: [f32; 3], apex: Option<f32>) -> Vec<[f32; 3]> {
        let Some(apex) = apex else { return vec![from, to] };
        parabola(self.to_z_up(from), self.to_z_up(to), apex, 8).map(|at| self.to_map_axes(at)).collect()
    }
}

/// The ends of that many chords of the jump that peaks `apex` above `from`.
pub(crate) fn parabola(from: Vec3, to: Vec3, apex: f32, chords: u8) -> impl Iterator<Item = Vec3> {
    let bulge = (apex.max(0.0).sqrt() + (apex - (to.z - from.z)).max(0.0).sqrt()).powi(2);
    let shares = (0..=chords).map(move |chord| f32::from(chord) / f32::from(chords));
    shares.map(move |u| from.lerp(to, u) + Vec3::Z * (bulge * u * (1.0 - u)))
}
