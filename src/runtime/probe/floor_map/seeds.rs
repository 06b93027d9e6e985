//! Chooses the tiles of a floor map, and the places in each from which its floor is found.
//!
//! The first seeds are the nodes. Where the floor leaves a tile, it seeds the next, for a few rounds. A tile depends
//! only on its solids and its seeds, so an incremental build reuses every other tile.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sectors::SECTORS;
use super::{FloorMap, PackedTile, TileKey, build};
use crate::base::collision::Solids;
use crate::base::threads;

/// The floor is followed through at most this many tiles from a node.
const ROUNDS: usize = 4;

/// The tiles of one hull share this much work, which takes a few seconds. Each tile's share stays within the range.
const WORK: usize = 1 << 23;
const WORK_PER_TILE: [usize; 2] = [1 << 13, 1 << 20];

/// A graph with more nodes than this gets no sectors, and is not warmed unless the game asks. Its routes spend their
/// time in the search, and it must still build and load quickly.
pub(crate) const LARGE_GRAPH: usize = 4096;

/// A place in a tile where the hull can stand. A tile holds the floor that can be walked to from its seeds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seed {
    pub at: Vec2,
    pub heights: [f32; 2],
}

/// What one build made, for the next to reuse.
#[derive(Default)]
pub(crate) struct BuiltFloor {
    work_per_tile: usize,
    /// For each tile, the seeds that each round added, and the tile after that round.
    tiles: FxHashMap<TileKey, Vec<(Vec<Seed>, PackedTile)>>,
    /// By the bits of a node's position.
    sectors: FxHashMap<[u32; 3], [u8; SECTORS]>,
}

/// An earlier build, and a test of whether any solid has changed within a distance of a point, seen from above.
pub(crate) type Reusable<'a> = (&'a BuiltFloor, &'a (dyn Fn(Vec3, f32) -> bool + Sync));

impl FloorMap {
    /// Maps the floor that can be walked to from the nodes, within `range` of any of them. `nodes` has the hull's
    /// position at each node where it stands.
    pub fn build(
        &mut self,
        level: &(dyn Solids + Sync),
        nodes: &[Option<Vec3>],
        range: f32,
        old: Option<Reusable<'_>>,
    ) -> BuiltFloor {
        let (range, mut built) = (range.min(self.sizes.tile as f32 * ROUNDS as f32), BuiltFloor::default());
        let standing = nodes.iter().flatten().filter(|_| self.sizes.suit_hull());
        let mut places = Vec::from_iter(standing.map(|at| (at.truncate().as_dvec2(), [at.z; 2])));
        let wanted = FxHashSet::from_iter(places.iter().flat_map(|&(at, _)| self.keys_within(at, range)));
        // A power of two seldom changes with an edit, so the tiles can be reused.
        built.work_per_tile = (WORK / wanted.len().next_power_of_two()).clamp(WORK_PER_TILE[0], WORK_PER_TILE[1]);
        let old = old.filter(|(old, _)| old.work_per_tile == built.work_per_tile);
        for _ in 0..ROUNDS {
            let mut jobs = BTreeMap::<TileKey, Vec<Seed>>::new();
            for (at, heights) in places.drain(..) {
                let key = self.key(at);
                let seed = Seed { at: (at - self.corner(key)).as_vec2(), heights };
                if wanted.contains(&key) && !self.has(key, seed) {
                    jobs.entry(key).or_default().push(seed);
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
                    .reuse(*key, seeds, &built, old)
                    .unwrap_or_else(|| self.extend_tile(level, *key, seeds, built.work_per_tile));
                let known = self.tiles.get(key).map_or(0, |before| self.unpacked(before).patches.len());
                let ways_out = self.unpacked(&tile).ways_out(known, self.sizes.width() as f32 / 8.0);
                (Vec::from_iter(ways_out.map(|seed| (self.corner(*key) + seed.at.as_dvec2(), seed.heights))), tile)
            });
            for ((key, seeds), (ways_out, tile)) in jobs.into_iter().zip(tiles) {
                places.extend(ways_out);
                self.tiles.insert(key, tile.clone());
                built.tiles.entry(key).or_default().push((seeds, tile));
            }
        }
        if nodes.len() <= LARGE_GRAPH && !self.tiles.is_empty() {
            self.sweep_nodes(nodes, range, &mut built, old.map(|(old, _)| old));
        }
        built
    }

    /// Gives each node its sectors. They are reused if no tile in range has changed.
    fn sweep_nodes(&mut self, nodes: &[Option<Vec3>], range: f32, built: &mut BuiltFloor, old: Option<&BuiltFloor>) {
        self.sector_unit = FloorMap::sector_unit(range);
        let bits = |at: Vec3| at.to_array().map(f32::to_bits);
        let reuse = |at: Vec3| {
            let old = old?;
            let bytes = |built: &BuiltFloor, key| Some(built.tiles.get(&key)?.last()?.1.bytes.clone());
            let mut near = self.keys_within(at.truncate().as_dvec2(), self.sector_range());
            old.sectors.get(&bits(at)).copied().filter(|_| near.all(|key| bytes(old, key) == bytes(built, key)))
        };
        let sectors = threads::map(nodes, |&node| node.and_then(reuse).unwrap_or_else(|| self.sweep(node)));
        built.sectors = nodes.iter().zip(&sectors).filter_map(|(node, own)| Some((bits((*node)?), *own))).collect();
        self.sectors = sectors.into_flattened();
    }

    fn has(&self, key: TileKey, Seed { at, heights }: Seed) -> bool {
        self.tiles.get(&key).is_some_and(|tile| self.unpacked(tile).locate(at, heights).is_some())
    }

    /// The tile as it is so far, with the floor that the seeds lead to.
    fn extend_tile(&self, level: &dyn Solids, key: TileKey, seeds: &[Seed], work: usize) -> PackedTile {
        let mut patches = self.tiles.get(&key).and_then(PackedTile::patches).unwrap_or_default();
        build::add_patches(
            level,
            &self.sizes,
            self.corner(key),
            seeds,
            work,
            &|seed| self.has(key, seed),
            &mut patches,
        );
        PackedTile::new(&patches)
    }

    /// The tile that an earlier build made from the same solids, and the same seeds in each round so far.
    fn reuse(&self, key: TileKey, seeds: &[Seed], built: &BuiltFloor, old: Option<Reusable<'_>>) -> Option<PackedTile> {
        let ((old, has_changed), half) = (old?, self.sizes.tile / 2.0);
        let (rounds, so_far) = (old.tiles.get(&key)?, built.tiles.get(&key).map_or(&[][..], Vec::as_slice));
        let (old_seeds, tile) = rounds.get(so_far.len())?;
        let is_same = old_seeds == seeds && rounds.iter().zip(so_far).all(|(old, new)| old.0 == new.0);
        let centre = (self.corner(key) + half).extend(0.0).as_vec3();
        (is_same && !has_changed(centre, (half + self.sizes.overlap() + self.sizes.width()) as f32))
            .then(|| tile.clone())
    }
}
