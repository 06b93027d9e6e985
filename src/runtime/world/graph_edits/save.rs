//! Saves the added and removed nodes and links, and applies them to the same graph or a recompiled one.
//!
//! A restore repeats the probes of the level, so they follow a changed map. It cannot repeat those of the game's own
//! collision, which may not be set yet, so a save holds their results.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ForcedLink, NewNode, check_limits, prove};
use crate::base::geometry::Move;
use crate::runtime::graph::{
    AddedLink, AddedNode, Basis, Edits, Gates, Graph, LinkAttributes, NodeId, NodeKind, Part, Proof, is_coordinate,
    is_cost, is_pose,
};
use crate::runtime::level::HullId;
use crate::runtime::probe::Pose;
use crate::runtime::world::{ChangeError, require};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::runtime::world) struct SavedEdits {
    /// In the order of their ids.
    nodes: Vec<SavedNode>,
    removed_nodes: Vec<NodeKey>,
    hulls: Vec<SavedHull>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedNode {
    name: Option<String>,
    kind: NodeKind,
    at: [f32; 3],
    yaw: f32,
    basis: NodeBasis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NodeBasis {
    Level,
    /// Holds the poses, by the names of their hulls.
    Own(Vec<(String, Pose)>),
    Forced,
    /// It only keeps the later nodes' ids.
    Replaced,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NodeKey {
    /// Holds an index into the added nodes.
    Added(#[serde(deserialize_with = "crate::base::whole::one")] u32),
    Name(String),
    /// Holds the position, the kind, and how many unnamed nodes with both come before it.
    At([f32; 3], NodeKind, #[serde(deserialize_with = "crate::base::whole::one")] u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedHull {
    name: String,
    removed: Vec<[NodeKey; 2]>,
    added: Vec<SavedLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedLink {
    ends: [NodeKey; 2],
    by: Move,
    removed: bool,
    basis: LinkBasis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LinkBasis {
    Level,
    /// It holds only while the hull's poses at its ends are the same.
    Own {
        from: Pose,
        whole: SavedMove,
        parts: Vec<SavedMove>,
    },
    Forced {
        cost: Option<f32>,
        action: Option<String>,
        tags: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedMove {
    by: Move,
    to: Pose,
    cost: f32,
    apex: Option<f32>,
    gates: Vec<String>,
    away: Vec<String>,
}

/// The unnamed nodes of one kind at a position, in order.
fn unnamed_at(graph: &Graph, at: [f32; 3], kind: NodeKind) -> Vec<NodeId> {
    let near = graph.nodes.within(graph.to_z_up(at).truncate(), 0.0);
    let is_there =
        |&id: &NodeId| (&graph.nodes[id].name, graph.nodes[id].at, graph.nodes[id].kind) == (&None, at, kind);
    let mut found = Vec::from_iter(near.filter(is_there));
    found.sort_unstable();
    found
}

impl NodeKey {
    fn of(graph: &Graph, id: NodeId) -> NodeKey {
        let Some(node) = graph.nodes().get(id.index()) else {
            return NodeKey::Added(id.0 - graph.nodes().len() as u32);
        };
        let rank = || unnamed_at(graph, node.at, node.kind).partition_point(|&other| other < id) as u32;
        node.name.clone().map_or_else(|| NodeKey::At(node.at, node.kind, rank()), NodeKey::Name)
    }
}

impl SavedLink {
    fn new(edits: &Edits, hull: HullId, pair: [NodeId; 2], by: Move, link: &AddedLink) -> SavedLink {
        let (graph, LinkAttributes { gates, away, apex, action, labels, parts, .. }) =
            (&edits.compiled, &link.attributes);
        let saved_move = |by, to, cost, apex, gates: [&Gates; 2]| {
            let [gates, away] = gates.map(|ids| graph.gate_names(ids).into_iter().map(str::to_owned).collect());
            SavedMove { by, to, cost, apex, gates, away }
        };
        let [from, to] = pair.map(|node| edits.forced_pose(node, hull));
        let saved_part = |part: &Part| saved_move(part.by, part.to, part.cost, part.apex, [&part.gates, &part.away]);
        let basis = match link.basis {
            Basis::Level => LinkBasis::Level,
            Basis::Own => LinkBasis::Own {
                from,
                whole: saved_move(by, to, link.cost, *apex, [gates, away]),
                parts: parts.iter().map(saved_part).collect(),
            },
            Basis::Forced => LinkBasis::Forced {
                cost: link.given_cost,
                action: action.as_deref().map(str::to_owned),
                tags: labels.tags.clone(),
            },
        };
        SavedLink { ends: pair.map(|node| NodeKey::of(graph, node)), by, removed: link.is_removed, basis }
    }

    /// `None` if it no longer holds.
    fn restore(&self, edits: &Edits, hull: HullId, pair: [NodeId; 2]) -> Result<Option<AddedLink>, ChangeError> {
        let link = match &self.basis {
            LinkBasis::Level => prove(edits, hull, pair, Some(self.by), None)
                .pop()
                .map(|(_, proof)| AddedLink::new(proof, Basis::Level)),
            LinkBasis::Own { from, whole, parts } => {
                let is_sound = parts.iter().chain([whole]).all(SavedMove::is_sound)
                    && parts.last().is_none_or(|last| last.to == whole.to);
                require(is_sound && self.by.is_probed(), "a saved link is out of range")?;
                let is_unmoved = pair.map(|node| edits.pose(node, hull)) == [Some(*from), Some(whole.to)];
                own_proof(&edits.compiled, *from, whole, parts)
                    .filter(|_| is_unmoved)
                    .map(|proof| AddedLink::new(proof, Basis::Own))
            }
            LinkBasis::Forced { cost, action, tags } => {
                let forced = ForcedLink { by: self.by, cost: *cost, action: action.clone(), tags: tags.clone() };
                Some(forced.between(edits, hull, pair)?)
            }
        };
        Ok(link.map(|link| AddedLink { is_removed: self.removed, ..link }))
    }
}

impl SavedMove {
    fn is_sound(&self) -> bool {
        self.by.is_probed() && is_pose(&self.to) && is_cost(self.cost) && self.apex.is_none_or(is_coordinate)
    }

    /// `None` if the graph lacks one of its gates.
    fn to_part(&self, graph: &Graph, from: Pose) -> Option<Part> {
        let SavedMove { by, to, cost, apex, .. } = *self;
        let ids = |names: &[String]| names.iter().map(|name| graph.level.find_gate(name)).collect::<Option<Gates>>();
        let needs = Part::moves_needed(by, from);
        Some(Part { by, needs, to, cost, gates: ids(&self.gates)?, away: ids(&self.away)?, apex, entity: None })
    }
}

fn own_proof(graph: &Graph, from: Pose, whole: &SavedMove, parts: &[SavedMove]) -> Option<Proof> {
    let Part { cost, gates, away, apex, .. } = whole.to_part(graph, from)?;
    let starts = std::iter::once(from).chain(parts.iter().map(|part| part.to));
    let parts = parts.iter().zip(starts).map(|(part, from)| part.to_part(graph, from)).collect::<Option<_>>()?;
    Some((cost, LinkAttributes { gates, away, apex, parts, ..LinkAttributes::default() }))
}

impl SavedNode {
    fn new(graph: &Graph, AddedNode { node, basis, poses }: &AddedNode) -> SavedNode {
        let named = |hull: HullId| Some((graph.hull_name(hull).to_owned(), poses[hull.index()]?));
        let basis = match basis {
            _ if poses.is_empty() => NodeBasis::Replaced,
            Basis::Level => NodeBasis::Level,
            Basis::Own => NodeBasis::Own(graph.hull_ids().filter_map(named).collect()),
            Basis::Forced => NodeBasis::Forced,
        };
        SavedNode { name: node.name.clone(), kind: node.kind, at: node.at, yaw: node.yaw, basis }
    }

    fn label(&self, graph: &Graph) -> String {
        self.name.clone().unwrap_or_else(|| graph.show_point(self.at))
    }

    fn restore(&self, edits: &mut Edits, lost: &mut Vec<String>) -> Result<(), ChangeError> {
        let (graph, SavedNode { name, kind, at, yaw, basis }) = (edits.compiled.clone(), self.clone());
        let is_taken = name.as_ref().is_some_and(|name| {
            graph.nodes.named(name).is_some() || edits.nodes.iter().any(|added| added.node.name.as_ref() == Some(name))
        });
        let new = NewNode { name: name.filter(|_| !is_taken), kind, at, yaw, forced: basis == NodeBasis::Forced };
        let node = new.to_node()?;
        let (poses, basis) = match basis {
            _ if is_taken => (Vec::new(), Basis::Forced),
            NodeBasis::Replaced => (Vec::new(), Basis::Forced),
            NodeBasis::Own(poses) => {
                let is_near = |pose: &Pose| {
                    let reach = graph.hull_ids().map(|hull| graph.level.hang_offset(hull)).fold(0.0, f32::max);
                    pose.at.truncate().distance(graph.to_z_up(at).truncate()) <= reach
                };
                require(poses.iter().all(|(_, pose)| is_pose(pose)), "a saved node is out of range")?;
                let of = |hull| poses.iter().find(|(name, _)| name == graph.hull_name(hull)).map(|&(_, pose)| pose);
                (graph.hull_ids().map(|hull| of(hull).filter(is_near)).collect(), Basis::Own)
            }
            NodeBasis::Level | NodeBasis::Forced => {
                let (placed, basis) = new.place(edits, None);
                (placed.into_iter().map(Result::ok).collect(), basis)
            }
        };
        let is_lost = self.basis != NodeBasis::Replaced && poses.iter().all(Option::is_none);
        lost.extend(is_lost.then(|| format!("node {}", self.label(&graph))));
        let id = edits.push_node(AddedNode { node, basis, poses });
        if basis == Basis::Level {
            edits.link_node(id, None);
        }
        if self.basis == NodeBasis::Replaced { Ok(()) } else { check_limits(edits) }
    }
}

impl SavedEdits {
    /// `None` if the graph has no edits.
    pub fn of(graph: &Graph) -> Option<SavedEdits> {
        let edits = graph.edits.as_deref()?;
        let graph = &*edits.compiled;
        let saved_hull = |hull: HullId| {
            let own = &edits.hulls[hull.index()];
            let asked_for = own.added.iter().filter(|(_, link)| !link.is_automatic || link.basis == Basis::Own);
            SavedHull {
                name: graph.hull_name(hull).to_owned(),
                removed: own.removed.iter().map(|pair| pair.map(|node| NodeKey::of(graph, node))).collect(),
                added: asked_for.map(|(&(pair, by), link)| SavedLink::new(edits, hull, pair, by, link)).collect(),
            }
        };
        Some(SavedEdits {
            nodes: edits.nodes.iter().map(|added| SavedNode::new(graph, added)).collect(),
            removed_nodes: edits.removed.iter().map(|&node| NodeKey::of(graph, node)).collect(),
            hulls: graph.hull_ids().map(saved_hull).filter(|own| own.removed.len() + own.added.len() > 0).collect(),
        })
    }

    /// The compiled graph with these edits. It adds those that cannot be made to `lost`.
    pub fn apply(&self, graph: &Arc<Graph>, lost: &mut Vec<String>) -> Result<Arc<Graph>, ChangeError> {
        let mut edits = Edits::of(graph);
        self.nodes.iter().try_for_each(|node| node.restore(&mut edits, lost))?;
        for key in &self.removed_nodes {
            match self.find(graph, key)? {
                (Some(node), _) => edits.set_node_removed(node, true),
                (None, label) => lost.push(format!("node {label}")),
            }
        }
        for SavedHull { name, removed, added } in &self.hulls {
            let Ok(hull) = graph.hull_named(name) else {
                lost.push(format!("hull {name}"));
                continue;
            };
            let pairs = removed.iter().map(|ends| (ends, None));
            for (ends, link) in pairs.chain(added.iter().map(|link| (&link.ends, Some(link)))) {
                let ((from, first), (to, last)) = (self.find(graph, &ends[0])?, self.find(graph, &ends[1])?);
                let pair = from.zip(to).map(<[NodeId; 2]>::from).filter(|[from, to]| from != to);
                let is_restored = match (pair, link) {
                    (None, _) => false,
                    (Some(pair), None) => {
                        edits.set_pair_removed(hull, pair, true);
                        true
                    }
                    (Some(pair), Some(saved)) => {
                        let takes_links =
                            |node: &NodeId| graph.nodes().get(node.index()).is_none_or(|node| node.linked);
                        let link = saved.restore(&edits, hull, pair)?.filter(|_| pair.iter().all(takes_links));
                        link.map(|link| edits.add_link(hull, pair, saved.by, link)).is_some()
                    }
                };
                lost.extend((!is_restored).then(|| format!("link from {first} to {last}")));
            }
        }
        check_limits(&edits)?;
        Ok(edits.into_graph(graph))
    }

    /// The node's id if the graph has it, and its label.
    fn find(&self, graph: &Graph, key: &NodeKey) -> Result<(Option<NodeId>, String), ChangeError> {
        Ok(match *key {
            NodeKey::Added(index) => {
                require((index as usize) < self.nodes.len(), "a saved edit names a node that was not added")?;
                (Some(NodeId(graph.nodes().len() as u32 + index)), self.nodes[index as usize].label(graph))
            }
            NodeKey::Name(ref name) => (graph.nodes.named(name), name.clone()),
            NodeKey::At(at, kind, rank) => {
                require(at.into_iter().all(is_coordinate), "a saved node is out of range")?;
                (unnamed_at(graph, at, kind).get(rank as usize).copied(), graph.show_point(at))
            }
        })
    }
}
