//! Probing pairs, and pruning by proof.
//!
//! Pairs are taken shortest first, in rounds. A pair is left dormant if two pairs from earlier rounds join its ends
//! by the same move, with no gate, over links that are kept, in little more than its own length. The length
//! compared is that of the kept links, so the excess never compounds. Nothing in a round depends on anything else
//! in it, so the result depends on neither the order of the nodes nor the number of threads.

use rayon::prelude::*;

use super::CompiledLink;
use super::bindings::{Bindings, Bound};
use super::fast_path::WalkFastPath;
use super::memory::{DirtyPairs, PreviousHull};
use super::pairs::{Pair, Pairs};
use super::substitutes::Substitutes;
use crate::base::geometry::{Move, Moves};
use crate::runtime::graph::{GateId, Graph, HullId, LinkAttributes, Part, gates_needed};
use crate::runtime::probe::{FailedWalk, Pose, ProbeFailure, Prober, Scratch, Segment, WalkResult};

/// Eight rounds to each doubling of length: the exponent and the top three bits of the fraction.
fn round_of(pair: &Pair) -> u32 {
    pair.length.to_bits() >> 20
}

/// Gives the links, and the length in which each pair is served.
pub(super) fn link(
    fast_path: WalkFastPath<'_>,
    poses: &[Option<Pose>],
    pairs: &Pairs,
    bindings: &Bindings<'_>,
    recall: Option<PreviousHull<'_>>,
    advance: &(dyn Fn(f64, usize) + Sync),
) -> (Vec<CompiledLink>, Vec<f32>) {
    let WalkFastPath { graph, hull, .. } = fast_path;
    let (moves, count) = (graph.hulls()[hull.index()].moves, pairs.all.len());
    let substitutes = Substitutes::new(poses, pairs);
    let mut linker = Linker { graph, hull, fast_path, moves, poses, bindings, substitutes };
    let (mut ripple, mut links) = (recall.map(|recall| DirtyPairs::new(recall, poses, pairs)), Vec::new());
    for round in rounds(pairs) {
        let judge = |chunk: &[u32]| {
            let (mut scratch, mut proved, mut judged) = (Scratch::default(), Vec::new(), 0);
            let served = |(&index, middle): (&u32, usize)| {
                let pair = &pairs.all[index as usize];
                let is_free = || !bindings.0.contains_key(&(pair.from, pair.to));
                let as_before =
                    ripple.as_ref().filter(|_| is_free()).and_then(|ripple| ripple.reuse(index as usize, &mut proved));
                judged += usize::from(as_before.is_none());
                as_before.unwrap_or_else(|| linker.judge(pair, middle, &mut scratch, &mut proved))
            };
            let served = Vec::from_iter(chunk.iter().zip(linker.substitutes.middles(chunk)).map(served));
            advance(chunk.len() as f64 / count as f64, judged);
            (served, proved)
        };
        let (served, proved): (Vec<_>, Vec<_>) = round.par_chunks(256).map(judge).unzip();
        let served = || round.iter().map(|&index| index as usize).zip(served.iter().flatten().copied());
        linker.substitutes.add_round(served());
        ripple.iter_mut().for_each(|ripple| served().for_each(|(index, length)| ripple.note(index, length)));
        links.extend(proved.into_iter().flatten());
    }
    if count == 0 {
        advance(1.0, 0);
    }
    (links, linker.substitutes.served)
}

/// The indices of each round's pairs.
fn rounds(pairs: &Pairs) -> impl Iterator<Item = Vec<u32>> {
    let mut rounds = vec![Vec::new(); 1 << 11];
    (0..).zip(&pairs.all).for_each(|(index, pair)| rounds[round_of(pair) as usize].push(index));
    rounds.into_iter().filter(|round| !round.is_empty())
}

/// What is known of the move that a pair's ends call for.
enum Usual {
    Foreseen(WalkResult),
    Probed(Result<(), ProbeFailure>),
}

