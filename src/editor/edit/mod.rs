//! Edits a map's RON files, with undo.
//!
//! A step is first made in the text (`write`), and compiled in memory (`snapshot`). Only then is it saved (`save`).
//! `preview` and `fix` work on a snapshot, and change nothing.

/// Returns an [`EditError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err(EditError(format!($($message)*)))
    };
}

mod effects;
mod fix;
mod history;
mod keys;
mod merge;
mod place;
mod preview;
mod request;
mod save;
mod side_file;
mod snapshot;
mod write;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

pub use fix::{Fix, FixKind, Repair};
pub use keys::Key;
pub(crate) use keys::Keys;
pub use preview::{PlacedNode, Preview, PreviewLink, PreviewNode, Problem};
pub use request::{End, EntryList, HintFields, MapEdit, NewArea, NewExpectation, NodeFields, Pair};
pub use side_file::new_patch;
pub use snapshot::{MainFile, Snapshot};

use crate::base::diagnostic::Diagnostic;
use crate::build::{Compiler, EditedMap, Report};
use crate::runtime::graph::UnknownName;
use effects::Effects;
use history::Step;

/// Why nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(pub(crate) String);

impl From<std::io::Error> for EditError {
    fn from(error: std::io::Error) -> EditError {
        EditError(error.to_string())
    }
}

impl From<UnknownName> for EditError {
    fn from(error: UnknownName) -> EditError {
        EditError(error.to_string())
    }
}

/// What a saved step did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    pub label: String,
    /// The nodes that it added or, if there are none, those that it changed.
    pub selected: Vec<Key>,
    /// The files that were written or removed.
    pub files: Vec<String>,
    /// Says which file to compile, if that has changed.
    pub notice: Option<String>,
    /// The findings that it caused.
    pub broke: Vec<Diagnostic>,
    /// How many findings it ended.
    pub mended: usize,
}

/// A map that is open for editing. The files on disk are its only state, besides the history.
pub struct Editor {
    map: Arc<EditedMap>,
    /// The latest state that compiled.
    snapshot: Option<Arc<Snapshot>>,
    /// The report on the files as they are now, if they do not compile.
    failure: Option<Box<Report>>,
    /// How many builds another program's saves have caused.
    reloads: u64,
    done: Vec<Step>,
    undone: Vec<Step>,
}

impl Editor {
    /// Edits the compiler's map, with its settings. Nothing is read yet.
    pub fn new(compiler: Compiler<'_>) -> Editor {
        let map = EditedMap::new(compiler).into();
        Editor { map, snapshot: None, failure: None, reloads: 0, done: Vec::new(), undone: Vec::new() }
    }

    /// Compiles the map, unless its files are as they were. The callback gets the share of the linking that is done.
    pub fn refresh(&mut self, progress: &(dyn Fn(f32) + Sync)) {
        let report = self.failure.as_deref().or(self.snapshot.as_ref().map(|snapshot| &snapshot.report));
        if report.is_some_and(|report| !report.is_stale()) {
            return;
        }
        self.reloads += u64::from(report.is_some());
        match Snapshot::build(&self.map, MainFile::find(self.map.path()), Vec::new(), progress) {
            Ok(mut new) => {
                new.keys = Keys::new(&new.graph, &[], self.snapshot.as_ref().map(|old| (&*old.graph, &old.keys)));
                (self.snapshot, self.failure) = (Some(new.into()), None);
            }
            Err(report) => self.failure = Some(report),
        }
    }

