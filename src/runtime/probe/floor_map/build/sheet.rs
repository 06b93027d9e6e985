//! Sheets: walkable triangles that are joined edge to edge.
//!
//! Where a sheet lies under all of the hull, the feet move without a step, never meet a steep face, and are supported.
//! So its triangles need not be grown. Bounds on the height come from their corners alone.

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::polygon::{Linear, Polygon};
use super::solids::{Part, Shape, TileSolids};
use crate::runtime::probe::floor_map::{Band, Sizes};

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// Anticlockwise seen from above.
    pub corners: [DVec3; 3],
    /// It points up, and its length is twice the area.
    normal: DVec3,
    pub is_walkable: bool,
    /// The walkable triangle beyond the edge that leaves each corner.
    neighbours: [Option<u32>; 3],
}

impl Triangle {
    pub fn new(corners: [Vec3; 3], origin: DVec2, sizes: &Sizes) -> Triangle {
        let [a, b, c] = corners.map(|at| at.as_dvec3() - origin.extend(0.0));
        let normal = (b - a).cross(c - a);
        let (corners, normal) = if normal.z < 0.0 { ([a, c, b], -normal) } else { ([a, b, c], normal) };
        let is_walkable = normal.truncate().length_squared() < (normal.z * sizes.params.gradient).powi(2);
        Triangle { corners, normal, is_walkable, neighbours: [None; 3] }
    }

    /// Whether it is too steep to walk on, but is far from a wall.
    pub fn is_steep_slope(&self) -> bool {
        !self.is_walkable && self.normal.truncate().length() < 6.0 * self.normal.z
    }

    /// Whether a plane with this normal touches the triangle only at an edge that has a neighbour.
    pub fn is_inner_bevel(&self, normal: DVec3) -> bool {
        let depths = self.corners.map(|at| normal.dot(at));
        let deepest = (0..3).fold(0, |best, corner| if depths[corner] < depths[best] { corner } else { best });
        self.neighbours[(deepest + 1) % 3].is_some()
    }

    fn edge(&self, index: usize) -> [DVec3; 2] {
        [self.corners[index], self.corners[(index + 1) % 3]]
    }

    /// Whether the point is in the triangle, seen from above.
    fn holds(&self, at: DVec2) -> bool {
        let is_inside = |[from, to]: [DVec3; 2]| (to - from).truncate().perp_dot(at - from.truncate()) >= 0.0;
        (0..3).all(|edge| is_inside(self.edge(edge)))
    }

    fn height_at(&self, at: DVec2) -> Option<f64> {
        let first = self.corners[0];
        let height = || first.z - self.normal.truncate().dot(at - first.truncate()) / self.normal.z;
        (self.is_walkable && self.holds(at)).then(height)
    }
}

pub(super) fn link_neighbours(shapes: &mut [Shape]) {
    // Adding zero turns -0 into 0.
    let key = |edge: [DVec3; 2]| edge.map(|at| (at + 0.0).to_array().map(f64::to_bits));
    let mut unmatched = FxHashMap::default();
    for index in 0..shapes.len() {
        let Some(triangle) = shapes[index].triangle.filter(|triangle| triangle.is_walkable) else { continue };
        for edge in 0..3 {
            let [from, to] = key(triangle.edge(edge));
            let Some((other, its_edge)) = unmatched.remove(&[to, from]) else {
                unmatched.entry([from, to]).or_insert((index, edge));
                continue;
            };
            for (shape, edge, neighbour) in [(index, edge, other), (other, its_edge, index)] {
                if let Some(triangle) = &mut shapes[shape].triangle {
                    triangle.neighbours[edge] = Some(neighbour as u32);
                }
            }
        }
    }
}

/// Finds sheets, and remembers the triangles of the last one.
pub(super) struct SheetFinder {
    /// For each shape, the number of the last search that reached it.
    reached: Vec<u32>,
    searches: u32,
    triangles: Vec<u32>,
    /// The half-planes round the area that the hull covers, for the last polygon that had a walkable triangle.
    swept: Vec<Linear>,
    /// The edge at which the last search found the end of a sheet.
    pub rim: Option<[DVec2; 2]>,
}

impl SheetFinder {
    pub fn new(solids: &TileSolids<'_>) -> SheetFinder {
        SheetFinder {
            reached: vec![0; solids.shapes.len()],
            searches: 0,
            triangles: Vec::new(),
            swept: Vec::new(),
            rim: None,
        }
    }

