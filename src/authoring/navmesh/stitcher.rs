//! Builds tiles on demand and joins their edges. A tile is built only when the reached floor leads into it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use glam::{IVec2, Vec3};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::SurfaceError;
use super::grid::{Grid, TILE, squares};
use super::rect::{self, FloorRect};
use super::tile::{self, BEYOND, Tile};
use crate::base::geometry::Bounds;
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;

/// A square of about 4,500 hull widths. More would take minutes, and probably means a mistake in a hull's size.
const MAX_TILES: usize = 20_000;

type Tiles = BTreeSet<[i32; 2]>;

/// An edge on a tile's side that is not yet joined to the next tile.
struct OpenEdge {
    plot: u32,
    edge: usize,
    height: f32,
}

pub(super) struct TileStitcher<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    pub grid: Grid,
    plots: Vec<FloorRect>,
    is_reached: Vec<bool>,
    pieces: UnionFind<u32>,
    tiles: HashMap<IVec2, Range<usize>>,
    /// Keyed by the edge's two ends.
    loose_ends: HashMap<[IVec2; 2], Vec<OpenEdge>>,
}

impl<'a> TileStitcher<'a> {
    pub fn new(graph: &'a Graph, hull: HullId) -> TileStitcher<'a> {
        let grid = Grid::new(graph.level.hull(hull), super::level_bounds(graph));
        let (plots, is_reached, tiles, loose_ends) = Default::default();
        TileStitcher { graph, hull, grid, plots, is_reached, pieces: UnionFind::new_empty(), tiles, loose_ends }
    }

    pub fn plot(&self, index: u32) -> &FloorRect {
        &self.plots[index as usize]
    }

    pub fn is_reached(&self, plot: u32) -> bool {
        self.is_reached[plot as usize]
    }

    /// A rectangle that represents this one's piece, among the tiles built so far.
    pub fn piece_of(&self, plot: u32) -> u32 {
        self.pieces.find(plot)
    }

    /// The plots on which these feet stand.
    pub fn under(&mut self, feet: &[Vec3]) -> Result<Vec<u32>, SurfaceError> {
        let grid = self.grid;
        let tiles_round = |at: Vec3| {
            let [min, max] = rect::cells_round(grid, at);
            squares(min, max, TILE)
        };
        self.add(feet.iter().flat_map(|&at| tiles_round(at)).map(Into::into).collect())?;
        let near = |at: Vec3| tiles_round(at).flat_map(|tile| self.tiles[&tile].clone());
        Ok(feet.iter().filter_map(|&at| rect::under(&self.plots, near(at), grid, at)).collect())
    }

    /// Marks the rectangles that a walk reaches from `starts`, and returns those that are newly marked.
    pub fn walk_from(&mut self, starts: &[u32]) -> Result<Vec<u32>, SurfaceError> {
        loop {
            let pieces: HashSet<u32> = starts.iter().map(|&plot| self.pieces.find_mut(plot)).collect();
            let frontier = self.tiles_beyond(&pieces);
            if frontier.is_empty() {
                break;
            }
            self.add(frontier)?;
        }
        let (mut pending, mut marked) = (starts.to_vec(), Vec::new());
        while let Some(plot) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[plot as usize], true) {
                marked.push(plot);
                pending.extend(self.plot(plot).neighbours());
            }
        }
        Ok(marked)
    }

    /// The plots that are not marked, in the tiles that these boxes touch.
    pub fn unreached_near(&mut self, places: impl Iterator<Item = Bounds>) -> Result<Vec<u32>, SurfaceError> {
        let tiles = self.tiles_over(places);
        self.add(tiles.clone())?;
        let plots = tiles.into_iter().flat_map(|tile| self.tiles[&IVec2::from(tile)].clone());
        Ok(plots.filter(|&plot| !self.is_reached[plot]).map(|plot| plot as u32).collect())
    }

    pub fn finish(self) -> Vec<FloorRect> {
        keep(self.plots, |plot| self.is_reached[plot])
    }

    /// The plots over all these solids.
    pub fn over(&mut self, solids: impl Iterator<Item = Bounds>) -> Result<Vec<FloorRect>, SurfaceError> {
        self.add(self.tiles_over(solids))?;
        Ok(keep(self.plots.clone(), |_| true))
    }

    /// The tiles that these boxes touch. Stops early once there are more than `MAX_TILES`.
    fn tiles_over(&self, places: impl Iterator<Item = Bounds>) -> Tiles {
        let mut tiles = Tiles::new();
        for Bounds { min, max } in places {
            let [min, max] = [min, max].map(|at| self.grid.to_lattice(at.truncate()).floor().as_ivec2());
            tiles.extend(squares(min, max, TILE).take(MAX_TILES + 1).map(|tile| tile.to_array()));
            if tiles.len() > MAX_TILES {
                break;
            }
        }
        tiles
    }

    fn tiles_beyond(&self, pieces: &HashSet<u32>) -> Tiles {
        let leads_on = |ends: &[OpenEdge]| ends.iter().any(|end| pieces.contains(&self.pieces.find(end.plot)));
        let beyond = |&[from, to]: &[IVec2; 2]| {
            let cell_on_the_right = from.min(to).min(from.min(to) - (to - from).perp());
            cell_on_the_right.div_euclid(IVec2::splat(TILE))
        };
        let tiles = self.loose_ends.iter().filter(|(_, ends)| leads_on(ends)).map(|(edge, _)| beyond(edge));
        tiles.filter(|tile| !self.tiles.contains_key(tile)).map(Into::into).collect()
    }

    fn add(&mut self, mut tiles: Tiles) -> Result<(), SurfaceError> {
        tiles.retain(|&tile| !self.tiles.contains_key(&IVec2::from(tile)));
        if self.tiles.len() + tiles.len() > MAX_TILES {
            return Err(SurfaceError::TooLarge(self.graph.hull_name(self.hull).to_owned()));
        }
        let build = |&at: &[i32; 2]| tile::build(self.graph, self.hull, self.grid, at.into());
        let built: Vec<_> = tiles.par_iter().map(build).collect();
        for (at, tile) in tiles.into_iter().zip(built) {
            let first = self.plots.len();
            self.sew(tile?);
            self.tiles.insert(at.into(), first..self.plots.len());
        }
        Ok(())
    }

    fn sew(&mut self, Tile { plots, seam_heights }: Tile) {
        let (first, mut seam_heights) = (self.plots.len() as u32, seam_heights.into_iter());
        for _ in &plots {
            self.pieces.new_set();
        }
        self.plots.extend(plots);
        self.is_reached.resize(self.plots.len(), false);
        for plot in first..self.plots.len() as u32 {
            for edge in 0..self.plots[plot as usize].edges.len() {
                match self.plots[plot as usize].edges[edge].across.take() {
                    Some(BEYOND) => self.tie(OpenEdge { plot, edge, height: seam_heights.next().unwrap_or_default() }),
                    Some(local) => self.link(plot, edge, first + local),
                    None => {}
                }
            }
        }
    }

    fn tie(&mut self, end: OpenEdge) {
        let edge = self.plots[end.plot as usize].edges[end.edge];
        let twins = self.loose_ends.remove(&[edge.to, edge.from]).unwrap_or_default();
        let (twins, others): (Vec<_>, Vec<_>) =
            twins.into_iter().partition(|twin| (twin.height - end.height).abs() < self.grid.height / 2.0);
        if !others.is_empty() {
            self.loose_ends.insert([edge.to, edge.from], others);
        }
        match twins.first() {
            Some(twin) => {
                self.link(end.plot, end.edge, twin.plot);
                self.link(twin.plot, twin.edge, end.plot);
            }
            None => self.loose_ends.entry([edge.from, edge.to]).or_default().push(end),
        }
    }

    fn link(&mut self, plot: u32, edge: usize, across: u32) {
        self.plots[plot as usize].edges[edge].across = Some(across);
        self.pieces.union(plot, across);
    }
}

/// Keeps the wanted rectangles, which must be whole pieces. Sorting by block hides the order that tiles were built in.
pub(super) fn keep(plots: Vec<FloorRect>, wanted: impl Fn(usize) -> bool) -> Vec<FloorRect> {
    let mut new_index = vec![0; plots.len()];
    let mut kept: Vec<(usize, FloorRect)> = plots.into_iter().enumerate().filter(|&(index, _)| wanted(index)).collect();
    kept.sort_by_key(|(_, plot)| plot.block());
    for (new, (old, _)) in kept.iter().enumerate() {
        new_index[*old] = new as u32;
    }
    let renumbered = |(_, mut plot): (usize, FloorRect)| {
        for edge in &mut plot.edges {
            (edge.across, edge.corner) = (edge.across.map(|old| new_index[old as usize]), None);
        }
        plot.merge_edges(|_| true);
        plot
    };
    kept.into_iter().map(renumbered).collect()
}
