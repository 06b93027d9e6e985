//! [`Compiler`] turns a map into a graph file: it checks the cache, then loads, compiles, audits and writes.

mod cache;
mod convert;
#[cfg(feature = "navmesh")]
mod editing;
mod files;
mod info;
mod output;
mod report;
#[cfg(feature = "watch")]
mod watch;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use cache::{Staleness, graph_path, map_folders};
pub use convert::NodeFile;
#[cfg(feature = "navmesh")]
pub(crate) use editing::EditedMap;
pub use files::relative_path;
pub use info::{HullInfo, Info};
pub use output::{Output, Replace};
pub use report::{Report, Status};

use crate::authoring::audit;
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::compiler::import::{GameSearch, Inputs, MapFormat, resolve_case};
use crate::compiler::{compile, map};
use crate::runtime::graph::{Graph, Input};

/// Returns whether the path has the extension of a map format.
pub fn is_map(path: impl AsRef<Path>) -> bool {
    MapFormat::of(path).is_some()
}

/// The results of a map's last build, kept so that the next build repeats only what an edit affects.
/// The graph is the same with or without it.
#[derive(Default)]
pub struct BuildMemory(Mutex<(map::MeshCache, Option<Arc<compile::PreviousBuild>>)>);

impl BuildMemory {
    /// Returns an empty memory. The first build that uses it does all the work.
    pub fn new() -> BuildMemory {
        BuildMemory::default()
    }
}

impl fmt::Debug for BuildMemory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("BuildMemory").finish_non_exhaustive()
    }
}

/// What a build knows besides its graph.
#[cfg_attr(not(feature = "navmesh"), allow(dead_code))]
pub(crate) struct Details {
    pub notes: map::Annotations,
    pub unreached: audit::Unreached,
    /// `None` without a [`BuildMemory`].
    pub results: Option<Arc<compile::PreviousBuild>>,
}

/// Turns one map into its graph file, on rayon's current thread pool.
///
/// ```no_run
/// let report = nodegraph::Compiler::new("maps/depot.ron").open();
/// let graph = report.graph.expect("the map has no errors");
/// ```
#[derive(Clone)]
pub struct Compiler<'a> {
    map: PathBuf,
    output: PathBuf,
    other_output: Option<(PathBuf, Replace)>,
    force: bool,
    strict: bool,
    allowed: Vec<Code>,
    scope: audit::Scope,
    options: map::Options,
    memory: Option<&'a BuildMemory>,
    progress: &'a (dyn Fn(f32) + Sync),
}

