//! Measures how much of the floor the nodes cover.

mod detours;

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

pub use detours::Detour;

use super::space::{self, Mover, Space};
use crate::authoring::navmesh::{self, Surface, SurfaceError};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::route::{Request, Router, Traveller};
use crate::runtime::world::World;

/// What one hull's nodes miss, with every gate open.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The hull's name.
    pub hull: String,
    /// The area of the floor that counts: the surface, less the areas that the mapper excludes.
    pub area: f32,
    /// The share of that area that the nodes cover, from 0 to 1. It is 0 if there is no floor.
    pub share: f32,
    /// The uncovered patches, largest first.
    pub holes: Vec<Hole>,
    /// Missing routes first, then the worst detours.
    pub detours: Vec<Detour>,
    /// The surface that was measured.
    #[serde(skip)]
    pub surface: Surface,
    /// The floor that counts, in rectangles, each with whether it is covered.
    #[serde(skip)]
    pub(crate) quads: Vec<([Vec3; 4], bool)>,
}

/// A patch of floor that no node serves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hole {
    /// A point in it, near its middle.
    pub at: [f32; 3],
    /// Its area, seen from above.
    pub area: f32,
    /// The low corner of the box that holds it.
    pub min: [f32; 3],
    /// The high corner.
    pub max: [f32; 3],
}

impl Coverage {
    /// Measures the floor that the hull reaches by any of its moves but flight, from the nodes, the level's player
    /// starts and the seeds. It runs on rayon's current pool.
    pub fn new(graph: &Arc<Graph>, hull: HullId, seeds: &[[f32; 3]]) -> Result<Coverage, SurfaceError> {
        navmesh::check_seeds(graph, &[hull], seeds)?;
        Ok(Coverage::of(graph, space::reached_floor(graph, hull, seeds)?))
    }

    /// Measures several hulls. A seed need suit only one of them.
    pub fn of_hulls(graph: &Arc<Graph>, hulls: &[HullId], seeds: &[[f32; 3]]) -> Result<Vec<Coverage>, SurfaceError> {
        navmesh::check_seeds(graph, hulls, seeds)?;
        hulls.iter().map(|&hull| Ok(Coverage::of(graph, space::reached_floor(graph, hull, seeds)?))).collect()
    }

    fn of(graph: &Arc<Graph>, surface: Surface) -> Coverage {
        let hull = surface.hull();
        let corners =
            |part: space::Part| surface.quad(surface.rect(part.rect), part.min.as_dvec2(), part.max.as_dvec2());
        let quads: Vec<[Vec3; 4]> = space::parts(&surface).map(corners).collect();
        let space = Space::of_floor(Mover { graph, hull, by: Move::Walk, within: None }, surface, &[]);

        let mut world = World::cold(graph.clone());
        graph.gate_ids().for_each(|gate| world.set_open(gate, true));
        // Only walking counts: a hull could drop from a ledge to a node, but no route could end on that ledge.
        let walker = Traveller::new(hull).moves([Move::Walk]);
        let surface = space.floor.as_ref().expect("it is the space of a floor");
        let nodes = graph.hull_links(hull).poses.iter().flatten().filter(|&&pose| space.mover.suits(pose));
        let with_nodes: HashSet<u32> = nodes.filter_map(|pose| surface.piece_at(pose.at)).collect();
        let is_served = |router: &mut Router, sample: &space::Sample| {
            let at = graph.to_map_axes(sample.pose.at);
            matches!(router.nearest(&world, &walker, at), Ok(Some(_)))
                || !with_nodes.contains(&surface.piece_of(sample.place as u32))
                    && is_joined_both_ways(router, &world, hull, at)
        };
        let covered: Vec<bool> = space.samples.par_iter().map_init(Router::new, is_served).collect();

        let missed: Vec<usize> = (0..covered.len()).filter(|&sample| !covered[sample]).collect();
        let mut holes: Vec<Hole> = space.patches(&missed).iter().map(|patch| hole(&space, patch, &quads)).collect();
        holes.sort_by(|a, b| b.area.total_cmp(&a.area));
        let weight = space.weight_of(0..covered.len());
        Coverage {
            hull: graph.hull_name(hull).to_owned(),
            area: weight * space.unit.powi(2),
            share: if weight > 0.0 { 1.0 - space.weight_of(missed) / weight } else { 0.0 },
            holes,
            detours: detours::find(&space, &world),
            quads: quads.into_iter().zip(covered).collect(),
            surface: space.floor.expect("it is the space of a floor"),
        }
    }

    /// As one line of JSON.
    pub fn to_json(&self) -> String {
        crate::runtime::query::to_json(self)
    }

    /// The share in per cent, rounded down so that only full coverage is shown as 100.
    pub fn percent(&self) -> f32 {
        (self.share * 1000.0).floor() / 10.0
    }
}

/// Whether any of the hull's moves lead from this point to a node and back, as jumps do for the top of a crate.
fn is_joined_both_ways(router: &mut Router, world: &World, hull: HullId, at: [f32; 3]) -> bool {
    let node = router.nearest(world, &Traveller::new(hull), at).ok().flatten();
    node.is_some_and(|node| router.reachable(world, &Request::new(node, at).by(hull)).unwrap_or(false))
}

/// Returns an error if the hull's coverage is less than the map expects.
pub(super) fn shortfall(
    graph: &Arc<Graph>,
    hull: HullId,
    seeds: &[[f32; 3]],
    at_least: f32,
    span: &Span,
) -> Option<Diagnostic> {
    let (name, percent) = (graph.hull_name(hull), (at_least * 1.0e5).round() / 1000.0);
    let failure = |why: String| {
        let message = format!("expected a coverage of {percent}% for {name}, but {why}");
        Diagnostic::error(Code::ExpectationFailed, span, message).for_hulls([name])
    };
    let coverage = match Coverage::new(graph, hull, seeds) {
        Ok(coverage) => Some(coverage).filter(|coverage| coverage.share < at_least)?,
        Err(error) => return Some(failure(error.to_string())),
    };
    let Some(hole) = coverage.holes.first() else { return Some(failure("it has no floor".to_owned())) };
    let why = format!("it is {}%; the largest hole is at {}", coverage.percent(), graph.show_point(hole.at));
    let help = "`nodegraph coverage` lists the holes, and `nodegraph suggest` fills all but small ledges and pits";
    Some(failure(why).help(help).located(hole.at))
}

fn hole(space: &Space<'_>, patch: &[usize], quads: &[[Vec3; 4]]) -> Hole {
    let graph = space.mover.graph;
    let points = patch.iter().map(|&sample| space.samples[sample].pose.at);
    let bounds = Bounds::of(patch.iter().flat_map(|&sample| quads[sample]).chain(points.clone()));
    let middle = points.min_by_key(|at| at.distance(bounds.centre()).to_bits()).unwrap_or(bounds.centre());
    let Bounds { min, max } = Bounds::of([bounds.min, bounds.max].map(|at| graph.to_map_axes(at).into()));
    let area = space.weight_of(patch.iter().copied()) * space.unit.powi(2);
    Hole { at: graph.to_map_axes(middle), area, min: min.into(), max: max.into() }
}
