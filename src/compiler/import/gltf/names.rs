//! Gives nodes and gates unique names. Each instance of a Blender collection repeats the names of its objects.

use std::cell::Cell;
use std::collections::HashMap;

use glam::DVec3;

use super::roles;
use super::scene::Object;
use crate::compiler::import::names::UniqueNames;

#[derive(Default)]
pub(super) struct Names {
    unique: UniqueNames,
    /// The position and assigned name of each object, listed under both its own name and its label.
    given: HashMap<String, Vec<(DVec3, String)>>,
    /// How many candidates `resolve` has compared.
    pub compared: Cell<usize>,
}

/// Returns an object's name without its role.
pub(super) fn label<'a>(object: &'a Object<'_>) -> &'a str {
    roles::from_name(&object.name).map_or(&object.name, |(_, label)| label)
}

impl Names {
    /// Returns the object's label, with a number if that is taken.
    pub fn assign(&mut self, object: &Object<'_>) -> String {
        let label = label(object);
        let name = self.unique.claim(label);
        for key in [label, &object.name] {
            self.given.entry(key.to_owned()).or_default().push((object.pose.translation, name.clone()));
        }
        name
    }

    /// Returns the assigned name of the object called `name` that is nearest to `referrer`, which is the one in its own
    /// instance. An unknown name is returned unchanged, since it may belong to a map that imports this one.
    pub fn resolve(&self, name: String, referrer: &Object<'_>) -> String {
        let distance = |at: &DVec3| at.distance(referrer.pose.translation);
        let candidates = self.given.get(&name).map_or(&[][..], Vec::as_slice);
        self.compared.set(self.compared.get() + candidates.len());
        let nearest = candidates.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)));
        nearest.map_or(name.clone(), |(_, given)| given.clone())
    }
}
