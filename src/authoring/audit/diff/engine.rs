//! Decides whether the Source engine's graph really lacks a link, or only pruned it.

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, EdgeReference};

use crate::authoring::audit::network::{digraph, node_of};
use crate::base::geometry::Move;
use crate::compiler::import::ain::Ain;
use crate::runtime::graph::{Endpoint, Graph, Link, NodeKind};
use crate::runtime::level::HullId;

/// How many times a link's length the engine's route may be. The engine prunes by angle, so this is an estimate.
const DETOUR: f32 = 1.5;

/// Whether one of the engine's links is a jump that the hull's limits forbid in this direction.
pub(super) fn is_beyond_limits(graph: &Graph, hull: HullId, link: &Link<'_>) -> bool {
    let ends = graph.pose(link.from, hull).zip(graph.pose(link.to, hull)).filter(|_| link.by == Move::Jump);
    ends.is_some_and(|(from, to)| !Ain::allows_jump(graph.level.hull(hull), to.at - from.at))
}

pub(super) struct EngineRoutes<'a> {
    graph: &'a Graph,
    by_hull: Vec<DiGraph<(), Link<'a>>>,
}

impl<'a> EngineRoutes<'a> {
    pub fn new(graph: &'a Graph) -> EngineRoutes<'a> {
        EngineRoutes { graph, by_hull: graph.hull_ids().map(|hull| digraph(graph, graph.links(hull))).collect() }
    }

    /// Returns `None` if the engine has a route of about the same length. Also for a flight with an end that is not an
    /// air node, which the engine never links.
    pub fn why_missing(&self, hull: HullId, by: Move, from: Endpoint, to: Endpoint) -> Option<String> {
        let (start, goal) = (from.node?, to.node?);
        if by == Move::Fly && [start, goal].iter().any(|end| self.graph.nodes[*end].kind != NodeKind::Air) {
            return None;
        }
        let is_ordinary = Ain::allows_jump(self.graph.level.hull(hull), to.pose.at - from.pose.at);
        let length = |edge: EdgeReference<'_, Link<'_>>| {
            let link = edge.weight();
            // Only walks can replace a walk. A jump beyond the hull's limits can replace only another long jump.
            let is_too_far = (by != Move::Jump || is_ordinary) && is_beyond_limits(self.graph, hull, link);
            if by == Move::Walk && link.by != Move::Walk || is_too_far {
                f32::INFINITY
            } else {
                link.cost / link.by.cost_factor()
            }
        };
        let left = |node| self.graph.pose(node_of(node), hull).map_or(0.0, |pose| pose.at.distance(to.pose.at));
        let found = astar(&self.by_hull[hull.index()], start.0.into(), |node| node_of(node) == goal, length, left);
        let (direct, show) = (from.pose.at.distance(to.pose.at), |length| self.graph.show_length(length));
        match found.map(|(length, _)| length).filter(|length| length.is_finite()) {
            Some(length) if length <= DETOUR * direct => None,
            Some(length) => Some(format!("the .ain goes round in {}, where this is {}", show(length), show(direct))),
            None => Some(format!("the .ain has no way there{}", if by == Move::Walk { " by walking" } else { "" })),
        }
    }
}
