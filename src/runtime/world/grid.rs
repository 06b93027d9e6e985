//! A spatial index, in plan, for things that move.
//!
//! Each thing is in one cell: the one that holds its middle, on the finest level whose cells are as wide as it is.
//! So a move is two look-ups, and memory follows the number of things, whatever their sizes.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::collision::Region;
use crate::base::geometry::Bounds;

/// Each level's cells are this many times as wide as those of the one before.
const COARSENING: f32 = 4.0;

#[derive(Clone, Debug)]
struct Entry<T> {
    min: Vec2,
    max: Vec2,
    item: T,
}

#[derive(Clone, Debug)]
struct Tier<T> {
    cell: f32,
    /// The furthest that anything here has reached from its middle.
    overhang: f32,
    cells: FxHashMap<IVec2, SmallVec<[Entry<T>; 2]>>,
}

#[derive(Clone, Debug)]
pub(super) struct Grid<T> {
    finest: f32,
    /// Only those that hold something.
    levels: Vec<Tier<T>>,
}

impl<T> Tier<T> {
    /// `floor` is a call into the C library on the baseline x86-64.
    #[inline]
    fn index_of(&self, coordinate: f32) -> i32 {
        let (cells, towards_zero) = (coordinate / self.cell, (coordinate / self.cell) as i32);
        towards_zero.saturating_sub(i32::from(cells < towards_zero as f32))
    }

    fn cell_of(&self, at: Vec2) -> IVec2 {
        IVec2::new(self.index_of(at.x), self.index_of(at.y))
    }

    fn visit<'a>(&'a self, region: &Region, found: &mut impl FnMut(&'a T)) {
        let mut offer = |entries: &'a SmallVec<[Entry<T>; 2]>| {
            entries
                .iter()
                .filter(|entry| region.touches_in_plan(entry.min, entry.max))
                .for_each(|entry| found(&entry.item));
        };
        let (low, high) = (region.bounds.min.truncate() - self.overhang, region.bounds.max.truncate() + self.overhang);
        if ((high - low) / self.cell + 1.0).element_product() > 4.0 * self.cells.len() as f32 {
            return self.cells.values().for_each(offer);
        }
        for y in self.cell_of(low).y..=self.cell_of(high).y {
            let row = [y, y + 1].map(|edge| edge as f32 * self.cell);
            let [west, east] = region.x_range(row[0] - self.overhang, row[1] + self.overhang);
            for x in self.index_of(west - self.overhang)..self.index_of(east + self.overhang).saturating_add(1) {
                if let Some(entries) = self.cells.get(&IVec2::new(x, y)) {
                    offer(entries);
                }
            }
        }
    }
}

impl<T> Grid<T> {
    pub fn new(finest: f32) -> Grid<T> {
        Grid { finest, levels: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    fn level_for(&mut self, place: Bounds) -> usize {
        let mut cell = self.finest;
        while cell < place.size().truncate().max_element() {
            cell *= COARSENING;
        }
        self.levels.iter().position(|level| level.cell == cell).unwrap_or_else(|| {
            self.levels.push(Tier { cell, overhang: 0.0, cells: FxHashMap::default() });
            self.levels.len() - 1
        })
    }

    pub fn insert(&mut self, place: Bounds, item: T) {
        let index = self.level_for(place);
        let level = &mut self.levels[index];
        // A little extra, for the rounding of its middle far from the origin.
        level.overhang = level.overhang.max(place.size().truncate().max_element() / 2.0 + level.cell / 64.0);
        let entry = Entry { min: place.min.truncate(), max: place.max.truncate(), item };
        level.cells.entry(level.cell_of(place.centre().truncate())).or_default().push(entry);
    }

    /// `place` must be the one that it was put in with.
    pub fn remove(&mut self, place: Bounds, is_it: impl Fn(&T) -> bool) {
        let index = self.level_for(place);
        let level = &mut self.levels[index];
        let cell = level.cell_of(place.centre().truncate());
        let entries = level.cells.entry(cell).or_default();
        entries.retain(|entry| !is_it(&entry.item));
        if entries.is_empty() {
            level.cells.remove(&cell);
        }
        if level.cells.is_empty() {
            self.levels.remove(index);
        }
    }

    /// Yields, once each and in no particular order, the things whose places touch the region in plan.
    pub fn visit<'a>(&'a self, region: &Region, mut found: impl FnMut(&'a T)) {
        self.levels.iter().for_each(|level| level.visit(region, &mut found));
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds_at_every_size_and_far_from_the_origin() {
        let mut random = fastrand::Rng::with_seed(1);
        for origin in [0.0, -3.0e6] {
            let point = |random: &mut fastrand::Rng| Vec3::new(random.f32(), random.f32(), 0.0) * 9000.0 + origin;
            let mut place = || Bounds::of([point(&mut random)]).grown(libm::powf(3000.0, random.f32().powi(3)));
            let (places, mut grid) = (Vec::from_iter((0..2000).map(|_| place())), Grid::new(128.0));
            places.iter().enumerate().for_each(|(index, &place)| grid.insert(place, index));
            (1500..2000).for_each(|index| grid.remove(places[index], |item| *item == index));
            for round in 0..600 {
                let (from, to) = (point(&mut random), point(&mut random));
                let to = [to, from, to.with_x(from.x), to.with_y(from.y), from.lerp(to, 0.1)][round % 5];
                let (region, mut found) = (Region::in_plan(from, to, 200.0 * random.f32()), Vec::new());
                grid.visit(&region, |&index| found.push(index));
                found.sort_unstable();
                assert_eq!(
                    found,
                    Vec::from_iter((0..1500).filter(|&index| region.touches(places[index].min, places[index].max)))
                );
            }
        }
    }
}
