//! The solids over one polygon, in one layer, and the geometric questions that are asked about them.

use glam::DVec2;
use smallvec::SmallVec;

use super::partition::Heights;
use super::polygon::{Cut, Linear, Polygon};
use super::sheet::SheetFinder;
use super::solids::{Face, Part, TileSolids};
use crate::runtime::probe::floor_map::{Band, Sizes};

/// Signed distances from lines.
pub(super) type Lines = SmallVec<[Linear; 8]>;
pub(super) type Parts<'a> = SmallVec<[&'a Part; 32]>;

/// The part of a polygon that is inside some half-planes, and the lines that cut it out.
pub(super) struct Overlap {
    pub polygon: Polygon,
    pub lines: Lines,
}

pub(super) struct Column<'a> {
    pub sizes: &'a Sizes,
    pub solids: &'a TileSolids<'a>,
    pub polygon: &'a Polygon,
    pub bounds: [DVec2; 2],
    pub centre: DVec2,
    /// The heights of the layer.
    pub heights: Heights,
    pub parts: &'a [Part],
    /// The parts that were left to other layers, over this polygon or a larger one.
    pub set_aside: &'a [&'a [Part]],
    /// The heights of the feet on a sheet that lies under all of the polygon, if there is one.
    pub sheet: Option<Band>,
    pub sheets: &'a SheetFinder,
}

impl<'a> Column<'a> {
    pub fn is_in_sheet(&self, part: &Part) -> bool {
        self.sheet.is_some() && self.sheets.includes(part)
    }

    /// The first is the lowest at the polygon's centre.
    pub fn tops(&self, part: &Part) -> impl ExactSizeIterator<Item = &'a Face> + Clone + use<'a> {
        let [_, tops, _] = self.solids.faces(part);
        tops
    }

    /// An upper bound on how far the part's top is above a plane.
    pub fn rise(&self, part: &Part, plane: Linear) -> f64 {
        let by_faces = self.tops(part).map(|top| self.polygon.range(top.body - plane)[1]);
        by_faces.fold(part.top[1] - self.polygon.range(plane)[0], f64::min)
    }

    pub fn is_under(&self, part: &Part, plane: Linear) -> bool {
        self.rise(part, plane) <= self.sizes.params.tolerance.noise()
    }

    /// Whether a part may have its top in the layer, and below this height.
    pub fn may_be_floor_below(&self, part: &Part, height: f64) -> bool {
        !part.is_buried && part.top[1] >= self.heights[0] && part.top[0].max(self.heights[0]) < height
    }

    pub fn overlap(&self, half_planes: impl IntoIterator<Item = Linear>) -> Option<Overlap> {
        overlap(self.polygon, half_planes, self.sizes)
    }

    /// Where the part is, seen from above.
    pub fn silhouette(&self, part: &Part) -> Option<Overlap> {
        self.overlap(self.solids.sides(part))
    }

    /// Where the part's top is above `floor` and its bottom is below `ceiling`.
    pub fn between(&self, part: &Part, floor: Linear, ceiling: Linear) -> Option<Overlap> {
        let [sides, tops, bottoms] = self.solids.faces(part);
        let (tops, bottoms) = (tops.map(|top| top.body - floor), bottoms.map(|bottom| ceiling - bottom.body));
        self.overlap(sides.map(|side| side.body).chain(tops).chain(bottoms))
    }

    /// Whether the hull meets the part from the side, and cannot step onto it from a floor.
    pub fn is_wall(&self, part: &Part, floor: Linear) -> bool {
        let highest_step = self.sheet.map_or(floor, Linear::top_of).at(self.centre) + self.sizes.params.step;
        part.bottom[0] < highest_step && highest_step < part.top[1] && !self.is_in_sheet(part)
    }

    /// Sorts parts into the order for cutting: walls first, then by the area of their bounds.
    pub fn largest_first(&self, parts: Parts<'a>, floor: Linear) -> Parts<'a> {
        let ([min, max], half) = (self.bounds, self.sizes.params.body.half);
        let key = |(index, part): (usize, &&Part)| {
            let shape = self.solids.shape(part);
            let size = (shape.max.truncate() + half).min(max) - (shape.min.truncate() - half).max(min);
            let area = size.element_product().abs() as f32;
            u64::from(self.is_wall(part, floor)) << 63 | u64::from(area.to_bits()) << 32 | index as u64
        };
        let mut keys = SmallVec::<[u64; 32]>::from_iter(parts.iter().enumerate().map(key));
        keys.sort_unstable();
        keys.iter().rev().map(|&key| parts[key as u32 as usize]).collect()
    }
}

/// Returns `None` if the overlap is empty, or thinner than the map's unit.
pub(super) fn overlap(
    polygon: &Polygon,
    half_planes: impl IntoIterator<Item = Linear>,
    sizes: &Sizes,
) -> Option<Overlap> {
    let (mut clipped, mut lines) = (None, Lines::new());
    for line in half_planes {
        let rest = clipped.as_ref().unwrap_or(polygon);
        let ([low, high], slack) = (rest.range(line), line.rate() * sizes.unit);
        if high <= slack {
            return None;
        }
        if low < -slack {
            clipped = Some(rest.clip(line, Cut::Solid));
            lines.push(line.scaled(line.slope.length().recip()));
        }
    }
    Some(Overlap { polygon: clipped.unwrap_or_else(|| polygon.clone()), lines })
}
