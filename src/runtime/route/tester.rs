//! Tests one straight move in the current world: against the level, then the blockers, then the traveller's costs.

use super::cost::{CostModel, Motion};
use super::filter::QueryFilter;
use super::hop::Hop;
use super::{Collision, Leg, RequestError, Traveller};
use crate::base::geometry::Move;
use crate::runtime::graph::{Gates, gates_needed};
use crate::runtime::level::GateId;
use crate::runtime::probe::{Cause, DECK, GateCrossing, HullParams, Pose, ProbeFailure, Prober, Scratch, WalkResult};
use crate::runtime::world::World;

/// Selects the collision that a move is probed against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ProbeMode {
    /// The compiled level.
    Link,
    /// The game's own collision if it has any, or else the compiled level.
    Shortcut,
    /// As `Shortcut`, but under [`Collision::Custom`] only floors count.
    OffGraph,
}

/// Why a move failed, according to a probe or to the survey.
pub(crate) enum MoveFailure {
    Probed(Cause),
    Surveyed(WalkResult),
}

#[derive(Default)]
pub(crate) struct TesterScratch {
    pub probe: Scratch,
    crossings: Vec<GateCrossing>,
}

/// Runs moveprobes for one traveller in one world.
pub(crate) struct MoveTester<'a> {
    pub costs: CostModel<'a>,
    /// The hull's parameters with walls ignored. Set only under [`Collision::Custom`].
    ghost: Option<HullParams>,
    pub scratch: &'a mut TesterScratch,
}

