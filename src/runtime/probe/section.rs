//! Cuts one solid, grown by the hull, with the vertical plane of a line.
//!
//! A grown solid is an intersection of half-spaces. Each vertical plane among them limits the distance `s` along the
//! line, and together they give the section's *extent*. Each other plane cuts the line's plane in an [`Edge`], `z =
//! height + slope * s`. The section is the area within the extent, below all its top edges and above all its bottom
//! edges. Its corners are never computed.
//!
//! The hull's support body gives planes with the same normals and other offsets, so one cut serves both bodies.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::HullParams;
use crate::base::geometry::Plane;

/// A face with a slope above this counts as vertical.
const VERTICAL: f64 = 1.0e9;

/// Replaces `1 / 0`, because infinity times zero is NaN.
const HUGE: f64 = 1.0e200;

/// The horizontal normals of a footprint's sides. A box has only the first two.
const SIDE_NORMALS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::ONE, DVec2::new(1.0, -1.0)];

/// One of the straight lines that bound a section above or below.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub slope: f64,
    pub height: f64,
    /// The height of the same edge when the solid is grown by the support body instead.
    pub support_height: f64,
    /// The face's gradient in X and Y. It is steeper than `slope` unless the line runs straight up or down the face.
    pub gradient: DVec2,
}

impl Edge {
    #[inline]
    pub fn at(&self, s: f64) -> f64 {
        self.height + self.slope * s
    }
}

/// The convex polygon in which a grown solid meets the line's vertical plane.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub owner: u32,
    pub extent: Span,
    pub support_extent: Span,
    /// Conservative bounds on its height, for early rejection.
    pub lowest: f64,
    pub highest: f64,
    /// Indices into the cutter's edges.
    tops: Range<u32>,
    bottoms: Range<u32>,
}

/// An open interval of distances along the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

/// Faster than `f64::min`, which spends three more instructions on NaN. No NaN occurs here.
#[inline]
pub(super) fn fast_min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn fast_max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline]
fn finite_recip(rate: f64) -> f64 {
    fast_min(fast_max(rate.recip(), -HUGE), HUGE)
}

impl Span {
    const ALL: Span = Span { enter: f64::NEG_INFINITY, leave: f64::INFINITY };

    /// Clips to where `s * rate` is between `low` and `high`. `per_rate` is `1 / rate`.
    #[inline]
    fn clip(&mut self, per_rate: f64, low: f64, high: f64) {
        let (a, b) = (low * per_rate, high * per_rate);
        *self = self.within(fast_min(a, b), fast_max(a, b));
    }

    #[inline]
    pub fn within(self, from: f64, to: f64) -> Span {
        Span { enter: fast_max(self.enter, from), leave: fast_min(self.leave, to) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.enter >= self.leave
    }
}

/// Cuts solids along one line, and stores the edges of their sections.
#[derive(Default)]
pub(super) struct PlaneCutter {
    pub origin: DVec2,
    pub direction: DVec2,
    pub length: f64,
    /// The current batch: only the sections that begin in this range of distances are cut.
    pub batch: [f64; 2],
    /// For each of [`SIDE_NORMALS`], the reciprocal of its dot product with `direction`.
    per_rates: [f64; 4],
    /// Each section has a contiguous range of these, with its tops at the front and its bottoms at the back.
    edges: Vec<Edge>,
    used: usize,
}

/// Fills one section's range of edges from both ends.
struct EdgeWriter<'a> {
    edges: &'a mut [Edge],
    tops: usize,
    bottoms: usize,
}

