//! Finds a move between two poses without the graph: straight, round blockers, by a drop or a jump, or out of a ban.

use glam::DVec3;

use super::budget::{Halt, WorkBudget};
use super::cost::Motion;
use super::detour::paths_around_blockers;
use super::hop::{Hop, Step};
use super::tester::{MoveFailure, MoveTester, ProbeMode};
use crate::base::geometry::{Move, heading};
use crate::runtime::graph::Endpoint;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::{Cause, Pose, Segment, Stance, WalkResult};

/// The number of horizontal directions that are tried for an exit from a ban.
const EXIT_HEADINGS: u8 = 16;

/// The direct move between two positions, if they are near enough. Gates may still block it.
pub(super) fn direct_move(
    tester: &mut MoveTester<'_>,
    budget: &mut WorkBudget,
    start: Endpoint,
    goal: Endpoint,
) -> Result<Option<Hop>, Halt> {
    let is_near = start.pose.at.distance(goal.pose.at) <= tester.filter().graph.settings().local_limit;
    if start.node.or(goal.node).is_some() || !is_near && start.pose.move_to(goal.pose) != Some(Move::Fly) {
        return Ok(None);
    }
    let exit = exit_from_ban(tester, start.pose);
    connect_via_exit(tester, budget, start.pose, exit.as_ref(), goal.pose)
}

/// Tries the move that the two stances imply, then a drop, then a jump. A hop that a gate blocks is returned only if
/// there is no other.
pub(super) fn connect(
    tester: &mut MoveTester<'_>,
    budget: &mut WorkBudget,
    from: Pose,
    to: Pose,
) -> Result<Option<Hop>, Halt> {
    let (hop, may_jump) = connect_without_jump(tester, budget, from, to)?;
    if may_jump { or_else_by(tester, budget, Move::Jump, [from, to], hop) } else { Ok(hop) }
}

/// The first part of [`connect`]. It also says whether a jump is still to be tried.
#[inline]
pub(super) fn connect_without_jump(
    tester: &mut MoveTester<'_>,
    budget: &mut WorkBudget,
    from: Pose,
    to: Pose,
) -> Result<(Option<Hop>, bool), Halt> {
    let moves = tester.filter().moves;
    let Some(by) = from.move_to(to).filter(|&by| by == Move::Walk || moves.contains(by)) else {
        return Ok((None, false));
    };
    budget.spend()?;
    let (result, filter) = (tester.test_move_cached(by, from, to, ProbeMode::OffGraph), tester.filter());
    let is_absent =
        |&gate: &GateId| filter.graph.gates()[gate.index()].kind == GateKind::Platform && !filter.admits(gate);
    let (mut hop, may_drop) = match result {
        Ok(hop) if moves.contains(by) && !hop.gates.iter().any(is_absent) => return Ok((Some(hop), false)),
        Ok(hop) => (moves.contains(by).then_some(hop), true),
        Err(MoveFailure::Probed(Cause::Blocker)) if by == Move::Walk && moves.contains(by) => {
            let (detours, _) = paths_around_blockers(tester, from, to, ProbeMode::OffGraph);
            return Ok((tester.filter().cheapest(detours), false));
        }
        Err(MoveFailure::Probed(Cause::Blocker | Cause::Stale) | MoveFailure::Mapped(WalkResult::WalledOff)) => {
            return Ok((None, false));
        }
        Err(MoveFailure::Probed(cause)) => (None, by != Move::Walk || cause.may_be_a_drop()),
        Err(MoveFailure::Mapped(walk)) => (None, walk == WalkResult::Fails),
    };
    if may_drop && moves.contains(Move::Drop) && from.may_drop_to(to) {
        hop = or_else_by(tester, budget, Move::Drop, [from, to], hop)?;
    }
    let is_done = hop.as_ref().is_some_and(|hop| tester.filter().can_pass(hop));
    Ok((hop, !is_done && moves.contains(Move::Jump) && from.may_jump_to(to)))
}

/// Tries a drop or a jump, in place of a hop that a gate blocks or of none.
pub(super) fn or_else_by(
    tester: &mut MoveTester<'_>,
    budget: &mut WorkBudget,
    by: Move,
    [from, to]: [Pose; 2],
    blocked: Option<Hop>,
) -> Result<Option<Hop>, Halt> {
    budget.spend()?;
    Ok(match drop_or_jump(tester, by, from, to, ProbeMode::OffGraph).filter(|hop| tester.filter().allows_hop(hop)) {
        Some(hop) if tester.filter().can_pass(&hop) => Some(hop),
        hop => blocked.or(hop),
    })
}

