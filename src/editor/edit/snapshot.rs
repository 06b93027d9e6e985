//! One compiled state of the map, and the state that some edits would lead to.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::keys::Keys;
use super::save::FileChange;
use super::write::{self, Expected};
use super::{EditError, EntryList, Key, MapEdit, side_file};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::build::{Details, EditedMap, Report};
use crate::compiler::schema::Document;
use crate::runtime::graph::{Graph, Node};

/// The RON file that takes the edits, and whether the map is compiled from it.
#[derive(Clone, Debug, PartialEq)]
pub struct MainFile {
    pub path: PathBuf,
    /// Whether it is a patch beside a level from another editor.
    pub is_patch: bool,
    /// False for a patch that no edit has created yet. The level itself is then compiled.
    pub exists: bool,
}

/// It never changes, so any thread can ask it for previews and fixes while the map is being edited.
pub struct Snapshot {
    pub(super) map: Arc<EditedMap>,
    pub(super) main: MainFile,
    pub(crate) graph: Arc<Graph>,
    pub(crate) keys: Keys,
    pub(crate) details: Details,
    /// It has no graph.
    pub(super) report: Report,
    /// How the files that it was built from differ from those on disk.
    pub(super) unsaved: Vec<FileChange>,
}

impl MainFile {
    pub fn find(map: &Path) -> MainFile {
        let is_patch = !crate::compiler::import::has_extension(map, &["ron"]);
        let (path, exists) = if is_patch { side_file::find(map) } else { (map.to_owned(), true) };
        MainFile { path, is_patch, exists }
    }

    /// The file to compile.
    pub(super) fn root<'a>(&'a self, map: &'a EditedMap) -> &'a Path {
        if self.exists { &self.path } else { map.path() }
    }
}

impl Snapshot {
    /// Compiles the map, with the `unsaved` changes. Its nodes have no keys yet.
    pub(super) fn build(
        map: &Arc<EditedMap>,
        main: MainFile,
        unsaved: Vec<FileChange>,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Snapshot, Box<Report>> {
        let texts = unsaved.iter().filter_map(|change| Some((change.path.clone(), change.after.clone()?)));
        let (mut report, details) = map.build(main.root(map), HashMap::from_iter(texts), progress);
        if !main.exists {
            report.add_missing_input(main.path.clone());
        }
        match report.graph.take().map(Arc::new).zip(details) {
            Some((graph, details)) => {
                Ok(Snapshot { map: map.clone(), main, graph, keys: Keys::default(), details, report, unsaved })
            }
            None => Err(report.into()),
        }
    }

    /// Compiles the map with these changes to its files, on top of any that are not saved yet.
    pub(super) fn with_changes(&self, changes: Vec<FileChange>) -> Result<Snapshot, EditError> {
        let mut unsaved = self.unsaved.clone();
        for change in changes {
            match unsaved.iter_mut().find(|earlier| earlier.path == change.path) {
                Some(earlier) => earlier.after = change.after,
                None => unsaved.push(change),
            }
        }
        let own = unsaved.iter().find(|change| change.path == side_file::file_name(&self.main.path));
        let exists = own.map_or(self.main.exists, |change| change.after.is_some());
        Snapshot::build(&self.map, MainFile { exists, ..self.main.clone() }, unsaved, &|_| {})
            .map_err(|report| EditError::of_build("the map would then not load", &report))
    }

    /// The map after these edits, in memory. `None` if they change nothing.
    pub(super) fn edited(&self, edits: &[MapEdit]) -> Result<Option<Snapshot>, EditError> {
        let (changes, expected) = write::apply(self, edits)?;
        if changes.is_empty() {
            return Ok(None);
        }
        let mut after = self.with_changes(changes)?;
        // A patch finds an unnamed node by its position, and would take another node in the same place.
        let margin = |at: Vec3| self.graph.units().inch() as f32 / 16.0 + at.abs().max_element() * 1.0e-6;
        let is_right = |(node, Expected { name, at, same_as, .. }): (&Node, &Expected)| match same_as {
            Some(id) => *node == self.graph.nodes[*id],
            None => node.name == *name && Vec3::from(node.at).abs_diff_eq((*at).into(), margin((*at).into())),
        };
        if after.graph.own_node_count() != expected.len() || !after.graph.nodes().iter().zip(&expected).all(is_right) {
            refuse!(
                "the edit would change another node; name the imported nodes that share a place, in their own file"
            );
        }
        let known = Vec::from_iter(expected.iter().map(|node| node.key));
        after.keys = Keys::new(&after.graph, &known, Some((&self.graph, &self.keys)));
        Ok(Some(after))
    }

    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub fn findings(&self) -> &[Diagnostic] {
        &self.report.diagnostics
    }

    /// The key of each node.
    pub fn keys(&self) -> &[Key] {
        self.keys.all()
    }

    pub fn main_file(&self) -> &MainFile {
        &self.main
    }

    /// The file that it was compiled from.
    pub fn root(&self) -> &Path {
        self.main.root(&self.map)
    }

    /// The main file's areas, expectations and intents, as they are written.
    pub fn entries(&self) -> Vec<(EntryList, String)> {
        let source = self.details.notes.files[0].ron.as_ref().map(|(source, _)| source);
        let Some(mut document) = source.and_then(|it| Document::read(it.text.as_bytes()).ok()) else {
            return Vec::new();
        };
        let mut entries = Vec::new();
        for name in [EntryList::Areas, EntryList::Expect, EntryList::Intended] {
            let list = document.list(name.name()).into_iter().flat_map(|(list, _)| &list.entries);
            entries.extend(list.map(|entry| (name, entry.value.clone())));
        }
        entries
    }

    /// Brings the graph file up to date, as [`Compiler::open`](crate::build::Compiler::open) does.
    pub fn write_graph(&self) -> Report {
        self.map.store(self.root(), &self.report, &self.graph)
    }
}

impl EditError {
    pub(super) fn of_build(what: &str, report: &Report) -> EditError {
        let error = report.diagnostics.iter().find(|found| found.severity == Severity::Error && is_fatal(found));
        EditError(error.map_or(what.to_owned(), |error| format!("{what}: {}", error.message)))
    }
}

/// Missing collision fails a build, but leaves a graph.
fn is_fatal(error: &Diagnostic) -> bool {
    error.code != crate::base::diagnostic::Code::MissingCollision
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Snapshot").field("main", &self.main).field("graph", &self.graph).finish_non_exhaustive()
    }
}
