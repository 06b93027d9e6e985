//! Probes the pairs, and prunes the links that a path of shorter links can replace.
//!
//! Pairs are taken shortest first, in rounds. A pair is left dormant (not linked) if two pairs from earlier rounds join
//! its ends by the same move, with no gate, and their path is only a little longer. The path is measured over the kept
//! links, so the excess never adds up. The pairs of one round do not depend on each other, so the result is the same
//! for any order of the nodes and any number of threads.

use rayon::prelude::*;

use super::HullJob;
use super::incremental::{DirtyPairs, PreviousHull};
use super::overrides::PairOverrides;
use super::pairs::{Pair, Pairs};
use super::substitutes::Substitutes;
use crate::base::geometry::Move;
use crate::runtime::graph::{CompiledLink, LinkAttributes, Prover};
use crate::runtime::level::GateId;
use crate::runtime::probe::{Prober, Scratch, WalkResult};

/// Eight rounds to each doubling of length: the exponent and the top three bits of the fraction.
fn round_of(pair: &Pair) -> u32 {
    pair.length.to_bits() >> 20
}

/// Returns the links, and each pair's entry in [`Substitutes::path_lengths`].
pub(super) fn link(
    job: HullJob<'_>,
    pairs: &Pairs,
    previous: Option<PreviousHull<'_>>,
    advance: &(dyn Fn(f64, usize) + Sync),
) -> (Vec<CompiledLink>, Vec<f32>) {
    let (HullJob { poses, overrides, .. }, count) = (job, pairs.all.len());
    let mut linker =
        Linker { job, substitutes: Substitutes::new(poses, pairs, job.level.header.entities.made_nodes()) };
    let (mut dirty_pairs, mut links) = (previous.map(|previous| DirtyPairs::new(previous, poses, pairs)), Vec::new());
    for round in rounds(pairs) {
        let judge = |chunk: &[u32]| {
            let (mut scratch, mut links, mut judged) = (Scratch::default(), Vec::new(), 0);
            let path_lengths = |(&index, middle): (&u32, usize)| {
                let pair = &pairs.all[index as usize];
                let is_free = || !overrides.0.contains_key(&(pair.from, pair.to));
                let as_before = dirty_pairs
                    .as_ref()
                    .filter(|_| is_free())
                    .and_then(|dirty_pairs| dirty_pairs.reuse(index as usize, &mut links));
                judged += usize::from(as_before.is_none());
                as_before.unwrap_or_else(|| linker.judge(pair, middle, &mut scratch, &mut links))
            };
            let path_lengths = Vec::from_iter(chunk.iter().zip(linker.substitutes.middles(chunk)).map(path_lengths));
            advance(chunk.len() as f64 / count as f64, judged);
            (path_lengths, links)
        };
        let (path_lengths, new_links): (Vec<_>, Vec<_>) = round.par_chunks(256).map(judge).unzip();
        let path_lengths = || round.iter().map(|&index| index as usize).zip(path_lengths.iter().flatten().copied());
        linker.substitutes.add_round(path_lengths());
        if let Some(dirty_pairs) = &mut dirty_pairs {
            path_lengths().for_each(|(index, length)| dirty_pairs.record(index, length));
        }
        links.extend(new_links.into_iter().flatten());
    }
    if count == 0 {
        advance(1.0, 0);
    }
    (links, linker.substitutes.path_lengths)
}

/// The indices of each round's pairs.
fn rounds(pairs: &Pairs) -> impl Iterator<Item = Vec<u32>> {
    let mut rounds = vec![Vec::new(); 1 << 11];
    (0..).zip(&pairs.all).for_each(|(index, pair)| rounds[round_of(pair) as usize].push(index));
    rounds.into_iter().filter(|round| !round.is_empty())
}

struct Linker<'a> {
    job: HullJob<'a>,
    substitutes: Substitutes<'a>,
}

