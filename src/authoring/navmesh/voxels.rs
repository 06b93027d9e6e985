//! Voxelises one tile with rerecast, and keeps the cells that have a gentle slope, headroom, and no ledge beside them.

use glam::{DVec2, IVec2, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, Heightfield, HeightfieldBuilder};

use super::SurfaceError;
use super::grid::{Grid, SIDES, TILE, opposite};
use crate::base::collision::{Region, SolidShape, Solids};
use crate::base::geometry::Bounds;

/// Extra cells voxelised round a tile, so that the tile's edge does not affect the result.
pub(super) const MARGIN: i32 = 6;

/// One floor in one column.
pub(super) struct Cell {
    pub at: IVec2,
    pub floor: f32,
    /// `None` if it is too large for rerecast's 8 bits.
    pub headroom: Option<f32>,
    /// The cell that a walk reaches on each side.
    pub next: [Option<u32>; 4],
    pub is_floor: bool,
    /// Whether the mapper wants no nodes here.
    pub is_excluded: bool,
}

/// A heightfield over a square of cells. rerecast is Y-up, so it is given our Y and Z swapped.
pub(super) struct Voxels {
    grid: Grid,
    origin: Vec3,
    field: Heightfield,
}

pub(super) fn failed(error: impl ToString) -> SurfaceError {
    SurfaceError::Voxels(error.to_string())
}

impl Voxels {
    pub fn new(grid: Grid, min: IVec2, side: i32, heights: Bounds) -> Result<Voxels, SurfaceError> {
        // The base is a whole number of voxels, so that every tile rounds heights alike.
        let base = ((heights.min.z / grid.voxel_height).floor() - 1.0) * grid.voxel_height;
        let (across, up) = (side as f32 * grid.cell, heights.max.z - base + 2.0 * grid.voxel_height);
        let aabb = Aabb3d { min: Vec3::ZERO, max: Vec3::new(across, up, across) };
        let field = HeightfieldBuilder { aabb, cell_size: grid.cell, cell_height: grid.voxel_height }.build();
        Ok(Voxels { grid, origin: grid.to_level(min.as_dvec2()).extend(base), field: field.map_err(failed)? })
    }

    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Adds a convex face.
    pub fn add(&mut self, face: &[Vec3], walkable: bool) -> Result<(), SurfaceError> {
        let area = if walkable { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        for edge in face[1..].windows(2) {
            let triangle =
                [face[0], edge[0], edge[1]].map(|at| at - self.origin).map(|at| Vec3A::new(at.x, at.z, at.y));
            self.field.rasterize_triangle(triangle, area, self.grid.layers(self.grid.step)).map_err(failed)?;
        }
        Ok(())
    }

    fn filter(&mut self) {
        let grid = self.grid;
        self.field.filter_low_hanging_walkable_obstacles(grid.layers(grid.step));
        self.field.filter_ledge_spans(grid.headroom(), grid.layers(grid.climb()));
        self.field.filter_walkable_low_height_spans(grid.headroom());
    }

    pub fn compact(self) -> Result<CompactHeightfield, SurfaceError> {
        self.field.into_compact(self.grid.headroom(), self.grid.layers(self.grid.climb())).map_err(failed)
    }
}

/// Everything over and under a tile and its margin.
pub(super) fn region_of(grid: Grid, tile: IVec2) -> Region {
    let cell = f64::from(grid.cell);
    let centre = ((tile * TILE).as_dvec2() + DVec2::splat(f64::from(TILE / 2))) * cell;
    Region::strip(centre, centre, f64::from(TILE / 2 + MARGIN) * cell, [f64::NEG_INFINITY, f64::INFINITY])
}

/// The cells of a tile and its margin, row by row.
pub(super) fn cells(grid: Grid, level: &dyn Solids, tile: IVec2) -> Result<Vec<Cell>, SurfaceError> {
    let mut faces: Vec<(Vec<Vec3>, bool)> = Vec::new();
    level.visit(&region_of(grid, tile), &mut |solid| {
        let two_sided = matches!(solid.shape, SolidShape::Triangle(_));
        solid.shape.for_each_face(|face| faces.push((face.to_vec(), is_walkable(grid, face, two_sided))));
    });
    if !faces.iter().any(|&(_, walkable)| walkable) {
        return Ok(Vec::new());
    }
    // When spans merge, rerecast's result depends on their order. With floors first, a wall's top is never walkable.
    faces.sort_by_key(|&(_, walkable)| !walkable);

    let min = tile * TILE - MARGIN;
    let bounds = Bounds::of(faces.iter().flat_map(|(face, _)| face).copied());
    let mut voxels = Voxels::new(grid, min, TILE + 2 * MARGIN, bounds)?;
    for (face, walkable) in &faces {
        voxels.add(face, *walkable)?;
    }
    voxels.filter();
    let base = voxels.origin().z;
    Ok(unpack(grid, &voxels.compact()?, min, base))
}

pub(super) fn is_walkable(grid: Grid, face: &[Vec3], two_sided: bool) -> bool {
    let normal: Vec3 = face.windows(2).map(|edge| (edge[0] - face[0]).cross(edge[1] - face[0])).sum();
    let upward = if two_sided { normal.z.abs() } else { normal.z };
    upward > 0.0 && normal.truncate().length() <= upward * (grid.gradient + 1.0e-4)
}

fn unpack(grid: Grid, field: &CompactHeightfield, min: IVec2, base: f32) -> Vec<Cell> {
    let mut cells = Vec::with_capacity(field.spans.len());
    let width = usize::from(field.width);
    for (index, column) in field.cells.iter().enumerate() {
        let at = IVec2::new((index % width) as i32, (index / width) as i32);
        for span in &field.spans[column.index_range()] {
            let next = |side: usize| {
                let (offset, beside) = (span.con(side as u8)?, at + SIDES[side]);
                Some(field.cell_at(beside.x as u16, beside.y as u16).index() + u32::from(offset))
            };
            cells.push(Cell {
                at: min + at,
                floor: base + f32::from(span.y) * grid.voxel_height,
                headroom: (span.height() < u8::MAX).then(|| f32::from(span.height()) * grid.voxel_height),
                next: std::array::from_fn(next),
                is_floor: true,
                is_excluded: false,
            });
        }
    }
    cells
}

/// Keeps only the links that join two floor cells in both directions.
pub(super) fn keep_mutual_links(cells: &mut [Cell]) {
    for index in 0..cells.len() {
        for side in 0..SIDES.len() {
            let is_mutual = |&other: &u32| {
                let other = &cells[other as usize];
                cells[index].is_floor && other.is_floor && other.next[opposite(side)] == Some(index as u32)
            };
            cells[index].next[side] = cells[index].next[side].filter(is_mutual);
        }
    }
}
