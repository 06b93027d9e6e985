//! Decides where a graph file goes, and whether it is fresh.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use super::files::{is_special, name_on_disk};
use crate::base::wording;
use crate::compiler::compile::RULES;
use crate::compiler::import::{Inputs, game_file_of};
use crate::runtime::graph::{self, Graph, LoadError, Sections};

/// Why a graph was built rather than taken from its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staleness {
    /// The caller forced a rebuild.
    Forced,
    /// There was no graph file.
    Missing,
    /// The file could not be loaded, or does not say what it was built from.
    Unusable(String),
    /// The compiler's rules are not those that built it.
    RulesChanged,
    /// It was built with other presets.
    OptionsChanged,
    /// It was built from the map of this name.
    OtherMap(String),
    /// These inputs changed, appeared or went. A path is relative to the map's folder, or to the game's for a model.
    InputsChanged(Vec<String>),
    /// It was built with these files of a game, which are not found now.
    ModelsMissing(Vec<String>),
}

impl fmt::Display for Staleness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Staleness::Forced => out.write_str("forced"),
            Staleness::Missing => out.write_str("there was no graph"),
            Staleness::Unusable(why) => out.write_str(why),
            Staleness::RulesChanged => out.write_str("the compiler's rules changed"),
            Staleness::OptionsChanged => out.write_str("the options changed"),
            Staleness::OtherMap(name) => write!(out, "the graph was that of {name}"),
            Staleness::InputsChanged(paths) => write!(out, "{} changed", wording::list(paths, 5)),
            Staleness::ModelsMissing(names) => write!(out, "{} can no longer be read", wording::list(names, 3)),
        }
    }
}

/// `X/maps/NAME.ron` gives `X/graphs/NAME.graph`. Elsewhere, the graph goes in `graphs/` beside the map.
pub fn graph_path(map: impl AsRef<Path>) -> PathBuf {
    let (map, is_maps) = (map.as_ref(), |folder: &Path| name_on_disk(folder).is_some_and(|name| name == "maps"));
    let folder = map.parent().unwrap_or(Path::new(""));
    let root = match folder.parent() {
        Some(parent) if is_maps(folder) => parent.to_owned(),
        // The path, such as a bare file name, does not show what its folder is called.
        _ if folder.file_name().is_none() && dunce::canonicalize(folder.join(".")).is_ok_and(|real| is_maps(&real)) => {
            folder.join("..")
        }
        _ => folder.to_owned(),
    };
    root.join("graphs").join(Path::new(&name_on_disk(map).unwrap_or_default()).with_extension("graph"))
}

/// The folders of the maps whose graph might be written to this path.
pub fn map_folders(graph: &Path) -> [PathBuf; 3] {
    ["../maps", "..", ""].map(|folder| graph.with_file_name(folder))
}

/// What a graph file must match to be fresh.
pub(super) struct Wanted {
    pub map_name: String,
    pub options: Vec<String>,
    /// The check stops after finding this many changed inputs.
    pub most_changes: usize,
    /// Whether to skip the models that cannot be read because the game is not installed.
    pub trusts_models: bool,
}

/// Loads the graph if it is fresh, and copies its inputs to `inputs`. It compares content only, not times or sizes.
pub(super) fn fresh_graph(path: &Path, wanted: &Wanted, inputs: &mut Inputs) -> Result<Graph, Staleness> {
    let unusable = |error: LoadError| Staleness::Unusable(error.to_string());
    let bytes = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Staleness::Missing),
        // Reading a pipe or a terminal, as with `-o /dev/stdout`, would wait for ever.
        _ if is_special(path) => return Err(Staleness::Missing),
        _ => graph::read_file(path).map_err(unusable)?,
    };
    let sections = Sections::read(&bytes).map_err(unusable)?;
    let stripped = || Staleness::Unusable("the graph was stripped".to_owned());
    let known = sections.provenance().map_err(unusable)?.ok_or_else(stripped)?;
    if let Some(other) = known.inputs.first().filter(|map| map.path != wanted.map_name) {
        return Err(Staleness::OtherMap(other.path.clone()));
    }
    if known.options != wanted.options {
        return Err(Staleness::OptionsChanged);
    }
    let (mut changed_models, mut lost_models) = (Vec::new(), Vec::new());
    for (input, (_, name)) in known.inputs.iter().filter_map(|input| Some((input, game_file_of(input)?))) {
        match inputs.current_hash(input) {
            now if now == input.hash => {}
            Some(_) => changed_models.push(name.to_owned()),
            None => lost_models.push(name.to_owned()),
        }
    }
    if !(lost_models.is_empty() || wanted.trusts_models && inputs.missing_game_reason().is_some()) {
        return Err(Staleness::ModelsMissing(lost_models));
    }
    if known.rules != RULES {
        return Err(Staleness::RulesChanged);
    }
    let files = known.inputs.iter().filter(|input| game_file_of(input).is_none());
    let changed = files.filter(|input| inputs.current_hash(input) != input.hash).map(|input| input.path.clone());
    let changed = Vec::from_iter(changed.chain(changed_models).take(wanted.most_changes));
    if !changed.is_empty() {
        return Err(Staleness::InputsChanged(changed));
    }
    inputs.record = known.inputs.clone();
    sections.graph(Some(known)).map_err(unusable)
}
