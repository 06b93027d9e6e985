//! Computes a node's links under the current blockers and costs.
//!
//! A compiled link gets a new cost, a detour, or is dropped. A dormant pair is tested again if something may affect
//! the links that replaced it.

use smallvec::SmallVec;

use super::connect::drop_or_jump;
use super::cost::{CostModel, Motion};
use super::detour::paths_around_blockers;
use super::filter::QueryFilter;
use super::hop::Hop;
use super::modifiers::may_touch_path;
use super::tester::{MoveFailure, MoveTester, ProbeMode};
use crate::base::geometry::{Move, distance_to_segment};
use crate::runtime::graph::{Edge, Endpoint, LinkAttributes, MAX_PRUNE_RATIO, NodeId, Part};
use crate::runtime::probe::{Cause, Pose, WalkResult};

/// A lower bound on a cost is scaled by this, to allow for rounding errors.
const ROUNDING: f32 = 0.9999;

/// What a pair may gain when it wakes, besides its compiled links.
#[derive(Clone, Copy, PartialEq)]
enum Dormant {
    Nothing,
    /// The level has not been probed for the pair's usual move.
    Unknown,
    /// The level allows the usual move.
    Usual,
    /// The level refuses the usual move. The compiler does not look for a jump where other links connect the pair.
    Jump,
}

/// The far end of a pair of nodes that may have links. It does not depend on the blockers and dangers.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub to: NodeId,
    /// A lower bound on the cost of its links.
    pub min_cost: f32,
    dormant: Dormant,
}

/// The node's linked pairs and those that may be dormant, in the order of their ends.
pub(super) fn list_pairs(costs: &CostModel<'_>, node: NodeId) -> SmallVec<[Pair; 64]> {
    let QueryFilter { graph, hull, hull_id, links, .. } = costs.filter;
    let (mut pairs, edges) = (SmallVec::<[Pair; 64]>::new(), links.edges_from(node));
    let Some(from) = graph.endpoint(node, hull_id) else { return pairs };
    let near_factor = costs.min_factor_near(from.pose.at);
    pairs.extend(edges.iter().map(|edge| Pair {
        to: edge.to,
        min_cost: min_link_cost(costs, from.pose, edge, near_factor),
        dormant: Dormant::Nothing,
    }));
    // No pair with an added node is pruned.
    if graph.settings().prune && !graph.is_added(node) {
        let flies = hull.moves.contains(Move::Fly);
        for Endpoint { node: to, pose } in graph.nodes.in_link_range(&graph.level, from, hull_id, &links.poses, flies) {
            let Some((to, by)) = to.filter(|&to| !graph.is_added(to)).zip(from.pose.move_to(pose)) else { continue };
            let is_linked = edges.iter().any(|edge| (edge.to, edge.by) == (to, by));
            if to != node && hull.moves.contains(by) && !is_linked && links.override_of(node, to).is_none() {
                let min_cost = from.pose.at.distance(pose.at) * near_factor * ROUNDING;
                pairs.push(Pair { to, min_cost, dormant: Dormant::Unknown });
            }
        }
    }
    pairs.sort_by_key(|pair| (pair.to, pair.dormant == Dormant::Nothing));
    pairs.dedup_by(|other, kept| {
        if other.to == kept.to {
            kept.min_cost = kept.min_cost.min(other.min_cost);
        }
        other.to == kept.to
    });
    pairs
}

/// A lower bound on the cost of a compiled link, or of what replaces it.
fn min_link_cost(costs: &CostModel<'_>, from: Pose, edge: &Edge, near_factor: f32) -> f32 {
    let Some(to) = costs.filter.links.poses[edge.to.index()] else { return f32::INFINITY };
    let is_overridden = costs.filter.links.attributes(edge).is_overridden;
    let factor = if is_overridden { costs.min_factor_within(from.at, f32::INFINITY) } else { near_factor };
    edge.cost.min(from.at.distance(to.at)) * factor * ROUNDING
}

