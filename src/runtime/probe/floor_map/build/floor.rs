//! Tests whether one floor makes a whole polygon a cell.
//!
//! A floor has a *base*: a solid or a sheet that lies under all of the polygon. Every other solid must be below the
//! base, or a little above it, or clear of the hull's head. Something must support the hull everywhere.

use glam::DVec2;

use super::cell::Cell;
use super::classify::Finding;
use super::column::{Column, Overlap, Parts};
use super::polygon::Linear;
use super::solids::{Face, Part};
use crate::runtime::probe::floor_map::{Band, Surface};

#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    band: Band,
    is_steep: bool,
    /// `None` for the column's sheet.
    base: Option<&'a Part>,
    /// The base is solid from this height up to the floor.
    underside: f64,
}

fn is_steep(column: &Column<'_>, slope: DVec2) -> bool {
    slope.length_squared() > column.sizes.params.gradient.powi(2)
}

impl<'a> Floor<'a> {
    /// The floor in the layer that is highest at the polygon's centre.
    pub fn highest(column: &Column<'a>) -> Option<Floor<'a>> {
        let sheet = column.sheet.filter(|band| band.height() <= column.sizes.narrow_band());
        let is_base = |part: &&Part| part.covers && !part.is_buried && !(sheet.is_some() && column.is_in_sheet(part));
        let on_solids = column.parts.iter().filter(is_base).filter_map(|part| {
            let Linear { slope, base } =
                if part.top[0] == part.top[1] { Linear::constant(part.top[0]) } else { column.tops(part).next()?.body };
            let band = Band { slope, low: base, high: base };
            Some(Floor { band, is_steep: is_steep(column, slope), base: Some(part), underside: part.bottom[1] })
        });
        let on_sheet = sheet.map(|band| {
            let underside = column.polygon.heights(band)[1] - column.sizes.params.body.above;
            Floor { band, is_steep: false, base: None, underside }
        });
        let heights = |floor: &Floor<'_>| floor.band.at(column.centre);
        let is_in_layer =
            |floor: &Floor<'_>| heights(floor)[0] <= column.heights[1] && heights(floor)[1] >= column.heights[0];
        on_solids.chain(on_sheet).filter(is_in_layer).max_by(|a, b| heights(a)[0].total_cmp(&heights(b)[0]))
    }

    /// A cell with a level band round everything that the feet may rest on, if that is less than a step high.
    pub fn rough_cell(column: &Column<'a>) -> Option<Cell> {
        let covering = column.parts.iter().filter(|part| part.covers && part.top[0] <= column.heights[1]);
        let base = covering.max_by(|a, b| a.top[0].total_cmp(&b.top[0]))?;
        let limit = base.top[0] + column.sizes.rough_band();
        let (lower, overhead): (Parts<'_>, Parts<'_>) = column.parts.iter().partition(|part| part.bottom[0] < limit);
        let band = Band::level([base.top[0], lower.iter().fold(base.top[1], |high, part| high.max(part.top[1]))]);
        let floor = Floor { band, is_steep: true, base: Some(base), underside: base.bottom[1] };
        (band.high <= limit && floor.is_alone(column, &lower, &overhead) && floor.cut_at_ledge(column).is_none())
            .then(|| Cell::new(column, band, Surface::Rough, false))
    }

    /// Widens the band to include the solids just above it, and cuts along any other that the hull would meet.
    pub fn fit(mut self, column: &Column<'a>) -> Finding {
        let (sizes, plane, noise) = (column.sizes, Linear::bottom_of(self.band), column.sizes.params.tolerance.noise());
        // A level floor gives exact heights, so a large one takes in no brush.
        let is_large = column.polygon.area() > sizes.width().powi(2);
        let stays_exact = |part: &Part| is_large && column.solids.shape(part).triangle.is_none();
        let most_rise = |part: &Part| if stays_exact(part) { sizes.unit } else { sizes.narrow_band() };
        let [mut hidden, mut shown, mut higher, mut overhead] = [const { Parts::new_const() }; 4];
        for part in column.parts {
            if self.is_own(column, part) {
                continue;
            }
            match column.rise(part, plane) {
                rise if rise <= noise => hidden.push(part),
                rise if rise <= most_rise(part) && part.top[1] <= column.heights[1] => {
                    self.band.high = self.band.high.max(plane.base + rise);
                    shown.push(part);
                }
                _ => higher.push(part),
            }
        }
        for part in column.largest_first(higher, plane) {
            match column.between(part, plane + noise, Linear::top_of(self.band) + -noise) {
                None if column.between(part, plane + noise, plane + f64::INFINITY).is_none() => hidden.push(part),
                None => overhead.push(part),
                Some(overlap) if overlap.lines.is_empty() => return self.bury(column, part),
                overlap => return Finding::cut(column, overlap, column.is_wall(part, plane)),
            }
        }
        for (base, top) in self.base.into_iter().flat_map(|base| column.tops(base).skip(1).map(move |top| (base, top)))
        {
            self.band.low = self.band.low.min(plane.base + column.polygon.range(top.body - plane)[0]);
            if self.band.height() > sizes.narrow_band() || stays_exact(base) || self.differs(column, top) {
                return Finding::cut(column, column.overlap([top.body - plane]), false);
            }
            // What the base's first face hides may show above its other faces.
            shown.append(&mut hidden);
        }
        let is_sheet = shown.iter().chain(&self.base).all(|part| column.is_in_sheet(part));
        let mut apart = shown.iter().filter(|part| self.is_steep || !column.is_in_sheet(part));
        if let Some(overlap) = apart.find_map(|part| self.differing_face(column, part)) {
            return Finding::cut(column, Some(overlap), false);
        }
        let surface = match self.is_steep {
            true => Surface::Steep,
            false if is_sheet || shown.is_empty() => Surface::Smooth,
            false => Surface::Stepped,
        };
        hidden.append(&mut shown);
        hidden.retain(|part| !(is_sheet && column.is_in_sheet(part)));
        if !self.is_alone(column, &hidden, &overhead) {
            return Finding::Halve;
        }
        self.cut_at_ledge(column).unwrap_or_else(|| Finding::Cell(Cell::new(column, self.band, surface, is_sheet)))
    }

    fn is_own(&self, column: &Column<'_>, part: &Part) -> bool {
        self.base.map_or_else(|| column.is_in_sheet(part), |base| base.shape == part.shape)
    }

    /// Whether the layer has no other floor, under the base or on the solids overhead.
    fn is_alone(&self, column: &Column<'_>, lower: &[&Part], overhead: &[&Part]) -> bool {
        overhead.iter().all(|part| part.is_buried || part.top[0] > column.heights[1])
            && !lower.iter().any(|part| column.may_be_floor_below(part, self.underside))
    }

    /// Deals with a solid that the band runs into all over the polygon.
    fn bury(&self, column: &Column<'_>, solid: &Part) -> Finding {
        let plane = Linear::bottom_of(self.band);
        let top = if self.base.is_some() { plane } else { Linear::top_of(self.band) };
        match (column.between(solid, top, plane), self.base.and_then(|base| column.tops(base).nth(1))) {
            (Some(overlap), None) if overlap.lines.is_empty() => Finding::Buried(
                column.parts.iter().filter(|part| self.is_own(column, part)).map(|part| part.shape).collect(),
            ),
            (Some(overlap), Some(other)) if overlap.lines.is_empty() => {
                Finding::cut(column, column.overlap([other.body - plane]), false)
            }
            (overlap, _) => Finding::cut(column, overlap, true),
        }
    }

    /// Returns `None` if the hull is supported all over the floor.
    fn cut_at_ledge(&self, column: &Column<'_>) -> Option<Finding> {
        let (low, high) = (Linear::bottom_of(self.band), Linear::top_of(self.band));
        let is_just_below = |sheet: Band| {
            let depth = high - Linear::bottom_of(sheet);
            depth.at(column.centre) >= 0.0 && column.polygon.range(depth)[1] < column.sizes.sheet_slack()
        };
        if self.base.is_none() || column.sheet.is_some_and(is_just_below) {
            return None;
        }
        let supported = |part: &Part, feet: Linear| {
            let [sides, _, bottoms] = column.solids.faces(part);
            // The inset keeps a crack that is exactly as wide as the hull's middle from being lost.
            let sides = sides.map(|side| side.support() + -2.0 * column.sizes.unit);
            let tops = column.solids.all_tops(part).iter().map(|top| top.support() - feet);
            column.overlap(sides.chain(tops).chain(bottoms.map(|bottom| high - bottom.body)))
        };
        let (supports, mut largest) = (|| column.parts.iter().filter(|part| part.may_support), None::<Overlap>);
        for overlap in supports().filter_map(|part| supported(part, high)) {
            if overlap.lines.is_empty() {
                return None;
            }
            largest = largest.filter(|known| known.polygon.area() >= overlap.polygon.area()).or(Some(overlap));
        }
        let may_be_supported = || self.band.height() > 0.0 && supports().any(|part| supported(part, low).is_some());
        Some(if largest.is_some() || may_be_supported() {
            Finding::cut(column, largest, false)
        } else {
            Finding::Empty
        })
    }

    /// Whether a face is steep and the floor is not, or the other way round.
    fn differs(&self, column: &Column<'_>, top: &Face) -> bool {
        (is_steep(column, top.body.slope) && !top.is_inner_bevel) != self.is_steep
    }

    /// Where the feet may rest on a face of the part that differs from the floor.
    fn differing_face(&self, column: &Column<'_>, part: &Part) -> Option<Overlap> {
        let lowest = Linear::bottom_of(self.band) + column.sizes.unit;
        let tops = column.tops(part).enumerate();
        let differing = tops.clone().filter(|(_, top)| self.differs(column, top));
        let shows = |(index, top): (usize, &Face)| {
            let others = tops.clone().filter(|(other, _)| *other != index).map(|(_, other)| other.body - top.body);
            column.overlap(std::iter::once(top.body - lowest).chain(column.solids.sides(part)).chain(others))
        };
        if column.rise(part, lowest) > 0.0 { differing.filter_map(shows).next() } else { None }
    }
}
