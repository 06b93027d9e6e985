//! Normalises the names of assets, and makes the names of nodes and gates unique.

use std::collections::{HashMap, HashSet};

/// Games ignore letter case, and accept either slash.
pub(super) fn normalize_name(name: &str) -> String {
    name.to_lowercase().replace('\\', "/")
}

#[derive(Default)]
pub(super) struct UniqueNames {
    pub taken: HashSet<String>,
    /// The last number tried after each name.
    suffixes: HashMap<String, usize>,
}

impl UniqueNames {
    /// Takes and returns the first free name among `base`, `base_2`, `base_3` and so on.
    pub fn claim(&mut self, base: &str) -> String {
        let (mut name, suffix) = (base.to_owned(), self.suffixes.entry(base.to_owned()).or_insert(1));
        while !self.taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{base}_{suffix}");
        }
        name
    }
}

/// Returns an id for an unnamed entity. A position is used because, unlike a line or index, other edits keep it.
pub(super) fn id_at(place: impl IntoIterator<Item = f64>) -> String {
    place.into_iter().map(|axis| (axis.round() as i64).to_string()).collect::<Vec<_>>().join("_")
}
