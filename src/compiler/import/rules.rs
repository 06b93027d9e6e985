//! Holds the `materials` and `models` rules of a RON `Import`, which override what the imported map says.

use std::collections::BTreeMap;
use std::sync::Arc;

use wildmatch::WildMatch;

use super::names::normalize_name;
use crate::compiler::schema::{BuiltShape, Material, Materials};

/// Patterns for names, tried in order and without regard to case.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ImportRules {
    // Shared, since every shape's placement has a copy.
    materials: Arc<Patterns<Material>>,
    /// Stand-in solids, each in its model's own frame.
    models: Arc<Patterns<Arc<[BuiltShape]>>>,
}

type Patterns<T> = Vec<(WildMatch, T)>;

fn longest_first<T: Clone>(rules: &BTreeMap<String, T>) -> impl Iterator<Item = (WildMatch, T)> {
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
    rules.into_iter().map(|(pattern, value)| (WildMatch::new(&normalize_name(pattern)), value.clone()))
}

fn first_match<'a, T>(rules: &'a [(WildMatch, T)], name: &str) -> Option<&'a T> {
    let name = normalize_name(name);
    rules.iter().find(|(pattern, _)| pattern.matches(&name)).map(|(_, value)| value)
}

impl ImportRules {
    pub fn count(&self) -> usize {
        self.materials.len() + self.models.len()
    }

    /// Returns these rules followed by the mapper's new ones. Among the new ones, the longest pattern is first.
    pub fn with_overrides(&self, materials: &Materials, models: &BTreeMap<String, Arc<[BuiltShape]>>) -> ImportRules {
        let mut all = self.clone();
        Arc::make_mut(&mut all.materials).extend(longest_first(materials));
        Arc::make_mut(&mut all.models).extend(longest_first(models));
        all
    }

    /// Returns these rules followed by a game's stock materials.
    pub(super) fn then(&self, materials: &[(&str, Material)]) -> ImportRules {
        let mut all = self.clone();
        let stock = materials.iter().map(|&(pattern, material)| (WildMatch::new(&normalize_name(pattern)), material));
        Arc::make_mut(&mut all.materials).extend(stock);
        all
    }

    pub(super) fn named_material(&self, name: &str) -> Option<Material> {
        first_match(&self.materials, name).copied()
    }

    pub(super) fn material(&self, name: &str) -> Material {
        self.named_material(name).unwrap_or(Material::Solid)
    }

    /// Returns the solids that the mapper gave for a model. An empty list means that it has no collision.
    pub(super) fn stand_in(&self, model: &str) -> Option<&[BuiltShape]> {
        first_match(&self.models, model).map(|solids| &**solids)
    }
}