struct Linker<'a> {
    graph: &'a Graph,
    hull: HullId,
    fast_path: WalkFastPath<'a>,
    moves: Moves,
    poses: &'a [Option<Pose>],
    bindings: &'a Bindings<'a>,
    substitutes: Substitutes<'a>,
}

impl Linker<'_> {
    /// Adds the pair's links to `proved`, and gives how it is served, as [`Substitutes::served`] holds that.
    fn judge(&self, pair: &Pair, middle: usize, scratch: &mut Scratch, proved: &mut Vec<CompiledLink>) -> f32 {
        let (Some(from), Some(to)) = (self.poses[pair.from.index()], self.poses[pair.to.index()]) else {
            return f32::INFINITY;
        };
        let bound = self.bindings.0.get(&(pair.from, pair.to));
        let substitute =
            if self.graph.settings().prune { self.substitutes.shortest(pair, middle, from, to) } else { f32::INFINITY };
        let mut prober = self.graph.prober(self.hull, scratch);
        let can_drop = self.moves.contains(Move::Drop) && from.may_drop_to(to);
        let can_jump = self.moves.contains(Move::Jump) && from.may_jump_to(to);
        let is_within_a_jump = can_jump && prober.params.lowest_apex(from.at.as_dvec3(), to.at.as_dvec3()).is_ok();
        let dormant = substitute.is_finite() && bound.is_none();
        // Walks cannot stand in for a drop or a jump, and only a probe shows whether the pair has one.
        if bound.is_some_and(|bound| bound.forbidden) || dormant && !is_within_a_jump && !can_drop {
            return substitute;
        }

        let is_free_walk = pair.by == Move::Walk && bound.is_none();
        let foreseen = is_free_walk.then(|| self.fast_path.walk(pair, from, to, prober.scratch)).flatten();
        if foreseen == Some(WalkResult::Passes) {
            let is_kept = !dormant && self.moves.contains(pair.by);
            let cost = pair.length * pair.by.cost_factor();
            proved.extend(is_kept.then_some(CompiledLink {
                from: pair.from,
                to: pair.to,
                by: pair.by,
                cost,
                attributes: None,
            }));
            return if is_kept { pair.length } else { substitute };
        }

        let mut keep = |by: Move, cost: f32, attributes: LinkAttributes| {
            if !bound.is_some_and(|bound| bound.forced.contains_key(&by)) {
                let attributes = (attributes != LinkAttributes::default()).then(|| attributes.into());
                proved.push(CompiledLink { from: pair.from, to: pair.to, by, cost, attributes });
            }
        };
        let is_always_open =
            |attributes: &LinkAttributes| bound.is_none() && attributes.gates.is_empty() && attributes.away.is_empty();
        let straight =
            |by: Move, prober: &mut Prober<'_>| (pair.length * by.cost_factor(), attributes(self.graph, prober, bound));
        let (mut walk_needs, mut failed_walk, mut is_too_high) = (Vec::new(), None, false);
        let (may_drop, may_jump) =
            match foreseen.map_or_else(|| Usual::Probed(prober.attempt(pair.by, from, to)), Usual::Foreseen) {
                Usual::Foreseen(WalkResult::Blocked) => {
                    is_too_high = can_jump && self.fast_path.is_too_high(pair);
                    (false, can_jump)
                }
                Usual::Foreseen(_) => (can_drop, can_jump),
                Usual::Probed(Err(_)) if pair.by != Move::Walk => (can_drop, can_jump),
                Usual::Probed(Err(failure)) => {
                    is_too_high = prober.is_too_high(&failure);
                    failed_walk = (can_jump && !is_too_high).then(|| prober.failed_walk(failure)).flatten();
                    (can_drop && failure.cause.may_be_a_drop(), can_jump)
                }
                Usual::Probed(Ok(())) => {
                    walk_needs.extend(prober.scratch.required_platforms.there.iter().copied().map(GateId));
                    if !dormant && self.moves.contains(pair.by) {
                        let (cost, attributes) = straight(pair.by, &mut prober);
                        let serves = is_always_open(&attributes);
                        keep(pair.by, cost, attributes);
                        if serves {
                            return pair.length;
                        }
                    }
                    // Walking fails while a platform that it needs is shut.
                    (can_drop && !walk_needs.is_empty(), can_jump && !walk_needs.is_empty())
                }
            };

        // A way that needs all the platforms that the walk needs is no use.
        let adds_a_way = |(_, attributes): &(f32, LinkAttributes)| {
            walk_needs.is_empty() || !walk_needs.iter().all(|deck| attributes.gates.contains(deck))
        };
        // An override is about the move straight from node to node.
        let may_split = !dormant && bound.is_none();
        if may_drop {
            let found = match from.may_move_straight(to) {
                true => prober.attempt(Move::Drop, from, to).ok().map(|()| straight(Move::Drop, &mut prober)),
                false => may_split.then(|| self.in_parts(&mut prober, Move::Drop, from, to, None)).flatten(),
            };
            if let Some((cost, attributes)) = found.filter(adds_a_way) {
                keep(Move::Drop, cost, attributes);
            }
        }
        if !may_jump {
            return substitute;
        }
        // A wall that is too high only spares probes. Not every fast path finds it, so it must not change how the pair is served.
        let may_go_straight = !is_too_high && is_within_a_jump && from.may_move_straight(to);
        let mut found = (may_go_straight && prober.attempt(Move::Jump, from, to).is_ok())
            .then(|| straight(Move::Jump, &mut prober));
        let mut way_round = (may_split && self.graph.settings().prune)
            .then(|| self.substitutes.instead_of_a_jump(pair, from, to))
            .flatten();
        if found.is_none() && !is_too_high && may_split && way_round.is_none() {
            found = self.in_parts(&mut prober, Move::Jump, from, to, failed_walk.as_ref());
        }
        if let Some((cost, attributes)) = found.filter(adds_a_way) {
            way_round = way_round.or(is_always_open(&attributes).then_some(cost));
            keep(Move::Jump, cost, attributes);
        }
        way_round.filter(|_| !dormant).map_or(substitute, |cost| -cost)
    }

    /// The cost and detail of the link that gets to a take-off, makes the move and goes on, if the hull can do each of those.
    fn in_parts(
        &self,
        prober: &mut Prober<'_>,
        by: Move,
        from: Pose,
        to: Pose,
        walk: Option<&FailedWalk>,
    ) -> Option<(f32, LinkAttributes)> {
        let mut parts = Vec::new();
        for Segment { by, from, to, cost } in prober.split(by, from, to, walk).ok()? {
            if !self.moves.contains(by) || prober.attempt(by, from, to).is_err() {
                return None;
            }
            let LinkAttributes { gates, away, apex, .. } = attributes(self.graph, prober, None);
            let at_start = from.move_to(from).filter(|&usual| usual != Move::Walk);
            parts.push(Part { by, needs: at_start.into_iter().chain([by]).collect(), to, cost, gates, away, apex });
        }
        Some((parts.iter().map(|part| part.cost).sum(), LinkAttributes::of_parts(parts)))
    }
}

/// The gates on the path just probed, and those that the mapper put on the pair.
pub(super) fn attributes(graph: &Graph, prober: &mut Prober<'_>, bound: Option<&Bound<'_>>) -> LinkAttributes {
    let mut crossings = Vec::new();
    prober.crossings(&graph.gate_solids, &mut crossings);
    let mut attributes = LinkAttributes { apex: prober.apex(), ..LinkAttributes::default() };
    (attributes.gates, attributes.away) = gates_needed(&crossings, &prober.scratch.required_platforms);
    for &gate in bound.iter().flat_map(|bound| &bound.switches) {
        attributes.bind(Some(gate));
    }
    attributes
}
