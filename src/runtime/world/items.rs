//! The blockers or the dangers of one overlay, indexed by id and by position.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::grid::Grid;
use crate::base::geometry::{Bounds, Units};

/// The finest cell size in inches. It is about the length of a link.
const CELL: f64 = 512.0;

pub(crate) trait Placed {
    fn id(&self) -> &str;
    /// The item's bounds, or `None` while it is disabled.
    fn active_bounds(&self) -> Option<Bounds>;
}

/// A hash of all that decides an item's effect on links. Equal items have the same one in any world.
pub(super) fn fingerprint(labels: impl Hash, numbers: impl IntoIterator<Item = f32>) -> u64 {
    let mut hasher = DefaultHasher::new();
    labels.hash(&mut hasher);
    numbers.into_iter().for_each(|number| hasher.write_u32(number.to_bits()));
    hasher.finish()
}

#[derive(Clone, Debug)]
pub(super) struct Items<T> {
    /// In a phase, a value of `None` hides the common item with that id.
    pub by_id: BTreeMap<String, Option<Arc<T>>>,
    pub by_place: Grid<Arc<T>>,
}

impl<T: Placed> Items<T> {
    pub fn new(units: Units) -> Items<T> {
        Items { by_id: BTreeMap::new(), by_place: Grid::new((CELL * units.inch()) as f32) }
    }

    /// Replaces the item with that id. `None` removes it and, if `hides`, leaves a marker that hides the common item.
    pub fn set(&mut self, id: &str, item: Option<Arc<T>>, hides: bool) {
        if let Some(old) = self.by_id.remove(id).flatten()
            && let Some(place) = old.active_bounds()
        {
            self.by_place.remove(place, |other| Arc::ptr_eq(other, &old));
        }
        if let Some(new) = &item
            && let Some(place) = new.active_bounds()
        {
            self.by_place.insert(place, new.clone());
        }
        if item.is_some() || hides {
            self.by_id.insert(id.to_owned(), item);
        }
    }
}
