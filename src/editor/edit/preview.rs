//! Shows what nodes would do if they were added or moved, without touching a file.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::place::Placer;
use super::{EditError, Key, Snapshot};
use crate::authoring::export::owner_of;
use crate::base::geometry::is_in_range;
use crate::runtime::graph::{Draw, Graph, Link, Node, NodeId, NodeKind, NodeTable};
use crate::runtime::level::HullId;
use crate::runtime::probe::Scratch;

/// With a key, that node in another place. Without, a new node.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct PreviewNode {
    pub key: Option<Key>,
    pub kind: Option<NodeKind>,
    pub at: [f32; 3],
    pub yaw: Option<f32>,
    /// Of the face that was clicked.
    pub normal: Option<[f32; 3]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    pub hull: String,
    pub nodes: Vec<PlacedNode>,
    pub links: Vec<PreviewLink>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlacedNode {
    /// The position to write.
    pub at: [f32; 3],
    /// Where the hull rests.
    pub rest: Option<[f32; 3]>,
    pub problem: Option<Problem>,
}

/// Why the hull cannot use a node.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub message: String,
    pub at: [f32; 3],
    /// The solid or the gate that is in the way, as the scene numbers them.
    pub owner: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewLink {
    #[serde(rename = "move")]
    pub by: &'static str,
    pub two_way: bool,
    pub gated: bool,
    pub points: Vec<[f32; 3]>,
}

/// Collects the links at some nodes.
struct LinksAt(HashSet<NodeId>, Vec<PreviewLink>);

impl Draw for LinksAt {
    fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {
        if self.0.contains(&link.from) || self.0.contains(&link.to) {
            let (by, gated, points) = (link.by.name(), !link.gates.is_empty(), points.to_vec());
            self.1.push(PreviewLink { by, two_way, gated, points });
        }
    }
}

/// The hull that was asked for or, if it can use none of the nodes wherever they are, the first that can.
fn suitable_hull<'a>(graph: &Graph, asked: HullId, nodes: impl Iterator<Item = &'a Node> + Clone) -> HullId {
    let suits = |&hull: &HullId| nodes.clone().any(|node| node.suits(graph.level.hull(hull)));
    [asked].into_iter().chain(graph.hull_ids()).find(suits).unwrap_or(asked)
}

impl Snapshot {
    /// With `fit`, each node is first moved to the nearest tidy position where the hull has room.
    pub fn preview(&self, hull: &str, wanted: &[PreviewNode], fit: bool) -> Result<Preview, EditError> {
        let (graph, mut ids) = (&self.graph, Vec::new());
        let mut nodes = graph.nodes().to_vec();
        for &PreviewNode { key, kind, at, yaw, .. } in wanted {
            if !is_in_range(at.into()) || !yaw.unwrap_or_default().is_finite() {
                refuse!("that position is out of range");
            }
            let id = key.map_or(Ok(NodeId(nodes.len() as u32)), |key| self.keys.node(key))?;
            nodes.extend(key.is_none().then(|| Node::plain(kind.unwrap_or(NodeKind::Ground), at, 0.0)));
            let node = &mut nodes[id.index()];
            (node.at, node.yaw) = (at, yaw.unwrap_or(node.yaw));
            ids.push(id);
        }
        let hull = suitable_hull(graph, graph.hull_named(hull)?, ids.iter().map(|id| &nodes[id.index()]));
        let mut unplaced = Vec::new();
        for (index, (id, wanted)) in ids.iter().zip(wanted).enumerate().filter(|_| fit) {
            let node = &mut nodes[id.index()];
            match Placer::new(graph, hull, node).near_click(wanted.normal.unwrap_or_default()) {
                Some(place) => node.at = place.at,
                None => unplaced.extend(node.linked.then_some(index)),
            }
        }
        let (nodes, wanted) = (NodeTable::new(nodes, &graph.level.header), HashSet::<&NodeId>::from_iter(&ids));
        let results = self.details.results.as_ref().expect("an edited map is built with a memory");
        let overrides = &self.details.notes.overrides;
        let links = results.links_at(&graph.level, &nodes, overrides, hull, |node| wanted.contains(&node));
        // Only this hull is drawn, so the others need no links of their own.
        let linked = Graph::new(graph.level.clone(), nodes, vec![links; hull.index() + 1], None);
        let mut preview = self.preview_in(&linked, hull, &ids);
        for index in unplaced {
            let PlacedNode { at, rest, problem } = &mut preview.nodes[index];
            let message = format!("there is no place near here for {} at such a node", graph.hull_name(hull));
            (*rest, _) = (None, problem.get_or_insert(Problem { message, at: *at, owner: None }));
        }
        Ok(preview)
    }

    /// Shows some of this snapshot's own nodes.
    pub(super) fn preview_of(&self, hull: HullId, ids: &[NodeId]) -> Preview {
        let hull = suitable_hull(&self.graph, hull, ids.iter().map(|&id| &self.graph.nodes[id]));
        self.preview_in(&self.graph, hull, ids)
    }

    /// `linked` has this snapshot's level.
    fn preview_in(&self, linked: &Graph, hull: HullId, ids: &[NodeId]) -> Preview {
        let (graph, mut scratch) = (&self.graph, Scratch::default());
        let place = |&id: &NodeId| {
            let node = &linked.nodes[id];
            let (rest, problem) = match node.settle(&graph.level, hull, &mut scratch) {
                Ok(pose) => (Some(graph.to_map_axes(pose.at)), None),
                Err(_) if !node.suits(graph.level.hull(hull)) => (Some(node.at), None),
                Err(failure) => {
                    let refusal = graph.refusal(failure);
                    let owner = refusal.obstacle.and_then(|obstacle| owner_of(graph, obstacle));
                    (None, Some(Problem { message: graph.describe(&refusal, hull), at: refusal.at, owner }))
                }
            };
            PlacedNode { at: node.at, rest, problem }
        };
        let mut links = LinksAt(ids.iter().copied().collect(), Vec::new());
        linked.draw(hull, &mut links);
        Preview { hull: graph.hull_name(hull).to_owned(), nodes: ids.iter().map(place).collect(), links: links.1 }
    }
}
