//! Looks for a cheaper order of errands, by A* over the traveller's place and the entities that it has used.
//!
//! An errand waits in the queue at a lower bound, and its route is found only when it reaches the front.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::explorer::{Explorer, key_of};
use super::order::{Errand, State};
use crate::runtime::level::EntityId;
use crate::runtime::route::Request;
use crate::runtime::route::spots::Spot;

/// The search gives up after this many routes, or when they have taken this much work.
const MAX_ROUTES: usize = 512;
const MAX_ROUTE_WORK: u64 = 250_000;

struct Visit {
    state: State,
    cost: f32,
    errands: Vec<Errand>,
}

/// A trip from a visit: to run an errand, or else to the goal.
struct Trip {
    visit: usize,
    errand: Option<Errand>,
    /// The cost from the start to its end, once its route has been found.
    cost: Option<f32>,
}

impl Explorer<'_> {
    /// The cheapest errands to some of `entities` that lead to the goal. `None` if they cost `bound` or more, or if the
    /// search gives up.
    pub fn cheapest(
        &mut self,
        request: &Request,
        start: &State,
        goal: &Spot,
        entities: &[EntityId],
        bound: f32,
    ) -> Option<Vec<Errand>> {
        self.renew_budget();
        let mut visits = vec![Visit { state: start.clone(), cost: 0.0, errands: Vec::new() }];
        let (mut trips, mut queue, mut seen) = (Vec::<Trip>::new(), BinaryHeap::new(), FxHashSet::default());
        let (mut routes, mut work) = (0, 0);
        loop {
            let (visit, Visit { state, cost, .. }) = (visits.len() - 1, visits.last()?);
            let mut next = vec![None];
            if !self.arrives(&state.progress, &state.reach, goal) {
                let useful = Vec::from_iter(entities.iter().filter(|&&id| self.locks.is_useful(&state.progress, id)));
                next = useful.into_iter().flat_map(|&id| self.errands_to(state, id)).map(Some).collect();
            }
            let tester = self.tester(&state.progress);
            for errand in next {
                let end = errand.as_ref().map_or(goal.end, |errand| errand.spot.end);
                let total = cost + tester.costs.min_cost(state.reach.from, end) + tester.costs.min_cost(end, goal.end);
                queue.push(Reverse((total.to_bits(), trips.len())));
                trips.push(Trip { visit, errand, cost: None });
            }
            drop(tester);

            let reached = loop {
                let Reverse((total, index)) = queue.pop()?;
                if f32::from_bits(total) >= bound || routes == MAX_ROUTES || work > MAX_ROUTE_WORK {
                    return None;
                }
                let Trip { visit, errand, cost } = &mut trips[index];
                let Visit { state, cost: so_far, errands } = &visits[*visit];
                let key = errand.as_ref().map(|errand| {
                    let mut used = [&state.progress.used[..], &[errand.entity]].concat();
                    used.sort_unstable();
                    (key_of(errand.spot.end), used)
                });
                match (*cost, errand.as_ref()) {
                    _ if seen.contains(&key) => {}
                    (Some(_), None) => return Some(errands.clone()),
                    (Some(cost), Some(errand)) => {
                        seen.insert(key);
                        let errands = errands.iter().chain([errand]).cloned().collect();
                        break Visit { state: self.state_after(state, errand).ok()?, cost, errands };
                    }
                    (None, errand) => {
                        let route = self.trip(request, &state.progress, errands.last(), errand).arrived();
                        (routes, work) = (routes + 1, work + self.router.work);
                        let Some(route) = route else { continue };
                        let costs = &self.tester(&state.progress).costs;
                        let rest = errand.map_or(0.0, |errand| costs.min_cost(errand.spot.end, goal.end));
                        *cost = Some(so_far + route.cost);
                        queue.push(Reverse(((so_far + route.cost + rest).to_bits(), index)));
                    }
                }
            };
            visits.push(reached);
        }
    }
}
