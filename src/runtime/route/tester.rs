//! Tests one straight move in the current world: against the level, then the blockers, then the traveller's costs.

use super::cost::{CostModel, Motion};
use super::filter::QueryFilter;
use super::hop::{BufferPool, Hop, Step};
use super::{Collision, Leg, RequestError, Route, Traveller};
use crate::base::collision::Solids;
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, Gates, LinkAttributes, gates_needed};
use crate::runtime::level::GateId;
use crate::runtime::probe::{
    Cause, DECK, GateCrossing, HullParams, Pose, ProbeFailure, Prober, Scratch, Stance, WalkResult,
};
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

impl ProbeMode {
    /// The collision that a link's path follows.
    pub fn of_link(link: &LinkAttributes) -> ProbeMode {
        if link.is_added { ProbeMode::Shortcut } else { ProbeMode::Link }
    }
}

/// Why a move failed, according to a probe or to the floor map.
pub(crate) enum MoveFailure {
    Probed(Cause),
    Mapped(WalkResult),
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

    /// Whether the floor map applies. It covers only the compiled level and the solid hull.
    #[inline]
    pub fn uses_floor_map(&self, mode: ProbeMode) -> bool {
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

    /// Like `test_move`, but skips the probe if the floor map has the answer.
    #[inline]
    pub fn test_move_cached(&mut self, by: Move, from: Pose, to: Pose, mode: ProbeMode) -> Result<Hop, MoveFailure> {
        let (filter, is_mapped) = (&self.costs.filter, by == Move::Walk && self.uses_floor_map(mode));
        let known = match is_mapped.then(|| filter.graph.level.cached_walk(filter.hull_id, from, to)).flatten() {
            Some(WalkResult::Passes(heights)) => self.clear_walk(from, to, heights),
            Some(failure) => return Err(MoveFailure::Mapped(failure)),
            None => None,
        };
        let hop =
            known.unwrap_or_else(|| self.test_move(Motion::new(by, from, to), mode).map_err(|failure| failure.cause));
        hop.map_err(MoveFailure::Probed)
    }

    /// A walk, a flight or a swim between two poses off the graph, if nothing is in its way.
    pub fn straight_leg(&mut self, from: Pose, to: Pose) -> Option<Leg> {
        let by = from.move_to(to).filter(|by| *by != Move::Climb && self.filter().moves.contains(*by))?;
        let hop =
            self.test_move_cached(by, from, to, ProbeMode::OffGraph).ok().filter(|hop| self.filter().can_pass(hop))?;
        let start = Endpoint { node: None, pose: from };
        Route::new(self.filter(), &mut BufferPool::default(), start, &[Step::to_pose(to, hop)]).legs.pop()
    }

    /// Returns false only if the walk fails. It asks the sectors of the ends that are nodes.
    #[inline]
    pub fn may_walk(&self, from: Endpoint, to: Endpoint, mode: ProbeMode) -> bool {
        let QueryFilter { graph, hull_id, .. } = *self.filter();
        let Some(map) = graph.level.floor_map(hull_id).filter(|_| self.uses_floor_map(mode)) else { return true };
        let is_hidden = |end: Endpoint, other: Pose| {
            other.stance == Stance::Standing
                && end.node.is_some_and(|node| !map.may_join(node.index(), end.pose.at, other.at))
        };
        !(is_hidden(from, to.pose) || is_hidden(to, from.pose)) || graph.level.is_near_deck(hull_id, from.pose, to.pose)
    }

    /// Tests a walk that the level allows, with the feet between two heights. `None` if it needs the exact path.
    fn clear_walk(&mut self, from: Pose, to: Pose, heights: [f32; 2]) -> Option<Result<Hop, Cause>> {
        let (costs, crossings) = (&self.costs, &mut self.scratch.crossings);
        let (filter, level, motion) = (&costs.filter, &costs.filter.graph.level, Motion::new(Move::Walk, from, to));
        let cross = |solids: &dyn Solids, found: &mut Vec<GateCrossing>| {
            level.floor_map(filter.hull_id)?.crossings(solids, [from.at, to.at], heights, found).then_some(())
        };
        if filter.heeds_blockers {
            cross(&filter.view, crossings)?;
            if !crossings.is_empty() {
                return Some(Err(Cause::Blocker));
            }
        }
        let cost = match costs.needs_path(from.at, to.at) {
            false => costs.flat_cost(motion),
            true if heights[0] == heights[1] => costs.cost_along(motion, &[from.at.as_dvec3(), to.at.as_dvec3()]),
            true => return None,
        };
        let mut gates = Gates::new();
        if level.gate_solids.len() > 0 {
            cross(&level.gate_solids, crossings)?;
            gates.extend(crossings.iter().map(|crossing| GateId(crossing.owner)));
        }
        Some(cost.map(|cost| Hop { gates, ..Hop::simple(Move::Walk, cost) }).map_err(|failure| failure.cause))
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
        if !by.is_probed() && by != Move::Launch {
            return [from, to].into_iter().any(|end| prober.overlapped(&view, end).is_some());
        }
        prober.retrace(by, from, to, apex);
        self.blocker_crossed().is_some()
    }

    /// Whether no gate, no blocker and no edit of the graph stops the traveller on these legs.
    pub fn can_travel(&mut self, legs: &[Leg]) -> bool {
        legs.iter().all(|leg| {
            !self.is_cut_by_an_edit(leg)
                && self.filter().gate_costs(&leg.gates, &leg.away).is_some()
                && !self.is_blocked(leg.motion(), leg.probe_mode())
                && !self.sets_off_a_trigger(leg)
        })
    }

    pub fn is_cut_by_an_edit(&mut self, leg: &Leg) -> bool {
        !leg.is_in(self.filter().links) || self.has_lost_its_floor(leg)
    }

    /// Whether a walk needed a floor that the game has since taken from its own collision. Smoothing drops the nodes of
    /// a built bridge, so the leg does not show that they were removed.
    fn has_lost_its_floor(&mut self, leg: &Leg) -> bool {
        let QueryFilter { graph, ref view, .. } = *self.filter();
        let may_have = graph.edits.is_some() && view.world.game_collision.is_some();
        let [from, to] = leg.poses;
        let mut fails = |mode| self.prober_for(mode).attempt(Move::Walk, from, to).is_err();
        may_have
            && leg.by == Move::Walk
            && leg.probe_mode() == ProbeMode::OffGraph
            && fails(ProbeMode::OffGraph)
            && fails(ProbeMode::Link)
    }

    /// Whether a leg touches a teleporter or a pad that has been switched on since the leg was found.
    pub fn sets_off_a_trigger(&mut self, leg: &Leg) -> bool {
        !self.filter().live_triggers.is_empty()
            && self.cost(leg.motion(), leg.probe_mode()).is_err_and(|failure| failure.cause == Cause::Banned)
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
