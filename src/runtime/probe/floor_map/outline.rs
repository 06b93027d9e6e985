//! The outlines of a tile's patches, laid out so that a ray is tested against four edges at once.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::tile::Beyond;

/// The number of edge quads in one bounding box.
const QUADS_PER_BOX: usize = 2;
/// An outline with at most this many edge quads has no bounding boxes.
const FEW_QUADS: usize = 5;

/// A horizontal line in a tile.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: Vec2,
    pub direction: Vec2,
}

impl Ray {
    #[inline]
    pub fn at(self, distance: f32) -> Vec2 {
        self.origin + self.direction * distance
    }
}

/// Where a ray crosses an edge.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub distance: f32,
    /// How far the distance may be from the true one. It is large if the ray grazes the edge.
    pub error: f32,
    /// The distance from the ray to the nearer end of the edge.
    pub clearance: f32,
    pub beyond: Beyond,
    /// The edge's index in the tile.
    pub edge: u32,
}

impl Crossing {
    /// A point on the ray at which there is no edge.
    #[inline]
    pub fn at(distance: f32) -> Crossing {
        Crossing { distance, error: 0.0, clearance: f32::INFINITY, beyond: Beyond::NextTile, edge: u32::MAX }
    }
}

/// An edge, with its patch on its left.
pub(super) type Edge = ([Vec2; 2], Beyond);

/// Four edges. Unused lanes hold NaN.
struct EdgeQuad {
    from: [Vec4; 2],
    to: [Vec4; 2],
}

/// Four boxes. Unused lanes hold NaN.
pub(super) struct BoxQuad<const N: usize> {
    pub centre: [Vec4; N],
    pub half: [Vec4; N],
}

impl<const N: usize> BoxQuad<N> {
    pub fn all(boxes: &[[Vec3; 2]]) -> impl Iterator<Item = BoxQuad<N>> {
        boxes.chunks(4).map(|four| BoxQuad {
            centre: std::array::from_fn(|axis| lanes(four, |[min, max]| (min[axis] + max[axis]) / 2.0)),
            half: std::array::from_fn(|axis| lanes(four, |[min, max]| (max[axis] - min[axis]) / 2.0)),
        })
    }
}

fn lanes<T>(items: &[T], value: impl Fn(&T) -> f32) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|lane| items.get(lane).map_or(f32::NAN, &value)))
}

/// The indices of the set bits.
#[inline]
pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}

/// One patch's ranges of edge quads and of their bounding boxes.
pub(super) struct Outline {
    quads: Range<u32>,
    boxes: Range<u32>,
}

#[derive(Default)]
pub(super) struct Outlines {
    quads: Vec<EdgeQuad>,
    /// Four for each quad.
    beyond: Vec<Beyond>,
    boxes: Vec<BoxQuad<2>>,
    /// How far an outline may be from its true place.
    pub precision: f32,
}

impl Outlines {
    pub fn add(&mut self, edges: &[Edge]) -> Outline {
        let [first_quad, first_box] = [self.quads.len(), self.boxes.len()].map(|count| count as u32);
        self.quads.extend(edges.chunks(4).map(|four| EdgeQuad {
            from: [0, 1].map(|axis| lanes(four, |(ends, _)| ends[0][axis])),
            to: [0, 1].map(|axis| lanes(four, |(ends, _)| ends[1][axis])),
        }));
        self.beyond.extend(edges.iter().map(|&(_, beyond)| beyond));
        self.beyond.resize(4 * self.quads.len(), Beyond::Unknown);
        if edges.len() > 4 * FEW_QUADS {
            let boxes = Vec::from_iter(edges.chunks(4 * QUADS_PER_BOX).map(|some| self.bounds(some, Vec2::ZERO)));
            self.boxes.extend(BoxQuad::all(&boxes));
        }
        Outline { quads: first_quad..self.quads.len() as u32, boxes: first_box..self.boxes.len() as u32 }
    }

