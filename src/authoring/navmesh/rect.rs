//! The small rectangles of floor that a surface is made of.

use glam::{DVec2, IVec2, Vec2, Vec3};

use super::grid::{BLOCK, Grid, middle_of};

/// How many cells outside the surface a hull can stand. A hull can overhang a ledge, but the surface stops short.
pub(super) const REACH: i32 = 3;

/// A rectangle of cells, in which the hull can stand on each and walk from each to the next.
#[derive(Clone, Debug)]
pub(crate) struct FloorRect {
    /// Its corners, as grid points.
    pub min: IVec2,
    pub max: IVec2,
    /// At the middles of its corner cells: south-west, south-east, north-west, north-east.
    pub(super) heights: [f32; 4],
    /// Anticlockwise.
    pub edges: Vec<Edge>,
    /// Whether it is part of a stair or a ramp.
    pub is_inclined: bool,
    /// Whether the mapper wants no nodes here.
    pub is_excluded: bool,
}

/// A segment of a rectangle's side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub from: IVec2,
    pub to: IVec2,
    /// The rectangle that a walk crosses into. `None` at a wall or a ledge.
    pub across: Option<u32>,
    /// The corner that juts into the floor at `from`.
    pub(super) corner: Option<u32>,
}

impl Edge {
    pub fn direction(&self) -> IVec2 {
        (self.to - self.from).signum()
    }

    pub fn middle(&self) -> DVec2 {
        self.from.as_dvec2().midpoint(self.to.as_dvec2())
    }

    pub fn distance_to(&self, at: DVec2) -> f64 {
        at.distance(at.clamp(self.from.min(self.to).as_dvec2(), self.from.max(self.to).as_dvec2()))
    }
}

impl FloorRect {
    pub fn cell_count(&self) -> i32 {
        (self.max - self.min).element_product()
    }

    /// Whether it is one of a plain tile's, which are larger than a block.
    pub fn is_large(&self) -> bool {
        self.cell_count() > BLOCK * BLOCK
    }

    pub fn middle_cell(&self) -> IVec2 {
        (self.min + self.max).div_euclid(IVec2::splat(2))
    }

    pub(super) fn has_corner_at(&self, point: IVec2) -> bool {
        (point.cmpeq(self.min) | point.cmpeq(self.max)).all()
    }

    pub fn nearest_cell(&self, at: DVec2) -> IVec2 {
        at.floor().as_ivec2().clamp(self.min, self.max - 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        super::grid::squares(self.min, self.max - 1, 1)
    }

    pub fn neighbours(&self) -> impl Iterator<Item = u32> {
        self.edges.iter().filter_map(|edge| edge.across)
    }

    pub fn walls(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.across.is_none())
    }

    pub fn height_at(&self, at: DVec2) -> f32 {
        let span = (self.max - self.min - 1).max(IVec2::ONE).as_dvec2();
        let Vec2 { x, y } = ((at - middle_of(self.min)) / span).as_vec2();
        let [south_west, south_east, north_west, north_east] = self.heights;
        let blend = |a: f32, b: f32, share: f32| a + (b - a) * share;
        blend(blend(south_west, south_east, x), blend(north_west, north_east, x), y)
    }

    pub(super) fn point(&self, grid: Grid, at: DVec2) -> Vec3 {
        grid.to_level(at).extend(self.height_at(at))
    }

    pub(super) fn block(&self) -> [i32; 2] {
        self.min.div_euclid(IVec2::splat(BLOCK)).to_array()
    }

    /// The distance to a hull's feet, or `None` if the hull cannot be standing on this rectangle or just beside it.
    pub(super) fn gap_to(&self, grid: Grid, feet: Vec3) -> Option<f32> {
        let at = grid.to_lattice(feet.truncate());
        let nearest = at.clamp(self.min.as_dvec2(), self.max.as_dvec2());
        let floor = self.point(grid, nearest);
        // A hull on a slope or by a step rests well above its own floor, so height counts for less.
        let gap = ((feet - floor) * Vec3::new(1.0, 1.0, 0.25)).length();
        let is_near = at.distance(nearest) <= f64::from(REACH);
        (is_near && (-grid.climb()..=grid.max_rest_height()).contains(&(feet.z - floor.z))).then_some(gap)
    }

    /// Merges consecutive edges that have the same direction and the same neighbour.
    pub(super) fn merge_edges(&mut self, may_merge: impl Fn(&Edge) -> bool) {
        self.edges.dedup_by(|edge, before| {
            let merges = may_merge(edge) && (before.across, before.direction()) == (edge.across, edge.direction());
            if merges {
                before.to = edge.to;
            }
            merges
        });
        self.edges.shrink_to_fit();
    }
}

/// Returns the rectangle of `among` that a hull with these feet stands on.
pub(super) fn under(rects: &[FloorRect], among: impl Iterator<Item = usize>, grid: Grid, feet: Vec3) -> Option<u32> {
    let gaps = among.filter_map(|index| Some((rects[index].gap_to(grid, feet)?.to_bits(), index as u32)));
    gaps.min().map(|(_, index)| index)
}

/// The least and greatest cell of any rectangle that [`under`] could return.
pub(super) fn cells_near(grid: Grid, feet: Vec3) -> [IVec2; 2] {
    let cell = grid.to_lattice(feet.truncate()).floor().as_ivec2();
    [cell.saturating_sub(IVec2::splat(REACH)), cell.saturating_add(IVec2::splat(REACH))]
}
