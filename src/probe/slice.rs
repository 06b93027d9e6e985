//! The level as a hull sees it along one straight line in plan.
//!
//! Each solid, grown by the hull, cuts the line's vertical plane in a convex *section*. In that plane the hull is
//! a point `(s, z)`: the distance along the line and the height of the feet. It overlaps a solid exactly when
//! the point is inside the solid's section, and rests on it when the point is on the section's top.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::Gait;
use crate::collision::{Region, Solid, Solids};

/// One of the straight lines that bound a section above or below.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub slope: f64,
    height: f64,
    /// The height of the same edge when the solid is grown by the support body instead.
    support_height: f64,
    /// How the face rises in plan, which is steeper than `slope` unless the line runs straight up it.
    pub gradient: DVec2,
}

impl Edge {
    #[inline]
    pub fn at(&self, s: f64) -> f64 {
        self.height + self.slope * s
    }
}

#[derive(Clone, Debug)]
pub(super) struct Section {
    pub owner: u32,
    pub extent: Span,
    support_extent: Span,
    tops: Range<usize>,
    bottoms: Range<usize>,
}

/// An open interval of distances along the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

impl Span {
    const ALL: Span = Span { enter: f64::NEG_INFINITY, leave: f64::INFINITY };

    /// Keeps the part where `rate * s < room`.
    #[inline]
    fn keep(&mut self, rate: f64, room: f64) {
        if rate > 0.0 {
            self.leave = self.leave.min(room / rate);
        } else if rate < 0.0 {
            self.enter = self.enter.max(room / rate);
        } else if room <= 0.0 {
            self.leave = f64::NEG_INFINITY;
        }
    }

    #[inline]
    pub fn within(self, from: f64, to: f64) -> Span {
        Span { enter: self.enter.max(from), leave: self.leave.min(to) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.enter >= self.leave
    }
}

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
    origin: DVec2,
    direction: DVec2,
    pub length: f64,
    /// Sorted by where they begin, except among those that the walk has already reached.
    sections: Vec<Section>,
    /// The sections before this index lie behind the walk.
    passed: usize,
    /// For a ghost, the height above its feet past which a solid is a wall, and so not there.
    ghost_step: Option<f64>,
    tops: Vec<Edge>,
    bottoms: Vec<Edge>,
}

impl Slice {
    /// Cuts every solid that can matter while the feet stay between the two heights.
    pub fn cut(&mut self, solids: &dyn Solids, gait: &Gait, from: DVec2, to: DVec2, [low, high]: [f64; 2]) {
        (self.origin, self.length, self.passed) = (from, from.distance(to), 0);
        self.direction = if self.length > 0.0 { (to - from) / self.length } else { DVec2::ZERO };
        self.ghost_step = gait.is_ghost.then_some(gait.step);
        self.sections.clear();
        self.tops.clear();
        self.bottoms.clear();
        let region = Region::strip(from, to, gait.body.half, [low - gait.support.below, high + gait.body.above]);
        solids.visit(&region, &mut |solid| self.add(solid, gait));
        self.sections.sort_unstable_by(|a, b| a.extent.enter.total_cmp(&b.extent.enter));
    }

    fn add(&mut self, solid: Solid<'_>, gait: &Gait) {
        let (body, support) = (&gait.body, &gait.support);
        let (first_top, first_bottom) = (self.tops.len(), self.bottoms.len());
        let (mut extent, mut support_extent) = (Span::ALL, Span::ALL);
        let is_cut = solid.all_planes(body.footprint, |plane| {
            let (level, upward) = (plane.normal.truncate(), plane.normal.z);
            let (room, rate) = (plane.offset - level.dot(self.origin), level.dot(self.direction));
            let reach = body.footprint.reach(level);
            if upward.abs() <= reach * 1.0e-9 {
                extent.keep(rate, room + body.half * reach);
                support_extent.keep(rate, room + support.half * reach);
                return !extent.is_empty() && extent.leave > 0.0 && extent.enter < self.length;
            }
            let (edges, shift, support_shift) = if upward > 0.0 {
                (&mut self.tops, body.below, support.below)
            } else {
                (&mut self.bottoms, -body.above, -support.above)
            };
            let scale = upward.recip();
            edges.push(Edge {
                slope: -rate * scale,
                height: (room + body.half * reach) * scale + shift,
                support_height: (room + support.half * reach) * scale + support_shift,
                gradient: -level * scale,
            });
            true
        });
        if is_cut {
            let (tops, bottoms) = (first_top..self.tops.len(), first_bottom..self.bottoms.len());
            self.sections.push(Section { owner: solid.owner, extent, support_extent, tops, bottoms });
        } else {
            self.tops.truncate(first_top);
            self.bottoms.truncate(first_bottom);
        }
    }

    pub fn point(&self, s: f64, z: f64) -> DVec3 {
        (self.origin + self.direction * s).extend(z)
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

    /// A section's top is the lowest of these edges.
    pub fn tops(&self, section: &Section) -> &[Edge] {
        &self.tops[section.tops.clone()]
    }

    /// A section's bottom is the highest of these edges.
    pub fn bottoms(&self, section: &Section) -> &[Edge] {
        &self.bottoms[section.bottoms.clone()]
    }

    /// Every section that the vertical line at `s` passes through.
    pub fn columns(&self, s: f64) -> impl Iterator<Item = Column<'_>> {
        self.sections_before(s).filter(move |section| s < section.extent.leave).filter_map(move |section| {
            let (top, edge) = (self.tops(section).iter().map(|edge| (edge.at(s), edge)))
                .reduce(|lowest, next| if next.0 < lowest.0 { next } else { lowest })?;
            let bottom = self.bottoms(section).iter().map(|edge| edge.at(s)).fold(f64::NEG_INFINITY, f64::max);
            (bottom < top).then_some(Column { section, edge, top, bottom })
        })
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
        let mut first = to;
        for section in &self.sections[self.passed..] {
            if section.extent.enter >= first {
                break;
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
            span.keep(side * (floor.slope - edge.slope), side * (height(edge) - floor.height) - depth);
            !span.is_empty()
        };
        (self.tops(section).iter().all(|edge| keep(edge, 1.0))
            && self.bottoms(section).iter().all(|edge| keep(edge, -1.0)))
        .then_some(span)
    }

    /// Where feet at `(s, z)` come to rest: lifted out of solids by the least that frees them, or else lowered.
    /// Fails with the solid that needs a lift over `lift`. Gives `None` if nothing at all lies below.
    pub fn rest(&self, s: f64, z: f64, lift: f64, noise: f64) -> Result<Option<Column<'_>>, Column<'_>> {
        let mut feet = z;
        loop {
            let mut holding: Option<Column<'_>> = None;
            let mut beneath: Option<Column<'_>> = None;
            for column in self.columns(s).filter(|column| self.ghost_step.is_none() || column.top <= z + lift) {
                let best = if column.top <= feet + noise {
                    &mut beneath
                } else if column.bottom < feet - noise {
                    &mut holding
                } else {
                    continue;
                };
                if best.is_none_or(|best| column.rank() > best.rank()) {
                    *best = Some(column);
                }
            }
            match holding {
                None => return Ok(beneath),
                Some(column) if column.top > z + lift => return Err(column),
                Some(column) => feet = column.top,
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