    /// The box round edges that lie on a plane through the tile's origin.
    pub fn bounds(&self, edges: &[Edge], slope: Vec2) -> [Vec3; 2] {
        let corners = edges.iter().flat_map(|(ends, _)| *ends).map(|at| at.extend(slope.dot(at)));
        let [min, max] = corners.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let pad = Vec3::new(1.0, 1.0, 1.0 + slope.abs().element_sum()) * 2.0 * self.precision;
        [min - pad, max + pad]
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.quads) + size_of_val(&*self.beyond) + size_of_val(&*self.boxes)
    }

    #[inline]
    pub fn edge(&self, index: u32) -> Edge {
        let (EdgeQuad { from, to }, lane) = (&self.quads[index as usize / 4], index as usize % 4);
        let point = |[x, y]: &[Vec4; 2]| Vec2::new(x.as_ref()[lane], y.as_ref()[lane]);
        ([point(from), point(to)], self.beyond[index as usize])
    }

    pub fn edges(&self, outline: &Outline) -> impl Iterator<Item = Edge> + use<'_> {
        (4 * outline.quads.start..4 * outline.quads.end)
            .map(|index| self.edge(index))
            .filter(|(ends, _)| !ends[0].is_nan())
    }

    /// Where a ray leaves the outline, if it starts inside, and not on an edge that may have a step.
    #[inline]
    pub fn first_exit(&self, outline: &Outline, ray: Ray) -> Option<Crossing> {
        // Near a corner, the ray may have missed the edge by which it truly enters or leaves.
        let is_sure = |(first, _): &(Crossing, bool)| first.clearance > self.precision;
        let (first, leads_out) = self.first_crossing::<true>(outline, ray, 0.0, u32::MAX).filter(is_sure)?;
        match (first.distance > first.error, first.beyond) {
            (true, _) | (false, Beyond::Flush(_)) if leads_out => Some(first),
            (false, Beyond::Flush(_)) => self.exit(outline, ray, 0.0, u32::MAX),
            _ => None,
        }
    }

    /// Where a ray that is inside the outline at the distance `start` leaves it, by any edge but `skipped`. It looks
    /// past the end of any walk, so that `None` shows that the ray was not inside after all.
    #[inline]
    pub fn exit(&self, outline: &Outline, ray: Ray, start: f32, skipped: u32) -> Option<Crossing> {
        self.first_crossing::<false>(outline, ray, start, skipped).map(|(first, _)| first)
    }

    /// The first edge that leads out or, with `BOTH_WAYS`, in. It also says whether that edge leads out.
    #[inline(always)]
    fn first_crossing<const BOTH_WAYS: bool>(
        &self,
        outline: &Outline,
        Ray { origin, direction }: Ray,
        start: f32,
        skipped: u32,
    ) -> Option<(Crossing, bool)> {
        let (margin, start, skipped) = (Vec4::splat(self.precision), Vec4::splat(start), Vec4::splat(skipped as f32));
        // The distance along the ray, and the distance to its left.
        let project = |[x, y]: [Vec4; 2]| {
            let (x, y) = (x - origin.x, y - origin.y);
            (x * direction.x + y * direction.y, y * direction.x - x * direction.y)
        };
        let measure = |quad: &EdgeQuad| {
            let ((from, from_left), (to, to_left)) = (project(quad.from), project(quad.to));
            let per_width = (to_left - from_left).abs().max(margin).recip();
            let distance = from + (to - from) * (from_left.abs() * per_width).min(Vec4::ONE);
            (distance, margin * (1.0 + (to - from).abs() * per_width), from_left, to_left)
        };
        // There are no branches, because it is unpredictable which edges the ray crosses.
        let (mut nearest, mut edges) = (Vec4::INFINITY, Vec4::ZERO);
        let mut test = |quads: Range<u32>| {
            let mut indices = Vec4::new(0.0, 1.0, 2.0, 3.0) + (4 * quads.start) as f32;
            for quad in &self.quads[quads.start as usize..quads.end as usize] {
                let (distance, error, from_left, to_left) = measure(quad);
                let (mut crosses, mut order) = (from_left.cmplt(margin) & to_left.cmpgt(-margin), distance);
                if BOTH_WAYS {
                    // A sliver must not seem to be left before it is entered.
                    order = Vec4::select(crosses, distance, distance - error);
                    crosses |= to_left.cmplt(margin) & from_left.cmpgt(-margin);
                } else {
                    crosses &= indices.cmpne(skipped);
                }
                let is_first = crosses & (distance + error).cmpge(start) & order.cmplt(nearest);
                (nearest, edges) = (Vec4::select(is_first, order, nearest), Vec4::select(is_first, indices, edges));
                indices += 4.0;
            }
        };
        if outline.boxes.is_empty() {
            test(outline.quads.clone());
        }
        let size = direction.abs();
        for (index, BoxQuad { centre, half: [x, y] }) in
            self.boxes[outline.boxes.start as usize..outline.boxes.end as usize].iter().enumerate()
        {
            let ((along, left), length) = (project(*centre), x * size.x + y * size.y);
            let is_near = left.abs().cmple(x * size.y + y * size.x) & (along + length).cmpge(start);
            for lane in bits(is_near.bitmask()) {
                let first = outline.quads.start + ((4 * index + lane) * QUADS_PER_BOX) as u32;
                test(first..outline.quads.end.min(first + QUADS_PER_BOX as u32));
            }
        }
        let least = Some(nearest.min_element()).filter(|&least| least < f32::INFINITY)?;
        let edge = edges.to_array()[nearest.cmpeq(Vec4::splat(least)).bitmask().trailing_zeros() as usize % 4] as u32;
        let (distance, error, from_left, to_left) = measure(&self.quads[edge as usize / 4]);
        let of = |values: Vec4| values.to_array()[edge as usize % 4];
        let (clearance, beyond) = (of(from_left.abs().min(to_left.abs())), self.beyond[edge as usize]);
        Some((
            Crossing { distance: of(distance), error: of(error), clearance, beyond, edge },
            of(to_left - from_left) > 0.0,
        ))
    }
}
