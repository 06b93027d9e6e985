//! Spreads one search over several frames.

use std::sync::{Arc, Weak};

use super::budget::{Halt, WorkBudget};
use super::planner::{Planner, Stage};
use super::tester::MoveTester;
use super::{Outcome, Request, RequestError, Router};
use crate::runtime::graph::Graph;
use crate::runtime::world::World;

/// A request that is answered a little at a time. It holds its own queue, so any number can be under way.
///
/// The world may change between calls. The returned route is valid in the world of the last call, but it may not
/// be the cheapest there: it may ignore a door that opened during the search.
pub struct PendingRoute {
    request: Request,
    planner: Planner,
    /// The stage, with the graph that is being searched. `None` before the first call, and after an outcome.
    stage: Option<(Stage, Weak<Graph>)>,
    /// The stamps of the gates and blockers when the search began.
    began_in: (u64, u64),
    spent: u64,
}

impl PendingRoute {
    /// Does no work yet.
    pub fn new(request: Request) -> PendingRoute {
        PendingRoute { request, planner: Planner::default(), stage: None, began_in: (0, 0), spent: 0 }
    }

    /// The request that is being answered.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Spends about `work` node expansions and probes, and returns the outcome if the search ends. The first call also
    /// places the ends and finds a join at each, even if that takes more. A call after the outcome starts again.
    pub fn resume(&mut self, world: &World, router: &mut Router, work: u64) -> Result<Option<Outcome>, RequestError> {
        let (graph, now) = (Arc::downgrade(world.graph()), (world.gate_stamp, world.changes.stamp()));
        let (Router { scratch, cache, pool, work: last_work, .. }, request) = (router, &self.request);
        let tester = &mut MoveTester::new(world, &request.traveller, scratch)?;
        let budget = &mut WorkBudget::sliced(request.budget, self.spent, work.max(1));
        let mut stage = match self.stage.take().filter(|(_, begun_on)| begun_on.ptr_eq(&graph)) {
            Some((stage, _)) => stage,
            None => {
                self.began_in = now;
                self.planner.begin(tester, budget, pool, request)?
            }
        };
        let outcome = match self.planner.resume(tester, budget, cache, pool, request, &mut stage) {
            Ok(outcome) => Some(outcome),
            Err(Halt::OverBudget) => Some(Outcome::OverBudget),
            Err(Halt::Paused) => None,
        };
        (*last_work, self.spent) = (budget.spent - self.spent, budget.spent);
        let is_blocked = self.began_in != now
            && outcome.as_ref().and_then(Outcome::route).is_some_and(|route| !tester.can_travel(&route.legs));
        // A world change invalidated the search. The next call restarts it.
        if std::mem::take(&mut self.planner.search.is_invalidated) || is_blocked {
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
