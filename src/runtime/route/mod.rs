//! Routing: place the ends, try the direct move, join the graph, search, smooth.

mod areas;
mod clusters;
mod connect;
mod cost;
mod detour;
mod diagnose;
mod generation_array;
mod heuristic;
mod joins;
mod journey;
mod link_cache;
mod outcome;
#[cfg(feature = "compile")]
mod outside_bans;
mod pending;
mod place;
mod planner;
mod request;
mod search;
mod smooth;
mod swap;
mod tactics;
mod tester;
pub(crate) mod trip;
mod zone_check;

pub use diagnose::Diagnosis;
pub use journey::{Journey, JourneyRequest, Section};
pub use outcome::{Leg, Outcome, Probe, Route};
pub use pending::PendingRoute;
pub use request::{Collision, Costs, Place, Request, RequestError, Traveller};
pub use tactics::Wanted;

use glam::DVec3;

use crate::base::geometry::Move;
use crate::runtime::graph::{NodeId, Refusal};
use crate::runtime::probe::Cause;
use crate::runtime::world::World;
use joins::Side;
use planner::Planner;
use trip::Trip;

/// Answers requests about any [`World`]. It holds only buffers, which it reuses: keep one per thread.
#[derive(Default)]
pub struct Router {
    pub(crate) probes: trip::ProbeScratch,
    planner: Planner,
    /// Those of the last failure that was explained.
    regions: Option<diagnose::Regions>,
    work: u64,
}

impl Router {
    /// A router with empty buffers.
    pub fn new() -> Router {
        Router::default()
    }

    /// Finds the cheapest route. Having none is an [`Outcome`]; only a malformed request is an error.
    pub fn route(&mut self, world: &World, request: &Request) -> Result<Outcome, RequestError> {
        let mut trip = Trip::new(world, &request.traveller, &mut self.probes)?;
        trip.budget = request.budget.unwrap_or(u64::MAX);
        let mut stage = self.planner.begin(&mut trip, request)?;
        let outcome = self.planner.resume(&mut trip, request, &mut stage).expect("this trip never pauses");
        self.work = trip.spent;
        Ok(outcome)
    }

    /// Takes back a route that is done with, so that the next can use its memory. A warm router then allocates
    /// nothing, but for the gates and labels on legs, and for ways round blockers.
    pub fn recycle(&mut self, route: Route) {
        self.probes.spare.legs = route.legs;
        self.probes.spare.legs.clear();
    }

    /// Whether [`route`](Router::route) would arrive.
    pub fn reachable(&mut self, world: &World, request: &Request) -> Result<bool, RequestError> {
        let bare = Request { smooth: false, partial: false, ..request.clone() };
        Ok(matches!(self.route(world, &bare)?, Outcome::Arrived(_)))
    }

    /// Whether a route that this traveller was given can still be travelled: no gate turns it away, and no blocker
    /// lies on it. Nothing is kept for a route, so changes to the world cost the same however many are held.
    pub fn is_valid(&mut self, world: &World, traveller: &Traveller, route: &Route) -> Result<bool, RequestError> {
        Ok(Trip::new(world, traveller, &mut self.probes)?.allows(&route.legs))
    }

    /// Works out now how blockers and costs bear on each of this traveller's links, which a route would otherwise do
    /// for each node as it first passes. Call it once a level is set up. Later changes undo it only near them.
    pub fn warm(&mut self, world: &World, traveller: &Traveller) -> Result<(), RequestError> {
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        trip.prepare_live_links();
        if trip.is_live() {
            world.graph().node_ids().for_each(|node| trip.ensure_cached(node));
        }
        Ok(())
    }

    /// The node expansions plus probes that the last route took: what a request's budget counts.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Tests one straight move, at any distance. A ground move settles both ends first, with no sideways shift.
    pub fn probe(
        &mut self,
        world: &World,
        traveller: &Traveller,
        by: Move,
        from: impl Into<Place>,
        to: impl Into<Place>,
    ) -> Result<Probe, RequestError> {
        if !by.is_probed() {
            return Err(RequestError::NotProbed(by));
        }
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let (from, to) = (trip.pose_for(by, &from.into())?, trip.pose_for(by, &to.into())?);
        let (verdict, trace) = match from.and_then(|from| Ok((from, to?))) {
            Ok((from, to)) => {
                let verdict = trip.probe(by, from, to);
                let mut trace = trip.prober().trace();
                // The level alone would have let the feet go on.
                if let Some(failure) =
                    verdict.as_ref().err().filter(|failure| matches!(failure.cause, Cause::Gate | Cause::Blocker))
                {
                    let reach = |at: &DVec3| at.distance(from.at.as_dvec3());
                    trace =
                        trace.into_iter().take_while(|at| reach(at) < reach(&failure.at)).chain([failure.at]).collect();
                }
                (verdict, trace)
            }
            Err(failure) => (Err(failure), Vec::new()),
        };
        let graph = world.graph();
        Ok(Probe {
            refusal: verdict.as_ref().err().map(|&failure| graph.refusal(failure)),
            gates: verdict.map(Vec::from_iter).unwrap_or_default(),
            trace: trace.into_iter().map(|at| graph.to_map_axes(at.as_vec3())).collect(),
        })
    }

    /// Where the hull would be if it were put at the point, or why it cannot be. For checking a spawn point.
    pub fn settle(
        &mut self,
        world: &World,
        traveller: &Traveller,
        at: impl Into<[f32; 3]>,
    ) -> Result<Result<[f32; 3], Refusal>, RequestError> {
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let pose = trip.pose_at(trip.point(at.into())?).and_then(|pose| trip.clear_of_gates(pose));
        Ok(pose.map(|pose| world.graph().to_map_axes(pose.at)).map_err(|failure| world.graph().refusal(failure)))
    }

    /// The nearest node within link range that a moveprobe reaches from the point.
    pub fn nearest(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
    ) -> Result<Option<NodeId>, RequestError> {
        let mut trip = Trip::new(world, traveller, &mut self.probes)?;
        let Ok(start) = trip.place(&Place::Position(from.into()))? else { return Ok(None) };
        let joins = &mut self.planner.starts;
        joins.gather(&mut trip, start, Side::Start);
        // A node that takes a jump counts only if no other is reached.
        let reached = [false, true].into_iter().find_map(|may_jump| {
            (0..joins.len()).find(|&index| {
                matches!(joins.cost(&mut trip, index), Ok(Some(_)))
                    && joins
                        .hop(index)
                        .is_none_or(|hop| if hop.by == Move::Jump { may_jump } else { !hop.goes_round() })
            })
        });
        Ok(reached.map(|index| joins.node(index)))
    }
}

impl std::fmt::Debug for Router {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Router").finish_non_exhaustive()
    }
}
