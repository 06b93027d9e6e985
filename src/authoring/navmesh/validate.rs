//! Checks a tile's cells with moveprobes. Recast would erode by a radius and round every height. Instead, wherever the
//! floor is not clearly open, the real hull is placed on each cell and walked to the next.

use glam::{IVec2, Vec3};

use super::grid::{CELLS_PER_WIDTH, EAST, Grid, NORTH, SOUTH, TILE, WEST, middle_of};
use super::link::Bans;
use super::tile::TileBuilder;
use super::voxels::{self, Cell};
use crate::base::collision::{Solid, Solids};
use crate::base::geometry::{Body, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Prober};

pub(super) fn validate_cells(builder: TileBuilder<'_>, prober: &mut Prober<'_>, tile: IVec2, cells: &mut [Cell]) {
    let TileBuilder { graph, hull, grid, within } = builder;
    let uncertain = uncertain_cells(graph, grid, tile, cells);
    // The ring round the tile is needed only for the links into it.
    let matters = |cell: &Cell| cell.at.cmpge(tile * TILE - 1).all() && cell.at.cmple((tile + 1) * TILE).all();

    let mut poses: Vec<Option<Pose>> = vec![None; cells.len()];
    for (index, cell) in cells.iter_mut().enumerate() {
        if uncertain[index] && matters(cell) {
            poses[index] = stand(prober, grid, position(grid, cell), &[0.0, -grid.voxel_height]);
            cell.is_floor = poses[index].is_some();
        }
    }
    for (index, cell) in cells.iter_mut().enumerate() {
        for side in [EAST, NORTH] {
            let ends = poses[index].zip(cell.next[side].and_then(|next| poses[next as usize]));
            // At equal heights no walk is needed: the hulls at the two ends overlap and fill the space between them.
            if ends.is_some_and(|(from, to)| from.at.z != to.at.z && !walks_both_ways(prober, from, to)) {
                cell.next[side] = None;
            }
        }
    }
    apply_areas(graph, hull, grid, tile, cells);
    if let Some(within) = within {
        let is_near = |at: Vec3| [at, at - Vec3::Z * grid.voxel_height].into_iter().any(|at| within.contains(at));
        cells.iter_mut().for_each(|cell| cell.is_excluded |= !is_near(position(grid, cell)));
    }
    voxels::keep_mutual_links(cells);
}

pub(super) fn walks_both_ways(prober: &mut Prober<'_>, a: Pose, b: Pose) -> bool {
    prober.attempt(Move::Walk, a, b).is_ok() && prober.attempt(Move::Walk, b, a).is_ok()
}

fn position(grid: Grid, cell: &Cell) -> Vec3 {
    grid.to_level(middle_of(cell.at)).extend(cell.floor)
}

/// Where the hull really rests at a point of a rectangle.
pub(super) fn stand_on_rect(prober: &mut Prober<'_>, grid: Grid, at: Vec3) -> Option<Pose> {
    stand(prober, grid, at, &[0.0, grid.tolerance(), -grid.tolerance() - grid.voxel_height])
}

/// Settles the hull near `at`, trying each of `errors` in turn as the error in the floor's height.
fn stand(prober: &mut Prober<'_>, grid: Grid, at: Vec3, errors: &[f32]) -> Option<Pose> {
    let is_that_floor = |pose: &Pose| pose.at.z >= at.z - grid.climb();
    errors.iter().find_map(|&error| prober.settle(at + Vec3::Z * error).ok().filter(is_that_floor))
}

/// Marks the cells within half a hull of a wall, a step, a low ceiling or water that might be too deep.
fn uncertain_cells(graph: &Graph, grid: Grid, tile: IVec2, cells: &[Cell]) -> Vec<bool> {
    let gentle = (grid.cell * grid.gradient + grid.voxel_height).min(grid.step - grid.voxel_height).max(0.0);
    let is_rough = |cell: &Cell| {
        let rises = cell.next.map(|next| next.map_or(f32::INFINITY, |next| cells[next as usize].floor - cell.floor));
        let steepest = rises.into_iter().map(f32::abs).fold(0.0, f32::max);
        let needed = grid.height + 2.0 * grid.voxel_height + CELLS_PER_WIDTH as f32 * steepest;
        steepest > gentle || cell.headroom.is_some_and(|headroom| headroom < needed)
    };
    let mut uncertain: Vec<bool> = cells.iter().map(is_rough).collect();
    if grid.has_wade_limit {
        graph.level.water.visit(&voxels::region_of(grid, tile), &mut |water| {
            for (index, cell) in cells.iter().enumerate() {
                uncertain[index] |= holds(water, grid, cell);
            }
        });
    }
    for sides in [[EAST, WEST], [NORTH, SOUTH]] {
        for _ in 0..CELLS_PER_WIDTH / 2 {
            let beside = |cell: &Cell| sides.iter().filter_map(|&side| cell.next[side]).any(|i| uncertain[i as usize]);
            uncertain = cells.iter().zip(&uncertain).map(|(cell, &own)| own || beside(cell)).collect();
        }
    }
    uncertain
}

fn apply_areas(graph: &Graph, hull: HullId, grid: Grid, tile: IVec2, cells: &mut [Cell]) {
    graph.level.areas_of(hull).solids.visit(&voxels::region_of(grid, tile), &mut |solid| {
        let area = &graph.level.areas.list[solid.owner as usize];
        let is_banned = Bans { graph, hull }.include(solid.owner);
        if is_banned || !area.suggest {
            for cell in cells.iter_mut().filter(|cell| holds(solid, grid, cell)) {
                cell.is_floor &= !is_banned;
                cell.is_excluded = true;
            }
        }
    });
}

fn holds(solid: Solid<'_>, grid: Grid, cell: &Cell) -> bool {
    let (at, reach) = (position(grid, cell).as_dvec3(), f64::from(grid.voxel_height));
    solid.overlap(&Body { below: reach, above: reach, ..Body::POINT }, at, at).is_some()
}
