//! The compiled, immutable graph: a level, its nodes, and the links of each hull. Also its file format.

mod describe;
mod dijkstra;
mod discounts;
mod draw;
mod edits;
mod file;
mod hierarchy;
mod items;
mod landmarks;
mod links;
mod node_index;
mod nodes;
mod prove;
mod provenance;
mod search_index;
mod sections;
mod validate;
mod zones;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

pub use describe::{Obstacle, Refusal};
pub(crate) use discounts::Discounts;
pub use draw::Draw;
pub(crate) use draw::parabola;
pub(crate) use edits::{AddedLink, AddedNode, Basis, Edits};
pub(crate) use hierarchy::{Cluster, ExitHeuristics, Hierarchy};
pub use items::{Hint, Labels, Link, Node, NodeId, NodeKind};
pub(crate) use landmarks::{LANDMARKS, Landmarks};
pub(crate) use links::{
    CompiledLink, Edge, Gates, HullLinks, LinkAttributes, PairOverride, Part, gates_needed, gates_of_all,
};
#[cfg(feature = "navmesh")]
pub(crate) use nodes::BAR_TAG;
pub(crate) use nodes::{Endpoint, NodeTable};
pub(crate) use prove::{Proof, Prover};
pub(crate) use provenance::{Origin, Provenance};
pub(crate) use search_index::IndexedLinks;
use search_index::SearchIndex;
pub use sections::LoadError;
pub(crate) use sections::{Sections, read_file};
pub(crate) use validate::{is_coordinate, is_cost, is_pose};
pub(crate) use zones::Zones;
#[cfg(feature = "compile")]
pub(crate) use {
    draw::obstacles,
    nodes::FIT_TAG,
    provenance::{EntitySource, Input, SolidSource},
};

use crate::base::collision::{GameCollision, Region};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Hull, Move, Units, Up};
use crate::base::wording;
use crate::runtime::level::{Entity, EntityId, Gate, GateId, HullId, Level, Opening, Settings, SolidId};
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Scratch};

/// A link is pruned only if a path of other links is at most this many times as long. The manual promises 1.05.
pub(crate) const MAX_PRUNE_RATIO: f32 = 1.04;

/// Nodes, their links for each hull, and the collision that moveprobes need. Share it between threads.
///
/// Methods that take an id panic if it belongs to another graph and is out of range here.
pub struct Graph {
    pub(crate) level: Arc<Level>,
    pub(crate) nodes: Arc<NodeTable>,
    /// One per hull.
    links: Vec<HullLinks>,
    /// One per hull.
    indexes: Vec<SearchIndex>,
    /// `None` in a stripped graph, and in an edited one.
    pub(crate) provenance: Option<Provenance>,
    checksum: std::sync::OnceLock<[u8; 16]>,
    /// What a game has changed in play, with the compiled graph.
    pub(crate) edits: Option<Box<Edits>>,
}

/// The state of a graph's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileUsage {
    /// How many the level has.
    pub tiles: usize,
    /// How many are unpacked or generated now.
    pub loaded: usize,
    /// An estimate of the memory that the loaded ones use.
    pub bytes: usize,
}

/// A name that the graph does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no {kind} is called {name:?}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
#[non_exhaustive]
pub struct UnknownName {
    /// What was sought, such as `node`, `hull` or `gate`.
    pub kind: &'static str,
    /// The name asked for.
    pub name: String,
    /// The likeliest of the names that exist.
    pub help: Option<String>,
}

impl UnknownName {
    pub(crate) fn among<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> UnknownName {
        UnknownName { kind, name: name.to_owned(), help: wording::suggest(name, known) }
    }
}

impl Graph {
    pub(crate) fn new(
        level: impl Into<Arc<Level>>,
        nodes: impl Into<Arc<NodeTable>>,
        links: Vec<HullLinks>,
        provenance: Option<Provenance>,
    ) -> Graph {
        let indexes = links.iter().map(|_| SearchIndex::default()).collect();
        Graph {
            level: level.into(),
            nodes: nodes.into(),
            links,
            indexes,
            provenance,
            edits: None,
            checksum: Default::default(),
        }
    }

    /// Reads and validates a graph file.
    pub fn load(path: impl AsRef<Path>) -> Result<Graph, LoadError> {
        Graph::from_bytes(&read_file(path.as_ref())?)
    }

