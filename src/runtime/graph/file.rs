//! Which section of a graph file holds what, each in postcard.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sections::{LoadError, SectionTag, Sections, assemble, damaged, read_file};
use super::{Graph, Header, HullRules, Provenance, validate};
use crate::base::collision::{GameCollision, TiledSolids, Tiles};
use crate::base::threads;

// A reader must understand a section whose tag starts with a capital, and skips any other that it does not know.
const HEADER: SectionTag = *b"HEAD";
const NODES: SectionTag = *b"NODE";
const LINKS: SectionTag = *b"LINK";
const LEVEL: SectionTag = *b"LEVL";
const GATE_SOLIDS: SectionTag = *b"GATE";
const DECKS: SectionTag = *b"DECK";
const WATER: SectionTag = *b"WATR";
const AREAS: SectionTag = *b"AREA";
const ALLOWED_TAGS: SectionTag = *b"ALOW";
const LINK_PARTS: SectionTag = *b"PART";
const HULL_RULES: SectionTag = *b"HULR";
const STARTS: SectionTag = *b"strt";
const PROVENANCE: SectionTag = *b"bild";

impl Graph {
    /// Reads and validates a graph file.
    pub fn load(path: impl AsRef<Path>) -> Result<Graph, LoadError> {
        Graph::from_bytes(&read_file(path.as_ref())?)
    }

    /// Reads and validates the bytes of a graph file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Graph, LoadError> {
        let sections = Sections::read(bytes)?;
        sections.graph(sections.provenance()?)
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
        // These two are written only when needed, so that an older reader refuses no graph that it could use.
        let allowed = Vec::from_iter(self.hulls().iter().map(|hull| &hull.allow));
        sections.extend(allowed.iter().any(|tags| !tags.is_empty()).then(|| (ALLOWED_TAGS, encode(&allowed))));
        let parts = Vec::from_iter(self.layers.iter().enumerate().flat_map(|(hull, hull_links)| {
            let attributes =
                hull_links.attributes.iter().enumerate().filter(|(_, attributes)| !attributes.parts.is_empty());
            attributes.map(move |(index, attributes)| (hull, index, &attributes.parts))
        }));
        sections.extend((!parts.is_empty()).then(|| (LINK_PARTS, encode(&parts))));
        let rules = &self.header.hull_rules;
        sections.extend((*rules != HullRules::default()).then(|| (HULL_RULES, encode(rules))));
        sections.extend((!self.starts.is_empty()).then(|| (STARTS, encode(&self.starts))));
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

impl Sections<'_> {
    /// The graph, given what [`provenance`](Sections::provenance) gave.
    pub fn graph(&self, provenance: Option<Provenance>) -> Result<Graph, LoadError> {
        let (graph, layers) = threads::join(|| self.unlinked(provenance), || self.decode(LINKS));
        let mut graph = Graph { layers: layers?, ..graph? };
        for (hull, index, parts) in self.decode_if_there::<Vec<(usize, usize, _)>>(LINK_PARTS)?.unwrap_or_default() {
            let attributes = graph.layers.get_mut(hull).and_then(|hull_links| hull_links.attributes.get_mut(index));
            attributes.ok_or_else(|| damaged("moves are given for a link that is not there"))?.parts = parts;
        }
        validate::graph(&graph).map_err(damaged)?;
        Ok(graph)
    }

    fn unlinked(&self, provenance: Option<Provenance>) -> Result<Graph, LoadError> {
        let mut header: Header = self.decode(HEADER)?;
        let allowed: Vec<Vec<String>> = self.decode_if_there(ALLOWED_TAGS)?.unwrap_or_default();
        header.hulls.iter_mut().zip(allowed).for_each(|(hull, tags)| hull.allow = tags);
        header.hull_rules = self.decode_if_there(HULL_RULES)?.unwrap_or_default();
        validate::header(&header).map_err(damaged)?;
        let tiles: Tiles = self.decode(LEVEL)?;
        let owners = provenance.as_ref().map_or(GameCollision::OWNER as usize, |known| known.solids.len());
        if !tiles.is_valid(owners) {
            return Err(damaged("a tile is malformed"));
        }
        if tiles.generated_count() > Tiles::MAX_GENERATED {
            return Err(damaged(format!("its terrains and scatters have more than {} tiles", Tiles::MAX_GENERATED)));
        }
        let bare =
            Graph::unlinked(header, self.decode(NODES)?, TiledSolids::new(tiles, owners), self.decode(GATE_SOLIDS)?);
        let (decks, water, areas) = (self.decode(DECKS)?, self.decode(WATER)?, self.decode(AREAS)?);
        let starts = self.decode_if_there(STARTS)?.unwrap_or_default();
        Ok(Graph { decks, water, areas, starts, provenance, ..bare })
    }

    /// What the file says of its build, unvalidated. It is the first thing read, so it refuses a file that is too new.
    pub fn provenance(&self) -> Result<Option<Provenance>, LoadError> {
        let known =
            [HEADER, NODES, LINKS, LEVEL, GATE_SOLIDS, DECKS, WATER, AREAS, HULL_RULES, ALLOWED_TAGS, LINK_PARTS];
        if let Some((tag, _)) = self.0.iter().find(|(tag, _)| tag[0].is_ascii_uppercase() && !known.contains(tag)) {
            return Err(LoadError::TooNew(format!("a section {}", tag.escape_ascii())));
        }
        self.decode_if_there(PROVENANCE)
    }

    fn decode_if_there<T: DeserializeOwned>(&self, tag: SectionTag) -> Result<Option<T>, LoadError> {
        self.find(tag).map(|_| self.decode(tag)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Request, Router, World};

    const SAMPLE: &[u8] = include_bytes!("../../../graphs/depot.graph");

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
