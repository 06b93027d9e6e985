//! The engine's links as a [`Graph`] without collision.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::{Ain, AinLink, AinNode, Placed, stock_hulls};
use crate::collision::{Scenery, SolidSet, Tiles};
use crate::geometry::{Frame, Hull, Move};
use crate::graph::{Graph, Header, Labels, Layer, Node, NodeId, NodeKind, Settings};
use crate::probe::Spot;

const MOVES: [(u8, Move); 4] = [
    (AinLink::WALK, Move::Walk),
    (AinLink::JUMP, Move::Jump),
    (AinLink::FLY, Move::Fly),
    (AinLink::CLIMB, Move::Climb),
];

const ENGINE_SETTINGS: Settings =
    Settings { link_range: 720.0, air_link_range: 1440.0, local_limit: 600.0, settle_depth: 384.0, prune: true };

impl Ain {
    /// In this crate's terms, for Source's ten hulls: a ladder's exits are one with their climb node, and a jump
    /// goes only in the directions that an ordinary character may take it.
    pub(crate) fn to_graph(&self) -> Graph {
        let placed = self.placed_nodes();
        let hulls = stock_hulls();
        let header = Header { frame: Frame::default(), settings: ENGINE_SETTINGS, hulls, gates: Vec::new() };
        let nodes = placed.iter().map(Placed::node).collect();
        let mut graph = Graph::unlinked(header, nodes, Scenery::new(Tiles::default(), 0), SolidSet::default());
        let ids = self.node_ids(&placed);
        let layer = |(index, hull)| self.layer(index, hull, &placed, &ids);
        graph.layers = graph.hulls().iter().enumerate().map(layer).collect();
        graph
    }

    /// What each of the file's nodes has become.
    fn node_ids(&self, placed: &[Placed<'_>]) -> Vec<Option<NodeId>> {
        // Adding zero turns -0 into 0.
        let place = |node: &AinNode| node.origin.map(|axis| (axis + 0.0).to_bits());
        let climbs = placed.iter().enumerate().rev().filter(|(_, node)| node.kind == NodeKind::Climb);
        let climbs: HashMap<_, _> = climbs.map(|(id, node)| (place(node.stored), id)).collect();
        let id_of = |(index, node): (usize, &AinNode)| {
            let found = if node.is_ladder_exit() {
                climbs.get(&place(node)).copied()
            } else {
                placed.binary_search_by_key(&index, |other| other.index).ok()
            };
            found.map(|id| NodeId(id as u32))
        };
        self.nodes.iter().enumerate().map(id_of).collect()
    }

    fn layer(&self, hull_index: usize, hull: &Hull, placed: &[Placed<'_>], ids: &[Option<NodeId>]) -> Layer {
        let position = |node: &Placed<'_>| Vec3::from(node.stored.origin) + Vec3::Z * node.stored.offsets[hull_index];
        let positions: Vec<Vec3> = placed.iter().map(position).collect();
        let span = |from: NodeId, to: NodeId| positions[to.index()] - positions[from.index()];

        let mut links = BTreeSet::new();
        for link in &self.links {
            // Like the engine, pass over a link whose ends are out of range.
            let [Some(a), Some(b)] = link.ends.map(|end| *ids.get(usize::from(end))?) else { continue };
            let is_at_a_ladder = [a, b].iter().any(|end| placed[end.index()].kind == NodeKind::Climb);
            for (_, by) in MOVES.into_iter().filter(|(bit, _)| a != b && link.moves[hull_index] & bit != 0) {
                let by = if is_at_a_ladder && by == Move::Walk { Move::Climb } else { by };
                let usable = |&(from, to, _): &_| by != Move::Jump || Ain::allows_jump(hull, span(from, to));
                links.extend([(a, b, by), (b, a, by)].into_iter().filter(usable));
            }
        }
        let priced =
            |(from, to, by): (NodeId, NodeId, Move)| (from, to, by, span(from, to).length() * by.cost_factor(), None);
        let spots = positions.iter().map(|&at| Some(Spot::standing(at))).collect();
        Layer::new(spots, links.into_iter().map(priced), Vec::new())
    }

    /// Whether the game lets a character with these limits take a jump link in this direction.
    pub(crate) fn allows_jump(hull: &Hull, span: Vec3) -> bool {
        span.length() <= hull.jump_across && (-hull.drop..=hull.jump_up).contains(&span.z)
    }
}

impl Placed<'_> {
    fn node(&self) -> Node {
        Node {
            name: self.name.clone(),
            kind: self.kind,
            at: self.stored.origin,
            yaw: self.stored.yaw,
            pinned: self.is_pinned(),
            linked: true,
            hint: None,
            labels: Labels::default(),
        }
    }
}
