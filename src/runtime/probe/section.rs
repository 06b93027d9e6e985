//! Cutting one solid, grown by the hull, with the vertical plane of a line.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::HullParams;
use crate::base::geometry::Plane;

/// Past this many to one, a face is upright.
const UPRIGHT: f64 = 1.0e9;

/// Stands in for one over zero, since infinity times zero is not a number.
const HUGE: f64 = 1.0e200;

/// The normals in plan of a footprint's sides. A box has the first two.
const ACROSS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::ONE, DVec2::new(1.0, -1.0)];

/// One of the straight lines that bound a section above or below.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub slope: f64,
    pub height: f64,
    /// The height of the same edge when the solid is grown by the support body instead.
    pub support_height: f64,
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
    pub support_extent: Span,
    /// Its bottom is never under the one, nor its top over the other.
    pub lowest: f64,
    pub highest: f64,
    tops: Range<u32>,
    bottoms: Range<u32>,
}

/// An open interval of distances along the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

/// `f64::min` spends three instructions more, on a NaN that never comes.
#[inline]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn per(rate: f64) -> f64 {
    lesser(greater(rate.recip(), -HUGE), HUGE)
}

impl Span {
    const ALL: Span = Span { enter: f64::NEG_INFINITY, leave: f64::INFINITY };

    /// Keeps the part where `s / per_rate` is between two values.
    #[inline]
    fn keep(&mut self, per_rate: f64, low: f64, high: f64) {
        let (a, b) = (low * per_rate, high * per_rate);
        *self = self.within(lesser(a, b), greater(a, b));
    }

    #[inline]
    pub fn within(self, from: f64, to: f64) -> Span {
        Span { enter: greater(self.enter, from), leave: lesser(self.leave, to) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.enter >= self.leave
    }
}

/// The line, and the edges of every section that it has cut.
#[derive(Default)]
pub(super) struct PlaneCutter {
    pub origin: DVec2,
    pub direction: DVec2,
    pub length: f64,
    /// It cuts only the sections that begin from the one distance up to the other.
    pub stretch: [f64; 2],
    /// For each of [`ACROSS`], the distance along the line in which it goes one unit that way.
    per_rates: [f64; 4],
    /// Each section has a run of these, with its tops at the front and its bottoms at the back.
    edges: Vec<Edge>,
    used: usize,
}

/// One section's run of edges, while it is being filled.
struct Run<'a> {
    edges: &'a mut [Edge],
    tops: usize,
    bottoms: usize,
}

impl Run<'_> {
    /// Adds the plane of that gradient that is `height` high over the origin. Without branches, since which side it
    /// bounds, and whether it `counts`, is all but random.
    #[inline(always)]
    fn add(
        &mut self,
        params: &HullParams,
        gradient: DVec2,
        [slope, height, reach]: [f64; 3],
        is_top: bool,
        counts: bool,
    ) {
        let (body, support) = (&params.body, &params.support);
        let shifts = [
            [-body.half, -body.above, -support.half, -support.above],
            [body.half, body.below, support.half, support.below],
        ];
        let [half, shift, support_half, support_shift] = shifts[usize::from(is_top)];
        self.edges[std::hint::select_unpredictable(is_top, self.tops, self.bottoms - 1)] = Edge {
            slope,
            height: height + half * reach + shift,
            support_height: height + support_half * reach + support_shift,
            gradient,
        };
        self.tops += usize::from(counts & is_top);
        self.bottoms -= usize::from(counts & !is_top);
    }
}

impl PlaneCutter {
    pub fn aim(&mut self, from: DVec2, to: DVec2) {
        (self.origin, self.length, self.used) = (from, from.distance(to), 0);
        self.direction = if self.length > 0.0 { (to - from) / self.length } else { DVec2::ZERO };
        self.stretch = [f64::NEG_INFINITY; 2];
        self.per_rates = ACROSS.map(|across| per(across.dot(self.direction)));
    }

    /// A section's top is the lowest of these edges.
    #[inline]
    pub fn tops(&self, section: &Section) -> &[Edge] {
        &self.edges[section.tops.start as usize..section.tops.end as usize]
    }

    /// A section's bottom is the highest of these edges.
    #[inline]
    pub fn bottoms(&self, section: &Section) -> &[Edge] {
        &self.edges[section.bottoms.start as usize..section.bottoms.end as usize]
    }

    #[inline]
    fn is_met(&self, extent: Span) -> bool {
        !extent.is_empty() && extent.leave > 0.0 && (self.stretch[0]..self.stretch[1]).contains(&extent.enter)
    }

