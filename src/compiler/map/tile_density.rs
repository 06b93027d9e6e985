//! Estimates the size and face count of a terrain's or a scatter's tiles, without generating any.

use glam::{DAffine3, DVec2, UVec2};

use crate::base::geometry::Bounds;
use crate::base::procedural::{Patch, Scatter, Terrain};
use crate::compiler::limits;

pub(super) struct TileDensity {
    pub bounds: Bounds,
    /// The number of tiles along each axis of the grid.
    tiles: DVec2,
    tile_size: DVec2,
    /// How far a tile's solids extend beyond it.
    overhang: f64,
    faces_per_tile: f64,
}

impl TileDensity {
    pub fn of_terrain(terrain: &Terrain) -> TileDensity {
        TileDensity::new(terrain.bounds(), terrain.placement, terrain.cells, Terrain::TILE, 2.0)
    }

    pub fn of_scatter(scatter: &Scatter) -> TileDensity {
        let Scatter { cells, placement, density, scale, ref solids, .. } = *scatter;
        let bounds = scatter.bounds_of(Patch { first: UVec2::ZERO, end: cells }, None);
        let faces: usize = solids.iter().map(|solid| limits::solid_size(solid.face_indices().len())).sum();
        let corners = solids.iter().flat_map(|solid| solid.vertices());
        let overhang = f64::from(corners.map(|at| at.truncate().length()).fold(0.0, f32::max)) * scale[1];
        TileDensity { overhang, ..TileDensity::new(bounds, placement, cells, Scatter::TILE, faces as f64 * density) }
    }

    /// Estimates the faces in the tiles that a square of side `width` touches as it moves by `length`.
    pub fn faces_along(&self, length: f64, width: f64) -> f64 {
        let in_tiles = |length: f64| DVec2::splat(length) / self.tile_size.max(DVec2::splat(f64::MIN_POSITIVE));
        let across = (in_tiles(width + 2.0 * self.overhang) + 1.0).min(self.tiles);
        let along = in_tiles(length).min(self.tiles);
        let tiles = across.element_product() + along.x * across.y + along.y * across.x;
        tiles.min(self.tiles.element_product()) * self.faces_per_tile
    }

    pub fn face_count(&self) -> f64 {
        self.tiles.element_product() * self.faces_per_tile
    }

    fn new(bounds: Bounds, placement: DAffine3, cells: UVec2, side: u32, faces_per_cell: f64) -> TileDensity {
        let cells_per_tile = cells.min(UVec2::splat(side)).as_dvec2();
        TileDensity {
            bounds,
            tiles: cells.as_dvec2() / cells_per_tile,
            tile_size: DVec2::new(placement.x_axis.length(), placement.y_axis.length()) * cells_per_tile,
            overhang: 0.0,
            faces_per_tile: faces_per_cell * cells_per_tile.element_product(),
        }
    }
}
