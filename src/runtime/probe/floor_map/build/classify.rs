//! Decides whether one layer of a polygon is a cell, and where to cut it if it is not.

use super::cell::Cell;
use super::column::{Column, Lines, Overlap, Parts};
use super::floor::Floor;
use super::partition::Detail;
use super::polygon::{Cut, Linear};
use super::solids::Part;
use crate::runtime::probe::floor_map::Surface;

pub(super) enum Finding {
    Empty,
    Cell(Cell),
    /// The tops of these shapes are inside another solid, so the layers must be found again.
    Buried(Vec<u32>),
    /// The walkable triangles must be grown.
    NeedsDetail,
    /// The lines to cut along, and whether they follow a wall.
    Cut(Lines, bool),
    Halve,
}

impl Finding {
    /// Cuts along an overlap's edges. The cut that removes most comes first.
    pub fn cut(column: &Column<'_>, overlap: Option<Overlap>, is_wall: bool) -> Finding {
        let Some(Overlap { polygon, mut lines }) = overlap else { return Finding::Halve };
        lines.retain(|line| polygon.range(*line)[0] < column.sizes.unit);
        lines.sort_by(|a, b| column.polygon.range(*a)[0].total_cmp(&column.polygon.range(*b)[0]));
        if lines.is_empty() { Finding::Halve } else { Finding::Cut(lines, is_wall) }
    }
}

pub(super) fn classify(column: &Column<'_>, detail: Detail) -> Finding {
    if let Some(cell) = bare_sheet(column) {
        return Finding::Cell(cell);
    }
    let size = column.bounds[1] - column.bounds[0];
    let is_thin = column.polygon.area() < size.length() * column.sizes.thin() / 2.0;
    match detail {
        Detail::None => return Finding::Halve,
        Detail::Obstacles if column.parts.iter().any(|part| column.solids.is_walkable_triangle(part)) => {
            let overlap = if is_thin { None } else { beside_sheet(column) };
            return overlap.map_or(Finding::NeedsDetail, |overlap| Finding::cut(column, Some(overlap), true));
        }
        _ => {}
    }
    match Floor::highest(column).map_or_else(|| find_base(column), |floor| floor.fit(column)) {
        finding @ (Finding::Cut(..) | Finding::Halve) if is_thin => classify_thin(column, finding),
        Finding::Halve if size.max_element() < column.sizes.width() / 8.0 => {
            Finding::Cell(Cell::doubtful(column.polygon.clone(), column.heights))
        }
        finding => finding,
    }
}

/// The cell of a sheet that is alone in its layer. Beside a step, its band must be narrow.
fn bare_sheet(column: &Column<'_>) -> Option<Cell> {
    let (band, sizes) = (column.sheet?, column.sizes);
    let underside = column.polygon.heights(band)[1] - sizes.params.body.above;
    let is_hidden =
        |part: &Part| column.is_under(part, Linear::bottom_of(band)) && !column.may_be_floor_below(part, underside);
    let is_bare = column.parts.iter().all(|part| column.is_in_sheet(part) || is_hidden(part));
    let cell = is_bare.then(|| Cell::new(column, band, Surface::Smooth, true))?;
    let fits = match column.polygon.cuts.contains(&Cut::Step) {
        true => band.height() <= sizes.narrow_band(),
        false => band.height() <= sizes.wide_band() || cell.level_band().is_some(),
    };
    fits.then_some(cell)
}

/// An obstacle to cut off the polygon, or else the inside of a sheet's rim, so that the rest may be a bare sheet.
fn beside_sheet(column: &Column<'_>) -> Option<Overlap> {
    let floor = column.sheet.map_or(Linear::constant(column.heights[0]), Linear::bottom_of);
    let is_obstacle = |part: &&Part| !column.solids.is_walkable_triangle(part) && !column.is_under(part, floor);
    let obstacles = column.largest_first(column.parts.iter().filter(is_obstacle).collect(), floor);
    let inside_rim = || {
        let [from, to] = column.sheets.rim.filter(|_| column.sheet.is_none())?;
        let (inward, body) = ((to - from).perp().normalize(), &column.sizes.params.body);
        column.overlap([Linear::through(from, inward) + -body.half * body.footprint.reach(inward)])
    };
    let overlap = obstacles.into_iter().find_map(|part| column.silhouette(part)).or_else(inside_rim);
    overlap.filter(|overlap| !overlap.lines.is_empty())
}

/// Cuts along a solid, so that on one side it lies over the whole polygon, and is a floor or a wall.
fn find_base(column: &Column<'_>) -> Finding {
    let [least, most] = column.heights.map(Linear::constant);
    let partial = column.parts.iter().filter(|part| !part.covers);
    let (lower, upper): (Parts<'_>, Parts<'_>) = partial.partition(|part| part.bottom[0] < least.base);
    let exposed = || column.parts.iter().filter(|part| part.covers && !part.is_buried);
    let mut may_be_floor = exposed().any(|part| part.top[0] <= most.base && part.top[1] >= least.base);
    for part in column.largest_first(lower, least).into_iter().chain(upper) {
        match column.silhouette(part) {
            Some(overlap) if overlap.lines.is_empty() => may_be_floor = true,
            Some(overlap) => return Finding::cut(column, Some(overlap), column.is_wall(part, least)),
            None => {}
        }
    }
    // A steep top may pass through the layer away from the centre. A cut at the layer's limit finds it.
    let within_layer = exposed().filter_map(|part| {
        let top = column.tops(part).next()?.body;
        let line = if top.at(column.centre) > most.base { most - top } else { top - least };
        column.overlap([line]).filter(|overlap| !overlap.lines.is_empty())
    });
    match within_layer.max_by(|a, b| a.polygon.area().total_cmp(&b.polygon.area())) {
        None if !may_be_floor => Finding::Empty,
        largest => Finding::cut(column, largest, true),
    }
}

/// A thin polygon is not cut along its length. That would give many slivers on a stair's riser or a leaning wall.
fn classify_thin(column: &Column<'_>, finding: Finding) -> Finding {
    if let Some(cell) = Floor::rough_cell(column) {
        return Finding::Cell(cell);
    }
    let is_short = (column.bounds[1] - column.bounds[0]).max_element() < column.sizes.width() / 4.0;
    let doubt = || Finding::Cell(Cell::doubtful(column.polygon.clone(), column.heights));
    let Finding::Cut(lines, is_wall) = &finding else { return if is_short { doubt() } else { finding } };
    let is_across = |line: &Linear| column.polygon.range(*line)[0] < -2.0 * column.sizes.thin();
    match Lines::from_iter(lines.iter().copied().filter(is_across)) {
        across if !across.is_empty() => Finding::Cut(across, false),
        // A walk could not be followed through so tall a doubtful cell.
        _ if column.heights[1] - column.heights[0] > column.sizes.widest_band() => finding,
        _ if *is_wall || is_short => doubt(),
        _ => Finding::Halve,
    }
}
