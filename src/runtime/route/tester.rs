//! Proving one move as things stand: against the level, then the blockers, then the traveller's costs.

use glam::Vec3;

use super::Leg;
use super::cost::Motion;
use super::trip::{Halt, Hop, ProbeScratch, Probing, Trip};
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, Endpoint, Gates, gates_needed};
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::{Cause, DECK, Pose, ProbeFailure, WalkResult};

/// Why a move fails, as far as that is known.
pub(crate) enum Refused {
    By(Cause),
    Foreseen(WalkResult),
}

impl Trip<'_> {
    /// The move between two positions that needs no graph, if they are near enough and only gates may bar it.
    pub fn direct(&mut self, start: Endpoint, goal: Endpoint) -> Result<Option<Hop>, Halt> {
        let near = start.pose.at.distance(goal.pose.at) <= self.graph.settings().local_limit;
        let allowed =
            start.node.is_none() && goal.node.is_none() && (near || start.pose.move_to(goal.pose) == Some(Move::Fly));
        if !allowed {
            return Ok(None);
        }
        match self.way_out_of_ban(start.pose) {
            Some(exit) => self.connect_leaving(start.pose, &exit, goal.pose),
            None => self.connect(start.pose, goal.pose),
        }
    }

    /// A move off the graph: the one that the two spots call for or else a drop, or else a jump. One that a gate bars
    /// is given only if there is no other.
    pub fn connect(&mut self, from: Pose, to: Pose) -> Result<Option<Hop>, Halt> {
        let Some(by) = from.move_to(to).filter(|&by| by == Move::Walk || self.moves.contains(by)) else {
            return Ok(None);
        };
        self.spend()?;
        let (mut barred, may_drop) = match self.prove_quickly(by, from, to, Probing::OffGraph) {
            Ok(hop) if self.moves.contains(by) && !self.needs_absent_platform(&hop) => return Ok(Some(hop)),
            Ok(hop) => (self.moves.contains(by).then_some(hop), true),
            Err(Refused::By(Cause::Blocker)) if by == Move::Walk && self.moves.contains(by) => {
                let ways = self.paths_around_blockers(from, to, Probing::OffGraph);
                return Ok(ways.into_iter().min_by_key(|hop| self.cost_of(hop).unwrap_or(f32::INFINITY).to_bits()));
            }
            Err(Refused::By(Cause::Blocker | Cause::Stale)) => return Ok(None),
            Err(Refused::By(cause)) => (None, by != Move::Walk || cause.may_be_a_drop()),
            Err(Refused::Foreseen(result)) => (None, result == WalkResult::LedgeOrSlope),
        };
        for (by, is_possible) in [(Move::Drop, may_drop && from.may_drop_to(to)), (Move::Jump, from.may_jump_to(to))] {
            if is_possible && self.moves.contains(by) {
                self.spend()?;
                match self.drop_or_jump(by, from, to, Probing::OffGraph).filter(|hop| self.may_make(hop)) {
                    Some(hop) if self.cost_of(&hop).is_some() => return Ok(Some(hop)),
                    hop => barred = barred.or(hop),
                }
            }
        }
        Ok(barred)
    }

    /// One straight move, which only gates may then bar.
    pub fn prove(&mut self, by: Move, from: Pose, to: Pose, probing: Probing) -> Result<Hop, ProbeFailure> {
        self.prove_motion(Motion::new(by, from, to), probing)
    }

    pub fn prove_motion(&mut self, motion: Motion<'_>, probing: Probing) -> Result<Hop, ProbeFailure> {
        let Motion { by, from, to, .. } = motion;
        if by == Move::Jump {
            self.over_bans(from, probing, |prober| prober.attempt(by, from, to))?;
        } else {
            self.prober_for(probing).attempt(by, from, to)?;
        }
        if let Some(failure) = self.may_be_blocked(from.at, to.at).then(|| self.blocker_crossed()).flatten() {
            return Err(failure);
        }
        let (cost, (gates, away)) = (self.price_proved(motion)?, self.gates_crossed());
        Ok(Hop { gates, away, apex: self.prober().apex(), ..Hop::free(by, cost) })
    }

    /// Like [`prove`](Trip::prove), with no probe where the survey has the answer and the path does not matter.
    pub fn prove_quickly(&mut self, by: Move, from: Pose, to: Pose, probing: Probing) -> Result<Hop, Refused> {
        let is_surveyed = by == Move::Walk && self.is_surveyed(probing);
        match is_surveyed.then(|| self.graph.level.cached_walk(self.hull, from, to, &mut self.scratch.probe)).flatten()
        {
            Some(WalkResult::Passes) if !self.may_be_blocked(from.at, to.at) && !self.needs_path(from.at, to.at) => {
                self.price_in_the_open(Motion::new(by, from, to)).map(|cost| Hop::free(by, cost))
            }
            Some(result @ (WalkResult::Blocked | WalkResult::LedgeOrSlope)) => return Err(Refused::Foreseen(result)),
            _ => self.prove(by, from, to, probing),
        }
        .map_err(|failure| Refused::By(failure.cause))
    }

    /// Whether a blocker stands on a move at the height of both its ends, so that a probe would be wasted.
    pub fn is_surely_blocked(&self, from: Vec3, to: Vec3) -> bool {
        let step = self.graph.level.hull(self.hull).step;
        self.heeds_blockers
            && self.view.blockers_near(self.swept(from, to)).iter().any(|blocker| {
                blocker.bounds.max.z > from.z.max(to.z) + step
                    && blocker.bounds.min.z < from.z.min(to.z) + step
                    && self.may_meet(blocker, from, to)
            })
    }

    /// A compiled link as things stand: itself, the ways past what stops it, or nothing.
    pub fn link_now(&mut self, from: Pose, to: Pose, edge: &Edge) -> Vec<Hop> {
        match self.reprice(self.link_hop(edge), from, to, &self.hull_links.attributes(edge).labels.tags) {
            Ok(hop) => vec![hop],
            Err(_) if self.hull_links.attributes(edge).is_overridden => Vec::new(),
            Err(cause) => self.ways_past(cause, edge.by, from, to),
        }
    }

    /// The same for a pair of nodes that has no link of that move, and may be dormant.
    pub fn pair_now(&mut self, by: Move, from: Pose, to: Pose, may_jump: bool) -> Vec<Hop> {
        match self.prove_quickly(by, from, to, Probing::Link) {
            Ok(hop) => vec![hop],
            Err(Refused::By(cause @ (Cause::Blocker | Cause::Banned | Cause::Stale))) => {
                self.ways_past(cause, by, from, to)
            }
            // The compiler seeks no take-off where other links serve.
            Err(_) if may_jump => Vec::from_iter(self.jump_between_nodes(from, to)),
            Err(_) => Vec::new(),
        }
    }

    fn jump_between_nodes(&mut self, from: Pose, to: Pose) -> Option<Hop> {
        let can_jump = self.graph.level.hull(self.hull).moves.contains(Move::Jump) && from.may_jump_to(to);
        can_jump.then(|| self.drop_or_jump(Move::Jump, from, to, Probing::Link))?
    }

    /// Walks round the blockers that stop a move between two nodes, or a jump over the ban that does.
    fn ways_past(&mut self, cause: Cause, by: Move, from: Pose, to: Pose) -> Vec<Hop> {
        match cause {
            Cause::Blocker if by == Move::Walk => self.paths_around_blockers(from, to, Probing::Link),
            Cause::Banned => Vec::from_iter(self.jump_between_nodes(from, to)),
            _ => Vec::new(),
        }
    }

    /// A link's hop at today's cost, unless a blocker or a ban stops one of its moves.
    fn reprice(&mut self, hop: Hop, mut from: Pose, to: Pose, tags: &[String]) -> Result<Hop, Cause> {
        if let Some(mut steps) = hop.steps.as_deref().map(<[_]>::to_vec) {
            for step in &mut steps {
                step.hop = self.reprice(step.hop.clone(), from, step.to.pose, tags)?;
                from = step.to.pose;
            }
            return Ok(Hop { link: hop.link, ..Hop::of_steps(hop.by, steps) });
        }
        let motion = Motion { by: hop.by, from, to, base: hop.cost, tags, apex: hop.apex };
        if self.is_blocked(motion, Probing::Link) {
            return Err(Cause::Blocker);
        }
        Ok(Hop { cost: self.price(motion, Probing::Link).map_err(|failure| failure.cause)?, ..hop })
    }

    /// Whether no gate turns the traveller away from these legs, and no blocker lies on them.
    pub fn allows(&mut self, legs: &[Leg]) -> bool {
        legs.iter().all(|leg| {
            let motion = Motion { apex: leg.apex, ..Motion::new(leg.by, leg.poses[0], leg.poses[1]) };
            self.gate_costs(&leg.gates, &leg.away).is_some() && !self.is_blocked(motion, leg.probing())
        })
    }

    /// False only if no blocker lies on the move.
    pub fn may_be_blocked(&self, from: Vec3, to: Vec3) -> bool {
        self.heeds_blockers
            && self.view.blockers_near(self.swept(from, to)).iter().any(|blocker| self.may_meet(blocker, from, to))
    }

    /// Whether a blocker lies on a move that the level allows, or that the mapper forced.
    fn is_blocked(&mut self, Motion { by, from, to, apex, .. }: Motion<'_>, probing: Probing) -> bool {
        if !self.may_be_blocked(from.at, to.at) {
            return false;
        }
        let view = self.view.clone();
        let mut prober = self.prober_for(probing);
        if !by.is_probed() {
            return [from, to].into_iter().any(|end| prober.overlapped(&view, end).is_some());
        }
        prober.retrace(by, from, to, apex);
        self.blocker_crossed().is_some()
    }

    fn needs_absent_platform(&self, hop: &Hop) -> bool {
        hop.gates.iter().any(|&gate| self.graph.gates()[gate.index()].kind == GateKind::Platform && !self.admits(gate))
    }

    /// The gates that a move passes, or the first thing to stop it: the level, a gate or a blocker.
    pub fn probe(&mut self, by: Move, from: Pose, to: Pose) -> Result<Gates, ProbeFailure> {
        let proved = self.prober().attempt(by, from, to);
        if proved.is_err() && by == Move::Jump {
            return proved.map(|()| Gates::new());
        }
        let (blocker, (gates, away)) = (self.blocker_crossed(), self.gates_crossed());
        let middle = from.at.midpoint(to.at).as_dvec3();
        let no_deck = self.lacks_a_deck().map(|deck| ProbeFailure::by(deck, Cause::PlatformAway, middle));
        let in_the_way = away
            .iter()
            .find(|&&deck| self.view.is_open(deck))
            .map(|deck| ProbeFailure::by(deck.0 | DECK, Cause::Obstacle, middle));
        let shut = self.scratch.crossings.iter().find(|crossing| !self.admits(GateId(crossing.owner)));
        let failures = shut
            .map(|shut| ProbeFailure::by(shut.owner, Cause::Gate, shut.at))
            .into_iter()
            .chain(blocker)
            .chain(no_deck)
            .chain(in_the_way);
        let distance = |failure: &ProbeFailure| failure.at.distance(from.at.as_dvec3());
        failures.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(proved.map(|()| gates), Err)
    }

    fn blocker_crossed(&mut self) -> Option<ProbeFailure> {
        if !self.heeds_blockers {
            return None;
        }
        let ProbeScratch { probe, crossings, .. } = self.scratch;
        self.graph.level.prober(self.hull, probe).crossings(&self.view, crossings);
        crossings.first().map(|crossing| ProbeFailure::new(Cause::Blocker, crossing.at))
    }

    /// A platform that the last proved move rests on, and that turns the traveller away.
    fn lacks_a_deck(&self) -> Option<u32> {
        self.scratch.probe.required_platforms.there.iter().copied().find(|&deck| !self.admits(GateId(deck)))
    }

    fn gates_crossed(&mut self) -> (Gates, Gates) {
        let ProbeScratch { probe, crossings, .. } = self.scratch;
        self.graph.level.prober(self.hull, probe).crossings(&self.graph.level.gate_solids, crossings);
        gates_needed(crossings, &probe.required_platforms)
    }
}
