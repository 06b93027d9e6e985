//! Writes the changes of one step: all of them or none, and never over a file that was saved meanwhile.

use std::io;
use std::path::{Path, PathBuf};

use super::EditError;
use crate::build::{Output, Replace};
use crate::compiler::import::resolve_case;

/// A file's bytes before and after a step. `None` means that there is no such file.
#[derive(Clone)]
pub(super) struct FileChange {
    /// Relative to the map's folder.
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// The file that the compiler reads for a path, or else the path itself.
pub(super) fn locate(folder: &Path, path: &str) -> PathBuf {
    let path = folder.join(path);
    Some(resolve_case(&path)).filter(|found| found.exists()).unwrap_or(path)
}

pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>, EditError> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => refuse!("cannot read {}: {error}", path.display()),
    }
}

pub(super) fn changed_meanwhile(path: &Path) -> EditError {
    EditError(format!("{} was saved by another program just now; try again", path.display()))
}

/// Returns the paths of the files.
pub(super) fn save(folder: &Path, changes: &[FileChange]) -> Result<Vec<PathBuf>, EditError> {
    let paths = Vec::from_iter(changes.iter().map(|change| locate(folder, &change.path)));
    for (change, path) in changes.iter().zip(&paths) {
        if read(path)? != change.before {
            return Err(changed_meanwhile(path));
        }
        Output::new(path, Replace::Ron).check()?;
    }
    for (done, (change, path)) in changes.iter().zip(&paths).enumerate() {
        if let Err(error) = write(path, change.after.as_deref()) {
            let undone =
                changes.iter().zip(&paths).take(done).map(|(change, path)| write(path, change.before.as_deref()));
            let left = String::from_iter(undone.filter_map(Result::err).map(|also| format!("; to undo it, {also}")));
            refuse!("{error}{left}");
        }
    }
    Ok(paths)
}

fn write(path: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
    let named = |error: io::Error| io::Error::other(format!("cannot remove {}: {error}", path.display()));
    match bytes {
        Some(bytes) => Output::new(path, Replace::Ron).write(bytes).map(drop),
        None => std::fs::remove_file(path).map_err(named),
    }
}
