//! Lists the squares of a grid that a line crosses, in order, by the DDA method of Amanatides and Woo.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use glam::{DVec2, IVec2, Vec2};

use super::CELLS;

pub(super) struct GridTraversal {
    square: IVec2,
    step: IVec2,
    /// The distance at which the line next crosses the grid, on each axis.
    next: DVec2,
    stride: DVec2,
}

impl GridTraversal {
    /// Starts in `square`. `per_unit` is the reciprocal of the line's direction, on each axis.
    #[inline]
    pub fn new(square: IVec2, size: f64, origin: DVec2, per_unit: DVec2) -> GridTraversal {
        let is_forward = per_unit.cmpgt(DVec2::ZERO);
        let edge = (square.as_dvec2() + DVec2::select(is_forward, DVec2::ONE, DVec2::ZERO)) * size;
        let next = DVec2::select(per_unit.is_finite_mask(), (edge - origin) * per_unit, DVec2::INFINITY);
        // `advance` multiplies the stride by 0, so it must be finite even on an axis that the line never crosses.
        let stride = DVec2::select(per_unit.is_finite_mask(), per_unit.abs() * size, DVec2::ZERO);
        GridTraversal { square, step: IVec2::select(is_forward, IVec2::ONE, IVec2::NEG_ONE), next, stride }
    }

    #[inline]
    pub fn over_cells(first: usize, size: f64, origin: DVec2, per_unit: DVec2) -> GridTraversal {
        GridTraversal::new(square_of(first), size, origin, per_unit)
    }

    /// Returns the next square, and the distance at which the line leaves it.
    #[inline]
    pub fn advance(&mut self) -> (IVec2, f64) {
        let (square, next) = (self.square, self.next);
        let along = select_unpredictable(next.x < next.y, IVec2::X, IVec2::Y);
        self.square += along * self.step;
        self.next += along.as_dvec2() * self.stride;
        (square, if next.x < next.y { next.x } else { next.y })
    }

    /// Like `advance`, but returns a cell's index, or `None` once the line leaves the block.
    #[inline]
    pub fn next_cell(&mut self) -> Option<(usize, f64)> {
        let (square, leave) = self.advance();
        (((square.x | square.y) as usize) < CELLS).then(|| (square.y as usize * CELLS + square.x as usize, leave))
    }
}

fn square_of(cell: usize) -> IVec2 {
    IVec2::new((cell % CELLS) as i32, (cell / CELLS) as i32)
}

/// The index of the cell that is nearest to a position, which is measured in cells.
#[inline]
pub(super) fn cell_at(at: Vec2) -> usize {
    let [x, y] = at.to_array().map(|at| (at as i32).clamp(0, CELLS as i32 - 1) as usize);
    y * CELLS + x
}

/// A mask of every cell that a line from anywhere in `first` to anywhere in `last` may cross.
#[inline]
pub(super) fn cells_between(first: usize, last: usize) -> u64 {
    const COUNT: usize = CELLS * CELLS;
    static MASKS: LazyLock<Vec<u64>> = LazyLock::new(|| {
        let mask = |pair: usize| {
            let (from, to) = (square_of(pair / COUNT), square_of(pair % COUNT));
            let (line, low, high) = (to - from, from.min(to), from.max(to));
            let is_crossed = |at: IVec2| {
                at.clamp(low, high) == at && line.perp_dot(at - from).abs() < line.abs().element_sum().max(1)
            };
            (0..COUNT).filter(|&cell| is_crossed(square_of(cell))).map(|cell| 1 << cell).sum()
        };
        (0..COUNT * COUNT).map(mask).collect()
    });
    MASKS[first * COUNT + last]
}
