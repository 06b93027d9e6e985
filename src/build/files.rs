//! Makes relative paths, for the compiler and for the command.

use std::path::Path;

/// Returns `path` relative to `folder`, with forward slashes, so that nothing depends on where the project is.
pub fn relative_path(path: &Path, folder: &Path) -> String {
    let real = |path: &Path| {
        let canonical = path.join(".").canonicalize().or_else(|_| path.canonicalize());
        canonical.or_else(|_| std::path::absolute(path)).unwrap_or_default()
    };
    let relative = pathdiff::diff_paths(real(path), real(folder)).unwrap_or_else(|| real(path));
    let named = relative.to_string_lossy().replace('\\', "/");
    if named.is_empty() { ".".to_owned() } else { named }
}
