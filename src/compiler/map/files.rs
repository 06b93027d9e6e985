//! Opening the maps that a map names.

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Frame, Hull};
use crate::compiler::import::ImportRules;
use crate::compiler::limits;
use crate::compiler::schema::{MapFile, Mesh, SourceRange};

#[derive(Clone)]
pub(super) struct Opened {
    pub file: MapFile,
    /// What tells the file from every other.
    pub identity: PathBuf,
    /// Its index in [`Imports::paths`].
    pub id: usize,
}

#[derive(Default)]
pub(super) struct Imports {
    /// The outermost map's, and then one for each import or prefab, ahead of those that it names in its turn.
    pub paths: Vec<String>,
    /// What prefabs name, which each copy asks for again: by the id of the file that names it, and where.
    maps: HashMap<(usize, usize, String), Opened>,
    /// The same, by path.
    pub meshes: HashMap<String, Mesh>,
}

impl Imports {
    pub fn of(map: &str) -> Imports {
        Imports { paths: vec![map.to_owned()], ..Imports::default() }
    }
}

impl Loader<'_> {
    /// `naming` is the placement of the file that `site` is in.
    pub(super) fn open_import(
        &mut self,
        path: &str,
        site: &SourceRange,
        naming: &Placement,
        rules: &ImportRules,
    ) -> Option<Opened> {
        let key = (naming.file, site.offset(), path.to_owned());
        if let Some(known) = self.imports.maps.get(&key) {
            return Some(known.clone());
        }
        let (identity, span, id) = (self.inputs.identity(path), site.field("path"), self.imports.paths.len());
        self.imports.paths.push(path.to_owned());
        if self.import_stack.contains(&identity) {
            self.incomplete = true;
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &span, format!("{path} imports itself")));
            return None;
        }
        let checked = limits::IMPORT_DEPTH.check(self.import_stack.len()).and(limits::IMPORTS.check(id));
        checked.map_err(|why| self.refuse(Diagnostic::over_limit(&span, why))).ok()?;
        let opened = Opened { file: self.read_map(path, &span, rules)?, identity, id };
        if naming.is_in_prefab {
            self.imports.maps.insert(key, opened.clone());
        }
        Some(opened)
    }

    pub(super) fn import(
        &mut self,
        path: &str,
        site: &SourceRange,
        naming: &Placement,
        place: impl FnOnce(Frame) -> Placement,
        rules: &ImportRules,
    ) -> Vec<Hull> {
        let Some(Opened { file, identity, id }) = self.open_import(path, site, naming, rules) else {
            return Vec::new();
        };
        let mut placement = place(Frame { units: file.units, up: file.up });
        placement.file = id;
        self.import_stack.push(identity);
        let (first, hulls) = (self.solids.len(), self.add_file(file, &placement, site));
        self.import_stack.pop();
        self.fittings.push(placement.fitting(path, site, first..self.solids.len()));
        hulls
    }
}
