//! Convex solids in a bounding-volume tree, and exact sweeps and rays against them.

mod own;
mod pack;
mod region;
mod set;
mod solid;
mod sweep;
#[cfg(test)]
mod tests;
mod tiled;
mod tiles;

use std::collections::HashSet;
use std::hash::Hash;

pub(crate) use own::GameCollision;
pub use own::{Convex, Gatherer, OwnCollision};
pub(crate) use pack::decompress;
pub(crate) use region::Region;
pub(crate) use set::{SolidSet, Tag};
pub(crate) use solid::{Solid, SolidShape};
pub(crate) use sweep::{Hit, first_hit};
pub(crate) use tiled::TiledSolids;
#[cfg(feature = "compile")]
pub(crate) use tiles::PackedTile;
pub(crate) use tiles::Tiles;

/// A source of solids for probes. No result may depend on the order of the solids.
pub(crate) trait Solids {
    /// Calls `found` with every solid that touches the region, and possibly with others.
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>));
}

/// Returns the values whose keys are in only one of the two lists.
pub(crate) fn differing<K: Hash + Eq + Copy, V>(
    old: impl IntoIterator<Item = (K, V)>,
    new: impl IntoIterator<Item = (K, V)>,
) -> Vec<V> {
    let (old, new) = (Vec::from_iter(old), Vec::from_iter(new));
    let [old_keys, new_keys] = [&old, &new].map(|all| HashSet::<K>::from_iter(all.iter().map(|(key, _)| *key)));
    let differs = |key: &K| !(old_keys.contains(key) && new_keys.contains(key));
    old.into_iter().chain(new).filter(|(key, _)| differs(key)).map(|(_, value)| value).collect()
}
