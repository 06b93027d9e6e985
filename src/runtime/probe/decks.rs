//! Probes near platforms. A platform's solid, its *deck*, is present only while its gate is open.
//!
//! One test must serve every state of the gates, so it finds which decks must be present and which must be absent. It
//! tries the move with no decks. Failing that, it starts with all the nearby decks, removes those that block the move,
//! and then removes those that the move does not need.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::base::geometry::Move;

/// A bit that is set in the owner of a deck's solids while they are mixed with the level's.
pub(crate) const DECK: u32 = 1 << 31;

/// The most decks for which every subset is tried. It also limits the decks that placing a hull may remove.
const MAX_SUBSET_DECKS: usize = 3;

/// Above this many decks, bisection is used, since removing each deck in turn takes quadratic time.
const MAX_TRIED_IN_TURN: usize = 16;

type Gates = SmallVec<[u32; 2]>;

/// The gates whose decks must be present, and those whose decks must be absent, for the last move.
#[derive(Clone, Default)]
pub(crate) struct RequiredPlatforms {
    pub present: Gates,
    pub away: Gates,
}

struct WithDecks<'a> {
    level: &'a dyn Solids,
    decks: &'a SolidSet,
    is_present: &'a dyn Fn(u32) -> bool,
}

impl Solids for WithDecks<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.level.visit(region, found);
        self.decks.visit(region, &mut |solid| {
            if (self.is_present)(solid.owner) {
                found(Solid { owner: solid.owner | DECK, ..solid });
            }
        });
    }
}

impl ProbeFailure {
    /// The gate of the platform that caused the failure, if any.
    pub fn deck(&self) -> Option<u32> {
        self.owner.filter(|owner| owner & DECK != 0).map(|owner| owner & !DECK)
    }
}

