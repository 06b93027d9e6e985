//! Ties each leg to a pair of nodes, so that a held route can tell when its link is removed.

use serde::{Deserialize, Serialize};

use super::Leg;
use super::filter::QueryFilter;
use super::hop::Step;
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, HullLinks, NodeId, PairOverride};
use crate::runtime::probe::Pose;

/// The link that a leg belongs to or, if a probe found the leg, the nodes before and after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub ends: [NodeId; 2],
    by: Move,
    /// Whether its link was added in play.
    pub is_added: bool,
}

impl Span {
    /// The span of the first of the steps. `last` is the node that the route passed last.
    #[inline]
    pub(super) fn of(filter: &QueryFilter<'_>, last: Option<NodeId>, steps: &[Step]) -> Option<Span> {
        let (&QueryFilter { graph, hull_id, links, .. }, hop) = (filter, &steps[0].hop);
        let Some(edge) = hop.link else {
            let ends = [last?, steps.iter().find_map(|step| step.to.node)?];
            // A taut route may join the ends of a forbidden pair by way of corners.
            return Some(Span { ends, by: hop.by, is_added: false }).filter(|span| span.is_in(links));
        };
        let is_same = |own: &Edge| (own.to, own.by, own.attributes) == (edge.to, edge.by, edge.attributes);
        let is_start = |&node: &NodeId| links.edges_from(node).iter().any(is_same);
        let attributes = links.attributes(&edge);
        // Smoothing may have joined the walk to a take-off with the leg before it, and dropped the link's start.
        let near =
            || graph.nodes.within(graph.nodes.placed_at(edge.to).truncate(), graph.level.pair_radius(hull_id, false));
        let from =
            if attributes.parts.is_empty() { last } else { last.filter(is_start).or_else(|| near().find(is_start)) };
        Some(Span { ends: [from?, edge.to], by: edge.by, is_added: attributes.is_added })
    }

    /// An added link must be there. So must the link of a forbidden pair, which was forced or added.
    fn is_in(self, links: &HullLinks) -> bool {
        let [from, to] = self.ends;
        !self.is_added && links.override_of(from, to) != Some(PairOverride::Forbidden)
            || links.edges_from(from).iter().any(|edge| (edge.to, edge.by) == (to, self.by))
    }
}

impl Leg {
    /// Whether the graph still has its nodes and its link.
    pub(super) fn is_in(&self, links: &HullLinks) -> bool {
        let mut nodes = self.from_node.iter().chain(&self.node).chain(self.span.iter().flat_map(|span| &span.ends));
        nodes.all(|node| matches!(links.poses.get(node.index()), Some(Some(_))))
            && self.span.is_none_or(|span| span.is_in(links))
    }

    /// The legs from a pose on this leg's link to each end that a link leads to. None if the link is gone or shut.
    pub(crate) fn parts_from(&self, filter: &QueryFilter<'_>, pose: Pose) -> Vec<Leg> {
        let &QueryFilter { graph, links, .. } = filter;
        let is_open = self.gates.iter().chain(&self.away).all(|gate| gate.index() < graph.gates().len())
            && filter.gate_costs(&self.gates, &self.away).is_some();
        let Some(span @ Span { ends: [a, b], by, .. }) = self.span.filter(|_| is_open && self.is_in(links)) else {
            return Vec::new();
        };
        let part = |ends @ [start, node]: [NodeId; 2]| {
            links.edges_from(start).iter().find(|edge| (edge.to, edge.by) == (node, by))?;
            let poses = [pose, links.poses[node.index()]?];
            let ([from, to], cost) = (poses.map(|end| graph.to_map_axes(end.at)), pose.at.distance(poses[1].at));
            let span = Some(Span { ends, ..span });
            Some(Leg { from, to, node: Some(node), from_node: None, cost, poses, span, ..self.clone() })
        };
        [[a, b], [b, a]].into_iter().filter_map(part).collect()
    }
}
