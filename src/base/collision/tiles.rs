//! The level's solids as a graph file stores them: packed tiles, and the parameters of generated tiles.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{SolidSet, Tag, pack};
use crate::base::geometry::{Bounds, Polytope};
use crate::base::procedural::{Patch, Scatter, Terrain};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PackedTile {
    bounds: Bounds,
    /// Added to the owners of its solids, so that a mesh's bytes do not change when a shape is inserted before it.
    first_owner: u32,
    bytes: Arc<[u8]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tiles {
    pub packed: Vec<PackedTile>,
    pub terrains: Vec<(Tag, Terrain)>,
    pub scatters: Vec<(Tag, Scatter)>,
}

/// The source of one tile's solids. Each variant has an index into the matching list of [`Tiles`].
#[derive(Clone, Copy)]
pub(super) enum TileSource {
    Packed(usize),
    Terrain(usize, Patch),
    Scatter(usize, Patch),
}

impl Tiles {
    /// The limit on generated tiles. Each uses memory before it is loaded, and a few parameters can describe millions.
    pub const MAX_GENERATED: usize = 1_000_000;

    /// The number of generated tiles. `self` must be valid.
    pub fn generated_count(&self) -> usize {
        let terrains = self.terrains.iter().map(|(_, terrain)| terrain.patch_count());
        terrains.chain(self.scatters.iter().map(|(_, scatter)| scatter.patch_count())).fold(0, usize::saturating_add)
    }

    fn ground(&self, scatter: &Scatter) -> Option<&Terrain> {
        self.terrains.get(scatter.ground? as usize).map(|(_, terrain)| terrain)
    }

    /// Checks everything except the content of packed tiles, which is checked when they are unpacked.
    pub fn is_valid(&self, owners: usize) -> bool {
        let is_owned = |owner: u32| (owner as usize) < owners;
        self.packed.iter().all(|tile| is_owned(tile.first_owner) && tile.bounds.is_in_range())
            && self.terrains.iter().all(|(tag, terrain)| is_owned(tag.owner) && terrain.is_valid())
            && self.scatters.iter().all(|(tag, scatter)| is_owned(tag.owner) && scatter.is_valid(self.ground(scatter)))
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = TileSource> {
        let terrains = (self.terrains.iter().enumerate())
            .flat_map(|(index, (_, terrain))| terrain.patches().map(move |patch| TileSource::Terrain(index, patch)));
        let scatters = (self.scatters.iter().enumerate())
            .flat_map(|(index, (_, scatter))| scatter.patches().map(move |patch| TileSource::Scatter(index, patch)));
        (0..self.packed.len()).map(TileSource::Packed).chain(terrains).chain(scatters)
    }

    /// Returns a tile's bounds, and the offset to add to the owners of its solids.
    pub(super) fn bounds_and_owner(&self, source: TileSource) -> (Bounds, u32) {
        match source {
            TileSource::Packed(index) => (self.packed[index].bounds, self.packed[index].first_owner),
            TileSource::Terrain(index, patch) => {
                (self.terrains[index].1.bounds_of(patch), self.terrains[index].0.owner)
            }
            TileSource::Scatter(index, patch) => {
                let (tag, scatter) = &self.scatters[index];
                (scatter.bounds_of(patch, self.ground(scatter)), tag.owner)
            }
        }
    }

    /// Unpacks or generates a tile. An invalid tile becomes a solid box, so that no route passes through it.
    pub(super) fn load(&self, source: TileSource, owners: usize) -> SolidSet {
        let (bounds, first_owner) = self.bounds_and_owner(source);
        self.load_unchecked(source).filter(|set| set.is_valid(owners - first_owner as usize)).unwrap_or_else(|| {
            let mut set = SolidSet::default();
            set.add_polytope(Tag { owner: 0, opaque: true }, Polytope::cuboid(bounds));
            set
        })
    }

    /// The caller must validate even a generated tile: parameters that are each in range may overflow together.
    fn load_unchecked(&self, source: TileSource) -> Option<SolidSet> {
        let mut set = SolidSet::default();
        match source {
            TileSource::Packed(index) => return pack::unpack(&self.packed[index].bytes),
            TileSource::Terrain(index, patch) => {
                let (tag, terrain) = &self.terrains[index];
                let (vertices, triangles) = terrain.mesh(patch);
                set.add_mesh(Tag { owner: 0, ..*tag }, &vertices, &triangles);
            }
            TileSource::Scatter(index, patch) => {
                let (tag, scatter) = &self.scatters[index];
                for solid in scatter.solids_in(patch, self.ground(scatter)) {
                    set.add_polytope(Tag { owner: 0, ..*tag }, solid);
                }
            }
        }
        Some(set)
    }

    /// For each tile in order, a hash of exactly the inputs that its solids depend on.
    pub(super) fn digests(&self) -> Vec<blake3::Hash> {
        let shapes = Vec::from_iter(self.scatters.iter().map(|(tag, scatter)| digest(&(tag.opaque, &scatter.solids))));
        let of = |source| match source {
            TileSource::Packed(index) => blake3::hash(&self.packed[index].bytes),
            TileSource::Terrain(index, patch) => {
                let (tag, terrain) = &self.terrains[index];
                digest(&(tag.opaque, terrain.inputs_of(patch)))
            }
            TileSource::Scatter(index, patch) => {
                let (_, scatter) = &self.scatters[index];
                digest(&(shapes[index].as_bytes(), scatter.inputs_of(patch, self.ground(scatter))))
            }
        };
        self.sources().map(of).collect()
    }

    /// A slower hash of a packed tile, which ignores the owners. Returns `None` for a generated or damaged tile.
    pub(super) fn ownerless_digest(&self, source: TileSource) -> Option<blake3::Hash> {
        let TileSource::Packed(index) = source else { return None };
        pack::without_owners(&self.packed[index].bytes).map(|content| digest(&content))
    }
}

fn digest(value: &impl Serialize) -> blake3::Hash {
    blake3::hash(&postcard::to_stdvec(value).expect("parameters are plain values"))
}

#[cfg(feature = "compile")]
impl PackedTile {
    /// The most solids in a tile, unless they all have the same centre.
    pub const MAX_SOLIDS: usize = 4096;

    pub fn owned_by(self, first_owner: u32) -> PackedTile {
        PackedTile { first_owner, ..self }
    }

    /// Partitions the solids into tiles. Space is split at multiples of powers of two, so an edit seldom moves a split.
    pub fn cover(set: &SolidSet) -> Vec<PackedTile> {
        use rayon::prelude::*;
        let solids = Vec::from_iter(set.iter().map(|(_, shape)| shape.bounds()).zip(0..));
        let pack = |members: Vec<(Bounds, usize)>| PackedTile {
            bounds: Bounds::of(members.iter().flat_map(|(bounds, _)| [bounds.min, bounds.max])),
            first_owner: 0,
            bytes: pack::pack(members.iter().map(|&(_, index)| set.leaf(index))).into(),
        };
        partition_space(solids).into_par_iter().map(pack).collect()
    }
}

#[cfg(feature = "compile")]
fn partition_space(solids: Vec<(Bounds, usize)>) -> Vec<Vec<(Bounds, usize)>> {
    let middles = Bounds::of(solids.iter().map(|(bounds, _)| bounds.centre()));
    let axis = middles.size().max_position();
    let (low, high) = (f64::from(middles.min[axis]), f64::from(middles.max[axis]));
    if solids.len() <= PackedTile::MAX_SOLIDS || low == high {
        return Vec::from_iter(Some(solids).filter(|solids| !solids.is_empty()));
    }
    let grain = libm::exp2(libm::floor(libm::log2(high - low)) - 1.0);
    let plane = (low.midpoint(high) / grain).round() * grain;
    // Very large solids get their own tiles. Otherwise they would stretch a tile over many others.
    let is_giant = |(bounds, _): &(Bounds, usize)| f64::from(bounds.size().max_element()) > high - low;
    let (giants, rest): (Vec<_>, Vec<_>) = solids.into_iter().partition(is_giant);
    let (before, after) = rest.into_iter().partition(|(bounds, _)| f64::from(bounds.centre()[axis]) < plane);
    let (before, after) = rayon::join(|| partition_space(before), || partition_space(after));
    giants.chunks(PackedTile::MAX_SOLIDS).map(Vec::from).chain(before).chain(after).collect()
}
