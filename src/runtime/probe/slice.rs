//! The level as a hull sees it along one straight line in plan.
//!
//! Each solid, grown by the hull, cuts the line's vertical plane in a convex *section*. In that plane the hull is
//! a point `(s, z)`: the distance along the line and the height of the feet. It overlaps a solid exactly when
//! the point is inside the solid's section, and rests on it when the point is on the section's top.

use glam::{DVec2, DVec3};

use super::HullParams;
use super::section::{Edge, PlaneCutter, Section, Span, greater, lesser};
use crate::base::collision::{Region, SolidShape, Solids};

/// About how many sections are cut at a time, and in how many batches at most.
const BATCH: f64 = 40.0;
const MAX_BATCHES: f64 = 1024.0;

/// One section at one distance along the line.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub section: &'a Section,
    pub edge: &'a Edge,
    pub top: f64,
    pub bottom: f64,
}

#[derive(Default)]
pub(super) struct Slice {
    cutter: PlaneCutter,
    pub length: f64,
    /// Between which solids are looked for.
    heights: [f64; 2],
    /// Sections to a unit of length, of late. No answer depends on it.
    density: f64,
    /// Sorted by where they begin, except among those that the walk has already reached.
    sections: Vec<Section>,
    /// The sections before this index lie behind the walk.
    passed: usize,
    /// For a ghost, the height above its feet past which a solid is a wall, and so not there.
    ghost_step: Option<f64>,
}

impl Slice {
    /// Cuts every solid that can matter while the feet stay between the two heights.
    pub fn cut(&mut self, solids: &dyn Solids, params: &HullParams, from: DVec2, to: DVec2, heights: [f64; 2]) {
        self.aim(params, from, to, heights);
        self.cut_up_to(solids, params, self.length);
    }

    /// The same, but it cuts nothing yet.
    pub fn aim(&mut self, params: &HullParams, from: DVec2, to: DVec2, [low, high]: [f64; 2]) {
        self.cutter.aim(from, to);
        (self.length, self.passed, self.ghost_step) = (self.cutter.length, 0, params.is_ghost.then_some(params.step));
        self.heights = [low - params.support.below, high + params.body.above];
        self.sections.clear();
    }

    /// How far along the line every section is known.
    pub fn horizon(&self) -> f64 {
        if self.cutter.stretch[1] >= self.length { f64::INFINITY } else { self.cutter.stretch[1] }
    }

    /// Cuts a batch more, of a size judged by the last, so that a walk that soon fails does not pay for all its length.
    pub fn cut_more(&mut self, solids: &dyn Solids, params: &HullParams) {
        let (start, known) = (self.cutter.stretch[1].max(0.0), self.sections.len());
        let end = start + (BATCH / self.density).max(4.0 * params.body.half).max(self.length / MAX_BATCHES);
        self.cut_up_to(solids, params, if end + params.body.half < self.length { end } else { self.length });
        let density = (self.sections.len() - known) as f64 / (self.cutter.stretch[1] - start + 2.0 * params.body.half);
        self.density = self.density.midpoint(density);
    }

