//! Chooses a diagnostic's help text by the format of the file that it points into.

use super::MapFormat;
use crate::base::diagnostic::Diagnostic;

/// One piece of advice, worded for each kind of map.
pub(crate) struct Advice<'a> {
    pub ron: &'a str,
    /// For a `.vmf`, a `.bsp` or a `.map`.
    pub entities: &'a str,
    pub gltf: &'a str,
}

impl Diagnostic {
    pub(crate) fn advise(self, advice: &Advice<'_>) -> Diagnostic {
        match MapFormat::of(&self.file) {
            Some(MapFormat::Vmf | MapFormat::Bsp | MapFormat::Quake) => self.help(advice.entities),
            Some(MapFormat::Gltf) => self.help(advice.gltf),
            // An .ain or a mesh can be changed only through the RON map that names it.
            Some(MapFormat::Ron | MapFormat::Ain) | None => self.help(advice.ron),
        }
    }
}
