//! Runs one request from its places to its outcome, in stages that can pause and resume.

use glam::Vec3;

use super::budget::{Halt, WorkBudget};
use super::connect::direct_move;
use super::hop::{BufferPool, Hop, Step};
use super::joins::Side;
use super::link_cache::LinkCache;
use super::search::Search;
use super::smooth::Smoother;
use super::tester::MoveTester;
use super::zone_check::ZoneCheck;
use super::{Outcome, Request, RequestError, Route, place};
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;

#[derive(Default)]
pub(super) struct Planner {
    pub search: Search,
    zone_check: ZoneCheck,
}

pub(super) enum Stage {
    /// A* is running. Holds the direct move, if there is one, which the graph's route must beat.
    Searching(Option<Step>),
    /// Dijkstra is looking for a partial route. Holds the goal, and the outcome if no node is reached.
    FindingClosest(Vec3, Outcome),
    /// Holds the function that makes the outcome: `Arrived` or `Partial`.
    Smoothing(Smoother, fn(Route) -> Outcome),
    Done(Outcome),
}

impl Planner {
    /// Places the ends, tries the direct move and starts the search.
    pub fn begin(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        pool: &mut BufferPool,
        request: &Request,
    ) -> Result<Stage, RequestError> {
        RequestError::check_amount(request.slack)?;
        let graph = tester.filter().graph;
        Ok(match (place::endpoint(tester, &request.from)?, place::endpoint(tester, &request.to)?) {
            (Err(failure), _) => Stage::Done(Outcome::BadStart(graph.refusal(failure))),
            (Ok(start), Err(failure)) if request.partial => {
                self.search.starts.gather(tester, start, Side::Start);
                self.search.start_dijkstra(tester.filter());
                let goal = graph.to_z_up(request.to.position(graph)?);
                Stage::FindingClosest(goal, Outcome::BadGoal(graph.refusal(failure)))
            }
            (_, Err(failure)) => Stage::Done(Outcome::BadGoal(graph.refusal(failure))),
            (Ok(start), Ok(goal)) => self
                .begin_between(tester, budget, pool, [start, goal], request.slack)
                .unwrap_or(Stage::Done(Outcome::OverBudget)),
        })
    }

    fn begin_between(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        pool: &mut BufferPool,
        [start, goal]: [Endpoint; 2],
        slack: f32,
    ) -> Result<Stage, Halt> {
        // Without this check, a traveller that starts in a ban could reach a goal in the same ban.
        let is_allowed = !tester.costs.is_in_ban(goal.pose);
        let direct = if is_allowed { direct_move(tester, budget, start, goal)? } else { None };
        let direct = direct.filter(|hop| tester.filter().can_pass(hop)).map(|hop| Step { to: goal, hop });
        // The graph may have a cheaper route than a jump, a detour, or a move with an added cost.
        let is_optimal = |hop: &Hop| {
            let base_cost = start.pose.at.distance(goal.pose.at) * hop.by.cost_factor();
            hop.steps.is_none()
                && hop.by != Move::Jump
                && hop.cost <= tester.costs.min_cost_between(start.pose.at, goal.pose.at, base_cost)
        };
        if direct.as_ref().is_some_and(|step| is_optimal(&step.hop)) {
            return Ok(Stage::Done(Outcome::Arrived(Route::new(tester.filter(), pool, start, direct.as_slice()))));
        }
        self.search.starts.gather(tester, start, Side::Start);
        self.search.goals.gather(tester, goal, Side::Goal);
        if is_allowed && self.zone_check.may_connect(tester, budget, &mut self.search.starts, &mut self.search.goals)? {
            self.search.start_astar(&tester.costs, slack);
        } else {
            self.search.abandon();
        }
        Ok(Stage::Searching(direct))
    }

    /// Runs the stages until there is an outcome. Fails if the budget runs out or pauses the work.
    pub fn resume(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        cache: &mut LinkCache,
        pool: &mut BufferPool,
        request: &Request,
        stage: &mut Stage,
    ) -> Result<Outcome, Halt> {
        let search = &mut self.search;
        loop {
            *stage = match stage {
                Stage::Searching(direct) => {
                    let found = search.run_astar(tester, budget, cache, pool)?;
                    let cost = |step: &Step| tester.filter().hop_cost(&step.hop);
                    let is_cheaper =
                        |step: &Step| found.as_ref().is_none_or(|all| cost(step) <= all.iter().map(cost).sum());
                    match direct.take().filter(is_cheaper).map(|step| step.appended_to(Vec::new())).or(found) {
                        Some(steps) => Stage::Smoothing(Smoother::new(search.starts.end(), steps), Outcome::Arrived),
                        None if request.partial => {
                            search.start_dijkstra(tester.filter());
                            Stage::FindingClosest(search.goals.end().pose.at, Outcome::Unreachable)
                        }
                        None => return Ok(Outcome::Unreachable),
                    }
                }
                Stage::FindingClosest(goal, otherwise) => {
                    let closest = search.find_closest(tester, budget, cache, *goal)?;
                    match closest.and_then(|node| search.steps_to(tester, cache, pool, node)) {
                        Some(steps) => Stage::Smoothing(Smoother::new(search.starts.end(), steps), Outcome::Partial),
                        None => return Ok(otherwise.clone()),
                    }
                }
                Stage::Smoothing(smoother, outcome) => {
                    if request.taut {
                        smoother.run_taut(tester, budget, pool)?;
                    } else if request.smooth {
                        smoother.run(tester, budget, pool)?;
                    }
                    return Ok(outcome(smoother.finish(tester.filter(), pool)));
                }
                Stage::Done(outcome) => return Ok(std::mem::replace(outcome, Outcome::Unreachable)),
            };
        }
    }
}
