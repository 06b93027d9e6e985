//! Groups nodes into zones. If no path of zones joins two nodes, a request is refused without a search.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Edge, HullLinks, LinkAttributes, NodeId};
use crate::base::geometry::Move;

/// A zone is a strongly connected component of the plain links: walks with no gate, and flights or swims with no gate
/// between two air or swim nodes.
pub(crate) struct Zones {
    zone_of: Vec<u32>,
    /// Per zone, the links that leave it. Of those that lead to one zone and need the same, only one is kept.
    exits: Vec<Vec<Edge>>,
}

impl Zones {
    pub fn new(links: &HullLinks) -> Zones {
        let floats = |node: NodeId| links.poses[node.index()].is_some_and(|pose| pose.stance.is_floating());
        let is_plain = |&(from, edge): &(NodeId, &Edge)| {
            edge.attributes == 0 && (edge.by == Move::Walk || floats(from) && floats(edge.to))
        };
        let mut plain = DiGraph::<(), ()>::with_capacity(links.poses.len(), links.edge_count());
        for _ in &links.poses {
            plain.add_node(());
        }
        plain.extend_with_edges(links.edges().filter(is_plain).map(|(from, edge)| (from.0, edge.to.0)));

        let components = kosaraju_scc(&plain);
        let mut zone_of = vec![0; links.poses.len()];
        for (zone, members) in components.iter().enumerate() {
            members.iter().for_each(|node| zone_of[node.index()] = zone as u32);
        }
        let mut exits = vec![Vec::new(); components.len()];
        for (from, edge) in links.edges().filter(|(from, edge)| zone_of[from.index()] != zone_of[edge.to.index()]) {
            exits[zone_of[from.index()] as usize].push(*edge);
        }
        let key = |edge: &Edge| {
            let LinkAttributes { forced, gates, away, .. } = links.attributes(edge);
            (zone_of[edge.to.index()], edge.by, links.moves_needed(edge).bits(), forced, gates, away)
        };
        for edges in &mut exits {
            edges.sort_by_key(key);
            edges.dedup_by_key(|edge| key(edge));
        }
        Zones { zone_of, exits }
    }

    pub fn count(&self) -> usize {
        self.exits.len()
    }

    pub fn of(&self, node: NodeId) -> usize {
        self.zone_of[node.index()] as usize
    }

    pub fn exits(&self, zone: usize) -> &[Edge] {
        &self.exits[zone]
    }
}
