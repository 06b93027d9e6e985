//! Writes files. Every output of every command is checked here, so that none destroys a mapper's work.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::Deserialize;

use super::cache::map_folders;
use super::files::is_special;
use crate::compiler::import::{self, MapFormat};
use crate::runtime::graph::{self, Graph};

/// Extensions of the files that levels are made from, other than maps.
const LEVEL_FILES: [&str; 7] = ["obj", "png", "mdl", "phy", "vpk", "wad", "bin"];

/// Extensions of the files that editors save, and that no command reads.
const EDITOR_FILES: [&str; 5] = ["blend", "blend1", "jmf", "rmf", "vmx"];

/// Which existing files an output may replace. An input or a read-only file is never replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Replace {
    /// No file.
    Nothing,
    /// Any file that nodegraph generated, and any other file that is not a map, a mesh or a similar source.
    Generated,
    /// As `Generated`, and also an `.ain`. A copy of the first `.ain` that is replaced is kept beside it.
    Ain,
    /// As `Generated`, and also a RON map, for a command that was told to change that map.
    Ron,
}

/// A file to write, and the files that it must not replace.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    path: &'a Path,
    replace: Replace,
    inputs: &'a [PathBuf],
    graph: Option<(&'a Graph, &'a Path)>,
}

impl<'a> Output<'a> {
    /// An output with no protected inputs yet.
    pub fn new(path: &'a Path, replace: Replace) -> Output<'a> {
        Output { path, replace, inputs: &[], graph: None }
    }

    /// Protects these files.
    pub fn inputs(self, inputs: &'a [PathBuf]) -> Output<'a> {
        Output { inputs, ..self }
    }

    /// Protects the files that the graph in this file was built from.
    pub fn graph(self, graph: &'a Graph, file: &'a Path) -> Output<'a> {
        Output { graph: Some((graph, file)), ..self }
    }

    /// Returns an error that names the file if it may not be written. Changes nothing.
    pub fn check(&self) -> io::Result<()> {
        // `new/../map.ron` will lead to the map once the folder `new` has been made.
        let mut path = PathBuf::new();
        for part in self.path.components() {
            if !(part == Component::ParentDir && path.file_name().is_some() && !path.exists() && path.pop()) {
                path.push(part);
            }
        }
        Output { path: &path, ..*self }.refusal().map_or(Ok(()), |why| Err(self.named(io::Error::other(why))))
    }

    /// Replaces the file atomically, creating its folder if needed. Returns the path of the backup, if it made one.
    pub fn write(&self, bytes: &[u8]) -> io::Result<Option<PathBuf>> {
        self.check()?;
        self.path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.named(error))?;
        let kept = self.keep_original(bytes).map_err(|error| self.named(error))?;
        replace_file(self.path, bytes).map_err(|error| self.named(error))?;
        Ok(kept)
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display()))
    }

    fn refusal(&self) -> Option<String> {
        if self.replace == Replace::Nothing && self.path.symlink_metadata().is_ok() {
            return Some("it exists".to_owned());
        }
        let found = self.path.metadata().ok()?;
        if is_special(self.path) {
            return found.is_dir().then(|| "it is a folder".to_owned());
        }
        if self.is_an_input() {
            return Some("it is one of the inputs".to_owned());
        }
        let target = dunce::canonicalize(self.path).unwrap_or_default();
        let by_link = || Some(format!("a link to {}, which is {}", target.display(), self.protected_kind(&target)?));
        if let Some(kind) = self.protected_kind(self.path).map(str::to_owned).or_else(by_link)
            && found.len() > 0
            && !is_generated(self.path)
        {
            return Some(format!("it is {kind}"));
        }
        // A rename would replace the file whatever its permissions.
        let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
        let is_read_only =
            found.permissions().readonly() || File::options().write(true).open(self.path).is_err_and(is_denied);
        is_read_only.then(|| "it is read-only".to_owned())
    }

    fn protected_kind(&self, path: &Path) -> Option<&'static str> {
        match (MapFormat::of(path), self.replace) {
            (Some(MapFormat::Ain), Replace::Ain) | (Some(MapFormat::Ron), Replace::Ron) => None,
            (Some(_), _) => Some("a map"),
            (None, _) if import::has_extension(path, &EDITOR_FILES) => Some("an editor's file"),
            (None, _) if import::has_extension(path, &["orig"]) => Some("the copy of an original"),
            (None, _) => {
                let is_gameinfo = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("gameinfo.txt"));
                (is_gameinfo || import::has_extension(path, &LEVEL_FILES))
                    .then_some("a file that a level may be made from")
            }
        }
    }

    fn is_an_input(&self) -> bool {
        // Opening a pipe to identify it would wait for ever.
        let is_same = |input: &Path| input.is_file() && same_file::is_same_file(input, self.path).unwrap_or(false);
        if self.inputs.iter().any(|input| is_same(input)) {
            return true;
        }
        // A graph file does not record its map's folder. So match its inputs by hash, or by path from a nearby map.
        let Some((known, file)) = self.graph.and_then(|(graph, file)| Some((graph.provenance.as_ref()?, file))) else {
            return false;
        };
        let (hash, real) = (import::hash(self.path), dunce::canonicalize(self.path).unwrap_or_default());
        let folders = map_folders(file).into_iter().chain(real.ancestors().map(Path::to_owned));
        let mut folders = folders.filter(|folder| folder.join(&known.inputs[0].path).is_file());
        let holds_it = |folder: PathBuf| {
            known.inputs.iter().any(|input| is_same(&import::resolve_case(&folder.join(&input.path))))
        };
        hash.is_some() && known.inputs.iter().any(|input| input.hash == hash) || folders.any(holds_it)
    }

    /// Backs up the first `.ain` that is replaced, since a game cannot rebuild the file that it shipped with.
    fn keep_original(&self, new: &[u8]) -> io::Result<Option<PathBuf>> {
        let copy = self.path.with_added_extension("orig");
        if self.replace != Replace::Ain || !self.path.is_file() || copy.is_file() {
            return Ok(None);
        }
        let old = fs::read(self.path)?;
        if old.is_empty() || old == new {
            return Ok(None);
        }
        Output::new(&copy, Replace::Nothing).write(&old)?;
        Ok(Some(copy))
    }
}

/// Whether it is a graph file, or a dump in one of the formats that levels are also made from.
fn is_generated(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Gltf {
        asset: serde_json::Value,
    }
    let is_dump = || -> io::Result<bool> {
        const GLB_HEADER: usize = 20;
        let mut file = BufReader::new(File::open(path)?);
        match file.fill_buf()? {
            start if start.starts_with(b"o navmesh") => return Ok(matches!(start.get(9), Some(b'\r' | b'\n'))),
            start if start.starts_with(b"glTF") => file.consume(GLB_HEADER),
            _ => {}
        }
        Ok(Gltf::deserialize(&mut serde_json::Deserializer::from_reader(file))?.asset["generator"] == "nodegraph")
    };
    graph::read_file(path).is_ok() || is_dump().unwrap_or(false)
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would put a file in the place of a device, such as /dev/stdout, or of a link.
    if is_special(path) {
        return File::options().write(true).open(path)?.write_all(bytes);
    }
    let mut file = AtomicWriteFile::open(dunce::canonicalize(path).as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.commit()
}
