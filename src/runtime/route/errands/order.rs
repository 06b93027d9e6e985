//! Finds an order of errands that leads to a goal, whatever it costs.
//!
//! An errand is safe if it closes no way and the traveller can come back from it. A safe errand loses nothing, so the
//! search never undoes one. It branches only at one-way moves, platforms, switched teleporters and inverted locks.

use std::sync::Arc;

use super::explorer::{Explorer, PlaceKey, Reach, key_of};
use super::locks::Progress;
use crate::runtime::graph::Endpoint;
use crate::runtime::level::EntityId;
use crate::runtime::route::budget::Halt;
use crate::runtime::route::spots::Spot;

/// A visit to a spot, to use an entity.
#[derive(Clone)]
pub(super) struct Errand {
    pub entity: EntityId,
    pub spot: Spot,
}

impl Errand {
    pub fn key(&self) -> (EntityId, PlaceKey) {
        (self.entity, key_of(self.spot.end))
    }
}

/// It is met at any one of its spots.
pub(super) struct Goal {
    pub spots: Arc<[Spot]>,
    pub is_met: bool,
}

#[derive(Clone)]
pub(super) struct State {
    pub progress: Progress,
    pub reach: Reach,
}

/// A state that has no safe errand.
struct Fork {
    state: State,
    /// The number of errands that lead to it.
    depth: usize,
    /// The errands that are still to be tried, the nearest last.
    untried: Vec<Errand>,
}

/// All that could be reached if no errand closed a way, and the traveller could be everywhere that it had been.
pub(super) struct Closure {
    /// The state after every errand.
    pub done: Progress,
    /// The first state, with each gate passable that was ever so.
    pub widest: Progress,
    pub reach: Reach,
    pub places: Vec<Endpoint>,
    pub errands: Vec<Errand>,
}

impl Closure {
    pub fn includes(&self, explorer: &mut Explorer<'_>, spots: &[Spot]) -> bool {
        let Closure { widest, reach, places, .. } = self;
        spots.iter().any(|spot| explorer.arrives_by_graph(widest, reach, spot))
            || spots
                .iter()
                .any(|spot| places.iter().any(|&from| explorer.arrives_directly(widest, reach.layout, from, spot)))
    }
}