impl Linker<'_> {
    /// Adds the pair's links to `links`, and returns its entry for [`Substitutes::path_lengths`].
    fn judge(&self, pair: &Pair, middle: usize, scratch: &mut Scratch, links: &mut Vec<CompiledLink>) -> f32 {
        let HullJob { level, hull, poses, overrides, .. } = self.job;
        let (moves, prunes) = (level.hull(hull).moves, level.settings().prune);
        let (Some(from), Some(to)) = (poses[pair.from.index()], poses[pair.to.index()]) else {
            return f32::INFINITY;
        };
        let overridden = overrides.0.get(&(pair.from, pair.to));
        let substitute = if prunes { self.substitutes.shortest(pair, middle, from, to) } else { f32::INFINITY };
        let (prover, mut prober) = (Prover { level, hull }, level.prober(hull, scratch));
        let can_drop = moves.contains(Move::Drop) && from.may_drop_to(to);
        let can_jump = moves.contains(Move::Jump) && from.may_jump_to(to);
        let is_within_a_jump = can_jump && prober.params.lowest_apex(from.at.as_dvec3(), to.at.as_dvec3()).is_ok();
        let dormant = substitute.is_finite() && overridden.is_none();
        // A path of walks does not replace a drop or a jump, and only a probe shows whether the pair has one.
        if overridden.is_some_and(|overridden| overridden.forbidden) || dormant && !is_within_a_jump && !can_drop {
            return substitute;
        }

        let asks_map = pair.by == Move::Walk && overridden.is_none();
        let cached = asks_map.then(|| level.cached_walk(hull, from, to)).flatten();
        let is_ungated = |result: &WalkResult| match *result {
            WalkResult::Passes(heights) => {
                let mut gates = Vec::new();
                level
                    .floor_map(hull)
                    .is_some_and(|map| map.crossings(&level.gate_solids, [from.at, to.at], heights, &mut gates))
                    && gates.is_empty()
            }
            _ => true,
        };
        let cached = cached.filter(is_ungated);
        if let Some(WalkResult::Passes(_)) = cached {
            let is_kept = !dormant && moves.contains(pair.by);
            let cost = pair.length * pair.by.cost_factor();
            links.extend(
                is_kept.then(|| CompiledLink::new(pair.from, pair.to, pair.by, cost, LinkAttributes::default())),
            );
            return if is_kept { pair.length } else { substitute };
        }

        let mut keep = |by: Move, cost: f32, attributes: LinkAttributes| {
            if !overridden.is_some_and(|overridden| overridden.forced.contains_key(&by)) {
                links.push(CompiledLink::new(pair.from, pair.to, by, cost, attributes));
            }
        };
        let is_always_open = |attributes: &LinkAttributes| {
            overridden.is_none() && attributes.gates.is_empty() && attributes.away.is_empty()
        };
        let straight = |by: Move, prober: &mut Prober<'_>| {
            (pair.length * by.cost_factor(), switched(prover.attributes(prober), overridden))
        };
        let (mut walk_needs, mut failed_walk, mut is_too_high) = (Vec::new(), None, false);
        let (may_drop, may_jump) = match cached.is_none().then(|| prober.attempt(pair.by, from, to)) {
            None => {
                is_too_high = cached == Some(WalkResult::WalledOff);
                (can_drop && cached == Some(WalkResult::Fails), can_jump)
            }
            Some(Err(_)) if pair.by != Move::Walk => (can_drop, can_jump),
            Some(Err(failure)) => {
                is_too_high = prober.is_too_high(&failure);
                failed_walk = (can_jump && !is_too_high).then(|| prober.failed_walk(failure)).flatten();
                (can_drop && failure.cause.may_be_a_drop(), can_jump)
            }
            Some(Ok(())) => {
                walk_needs.extend(prober.scratch.required_platforms.present.iter().copied().map(GateId));
                if !dormant && moves.contains(pair.by) {
                    let (cost, attributes) = straight(pair.by, &mut prober);
                    let is_enough = is_always_open(&attributes);
                    keep(pair.by, cost, attributes);
                    if is_enough {
                        return pair.length;
                    }
                }
                // The walk fails while a platform that it needs is shut, so another move may be useful.
                (can_drop && !walk_needs.is_empty(), can_jump && !walk_needs.is_empty())
            }
        };

        // A drop or a jump is useless if it needs every platform that the walk needs.
        let is_useful = |(_, attributes): &(f32, LinkAttributes)| {
            walk_needs.is_empty() || !walk_needs.iter().all(|deck| attributes.gates.contains(deck))
        };
        // An override applies only to the straight move from node to node.
        let may_split = !dormant && overridden.is_none();
        if may_drop {
            let found = match from.may_move_straight(to) {
                true => prober.attempt(Move::Drop, from, to).ok().map(|()| straight(Move::Drop, &mut prober)),
                false => may_split.then(|| prover.in_parts(&mut prober, Move::Drop, from, to, None)).flatten(),
            };
            if let Some((cost, attributes)) = found.filter(is_useful) {
                keep(Move::Drop, cost, attributes);
            }
        }
        if !may_jump {
            return substitute;
        }
        // `is_too_high` only saves probes. The floor map does not always set it, so it must not change the path length.
        let may_go_straight = !is_too_high && is_within_a_jump && from.may_move_straight(to);
        let mut found = (may_go_straight && prober.attempt(Move::Jump, from, to).is_ok())
            .then(|| straight(Move::Jump, &mut prober));
        let mut jump_cost = (may_split && prunes).then(|| self.substitutes.instead_of_a_jump(pair, from, to)).flatten();
        if found.is_none() && !is_too_high && may_split && jump_cost.is_none() {
            found = prover.in_parts(&mut prober, Move::Jump, from, to, failed_walk.as_ref());
        }
        if let Some((cost, attributes)) = found.filter(is_useful) {
            jump_cost = jump_cost.or(is_always_open(&attributes).then_some(cost));
            keep(Move::Jump, cost, attributes);
        }
        jump_cost.filter(|_| !dormant).map_or(substitute, |cost| -cost)
    }
}

/// Adds the gates that the mapper put on the pair.
pub(super) fn switched(mut attributes: LinkAttributes, overridden: Option<&PairOverrides<'_>>) -> LinkAttributes {
    for &gate in overridden.iter().flat_map(|overridden| &overridden.switches) {
        attributes.mark_overridden(Some(gate));
    }
    attributes
}
