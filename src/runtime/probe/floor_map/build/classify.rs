//! Decides whether one layer of a polygon is a cell, and where to cut it if it is not.
//!
//! A cell needs a *base*: a solid or a sheet that lies under all of it. Every other solid must be below the base, or a
//! little above it, or clear of the hull's head. Something must support the hull everywhere.

use glam::DVec2;
use smallvec::SmallVec;

use super::partition::{Detail, Heights, Layer};
use super::polygon::{Cut, Linear, Polygon};
use super::sheet::SheetFinder;
use super::solids::{Face, Part, TileSolids};
use crate::runtime::probe::floor_map::{Band, Sizes, Surface};

pub(super) struct Cell {
    pub polygon: Polygon,
    pub band: Band,
    pub surface: Surface,
    /// From this height or lower, the hull falls freely to the floor.
    pub clear_to: f64,
    /// Whether the floor is one sheet.
    pub is_sheet: bool,
    /// A level band within these heights reaches less than half way to any other floor.
    pub room: Heights,
}

impl Cell {
    /// The level band round the cell's own, if there is room for it.
    pub fn level_band(&self) -> Option<Band> {
        let (low, high) = (self.polygon.range(low(self.band))[0], self.polygon.range(high(self.band))[1]);
        (self.room[0] <= low && high <= self.room[1]).then_some(Band { slope: DVec2::ZERO, low, high })
    }
}

/// Signed distances from lines.
type Lines = SmallVec<[Linear; 8]>;

pub(super) enum Finding {
    Empty,
    Cell(Cell),
    /// Some parts were marked as buried, so the layers must be found again.
    Buried,
    /// The walkable triangles must be grown.
    NeedsDetail,
    /// The lines to cut along, and whether they follow a solid that is more than a step high.
    Cut(Lines, bool),
    Halve,
}

/// The part of the polygon that is inside some half-planes, and the lines that cut it out.
struct Overlap {
    polygon: Polygon,
    lines: Lines,
}

/// A floor that may turn out to be a cell.
#[derive(Clone, Copy)]
struct Floor {
    band: Band,
    surface: Surface,
    /// The index of the base among the parts, or `None` for a sheet.
    base: Option<usize>,
    /// The base is solid from this height up to the floor.
    underside: f64,
}

pub(super) struct Classifier<'a> {
    sizes: &'a Sizes,
    solids: &'a TileSolids<'a>,
    sheets: &'a mut SheetFinder,
    polygon: &'a Polygon,
    layer: Layer,
    /// The parts that were left to other layers, over this polygon or a larger one.
    set_aside: SmallVec<[&'a [Part]; 8]>,
    bounds: [DVec2; 2],
    centre: DVec2,
    sheet: Option<Band>,
}

impl<'a> Classifier<'a> {
    pub fn new(
        sizes: &'a Sizes,
        solids: &'a TileSolids<'a>,
        sheets: &'a mut SheetFinder,
        polygon: &'a Polygon,
        layer: Layer,
        set_aside: SmallVec<[&'a [Part]; 8]>,
    ) -> Classifier<'a> {
        let (bounds, centre) = (polygon.bounds(), polygon.centre());
        Classifier { sizes, solids, sheets, polygon, layer, set_aside, bounds, centre, sheet: None }
    }

