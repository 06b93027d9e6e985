//! Proving one move as things stand: against the level, then the blockers, then the traveller's costs.

use glam::Vec3;

use super::Leg;
use super::trip::{Halt, Hop, ProbeScratch, Trip};
use crate::geometry::Move;
use crate::graph::{Edge, End, GateId, Gates, gates_needed};
use crate::probe::{Cause, DECK, Forecast, Spot, Stop};

/// What is known of a move before it is probed.
pub(super) struct Quote {
    pub cost: f32,
    is_near_a_blocker: bool,
}

impl Trip<'_> {
    /// The move between two positions that needs no graph, if they are near enough and only gates may bar it.
    pub fn direct(&mut self, start: End, goal: End) -> Result<Option<Hop>, Halt> {
        let near = start.spot.at.distance(goal.spot.at) <= self.graph.settings().local_limit;
        let allowed =
            start.node.is_none() && goal.node.is_none() && (near || start.spot.move_to(goal.spot) == Some(Move::Fly));
        if allowed { self.connect(start.spot, goal.spot) } else { Ok(None) }
    }

    /// A move off the graph. Jumps are for nodes alone, so only a drop can stand in for a walk.
    pub fn connect(&mut self, from: Spot, to: Spot) -> Result<Option<Hop>, Halt> {
        let Some(by) = from.move_to(to) else { return Ok(None) };
        let may_drop = by == Move::Walk && self.moves.contains(Move::Drop);
        if !self.moves.contains(by) && !may_drop {
            return Ok(None);
        }
        self.spend()?;
        match self.foresee(by, from, to, true) {
            Some(Forecast::Passes) if self.may_be_blocked(from.at, to.at) => {}
            Some(Forecast::Falters) if may_drop => {}
            Some(Forecast::Passes) if self.moves.contains(by) => {
                let cost = self.price(by, from.at, to.at, from.at.distance(to.at) * by.cost_factor(), &[]);
                return Ok(cost.map(|cost| Hop::free(by, cost)));
            }
            Some(_) => return Ok(None),
            None => {}
        }
        match self.prove(by, from, to, true) {
            Ok(hop) if may_drop && self.lacks_a_deck().is_some() => {
                self.spend()?;
                let drop = self.prove(Move::Drop, from, to, true).ok().filter(|drop| self.cost_of(drop).is_some());
                Ok(drop.or(self.moves.contains(by).then_some(hop)))
            }
            Ok(hop) => Ok(self.moves.contains(by).then_some(hop)),
            Err(stop) if stop.cause == Cause::Blocker && by == Move::Walk && self.moves.contains(by) => {
                let ways = self.ways_round(from, to, true);
                Ok(ways.into_iter().min_by_key(|hop| self.cost_of(hop).unwrap_or(f32::INFINITY).to_bits()))
            }
            Err(stop) if may_drop && stop.cause.may_be_a_drop() => {
                self.spend()?;
                Ok(self.prove(Move::Drop, from, to, true).ok())
            }
            Err(_) => Ok(None),
        }
    }

    /// One straight move, which only gates may then bar. Custom collision applies only `off_graph`.
    pub fn prove(&mut self, by: Move, from: Spot, to: Spot, off_graph: bool) -> Result<Hop, Stop> {
        self.clear_the_way(by, from, to, off_graph, self.may_be_blocked(from.at, to.at))?;
        let cost = self.price(by, from.at, to.at, from.at.distance(to.at) * by.cost_factor(), &[]);
        let cause = || if self.is_stale(by, from.at, to.at) { Cause::Stale } else { Cause::Banned };
        let cost = cost.ok_or_else(|| Stop::new(cause(), from.at.midpoint(to.at).as_dvec3()))?;
        Ok(self.proved_hop(by, cost))
    }

    /// What a move would cost, found without a probe. `None` if it is banned, or a blocker stands on it at the height of both its ends.
    pub fn hopeful_price(&self, by: Move, from: Vec3, to: Vec3) -> Option<Quote> {
        let (hull, mut is_near_a_blocker) = (&self.graph.hulls()[self.hull.index()], false);
        let near = if self.heeds_blockers { self.view.blockers_near(self.swept(from, to)) } else { Default::default() };
        for blocker in near.iter().filter(|blocker| self.may_meet(blocker, from, to)) {
            is_near_a_blocker = true;
            if blocker.bounds.max.z > from.z.max(to.z) + hull.step
                && blocker.bounds.min.z < from.z.min(to.z) + hull.step
            {
                return None;
            }
        }
        Some(Quote { cost: self.price(by, from, to, from.distance(to) * by.cost_factor(), &[])?, is_near_a_blocker })
    }

    /// Like [`prove`](Trip::prove), for a move that has been priced.
    pub fn prove_at(&mut self, quote: Quote, by: Move, from: Spot, to: Spot, off_graph: bool) -> Option<Hop> {
        match self.foresee(by, from, to, off_graph) {
            Some(Forecast::Passes) if !quote.is_near_a_blocker => return Some(Hop::free(by, quote.cost)),
            Some(Forecast::Blocked | Forecast::Falters) => return None,
            _ => {}
        }
        self.clear_the_way(by, from, to, off_graph, quote.is_near_a_blocker)
            .ok()
            .map(|()| self.proved_hop(by, quote.cost))
    }

    /// Whether the level allows the move, where that is known without a probe.
    fn foresee(&mut self, by: Move, from: Spot, to: Spot, off_graph: bool) -> Option<Forecast> {
        (by == Move::Walk && (!off_graph || self.is_surveyed_off_graph()))
            .then(|| self.graph.foresee_walk(self.hull, from, to, &mut self.scratch.probe))?
    }

    fn clear_the_way(
        &mut self,
        by: Move,
        from: Spot,
        to: Spot,
        off_graph: bool,
        is_near_a_blocker: bool,
    ) -> Result<(), Stop> {
        self.prober_for(off_graph).attempt(by, from, to)?;
        is_near_a_blocker.then(|| self.blocker_crossed()).flatten().map_or(Ok(()), Err)
    }

    fn proved_hop(&mut self, by: Move, cost: f32) -> Hop {
        let (gates, away) = self.gates_crossed();
        Hop { by, cost, gates, away, link: None, detour: None }
    }

    /// A compiled link as things stand: itself, the ways round what blocks it, or nothing.
    pub fn link_now(&mut self, from: Spot, to: Spot, edge: &Edge) -> Vec<Hop> {
        let detail = self.layer.detail(edge);
        if self.is_blocked(edge.by, from, to, false) {
            return if edge.by == Move::Walk && !detail.bound { self.ways_round(from, to, false) } else { Vec::new() };
        }
        let cost = self.price(edge.by, from.at, to.at, edge.cost, &detail.labels.tags);
        Vec::from_iter(cost.map(|cost| Hop { cost, ..self.link_hop(edge) }))
    }

    /// The same for a pair of nodes that has no link, and may be dormant.
    pub fn pair_now(&mut self, by: Move, from: Spot, to: Spot) -> Vec<Hop> {
        match self.prove(by, from, to, false) {
            Err(stop) if stop.cause == Cause::Blocker && by == Move::Walk => self.ways_round(from, to, false),
            proved => Vec::from_iter(proved),
        }
    }

    /// Whether no gate turns the traveller away from these legs, and no blocker lies on them.
    pub fn allows(&mut self, legs: &[Leg]) -> bool {
        legs.iter().all(|leg| {
            self.tolls(&leg.gates, &leg.away).is_some()
                && !self.is_blocked(leg.by, leg.spots[0], leg.spots[1], !leg.is_link)
        })
    }

    /// False only if no blocker lies on the move.
    pub fn may_be_blocked(&self, from: Vec3, to: Vec3) -> bool {
        self.heeds_blockers
            && self.view.blockers_near(self.swept(from, to)).iter().any(|blocker| self.may_meet(blocker, from, to))
    }

    /// Whether a blocker lies on a move that the level allows, or that the mapper forced.
    pub fn is_blocked(&mut self, by: Move, from: Spot, to: Spot, off_graph: bool) -> bool {
        if !self.may_be_blocked(from.at, to.at) {
            return false;
        }
        let view = self.view.clone();
        let mut prober = self.prober_for(off_graph);
        if !by.is_probed() {
            return [from, to].into_iter().any(|end| prober.overlapped(&view, end).is_some());
        }
        if prober.attempt(by, from, to).is_err() {
            prober.assume(from, to);
        }
        self.blocker_crossed().is_some()
    }

    /// The gates that a move passes, or the first thing to stop it: the level, a gate or a blocker.
    pub fn probe(&mut self, by: Move, from: Spot, to: Spot) -> Result<Gates, Stop> {
        let proved = self.prober().attempt(by, from, to);
        if proved.is_err() && by == Move::Jump {
            return proved.map(|()| Gates::new());
        }
        let (blocker, (gates, away)) = (self.blocker_crossed(), self.gates_crossed());
        let middle = from.at.midpoint(to.at).as_dvec3();
        let no_deck = self.lacks_a_deck().map(|deck| Stop::by(deck, Cause::PlatformAway, middle));
        let in_the_way = away
            .iter()
            .find(|&&deck| self.view.is_open(deck))
            .map(|deck| Stop::by(deck.0 | DECK, Cause::Obstacle, middle));
        let shut = self.scratch.crossings.iter().find(|crossing| !self.admits(GateId(crossing.owner)));
        let stops = shut
            .map(|shut| Stop::by(shut.owner, Cause::Gate, shut.at))
            .into_iter()
            .chain(blocker)
            .chain(no_deck)
            .chain(in_the_way);
        let distance = |stop: &Stop| stop.at.distance(from.at.as_dvec3());
        stops.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(proved.map(|()| gates), Err)
    }

    fn blocker_crossed(&mut self) -> Option<Stop> {
        if !self.heeds_blockers {
            return None;
        }
        let ProbeScratch { probe, crossings, .. } = self.scratch;
        self.graph.prober(self.hull, probe).crossings(&self.view, crossings);
        crossings.first().map(|crossing| Stop::new(Cause::Blocker, crossing.at))
    }

    /// A platform that the last proved move rests on, and that turns the traveller away.
    fn lacks_a_deck(&self) -> Option<u32> {
        self.scratch.probe.deck_needs.there.iter().copied().find(|&deck| !self.admits(GateId(deck)))
    }

    fn gates_crossed(&mut self) -> (Gates, Gates) {
        let ProbeScratch { probe, crossings, .. } = self.scratch;
        self.graph.prober(self.hull, probe).crossings(&self.graph.gate_solids, crossings);
        gates_needed(crossings, &probe.deck_needs)
    }
}
