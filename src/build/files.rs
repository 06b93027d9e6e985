//! Treats paths alike on every system, for the compiler and for the command.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, Prefix};

/// Returns `path` relative to `folder`, with forward slashes, so that nothing depends on where the project is.
/// A path on another drive stays absolute.
pub fn relative_path(path: &Path, folder: &Path) -> String {
    let real = |path: &Path| {
        let canonical = dunce::canonicalize(path.join(".")).or_else(|_| dunce::canonicalize(path));
        canonical.or_else(|_| std::path::absolute(path)).unwrap_or_default()
    };
    let (path, folder) = (real(path), real(folder));
    let shares_a_root = path.components().next() == folder.components().next();
    let relative = pathdiff::diff_paths(&path, folder).filter(|_| shares_a_root).unwrap_or(path);
    let named = relative.to_string_lossy().replace('\\', "/");
    if named.is_empty() { ".".to_owned() } else { named }
}

/// The last part of a path, in the letter case that it has on the disk. Windows and macOS accept any case.
pub(super) fn name_on_disk(path: &Path) -> Option<OsString> {
    let (typed, real) = (path.file_name()?, dunce::canonicalize(path).unwrap_or_default());
    let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
    Some(real.file_name().filter(|real| lower(real) == lower(typed)).unwrap_or(typed).to_owned())
}

/// Whether it is a folder, a pipe or a device, such as `/dev/stdout` or `NUL`.
pub(super) fn is_special(path: &Path) -> bool {
    let full = std::path::absolute(path).unwrap_or_default();
    let is_windows_device = matches!(full.components().next(), Some(Component::Prefix(prefix))
        if matches!(prefix.kind(), Prefix::DeviceNS(_)) && full.file_name().is_none());
    is_windows_device || path.metadata().is_ok_and(|found| !found.is_file())
}