    #[inline(always)]
    fn section(
        &mut self,
        owner: u32,
        extents: [Span; 2],
        most: usize,
        fill: impl FnOnce(&mut Run<'_>) -> [f64; 2],
    ) -> Section {
        let first = self.used;
        self.used += most;
        if self.edges.len() < self.used {
            self.edges.resize(self.used, Edge::default());
        }
        let mut run = Run { edges: &mut self.edges[first..self.used], tops: 0, bottoms: most };
        let ([lowest, highest], [extent, support_extent]) = (fill(&mut run), extents);
        let [first, tops, bottoms, end] = [0, run.tops, run.bottoms, most].map(|index| (first + index) as u32);
        Section { owner, extent, support_extent, lowest, highest, tops: first..tops, bottoms: bottoms..end }
    }

    /// For a solid's planes, with the upright ones first.
    #[inline]
    pub fn cut_planes(&mut self, owner: u32, planes: &[Plane], params: &HullParams) -> Option<Section> {
        let (origin, direction, body) = (self.origin, self.direction, &params.body);
        let (mut extents, mut sloping) = ([Span::ALL; 2], planes);
        for (index, plane) in planes.iter().enumerate() {
            let level = plane.normal.truncate();
            let reach = body.footprint.reach(level);
            if plane.normal.z.abs() * UPRIGHT <= reach {
                let (room, per_rate) = (plane.offset - level.dot(origin), per(level.dot(direction)));
                extents[0].keep(per_rate, f64::NEG_INFINITY, room + body.half * reach);
                extents[1].keep(per_rate, f64::NEG_INFINITY, room + params.support.half * reach);
                sloping = if sloping.len() + index == planes.len() { &sloping[1..] } else { sloping };
            }
        }
        self.is_met(extents[0]).then(|| {
            self.section(owner, extents, sloping.len(), |run| {
                let mut heights = [f64::NEG_INFINITY, f64::INFINITY];
                for &Plane { normal, offset } in sloping {
                    let (scale, is_top) = (normal.z.recip(), normal.z > 0.0);
                    let (gradient, height) =
                        (-normal.truncate() * scale, (offset - normal.truncate().dot(origin)) * scale);
                    let reach = body.footprint.reach(gradient);
                    run.add(params, gradient, [gradient.dot(direction), height, reach], is_top, reach < UPRIGHT);
                    if reach == 0.0 {
                        heights[usize::from(is_top)] = height + if is_top { body.below } else { -body.above };
                    }
                }
                heights
            })
        })
    }

    /// The same planes as a triangle would list, worked out in its projections along each side of the footprint.
    #[inline]
    pub fn cut_triangle(&mut self, owner: u32, corners: [Vec3; 3], params: &HullParams) -> Option<Section> {
        let (footprint, direction) = (params.body.footprint, self.direction);
        let (plan, z) = (corners.map(|at| at.truncate().as_dvec2() - self.origin), corners.map(|at| f64::from(at.z)));
        let (sides, mut extents) = (&ACROSS[..footprint.axes().len() - 1], [Span::ALL; 2]);
        let mut keep = |per_rate: f64, [low, high]: [f64; 2], reach: f64| {
            for (extent, half) in extents.iter_mut().zip([params.body.half, params.support.half]) {
                extent.keep(per_rate, low - half * reach, high + half * reach);
            }
        };
        for [from, to, other] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let across = (plan[to] - plan[from]).perp();
            let (a, b) = (across.dot(plan[from]), across.dot(plan[other]));
            // An upright edge has no side, and so bounds nothing.
            keep(per(across.dot(direction)), [lesser(a, b), greater(a, b)], greater(footprint.reach(across), 1.0e-100));
        }
        for (across, per_rate) in sides.iter().zip(self.per_rates) {
            keep(per_rate, extremes(plan.map(|at| across.dot(at))), footprint.reach(*across));
        }
        self.is_met(extents[0]).then(|| {
            let [low, high] = extremes(z);
            self.section(owner, extents, if low == high { 2 } else { 4 + 3 * sides.len() }, |run| {
                let face = (plan[1] - plan[0]).extend(z[1] - z[0]).cross((plan[2] - plan[0]).extend(z[2] - z[0]));
                if low < high && face.z.abs() * UPRIGHT > footprint.reach(face.truncate()) {
                    let gradient = face.truncate() * -face.z.recip();
                    let heights = extremes([0, 1, 2].map(|corner| z[corner] - gradient.dot(plan[corner])));
                    let (slope, reach) = (gradient.dot(direction), footprint.reach(gradient));
                    run.add(params, gradient, [slope, heights[1], reach], true, true);
                    run.add(params, gradient, [slope, heights[0], reach], false, true);
                }
                run.add(params, DVec2::ZERO, [0.0, high, 0.0], true, true);
                run.add(params, DVec2::ZERO, [0.0, low, 0.0], false, true);
                for &across in sides.iter().filter(|_| low < high) {
                    let (w, rate, reach) =
                        (plan.map(|at| across.dot(at)), across.dot(direction), footprint.reach(across));
                    for [from, to, other] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                        let rise = (z[to] - z[from]) / (w[to] - w[from]);
                        let [own, opposite] = [from, other].map(|corner| z[corner] - rise * w[corner]);
                        let counts = (rise != 0.0) & (rise.abs() < UPRIGHT) & (own != opposite);
                        run.add(params, across * rise, [rise * rate, own, rise.abs() * reach], own > opposite, counts);
                    }
                }
                [low - params.body.above, high + params.body.below]
            })
        })
    }
}

#[inline]
fn extremes([a, b, c]: [f64; 3]) -> [f64; 2] {
    [lesser(lesser(a, b), c), greater(greater(a, b), c)]
}
