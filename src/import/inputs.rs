//! The one door through which a build reads files, so that the record of its inputs is complete.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::graph::Input;
use crate::schema::{Source, decode};

pub(crate) struct Inputs {
    /// The folder of the map being compiled. Every path is relative to it.
    pub folder: PathBuf,
    /// The folders of the games whose files a map may use, in the order to look in them.
    pub games: Vec<String>,
    pub record: Vec<Input>,
    read: HashMap<String, Arc<Source>>,
}

/// A file that is not text. Its source is empty, and its sites stand for the whole of it.
pub(crate) struct Binary {
    pub source: Arc<Source>,
    pub bytes: Vec<u8>,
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
    let Some((parent, name)) = path.parent().zip(path.file_name()).filter(|_| !path.exists()) else {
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

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let path = &ignoring_case(path);
    // A pipe or a device might never end.
    if std::fs::metadata(path)?.is_file() { std::fs::read(path) } else { Err(io::Error::other("it is not a file")) }
}

/// A map file's text as the compiler reads it, which is what a diagnostic's line and column count in.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    read(path.as_ref()).map(|bytes| decode(&bytes))
}

/// The hash of a file's content, or `None` if it cannot be read.
pub(crate) fn hash(path: &Path) -> Option<[u8; 32]> {
    read(path).ok().map(|bytes| blake3::hash(&bytes).into())
}

impl Inputs {
    pub fn new(folder: &Path) -> Inputs {
        Inputs { folder: folder.to_owned(), games: Vec::new(), record: Vec::new(), read: HashMap::new() }
    }

    /// Reads a text file, once.
    pub fn source(&mut self, path: &str) -> io::Result<Arc<Source>> {
        if let Some(source) = self.read.get(path) {
            return Ok(source.clone());
        }
        let (input, bytes) = self.recorded(path)?;
        let source = Source::new(path, input, decode(&bytes));
        self.read.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    pub fn binary(&mut self, path: &str) -> io::Result<Binary> {
        self.recorded(path).map(|(input, bytes)| Binary { source: Source::without_text(path, input), bytes })
    }

    /// A file that is not there is recorded too: its arrival must cause a rebuild.
    fn recorded(&mut self, path: &str) -> io::Result<(u32, Vec<u8>)> {
        let bytes = read(&self.folder.join(path));
        let input = Input { path: path.to_owned(), hash: bytes.as_ref().ok().map(|bytes| blake3::hash(bytes).into()) };
        let index = self.record.iter().position(|known| *known == input).unwrap_or_else(|| {
            self.record.push(input);
            self.record.len() - 1
        });
        Ok((index as u32, bytes?))
    }

    /// The same for every spelling of one file's path.
    pub fn identity(&self, path: &str) -> PathBuf {
        let path = ignoring_case(&self.folder.join(path));
        path.canonicalize().unwrap_or(path)
    }
}