impl Pair {
    /// Returns whether a modifier may affect the links that replaced the pair's own. The first time that one may, it
    /// probes the level, which can raise `min_cost`.
    pub fn wake(&mut self, tester: &mut MoveTester<'_>, node: NodeId, from: Pose, to: Pose) -> bool {
        let QueryFilter { hull, links, .. } = *tester.filter();
        let edges = links.edges_from(node).iter().filter(|edge| edge.to == self.to);
        let may_jump = || hull.moves.contains(Move::Jump) && edges.clone().all(|edge| edge.by != Move::Jump);
        let ratio = match self.dormant {
            Dormant::Nothing => return false,
            Dormant::Unknown | Dormant::Jump if may_jump() => Move::Jump.cost_factor(),
            _ => MAX_PRUNE_RATIO,
        };
        let is_touched = may_touch_path(tester.filter(), from.at, to.at, ratio);
        if !is_touched || self.dormant != Dormant::Unknown {
            return is_touched;
        }
        if from.move_to(to).is_some_and(|by| level_allows(tester, by, from, to)) {
            self.dormant = Dormant::Usual;
            return ratio == MAX_PRUNE_RATIO || may_touch_path(tester.filter(), from.at, to.at, MAX_PRUNE_RATIO);
        }
        let (may_jump, near_factor) = (may_jump(), tester.costs.min_factor_near(from.at));
        let jump = may_jump.then(|| Motion::new(Move::Jump, from, to).base_cost * near_factor * ROUNDING);
        let compiled = edges.map(|edge| min_link_cost(&tester.costs, from, edge, near_factor));
        self.min_cost = compiled.chain(jump).fold(f32::INFINITY, f32::min);
        self.dormant = if may_jump { Dormant::Jump } else { Dormant::Nothing };
        may_jump
    }
}

fn level_allows(tester: &mut MoveTester<'_>, by: Move, from: Pose, to: Pose) -> bool {
    let QueryFilter { graph, hull_id, .. } = *tester.filter();
    let cached = (by == Move::Walk).then(|| graph.level.cached_walk(hull_id, from, to));
    match cached.flatten() {
        Some(walk) => matches!(walk, WalkResult::Passes(_)),
        None => tester.prober_for(ProbeMode::Link).attempt(by, from, to).is_ok(),
    }
}

/// Returns the pair's links, and the distance from its line beyond which no modifier affected them. The traveller's
/// moves and the gates are not checked.
pub(super) fn test_pair(
    tester: &mut MoveTester<'_>,
    node: NodeId,
    pair: Pair,
    is_awake: bool,
    from: Pose,
    to: Pose,
) -> (SmallVec<[Hop; 1]>, f32) {
    let (links, mut test) = (tester.filter().links, PairTest { tester, from, to, hops: SmallVec::new(), spread: 0.0 });
    for edge in links.edges_from(node).iter().filter(|edge| edge.to == pair.to) {
        test.add_compiled(edge);
    }
    if let Some(by) = from.move_to(to).filter(|_| is_awake)
        && !test.is_still_redundant([node, pair.to], by)
    {
        if pair.dormant == Dormant::Jump { test.add_jump(ProbeMode::Link) } else { test.add_dormant(by) }
    }
    let filter = test.tester.filter();
    (test.hops, test.spread + filter.swept_half_width() + filter.inch())
}

struct PairTest<'t, 'a> {
    tester: &'t mut MoveTester<'a>,
    from: Pose,
    to: Pose,
    hops: SmallVec<[Hop; 1]>,
    /// The greatest horizontal distance from the pair's line at which the hull has been tested.
    spread: f32,
}

impl PairTest<'_, '_> {
    fn add_compiled(&mut self, edge: &Edge) {
        let links = self.tester.filter().links;
        let attributes = links.attributes(edge);
        if !attributes.parts.is_empty() {
            self.spread_past_ends();
            // The moves of a link that was made for an entity need not lie along the pair's line.
            let aside = |part: &Part| {
                distance_to_segment(part.to.at.truncate(), self.from.at.truncate(), self.to.at.truncate())
            };
            self.spread = attributes.parts.iter().map(aside).fold(self.spread, f32::max);
        }
        match update_cost(self.tester, Hop::from_link(links, edge), self.from, self.to, attributes) {
            Ok(hop) => self.hops.push(hop),
            Err(_) if attributes.is_overridden => {}
            Err(cause) => self.add_bypasses(cause, edge.by, ProbeMode::of_link(attributes)),
        }
    }

