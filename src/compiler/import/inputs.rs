//! Reads and records a build's files. All reading goes through [`Inputs`], so that the record is complete.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::Meters;
use super::bytes::Malformed;
use super::disk::{LISTING, hash, read, read_part, resolve_case, with_unix_line_ends};
use super::props::{GameFile, GameSearch};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::{Source, decode};
use crate::runtime::graph::Input;

/// A game's file is recorded as the level's path, this separator, and the file's name. No path contains it.
const GAME_FILE_SEPARATOR: char = '\0';

#[derive(Default)]
pub(crate) struct Inputs {
    /// The folder of the map being compiled. Every path is relative to it.
    pub folder: PathBuf,
    /// `None` if no game's files are to be read.
    pub games: Option<Box<GameSearch>>,
    /// Every file that was read or looked for, with its hash.
    pub record: Vec<Input>,
    /// The time spent so far on reading and parsing maps and meshes.
    pub reading_time: Duration,
    pub meters: Rc<Meters>,
    /// Text files to take from here and not from the disk, by path.
    pub unsaved: HashMap<String, Vec<u8>>,
    sources: HashMap<String, Arc<Source>>,
    /// Text files that were not found.
    not_found: HashSet<String>,
    /// The index in `record` of each path's latest entry.
    indices: HashMap<String, u32>,
}

/// A file that is not text. Its `source` has no text, so diagnostics point at the whole file.
pub(crate) struct Binary {
    pub source: Arc<Source>,
    pub bytes: Vec<u8>,
}

impl Binary {
    pub fn error(&self, why: &Malformed) -> Diagnostic {
        unreadable(&self.source.path, &self.source.path, why)
    }
}

impl Source {
    /// `at` must be a slice of this source's text.
    pub(super) fn syntax_error(self: &Arc<Source>, at: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::Syntax, &self.site(at).span(), message)
    }
}

/// Returns the error for `what`, which is the file at `path` or a part of it.
pub(super) fn unreadable(path: &str, what: &str, why: &Malformed) -> Diagnostic {
    Diagnostic::error(why.code, &Span::line(&path.into(), 0), format!("cannot read {what}: {why}"))
}

/// Returns the diagnostic code for a file that could not be read.
pub(crate) fn error_code(error: &io::Error) -> Code {
    if exceeded(error).is_some() { Code::OverLimit } else { Code::MissingFile }
}

pub(super) fn exceeded(error: &io::Error) -> Option<Exceeded> {
    error.get_ref()?.downcast_ref().copied()
}

impl From<io::Error> for Malformed {
    fn from(error: io::Error) -> Malformed {
        exceeded(&error).map_or_else(|| Malformed::new(error.to_string()), Malformed::from)
    }
}

/// If the input is a game's file, returns the path of the level that needs it and its name in the game.
pub(crate) fn game_file_of(input: &Input) -> Option<(&str, &str)> {
    input.path.split_once(GAME_FILE_SEPARATOR)
}

/// Resolves `path`, which is written in the file at `referrer`, relative to that file's folder.
pub(crate) fn resolve_relative(referrer: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    match referrer.rsplit_once('/') {
        Some((folder, _)) if !Path::new(&path).is_absolute() => format!("{folder}/{path}"),
        _ => path,
    }
}

impl Inputs {
    pub fn new(folder: &Path) -> Inputs {
        Inputs { folder: folder.to_owned(), ..Inputs::default() }
    }

    /// Reads a text file and caches it. Every call counts against the byte limit, since the caller parses it again.
    pub fn source(&mut self, path: &str) -> io::Result<Arc<Source>> {
        if let Some(source) = self.sources.get(path) {
            self.meters.bytes.add(source.text.len()).map_err(io::Error::other)?;
            return Ok(source.clone());
        }
        if self.not_found.contains(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let (input, bytes) = self.read_and_record(path).inspect_err(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                self.not_found.insert(path.to_owned());
            }
        })?;
        let source = Source::new(path, input, decode(&bytes));
        self.sources.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    /// The text of a file that has been read.
    pub fn known_source(&self, path: &str) -> Option<Arc<Source>> {
        self.sources.get(path).cloned()
    }

    pub fn binary(&mut self, path: &str) -> io::Result<Binary> {
        self.read_and_record(path).map(|(input, bytes)| Binary { source: Source::without_text(path, input), bytes })
    }

