//! Finds where a game keeps a level's `.ain`, and which version the game loads.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Ain, Roster};
use crate::compiler::import::disk::has_name;
use crate::compiler::import::{MapFormat, resolve_case};

/// From this version on, a `.bsp` may be for any of several games, whose graphs differ.
const FIRST_AMBIGUOUS_BSP: i32 = 21;

/// Why no version can be chosen for a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VersionError {
    /// One of the game's graphs has a version or a number of hulls that this crate cannot write.
    #[error("{} {why}, and a game loads only its own kind of .ain", path.display())]
    Foreign {
        /// The graph's path.
        path: PathBuf,
        /// How it differs, as a clause that follows the path.
        why: String,
    },
    /// The level is for a later game, and there is no graph to tell which.
    #[error("{} is for Alien Swarm or a later game, and no .ain shows which version that game loads", path.display())]
    Unknown {
        /// The level.
        path: PathBuf,
    },
}

/// Splits a path at its nearest ancestor called `name`. It tries the path as written, then the canonical path.
fn split_at_folder(file: &Path, name: &str) -> Option<(PathBuf, PathBuf)> {
    let split = |file: &Path| {
        let folder = file.ancestors().skip(1).find(|folder| has_name(folder, name))?;
        Some((folder.to_owned(), file.strip_prefix(folder).ok()?.to_owned()))
    };
    let is_below = |(_, rest): &(PathBuf, PathBuf)| rest.iter().all(|part| part != "..");
    let real = || Some(dunce::canonicalize(file.with_file_name(".")).ok()?.join(file.file_name()?));
    split(file).filter(is_below).or_else(|| split(&real()?))
}

/// Returns a file's first eight bytes, as two numbers.
fn header(path: &Path) -> Option<[i32; 2]> {
    let mut words = [[0; 4]; 2];
    path.is_file().then(|| File::open(path).ok())??.read_exact(words.as_flattened_mut()).ok()?;
    Some(words.map(i32::from_le_bytes))
}

impl Roster {
    /// Where a game looks for a level's graph: `maps/graphs/SUB/NAME.ain` for `maps/SUB/NAME.bsp`. Outside a `maps`
    /// folder it is `graphs/NAME.ain` beside the level.
    pub fn path_for(level: &Path) -> PathBuf {
        let beside = || (level.with_file_name(""), level.file_name().unwrap_or_default().into());
        let (maps, name) = split_at_folder(level, "maps").unwrap_or_else(beside);
        let graphs = maps.join("graphs");
        let graphs = Some(resolve_case(&graphs)).filter(|found| found.exists()).unwrap_or(graphs);
        graphs.join(name).with_extension("ain")
    }

    /// Finds the level with that extension for an `.ain`: the inverse of [`path_for`](Roster::path_for). A level beside
    /// the `.ain` also counts.
    pub fn served_by(ain: &Path, extension: &str) -> Option<PathBuf> {
        let usual = split_at_folder(ain, "graphs").map(|(graphs, name)| graphs.with_file_name(name));
        let places = usual.into_iter().chain([ain.to_owned()]);
        places.map(|place| resolve_case(&place.with_extension(extension))).find(|level| level.is_file())
    }

    /// Returns the version that the game loads. It looks at the file that `output` would replace, the level's own
    /// graph, the game's other graphs, and then the level.
    pub fn version_for(level: Option<&Path>, output: &Path) -> Result<i32, VersionError> {
        let own = level.into_iter().flat_map(|level| [Roster::path_for(level), level.with_extension("ain")]);
        let own = Vec::from_iter([output.to_owned()].into_iter().chain(own).map(|path| resolve_case(&path)));
        let folders = own.iter().filter_map(|path| split_at_folder(path, "graphs"));
        let entries = folders.flat_map(|(graphs, _)| graphs.read_dir().into_iter().flatten().flatten());
        let mut others = Vec::from_iter(entries.map(|entry| entry.path()));
        // Newest version first: after an update, a game rebuilds each graph only when its map is played.
        others.sort_by_cached_key(|path| (std::cmp::Reverse(header(path).map(|[version, _]| version)), path.clone()));
        let is_graph = |path: &&PathBuf| MapFormat::of(path) == Some(MapFormat::Ain) && header(path).is_some();
        if let Some(path) = own.iter().chain(&others).find(is_graph) {
            return version_of(path).map_err(|why| VersionError::Foreign { path: path.clone(), why });
        }
        let compiled = level.map(|level| resolve_case(&level.with_extension("bsp")));
        match compiled.filter(|bsp| header(bsp).is_some_and(|[_, version]| version >= FIRST_AMBIGUOUS_BSP)) {
            Some(path) => Err(VersionError::Unknown { path }),
            None => Ok(Ain::VERSION),
        }
    }
}

/// Only the header must be intact.
fn version_of(path: &Path) -> Result<i32, String> {
    let [version, _] = header(path).unwrap_or_default();
    let stock = Ain::stock_hulls(version).len();
    let ain = std::fs::read(path).ok().and_then(|bytes| Ain::from_bytes(&bytes).ok());
    match ain.and_then(|ain| Some(ain.nodes.first()?.offsets.len())) {
        _ if stock == 0 => Err("is not of version 37, 41 or 42".to_owned()),
        Some(hulls) if hulls != stock => Err(format!("has {hulls} hulls, where version {version} has {stock}")),
        _ => Ok(version),
    }
}
