//! Triangulates Quake 3's curves: grids of quadratic Bézier patches that share their edges.

use glam::DVec3;

use crate::compiler::schema::Mesh;

/// How far the triangles may stray from the curve, in map units.
const TOLERANCE: f64 = 1.0;
/// The most pieces that one arc is cut into.
const MAX_PIECES: usize = 16;

/// Returns an upper bound for [`triangles`]. No arc of the refined grid bulges more than those of the control points.
pub(super) fn max_triangles(control: &[Vec<DVec3>]) -> usize {
    let across = |rows: &[Vec<DVec3>]| -> usize {
        let most = |at: usize| rows.iter().map(|row| pieces([row[at], row[at + 1], row[at + 2]])).max().unwrap_or(1);
        (0..rows[0].len() - 1).step_by(2).map(most).sum()
    };
    2 * across(control) * across(&transposed(control))
}

pub(super) fn triangles(control: &[Vec<DVec3>]) -> Mesh {
    let grid = refine_rows(&transposed(&refine_rows(control)));
    let vertices: Vec<_> = grid.iter().flatten().map(|at| at.as_vec3()).collect();
    let width = grid[0].len() as u32;
    let cells = (0..vertices.len() as u32 - width).filter(|cell| cell % width != width - 1);
    let halves = cells.flat_map(|cell| [[cell, cell + 1, cell + width + 1], [cell, cell + width + 1, cell + width]]);
    // At a cone's tip or a cap's centre, a whole edge collapses to a point.
    let has_area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
        (b - a).cross(c - a).length_squared() != 0.0
    };
    Mesh { triangles: halves.filter(has_area).collect(), vertices }
}

/// Replaces each row's control points with points on its curve. All rows are cut alike, so that no cracks open.
fn refine_rows(rows: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
    let mut refined: Vec<Vec<DVec3>> = rows.iter().map(|row| vec![row[0]]).collect();
    for start in (0..rows[0].len() - 1).step_by(2) {
        let arc = |row: &[DVec3]| [row[start], row[start + 1], row[start + 2]];
        let pieces = rows.iter().map(|row| pieces(arc(row))).max().unwrap_or(1);
        for (row, points) in rows.iter().zip(&mut refined) {
            let [from, via, to] = arc(row);
            let shares = (1..=pieces).map(|piece| piece as f64 / pieces as f64);
            points.extend(shares.map(|share| from.lerp(via, share).lerp(via.lerp(to, share), share)));
        }
    }
    refined
}

/// An arc is half as far from its chord as its middle control point is. Cutting it into n pieces divides that by n².
fn pieces([from, via, to]: [DVec3; 3]) -> usize {
    let bulge = via.distance(from.midpoint(to)) / 2.0;
    ((bulge / TOLERANCE).sqrt().ceil() as usize).clamp(1, MAX_PIECES)
}

fn transposed(rows: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}
