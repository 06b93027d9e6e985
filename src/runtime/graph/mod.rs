//! The compiled, immutable graph, and its file format.

mod changes;
mod describe;
mod draw;
mod fate;
mod file;
mod floor;
mod hierarchy;
mod hull_rules;
mod items;
mod landmarks;
mod layer;
mod node_index;
mod provenance;
mod range;
mod sections;
mod tiles;
mod validate;
mod zones;

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(crate) use changes::Changed;
pub use describe::{Obstacle, Refusal};
pub use draw::Draw;
pub(crate) use draw::parabola;
pub(crate) use fate::{End, EndTree, Fate, Miss};
pub(crate) use hierarchy::{Bearings, Cell, Hierarchy};
use hull_rules::HullView;
pub(crate) use hull_rules::{FIT_TAG, HullRules, Victims};
pub(crate) use items::{Area, Areas};
pub use items::{Gate, GateId, GateKind, Hint, HullId, Labels, Link, Node, NodeId, NodeKind, Settings, SolidId};
pub(crate) use landmarks::{LANDMARKS, Landmarks};
pub(crate) use layer::{Binding, Detail, Edge, Gates, Layer, Part, gates_needed, gates_of_all};
use node_index::NodeIndex;
pub(crate) use provenance::{Input, Origin, Provenance, SolidSource};
pub use sections::LoadError;
pub(crate) use sections::{Sections, read_file};
pub use tiles::TileUsage;
pub(crate) use zones::Zones;

use crate::base::collision::{Form, Scenery, SolidSet};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Frame, Hull, Move, Units, Up};
use crate::base::wording;
use crate::runtime::probe::{Cause, Gait, Prober, Scratch, Spot, Stance, Stop, Survey};

/// How much longer than a pruned pair its substitute may be. The promise to users is 1.05.
pub(crate) const STRETCH: f32 = 1.04;

/// What holds for a whole graph.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub frame: Frame,
    pub settings: Settings,
    pub hulls: Vec<Hull>,
    pub gates: Vec<Gate>,
    // A graph file has it in a section of its own.
    #[serde(skip)]
    pub hull_rules: HullRules,
}

impl Header {
    pub fn gait_of(&self, hull: &Hull) -> Gait {
        Gait::new(hull, self.frame.tolerance(), self.settings.settle_depth)
    }
}

/// Nodes, their links for each hull, and the collision that moveprobes need. Share it between threads.
///
/// Methods that take an id panic if it belongs to another graph and is out of range here.
pub struct Graph {
    pub(crate) header: Header,
    pub(crate) nodes: Vec<Node>,
    /// One per hull.
    pub(crate) layers: Vec<Layer>,
    /// Owners index the provenance's solids.
    pub(crate) level: Scenery,
    /// Movables and controllers. Owners are gate ids.
    pub(crate) gate_solids: SolidSet,
    /// Platforms. Owners are gate ids.
    pub(crate) decks: SolidSet,
    pub(crate) water: SolidSet,
    pub(crate) areas: Areas,
    /// Where players' feet start, in the map's frame.
    pub(crate) starts: Vec<[f32; 3]>,
    pub(crate) provenance: Option<Provenance>,
    gaits: Vec<Gait>,
    hull_views: Vec<HullView>,
    /// One per hull, or none if surveying is off.
    surveys: Vec<OnceLock<Option<Survey>>>,
    node_names: OnceLock<HashMap<String, NodeId>>,
    unlinked_nodes: OnceLock<Vec<NodeId>>,
    node_index: OnceLock<NodeIndex>,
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
    /// A graph with no links yet. The hulls must be valid.
    pub(crate) fn unlinked(header: Header, nodes: Vec<Node>, level: Scenery, gate_solids: SolidSet) -> Graph {
        Graph {
            gaits: header.hulls.iter().map(|hull| header.gait_of(hull)).collect(),
            hull_views: header.hulls.iter().map(|_| HullView::default()).collect(),
            surveys: header.hulls.iter().map(|_| OnceLock::new()).collect(),
            header,
            nodes,
            layers: Vec::new(),
            level,
            gate_solids,
            decks: SolidSet::default(),
            water: SolidSet::default(),
            areas: Areas::default(),
            starts: Vec::new(),
            provenance: None,
            node_names: OnceLock::new(),
            unlinked_nodes: OnceLock::new(),
            node_index: OnceLock::new(),
        }
    }

    /// Its nodes and solids, for a later build to compare with.
    pub(crate) fn without_links(&self) -> Graph {
        let bare =
            Graph::unlinked(self.header.clone(), self.nodes.clone(), self.level.share(), self.gate_solids.clone());
        Graph { decks: self.decks.clone(), water: self.water.clone(), ..bare }
    }

