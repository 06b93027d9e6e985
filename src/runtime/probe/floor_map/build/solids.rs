//! A tile's solids, grown by the hull, as linear functions of a position in the tile.
//!
//! The hull overlaps a solid where its feet are inside all the sides, below all the tops and above all the bottoms.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use super::polygon::{Linear, Polygon};
use super::sheet::{Triangle, link_neighbours};
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::runtime::probe::floor_map::Sizes;
use crate::runtime::probe::section::{fast_max, fast_min};

/// One plane of a grown solid. A side is positive inside the solid. A top or a bottom gives a height.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub body: Linear,
    /// The base of the same plane when the solid is grown by the support body instead.
    support_base: f64,
    /// Whether it is the bevel of an edge between two walkable triangles, so that the feet never rest on it alone.
    pub is_inner_bevel: bool,
}

impl Face {
    pub fn support(&self) -> Linear {
        Linear { base: self.support_base, ..self.body }
    }
}

/// Where a solid's sides, tops and bottoms begin in a list of faces, and where the bottoms end.
#[derive(Clone, Copy)]
pub(super) struct FaceRanges([u32; 4]);

impl FaceRanges {
    fn range(self, kind: usize) -> Range<usize> {
        self.0[kind] as usize..self.0[kind + 1] as usize
    }
}

pub(super) struct Shape {
    /// The bounds before it is grown.
    pub min: DVec3,
    pub max: DVec3,
    pub triangle: Option<Triangle>,
    /// `None` for a triangle that has not been needed yet. Most triangles of a smooth floor never are.
    faces: Option<FaceRanges>,
}

/// What is known of one grown solid over one polygon.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub shape: u32,
    /// The faces that matter over the polygon. `None` if only the solid's bounds have been tested.
    faces: Option<FaceRanges>,
    /// Bounds on the heights of its top and its bottom.
    pub top: [f64; 2],
    pub bottom: [f64; 2],
    /// Whether it lies over the whole polygon.
    pub covers: bool,
    /// False if it is nowhere under the middle of the hull.
    pub may_support: bool,
    /// True if its top is everywhere inside another solid.
    pub is_buried: bool,
}

pub(super) struct TileSolids<'a> {
    sizes: &'a Sizes,
    corner: DVec2,
    pub shapes: Vec<Shape>,
    /// All the faces of the shapes.
    faces: Vec<Face>,
    /// The faces of the parts, as indices into `faces`.
    part_faces: Vec<u32>,
}