impl<'a> Compiler<'a> {
    /// Returns a compiler for the map at this path. The graph file goes to [`graph_path`] by default.
    pub fn new(map: impl Into<PathBuf>) -> Compiler<'a> {
        let map = map.into();
        Compiler {
            output: graph_path(&map),
            other_output: None,
            map,
            force: false,
            strict: false,
            allowed: Vec::new(),
            scope: audit::Scope::default(),
            options: map::Options::default(),
            memory: None,
            progress: &|_| {},
        }
    }

    /// Sets the path of the graph file.
    pub fn output(self, path: impl Into<PathBuf>) -> Compiler<'a> {
        Compiler { output: path.into(), ..self }
    }

    /// Names a file that the caller is about to write. If that write would be refused, no graph is written.
    #[doc(hidden)]
    pub fn other_output(self, other_output: Option<(PathBuf, Replace)>) -> Compiler<'a> {
        Compiler { other_output, ..self }
    }

    /// Rebuilds even a fresh graph.
    pub fn force(self, force: bool) -> Compiler<'a> {
        Compiler { force, ..self }
    }

    /// Makes warnings fail the build.
    pub fn strict(self, strict: bool) -> Compiler<'a> {
        Compiler { strict, ..self }
    }

    /// Keeps the warnings with these codes from failing the build, even a strict one.
    /// [`Code::MissingCollision`] fails every build unless it is allowed here, or intended in the map.
    pub fn allow(self, codes: impl IntoIterator<Item = Code>) -> Compiler<'a> {
        Compiler { allowed: codes.into_iter().collect(), ..self }
    }

    /// Looks for islands and traps for every one of a game's preset hulls, not only the first.
    pub fn all_hulls(self, all_hulls: bool) -> Compiler<'a> {
        Compiler { scope: audit::Scope { all_hulls, ..self.scope }, ..self }
    }

    /// Also reports notes, which are advice about parts of the map that work but are fragile or needless.
    pub fn notes(self, notes: bool) -> Compiler<'a> {
        Compiler { scope: audit::Scope { notes, ..self.scope }, ..self }
    }

    /// Searches these game folders first for the collision of a Source map's props. The search then tries the game
    /// whose `gameinfo.txt` is in a folder above the map or, if there is none, the game that `VPROJECT` names.
    pub fn games(mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Compiler<'a> {
        self.options.games = folders.into_iter().map(|game| relative_path(game.as_ref(), self.folder())).collect();
        self
    }

    /// Uses games' stock hulls instead of the map's own. Each name is a game, or one hull such as `source.human`.
    pub fn presets(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Compiler<'a> {
        self.options.presets = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }

    /// Sets whether a map without nodes is an error. The default is true.
    pub fn needs_nodes(mut self, needs_nodes: bool) -> Compiler<'a> {
        self.options.allows_no_nodes = !needs_nodes;
        self
    }

    /// Reuses the results of the last build with this memory, and stores the new results in it.
    pub fn memory(self, memory: impl Into<Option<&'a BuildMemory>>) -> Compiler<'a> {
        Compiler { memory: memory.into(), ..self }
    }

    /// Sets a callback for the share of the linking that is done, from 0 to 1. Any thread may call it.
    pub fn progress(self, progress: &'a (dyn Fn(f32) + Sync)) -> Compiler<'a> {
        Compiler { progress, ..self }
    }

    /// Brings the graph file up to date. A failure leaves the old file as it was.
    pub fn compile(&self) -> Report {
        self.finish(self.cached_or_built(|_| true, || self.build()))
    }

    /// Compiles in memory, and neither reads nor writes a graph file.
    pub fn check(&self) -> Report {
        self.finish(self.build())
    }

    /// Like [`compile`](Compiler::compile), but returns [`Status::Stale`] instead of building or writing anything.
    /// If missing collision is allowed, game models that this machine cannot find do not make the graph stale.
    pub fn verify(&self) -> Report {
        let wanted = cache::Wanted { trusts_models: self.allowed.contains(&Code::MissingCollision), ..self.wanted() };
        self.finish(self.cached(&wanted).unwrap_or_else(|why| {
            let missing = resolve_case(&self.map)
                .metadata()
                .err()
                .map(|error| self.whole_map_error(Code::MissingFile, format!("cannot read {}: {error}", self.name())));
            Report { staleness: Some(why), ..self.report(Status::Stale, None, Vec::from_iter(missing), &self.inputs()) }
        }))
    }

    /// Like [`compile`](Compiler::compile), but fails only if there is no graph. Use it when a game loads a map.
    ///
    /// A failed expectation, missing collision or a failed write becomes a warning, and the report still has the graph.
    /// The graph file is not replaced if it is for another map, or was built with other options or more models.
    pub fn open(&self) -> Report {
        self.finish(self.open_with(|| self.build()))
    }

    fn open_with(&self, build: impl FnOnce() -> Report) -> Report {
        let may_replace = |why: &Staleness| {
            !matches!(why, Staleness::OtherMap(_) | Staleness::OptionsChanged | Staleness::ModelsMissing(_))
        };
        let mut report = self.cached_or_built(may_replace, build);
        if report.graph.is_some() && report.status == Status::Failed {
            report.status = Status::Checked;
            report.diagnostics.iter_mut().for_each(|found| found.severity = found.severity.max(Severity::Warning));
        }
        report
    }

    fn folder(&self) -> &Path {
        self.map.parent().unwrap_or(Path::new(""))
    }

    fn name(&self) -> String {
        files::name_on_disk(&self.map).unwrap_or_else(|| self.map.clone().into()).to_string_lossy().into_owned()
    }

    fn whole_map_error(&self, code: Code, message: String) -> Diagnostic {
        Diagnostic::error(code, &Span::line(&self.name().into(), 0), message)
    }

    fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::new(self.folder());
        inputs.games = Some(Box::new(GameSearch::new(&inputs, &self.options.games)));
        inputs
    }

    fn wanted(&self) -> cache::Wanted {
        // When rebuilding on each save, stop at the first changed input. Hashing the other meshes would be slow.
        let most_changes = if self.memory.is_some() { 1 } else { usize::MAX };
        cache::Wanted { map_name: self.name(), options: self.options.summary(), most_changes, trusts_models: false }
    }

    fn cached(&self, wanted: &cache::Wanted) -> Result<Report, Staleness> {
        let mut inputs = self.inputs();
        let graph = cache::fresh_graph(&self.output, wanted, &mut inputs)?;
        let diagnostics = graph.warnings().to_vec();
        Ok(self.report(Status::Fresh, Some(graph), diagnostics, &inputs))
    }

    fn cached_or_built(&self, may_replace: impl Fn(&Staleness) -> bool, build: impl FnOnce() -> Report) -> Report {
        let cached = if self.force { Err(Staleness::Forced) } else { self.cached(&self.wanted()) };
        let staleness = match cached {
            // The file holds only the findings of the default scope, so that its bytes depend on the map alone.
            Ok(_) if self.scope != audit::Scope::default() => {
                let report = build();
                return Report {
                    status: if report.status == Status::Checked { Status::Fresh } else { report.status },
                    ..report
                };
            }
            Ok(report) => return report,
            Err(staleness) => staleness,
        };
        let may_write = may_replace(&staleness);
        let mut report = Report { staleness: Some(staleness), ..build() };
        let is_refused =
            |(path, replace): &(PathBuf, _)| Output::new(path, *replace).inputs(&report.inputs).check().is_err();
        let may_write = may_write && !self.other_output.as_ref().is_some_and(is_refused);
        if let Some(graph) = report.graph.as_ref().filter(|_| may_write && report.status == Status::Checked) {
            let output = Output::new(&self.output, Replace::Generated).inputs(&report.inputs);
            report.status = match output.write(&graph.to_bytes()) {
                Ok(_) => Status::Built,
                Err(error) => {
                    report.diagnostics.push(self.whole_map_error(Code::CannotWrite, error.to_string()));
                    Status::Failed
                }
            };
        }
        report
    }

    fn build(&self) -> Report {
        self.build_from(self.inputs()).0
    }

    fn build_from(&self, mut inputs: Inputs) -> (Report, Option<Details>) {
        let mut memory = self.memory.map(|memory| memory.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (meshes, mut previous) = memory.as_deref_mut().map(|(meshes, previous)| (meshes, previous)).unzip();
        let (loaded, mut found) = map::load(&self.name(), &self.options, meshes, &mut inputs);
        let reading_time = inputs.reading_time;
        let Some(map) = loaded else {
            let found = sort_and_dedup(found, &inputs.record);
            return (Report { reading_time, ..self.report(Status::Failed, None, found, &inputs) }, None);
        };
        let (graph, notes, pairs_judged) =
            compile::compile(map, previous.as_deref_mut(), inputs.record.clone(), self.progress, &mut found);
        let graph = Arc::new(graph);
        let audited = |scope| {
            let (found, unreached) = audit::audit(&graph, &notes, scope, found.clone());
            (sort_and_dedup(found, &inputs.record), unreached)
        };
        let (reported, unreached) = audited(self.scope);
        let is_usual = self.scope == audit::Scope::default();
        let stored = if is_usual { reported.clone() } else { audited(audit::Scope::default()).0 };
        let mut graph = Arc::into_inner(graph).expect("the audit keeps no world");
        if let Some(provenance) = &mut graph.provenance {
            provenance.options = self.options.summary();
            provenance.warnings = stored.into_iter().filter(|found| found.severity == Severity::Warning).collect();
        }
        let report = self.report(Status::Checked, Some(graph), reported, &inputs);
        let results = previous.and_then(|previous| previous.clone());
        (Report { pairs_judged, reading_time, ..report }, Some(Details { notes, unreached, results }))
    }

    /// Decides whether the build fails. This is not stored, so `allow` and `strict` do not change a graph's bytes.
    fn report(&self, status: Status, graph: Option<Graph>, mut diagnostics: Vec<Diagnostic>, read: &Inputs) -> Report {
        let is_allowed = |found: &Diagnostic| found.severity == Severity::Warning && self.allowed.contains(&found.code);
        for found in diagnostics.iter_mut().filter(|found| found.code == Code::MissingCollision) {
            found.severity = if is_allowed(found) { Severity::Warning } else { Severity::Error };
            if let Some((help, reason)) = found.help.as_mut().zip(read.missing_game_reason()) {
                *help = format!("{help}\n{reason}");
            }
        }
        diagnostics.sort_by_key(|found| found.severity);
        let tolerated = if self.strict { Severity::Note } else { Severity::Warning };
        let fails = diagnostics.iter().any(|found| found.severity < tolerated && !is_allowed(found));
        let (status, (inputs, hashes)) = (if fails { Status::Failed } else { status }, read.on_disk().unzip());
        Report {
            status,
            graph,
            graph_path: self.output.clone(),
            staleness: None,
            pairs_judged: 0,
            reading_time: Duration::ZERO,
            diagnostics,
            inputs,
            hashes,
        }
    }

    fn finish(&self, report: Report) -> Report {
        Report { diagnostics: self.with_callers_paths(report.diagnostics), ..report }
    }

    /// Prefixes each diagnostic's path with the map's folder, as the caller gave it.
    fn with_callers_paths(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for found in &mut diagnostics {
            found.file = self.folder().join(&found.file).to_string_lossy().into_owned();
        }
        diagnostics
    }
}

impl fmt::Debug for Compiler<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Compiler").field("map", &self.map).field("output", &self.output).finish_non_exhaustive()
    }
}

fn sort_and_dedup(mut diagnostics: Vec<Diagnostic>, inputs: &[Input]) -> Vec<Diagnostic> {
    let file_order = |found: &Diagnostic| inputs.iter().position(|input| input.path == found.file);
    diagnostics.sort_by_cached_key(|found| {
        (found.severity, file_order(found), found.line, found.column, found.message.clone())
    });
    // A file that is imported twice repeats its diagnostics.
    diagnostics.dedup();
    diagnostics
}
