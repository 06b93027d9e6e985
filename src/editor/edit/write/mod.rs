//! Turns edits into changes to the text of the map's own files.
//!
//! A node in one of those files is changed where it is written. Any other node gets one entry in the main file's `patch`.

mod files;
mod nodes;
mod references;
mod rules;

use std::collections::HashMap;

pub(super) use files::OwnFile;
use files::{Address, Files};

use super::save::FileChange;
use super::{EditError, Key, MapEdit, Snapshot};
use crate::compiler::schema::Point;
use crate::runtime::graph::{Node, NodeId};

/// One of the mapper's nodes, as the edited files should give it.
pub(super) struct Expected {
    pub key: Key,
    pub name: Option<String>,
    pub at: Point,
    /// Its id before the step, if the step leaves it alone.
    pub same_as: Option<NodeId>,
}

/// A node that the step has changed so far.
struct Draft {
    /// `None` once it is deleted.
    node: Option<Node>,
    /// Its own item, or the last patch entry about it.
    address: Address,
}

struct Writer<'a> {
    snapshot: &'a Snapshot,
    files: Files<'a>,
    drafts: HashMap<NodeId, Draft>,
    added: Vec<Expected>,
    /// The names of nodes that the step has taken or set free, each with whether it is taken.
    names: HashMap<String, bool>,
    /// The gates that the step has declared.
    gates: Vec<String>,
}

/// Returns the changes to the files, and the mapper's nodes as they should then be.
pub(super) fn apply(snapshot: &Snapshot, edits: &[MapEdit]) -> Result<(Vec<FileChange>, Vec<Expected>), EditError> {
    let (own, (drafts, added, names, gates)) = (OwnFile::all(snapshot), Default::default());
    let mut writer = Writer { snapshot, files: Files::new(snapshot, &own), drafts, added, names, gates };
    edits.iter().try_for_each(|edit| writer.apply(edit))?;
    let kept = snapshot.graph.node_ids().take(snapshot.graph.own_node_count()).filter_map(|id| {
        let (node, same_as) = (writer.node(id).ok()?, Some(id).filter(|id| !writer.drafts.contains_key(id)));
        Some(Expected { key: snapshot.keys.of(id), name: node.name.clone(), at: node.at, same_as })
    });
    let mut expected = Vec::from_iter(kept);
    expected.append(&mut writer.added);
    Ok((writer.files.into_changes(), expected))
}

impl Writer<'_> {
    fn apply(&mut self, edit: &MapEdit) -> Result<(), EditError> {
        let id = |key: &Key| self.snapshot.keys.node(*key);
        match edit {
            MapEdit::Add { kind, fields } => self.add(*kind, fields),
            MapEdit::Set { node, fields } => self.set(id(node)?, fields),
            MapEdit::Copy { node, at, yaw } => self.copy(id(node)?, *at, *yaw),
            MapEdit::Delete { node } => self.delete(id(node)?),
            MapEdit::Merge { node, into } => self.merge(id(node)?, id(into)?),
            MapEdit::Force { pair, by } => self.force(pair, by.as_deref()),
            MapEdit::Forbid(pair) => self.forbid(pair),
            MapEdit::Switch { pair, name, open, locked } => self.switch(pair, name.as_deref(), *open, *locked),
            MapEdit::Unlink { from, to } => self.unlink([id(from)?, id(to)?]),
            MapEdit::Area(area) => self.add_area(area),
            MapEdit::Expect(expectation) => self.add_expectation(expectation),
            MapEdit::Intend { code, node, hulls } => self.add_intent(code, id(node)?, hulls.clone()),
            MapEdit::Remove { list, text } => self.remove_entry(*list, text),
        }
    }

    /// A node, with the changes so far.
    fn node(&self, id: NodeId) -> Result<&Node, EditError> {
        let node = self.drafts.get(&id).map_or(Some(&self.snapshot.graph.nodes[id]), |draft| draft.node.as_ref());
        node.ok_or_else(|| EditError(format!("the same step deletes {}", self.snapshot.graph.node_label(id))))
    }

    fn is_taken(&self, name: &str) -> bool {
        self.names.get(name).copied().unwrap_or_else(|| self.snapshot.graph.nodes.named(name).is_some())
    }

    fn take_name(&mut self, name: &str) -> Result<(), EditError> {
        if self.is_taken(name) {
            refuse!("another node is called `{name}`");
        }
        self.names.insert(name.to_owned(), true);
        Ok(())
    }

    /// The stem, with the lowest number from `first` on that makes a new name.
    fn free_name(&self, stem: &str, first: u32) -> String {
        (first..).map(|number| format!("{stem}{number}")).find(|name| !self.is_taken(name)).unwrap_or_default()
    }
}