impl Prober<'_> {
    /// Calls `work` with a prober whose level includes the decks that `is_present` selects.
    pub fn with_platforms<T>(
        &mut self,
        is_present: &dyn Fn(u32) -> bool,
        work: impl FnOnce(&mut Prober<'_>) -> T,
    ) -> T {
        let Some(decks) = self.decks else { return work(self) };
        let level = &WithDecks { level: self.level, decks, is_present };
        work(&mut Prober { level, decks: None, scratch: self.scratch, ..*self })
    }

    /// Places the hull with all decks present, except those that leave it no room.
    pub fn place_on_decks(
        &mut self,
        place: impl Fn(&mut Prober<'_>) -> Result<Pose, ProbeFailure>,
    ) -> Result<Pose, ProbeFailure> {
        let mut away = Gates::new();
        loop {
            let placed = self.with_platforms(&|deck| !away.contains(&deck), &place);
            match placed.as_ref().err().and_then(ProbeFailure::deck) {
                Some(deck) if away.len() < MAX_SUBSET_DECKS => away.push(deck),
                Some(_) => return place(self),
                None => return placed,
            }
        }
    }

    pub(super) fn attempt_near_decks(
        &mut self,
        decks: &SolidSet,
        by: Move,
        from: Pose,
        to: Pose,
    ) -> Result<(), ProbeFailure> {
        let mut present = self.decks_near(decks, from, to);
        if present.is_empty() {
            return self.attempt_without_decks(by, from, to);
        }
        let without_decks = self.attempt_with(decks, &[], by, from, to);
        if without_decks.as_ref().is_ok_and(|in_the_way| in_the_way.is_empty()) {
            return Ok(());
        }
        if by == Move::Walk
            && present.len() > MAX_TRIED_IN_TURN
            && let Some(required) = self.bisect_walk(decks, &present, from, to)
        {
            self.scratch.required_platforms = required;
            return Ok(());
        }
        while let Err(failure) = self.attempt_with(decks, &present, by, from, to) {
            match failure.deck() {
                Some(obstacle) => present.retain(|deck| *deck != obstacle),
                None if without_decks.is_ok() => present.clear(),
                None => return Err(failure),
            }
        }
        // Remove the decks that the move does not need. Many are tried as a group, which is halved if any is needed.
        let candidates = present.clone();
        let run = if candidates.len() > MAX_TRIED_IN_TURN { candidates.len() } else { 1 };
        let mut runs: SmallVec<[&[u32]; 4]> = candidates.chunks(run).rev().collect();
        while let Some(run) = runs.pop() {
            let is_kept = |deck: &u32| run.binary_search(deck).is_err();
            let fewer: Gates = present.iter().copied().filter(is_kept).collect();
            if self.attempt_with(decks, &fewer, by, from, to).is_ok_and(|in_the_way| in_the_way.iter().all(is_kept)) {
                present = fewer;
            } else if run.len() > 1 {
                runs.extend(run.chunks(run.len().div_ceil(2)).rev());
            }
        }
        // The move may succeed with any subset of the decks, as when a gangway lies on a floor. Then it requires none.
        let holds_either_way = without_decks.is_ok()
            && present.len() <= MAX_SUBSET_DECKS
            && (1..1_u32 << present.len()).all(|bits| {
                let some: Gates = (0..present.len()).filter(|i| bits >> i & 1 != 0).map(|i| present[i]).collect();
                self.attempt_with(decks, &some, by, from, to).is_ok()
            });
        let away = self.attempt_with(decks, &present, by, from, to)?;
        self.scratch.required_platforms =
            RequiredPlatforms { present: if holds_either_way { Gates::new() } else { present }, away };
        Ok(())
    }

    /// Combines the requirements of the two halves of a walk. Returns `None` if the whole walk fails with them.
    fn bisect_walk(&mut self, decks: &SolidSet, near: &[u32], from: Pose, to: Pose) -> Option<RequiredPlatforms> {
        // Find a path to split. If some deck blocks the walk, try it with none.
        self.attempt_with(decks, near, Move::Walk, from, to)
            .or_else(|_| self.attempt_with(decks, &[], Move::Walk, from, to))
            .ok()?;
        let middle = from.at.midpoint(to.at).as_dvec3();
        let way = (to.at - from.at).truncate().as_dvec2();
        let along = |at: &DVec3| (*at - middle).truncate().dot(way);
        let leg = self.scratch.path.windows(2).find(|leg| along(&leg[1]) > 0.0)?;
        let middle = Pose::standing(leg[0].lerp(leg[1], along(&leg[0]) / (along(&leg[0]) - along(&leg[1]))).as_vec3());
        // Stop the recursion: halves that are shorter than the hull are near the same decks.
        (way.length() > 2.0 * self.params.body.half).then_some(())?;

        let mut present = Gates::new();
        for (from, to) in [(from, middle), (middle, to)] {
            self.attempt(Move::Walk, from, to).ok()?;
            present.extend_from_slice(&self.scratch.required_platforms.present);
        }
        present.sort_unstable();
        present.dedup();
        let away = self.attempt_with(decks, &present, Move::Walk, from, to).ok()?;
        Some(RequiredPlatforms { present, away })
    }

    fn decks_near(&self, decks: &SolidSet, from: Pose, to: Pose) -> Gates {
        let (region, mut near) = (Region::in_plan(from.at, to.at, self.params.body.half as f32), Gates::new());
        decks.visit(&region, &mut |solid| near.push(solid.owner));
        near.sort_unstable();
        near.dedup();
        near
    }

    /// Tests the move with only the decks in `present`, which must be sorted. Returns the other decks on its path.
    fn attempt_with(
        &mut self,
        decks: &SolidSet,
        present: &[u32],
        by: Move,
        from: Pose,
        to: Pose,
    ) -> Result<Gates, ProbeFailure> {
        let is_present = |deck: u32| present.binary_search(&deck).is_ok();
        self.with_platforms(&is_present, |prober| {
            [from, to].into_iter().try_for_each(|end| prober.require_floor(end))?;
            prober.attempt_without_decks(by, from, to)
        })?;
        let mut crossings = Vec::new();
        self.crossings(decks, &mut crossings);
        Ok(crossings.iter().map(|crossing| crossing.owner).filter(|&deck| !is_present(deck)).collect())
    }

    /// Checks the floor under a standing end. The probes for jumps and flights do not check it.
    fn require_floor(&mut self, end: Pose) -> Result<(), ProbeFailure> {
        if !matches!(end.stance, Stance::Standing | Stance::Pinned) {
            return Ok(());
        }
        let (at, step) = (end.at.as_dvec3(), self.params.step);
        let no_floor = |failure: ProbeFailure| {
            if failure.cause == Cause::NoRoom { failure } else { ProbeFailure::new(Cause::Unsupported, at) }
        };
        self.stand(at, step, step).map(drop).map_err(no_floor)
    }
}
