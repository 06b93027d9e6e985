//! Builds one tile of the floor map from the solids above and below it.
//!
//! `solids` grows them by the hull. `partition` cuts the tile into convex cells, as `classify` and `sheet` direct.
//! `portals` finds each cell's neighbours, `merge` groups the cells into patches, and `chains` traces those.

mod chains;
mod classify;
mod flood;
mod merge;
mod partition;
mod polygon;
mod portals;
mod sheet;
mod solids;

use glam::DVec2;

use super::tile::{Beyond, StoredPatch};
use super::{Seed, Sizes};
use crate::base::collision::Solids;
use portals::Edge;

pub(super) fn patches(level: &dyn Solids, sizes: &Sizes, corner: DVec2, seeds: &[Seed]) -> Vec<StoredPatch> {
    let tree = partition::Tree::new(solids::TileSolids::gather(level, sizes, corner), sizes);
    let (cells, edges) = flood::flood(tree, seeds, sizes);
    let (patches, patch_of) = merge::merge(&cells, &edges, sizes);
    let store = |(patch, id): (merge::MergedPatch, u32)| {
        let own = patch.cells.iter().flat_map(|&cell| &edges[cell as usize]);
        let outer = own.map(|edge| Edge { beyond: edge.beyond.renumbered(&patch_of), ..*edge });
        let outer = outer.filter(|edge| edge.beyond.portal() != Some(id));
        StoredPatch::new(patch.band, patch.surface, patch.clear_to, chains::chains(outer, sizes))
    };
    patches.into_iter().zip(0..).map(store).collect()
}

impl Beyond {
    fn renumbered(self, numbers: &[Option<u32>]) -> Beyond {
        match self {
            Beyond::Flush(index) => numbers[index as usize].map_or(Beyond::Unknown, Beyond::Flush),
            Beyond::Step(index) => numbers[index as usize].map_or(Beyond::Unknown, Beyond::Step),
            other => other,
        }
    }
}
