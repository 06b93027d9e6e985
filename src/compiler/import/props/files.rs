//! Finding a game's file: in the map's pakfile, then in the game.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::bytes::{Malformed, Parsed};
use crate::compiler::import::inputs::unreadable;
use crate::compiler::import::{Inputs, Meters};
use crate::compiler::limits;

/// The pakfile is opened when a file is first sought in it.
#[derive(Default)]
pub(super) struct GameFiles<'a> {
    /// The path of the map whose game this is.
    pub level: String,
    pakfile: Option<Pakfile<'a>>,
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
        if let Some(pakfile) = &mut self.pakfile {
            let map = pakfile.map_path;
            let parsed =
                pakfile.extract(name, &inputs.meters).and_then(|bytes| bytes.as_deref().map(&parser).transpose());
            if let Some(found) = parsed.map_err(|why| unreadable(map, &format!("{name} in {map}"), &why))? {
                return Ok(Some(found));
            }
        }
        let found = inputs.game_file(&self.level, name)?;
        found.map(|file| parser(&file.bytes).map_err(|why| file.refusal(&why))).transpose()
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