    fn add_dormant(&mut self, by: Move) {
        match self.tester.test_move_cached(by, self.from, self.to, ProbeMode::Link) {
            Ok(hop) => self.hops.push(hop),
            Err(MoveFailure::Probed(cause)) => self.add_bypasses(cause, by, ProbeMode::Link),
            Err(_) => {}
        }
    }

    /// Adds the replacements for a move that failed: walks round blockers, or a jump over a ban.
    fn add_bypasses(&mut self, cause: Cause, by: Move, mode: ProbeMode) {
        if cause == Cause::Banned {
            self.add_jump(mode);
        } else if cause == Cause::Blocker && by == Move::Walk {
            let (paths, spread) = paths_around_blockers(self.tester, self.from, self.to, mode);
            self.hops.extend(paths);
            self.spread = self.spread.max(spread);
        }
    }

    fn add_jump(&mut self, mode: ProbeMode) {
        if self.tester.filter().hull.moves.contains(Move::Jump) && self.from.may_jump_to(self.to) {
            self.spread_past_ends();
            self.hops.extend(drop_or_jump(self.tester, Move::Jump, self.from, self.to, mode));
        }
    }

    /// A take-off or a landing may lie a little way past the pair's ends.
    fn spread_past_ends(&mut self) {
        let QueryFilter { graph, hull_id, .. } = *self.tester.filter();
        self.spread = self.spread.max(graph.level.hang_offset(hull_id));
    }

    /// Whether two compiled links still replace the direct move between a dormant pair.
    fn is_still_redundant(&mut self, [first, last]: [NodeId; 2], by: Move) -> bool {
        let PairTest { ref mut tester, from, to, ref mut spread, .. } = *self;
        let (links, direct, mut direct_cost) = (tester.filter().links, Motion::new(by, from, to), None);
        let min_factor = tester.costs.min_factor_near(from.at);
        let mut current_cost = |motion: Motion<'_>| {
            let aside = distance_to_segment(motion.to.at.truncate(), from.at.truncate(), to.at.truncate());
            *spread = spread.max(aside);
            let is_clear = !tester.filter().may_be_blocked(motion.from.at, motion.to.at);
            if is_clear { tester.cost(motion, ProbeMode::Link).ok() } else { None }
        };
        let is_plain = |edge: &&Edge| edge.by == by && edge.attributes == 0;
        links.edges_from(first).iter().filter(is_plain).any(|edge| {
            let Some(via) = links.poses[edge.to.index()] else { return false };
            let (before, after) = (Motion::new(by, from, via), Motion::new(by, via, to));
            edge.cost + after.base_cost <= MAX_PRUNE_RATIO * direct.base_cost
                && links.edges_from(edge.to).iter().filter(is_plain).any(|onward| onward.to == last)
                && current_cost(before).and_then(|cost| Some(cost + current_cost(after)?)).is_some_and(|cost| {
                    // If a blocker is in the way, the detour may be cheaper than the straight line through a danger.
                    let lower_bound = || current_cost(direct).unwrap_or(direct.base_cost * min_factor);
                    cost <= MAX_PRUNE_RATIO * *direct_cost.get_or_insert_with(lower_bound)
                })
        })
    }
}

/// Returns a link's hop with its current cost. Fails if a blocker, a ban or a stale place stops one of its moves.
fn update_cost(
    tester: &mut MoveTester<'_>,
    hop: Hop,
    mut from: Pose,
    to: Pose,
    link: &LinkAttributes,
) -> Result<Hop, Cause> {
    if let Some(mut steps) = hop.steps.as_deref().map(<[_]>::to_vec) {
        for step in &mut steps {
            step.hop = update_cost(tester, step.hop.clone(), from, step.to.pose, link)?;
            from = step.to.pose;
        }
        return Ok(Hop { link: hop.link, ..Hop::compound(hop.by, steps) });
    }
    let (tags, ignores_triggers) = (&link.labels.tags, link.forced || link.entity.is_some());
    let motion = Motion { by: hop.by, from, to, base_cost: hop.cost, tags, apex: hop.apex, ignores_triggers };
    let mode = ProbeMode::of_link(link);
    if tester.is_blocked(motion, mode) {
        return Err(Cause::Blocker);
    }
    Ok(Hop { cost: tester.cost(motion, mode).map_err(|failure| failure.cause)?, ..hop })
}
