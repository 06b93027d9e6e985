//! The graph shrunk to its zones, so that a hopeless request is refused without a search.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Edge, HullLinks, LinkAttributes, NodeId};
use crate::base::geometry::Move;

/// A zone's nodes all reach each other with no gate, by walking alone, or by flying or swimming between nodes for that.
pub(crate) struct Zones {
    zone_of: Vec<u32>,
    /// Per zone, the links that leave it, without repeats.
    exits: Vec<Vec<Edge>>,
}

impl Zones {
    pub fn new(hull_links: &HullLinks) -> Zones {
        let adrift = |node: NodeId| hull_links.poses[node.index()].is_some_and(|pose| pose.stance.is_adrift());
        let is_plain = |&(from, edge): &(NodeId, &Edge)| {
            edge.attributes == 0 && (edge.by == Move::Walk || adrift(from) && adrift(edge.to))
        };
        let mut plain = DiGraph::<(), ()>::with_capacity(hull_links.poses.len(), hull_links.edge_count());
        for _ in &hull_links.poses {
            plain.add_node(());
        }
        plain.extend_with_edges(hull_links.edges().filter(is_plain).map(|(from, edge)| (from.0, edge.to.0)));

        let components = kosaraju_scc(&plain);
        let mut zone_of = vec![0; hull_links.poses.len()];
        for (zone, members) in components.iter().enumerate() {
            members.iter().for_each(|node| zone_of[node.index()] = zone as u32);
        }
        let mut exits = vec![Vec::new(); components.len()];
        for (from, edge) in hull_links.edges().filter(|(from, edge)| zone_of[from.index()] != zone_of[edge.to.index()])
        {
            exits[zone_of[from.index()] as usize].push(*edge);
        }
        let key = |edge: &Edge| {
            let LinkAttributes { forced, gates, away, .. } = hull_links.attributes(edge);
            (zone_of[edge.to.index()], edge.by, forced, gates, away)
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
