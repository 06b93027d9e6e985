//! Chooses the tiles of a floor map, and the places in each from which its floor is found.
//!
//! The first seeds are the nodes. Where the floor leaves a tile, it seeds the next, for a few rounds. A tile depends
//! only on its solids and its seeds, so an incremental build reuses every other tile.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{FloorMap, PackedTile, TileKey, build};
use crate::base::collision::Solids;
use crate::base::threads;

/// A tile is built at most this many times, and the floor is followed through this many tiles without a node.
const ROUNDS: usize = 4;

/// A graph with more nodes than this gets no sectors, and is not warmed unless the game asks. Its routes spend their
/// time in the search, and it must still build and load quickly.
pub(crate) const LARGE_GRAPH: usize = 4096;

/// A place in a tile where the hull can stand. A tile holds the floor that can be walked to from its seeds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seed {
    pub at: Vec2,
    pub heights: [f32; 2],
}

/// Every tile that one build made, with its seeds.
#[derive(Default)]
pub(crate) struct BuiltTiles(FxHashMap<TileKey, Vec<(Vec<Seed>, PackedTile)>>);

/// An earlier build, and a test of whether any solid has changed within a distance of a point, seen from above.
pub(crate) type Reusable<'a> = (&'a BuiltTiles, &'a (dyn Fn(Vec3, f32) -> bool + Sync));

impl FloorMap {
    /// Maps the floor that can be walked to from the points where the hull stands, within `range` of any of them.
    pub fn build(
        &mut self,
        level: &(dyn Solids + Sync),
        nodes: &[Option<Vec3>],
        range: f32,
        old: Option<Reusable<'_>>,
    ) -> BuiltTiles {
        let (range, mut built) = (range.min(self.sizes.tile as f32 * ROUNDS as f32), BuiltTiles::default());
        let mut places = Vec::from_iter(nodes.iter().flatten().map(|at| (at.truncate().as_dvec2(), [at.z; 2])));
        let wanted = FxHashSet::from_iter(places.iter().flat_map(|&(at, _)| self.keys_within(at, range)));
        for _ in 0..ROUNDS {
            let mut jobs = BTreeMap::<TileKey, Vec<Seed>>::new();
            for (at, heights) in places.drain(..) {
                let is_mapped = self.tile_at(at).is_some_and(|(tile, within)| tile.locate(within, heights).is_some());
                let key = self.key(at);
                let seed = Seed { at: (at - self.corner(key)).as_vec2(), heights };
                let known = built.0.get(&key).and_then(|builds| builds.last()).map_or(&[][..], |(seeds, _)| seeds);
                if !is_mapped && wanted.contains(&key) && !known.contains(&seed) {
                    jobs.entry(key).or_insert_with(|| known.to_vec()).push(seed);
                }
            }
            let mut jobs = Vec::from_iter(jobs);
            for (_, seeds) in &mut jobs {
                seeds.sort_unstable_by_key(|seed| {
                    [seed.at.x, seed.at.y, seed.heights[0], seed.heights[1]].map(f32::to_bits)
                });
            }
            let tiles = threads::map(&jobs, |(key, seeds)| {
                let tile = self
                    .reuse(*key, seeds, old)
                    .unwrap_or_else(|| PackedTile::new(&build::patches(level, &self.sizes, self.corner(*key), seeds)));
                let ways_out = self.unpacked(&tile).ways_out(self.sizes.width() as f32 / 8.0);
                (Vec::from_iter(ways_out.map(|seed| (self.corner(*key) + seed.at.as_dvec2(), seed.heights))), tile)
            });
            for ((key, seeds), (ways_out, tile)) in jobs.into_iter().zip(tiles) {
                places.extend(ways_out);
                self.tiles.insert(key, tile.clone());
                built.0.entry(key).or_default().push((seeds, tile));
            }
        }
        if nodes.len() <= LARGE_GRAPH && !self.tiles.is_empty() {
            self.sector_unit = FloorMap::sector_unit(range);
            self.sectors = threads::map(nodes, |&node| self.sweep(node)).into_flattened();
        }
        built
    }

    fn reuse(&self, key: TileKey, seeds: &[Seed], old: Option<Reusable<'_>>) -> Option<PackedTile> {
        let ((old, has_changed), half) = (old?, self.sizes.tile / 2.0);
        let (_, tile) = old.0.get(&key)?.iter().find(|(known, _)| known == seeds)?;
        let centre = (self.corner(key) + half).extend(0.0).as_vec3();
        (!has_changed(centre, (half + self.sizes.width()) as f32)).then(|| tile.clone())
    }
}
