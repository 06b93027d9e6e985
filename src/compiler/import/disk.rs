//! Reads and hashes a build's files, with the same results on every platform.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{MapFormat, props};
use crate::compiler::limits::{self, Limit};
use crate::compiler::schema::decode;

/// A pseudo file name. Its content lists the folder's packages and subfolders, so that a new one causes a rebuild.
pub(super) const LISTING: &str = "*";

const CHUNK: usize = 1 << 20;

/// Finds a file whatever its letter case, as Windows does. If several names match, it takes the first in sort order.
pub(crate) fn resolve_case(path: &Path) -> PathBuf {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
    if path.as_os_str().len() > limits::PATH || path.exists() {
        return path.to_owned();
    }
    let folder = if parent.as_os_str().is_empty() { PathBuf::from(".") } else { resolve_case(parent) };
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let found = entries.filter(|entry| entry.to_string_lossy().to_lowercase() == name.to_string_lossy().to_lowercase());
    let exact = folder.join(name);
    if exact.exists() { exact } else { found.min().map_or(exact, |name| folder.join(name)) }
}

/// Returns the file and its length. Callers stop at that length, since some system files report 0 and never end.
fn open(path: &Path) -> io::Result<(File, u64)> {
    let path = &resolve_case(path);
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

/// Reads at most `length` bytes, from `start`.
pub(super) fn read_part(path: &Path, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let ((mut file, whole), mut bytes) = (open(path)?, Vec::new());
    let length = length.min(whole.saturating_sub(start));
    size_limit(path).check(length).map_err(io::Error::other)?;
    bytes.try_reserve_exact(length as usize)?;
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub(super) fn has_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

pub(super) fn is_package(path: impl AsRef<Path>) -> bool {
    has_extension(path.as_ref(), &["vpk"])
}

fn is_text(path: &Path) -> bool {
    has_extension(path, &["ron", "vmf", "map", "obj", "gltf"])
}

/// Version control may check text out with CRLF, which must change neither a hash nor a graph.
pub(crate) fn with_unix_line_ends(mut bytes: Vec<u8>) -> Vec<u8> {
    // A binary glTF file may have the extension of a text one.
    if bytes.starts_with(b"glTF") {
        return bytes;
    }
    if is_utf16(&bytes) {
        bytes = decode(&bytes).into_bytes();
    }
    if !bytes.contains(&b'\r') {
        return bytes;
    }
    let mut unix = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => unix.extend(text.iter().chain(b"\n")),
            None => unix.extend(line),
        }
    }
    unix
}

fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Reads an input. For a package, which can be gigabytes long, it reads only the directory, which has checksums.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path.ends_with(LISTING) {
        let entries = std::fs::read_dir(resolve_case(&path.with_file_name(".")))?.flatten().map(|entry| entry.path());
        let listed = entries.filter(|entry| if is_package(entry) { entry.is_file() } else { entry.is_dir() });
        let mut names = Vec::from_iter(listed.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())));
        names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
        Ok(names.join("\n").into_bytes())
    } else if is_package(path) {
        const HEADER: u64 = 12;
        read_part(path, 0, props::directory_length(&read_part(path, 0, HEADER)?).max(HEADER))
    } else {
        read_part(path, 0, u64::MAX).map(|bytes| if is_text(path) { with_unix_line_ends(bytes) } else { bytes })
    }
}

/// Returns a map file's text as the compiler reads it. A diagnostic's line and column refer to this text.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    read(path.as_ref()).map(|bytes| decode(&bytes))
}

/// Returns the hash of what [`read`] returns, or `None` if the file cannot be read.
pub(crate) fn hash(path: &Path) -> Option<[u8; 32]> {
    let of_whole = || read(path).ok().map(|bytes| blake3::hash(&bytes).into());
    if path.ends_with(LISTING) || is_package(path) {
        return of_whole();
    }
    let (file, length) = open(path).ok()?;
    size_limit(path).check(length).ok()?;
    // Hash in chunks, because allocating a buffer for a large file takes as long as hashing it.
    let (mut file, mut hasher, mut chunk) = (file.take(length), blake3::Hasher::new(), Vec::with_capacity(CHUNK));
    while file.by_ref().take(CHUNK as u64).read_to_end(&mut chunk).ok()? > 0 {
        if is_text(path) && (chunk.contains(&b'\r') || is_utf16(&chunk)) {
            return of_whole();
        }
        hasher.update_rayon(&chunk);
        chunk.clear();
    }
    Some(hasher.finalize().into())
}
