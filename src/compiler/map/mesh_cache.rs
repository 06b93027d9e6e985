//! Keeps one build's large meshes and imports for the next. Parsing and tiling them takes most of the time to load a map.

use super::import_cache::{ImportCall, Imported};
use crate::base::collision::{PackedTile, SolidSet, Tag};
use crate::compiler::schema::Mesh;

/// An entry moves from `previous` to `current` when it is used. The unused entries are dropped when the build ends.
#[derive(Default)]
pub(crate) struct MeshCache {
    previous: Entries,
    current: Entries,
}

#[derive(Default)]
struct Entries {
    /// Keyed by the hash of the file.
    parsed: Vec<([u8; 32], Mesh)>,
    /// Keyed by the placed mesh, and whether it is opaque.
    tiled: Vec<((Mesh, bool), Vec<PackedTile>)>,
    imports: Vec<(ImportCall, Imported)>,
}

impl MeshCache {
    /// Drops the unused entries. If loading failed before any file was read, keeps them all for the corrected map.
    pub(super) fn finish_build(&mut self, is_loaded: bool) {
        let Entries { parsed, tiled, imports } = &self.current;
        if is_loaded || !parsed.is_empty() || !tiled.is_empty() || !imports.is_empty() {
            self.previous = std::mem::take(&mut self.current);
        }
    }

    pub(super) fn has_previous_meshes(&self) -> bool {
        !self.previous.parsed.is_empty()
    }

    pub(super) fn get(&mut self, hash: [u8; 32]) -> Option<Mesh> {
        if let Some(mesh) = remove(&mut self.previous.parsed, &hash) {
            self.insert(hash, mesh);
        }
        self.current.parsed.iter().find(|(key, _)| *key == hash).map(|(_, mesh)| mesh.clone())
    }

    pub(super) fn insert(&mut self, hash: [u8; 32], mesh: Mesh) {
        self.current.parsed.push((hash, mesh));
    }

    pub(super) fn take_import(&mut self, call: &ImportCall) -> Option<Imported> {
        remove(&mut self.previous.imports, call)
    }

    pub(super) fn insert_import(&mut self, call: ImportCall, result: Imported) {
        self.current.imports.push((call, result));
    }

    /// Returns [`split_into_tiles`] of the mesh, from the cache if possible.
    pub(super) fn tiles(&mut self, mesh: Mesh, opaque: bool) -> Vec<PackedTile> {
        let key = (mesh, opaque);
        let tiles = remove(&mut self.previous.tiled, &key).unwrap_or_else(|| split_into_tiles(&key.0, opaque));
        self.current.tiled.push((key, tiles.clone()));
        tiles
    }
}

pub(super) fn split_into_tiles(mesh: &Mesh, opaque: bool) -> Vec<PackedTile> {
    let mut set = SolidSet::default();
    set.add_mesh(Tag { owner: 0, opaque }, &mesh.vertices, &mesh.triangles);
    PackedTile::cover(&set)
}

fn remove<K: PartialEq, V>(entries: &mut Vec<(K, V)>, key: &K) -> Option<V> {
    entries.iter().position(|entry| entry.0 == *key).map(|index| entries.swap_remove(index).1)
}
