//! Builds tiles on demand and joins their edges. A tile is built only when the reached floor leads into it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use glam::{IVec2, Vec3};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::grid::{CLUSTER, TILE, squares};
use super::rect::{self, FloorRect};
use super::tile::{OTHER_TILE, Tile, TileBuilder, surroundings};
use super::{Progress, SurfaceError};
use crate::base::geometry::Bounds;

/// A square of about 4,500 hull widths. More would take minutes, and probably means a mistake in a hull's size.
const MAX_TILES: usize = 20_000;

/// Progress is reported after this many tiles.
const BATCH: usize = 64;

type Tiles = BTreeSet<[i32; 2]>;

/// An edge on a tile's side that is not yet joined to the next tile.
struct OpenEdge {
    rect: u32,
    edge: usize,
    height: f32,
}

pub(super) struct TileStitcher<'a> {
    pub builder: TileBuilder<'a>,
    progress: Progress<'a>,
    /// The most tiles that could have floor.
    expected_tiles: usize,
    rects: Vec<FloorRect>,
    is_reached: Vec<bool>,
    pieces: UnionFind<u32>,
    /// A cluster is the part of a piece that is connected within one square of `CLUSTER` cells.
    clusters: UnionFind<u32>,
    tiles: HashMap<IVec2, Range<usize>>,
    /// Keyed by the edge's two ends.
    open_edges: HashMap<[IVec2; 2], Vec<OpenEdge>>,
}

