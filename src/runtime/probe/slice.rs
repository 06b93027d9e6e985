//! The cross-section of the level along one straight move.
//!
//! Each solid, grown by the hull, meets the vertical plane of the move in a convex polygon, its [`Section`]. In that
//! plane the hull is a point `(s, z)`: the distance along the line, and the height of the feet. The hull overlaps a
//! solid exactly when the point is inside the section, and stands on it when the point is on the section's top.
//!
//! Sections are sorted by where they begin, so a walk goes through them like a sweep line. They are cut in batches.

use glam::{DVec2, DVec3};

use super::HullParams;
use super::section::{Edge, PlaneCutter, Section, Span, fast_max, fast_min};
use crate::base::collision::{Region, SolidShape, Solids};

/// The target number of sections in a batch.
const BATCH: f64 = 40.0;
const MAX_BATCHES: f64 = 1024.0;

/// The vertical extent of one section at one distance along the line.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub section: &'a Section,
    /// The edge that is the section's top there.
    pub edge: &'a Edge,
    pub top: f64,
    pub bottom: f64,
}

#[derive(Default)]
pub(super) struct Slice {
    cutter: PlaneCutter,
    pub length: f64,
    /// The range of heights in which solids are collected.
    heights: [f64; 2],
    /// A running average of sections per unit of length. It sets the batch size, and affects no result.
    density: f64,
    /// Sorted by where they begin, except among those that the walk has already reached.
    sections: Vec<Section>,
    /// The sections before this index lie behind the walk.
    passed: usize,
    /// For a ghost, its step height. A solid that rises more than this above the feet is a wall, and is ignored.
    ghost_step: Option<f64>,
}

impl Slice {
    /// Cuts every solid that the hull can touch on the line while its feet stay between the two heights.
    pub fn cut(&mut self, solids: &dyn Solids, params: &HullParams, from: DVec2, to: DVec2, heights: [f64; 2]) {
        self.set_line(params, from, to, heights);
        self.cut_up_to(solids, params, self.length);
    }

    /// Sets the line and the heights, and cuts nothing yet.
    pub fn set_line(&mut self, params: &HullParams, from: DVec2, to: DVec2, [low, high]: [f64; 2]) {
        self.cutter.set_line(from, to);
        (self.length, self.passed, self.ghost_step) = (self.cutter.length, 0, params.is_ghost.then_some(params.step));
        self.heights = [low - params.support.below, high + params.body.above];
        self.sections.clear();
    }

    /// The distance up to which all sections have been cut. It is infinite once the whole line is cut.
    pub fn cut_distance(&self) -> f64 {
        if self.cutter.batch[1] >= self.length { f64::INFINITY } else { self.cutter.batch[1] }
    }

    /// Cuts the next batch. With batches, a walk that fails early does not pay for its whole length.
    pub fn cut_more(&mut self, solids: &dyn Solids, params: &HullParams) {
        let (start, known) = (self.cutter.batch[1].max(0.0), self.sections.len());
        let end = start + (BATCH / self.density).max(4.0 * params.body.half).max(self.length / MAX_BATCHES);
        self.cut_up_to(solids, params, if end + params.body.half < self.length { end } else { self.length });
        let density = (self.sections.len() - known) as f64 / (self.cutter.batch[1] - start + 2.0 * params.body.half);
        self.density = self.density.midpoint(density);
    }

    fn cut_up_to(&mut self, solids: &dyn Solids, params: &HullParams, end: f64) {
        let (start, known) = (self.cutter.batch[1], self.sections.len());
        self.cutter.batch = [start, fast_max(end, f64::MIN_POSITIVE)];
        let [from, to] = [start.max(0.0), end].map(|s| self.point(s, 0.0).truncate());
        solids.visit(&Region::strip(from, to, params.body.half, self.heights), &mut |solid| {
            self.sections.extend(match solid.shape {
                SolidShape::Triangle(corners) => self.cutter.cut_triangle(solid.owner, corners, params),
                SolidShape::Convex(convex) => {
                    self.cutter.cut_planes(solid.owner, convex.planes(params.body.footprint), params)
                }
            });
        });
        self.sort_from(known);
    }

    fn sort_from(&mut self, first: usize) {
        if self.length > 0.0 {
            self.sections[first..].sort_by(|a, b| a.extent.enter.total_cmp(&b.extent.enter));
        }
    }

    pub fn point(&self, s: f64, z: f64) -> DVec3 {
        (self.cutter.origin + self.cutter.direction * s).extend(z)
    }

    /// Discards the sections that end before `s`, so that a long walk tests only those near it.
    pub fn discard_before(&mut self, s: f64) {
        for index in self.passed..self.sections.len() {
            let extent = self.sections[index].extent;
            if extent.enter >= s {
                break;
            }
            if extent.leave < s {
                self.sections.swap(index, self.passed);
                self.passed += 1;
            }
        }
    }

    /// The sections that begin before `s` and have not been discarded.
    pub fn sections_before(&self, s: f64) -> impl Iterator<Item = &Section> {
        self.sections[self.passed..].iter().take_while(move |section| section.extent.enter < s)
    }

    pub fn tops(&self, section: &Section) -> &[Edge] {
        self.cutter.tops(section)
    }

    pub fn bottoms(&self, section: &Section) -> &[Edge] {
        self.cutter.bottoms(section)
    }

