//! One request from its placed ends to its outcome, in stages that can pause between any two pieces of work.

use glam::Vec3;

use super::joins::{Joins, Side};
use super::search::Search;
use super::smooth::Smoother;
use super::trip::{Halt, Hop, Step, Trip};
use super::zone_check::ZoneCheck;
use super::{Outcome, Request, RequestError, Route};
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;

#[derive(Default)]
pub(super) struct Planner {
    pub starts: Joins,
    pub goals: Joins,
    pub search: Search,
    flood: ZoneCheck,
}

pub(super) enum Stage {
    /// With the direct move that the graph's route must beat, if there is one.
    Searching(Option<Step>),
    /// With the goal, and the outcome if no node can be reached.
    NearingGoal(Vec3, Outcome),
    Smoothing {
        smoother: Smoother,
        arrives: bool,
    },
    Done(Outcome),
}

impl Planner {
    /// Places the ends, tries the direct move and starts the search.
    pub fn begin(&mut self, trip: &mut Trip<'_>, request: &Request) -> Result<Stage, RequestError> {
        RequestError::check_amount(request.slack)?;
        Ok(match (trip.place(&request.from)?, trip.place(&request.to)?) {
            (Err(failure), _) => Stage::Done(Outcome::BadStart(trip.graph.refusal(failure))),
            (Ok(start), Err(failure)) if request.partial => {
                self.starts.gather(trip, start, Side::Start);
                self.search.spread(trip, &self.starts);
                let goal = trip.graph.to_z_up(request.to.position(trip.graph)?);
                Stage::NearingGoal(goal, Outcome::BadGoal(trip.graph.refusal(failure)))
            }
            (_, Err(failure)) => Stage::Done(Outcome::BadGoal(trip.graph.refusal(failure))),
            (Ok(start), Ok(goal)) => {
                self.begin_between(trip, start, goal, request.slack).unwrap_or(Stage::Done(Outcome::OverBudget))
            }
        })
    }

    fn begin_between(
        &mut self,
        trip: &mut Trip<'_>,
        start: Endpoint,
        goal: Endpoint,
        slack: f32,
    ) -> Result<Stage, Halt> {
        // One who starts in a ban could otherwise reach a goal in it.
        let is_allowed = !trip.is_in_ban(goal.pose);
        let direct =
            if is_allowed { trip.direct(start, goal)?.filter(|hop| trip.cost_of(hop).is_some()) } else { None };
        // A jump, a way round blockers or a move that costs bear on must be cheaper than the graph's route.
        let is_plain = |hop: &Hop| {
            hop.steps.is_none()
                && hop.by != Move::Jump
                && hop.cost <= start.pose.at.distance(goal.pose.at) * hop.by.cost_factor() * trip.least_factor()
        };
        let direct = direct.map(|hop| Step { to: goal, hop });
        if let Some(step) = direct.as_ref().filter(|step| is_plain(&step.hop)) {
            return Ok(Stage::Done(Outcome::Arrived(Route::new(trip, start, std::slice::from_ref(step)))));
        }
        self.starts.gather(trip, start, Side::Start);
        self.goals.gather(trip, goal, Side::Goal);
        if is_allowed && self.flood.may_connect(trip, &mut self.starts, &mut self.goals)? {
            self.search.aim(trip, &self.starts, &self.goals, slack);
        } else {
            self.search.abandon();
        }
        Ok(Stage::Searching(direct))
    }

    /// Works until there is an outcome, or the trip pauses.
    pub fn resume(&mut self, trip: &mut Trip<'_>, request: &Request, stage: &mut Stage) -> Option<Outcome> {
        loop {
            if let Stage::Done(outcome) = stage {
                return Some(std::mem::replace(outcome, Outcome::Unreachable));
            }
            *stage = match self.next_stage(trip, request, stage) {
                Ok(next) => next,
                Err(Halt::Paused) => return None,
                Err(Halt::OverBudget) => Stage::Done(Outcome::OverBudget),
            };
        }
    }

    fn next_stage(&mut self, trip: &mut Trip<'_>, request: &Request, stage: &mut Stage) -> Result<Stage, Halt> {
        let start = self.starts.end();
        let smoothing = |steps, arrives| Stage::Smoothing { smoother: Smoother::new(start, steps), arrives };
        Ok(match stage {
            Stage::Searching(direct) => {
                let found = self.search.cheapest(trip, &mut self.starts, &mut self.goals)?;
                let cost_of = |steps: &Vec<Step>| steps.iter().map(|step| trip.cost_of(&step.hop)).sum::<Option<f32>>();
                let direct = direct
                    .take()
                    .filter(|step| found.as_ref().is_none_or(|steps| trip.cost_of(&step.hop) <= cost_of(steps)));
                match direct.map(Step::unfolded).or(found) {
                    Some(steps) => smoothing(steps, true),
                    None if request.partial => {
                        self.search.spread(trip, &self.starts);
                        Stage::NearingGoal(self.goals.end().pose.at, Outcome::Unreachable)
                    }
                    None => Stage::Done(Outcome::Unreachable),
                }
            }
            Stage::NearingGoal(goal, otherwise) => {
                let found = self.search.closest(trip, &mut self.starts, *goal)?;
                found.map_or(Stage::Done(otherwise.clone()), |steps| smoothing(steps, false))
            }
            Stage::Smoothing { smoother, arrives } => {
                if request.smooth {
                    smoother.run(trip)?;
                }
                let route = smoother.finish(trip);
                Stage::Done(if *arrives { Outcome::Arrived(route) } else { Outcome::Partial(route) })
            }
            Stage::Done(outcome) => Stage::Done(outcome.clone()),
        })
    }
}
