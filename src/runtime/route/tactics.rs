//! Searches for a kind of place rather than a given one: hints, cover, firing spots, escapes and strolls.

use std::ops::ControlFlow;

use glam::Vec3;

use super::joins::Side;
use super::planner::Planner;
use super::smooth::Smoother;
use super::trip::Trip;
use super::{Outcome, Place, Request, RequestError, Route, Router, Traveller};
use crate::base::geometry::heading;
use crate::runtime::graph::{Endpoint, NodeId};
use crate::runtime::probe::{Pose, Scratch, Stance};
use crate::runtime::world::World;

/// Eyes are at this share of a hull's height, as Source's 64 are of 72.
const EYE_HEIGHT: f32 = 8.0 / 9.0;

/// What a node must be like. Every condition that is set must hold. Points are in the map's frame.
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
    /// The hull's eyes there see this point: a spot to shoot from.
    pub sees: Option<[f32; 3]>,
    /// They do not: cover.
    pub hidden_from: Option<[f32; 3]>,
    /// It is at least this far from this point: an escape.
    pub away_from: Option<([f32; 3], f32)>,
    /// It is at most this far from this point.
    pub near: Option<([f32; 3], f32)>,
    /// The route to it costs at least this.
    pub min_cost: f32,
    /// The route to it costs at most this, which also bounds the search.
    pub max_cost: Option<f32>,
    /// Pick any node that fits, by this seed, instead of the nearest: a stroll.
    pub seed: Option<u64>,
}

impl Wanted {
    fn fits(&self, trip: &Trip<'_>, id: NodeId, pose: Pose) -> bool {
        let (graph, node) = (trip.graph, &trip.graph.nodes[id]);
        let hull = graph.level.hull(trip.hull);
        let is_centred = hull.centred && pose.stance.is_adrift();
        let eyes = pose.at + Vec3::Z * if is_centred { 0.0 } else { hull.height * EYE_HEIGHT };
        let (hint, distance) = (node.hint.as_deref(), |to: [f32; 3]| pose.at.distance(graph.to_z_up(to)));
        let faces = |target: [f32; 3]| {
            let towards = (graph.to_z_up(target) - pose.at).truncate().as_dvec2().normalize_or_zero();
            hint.is_some_and(|hint| towards.dot(heading(node.yaw.into())) >= heading(f64::from(hint.fov) / 2.0).x)
        };
        // Nobody stops on a ladder.
        !matches!(pose.stance, Stance::Hanging { .. })
            && (!self.free_hint || trip.view.is_free_hint(id, None))
            && self.kind.as_ref().is_none_or(|kind| hint.is_some_and(|hint| hint.kind == *kind))
            && self.group.as_ref().is_none_or(|group| hint.is_some_and(|hint| hint.group.as_ref() == Some(group)))
            && self.facing.is_none_or(faces)
            && !(trip.heeds_blockers
                && graph.level.prober(trip.hull, &mut Scratch::default()).overlapped(&trip.view, pose).is_some())
            && self.away_from.is_none_or(|(point, least)| distance(point) >= least)
            && self.near.is_none_or(|(point, most)| distance(point) <= most)
            && self.sees.is_none_or(|point| trip.view.can_see(eyes, graph.to_z_up(point)))
            && self.hidden_from.is_none_or(|point| !trip.view.can_see(eyes, graph.to_z_up(point)))
    }

    fn check(&self) -> Result<(), RequestError> {
        let points =
            [self.facing, self.sees, self.hidden_from, self.away_from.map(|(at, _)| at), self.near.map(|(at, _)| at)];
        points.into_iter().flatten().try_for_each(|at| RequestError::check_position(at).map(drop))
    }
}

