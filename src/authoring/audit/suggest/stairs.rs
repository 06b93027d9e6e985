//! Finds the bottom and the top of each stair and ramp.

use std::collections::BTreeMap;

use glam::DVec2;
use petgraph::unionfind::UnionFind;

use super::key_points::clear_point_near;
use crate::authoring::navmesh::{CELLS_PER_WIDTH, Surface, SurfacePoint};

/// In hull widths: a flight's least rise, and the greatest width of its end. Anything wider is a hillside.
const LEAST_RISE: f32 = 1.0;
const BROADEST: f64 = 10.0;
/// In cells: how far from the last step its node is, and from the walls.
const LANDING: f64 = 2.0;

/// An edge where an incline meets level floor.
struct InclineEdge {
    /// Its middle, on the level rectangle.
    middle: SurfacePoint,
    height: f32,
    /// Points away from the incline, and is as long as the edge.
    outward: DVec2,
}

pub(super) fn stair_ends(surface: &Surface) -> Vec<SurfacePoint> {
    let width = surface.grid.cell * CELLS_PER_WIDTH as f32;
    let mut ends = Vec::new();
    for edges in flights(surface) {
        let heights = || edges.iter().map(|edge| edge.height);
        let (low, high) = (heights().fold(f32::INFINITY, f32::min), heights().fold(f32::NEG_INFINITY, f32::max));
        let end = |height: f32| {
            let level = edges.iter().filter(|edge| (edge.height - height).abs() < LEAST_RISE * width / 2.0);
            landing(surface, &Vec::from_iter(level))
        };
        if high - low >= LEAST_RISE * width
            && let (Some(foot), Some(head)) = (end(low), end(high))
        {
            ends.extend([foot, head]);
        }
    }
    ends
}

/// For each connected group of inclined rectangles, the edges where it meets level floor.
fn flights(surface: &Surface) -> impl Iterator<Item = Vec<InclineEdge>> {
    let inclined = || (0..).zip(&surface.rects).filter(|(_, rect)| rect.is_inclined);
    let mut groups = UnionFind::<u32>::new(surface.rects.len());
    for (index, rect) in inclined() {
        for next in rect.neighbours().filter(|&next| surface.rect(next).is_inclined) {
            groups.union(index, next);
        }
    }
    let mut flights: BTreeMap<u32, Vec<InclineEdge>> = BTreeMap::new();
    for (index, rect) in inclined() {
        for edge in &rect.edges {
            if let Some(level) = edge.across.filter(|&next| !surface.rect(next).is_inclined) {
                let (middle, outward) = (SurfacePoint { rect: level, at: edge.middle() }, (edge.from - edge.to).perp());
                let found = InclineEdge { middle, height: surface.position(middle).z, outward: outward.as_dvec2() };
                flights.entry(groups.find_mut(index)).or_default().push(found);
            }
        }
    }
    flights.into_values()
}

/// A point in front of the middle of these edges.
fn landing(surface: &Surface, edges: &[&InclineEdge]) -> Option<SurfacePoint> {
    let length: f64 = edges.iter().map(|edge| edge.outward.length()).sum();
    let centre = edges.iter().map(|edge| edge.middle.at * edge.outward.length()).sum::<DVec2>() / length;
    let is_near = |edge: &&InclineEdge| edge.middle.at.distance(centre) <= BROADEST / 2.0 * f64::from(CELLS_PER_WIDTH);
    let nearest = edges.iter().min_by_key(|edge| edge.middle.at.distance(centre).to_bits())?;
    let outward = edges.iter().map(|edge| edge.outward).sum::<DVec2>().normalize_or_zero();
    edges.iter().all(is_near).then(|| clear_point_near(surface, nearest.middle, centre + outward * LANDING, LANDING))
}