    pub fn classify(&mut self, parts: &mut Vec<Part>) -> Finding {
        if self.sizes.sheet_slack() > 0.0 {
            self.sheet = self.sheets.find(self.solids, self.sizes, self.polygon, parts, self.layer.heights[1]);
        }
        if self.sheet.is_some() {
            parts.retain(|part| self.sheets.includes(part) || !self.misses(part));
        }
        if let Some(cell) = self.bare_sheet(parts) {
            return Finding::Cell(cell);
        }
        let size = self.bounds[1] - self.bounds[0];
        let is_thin = self.polygon.area() < size.length() * self.sizes.thin() / 2.0;
        let is_walkable = |part: &Part| self.solids.shape(part).triangle.as_ref().is_some_and(|own| own.is_walkable);
        match self.layer.detail {
            Detail::None => return Finding::Halve,
            Detail::Obstacles if parts.iter().any(is_walkable) => {
                return self.clear_sheet(parts, &is_walkable).filter(|_| !is_thin).unwrap_or(Finding::NeedsDetail);
            }
            _ => {}
        }
        let finding = match self.base(parts) {
            Some(floor) => self.fit(floor, parts),
            None => self.find_base(parts),
        };
        match finding {
            Finding::Cut(..) | Finding::Halve if is_thin => self.classify_thin(parts, finding),
            Finding::Halve if size.max_element() < self.sizes.width() / 8.0 => self.doubt(),
            _ => finding,
        }
    }

    /// Whether a solid is outside the polygon, though no one side of it shows that.
    fn misses(&self, part: &Part) -> bool {
        let [sides, ..] = self.solids.faces(part);
        match &self.solids.shape(part).triangle {
            Some(triangle) => self.sheets.misses(triangle, self.centre),
            None => !part.covers && self.overlap(sides.map(|side| side.body)).is_none(),
        }
    }

    /// A cell that only bounds where the feet can be.
    pub fn doubt(&self) -> Finding {
        let [low, high] = self.layer.heights;
        Finding::Cell(self.cell(Band { slope: DVec2::ZERO, low, high }, Surface::Doubtful, &[]))
    }

    /// Only a smooth cell has its headroom and its room worked out.
    fn cell(&self, band: Band, surface: Surface, parts: &[Part]) -> Cell {
        let (least, most) = (self.polygon.range(low(band))[0], self.polygon.range(high(band))[1]);
        let polygon = self.polygon.clone();
        if surface != Surface::Smooth {
            return Cell { polygon, band, surface, clear_to: least, is_sheet: false, room: [most, least] };
        }
        let (height, mut clear_to, mut below) = (self.sizes.params.body.above, f64::INFINITY, f64::NEG_INFINITY);
        let is_on_sheet = self.sheet.is_some_and(|sheet| (low(sheet) - low(band)).at(self.centre).abs() < height / 2.0);
        for part in self.set_aside.iter().copied().flatten().chain(parts) {
            // Floors are at least the hull's height apart.
            let is_above = part.top[1] >= least + height && part.bottom[0] < clear_to;
            let is_below = part.top[0] <= most - height && part.top[1] > below;
            if (is_above || is_below)
                && self.solids.reaches(part, self.bounds)
                && !(is_on_sheet && self.is_in_sheet(part))
            {
                let [mut sides, ..] = self.solids.faces(part);
                let is_over = sides.all(|side| self.polygon.range(side.body)[1] > self.sizes.unit);
                if is_over && is_above && !self.is_under(part, high(band)) {
                    clear_to = part.bottom[0].max(least);
                }
                if is_over
                    && is_below
                    && self.tops(part).all(|top| top.body.slope != band.slope || top.body.base != band.low)
                {
                    below = part.top[1].min(most - height);
                }
            }
        }
        let room = [most - Sizes::BAND_REACH * (most - below), least + Sizes::BAND_REACH * (clear_to + height - least)];
        Cell { polygon, band, surface, clear_to, is_sheet: false, room }
    }

    /// Cuts an obstacle or a sheet's rim off the polygon, so that the rest may be a bare sheet.
    fn clear_sheet(&self, parts: &[Part], is_walkable: &dyn Fn(&Part) -> bool) -> Option<Finding> {
        let floor = self.sheet.map_or(Linear::constant(self.layer.heights[0]), low);
        let is_obstacle = |&index: &usize| !is_walkable(&parts[index]) && !self.is_under(&parts[index], floor);
        let mut obstacles = self.largest_first(parts, &mut (0..parts.len()).filter(is_obstacle), floor);
        let overlap = obstacles.find_map(|(_, index)| {
            let [sides, ..] = self.solids.faces(&parts[index]);
            self.overlap(sides.map(|side| side.body))
        });
        let inside_rim = || {
            let [from, to] = self.sheets.rim.filter(|_| self.sheet.is_none())?;
            let (inward, body) = ((to - from).perp().normalize(), &self.sizes.params.body);
            self.overlap([Linear::through(from, inward) + -body.half * body.footprint.reach(inward)])
        };
        overlap.or_else(inside_rim).filter(|overlap| !overlap.lines.is_empty()).map(|overlap| self.cut(overlap, true))
    }

