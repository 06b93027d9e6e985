//! A leaf of the tree: a convex polygon with one floor.

use super::column::Column;
use super::partition::Heights;
use super::polygon::{Linear, Polygon};
use crate::runtime::probe::floor_map::{Band, Sizes, Surface};

pub(super) struct Cell {
    pub polygon: Polygon,
    pub band: Band,
    pub surface: Surface,
    /// Whether the floor is one sheet.
    pub is_sheet: bool,
    /// From this height or lower, the hull falls freely to the floor.
    pub clear_to: f64,
    /// A level band within these heights reaches less than half way to any other floor.
    pub room: Heights,
}

impl Cell {
    /// Only a smooth cell has its headroom and its room worked out.
    pub fn new(column: &Column<'_>, band: Band, surface: Surface, is_sheet: bool) -> Cell {
        let [least, most] = column.polygon.heights(band);
        let [below, clear_to] = if surface == Surface::Smooth { free_heights(column, band) } else { [most, least] };
        let above = clear_to + column.sizes.params.body.above;
        let room = [most - Sizes::BAND_REACH * (most - below), least + Sizes::BAND_REACH * (above - least)];
        Cell { polygon: column.polygon.clone(), band, surface, is_sheet, clear_to, room }
    }

    /// A cell that only bounds where the feet can be.
    pub fn doubtful(polygon: Polygon, [low, high]: Heights) -> Cell {
        let band = Band::level([low, high]);
        Cell { polygon, band, surface: Surface::Doubtful, is_sheet: false, clear_to: low, room: [high, low] }
    }

    /// The level band round the cell's own, if there is room for it.
    pub fn level_band(&self) -> Option<Band> {
        let [low, high] = self.polygon.heights(self.band);
        (self.room[0] <= low && high <= self.room[1]).then_some(Band::level([low, high]))
    }
}

/// A bound on the highest floor under this one, and on the lowest height at which the hull meets a solid above it.
fn free_heights(column: &Column<'_>, band: Band) -> Heights {
    let (Column { solids, sizes, polygon, .. }, plane) = (column, Linear::bottom_of(band));
    let ([least, most], height) = (polygon.heights(band), sizes.params.body.above);
    let is_on = |sheet: Band| (Linear::bottom_of(sheet) - plane).at(column.centre).abs() < height / 2.0;
    let (is_on_sheet, mut below, mut above) = (column.sheet.is_some_and(is_on), f64::NEG_INFINITY, f64::INFINITY);
    for part in column.set_aside.iter().copied().flatten().chain(column.parts) {
        // Floors are at least the hull's height apart.
        let is_above = part.top[1] >= least + height && part.bottom[0] < above;
        let is_below = part.top[0] <= most - height && part.top[1] > below;
        if (is_above || is_below)
            && solids.reaches(part, column.bounds)
            && !(is_on_sheet && column.is_in_sheet(part))
            && solids.sides(part).all(|side| polygon.range(side)[1] > sizes.unit)
        {
            if is_above && !column.is_under(part, Linear::top_of(band)) {
                above = part.bottom[0].max(least);
            }
            if is_below && !(part.covers && column.tops(part).map(|top| top.body).eq([plane])) {
                below = part.top[1].min(most - height);
            }
        }
    }
    [below, above]
}
