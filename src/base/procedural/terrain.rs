//! Generates ground from a heightfield.

use glam::{DAffine2, DAffine3, DVec2, DVec3, UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Patch, noise};
use crate::base::geometry::Bounds;

/// The source of a terrain's heights, which run from 0 to 1.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Relief {
    /// The wavelength is in cells.
    Hills { seed: u64, wavelength: f64, octaves: u8 },
    /// One height for each corner of the grid, row by row.
    Samples(Vec<u16>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terrain {
    /// The transform from a frame in which each cell is a unit square and heights run from 0 to 1. It does not tilt.
    pub placement: DAffine3,
    pub cells: UVec2,
    pub relief: Relief,
}

impl Terrain {
    /// The number of cells along the side of a tile, which makes 2,048 triangles.
    pub const TILE: u32 = 32;

    pub fn is_valid(&self) -> bool {
        let has_heights = || match &self.relief {
            Relief::Hills { wavelength, octaves, .. } => {
                *wavelength > 0.0 && wavelength.is_normal() && (1..=super::MAX_OCTAVES).contains(octaves)
            }
            Relief::Samples(samples) => samples.len() == (self.cells + 1).element_product() as usize,
        };
        (1..=super::MAX_CELLS).contains(&self.cells.min_element())
            && self.cells.max_element() <= super::MAX_CELLS
            && self.placement.is_finite()
            && self.bounds().is_in_range()
            && has_heights()
    }

    pub fn patch_count(&self) -> usize {
        Patch::count_covering(self.cells, Self::TILE)
    }

    pub fn patches(&self) -> impl Iterator<Item = Patch> + use<> {
        Patch::covering(self.cells, Self::TILE)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds_of(Patch { first: UVec2::ZERO, end: self.cells })
    }

    /// A box that contains the patch, whatever its heights are.
    pub fn bounds_of(&self, patch: Patch) -> Bounds {
        Bounds { min: patch.first.as_vec2().extend(0.0), max: patch.end.as_vec2().extend(1.0) }.placed(self.placement)
    }

    fn height(&self, corner: UVec2) -> f64 {
        match &self.relief {
            &Relief::Hills { seed, wavelength, octaves } => noise::hills(seed, corner.as_dvec2() / wavelength, octaves),
            Relief::Samples(samples) => {
                f64::from(samples[(corner.y * (self.cells.x + 1) + corner.x) as usize]) / f64::from(u16::MAX)
            }
        }
    }

    /// The inputs that determine a patch's surface, for hashing.
    pub fn inputs_of(&self, patch: Patch) -> impl Serialize + use<> {
        let Terrain { placement, cells, relief } = self;
        let relief = match relief {
            Relief::Hills { .. } => relief.clone(),
            Relief::Samples(samples) => {
                let row =
                    |y: u32| &samples[(y * (cells.x + 1)) as usize..][patch.first.x as usize..=patch.end.x as usize];
                Relief::Samples((patch.first.y..=patch.end.y).flat_map(row).copied().collect())
            }
        };
        (*placement, patch.first, patch.end, relief)
    }

    /// The cells that determine the heights within a convex outline.
    pub fn patch_under(&self, outline: [DVec2; 4]) -> Patch {
        let cells = outline.map(|at| self.to_grid(at).as_uvec2());
        let least = cells.into_iter().fold(UVec2::MAX, UVec2::min);
        let most = cells.into_iter().fold(UVec2::ZERO, UVec2::max);
        // One extra cell on each side covers rounding.
        Patch { first: least.saturating_sub(UVec2::ONE), end: (most + 2).min(self.cells) }
    }

    /// Converts a position to grid coordinates, clamped to the grid.
    fn to_grid(&self, at: DVec2) -> DVec2 {
        let DAffine3 { matrix3, translation } = self.placement;
        let plan = DAffine2::from_cols(matrix3.x_axis.truncate(), matrix3.y_axis.truncate(), translation.truncate());
        plan.inverse().transform_point2(at).max(DVec2::ZERO).min(self.cells.as_dvec2())
    }

    /// The height of the surface at a point. Outside the terrain, it is the height of the nearest edge.
    pub fn height_at(&self, at: DVec2) -> f64 {
        let at = self.to_grid(at);
        let cell = at.as_uvec2().min(self.cells - 1);
        let within = at - cell.as_dvec2();
        let (side, more, less) =
            if within.x > within.y { (UVec2::X, within.x, within.y) } else { (UVec2::Y, within.y, within.x) };
        let height =
            self.height(cell) * (1.0 - more) + self.height(cell + side) * (more - less) + self.height(cell + 1) * less;
        self.placement.transform_point3(DVec3::Z * height).z
    }

    pub fn mesh(&self, patch: Patch) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let corners = Patch { end: patch.end + 1, ..patch }.cells();
        let vertices = corners
            .map(|corner| self.placement.transform_point3(corner.as_dvec2().extend(self.height(corner))).as_vec3());
        let row = patch.end.x - patch.first.x + 1;
        let firsts = patch.cells().map(|cell| (cell - patch.first).dot(UVec2::new(1, row)));
        (vertices.collect(), firsts.flat_map(|i| [[i, i + 1, i + row + 1], [i, i + row + 1, i + row]]).collect())
    }
}
