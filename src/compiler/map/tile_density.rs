//! The size and density of the tiles of a terrain or a scatter, for estimating the work of probes before any tile is made.

use glam::{DAffine3, DVec2, UVec2};

use crate::base::geometry::Bounds;
use crate::base::procedural::{Patch, Scatter, Terrain};
use crate::compiler::limits;

pub(super) struct Spread {
    pub bounds: Bounds,
    /// Along each of its own axes.
    pub tiles: DVec2,
    pub tile_size: DVec2,
    /// How far a tile's solids reach beyond it.
    pub overhang: f64,
    pub faces_in_a_tile: f64,
}

impl Spread {
    pub fn of_terrain(terrain: &Terrain) -> Spread {
        Spread::new(terrain.bounds(), terrain.placement, terrain.cells, Terrain::TILE, 2.0)
    }

    pub fn of_scatter(scatter: &Scatter) -> Spread {
        let Scatter { cells, placement, density, scale, ref solids, .. } = *scatter;
        let bounds = scatter.bounds_of(Patch { first: UVec2::ZERO, end: cells }, None);
        let faces: usize = solids.iter().map(|solid| limits::solid_size(solid.face_indices().len())).sum();
        let corners = solids.iter().flat_map(|solid| solid.vertices());
        let overhang = f64::from(corners.map(|at| at.truncate().length()).fold(0.0, f32::max)) * scale[1];
        Spread { overhang, ..Spread::new(bounds, placement, cells, Scatter::TILE, faces as f64 * density) }
    }

    fn new(bounds: Bounds, placement: DAffine3, cells: UVec2, side: u32, faces_in_a_cell: f64) -> Spread {
        let in_a_tile = cells.min(UVec2::splat(side)).as_dvec2();
        Spread {
            bounds,
            tiles: cells.as_dvec2() / in_a_tile,
            tile_size: DVec2::new(placement.x_axis.length(), placement.y_axis.length()) * in_a_tile,
            overhang: 0.0,
            faces_in_a_tile: faces_in_a_cell * in_a_tile.element_product(),
        }
    }
}