    /// A copy with other links.
    pub(crate) fn with_layers(&self, layers: Vec<Layer>) -> Graph {
        let (areas, starts, provenance) = (self.areas.clone(), self.starts.clone(), self.provenance.clone());
        Graph { layers, areas, starts, provenance, ..self.without_links() }
    }

    /// What one unit of every length measures.
    pub fn units(&self) -> Units {
        self.header.frame.units
    }

    /// The up axis of every position, in and out.
    pub fn up(&self) -> Up {
        self.header.frame.up
    }

    /// The ranges that the graph was built with.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    /// The hulls, indexed by [`HullId`].
    pub fn hulls(&self) -> &[Hull] {
        &self.header.hulls
    }

    /// The gates, indexed by [`GateId`].
    pub fn gates(&self) -> &[Gate] {
        &self.header.gates
    }

    /// The nodes, indexed by [`NodeId`].
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The warnings from when the graph was built, with paths relative to its map. None if it was stripped.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.provenance.as_ref().map_or(&[], |known| &known.warnings)
    }

    /// Every gate's id.
    pub fn gate_ids(&self) -> impl Iterator<Item = GateId> + use<> {
        (0..self.header.gates.len() as u32).map(GateId)
    }

    /// Every hull's id.
    pub fn hull_ids(&self) -> impl Iterator<Item = HullId> + use<> {
        (0..self.header.hulls.len() as u32).map(HullId)
    }

    /// Every node's id.
    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The id of the hull with that name.
    pub fn hull_named(&self, name: &str) -> Result<HullId, UnknownName> {
        let names = || self.hulls().iter().map(|hull| hull.name.as_str());
        let index = names().position(|known| known == name);
        index.map(|index| HullId(index as u32)).ok_or_else(|| UnknownName::among("hull", name, names()))
    }

    /// The id of the gate with that name.
    pub fn gate_named(&self, name: &str) -> Result<GateId, UnknownName> {
        let index = self.gates().binary_search_by(|gate| gate.name.as_str().cmp(name));
        let names = self.gates().iter().map(|gate| gate.name.as_str());
        index.map(|index| GateId(index as u32)).map_err(|_| UnknownName::among("gate", name, names))
    }

    /// The id of the node with that name.
    pub fn node_named(&self, name: &str) -> Result<NodeId, UnknownName> {
        let names = || self.nodes.iter().filter_map(|node| node.name.as_deref());
        self.node_names().get(name).copied().ok_or_else(|| UnknownName::among("node", name, names()))
    }

    /// Where the hull is when it is at the node, or `None` if it cannot use the node.
    pub fn rest(&self, node: NodeId, hull: HullId) -> Option<[f32; 3]> {
        self.spot(node, hull).map(|spot| self.outward(spot.at))
    }

    /// The hull's links, one per direction and move, ordered by their ends. Pruned pairs are left out.
    pub fn links(&self, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        self.node_ids().flat_map(move |node| self.links_from(node, hull))
    }

    /// The hull's links that leave one node.
    pub fn links_from(&self, from: NodeId, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        let layer = self.layer(hull);
        layer.edges_from(from).iter().map(move |edge| {
            let detail = layer.detail(edge);
            Link {
                from,
                to: edge.to,
                by: edge.by,
                moves: if detail.forced { [edge.by].into() } else { layer.moves_needed(edge) },
                cost: edge.cost,
                gates: &detail.gates,
                platforms_away: &detail.away,
                forced: detail.forced,
                labels: &detail.labels,
                apex: detail.apex,
                parts: &detail.parts,
            }
        })
    }

    /// How many links there are, over all hulls.
    pub fn link_count(&self) -> usize {
        self.layers.iter().map(Layer::edge_count).sum()
    }

    /// Builds the indexes that the first request for each hull would otherwise build. Call it while a level loads.
    /// The level's solids are left to [`load_tiles`](Graph::load_tiles).
    pub fn warm(&self) {
        self.node_names();
        self.node_index();
        for layer in &self.layers {
            layer.cost_per_length();
            layer.zones();
            layer.landmarks();
        }
    }

    /// Builds the hull's hierarchy, with which long routes cross whole cells at a stride, and gives the bytes that it
    /// holds. Routes cost the same with it and without. It pays from some thousands of nodes. Any thread may call it.
    pub fn build_hierarchy(&self, hull: HullId) -> usize {
        let layer = self.layer(hull);
        // Not `get_or_init`: a thread of rayon's may take up another call while it waits for this one's cells.
        if layer.hierarchy.get().is_none() {
            layer.hierarchy.set(Hierarchy::new(layer)).ok();
        }
        layer.hierarchy.get().map_or(0, Hierarchy::memory)
    }

    pub(crate) fn for_each_solid(&self, mut found: impl FnMut(Obstacle, Form<'_>)) {
        self.level.iter().for_each(|(tag, form)| found(Obstacle::Solid(SolidId(tag.owner)), form));
        self.gate_solids
            .iter()
            .chain(self.decks.iter())
            .for_each(|(tag, form)| found(Obstacle::Gate(GateId(tag.owner)), form));
    }

    pub(crate) fn layer(&self, hull: HullId) -> &Layer {
        &self.layers[hull.index()]
    }

    pub(crate) fn spot(&self, node: NodeId, hull: HullId) -> Option<Spot> {
        self.layer(hull).spots[node.index()]
    }

    pub(crate) fn prober<'a>(&'a self, hull: HullId, scratch: &'a mut Scratch) -> Prober<'a> {
        self.prober_as(hull, self.gait(hull), scratch)
    }

    pub(crate) fn gait(&self, hull: HullId) -> &Gait {
        &self.gaits[hull.index()]
    }

    pub(crate) fn prober_as<'a>(&'a self, hull: HullId, gait: &'a Gait, scratch: &'a mut Scratch) -> Prober<'a> {
        let [decks, water] = [&self.decks, &self.water].map(|set| (set.len() > 0).then_some(set));
        Prober { decks, water, ..Prober::new(self.level_of(hull), gait, scratch) }
    }

    pub(crate) fn inward(&self, at: [f32; 3]) -> Vec3 {
        self.up().inward(at)
    }

    pub(crate) fn outward(&self, at: Vec3) -> [f32; 3] {
        self.up().outward(at)
    }

    /// Where the mapper put a node.
    pub(crate) fn placed_at(&self, node: NodeId) -> Vec3 {
        self.inward(self.nodes[node.index()].at)
    }

    /// The middle of a gate's solids or, if it has none, of a link that it gates.
    pub(crate) fn gate_centre(&self, gate: GateId) -> Option<[f32; 3]> {
        let own = self
            .gate_solids
            .iter()
            .chain(self.decks.iter())
            .filter(|(tag, _)| tag.owner == gate.0)
            .map(|(_, form)| form.bounds());
        let mut corners: Vec<Vec3> = own.flat_map(|bounds| [bounds.min, bounds.max]).collect();
        if corners.is_empty() {
            let link = self.hull_ids().flat_map(|hull| self.links(hull)).find(|link| link.gates.contains(&gate))?;
            corners.extend([link.from, link.to].map(|node| self.placed_at(node)));
        }
        Some(self.outward(Bounds::of(corners).centre()))
    }

    /// Puts the hull at a node.
    pub(crate) fn settle_node(&self, id: NodeId, hull: HullId, scratch: &mut Scratch) -> Result<Spot, Stop> {
        let (node, at, moves) = (&self.nodes[id.index()], self.placed_at(id), self.hulls()[hull.index()].moves);
        let fit = |prober: &mut Prober<'_>, stance, placed: Result<Spot, Stop>| match placed {
            Err(stop) if stop.cause == Cause::NoRoom && self.is_fitted(id, &self.hulls()[hull.index()]) => {
                prober.nudge(Spot { at, stance }, &SolidSet::default()).ok_or(stop)
            }
            placed => placed,
        };
        self.prober(hull, scratch).place_on_decks(|prober| match node.kind {
            NodeKind::Ground if node.linked && moves.stands() && node.pinned => prober.pin(at),
            NodeKind::Ground if node.linked && moves.stands() => {
                let placed = prober.settle(at);
                fit(prober, Stance::Standing, placed)
            }
            NodeKind::Air if node.linked && moves.contains(Move::Fly) => {
                let placed = prober.hover(at);
                fit(prober, Stance::Flying, placed)
            }
            NodeKind::Climb if node.linked && moves.contains(Move::Climb) => prober.hang(at, node.yaw),
            NodeKind::Swim if node.linked && moves.contains(Move::Swim) => prober.float(at),
            _ => Err(Stop::new(Cause::WrongKindOfNode, at.as_dvec3())),
        })
    }

    pub(crate) fn unlinked_nodes(&self) -> &[NodeId] {
        self.unlinked_nodes.get_or_init(|| self.node_ids().filter(|node| !self.nodes[node.index()].linked).collect())
    }

    fn node_index(&self) -> &NodeIndex {
        let nodes = || self.node_ids().map(|node| (self.placed_at(node).truncate(), node)).collect();
        self.node_index
            .get_or_init(|| NodeIndex::new(nodes(), self.settings().link_range.max(self.units().inch() as f32)))
    }

    fn node_names(&self) -> &HashMap<String, NodeId> {
        let entry = |(id, node): (NodeId, &Node)| Some((node.name.clone()?, id));
        self.node_names.get_or_init(|| self.node_ids().zip(&self.nodes).filter_map(entry).collect())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hulls, nodes, links) = (self.hulls().len(), self.nodes.len(), self.link_count());
        out.debug_struct("Graph").field("hulls", &hulls).field("nodes", &nodes).field("links", &links).finish()
    }
}