    /// The cell of a sheet that is alone in its layer. Beside a step, its band must be narrow.
    fn bare_sheet(&self, parts: &[Part]) -> Option<Cell> {
        let band = self.sheet?;
        let floor = self.sheet_floor(band);
        let is_hidden = |part: &Part| self.is_under(part, low(band)) && !self.may_be_another_floor(part, &floor);
        let cell = parts.iter().all(|part| self.sheets.includes(part) || is_hidden(part));
        let cell = cell.then(|| Cell { is_sheet: true, ..self.cell(band, Surface::Smooth, parts) })?;
        let fits = match self.polygon.cuts.contains(&Cut::Step) {
            true => band.high - band.low <= self.sizes.narrow_band(),
            false => band.high - band.low <= self.sizes.wide_band() || cell.level_band().is_some(),
        };
        fits.then_some(cell)
    }

    fn sheet_floor(&self, band: Band) -> Floor {
        let underside = self.polygon.range(high(band))[1] - self.sizes.params.body.above;
        Floor { band, surface: Surface::Smooth, base: None, underside }
    }

    /// The highest floor in the layer that lies under the whole polygon.
    fn base(&self, parts: &[Part]) -> Option<Floor> {
        let [least, most] = self.layer.heights;
        let covering = parts.iter().enumerate().filter(|(_, part)| part.covers && !part.is_buried);
        let floors = covering.map(|(index, part)| {
            // The first top is the lowest at the centre.
            let Linear { slope, base } = self.tops(part).next().expect("a solid has a top").body;
            let is_level = part.top[0] == part.top[1];
            let (slope, base) = if is_level { (DVec2::ZERO, part.top[0]) } else { (slope, base) };
            let surface = if self.is_steep(slope) { Surface::Steep } else { Surface::Smooth };
            Floor { band: Band { slope, low: base, high: base }, surface, base: Some(index), underside: part.bottom[1] }
        });
        let sheet = self.sheet.filter(|band| band.high - band.low <= self.sizes.narrow_band());
        let floors = floors
            .filter(|floor| sheet.is_none() || floor.base.is_some_and(|base| !self.sheets.includes(&parts[base])));
        let height = |floor: &Floor| low(floor.band).at(self.centre);
        let is_in_layer = |floor: &Floor| height(floor) <= most && high(floor.band).at(self.centre) >= least;
        let floors = floors.chain(sheet.map(|band| self.sheet_floor(band)));
        floors.filter(is_in_layer).max_by(|a, b| height(a).total_cmp(&height(b)))
    }

