//! The steps of undo and redo. Each is a change of text, so it can be repeated on a file that was saved meanwhile.

use super::keys::Keys;
use super::save::{self, FileChange};
use super::write::OwnFile;
use super::{EditError, Key, Snapshot, merge, new_patch};
use crate::runtime::graph::Input;

/// The oldest steps are forgotten when the history holds more bytes than this.
const MAX_BYTES: usize = 256 << 20;

pub(super) struct Step {
    pub label: String,
    changes: Vec<FileChange>,
    /// Before it and after it.
    states: [State; 2],
    /// The patch as it was before its first edit, if this step created it.
    new_patch: Option<Vec<u8>>,
}

/// The keys of the mapper's nodes, for one content of the files.
struct State {
    inputs: blake3::Hash,
    keys: Vec<Key>,
}

fn hash_of_inputs(snapshot: &Snapshot) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for Input { hash, .. } in snapshot.graph.provenance.iter().flat_map(|known| &known.inputs) {
        hasher.update(&hash.unwrap_or_default());
    }
    hasher.finalize()
}

impl Step {
    pub fn new(label: String, before: &Snapshot, after: &Snapshot) -> Step {
        let state = |snapshot: &Snapshot| State {
            inputs: hash_of_inputs(snapshot),
            keys: snapshot.keys()[..snapshot.graph.own_node_count()].to_vec(),
        };
        let new_patch = (!before.main.exists).then(|| new_patch(before.map.path(), &before.graph).into_bytes());
        Step { label, changes: after.unsaved.clone(), states: [before, after].map(state), new_patch }
    }

    /// The map with this step taken back, or taken again. It is not saved.
    pub fn retrace(&self, now: &Snapshot, is_undo: bool) -> Result<Snapshot, EditError> {
        let (own, mut changes) = (OwnFile::all(now), Vec::new());
        for FileChange { path, before, after } in &self.changes {
            if own.iter().all(|file| file.path != *path) {
                refuse!("{path} is no longer one of the map's own files");
            }
            let on_disk = save::read(&save::locate(now.map.folder(), path))?;
            let [base, wanted] = if is_undo { [after, before] } else { [before, after] };
            let empty = self.new_patch.as_deref().unwrap_or_default();
            let [base, wanted, theirs] = [base, wanted, &on_disk].map(|bytes| bytes.as_deref().unwrap_or(empty));
            let Some(merged) = merge::merge(base, wanted, theirs) else {
                refuse!("another program has changed the same lines of {path}");
            };
            let after = Some(merged).filter(|merged| !is_undo || merged != empty);
            changes.extend((after != on_disk).then(|| FileChange { path: path.clone(), before: on_disk, after }));
        }
        let (mut after, state) = (now.with_changes(changes)?, &self.states[usize::from(!is_undo)]);
        let known = if state.inputs == hash_of_inputs(&after) { &state.keys[..] } else { &[] };
        after.keys = Keys::new(&after.graph, known, Some((&now.graph, &now.keys)));
        Ok(after)
    }

    fn size(&self) -> usize {
        let texts = self.changes.iter().flat_map(|change| [&change.before, &change.after]).flatten();
        texts.map(Vec::len).chain(self.states.iter().map(|state| size_of_val(&state.keys[..]))).sum()
    }
}

pub(super) fn push(steps: &mut Vec<Step>, step: Step) {
    steps.push(step);
    while steps.len() > 1 && steps.iter().map(Step::size).sum::<usize>() > MAX_BYTES {
        steps.remove(0);
    }
}
