//! The container of a graph file: a table of checksummed sections. `docs/reference/graph-file.md` has the layout.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

const MAGIC: &[u8; 8] = b"NODEGRPH";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 30;

pub(super) type SectionTag = [u8; 4];
type Checksum = [u8; 16];

/// Why a graph file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not start as a graph file does.
    #[error("not a graph file")]
    NotAGraph,
    /// It needs something that this version lacks.
    #[error("written by a newer nodegraph: it has {0}")]
    TooNew(String),
    /// It is larger than any that is read.
    #[error("a graph file may be at most {} GiB", MAX_BYTES >> 30)]
    TooLarge,
    /// It was cut short or altered.
    #[error("the graph file is damaged: {0}")]
    Damaged(String),
}

/// Reads a file. It stops early if the first bytes or the size show that it is not a graph.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, LoadError> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes != MAGIC {
        return Err(LoadError::NotAGraph);
    }
    // A pipe's size is known only once it is read.
    let size = file.metadata()?.len();
    if size <= MAX_BYTES {
        bytes.try_reserve_exact(size as usize).map_err(io::Error::other)?;
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > MAX_BYTES { Err(LoadError::TooLarge) } else { Ok(bytes) }
}

fn checksum(bytes: &[u8]) -> Checksum {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|i| hash.as_bytes()[i])
}

pub(super) fn damaged(how: impl Into<String>) -> LoadError {
    LoadError::Damaged(how.into())
}

pub(super) fn assemble(sections: &[(SectionTag, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((sections.len() as u32).to_le_bytes());
    for (tag, body) in sections {
        bytes.extend(tag);
        bytes.extend((body.len() as u64).to_le_bytes());
        bytes.extend(checksum(body));
    }
    bytes.extend(checksum(&bytes));
    sections.iter().for_each(|(_, body)| bytes.extend(body));
    bytes
}

pub(crate) struct Sections<'a>(pub(super) Vec<(SectionTag, &'a [u8])>);

impl<'a> Sections<'a> {
    /// Splits a file into its sections, and verifies every checksum.
    pub fn read(bytes: &'a [u8]) -> Result<Sections<'a>, LoadError> {
        fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], LoadError> {
            let (first, after) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
            *rest = after;
            Ok(*first)
        }
        let mut rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::NotAGraph)?;
        let version = u32::from_le_bytes(take(&mut rest)?);
        let mut table = Vec::new();
        for _ in 0..u32::from_le_bytes(take(&mut rest)?) {
            table.push((take::<4>(&mut rest)?, u64::from_le_bytes(take(&mut rest)?), take::<16>(&mut rest)?));
        }
        if checksum(&bytes[..bytes.len() - rest.len()]) != take(&mut rest)? {
            return Err(damaged("its table of sections fails its checksum"));
        }
        if version != VERSION {
            return Err(LoadError::TooNew(format!("format version {version}, and this one reads {VERSION}")));
        }
        let mut sections = Vec::new();
        for (tag, length, sum) in table {
            let body = usize::try_from(length).ok().and_then(|length| rest.split_off(..length));
            let body = body.ok_or_else(|| damaged("it is cut short"))?;
            if checksum(body) != sum {
                return Err(damaged(format!("section {} fails its checksum", tag.escape_ascii())));
            }
            sections.push((tag, body));
        }
        if rest.is_empty() { Ok(Sections(sections)) } else { Err(damaged("bytes follow its last section")) }
    }

    /// A checksum of the whole file that these sections were read from. Its table covers their bodies.
    pub(super) fn checksum(&self, file: &[u8]) -> Checksum {
        checksum(&file[..file.len() - self.0.iter().map(|(_, body)| body.len()).sum::<usize>()])
    }

    /// The tag and the length of each section.
    #[cfg(feature = "compile")]
    pub fn sizes(&self) -> impl Iterator<Item = (String, usize)> {
        self.0.iter().map(|(tag, body)| (tag.escape_ascii().to_string(), body.len()))
    }

    pub(super) fn find(&self, tag: SectionTag) -> Option<&'a [u8]> {
        self.0.iter().find(|(found, _)| *found == tag).map(|&(_, body)| body)
    }

    pub(super) fn decode<T: DeserializeOwned>(&self, tag: SectionTag) -> Result<T, LoadError> {
        let body = self.find(tag).ok_or_else(|| damaged(format!("section {} is missing", tag.escape_ascii())))?;
        postcard::from_bytes(body).map_err(|_| damaged(format!("section {} cannot be decoded", tag.escape_ascii())))
    }
}