    /// The latest state that compiled.
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.snapshot.as_ref()
    }

    /// The report of the latest build, if it gave no graph.
    pub fn failure(&self) -> Option<Report> {
        self.failure.as_ref().map(|report| report.with_graph(None))
    }

    /// The file that takes the edits.
    pub fn main_file(&self) -> MainFile {
        let current = self.snapshot.as_ref().filter(|_| self.failure.is_none());
        current.map_or_else(|| MainFile::find(self.map.path()), |snapshot| snapshot.main.clone())
    }

    /// The file that is compiled: the main file, or the level while it has no patch.
    pub fn root(&self) -> PathBuf {
        self.main_file().root(&self.map).to_owned()
    }

    /// How many times the map has been compiled again because another program saved one of its files.
    pub fn reloads(&self) -> u64 {
        self.reloads
    }

    /// The labels of the steps that undo and redo would take.
    pub fn next_steps(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|steps| steps.last().map(|step| &*step.label))
    }

    /// The state of the files on disk.
    pub fn current(&mut self) -> Result<Arc<Snapshot>, EditError> {
        self.refresh(&|_| {});
        match &self.failure {
            Some(report) => Err(EditError::of_build("the map has an error to mend first", report)),
            None => Ok(self.snapshot.clone().expect("a build gives a snapshot or a failure")),
        }
    }

    /// Makes the edits and saves them, as one step.
    pub fn apply(&mut self, edits: &[MapEdit], label: Option<&str>) -> Result<Outcome, EditError> {
        let (before, label) = (self.current()?, label.map_or_else(|| request::label(edits), str::to_owned));
        match before.edited(edits)? {
            Some(after) => self.record(&before, after, label),
            None => Ok(Outcome { label, ..Outcome::default() }),
        }
    }

    /// Saves the fixes as one step.
    pub fn apply_repair(&mut self, repair: Repair) -> Result<Outcome, EditError> {
        let label = format!("make {} fixes", repair.labels.len());
        match repair.after {
            Some(after) => self.record(&repair.before, after, label),
            None => Ok(Outcome { label, ..Outcome::default() }),
        }
    }

    pub fn undo(&mut self) -> Result<Outcome, EditError> {
        self.retrace(true)
    }

    pub fn redo(&mut self) -> Result<Outcome, EditError> {
        self.retrace(false)
    }

    fn record(&mut self, before: &Snapshot, after: Snapshot, label: String) -> Result<Outcome, EditError> {
        let step = Step::new(label.clone(), before, &after);
        let outcome = self.save(before, after, label)?;
        history::push(&mut self.done, step);
        self.undone.clear();
        Ok(outcome)
    }

    fn retrace(&mut self, is_undo: bool) -> Result<Outcome, EditError> {
        let (before, verb) = (self.current()?, if is_undo { "undo" } else { "redo" });
        let steps = if is_undo { &mut self.done } else { &mut self.undone };
        let Some(step) = steps.last() else { refuse!("there is nothing to {verb}") };
        let label = step.label.clone();
        // A step that can no longer be taken is dropped, or it would block all the steps behind it.
        let after = step.retrace(&before, is_undo).map_err(|why| {
            steps.pop();
            EditError(format!("cannot {verb} \"{label}\", and will skip it: {why}"))
        })?;
        let outcome = self.save(&before, after, label)?;
        let [from, to] = if is_undo { [&mut self.done, &mut self.undone] } else { [&mut self.undone, &mut self.done] };
        to.extend(from.pop());
        Ok(outcome)
    }

    fn save(&mut self, before: &Snapshot, mut after: Snapshot, label: String) -> Result<Outcome, EditError> {
        let files = save::save(self.map.folder(), &std::mem::take(&mut after.unsaved))?;
        let own = || after.graph.node_ids().take(after.graph.own_node_count()).map(|id| (id, after.keys.of(id)));
        let mut selected = Vec::from_iter(own().map(|(_, key)| key).filter(|&key| before.keys.find(key).is_none()));
        if selected.is_empty() {
            let has_changed = |&(id, key): &(_, Key)| {
                before.keys.find(key).is_some_and(|old| before.graph.nodes[old] != after.graph.nodes[id])
            };
            selected.extend(own().filter(has_changed).map(|(_, key)| key));
        }
        let (patch, level) = (after.main.path.display(), self.map.path().display());
        let notice = match (before.main.exists, after.main.exists) {
            (false, true) => Some(format!("edits are saved in {patch}: compile that file in place of {level}")),
            (true, false) => Some(format!("{patch} held nothing else, and was removed")),
            _ => None,
        };
        let Effects { broke, mended } = Effects::between(before, &after);
        let files = files.iter().map(|file: &PathBuf| file.display().to_string()).collect();
        (self.snapshot, self.failure) = (Some(after.into()), None);
        Ok(Outcome { label, selected, files, notice, broke, mended })
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Editor").field("map", &self.map.path()).finish_non_exhaustive()
    }
}
