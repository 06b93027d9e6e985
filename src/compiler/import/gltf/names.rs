//! Names for nodes and gates. Each instance of a collection repeats the names of the objects in it.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::roles;
use super::scene::Object;

#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
    /// By an object's name or its label, where each such object is and the name that it was given.
    given: HashMap<String, Vec<(DVec3, String)>>,
    /// How many namesakes have been looked through.
    pub compared: Cell<usize>,
}

/// An object's name, less any role in it.
pub(super) fn label<'a>(object: &'a Object<'_>) -> &'a str {
    roles::from_name(&object.name).map_or(&object.name, |(_, label)| label)
}

impl Names {
    /// The object's label, numbered if that is taken.
    pub fn give(&mut self, object: &Object<'_>) -> String {
        let label = label(object);
        let repeat = self.repeats.entry(label.to_owned()).or_insert(1);
        let mut name = label.to_owned();
        while !self.taken.insert(name.clone()) {
            *repeat += 1;
            name = format!("{label}_{repeat}");
        }
        for key in [label, &object.name] {
            self.given.entry(key.to_owned()).or_default().push((object.pose.translation, name.clone()));
        }
        name
    }

    /// The name of the nearest object that `asker` could mean, which is the one in its own instance.
    /// A name that no object has is passed on, since it may belong to a map that imports this one.
    pub fn meant(&self, name: String, asker: &Object<'_>) -> String {
        let distance = |at: &DVec3| at.distance(asker.pose.translation);
        let namesakes = self.given.get(&name).map_or(&[][..], Vec::as_slice);
        self.compared.set(self.compared.get() + namesakes.len());
        let nearest = namesakes.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)));
        nearest.map_or(name.clone(), |(_, given)| given.clone())
    }
}
