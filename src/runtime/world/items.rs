//! Things with ids and places, in one overlay.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::grid::Grid;
use crate::base::geometry::{Bounds, Units};

/// Inches: about the length of a link.
const CELL: f64 = 512.0;

pub(crate) trait Placed {
    fn id(&self) -> &str;
    /// `None` while it affects nothing.
    fn place(&self) -> Option<Bounds>;
}

#[derive(Debug)]
pub(super) struct Items<T> {
    /// `None` hides, in a phase, the common item of that id.
    pub by_id: BTreeMap<String, Option<Arc<T>>>,
    pub by_place: Grid<Arc<T>>,
}

impl<T: Placed> Items<T> {
    pub fn new(units: Units) -> Items<T> {
        Items { by_id: BTreeMap::new(), by_place: Grid::new((CELL * units.inch()) as f32) }
    }

    /// With `item` of `None`, removes the id or, if `hides`, marks it as removed.
    pub fn set(&mut self, id: &str, item: Option<Arc<T>>, hides: bool) {
        if let Some(old) = self.by_id.remove(id).flatten()
            && let Some(place) = old.place()
        {
            self.by_place.remove(place, |other| Arc::ptr_eq(other, &old));
        }
        if let Some(new) = &item
            && let Some(place) = new.place()
        {
            self.by_place.insert(place, new.clone());
        }
        if item.is_some() || hides {
            self.by_id.insert(id.to_owned(), item);
        }
    }
}

// A derive would ask the same of `T`.
impl<T> Clone for Items<T> {
    fn clone(&self) -> Items<T> {
        Items { by_id: self.by_id.clone(), by_place: self.by_place.clone() }
    }
}