impl Explorer<'_> {
    pub fn state_at(&mut self, progress: Progress, place: Endpoint) -> Result<State, Halt> {
        Ok(State { reach: self.flood(&progress, place)?, progress })
    }

    pub fn state_after(&mut self, state: &State, errand: &Errand) -> Result<State, Halt> {
        let mut progress = state.progress.clone();
        self.locks.apply(&mut progress, errand.entity);
        self.state_at(progress, errand.spot.end)
    }

    /// The errands to one entity that can be run from a state.
    pub fn errands_to(&mut self, State { progress, reach }: &State, entity: EntityId) -> Vec<Errand> {
        let spots = self.spots(progress, reach.layout, entity, true);
        let reached = spots.iter().filter(|spot| self.arrives(progress, reach, spot));
        reached.map(|spot| Errand { entity, spot: spot.clone() }).collect()
    }

    /// Marks the goals that the state leads to with no further errand.
    pub fn mark_met(&mut self, State { progress, reach }: &State, goals: &mut [Goal]) {
        for goal in goals.iter_mut().filter(|goal| !goal.is_met) {
            goal.is_met = goal.spots.iter().any(|spot| self.arrives(progress, reach, spot));
        }
    }

    /// Searches until every goal has been met in some state. Returns the errands that lead to the last, or `None` if
    /// a goal cannot be met. It leaves out the errands in `refused`.
    pub fn find_order(
        &mut self,
        start: &State,
        goals: &mut [Goal],
        refused: &[(EntityId, PlaceKey)],
    ) -> Result<Option<Vec<Errand>>, Halt> {
        let (mut state, mut errands) = (start.clone(), Vec::new());
        let (mut forks, mut failed) = (Vec::<Fork>::new(), Vec::<State>::new());
        loop {
            self.mark_met(&state, goals);
            if goals.iter().all(|goal| goal.is_met) {
                return Ok(Some(errands));
            }
            if !self.is_no_better(&state, &failed)? {
                match self.choose(&state, refused)? {
                    Ok((errand, next)) => {
                        errands.push(errand);
                        state = next;
                        continue;
                    }
                    Err(untried) if untried.is_empty() || self.is_hopeless(&state, goals)? => failed.push(state),
                    Err(untried) => forks.push(Fork { state, depth: errands.len(), untried }),
                }
            }
            state = loop {
                let Some(fork) = forks.last_mut() else { return Ok(None) };
                if let Some(errand) = fork.untried.pop() {
                    errands.truncate(fork.depth);
                    errands.push(errand);
                    break self.state_after(&fork.state, &errands[fork.depth])?;
                }
                failed.extend(forks.pop().map(|fork| fork.state));
            };
        }
    }

    /// Returns the nearest safe errand with the state after it or, if there is none, all the errands.
    fn choose(
        &mut self,
        state: &State,
        refused: &[(EntityId, PlaceKey)],
    ) -> Result<Result<(Errand, State), Vec<Errand>>, Halt> {
        let (here, mut others) = (state.reach.from.pose.at, Vec::new());
        let useful = self.locks.openers.iter().filter(|&&entity| self.locks.is_useful(&state.progress, entity));
        let mut nearest = Vec::from_iter(useful.map(|&entity| (self.locks.distance(here, entity).to_bits(), entity)));
        nearest.sort_unstable();
        self.spend(self.locks.openers.len())?;
        // A place with no home may have ways out that cannot be taken later.
        let has_home = self.home(&state.progress, &state.reach).is_some();
        for (_, entity) in nearest {
            for errand in self.errands_to(state, entity).into_iter().filter(|errand| !refused.contains(&errand.key())) {
                if has_home && self.locks.is_harmless(entity) {
                    let next = self.state_after(state, &errand)?;
                    if next.reach.covers(&state.reach) {
                        return Ok(Ok((errand, next)));
                    }
                }
                others.push(errand);
            }
        }
        others.reverse();
        Ok(Err(others))
    }

    /// Whether a state that has failed could do all that this one can.
    fn is_no_better(&mut self, State { progress, reach }: &State, failed: &[State]) -> Result<bool, Halt> {
        self.spend(failed.len() * (1 + progress.gates.len() / 16))?;
        let has_home = self.home(progress, reach).is_some();
        Ok(failed.iter().any(|other| {
            (has_home || key_of(other.reach.from) == key_of(reach.from))
                && other.reach.covers(reach)
                && self.locks.is_as_good(&other.progress, progress)
        }))
    }

    fn is_hopeless(&mut self, state: &State, goals: &[Goal]) -> Result<bool, Halt> {
        let closure = self.closure(state, &[])?;
        Ok(!goals.iter().any(|goal| !goal.is_met && closure.includes(self, &goal.spots)))
    }

    /// `others` are more places that the traveller may start from.
    pub fn closure(&mut self, State { progress, reach }: &State, others: &[Endpoint]) -> Result<Closure, Halt> {
        let (done, widest, places) = (progress.clone(), progress.clone(), [&[reach.from], others].concat());
        let mut closure = Closure { done, widest, reach: reach.clone(), places, errands: Vec::new() };
        let useful = self.locks.openers.iter().filter(|&&entity| self.locks.is_useful(progress, entity));
        let mut pending = Vec::new();
        for entity in Vec::from_iter(useful.copied()) {
            let spots = self.spots(progress, reach.layout, entity, true);
            pending.extend(spots.iter().map(|spot| Errand { entity, spot: spot.clone() }));
        }
        // Direct moves are many, so they are tried only when the graph leads to nothing new.
        let mut is_stuck = false;
        loop {
            let Closure { done, widest, reach, places, errands } = &mut closure;
            self.extend(widest, reach, places)?;
            let known = errands.len();
            errands.extend(pending.extract_if(.., |Errand { spot, .. }| match is_stuck {
                false => self.arrives_by_graph(widest, reach, spot),
                true => places.iter().any(|&from| self.arrives_directly(widest, reach.layout, from, spot)),
            }));
            for Errand { entity, spot } in &errands[known..] {
                let opened = self.locks.apply(done, *entity);
                if !opened.is_empty() {
                    widest.widen(done);
                }
                places.push(spot.end);
            }
            if errands.len() == known && is_stuck {
                return Ok(closure);
            }
            is_stuck = errands.len() == known;
        }
    }

    /// Removes errands until the goal needs all that are left. The later ones are tried first.
    pub fn prune(&mut self, start: &State, mut errands: Vec<Errand>, goal: &Spot) -> Vec<Errand> {
        self.renew_budget();
        let mut index = errands.len();
        let mut has_changed = false;
        while index > 0 || std::mem::take(&mut has_changed) {
            index = index.checked_sub(1).unwrap_or_else(|| errands.len().saturating_sub(1));
            match self.without(start, &errands, index, goal) {
                Ok(Some(fewer)) if fewer.len() < errands.len() => (errands, has_changed) = (fewer, true),
                Ok(_) => {}
                Err(_) => break,
            }
        }
        errands
    }

    /// Runs the errands except one, and except those that then cannot be run or do nothing. Returns those that were run,
    /// if they lead to the goal.
    fn without(
        &mut self,
        start: &State,
        errands: &[Errand],
        skipped: usize,
        goal: &Spot,
    ) -> Result<Option<Vec<Errand>>, Halt> {
        let (before, mut progress) = (&errands[..skipped], start.progress.clone());
        before.iter().for_each(|errand| drop(self.locks.apply(&mut progress, errand.entity)));
        let mut state = self.state_at(progress, before.last().map_or(start.reach.from, |last| last.spot.end))?;
        let mut run = Vec::new();
        for errand in errands.iter().skip(skipped + 1) {
            if self.locks.is_useful(&state.progress, errand.entity)
                && self.arrives(&state.progress, &state.reach, &errand.spot)
            {
                state = self.state_after(&state, errand)?;
                run.push(errand);
            }
        }
        Ok(self.arrives(&state.progress, &state.reach, goal).then(|| before.iter().chain(run).cloned().collect()))
    }
}
