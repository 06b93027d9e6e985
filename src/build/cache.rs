//! Where a graph file goes, and whether it is fresh.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::compile::RULES;
use crate::graph::{self, Graph, LoadError, Sections};
use crate::{import, wording};

/// Why a graph was built rather than taken from its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staleness {
    /// The caller asked.
    Forced,
    /// There was no graph file.
    Missing,
    /// The file could not be loaded, or does not say what it was built from.
    Unusable(String),
    /// The compiler's rules are not those that built it.
    RulesChanged,
    /// It was built with other games or presets.
    OptionsChanged,
    /// It was built from the map of this name.
    OtherMap(String),
    /// These inputs, relative to the map's folder, changed, appeared or went.
    InputsChanged(Vec<String>),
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
        }
    }
}

/// `X/maps/NAME.ron` gives `X/graphs/NAME.graph`. Elsewhere, the graph goes in `graphs/` beside the map.
pub fn graph_path(map: impl AsRef<Path>) -> PathBuf {
    let (map, is_maps) = (map.as_ref(), |folder: &Path| folder.file_name().is_some_and(|name| name == "maps"));
    let folder = map.parent().unwrap_or(Path::new(""));
    let root = match folder.parent() {
        Some(parent) if is_maps(folder) => parent.to_owned(),
        // The path, such as a bare file name, does not show what its folder is called.
        _ if folder.file_name().is_none() && folder.join(".").canonicalize().is_ok_and(|real| is_maps(&real)) => {
            folder.join("..")
        }
        _ => folder.to_owned(),
    };
    root.join("graphs").join(Path::new(map.file_name().unwrap_or_default()).with_extension("graph"))
}

/// Content alone decides: times and sizes can lie both ways.
pub(super) fn fresh_graph(
    path: &Path,
    folder: &Path,
    map_name: &str,
    options: &[String],
    most_changes: usize,
) -> Result<Graph, Staleness> {
    let unusable = |error: LoadError| Staleness::Unusable(error.to_string());
    let bytes = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Staleness::Missing),
        // Reading a pipe or a terminal, as with `-o /dev/stdout`, would wait for ever.
        Ok(found) if !found.is_file() => return Err(Staleness::Missing),
        _ => graph::read_file(path).map_err(unusable)?,
    };
    let sections = Sections::read(&bytes).map_err(unusable)?;
    let known = sections
        .provenance()
        .map_err(unusable)?
        .ok_or_else(|| Staleness::Unusable("the graph was stripped".to_owned()))?;
    if let Some(other) = known.inputs.first().filter(|map| map.path != map_name) {
        return Err(Staleness::OtherMap(other.path.clone()));
    }
    if known.options != options {
        return Err(Staleness::OptionsChanged);
    }
    if known.rules != RULES {
        return Err(Staleness::RulesChanged);
    }
    let changed = known.inputs.iter().filter(|input| import::hash(&folder.join(&input.path)) != input.hash);
    let changed: Vec<String> = changed.take(most_changes).map(|input| input.path.clone()).collect();
    if changed.is_empty() {
        sections.graph(Some(known)).map_err(unusable)
    } else {
        Err(Staleness::InputsChanged(changed))
    }
}
