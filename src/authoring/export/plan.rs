//! Makes a floor plan of the level: floors and walls seen from above, without the roofs over the nodes.

use glam::{Vec2, Vec3};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::Dump;
use super::volumes::{Volume, volumes};
use crate::base::collision::SolidShape;
use crate::base::geometry::Bounds;
use crate::runtime::graph::{Graph, NodeKind, Obstacle, obstacles};
use crate::runtime::level::GateId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    /// `light` is how directly it faces the light, from 0 to 1.
    Floor {
        light: f32,
        is_mesh: bool,
    },
    Wall,
    Gate(GateId),
    Volume(Volume),
}

pub(super) struct Patch {
    pub surface: Surface,
    pub outline: Vec<Vec2>,
    pub height: f32,
    /// Whether it is painted last, as a door is. A broad gate is sorted by height, or it would hide the level.
    on_top: bool,
}

impl Patch {
    fn of(surface: Surface, face: &[Vec3]) -> Patch {
        let height = face.iter().map(|at| at.z).sum::<f32>() / face.len() as f32;
        Patch { surface, on_top: false, outline: face.iter().map(|at| at.truncate()).collect(), height }
    }
}

fn normal_of(face: &[Vec3]) -> Vec3 {
    face.windows(2).map(|pair| (pair[0] - face[0]).cross(pair[1] - face[0])).sum::<Vec3>().normalize_or_zero()
}

/// Inches from a floor to a little under the lowest likely ceiling.
const HEAD_HEIGHT: f32 = 64.0;

/// The heights at which the nodes and any measured floor are, for telling roofs from floors.
pub(super) struct Storeys {
    levels: RTree<GeomWithData<[f32; 2], f32>>,
    head: f32,
}

impl Storeys {
    pub fn new(dump: &Dump<'_>) -> Storeys {
        let (graph, hull) = (dump.graph, dump.pictured_hull());
        let grounded = graph.nodes().iter().any(|node| node.kind == NodeKind::Ground);
        let counted = graph.node_ids().filter(|node| !grounded || graph.nodes[*node].kind == NodeKind::Ground);
        let levels = counted.map(|node| graph.pose(node, hull).map_or(graph.nodes.placed_at(node), |pose| pose.at));
        let floor = dump.floor(hull);
        let mut levels = Vec::from_iter(levels.chain(floor.points()));
        if levels.is_empty() {
            levels.extend(graph.level.starts.iter().map(|&at| graph.to_z_up(at)));
        }
        if levels.is_empty() {
            levels.extend(ground_floor(graph));
        }
        let entries = levels.into_iter().map(|at| GeomWithData::new(at.truncate().to_array(), at.z));
        let levels = RTree::bulk_load(entries.collect());
        Storeys { levels, head: HEAD_HEIGHT * graph.units().inch() as f32 }
    }

    /// The height of the highest node on or under a solid or, if there is none, beside it. `None` if the solid is a
    /// roof over that node.
    pub fn of(&self, shape: SolidShape<'_>) -> Option<f32> {
        let Bounds { min, max } = shape.bounds();
        let highest = |margin: f32| {
            let area = AABB::from_corners((min.truncate() - margin).to_array(), (max.truncate() + margin).to_array());
            self.levels.locate_in_envelope(area).map(|node| node.data).reduce(f32::max)
        };
        let nearest = || self.levels.nearest_neighbor(min.midpoint(max).truncate().to_array()).map(|node| node.data);
        let storey = highest(0.0).or_else(|| highest(1.5 * self.head)).or_else(nearest).unwrap_or(min.z);
        // A high triangle is a roof only if it does not face up, so that ground rising beside the nodes is kept.
        let is_roof = match shape {
            SolidShape::Triangle([a, b, c]) => {
                min.z > storey + self.head && (b - a).cross(c - a).normalize_or_zero().z < 0.1
            }
            SolidShape::Convex(_) => min.z > storey + self.head,
        };
        (!is_roof).then_some(storey)
    }
}

/// The top of the lowest of the broadest solids. It stands for the floor of a level with no node and no start.
fn ground_floor(graph: &Graph) -> Option<Vec3> {
    let convex = graph.level.solids.iter().filter(|(_, shape)| matches!(shape, SolidShape::Convex(_)));
    let (all, area) =
        (Vec::from_iter(convex.map(|(_, shape)| shape.bounds())), |it: &Bounds| it.size().x * it.size().y);
    let most = all.iter().map(area).fold(0.0, f32::max);
    let broad = all.iter().filter(|bounds| area(bounds) >= most / 2.0);
    broad.map(|bounds| bounds.centre().with_z(bounds.max.z)).min_by(|a, b| a.z.total_cmp(&b.z))
}

/// The patches that touch `view`, in the order in which to paint them.
pub(super) fn patches(dump: &Dump<'_>, view: Bounds) -> Vec<Patch> {
    let (graph, storeys) = (dump.graph, Storeys::new(dump));
    let head = storeys.head;
    let mut patches = Vec::new();
    for (of, shape) in obstacles(graph) {
        let Bounds { min, max } = shape.bounds();
        if min.truncate().cmpgt(view.max.truncate()).any() || max.truncate().cmplt(view.min.truncate()).any() {
            continue;
        }
        let Some(storey) = storeys.of(shape) else { continue };
        let is_mesh = matches!(shape, SolidShape::Triangle(_));
        let is_tall = max.z - min.z > head && max.z > storey + head / 2.0;
        let is_wall = is_tall && ((max - min).truncate().min_element() < head / 2.0 || max.z > storey + 1.5 * head);
        shape.for_each_face(|face| {
            let normal = normal_of(face);
            let normal = if is_mesh { normal * normal.z.signum() } else { normal };
            let surface = match (of, is_mesh) {
                (_, false) if normal.z < 0.01 => return,
                (Obstacle::Gate(gate), _) => Surface::Gate(gate),
                (_, true) if normal.z < 0.3 && max.z - min.z < head / 4.0 => return,
                (_, true) if normal.z < 0.3 => Surface::Wall,
                (_, false) if is_wall && normal.z > 0.99 => Surface::Wall,
                _ => Surface::Floor { light: normal.dot(Vec3::new(-0.4, 0.4, 0.82)).max(0.0), is_mesh },
            };
            let on_top = matches!(surface, Surface::Gate(_)) && (max - min).truncate().min_element() < head;
            patches.push(Patch { on_top, ..Patch::of(surface, face) });
        });
    }
    for (volume, _, shape) in volumes(graph) {
        shape.for_each_face(|face| {
            if normal_of(face).z >= 0.01 {
                patches.push(Patch::of(Surface::Volume(volume), face));
            }
        });
    }
    patches.sort_by(|a, b| a.on_top.cmp(&b.on_top).then(a.height.total_cmp(&b.height)));
    patches
}
