//! The level as an architect's plan: floors and walls, with the roofs over the nodes taken off.

use glam::{Vec2, Vec3};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use crate::collision::Form;
use crate::geometry::Bounds;
use crate::graph::{GateId, Graph, HullId, NodeKind, Obstacle};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    /// With how squarely it faces the light, from 0 to 1.
    Floor {
        light: f32,
        is_mesh: bool,
    },
    Wall,
    Gate(GateId),
}

pub(super) struct Patch {
    pub surface: Surface,
    pub outline: Vec<Vec2>,
    pub height: f32,
}

/// The patches that touch `view`, in the order in which to paint them.
pub(super) fn patches(graph: &Graph, hull: HullId, view: Bounds) -> Vec<Patch> {
    let inch = graph.units().inch() as f32;
    let (head, reach) = (64.0 * inch, 96.0 * inch);
    let grounded = graph.nodes().iter().any(|node| node.kind == NodeKind::Ground);
    let levels =
        graph.node_ids().filter(|node| !grounded || graph.nodes()[node.index()].kind == NodeKind::Ground).map(|node| {
            let at = graph.spot(node, hull).map_or(graph.placed_at(node), |spot| spot.at);
            GeomWithData::new(at.truncate().to_array(), at.z)
        });
    let levels = RTree::bulk_load(levels.collect());

    let mut patches = Vec::new();
    graph.for_each_solid(|of, form| {
        let Bounds { min, max } = form.bounds();
        if min.truncate().cmpgt(view.max.truncate()).any() || max.truncate().cmplt(view.min.truncate()).any() {
            return;
        }
        // The storey that a solid is judged by is that of the highest node beside it.
        let around = AABB::from_corners((min.truncate() - reach).to_array(), (max.truncate() + reach).to_array());
        let nearest = levels.nearest_neighbor(min.midpoint(max).truncate().to_array());
        let storey =
            levels.locate_in_envelope(around).chain(nearest).map(|node| node.data).fold(f32::NEG_INFINITY, f32::max);
        let is_mesh = matches!(form, Form::Triangle(_));
        let is_slender = (max - min).truncate().min_element() < head / 2.0 && max.z - min.z > 1.5 * head;
        form.for_each_face(|face| {
            let normal = face
                .windows(2)
                .map(|pair| (pair[0] - face[0]).cross(pair[1] - face[0]))
                .sum::<Vec3>()
                .normalize_or_zero();
            let normal = if is_mesh { normal * normal.z.signum() } else { normal };
            let surface = match of {
                _ if !is_mesh && normal.z < 0.01 => return,
                Obstacle::Gate(gate) => Surface::Gate(gate),
                _ if min.z > storey + head && !(is_mesh && normal.z > 0.5 && min.z < storey + 2.0 * head) => return,
                _ if is_mesh && normal.z < 0.3 && max.z - min.z < head / 4.0 => return,
                _ if if is_mesh {
                    normal.z < 0.3
                } else {
                    is_slender || max.z > storey + 1.5 * head && normal.z > 0.99
                } =>
                {
                    Surface::Wall
                }
                _ => Surface::Floor { light: normal.dot(Vec3::new(-0.4, 0.4, 0.82)).max(0.0), is_mesh },
            };
            let height = face.iter().map(|at| at.z).sum::<f32>() / face.len() as f32;
            patches.push(Patch { surface, outline: face.iter().map(|at| at.truncate()).collect(), height });
        });
    });
    let is_gate = |patch: &Patch| matches!(patch.surface, Surface::Gate(_));
    patches.sort_by(|a, b| is_gate(a).cmp(&is_gate(b)).then(a.height.total_cmp(&b.height)));
    patches
}
