//! Finding a game's file: in the map's pakfile, then in each game's folder and that folder's packages.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipResult;

use super::vpk::{self, Package};
use crate::diagnostic::Diagnostic;
use crate::import::Inputs;
use crate::import::bytes::{Malformed, Parsed};
use crate::import::inputs::unreadable;

/// The most of a file that is unpacked from a pakfile. No model comes near it.
const MAX_UNPACKED: u64 = 64 << 20;

/// Archives are opened when a file is first sought in them.
#[derive(Default)]
pub(super) struct GameFiles<'a> {
    pakfile: Option<Pakfile<'a>>,
    /// By game folder.
    packages: HashMap<String, Vec<Package>>,
}

struct Pakfile<'a> {
    map_path: &'a str,
    bytes: &'a [u8],
    archive: Option<ZipArchive<Cursor<&'a [u8]>>>,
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
        if let Some(pakfile) = &mut self.pakfile {
            let extracted =
                pakfile.extract(name).map_err(|error| Malformed(format!("the pakfile is corrupt: {error}")));
            if let Some(found) = parse_in(pakfile.map_path, extracted)? {
                return Ok(Some(found));
            }
        }
        for game in inputs.games.clone() {
            if let Ok(loose) = inputs.binary(&format!("{game}/{name}")) {
                return parser(&loose.bytes).map(Some).map_err(|why| loose.refusal(&why));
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
                let directory = inputs.binary(&path).map_err(|error| unreadable(&path, &path, &error))?;
                packages.push(Package::parse(&path, &directory.bytes).map_err(|why| directory.refusal(&why))?);
            }
            self.packages.insert(game.to_owned(), packages);
        }
        Ok(&self.packages[game])
    }
}

impl Pakfile<'_> {
    fn extract(&mut self, name: &str) -> ZipResult<Option<Vec<u8>>> {
        let archive = match &mut self.archive {
            Some(archive) => archive,
            unopened => unopened.insert(ZipArchive::new(Cursor::new(self.bytes))?),
        };
        let is_sought = |stored: &[u8]| String::from_utf8_lossy(stored).replace('\\', "/").eq_ignore_ascii_case(name);
        let Some(index) = archive.file_names_raw().position(is_sought) else { return Ok(None) };
        let mut bytes = Vec::new();
        archive.by_index(index)?.take(MAX_UNPACKED).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }
}
