//! Converts an `.ain` to a [`Graph`] that has the engine's links and no collision.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::{Ain, AinLink, AinNode, PlacedNode};
use crate::base::geometry::{Frame, Hull, Move, Units};
use crate::runtime::graph::{CompiledLink, Graph, HullLinks, Labels, Node, NodeId, NodeKind, NodeTable};
use crate::runtime::level::{Geometry, Header, Level, Settings};
use crate::runtime::probe::Pose;

const MOVES: [(u8, Move); 4] = [
    (AinLink::WALK, Move::Walk),
    (AinLink::JUMP, Move::Jump),
    (AinLink::FLY, Move::Fly),
    (AinLink::CLIMB, Move::Climb),
];

pub(crate) const ENGINE_SETTINGS: Settings =
    Settings { link_range: 720.0, air_link_range: 1440.0, local_limit: 600.0, settle_depth: 384.0, prune: true };

impl Ain {
    /// Merges each ladder exit with its climb node, and makes every jump two-way. The file has no jump limits, so a
    /// hull takes those of the hull with the same name in `like`, or else the defaults.
    pub(crate) fn to_graph(&self, like: Option<&Graph>) -> Graph {
        let placed = self.placed_nodes();
        let like = like.filter(|graph| graph.units() == Units::Inches).map_or(&[][..], Graph::hulls);
        let limited = |stock: Hull| match like.iter().find(|hull| hull.name == stock.name) {
            Some(&Hull { jump_up, jump_across, drop, .. }) => Hull { jump_up, jump_across, drop, ..stock },
            None => stock,
        };
        let stored = self.nodes.first().map_or(usize::MAX, |node| node.offsets.len());
        let hulls = Ain::stock_hulls(self.version).into_iter().take(stored).map(limited).collect();
        let header = Header {
            frame: Frame::default(),
            settings: ENGINE_SETTINGS,
            entities: Default::default(),
            hulls,
            gates: Vec::new(),
            hull_rules: Default::default(),
        };
        let (nodes, ids) =
            (NodeTable::new(placed.iter().map(PlacedNode::node).collect(), &header), self.node_ids(&placed));
        let links = (0..header.hulls.len()).map(|hull| self.hull_links(hull, &placed, &ids)).collect();
        Graph::new(Level::new(header, Geometry::default()), nodes, links, None)
    }

    /// Returns the graph's id for each of the file's nodes.
    fn node_ids(&self, placed: &[PlacedNode<'_>]) -> Vec<Option<NodeId>> {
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

    fn hull_links(&self, hull_index: usize, placed: &[PlacedNode<'_>], ids: &[Option<NodeId>]) -> HullLinks {
        let position =
            |node: &PlacedNode<'_>| Vec3::from(node.stored.origin) + Vec3::Z * node.stored.offsets[hull_index];
        let positions: Vec<Vec3> = placed.iter().map(position).collect();

        let mut links = BTreeSet::new();
        for link in &self.links {
            // Like the engine, skip a link whose ends are out of range.
            let [Some(a), Some(b)] = link.ends.map(|end| *ids.get(usize::from(end))?) else { continue };
            let is_at_a_ladder = [a, b].iter().any(|end| placed[end.index()].kind == NodeKind::Climb);
            for (_, by) in MOVES.into_iter().filter(|(bit, _)| a != b && link.moves[hull_index] & bit != 0) {
                let by = if is_at_a_ladder && by == Move::Walk { Move::Climb } else { by };
                links.extend([(a, b, by), (b, a, by)]);
            }
        }
        let priced = |(from, to, by): (NodeId, NodeId, Move)| {
            let length = (positions[to.index()] - positions[from.index()]).length();
            CompiledLink { from, to, by, cost: length * by.cost_factor(), attributes: None }
        };
        let poses = positions.iter().map(|&at| Some(Pose::standing(at))).collect();
        HullLinks::new(poses, links.into_iter().map(priced), Vec::new())
    }

    /// Whether the game lets a character with these limits take a jump link in this direction.
    pub(crate) fn allows_jump(hull: &Hull, span: Vec3) -> bool {
        span.length() <= hull.jump_across && (-hull.drop..=hull.jump_up).contains(&span.z)
    }

    /// Whether a jump link is beyond those limits in both directions.
    pub(crate) fn is_long_jump(hull: &Hull, span: Vec3) -> bool {
        !Ain::allows_jump(hull, span) && !Ain::allows_jump(hull, -span)
    }
}

impl PlacedNode<'_> {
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