impl<'a> TileStitcher<'a> {
    pub fn new(builder: TileBuilder<'a>, progress: Progress<'a>) -> TileStitcher<'a> {
        let (TileBuilder { graph, hull, grid, within }, level) = (builder, super::level_bounds(builder.graph));
        let built = within.map_or(level, |within| level.intersection(surroundings(graph, hull, within)));
        let expected_tiles = (built.size().truncate() / (TILE as f32 * grid.cell) + 1.0).element_product() as usize;
        let (rects, is_reached, tiles, open_edges) = Default::default();
        let (pieces, clusters) = (UnionFind::new_empty(), UnionFind::new_empty());
        TileStitcher { builder, progress, expected_tiles, rects, is_reached, pieces, clusters, tiles, open_edges }
    }

    pub fn rect_count(&self) -> usize {
        self.rects.len()
    }

    pub fn rect(&self, index: u32) -> &FloorRect {
        &self.rects[index as usize]
    }

    pub fn is_reached(&self, rect: u32) -> bool {
        self.is_reached[rect as usize]
    }

    /// A rectangle that represents this one's piece, among the tiles built so far.
    pub fn piece_of(&self, rect: u32) -> u32 {
        self.pieces.find(rect)
    }

    /// A rectangle that represents this one's cluster.
    pub fn cluster_of(&self, rect: u32) -> u32 {
        self.clusters.find(rect)
    }

    /// The rectangle on which each of these feet stand.
    pub fn under(&mut self, feet: &[Vec3]) -> Result<Vec<Option<u32>>, SurfaceError> {
        let (builder, grid) = (self.builder, self.builder.grid);
        let tiles_near = |at: Vec3| {
            let [min, max] = rect::cells_near(grid, at);
            squares(min, max, TILE).filter(move |_| builder.builds_at(at))
        };
        self.add(feet.iter().flat_map(|&at| tiles_near(at)).map(Into::into).collect())?;
        let near = |at: Vec3| tiles_near(at).flat_map(|tile| self.tiles[&tile].clone());
        Ok(feet.iter().map(|&at| rect::under(&self.rects, near(at), grid, at)).collect())
    }

    /// Marks the rectangles that a walk reaches from `starts`, and returns those that are newly marked.
    pub fn walk_from(&mut self, starts: &[u32]) -> Result<Vec<u32>, SurfaceError> {
        loop {
            let pieces: HashSet<u32> = starts.iter().map(|&rect| self.pieces.find_mut(rect)).collect();
            let frontier = self.tiles_beyond(&pieces);
            if frontier.is_empty() {
                break;
            }
            self.add(frontier)?;
        }
        let (mut pending, mut marked) = (starts.to_vec(), Vec::new());
        while let Some(rect) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[rect as usize], true) {
                marked.push(rect);
                pending.extend(self.rect(rect).neighbours());
            }
        }
        Ok(marked)
    }

    /// The rectangles of the tiles that these boxes touch.
    pub fn rects_in(&mut self, places: impl Iterator<Item = Bounds>) -> Result<Vec<u32>, SurfaceError> {
        // A seam looks like a wall until the tile beyond it is built.
        let margin = (self.builder.grid.plain_side / 2 + 1) as f32 * self.builder.grid.cell;
        let tiles = self.tiles_over(places.map(|place| place.grown(margin)));
        self.add(tiles.clone())?;
        Ok(tiles.into_iter().flat_map(|tile| self.tiles[&IVec2::from(tile)].clone()).map(|rect| rect as u32).collect())
    }

    pub fn reached(&self) -> Vec<FloorRect> {
        keep(&self.rects, |rect| self.is_reached[rect])
    }

    /// The rectangles over all the solids, or over their parts in the box.
    pub fn everything(&mut self) -> Result<Vec<FloorRect>, SurfaceError> {
        let TileBuilder { graph, within, .. } = self.builder;
        let solids = super::solid_bounds(graph).map(|solid| within.map_or(solid, |within| solid.intersection(within)));
        self.add(self.tiles_over(solids.filter(|solid| solid.min.cmple(solid.max).all())))?;
        Ok(keep(&self.rects, |_| true))
    }

    /// The tiles that these boxes touch. Stops early once there are more than `MAX_TILES`.
    fn tiles_over(&self, places: impl Iterator<Item = Bounds>) -> Tiles {
        let mut tiles = Tiles::new();
        for Bounds { min, max } in places {
            let [min, max] = [min, max].map(|at| self.builder.grid.to_lattice(at.truncate()).floor().as_ivec2());
            tiles.extend(squares(min, max, TILE).take(MAX_TILES + 1).map(|tile| tile.to_array()));
            if tiles.len() > MAX_TILES {
                break;
            }
        }
        tiles
    }

    fn tiles_beyond(&self, pieces: &HashSet<u32>) -> Tiles {
        let leads_on = |ends: &[OpenEdge]| ends.iter().any(|end| pieces.contains(&self.pieces.find(end.rect)));
        let beyond = |&[from, to]: &[IVec2; 2]| {
            let cell_on_the_right = from.min(to).min(from.min(to) - (to - from).perp());
            cell_on_the_right.div_euclid(IVec2::splat(TILE))
        };
        let tiles = self.open_edges.iter().filter(|(_, ends)| leads_on(ends)).map(|(edge, _)| beyond(edge));
        tiles.filter(|tile| !self.tiles.contains_key(tile)).map(Into::into).collect()
    }

    fn add(&mut self, mut tiles: Tiles) -> Result<(), SurfaceError> {
        tiles.retain(|&tile| !self.tiles.contains_key(&IVec2::from(tile)));
        if self.tiles.len() + tiles.len() > MAX_TILES {
            return Err(SurfaceError::TooLarge(self.builder.graph.hull_name(self.builder.hull).to_owned()));
        }
        for batch in Vec::from_iter(tiles).chunks(BATCH) {
            let built: Vec<_> = batch.par_iter().map(|&at| self.builder.build(at.into())).collect();
            for (&at, tile) in batch.iter().zip(built) {
                let first = self.rects.len();
                self.stitch(tile?);
                self.tiles.insert(at.into(), first..self.rects.len());
            }
            self.progress.report(self.tiles.len(), self.expected_tiles);
        }
        Ok(())
    }

    fn stitch(&mut self, Tile { rects, seam_heights }: Tile) {
        let (first, mut seam_heights) = (self.rects.len() as u32, seam_heights.into_iter());
        for _ in &rects {
            self.pieces.new_set();
            self.clusters.new_set();
        }
        self.rects.extend(rects);
        self.is_reached.resize(self.rects.len(), false);
        for rect in first..self.rects.len() as u32 {
            for edge in 0..self.rects[rect as usize].edges.len() {
                match self.rects[rect as usize].edges[edge].across.take() {
                    Some(OTHER_TILE) => {
                        self.join_edge(OpenEdge { rect, edge, height: seam_heights.next().unwrap_or_default() })
                    }
                    Some(local) => self.link(rect, edge, first + local),
                    None => {}
                }
            }
        }
    }

    fn join_edge(&mut self, end: OpenEdge) {
        let edge = self.rects[end.rect as usize].edges[end.edge];
        let twins = self.open_edges.remove(&[edge.to, edge.from]).unwrap_or_default();
        let (twins, others): (Vec<_>, Vec<_>) =
            twins.into_iter().partition(|twin| (twin.height - end.height).abs() < self.builder.grid.height / 2.0);
        if !others.is_empty() {
            self.open_edges.insert([edge.to, edge.from], others);
        }
        match twins.first() {
            Some(twin) => {
                self.link(end.rect, end.edge, twin.rect);
                self.link(twin.rect, twin.edge, end.rect);
            }
            None => self.open_edges.entry([edge.from, edge.to]).or_default().push(end),
        }
    }

    fn link(&mut self, rect: u32, edge: usize, across: u32) {
        self.rects[rect as usize].edges[edge].across = Some(across);
        self.pieces.union(rect, across);
        let [own, other] = [rect, across].map(|rect| self.rect(rect).min.div_euclid(IVec2::splat(CLUSTER)));
        if own == other {
            self.clusters.union(rect, across);
        }
    }
}

/// Keeps the wanted rectangles, which must be whole pieces. Sorting by block hides the order that tiles were built in.
fn keep(rects: &[FloorRect], wanted: impl Fn(usize) -> bool) -> Vec<FloorRect> {
    let mut new_index = vec![0; rects.len()];
    let mut kept: Vec<(usize, FloorRect)> =
        (0..rects.len()).filter(|&index| wanted(index)).map(|index| (index, rects[index].clone())).collect();
    kept.sort_by_key(|(_, rect)| rect.block());
    for (new, (old, _)) in kept.iter().enumerate() {
        new_index[*old] = new as u32;
    }
    let renumbered = |(_, mut rect): (usize, FloorRect)| {
        for edge in &mut rect.edges {
            (edge.across, edge.corner) = (edge.across.map(|old| new_index[old as usize]), None);
        }
        rect.merge_edges(|_| true);
        rect
    };
    kept.into_iter().map(renumbered).collect()
}
