//! Dropping the waypoints that a moveprobe shows to be needless.

use super::Route;
use super::cost::Motion;
use super::trip::{Halt, Hop, Probing, Step, Trip};
use crate::base::geometry::Move;
use crate::runtime::graph::Endpoint;

/// A shortcut may cost this share more than the two legs that it replaces, since a straight line rounds both ways.
const ROUNDING: f32 = 1.0e-5;

/// Each pass drops at most every other waypoint, so a long straight run halves each time. Growing one leg node by
/// node instead would probe the same ground over and over.
pub(super) struct Smoother {
    start: Endpoint,
    pub steps: Vec<Step>,
    /// Whether the waypoint at the end of each step has been tried between its present neighbours.
    needed: Vec<bool>,
    /// In this pass, how many steps are kept, and the next to look at.
    kept: usize,
    next: usize,
}

impl Smoother {
    pub fn new(start: Endpoint, steps: Vec<Step>) -> Smoother {
        Smoother { start, needed: Vec::new(), steps, kept: 0, next: 0 }
    }

    /// Gives its lists back for the next route.
    pub fn finish(&mut self, trip: &mut Trip<'_>) -> Route {
        let route = Route::new(trip, self.start, &self.steps);
        self.steps.clear();
        self.needed.clear();
        std::mem::swap(&mut trip.scratch.spare.steps, &mut self.steps);
        if self.needed.capacity() > 0 {
            std::mem::swap(&mut trip.scratch.spare.flags, &mut self.needed);
        }
        route
    }

    /// Only a pause halts it. Once the budget is spent, the waypoints that are left stay.
    pub fn run(&mut self, trip: &mut Trip<'_>) -> Result<(), Halt> {
        if self.needed.capacity() == 0 {
            self.needed = std::mem::take(&mut trip.scratch.spare.flags);
        }
        self.needed.resize(self.steps.len(), false);
        loop {
            while self.next < self.steps.len() {
                trip.may_go_on()?;
                self.try_next(trip);
            }
            if self.kept == self.steps.len() {
                return Ok(());
            }
            self.steps.truncate(self.kept);
            (self.kept, self.next) = (0, 0);
        }
    }

    fn try_next(&mut self, trip: &mut Trip<'_>) {
        let Smoother { start, steps, needed, kept, next } = self;
        let from = if *kept == 0 { *start } else { steps[*kept - 1].to };
        if *next + 1 < steps.len() && !needed[*next] {
            needed[*next] = true;
            if let Ok(Some(hop)) = shortcut(trip, from, &steps[*next], &steps[*next + 1]) {
                *next += 1;
                (steps[*next].hop, needed[*next]) = (hop, false);
                needed[..*kept].last_mut().into_iter().for_each(|before| *before = false);
            }
        }
        steps.swap(*kept, *next);
        needed.swap(*kept, *next);
        (*kept, *next) = (*kept + 1, *next + 1);
    }
}

fn shortcut(trip: &mut Trip<'_>, from: Endpoint, first: &Step, second: &Step) -> Result<Option<Hop>, Halt> {
    let (by, to) = (first.hop.by, second.to);
    let overridden =
        |a: Endpoint, b: Endpoint| a.node.zip(b.node).is_some_and(|(a, b)| trip.hull_links.override_of(a, b).is_some());
    let is_free = |step: &Step| {
        step.hop.by == by && !step.hop.link.is_some_and(|edge| trip.hull_links.attributes(&edge).is_overridden)
    };
    if !matches!(by, Move::Walk | Move::Fly | Move::Swim)
        || !is_free(first)
        || !is_free(second)
        || from.pose.move_to(to.pose) != Some(by)
        || overridden(from, to)
    {
        return Ok(None);
    }
    let replaced = trip.cost_of(&first.hop).zip(trip.cost_of(&second.hop)).map(|(a, b)| (a + b) * (1.0 + ROUNDING));
    // The straight line's price is a guess that saves most of the probes that would fail.
    let estimate = trip.estimate(Motion::new(by, from.pose, to.pose));
    if estimate.is_none_or(|cost| Some(cost) > replaced) || trip.is_surely_blocked(from.pose.at, to.pose.at) {
        return Ok(None);
    }
    trip.spend()?;
    let probing = if from.node.and(to.node).is_some() { Probing::Shortcut } else { Probing::OffGraph };
    let hop = trip.prove_quickly(by, from.pose, to.pose, probing).ok();
    Ok(hop.filter(|hop| trip.cost_of(hop).is_some_and(|cost| Some(cost) <= replaced)))
}
