//! Triangulates a displacement: a four-sided brush face with a grid of offsets.

use glam::DVec3;

use crate::compiler::schema::Mesh;

/// The flag of a displacement that hulls pass through.
pub(crate) const NO_HULL_COLLISION: u32 = 4;

/// `corners` run clockwise from outside. `offsets` is a square grid, row by row from the corner nearest `start`.
pub(crate) fn mesh(mut corners: [DVec3; 4], start: DVec3, offsets: &[DVec3]) -> Mesh {
    let distance = |i: &usize| corners[*i].distance(start);
    let first = (0..4).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    corners.rotate_left(first);

    let (mut mesh, size) = (Mesh::default(), offsets.len().isqrt());
    let share = |index: usize| index as f64 / (size - 1) as f64;
    for (row, offsets) in offsets.chunks_exact(size).enumerate() {
        let (left, right) = (corners[0].lerp(corners[1], share(row)), corners[3].lerp(corners[2], share(row)));
        let vertex = |(column, offset): (usize, &DVec3)| (left.lerp(right, share(column)) + offset).as_vec3();
        mesh.vertices.extend(offsets.iter().enumerate().map(vertex));
    }
    let size = size as u32;
    for cell in (0..size * (size - 1)).filter(|cell| cell % size != size - 1) {
        // The diagonals alternate like the squares of a chessboard.
        let [a, b, c, d] = [cell, cell + 1, cell + size + 1, cell + size];
        mesh.triangles.extend(if cell % 2 == 0 { [[a, c, d], [a, b, c]] } else { [[a, b, d], [b, c, d]] });
    }
    mesh
}
