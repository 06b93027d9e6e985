//! Naming files, for the compiler and for the command.

use std::path::Path;

/// A path as a map in that folder would name it, so that nothing depends on where the project lies.
pub fn relative_path(path: &Path, folder: &Path) -> String {
    let real = |path: &Path| {
        path.join(".")
            .canonicalize()
            .or_else(|_| path.canonicalize())
            .or_else(|_| std::path::absolute(path))
            .unwrap_or_default()
    };
    let relative = pathdiff::diff_paths(real(path), real(folder)).unwrap_or_else(|| real(path));
    let named = relative.to_string_lossy().replace('\\', "/");
    if named.is_empty() { ".".to_owned() } else { named }
}