    /// Whether the part belongs to the last sheet.
    pub fn includes(&self, part: &Part) -> bool {
        self.reached[part.shape as usize] == self.searches
    }

    /// After a sheet is found, returns whether the hull misses a triangle that is not in it.
    pub fn misses(&self, triangle: &Triangle, centre: DVec2) -> bool {
        !triangle.holds(centre) && !(0..3).any(|edge| meets(&self.swept, triangle.edge(edge).map(DVec3::truncate)))
    }

    /// The heights of the feet on the highest sheet below `roof` that is under the whole hull all over the polygon.
    pub fn find(
        &mut self,
        solids: &TileSolids<'_>,
        sizes: &Sizes,
        polygon: &Polygon,
        parts: &[Part],
        roof: f64,
    ) -> Option<Band> {
        let centre = polygon.centre();
        self.rim = None;
        let heights = parts.iter().filter(|part| !part.is_buried).filter_map(|part| {
            Some((solids.shape(part).triangle.as_ref()?.height_at(centre).filter(|&z| z <= roof)?, part.shape))
        });
        let heights = heights.filter(|_| sizes.sheet_slack() > 0.0);
        let mut firsts = SmallVec::<[_; 8]>::from_iter(heights);
        firsts.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.swept.clear();
        if !firsts.is_empty() {
            self.swept.extend(swept_area(polygon, sizes));
        }
        firsts.iter().find_map(|&(_, first)| self.spread(solids, sizes, first))
    }

    /// Goes from one triangle to its neighbours. Returns `None` at an edge that has none, and that the hull is over.
    fn spread(&mut self, solids: &TileSolids<'_>, sizes: &Sizes, first: u32) -> Option<Band> {
        let body = &sizes.params.body;
        let triangle = |shape: u32| solids.shapes[shape as usize].triangle.as_ref();
        self.searches += 1;
        self.reached[first as usize] = self.searches;
        self.triangles.clear();
        self.triangles.push(first);
        let (mut next, mut normal) = (0, DVec3::ZERO);
        while let Some(&shape) = self.triangles.get(next) {
            let own = triangle(shape)?;
            for (edge, neighbour) in own.neighbours.into_iter().enumerate() {
                let is_known = neighbour.is_some_and(|other| self.reached[other as usize] == self.searches);
                if !is_known && meets(&self.swept, own.edge(edge).map(DVec3::truncate)) {
                    self.rim = neighbour.is_none().then(|| own.edge(edge).map(DVec3::truncate));
                    self.reached[neighbour? as usize] = self.searches;
                    self.triangles.extend(neighbour);
                }
            }
            (next, normal) = (next + 1, normal + own.normal);
        }
        let slope = normal.truncate() / -normal.z + 0.0;
        let corners = self.triangles.iter().filter_map(|&shape| triangle(shape)).flat_map(|own| own.corners);
        let offsets = corners.map(|at| at.z - slope.dot(at.truncate()));
        let [low, high] = offsets.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| [low.min(z), high.max(z)]);
        // The hull rests on its uphill corner.
        let lift = body.half * body.footprint.reach(slope);
        Some(Band { slope, low: low + lift, high: high + lift })
    }
}

/// The half-planes round the area that the hull covers while its feet are in the polygon.
fn swept_area(polygon: &Polygon, sizes: &Sizes) -> impl Iterator<Item = Linear> {
    let body = &sizes.params.body;
    let own = polygon.edges().map(|[from, to]| (to - from).perp()).filter(|inward| inward.x * inward.y != 0.0);
    let axes = body.footprint.axes().iter().map(|axis| axis.truncate()).filter(|&axis| axis != DVec2::ZERO);
    let side = move |slope: DVec2| {
        let line = Linear { slope, base: 0.0 };
        line + ((body.half - sizes.unit) * body.footprint.reach(slope) - polygon.range(line)[0])
    };
    axes.flat_map(|axis| [axis, -axis]).chain(own).map(side)
}

/// Whether a segment enters a convex area.
fn meets(area: &[Linear], [from, to]: [DVec2; 2]) -> bool {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    area.iter().all(|side| {
        let (here, there) = (side.at(from), side.at(to));
        match (here > 0.0, there > 0.0) {
            (false, false) => return false,
            (false, true) => enter = enter.max(here / (here - there)),
            (true, false) => leave = leave.min(here / (here - there)),
            (true, true) => {}
        }
        enter < leave
    })
}
