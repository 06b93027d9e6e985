//! Generates terrain and scattered solids from parameters. The result is identical on every platform, because it uses
//! only integer arithmetic and the float operations that IEEE 754 defines exactly.

mod noise;
mod scatter;
mod terrain;

use glam::UVec2;

pub(crate) use noise::SplitMix64;
pub(crate) use scatter::Scatter;
pub(crate) use terrain::Terrain;
#[cfg(feature = "compile")]
pub(crate) use {scatter::Clearing, terrain::Relief};

/// The most cells along a side of a terrain or a scatter.
pub(crate) const MAX_CELLS: u32 = 16_384;
pub(crate) const MAX_OCTAVES: u8 = 12;

/// A rectangle of cells, from `first` up to but not including `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub first: UVec2,
    pub end: UVec2,
}

impl Patch {
    /// Divides a grid of `cells` into squares that are `side` cells wide.
    fn covering(cells: UVec2, side: u32) -> impl Iterator<Item = Patch> {
        let starts = move |count: u32| (0..count).step_by(side as usize);
        let firsts = starts(cells.y).flat_map(move |y| starts(cells.x).map(move |x| UVec2::new(x, y)));
        firsts.map(move |first| Patch { first, end: (first + side).min(cells) })
    }

    fn count_covering(cells: UVec2, side: u32) -> usize {
        cells.map(|count| count.div_ceil(side)).element_product() as usize
    }

    /// The cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = UVec2> {
        (self.first.y..self.end.y).flat_map(move |y| (self.first.x..self.end.x).map(move |x| UVec2::new(x, y)))
    }
}
