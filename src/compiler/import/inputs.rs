//! The one door through which a build reads files, so that the record of its inputs is complete.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::Meters;
use super::bytes::Malformed;
use super::disk::{LISTING, hash, ignoring_case, read, read_part};
use super::props::{Found, GameSearch};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::{Source, decode};
use crate::runtime::graph::Input;

/// A game's file is recorded as the level that sought it, this, and its name in the game. No path holds this character.
const IN_GAME_OF: char = '\0';

pub(crate) struct Inputs {
    /// The folder of the map being compiled. Every path is relative to it.
    pub folder: PathBuf,
    /// `None` if no game's files are to be read.
    pub games: Option<Box<GameSearch>>,
    pub record: Vec<Input>,
    /// Spent so far on reading and parsing maps and meshes.
    pub reading_time: Duration,
    pub meters: Rc<Meters>,
    read: HashMap<String, Arc<Source>>,
    /// Text files that were sought in vain.
    absent: HashSet<String>,
    /// Each path's latest place in the record.
    places: HashMap<String, u32>,
}

/// A file that is not text. Its source is empty, and its sites stand for the whole of it.
pub(crate) struct Binary {
    pub source: Arc<Source>,
    pub bytes: Vec<u8>,
}

impl Binary {
    /// The error for a file whose content makes no sense.
    pub fn refusal(&self, why: &Malformed) -> Diagnostic {
        unreadable(&self.source.path, &self.source.path, why)
    }
}

/// The error for `what`, which is the file at `path` or a part of it.
pub(super) fn unreadable(path: &str, what: &str, why: &Malformed) -> Diagnostic {
    Diagnostic::error(why.code, &Span::line(&path.into(), 0), format!("cannot read {what}: {why}"))
}

/// The code for a file that could not be read.
pub(crate) fn code_of(error: &io::Error) -> Code {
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

/// For a game's file: the path of the level that sought it, and its name in the game.
pub(crate) fn game_file_of(input: &Input) -> Option<(&str, &str)> {
    input.path.split_once(IN_GAME_OF)
}

/// The path of `named`, which the file at `naming` refers to.
pub(crate) fn beside(naming: &str, named: &str) -> String {
    let named = named.replace('\\', "/");
    match naming.rsplit_once('/') {
        Some((folder, _)) if !Path::new(&named).is_absolute() => format!("{folder}/{named}"),
        _ => named,
    }
}

impl Inputs {
    pub fn new(folder: &Path) -> Inputs {
        Inputs {
            folder: folder.to_owned(),
            games: None,
            record: Vec::new(),
            reading_time: Duration::ZERO,
            meters: Rc::default(),
            read: HashMap::new(),
            absent: HashSet::new(),
            places: HashMap::new(),
        }
    }

    /// Reads a text file, once. Each use counts against the limit on reading, since each parses it again.
    pub fn source(&mut self, path: &str) -> io::Result<Arc<Source>> {
        if let Some(source) = self.read.get(path) {
            self.meters.bytes.add(source.text.len()).map_err(io::Error::other)?;
            return Ok(source.clone());
        }
        if self.absent.contains(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let (input, bytes) = self.recorded(path).inspect_err(|error| {
            self.absent.extend((error.kind() == io::ErrorKind::NotFound).then(|| path.to_owned()));
        })?;
        let source = Source::new(path, input, decode(&bytes));
        self.read.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    pub fn binary(&mut self, path: &str) -> io::Result<Binary> {
        self.recorded(path).map(|(input, bytes)| Binary { source: Source::without_text(path, input), bytes })
    }

    /// A file of the game that the map at `level` belongs to. The record has its content, and not where it was.
    pub fn game_file(&mut self, level: &str, name: &str) -> Result<Option<Found>, Diagnostic> {
        let Some(games) = &mut self.games else { return Ok(None) };
        let found = games.find(level, name)?;
        let hash = found.as_ref().map(|found| blake3::hash(&found.bytes).into());
        self.note(Input { path: format!("{level}{IN_GAME_OF}{name}"), hash });
        Ok(found)
    }

    /// The hash that an input of an earlier build has now, or `None` if it cannot be read.
    pub fn hash_again(&mut self, input: &Input) -> Option<[u8; 32]> {
        match game_file_of(input) {
            Some((level, name)) => Some(blake3::hash(&self.games.as_mut()?.find(level, name).ok()??.bytes).into()),
            None => hash(&self.folder.join(&input.path)),
        }
    }

    /// Why this machine may lack a game's files that another has.
    pub fn game_shortfall(&self) -> Option<String> {
        self.games.as_ref()?.shortfall()
    }

    /// Every file on this machine that was read or looked for, with its hash.
    pub fn on_disk(&self) -> impl Iterator<Item = (PathBuf, Option<[u8; 32]>)> {
        let own = self.record.iter().filter(|input| game_file_of(input).is_none());
        let all = own.chain(self.games.iter().flat_map(|games| games.record()));
        all.map(|input| (ignoring_case(&self.folder.join(&input.path)), input.hash))
    }

    /// The names of the packages and the folders in a folder, sorted without regard to case.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.recorded(&format!("{folder}/{LISTING}")).map(|(_, names)| names).unwrap_or_default();
        String::from_utf8_lossy(&names).lines().map(str::to_owned).collect()
    }

    /// The record does not cover these bytes: the caller must hold them against a checksum in a package's directory.
    pub fn part_of_package(&mut self, path: &str, start: u64, length: u64) -> io::Result<Vec<u8>> {
        if !self.places.contains_key(path) {
            self.recorded(path)?;
        }
        let bytes = read_part(&self.folder.join(path), start, length)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(io::Error::other("it is cut short")) }
    }

    /// A file that is not there is recorded too: its arrival must cause a rebuild.
    fn recorded(&mut self, path: &str) -> io::Result<(u32, Vec<u8>)> {
        limits::FILES.check(self.record.len() + 1).map_err(io::Error::other)?;
        let bytes = read(&self.folder.join(path));
        let input = Input { path: path.to_owned(), hash: bytes.as_ref().ok().map(|bytes| blake3::hash(bytes).into()) };
        let (index, bytes) = (self.note(input), bytes?);
        self.meters.bytes.add(bytes.len()).map_err(io::Error::other)?;
        Ok((index, bytes))
    }

    /// What was made of the file before, if `recall` knows its hash. The file is then an input, though it is not kept.
    pub fn recalled<T>(&mut self, path: &str, recall: impl FnOnce([u8; 32]) -> Option<T>) -> Option<T> {
        let hash = hash(&self.folder.join(path));
        recall(hash?).inspect(|_| _ = self.note(Input { path: path.to_owned(), hash }))
    }

    fn note(&mut self, input: Input) -> u32 {
        if let Some(&place) = self.places.get(&input.path).filter(|&&place| self.record[place as usize] == input) {
            return place;
        }
        let place = self.record.len() as u32;
        self.places.insert(input.path.clone(), place);
        self.record.push(input);
        place
    }

    /// The same for every spelling of one file's path.
    pub fn identity(&self, path: &str) -> PathBuf {
        let path = ignoring_case(&self.folder.join(path));
        path.canonicalize().unwrap_or(path)
    }
}
