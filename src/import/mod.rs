//! Foreign formats. Each editor's map becomes a [`MapFile`](crate::schema::MapFile).

mod inputs;
pub(crate) mod obj;
pub(crate) mod vmf;

use std::path::Path;

use wildmatch::WildMatch;

pub use inputs::read_text;
pub(crate) use inputs::{Inputs, beside, hash, ignoring_case};

use crate::schema::{Material, Materials};

/// The formats that hold a whole map.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapFormat {
    Ron,
    Vmf,
}

impl MapFormat {
    pub const HINT: &str = "a map is a .ron or a Hammer .vmf file; an .obj comes in through `Mesh(path: ...)`";

    pub fn of(path: impl AsRef<Path>) -> Option<MapFormat> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "ron" => Some(MapFormat::Ron),
            "vmf" => Some(MapFormat::Vmf),
            _ => None,
        }
    }
}

/// Patterns for material names, tried in order and without regard to case.
#[derive(Clone, Default)]
pub(crate) struct MaterialRules(Vec<(WildMatch, Material)>);

impl MaterialRules {
    /// These rules, then the mapper's further ones, of which the longest pattern goes first.
    pub fn then_mapped(&self, materials: &Materials) -> MaterialRules {
        let mut rules: Vec<(&str, Material)> = materials.iter().map(|(pattern, &is)| (pattern.as_str(), is)).collect();
        rules.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        self.then(&rules)
    }

    fn then(&self, rules: &[(&str, Material)]) -> MaterialRules {
        let rules = rules.iter().map(|&(pattern, is)| (WildMatch::new(&MaterialRules::fold(pattern)), is));
        MaterialRules(self.0.iter().cloned().chain(rules).collect())
    }

    fn material(&self, name: &str) -> Material {
        let name = MaterialRules::fold(name);
        self.0.iter().find(|(pattern, _)| pattern.matches(&name)).map_or(Material::Solid, |&(_, is)| is)
    }

    fn fold(name: &str) -> String {
        name.to_lowercase().replace('\\', "/")
    }
}
