//! What the server shows now. An edit, a save and a new measure of the floor each replace it, and wake the pages.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::Measure;
use crate::authoring::audit::Coverage;
use crate::authoring::export::{Dump, Served};
use crate::base::diagnostic::Diagnostic;
use crate::compiler::map::{Effect, Override};
use crate::editor::edit::{Editor, Keys, MainFile, Snapshot};
use crate::runtime::graph::{Graph, Origin};

/// A request for the status waits at most this long for a change.
const LONG_POLL: Duration = Duration::from_secs(20);

pub(super) struct Site {
    /// Lock it before `state`, if both are needed.
    editor: Option<(Mutex<Editor>, Measure)>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Increases with each change to the status.
    version: u64,
    /// The last good graph.
    scene: Option<Arc<Scene>>,
    /// Why the latest build gave no graph.
    errors: Vec<Diagnostic>,
    /// What the status says of the editor, apart from the coverage.
    editing: Option<Value>,
    wants_coverage: bool,
    is_measuring: bool,
    coverage_error: Option<String>,
}

pub(super) struct Scene {
    /// Increases with each scene.
    pub generation: u64,
    pub graph: Arc<Graph>,
    pub keys: Keys,
    pub content: Content,
}

pub(super) enum Content {
    /// A program's dump, already packed.
    Packed(Vec<u8>),
    Edited {
        snapshot: Arc<Snapshot>,
        coverage: Vec<Coverage>,
        /// Whether the coverage is that of this snapshot, and not of an earlier one.
        is_measured: bool,
    },
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs long work on threads of its own, so that an edit does not wait behind it.
pub(super) fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn describe(editor: &Editor) -> Value {
    let (MainFile { path, is_patch, exists }, [undo, redo]) = (editor.main_file(), editor.next_steps());
    let (file, reloads) = (path.to_string_lossy(), editor.reloads());
    json!({"file": file, "isPatch": is_patch, "exists": exists, "undo": undo, "redo": redo, "reloads": reloads})
}

impl State {
    fn generation(&self) -> u64 {
        self.scene.as_ref().map_or(0, |scene| scene.generation)
    }

    /// The snapshot that is shown, its coverage, and whether that is up to date.
    fn edited(&self) -> Option<(&Arc<Snapshot>, &[Coverage], bool)> {
        match &self.scene.as_ref()?.content {
            Content::Edited { snapshot, coverage, is_measured } => Some((snapshot, coverage, *is_measured)),
            Content::Packed(_) => None,
        }
    }

    fn show(&mut self, snapshot: Arc<Snapshot>, coverage: Vec<Coverage>, is_measured: bool) {
        let (generation, graph, keys) = (self.generation() + 1, snapshot.graph.clone(), snapshot.keys.clone());
        let content = Content::Edited { snapshot, coverage, is_measured };
        self.scene = Some(Scene { generation, graph, keys, content }.into());
    }

    fn status(&self) -> Value {
        let coverage = match self.edited() {
            _ if !self.wants_coverage => "off",
            Some((.., true)) => "on",
            _ => "measuring",
        };
        let mut editing = self.editing.clone();
        if let Some(editing) = &mut editing {
            (editing["coverage"], editing["coverageError"]) = (coverage.into(), self.coverage_error.clone().into());
        }
        json!({"version": self.version, "generation": self.generation(), "errors": self.errors, "editing": editing})
    }
}

impl Site {
    /// The flag says whether to show the coverage from the start.
    pub fn new(editing: Option<(Editor, Measure, bool)>) -> Site {
        let mut state = State::default();
        if let Some((editor, _, wants_coverage)) = &editing {
            (state.editing, state.wants_coverage) = (Some(describe(editor)), *wants_coverage);
        }
        let editor = editing.map(|(editor, measure, _)| (editor.into(), measure));
        Site { editor, state: state.into(), changed: Condvar::new() }
    }

    pub fn scene(&self) -> Option<Arc<Scene>> {
        lock(&self.state).scene.clone()
    }

    /// Waits for a while, as long as the version is `seen`.
    pub fn status(&self, seen: Option<u64>) -> Value {
        let waited = self.changed.wait_timeout_while(lock(&self.state), LONG_POLL, |state| Some(state.version) == seen);
        waited.unwrap_or_else(PoisonError::into_inner).0.status()
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        let before = state.status();
        change(&mut state);
        if state.status() != before {
            state.version += 1;
            self.changed.notify_all();
        }
    }

    pub fn show_errors(&self, errors: &[Diagnostic]) {
        self.update(|state| state.errors = errors.to_vec());
    }

