//! The floor map: where one hull can stand, and how it can walk from there. It answers most walks without a probe.
//!
//! It is in the space of the hull's feet, in square *tiles*. A tile holds *patches*. A patch is an outline of any
//! shape, a *band* that bounds the height of the feet, and what lies beyond each edge. Outlines are exact to a few
//! thousandths of an inch. The map gives the probe's result or none.
//!
//! `seeds` chooses the tiles, `build` makes one from the solids, and `tile` and `outline` store it. `trace` follows a
//! line through the tiles, `walk` applies the probe's rules on the way, and `gates` finds what else lies there.
//! `sectors` records how far walks can go from each node.

mod build;
mod gates;
mod outline;
mod sectors;
mod seeds;
mod sizes;
#[cfg(test)]
mod tests;
mod tile;
mod trace;
mod walk;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::HullParams;
use seeds::Seed;
pub(crate) use seeds::{BuiltFloor, LARGE_GRAPH, Reusable};
use sizes::Sizes;
use tile::{StoredPatch, Tile};
pub(crate) use walk::WalkResult;

/// The grid of tiles is shifted by this share of a tile, so that no wall and no row of nodes lies along it.
const GRID_SHIFT: f64 = 0.381_966;

/// What the feet may rest on in a patch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Surface {
    /// Walkable faces, with no step between them.
    Smooth,
    /// Walkable faces, with low steps.
    Stepped,
    /// Faces of any slope, with steps.
    Rough,
    /// Only faces that are too steep to walk far on.
    Steep,
    /// The hull may have no room or no support. If it has both, its feet are within the band.
    Doubtful,
}

impl Surface {
    fn is_walkable(self) -> bool {
        matches!(self, Surface::Smooth | Surface::Stepped)
    }
}

/// The space between two parallel planes.
#[derive(Clone, Copy, Debug)]
struct Band {
    slope: DVec2,
    low: f64,
    high: f64,
}

impl Band {
    fn level([low, high]: [f64; 2]) -> Band {
        Band { slope: DVec2::ZERO, low, high }
    }

    fn height(&self) -> f64 {
        self.high - self.low
    }

    fn at(&self, at: DVec2) -> [f64; 2] {
        [self.low, self.high].map(|base| base + self.slope.dot(at))
    }

    fn is_level(&self) -> bool {
        self.slope == DVec2::ZERO && self.low == self.high
    }
}

/// The lengths that a trace uses, in `f32`.
struct TraceLimits {
    step: f32,
    gradient: f32,
    lookahead: f32,
    precision: f32,
}

type TileKey = [i32; 2];

/// A tile as a graph file stores it. It is unpacked on first use.
#[derive(Clone, Serialize, Deserialize)]
struct PackedTile {
    bytes: Arc<[u8]>,
    #[serde(skip)]
    unpacked: Arc<OnceLock<Tile>>,
}

impl PackedTile {
    fn new(patches: &[StoredPatch]) -> PackedTile {
        let bytes = postcard::to_stdvec(patches).expect("a patch holds only plain values");
        PackedTile { bytes: bytes.into(), unpacked: Arc::default() }
    }

    /// `None` if the bytes are damaged.
    fn patches(&self) -> Option<Vec<StoredPatch>> {
        postcard::from_bytes(&self.bytes).ok()
    }
}

/// A floor map as a graph file stores it. A change to its layout, or to [`Sizes`] or the grid, needs a new section tag.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFloor {
    tiles: BTreeMap<TileKey, PackedTile>,
    sector_unit: f32,
    sectors: Vec<u8>,
}

pub(crate) struct FloorMap {
    sizes: Sizes,
    limits: TraceLimits,
    tiles: FxHashMap<TileKey, PackedTile>,
    /// For each node, a byte for each of its sectors. A large graph has none.
    sectors: Vec<u8>,
    /// The distance that 1 stands for in a sector.
    sector_unit: f32,
}

impl FloorMap {
    pub fn new(params: &HullParams) -> FloorMap {
        let sizes = Sizes::new(params);
        let [step, gradient, lookahead, precision] =
            [params.step, params.gradient, params.tolerance.lookahead(), sizes.precision()].map(|value| value as f32);
        let limits = TraceLimits { step, gradient, lookahead, precision };
        FloorMap { sizes, limits, tiles: FxHashMap::default(), sectors: Vec::new(), sector_unit: 0.0 }
    }

    pub fn load(&mut self, stored: StoredFloor) {
        (self.tiles, self.sectors, self.sector_unit) =
            (stored.tiles.into_iter().collect(), stored.sectors, stored.sector_unit);
    }

    pub fn stored(&self) -> StoredFloor {
        let tiles = self.tiles.iter().map(|(key, tile)| (*key, tile.clone())).collect();
        StoredFloor { tiles, sector_unit: self.sector_unit, sectors: self.sectors.clone() }
    }

    /// Unpacks every tile, and returns the size of the map in bytes.
    pub fn unpack(&self) -> usize {
        self.tiles.values().map(|packed| packed.bytes.len() + self.unpacked(packed).memory()).sum()
    }

    /// Settles the hull at a point, if the point is a little above or below a level patch.
    #[inline]
    pub fn settle(&self, at: Vec3) -> Option<Vec3> {
        let ((tile, within), params) = (self.tile_at(at.truncate().as_dvec2())?, &self.sizes.params);
        let [depth, lift] = [params.settle_depth, params.step].map(|most| (most.min(params.body.above) * 0.99) as f32);
        let patch = tile.locate(within, [at.z - depth, at.z + lift])?;
        (at.z <= patch.clear_to?.max(patch.low)).then(|| at.with_z(patch.low))
    }

    #[inline]
    fn key(&self, at: DVec2) -> TileKey {
        // Adding this leaves the nearest integer in the low bits. `floor` would be a call to the C library on most x86
        // builds. Which side of a border a point falls on does not matter, since tiles overlap.
        const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
        (at * self.sizes.tiles_per_length - (GRID_SHIFT + 0.5) + ROUNDER).to_array().map(|sum| sum.to_bits() as i32)
    }

    /// The tiles that a square round a point touches.
    fn keys_within(&self, centre: DVec2, reach: f32) -> impl Iterator<Item = TileKey> + use<> {
        let [min, max] = [-reach, reach].map(|shift| self.key(centre + f64::from(shift)));
        (min[0]..=max[0]).flat_map(move |x| (min[1]..=max[1]).map(move |y| [x, y]))
    }

    #[inline]
    fn corner(&self, key: TileKey) -> DVec2 {
        (IVec2::from(key).as_dvec2() + GRID_SHIFT) * self.sizes.tile
    }

    /// The tile that holds a point, and the point's position in it.
    #[inline]
    fn tile_at(&self, at: DVec2) -> Option<(&Tile, Vec2)> {
        let key = self.key(at);
        Some((self.unpacked(self.tiles.get(&key)?), (at - self.corner(key)).as_vec2()))
    }

    /// A damaged tile is empty, so that walks across it are probed.
    #[inline]
    fn unpacked<'a>(&self, packed: &'a PackedTile) -> &'a Tile {
        packed
            .unpacked
            .get_or_init(|| packed.patches().and_then(|stored| Tile::new(&stored, &self.sizes)).unwrap_or_default())
    }
}
