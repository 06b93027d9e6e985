//! Records when each square of the level last changed, so that a router checks only the links near a change.
//!
//! Stamps are unique in the process. So if a region has the same latest stamp in two worlds, both worlds descend from
//! that change and neither has changed there since. That holds for clones too, and after any number of changes.

use std::sync::{Arc, Weak};

use super::changes::new_stamp;
use crate::base::geometry::Bounds;

/// The grid has this many squares along each side, and repeats across a larger level. Places that share a square cost
/// each other a needless check, and nothing more.
const SIDE: usize = 64;

#[derive(Debug)]
pub(crate) struct ChangedSquares {
    square_width: f32,
    /// Empty until the first change.
    stamps: Vec<u64>,
    latest: u64,
    /// The latest stamp when this world was cloned, or 0 if it is no clone.
    cloned_at: u64,
    identity: Arc<()>,
}

impl Clone for ChangedSquares {
    fn clone(&self) -> ChangedSquares {
        ChangedSquares { stamps: self.stamps.clone(), cloned_at: self.latest, identity: Arc::default(), ..*self }
    }
}

impl ChangedSquares {
    pub fn new(square_width: f32) -> ChangedSquares {
        ChangedSquares { square_width, stamps: Vec::new(), latest: new_stamp(), cloned_at: 0, identity: Arc::default() }
    }

    pub fn record(&mut self, place: Bounds) {
        self.latest = new_stamp();
        self.stamps.resize(SIDE * SIDE, 0);
        self.squares(place).for_each(|square| self.stamps[square] = self.latest);
    }

    /// The stamp of the world's present state.
    pub fn stamp(&self) -> u64 {
        self.latest
    }

    /// The stamp of the last change that may have touched the region, seen from above. It is 0 if none has.
    pub fn stamp_in(&self, region: Bounds) -> u64 {
        if self.stamps.is_empty() { 0 } else { self.squares(region).map(|at| self.stamps[at]).fold(0, u64::max) }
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
            let shows = squares.stamp_in(region) == squares.stamp();
            let touches = change.min.cmple(region.max).all() && region.min.cmple(change.max).all();
            assert!(shows || !touches, "{change:?} in {region:?}");
            (touched, missed) = (touched + u32::from(touches), missed + u32::from(!shows));
        }
        assert!(touched > 100 && missed > 3000, "{touched} touched, {missed} missed");
    }
}
