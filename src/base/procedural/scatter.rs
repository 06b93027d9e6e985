//! Scatters copies of some solids over a jittered grid: at most one copy per cell, at a random point in it.

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Patch, SplitMix64, Terrain};
use crate::base::geometry::{Bounds, Polytope, turn};

/// A circle on the ground in which no copy is placed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Clearing {
    pub centre: Vec2,
    pub radius: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scatter {
    /// The transform from a frame in which each cell is a unit square.
    pub placement: DAffine3,
    pub cells: UVec2,
    pub seed: u64,
    /// The probability that a cell has a copy.
    pub density: f64,
    /// The minimum and maximum scale of a copy.
    pub scale: [f64; 2],
    /// The solids of one copy, relative to the point that stands on the ground.
    pub solids: Vec<Polytope>,
    pub clearings: Vec<Clearing>,
    /// The index of the terrain that the copies stand on.
    pub ground: Option<u32>,
}

impl Scatter {
    /// The number of cells along the side of a tile.
    pub const TILE: u32 = 8;

    pub fn is_valid(&self, ground: Option<&Terrain>) -> bool {
        (1..=super::MAX_CELLS).contains(&self.cells.min_element())
            && self.cells.max_element() <= super::MAX_CELLS
            && self.placement.is_finite()
            && (0.0 < self.scale[0] && self.scale[0] <= self.scale[1])
            && !self.solids.is_empty()
            && self.solids.iter().all(Polytope::is_valid)
            && self.ground.is_some() == ground.is_some()
            && self.bounds_of(Patch { first: UVec2::ZERO, end: self.cells }, ground).is_in_range()
    }

    pub fn patch_count(&self) -> usize {
        Patch::count_covering(self.cells, Self::TILE)
    }

    pub fn patches(&self) -> impl Iterator<Item = Patch> + use<> {
        Patch::covering(self.cells, Self::TILE)
    }

    pub fn bounds_of(&self, patch: Patch, ground: Option<&Terrain>) -> Bounds {
        let mut feet = Bounds { min: patch.first.as_vec2().extend(0.0), max: patch.end.as_vec2().extend(0.0) }
            .placed(self.placement);
        if let Some(ground) = ground.map(Terrain::bounds) {
            (feet.min.z, feet.max.z) = (ground.min.z, ground.max.z);
        }
        let corners = self.solids.iter().flat_map(|solid| solid.vertices());
        let reach =
            corners.map(|at| Vec2::splat(at.truncate().length()).extend(at.z.abs())).fold(Vec3::ZERO, Vec3::max);
        // A little more, for rounding.
        let reach = reach * self.scale[1] as f32 * 1.01 + feet.max.abs().max(feet.min.abs()) * 1.0e-6;
        Bounds { min: feet.min - reach, max: feet.max + reach }
    }

    /// The inputs that determine a patch's copies, for hashing. It omits `solids`, which all patches share.
    pub fn inputs_of(&self, patch: Patch, ground: Option<&Terrain>) -> impl Serialize + use<> {
        let &Scatter { placement, seed, density, scale, ref clearings, cells: _, solids: _, ground: _ } = self;
        let Patch { first, end } = patch;
        let outline = [first, first.with_x(end.x), end, first.with_y(end.y)]
            .map(|corner| placement.transform_point3(corner.as_dvec2().extend(0.0)).truncate());
        let middle = outline[0].midpoint(outline[2]);
        // A little more, for rounding.
        let reach = 1.01 * middle.distance(outline[0]).max(middle.distance(outline[1]));
        let is_near =
            |clearing: &Clearing| middle.distance(clearing.centre.as_dvec2()) <= reach + f64::from(clearing.radius);
        let clearings = Vec::from_iter(clearings.iter().copied().filter(is_near));
        let ground = ground.map(|ground| ground.inputs_of(ground.patch_under(outline)));
        (placement, first, end, seed, density, scale, clearings, ground)
    }

    pub fn solids_in(&self, patch: Patch, ground: Option<&Terrain>) -> impl Iterator<Item = Polytope> {
        patch.cells().filter_map(move |cell| self.copy_in(cell, ground)).flat_map(|pose| {
            self.solids.iter().map(move |solid| solid.placed(|at| pose.transform_point3(at.as_dvec3()).as_vec3()))
        })
    }

    fn copy_in(&self, cell: UVec2, ground: Option<&Terrain>) -> Option<DAffine3> {
        let mut random = SplitMix64::at(self.seed, cell.as_i64vec2());
        let [chance, x, y, yaw, size] = [(); 5].map(|()| random.next_f64());
        let at: DVec3 = self.placement.transform_point3((cell.as_dvec2() + DVec2::new(x, y)).extend(0.0));
        let is_cleared =
            |clearing: &Clearing| at.truncate().distance(clearing.centre.as_dvec2()) < clearing.radius.into();
        (chance < self.density && !self.clearings.iter().any(is_cleared)).then(|| {
            let scale = self.scale[0] + (self.scale[1] - self.scale[0]) * size;
            let at = ground.map_or(at, |ground| at.with_z(ground.height_at(at.truncate())));
            DAffine3::from_mat3_translation(turn(360.0 * yaw) * scale, at)
        })
    }
}
