//! The level's solids at run time, in tiles that are loaded on first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::Ray;

use super::tiles::{TileSource, Tiles};
use super::{Region, Solid, SolidSet, SolidShape, Solids, Tag, differing};
use crate::base::geometry::Bounds;

/// If more tiles than this differ between two levels, whole tiles count as changed, rather than single solids.
const MAX_TILES_COMPARED: usize = 64;
/// A level of up to this many tiles has at most about 250,000 solids, so loading all of it is quick.
const SMALL_LEVEL: usize = 64;

#[derive(Clone)]
struct Tile {
    source: TileSource,
    bounds: Bounds,
    first_owner: u32,
    /// Shared with an identical tile of an earlier build. It is boxed because most tiles are never loaded.
    loaded: Arc<OnceLock<Box<SolidSet>>>,
}

/// A least-recently-used cache of loaded tiles, with a budget in bytes.
#[derive(Default)]
struct TileCache {
    budget: usize,
    bytes: usize,
    clock: u64,
    /// By tile index: the solids, and the value of `clock` at their last use.
    sets: HashMap<usize, (Arc<SolidSet>, u64)>,
}

pub(crate) struct TiledSolids {
    pub contents: Arc<Tiles>,
    /// Every owner is below this.
    owners: usize,
    tiles: Vec<Tile>,
    tree: Bvh,
    /// Without a budget, each tile keeps its own solids, and needs no lock.
    cache: Option<Mutex<TileCache>>,
}

impl TileCache {
    fn get(&mut self, index: usize) -> Option<Arc<SolidSet>> {
        self.clock += 1;
        let (set, used) = self.sets.get_mut(&index)?;
        *used = self.clock;
        Some(set.clone())
    }

    fn insert(&mut self, index: usize, set: &Arc<SolidSet>) {
        let size = set.memory();
        if size > self.budget || self.sets.contains_key(&index) {
            return;
        }
        while self.bytes + size > self.budget {
            let oldest = self.sets.iter().min_by_key(|(_, (_, used))| *used).map(|(index, _)| *index);
            self.bytes -= oldest.and_then(|index| self.sets.remove(&index)).map_or(self.bytes, |(set, _)| set.memory());
        }
        self.bytes += size;
        self.sets.insert(index, (set.clone(), self.clock));
    }
}

impl TiledSolids {
    /// The plan must be valid for that many owners.
    pub fn new(contents: Tiles, owners: usize) -> TiledSolids {
        let tile = |source| {
            let (bounds, first_owner) = contents.bounds_and_owner(source);
            Tile { source, bounds, first_owner, loaded: Arc::default() }
        };
        let tiles = Vec::from_iter(contents.sources().map(tile));
        let boxes = tiles.iter().map(|tile| Aabb::new(tile.bounds.min, tile.bounds.max));
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        TiledSolids { contents: contents.into(), owners, tiles, tree, cache: None }
    }

    /// A copy that shares the loaded tiles, and has no budget.
    pub fn share(&self) -> TiledSolids {
        let TiledSolids { contents, owners, tiles, tree, cache: _ } = self;
        TiledSolids {
            contents: contents.clone(),
            owners: *owners,
            tiles: tiles.clone(),
            tree: tree.clone(),
            cache: None,
        }
    }

