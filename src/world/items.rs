//! Things with ids and places, in one overlay.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};

use crate::collision::Region;
use crate::geometry::Bounds;

pub(crate) trait Placed {
    fn id(&self) -> &str;
    /// `None` while it affects nothing.
    fn place(&self) -> Option<Bounds>;
}

/// The index holds one entry for each item, however large the item is.
#[derive(Debug)]
pub(super) struct Items<T> {
    /// `None` hides, in a phase, the common item of that id.
    pub by_id: BTreeMap<String, Option<Arc<T>>>,
    tree: RTree<Entry<T>>,
}

#[derive(Debug)]
struct Entry<T>(AABB<[f32; 2]>, Arc<T>);

fn in_plan(bounds: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners(bounds.min.truncate().to_array(), bounds.max.truncate().to_array())
}

impl<T: Placed> Items<T> {
    /// With `item` of `None`, removes the id or, if `hides`, marks it as removed.
    pub fn set(&mut self, id: &str, item: Option<Arc<T>>, hides: bool) {
        let entry = |item: &Arc<T>| Some(Entry(in_plan(item.place()?), item.clone()));
        if let Some(old) = self.by_id.remove(id).flatten().as_ref().and_then(entry) {
            self.tree.remove(&old);
        }
        if let Some(new) = item.as_ref().and_then(entry) {
            self.tree.insert(new);
        }
        if item.is_some() || hides {
            self.by_id.insert(id.to_owned(), item);
        }
    }

    /// Those whose place touches the region in plan.
    pub fn near(&self, region: Region) -> impl Iterator<Item = &T> {
        self.tree.locate_with_selection_function(Touching(region)).map(|entry| &*entry.1)
    }

    pub fn affects_nothing(&self) -> bool {
        self.tree.size() == 0
    }
}

struct Touching(Region);

impl<T> SelectionFunction<Entry<T>> for Touching {
    #[inline]
    fn should_unpack_parent(&self, envelope: &AABB<[f32; 2]>) -> bool {
        self.0.touches_in_plan(Vec2::from(envelope.lower()), Vec2::from(envelope.upper()))
    }

    #[inline]
    fn should_unpack_leaf(&self, entry: &Entry<T>) -> bool {
        SelectionFunction::<Entry<T>>::should_unpack_parent(self, &entry.0)
    }
}

impl<T> RTreeObject for Entry<T> {
    type Envelope = AABB<[f32; 2]>;

    fn envelope(&self) -> AABB<[f32; 2]> {
        self.0
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Entry<T>) -> bool {
        Arc::ptr_eq(&self.1, &other.1)
    }
}

// Derives would ask the same of `T`.
impl<T> Clone for Entry<T> {
    fn clone(&self) -> Entry<T> {
        Entry(self.0, self.1.clone())
    }
}

impl<T> Clone for Items<T> {
    fn clone(&self) -> Items<T> {
        Items { by_id: self.by_id.clone(), tree: self.tree.clone() }
    }
}

impl<T> Default for Items<T> {
    fn default() -> Items<T> {
        Items { by_id: BTreeMap::new(), tree: RTree::new() }
    }
}
