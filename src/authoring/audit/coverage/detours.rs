//! Finds adjacent nodes that have no route, or a route much longer than the shortest path over the floor.

use std::collections::HashSet;

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::authoring::audit::space::{AdjacentPair, Space, length_of};
use crate::runtime::graph::NodeId;
use crate::runtime::route::{Request, Router};
use crate::runtime::world::World;

/// A route is a detour if it is longer than `TIMES` the shortest path plus `WIDTHS` hull widths.
const TIMES: f32 = 1.5;
const WIDTHS: f32 = 4.0;
/// Detours whose shortest paths pass within this many hull widths of each other are reported once.
const SAME_PLACE: f32 = 3.0;

/// A path over the floor that the graph lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Detour {
    /// The node where it starts.
    pub from: NodeId,
    /// The node where it ends.
    pub to: NodeId,
    /// Half way along it.
    pub at: [f32; 3],
    /// Its length.
    pub shortest: f32,
    /// The length of the router's route; `None` if it finds none.
    pub route: Option<f32>,
    /// Its ends and bends.
    pub way: Vec<[f32; 3]>,
}

pub(super) fn find(space: &Space<'_>, world: &World) -> Vec<Detour> {
    let (graph, hull) = (space.mover.graph, space.mover.hull);
    let standing = graph.node_ids().filter_map(|node| Some((node.index(), graph.pose(node, hull)?)));
    let pairs = space.adjacent_pairs(&Vec::from_iter(standing.filter(|&(_, pose)| space.mover.suits(pose))));
    let judge = |router: &mut Router, pair: &AdjacentPair| detour(space, world, router, pair);
    let mut found: Vec<Detour> = pairs.par_iter().map_init(Router::new, judge).flatten().collect();
    // The sort is stable, so the shortest of the missing paths between two islands comes first.
    let waste = |detour: &Detour| detour.route.map_or(f32::INFINITY, |route| route / detour.shortest);
    found.sort_by(|a, b| waste(b).total_cmp(&waste(a)));

    let zones = graph.indexed(hull).zones();
    let (mut kept, mut parted) = (Vec::<Detour>::new(), HashSet::new());
    for detour in found {
        let [a, b] = [detour.from, detour.to].map(|node| zones.of(node));
        let is_new = match detour.route {
            None => parted.insert([a.min(b), a.max(b)]),
            Some(_) => !kept.iter().any(|known| passes(&detour.way, known.at, SAME_PLACE * space.unit)),
        };
        if is_new {
            kept.push(detour);
        }
    }
    kept
}

fn detour(space: &Space<'_>, world: &World, router: &mut Router, pair: &AdjacentPair) -> Option<Detour> {
    let (graph, hull, surface) = (space.mover.graph, space.mover.hull, space.floor.as_ref()?);
    let [a, b] = pair.nodes.map(|node| NodeId(node as u32));
    let is_overridden = |from, to| graph.hull_links(hull).override_of(from, to).is_some();
    if is_overridden(a, b) || is_overridden(b, a) {
        return None;
    }
    // Route between positions, as a game does, since a position may join the graph at any node.
    let mut route_length = |from, to| {
        let outcome = router.route(world, &Request::new(graph.rest(from, hull)?, graph.rest(to, hull)?).by(hull));
        outcome.ok()?.route().map(|route| route.length)
    };
    let (out, back) = (route_length(a, b), route_length(b, a));
    let is_back_worse = back.unwrap_or(f32::INFINITY) > out.unwrap_or(f32::INFINITY);
    let (from, to, route) = if is_back_worse { (b, a, back) } else { (a, b, out) };

    let is_fine = |shortest: f32| route.is_some_and(|route| route <= TIMES * shortest + WIDTHS * space.unit);
    let (start, goal) = (graph.rest(from, hull)?, graph.rest(to, hull)?);
    if is_fine(Vec3::from(start).distance(goal.into())) {
        return None;
    }
    let way = surface.shortest_path(start, goal)?;
    let shortest = length_of(way.iter().map(|&at| at.into()));
    (!is_fine(shortest)).then(|| Detour { from, to, at: point_along(&way, shortest / 2.0), shortest, route, way })
}

fn point_along(way: &[[f32; 3]], mut distance: f32) -> [f32; 3] {
    let mut at = Vec3::from(way[0]);
    for next in way.iter().map(|&next| Vec3::from(next)) {
        (at, distance) = (at.move_towards(next, distance), (distance - at.distance(next)).max(0.0));
    }
    at.into()
}

fn passes(way: &[[f32; 3]], point: [f32; 3], within: f32) -> bool {
    way.windows(2).any(|leg| {
        let [from, to, point] = [leg[0], leg[1], point].map(Vec3::from);
        let along = (point - from).dot((to - from).normalize_or_zero()).max(0.0);
        from.move_towards(to, along).distance(point) <= within
    })
}
