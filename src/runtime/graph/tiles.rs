//! How much of the level's collision is in memory.

use super::Graph;
use crate::base::collision::Region;
use crate::base::geometry::Bounds;

/// The state of a graph's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileUsage {
    /// How many the level has.
    pub tiles: usize,
    /// How many are unpacked or generated now.
    pub loaded: usize,
    /// An estimate of what those hold.
    pub bytes: usize,
}

impl Graph {
    /// Keeps the loaded tiles within so many bytes, by letting go of those that were used longest ago. `None`, as at
    /// first, keeps them all. No answer depends on it. Drawing or dumping the level loads every tile, whatever the budget.
    /// A budget turns [surveying](Graph::set_surveying) off.
    pub fn set_tile_budget(&mut self, bytes: Option<usize>) {
        self.level.set_budget(bytes);
        self.set_surveying(bytes.is_none());
    }

    /// Loads the tiles in a box now, rather than when a probe first touches them. Any thread may call it.
    pub fn load_tiles(&self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) {
        self.level.prepare(&Region::boxed(Bounds::of([min.into(), max.into()].map(|corner| self.to_z_up(corner)))));
    }

    /// How many tiles there are, and what the loaded ones hold.
    pub fn tile_usage(&self) -> TileUsage {
        let (loaded, bytes) = self.level.usage();
        TileUsage { tiles: self.level.tile_count(), loaded, bytes }
    }
}
