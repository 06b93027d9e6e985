//! Measures the parts of a map for the limits.

use super::{AreaSpec, Behaviour, BuiltShape, EntitySpec, Extent, Item, Located, MapFile, Shape};
use crate::compiler::limits;

impl BuiltShape {
    /// Returns the size in faces. A mesh with few triangles and many vertices is measured by its vertices.
    pub fn size(&self) -> usize {
        match self {
            BuiltShape::Convex(solid) => limits::solid_size(solid.face_indices().len()),
            BuiltShape::Mesh(mesh) => mesh.triangles.len().max(mesh.vertices.len() / 3),
        }
    }
}

impl EntitySpec {
    /// Counts its shapes, and the gates that it opens.
    fn part_count(&self) -> usize {
        let shapes = if let Extent::Volume(shapes) = &self.extent { shapes.len() } else { 0 };
        shapes + if let Behaviour::Opener { opens, .. } = &self.behaviour { opens.len() } else { 0 }
    }
}

impl MapFile {
    pub fn entry_count(&self) -> usize {
        let parts: usize = self.movables.iter().map(|movable| 1 + movable.value.shapes.len()).sum();
        let parts = parts + self.hurt_triggers.iter().map(|hurt| 1 + hurt.value.shapes.len()).sum::<usize>();
        let parts = parts + self.entities.iter().map(|entity| 1 + entity.value.part_count()).sum::<usize>();
        let checks = self.expect.len() + self.intended.len();
        let placed =
            self.geometry.len() + self.nodes.len() + self.links.len() + self.areas.len() + self.combinations.len();
        parts + checks + placed + self.patch.len() + self.hulls.len() + self.presets.len()
    }

    /// Estimates the bytes of names, tags, data and lists that each copy of the file repeats.
    pub fn text_size(&self) -> usize {
        let names = |names: &[String]| names.iter().map(|name| name.len() + 1).sum::<usize>();
        let shape = |shape: &Shape| if let Shape::Built { name, .. } = shape { name.len() } else { 0 };
        let parts: usize = self.movables.iter().map(|movable| size(&movable.value.shapes, shape)).sum();
        parts
            + size(&self.geometry, shape)
            + size(&self.movables, |movable| movable.name.len() + movable.gate.allow.as_deref().map_or(0, names))
            + size(&self.nodes, |node| Item::from(node).to_string().len())
            + size(&self.links, |link| Item::from(link).to_string().len())
            + size(&self.intended, |intent| Item::from(intent).to_string().len())
            + size(&self.areas, |(AreaSpec::Area { tags, .. } | AreaSpec::Road { tags, .. })| names(tags))
            + size(&self.hurt_triggers, |hurt| hurt.name.as_ref().map_or(0, String::len))
            + size(&self.entities, |entity| entity.name.as_ref().map_or(0, String::len))
            + size(&self.combinations, |combination| names(&combination.of) + names(&combination.opens))
            + size(&self.hulls, |hull| hull.name.len())
            + size(&self.presets, String::len)
            + size(&self.patch, |_| 0)
            + size(&self.expect, |_| 0)
    }
}

/// Sums the lengths of the items' text. An imported item has little or no text, so `estimate` sets a minimum.
fn size<T>(items: &[Located<T>], estimate: impl Fn(&T) -> usize) -> usize {
    items.iter().map(|item| item.site.text().len().max(estimate(&item.value))).sum()
}
