//! Finds the cells that a walk can reach from the seeds, and their edges.

use std::collections::VecDeque;

use super::cell::Cell;
use super::partition::{Heights, Tree};
use super::portals::{Edge, EdgeFinder};
use crate::runtime::probe::floor_map::{Seed, Sizes, Surface};

/// On steep faces, the flood goes this many steps above and below the last walkable floor. Most walks fail before that.
const STEEP_REACH: [f64; 2] = [-2.5, 1.25];

const ANY_HEIGHT: Heights = [f64::NEG_INFINITY, f64::INFINITY];

/// Returns the cells, and the edges of each. A cell that was not reached has no edges.
pub(super) fn flood(
    tree: Tree<'_>,
    seeds: &[Seed],
    is_known: &dyn Fn(Seed) -> bool,
    sizes: &Sizes,
) -> (Vec<Cell>, Vec<Vec<Edge>>) {
    let (mut finder, mut queue) = (EdgeFinder::new(tree, sizes), VecDeque::new());
    // Each cell that was reached has the heights that the flood may go on to, and its edges unless it was replaced.
    let mut reached = Vec::<Option<(Heights, Option<Vec<Edge>>)>>::new();
    loop {
        for seed in seeds {
            for index in finder.cells_at(seed.at.as_dvec2(), seed.heights.map(f64::from)) {
                // A seed on an edge of the known floor cannot be located there, but the middle of its cell can.
                let Cell { polygon, band, surface, .. } = &finder.tree.cells[index as usize];
                let middle =
                    Seed { at: polygon.centre().as_vec2(), heights: band.at(polygon.centre()).map(|z| z as f32) };
                queue.extend((*surface != Surface::Doubtful && !is_known(middle)).then_some((index, ANY_HEIGHT)));
            }
        }
        let mut is_any_replaced = false;
        while let Some((index, mut allowed)) = queue.pop_front() {
            reached.resize(finder.tree.cells.len(), None);
            if reached[index as usize].is_some() {
                continue;
            }
            let edges = finder.edges(index);
            let Cell { band, surface, .. } = finder.tree.cells[index as usize];
            for (edge, other) in edges.iter().flatten().filter_map(|edge| Some((edge, edge.beyond.portal()?))) {
                let [a, b] = edge.ends.map(|at| band.at(at));
                let [low, high] = [a[0].min(b[0]), a[1].max(b[1])];
                if surface.is_walkable() || allowed == ANY_HEIGHT {
                    allowed = [low + STEEP_REACH[0] * sizes.params.step, high + STEEP_REACH[1] * sizes.params.step];
                }
                queue.extend((low <= allowed[1] && allowed[0] <= high).then_some((other, allowed)));
            }
            is_any_replaced |= edges.is_none();
            reached[index as usize] = Some((allowed, edges));
        }
        if !is_any_replaced {
            break;
        }
        // The neighbours of a replaced cell look again, and so find the cells that took its place.
        reached.resize(finder.tree.cells.len(), None);
        for (index, own) in (0..).zip(&reached) {
            let is_replaced = |other: u32| matches!(reached[other as usize], Some((_, None)));
            if let Some((allowed, Some(edges))) = own
                && edges.iter().filter_map(|edge| edge.beyond.portal()).any(is_replaced)
            {
                queue.push_back((index, *allowed));
            }
        }
        queue.iter().for_each(|&(index, _)| reached[index as usize] = None);
    }
    reached.resize(finder.tree.cells.len(), None);
    let edges = reached.into_iter().map(|own| own.and_then(|(_, edges)| edges).unwrap_or_default());
    (finder.tree.cells, edges.collect())
}