impl<'a> TileSolids<'a> {
    /// Collects the solids that the hull can touch in a tile. Positions are measured from `corner`.
    pub fn gather(level: &dyn Solids, sizes: &'a Sizes, corner: DVec2) -> TileSolids<'a> {
        let mut solids = TileSolids { sizes, corner, shapes: Vec::new(), faces: Vec::new(), part_faces: Vec::new() };
        let (middle, half) = (corner + sizes.tile / 2.0, sizes.tile / 2.0 + sizes.overlap() + sizes.params.body.half);
        let region = Region::strip(middle, middle, half, [f64::NEG_INFINITY, f64::INFINITY]);
        level.visit(&region, &mut |solid| {
            let (triangle, faces) = match solid.shape {
                SolidShape::Triangle(corners) if region.is_separated_from(corners) => return,
                SolidShape::Triangle(corners) => (Some(Triangle::new(corners, corner, sizes)), None),
                SolidShape::Convex(_) => (None, Some(solids.grow(solid.shape, None))),
            };
            let bounds = solid.shape.bounds();
            let [min, max] = [bounds.min, bounds.max].map(|at: Vec3| at.as_dvec3() - corner.extend(0.0));
            solids.shapes.push(Shape { min, max, triangle, faces });
        });
        // The level's order depends on solids outside the tile, and the tile's bytes must not. Going from south to north
        // also keeps neighbours close in memory.
        let faces = &solids.faces;
        let key = |shape: &Shape| {
            let corners = shape.triangle.iter().flat_map(|triangle| triangle.corners).flat_map(|at| at.to_array());
            let planes = shape.faces.into_iter().flat_map(|own| &faces[own.0[0] as usize..own.0[3] as usize]);
            let hash = corners.chain(planes.map(|face| face.body.base)).fold(0, |hash: u64, value| {
                (hash.rotate_left(29) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            (((shape.min.y / sizes.width()) as i16), (shape.min.x / sizes.width()) as i16, hash)
        };
        solids.shapes.sort_by_cached_key(key);
        link_neighbours(&mut solids.shapes);
        solids
    }

    /// A part for each solid, from its bounds alone.
    pub fn parts(&self) -> Vec<Part> {
        let height = self.sizes.params.body.above;
        let part = |(shape, &Shape { min, max, .. })| Part {
            shape,
            faces: None,
            top: [min.z, max.z],
            bottom: [min.z - height, max.z - height],
            covers: false,
            may_support: true,
            is_buried: false,
        };
        (0..).zip(&self.shapes).map(part).collect()
    }

    pub fn shape(&self, part: &Part) -> &Shape {
        &self.shapes[part.shape as usize]
    }

    /// The sides, the tops and the bottoms that matter for a part.
    #[inline]
    pub fn faces(&self, part: &Part) -> [impl ExactSizeIterator<Item = &Face> + Clone + use<'_, 'a>; 3] {
        let own = part.faces.unwrap_or(FaceRanges([0; 4]));
        let of_kind = |kind| self.part_faces[own.range(kind)].iter().map(|&index| &self.faces[index as usize]);
        [of_kind(0), of_kind(1), of_kind(2)]
    }

    /// The half-planes of a part's sides.
    pub fn sides(&self, part: &Part) -> impl Iterator<Item = Linear> + use<'_, 'a> {
        let [sides, ..] = self.faces(part);
        sides.map(|side| side.body)
    }

    pub fn is_walkable_triangle(&self, part: &Part) -> bool {
        self.shape(part).triangle.as_ref().is_some_and(|triangle| triangle.is_walkable)
    }

    /// Every top of the part's solid.
    pub fn all_tops(&self, part: &Part) -> &[Face] {
        self.shape(part).faces.map_or(&[], |own| &self.faces[own.range(1)])
    }

    /// Whether the grown solid's bounds reach into a rectangle.
    #[inline]
    pub fn reaches(&self, part: &Part, [min, max]: [DVec2; 2]) -> bool {
        let (shape, reach) = (self.shape(part), self.sizes.params.body.half - self.sizes.unit);
        (shape.min.truncate().cmplt(max + reach) & shape.max.truncate().cmpgt(min - reach)).all()
    }

    /// Narrows a part to a polygon within the last one. Returns false if the solid is outside it.
    pub fn narrow(&mut self, part: &mut Part, polygon: &Polygon, centre: DVec2) -> bool {
        let (unit, outer) = (self.sizes.unit, part.faces.unwrap_or_else(|| self.all_faces(part.shape)));
        let (first, faces, kept) = (self.part_faces.len(), self.faces.as_slice(), &mut self.part_faces);
        part.covers = true;
        for index in outer.range(0) {
            let side = &faces[kept[index] as usize];
            let ([low, high], inset) = (polygon.range(side.body), side.body.base - side.support_base);
            if high <= unit {
                kept.truncate(first);
                return false;
            }
            part.covers &= low >= -unit;
            part.may_support &= high - inset > unit;
            if low < -unit || part.may_support && low - inset < 2.0 * unit {
                kept.push(kept[index]);
            }
        }
        // A top is the lowest of its faces, and a bottom is the highest. `sign` turns the second case into the first.
        let mut envelope = |range: Range<usize>, sign: f64, known: [f64; 2]| {
            let (start, plane) = (kept.len() as u32, |face: u32| faces[face as usize].body.scaled(sign));
            let (_, lowest) = kept[range.clone()].iter().fold((f64::INFINITY, 0), |best, &face| {
                let height = plane(face).at(centre);
                if height < best.0 { (height, face) } else { best }
            });
            let (own, mut bounds) = (plane(lowest), polygon.range(plane(lowest)));
            kept.push(lowest);
            for index in range {
                let (face, other) = (kept[index], plane(kept[index]));
                if face != lowest && polygon.range(other - own)[0] < -(other - own).rate() * unit {
                    let [low, high] = polygon.range(other);
                    bounds = [fast_min(bounds[0], low), fast_min(bounds[1], high)];
                    kept.push(face);
                }
            }
            let clamp = |z: f64| fast_min(fast_max(z * sign, known[0]), known[1]);
            (
                start,
                if sign > 0.0 { [clamp(bounds[0]), clamp(bounds[1])] } else { [clamp(bounds[1]), clamp(bounds[0])] },
            )
        };
        let ((tops, top), (bottoms, bottom)) =
            (envelope(outer.range(1), 1.0, part.top), envelope(outer.range(2), -1.0, part.bottom));
        *part =
            Part { faces: Some(FaceRanges([first as u32, tops, bottoms, kept.len() as u32])), top, bottom, ..*part };
        true
    }

    /// Lists all of a solid's faces in `part_faces`.
    fn all_faces(&mut self, shape: u32) -> FaceRanges {
        let (FaceRanges(own), first) = (self.grown(shape), self.part_faces.len() as u32);
        self.part_faces.extend(own[0]..own[3]);
        FaceRanges(own.map(|index| index - own[0] + first))
    }

    fn grown(&mut self, shape: u32) -> FaceRanges {
        let Shape { triangle, faces, .. } = self.shapes[shape as usize];
        faces.unwrap_or_else(|| {
            let triangle = triangle.expect("a convex solid is grown when it is gathered");
            let corners = triangle.corners.map(|at| (at + self.corner.extend(0.0)).as_vec3());
            let faces = self.grow(SolidShape::Triangle(corners), Some(&triangle));
            *self.shapes[shape as usize].faces.insert(faces)
        })
    }

    fn grow(&mut self, shape: SolidShape<'_>, triangle: Option<&Triangle>) -> FaceRanges {
        let (params, bounds) = (&self.sizes.params, shape.bounds());
        let (low, high) = (f64::from(bounds.min.z) - params.body.above, f64::from(bounds.max.z));
        let mut lists = [const { smallvec::SmallVec::<[Face; 12]>::new_const() }; 3];
        Solid { owner: 0, shape }.all_planes(params.body.footprint, |plane| {
            let (normal, horizontal) = (plane.normal, plane.normal.truncate());
            let room = plane.offset - horizontal.dot(self.corner);
            // A face that leans by less than the map's unit is a side.
            let is_side = normal.z.abs() * (high - low) <= self.sizes.unit * horizontal.abs().max_element() / 2.0;
            let (kind, scale, room) = match is_side {
                true if horizontal == DVec2::ZERO => return true,
                true => (0, horizontal.length().recip(), room - normal.z * low.midpoint(high)),
                false => (if normal.z > 0.0 { 1 } else { 2 }, normal.z.recip(), room),
            };
            let body = Linear { slope: -horizontal * scale, base: (room + params.body.growth(normal)) * scale };
            let is_inner_bevel = kind == 1 && triangle.is_some_and(|triangle| triangle.is_inner_bevel(normal));
            let support_base = (room + params.support.growth(normal)) * scale;
            lists[kind].push(Face { body, support_base, is_inner_bevel });
            true
        });
        let mut ends = [self.faces.len() as u32; 4];
        for (kind, list) in lists.iter().enumerate() {
            self.faces.extend_from_slice(list);
            ends[kind + 1] = self.faces.len() as u32;
        }
        FaceRanges(ends)
    }
}
