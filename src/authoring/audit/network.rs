//! One hull's links as a petgraph graph, for analysis. Every gate counts as open.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, Graph, Link, NodeId};
use crate::runtime::level::HullId;
use crate::runtime::probe::Stance;

pub(super) struct Network<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    pub members: Vec<NodeId>,
    /// Its node indices are the graph's node ids.
    pub links: DiGraph<(), Link<'a>>,
}

pub(super) fn digraph<'a>(graph: &Graph, links: impl Iterator<Item = Link<'a>>) -> DiGraph<(), Link<'a>> {
    let mut network = DiGraph::with_capacity(graph.nodes().len(), graph.link_count() / graph.hulls().len());
    for _ in graph.nodes() {
        network.add_node(());
    }
    for link in links {
        network.add_edge(link.from.0.into(), link.to.0.into(), link);
    }
    network
}

pub(super) fn node_of(index: NodeIndex) -> NodeId {
    NodeId(index.index() as u32)
}

impl<'a> Network<'a> {
    /// A game's preset hulls have every move, though its characters either walk or fly. For those, the ground and
    /// the air are judged apart, or flight would hide every island.
    pub fn all_of(graph: &'a Graph, hull: HullId, is_preset: bool) -> Vec<Network<'a>> {
        let network = |belongs: &dyn Fn(Stance) -> bool, uses: &dyn Fn(Link<'_>) -> bool| {
            let is_member = |node: &NodeId| graph.pose(*node, hull).is_some_and(|pose| belongs(pose.stance));
            let links = graph.links(hull).filter(|link| is_member(&link.from) && is_member(&link.to) && uses(*link));
            Network { graph, hull, members: graph.node_ids().filter(is_member).collect(), links: digraph(graph, links) }
        };
        if !is_preset {
            return vec![network(&|_| true, &|_| true)];
        }
        let on_foot = network(&|stance| stance != Stance::Flying, &|link| link.by != Move::Fly || link.forced);
        vec![on_foot, network(&|stance| stance == Stance::Flying, &|_| true)]
    }

    /// The connected components of the kept links, ignoring direction. The one with most of the mapper's nodes is first.
    pub fn parts(&self, keep: impl Fn(&Link<'_>) -> bool) -> Vec<Vec<NodeId>> {
        let mut sets = UnionFind::<u32>::new(self.links.node_count());
        for link in self.links.edge_weights().filter(|link| keep(link)) {
            sets.union(link.from.0, link.to.0);
        }
        let (labels, mut members) = (sets.into_labeling(), self.members.clone());
        members.sort_by_key(|node| labels[node.index()]);
        let mut parts: Vec<Vec<NodeId>> =
            members.chunk_by(|a, b| labels[a.index()] == labels[b.index()]).map(Vec::from).collect();
        let size = |part: &[NodeId]| part.iter().filter(|&&node| self.graph.node_entity(node).is_none()).count();
        parts.sort_by_cached_key(|part| (std::cmp::Reverse(size(part)), part[0]));
        parts
    }

    pub fn ends(&self, nodes: &[NodeId]) -> Vec<Endpoint> {
        nodes.iter().filter_map(|&node| self.graph.endpoint(node, self.hull)).collect()
    }
}
