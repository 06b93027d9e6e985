//! Removes a route's waypoints where a moveprobe shows that the hull can go straight past them.

use super::Route;
use super::budget::{Halt, WorkBudget};
use super::cost::Motion;
use super::filter::QueryFilter;
use super::hop::{BufferPool, Hop, Step};
use super::taut::Tightener;
use super::tester::{MoveTester, ProbeMode};
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;

/// A shortcut may cost this share more than the two legs that it replaces, to allow for rounding errors.
pub(super) const ROUNDING: f32 = 1.0e-5;

/// Each pass drops at most every other waypoint, so a long straight run halves each time. Growing one leg node by
/// node instead would probe the same ground over and over.
pub(super) struct Smoother {
    start: Endpoint,
    steps: Vec<Step>,
    /// Whether the waypoint at the end of each step has been tested with its current neighbours.
    tested: Vec<bool>,
    /// The number of steps kept so far in this pass, and the index of the next step to test.
    kept: usize,
    next: usize,
    /// Set once smoothing has ended, if the route is to be taut.
    tightener: Option<Tightener>,
}

impl Smoother {
    pub fn new(start: Endpoint, steps: Vec<Step>) -> Smoother {
        Smoother { start, tested: Vec::new(), steps, kept: 0, next: 0, tightener: None }
    }

    /// Builds the route, and returns the lists to the pool.
    pub fn finish(&mut self, filter: &QueryFilter<'_>, pool: &mut BufferPool) -> Route {
        let route = Route::new(filter, pool, self.start, &self.steps);
        self.steps.clear();
        self.tested.clear();
        std::mem::swap(&mut pool.steps, &mut self.steps);
        if self.tested.capacity() > 0 {
            std::mem::swap(&mut pool.flags, &mut self.tested);
        }
        route
    }

    /// Fails only if the budget pauses. If the budget runs out, the remaining waypoints are kept.
    pub fn run(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        pool: &mut BufferPool,
    ) -> Result<(), Halt> {
        if self.tested.capacity() == 0 {
            self.tested = std::mem::take(&mut pool.flags);
        }
        self.tested.resize(self.steps.len(), false);
        loop {
            while self.next < self.steps.len() {
                budget.check_pause()?;
                self.try_next(tester, budget);
            }
            if self.kept == self.steps.len() {
                return Ok(());
            }
            self.steps.truncate(self.kept);
            (self.kept, self.next) = (0, 0);
        }
    }

    /// Like `run`, and then pulls the route taut.
    pub fn run_taut(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        pool: &mut BufferPool,
    ) -> Result<(), Halt> {
        if self.tightener.is_none() {
            self.run(tester, budget, pool)?;
        }
        let tightener = self.tightener.get_or_insert_with(|| Tightener::new(&self.steps));
        tightener.run(tester, budget, self.start, &mut self.steps)
    }

    fn try_next(&mut self, tester: &mut MoveTester<'_>, budget: &mut WorkBudget) {
        let Smoother { start, steps, tested, kept, next, .. } = self;
        let from = if *kept == 0 { *start } else { steps[*kept - 1].to };
        if *next + 1 < steps.len() && !tested[*next] {
            tested[*next] = true;
            if let Some(hop) = shortcut(tester, budget, from, &steps[*next..=*next + 1]) {
                *next += 1;
                (steps[*next].hop, tested[*next]) = (hop, false);
                if *kept > 0 {
                    tested[*kept - 1] = false;
                }
            }
        }
        steps.swap(*kept, *next);
        tested.swap(*kept, *next);
        (*kept, *next) = (*kept + 1, *next + 1);
    }
}

/// Whether the steps are all walks, all flights or all swims, and the mapper forced or switched none of them.
pub(super) fn is_replaceable(filter: &QueryFilter<'_>, steps: &[Step]) -> bool {
    let by = steps[0].hop.by;
    matches!(by, Move::Walk | Move::Fly | Move::Swim)
        && steps.iter().all(|Step { hop, .. }| {
            hop.by == by && !hop.link.is_some_and(|edge| filter.links.attributes(&edge).is_overridden)
        })
}

/// One straight move that can replace a pair of steps, at no greater cost.
fn shortcut(tester: &mut MoveTester<'_>, budget: &mut WorkBudget, from: Endpoint, pair: &[Step]) -> Option<Hop> {
    let (filter, by, to) = (tester.filter(), pair[0].hop.by, pair[1].to);
    if !is_replaceable(filter, pair)
        || from.pose.move_to(to.pose) != Some(by)
        || from.node.zip(to.node).is_some_and(|(from, to)| filter.links.override_of(from, to).is_some())
    {
        return None;
    }
    let max_cost = (filter.hop_cost(&pair[0].hop)? + filter.hop_cost(&pair[1].hop)?) * (1.0 + ROUNDING);
    // The estimate saves most of the probes that would fail.
    let estimate = tester.costs.estimate_cost(Motion::new(by, from.pose, to.pose))?;
    if estimate > max_cost || filter.is_surely_blocked(from.pose.at, to.pose.at) {
        return None;
    }
    budget.spend().ok()?;
    let mode = if from.node.and(to.node).is_some() { ProbeMode::Shortcut } else { ProbeMode::OffGraph };
    if by == Move::Walk && !tester.may_walk(from, to, mode) {
        return None;
    }
    let hop = tester.test_move_cached(by, from.pose, to.pose, mode).ok()?;
    (tester.filter().hop_cost(&hop)? <= max_cost).then_some(hop)
}
