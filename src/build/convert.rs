//! Converts an editor's nodes and links to a RON file, which still imports its geometry from the level.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::{Compiler, relative_path};
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::base::geometry::{Units, Up};
use crate::compiler::import::ain::Roster;
use crate::compiler::import::{ImportRules, Inputs, MapFormat, error_code, presets};
use crate::compiler::schema::{Item, LinkSpec, Located, MapFile, quoted};

/// A node file, made by [`Compiler::convert`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeFile {
    /// The RON.
    pub text: String,
    /// How many nodes it lists.
    pub nodes: usize,
    /// The files that it was made from or refers to.
    pub inputs: Vec<PathBuf>,
}

fn add_list<'a, T: 'a>(text: &mut String, field: &str, items: &'a [Located<T>])
where
    Item: From<&'a T>,
{
    if !items.is_empty() {
        let lines = String::from_iter(items.iter().map(|item| format!("        {},\n", Item::from(&item.value))));
        _ = writeln!(text, "    {field}: [\n{lines}    ],");
    }
}

impl Compiler<'_> {
    /// Returns the map's nodes and links as a RON file to be saved in `folder`. The file imports everything else from
    /// `level`. By default that is the map itself or, for an `.ain`, the `.bsp` or `.vmf` that it belongs to.
    pub fn convert(&self, level: Option<&Path>, folder: &Path) -> Result<NodeFile, Vec<Diagnostic>> {
        let refusal = |code, message: String| {
            vec![Diagnostic::error(code, &Span::line(&self.map.to_string_lossy().into(), 0), message)]
        };
        let format = MapFormat::of(&self.map).filter(|format| *format != MapFormat::Ron);
        let format = format.ok_or_else(|| {
            refusal(Code::BadValue, "only an editor's map, a .bsp or an .ain can be converted".to_owned())
        })?;
        let (mut inputs, mut found) = (Inputs::new(self.folder()), Vec::new());
        let read = format.read(&self.name(), &ImportRules::default(), &mut inputs, &mut found);
        let file =
            read.map_err(|error| refusal(error_code(&error), format!("cannot read {}: {error}", self.name())))?;
        found.retain(|each| each.severity == Severity::Error);
        let Some(mut file) = file.filter(|_| found.is_empty()) else { return Err(self.with_callers_paths(found)) };

        let level_of_ain = || ["bsp", "vmf"].into_iter().find_map(|extension| Roster::served_by(&self.map, extension));
        let default_level = if format == MapFormat::Ain { level_of_ain() } else { Some(self.map.clone()) };
        let message = "the level that it serves was not found, and must be named";
        let level = level
            .map(Path::to_owned)
            .or(default_level)
            .ok_or_else(|| refusal(Code::MissingFile, message.to_owned()))?;
        if !level.is_file() || MapFormat::of(&level).is_none_or(|format| format == MapFormat::Ain) {
            let message = format!("{} is not a map to take the geometry from", level.display());
            return Err(refusal(Code::MissingFile, message));
        }
        if let Some(name) = self.options.presets.iter().find(|name| presets::named(name).is_empty()) {
            return Err(refusal(Code::UnknownHull, format!("no preset is called `{name}`")));
        }
        drop_default_states(&mut file);

        let name = self.name().escape_debug().to_string();
        let mut text = format!("// Converted from {name}. The level's own nodes and links are not used.\nMap(\n");
        if (file.units, file.up) != (Units::default(), Up::default()) {
            _ = writeln!(text, "    units: {:?},\n    up: {:?},", file.units, file.up);
        }
        if !self.options.presets.is_empty() {
            let presets = Vec::from_iter(self.options.presets.iter().map(|name| format!("Preset({})", quoted(name))));
            _ = writeln!(text, "    hulls: [{}],", presets.join(", "));
        }
        // Import the level's links only if the nodes come from another file. Its controllers refer to no node, so they
        // still work.
        let import = Item::new("Import").with("path", quoted(&relative_path(&level, folder))).with("nodes", false);
        _ = writeln!(text, "    geometry: [{}],", import.with_optional("links", (level == self.map).then_some(false)));
        add_list(&mut text, "nodes", &file.nodes);
        add_list(&mut text, "links", &file.links);
        add_list(&mut text, "intended", &file.intended);
        let inputs = inputs.record.iter().map(|input| self.folder().join(&input.path)).chain([level]).collect();
        Ok(NodeFile { text: text + ")\n", nodes: file.nodes.len(), inputs })
    }
}

/// Clears the gate states that equal the default, unless the gate is declared more than once.
fn drop_default_states(file: &mut MapFile) {
    let mut states = Vec::from_iter(file.links.iter_mut().filter_map(|link| match &mut link.value {
        LinkSpec::Switch { name, open, locked, invert, .. }
        | LinkSpec::Controller { name, open, locked, invert, .. } => Some((&*name, [open, locked, invert])),
        _ => None,
    }));
    let mut declarations: HashMap<&String, usize> = HashMap::new();
    let names = states.iter().map(|(name, _)| *name).chain(file.movables.iter().map(|movable| &movable.value.name));
    names.for_each(|name| *declarations.entry(name).or_default() += 1);
    for (_, fields) in states.iter_mut().filter(|(name, _)| declarations[name] == 1) {
        for (field, default) in fields.iter_mut().zip([true, true, false]) {
            field.take_if(|value| *value == default);
        }
    }
}
