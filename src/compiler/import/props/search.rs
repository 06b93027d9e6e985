//! Finds a level's game on this machine, and files in that game.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use wildmatch::WildMatch;

use super::gameinfo;
use super::vpk::{self, Package};
use crate::base::diagnostic::Diagnostic;
use crate::base::wording;
use crate::compiler::import::disk::is_package;
use crate::compiler::import::inputs::{exceeded, unreadable};
use crate::compiler::import::{Inputs, resolve_case};
use crate::runtime::graph::Input;

#[derive(Clone, PartialEq, Eq, Hash)]
enum SearchPath {
    Folder(String),
    Package(String),
}

/// A game's file, and where it was found.
pub(crate) struct GameFile {
    pub bytes: Vec<u8>,
    /// The file on the disk, which may be a package.
    pub path: String,
    /// The file's name in messages.
    pub label: String,
}

/// Searches lazily: the disk is not read until the first call to [`GameSearch::find`].
#[derive(Default)]
pub(crate) struct GameSearch {
    /// These inputs are recorded separately, since a graph file must not reveal where a machine keeps its games.
    disk: Inputs,
    /// The folders that the caller named, relative to the map's.
    given: Vec<String>,
    /// The search order for each level, by the level's path.
    paths: HashMap<String, Rc<[SearchPath]>>,
    /// `None` for a package that does not exist.
    packages: HashMap<String, Option<Package>>,
    games: BTreeSet<String>,
    absent_apps: BTreeSet<u32>,
}

impl GameSearch {
    pub fn new(inputs: &Inputs, given: &[String]) -> GameSearch {
        let mut disk = Inputs::new(&inputs.folder);
        disk.meters = inputs.meters.clone();
        GameSearch { disk, given: given.to_owned(), ..GameSearch::default() }
    }

    /// Returns the first file called `name`, which must be in lower case, in the game of the map at `level`.
    pub fn find(&mut self, level: &str, name: &str) -> Result<Option<GameFile>, Diagnostic> {
        if !self.paths.contains_key(level) {
            // The empty entry stays if this fails, so a faulty gameinfo.txt is reported only once.
            self.paths.insert(level.to_owned(), Rc::default());
            let paths = self.search_paths_for(level)?;
            self.paths.insert(level.to_owned(), paths.into());
        }
        let paths = self.paths[level].clone();
        let found = paths.iter().find_map(|place| match place {
            SearchPath::Folder(folder) => self.loose_file(format!("{folder}/{name}")).transpose(),
            SearchPath::Package(path) => self.packed_file(path, name).transpose(),
        });
        found.transpose()
    }

    /// Whether a file still has this hash. A fault counts as a change, and the next search reports it.
    pub fn has_hash(&mut self, level: &str, name: &str, hash: Option<[u8; 32]>) -> bool {
        let found = self.find(level, name).inspect_err(|_| _ = self.paths.remove(level));
        found.is_ok_and(|found| found.map(|found| blake3::hash(&found.bytes).into()) == hash)
    }

    /// Returns every file on this machine that was read or looked for.
    pub fn record(&self) -> &[Input] {
        &self.disk.record
    }

    /// Explains why this machine may lack some of the game's files.
    pub fn missing_game_reason(&self) -> Option<String> {
        if !self.paths.is_empty() && self.games.is_empty() {
            return Some("no game was found: there is no gameinfo.txt above the map, or in the folder VPROJECT".into());
        }
        let (games, apps) = (wording::list(&self.games, 4), wording::list(&self.absent_apps, 4));
        let noun = if self.absent_apps.len() == 1 { "app" } else { "apps" };
        (!apps.is_empty())
            .then(|| format!("Steam has not installed the {noun} {apps}, which {games} takes content from"))
    }

    fn loose_file(&mut self, path: String) -> Result<Option<GameFile>, Diagnostic> {
        Ok(self.read(&path)?.map(|bytes| GameFile { bytes, label: path.clone(), path }))
    }

    fn packed_file(&mut self, path: &str, name: &str) -> Result<Option<GameFile>, Diagnostic> {
        if !self.packages.contains_key(path) {
            let package = self.read(path)?.map(|directory| Package::parse(path, &directory)).transpose();
            self.packages.insert(path.to_owned(), package.map_err(|why| unreadable(path, path, &why))?);
        }
        let Some(package) = &self.packages[path] else { return Ok(None) };
        let label = format!("{name} in {path}");
        let bytes = package.extract(name, &mut self.disk).map_err(|why| unreadable(path, &label, &why))?;
        Ok(bytes.map(|bytes| GameFile { bytes, path: path.to_owned(), label }))
    }

