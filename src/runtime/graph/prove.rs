//! Turns probes into links, for the compiler and for the edits that a game makes in play.

use super::{LinkAttributes, Part, gates_needed};
use crate::base::collision::Solids;
use crate::base::geometry::{Hull, Move};
use crate::runtime::level::{GateId, HullId, Level};
use crate::runtime::probe::{FailedWalk, HullParams, Pose, Prober, Scratch, Segment};

/// Inches that a forced jump or drop may span, as in Source's build: forcing one is how a mapper lifts the limits.
const FORCED_REACH: f64 = 1024.0;

/// A link's cost and attributes.
pub(crate) type Proof = (f32, LinkAttributes);

/// Finds one hull's links.
#[derive(Clone, Copy)]
pub(crate) struct Prover<'a> {
    pub level: &'a Level,
    pub hull: HullId,
}

impl<'a> Prover<'a> {
    /// A prober of the game's own collision if there is one, or else of the level.
    pub fn prober(self, own: Option<&'a dyn Solids>, scratch: &'a mut Scratch) -> Prober<'a> {
        let prober = self.level.prober(self.hull, scratch);
        Prober { level: own.unwrap_or(prober.level), ..prober }
    }

    /// The hull's parameters with the limits on jumps and drops raised.
    pub fn unlimited(self) -> HullParams {
        let (own, reach) = (self.level.hull(self.hull), (FORCED_REACH * self.level.header.frame.units.inch()) as f32);
        let [jump_up, jump_across, drop] = [own.jump_up, own.jump_across, own.drop].map(|limit| limit.max(reach));
        self.level.params_of(&Hull { jump_up, jump_across, drop, ..own.clone() })
    }

    /// The attributes of the move that was just probed.
    pub fn attributes(self, prober: &mut Prober<'_>) -> LinkAttributes {
        let mut crossings = Vec::new();
        prober.crossings(&self.level.gate_solids, &mut crossings);
        let (gates, away) = gates_needed(&crossings, &prober.scratch.required_platforms);
        LinkAttributes { apex: prober.apex(), gates, away, ..LinkAttributes::default() }
    }

    /// The attributes of a forced move, with the gates on its path.
    pub fn forced(self, by: Move, from: Pose, to: Pose, scratch: &mut Scratch) -> LinkAttributes {
        let params = self.unlimited();
        let mut prober = self.level.prober_as(self.hull, &params, scratch);
        if prober.attempt(by, from, to).is_err() {
            prober.set_untested_path(by, from, to, None);
        }
        LinkAttributes { forced: true, is_overridden: true, ..self.attributes(&mut prober) }
    }

    /// Tries a link of up to three moves: to a take-off, the drop or jump, and on from the landing.
    pub fn in_parts(
        self,
        prober: &mut Prober<'_>,
        by: Move,
        from: Pose,
        to: Pose,
        walk: Option<&FailedWalk>,
    ) -> Option<Proof> {
        let mut parts = Vec::new();
        for Segment { by, from, to, cost } in prober.split(by, from, to, walk).ok()? {
            if !self.level.hull(self.hull).moves.contains(by) || prober.attempt(by, from, to).is_err() {
                return None;
            }
            let LinkAttributes { gates, away, apex, .. } = self.attributes(prober);
            parts.push(Part { by, needs: Part::moves_needed(by, from), to, cost, gates, away, apex, entity: None });
        }
        Some((parts.iter().map(|part| part.cost).sum(), LinkAttributes::of_parts(parts)))
    }

    /// Whether the hull has the move, and the stances allow it.
    pub fn suits(self, by: Move, from: Pose, to: Pose) -> bool {
        self.level.hull(self.hull).moves.contains(by)
            && match by {
                Move::Drop => from.may_drop_to(to),
                Move::Jump => from.may_jump_to(to),
                _ => from.move_to(to) == Some(by),
            }
    }

    /// The link by one move, if the probes pass it.
    pub fn link(self, prober: &mut Prober<'_>, by: Move, from: Pose, to: Pose) -> Option<Proof> {
        if !self.suits(by, from, to) {
            return None;
        }
        let may_go_straight = from.may_move_straight(to) || !matches!(by, Move::Drop | Move::Jump);
        if may_go_straight && prober.attempt(by, from, to).is_ok() {
            return Some((from.at.distance(to.at) * by.cost_factor(), self.attributes(prober)));
        }
        (by == Move::Jump || !may_go_straight).then(|| self.in_parts(prober, by, from, to, None)).flatten()
    }

    /// The links that the compiler finds for a pair that it does not prune: the usual move, or else a drop and a jump.
    pub fn links(self, prober: &mut Prober<'_>, from: Pose, to: Pose) -> Vec<(Move, Proof)> {
        let Some(usual) = from.move_to(to) else { return Vec::new() };
        let (mut links, mut decks) = (Vec::new(), Vec::new());
        let may_drop = match prober.attempt(usual, from, to) {
            Err(failure) if usual == Move::Walk && prober.is_too_high(&failure) && !failure.cause.may_be_a_drop() => {
                return links;
            }
            Err(failure) => usual != Move::Walk || failure.cause.may_be_a_drop(),
            Ok(()) => {
                decks.extend(prober.scratch.required_platforms.present.iter().copied().map(GateId));
                if self.suits(usual, from, to) {
                    links.push((usual, (from.at.distance(to.at) * usual.cost_factor(), self.attributes(prober))));
                }
                if decks.is_empty() {
                    return links;
                }
                true
            }
        };
        // A drop or a jump is useless if it needs every platform that the usual move needs.
        let is_useful = |(_, link): &Proof| decks.is_empty() || !decks.iter().all(|deck| link.gates.contains(deck));
        for by in may_drop.then_some(Move::Drop).into_iter().chain([Move::Jump]) {
            links.extend(self.link(prober, by, from, to).filter(is_useful).map(|proof| (by, proof)));
        }
        links
    }
}
