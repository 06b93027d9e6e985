//! Computes a node's links under the current blockers and costs.
//!
//! A compiled link gets a new cost, a detour, or is dropped. A dormant pair is tested again if something may affect
//! the links that replaced it.

use super::connect::drop_or_jump;
use super::cost::{CostModel, Motion};
use super::detour::paths_around_blockers;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::modifiers::Modifiers;
use super::tester::{MoveFailure, MoveTester, ProbeMode};
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, Endpoint, MAX_PRUNE_RATIO, NodeId};
use crate::runtime::probe::{Cause, Pose};

/// A lower bound on a cost is scaled by this, to allow for rounding errors.
const ROUNDING: f32 = 0.9999;

/// The far end of a pair of nodes that may have links.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub to: NodeId,
    /// A lower bound on the cost of its links.
    pub min_cost: f32,
    /// Whether the pair is dormant, and a modifier may affect the links that replaced its move.
    wakes: bool,
    /// The same, for a jump.
    may_jump: bool,
}

/// Replaces `pairs` with the node's linked pairs, and those of its dormant pairs that the modifiers may wake.
pub(super) fn list_pairs(costs: &CostModel<'_>, modifiers: &Modifiers, node: NodeId, pairs: &mut Vec<Pair>) {
    let QueryFilter { graph, hull, hull_id, links, .. } = costs.filter;
    pairs.clear();
    let Some(from) = graph.endpoint(node, hull_id) else { return };
    let near_factor = costs.min_factor_near(from.pose.at);
    for edge in links.edges_from(node) {
        let Some(to) = graph.pose(edge.to, hull_id) else { continue };
        let length = from.pose.at.distance(to.at);
        let factor = if links.attributes(edge).is_overridden {
            costs.min_factor_within(from.pose.at, f32::INFINITY)
        } else {
            near_factor
        };
        pairs.push(Pair {
            to: edge.to,
            min_cost: edge.cost.min(length) * factor * ROUNDING,
            wakes: false,
            may_jump: false,
        });
    }
    if graph.settings().prune && !modifiers.is_empty() {
        let flies = hull.moves.contains(Move::Fly);
        for Endpoint { node: to, pose } in graph.nodes.in_link_range(&graph.level, from, hull_id, &links.poses, flies) {
            let Some((to, by)) = to.zip(from.pose.move_to(pose)) else { continue };
            let is_linked = |by| links.edges_from(node).iter().any(|edge| (edge.to, edge.by) == (to, by));
            if to == node || !hull.moves.contains(by) || is_linked(by) || links.override_of(node, to).is_some() {
                continue;
            }
            let is_affected = |ratio: f32| modifiers.may_touch_path(&costs.filter, from.pose.at, pose.at, ratio);
            let may_jump =
                hull.moves.contains(Move::Jump) && !is_linked(Move::Jump) && is_affected(Move::Jump.cost_factor());
            let (wakes, min_cost) =
                (is_affected(MAX_PRUNE_RATIO), from.pose.at.distance(pose.at) * near_factor * ROUNDING);
            pairs.extend((wakes || may_jump).then_some(Pair { to, min_cost, wakes, may_jump }));
        }
    }
    // The links to one node are tested together, so that their order does not depend on which search came first.
    pairs.sort_unstable_by_key(|pair| pair.to);
    pairs.dedup_by(|other, kept| {
        if other.to == kept.to {
            kept.min_cost = kept.min_cost.min(other.min_cost);
            (kept.wakes, kept.may_jump) = (kept.wakes | other.wakes, kept.may_jump | other.may_jump);
        }
        other.to == kept.to
    });
}