    /// Finds a file in the game of the map at `level`. It records the file's hash but not its location.
    pub fn game_file(&mut self, level: &str, name: &str) -> Result<Option<GameFile>, Diagnostic> {
        let Some(games) = &mut self.games else { return Ok(None) };
        let found = games.find(level, name)?;
        let hash = found.as_ref().map(|found| blake3::hash(&found.bytes).into());
        self.add_to_record(Input { path: format!("{level}{GAME_FILE_SEPARATOR}{name}"), hash });
        Ok(found)
    }

    /// Returns the current hash of an earlier build's input, or `None` if it cannot be read.
    pub fn current_hash(&mut self, input: &Input) -> Option<[u8; 32]> {
        match game_file_of(input) {
            Some((level, name)) => Some(blake3::hash(&self.games.as_mut()?.find(level, name).ok()??.bytes).into()),
            None => hash(&self.folder.join(&input.path)),
        }
    }

    /// Records an earlier build's inputs without loading them, unless one has changed. Returns whether it did.
    pub fn record_if_unchanged(&mut self, earlier: &[Input]) -> bool {
        let is_unchanged = earlier.iter().all(|input| match (game_file_of(input), &mut self.games) {
            (Some((level, name)), Some(games)) => games.has_hash(level, name, input.hash),
            _ => hash(&self.folder.join(&input.path)) == input.hash,
        });
        earlier.iter().filter(|_| is_unchanged).for_each(|input| _ = self.add_to_record(input.clone()));
        is_unchanged
    }

    /// Explains why this machine may lack some of the game's files.
    pub fn missing_game_reason(&self) -> Option<String> {
        self.games.as_ref()?.missing_game_reason()
    }

    /// Lists every file on this machine that was read or looked for, with its hash.
    pub fn on_disk(&self) -> impl Iterator<Item = (PathBuf, Option<[u8; 32]>)> {
        let own = self.record.iter().filter(|input| game_file_of(input).is_none());
        let all = own.chain(self.games.iter().flat_map(|games| games.record()));
        all.map(|input| (resolve_case(&self.folder.join(&input.path)), input.hash))
    }

    /// Returns the names of the packages and subfolders in a folder, sorted without regard to case.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.read_and_record(&format!("{folder}/{LISTING}")).map(|(_, names)| names).unwrap_or_default();
        String::from_utf8_lossy(&names).lines().map(str::to_owned).collect()
    }

    /// These bytes are not hashed. The caller must verify them against the checksum in the package's directory.
    pub fn read_package_range(&mut self, path: &str, start: u64, length: u64) -> io::Result<Vec<u8>> {
        if !self.indices.contains_key(path) {
            self.read_and_record(path)?;
        }
        let bytes = read_part(&self.folder.join(path), start, length)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(io::Error::other("it is cut short")) }
    }

    /// Returns a file's index in the record, and its bytes. A missing file is recorded too, so creating it rebuilds.
    fn read_and_record(&mut self, path: &str) -> io::Result<(u32, Vec<u8>)> {
        limits::FILES.check(self.record.len() + 1).map_err(io::Error::other)?;
        let unsaved = self.unsaved.get(path).map(|bytes| Ok(with_unix_line_ends(bytes.clone())));
        let bytes = unsaved.unwrap_or_else(|| read(&self.folder.join(path)));
        let input = Input { path: path.to_owned(), hash: bytes.as_ref().ok().map(|bytes| blake3::hash(bytes).into()) };
        let (index, bytes) = (self.add_to_record(input), bytes?);
        self.meters.bytes.add(bytes.len()).map_err(io::Error::other)?;
        Ok((index, bytes))
    }

    /// Looks up the file's hash in a cache. On a hit, it records the file as an input without loading it.
    pub fn cached<T>(&mut self, path: &str, lookup: impl FnOnce([u8; 32]) -> Option<T>) -> Option<T> {
        let hash = hash(&self.folder.join(path))?;
        let cached = lookup(hash)?;
        self.add_to_record(Input { path: path.to_owned(), hash: Some(hash) });
        Some(cached)
    }

    fn add_to_record(&mut self, input: Input) -> u32 {
        if let Some(&index) = self.indices.get(&input.path).filter(|&&index| self.record[index as usize] == input) {
            return index;
        }
        let index = self.record.len() as u32;
        self.indices.insert(input.path.clone(), index);
        self.record.push(input);
        index
    }

    /// Returns the canonical path, which is equal for every spelling of one file's path.
    pub fn canonical_path(&self, path: &str) -> PathBuf {
        let path = resolve_case(&self.folder.join(path));
        dunce::canonicalize(&path).unwrap_or(path)
    }
}