    /// Cuts along a solid, so that on one side it lies over the whole polygon, and is a base or a wall.
    fn find_base(&mut self, parts: &[Part]) -> Finding {
        let [least, most] = self.layer.heights.map(Linear::constant);
        let (is_low, mut may_be_floor) = (|index: &usize| parts[*index].bottom[0] < least.base, false);
        let lower = self.largest_first(parts, &mut (0..parts.len()).filter(is_low), least);
        for (is_wall, index) in lower.chain((0..parts.len()).filter(|index| !is_low(index)).map(|index| (false, index)))
        {
            let (part, [sides, ..]) = (&parts[index], self.solids.faces(&parts[index]));
            match if part.covers { None } else { self.overlap(sides.map(|side| side.body)) } {
                Some(overlap) if !overlap.lines.is_empty() => return self.cut(overlap, is_wall),
                Some(_) => may_be_floor = true,
                None => {
                    may_be_floor |=
                        part.covers && !part.is_buried && part.top[0] <= most.base && part.top[1] >= least.base
                }
            }
        }
        // A steep top may pass through the layer away from the centre. A cut at the layer's limits finds it.
        let steep = parts.iter().filter(|part| part.covers && !part.is_buried).filter_map(|part| {
            let top = self.tops(part).next()?.body;
            let line = if top.at(self.centre) > most.base { most - top } else { top - least };
            self.overlap([line]).filter(|overlap| !overlap.lines.is_empty())
        });
        let largest = steep.max_by(|a, b| a.polygon.area().total_cmp(&b.polygon.area()));
        largest.map_or(if may_be_floor { Finding::Halve } else { Finding::Empty }, |overlap| self.cut(overlap, true))
    }

    /// Widens a floor's band to include the solids just above it, and cuts along any other that the hull would meet.
    fn fit(&mut self, mut floor: Floor, parts: &mut [Part]) -> Finding {
        let (plane, unit, noise) = (low(floor.band), self.sizes.unit, self.sizes.params.tolerance.noise());
        let is_own =
            |index: usize| floor.base.map_or_else(|| self.sheets.includes(&parts[index]), |base| base == index);
        let is_visible = |&index: &usize| !is_own(index) && !self.is_under(&parts[index], plane);
        let visible = SmallVec::<[usize; 32]>::from_iter((0..parts.len()).filter(is_visible));
        // A level floor gives exact heights, so a large one takes in no solids.
        let is_large = self.polygon.area() > self.sizes.width().powi(2);
        let keeps_exact = |part: &Part| is_large && self.solids.shape(part).triangle.is_none();
        let (mut low_parts, mut others) = (SmallVec::<[usize; 32]>::new(), SmallVec::<[usize; 32]>::new());
        for index in visible {
            let (rise, limit) = (self.rise(&parts[index], plane), self.sizes.narrow_band());
            if rise <= if keeps_exact(&parts[index]) { unit } else { limit } {
                floor.band.high = floor.band.high.max(plane.base + rise);
                low_parts.push(index);
            } else {
                others.push(index);
            }
        }
        let (ceiling, mut overhead) = (high(floor.band) + -noise, SmallVec::<[usize; 32]>::new());
        for (is_wall, index) in self.largest_first(parts, &mut others.iter().copied(), plane) {
            let part = parts[index];
            match self.overlap(self.inside(&part, plane + noise, ceiling)) {
                None if self.overlap(self.inside(&part, plane + noise, plane + f64::INFINITY)).is_none() => {}
                None => overhead.push(index),
                Some(overlap) if !overlap.lines.is_empty() => return self.cut(overlap, is_wall),
                Some(_) => return self.bury(&floor, part, parts),
            }
        }
        if let Some(base) = floor.base {
            for top in self.tops(&parts[base]).skip(1) {
                floor.band.low = floor.band.low.min(plane.base + self.polygon.range(top.body - plane)[0]);
                let is_too_low = floor.band.high - floor.band.low > self.sizes.narrow_band();
                if is_too_low || keeps_exact(&parts[base]) || self.differs(top, &floor) {
                    return self.overlap([top.body - plane]).map_or(Finding::Halve, |overlap| self.cut(overlap, false));
                }
            }
        }
        // Solids that the base's first face hides may show above its other faces.
        let hidden = (0..parts.len()).filter(|index| floor.band.low < plane.base && floor.base != Some(*index));
        let hidden = SmallVec::<[usize; 32]>::from_iter(hidden.filter(|&index| self.is_under(&parts[index], plane)));
        for &index in low_parts.iter().chain(&hidden).filter(|&&index| !self.is_in_sheet(&parts[index])) {
            if let Some(overlap) = self.differing_face(&parts[index], &floor) {
                return self.cut(overlap, false);
            }
        }
        let is_sheet = low_parts.iter().chain(&hidden).chain(&floor.base).all(|&index| self.is_in_sheet(&parts[index]));
        if floor.surface == Surface::Smooth && !is_sheet && low_parts.len() + hidden.len() > 0 {
            floor.surface = Surface::Stepped;
        }
        let is_own = |index: usize| {
            floor.base == Some(index)
                || is_sheet && self.is_in_sheet(&parts[index])
                || floor.base.is_none() && self.is_in_sheet(&parts[index])
        };
        let is_alone =
            overhead.iter().all(|&index| parts[index].is_buried || parts[index].top[0] > self.layer.heights[1]);
        let mut lower = (0..parts.len()).filter(|&index| !is_own(index) && !overhead.contains(&index));
        if !is_alone || lower.any(|index| self.may_be_another_floor(&parts[index], &floor)) {
            return Finding::Halve;
        }
        self.support(&floor, parts)
            .unwrap_or_else(|| Finding::Cell(Cell { is_sheet, ..self.cell(floor.band, floor.surface, parts) }))
    }