    /// A file that exists but cannot be read is an error, because skipping it could select a different file's shape.
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        match self.disk.binary(path) {
            Err(error) if exceeded(&error).is_some() || error.kind() == io::ErrorKind::PermissionDenied => {
                Err(unreadable(path, path, &error.into()))
            }
            read => Ok(read.ok().map(|file| file.bytes)),
        }
    }

    fn search_paths_for(&mut self, level: &str) -> Result<Vec<SearchPath>, Diagnostic> {
        let mut paths = Vec::new();
        for folder in self.given.clone() {
            paths.extend(self.gameinfo_paths(&folder)?);
            paths.extend(self.folder_and_packages(&folder, "*"));
            self.games.insert(self.disk.folder.join(folder).display().to_string());
        }
        if let Some(folder) = self.game_of(level).map(|folder| folder.to_string_lossy().replace('\\', "/")) {
            paths.extend(self.gameinfo_paths(&folder)?);
            paths.push(SearchPath::Folder(folder.clone()));
            self.games.insert(folder);
        }
        let mut seen = HashSet::new();
        paths.retain(|place| seen.insert(place.clone()));
        Ok(paths)
    }

    /// Returns the nearest game folder above the level, or above the main map, or else the one in `VPROJECT`.
    fn game_of(&self, level: &str) -> Option<PathBuf> {
        // A maps folder may be a link, so the path is tried both as it is written and as it resolves.
        let written = std::path::absolute(self.disk.folder.join(level)).ok();
        let written = written.filter(|path| path.components().all(|part| part != Component::ParentDir));
        let starts = written.into_iter().chain([self.disk.canonical_path(level), self.disk.canonical_path(".")]);
        let above = starts.flat_map(|start| Vec::from_iter(start.ancestors().map(Path::to_owned)));
        let project = std::env::var_os("VPROJECT").and_then(|folder| std::path::absolute(folder).ok());
        above.chain(project).find(|folder| resolve_case(&folder.join(gameinfo::NAME)).is_file())
    }

    /// Returns the search paths in the folder's `gameinfo.txt`, if it has one.
    fn gameinfo_paths(&mut self, folder: &str) -> Result<Vec<SearchPath>, Diagnostic> {
        let path = format!("{folder}/{}", gameinfo::NAME);
        let source = match self.disk.source(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|error| unreadable(&path, &path, &error.into()))?,
        };
        let info = gameinfo::parse(&source, &self.disk.canonical_path(folder))?;
        self.absent_apps.extend(info.absent_apps);
        // Engines that do not list their packages mount those in each folder. Any engine may mount pak01_dir.vpk.
        let unlisted = if info.search_paths.iter().any(is_package) { "pak??_dir.vpk" } else { "*" };
        let mut paths = Vec::new();
        for path in Vec::from_iter(info.search_paths.iter().flat_map(|pattern| self.expand_glob(pattern))) {
            if !is_package(&path) {
                paths.extend(self.folder_and_packages(&path, unlisted));
            } else if !vpk::is_archive(&path) {
                let directory = format!("{}_dir.vpk", &path[..path.len() - ".vpk".len()]);
                paths.extend([directory, path].map(SearchPath::Package));
            }
        }
        Ok(paths)
    }

    fn folder_and_packages(&mut self, folder: &str, pattern: &str) -> Vec<SearchPath> {
        let packages = self.expand_glob(&format!("{folder}/{pattern}")).into_iter();
        let packages = packages.filter(|path| is_package(path) && !vpk::is_archive(path)).map(SearchPath::Package);
        std::iter::once(SearchPath::Folder(folder.to_owned())).chain(packages).collect()
    }

    /// Expands a path whose last part may contain `*` or `?` to the matching folders and packages.
    fn expand_glob(&mut self, path: &str) -> Vec<String> {
        let Some((folder, pattern)) = path.rsplit_once('/').filter(|(_, last)| last.contains(['*', '?'])) else {
            return vec![path.to_owned()];
        };
        let pattern = WildMatch::new_case_insensitive(pattern);
        let names = self.disk.list(folder).into_iter().filter(|name| !name.starts_with('.') && pattern.matches(name));
        names.map(|name| format!("{folder}/{name}")).collect()
    }
}
