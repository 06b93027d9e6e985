//! Joins a patch's edges into chains on the tile's integer grid, and merges those that are in line.

use glam::IVec2;

use super::portals::Edge;
use crate::runtime::probe::floor_map::Sizes;
use crate::runtime::probe::floor_map::tile::{Beyond, Chain};

pub(super) fn chains(edges: impl Iterator<Item = Edge>, sizes: &Sizes) -> Vec<Chain> {
    let snapped = edges.map(|edge| (edge.ends.map(|at| (at / sizes.unit).round().as_ivec2()), edge.beyond));
    let mut edges = Vec::from_iter(snapped.filter(|([from, to], _)| from != to));
    edges.sort_by_key(|([from, _], _)| from.to_array());
    let mut is_used = vec![false; edges.len()];
    let mut chains = Vec::new();
    // The first edge in this order starts at a corner of the outline, so a closed chain splits no straight edge.
    for first in 0..edges.len() {
        let (mut next, mut corners) = (Some(first).filter(|&first| !is_used[first]), Vec::new());
        while let Some(index) = next {
            let ([_, to], beyond) = edges[index];
            is_used[index] = true;
            corners.push((to, beyond));
            let leaving = edges.partition_point(|([from, _], _)| from.to_array() < to.to_array());
            next = (leaving..edges.len()).take_while(|&other| edges[other].0[0] == to).find(|&other| !is_used[other]);
        }
        if !corners.is_empty() {
            chains.push(simplify(edges[first].0[0], &corners));
        }
    }
    chains
}

/// Leaves out each corner that is within a unit or so of the line between the corners that are kept.
fn simplify(start: IVec2, corners: &[(IVec2, Beyond)]) -> Chain {
    let (mut edges, mut from, mut first) = (Vec::new(), start, 0);
    for (index, &(at, beyond)) in corners.iter().enumerate() {
        let goes_straight = |&(to, next): &(IVec2, Beyond)| {
            let along = (to - from).as_dvec2();
            let is_on_line = |&(corner, _): &(IVec2, Beyond)| {
                let offset = (corner - from).as_dvec2();
                offset.perp_dot(along).powi(2) <= 2.0 * along.length_squared()
                    && (0.0..along.length_squared()).contains(&offset.dot(along))
            };
            next == beyond && corners[first..=index].iter().all(is_on_line)
        };
        if !corners.get(index + 1).is_some_and(goes_straight) {
            edges.push(((at - from).to_array(), beyond));
            (from, first) = (at, index + 1);
        }
    }
    Chain { start: start.to_array(), edges }
}
