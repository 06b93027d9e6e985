//! Finds a game's file: first in the map's pakfile, then in the game.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::bytes::{Malformed, Parsed};
use crate::compiler::import::inputs::unreadable;
use crate::compiler::import::{Inputs, Meters};
use crate::compiler::limits;

pub(super) struct GameFiles<'a> {
    /// The path of the map.
    level: &'a str,
    /// The zip archive in a `.bsp`. Empty if there is none.
    pakfile: &'a [u8],
    /// The pakfile's index, which is read on first use.
    archive: Option<Parsed<Archive<'a>>>,
}

struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, with forward slashes.
    indices: HashMap<String, usize>,
}

impl<'a> GameFiles<'a> {
    pub fn new(level: &'a str, pakfile: &'a [u8]) -> GameFiles<'a> {
        GameFiles { level, pakfile, archive: None }
    }

    /// Parses the first file called `name`, which must be in lower case. Returns `None` if there is none.
    pub fn parse<T>(
        &mut self,
        name: &str,
        inputs: &mut Inputs,
        parser: impl Fn(&[u8]) -> Parsed<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let map = self.level;
        if !self.pakfile.is_empty() {
            let parsed = self.extract(name, &inputs.meters).and_then(|bytes| bytes.as_deref().map(&parser).transpose());
            if let Some(found) = parsed.map_err(|why| unreadable(map, &format!("{name} in {map}"), &why))? {
                return Ok(Some(found));
            }
        }
        let Some(file) = inputs.game_file(map, name)? else { return Ok(None) };
        parser(&file.bytes).map(Some).map_err(|why| unreadable(&file.path, &file.label, &why))
    }

    fn extract(&mut self, name: &str, meters: &Meters) -> Parsed<Option<Vec<u8>>> {
        let archive = self.archive.get_or_insert_with(|| Archive::open(self.pakfile));
        let archive = archive.as_mut().map_err(|why| why.clone())?;
        let Some(&index) = archive.indices.get(name) else { return Ok(None) };
        let size = archive.zip.by_index_raw(index).map_err(corrupt)?.size();
        limits::MODEL.check(size)?;
        meters.bytes.add(size)?;
        // Ask for one byte more, so that the reader reaches the end and verifies the checksum.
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
