//! Encodes a graph as the sections of a file, each in the postcard format, and decodes it again.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sections::{LoadError, SectionTag, Sections, assemble, damaged};
use super::{Graph, HullLinks, LinkAttributes, NodeTable, Provenance, validate};
use crate::base::collision::{GameCollision, TiledSolids, Tiles};
use crate::base::geometry::Hull;
use crate::base::threads;
use crate::runtime::level::{Geometry, Header, HullRules, Level};
use crate::runtime::probe::{FloorMap, StoredFloor};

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
const PLAYERS: SectionTag = *b"PLYR";
const MADE_LINKS: SectionTag = *b"MADE";
const ENTITIES: SectionTag = *b"ents";
const ENTITY_ORIGINS: SectionTag = *b"esrc";
const STARTS: SectionTag = *b"strt";
const FLOOR_MAPS: SectionTag = *b"flor";
const PROVENANCE: SectionTag = *b"bild";

pub(super) fn encode_graph(graph: &Graph) -> Vec<u8> {
    let (links, level) = threads::join(|| encode(&graph.links), || encode(&graph.level.solids.contents));
    let mut sections = vec![
        (HEADER, encode(&graph.level.header)),
        (NODES, encode(&graph.nodes())),
        (LINKS, links),
        (LEVEL, level),
        (GATE_SOLIDS, encode(&graph.level.gate_solids)),
        (DECKS, encode(&graph.level.decks)),
        (WATER, encode(&graph.level.water)),
        (AREAS, encode(&graph.level.areas)),
    ];
    // These two are written only when needed, so that an older reader refuses no graph that it could use.
    let allowed = Vec::from_iter(graph.hulls().iter().map(|hull| &hull.allow));
    sections.extend(allowed.iter().any(|tags| !tags.is_empty()).then(|| (ALLOWED_TAGS, encode(&allowed))));
    let split = all_attributes(graph).filter(|(.., attributes)| !attributes.parts.is_empty());
    let parts = Vec::from_iter(split.map(|(hull, index, attributes)| (hull, index, &attributes.parts)));
    sections.extend((!parts.is_empty()).then(|| (LINK_PARTS, encode(&parts))));
    let rules = &graph.level.header.hull_rules;
    sections.extend((*rules != HullRules::default()).then(|| (HULL_RULES, encode(rules))));
    let players = Vec::from_iter(graph.hulls().iter().map(|hull| hull.player));
    let follow_names = graph.hulls().iter().all(|hull| hull.player == Hull::is_player_name(&hull.name));
    sections.extend((!follow_names).then(|| (PLAYERS, encode(&players))));
    let entities = &graph.level.header.entities;
    sections.extend((!entities.list.is_empty()).then(|| (ENTITIES, encode(entities))));
    // An older reader would take the made nodes and the areas for the mapper's, so it must refuse them.
    if entities.list.iter().any(|entity| entity.area.is_some() || !entity.nodes.is_empty()) {
        let made = all_attributes(graph).filter_map(|(hull, index, attributes)| {
            Some((hull, index, attributes.entity?, Vec::from_iter(attributes.parts.iter().map(|part| part.entity))))
        });
        sections.push((MADE_LINKS, encode(&Vec::from_iter(made))));
    }
    sections.extend((!graph.level.starts.is_empty()).then(|| (STARTS, encode(&graph.level.starts))));
    let floors = Vec::from_iter(graph.level.floor_maps().map(|map| map.map(FloorMap::stored)));
    sections.extend(floors.iter().any(Option::is_some).then(|| (FLOOR_MAPS, encode(&floors))));
    sections.extend(graph.provenance.iter().map(|provenance| (PROVENANCE, encode(provenance))));
    let origins = graph.provenance.iter().map(|provenance| &provenance.entities).filter(|origins| !origins.is_empty());
    sections.extend(origins.map(|origins| (ENTITY_ORIGINS, encode(origins))));
    assemble(&sections)
}

/// The attributes of every hull's links, each with the hull and its own index.
fn all_attributes(graph: &Graph) -> impl Iterator<Item = (usize, usize, &LinkAttributes)> {
    let hulls = graph.links.iter().enumerate();
    hulls.flat_map(|(hull, links)| links.attributes.iter().enumerate().map(move |(index, each)| (hull, index, each)))
}

fn attributes_at(links: &mut [HullLinks], hull: usize, index: usize) -> Result<&mut LinkAttributes, LoadError> {
    let attributes = links.get_mut(hull).and_then(|links| links.attributes.get_mut(index));
    attributes.ok_or_else(|| damaged("details are given for a link that is not there"))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a graph holds only types that postcard can write")
}

