//! Finding a game's file: in the map's pakfile, then in each game's folder and that folder's packages.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::vpk::{self, Package};
use crate::diagnostic::Diagnostic;
use crate::import::bytes::{Malformed, Parsed};
use crate::import::inputs::{exceeded, unreadable};
use crate::import::{Inputs, Meters};
use crate::limits;

/// Archives are opened when a file is first sought in them.
#[derive(Default)]
pub(super) struct GameFiles<'a> {
    pub level: String,
    pakfile: Option<Pakfile<'a>>,
    /// By game folder.
    packages: HashMap<String, Vec<Package>>,
}

struct Pakfile<'a> {
    map_path: &'a str,
    bytes: &'a [u8],
    archive: Option<Parsed<Archive<'a>>>,
}

struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, with forward slashes.
    indices: HashMap<String, usize>,
}

impl<'a> GameFiles<'a> {
    pub fn with_pakfile(map_path: &'a str, bytes: &'a [u8]) -> GameFiles<'a> {
        let pakfile = (!bytes.is_empty()).then_some(Pakfile { map_path, bytes, archive: None });
        GameFiles { pakfile, ..GameFiles::default() }
    }

    /// Parses the first file of that name, which is in lower case. `None` if there is none.
    pub fn parse<T>(
        &mut self,
        name: &str,
        inputs: &mut Inputs,
        parser: impl Fn(&[u8]) -> Parsed<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let parse_in = |archive: &str, extracted: Parsed<Option<Vec<u8>>>| {
            let parsed = extracted.and_then(|bytes| bytes.map(|bytes| parser(&bytes)).transpose());
            parsed.map_err(|why| unreadable(archive, &format!("{name} in {archive}"), &why))
        };
        if let Some(pakfile) = &mut self.pakfile
            && let Some(found) = parse_in(pakfile.map_path, pakfile.extract(name, &inputs.meters))?
        {
            return Ok(Some(found));
        }
        for game in inputs.games.clone() {
            let path = format!("{game}/{name}");
            match inputs.binary(&path) {
                Ok(loose) => return parser(&loose.bytes).map(Some).map_err(|why| loose.refusal(&why)),
                Err(error) if exceeded(&error).is_some() => return Err(unreadable(&path, &path, &error.into())),
                Err(_) => {}
            }
            for package in self.packages_of(&game, inputs)? {
                if let Some(found) = parse_in(&package.path, package.extract(name, inputs))? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn packages_of(&mut self, game: &str, inputs: &mut Inputs) -> Result<&[Package], Diagnostic> {
        if !self.packages.contains_key(game) {
            let mut packages = Vec::new();
            for path in inputs.packages_in(game).into_iter().filter(|path| !vpk::is_archive(path)) {
                let directory = inputs.binary(&path).map_err(|error| unreadable(&path, &path, &error.into()))?;
                packages.push(Package::parse(&path, &directory.bytes).map_err(|why| directory.refusal(&why))?);
            }
            self.packages.insert(game.to_owned(), packages);
        }
        Ok(&self.packages[game])
    }
}

impl Pakfile<'_> {
    fn extract(&mut self, name: &str, meters: &Meters) -> Parsed<Option<Vec<u8>>> {
        let archive =
            self.archive.get_or_insert_with(|| Archive::open(self.bytes)).as_mut().map_err(|why| why.clone())?;
        let Some(&index) = archive.indices.get(name) else { return Ok(None) };
        let size = archive.zip.by_index_raw(index).map_err(corrupt)?.size();
        limits::MODEL.check(size)?;
        meters.bytes.add(size)?;
        // One byte more, so that the checksum is reached.
        let (file, mut bytes) = (archive.zip.by_index(index).map_err(corrupt)?, Vec::new());
        file.take(size + 1).read_to_end(&mut bytes).map_err(corrupt)?;
        if bytes.len() as u64 > size { Err(corrupt("a file is longer than it claims")) } else { Ok(Some(bytes)) }
    }
}

impl<'a> Archive<'a> {
    fn open(bytes: &'a [u8]) -> Parsed<Archive<'a>> {
        let (zip, mut indices) = (ZipArchive::new(Cursor::new(bytes)).map_err(corrupt)?, HashMap::new());
        for (index, name) in zip.file_names_raw().enumerate() {
            indices.entry(String::from_utf8_lossy(name).replace('\\', "/").to_ascii_lowercase()).or_insert(index);
        }
        Ok(Archive { zip, indices })
    }
}

fn corrupt(error: impl std::fmt::Display) -> Malformed {
    Malformed::new(format!("the pakfile is corrupt: {error}"))
}
