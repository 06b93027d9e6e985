//! The large meshes of one build, kept for the next: reading and tiling them is most of what loading a map costs.

use crate::base::collision::{PackedTile, SolidSet, Tag};
use crate::compiler::schema::Mesh;

#[derive(Default)]
pub(crate) struct MeshCache {
    /// By the hash of the file.
    parsed: Vec<([u8; 32], Mesh)>,
    /// By the placed mesh, and whether it is opaque.
    tiled: Vec<((Mesh, bool), Vec<PackedTile>)>,
}

/// The last build's shelf, and this one's. What is not asked for again is let go.
pub(crate) struct Shelves {
    old: MeshCache,
    /// `None` if there is to be no next build.
    new: Option<MeshCache>,
}

fn take<K: PartialEq, V>(entries: &mut Vec<(K, V)>, key: &K) -> Option<V> {
    entries.iter().position(|(known, _)| known == key).map(|index| entries.swap_remove(index).1)
}

impl Shelves {
    pub fn after(last: Option<MeshCache>) -> Shelves {
        Shelves { new: last.as_ref().map(|_| MeshCache::default()), old: last.unwrap_or_default() }
    }

    /// A map with a slip in it may not have got as far as its meshes, and the mended one will want them.
    pub fn left(self, is_loaded: bool) -> Option<MeshCache> {
        let mut shelf = self.new?;
        if !is_loaded && shelf.parsed.is_empty() && shelf.tiled.is_empty() {
            shelf = self.old;
        }
        Some(shelf)
    }

    pub(super) fn has_meshes(&self) -> bool {
        !self.old.parsed.is_empty()
    }

    pub(super) fn parsed<E>(&mut self, hash: [u8; 32], parse: impl FnOnce() -> Result<Mesh, E>) -> Result<Mesh, E> {
        if let Some((_, mesh)) = self.new.iter().flat_map(|shelf| &shelf.parsed).find(|(known, _)| *known == hash) {
            return Ok(mesh.clone());
        }
        let mesh = take(&mut self.old.parsed, &hash).map_or_else(parse, Ok)?;
        let Some(shelf) = &mut self.new else { return Ok(mesh) };
        shelf.parsed.push((hash, mesh));
        Ok(shelf.parsed[shelf.parsed.len() - 1].1.clone())
    }

    pub(super) fn tiled(&mut self, mesh: Mesh, opaque: bool) -> Vec<PackedTile> {
        let key = (mesh, opaque);
        let tiles = take(&mut self.old.tiled, &key).unwrap_or_else(|| {
            let mut set = SolidSet::default();
            set.add_mesh(Tag { owner: 0, opaque }, &key.0.vertices, &key.0.triangles);
            PackedTile::cover(&set)
        });
        if let Some(shelf) = &mut self.new {
            shelf.tiled.push((key, tiles.clone()));
        }
        tiles
    }
}