    /// Deals with a solid that covers the polygon, and that the floor's band is inside or runs into.
    fn bury(&mut self, floor: &Floor, solid: Part, parts: &mut [Part]) -> Finding {
        let base = floor.base.map_or(floor.band, |_| Band { high: floor.band.low, ..floor.band });
        match self.overlap(self.inside(&solid, high(base), low(base))) {
            Some(overlap) if overlap.lines.is_empty() => {
                let tops = floor.base.map_or(0, |base| self.tops(&parts[base]).len());
                if tops > 1 {
                    let other = floor
                        .base
                        .and_then(|base| self.tops(&parts[base]).nth(1))
                        .map(|top| top.body - low(floor.band));
                    return self.overlap(other).map_or(Finding::Halve, |overlap| self.cut(overlap, false));
                }
                for (index, part) in parts.iter_mut().enumerate() {
                    part.is_buried |= floor.base.map_or_else(|| self.sheets.includes(part), |base| base == index);
                }
                Finding::Buried
            }
            Some(overlap) => self.cut(overlap, true),
            None => Finding::Halve,
        }
    }

    /// Returns `None` if the hull is supported all over the floor.
    fn support(&mut self, floor: &Floor, parts: &[Part]) -> Option<Finding> {
        let is_near = |sheet: Band| {
            floor.base.is_none() || self.polygon.range(high(floor.band) - low(sheet))[1] < self.sizes.sheet_slack()
        };
        let is_below = |sheet: Band| low(sheet).at(self.centre) <= high(floor.band).at(self.centre);
        if self.sheet.is_some_and(|sheet| is_below(sheet) && is_near(sheet)) {
            return None;
        }
        let lowest_roof = self.polygon.range(high(floor.band))[0];
        let is_underfoot = |part: &&Part| {
            part.may_support && (part.bottom[0] < lowest_roof || self.rise(part, high(floor.band)) <= 0.0)
        };
        let supported = |part: &Part, feet: Linear| {
            // The inset keeps a crack that is exactly as wide as the hull's middle from being lost.
            let [sides, _, bottoms] = self.solids.faces(part);
            let sides = sides.map(|side| side.support() + -2.0 * self.sizes.unit);
            let tops = self.solids.all_tops(part).iter().map(|top| top.support() - feet);
            let floor = bottoms.map(|bottom| high(floor.band) - bottom.body);
            self.overlap(sides.chain(tops).chain(floor))
        };
        let mut best = None::<(f64, Overlap)>;
        for overlap in parts.iter().filter(|part| part.may_support).filter_map(|part| supported(part, high(floor.band)))
        {
            if overlap.lines.is_empty() {
                return None;
            }
            let area = overlap.polygon.area();
            best = best.filter(|(most, _)| *most >= area).or(Some((area, overlap)));
        }
        let may_be_supported =
            || parts.iter().filter(is_underfoot).any(|part| supported(part, low(floor.band)).is_some());
        Some(match best {
            Some((_, overlap)) => self.cut(overlap, false),
            None if floor.band.low < floor.band.high && may_be_supported() => Finding::Halve,
            None => Finding::Empty,
        })
    }

