//! A graph's level as triangles, in metres with Y up.

use std::collections::HashMap;

use nodegraph::{Draw, GateId, GateKind, Graph, Obstacle, Units, Up};

pub type Point = [f32; 3];

/// Between a map's frame and Recast's.
#[derive(Clone, Copy)]
pub struct Frame {
    pub metres_per_unit: f32,
    up: Up,
}

impl Frame {
    pub fn of(graph: &Graph) -> Frame {
        Frame { metres_per_unit: if graph.units() == Units::Metres { 1.0 } else { 0.0254 }, up: graph.up() }
    }

    pub fn to_recast(self, at: Point) -> Point {
        let [x, y, z] = at.map(|length| length * self.metres_per_unit);
        if self.up == Up::Y { [x, y, z] } else { [x, z, -y] }
    }

    pub fn to_map(self, at: Point) -> Point {
        let [x, y, z] = at.map(|length| length / self.metres_per_unit);
        if self.up == Up::Y { [x, y, z] } else { [x, -z, y] }
    }
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[usize; 3]>,
    indices: HashMap<[u32; 3], usize>,
}

impl Mesh {
    /// Adds the level as it is with every gate open: platforms are there, and doors are not.
    pub fn add_level(&mut self, graph: &Graph) {
        graph.draw_level(&mut OpenLevel { mesh: self, graph });
    }

    pub fn to_obj(&self) -> String {
        let vertices = self.vertices.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let faces = self.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        vertices.chain(faces).collect()
    }

    fn index_of(&mut self, at: Point) -> usize {
        *self.indices.entry(at.map(f32::to_bits)).or_insert_with(|| {
            self.vertices.push(at);
            self.vertices.len() - 1
        })
    }
}

struct OpenLevel<'a> {
    mesh: &'a mut Mesh,
    graph: &'a Graph,
}

impl Draw for OpenLevel<'_> {
    fn face(&mut self, of: Obstacle, corners: &[Point]) {
        let is_platform = |gate: GateId| self.graph.gates()[gate.index()].kind == GateKind::Platform;
        if matches!(of, Obstacle::Gate(gate) if !is_platform(gate)) {
            return;
        }
        let frame = Frame::of(self.graph);
        let indices = Vec::from_iter(corners.iter().map(|&at| self.mesh.index_of(frame.to_recast(at))));
        self.mesh.triangles.extend(indices.windows(2).skip(1).map(|edge| [indices[0], edge[0], edge[1]]));
    }
}
