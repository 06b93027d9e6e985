//! Shapes from parameters. The same parameters give the same solids on any platform: the only arithmetic is on
//! integers, and what IEEE 754 defines exactly.

mod noise;
mod scatter;
mod terrain;

use glam::{DAffine3, DVec2, UVec2};

pub(crate) use noise::SplitMix64;
pub(crate) use scatter::{Clearing, Scatter};
pub(crate) use terrain::{Relief, Terrain};

use crate::base::geometry::Bounds;

/// How a terrain's or a scatter's tiles lie, which tells what probes will make of it before any is made.
pub(crate) struct Spread {
    pub bounds: Bounds,
    /// Along each of its own axes.
    pub tiles: DVec2,
    pub tile_size: DVec2,
    /// How far a tile's solids reach beyond it.
    pub overhang: f64,
    pub faces_in_a_tile: f64,
}

impl Spread {
    fn new(bounds: Bounds, placement: DAffine3, cells: UVec2, side: u32, faces_in_a_cell: f64) -> Spread {
        let in_a_tile = cells.min(UVec2::splat(side)).as_dvec2();
        Spread {
            bounds,
            tiles: cells.as_dvec2() / in_a_tile,
            tile_size: DVec2::new(placement.x_axis.length(), placement.y_axis.length()) * in_a_tile,
            overhang: 0.0,
            faces_in_a_tile: faces_in_a_cell * in_a_tile.element_product(),
        }
    }
}

/// A rectangle of cells, from `first` up to but not including `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub first: UVec2,
    pub end: UVec2,
}

impl Patch {
    /// Squares of that side which cover so many cells.
    fn covering(cells: UVec2, side: u32) -> impl Iterator<Item = Patch> {
        let starts = move |count: u32| (0..count).step_by(side as usize);
        let firsts = starts(cells.y).flat_map(move |y| starts(cells.x).map(move |x| UVec2::new(x, y)));
        firsts.map(move |first| Patch { first, end: (first + side).min(cells) })
    }

    fn count_covering(cells: UVec2, side: u32) -> usize {
        cells.map(|count| count.div_ceil(side)).element_product() as usize
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = UVec2> {
        (self.first.y..self.end.y).flat_map(move |y| (self.first.x..self.end.x).map(move |x| UVec2::new(x, y)))
    }
}