impl Router {
    /// The node that fits and is nearest by route, with the smoothed route to it.
    pub fn find(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        wanted: &Wanted,
    ) -> Result<Option<(NodeId, Route)>, RequestError> {
        let (from, most) = (from.into(), if wanted.seed.is_some() { usize::MAX } else { 1 });
        let found = self.find_some(world, traveller, &from, wanted, most)?;
        // Hashing each node with the seed makes the pick depend on neither the order nor the number of the others.
        let draw = |node: NodeId| {
            blake3::hash(&[wanted.seed.unwrap_or(0).to_le_bytes(), u64::from(node.0).to_le_bytes()].concat())
        };
        let Some(node) = found.into_iter().map(|(node, _)| node).min_by_key(|&node| *draw(node).as_bytes()) else {
            return Ok(None);
        };
        if !world.graph().nodes()[node.index()].linked {
            let outcome = self.route(world, &Request::new(from, node).by(traveller.clone()))?;
            return Ok(outcome.route().map(|route| (node, route.clone())));
        }
        let (mut trip, start) = (Trip::new(world, traveller, &mut self.probes)?, self.planner.starts.end());
        let steps = self.planner.search.steps_to(&mut trip, &self.planner.starts, node);
        let mut smoother = Smoother::new(start, steps.unwrap_or_default());
        smoother.run(&mut trip).ok();
        Ok(Some((node, smoother.finish(&mut trip))))
    }

    /// Every node that fits, with the cost of the unsmoothed route to it, cheapest first.
    pub fn find_all(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        wanted: &Wanted,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        self.find_some(world, traveller, &from.into(), wanted, usize::MAX)
    }

    /// The `most` cheapest that fit. The planner is left with the flood that found those on the graph.
    fn find_some(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: &Place,
        wanted: &Wanted,
        most: usize,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        wanted.check()?;
        let mut found = self.lone_hints(world, traveller, from, wanted)?;
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let Ok(start) = trip.place(from)? else { return Ok(Vec::new()) };
        found.extend(self.planner.fitting(&mut trip, start, wanted, most));
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.truncate(most);
        Ok(found)
    }

    /// No flood reaches a hint that is not linked, so each that fits costs a route. Only a search for hints wants them.
    fn lone_hints(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: &Place,
        wanted: &Wanted,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        let (graph, mut found) = (world.graph(), Vec::new());
        let wants_hints = wanted.free_hint || wanted.kind.is_some() || wanted.group.is_some();
        for &node in graph.nodes.unlinked().iter().filter(|_| wants_hints) {
            let mut trip = Trip::new(world, traveller, &mut self.probes)?;
            let fits = trip.place(&node.into())?.is_ok_and(|end| wanted.fits(&trip, node, end.pose));
            drop(trip);
            if fits
                && let Outcome::Arrived(route) =
                    self.route(world, &Request::new(from.clone(), node).by(traveller.clone()).smooth(false))?
                && (wanted.min_cost..=wanted.max_cost.unwrap_or(f32::INFINITY)).contains(&route.cost)
            {
                found.push((node, route.cost));
            }
        }
        Ok(found)
    }

    /// The index of the goal that is cheapest to reach, with the route to it.
    pub fn route_to_nearest(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        goals: &[Place],
    ) -> Result<Option<(usize, Route)>, RequestError> {
        let (from, mut trip) = (from.into(), Trip::new(world, traveller, &mut self.probes)?);
        let (start, mut bounds) = (trip.place(&from)?, Vec::new());

        for (index, goal) in goals.iter().enumerate() {
            let ends = start.ok().zip(trip.place(goal)?.ok());
            bounds.extend(ends.map(|(start, goal)| (trip.least_cost(start, goal), index)));
        }
        drop(trip);
        // Nearest first, so that most goals are ruled out without a route.
        bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = None::<(usize, Route)>;
        for (least, index) in bounds {
            if best.as_ref().is_none_or(|(_, known)| least < known.cost)
                && let Outcome::Arrived(route) =
                    self.route(world, &Request::new(from.clone(), goals[index].clone()).by(traveller.clone()))?
                && best.as_ref().is_none_or(|(_, known)| route.cost < known.cost)
            {
                best = Some((index, route));
            }
        }
        Ok(best)
    }
}

impl Planner {
    fn fitting(&mut self, trip: &mut Trip<'_>, start: Endpoint, wanted: &Wanted, most: usize) -> Vec<(NodeId, f32)> {
        self.starts.gather(trip, start, Side::Start);
        self.search.spread(trip, &self.starts);
        let mut found = Vec::new();
        let flooded = self.search.flood(trip, &mut self.starts, |trip, node, cost| {
            let is_too_far = wanted.max_cost.is_some_and(|most| cost > most);
            let fits = || trip.graph.pose(node, trip.hull).is_some_and(|pose| wanted.fits(trip, node, pose));
            found.extend((!is_too_far && cost >= wanted.min_cost && fits()).then_some((node, cost)));
            if is_too_far || found.len() >= most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        flooded.map(|()| found).unwrap_or_default()
    }
}