    /// A thin polygon is not cut along its length. That would give many slivers on a stair's riser or a leaning wall.
    fn classify_thin(&mut self, parts: &[Part], finding: Finding) -> Finding {
        if let Some(cell) = self.rough_cell(parts) {
            return cell;
        }
        let is_short = (self.bounds[1] - self.bounds[0]).max_element() < self.sizes.width() / 4.0;
        let may_give_up = self.layer.heights[1] - self.layer.heights[0] <= self.sizes.widest_band();
        let Finding::Cut(lines, is_wall) = &finding else { return if is_short { self.doubt() } else { finding } };
        let is_across = |line: &Linear| self.polygon.range(*line)[0] < -2.0 * self.sizes.thin();
        match Lines::from_iter(lines.iter().copied().filter(is_across)) {
            across if !across.is_empty() => Finding::Cut(across, false),
            _ if !may_give_up => finding,
            _ if *is_wall || is_short => self.doubt(),
            _ => Finding::Halve,
        }
    }

    /// A cell with a level band round everything that the feet may rest on, if that is less than a step high.
    fn rough_cell(&mut self, parts: &[Part]) -> Option<Finding> {
        let covering = parts.iter().enumerate().filter(|(_, part)| part.covers && part.top[0] <= self.layer.heights[1]);
        let (index, base) = covering.max_by(|a, b| a.1.top[0].total_cmp(&b.1.top[0]))?;
        let limit = base.top[0] + self.sizes.rough_band();
        let high = parts.iter().filter(|part| part.bottom[0] < limit).fold(base.top[1], |z, part| z.max(part.top[1]));
        let band = Band { slope: DVec2::ZERO, low: base.top[0], high };
        let floor = Floor { band, surface: Surface::Rough, base: Some(index), underside: base.bottom[1] };
        let is_alone = parts.iter().all(|part| match part.bottom[0] < limit {
            true => !self.may_be_another_floor(part, &floor),
            false => part.top[0] > self.layer.heights[1],
        });
        (high <= limit && is_alone && self.support(&floor, parts).is_none())
            .then(|| Finding::Cell(self.cell(band, floor.surface, &[])))
    }

