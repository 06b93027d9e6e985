//! The floor that a hull can walk on, as a navmesh. Coverage and suggestions use it, and routing does not.
//!
//! ```text
//! voxels -> cells -> cells checked by probes -> rectangles (all per tile) -> stitched tiles -> the reachable part
//! ```

mod crossings;
mod fixtures;
mod grid;
mod guess;
mod link;
mod outline;
mod path;
mod plain;
mod polygons;
mod progress;
mod reach;
mod rect;
mod seeds;
mod stitcher;
mod tile;
mod validate;
mod voxels;

use std::collections::{HashMap, HashSet};

use glam::{DVec2, Vec3};
use petgraph::unionfind::UnionFind;

pub(crate) use crossings::{Crossing, End};
pub(crate) use grid::{CELLS_PER_WIDTH, middle_of};
pub use guess::Piece;
pub(crate) use link::{Bans, enters_area, link_between};
pub(crate) use progress::Progress;
pub(crate) use reach::{Depth, Explorer, Survey, WaterSamples};
pub(crate) use rect::FloorRect;
pub(crate) use seeds::{check_seeds, lacks_seeds};
pub(crate) use tile::surroundings;

use crate::base::geometry::{Bounds, Up};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Prober, Scratch};
use crate::runtime::route::RequestError;
use grid::{BLOCK, Grid};
use outline::Corner;
use tile::TileBuilder;

/// Where one hull can stand and walk, to within a quarter of its width. Every gate counts as open.
///
/// ```
/// use nodegraph::{Graph, HullId, navmesh::Surface};
///
/// let graph = Graph::load("graphs/depot.graph")?;
/// let surface = Surface::new(&graph, HullId(0), &[])?;
/// let somewhere = surface.point([0.3, 0.5, 0.5]).unwrap();
/// assert_eq!(surface.shortest_path(somewhere, somewhere).unwrap().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Surface {
    hull: HullId,
    up: Up,
    pub(crate) grid: Grid,
    /// Sorted by block.
    pub(crate) rects: Vec<FloorRect>,
    /// For each rectangle, the label of its piece. A piece is all the floor that walking connects.
    pieces: Vec<u32>,
    /// The labels of the pieces that have a node, a player start or a seed, or that were guessed.
    seeded: HashSet<u32>,
    /// The running total of the rectangles' cell counts.
    cells_so_far: Vec<u64>,
    corners: Vec<Corner>,
    guessed_from: Vec<Piece>,
}

/// Why there is no surface.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SurfaceError {
    /// The hull or a seed makes no sense for the graph.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The hull cannot be at a seed. The text names the seed and the reason.
    #[error("{0}")]
    BadSeed(String),
    /// The floor is thousands of times as wide as the hull, whose name is given.
    #[error("the level is too large to measure for a hull as small as {0}")]
    TooLarge(String),
    /// rerecast returned an error.
    #[error("the level cannot be voxelised: {0}")]
    Voxels(String),
}

/// A point of the surface: a rectangle's index, and a position in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SurfacePoint {
    pub rect: u32,
    pub at: DVec2,
}

impl Surface {
    /// Builds the floor that a walk reaches from the graph's nodes, the level's player starts and the seeds, on rayon's
    /// current pool. If there are none, it guesses: see [`guessed_from`](Surface::guessed_from).
    pub fn new(graph: &Graph, hull: HullId, seeds: &[[f32; 3]]) -> Result<Surface, SurfaceError> {
        check_seeds(graph, &[hull], seeds)?;
        Ok(Explorer::new(Survey::new(graph, hull, Depth::Walks), seeds, &WaterSamples::default())?.surface())
    }

    fn of(mut rects: Vec<FloorRect>, TileBuilder { graph, hull, grid, .. }: TileBuilder<'_>) -> Surface {
        let (mut pieces, mut cells_so_far) = (UnionFind::new(rects.len()), Vec::new());
        for (index, rect) in (0..).zip(&rects) {
            for neighbour in rect.neighbours() {
                pieces.union(index, neighbour);
            }
            cells_so_far.push(cells_so_far.last().unwrap_or(&0) + rect.cell_count() as u64);
        }
        let (corners, pieces) = (outline::mark_corners(&mut rects), pieces.into_labeling());
        let (seeded, guessed_from) = Default::default();
        Surface { hull, up: graph.up(), grid, rects, pieces, seeded, cells_so_far, corners, guessed_from }
    }

    /// The hull that it was built for.
    pub fn hull(&self) -> HullId {
        self.hull
    }

    /// Its area, seen from above.
    pub fn area(&self) -> f32 {
        self.cells_so_far.last().map_or(0.0, |&cells| cells as f32 * self.cell_area())
    }

    /// Every piece of floor, likeliest first, if there was no node, player start or seed. Otherwise it is empty.
    pub fn guessed_from(&self) -> &[Piece] {
        &self.guessed_from
    }

