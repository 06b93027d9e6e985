//! Searches for a kind of place rather than a given one: hints, cover, firing spots, escapes and strolls.

use std::ops::ControlFlow;

use glam::Vec3;

use super::joins::Side;
use super::trip::{OverBudget, Trip};
use super::{Outcome, Place, Planner, Request, RequestError, Route, Router, Traveller, smooth};
use crate::geometry::heading;
use crate::graph::{End, NodeId};
use crate::probe::{Scratch, Stance};
use crate::world::World;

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
    fn fits(&self, trip: &Trip<'_>, id: NodeId) -> bool {
        let (graph, node) = (trip.graph, &trip.graph.nodes()[id.index()]);
        let (Some(spot), hull) = (graph.spot(id, trip.hull), &graph.hulls()[trip.hull.index()]) else { return false };
        let is_centred = hull.centred && spot.stance.is_adrift();
        let eyes = spot.at + Vec3::Z * if is_centred { 0.0 } else { hull.height * EYE_HEIGHT };
        let (hint, distance) = (node.hint.as_deref(), |to: [f32; 3]| spot.at.distance(graph.inward(to)));
        let faces = |target: [f32; 3]| {
            let towards = (graph.inward(target) - spot.at).truncate().as_dvec2().normalize_or_zero();
            hint.is_some_and(|hint| towards.dot(heading(node.yaw.into())) >= heading(f64::from(hint.fov) / 2.0).x)
        };
        // Nobody stops on a ladder.
        !matches!(spot.stance, Stance::Hanging { .. })
            && (!self.free_hint || trip.view.is_free_hint(id, None))
            && self.kind.as_ref().is_none_or(|kind| hint.is_some_and(|hint| hint.kind == *kind))
            && self.group.as_ref().is_none_or(|group| hint.is_some_and(|hint| hint.group.as_ref() == Some(group)))
            && self.facing.is_none_or(faces)
            && !(trip.heeds_blockers
                && graph.prober(trip.hull, &mut Scratch::default()).overlapped(&trip.view, spot).is_some())
            && self.away_from.is_none_or(|(point, least)| distance(point) >= least)
            && self.near.is_none_or(|(point, most)| distance(point) <= most)
            && self.sees.is_none_or(|point| trip.view.can_see(eyes, graph.inward(point)))
            && self.hidden_from.is_none_or(|point| !trip.view.can_see(eyes, graph.inward(point)))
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
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let Ok(start) = trip.place(&from.into())? else { return Ok(None) };
        let most = if wanted.seed.is_some() { usize::MAX } else { 1 };
        let found = self.planner.fitting(&mut trip, start, wanted, most)?;
        // Hashing each node with the seed makes the pick depend on neither the order nor the number of the others.
        let draw = |node: NodeId| {
            blake3::hash(&[wanted.seed.unwrap_or(0).to_le_bytes(), u64::from(node.0).to_le_bytes()].concat())
        };
        let Some(node) = found.into_iter().map(|(node, _)| node).min_by_key(|&node| *draw(node).as_bytes()) else {
            return Ok(None);
        };
        let mut steps = self.planner.search.steps_to(&mut trip, &self.planner.starts, node);
        smooth::smooth(&mut trip, start, &mut steps);
        Ok(Some((node, Route::new(&trip, start, &steps))))
    }

    /// Every node that fits, with the cost of the unsmoothed route to it, cheapest first.
    pub fn find_all(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        wanted: &Wanted,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let Ok(start) = trip.place(&from.into())? else { return Ok(Vec::new()) };
        self.planner.fitting(&mut trip, start, wanted, usize::MAX)
    }

    /// The index of the goal that is cheapest to reach, with the route to it.
    pub fn route_to_nearest(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        goals: &[Place],
    ) -> Result<Option<(usize, Route)>, RequestError> {
        let (from, mut best) = (from.into(), None::<(usize, Route)>);
        for (index, goal) in goals.iter().enumerate() {
            if let Outcome::Arrived(route) =
                self.route(world, &Request::new(from.clone(), goal.clone()).by(traveller.clone()))?
                && best.as_ref().is_none_or(|(_, known)| route.cost < known.cost)
            {
                best = Some((index, route));
            }
        }
        Ok(best)
    }
}

impl Planner {
    fn fitting(
        &mut self,
        trip: &mut Trip<'_>,
        start: End,
        wanted: &Wanted,
        most: usize,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        wanted.check()?;
        self.starts.gather(trip, start, Side::Start);
        let mut found = Vec::new();
        let flooded = self.search.flood(trip, &mut self.starts, |trip, node, cost| {
            let is_too_far = wanted.max_cost.is_some_and(|most| cost > most);
            found.extend((!is_too_far && cost >= wanted.min_cost && wanted.fits(trip, node)).then_some((node, cost)));
            if is_too_far || found.len() >= most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        Ok(flooded.map_or_else(|OverBudget| Vec::new(), |()| found))
    }
}