    pub fn show_dump(&self, graph: Arc<Graph>, dump: &Dump<'_>) {
        let earlier = self.scene();
        let keys = Keys::new(&graph, &[], earlier.as_ref().map(|scene| (&*scene.graph, &scene.keys)));
        let generation = earlier.map_or(0, |scene| scene.generation) + 1;
        let content = Content::Packed(dump.scene(&served(generation, &keys)));
        let scene = Some(Scene { generation, graph, keys, content }.into());
        self.update(|state| (state.scene, state.errors) = (scene, Vec::new()));
    }

    /// Runs `work`, and then shows the editor's state. `None` if there is no editor.
    pub fn with_editor<T>(self: &Arc<Site>, work: impl FnOnce(&mut Editor) -> T) -> Option<T> {
        let mut editor = lock(&self.editor.as_ref()?.0);
        let result = work(&mut editor);
        self.update(|state| {
            let shown = state.edited().map(|(snapshot, ..)| Arc::as_ptr(snapshot));
            if let Some(new) = editor.snapshot().filter(|new| shown != Some(Arc::as_ptr(new))) {
                // The old floor stays until the new one is measured. Its detours name nodes by their old ids.
                let earlier = state.edited().filter(|(old, ..)| old.graph.hulls() == new.graph.hulls());
                let mut coverage = earlier.map(|(_, coverage, _)| coverage.to_vec()).unwrap_or_default();
                coverage.iter_mut().for_each(|coverage| coverage.detours.clear());
                state.show(new.clone(), coverage, false);
            }
            state.errors = editor.failure().map(|report| report.diagnostics).unwrap_or_default();
            state.editing = Some(describe(&editor));
        });
        self.start_measuring();
        Some(result)
    }

    pub fn want_coverage(self: &Arc<Site>, is_wanted: bool) {
        self.update(|state| {
            if std::mem::replace(&mut state.wants_coverage, is_wanted) && !is_wanted {
                state.coverage_error = None;
                let shown = state.edited().map(|(snapshot, ..)| snapshot.clone());
                shown.into_iter().for_each(|snapshot| state.show(snapshot, Vec::new(), false));
            }
        });
        self.start_measuring();
    }

    /// Measures the floor on another thread, if it is wanted and out of date.
    fn start_measuring(self: &Arc<Site>) {
        let mut state = lock(&self.state);
        let Some((snapshot, _, false)) = state.edited().filter(|_| state.wants_coverage && !state.is_measuring) else {
            return;
        };
        let (site, snapshot) = (self.clone(), snapshot.clone());
        let measure = move || {
            let Some((_, measure)) = &site.editor else { return };
            let measured = in_background(|| measure(&snapshot.graph));
            site.update(|state| {
                state.is_measuring = false;
                if state.wants_coverage && state.edited().is_some_and(|(shown, ..)| Arc::ptr_eq(shown, &snapshot)) {
                    state.coverage_error = measured.as_ref().err().cloned();
                    state.show(snapshot, measured.unwrap_or_default(), true);
                }
            });
            site.start_measuring();
        };
        state.is_measuring = std::thread::Builder::new().spawn(measure).is_ok();
    }
}

fn served(generation: u64, keys: &Keys) -> Served<'static> {
    Served { generation, keys: keys.all().iter().map(|key| key.0).collect(), ..Served::default() }
}

impl Scene {
    /// It leaves out the level's triangles if they have the id `known_level`.
    pub fn pack(&self, known_level: Option<&str>) -> Vec<u8> {
        let (snapshot, coverage) = match &self.content {
            Content::Packed(bytes) => return bytes.clone(),
            Content::Edited { snapshot, coverage, .. } => (snapshot, coverage),
        };
        let describe = |Override { from, to, one_way, hulls, effect, site }: &Override| {
            let (kind, by, gate) = match *effect {
                Effect::Force { by, gate, .. } => ("force", Some(by.name()), gate),
                Effect::Forbid => ("forbid", None, None),
                Effect::Switch(gate) => ("switch", None, Some(gate)),
            };
            let source = self.graph.provenance.as_ref().map(|known| known.show(Origin::from(site)));
            json!({"kind": kind, "from": from, "to": to, "oneWay": one_way, "hulls": hulls, "by": by, "gate": gate, "source": source})
        };
        let overrides = snapshot.details.notes.overrides.iter().map(describe).collect();
        let entries = snapshot.entries().into_iter().map(|(list, text)| json!({"list": list, "text": text})).collect();
        let served = Served { known_level, overrides, entries, ..served(self.generation, &self.keys) };
        Dump::new(&self.graph).findings(snapshot.findings()).coverage(coverage).scene(&served)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Site").field("generation", &lock(&self.state).generation()).finish_non_exhaustive()
    }
}
