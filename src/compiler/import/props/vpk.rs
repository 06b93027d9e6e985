//! Reads Valve's VPK packages, versions 1 and 2. A directory lists each file with its checksum and its archive.

use std::collections::HashMap;

use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable};

use crate::compiler::import::Inputs;
use crate::compiler::import::bytes::{Malformed, Parsed, Reader, require};
use crate::compiler::limits;

const SIGNATURE: u32 = 0x55aa_1234;
/// The archive number of a file that follows the directory.
const EMBEDDED: u16 = 0x7fff;

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Header {
    signature: U32,
    version: U32,
    tree_size: U32,
}

impl Header {
    fn read(file: &[u8]) -> Parsed<Header> {
        let header: Header = Reader::new(file).read("the header")?;
        require(header.signature.get() == SIGNATURE, "it is not a VPK: its signature is wrong")?;
        let version = header.version.get();
        require((1..=2).contains(&version), format_args!("it is version {version}, and only 1 and 2 are read"))?;
        Ok(header)
    }

    fn tree_start(self) -> u32 {
        if self.version.get() == 1 { 12 } else { 28 }
    }

    fn tree_end(self) -> u64 {
        u64::from(self.tree_start()) + u64::from(self.tree_size.get())
    }
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Entry {
    checksum: U32,
    /// This many of the file's first bytes follow the entry.
    preloaded: U16,
    archive: U16,
    offset: U32,
    length: U32,
    _terminator: U16,
}

/// Returns the length of a package's directory, given the file's first bytes. It is 0 for a numbered archive.
pub(in crate::compiler::import) fn directory_length(start: &[u8]) -> u64 {
    Header::read(start).map_or(0, Header::tree_end)
}

/// Whether a file is one of a package's numbered archives, such as `pak01_003.vpk`.
pub(super) fn is_archive(name: &str) -> bool {
    let number = name.rsplit_once('.').and_then(|(stem, _)| stem.rsplit_once('_'));
    number.is_some_and(|(_, number)| number.len() == 3 && number.bytes().all(|digit| digit.is_ascii_digit()))
}

/// The models in one package.
pub(super) struct Package {
    pub path: String,
    tree_end: u64,
    /// By their paths in lower case, with their preloaded bytes.
    entries: HashMap<String, (Entry, Vec<u8>)>,
}

impl Package {
    pub fn parse(path: &str, directory: &[u8]) -> Parsed<Package> {
        const WHAT: &str = "the list of files";
        let header = Header::read(directory)?;
        let mut tree =
            Reader::new(Reader::at(directory, header.tree_start()).read_slice(header.tree_size.get(), WHAT)?);
        // The tree nests extensions, folders and names. An empty one ends its level.
        let next = |tree: &mut Reader<'_>| tree.c_string(WHAT).map(|text| Some(text).filter(|text| !text.is_empty()));
        let mut entries = HashMap::new();
        while let Some(extension) = next(&mut tree)? {
            let is_wanted = ["phy", "mdl"].contains(&extension.to_lowercase().as_str());
            while let Some(folder) = next(&mut tree)? {
                while let Some(name) = next(&mut tree)? {
                    let entry: Entry = tree.read(WHAT)?;
                    let preloaded: &[u8] = tree.read_slice(entry.preloaded.get(), WHAT)?;
                    if is_wanted {
                        let path = format!("{folder}/{name}.{extension}").to_lowercase();
                        entries.insert(path.trim_start_matches([' ', '/']).to_owned(), (entry, preloaded.to_vec()));
                    }
                }
            }
        }
        Ok(Package { path: path.to_owned(), tree_end: header.tree_end(), entries })
    }

    /// Verifies the checksum from the directory, which is why the archives never need to be hashed.
    pub fn extract(&self, name: &str, inputs: &mut Inputs) -> Parsed<Option<Vec<u8>>> {
        let Some((entry, preloaded)) = self.entries.get(name) else { return Ok(None) };
        limits::MODEL.check(entry.length.get())?;
        inputs.meters.bytes.add(preloaded.len() + entry.length.get() as usize)?;
        let mut bytes = preloaded.clone();
        if entry.length.get() > 0 {
            let (archive, start) = match entry.archive.get() {
                EMBEDDED => (self.path.clone(), self.tree_end),
                number => (self.archive_path(number), 0),
            };
            let rest =
                inputs.read_package_range(&archive, start + u64::from(entry.offset.get()), entry.length.get().into());
            bytes.extend(rest.map_err(|error| Malformed::new(format!("{archive} should hold it, but {error}")))?);
        }
        let mut checksum = flate2::Crc::new();
        checksum.update(&bytes);
        require(checksum.sum() == entry.checksum.get(), "it is corrupt: its checksum is wrong")?;
        Ok(Some(bytes))
    }

    fn archive_path(&self, number: u16) -> String {
        let stem = self.path.rsplit_once('_').map_or(self.path.as_str(), |(stem, _dir)| stem);
        format!("{stem}_{number:03}.vpk")
    }
}