    /// Where the feet may rest on a steep face of a walkable floor, or on a walkable face of a steep one.
    fn differing_face(&self, part: &Part, floor: &Floor) -> Option<Overlap> {
        let ([sides, tops, _], unit) = (self.solids.faces(part), self.sizes.unit);
        if self.rise(part, low(floor.band)) <= unit {
            return None;
        }
        tops.clone().enumerate().filter(|(_, top)| self.differs(top, floor)).find_map(|(index, top)| {
            let shows = top.body - (low(floor.band) + unit);
            let others =
                tops.clone().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other.body - top.body);
            self.overlap(std::iter::once(shows).chain(sides.clone().map(|side| side.body)).chain(others))
        })
    }

    fn tops(&self, part: &Part) -> impl ExactSizeIterator<Item = &'a Face> + use<'a> {
        let [_, tops, _] = self.solids.faces(part);
        tops
    }

    fn is_in_sheet(&self, part: &Part) -> bool {
        self.sheet.is_some() && self.sheets.includes(part)
    }

    fn differs(&self, top: &Face, floor: &Floor) -> bool {
        (self.is_steep(top.body.slope) && !top.is_inner_bevel) != (floor.surface == Surface::Steep)
    }

    fn is_steep(&self, slope: DVec2) -> bool {
        slope.length_squared() > self.sizes.params.gradient.powi(2)
    }

    /// Whether a part that is not above the floor may have its top in the layer, below the floor's base.
    fn may_be_another_floor(&self, part: &Part, floor: &Floor) -> bool {
        let least = self.layer.heights[0];
        !part.is_buried && part.top[1] >= least && part.top[0].max(least) < floor.underside
    }

    /// An upper bound on how far the part's top is above a plane.
    fn rise(&self, part: &Part, plane: Linear) -> f64 {
        let by_faces = self.tops(part).map(|top| self.polygon.range(top.body - plane)[1]);
        by_faces.fold(part.top[1] - self.polygon.range(plane)[0], f64::min)
    }

    fn is_under(&self, part: &Part, plane: Linear) -> bool {
        self.rise(part, plane) <= self.sizes.params.tolerance.noise()
    }

    /// The half-planes in which the part's top is above `floor` and its bottom is below `ceiling`.
    fn inside(&self, part: &Part, floor: Linear, ceiling: Linear) -> impl Iterator<Item = Linear> + use<'a> {
        let [sides, tops, bottoms] = self.solids.faces(part);
        let (tops, bottoms) = (tops.map(move |top| top.body - floor), bottoms.map(move |bottom| ceiling - bottom.body));
        sides.map(|side| side.body).chain(tops).chain(bottoms)
    }

    /// Returns `None` if the overlap is empty, or thinner than the map's unit.
    fn overlap(&self, half_planes: impl IntoIterator<Item = Linear>) -> Option<Overlap> {
        let mut overlap = Overlap { polygon: self.polygon.clone(), lines: Lines::new() };
        for line in half_planes {
            let ([low, high], slack) = (overlap.polygon.range(line), line.rate() * self.sizes.unit);
            if high <= slack {
                return None;
            }
            if low < -slack {
                let scale = line.slope.length().recip();
                overlap.polygon = overlap.polygon.clip(line, Cut::Solid);
                overlap.lines.push(line.scaled(scale));
            }
        }
        Some(overlap)
    }

    /// Cuts along an overlap's edges. The cut that removes most comes first.
    fn cut(&self, Overlap { polygon, mut lines }: Overlap, is_wall: bool) -> Finding {
        lines.retain(|line| polygon.range(*line)[0] < self.sizes.unit);
        lines.sort_by(|a, b| self.polygon.range(*a)[0].total_cmp(&self.polygon.range(*b)[0]));
        if lines.is_empty() { Finding::Halve } else { Finding::Cut(lines, is_wall) }
    }

    /// Sorts parts for cutting: walls first, then by the area of their bounds. Also says which are walls.
    fn largest_first(
        &self,
        parts: &[Part],
        indices: &mut dyn Iterator<Item = usize>,
        floor: Linear,
    ) -> impl Iterator<Item = (bool, usize)> + use<> {
        let (half, highest_step) = (self.sizes.params.body.half, floor.at(self.centre) + self.sizes.params.step);
        let highest_step =
            self.sheet.map_or(highest_step, |sheet| high(sheet).at(self.centre) + self.sizes.params.step);
        let key = |index: usize| {
            let shape = self.solids.shape(&parts[index]);
            let size =
                (shape.max.truncate() + half).min(self.bounds[1]) - (shape.min.truncate() - half).max(self.bounds[0]);
            let area = size.element_product().max(0.0) as f32;
            let is_wall = parts[index].top[1] > highest_step
                && parts[index].bottom[0] < highest_step
                && !self.is_in_sheet(&parts[index]);
            u64::from(is_wall) << 63 | u64::from(area.to_bits()) << 32 | index as u64
        };
        let mut keys = SmallVec::<[u64; 32]>::from_iter(indices.map(key));
        keys.sort_unstable();
        keys.into_iter().rev().map(|key| (key >> 63 == 1, key as u32 as usize))
    }
}

fn low(band: Band) -> Linear {
    Linear { slope: band.slope, base: band.low }
}

fn high(band: Band) -> Linear {
    Linear { slope: band.slope, base: band.high }
}
