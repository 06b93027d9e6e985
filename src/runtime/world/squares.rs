//! Records when each square of the level last changed, so that a router checks only the links near a change.
//!
//! Stamps are unique in the process. So if a region has the same latest stamp in two worlds, both worlds descend from
//! that change and neither has changed there since. That holds for clones too, and after any number of changes.
//!
//! Each phase has stamps of its own, so its changes cost nothing to the travellers outside it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::changes::new_stamp;
use super::items::fingerprint;
use crate::base::geometry::Bounds;

/// The grid has this many squares along each side, and repeats across a larger level. Places that share a square cost
/// each other a needless check, and nothing more.
const SIDE: usize = 64;

#[derive(Debug)]
pub(crate) struct ChangedSquares {
    square_width: f32,
    /// The common state's stamps. Empty until its first change.
    stamps: Vec<u64>,
    /// By name, and then by square. A world may have a phase for each player, with few changes in each.
    phases: BTreeMap<String, FxHashMap<usize, u64>>,
    latest: u64,
    /// The latest stamp when this world was cloned, or 0 if it is no clone.
    cloned_at: u64,
    identity: Arc<()>,
}

impl Clone for ChangedSquares {
    fn clone(&self) -> ChangedSquares {
        let (stamps, phases) = (self.stamps.clone(), self.phases.clone());
        ChangedSquares { stamps, phases, cloned_at: self.latest, identity: Arc::default(), ..*self }
    }
}

impl ChangedSquares {
    pub fn new(square_width: f32) -> ChangedSquares {
        let (stamps, phases, identity) = Default::default();
        ChangedSquares { square_width, stamps, phases, latest: new_stamp(), cloned_at: 0, identity }
    }

    /// Records a change that every traveller may see.
    pub fn record(&mut self, place: Bounds) {
        self.latest = new_stamp();
        self.stamps.resize(SIDE * SIDE, 0);
        self.squares(place).for_each(|square| self.stamps[square] = self.latest);
    }

    /// Records a change that only the travellers in a phase may see.
    pub fn record_in(&mut self, phase: &str, place: Bounds) {
        self.latest = new_stamp();
        let stamps = self.squares(place).zip(std::iter::repeat(self.latest));
        self.phases.entry(phase.to_owned()).or_default().extend(stamps);
    }

    pub fn remove_phase(&mut self, phase: &str) {
        if self.phases.remove(phase).is_some() {
            self.latest = new_stamp();
        }
    }

    /// The stamp of the world's present state.
    pub fn stamp(&self) -> u64 {
        self.latest
    }

    /// Identifies the last changes that may have touched the region, seen from above, in the common state and in each
    /// of those phases. It is 0 if none has.
    pub fn stamp_in(&self, region: Bounds, phases: &[String]) -> u64 {
        let common = self.squares(region).filter_map(|square| self.stamps.get(square).copied()).fold(0, u64::max);
        let last =
            |own: &FxHashMap<usize, u64>| self.squares(region).filter_map(|square| own.get(&square).copied()).max();
        let in_phases = phases.iter().filter_map(|phase| last(self.phases.get(phase)?));
        in_phases.fold(common, |under, stamp| fingerprint((under, stamp), []))
    }

    /// Tells this world from its clones, and expires when the world is dropped.
    pub fn identity(&self) -> Weak<()> {
        Arc::downgrade(&self.identity)
    }

    /// Whether the state with that stamp is the present one, or older than the cloning that made this world.
    pub fn may_descend_from(&self, stamp: u64) -> bool {
        stamp == self.latest || stamp <= self.cloned_at
    }

    fn squares(&self, region: Bounds) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = [0, 1].map(|axis| {
            let [first, last] = [region.min[axis], region.max[axis]].map(|at| (at / self.square_width) as i64);
            (first..=last).take(SIDE).map(|index| index.rem_euclid(SIDE as i64) as usize)
        });
        rows.flat_map(move |row| columns.clone().map(move |column| row * SIDE + column))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_change_shows_in_every_region_that_it_touches_and_in_few_others() {
        let (mut squares, mut random) = (ChangedSquares::new(10.0), fastrand::Rng::with_seed(1));
        let mut place = || {
            let centre = Vec3::new(random.f32(), random.f32(), 0.5) * 2000.0 - 1000.0;
            Bounds::of([centre]).grown(libm::powf(3000.0, random.f32().powi(4)))
        };
        let (mut touched, mut missed) = (0, 0);
        for _ in 0..5000 {
            let (change, region) = (place(), place());
            squares.record(change);
            let shows = squares.stamp_in(region, &[]) == squares.stamp();
            let touches = change.min.cmple(region.max).all() && region.min.cmple(change.max).all();
            assert!(shows || !touches, "{change:?} in {region:?}");
            (touched, missed) = (touched + u32::from(touches), missed + u32::from(!shows));
        }
        assert!(touched > 100 && missed > 3000, "{touched} touched, {missed} missed");
    }

    #[test]
    fn a_phase_changes_only_the_stamps_of_its_own_travellers() {
        let (mut squares, place, quest) = (ChangedSquares::new(10.0), Bounds::of([Vec3::ZERO]), ["quest".to_owned()]);
        squares.record_in("quest", place);
        squares.record(place);
        let stamps = |squares: &ChangedSquares| [squares.stamp_in(place, &[]), squares.stamp_in(place, &quest)];
        let [outside, inside] = stamps(&squares);
        assert_ne!(outside, inside);
        squares.record_in("quest", place);
        assert!(stamps(&squares)[0] == outside && stamps(&squares)[1] != inside);
        squares.remove_phase("quest");
        assert_eq!(stamps(&squares), [outside; 2]);
    }
}