impl EdgeWriter<'_> {
    /// Grows a plane by both bodies, and adds its edge if `counts`. `height` is the plane's height at the line's
    /// origin. There are no branches, because `is_top` and `counts` are unpredictable.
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
    pub fn set_line(&mut self, from: DVec2, to: DVec2) {
        (self.origin, self.length, self.used) = (from, from.distance(to), 0);
        self.direction = if self.length > 0.0 { (to - from) / self.length } else { DVec2::ZERO };
        self.batch = [f64::NEG_INFINITY; 2];
        self.per_rates = SIDE_NORMALS.map(|across| finite_recip(across.dot(self.direction)));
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
    fn is_in_batch(&self, extent: Span) -> bool {
        !extent.is_empty() && extent.leave > 0.0 && (self.batch[0]..self.batch[1]).contains(&extent.enter)
    }

    /// Reserves `most` edges for a new section. `fill` writes them, and returns the section's bounds on height.
    #[inline(always)]
    fn section(
        &mut self,
        owner: u32,
        extents: [Span; 2],
        most: usize,
        fill: impl FnOnce(&mut EdgeWriter<'_>) -> [f64; 2],
    ) -> Section {
        let first = self.used;
        self.used += most;
        if self.edges.len() < self.used {
            self.edges.resize(self.used, Edge::default());
        }
        let mut out = EdgeWriter { edges: &mut self.edges[first..self.used], tops: 0, bottoms: most };
        let ([lowest, highest], [extent, support_extent]) = (fill(&mut out), extents);
        let [first, tops, bottoms, end] = [0, out.tops, out.bottoms, most].map(|index| (first + index) as u32);
        Section { owner, extent, support_extent, lowest, highest, tops: first..tops, bottoms: bottoms..end }
    }

    /// Cuts a convex solid, given as planes. It is fastest if the vertical planes come first.
    #[inline]
    pub fn cut_planes(&mut self, owner: u32, planes: &[Plane], params: &HullParams) -> Option<Section> {
        let (origin, direction, body) = (self.origin, self.direction, &params.body);
        let (mut extents, mut sloping) = ([Span::ALL; 2], planes);
        for (index, plane) in planes.iter().enumerate() {
            let horizontal = plane.normal.truncate();
            let reach = body.footprint.reach(horizontal);
            if plane.normal.z.abs() * VERTICAL <= reach {
                let (room, per_rate) = (plane.offset - horizontal.dot(origin), finite_recip(horizontal.dot(direction)));
                extents[0].clip(per_rate, f64::NEG_INFINITY, room + body.half * reach);
                extents[1].clip(per_rate, f64::NEG_INFINITY, room + params.support.half * reach);
                sloping = if sloping.len() + index == planes.len() { &sloping[1..] } else { sloping };
            }
        }
        self.is_in_batch(extents[0]).then(|| {
            self.section(owner, extents, sloping.len(), |out| {
                let mut heights = [f64::NEG_INFINITY, f64::INFINITY];
                for &Plane { normal, offset } in sloping {
                    let (scale, is_top) = (normal.z.recip(), normal.z > 0.0);
                    let (gradient, height) =
                        (-normal.truncate() * scale, (offset - normal.truncate().dot(origin)) * scale);
                    let reach = body.footprint.reach(gradient);
                    out.add(params, gradient, [gradient.dot(direction), height, reach], is_top, reach < VERTICAL);
                    if reach == 0.0 {
                        heights[usize::from(is_top)] = height + if is_top { body.below } else { -body.above };
                    }
                }
                heights
            })
        })
    }

    /// Cuts a triangle. The planes are those of `Solid::all_planes`, but they are computed in 2D, by projecting the
    /// triangle along each side of the footprint.
    #[inline]
    pub fn cut_triangle(&mut self, owner: u32, corners: [Vec3; 3], params: &HullParams) -> Option<Section> {
        let (footprint, direction) = (params.body.footprint, self.direction);
        let (plan, z) = (corners.map(|at| at.truncate().as_dvec2() - self.origin), corners.map(|at| f64::from(at.z)));
        let (sides, mut extents) = (&SIDE_NORMALS[..footprint.axes().len() - 1], [Span::ALL; 2]);
        let mut keep = |per_rate: f64, [low, high]: [f64; 2], reach: f64| {
            for (extent, half) in extents.iter_mut().zip([params.body.half, params.support.half]) {
                extent.clip(per_rate, low - half * reach, high + half * reach);
            }
        };
        for [from, to, other] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let across = (plan[to] - plan[from]).perp();
            let (a, b) = (across.dot(plan[from]), across.dot(plan[other]));
            // A vertical edge has a zero normal. The tiny reach stops it from clipping anything.
            let reach = fast_max(footprint.reach(across), 1.0e-100);
            keep(finite_recip(across.dot(direction)), [fast_min(a, b), fast_max(a, b)], reach);
        }
        for (across, per_rate) in sides.iter().zip(self.per_rates) {
            keep(per_rate, extremes(plan.map(|at| across.dot(at))), footprint.reach(*across));
        }
        self.is_in_batch(extents[0]).then(|| {
            let [low, high] = extremes(z);
            self.section(owner, extents, if low == high { 2 } else { 4 + 3 * sides.len() }, |out| {
                // The face, then horizontal planes at the top and bottom, then a bevel for each edge and footprint
                // side.
                let face = (plan[1] - plan[0]).extend(z[1] - z[0]).cross((plan[2] - plan[0]).extend(z[2] - z[0]));
                if low < high && face.z.abs() * VERTICAL > footprint.reach(face.truncate()) {
                    let gradient = face.truncate() * -face.z.recip();
                    let heights = extremes([0, 1, 2].map(|corner| z[corner] - gradient.dot(plan[corner])));
                    let (slope, reach) = (gradient.dot(direction), footprint.reach(gradient));
                    out.add(params, gradient, [slope, heights[1], reach], true, true);
                    out.add(params, gradient, [slope, heights[0], reach], false, true);
                }
                out.add(params, DVec2::ZERO, [0.0, high, 0.0], true, true);
                out.add(params, DVec2::ZERO, [0.0, low, 0.0], false, true);
                for &across in sides.iter().filter(|_| low < high) {
                    let (w, rate, reach) =
                        (plan.map(|at| across.dot(at)), across.dot(direction), footprint.reach(across));
                    for [from, to, other] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                        let rise = (z[to] - z[from]) / (w[to] - w[from]);
                        let [own, opposite] = [from, other].map(|corner| z[corner] - rise * w[corner]);
                        let counts = (rise != 0.0) & (rise.abs() < VERTICAL) & (own != opposite);
                        out.add(params, across * rise, [rise * rate, own, rise.abs() * reach], own > opposite, counts);
                    }
                }
                [low - params.body.above, high + params.body.below]
            })
        })
    }
}

#[inline]
fn extremes([a, b, c]: [f64; 3]) -> [f64; 2] {
    [fast_min(fast_min(a, b), c), fast_max(fast_max(a, b), c)]
}
