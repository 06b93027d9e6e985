//! The surface's boundary: its corners, its closed loops, and the distance to it.

use std::collections::HashSet;

use glam::{DVec2, IVec2};

use super::rect::FloorRect;
use super::{Surface, SurfacePoint};

/// The tolerance, in cells, for simplifying the boundary. A slanting wall is a staircase that deviates by one.
const MAX_DEVIATION: f64 = 1.6;

/// A point where a wall or a ledge juts into the floor. Shortest paths bend only at these.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub at: IVec2,
    pub rect: u32,
    /// Points into the wall. `None` where the floor goes all the way round, as at the tip of a crack or in a spiral.
    pub inward: Option<IVec2>,
}

/// The indices of a rectangle and of one of its edges.
type EdgeId = (usize, usize);

/// The edges that start where a wall ends, one for each rectangle round that point. The last is the next wall.
fn fan_after(rects: &[FloorRect], (rect, edge): EdgeId) -> impl Iterator<Item = EdgeId> {
    let point = rects[rect].edges[edge].to;
    let leaving = move |rect: usize| Some((rect, rects[rect].edges.iter().position(|edge| edge.from == point)?));
    let next = move |&(rect, edge): &EdgeId| leaving(rects[rect].edges[edge].across? as usize);
    // More than a full turn is possible on a tight spiral, but never two.
    std::iter::successors(leaving(rect), next).take(8)
}

fn walls(rects: &[FloorRect]) -> impl Iterator<Item = EdgeId> {
    let edges = rects.iter().enumerate().flat_map(|(index, rect)| (0..rect.edges.len()).map(move |edge| (index, edge)));
    edges.filter(|&(rect, edge)| rects[rect].edges[edge].across.is_none())
}

/// Finds the corners, and marks each on the edges that leave it.
pub(super) fn mark_corners(rects: &mut [FloorRect]) -> Vec<Corner> {
    let mut corners = Vec::new();
    for wall in Vec::from_iter(walls(rects)) {
        let fan: Vec<EdgeId> = fan_after(rects, wall).collect();
        let Some(&next) = fan.last() else { continue };
        let [arriving, leaving] = [wall, next].map(|(rect, edge)| rects[rect].edges[edge]);
        let right_angles: u32 =
            fan.iter().map(|&(rect, _)| if rects[rect].has_corner_at(arriving.to) { 1 } else { 2 }).sum();
        if right_angles > 2 {
            for (rect, edge) in fan {
                rects[rect].edges[edge].corner = Some(corners.len() as u32);
            }
            let inward = (right_angles == 3).then(|| leaving.direction() - arriving.direction());
            corners.push(Corner { at: arriving.to, rect: wall.0 as u32, inward });
        }
    }
    corners
}

/// Douglas and Peucker's simplification of a loop.
fn simplified(boundary: &[SurfacePoint]) -> Vec<SurfacePoint> {
    // A point that is furthest in some direction is a true corner, and so a safe one to start from.
    let first =
        (0..boundary.len()).min_by_key(|&index| (boundary[index].at.element_sum() as i64, index)).unwrap_or_default();
    let point = |index: usize| boundary[(first + index) % boundary.len()];
    let (mut kept, mut pending) = (Vec::new(), vec![[0, boundary.len()]]);
    while let Some([from, to]) = pending.pop() {
        let (start, end) = (point(from).at, point(to).at);
        let deviation = |index: usize| {
            let along = (point(index).at - start).dot((end - start).normalize_or_zero()).max(0.0);
            start.move_towards(end, along).distance(point(index).at)
        };
        let furthest = (from + 1..to).max_by_key(|&index| deviation(index).to_bits());
        match furthest.filter(|&index| deviation(index) > MAX_DEVIATION) {
            Some(index) => pending.extend([[index, to], [from, index]]),
            None => kept.push(point(from)),
        }
    }
    kept
}

impl Surface {
    /// The bends of each closed loop of the boundary, ordered so that the floor is on the left.
    pub(crate) fn outlines(&self) -> Vec<Vec<SurfacePoint>> {
        let (mut seen, mut outlines) = (HashSet::new(), Vec::new());
        for first in walls(&self.rects) {
            let loop_from = std::iter::successors(Some(first), |&wall| fan_after(&self.rects, wall).last());
            let start_of = |(rect, edge): EdgeId| SurfacePoint {
                rect: rect as u32,
                at: self.rects[rect].edges[edge].from.as_dvec2(),
            };
            let outline: Vec<SurfacePoint> = loop_from.take_while(|&wall| seen.insert(wall)).map(start_of).collect();
            if !outline.is_empty() {
                outlines.push(simplified(&outline));
            }
        }
        outlines
    }

    /// The rectangles that a walk reaches without going more than `radius` cells from the start.
    pub(crate) fn rects_near(&self, start: SurfacePoint, radius: f64) -> Vec<u32> {
        let (mut found, mut done) = (vec![start.rect], 0);
        while let Some(&rect) = found.get(done) {
            for edge in self.rect(rect).edges.iter().filter(|edge| edge.distance_to(start.at) <= radius) {
                let new = edge.across.filter(|next| !found.contains(next));
                found.extend(new);
            }
            done += 1;
        }
        found
    }

    /// The distance in cells from a point to the nearest wall of these rectangles, capped at `most`.
    pub(crate) fn clearance(&self, at: DVec2, rects: &[u32], most: f64) -> f64 {
        let walls = rects.iter().flat_map(|&rect| self.rect(rect).walls());
        walls.map(|wall| wall.distance_to(at)).fold(most, f64::min)
    }
}
