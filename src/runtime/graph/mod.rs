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
mod links;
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

pub(crate) use changes::ChangedRegions;
pub use describe::{Obstacle, Refusal};
pub use draw::Draw;
pub(crate) use draw::parabola;
pub(crate) use fate::{Endpoint, EndpointTree, LinkStatus, NearMiss};
pub(crate) use hierarchy::{Cluster, ExitHeuristics, Hierarchy};
use hull_rules::HullView;
pub(crate) use hull_rules::{FIT_TAG, HullRules, Victims};
pub(crate) use items::{Area, Areas};
pub use items::{Gate, GateId, GateKind, Hint, HullId, Labels, Link, Node, NodeId, NodeKind, Settings, SolidId};
pub(crate) use landmarks::{LANDMARKS, Landmarks};
pub(crate) use links::{Edge, Gates, HullLinks, LinkAttributes, PairOverride, Part, gates_needed, gates_of_all};
use node_index::NodeIndex;
pub(crate) use provenance::{Input, Origin, Provenance, SolidSource};
pub use sections::LoadError;
pub(crate) use sections::{Sections, read_file};
pub use tiles::TileUsage;
pub(crate) use zones::Zones;

use crate::base::collision::{SolidSet, SolidShape, TiledSolids};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Frame, Hull, Move, Units, Up};
use crate::base::wording;
use crate::runtime::probe::{Cause, HullParams, Pose, ProbeFailure, Prober, Scratch, Stance, Survey};

/// How much longer than a pruned pair its substitute may be. The promise to users is 1.05.
pub(crate) const MAX_PRUNE_RATIO: f32 = 1.04;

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
    pub fn params_of(&self, hull: &Hull) -> HullParams {
        HullParams::new(hull, self.frame.tolerance(), self.settings.settle_depth)
    }
}

/// Nodes, their links for each hull, and the collision that moveprobes need. Share it between threads.
///
/// Methods that take an id panic if it belongs to another graph and is out of range here.
pub struct Graph {
    pub(crate) header: Header,
    pub(crate) nodes: Vec<Node>,
    /// One per hull.
    pub(crate) layers: Vec<HullLinks>,
    /// Owners index the provenance's solids.
    pub(crate) level: TiledSolids,
    /// Movables and controllers. Owners are gate ids.
    pub(crate) gate_solids: SolidSet,
    /// Platforms. Owners are gate ids.
    pub(crate) decks: SolidSet,
    pub(crate) water: SolidSet,
    pub(crate) areas: Areas,
    /// Where players' feet start, in the map's frame.
    pub(crate) starts: Vec<[f32; 3]>,
    pub(crate) provenance: Option<Provenance>,
    params: Vec<HullParams>,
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
    pub(crate) fn unlinked(header: Header, nodes: Vec<Node>, level: TiledSolids, gate_solids: SolidSet) -> Graph {
        Graph {
            params: header.hulls.iter().map(|hull| header.params_of(hull)).collect(),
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
    pub(crate) fn with_layers(&self, layers: Vec<HullLinks>) -> Graph {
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
        self.pose(node, hull).map(|pose| self.to_map_axes(pose.at))
    }

    /// The hull's links, one per direction and move, ordered by their ends. Pruned pairs are left out.
    pub fn links(&self, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        self.node_ids().flat_map(move |node| self.links_from(node, hull))
    }

    /// The hull's links that leave one node.
    pub fn links_from(&self, from: NodeId, hull: HullId) -> impl Iterator<Item = Link<'_>> {
        let hull_links = self.hull_links(hull);
        hull_links.edges_from(from).iter().map(move |edge| {
            let attributes = hull_links.attributes(edge);
            Link {
                from,
                to: edge.to,
                by: edge.by,
                moves: if attributes.forced { [edge.by].into() } else { hull_links.moves_needed(edge) },
                cost: edge.cost,
                gates: &attributes.gates,
                platforms_away: &attributes.away,
                forced: attributes.forced,
                labels: &attributes.labels,
                apex: attributes.apex,
                parts: &attributes.parts,
            }
        })
    }

    /// How many links there are, over all hulls.
    pub fn link_count(&self) -> usize {
        self.layers.iter().map(HullLinks::edge_count).sum()
    }

    /// Builds the indexes that the first request for each hull would otherwise build. Call it while a level loads.
    /// The level's solids are left to [`load_tiles`](Graph::load_tiles).
    pub fn warm(&self) {
        self.node_names();
        self.node_index();
        for hull_links in &self.layers {
            hull_links.cost_per_length();
            hull_links.zones();
            hull_links.landmarks();
        }
    }

    /// Builds the hull's hierarchy, with which long routes cross whole cells at a stride, and gives the bytes that it
    /// holds. Routes cost the same with it and without. It pays from some thousands of nodes. Any thread may call it.
    pub fn build_hierarchy(&self, hull: HullId) -> usize {
        let hull_links = self.hull_links(hull);
        // Not `get_or_init`: a thread of rayon's may take up another call while it waits for this one's cells.
        if hull_links.hierarchy.get().is_none() {
            hull_links.hierarchy.set(Hierarchy::new(hull_links)).ok();
        }
        hull_links.hierarchy.get().map_or(0, Hierarchy::memory)
    }

    pub(crate) fn for_each_solid(&self, mut found: impl FnMut(Obstacle, SolidShape<'_>)) {
        self.level.iter().for_each(|(tag, shape)| found(Obstacle::Solid(SolidId(tag.owner)), shape));
        self.gate_solids
            .iter()
            .chain(self.decks.iter())
            .for_each(|(tag, shape)| found(Obstacle::Gate(GateId(tag.owner)), shape));
    }

    pub(crate) fn hull_links(&self, hull: HullId) -> &HullLinks {
        &self.layers[hull.index()]
    }

    pub(crate) fn pose(&self, node: NodeId, hull: HullId) -> Option<Pose> {
        self.hull_links(hull).poses[node.index()]
    }

    pub(crate) fn prober<'a>(&'a self, hull: HullId, scratch: &'a mut Scratch) -> Prober<'a> {
        self.prober_as(hull, self.params(hull), scratch)
    }

    pub(crate) fn params(&self, hull: HullId) -> &HullParams {
        &self.params[hull.index()]
    }

    pub(crate) fn prober_as<'a>(
        &'a self,
        hull: HullId,
        params: &'a HullParams,
        scratch: &'a mut Scratch,
    ) -> Prober<'a> {
        let [decks, water] = [&self.decks, &self.water].map(|set| (set.len() > 0).then_some(set));
        Prober { decks, water, ..Prober::new(self.level_of(hull), params, scratch) }
    }

