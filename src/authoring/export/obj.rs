//! Writes the navmesh as a Wavefront OBJ. It is Y-up and in the map's units, as a map's `Mesh` expects.

use super::Dump;
use super::triangles::Triangles;
use crate::base::geometry::Up;

pub(super) fn render(dump: &Dump<'_>) -> String {
    let (graph, mut corners) = (dump.graph, Triangles::default());
    let face = |polygon: &Vec<[f32; 3]>| {
        let numbers = polygon.iter().map(|&at| format!(" {}", corners.vertex(0, graph.to_z_up(at)) + 1));
        format!("f{}\n", String::from_iter(numbers))
    };
    let faces: String = dump.navmesh.iter().map(face).collect();
    let vertices = corners.vertices.iter().map(|&at| Up::Y.to_map_axes(at)).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    format!("o navmesh\n{}{faces}", String::from_iter(vertices))
}
