//! Finding a level's game on this machine, and a file in that game.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use wildmatch::WildMatch;

use super::gameinfo;
use super::vpk::{self, Package};
use crate::base::diagnostic::Diagnostic;
use crate::base::wording;
use crate::compiler::import::bytes::Malformed;
use crate::compiler::import::disk::is_package;
use crate::compiler::import::inputs::{exceeded, unreadable};
use crate::compiler::import::{Inputs, ignoring_case};
use crate::runtime::graph::Input;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    Folder(String),
    Package(String),
}

/// A game's file, and where it was found.
pub(crate) struct Found {
    pub bytes: Vec<u8>,
    /// The file on the disk, which may be a package.
    path: String,
    shown: String,
}

impl Found {
    /// The error for content that makes no sense.
    pub fn refusal(&self, why: &Malformed) -> Diagnostic {
        unreadable(&self.path, &self.shown, why)
    }
}

/// Nothing is looked at until a file is first sought.
pub(crate) struct GameSearch {
    /// Has a record of its own, since a graph file must not say where a machine keeps its games.
    disk: Inputs,
    /// The folders that the caller named, relative to the map's.
    given: Vec<String>,
    /// In the order to look in them, by the path of the level.
    places: HashMap<String, Rc<[Place]>>,
    /// `None` for one that is not there.
    packages: HashMap<String, Option<Package>>,
    games: BTreeSet<String>,
    absent_apps: BTreeSet<u32>,
}

impl GameSearch {
    /// For the build that reads through `inputs`.
    pub fn new(inputs: &Inputs, given: &[String]) -> GameSearch {
        let mut disk = Inputs::new(&inputs.folder);
        disk.meters = inputs.meters.clone();
        let (places, packages, games, absent_apps) = Default::default();
        GameSearch { disk, given: given.to_owned(), places, packages, games, absent_apps }
    }

    /// The first file of that name, which is in lower case, in the game of the map at `level`.
    pub fn find(&mut self, level: &str, name: &str) -> Result<Option<Found>, Diagnostic> {
        if !self.places.contains_key(level) {
            // A faulty gameinfo.txt is reported once.
            self.places.insert(level.to_owned(), Rc::default());
            let places = self.places_for(level)?;
            self.places.insert(level.to_owned(), places.into());
        }
        let places = self.places[level].clone();
        let found = places.iter().find_map(|place| match place {
            Place::Folder(folder) => self.loose_file(format!("{folder}/{name}")).transpose(),
            Place::Package(path) => self.packed_file(path, name).transpose(),
        });
        found.transpose()
    }

    /// Every file on this machine that was read or looked for.
    pub fn record(&self) -> &[Input] {
        &self.disk.record
    }

    /// Why this machine may lack a game's files that another has.
    pub fn shortfall(&self) -> Option<String> {
        if !self.places.is_empty() && self.games.is_empty() {
            return Some("no game was found: there is no gameinfo.txt above the map, or in the folder VPROJECT".into());
        }
        let (games, apps) = (wording::list(&self.games, 4), wording::list(&self.absent_apps, 4));
        let noun = if self.absent_apps.len() == 1 { "app" } else { "apps" };
        (!apps.is_empty())
            .then(|| format!("Steam has not installed the {noun} {apps}, which {games} takes content from"))
    }

    fn loose_file(&mut self, path: String) -> Result<Option<Found>, Diagnostic> {
        Ok(self.read(&path)?.map(|bytes| Found { bytes, shown: path.clone(), path }))
    }

    fn packed_file(&mut self, path: &str, name: &str) -> Result<Option<Found>, Diagnostic> {
        if !self.packages.contains_key(path) {
            let package = self.read(path)?.map(|directory| Package::parse(path, &directory)).transpose();
            self.packages.insert(path.to_owned(), package.map_err(|why| unreadable(path, path, &why))?);
        }
        let Some(package) = &self.packages[path] else { return Ok(None) };
        let shown = format!("{name} in {path}");
        let bytes = package.extract(name, &mut self.disk).map_err(|why| unreadable(path, &shown, &why))?;
        Ok(bytes.map(|bytes| Found { bytes, path: path.to_owned(), shown }))
    }

