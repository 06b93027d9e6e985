//! Key points, where a mapper would place nodes first: ends of stairs, doorways and corners. Lengths are in cells.

use glam::{DVec2, Vec3};
use rayon::prelude::*;

use super::Role;
use super::stairs::stair_ends;
use crate::authoring::audit::space::{nearest_first, point_tree};
use crate::authoring::navmesh::{Surface, SurfacePoint, middle_of};

/// The sine of the least turn that makes a corner.
const LEAST_TURN: f64 = 0.3;
/// How much room a node leaves between the hull and a corner. Routes bend there, so more makes them longer.
const CORNER_CLEARANCE: f64 = 1.5;
/// Corners that face each other across less than this are the posts of a doorway.
const DOORWAY: f64 = 12.0;

#[derive(Clone, Copy)]
pub(super) struct KeyPoint {
    pub at: Vec3,
    pub role: Role,
}

/// Returns the key points in the order of their roles.
pub(super) fn key_points(surface: &Surface) -> Vec<KeyPoint> {
    let corners: Vec<Corner> =
        surface.outlines().par_iter().flat_map_iter(|boundary| corners_of(surface, boundary)).collect();
    let tree = point_tree(corners.iter().map(|corner| surface.position(corner.tip)).enumerate());
    let facing = |corner: &Corner| {
        let mut near = nearest_first(&tree, surface.position(corner.tip), DOORWAY as f32 * surface.grid.cell);
        near.find(|&other| faces(surface, corner, &corners[other]))
    };
    let facing: Vec<Option<usize>> = corners.par_iter().map(facing).collect();

    let mut found: Vec<(SurfacePoint, Role)> = stair_ends(surface).into_iter().map(|end| (end, Role::Stair)).collect();
    for (index, corner) in corners.iter().enumerate() {
        match facing[index].filter(|&other| facing[other] == Some(index)) {
            Some(other) if other < index => {}
            Some(other) => {
                let middle = corner.beside.at.midpoint(corners[other].beside.at);
                found.push((clear_point_near(surface, corner.tip, middle, CORNER_CLEARANCE), Role::Doorway));
            }
            None => found.push((corner.beside, Role::Corner)),
        }
    }
    found.sort_by_key(|&(_, role)| role);
    found.into_iter().map(|(place, role)| KeyPoint { at: surface.position(place), role }).collect()
}

struct Corner {
    tip: SurfacePoint,
    /// Where its node goes.
    beside: SurfacePoint,
}

fn corners_of(surface: &Surface, bends: &[SurfacePoint]) -> Vec<Corner> {
    let corner = |index: usize| {
        let [before, tip, after] = [index + bends.len() - 1, index, index + 1].map(|index| bends[index % bends.len()]);
        let (arriving, leaving) = ((tip.at - before.at).try_normalize()?, (after.at - tip.at).try_normalize()?);
        // The floor is on the left, so a wall juts out where the boundary turns right.
        let turn = leaving.perp_dot(arriving);
        let juts = turn > LEAST_TURN || turn >= 0.0 && arriving.dot(leaving) < 0.0;
        juts.then(|| Corner { tip, beside: outside_of(surface, [before.at, after.at], tip) })
    };
    (0..bends.len()).filter_map(corner).collect()
}

/// Whether there is floor between the two, and no wall nearer to its middle than they are.
fn faces(surface: &Surface, a: &Corner, b: &Corner) -> bool {
    let (gap, middle) = (a.tip.at.distance(b.tip.at), a.tip.at.midpoint(b.tip.at));
    let rects = surface.rects_near(a.tip, gap);
    let holds_middle = |&rect: &u32| surface.rect(rect).nearest_cell(middle) == middle.floor().as_ivec2();
    gap > 0.0
        && rects.contains(&b.tip.rect)
        && rects.iter().any(holds_middle)
        && surface.clearance(middle, &rects, gap) >= 0.4 * gap
}

/// A place just off the outside of a bend, from which both its arms can be seen.
pub(super) fn outside_of(surface: &Surface, arms: [DVec2; 2], tip: SurfacePoint) -> SurfacePoint {
    let outward: DVec2 = arms.into_iter().map(|arm| (tip.at - arm).normalize_or_zero()).sum();
    let wanted = tip.at + outward.normalize_or_zero() * CORNER_CLEARANCE * std::f64::consts::SQRT_2;
    clear_point_near(surface, tip, wanted, CORNER_CLEARANCE)
}

/// Returns a cell near `wanted`, within a short walk of `start`. It prefers cells with `room` between them and a wall.
pub(super) fn clear_point_near(surface: &Surface, start: SurfacePoint, wanted: DVec2, room: f64) -> SurfacePoint {
    let radius = room + 1.0;
    let rects = surface.rects_near(start, start.at.distance(wanted) + radius + room);
    let cells_of = |&rect: &u32| surface.rect(rect).cells().map(move |cell| SurfacePoint { rect, at: middle_of(cell) });
    let cells = rects.iter().flat_map(cells_of);
    let cost = |cell: &SurfacePoint| cell.at.distance(wanted) + 2.0 * (room - surface.clearance(cell.at, &rects, room));
    let fallback = SurfacePoint { at: middle_of(surface.rect(start.rect).nearest_cell(wanted)), ..start };
    cells.filter(|cell| cell.at.distance(wanted) <= radius).min_by_key(|cell| cost(cell).to_bits()).unwrap_or(fallback)
}
