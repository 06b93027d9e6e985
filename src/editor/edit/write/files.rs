//! Decides which of a map's files may be edited, and holds their text while a step is made.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::compiler::import::with_unix_line_ends;
use crate::compiler::map::{PlacedFile, Placement};
use crate::compiler::schema::{Document, Group, Layout, Point, Source, SourceRange};
use crate::editor::edit::save::{self, FileChange};
use crate::editor::edit::{EditError, Snapshot, new_patch, side_file};

/// The index of the main file among the map's own.
pub(super) const MAIN: usize = 0;

/// The main file, or a RON file that is imported once, outside every prefab, from the map's folder or one inside it.
/// A change to any other file could change other nodes or other maps.
pub(in crate::editor::edit) struct OwnFile {
    pub path: String,
    pub(super) placement: Placement,
    /// `None` for a patch that does not exist yet.
    source: Option<Arc<Source>>,
    /// The paths of the files that it imports, directly or not.
    pub(super) imports: HashSet<String>,
}

impl OwnFile {
    pub fn all(snapshot: &Snapshot) -> Vec<OwnFile> {
        let files = &snapshot.details.notes.files;
        let paths = |files: &[PlacedFile]| files.iter().map(|file| file.path.clone()).collect();
        if !snapshot.main.exists {
            let (path, placement) = (side_file::file_name(&snapshot.main.path), snapshot.graph.level.header.frame);
            return vec![OwnFile { path, placement: Placement::root(placement), source: None, imports: paths(files) }];
        }
        let real =
            |path: &str| dunce::canonicalize(save::locate(&Path::new(".").join(snapshot.map.folder()), path)).ok();
        let (folder, real) = (real(""), Vec::from_iter(files.iter().map(|file| real(&file.path))));
        let mut uses = HashMap::<_, usize>::new();
        real.iter().for_each(|path| *uses.entry(path).or_default() += 1);
        let own = |(id, file): (usize, &PlacedFile)| {
            let (source, placement) = file.ron.clone()?;
            let is_inside =
                real[id].as_ref().zip(folder.as_ref()).is_some_and(|(path, folder)| path.starts_with(folder));
            let (path, source) = (file.path.clone(), Some(source));
            (id == MAIN || is_inside && uses[&real[id]] == 1 && placement.takes_nodes).then(|| OwnFile {
                path,
                placement,
                source,
                imports: paths(&files[file.imports.clone()]),
            })
        };
        files.iter().enumerate().filter_map(own).collect()
    }

    /// Rounds a length in this file's units to about a hundredth of an inch in the map.
    pub(super) fn round(&self, length: f32) -> f32 {
        let step = f64::from(self.placement.map_inches(0.01) / self.placement.length(1.0));
        let scale = 10_f64.powi((-libm::log10(step) - 0.01).ceil() as i32);
        ((f64::from(length) * scale).round() / scale + 0.0) as f32
    }

    /// A position in the map, as this file writes it.
    pub(super) fn point(&self, at: Point) -> Point {
        self.placement.own_point(at).map(|axis| self.round(axis))
    }

    /// A yaw in the map, as this file writes it.
    pub(super) fn yaw(&self, yaw: f32) -> f32 {
        ((f64::from(yaw - self.placement.yaw) * 100.0).round().rem_euclid(36_000.0) / 100.0 + 0.0) as f32
    }
}

/// Where an item is written.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// An index into [`Files::own`].
    pub file: usize,
    pub list: &'static str,
    pub id: usize,
}

struct OpenFile {
    /// `None` for a patch that does not exist yet.
    on_disk: Option<Vec<u8>>,
    bytes: Vec<u8>,
    document: Document,
    /// The text as the compiler saw it. A site's offset refers to this.
    compiled: Document,
}

pub(super) struct Files<'a> {
    snapshot: &'a Snapshot,
    pub own: &'a [OwnFile],
    open: BTreeMap<usize, OpenFile>,
}

