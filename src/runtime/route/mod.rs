//! Finds routes: places the ends, tries the direct move, joins the graph, searches and smooths.
//!
//! Each request builds a `QueryFilter` (what the traveller may use), a `CostModel` on that (what a move costs), and a
//! `MoveTester` on that (whether a move is possible). A `WorkBudget` limits its work. The router keeps a `LinkCache`.

mod budget;
mod clusters;
mod connect;
mod cost;
mod deferred;
mod detour;
mod diagnose;
mod errands;
mod filter;
mod floor;
mod floor_edge;
mod generation_array;
mod heuristic;
mod hop;
mod joins;
mod journey;
mod link_cache;
mod modifiers;
mod node_links;
mod outcome;
#[cfg(feature = "compile")]
mod outside_bans;
mod pending;
pub(crate) mod place;
mod planner;
mod relink;
mod request;
mod search;
mod smooth;
mod span;
pub(crate) mod spots;
mod swap;
mod tactics;
mod taut;
mod tester;
mod zone_check;

pub(crate) use cost::Motion;
pub use diagnose::Diagnosis;
#[cfg(feature = "compile")]
pub(crate) use errands::survey;
pub use errands::{Plan, Stop};
pub use floor_edge::{EdgeKind, FloorEdge};
pub use journey::{Journey, JourneyRequest, Section};
pub(crate) use outcome::stored_legs;
pub use outcome::{Leg, Outcome, Probe, Route};
#[cfg(feature = "compile")]
pub(crate) use outside_bans::links_outside_bans;
pub use pending::PendingRoute;
pub use request::{Collision, Costs, Place, Request, RequestError, Traveller};
pub use tactics::Wanted;
pub(crate) use tester::{MoveTester, ProbeMode};

use glam::DVec3;

use crate::base::geometry::Move;
use crate::runtime::graph::{NodeId, Refusal};
use crate::runtime::probe::Cause;
use crate::runtime::world::{Atlas, World};
use budget::WorkBudget;
use hop::{BufferPool, Hop, Step};
use joins::Side;
use smooth::Smoother;

/// Answers requests about any [`World`]. It holds buffers and a cache of link costs: keep one per thread.
#[derive(Default)]
pub struct Router {
    scratch: tester::TesterScratch,
    cache: link_cache::LinkCache,
    pool: BufferPool,
    planner: planner::Planner,
    /// The regions from the last diagnosis, which the next may reuse.
    regions: Option<diagnose::Regions>,
    layouts: errands::LayoutCache,
    work: u64,
}

impl Router {
    /// A router with empty buffers.
    pub fn new() -> Router {
        Router::default()
    }

    /// Finds the cheapest route. A missing route is an [`Outcome`]; only a malformed request is an error.
    pub fn route(&mut self, world: &World, request: &Request) -> Result<Outcome, RequestError> {
        let Router { scratch, cache, pool, planner, .. } = self;
        let tester = &mut MoveTester::new(world, &request.traveller, scratch)?;
        let budget = &mut WorkBudget::new(request.budget);
        let mut stage = planner.begin(tester, budget, pool, request)?;
        let outcome = planner.resume(tester, budget, cache, pool, request, &mut stage);
        self.work = budget.spent;
        // This budget never pauses.
        Ok(outcome.unwrap_or(Outcome::OverBudget))
    }

    /// Takes back a finished route, so that the next route can reuse its memory. A warm router then allocates only
    /// for the gates and labels on legs, and for detours round blockers.
    pub fn recycle(&mut self, route: Route) {
        self.pool.legs = route.legs;
        self.pool.legs.clear();
    }

    /// Whether [`route`](Router::route) would arrive.
    pub fn reachable(&mut self, world: &World, request: &Request) -> Result<bool, RequestError> {
        let bare = Request { smooth: false, taut: false, partial: false, ..request.clone() };
        Ok(matches!(self.route(world, &bare)?, Outcome::Arrived(_)))
    }

