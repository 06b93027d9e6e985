//! Lists the nodes and links that one graph has and the other lacks.

use std::collections::BTreeMap;

use super::engine::{EngineRoutes, is_beyond_limits};
use super::{LinkChange, Prepared};
use crate::base::geometry::Move;
use crate::runtime::explain::{Explainer, LinkStatus};
use crate::runtime::graph::{Graph, Link, NodeId};
use crate::runtime::level::{EntityId, HullId};

/// One graph, with what is needed to look up its nodes and links in the other.
pub(super) struct Side<'a> {
    graph: &'a Graph,
    other: &'a Graph,
    /// For each node, its match in the other graph.
    twin: Vec<Option<NodeId>>,
    is_engine: bool,
    /// Present if the other graph is the engine's, which has no collision to probe.
    engine_routes: Option<EngineRoutes<'a>>,
}

/// Ids differ between the graphs, so a node without a name is given its position too.
fn placed_label(graph: &Graph, id: NodeId) -> String {
    let node = &graph.nodes[id];
    node.name.clone().unwrap_or_else(|| format!("#{} {}", id.0, graph.show_point(node.at)))
}

/// A link's hull in each graph, its ends and its move.
pub(super) type LinkKey = ((HullId, HullId), NodeId, NodeId, Move);

/// A changed link's hulls, the reason, and its entity.
type Found = (Vec<String>, String, Option<EntityId>);

impl<'a> Side<'a> {
    pub fn new(this: &'a Prepared<'_>, that: &'a Prepared<'_>, matched: &[(NodeId, NodeId)]) -> Side<'a> {
        let (graph, other) = (this.graph(), that.graph());
        let mut twin = vec![None; graph.nodes().len()];
        matched.iter().for_each(|&(own, its)| twin[own.index()] = Some(its));
        let engine_routes = that.is_engine().then(|| EngineRoutes::new(other));
        Side { graph, other, twin, is_engine: this.is_engine(), engine_routes }
    }

    pub fn shared_hulls(&self) -> impl Iterator<Item = (HullId, HullId)> {
        self.graph.hull_ids().filter_map(|hull| Some((hull, self.other.hull_named(self.graph.hull_name(hull)).ok()?)))
    }

    pub fn unmatched(&self) -> Vec<String> {
        // The engine keeps a hint without links out of its graph.
        let counts = |node: &NodeId| self.engine_routes.is_none() || self.graph.nodes[*node].linked;
        let alone = self.graph.node_ids().filter(counts).filter(|node| self.twin[node.index()].is_none());
        let graph = self.graph;
        alone.map(|node| format!("{} at {}", graph.node_label(node), graph.show_point(graph.nodes[node].at))).collect()
    }

    /// Lists the links for which `judge` returns a reason, with hulls and directions merged.
    pub fn link_changes(&self, judge: fn(&Self, LinkKey) -> Option<String>) -> Vec<LinkChange> {
        let graph = self.graph;
        let mut found: BTreeMap<(NodeId, NodeId, Move), Found> = BTreeMap::new();
        for hulls in self.shared_hulls() {
            // A jump that the hull can take one way only counts in that direction.
            let is_only_a_way_back = |link: &Link<'_>| {
                self.is_engine
                    && is_beyond_limits(graph, hulls.0, link)
                    && !is_beyond_limits(graph, hulls.0, &Link { from: link.to, to: link.from, ..*link })
            };
            for link in graph.links(hulls.0).filter(|link| !is_only_a_way_back(link)) {
                if let Some(why) = judge(self, (hulls, link.from, link.to, link.by)) {
                    let (names, ..) =
                        found.entry((link.from, link.to, link.by)).or_insert((Vec::new(), why, link.entity));
                    names.push(graph.hull_name(hulls.0).to_owned());
                }
            }
        }
        let change = |(&(from, to, by), (hulls, why, entity)): (&(NodeId, NodeId, Move), &Found)| {
            let entity = entity.map(|entity| graph.entity_label(entity));
            let two_way = found.get(&(to, from, by)).is_some_and(|(back, ..)| back == hulls);
            let is_listed = !two_way || from < to;
            let [from, to] = [from, to].map(|node| placed_label(graph, node));
            is_listed.then(|| LinkChange {
                hulls: hulls.clone(),
                by: by.name(),
                from,
                to,
                two_way,
                entity,
                why: why.clone(),
            })
        };
        found.iter().filter_map(change).collect()
    }

    pub fn why_missing(&self, ((_, hull), from, to, by): LinkKey) -> Option<String> {
        let end = |node: NodeId| {
            let twin = self.twin[node.index()].ok_or_else(|| format!("there is no {}", self.graph.node_label(node)))?;
            let unusable = || format!("the hull cannot use {}", self.other.node_label(twin));
            self.other.endpoint(twin, hull).ok_or_else(unusable)
        };
        let (from, to) = match end(from).and_then(|from| Ok((from, end(to)?))) {
            Ok(ends) => ends,
            Err(why) => return Some(why),
        };
        if let Some(routes) = &self.engine_routes {
            return routes.why_missing(hull, by, from, to);
        }
        let (explainer, moves) = (Explainer::new(self.other, hull), self.other.level.hull(hull).moves);
        let is_clear = |by| matches!(explainer.status(by, from, to), LinkStatus::Linked | LinkStatus::Clear);
        let serves = |by| moves.contains(by) && is_clear(by);
        // The engine has no drop, and jumps wherever its own walk fails.
        if self.is_engine && by == Move::Jump && (serves(Move::Walk) || serves(Move::Drop)) {
            return None;
        }
        match explainer.status(by, from, to) {
            LinkStatus::Linked => None,
            _ if !by.is_probed() => Some("it is not forced, and no entity gives it".to_owned()),
            _ if !moves.contains(by) => Some("it is not forced, and the hull lacks the move".to_owned()),
            LinkStatus::Clear if from.pose.move_to(to.pose) == Some(by) => None,
            LinkStatus::Clear => Some("nothing stops a walk".to_owned()),
            status => Some(explainer.describe(status)),
        }
    }

    pub fn attribute_changes(&self, ((own_hull, hull), from, to, by): LinkKey) -> Option<String> {
        let summary = |graph: &'a Graph, hull, from, to| {
            let hull_links = graph.hull_links(hull);
            let edge = hull_links.edges_from(from).iter().find(|edge| (edge.to, edge.by) == (to, by))?;
            let attributes = hull_links.attributes(edge);
            let mut names = graph.gate_names(&attributes.gates);
            names.sort_unstable();
            let gates = if names.is_empty() { "no gate".to_owned() } else { format!("gates {}", names.join(" and ")) };
            let mut summary = vec![gates];
            summary.extend(attributes.forced.then(|| format!("forced at a cost of {}", graph.show_length(edge.cost))));
            summary.extend(attributes.action.iter().map(|action| format!("action {action:?}")));
            summary.extend(attributes.labels.tags.iter().map(|tag| format!("tag {tag}")));
            summary.extend(attributes.labels.data.clone());
            Some(summary.join(", "))
        };
        let now = summary(self.graph, own_hull, from, to)?;
        let was = summary(self.other, hull, self.twin[from.index()]?, self.twin[to.index()]?)?;
        (now != was).then(|| format!("was [{was}], and is [{now}]"))
    }
}