impl<'a> Files<'a> {
    pub fn new(snapshot: &'a Snapshot, own: &'a [OwnFile]) -> Files<'a> {
        Files { snapshot, own, open: BTreeMap::new() }
    }

    fn open(&mut self, file: usize) -> Result<&mut OpenFile, EditError> {
        let (snapshot, OwnFile { path, source, .. }) = (self.snapshot, &self.own[file]);
        if let Entry::Vacant(entry) = self.open.entry(file) {
            let full_path = save::locate(snapshot.map.folder(), path);
            let unsaved = snapshot.unsaved.iter().find(|change| change.path == *path);
            let on_disk = unsaved.map_or_else(|| save::read(&full_path), |change| Ok(change.after.clone()))?;
            let hash = |source: &Arc<Source>| snapshot.graph.provenance.as_ref()?.inputs[source.input as usize].hash;
            let now = on_disk.clone().map(|bytes| blake3::hash(&with_unix_line_ends(bytes)).into());
            if now != source.as_ref().and_then(hash) {
                return Err(save::changed_meanwhile(&full_path));
            }
            let bytes = on_disk.clone().unwrap_or_else(|| new_patch(snapshot.map.path(), &snapshot.graph).into());
            let read = |bytes| Document::read(bytes).map_err(|why| EditError(format!("cannot edit {path}: {why}")));
            let (document, compiled) = (read(&bytes)?, read(source.as_ref().map_or(&bytes, |it| it.text.as_bytes()))?);
            entry.insert(OpenFile { on_disk, bytes, document, compiled });
        }
        Ok(self.open.get_mut(&file).expect("it is open now"))
    }

    pub fn list(&mut self, file: usize, name: &'static str) -> Result<(&mut Group, &Layout), EditError> {
        self.open(file)?.document.list(name).map_err(EditError)
    }

    /// Adds an item to one of the main file's lists.
    pub fn push(&mut self, list: &'static str, item: impl ToString) -> Result<Address, EditError> {
        Ok(Address { file: MAIN, list, id: self.open(MAIN)?.document.push(list, item, "").map_err(EditError)? })
    }

    pub fn index_of(&self, site: &SourceRange) -> Option<usize> {
        self.own.iter().position(|file| *file.path == *site.source.path)
    }

    /// Finds a compiled item in one of the `lists`. `None` if it is not in one of the map's own files.
    pub fn find(&mut self, site: &SourceRange, lists: &[&'static str]) -> Result<Option<Address>, EditError> {
        let Some(file) = self.index_of(site) else { return Ok(None) };
        let compiled = &mut self.open(file)?.compiled;
        Ok(lists.iter().find_map(|&list| Some(Address { file, list, id: compiled.id_at(list, site.offset())? })))
    }

    /// Lets `change` alter an item, and removes the item if it returns false. An item that is gone stays so.
    pub fn change(
        &mut self,
        Address { file, list, id }: Address,
        change: impl FnOnce(&mut Group, &Layout) -> Result<bool, EditError>,
    ) -> Result<(), EditError> {
        let (list, layout) = self.list(file, list)?;
        let Ok(index) = list.entries.binary_search_by_key(&id, |entry| entry.id) else { return Ok(()) };
        let Some(mut item) = Group::read(&list.entries[index].value, list.indent_of_line(index)) else { return Ok(()) };
        match change(&mut item, layout)? {
            true => list.entries[index].value = item.to_string(),
            false => list.remove(index),
        }
        Ok(())
    }

    /// Calls [`Files::change`] on each item of a list.
    pub fn change_all(
        &mut self,
        file: usize,
        list: &'static str,
        mut change: impl FnMut(&mut Group, &Layout) -> Result<bool, EditError>,
    ) -> Result<(), EditError> {
        let ids = Vec::from_iter(self.list(file, list)?.0.entries.iter().map(|entry| entry.id));
        ids.into_iter().try_for_each(|id| self.change(Address { file, list, id }, &mut change))
    }

    pub fn into_changes(self) -> Vec<FileChange> {
        let change = |(file, OpenFile { on_disk, bytes, document, .. }): (usize, OpenFile)| {
            let after = Some(document.into_bytes()).filter(|after| *after != bytes)?;
            Some(FileChange { path: self.own[file].path.clone(), before: on_disk, after: Some(after) })
        };
        self.open.into_iter().filter_map(change).collect()
    }
}
