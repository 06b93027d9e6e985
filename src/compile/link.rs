//! Probing pairs, and pruning by proof.
//!
//! Pairs are taken shortest first, in rounds. A pair is left dormant if two pairs from earlier rounds join its ends
//! by the same move, with no gate, over links that are kept, in little more than its own length. The length
//! compared is that of the kept links, so the excess never compounds. Nothing in a round depends on anything else
//! in it, so the result depends on neither the order of the nodes nor the number of threads.

use rayon::prelude::*;

use super::Proved;
use super::bindings::{Bindings, Bound};
use super::foresight::Foresight;
use super::memory::{Recall, Ripple};
use super::pairs::{Pair, Pairs};
use super::substitutes::Substitutes;
use crate::geometry::{Move, Moves};
use crate::graph::{Detail, GateId, Graph, HullId, Part, gates_needed};
use crate::probe::{Forecast, Prober, Scratch, Segment, Spot};

/// Eight rounds to each doubling of length: the exponent and the top three bits of the fraction.
fn round_of(pair: &Pair) -> u32 {
    pair.length.to_bits() >> 20
}

/// Gives the links, and the length in which each pair is served.
pub(super) fn link(
    foresight: Foresight<'_>,
    spots: &[Option<Spot>],
    pairs: &Pairs,
    bindings: &Bindings<'_>,
    recall: Option<Recall<'_>>,
    advance: &(dyn Fn(f64, usize) + Sync),
) -> (Vec<Proved>, Vec<f32>) {
    let Foresight { graph, hull, .. } = foresight;
    let (moves, count) = (graph.hulls()[hull.index()].moves, pairs.all.len());
    let substitutes = Substitutes::new(spots, pairs);
    let mut linker = Linker { graph, hull, foresight, moves, spots, bindings, substitutes };
    let (mut ripple, mut links) = (recall.map(|recall| Ripple::new(recall, spots, pairs)), Vec::new());
    for round in rounds(pairs) {
        let judge = |chunk: &[u32]| {
            let (mut scratch, mut proved, mut judged) = (Scratch::default(), Vec::new(), 0);
            let served = |&index: &u32| {
                let pair = &pairs.all[index as usize];
                let is_free = || !bindings.0.contains_key(&(pair.from, pair.to));
                let as_before =
                    ripple.as_ref().filter(|_| is_free()).and_then(|ripple| ripple.reuse(index as usize, &mut proved));
                judged += usize::from(as_before.is_none());
                as_before.unwrap_or_else(|| linker.judge(pair, &mut scratch, &mut proved))
            };
            let served = Vec::from_iter(chunk.iter().map(served));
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

struct Linker<'a> {
    graph: &'a Graph,
    hull: HullId,
    foresight: Foresight<'a>,
    moves: Moves,
    spots: &'a [Option<Spot>],
    bindings: &'a Bindings<'a>,
    substitutes: Substitutes<'a>,
}

impl Linker<'_> {
    /// Adds the pair's links to `proved`, and gives the length in which it is served.
    fn judge(&self, pair: &Pair, scratch: &mut Scratch, proved: &mut Vec<Proved>) -> f32 {
        let (Some(from), Some(to)) = (self.spots[pair.from.index()], self.spots[pair.to.index()]) else {
            return f32::INFINITY;
        };
        let bound = self.bindings.0.get(&(pair.from, pair.to));
        let substitute =
            if self.graph.settings().prune { self.substitutes.shortest(pair, from, to) } else { f32::INFINITY };
        let mut prober = self.graph.prober(self.hull, scratch);
        let can_drop = self.moves.contains(Move::Drop) && from.may_drop_to(to);
        let can_jump = self.moves.contains(Move::Jump) && from.may_jump_to(to);
        let is_within_a_jump = can_jump && prober.gait.lowest_apex(from.at.as_dvec3(), to.at.as_dvec3()).is_ok();
        let dormant = substitute.is_finite() && bound.is_none();
        // Walks cannot stand in for a drop or a jump, and only a probe shows whether the pair has one.
        if bound.is_some_and(|bound| bound.forbidden) || dormant && !is_within_a_jump && !can_drop {
            return substitute;
        }

        let is_free_walk = pair.by == Move::Walk && bound.is_none();
        let foreseen = is_free_walk.then(|| self.foresight.walk(pair, from, to, prober.scratch)).flatten();
        if foreseen == Some(Forecast::Passes) {
            let is_kept = !dormant && self.moves.contains(pair.by);
            let cost = pair.length * pair.by.cost_factor();
            proved.extend(is_kept.then_some(Proved { from: pair.from, to: pair.to, by: pair.by, cost, detail: None }));
            return if is_kept { pair.length } else { substitute };
        }

        // Gives whether the link can stand in for others.
        let mut keep = |by: Move, cost: f32, detail: Detail| {
            let is_plain = detail == Detail::default();
            if !bound.is_some_and(|bound| bound.forced.contains_key(&by)) {
                let detail = (!is_plain).then(|| detail.into());
                proved.push(Proved { from: pair.from, to: pair.to, by, cost, detail });
            }
            is_plain && bound.is_none()
        };
        let straight_cost = |by: Move| pair.length * by.cost_factor();
        prober.scratch.deck_needs.there.clear();
        let failure = foreseen.map(|forecast| forecast == Forecast::Falters);
        let may_drop = match failure.map_or_else(
            || prober.attempt(pair.by, from, to).map_err(|stop| pair.by != Move::Walk || stop.cause.may_be_a_drop()),
            Err,
        ) {
            Ok(()) => {
                let needs_a_deck = !prober.scratch.deck_needs.there.is_empty();
                if !dormant
                    && self.moves.contains(pair.by)
                    && keep(pair.by, straight_cost(pair.by), detail(self.graph, &mut prober, bound))
                {
                    return pair.length;
                }
                // Walking fails while the platform is shut.
                if !needs_a_deck {
                    return substitute;
                }
                true
            }
            Err(may_drop) => may_drop,
        };
        let walk_needs = std::mem::take(&mut prober.scratch.deck_needs.there);
        // One that needs all the platforms that the walk does is no use.
        let adds_a_way = |detail: &Detail| {
            walk_needs.is_empty() || !walk_needs.iter().all(|&deck| detail.gates.contains(&GateId(deck)))
        };
        for (by, is_possible) in [(Move::Drop, can_drop && may_drop), (Move::Jump, can_jump)] {
            let is_straight = is_possible
                && from.may_move_straight(to)
                && (by == Move::Drop || is_within_a_jump)
                && prober.attempt(by, from, to).is_ok();
            // An override is about the move straight from node to node.
            let may_split = is_possible && !dormant && bound.is_none();
            let found = if is_straight {
                Some((straight_cost(by), detail(self.graph, &mut prober, bound)))
            } else {
                may_split.then(|| self.in_parts(&mut prober, by, from, to)).flatten()
            };
            if let Some((cost, detail)) = found.filter(|(_, detail)| adds_a_way(detail)) {
                keep(by, cost, detail);
            }
        }
        substitute
    }

    /// The cost and detail of the link that gets to a take-off, makes the move and goes on, if the hull can do each of those.
    fn in_parts(&self, prober: &mut Prober<'_>, by: Move, from: Spot, to: Spot) -> Option<(f32, Detail)> {
        let mut parts = Vec::new();
        for Segment { by, from, to, cost } in prober.split(by, from, to).ok()? {
            if !self.moves.contains(by) || prober.attempt(by, from, to).is_err() {
                return None;
            }
            let Detail { gates, away, apex, .. } = detail(self.graph, prober, None);
            parts.push(Part { by, to, cost, gates, away, apex });
        }
        Some((parts.iter().map(|part| part.cost).sum(), Detail::of_parts(parts)))
    }
}

/// The gates on the path just probed, and those that the mapper put on the pair.
pub(super) fn detail(graph: &Graph, prober: &mut Prober<'_>, bound: Option<&Bound<'_>>) -> Detail {
    let mut crossings = Vec::new();
    prober.crossings(&graph.gate_solids, &mut crossings);
    let mut detail = Detail { apex: prober.apex(), ..Detail::default() };
    (detail.gates, detail.away) = gates_needed(&crossings, &prober.scratch.deck_needs);
    for &gate in bound.iter().flat_map(|bound| &bound.switches) {
        detail.bind(Some(gate));
    }
    detail
}
