//! Indexed triangles, for the formats that a GPU reads.

use std::collections::HashMap;

use glam::Vec3;

use crate::base::collision::SolidShape;

#[derive(Default)]
pub(super) struct Triangles {
    pub vertices: Vec<Vec3>,
    /// For each vertex, the solid or gate that it belongs to.
    pub owners: Vec<u32>,
    pub indices: Vec<u32>,
    known: HashMap<(u32, [u32; 3]), u32>,
}

impl Triangles {
    /// Returns a vertex's index, adding the vertex if this owner does not have it yet.
    pub fn vertex(&mut self, owner: u32, at: Vec3) -> u32 {
        *self.known.entry((owner, at.to_array().map(f32::to_bits))).or_insert_with(|| {
            self.vertices.push(at);
            self.owners.push(owner);
            self.vertices.len() as u32 - 1
        })
    }

    pub fn add(&mut self, owner: u32, shape: SolidShape<'_>) {
        shape.for_each_face(|face| self.add_face(owner, face));
    }

    pub fn add_face(&mut self, owner: u32, face: &[Vec3]) {
        for corner in face[1..].windows(2).flat_map(|edge| [face[0], edge[0], edge[1]]) {
            let index = self.vertex(owner, corner);
            self.indices.push(index);
        }
    }
}