    /// Whether a route that was found for this traveller is still clear of gates that refuse it and of blockers, and
    /// uses no removed node or link. The world does not track routes, so holding many makes no change dearer.
    pub fn is_valid(&mut self, world: &World, traveller: &Traveller, route: &Route) -> Result<bool, RequestError> {
        Ok(self.tester(world, traveller)?.can_travel(&route.legs))
    }

    /// Precomputes this traveller's link costs under the current blockers and costs. Otherwise a route computes them
    /// for each node that it is the first to visit. Call it once a level is set up. A later change discards only the
    /// results near it.
    pub fn warm(&mut self, world: &World, traveller: &Traveller) -> Result<(), RequestError> {
        let tester = &mut MoveTester::new(world, traveller, &mut self.scratch)?;
        if tester.costs.alters_links() {
            self.cache.select(&tester.costs);
            for node in world.graph().node_ids() {
                self.cache.tested_links_from(tester, node);
            }
        }
        Ok(())
    }

    /// The node expansions plus probes that the last route took. A request's budget counts the same units.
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
        let (graph, tester) = (world.graph(), &mut self.tester(world, traveller)?);
        let ends = (place::pose_for_move(tester, by, &from.into())?, place::pose_for_move(tester, by, &to.into())?);
        let (result, trace) = match ends {
            (Ok(from), Ok(to)) => {
                let (result, mut trace) = (tester.probe(by, from, to), tester.prober().trace());
                // The trace tests only the level, so it continues past gates and blockers.
                if let Err(failure) = result
                    && matches!(failure.cause, Cause::Gate | Cause::Blocker)
                {
                    let distance = |at: &DVec3| at.distance(from.at.as_dvec3());
                    trace.truncate(trace.iter().take_while(|at| distance(at) < distance(&failure.at)).count());
                    trace.push(failure.at);
                }
                (result, trace)
            }
            (Err(failure), _) | (_, Err(failure)) => (Err(failure), Vec::new()),
        };
        Ok(Probe {
            refusal: result.as_ref().err().map(|&failure| graph.refusal(failure)),
            gates: result.map(Vec::from_iter).unwrap_or_default(),
            trace: trace.into_iter().map(|at| graph.to_map_axes(at.as_vec3())).collect(),
        })
    }

    /// Where the hull would be if it were put at the point, or why it cannot be there. Use it to check a spawn point.
    pub fn settle(
        &mut self,
        world: &World,
        traveller: &Traveller,
        at: impl Into<[f32; 3]>,
    ) -> Result<Result<[f32; 3], Refusal>, RequestError> {
        let (graph, tester) = (world.graph(), &mut self.tester(world, traveller)?);
        let at = graph.to_z_up(RequestError::check_position(at.into())?);
        let pose = place::pose_at(tester, at).and_then(|pose| place::check_obstacles(tester, pose));
        Ok(pose.map(|pose| graph.to_map_axes(pose.at)).map_err(|failure| graph.refusal(failure)))
    }

    /// The nearest node within link range that a moveprobe reaches from the point.
    pub fn nearest(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
    ) -> Result<Option<NodeId>, RequestError> {
        let tester = &mut MoveTester::new(world, traveller, &mut self.scratch)?;
        let Ok(start) = place::endpoint(tester, &Place::Position(from.into()))? else { return Ok(None) };
        let (joins, budget) = (&mut self.planner.search.starts, &mut WorkBudget::new(None));
        joins.gather(tester, start, Side::Start);
        // A node that needs a jump counts only if no other is reached.
        for may_jump in [false, true] {
            let counts = |hop: &Hop| if hop.by == Move::Jump { may_jump } else { !hop.is_detour() };
            for index in 0..joins.len() {
                if matches!(joins.cost(tester, budget, index), Ok(Some(_))) && joins.hop(index).is_none_or(counts) {
                    return Ok(Some(joins.node(index)));
                }
            }
        }
        Ok(None)
    }

    /// The matching node that is nearest by route, with the smoothed route to it.
    pub fn find(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        wanted: &Wanted,
    ) -> Result<Option<(NodeId, Route)>, RequestError> {
        let (from, limit) = (from.into(), if wanted.seed.is_some() { usize::MAX } else { 1 });
        let found = tactics::find_matches(self, world, traveller, &from, wanted, limit)?;
        let Some(node) = wanted.pick(found) else { return Ok(None) };
        if wanted.taut || !world.graph().nodes[node].linked {
            let outcome = self.route(world, &Request::new(from, node).by(traveller.clone()).taut(wanted.taut))?;
            return Ok(outcome.arrived().map(|route| (node, route)));
        }
        let Router { scratch, cache, pool, planner, .. } = self;
        let tester = &mut MoveTester::new(world, traveller, scratch)?;
        let steps = planner.search.steps_to(tester, cache, pool, node);
        let mut smoother = Smoother::new(planner.search.starts.end(), steps.unwrap_or_default());
        smoother.run(tester, &mut WorkBudget::new(None), pool).ok();
        Ok(Some((node, smoother.finish(tester.filter(), pool))))
    }

    /// Every matching node, with the cost of the unsmoothed route to it, cheapest first.
    pub fn find_all(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        wanted: &Wanted,
    ) -> Result<Vec<(NodeId, f32)>, RequestError> {
        tactics::find_matches(self, world, traveller, &from.into(), wanted, usize::MAX)
    }

    /// The index of the goal that is cheapest to reach, with the route to it.
    pub fn route_to_nearest(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        goals: &[Place],
    ) -> Result<Option<(usize, Route)>, RequestError> {
        let (from, mut tester) = (from.into(), self.tester(world, traveller)?);
        let (start, mut bounds) = (place::endpoint(&mut tester, &from)?, Vec::new());
        for (index, goal) in goals.iter().enumerate() {
            if let (Ok(start), Ok(goal)) = (start, place::endpoint(&mut tester, goal)?) {
                bounds.push((tester.costs.min_cost(start, goal), index));
            }
        }
        drop(tester);
        // The nearest goals are tried first, so that most others are ruled out without a route.
        bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = None::<(usize, Route)>;
        for (min_cost, index) in bounds {
            if best.as_ref().is_none_or(|(_, best)| min_cost < best.cost)
                && let Outcome::Arrived(route) =
                    self.route(world, &Request::new(from.clone(), goals[index].clone()).by(traveller.clone()))?
                && best.as_ref().is_none_or(|(_, best)| route.cost < best.cost)
            {
                best = Some((index, route));
            }
        }
        Ok(best)
    }

    /// The cheapest journey whose fares total at most `purse`, or `None` if there is none.
    /// A level that lacks the traveller's hull is not entered.
    pub fn journey(&mut self, atlas: &Atlas, request: &JourneyRequest) -> Result<Option<Journey>, RequestError> {
        journey::find(self, atlas, request)
    }

    /// Says why the request does not arrive; `None` if it does. It ignores the budget and may visit the whole graph.
    pub fn diagnose(&mut self, world: &World, request: &Request) -> Result<Option<Diagnosis>, RequestError> {
        diagnose::diagnose(self, world, request)
    }

    /// The route between two places that does not use the graph, at any distance.
    pub(crate) fn route_straight(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: &Place,
        to: &Place,
    ) -> Result<Option<Route>, RequestError> {
        let tester = &mut MoveTester::new(world, traveller, &mut self.scratch)?;
        let ends = (place::endpoint(tester, from)?, place::endpoint(tester, to)?);
        let (Ok(start), Ok(goal)) = ends else { return Ok(None) };
        let hop = connect::connect(tester, &mut WorkBudget::new(None), start.pose, goal.pose).ok().flatten();
        let Some(hop) = hop.filter(|hop| tester.filter().can_pass(hop)) else { return Ok(None) };
        Ok(Some(Route::new(tester.filter(), &mut self.pool, start, &Step { to: goal, hop }.appended_to(Vec::new()))))
    }

    pub(crate) fn tester<'a>(
        &'a mut self,
        world: &'a World,
        traveller: &'a Traveller,
    ) -> Result<MoveTester<'a>, RequestError> {
        MoveTester::new(world, traveller, &mut self.scratch)
    }
}

impl std::fmt::Debug for Router {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Router").finish_non_exhaustive()
    }
}
