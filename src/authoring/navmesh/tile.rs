//! Turns one tile's voxels into rectangles. The voxels are then freed, so memory does not grow with the level's volume.

use glam::{IVec2, Vec3};

use super::grid::{BLOCK, CELLS_PER_WIDTH, EAST, Grid, NORTH, SOUTH, TILE, WEST, middle_of};
use super::rect::{Edge, FloorRect};
use super::voxels::{self, Cell};
use super::{SurfaceError, validate};
use crate::base::geometry::Bounds;
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::Scratch;

/// The value of `across` for an edge that leads into another tile, until the tiles are stitched.
pub(super) const OTHER_TILE: u32 = u32::MAX;
/// The least gradient of a stair or a ramp.
const INCLINE: f32 = 0.15;

#[derive(Default)]
pub(super) struct Tile {
    /// Their edges index this list.
    pub rects: Vec<FloorRect>,
    /// The floor's height at each edge that leads [`OTHER_TILE`], in order. Such an edge is one cell long,
    /// unless both tiles are plain.
    pub seam_heights: Vec<f32>,
}

/// With a box, floor is built this many tiles beyond it, since the way from a seed into the box may go through there.
const TILES_ROUND_A_BOX: i32 = 8;

/// Builds the tiles of one hull's surface.
#[derive(Clone, Copy)]
pub(super) struct TileBuilder<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    pub grid: Grid,
    /// Floor outside this box is marked as excluded.
    pub within: Option<Bounds>,
}

impl<'a> TileBuilder<'a> {
    pub fn new(graph: &'a Graph, hull: HullId, within: Option<Bounds>) -> TileBuilder<'a> {
        let grid = Grid::new(graph.level.hull(hull), super::level_bounds(graph), graph.settings().link_range);
        TileBuilder { graph, hull, grid, within }
    }

    /// Whether floor is built over and under a point.
    pub fn builds_at(self, at: Vec3) -> bool {
        let near = |within: Bounds| surroundings(self.graph, self.hull, within).contains(at.with_z(within.min.z));
        self.within.is_none_or(near)
    }

    pub fn build(self, tile: IVec2) -> Result<Tile, SurfaceError> {
        if !self.builds_at(self.grid.to_level((tile * TILE + TILE / 2).as_dvec2()).extend(0.0)) {
            return Ok(Tile::default());
        }
        self.graph.level.prober(self.hull, &mut Scratch::default()).with_platforms(&|_| true, |prober| {
            if let Some(plain) = self.plain(prober.level, tile) {
                return Ok(plain);
            }
            let mut cells = voxels::cells(self.grid, prober.level, tile)?;
            validate::validate_cells(self, prober, tile, &mut cells);
            Ok(merge(self.grid, tile, cells))
        })
    }
}

/// The part of the level that is explored for the sake of a box.
pub(crate) fn surroundings(graph: &Graph, hull: HullId, within: Bounds) -> Bounds {
    within.grown((TILES_ROUND_A_BOX * TILE / CELLS_PER_WIDTH) as f32 * graph.level.hull(hull).width)
}

fn merge(grid: Grid, tile: IVec2, cells: Vec<Cell>) -> Tile {
    let mut merger = Merger { grid, cells: &cells, owners: vec![OTHER_TILE; cells.len()] };
    let mut rectangles = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let is_inside = cell.at.div_euclid(IVec2::splat(TILE)) == tile;
        if cell.is_floor && is_inside && merger.owners[index] == OTHER_TILE {
            let rectangle = merger.grow(index);
            rectangle.cells.iter().for_each(|&member| merger.owners[member] = rectangles.len() as u32);
            rectangles.push(rectangle);
        }
    }
    let mut seam_heights = Vec::new();
    let rects = rectangles.iter().map(|rectangle| merger.finish(rectangle, &mut seam_heights)).collect();
    Tile { rects, seam_heights }
}

/// The cells of a rectangle that is being grown, row by row from the south.
struct Rectangle {
    cells: Vec<usize>,
    width: usize,
}

struct Merger<'a> {
    grid: Grid,
    cells: &'a [Cell],
    /// Each cell's rectangle.
    owners: Vec<u32>,
}

