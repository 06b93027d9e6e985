//! Guesses which pieces of floor are the level, when there is no node, player start or seed.
//!
//! Area is a poor guide, since a roof or the space under a level may be larger than the level. So a piece scores for
//! the bends in its outline and for having a ceiling, and is rejected if it lies over or under a better piece.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{Surface, SurfacePoint};
use crate::base::collision::first_hit;
use crate::base::geometry::{Body, MAX_COORDINATE};
use crate::runtime::graph::Graph;
use crate::runtime::probe::Scratch;

/// A piece whose score is under this share of the best is a crate's top, a ledge or scenery.
const LEAST_SCORE: f64 = 0.2;
/// About how many of a piece's rectangles are tested for a ceiling.
const CEILING_TESTS: usize = 16;

/// One piece of floor that a walk connects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// A point on it, where the hull can stand.
    pub at: [f32; 3],
    /// Its area, seen from above.
    pub area: f32,
    /// Whether it was taken to be part of the level.
    pub taken: bool,
}

struct Candidate {
    piece: Piece,
    score: f64,
    /// The blocks that the piece fills more than half of.
    blocks: HashSet<[i32; 2]>,
}

impl Candidate {
    fn is_stacked_with(&self, other: &Candidate) -> bool {
        2 * self.blocks.intersection(&other.blocks).count() > self.blocks.len().min(other.blocks.len())
    }
}

impl Surface {
    /// Returns every piece, the likeliest first, and marks those that are taken to be the level.
    pub(super) fn rank_pieces(&self, graph: &Graph) -> Vec<Piece> {
        let mut members: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (index, _) in (0..).zip(&self.rects).filter(|(_, rect)| !rect.is_excluded) {
            members.entry(self.piece_of(index)).or_default().push(index);
        }
        let mut bends: BTreeMap<u32, usize> = BTreeMap::new();
        for outline in self.outlines() {
            *bends.entry(self.piece_of(outline[0].rect)).or_default() += outline.len();
        }
        let candidate = |(label, bends)| self.candidate(graph, members.get(&label)?, bends);
        let mut ranked: Vec<Candidate> = bends.into_iter().filter_map(candidate).collect();
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        for index in 0..ranked.len() {
            let (better, next) = (&ranked[..index], &ranked[index]);
            // The top of a wall is too thin to fill any block.
            ranked[index].piece.taken = next.score >= LEAST_SCORE * ranked[0].score
                && (index == 0 || !next.blocks.is_empty())
                && !better.iter().any(|other| other.piece.taken && other.is_stacked_with(next));
        }
        ranked.into_iter().map(|candidate| candidate.piece).collect()
    }

    fn candidate(&self, graph: &Graph, rects: &[u32], bends: usize) -> Option<Candidate> {
        let broadest = rects.iter().copied().max_by_key(|&rect| self.rect(rect).cell_count())?;
        // Only a brush's faces are voxelised, so there may be a false floor inside it.
        let pose = self.stand(graph, self.middle(broadest), &mut Scratch::default())?;

        let cells: f64 = rects.iter().map(|&rect| f64::from(self.rect(rect).cell_count())).sum();
        let tested = rects.iter().step_by(rects.len().div_ceil(CEILING_TESTS));
        let roofed = tested.clone().filter(|&&rect| self.has_ceiling(graph, self.middle(rect))).count();
        let roofed_share = roofed as f64 / tested.count() as f64;

        let mut filled: BTreeMap<[i32; 2], i32> = BTreeMap::new();
        for rect in rects.iter().map(|&rect| self.rect(rect)) {
            *filled.entry(rect.block()).or_default() += rect.cell_count();
        }
        filled.retain(|_, cells| 2 * *cells > super::BLOCK.pow(2));
        Some(Candidate {
            piece: Piece { at: graph.to_map_axes(pose.at), area: cells as f32 * self.cell_area(), taken: false },
            score: bends as f64 * cells.sqrt().sqrt() * (1.0 + 2.0 * roofed_share),
            blocks: filled.into_keys().collect(),
        })
    }

    fn has_ceiling(&self, graph: &Graph, place: SurfacePoint) -> bool {
        let floor = self.position(place).as_dvec3();
        let head = floor.with_z(floor.z + f64::from(self.grid.height / 2.0));
        first_hit(&graph.level.solids, &Body::POINT, head, floor.with_z(MAX_COORDINATE.into())).is_some()
    }
}
