//! Builds one tile of the floor map from the solids above and below it.
//!
//! `solids` grows them by the hull. `partition` cuts the tile into convex cells: for each `column` of solids,
//! `classify` decides where, with `sheet` and `floor`. `flood` visits the cells that `portals` finds beside each
//! other. `merge` groups them into patches, and `chains` traces their outlines.

mod cell;
mod chains;
mod classify;
mod column;
mod flood;
mod floor;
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

/// A tile may take this much more work for each of its solids.
const WORK_PER_SOLID: usize = 16;
/// About what it takes to cut the floor round a triangle that is a steep slope.
const WORK_PER_STEEP_TRIANGLE: usize = 400;

/// Adds to `known` the patches that can be walked to from the seeds. `is_known` says whether it has a place already.
pub(super) fn add_patches(
    level: &dyn Solids,
    sizes: &Sizes,
    corner: DVec2,
    seeds: &[Seed],
    work: usize,
    is_known: &dyn Fn(Seed) -> bool,
    known: &mut Vec<StoredPatch>,
) {
    let solids = solids::TileSolids::gather(level, sizes, corner);
    // On rugged ground, a part of the map would take all the work, and answer few walks.
    let steep =
        solids.shapes.iter().filter(|shape| shape.triangle.as_ref().is_some_and(sheet::Triangle::is_steep_slope));
    if steep.count() * WORK_PER_STEEP_TRIANGLE > work {
        return;
    }
    let work = work + WORK_PER_SOLID * solids.shapes.len();
    let tree = partition::Tree::new(solids, sizes, work);
    let ((cells, edges), first) = (flood::flood(tree, seeds, is_known, sizes), known.len() as u32);
    let (patches, patch_of) = merge::merge(&cells, &edges, sizes);
    let store = |(patch, id): (merge::MergedPatch, u32)| {
        let own = patch.cells.iter().flat_map(|&cell| &edges[cell as usize]);
        let outer = own.map(|edge| Edge {
            beyond: edge.beyond.renumbered(|cell| Some(first + patch_of[cell as usize]?)),
            ..*edge
        });
        let outer = outer.filter(|edge| edge.beyond.portal() != Some(id));
        StoredPatch::new(patch.band, patch.surface, patch.clear_to, chains::chains(outer, sizes))
    };
    known.extend(patches.into_iter().zip(first..).map(store));
}

impl Beyond {
    fn renumbered(self, number: impl Fn(u32) -> Option<u32>) -> Beyond {
        match self {
            Beyond::Flush(index) => number(index).map_or(Beyond::Unknown, Beyond::Flush),
            Beyond::Step(index) => number(index).map_or(Beyond::Unknown, Beyond::Step),
            other => other,
        }
    }
}