impl Sections<'_> {
    /// Decodes and validates the graph. `provenance` is the result of [`provenance`](Sections::provenance).
    pub fn graph(&self, provenance: Option<Provenance>) -> Result<Graph, LoadError> {
        let (unlinked, links) = threads::join(|| self.level_and_nodes(provenance.as_ref()), || self.decode(LINKS));
        let (mut links, (level, nodes)): (Vec<HullLinks>, _) = (links?, unlinked?);
        for (hull, index, parts) in self.decode_or_default::<Vec<(usize, usize, _)>>(LINK_PARTS)? {
            attributes_at(&mut links, hull, index)?.parts = parts;
        }
        for (hull, index, entity, of_parts) in self.decode_or_default::<Vec<(usize, usize, _, Vec<_>)>>(MADE_LINKS)? {
            let attributes = attributes_at(&mut links, hull, index)?;
            attributes.entity = Some(entity);
            attributes.parts.iter_mut().zip(of_parts).for_each(|(part, entity)| part.entity = entity);
        }
        let graph = Graph::new(level, nodes, links, provenance);
        validate::graph(&graph).map_err(damaged)?;
        Ok(graph)
    }

    fn level_and_nodes(&self, provenance: Option<&Provenance>) -> Result<(Level, NodeTable), LoadError> {
        let mut header: Header = self.decode(HEADER)?;
        for (hull, tags) in header.hulls.iter_mut().zip(self.decode_or_default::<Vec<_>>(ALLOWED_TAGS)?) {
            hull.allow = tags;
        }
        let mut players = self.decode_or_default::<Vec<bool>>(PLAYERS)?.into_iter();
        for hull in &mut header.hulls {
            hull.player = players.next().unwrap_or(Hull::is_player_name(&hull.name));
        }
        header.entities = self.decode_or_default(ENTITIES)?;
        header.hull_rules = self.decode_or_default(HULL_RULES)?;
        validate::header(&header).map_err(damaged)?;
        let tiles: Tiles = self.decode(LEVEL)?;
        let owners = provenance.map_or(GameCollision::OWNER as usize, |known| known.solids.len());
        if !tiles.is_valid(owners) {
            return Err(damaged("a tile is malformed"));
        }
        if tiles.generated_count() > Tiles::MAX_GENERATED {
            return Err(damaged(format!("its terrains and scatters have more than {} tiles", Tiles::MAX_GENERATED)));
        }
        let nodes = NodeTable::new(self.decode(NODES)?, &header);
        let geometry = Geometry {
            solids: TiledSolids::new(tiles, owners),
            gate_solids: self.decode(GATE_SOLIDS)?,
            decks: self.decode(DECKS)?,
            water: self.decode(WATER)?,
            areas: self.decode(AREAS)?,
            starts: self.decode_or_default(STARTS)?,
        };
        let level = Level::new(header, geometry);
        for (hull, stored) in level.hull_ids().zip(self.decode_or_default::<Vec<Option<StoredFloor>>>(FLOOR_MAPS)?) {
            if let Some(stored) = stored {
                level.floor_map_or(hull, |map| map.load(stored));
            }
        }
        Ok((level, nodes))
    }

    /// The record of the build, not yet validated. Callers read it first, so this also refuses a file that is too new.
    pub fn provenance(&self) -> Result<Option<Provenance>, LoadError> {
        let known = [
            HEADER,
            NODES,
            LINKS,
            LEVEL,
            GATE_SOLIDS,
            DECKS,
            WATER,
            AREAS,
            HULL_RULES,
            ALLOWED_TAGS,
            LINK_PARTS,
            PLAYERS,
            MADE_LINKS,
        ];
        if let Some((tag, _)) = self.0.iter().find(|(tag, _)| tag[0].is_ascii_uppercase() && !known.contains(tag)) {
            return Err(LoadError::TooNew(format!("a section {}", tag.escape_ascii())));
        }
        let read = |_| Ok(Provenance { entities: self.decode_or_default(ENTITY_ORIGINS)?, ..self.decode(PROVENANCE)? });
        self.find(PROVENANCE).map(read).transpose()
    }

    fn decode_or_default<T: DeserializeOwned + Default>(&self, tag: SectionTag) -> Result<T, LoadError> {
        self.find(tag).map_or(Ok(T::default()), |_| self.decode(tag))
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
        let (mut refused, mut loaded, mut routed) = (0, 0, 0);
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
            if let Some(route) = Router::new().route(&world, &request).unwrap().route() {
                assert!(route.legs.iter().flat_map(|leg| leg.from.into_iter().chain(leg.to)).all(f32::is_finite));
                assert!(route.legs.windows(2).all(|legs| legs[0].to == legs[1].from), "{route:?}");
                routed += 1;
            }
            Router::new().diagnose(&world, &request).unwrap();
        }
        assert!(refused > 300 && loaded > 300 && routed > 100, "{refused} refused, {loaded} loaded, {routed} routed");
    }
}
