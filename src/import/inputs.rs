//! The one door through which a build reads files, so that the record of its inputs is complete.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::bytes::Malformed;
use super::{MapFormat, Meters, props};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::Input;
use crate::limits::{self, Exceeded, Limit};
use crate::schema::{Source, decode};

/// The name under which the list of a folder's packages is an input, so that a new one causes a rebuild.
const PACKAGE_LIST: &str = "*.vpk";

const PIECE: usize = 1 << 20;

pub(crate) struct Inputs {
    /// The folder of the map being compiled. Every path is relative to it.
    pub folder: PathBuf,
    /// The folders of the games whose files a map may use, in the order to look in them.
    pub games: Vec<String>,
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

/// The path of `named`, which the file at `naming` refers to.
pub(crate) fn beside(naming: &str, named: &str) -> String {
    let named = named.replace('\\', "/");
    match naming.rsplit_once('/') {
        Some((folder, _)) if !Path::new(&named).is_absolute() => format!("{folder}/{named}"),
        _ => named,
    }
}

/// Maps made on Windows name their files in any letter case. Of several that fit, the first in order is taken.
pub(crate) fn ignoring_case(path: &Path) -> PathBuf {
    let Some((parent, name)) =
        path.parent().zip(path.file_name()).filter(|_| path.as_os_str().len() <= limits::PATH && !path.exists())
    else {
        return path.to_owned();
    };
    let folder = if parent.as_os_str().is_empty() { PathBuf::from(".") } else { ignoring_case(parent) };
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let fits = entries.filter(|entry| entry.to_string_lossy().to_lowercase() == name.to_string_lossy().to_lowercase());
    Some(folder.join(name))
        .filter(|exact| exact.exists())
        .or(fits.min().map(|found| folder.join(found)))
        .unwrap_or(folder.join(name))
}

/// With its length. Some of the system's files claim to be empty and never end, so nothing past that is read.
fn open(path: &Path) -> io::Result<(File, u64)> {
    let path = &ignoring_case(path);
    let metadata = std::fs::metadata(path)?;
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

fn size_limit(path: &Path) -> Limit {
    match MapFormat::of(path) {
        Some(MapFormat::Ron | MapFormat::Vmf | MapFormat::Quake) => limits::TEXT_MAP,
        _ => limits::FILE,
    }
}

/// At most `length` bytes, from `start`.
fn read_part(path: &Path, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let ((mut file, whole), mut bytes) = (open(path)?, Vec::new());
    let length = length.min(whole.saturating_sub(start));
    size_limit(path).check(length).map_err(io::Error::other)?;
    bytes.try_reserve_exact(length as usize)?;
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn is_package(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vpk"))
}

/// An input's content. A game's packages run to gigabytes, so of those it is only the directory, with its checksums.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path.ends_with(PACKAGE_LIST) {
        let entries = std::fs::read_dir(path.with_file_name("."))?.flatten().map(|entry| entry.path());
        let packages = entries.filter(|entry| is_package(entry) && entry.is_file());
        let mut names: Vec<String> =
            packages.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect();
        names.sort_unstable();
        Ok(names.join("\n").into_bytes())
    } else if is_package(path) {
        const HEADER: u64 = 12;
        read_part(path, 0, props::directory_length(&read_part(path, 0, HEADER)?).max(HEADER))
    } else {
        read_part(path, 0, u64::MAX)
    }
}

/// A map file's text as the compiler reads it, which is what a diagnostic's line and column count in.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    read(path.as_ref()).map(|bytes| decode(&bytes))
}

/// The hash of a file's content, or `None` if it cannot be read.
pub(crate) fn hash(path: &Path) -> Option<[u8; 32]> {
    if path.ends_with(PACKAGE_LIST) || is_package(path) {
        return read(path).ok().map(|bytes| blake3::hash(&bytes).into());
    }
    let (file, length) = open(path).ok()?;
    size_limit(path).check(length).ok()?;
    // A piece at a time, since making room for all of a large file takes as long as hashing it.
    let (mut file, mut hasher, mut piece) = (file.take(length), blake3::Hasher::new(), Vec::with_capacity(PIECE));
    while file.by_ref().take(PIECE as u64).read_to_end(&mut piece).ok()? > 0 {
        hasher.update_rayon(&piece);
        piece.clear();
    }
    Some(hasher.finalize().into())
}

impl Inputs {
    pub fn new(folder: &Path) -> Inputs {
        Inputs {
            folder: folder.to_owned(),
            games: Vec::new(),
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

    /// The paths of the `.vpk` files in a folder, in order.
    pub fn packages_in(&mut self, folder: &str) -> Vec<String> {
        let names = self.recorded(&format!("{folder}/{PACKAGE_LIST}")).map(|(_, names)| names).unwrap_or_default();
        String::from_utf8_lossy(&names).lines().map(|name| format!("{folder}/{name}")).collect()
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