    /// Reads and validates the bytes of a graph file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Graph, LoadError> {
        let sections = Sections::read(bytes)?;
        let graph = sections.graph(sections.provenance()?)?;
        graph.checksum.get_or_init(|| sections.checksum(bytes));
        Ok(graph)
    }

    /// The checksum of the graph's file.
    pub(crate) fn checksum(&self) -> [u8; 16] {
        // Only the compiler makes a graph that has no file. So a game need not link the encoder.
        #[cfg(feature = "compile")]
        self.checksum.get_or_init(|| {
            let bytes = self.to_bytes();
            Sections::read(&bytes).map(|sections| sections.checksum(&bytes)).unwrap_or_default()
        });
        self.checksum.get().copied().unwrap_or_default()
    }

    /// The bytes of the graph's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::encode_graph(self)
    }

    /// Removes what only a mapper needs: input paths and hashes, warnings, and solids' names and lines.
    pub fn strip(&mut self) {
        self.provenance = None;
    }

    /// What one unit of every length measures.
    pub fn units(&self) -> Units {
        self.level.header.frame.units
    }

    /// The up axis of every position, in and out.
    pub fn up(&self) -> Up {
        self.level.header.frame.up
    }

    /// The ranges that the graph was built with.
    pub fn settings(&self) -> &Settings {
        &self.level.header.settings
    }

    /// The hulls, indexed by [`HullId`].
    pub fn hulls(&self) -> &[Hull] {
        &self.level.header.hulls
    }

    /// The gates, indexed by [`GateId`].
    pub fn gates(&self) -> &[Gate] {
        &self.level.header.gates
    }

    /// The teleporters, buttons, items and other entities, indexed by [`EntityId`].
    pub fn entities(&self) -> &[Entity] {
        &self.level.header.entities.list
    }

    /// The ways to open gates by using entities, ordered by gate.
    pub fn openings(&self) -> &[Opening] {
        &self.level.header.entities.openings
    }

    /// The nodes, indexed by [`NodeId`].
    pub fn nodes(&self) -> &[Node] {
        self.nodes.all()
    }

    /// The warnings from when the graph was built, with paths relative to its map. None if it was stripped.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.compiled().provenance.as_ref().map_or(&[], |known| &known.warnings)
    }

    /// Every gate's id.
    pub fn gate_ids(&self) -> impl Iterator<Item = GateId> + use<> {
        (0..self.level.header.gates.len() as u32).map(GateId)
    }

    /// Every hull's id.
    pub fn hull_ids(&self) -> impl Iterator<Item = HullId> + use<> {
        self.level.hull_ids()
    }

    /// Every node's id.
    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.nodes.ids()
    }

    /// The id of the hull with that name.
    pub fn hull_named(&self, name: &str) -> Result<HullId, UnknownName> {
        let names = || self.hulls().iter().map(|hull| hull.name.as_str());
        let index = names().position(|known| known == name);
        index.map(|index| HullId(index as u32)).ok_or_else(|| UnknownName::among("hull", name, names()))
    }

    /// The id of the gate with that name.
    pub fn gate_named(&self, name: &str) -> Result<GateId, UnknownName> {
        let names = self.gates().iter().map(|gate| gate.name.as_str());
        self.level.find_gate(name).ok_or_else(|| UnknownName::among("gate", name, names))
    }

    /// The id of the entity with that name.
    pub fn entity_named(&self, name: &str) -> Result<EntityId, UnknownName> {
        let names = || self.entities().iter().map(|entity| entity.name.as_str());
        let index = names().position(|known| known == name);
        index.map(|index| EntityId(index as u32)).ok_or_else(|| UnknownName::among("entity", name, names()))
    }

    /// The entity that the compiler made a node for. `None` for the mapper's own nodes, which come first.
    pub fn node_entity(&self, node: NodeId) -> Option<EntityId> {
        self.level.header.entities.of_node(node.0)
    }

    /// The id of the node with that name.
    pub fn node_named(&self, name: &str) -> Result<NodeId, UnknownName> {
        let names = self.nodes().iter().filter_map(|node| node.name.as_deref());
        self.nodes.named(name).ok_or_else(|| UnknownName::among("node", name, names))
    }

    /// Where the hull is when it is at the node, or `None` if it cannot use the node.
    pub fn rest(&self, node: NodeId, hull: HullId) -> Option<[f32; 3]> {
        self.pose(node, hull).map(|pose| self.to_map_axes(pose.at))
    }

    /// The hull's links, one per direction and move, ordered by their ends. Pruned pairs are left out.
    pub fn links(&self, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        self.node_ids().flat_map(move |node| self.links_from(node, hull))
    }

    /// The hull's links that leave one node.
    pub fn links_from(&self, from: NodeId, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        let links = self.hull_links(hull);
        links.edges_from(from).iter().map(move |edge| {
            let attributes = links.attributes(edge);
            Link {
                from,
                to: edge.to,
                by: edge.by,
                moves: if attributes.forced { [edge.by].into() } else { links.moves_needed(edge) },
                cost: edge.cost,
                gates: &attributes.gates,
                platforms_away: &attributes.away,
                forced: attributes.forced,
                entity: attributes.entity.or_else(|| self.ladder_of(edge.by, [Some(from), Some(edge.to)])),
                labels: &attributes.labels,
                apex: attributes.apex,
                parts: &attributes.parts,
            }
        })
    }

    /// The teleporter or jump pad that a link would set off by accident. Routes avoid such a link while that is on.
    pub fn sets_off(&self, link: Link<'_>, hull: HullId) -> Option<EntityId> {
        let (mut from, to) = (self.pose(link.from, hull)?, self.pose(link.to, hull)?);
        let (areas, reach) = (self.level.areas_of(hull), self.level.hang_offset(hull));
        if link.forced
            || !link.by.is_probed()
            || !self.level.has_triggers()
            || !areas.any_in_plan(from.at, to.at, reach, |_| true)
        {
            return None;
        }
        let (mut scratch, whole) = (Scratch::default(), link.parts.is_empty().then_some((link.by, to, link.apex)));
        link.parts.iter().map(|part| (part.by, part.to, part.apex)).chain(whole).find_map(|(by, to, apex)| {
            self.level.prober(hull, &mut scratch).retrace(by, std::mem::replace(&mut from, to), to, apex);
            let (_, area) =
                self.level.first_area(hull, &scratch.feet(), |area| self.level.trigger_of(area).is_some())?;
            self.level.trigger_of(area)
        })
    }

    /// How many links there are, over all hulls.
    pub fn link_count(&self) -> usize {
        self.links.iter().map(HullLinks::edge_count).sum()
    }

    /// The name that the mapper gave it, or else one such as `brush 12`.
    pub fn obstacle_name(&self, obstacle: Obstacle) -> String {
        match (obstacle, &self.compiled().provenance) {
            (Obstacle::Gate(gate), _) => self.gates()[gate.index()].name.clone(),
            (Obstacle::Solid(solid), Some(provenance)) => provenance.solids[solid.index()].name.clone(),
            (Obstacle::Solid(solid), None) => format!("solid {}", solid.0),
            (Obstacle::Own, _) => "the game's own collision".to_owned(),
        }
    }

    /// Where a solid was declared, as `file:line`. `None` for a gate, or in a stripped graph.
    pub fn obstacle_source(&self, obstacle: Obstacle) -> Option<String> {
        let (Obstacle::Solid(solid), Some(provenance)) = (obstacle, &self.compiled().provenance) else { return None };
        Some(provenance.show(provenance.solids[solid.index()].origin))
    }

    /// Its name, and where it was declared.
    pub fn obstacle_label(&self, obstacle: Option<Obstacle>) -> String {
        let Some(obstacle) = obstacle else { return "a solid".to_owned() };
        let source = self.obstacle_source(obstacle).map(|source| format!(" ({source})"));
        self.obstacle_name(obstacle) + &source.unwrap_or_default()
    }

    /// Where a node was declared, as `file:line`. `None` in a stripped graph, or for a node that was added in play.
    pub fn node_source(&self, node: NodeId) -> Option<String> {
        self.compiled()
            .provenance
            .as_ref()
            .filter(|_| !self.is_added(node))
            .map(|known| known.show(known.nodes[node.index()]))
    }

    /// Where an entity was declared, as `file:line`. `None` in a stripped graph.
    pub fn entity_source(&self, entity: EntityId) -> Option<String> {
        self.compiled().provenance.as_ref().map(|known| known.show(known.entities[entity.index()].origin))
    }

    /// Its kind, its name and where it was declared, as in `jump pad p1 (arena.map:80)`.
    pub fn entity_label(&self, entity: EntityId) -> String {
        let Entity { kind, name, .. } = self.level.entity(entity);
        let source = self.entity_source(entity).map(|source| format!(" ({source})"));
        format!("{kind} {name}{}", source.unwrap_or_default())
    }

    /// A clause that names the gates passed, or nothing if there are none.
    pub fn describe_gates(&self, gates: &[GateId]) -> String {
        if gates.is_empty() { String::new() } else { format!(", through {}", self.gate_names(gates).join(" and ")) }
    }

    /// A node's name, or `#id` if it has none.
    pub fn node_label(&self, node: NodeId) -> String {
        self.nodes[node].name.clone().unwrap_or_else(|| format!("#{}", node.0))
    }

    /// A hull's name.
    pub fn hull_name(&self, hull: HullId) -> &str {
        &self.level.hull(hull).name
    }

    /// The names of some gates.
    pub fn gate_names(&self, gates: &[GateId]) -> Vec<&str> {
        gates.iter().map(|gate| self.gates()[gate.index()].name.as_str()).collect()
    }

    /// A length for a person, to the precision that the graph's units call for.
    pub fn show_length(&self, length: f32) -> String {
        self.level.header.frame.show_length(length)
    }

    /// A position for a person.
    pub fn show_point(&self, at: [f32; 3]) -> String {
        self.level.header.frame.show_point(at)
    }

    /// One clause that says what stopped the hull, where, and by how much.
    pub fn describe(&self, refusal: &Refusal, hull: HullId) -> String {
        describe::refusal(self, refusal, hull)
    }

    /// Draws the faces of the level and of the gates.
    pub fn draw_level(&self, sink: &mut impl Draw) {
        draw::level(self, sink);
    }

    /// Draws one hull's links, then the nodes. It leaves out the links through a teleporter or a pad that is always on.
    pub fn draw(&self, hull: HullId, sink: &mut impl Draw) {
        draw::links_and_nodes(self, hull, sink);
    }

    /// The points of a line that shows a link or a leg: its ends or, given a jump's `apex`, its parabola.
    pub fn line_of(&self, from: [f32; 3], to: [f32; 3], apex: Option<f32>) -> Vec<[f32; 3]> {
        let Some(apex) = apex else { return vec![from, to] };
        parabola(self.to_z_up(from), self.to_z_up(to), apex, 8).map(|at| self.to_map_axes(at)).collect()
    }

    /// Builds the indexes that the first request for each hull would otherwise build, and unpacks the floor maps.
    /// `World::new` does this for a graph of up to 4,096 nodes. If the level has at most 64 tiles and no tile budget,
    /// it loads them too. For a larger level, use [`load_tiles`](Graph::load_tiles).
    pub fn warm(&self) {
        self.nodes.warm();
        self.level.warm();
        for indexed in self.hull_ids().map(|hull| self.indexed(hull)) {
            indexed.cost_per_length();
            indexed.zones();
            indexed.landmarks();
        }
    }

    /// Builds the hull's hierarchy, and returns its size in bytes. With it, a long route crosses each cluster of nodes
    /// in one step. Routes cost the same without it. It saves time from some thousands of nodes. Any thread may call it.
    pub fn build_hierarchy(&self, hull: HullId) -> usize {
        self.indexed(hull).build_hierarchy().memory()
    }

    /// Unpacks all of the hull's floor map, and returns its size in bytes. Otherwise each part of a large map is
    /// unpacked when a route first crosses it. If the graph's file has no floor map, it builds one. That changes only
    /// which of two equally cheap paths a search takes. Any thread may call it.
    pub fn survey_floor(&self, hull: HullId) -> usize {
        // Other worlds share the map, so it must not hold the nodes that one of them has added.
        let build = |map: &mut _| _ = self.level.map_floor(map, hull, &self.compiled().hull_links(hull).poses, None);
        if self.level.uses_floor_maps { self.level.floor_map_or(hull, build).unpack() } else { 0 }
    }

    /// Sets whether routes use the floor map, as they do by default. Without it they are slower, and differ only
    /// where two paths through the nodes cost the same.
    pub fn set_surveying(&mut self, is_on: bool) {
        self.own_level().uses_floor_maps = is_on;
    }

    /// Limits the memory of the loaded tiles, by unloading those that were used longest ago. `None`, the default, keeps
    /// them all. No answer depends on it. Drawing or dumping the level loads every tile, whatever the budget.
    pub fn set_tile_budget(&mut self, bytes: Option<usize>) {
        self.own_level().solids.set_budget(bytes);
    }

    /// Loads the tiles in a box now, rather than when a probe first touches them. Any thread may call it.
    pub fn load_tiles(&self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) {
        let corners = [min.into(), max.into()].map(|corner| self.to_z_up(corner));
        self.level.solids.prepare(&Region::boxed(Bounds::of(corners)));
    }

    /// How many tiles there are, and how much memory the loaded ones use.
    pub fn tile_usage(&self) -> TileUsage {
        let (loaded, bytes) = self.level.solids.usage();
        TileUsage { tiles: self.level.solids.tile_count(), loaded, bytes }
    }

    /// The level, which an edited graph must first stop sharing.
    fn own_level(&mut self) -> &mut Level {
        if Arc::get_mut(&mut self.level).is_none() {
            self.level = self.level.share().into();
        }
        Arc::get_mut(&mut self.level).expect("it is not shared now")
    }

    /// The graph without the edits that were made in play.
    fn compiled(&self) -> &Graph {
        self.edits.as_ref().map_or(self, |edits| &edits.compiled)
    }

    pub(crate) fn compiled_arc(self: &Arc<Graph>) -> &Arc<Graph> {
        self.edits.as_ref().map_or(self, |edits| &edits.compiled)
    }

    /// Whether the node was added in play.
    #[inline]
    pub(crate) fn is_added(&self, node: NodeId) -> bool {
        self.edits.as_ref().is_some_and(|edits| edits.added_node(node).is_some())
    }

    /// Converts a probe's failure to its public form.
    pub(crate) fn refusal(&self, failure: ProbeFailure) -> Refusal {
        let is_gate = matches!(failure.cause, Cause::Gate | Cause::PlatformAway);
        let obstacle = match failure.deck().or(failure.owner.filter(|_| is_gate)) {
            Some(gate) => Some(Obstacle::Gate(GateId(gate))),
            None if failure.owner == Some(GameCollision::OWNER) => Some(Obstacle::Own),
            None => failure.owner.map(|solid| Obstacle::Solid(SolidId(solid))),
        };
        Refusal { cause: failure.cause, at: self.to_map_axes(failure.at.as_vec3()), obstacle }
    }

    /// How many nodes the mapper placed. The made nodes follow them.
    #[cfg(feature = "compile")]
    pub(crate) fn own_node_count(&self) -> usize {
        self.nodes().len().min(self.level.header.entities.first_node() as usize)
    }

    /// A copy of a compiled graph, which shares its level and its nodes.
    #[cfg(feature = "navmesh")]
    pub(crate) fn copy(&self) -> Graph {
        Graph::new(self.level.clone(), self.nodes.clone(), self.links.clone(), self.provenance.clone())
    }

    /// The graph of the mapper's own nodes. `None` if there are no others.
    #[cfg(feature = "compile")]
    pub(crate) fn without_made_nodes(&self) -> Option<Graph> {
        let count = Some(self.own_node_count()).filter(|&count| count < self.nodes().len())?;
        let nodes = NodeTable::new(self.nodes()[..count].to_vec(), &self.level.header);
        let links = self.links.iter().map(|links| links.among_first(count)).collect();
        Some(Graph::new(self.level.share(), nodes, links, self.provenance.clone()))
    }

    /// The ladder that a move uses, if it starts or ends at one of the climb nodes that were made for it.
    #[inline]
    pub(crate) fn ladder_of(&self, by: Move, ends: [Option<NodeId>; 2]) -> Option<EntityId> {
        let hanging =
            ends.into_iter().flatten().filter(|&node| by != Move::Walk && self.nodes[node].kind == NodeKind::Climb);
        hanging.filter_map(|node| self.node_entity(node)).next()
    }

    pub(crate) fn indexed(&self, hull: HullId) -> IndexedLinks<'_> {
        IndexedLinks { graph: self, hull, links: self.hull_links(hull), index: &self.indexes[hull.index()] }
    }

    /// `None` if the hull cannot use the node.
    pub(crate) fn endpoint(&self, node: NodeId, hull: HullId) -> Option<Endpoint> {
        self.pose(node, hull).map(|pose| Endpoint { node: Some(node), pose })
    }

    pub(crate) fn hull_links(&self, hull: HullId) -> &HullLinks {
        &self.links[hull.index()]
    }

    pub(crate) fn pose(&self, node: NodeId, hull: HullId) -> Option<Pose> {
        self.hull_links(hull).poses[node.index()]
    }

    pub(crate) fn to_z_up(&self, at: [f32; 3]) -> Vec3 {
        self.up().to_z_up(at)
    }

    pub(crate) fn to_map_axes(&self, at: Vec3) -> [f32; 3] {
        self.up().to_map_axes(at)
    }

    /// The middle of a gate's solids or, if it has none, of a link that it gates.
    pub(crate) fn gate_centre(&self, gate: GateId) -> Option<[f32; 3]> {
        let of_link = || {
            let link = self.hull_ids().flat_map(|hull| self.links(hull)).find(|link| link.gates.contains(&gate))?;
            Some(Bounds::of([link.from, link.to].map(|node| self.nodes.placed_at(node))))
        };
        Some(self.to_map_axes(self.level.gate_bounds(gate).or_else(of_link)?.centre()))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hulls, nodes, links) = (self.hulls().len(), self.nodes().len(), self.link_count());
        out.debug_struct("Graph").field("hulls", &hulls).field("nodes", &nodes).field("links", &links).finish()
    }
}