/// Calls `found` with each link from the node to the pair's end. The traveller's moves and the gates are not checked.
pub(super) fn test_pair(tester: &mut MoveTester<'_>, node: NodeId, pair: Pair, mut found: impl FnMut(Hop)) {
    let (links, Pair { wakes, may_jump, .. }) = (tester.filter().links, pair);
    let (Some(from), Some(to)) = (links.poses[node.index()], links.poses[pair.to.index()]) else { return };
    for edge in links.edges_from(node).iter().filter(|edge| edge.to == pair.to) {
        let attributes = links.attributes(edge);
        match update_cost(tester, Hop::from_link(links, edge), from, to, &attributes.labels.tags) {
            Ok(hop) => found(hop),
            Err(_) if attributes.is_overridden => {}
            Err(cause) => bypasses(tester, cause, edge.by, from, to).into_iter().for_each(&mut found),
        }
    }
    let Some(by) = from.move_to(to).filter(|_| wakes || may_jump) else { return };
    if is_still_redundant(tester, [node, pair.to], Motion::new(by, from, to)) {
        return;
    }
    let hops = match tester.test_move_cached(by, from, to, ProbeMode::Link) {
        Ok(hop) => vec![hop],
        Err(MoveFailure::Probed(cause @ (Cause::Blocker | Cause::Banned | Cause::Stale))) => {
            bypasses(tester, cause, by, from, to)
        }
        // The compiler does not look for a jump where other links connect the pair.
        Err(_) if may_jump => Vec::from_iter(jump(tester, from, to)),
        Err(_) => return,
    };
    hops.into_iter().filter(|hop| wakes || hop.by == Move::Jump).for_each(found);
}

/// Returns a link's hop with its current cost. Fails if a blocker, a ban or a stale place stops one of its moves.
fn update_cost(tester: &mut MoveTester<'_>, hop: Hop, mut from: Pose, to: Pose, tags: &[String]) -> Result<Hop, Cause> {
    if let Some(mut steps) = hop.steps.as_deref().map(<[_]>::to_vec) {
        for step in &mut steps {
            step.hop = update_cost(tester, step.hop.clone(), from, step.to.pose, tags)?;
            from = step.to.pose;
        }
        return Ok(Hop { link: hop.link, ..Hop::compound(hop.by, steps) });
    }
    let motion = Motion { by: hop.by, from, to, base_cost: hop.cost, tags, apex: hop.apex };
    if tester.is_blocked(motion, ProbeMode::Link) {
        return Err(Cause::Blocker);
    }
    Ok(Hop { cost: tester.cost(motion, ProbeMode::Link).map_err(|failure| failure.cause)?, ..hop })
}

/// The replacements for a move that failed: walks round blockers, or a jump over a ban.
fn bypasses(tester: &mut MoveTester<'_>, cause: Cause, by: Move, from: Pose, to: Pose) -> Vec<Hop> {
    match cause {
        Cause::Blocker if by == Move::Walk => paths_around_blockers(tester, from, to, ProbeMode::Link),
        Cause::Banned => Vec::from_iter(jump(tester, from, to)),
        _ => Vec::new(),
    }
}

fn jump(tester: &mut MoveTester<'_>, from: Pose, to: Pose) -> Option<Hop> {
    let can_jump = tester.filter().hull.moves.contains(Move::Jump) && from.may_jump_to(to);
    if can_jump { drop_or_jump(tester, Move::Jump, from, to, ProbeMode::Link) } else { None }
}

/// Whether two compiled links still replace the `direct` move between a dormant pair.
fn is_still_redundant(tester: &mut MoveTester<'_>, [first, last]: [NodeId; 2], direct: Motion<'_>) -> bool {
    let (links, min_factor, mut direct_cost) =
        (tester.filter().links, tester.costs.min_factor_near(direct.from.at), None);
    let mut current_cost = |motion: Motion<'_>| {
        let is_clear = !tester.filter().may_be_blocked(motion.from.at, motion.to.at);
        if is_clear { tester.cost(motion, ProbeMode::Link).ok() } else { None }
    };
    let is_plain = |edge: &&Edge| edge.by == direct.by && edge.attributes == 0;
    links.edges_from(first).iter().filter(is_plain).any(|edge| {
        let Some(via) = links.poses[edge.to.index()] else { return false };
        let (before, after) = (Motion::new(direct.by, direct.from, via), Motion::new(direct.by, via, direct.to));
        edge.cost + after.base_cost <= MAX_PRUNE_RATIO * direct.base_cost
            && links.edges_from(edge.to).iter().filter(is_plain).any(|onward| onward.to == last)
            && current_cost(before).and_then(|cost| Some(cost + current_cost(after)?)).is_some_and(|cost| {
                // If a blocker is in the way, the detour may be cheaper than the straight line through a danger.
                let lower_bound = || current_cost(direct).unwrap_or(direct.base_cost * min_factor);
                cost <= MAX_PRUNE_RATIO * *direct_cost.get_or_insert_with(lower_bound)
            })
    })
}
