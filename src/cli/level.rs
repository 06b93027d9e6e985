//! The `LEVEL` argument: a map, compiled first if it is stale, or a graph file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::{Diagnostic, Graph, LoadError, Report, Status};

use super::findings::ScopeArgs;
use super::{Abort, options, report};

pub struct Level {
    pub graph: Arc<Graph>,
    pub graph_path: PathBuf,
    pub findings: Vec<Diagnostic>,
    /// The files that no output may replace.
    pub inputs: Vec<PathBuf>,
}

impl Level {
    fn of(built: Report) -> Result<Level, Abort> {
        let graph = built.graph.ok_or(Abort::Reported)?.into();
        Ok(Level { graph, graph_path: built.graph_path, findings: built.diagnostics, inputs: built.inputs })
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Abort> {
        nodegraph::write_atomically(path, bytes, &self.inputs)
            .map_err(|error| Abort::Because(format!("cannot write {}: {error}", path.display())))
    }
}

pub fn open(path: &Path) -> Result<Level, Abort> {
    open_with(path, &ScopeArgs::default())
}

/// A map need have no nodes. It is compiled in memory, and what is wrong with its graph is left for `check` to say.
#[cfg(feature = "navmesh")]
pub fn open_bare(path: &Path, scope: &ScopeArgs) -> Result<Level, Abort> {
    if !nodegraph::is_map(path) {
        return open_with(path, scope);
    }
    let built = report::with_progress(&path.to_string_lossy(), |progress| {
        scope.apply(options::compiler(path)).needs_nodes(false).progress(progress).check()
    });
    if built.graph.is_none() {
        report::diagnostics(&built.diagnostics);
    }
    Level::of(built)
}

pub fn open_with(path: &Path, scope: &ScopeArgs) -> Result<Level, Abort> {
    if !nodegraph::is_map(path) {
        if !scope.is_usual() || options::has_presets() {
            return Err(Abort::Because(
                "--preset, --notes and --all-hulls need the map, not its graph file".to_owned(),
            ));
        }
        let graph = Graph::load(path).map_err(|error| {
            let advice = match error {
                LoadError::NotAGraph => ", nor a map in a format that nodegraph reads",
                LoadError::Damaged(_) => "; `nodegraph compile` rebuilds it from its map",
                _ => "",
            };
            Abort::Because(format!("{}: {error}{advice}", path.display()))
        })?;
        let findings = graph.warnings().to_vec();
        return Ok(Level { graph: graph.into(), graph_path: path.to_owned(), findings, inputs: vec![path.to_owned()] });
    }
    let built = report::with_progress(&path.to_string_lossy(), |progress| {
        scope.apply(options::compiler(path)).progress(progress).open()
    });
    // Warnings would bury the answer, so they are brief, and given only when new. `check` has them in full.
    match built.status {
        Status::Failed => report::diagnostics(&built.diagnostics),
        Status::Fresh => {}
        _ => built.diagnostics.iter().for_each(|found| report::say(&found.to_string())),
    }
    Level::of(built)
}
