//! The grid that a hull's surface is measured on. Cell `(i, j)` is the square from `(i, j)` to `(i + 1, j + 1)`.

use glam::{DVec2, IVec2, Vec2};

use crate::base::geometry::{Bounds, Hull};

pub(crate) const CELLS_PER_WIDTH: i32 = 4;
/// The side of a tile, in cells.
pub(super) const TILE: i32 = 128;
/// The side of a block, in cells. Only the rectangles of a plain tile cross a block's edge.
pub(super) const BLOCK: i32 = 8;
/// The side, in cells, of the squares that divide the floor into clusters. No floor rectangle is larger.
pub(super) const CLUSTER: i32 = 32;

/// A cell's neighbours, in rerecast's order.
pub(super) const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];
pub(super) const WEST: usize = 0;
pub(super) const NORTH: usize = 1;
pub(super) const EAST: usize = 2;
pub(super) const SOUTH: usize = 3;

pub(super) fn opposite(side: usize) -> usize {
    (side + 2) % 4
}

/// Lengths are in the map's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub cell: f32,
    pub(super) voxel_height: f32,
    pub(super) height: f32,
    pub(super) step: f32,
    /// The tangent of the hull's steepest slope.
    pub(super) gradient: f32,
    /// Whether water can be too deep for the hull.
    pub(super) has_wade_limit: bool,
    /// The side of a plain tile's rectangles, in cells.
    pub(super) plain_side: i32,
}

impl Grid {
    pub(super) fn new(hull: &Hull, level: Bounds, link_range: f32) -> Grid {
        let cell = hull.width / CELLS_PER_WIDTH as f32;
        // rerecast counts headroom in a byte, and heights in 16 bits.
        let thinnest = (hull.height / 200.0).max((level.size().z + hull.height) / 60_000.0);
        Grid {
            cell,
            voxel_height: (cell / 4.0).min(hull.height / 16.0).max(thinnest),
            height: hull.height,
            step: hull.step,
            gradient: libm::tanf(hull.max_slope.to_radians()),
            has_wade_limit: hull.wade.is_some(),
            // A node must be able to cover several of them.
            plain_side: [CLUSTER, CLUSTER / 2]
                .into_iter()
                .find(|&side| side as f32 * cell <= link_range / 3.0)
                .unwrap_or(BLOCK),
        }
    }

    pub fn to_lattice(self, at: Vec2) -> DVec2 {
        at.as_dvec2() / f64::from(self.cell)
    }

    pub fn to_level(self, at: DVec2) -> Vec2 {
        (at * f64::from(self.cell)).as_vec2()
    }

    /// How far a rectangle may lie above or below the real floor.
    pub(super) fn tolerance(self) -> f32 {
        (self.step / 4.0).max(1.5 * self.voxel_height)
    }

    /// How much the heights of a level floor may differ.
    pub(super) fn flatness(self) -> f32 {
        (self.voxel_height / 16.0).min(self.step)
    }

    /// The most that the floor may rise from one cell to the next: a step, on a slope.
    pub(super) fn climb(self) -> f32 {
        let slope = self.cell * self.gradient;
        (self.step.max(slope) + slope + self.voxel_height).min(250.0 * self.voxel_height)
    }

    /// The most that the hull can rest above the floor under its centre, when a step or a slope holds up its edge.
    pub(super) fn max_rest_height(self) -> f32 {
        self.step + CELLS_PER_WIDTH as f32 * self.cell * self.gradient + self.tolerance()
    }

    pub(super) fn layers(self, length: f32) -> u16 {
        (length / self.voxel_height).ceil() as u16
    }

    /// The least headroom, in voxels, that might be enough. Voxels round the floor up and the ceiling down.
    pub(super) fn headroom(self) -> u16 {
        self.layers(self.height).saturating_sub(3).max(1)
    }
}

pub(crate) fn middle_of(cell: IVec2) -> DVec2 {
    cell.as_dvec2() + 0.5
}

/// Divides the grid into squares of `side` cells, and returns those that hold any cell from `min` to `max`.
pub(super) fn squares(min: IVec2, max: IVec2, side: i32) -> impl Iterator<Item = IVec2> {
    let [min, max] = [min, max].map(|cell| cell.div_euclid(IVec2::splat(side)));
    (min.x..=max.x).flat_map(move |x| (min.y..=max.y).map(move |y| IVec2::new(x, y)))
}
