//! Opens the `LEVEL` argument: a map, compiled first if it is stale, or a graph file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nodegraph::{Code, Diagnostic, Graph, LoadError, Output, Replace, Report, Severity, Status};

use super::findings::ScopeArgs;
use super::{Abort, options, report};

pub struct OpenedMap {
    pub graph: Arc<Graph>,
    pub graph_path: PathBuf,
    pub findings: Vec<Diagnostic>,
    /// The files that no output may replace.
    pub inputs: Vec<PathBuf>,
    /// Whether it was compiled just now.
    is_new: bool,
}

impl OpenedMap {
    fn of(built: Report) -> Result<OpenedMap, Abort> {
        let graph = built.graph.ok_or_else(|| report::abort(&built.diagnostics))?;
        let Report { graph_path, diagnostics: findings, inputs, status, .. } = built;
        Ok(OpenedMap { graph: graph.into(), graph_path, findings, inputs, is_new: status != Status::Fresh })
    }

    /// A file to write, which may replace nothing that the level is made from.
    pub fn output<'a>(&'a self, path: &'a Path, replace: Replace) -> Output<'a> {
        let output = Output::new(path, replace).inputs(&self.inputs);
        let is_from_file = self.inputs.first() == Some(&self.graph_path);
        if is_from_file { output.graph(&self.graph, &self.graph_path) } else { output }
    }

    /// Prints the findings briefly, but only if the graph was just compiled or they would fail a build.
    fn warn(self) -> OpenedMap {
        let shown = self.findings.iter().filter(|found| self.is_new || fails_a_build(found));
        shown.for_each(|found| report::say(&found.to_string()));
        self
    }
}

fn fails_a_build(found: &Diagnostic) -> bool {
    matches!(found.code, Code::ExpectationFailed | Code::MissingCollision) && !options::allows(found.code)
}

pub fn open(path: &Path) -> Result<OpenedMap, Abort> {
    open_with(path, &ScopeArgs::default())
}

/// Opens a map that need have no nodes. It is compiled in memory, and only missing collision is reported.
pub fn open_without_nodes(path: &Path, scope: &ScopeArgs) -> Result<OpenedMap, Abort> {
    if !nodegraph::is_map(path) {
        return open_with(path, scope);
    }
    report::unused_patch(path);
    let built = report::with_progress(&path.to_string_lossy(), |progress| {
        let compiler = scope.apply(options::compiler(path)).allow([Code::MissingCollision]);
        compiler.needs_nodes(false).progress(progress).check()
    });
    let opened = OpenedMap::of(built)?;
    let missing = opened.findings.iter().filter(|found| found.code == Code::MissingCollision && fails_a_build(found));
    missing.for_each(|found| report::say(&found.to_string()));
    Ok(opened)
}

pub fn open_with(path: &Path, scope: &ScopeArgs) -> Result<OpenedMap, Abort> {
    load(path, scope).map(OpenedMap::warn)
}

/// Opens a map for export to a game. If `compile` would fail, prints the errors and returns `None`.
pub fn open_for_export(path: &Path) -> Result<Option<OpenedMap>, Abort> {
    let opened = load(path, &ScopeArgs::default())?;
    let mut errors = Vec::from_iter(opened.findings.iter().filter(|found| fails_a_build(found)).cloned());
    errors.iter_mut().for_each(|found| found.severity = Severity::Error);
    report::diagnostics(&errors);
    Ok(errors.is_empty().then(|| opened.warn()))
}

fn load(path: &Path, scope: &ScopeArgs) -> Result<OpenedMap, Abort> {
    if !nodegraph::is_map(path) {
        if !scope.is_usual() || options::has_presets() {
            bail!("--preset, --notes and --all-hulls need the map, not its graph file");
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
        let (graph_path, inputs) = (path.to_owned(), vec![path.to_owned()]);
        return Ok(OpenedMap { graph: graph.into(), graph_path, findings, inputs, is_new: false });
    }
    report::unused_patch(path);
    let built = report::with_progress(&path.to_string_lossy(), |progress| {
        scope.apply(options::compiler(path)).progress(progress).open()
    });
    OpenedMap::of(built)
}