    pub(crate) fn to_z_up(&self, at: [f32; 3]) -> Vec3 {
        self.up().to_z_up(at)
    }

    pub(crate) fn to_map_axes(&self, at: Vec3) -> [f32; 3] {
        self.up().to_map_axes(at)
    }

    /// Where the mapper put a node.
    pub(crate) fn placed_at(&self, node: NodeId) -> Vec3 {
        self.to_z_up(self.nodes[node.index()].at)
    }

    /// The middle of a gate's solids or, if it has none, of a link that it gates.
    pub(crate) fn gate_centre(&self, gate: GateId) -> Option<[f32; 3]> {
        let own = self
            .gate_solids
            .iter()
            .chain(self.decks.iter())
            .filter(|(tag, _)| tag.owner == gate.0)
            .map(|(_, shape)| shape.bounds());
        let mut corners: Vec<Vec3> = own.flat_map(|bounds| [bounds.min, bounds.max]).collect();
        if corners.is_empty() {
            let link = self.hull_ids().flat_map(|hull| self.links(hull)).find(|link| link.gates.contains(&gate))?;
            corners.extend([link.from, link.to].map(|node| self.placed_at(node)));
        }
        Some(self.to_map_axes(Bounds::of(corners).centre()))
    }

    /// Puts the hull at a node.
    pub(crate) fn settle_node(&self, id: NodeId, hull: HullId, scratch: &mut Scratch) -> Result<Pose, ProbeFailure> {
        let (node, at, moves) = (&self.nodes[id.index()], self.placed_at(id), self.hulls()[hull.index()].moves);
        let fit = |prober: &mut Prober<'_>, stance, placed: Result<Pose, ProbeFailure>| match placed {
            Err(failure) if failure.cause == Cause::NoRoom && self.is_fitted(id, &self.hulls()[hull.index()]) => {
                prober.nudge(Pose { at, stance }, &SolidSet::default()).ok_or(failure)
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
            _ => Err(ProbeFailure::new(Cause::WrongKindOfNode, at.as_dvec3())),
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