    /// Every section that the vertical line at `s` passes through.
    pub fn columns(&self, s: f64) -> impl Iterator<Item = Column<'_>> {
        self.sections_at(s).filter_map(move |section| self.column(section, s, f64::NEG_INFINITY))
    }

    #[inline]
    fn sections_at(&self, s: f64) -> impl Iterator<Item = &Section> {
        self.sections_before(s).filter(move |section| s < section.extent.leave)
    }

    /// Returns `None` if the section's top at `s` is below `least`, or the section has no height there.
    #[inline]
    fn column<'a>(&'a self, section: &'a Section, s: f64, least: f64) -> Option<Column<'a>> {
        let (mut top, mut lowest) = (f64::INFINITY, None);
        for edge in self.tops(section) {
            let height = edge.at(s);
            lowest = std::hint::select_unpredictable(height < top, Some(edge), lowest);
            top = fast_min(height, top);
        }
        let edge = lowest.filter(|_| top >= least)?;
        let bottom = self.bottoms(section).iter().map(|edge| edge.at(s)).fold(f64::NEG_INFINITY, fast_max);
        (bottom < top).then_some(Column { section, edge, top, bottom })
    }

    /// The distance at which `edge` stops being the top of its section.
    pub fn edge_end(&self, section: &Section, edge: &Edge) -> f64 {
        let steeper_down = self.tops(section).iter().filter(|other| other.slope < edge.slope);
        steeper_down
            .map(|other| (other.height - edge.height) / (edge.slope - other.slope))
            .fold(section.extent.leave, f64::min)
    }

    /// Follows `floor` from `from`, and returns where the feet first go more than `depth` into a section, or else `to`.
    pub fn first_overlap(&self, floor: &Edge, from: f64, to: f64, depth: f64) -> f64 {
        let (mut first, ends) = (to, [floor.at(from), floor.at(to)]);
        let (low, high) = (fast_min(ends[0], ends[1]), fast_max(ends[0], ends[1]));
        for section in &self.sections[self.passed..] {
            if section.extent.enter >= first {
                break;
            }
            if (section.extent.leave <= from) | (section.highest <= low) | (section.lowest >= high) {
                continue;
            }
            let span = section.extent.within(from, first);
            let is_wall = |s: f64, step: f64| self.tops(section).iter().all(|top| top.at(s) > floor.at(s) + step);
            if let Some(inside) = self.inside(section, span, floor, depth, |edge| edge.height)
                && !self.ghost_step.is_some_and(|step| is_wall(inside.enter, step))
            {
                first = inside.enter;
            }
        }
        first
    }

    /// For each solid, the interval between `from` and `to` in which it supports feet that follow `floor`.
    pub fn supports<'a>(&'a self, floor: &'a Edge, from: f64, to: f64) -> impl Iterator<Item = Span> {
        self.sections_before(to).filter_map(move |section| {
            self.inside(section, section.support_extent.within(from, to), floor, 0.0, |edge| edge.support_height)
        })
    }

    /// Clips `span` to where the line `floor` is more than `depth` inside the section. `height` selects the body that
    /// the section is grown by.
    #[inline]
    fn inside(
        &self,
        section: &Section,
        mut span: Span,
        floor: &Edge,
        depth: f64,
        height: impl Fn(&Edge) -> f64,
    ) -> Option<Span> {
        if span.is_empty() {
            return None;
        }
        let mut clip = |edge: &Edge, side: f64| {
            let (rate, room) = (side * (floor.slope - edge.slope), side * (height(edge) - floor.height) - depth);
            match (rate * span.enter < room, rate * span.leave < room) {
                (true, true) => return true,
                (true, false) => span.leave = fast_min(span.leave, room / rate),
                (false, true) => span.enter = fast_max(span.enter, room / rate),
                (false, false) => return false,
            }
            !span.is_empty()
        };
        (self.tops(section).iter().all(|edge| clip(edge, 1.0))
            && self.bottoms(section).iter().all(|edge| clip(edge, -1.0)))
        .then_some(span)
    }

    /// Finds the floor for feet at `(s, z)`. Feet inside solids rise until they are free, and other feet fall. Returns
    /// `Ok(None)` if nothing lies below. Fails with the solid that would raise them by more than `lift`.
    pub fn find_floor(&self, s: f64, z: f64, lift: f64, noise: f64) -> Result<Option<Column<'_>>, Column<'_>> {
        let (mut feet, mut beneath) = (z, None::<Column<'_>>);
        loop {
            let (mut containing, mut least) =
                (None::<Column<'_>>, beneath.map_or(f64::NEG_INFINITY, |known| known.top));
            for section in self.sections_at(s) {
                let may_matter = section.highest >= least && section.lowest < feet + noise;
                let column = if may_matter { self.column(section, s, least) } else { None };
                let Some(column) = column.filter(|column| self.ghost_step.is_none() || column.top <= z + lift) else {
                    continue;
                };
                let best = if column.top <= feet + noise {
                    &mut beneath
                } else if column.bottom < feet - noise {
                    &mut containing
                } else {
                    continue;
                };
                if best.is_none_or(|best| column.rank() > best.rank()) {
                    (*best, least) = (Some(column), column.top);
                }
            }
            match containing {
                None => return Ok(beneath),
                Some(column) if column.top > z + lift => return Err(column),
                Some(column) => (feet, beneath) = (column.top, containing),
            }
        }
    }
}

impl Column<'_> {
    /// Orders floors by height. The tie-breaks make the result independent of the order of the solids.
    fn rank(&self) -> (f64, f64, f64, i64) {
        (self.top, self.edge.slope, -self.edge.gradient.length_squared(), -i64::from(self.section.owner))
    }
}
