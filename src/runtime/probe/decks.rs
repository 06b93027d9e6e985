//! Platforms: solids that are there only while their gate is open.
//!
//! A move near one is proved for no particular state. It learns which decks must be there and which must be away.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::{Region, Solid, SolidSet, Solids};
use crate::base::geometry::Move;

/// Set in the owner of a deck's solids while they are mixed with the level's.
pub(crate) const DECK: u32 = 1 << 31;

/// A move that holds both with some decks and without them is tried with each mixture of this many at most.
const MAX_MIXED: usize = 3;

/// A walk past more decks than this is judged in halves, since trying it without each in turn takes quadratic time.
const MAX_TRIED_IN_TURN: usize = 16;

type Gates = SmallVec<[u32; 2]>;

/// What the last proved move asks of the platforms.
#[derive(Clone, Default)]
pub(crate) struct RequiredPlatforms {
    pub there: Gates,
    pub away: Gates,
}

struct WithDecks<'a> {
    level: &'a dyn Solids,
    decks: &'a SolidSet,
    is_there: &'a dyn Fn(u32) -> bool,
}

impl Solids for WithDecks<'_> {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        self.level.visit(region, found);
        self.decks.visit(region, &mut |solid| {
            if (self.is_there)(solid.owner) {
                found(Solid { owner: solid.owner | DECK, ..solid });
            }
        });
    }
}

impl ProbeFailure {
    /// The gate of the platform that is to blame, if one is.
    pub fn deck(&self) -> Option<u32> {
        self.owner.filter(|owner| owner & DECK != 0).map(|owner| owner & !DECK)
    }
}

impl Prober<'_> {
    /// Probes a level of which these platforms' decks are a part.
    pub fn with_platforms<T>(&mut self, is_there: &dyn Fn(u32) -> bool, work: impl FnOnce(&mut Prober<'_>) -> T) -> T {
        let Some(decks) = self.decks else { return work(self) };
        let level = &WithDecks { level: self.level, decks, is_there };
        work(&mut Prober {
            level,
            decks: None,
            water: self.water,
            bans: self.bans,
            params: self.params,
            scratch: self.scratch,
        })
    }

    /// Places the hull with every deck there but those that leave it no room.
    pub fn place_on_decks(
        &mut self,
        place: impl Fn(&mut Prober<'_>) -> Result<Pose, ProbeFailure>,
    ) -> Result<Pose, ProbeFailure> {
        let mut away = Gates::new();
        loop {
            let placed = self.with_platforms(&|deck| !away.contains(&deck), &place);
            match placed.as_ref().err().and_then(ProbeFailure::deck) {
                Some(deck) if away.len() < MAX_MIXED => away.push(deck),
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
        let mut there = self.decks_near(decks, from, to);
        if there.is_empty() {
            return self.make(by, from, to);
        }
        let bare = self.attempt_with(decks, &[], by, from, to);
        if bare.as_ref().is_ok_and(|in_the_way| in_the_way.is_empty()) {
            return Ok(());
        }
        if by == Move::Walk
            && there.len() > MAX_TRIED_IN_TURN
            && let Some(needs) = self.needs_of_halves(decks, &there, from, to)
        {
            self.scratch.required_platforms = needs;
            return Ok(());
        }
        while let Err(failure) = self.attempt_with(decks, &there, by, from, to) {
            match failure.deck() {
                Some(obstacle) => there.retain(|deck| *deck != obstacle),
                None if bare.is_ok() => there.clear(),
                None => return Err(failure),
            }
        }
        // Many decks are tried in runs, and a run is halved if the move needs any of it.
        let candidates = there.clone();
        let run = if candidates.len() > MAX_TRIED_IN_TURN { candidates.len() } else { 1 };
        let mut runs: SmallVec<[&[u32]; 4]> = candidates.chunks(run).rev().collect();
        while let Some(run) = runs.pop() {
            let is_kept = |deck: &u32| run.binary_search(deck).is_err();
            let fewer: Gates = there.iter().copied().filter(is_kept).collect();
            if self.attempt_with(decks, &fewer, by, from, to).is_ok_and(|in_the_way| in_the_way.iter().all(is_kept)) {
                there = fewer;
            } else if run.len() > 1 {
                runs.extend(run.chunks(run.len().div_ceil(2)).rev());
            }
        }
        // As where a gangway lies on a floor.
        let holds_either_way = bare.is_ok()
            && there.len() <= MAX_MIXED
            && (1..1_u32 << there.len()).all(|bits| {
                let some: Gates = (0..there.len()).filter(|i| bits >> i & 1 != 0).map(|i| there[i]).collect();
                self.attempt_with(decks, &some, by, from, to).is_ok()
            });
        let away = self.attempt_with(decks, &there, by, from, to)?;
        self.scratch.required_platforms =
            RequiredPlatforms { there: if holds_either_way { Gates::new() } else { there }, away };
        Ok(())
    }

    /// What the two halves of a walk ask of the platforms, if the whole walk holds with that.
    fn needs_of_halves(&mut self, decks: &SolidSet, near: &[u32], from: Pose, to: Pose) -> Option<RequiredPlatforms> {
        // Decks that are in the way would stop a walk among them all.
        self.attempt_with(decks, near, Move::Walk, from, to)
            .or_else(|_| self.attempt_with(decks, &[], Move::Walk, from, to))
            .ok()?;
        let middle = from.at.midpoint(to.at).as_dvec3();
        let way = (to.at - from.at).truncate().as_dvec2();
        let along = |at: &DVec3| (*at - middle).truncate().dot(way);
        let leg = self.scratch.path.windows(2).find(|leg| along(&leg[1]) > 0.0)?;
        let middle = Pose::standing(leg[0].lerp(leg[1], along(&leg[0]) / (along(&leg[0]) - along(&leg[1]))).as_vec3());
        // Halves that are shorter than the hull have the same decks.
        (way.length() > 2.0 * self.params.body.half).then_some(())?;

        let mut there = Gates::new();
        for (from, to) in [(from, middle), (middle, to)] {
            self.attempt(Move::Walk, from, to).ok()?;
            there.extend_from_slice(&self.scratch.required_platforms.there);
        }
        there.sort_unstable();
        there.dedup();
        let away = self.attempt_with(decks, &there, Move::Walk, from, to).ok()?;
        Some(RequiredPlatforms { there, away })
    }

    fn decks_near(&self, decks: &SolidSet, from: Pose, to: Pose) -> Gates {
        let (region, mut near) = (Region::in_plan(from.at, to.at, self.params.body.half as f32), Gates::new());
        decks.visit(&region, &mut |solid| near.push(solid.owner));
        near.sort_unstable();
        near.dedup();
        near
    }

    /// Proves the move with just these decks there, which must be in order, and gives the others that would be in its way.
    fn attempt_with(
        &mut self,
        decks: &SolidSet,
        there: &[u32],
        by: Move,
        from: Pose,
        to: Pose,
    ) -> Result<Gates, ProbeFailure> {
        let is_there = |deck: u32| there.binary_search(&deck).is_ok();
        self.with_platforms(&is_there, |prober| {
            [from, to].into_iter().try_for_each(|end| prober.keep_footing(end))?;
            prober.make(by, from, to)
        })?;
        let mut crossings = Vec::new();
        self.crossings(decks, &mut crossings);
        Ok(crossings.iter().map(|crossing| crossing.owner).filter(|&deck| !is_there(deck)).collect())
    }

    /// A jump or a flight would not notice that the floor under its end has gone.
    fn keep_footing(&mut self, end: Pose) -> Result<(), ProbeFailure> {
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
