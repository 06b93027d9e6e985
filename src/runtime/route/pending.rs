//! A search that is spread over frames.

use std::sync::{Arc, Weak};

use super::planner::{Planner, Stage};
use super::trip::Trip;
use super::{Outcome, Request, RequestError, Router};
use crate::runtime::graph::Graph;
use crate::runtime::world::World;

/// A request that is answered a little at a time. It holds its own queue, so any number can be under way.
///
/// The world may change between calls. The route that comes back is valid in the world of the last call, but
/// changes made along the way may not have been weighed: a door that opened late may have been passed by.
pub struct PendingRoute {
    request: Request,
    planner: Planner,
    /// With the graph that it is on. `None` before the first call, and after an outcome.
    stage: Option<(Stage, Weak<Graph>)>,
    /// The stamps of the gates and blockers when it began.
    began_in: (u64, u64),
    spent: u64,
}

impl PendingRoute {
    /// Does no work yet.
    pub fn new(request: Request) -> PendingRoute {
        PendingRoute { request, planner: Planner::default(), stage: None, began_in: (0, 0), spent: 0 }
    }

    /// What was asked.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Spends about `work` node expansions and probes, and gives the outcome if that reached it. The first call also
    /// places the ends and finds a join at each, whatever that takes. A call after the outcome starts again.
    pub fn resume(&mut self, world: &World, router: &mut Router, work: u64) -> Result<Option<Outcome>, RequestError> {
        let (graph, now) = (Arc::downgrade(world.graph()), (world.gate_stamp, world.blocker_changes.stamp()));
        let mut trip = Trip::new(world, &self.request.traveller, &mut router.probes)?;
        (trip.spent, trip.budget) = (self.spent, self.request.budget.unwrap_or(u64::MAX));
        trip.pause_at = self.spent.saturating_add(work.max(1));
        let mut stage = match self.stage.take().filter(|(_, begun_on)| begun_on.ptr_eq(&graph)) {
            Some((stage, _)) => stage,
            None => {
                self.began_in = now;
                self.planner.begin(&mut trip, &self.request)?
            }
        };
        let outcome = self.planner.resume(&mut trip, &self.request, &mut stage);
        (router.work, self.spent) = (trip.spent - self.spent, trip.spent);
        let is_cut = self.began_in != now
            && outcome.as_ref().and_then(Outcome::route).is_some_and(|route| !trip.allows(&route.legs));
        // The world has overtaken it, so the next call starts again.
        if std::mem::take(&mut self.planner.search.is_invalidated) || is_cut {
            return Ok(None);
        }
        match outcome {
            Some(_) => self.spent = 0,
            None => self.stage = Some((stage, graph)),
        }
        Ok(outcome)
    }
}

impl std::fmt::Debug for PendingRoute {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("PendingRoute").field("request", &self.request).finish_non_exhaustive()
    }
}
