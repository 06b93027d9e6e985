//! Finds nodes that meet conditions: hints, cover, and places to shoot from, flee to or wander to.

use std::ops::ControlFlow;

use glam::Vec3;

use super::budget::WorkBudget;
use super::filter::QueryFilter;
use super::joins::Side;
use super::planner::Planner;
use super::spots::EYE_HEIGHT;
use super::tester::MoveTester;
use super::{Outcome, Place, Request, RequestError, Router, Traveller, place};
use crate::base::geometry::heading;
use crate::runtime::graph::NodeId;
use crate::runtime::probe::{Pose, Scratch, Stance};
use crate::runtime::world::World;

/// The conditions that a node must meet. Every condition that is set must hold. Points are in the map's frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wanted {
    /// It is a hint that is enabled, unclaimed and not cooling down.
    pub free_hint: bool,
    /// It is a hint of this kind.
    pub kind: Option<String>,
    /// It is a hint in this group.
    pub group: Option<String>,
    /// It is a hint whose cone holds this point.
    pub facing: Option<[f32; 3]>,
    /// A hull at the node can see this point.
    pub sees: Option<[f32; 3]>,
    /// The hull's eyes there do not see this point: cover.
    pub hidden_from: Option<[f32; 3]>,
    /// It is at least this far from this point: an escape.
    pub away_from: Option<([f32; 3], f32)>,
    /// It is at most this far from this point.
    pub near: Option<([f32; 3], f32)>,
    /// The route to it costs at least this.
    pub min_cost: f32,
    /// The route to it costs at most this, which also bounds the search.
    pub max_cost: Option<f32>,
    /// Picks a random match with this seed, instead of the cheapest.
    pub seed: Option<u64>,
    /// Makes the route that [`Router::find`] returns taut. It does not change which node is found.
    pub taut: bool,
}

impl Wanted {
    fn matches(&self, filter: &QueryFilter<'_>, id: NodeId, pose: Pose) -> bool {
        let (graph, hull, node) = (filter.graph, filter.hull, &filter.graph.nodes[id]);
        let is_centred = hull.centred && pose.stance.is_floating();
        let eyes = pose.at + Vec3::Z * if is_centred { 0.0 } else { hull.height * EYE_HEIGHT };
        let (hint, distance) = (node.hint.as_deref(), |to: [f32; 3]| pose.at.distance(graph.to_z_up(to)));
        let faces = |target: [f32; 3]| {
            let towards = (graph.to_z_up(target) - pose.at).truncate().as_dvec2().normalize_or_zero();
            hint.is_some_and(|hint| towards.dot(heading(node.yaw.into())) >= heading(f64::from(hint.fov) / 2.0).x)
        };
        // A character cannot stop on a ladder.
        !matches!(pose.stance, Stance::Hanging { .. })
            && (!self.free_hint || filter.view.is_free_hint(id, None))
            && self.kind.as_ref().is_none_or(|kind| hint.is_some_and(|hint| hint.kind == *kind))
            && self.group.as_ref().is_none_or(|group| hint.is_some_and(|hint| hint.group.as_ref() == Some(group)))
            && self.facing.is_none_or(faces)
            && !(filter.heeds_blockers
                && graph.level.prober(filter.hull_id, &mut Scratch::default()).overlapped(&filter.view, pose).is_some())
            && self.away_from.is_none_or(|(point, least)| distance(point) >= least)
            && self.near.is_none_or(|(point, most)| distance(point) <= most)
            && self.sees.is_none_or(|point| filter.view.can_see(eyes, graph.to_z_up(point)))
            && self.hidden_from.is_none_or(|point| !filter.view.can_see(eyes, graph.to_z_up(point)))
    }

    /// Chooses one node by the seed. Each node is hashed with it, so the order of the nodes does not matter.
    pub(super) fn pick(&self, found: Vec<(NodeId, f32)>) -> Option<NodeId> {
        let seed = self.seed.unwrap_or(0).to_le_bytes();
        let hash = |node: &NodeId| *blake3::hash(&[seed, u64::from(node.0).to_le_bytes()].concat()).as_bytes();
        found.into_iter().map(|(node, _)| node).min_by_key(hash)
    }

    fn check(&self) -> Result<(), RequestError> {
        let points =
            [self.facing, self.sees, self.hidden_from, self.away_from.map(|(at, _)| at), self.near.map(|(at, _)| at)];
        points.into_iter().flatten().try_for_each(|at| RequestError::check_position(at).map(drop))
    }
}

/// Returns up to `limit` matching nodes with their costs, cheapest first. The router's search is left holding the
/// paths to the linked ones.
pub(super) fn find_matches(
    router: &mut Router,
    world: &World,
    traveller: &Traveller,
    from: &Place,
    wanted: &Wanted,
    limit: usize,
) -> Result<Vec<(NodeId, f32)>, RequestError> {
    wanted.check()?;
    // Dijkstra cannot reach an unlinked hint, so each one that matches needs its own route.
    let (mut found, wants_hints) = (Vec::new(), wanted.free_hint || wanted.kind.is_some() || wanted.group.is_some());
    for &node in world.graph().nodes.unlinked().iter().filter(|_| wants_hints) {
        let mut tester = router.tester(world, traveller)?;
        let end = place::endpoint(&mut tester, &node.into())?;
        let matches = end.is_ok_and(|end| wanted.matches(tester.filter(), node, end.pose));
        drop(tester);
        if matches
            && let Outcome::Arrived(route) =
                router.route(world, &Request::new(from.clone(), node).by(traveller.clone()).smooth(false))?
            && (wanted.min_cost..=wanted.max_cost.unwrap_or(f32::INFINITY)).contains(&route.cost)
        {
            found.push((node, route.cost));
        }
    }

    let Router { scratch, cache, planner: Planner { search, .. }, .. } = router;
    let (tester, unlinked) = (&mut MoveTester::new(world, traveller, scratch)?, found.len());
    let Ok(start) = place::endpoint(tester, from)? else { return Ok(Vec::new()) };
    search.starts.gather(tester, start, Side::Start);
    search.start_dijkstra(tester.filter());
    let reached = |filter: &QueryFilter<'_>, node: NodeId, cost: f32| {
        let is_too_far = wanted.max_cost.is_some_and(|max_cost| cost > max_cost);
        let matches = || filter.links.poses[node.index()].is_some_and(|pose| wanted.matches(filter, node, pose));
        if !is_too_far && cost >= wanted.min_cost && matches() {
            found.push((node, cost));
        }
        if is_too_far || found.len() - unlinked >= limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    search.run_dijkstra(tester, &mut WorkBudget::new(None), cache, reached).ok();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found.truncate(limit);
    Ok(found)
}