    /// Turns three numbers from 0 to 1 into a point. Random numbers give points spread evenly by area.
    /// `None` if the surface is empty.
    pub fn point(&self, [which, x, y]: [f32; 3]) -> Option<[f32; 3]> {
        let cell = f64::from(which) * *self.cells_so_far.last()? as f64;
        let index = self.cells_so_far.partition_point(|&so_far| so_far as f64 <= cell);
        let rect = &self.rects[index.min(self.rects.len() - 1)];
        let at = rect.min.as_dvec2() + (rect.max - rect.min).as_dvec2() * DVec2::new(x.into(), y.into());
        Some(self.up.to_map_axes(rect.point(self.grid, at)))
    }

    /// Whether both points are on the surface, and a walk over it joins them.
    pub fn connects(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let [from, to] = [from, to].map(|at| self.piece_at(self.up.to_z_up(at)));
        from.is_some() && from == to
    }

    /// Returns the ends and bends of the shortest path, measured from above. Returns `None` unless the surface
    /// [`connects`](Surface::connects) the points.
    pub fn shortest_path(&self, from: [f32; 3], to: [f32; 3]) -> Option<Vec<[f32; 3]>> {
        let path = self.path_between(self.locate(self.up.to_z_up(from))?, self.locate(self.up.to_z_up(to))?)?;
        Some(path.into_iter().map(|bend| self.up.to_map_axes(self.position(bend))).collect())
    }

    pub(crate) fn rect(&self, index: u32) -> &FloorRect {
        &self.rects[index as usize]
    }

    pub(crate) fn is_seeded(&self, piece: u32) -> bool {
        self.seeded.contains(&piece)
    }

    /// The area of each piece, and the length of its outline.
    pub(crate) fn piece_sizes(&self) -> HashMap<u32, [f32; 2]> {
        let mut cells: HashMap<u32, [u64; 2]> = HashMap::new();
        for (rect, &piece) in self.rects.iter().zip(&self.pieces) {
            let [area, outline] = cells.entry(piece).or_default();
            *area += rect.cell_count() as u64;
            *outline += rect.walls().map(|wall| u64::from(wall.from.manhattan_distance(wall.to))).sum::<u64>();
        }
        let size = |[area, outline]: [u64; 2]| [area as f32 * self.cell_area(), outline as f32 * self.grid.cell];
        cells.into_iter().map(|(piece, cells)| (piece, size(cells))).collect()
    }

    pub(crate) fn piece_of(&self, rect: u32) -> u32 {
        self.pieces[rect as usize]
    }

    /// The label of the piece under a hull's feet.
    pub(crate) fn piece_at(&self, feet: Vec3) -> Option<u32> {
        Some(self.piece_of(self.locate(feet)?.rect))
    }

    pub(crate) fn middle(&self, rect: u32) -> SurfacePoint {
        SurfacePoint { rect, at: middle_of(self.rect(rect).middle_cell()) }
    }

    pub(crate) fn cell_area(&self) -> f32 {
        self.grid.cell * self.grid.cell
    }

    pub(crate) fn position(&self, place: SurfacePoint) -> Vec3 {
        self.rect(place.rect).point(self.grid, place.at)
    }

    /// The corners, anticlockwise, of the part of a rectangle from `min` to `max`.
    pub(crate) fn quad(&self, rect: &FloorRect, min: DVec2, max: DVec2) -> [Vec3; 4] {
        [min, min.with_x(max.x), max, min.with_y(max.y)].map(|at| rect.point(self.grid, at))
    }

    /// The point of the surface that is under a hull's feet, or just beside them.
    pub(crate) fn locate(&self, feet: Vec3) -> Option<SurfacePoint> {
        let [min, max] = rect::cells_near(self.grid, feet);
        let rects_in = |block: [i32; 2]| {
            let first = self.rects.partition_point(|rect| rect.block() < block);
            (first..self.rects.len()).take_while(move |&index| self.rects[index].block() == block)
        };
        let side = self.grid.plain_side;
        let blocks = grid::squares(min, max, BLOCK).chain(grid::squares(min, max, side).map(|at| at * (side / BLOCK)));
        let near = blocks.flat_map(|block| rects_in(block.into()));
        let rect = rect::under(&self.rects, near, self.grid, feet)?;
        let (min, max) = (self.rect(rect).min.as_dvec2(), self.rect(rect).max.as_dvec2());
        Some(SurfacePoint { rect, at: self.grid.to_lattice(feet.truncate()).clamp(min, max) })
    }

    /// Where the hull really rests at a point of the surface.
    pub(crate) fn stand(&self, graph: &Graph, place: SurfacePoint, scratch: &mut Scratch) -> Option<Pose> {
        let stand = |prober: &mut Prober<'_>| validate::stand_on_rect(prober, self.grid, self.position(place));
        graph.level.prober(self.hull, scratch).with_platforms(&|_| true, stand)
    }
}

fn solid_bounds(graph: &Graph) -> impl Iterator<Item = Bounds> {
    graph.level.solids.iter().chain(graph.level.decks.iter()).map(|(_, shape)| shape.bounds())
}

pub(crate) fn level_bounds(graph: &Graph) -> Bounds {
    Bounds::of(solid_bounds(graph).flat_map(|bounds| [bounds.min, bounds.max]))
}