    pub fn set_budget(&mut self, bytes: Option<usize>) {
        self.tiles.iter_mut().for_each(|tile| tile.loaded = Arc::default());
        self.cache = bytes.map(|budget| Mutex::new(TileCache { budget, ..TileCache::default() }));
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// The number of loaded tiles, and an estimate of their memory in bytes.
    pub fn usage(&self) -> (usize, usize) {
        let cache = self.cache.as_ref().map(|cache| cache.lock().unwrap_or_else(PoisonError::into_inner));
        let loaded = self.tiles.iter().filter_map(|tile| tile.loaded.get());
        loaded.fold(cache.map_or((0, 0), |cache| (cache.sets.len(), cache.bytes)), |(count, bytes), set| {
            (count + 1, bytes + set.memory())
        })
    }

    fn loaded<'a>(&self, tile: &'a Tile) -> &'a SolidSet {
        tile.loaded.get_or_init(|| self.contents.load(tile.source, self.owners).into())
    }

    #[inline]
    fn with_tile<T>(&self, index: usize, work: impl FnOnce(&SolidSet, u32) -> T) -> T {
        let tile = &self.tiles[index];
        let Some(cache) = &self.cache else { return work(self.loaded(tile), tile.first_owner) };
        let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(index);
        let set = known.unwrap_or_else(|| {
            let set = Arc::new(self.contents.load(tile.source, self.owners));
            lock().insert(index, &set);
            set
        });
        work(&set, tile.first_owner)
    }

    fn touching(&self, region: &Region) -> impl Iterator<Item = usize> {
        self.tree.leaves(|node| region.touches(node.mins(), node.maxs())).map(|index| index as usize)
    }

    /// Loads the tiles that touch the region.
    pub fn prepare(&self, region: &Region) {
        crate::base::threads::map(&Vec::from_iter(self.touching(region)), |&index| {
            self.with_tile(index, |set, _| _ = set.tree())
        });
    }

    /// Loads every tile, unless there are many or there is a budget.
    pub fn prepare_if_small(&self) {
        if self.tiles.len() <= SMALL_LEVEL && self.cache.is_none() {
            self.prepare(&Region::boxed(Bounds { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY }));
        }
    }

    /// Whether every tile is loaded, and will stay so.
    pub fn is_loaded(&self) -> bool {
        self.tiles.iter().all(|tile| tile.loaded.get().is_some())
    }

    /// Iterates over every solid. This loads and keeps every tile, whatever the budget.
    pub fn iter(&self) -> impl Iterator<Item = (Tag, SolidShape<'_>)> {
        let owned = |first: u32| move |(tag, shape): (Tag, _)| (Tag { owner: tag.owner + first, ..tag }, shape);
        self.tiles.iter().flat_map(move |tile| self.loaded(tile).iter().map(owned(tile.first_owner)))
    }

    /// Calls `accept` with the owner and fraction of each opaque solid that the segment hits, until it returns true.
    /// Returns whether it did.
    pub fn any_ray_hit(&self, from: Vec3, to: Vec3, mut accept: impl FnMut(u32, f32) -> bool) -> bool {
        let ray = Ray::new(from, to - from);
        self.tree.leaves(|node| node.cast_ray(&ray, 1.0) <= 1.0).any(|index| {
            self.with_tile(index as usize, |set, first| {
                set.cast_ray(from, to).any(|(owner, fraction)| accept(owner + first, fraction))
            })
        })
    }

    /// Shares the loaded solids of `old`, for each tile that is identical in both.
    #[cfg(feature = "compile")]
    pub fn inherit(&mut self, old: &TiledSolids) {
        let known: HashMap<_, _> = old.contents.digests().into_iter().zip(&old.tiles).collect();
        for (digest, tile) in self.contents.digests().into_iter().zip(&mut self.tiles) {
            if let Some(same) = known.get(&digest) {
                tile.loaded = same.loaded.clone();
            }
        }
    }

    /// A hash of every solid and its owner.
    #[cfg(feature = "compile")]
    pub fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (digest, tile) in self.contents.digests().into_iter().zip(&self.tiles) {
            hasher.update(digest.as_bytes()).update(&tile.first_owner.to_le_bytes());
        }
        hasher.update(&self.owners.to_le_bytes()).finalize()
    }

    /// Returns boxes that cover every solid that is in only one of the two levels.
    pub fn changes_from(&self, old: &TiledSolids) -> Vec<Bounds> {
        let (levels, digests) = ([old, self], [old, self].map(|level| level.contents.digests()));
        let tiles = |side: usize| digests[side].iter().enumerate().map(move |(index, digest)| (digest, (side, index)));
        let suspects = differing(tiles(0), tiles(1));
        // Adding or removing a shape renumbers the owners in later packed tiles, so compare again without owners.
        let ownerless = |wanted: usize| {
            Vec::from_iter(suspects.iter().filter(|(side, _)| *side == wanted).map(|&(side, index)| {
                let digest = levels[side].contents.ownerless_digest(levels[side].tiles[index].source);
                (digest.unwrap_or(digests[side][index]), (side, index))
            }))
        };
        let changed = differing(ownerless(0), ownerless(1));
        if changed.len() > MAX_TILES_COMPARED {
            return changed.into_iter().map(|(side, index)| levels[side].tiles[index].bounds).collect();
        }
        let solids = |wanted: usize| {
            let of = |set: &SolidSet, _| {
                Vec::from_iter(set.iter().map(|(tag, shape)| ((tag.opaque, shape.fingerprint()), shape.bounds())))
            };
            let tiles = changed.iter().filter(move |(side, _)| *side == wanted);
            tiles.flat_map(move |&(side, index)| levels[side].with_tile(index, of))
        };
        differing(solids(0), solids(1))
    }
}

impl Solids for TiledSolids {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        let mut visit = |index| {
            self.with_tile(index, |set, first| {
                set.for_each_in(region, |solid| found(Solid { owner: solid.owner + first, ..solid }))
            })
        };
        // Most levels are one tile.
        if self.tiles.len() == 1 { visit(0) } else { self.touching(region).for_each(visit) }
    }
}
