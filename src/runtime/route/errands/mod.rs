//! Plans routes that go by way of buttons and keys. A visit to one is an *errand*.
//!
//! `order` finds errands that lead to the goal, using only floods over regions. `cheapest` then looks for better ones.
//! Each trip between two errands is an ordinary route in a copy of the world, so no plan passes a gate that is shut.

mod advice;
mod cheapest;
mod explorer;
mod locks;
mod order;
#[cfg(feature = "compile")]
pub(crate) mod survey;
mod ways;

pub(super) use advice::advise;
pub(super) use explorer::LayoutCache;

use super::budget::Halt;
use super::spots::Spot;
use super::{Outcome, Place, Request, RequestError, Route, Router, place};
use crate::runtime::graph::{Endpoint, Graph};
use crate::runtime::level::{Entity, EntityId, EntityKind, GateId};
use crate::runtime::world::World;
use explorer::{Explorer, key_of};
use locks::Progress;
use order::{Errand, Goal, State};

/// The most times that the search starts again, because an errand that it chose has no route.
const MAX_RETRIES: usize = 16;

/// With more entities than this, a cheaper plan is sought only among those that open the same gates.
const MAX_COMPARED: usize = 12;

/// A route that may go by way of buttons and keys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How the request ended. A leg of its route may pass gates that an earlier stop opens.
    pub outcome: Outcome,
    /// In order of travel.
    pub stops: Vec<Stop>,
}

/// A place where the traveller presses a button, enters a trigger, shoots a target or takes a key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    /// What it uses.
    pub entity: EntityId,
    /// Where it stands.
    pub at: [f32; 3],
    /// How many of the route's legs come before the stop.
    pub after_legs: usize,
    /// The gates that then open, or that the key passes. It is empty for all but the last button of a combination.
    pub opens: Vec<GateId>,
}

impl Stop {
    /// What to do, as in ``press `b1` at (0, 64, 48) to open `door_3` ``.
    pub fn describe(&self, graph: &Graph) -> String {
        let entity @ Entity { name, kind, .. } = graph.level.entity(self.entity);
        let verb = match kind {
            EntityKind::Trigger => "enter",
            EntityKind::Target => "shoot",
            EntityKind::Key | EntityKind::Item => "take",
            _ => "press",
        };
        let purpose = if self.opens.is_empty() {
            String::new()
        } else {
            format!(" to open {}", advice::quote(graph, &self.opens))
        };
        format!("{verb} `{name}` at {}{purpose}", graph.show_point(entity.centre()))
    }
}

impl Router {
    /// Like [`route`](Router::route), but if shut gates are in the way, the route goes by way of the buttons and keys
    /// that open them. The world does not change.
    ///
    /// The request's budget applies to each part of the route between two stops. The search for the stops has a fixed
    /// limit, and gives [`Outcome::OverBudget`] if it reaches that.
    pub fn plan(&mut self, world: &World, request: &Request) -> Result<Plan, RequestError> {
        let plain = Plan { outcome: self.route(world, request)?, stops: Vec::new() };
        if matches!(plain.outcome, Outcome::Arrived(_) | Outcome::BadStart(_) | Outcome::OverBudget)
            || !has_openers(world.graph())
        {
            return Ok(plain);
        }
        Ok(match Explorer::new(self, world, &request.traveller)?.plan(request) {
            Ok(Some(plan)) => plan,
            Err(_) if plain.outcome.route().is_none() => Plan { outcome: Outcome::OverBudget, ..plain },
            _ => plain,
        })
    }
}

fn has_openers(graph: &Graph) -> bool {
    !graph.openings().is_empty() || graph.entities().iter().any(|entity| entity.key.is_some())
}