    fn cut_up_to(&mut self, solids: &dyn Solids, params: &HullParams, end: f64) {
        let (start, known) = (self.cutter.stretch[1], self.sections.len());
        self.cutter.stretch = [start, greater(end, f64::MIN_POSITIVE)];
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

    /// Makes ready for another walk from the start.
    pub fn rewind(&mut self) {
        self.passed = 0;
        self.sort_from(0);
    }

    fn sort_from(&mut self, first: usize) {
        if self.length > 0.0 {
            self.sections[first..].sort_unstable_by(|a, b| a.extent.enter.total_cmp(&b.extent.enter));
        }
    }

    pub fn point(&self, s: f64, z: f64) -> DVec3 {
        (self.cutter.origin + self.cutter.direction * s).extend(z)
    }

    /// Forgets the sections that end before `s`, so that a long walk looks only at those near it.
    pub fn pass(&mut self, s: f64) {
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

    /// The sections not yet passed that begin before `s`.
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

    /// `None` if its top is under `least`.
    #[inline]
    fn column<'a>(&'a self, section: &'a Section, s: f64, least: f64) -> Option<Column<'a>> {
        let (mut top, mut lowest) = (f64::INFINITY, None);
        for edge in self.tops(section) {
            let height = edge.at(s);
            lowest = std::hint::select_unpredictable(height < top, Some(edge), lowest);
            top = lesser(height, top);
        }
        let edge = lowest.filter(|_| top >= least)?;
        let bottom = self.bottoms(section).iter().map(|edge| edge.at(s)).fold(f64::NEG_INFINITY, greater);
        (bottom < top).then_some(Column { section, edge, top, bottom })
    }

    /// How far `edge` goes on being the top of its section.
    pub fn end_of(&self, section: &Section, edge: &Edge) -> f64 {
        let steeper_down = self.tops(section).iter().filter(|other| other.slope < edge.slope);
        steeper_down
            .map(|other| (other.height - edge.height) / (edge.slope - other.slope))
            .fold(section.extent.leave, f64::min)
    }

    /// Where feet that follow `floor` from `from` to `to` first go more than `depth` into a section; else `to`.
    pub fn first_overlap(&self, floor: &Edge, from: f64, to: f64, depth: f64) -> f64 {
        let (mut first, ends) = (to, [floor.at(from), floor.at(to)]);
        let (low, high) = (lesser(ends[0], ends[1]), greater(ends[0], ends[1]));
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

    /// The stretches between `from` and `to` over which each solid supports feet that follow `floor`.
    pub fn supports<'a>(&'a self, floor: &'a Edge, from: f64, to: f64) -> impl Iterator<Item = Span> {
        self.sections_before(to).filter_map(move |section| {
            self.inside(section, section.support_extent.within(from, to), floor, 0.0, |edge| edge.support_height)
        })
    }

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
        let mut keep = |edge: &Edge, side: f64| {
            let (rate, room) = (side * (floor.slope - edge.slope), side * (height(edge) - floor.height) - depth);
            match (rate * span.enter < room, rate * span.leave < room) {
                (true, true) => return true,
                (true, false) => span.leave = lesser(span.leave, room / rate),
                (false, true) => span.enter = greater(span.enter, room / rate),
                (false, false) => return false,
            }
            !span.is_empty()
        };
        (self.tops(section).iter().all(|edge| keep(edge, 1.0))
            && self.bottoms(section).iter().all(|edge| keep(edge, -1.0)))
        .then_some(span)
    }

    /// Where feet at `(s, z)` come to rest: lifted out of solids by the least that frees them, or else lowered.
    /// Fails with the solid that needs a lift over `lift`. Gives `None` if nothing at all lies below.
    pub fn rest(&self, s: f64, z: f64, lift: f64, noise: f64) -> Result<Option<Column<'_>>, Column<'_>> {
        let (mut feet, mut beneath) = (z, None::<Column<'_>>);
        loop {
            let (mut holding, mut least) = (None::<Column<'_>>, beneath.map_or(f64::NEG_INFINITY, |known| known.top));
            for section in self.sections_at(s) {
                let may_matter = section.highest >= least && section.lowest < feet + noise;
                let column = if may_matter { self.column(section, s, least) } else { None };
                let Some(column) = column.filter(|column| self.ghost_step.is_none() || column.top <= z + lift) else {
                    continue;
                };
                let best = if column.top <= feet + noise {
                    &mut beneath
                } else if column.bottom < feet - noise {
                    &mut holding
                } else {
                    continue;
                };
                if best.is_none_or(|best| column.rank() > best.rank()) {
                    (*best, least) = (Some(column), column.top);
                }
            }
            match holding {
                None => return Ok(beneath),
                Some(column) if column.top > z + lift => return Err(column),
                Some(column) => (feet, beneath) = (column.top, holding),
            }
        }
    }
}

impl Column<'_> {
    /// Orders floors by height, with ties broken so that the order of the solids never shows.
    fn rank(&self) -> (f64, f64, f64, i64) {
        (self.top, self.edge.slope, -self.edge.gradient.length_squared(), -i64::from(self.section.owner))
    }
}