/// Like [`connect`], for a start that may be in a ban. The move then goes through `exit`, unless the straight move is
/// cheaper and leaves the ban as soon.
pub(super) fn connect_via_exit(
    tester: &mut MoveTester<'_>,
    budget: &mut WorkBudget,
    from: Pose,
    exit: Option<&Step>,
    to: Pose,
) -> Result<Option<Hop>, Halt> {
    let Some(exit) = exit else { return connect(tester, budget, from, to) };
    let via_exit = connect(tester, budget, exit.to.pose, to)?
        .map(|hop| Hop::compound(hop.by, Step::to_pose(to, hop).appended_to(vec![exit.clone()])));
    let leaves_as_soon = |hop: &Hop| hop.cost - Motion::new(hop.by, from, to).base_cost <= exit.hop.cost;
    let straight = if tester.costs.is_in_ban(to) { None } else { connect(tester, budget, from, to)? };
    Ok(tester.filter().cheapest(straight.filter(leaves_as_soon).into_iter().chain(via_exit)))
}

/// A drop or a jump between two poses, with any moves to its take-off and from its landing.
pub(super) fn drop_or_jump(
    tester: &mut MoveTester<'_>,
    by: Move,
    from: Pose,
    to: Pose,
    mode: ProbeMode,
) -> Option<Hop> {
    if from.may_move_straight(to)
        && let Ok(hop) = tester.test_move(Motion::new(by, from, to), mode)
    {
        return Some(hop);
    }
    let segments = tester.avoiding_bans(from, mode, |prober| prober.split(by, from, to, None)).ok()?;
    let mut steps = Vec::new();
    for Segment { by, from, to, cost } in segments {
        let hop = tester.test_move(Motion { base_cost: cost, ..Motion::new(by, from, to) }, mode).ok()?;
        steps.push(Step::to_pose(to, hop));
    }
    Some(Hop::compound(by, steps))
}

/// The shortest straight move out of the ban that a pose is in. `None` if it is in no ban, or cannot get out.
pub(super) fn exit_from_ban(tester: &mut MoveTester<'_>, from: Pose) -> Option<Step> {
    let by = from.move_to(from).filter(|&by| by != Move::Climb && tester.filter().moves.contains(by))?;
    if !tester.costs.is_in_ban(from) {
        return None;
    }
    let (level, lift) = (&tester.filter().graph.level, tester.costs.lift(from));
    let (tolerance, range) = (level.tolerance(), f64::from(level.settings().link_range));
    let stance = if by == Move::Walk { Stance::Standing } else { from.stance };
    let horizontal = (0..EXIT_HEADINGS).map(|turn| heading(360.0 * f64::from(turn) / f64::from(EXIT_HEADINGS)));
    let vertical = [DVec3::Z, DVec3::NEG_Z].into_iter().filter(|_| stance.is_floating());
    let mut exits = Vec::new();
    for direction in horizontal.map(|direction| direction.extend(0.0)).chain(vertical) {
        // Only the path is needed, so the probe may fail.
        let far = Pose { at: from.at + (direction * range).as_vec3(), stance };
        tester.with_open_platforms(|prober| prober.attempt(by, from, far).is_ok());
        let pieces = tester.costs.pieces(&tester.scratch.probe.feet(), lift);
        let mut clear = pieces.iter().filter(|piece| piece.is_clear(tolerance));
        if let Some(piece) = clear.find(|piece| (piece.to - piece.from).dot(direction) > tolerance.rounding()) {
            let beyond = ((piece.to - piece.from) / 2.0).clamp_length_max(tolerance.inch);
            exits.push(Pose { at: (piece.from + beyond + lift).as_vec3(), stance });
        }
    }
    exits.sort_by(|a, b| a.at.distance(from.at).total_cmp(&b.at.distance(from.at)));
    exits.into_iter().find_map(|pose| {
        let hop = tester.test_move(Motion::new(by, from, pose), ProbeMode::OffGraph).ok()?;
        tester.filter().can_pass(&hop).then(|| Step::to_pose(pose, hop))
    })
}