impl<'a> MoveTester<'a> {
    pub fn new(
        world: &'a World,
        traveller: &'a Traveller,
        scratch: &'a mut TesterScratch,
    ) -> Result<MoveTester<'a>, RequestError> {
        let costs = CostModel::new(QueryFilter::new(world, traveller)?)?;
        let ghost = || world.graph().level.params_of(costs.filter.hull).ignoring_walls();
        Ok(MoveTester { ghost: (traveller.collision == Collision::Custom).then(ghost), costs, scratch })
    }

    #[inline]
    pub fn filter(&self) -> &QueryFilter<'a> {
        &self.costs.filter
    }

    /// The prober for a move off the graph.
    pub fn prober(&mut self) -> Prober<'_> {
        self.prober_for(ProbeMode::OffGraph)
    }

    pub fn prober_for(&mut self, mode: ProbeMode) -> Prober<'_> {
        let filter = &self.costs.filter;
        let compiled = filter.graph.level.prober(filter.hull_id, &mut self.scratch.probe);
        let own = filter.view.world.game_collision.as_ref().filter(|_| mode != ProbeMode::Link);
        let ghost = self.ghost.as_ref().filter(|_| mode == ProbeMode::OffGraph);
        Prober { level: own.map_or(compiled.level, |own| own), params: ghost.unwrap_or(compiled.params), ..compiled }
    }

    /// Probes the level with the decks of the platforms that are open now.
    pub fn with_open_platforms<T>(&mut self, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let view = self.filter().view.clone();
        self.prober().with_platforms(&|platform| view.is_open(GateId(platform)), work)
    }

    /// Probes with jumps that keep the feet out of banned areas, unless `from` is in a ban.
    pub fn avoiding_bans<T>(&mut self, from: Pose, mode: ProbeMode, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let (bans, areas) = (self.costs.bans(), self.filter().graph.level.areas_of(self.filter().hull_id));
        let applies = areas.solids.len() > 0 && !self.costs.is_in_ban(from);
        work(&mut Prober { bans: applies.then_some(&bans), ..self.prober_for(mode) })
    }

    /// Whether the survey applies. It covers only the compiled level and the solid hull.
    #[inline]
    pub fn is_surveyed(&self, mode: ProbeMode) -> bool {
        mode == ProbeMode::Link
            || self.filter().view.world.game_collision.is_none()
                && (mode == ProbeMode::Shortcut || self.ghost.is_none())
    }

    /// Probes a move. The hop lists the gates that it passes, which may still block it.
    pub fn test_move(&mut self, motion: Motion<'_>, mode: ProbeMode) -> Result<Hop, ProbeFailure> {
        let Motion { by, from, to, .. } = motion;
        if by == Move::Jump {
            self.avoiding_bans(from, mode, |prober| prober.attempt(by, from, to))?;
        } else {
            self.prober_for(mode).attempt(by, from, to)?;
        }
        if self.filter().may_be_blocked(from.at, to.at)
            && let Some(failure) = self.blocker_crossed()
        {
            return Err(failure);
        }
        let cost = if self.costs.needs_path(from.at, to.at) {
            self.costs.cost_along(motion, &self.scratch.probe.feet())?
        } else {
            self.costs.flat_cost(motion)?
        };
        let (gates, away) = self.gates_crossed();
        Ok(Hop { gates, away, apex: self.prober().apex(), ..Hop::simple(by, cost) })
    }

    /// Like `test_move`, but skips the probe if the survey has the answer and the path does not affect the cost.
    pub fn test_move_cached(&mut self, by: Move, from: Pose, to: Pose, mode: ProbeMode) -> Result<Hop, MoveFailure> {
        let (costs, filter, is_surveyed) =
            (&self.costs, &self.costs.filter, by == Move::Walk && self.is_surveyed(mode));
        let cached =
            is_surveyed.then(|| filter.graph.level.cached_walk(filter.hull_id, from, to, &mut self.scratch.probe));
        let hop = match cached.flatten() {
            Some(WalkResult::Passes) if !filter.may_be_blocked(from.at, to.at) && !costs.needs_path(from.at, to.at) => {
                costs.flat_cost(Motion::new(by, from, to)).map(|cost| Hop::simple(by, cost))
            }
            Some(walk @ (WalkResult::Blocked | WalkResult::LedgeOrSlope)) => return Err(MoveFailure::Surveyed(walk)),
            _ => self.test_move(Motion::new(by, from, to), mode),
        };
        hop.map_err(|failure| MoveFailure::Probed(failure.cause))
    }

    /// The cost of a move that the level allows or the mapper forced. It is probed again if its path affects the cost.
    pub fn cost(&mut self, motion: Motion<'_>, mode: ProbeMode) -> Result<f32, ProbeFailure> {
        if !self.costs.needs_path(motion.from.at, motion.to.at) {
            return self.costs.flat_cost(motion);
        }
        self.prober_for(mode).retrace(motion.by, motion.from, motion.to, motion.apex);
        self.costs.cost_along(motion, &self.scratch.probe.feet())
    }

    /// Whether a blocker lies on a move that the level allows or the mapper forced.
    pub fn is_blocked(&mut self, Motion { by, from, to, apex, .. }: Motion<'_>, mode: ProbeMode) -> bool {
        if !self.filter().may_be_blocked(from.at, to.at) {
            return false;
        }
        let view = self.filter().view.clone();
        let mut prober = self.prober_for(mode);
        if !by.is_probed() {
            return [from, to].into_iter().any(|end| prober.overlapped(&view, end).is_some());
        }
        prober.retrace(by, from, to, apex);
        self.blocker_crossed().is_some()
    }

    /// Whether no gate and no blocker stops the traveller on these legs.
    pub fn can_travel(&mut self, legs: &[Leg]) -> bool {
        legs.iter().all(|leg| {
            self.filter().gate_costs(&leg.gates, &leg.away).is_some()
                && !self.is_blocked(leg.motion(), leg.probe_mode())
        })
    }

    /// Returns the gates that a move passes, or the nearest thing that stops it: the level, a gate or a blocker.
    pub fn probe(&mut self, by: Move, from: Pose, to: Pose) -> Result<Gates, ProbeFailure> {
        let attempt = self.prober().attempt(by, from, to);
        if let (Err(failure), Move::Jump) = (attempt, by) {
            return Err(failure);
        }
        let (blocker, (gates, away)) = (self.blocker_crossed(), self.gates_crossed());
        let (filter, middle) = (self.filter(), from.at.midpoint(to.at).as_dvec3());
        let shut = self.scratch.crossings.iter().find(|crossing| !filter.admits(GateId(crossing.owner)));
        let missing = self.scratch.probe.required_platforms.present.iter().find(|&&deck| !filter.admits(GateId(deck)));
        let in_the_way = away.iter().find(|&&deck| filter.view.is_open(deck));
        let failures = [
            shut.map(|shut| ProbeFailure::by(shut.owner, Cause::Gate, shut.at)),
            blocker,
            missing.map(|&deck| ProbeFailure::by(deck, Cause::PlatformAway, middle)),
            in_the_way.map(|deck| ProbeFailure::by(deck.0 | DECK, Cause::Obstacle, middle)),
        ];
        let distance = |failure: &ProbeFailure| failure.at.distance(from.at.as_dvec3());
        let nearest = failures.into_iter().flatten().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(attempt.map(|()| gates), Err)
    }

    /// The first blocker on the path of the last probe.
    fn blocker_crossed(&mut self) -> Option<ProbeFailure> {
        let (filter, TesterScratch { probe, crossings }) = (&self.costs.filter, &mut *self.scratch);
        if !filter.heeds_blockers {
            return None;
        }
        filter.graph.level.prober(filter.hull_id, probe).crossings(&filter.view, crossings);
        crossings.first().map(|crossing| ProbeFailure::new(Cause::Blocker, crossing.at))
    }

    /// The gates that the last probe passed, and the platforms that must be shut for it.
    fn gates_crossed(&mut self) -> (Gates, Gates) {
        let (filter, TesterScratch { probe, crossings }) = (&self.costs.filter, &mut *self.scratch);
        filter.graph.level.prober(filter.hull_id, probe).crossings(&filter.graph.level.gate_solids, crossings);
        gates_needed(crossings, &probe.required_platforms)
    }
}
