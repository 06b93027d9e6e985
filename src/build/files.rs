//! Naming and replacing files, for the compiler and for the command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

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

/// Replaces a file whole or not at all, making its folder if need be. Refuses to replace any of `inputs`.
pub fn write_atomically(path: &Path, bytes: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
    let real = path.canonicalize().ok();
    if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
        return Err(io::Error::other("it is one of the inputs"));
    }
    // A rename would put a file in the place of a device, such as /dev/stdout, or of a link.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = real.as_deref().unwrap_or(path);
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}