impl Merger<'_> {
    /// Grows a rectangle as far east as possible, then as far north.
    fn grow(&self, first: usize) -> Rectangle {
        let mut rectangle = Rectangle { cells: vec![first], width: 1 };
        while let Some(next) = self.free_beside(rectangle.cells[rectangle.width - 1], EAST) {
            let wider = Rectangle { cells: [&rectangle.cells[..], &[next]].concat(), width: rectangle.width + 1 };
            if !self.is_flat(&wider) {
                break;
            }
            rectangle = wider;
        }
        while let Some(row) = self.row_after(&rectangle.cells[rectangle.cells.len() - rectangle.width..]) {
            let taller = Rectangle { cells: [&rectangle.cells[..], &row].concat(), width: rectangle.width };
            if !self.is_flat(&taller) {
                break;
            }
            rectangle = taller;
        }
        rectangle
    }

    fn free_beside(&self, index: usize, side: usize) -> Option<usize> {
        let next = self.cells[index].next[side]? as usize;
        let kind = |cell: &Cell| (cell.at.div_euclid(IVec2::splat(BLOCK)), cell.is_excluded);
        (self.owners[next] == OTHER_TILE && kind(&self.cells[next]) == kind(&self.cells[index])).then_some(next)
    }

    fn row_after(&self, last: &[usize]) -> Option<Vec<usize>> {
        let row: Vec<usize> = last.iter().map(|&index| self.free_beside(index, NORTH)).collect::<Option<_>>()?;
        row.windows(2).all(|pair| self.cells[pair[0]].next[EAST] == Some(pair[1] as u32)).then_some(row)
    }

    fn is_flat(&self, rectangle: &Rectangle) -> bool {
        let floor = |&index: &usize| self.cells[index].floor;
        if rectangle.cells.iter().all(|index| floor(index) == floor(&rectangle.cells[0])) {
            return true;
        }
        let rect = self.bare_rect(rectangle);
        let fits = |cell: &Cell| (rect.height_at(middle_of(cell.at)) - cell.floor).abs() <= self.grid.tolerance();
        rectangle.cells.iter().all(|&index| fits(&self.cells[index]))
    }

    fn bare_rect(&self, Rectangle { cells, width }: &Rectangle) -> FloorRect {
        let corners = [0, width - 1, cells.len() - width, cells.len() - 1].map(|index| &self.cells[cells[index]]);
        FloorRect {
            min: corners[0].at,
            max: corners[3].at + 1,
            heights: corners.map(|cell| cell.floor),
            edges: Vec::new(),
            is_inclined: false,
            is_excluded: corners[0].is_excluded,
        }
    }

    fn finish(&self, rectangle: &Rectangle, seam_heights: &mut Vec<f32>) -> FloorRect {
        let (mut rect, Rectangle { cells, width }) = (self.bare_rect(rectangle), rectangle);
        let rows = || cells.chunks(*width);
        let south = cells[..*width].iter().map(|&cell| (cell, SOUTH, IVec2::X));
        let east = rows().map(|row| (row[width - 1], EAST, IVec2::Y));
        let north = cells.iter().rev().take(*width).map(|&cell| (cell, NORTH, IVec2::NEG_X));
        let west = rows().rev().map(|row| (row[0], WEST, IVec2::NEG_Y));

        let mut from = rect.min;
        for (index, side, along) in south.chain(east).chain(north).chain(west) {
            let next = self.cells[index].next[side].map(|next| next as usize);
            rect.edges.push(Edge { from, to: from + along, across: next.map(|next| self.owners[next]), corner: None });
            if let Some(next) = next.filter(|&next| self.owners[next] == OTHER_TILE) {
                seam_heights.push(self.cells[index].floor.midpoint(self.cells[next].floor));
            }
            from += along;
        }
        rect.merge_edges(|edge| edge.across != Some(OTHER_TILE));
        rect.is_inclined = 2 * cells.iter().filter(|&&index| self.is_inclined(index)).count() > cells.len();
        rect
    }

    /// Measures the slope over a hull's width, which spans a stair's tread.
    fn is_inclined(&self, index: usize) -> bool {
        let onward = |from: usize, side: usize| self.cells[from].next[side].map_or(from, |next| next as usize);
        let floor = |side: usize| self.cells[onward(onward(index, side), side)].floor;
        let rise = (floor(EAST) - floor(WEST)).abs().max((floor(NORTH) - floor(SOUTH)).abs());
        rise > INCLINE * 4.0 * self.grid.cell
    }
}