    /// A file that is there and may not be read is an error: to pass it over would give another file's shape.
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        match self.disk.binary(path) {
            Err(error) if exceeded(&error).is_some() || error.kind() == io::ErrorKind::PermissionDenied => {
                Err(unreadable(path, path, &error.into()))
            }
            read => Ok(read.ok().map(|file| file.bytes)),
        }
    }

    fn places_for(&mut self, level: &str) -> Result<Vec<Place>, Diagnostic> {
        let mut places = Vec::new();
        for folder in self.given.clone() {
            places.extend(self.listed_places(&folder)?);
            places.extend(self.folder_and_packages(&folder, "*"));
            self.games.insert(self.disk.folder.join(folder).display().to_string());
        }
        if let Some(folder) = self.game_of(level).map(|folder| folder.to_string_lossy().replace('\\', "/")) {
            places.extend(self.listed_places(&folder)?);
            places.push(Place::Folder(folder.clone()));
            self.games.insert(folder);
        }
        let mut seen = std::collections::HashSet::new();
        places.retain(|place| seen.insert(place.clone()));
        Ok(places)
    }

    /// The nearest game above the level, or above the map that imports it, or else the one that Valve's tools use.
    fn game_of(&self, level: &str) -> Option<PathBuf> {
        // A maps folder may be a link, so the path is tried both as it is written and as it resolves.
        let written = std::path::absolute(self.disk.folder.join(level)).ok();
        let written = written.filter(|path| path.components().all(|part| part != Component::ParentDir));
        let starts = written.into_iter().chain([self.disk.identity(level), self.disk.identity(".")]);
        let above = starts.flat_map(|start| Vec::from_iter(start.ancestors().map(Path::to_owned)));
        let project = std::env::var_os("VPROJECT").and_then(|folder| std::path::absolute(folder).ok());
        above.chain(project).find(|folder| ignoring_case(&folder.join(gameinfo::NAME)).is_file())
    }

    /// What the folder's `gameinfo.txt` lists, if it has one.
    fn listed_places(&mut self, folder: &str) -> Result<Vec<Place>, Diagnostic> {
        let path = format!("{folder}/{}", gameinfo::NAME);
        let source = match self.disk.source(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|error| unreadable(&path, &path, &error.into()))?,
        };
        let info = gameinfo::parse(&source, &self.disk.identity(folder))?;
        self.absent_apps.extend(info.absent_apps);
        // Engines that do not list their packages mount those in each folder. Any engine may mount pak01_dir.vpk.
        let unlisted = if info.search_paths.iter().any(is_package) { "pak??_dir.vpk" } else { "*" };
        let mut places = Vec::new();
        for path in Vec::from_iter(info.search_paths.iter().flat_map(|pattern| self.matching(pattern))) {
            if !is_package(&path) {
                places.extend(self.folder_and_packages(&path, unlisted));
            } else if !vpk::is_archive(&path) {
                let directory = format!("{}_dir.vpk", &path[..path.len() - ".vpk".len()]);
                places.extend([directory, path].map(Place::Package));
            }
        }
        Ok(places)
    }

    fn folder_and_packages(&mut self, folder: &str, pattern: &str) -> Vec<Place> {
        let packages = self.matching(&format!("{folder}/{pattern}")).into_iter();
        let packages = packages.filter(|path| is_package(path) && !vpk::is_archive(path)).map(Place::Package);
        std::iter::once(Place::Folder(folder.to_owned())).chain(packages).collect()
    }

    /// The folders and packages that fit a path whose last part may hold `*` or `?`.
    fn matching(&mut self, path: &str) -> Vec<String> {
        let Some((folder, pattern)) = path.rsplit_once('/').filter(|(_, last)| last.contains(['*', '?'])) else {
            return vec![path.to_owned()];
        };
        let pattern = WildMatch::new_case_insensitive(pattern);
        let names = self.disk.list(folder).into_iter().filter(|name| !name.starts_with('.') && pattern.matches(name));
        names.map(|name| format!("{folder}/{name}")).collect()
    }
}