impl Explorer<'_> {
    fn place(&mut self, progress: &Progress, place: &Place) -> Option<Endpoint> {
        place::endpoint(&mut self.tester(progress), place).ok()?.ok()
    }

    /// The state at the start of a request.
    fn start(&mut self, request: &Request) -> Result<Option<State>, Halt> {
        let progress = self.locks.initial.clone();
        self.place(&progress, &request.from).map(|start| self.state_at(progress, start)).transpose()
    }

    /// Where the goal is with every gate open that can be, and where it is now. It may be on a bridge that is absent.
    fn goals(&mut self, request: &Request) -> Vec<Spot> {
        let (initial, mut opened) = (self.locks.initial.clone(), self.locks.initial.clone());
        self.locks.openers.iter().for_each(|&entity| drop(self.locks.apply(&mut opened, entity)));
        let mut ends =
            Vec::from_iter([opened, initial].iter().filter_map(|progress| self.place(progress, &request.to)));
        ends.dedup_by_key(|end| key_of(*end));
        ends.into_iter().map(Spot::free).collect()
    }

    /// Plans a request that has no route as the gates are.
    fn plan(&mut self, request: &Request) -> Result<Option<Plan>, Halt> {
        if self.locks.openers.is_empty() {
            return Ok(None);
        }
        let Some(start) = self.start(request)? else { return Ok(None) };
        // Plans are compared by their unsmoothed routes.
        let bare = Request { smooth: false, taut: false, partial: false, budget: None, ..request.clone() };
        for goal in self.goals(request) {
            let mut refused = Vec::new();
            while refused.len() <= MAX_RETRIES {
                let goals = &mut [Goal { spots: [goal.clone()].into(), is_met: false }];
                let Some(errands) = self.find_order(&start, goals, &refused)? else { break };
                let fewest = self.prune(&start, errands.clone(), &goal);
                self.renew_budget();
                // A flood and a route can disagree, as when a blocker leaves a way round a shut gate.
                let run = self.run(&bare, &fewest).map(|plan| (fewest, plan));
                match run.or_else(|_| self.run(&bare, &errands).map(|plan| (errands.clone(), plan))) {
                    Ok((errands, plan)) => {
                        let errands = self.improve(&bare, &start, &goal, errands, cost_of(&plan));
                        let over_budget = Plan { outcome: Outcome::OverBudget, stops: Vec::new() };
                        return Ok(Some(self.run(request, &errands).unwrap_or(over_budget)));
                    }
                    Err(_) if errands.is_empty() => break,
                    Err(trip) => refused.push(errands[trip.min(errands.len() - 1)].key()),
                }
            }
        }
        Ok(None)
    }

    /// Returns errands that cost less, or else the same ones.
    fn improve(
        &mut self,
        request: &Request,
        start: &State,
        goal: &Spot,
        mut best: Vec<Errand>,
        mut cost: f32,
    ) -> Vec<Errand> {
        let mut entities = self.locks.openers.clone();
        if entities.len() > MAX_COMPARED {
            let is_opened = self.locks.opened_by(best.iter().map(|errand| &errand.entity));
            entities.retain(|&entity| self.locks.gates_of(entity).any(|gate| is_opened[gate.index()]));
        }
        // The cheapest errands may include one that only opens a short cut. The search is then repeated without it.
        while let Some(errands) = self.cheapest(request, start, goal, &entities, cost) {
            let needed = self.prune(start, errands.clone(), goal);
            let is_dropped = |entity: &EntityId| {
                let has = |errands: &[Errand]| errands.iter().any(|errand| errand.entity == *entity);
                has(&errands) && !has(&needed)
            };
            entities.retain(|entity| !is_dropped(entity));
            let is_last = needed.len() == errands.len();
            if let Some(lower) = self.run(request, &needed).ok().map(|plan| cost_of(&plan)).filter(|&new| new < cost) {
                (best, cost) = (needed, lower);
            }
            if is_last {
                break;
            }
        }
        best
    }

    /// Finds the route of each trip, and joins them. Fails with the index of a trip that does not arrive.
    fn run(&mut self, request: &Request, errands: &[Errand]) -> Result<Plan, usize> {
        let (mut progress, mut stops) = (self.locks.initial.clone(), Vec::new());
        let (mut whole, mut work) = (Route { legs: Vec::new(), length: 0.0, cost: 0.0 }, 0);
        for index in 0..=errands.len() {
            let outcome = self.trip(request, &progress, errands[..index].last(), errands.get(index));
            let Route { legs, length, cost } = outcome.arrived().ok_or(index)?;
            whole.legs.extend(legs);
            (whole.length, whole.cost, work) = (whole.length + length, whole.cost + cost, work + self.router.work);
            if let Some(&Errand { entity, ref spot }) = errands.get(index) {
                let (at, opens) = (self.graph.to_map_axes(spot.end.pose.at), self.locks.apply(&mut progress, entity));
                stops.push(Stop { entity, at, after_legs: whole.legs.len(), opens });
            }
        }
        self.router.work = work;
        Ok(Plan { outcome: Outcome::Arrived(whole), stops })
    }

    /// The route from one errand to the next. `None` means the request's own start or goal.
    fn trip(&mut self, request: &Request, progress: &Progress, from: Option<&Errand>, to: Option<&Errand>) -> Outcome {
        let (graph, [from, to]) = (self.graph, [from, to].map(|errand| errand.map(|errand| errand.spot.end)));
        let place = |end: Endpoint| end.node.map_or_else(|| graph.to_map_axes(end.pose.at).into(), Place::Node);
        let (start, goal) =
            (from.map_or_else(|| request.from.clone(), place), to.map_or_else(|| request.to.clone(), place));
        self.enter(progress);
        let request = Request { from: start, to: goal, traveller: self.traveller.clone(), partial: false, ..*request };
        let Ok(Outcome::Arrived(mut route)) = self.router.route(&self.world, &request) else {
            return Outcome::Unreachable;
        };
        // The router places each end again. A deck that has appeared may lift the hull by a step, but no more.
        let (step, inch) = (graph.level.hull(self.traveller.hull).step, graph.units().inch() as f32);
        let has_moved = |end: Option<Endpoint>, placed: Option<glam::Vec3>, rise: f32| {
            let shift = end.zip(placed).map(|(end, placed)| placed - end.pose.at);
            shift.is_some_and(|shift| shift.truncate().length() > inch || shift.z.abs() > rise + inch)
        };
        if has_moved(from, route.legs.first().map(|leg| leg.poses[0].at), step)
            || has_moved(to, route.legs.last().map(|leg| leg.poses[1].at), 0.0)
        {
            return Outcome::Unreachable;
        }
        // Two entities may be used from one spot.
        if route.length == 0.0 {
            route.legs.clear();
        }
        Outcome::Arrived(route)
    }
}

fn cost_of(plan: &Plan) -> f32 {
    plan.outcome.route().map_or(f32::INFINITY, |route| route.cost)
}
