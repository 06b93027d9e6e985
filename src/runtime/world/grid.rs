//! A hierarchical loose grid: a 2D spatial index for items that move.
//!
//! Each item is in one cell: the cell that contains its centre, in the finest tier whose cells are at least as wide as
//! the item. So a move costs two look-ups, and memory depends on the number of items but not on their sizes.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::collision::Region;
use crate::base::geometry::Bounds;

/// The ratio between the cell sizes of consecutive tiers.
const TIER_RATIO: f32 = 4.0;

#[derive(Clone, Debug)]
struct Entry<T> {
    min: Vec2,
    max: Vec2,
    item: T,
}

#[derive(Clone, Debug)]
struct Tier<T> {
    cell: f32,
    /// The furthest that any item in this tier has extended from its centre.
    overhang: f32,
    cells: FxHashMap<IVec2, SmallVec<[Entry<T>; 2]>>,
}

#[derive(Clone, Debug)]
pub(super) struct Grid<T> {
    finest: f32,
    /// The tiers that are not empty.
    tiers: Vec<Tier<T>>,
}

impl<T> Tier<T> {
    /// Rounds down without `floor`, which is a call into the C library on baseline x86-64.
    #[inline]
    fn index_of(&self, coordinate: f32) -> i32 {
        let (cells, towards_zero) = (coordinate / self.cell, (coordinate / self.cell) as i32);
        towards_zero.saturating_sub(i32::from(cells < towards_zero as f32))
    }

    fn cell_of(&self, at: Vec2) -> IVec2 {
        IVec2::new(self.index_of(at.x), self.index_of(at.y))
    }

    fn allow_for(&mut self, place: Bounds) {
        // A little extra, for the rounding of its middle far from the origin.
        self.overhang = self.overhang.max(place.size().truncate().max_element() / 2.0 + self.cell / 64.0);
    }

    fn any<'a>(&'a self, region: &Region, counts: &mut impl FnMut(&'a T) -> bool) -> bool {
        let mut offer = |entries: &'a SmallVec<[Entry<T>; 2]>| {
            entries.iter().any(|entry| region.touches_in_plan(entry.min, entry.max) && counts(&entry.item))
        };
        let (low, high) = (region.bounds.min.truncate() - self.overhang, region.bounds.max.truncate() + self.overhang);
        if ((high - low) / self.cell + 1.0).element_product() > 4.0 * self.cells.len() as f32 {
            return self.cells.values().any(offer);
        }
        for y in self.cell_of(low).y..=self.cell_of(high).y {
            let row = [y, y + 1].map(|edge| edge as f32 * self.cell);
            let [west, east] = region.x_range(row[0] - self.overhang, row[1] + self.overhang);
            for x in self.index_of(west - self.overhang)..self.index_of(east + self.overhang).saturating_add(1) {
                if self.cells.get(&IVec2::new(x, y)).is_some_and(&mut offer) {
                    return true;
                }
            }
        }
        false
    }
}

impl<T> Grid<T> {
    pub fn new(finest: f32) -> Grid<T> {
        Grid { finest, tiers: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.tiers.is_empty()
    }

    fn cell_for(&self, place: Bounds) -> f32 {
        let mut cell = self.finest;
        while cell < place.size().truncate().max_element() {
            cell *= TIER_RATIO;
        }
        cell
    }

    fn tier_for(&mut self, place: Bounds) -> usize {
        let cell = self.cell_for(place);
        self.tiers.iter().position(|tier| tier.cell == cell).unwrap_or_else(|| {
            self.tiers.push(Tier { cell, overhang: 0.0, cells: FxHashMap::default() });
            self.tiers.len() - 1
        })
    }

    pub fn insert(&mut self, place: Bounds, item: T) {
        let index = self.tier_for(place);
        let tier = &mut self.tiers[index];
        tier.allow_for(place);
        let entry = Entry { min: place.min.truncate(), max: place.max.truncate(), item };
        tier.cells.entry(tier.cell_of(place.centre().truncate())).or_default().push(entry);
    }

    /// Removes the matching items. `place` must equal the bounds that they were inserted with.
    pub fn remove(&mut self, place: Bounds, matches: impl Fn(&T) -> bool) {
        let index = self.tier_for(place);
        let tier = &mut self.tiers[index];
        let cell = tier.cell_of(place.centre().truncate());
        let entries = tier.cells.entry(cell).or_default();
        entries.retain(|entry| !matches(&entry.item));
        if entries.is_empty() {
            tier.cells.remove(&cell);
        }
        if tier.cells.is_empty() {
            self.tiers.remove(index);
        }
    }

    /// Inserts, removes or moves an item. `before` must equal the bounds that it was inserted with.
    #[inline]
    pub fn replace(&mut self, before: Option<Bounds>, after: Option<Bounds>, item: T)
    where
        T: PartialEq,
    {
        if before == after || before.zip(after).is_some_and(|(old, new)| self.move_within_cell(old, new, &item)) {
            return;
        }
        if let Some(place) = before {
            self.remove(place, |other| *other == item);
        }
        if let Some(place) = after {
            self.insert(place, item);
        }
    }

    /// Returns false, and changes nothing, if the item must go to another cell.
    #[inline]
    fn move_within_cell(&mut self, before: Bounds, after: Bounds, item: &T) -> bool
    where
        T: PartialEq,
    {
        let (index, cell_size) = (self.tier_for(before), self.cell_for(after));
        let tier = &mut self.tiers[index];
        let cell = tier.cell_of(before.centre().truncate());
        let stays = tier.cell == cell_size && cell == tier.cell_of(after.centre().truncate());
        let entries = tier.cells.get_mut(&cell).filter(|_| stays);
        let Some(entry) = entries.and_then(|entries| entries.iter_mut().find(|entry| entry.item == *item)) else {
            return false;
        };
        (entry.min, entry.max) = (after.min.truncate(), after.max.truncate());
        tier.allow_for(after);
        true
    }

    /// Calls `found` once for each item whose bounds touch the region, ignoring height, in no particular order.
    pub fn visit<'a>(&'a self, region: &Region, mut found: impl FnMut(&'a T)) {
        self.any(region, |item| {
            found(item);
            false
        });
    }

    /// Like `visit`, but stops at the first item for which `counts` holds, and returns whether there was one.
    pub fn any<'a>(&'a self, region: &Region, mut counts: impl FnMut(&'a T) -> bool) -> bool {
        self.tiers.iter().any(|tier| tier.any(region, &mut counts))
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
                let scanned = (0..1500).filter(|&index| region.touches(places[index].min, places[index].max));
                assert_eq!(found, Vec::from_iter(scanned));
            }
        }
    }
}
