//! The graph file: a table of checksummed sections, each in postcard. `docs/graph-file.md` has the layout.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Graph, Header, Provenance, validate};
use crate::collision::{Own, Scenery, Tiles};
use crate::threads;

const MAGIC: &[u8; 8] = b"NODEGRPH";
const VERSION: u32 = 1;
/// A million nodes take about 200 MB for each hull.
const MAX_BYTES: u64 = 16 << 30;

type SectionTag = [u8; 4];
type Checksum = [u8; 16];

// A reader must understand a section whose tag starts with a capital, and skips any other that it does not know.
const HEADER: SectionTag = *b"HEAD";
const NODES: SectionTag = *b"NODE";
const LINKS: SectionTag = *b"LINK";
const LEVEL: SectionTag = *b"LEVL";
const GATE_SOLIDS: SectionTag = *b"GATE";
const DECKS: SectionTag = *b"DECK";
const WATER: SectionTag = *b"WATR";
const AREAS: SectionTag = *b"AREA";
const PROVENANCE: SectionTag = *b"bild";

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
    #[error("a graph file may be at most {} GB", MAX_BYTES >> 30)]
    TooLarge,
    /// It was cut short or altered.
    #[error("the graph file is damaged: {0}")]
    Damaged(String),
}

impl Graph {
    /// Reads and validates a graph file.
    pub fn load(path: impl AsRef<Path>) -> Result<Graph, LoadError> {
        Graph::from_bytes(&Graph::read_file(path.as_ref())?)
    }

    /// A file's bytes, unless its first few or its size show that it is no graph.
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

    /// Reads and validates the bytes of a graph file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Graph, LoadError> {
        let sections = Sections::read(bytes)?;
        sections.graph(sections.provenance()?)
    }

    pub(crate) fn section_sizes(bytes: &[u8]) -> Result<Vec<(String, usize)>, LoadError> {
        Ok(Sections::read(bytes)?.0.iter().map(|(tag, body)| (tag.escape_ascii().to_string(), body.len())).collect())
    }

    /// The bytes of the graph's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (links, level) = threads::join(|| encode(&self.layers), || encode(&self.level.plan));
        let mut sections = vec![
            (HEADER, encode(&self.header)),
            (NODES, encode(&self.nodes)),
            (LINKS, links),
            (LEVEL, level),
            (GATE_SOLIDS, encode(&self.gate_solids)),
            (DECKS, encode(&self.decks)),
            (WATER, encode(&self.water)),
            (AREAS, encode(&self.areas)),
        ];
        sections.extend(self.provenance.iter().map(|provenance| (PROVENANCE, encode(provenance))));
        assemble(&sections)
    }

    /// Forgets what only a mapper needs: input paths and hashes, warnings, and solids' names and lines.
    pub fn strip(&mut self) {
        self.provenance = None;
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a graph holds only types that postcard can write")
}

fn checksum(bytes: &[u8]) -> Checksum {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|i| hash.as_bytes()[i])
}

fn damaged(how: impl Into<String>) -> LoadError {
    LoadError::Damaged(how.into())
}

fn assemble(sections: &[(SectionTag, Vec<u8>)]) -> Vec<u8> {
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

pub(crate) struct Sections<'a>(Vec<(SectionTag, &'a [u8])>);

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
            if tag[0].is_ascii_uppercase()
                && ![HEADER, NODES, LINKS, LEVEL, GATE_SOLIDS, DECKS, WATER, AREAS].contains(&tag)
            {
                return Err(LoadError::TooNew(format!("a section {}", tag.escape_ascii())));
            }
            sections.push((tag, body));
        }
        if rest.is_empty() { Ok(Sections(sections)) } else { Err(damaged("bytes follow its last section")) }
    }

    /// The graph, given what [`provenance`](Sections::provenance) gave.
    pub fn graph(&self, provenance: Option<Provenance>) -> Result<Graph, LoadError> {
        let (graph, layers) = threads::join(|| self.unlinked(provenance), || self.decode(LINKS));
        let graph = Graph { layers: layers?, ..graph? };
        validate::graph(&graph).map_err(damaged)?;
        Ok(graph)
    }

    fn unlinked(&self, provenance: Option<Provenance>) -> Result<Graph, LoadError> {
        let header: Header = self.decode(HEADER)?;
        validate::header(&header).map_err(damaged)?;
        let tiles: Tiles = self.decode(LEVEL)?;
        let owners = provenance.as_ref().map_or(Own::OWNER as usize, |known| known.solids.len());
        if !tiles.is_valid(owners) {
            return Err(damaged("a tile is malformed"));
        }
        if tiles.generated_count() > Tiles::MAX_GENERATED {
            return Err(damaged(format!("its terrains and scatters have more than {} tiles", Tiles::MAX_GENERATED)));
        }
        let bare = Graph::unlinked(header, self.decode(NODES)?, Scenery::new(tiles, owners), self.decode(GATE_SOLIDS)?);
        let (decks, water, areas) = (self.decode(DECKS)?, self.decode(WATER)?, self.decode(AREAS)?);
        Ok(Graph { decks, water, areas, provenance, ..bare })
    }

    /// What the file says of its build, unvalidated.
    pub fn provenance(&self) -> Result<Option<Provenance>, LoadError> {
        self.find(PROVENANCE).map(|_| self.decode(PROVENANCE)).transpose()
    }

    fn find(&self, tag: SectionTag) -> Option<&'a [u8]> {
        self.0.iter().find(|(found, _)| *found == tag).map(|&(_, body)| body)
    }

    fn decode<T: DeserializeOwned>(&self, tag: SectionTag) -> Result<T, LoadError> {
        let body = self.find(tag).ok_or_else(|| damaged(format!("section {} is missing", tag.escape_ascii())))?;
        postcard::from_bytes(body).map_err(|_| damaged(format!("section {} cannot be decoded", tag.escape_ascii())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Request, Router, World};

    const SAMPLE: &[u8] = include_bytes!("../../graphs/depot.graph");

    fn sections() -> Vec<(SectionTag, Vec<u8>)> {
        Sections::read(SAMPLE).unwrap().0.into_iter().map(|(tag, body)| (tag, body.to_vec())).collect()
    }

    #[test]
    fn an_unknown_section_is_skipped_unless_its_tag_says_otherwise() {
        let with = |tag: SectionTag| Graph::from_bytes(&assemble(&[sections(), vec![(tag, vec![1, 2, 3])]].concat()));
        assert_eq!(with(*b"xtra").unwrap().to_bytes(), SAMPLE);
        assert!(matches!(with(*b"XTRA"), Err(LoadError::TooNew(_))));
    }

    #[test]
    fn damage_under_a_good_checksum_is_refused_or_harmless() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut refused, mut loaded) = (0, 0);
        for _ in 0..3000 {
            let mut sections = sections();
            let body = &mut random.choice(&mut sections).unwrap().1;
            *random.choice(body).unwrap() = random.u8(..);
            let Ok(graph) = Graph::from_bytes(&assemble(&sections)) else {
                refused += 1;
                continue;
            };
            loaded += 1;
            let ends = [(); 2].map(|()| random.choice(graph.nodes()).unwrap().at);
            let (world, request) = (World::new(graph), Request::new(ends[0], ends[1]));
            Router::new().route(&world, &request).unwrap();
            Router::new().diagnose(&world, &request).unwrap();
        }
        assert!(refused > 300 && loaded > 300, "{refused} refused, {loaded} loaded");
    }
}
