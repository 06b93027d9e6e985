//! Who can get where in one graph and not in another.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, Reversed, Walker};
use serde::Serialize;

use super::network::digraph;
use crate::geometry::Move;
use crate::graph::{Gate, Graph, HullId, Link, NodeId, NodeKind};

/// Nodes that lost, or gained, their routes to other nodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReachChange {
    /// The hulls for which it holds.
    pub hulls: Vec<String>,
    /// The nodes at which the routes start, by name or id in the new graph.
    pub from: Vec<String>,
    /// The nodes at which they end.
    pub to: Vec<String>,
    /// Whether it holds from `to` to `from` as well.
    pub two_way: bool,
    /// What else must be so, such as `with the key guard`. `None` if it holds with the gates as the map starts them.
    pub condition: Option<String>,
}

/// How gates are passed.
#[derive(Clone, Copy)]
pub(super) enum Passage<'a> {
    AsTheyStart,
    WithKey(&'a String),
    AllOpen,
}

impl Passage<'_> {
    fn admits(self, gate: &Gate) -> bool {
        let has_key = matches!(self, Passage::WithKey(key) if gate.allow.contains(key));
        matches!(self, Passage::AllOpen) || gate.open || !gate.locked || has_key != gate.invert
    }

    pub fn condition(self) -> Option<String> {
        match self {
            Passage::AsTheyStart => None,
            Passage::WithKey(key) => Some(format!("with the key {key}")),
            Passage::AllOpen => Some("with every gate open".to_owned()),
        }
    }
}

/// An edit that shatters a graph has as many cuts as nodes, and each lists most of the others.
const MAX_CUTS: usize = 50;

/// A hull's graph with each group of mutually reachable nodes shrunk to one.
pub(super) struct Reach {
    group_of: Vec<u32>,
    groups: DiGraph<(), ()>,
}

impl Reach {
    pub fn new(graph: &Graph, hull: HullId, passage: Passage<'_>) -> Reach {
        let is_air = |node: NodeId| graph.nodes()[node.index()].kind == NodeKind::Air;
        // A hull that walks does not take off unless asked to, so flight must not hide a broken walk.
        let usable = |link: &Link<'_>| {
            (link.by != Move::Fly || link.forced || is_air(link.from) && is_air(link.to))
                && link.gates.iter().all(|gate| passage.admits(&graph.gates()[gate.index()]))
        };
        let links = digraph(graph, graph.links(hull).filter(usable));
        let (mut group_of, mut groups) = (vec![0; graph.nodes().len()], DiGraph::new());
        for members in kosaraju_scc(&links) {
            let group = groups.add_node(()).index() as u32;
            members.iter().for_each(|node| group_of[node.index()] = group);
        }
        let between: BTreeSet<(u32, u32)> =
            links.edge_weights().map(|link| (group_of[link.from.index()], group_of[link.to.index()])).collect();
        groups.extend_with_edges(between);
        Reach { group_of, groups }
    }

    fn to(&self, group: u32) -> BTreeSet<u32> {
        let backward = Reversed(&self.groups);
        Dfs::new(backward, group.into()).iter(backward).map(|found| found.index() as u32).collect()
    }

    fn from(&self, group: u32) -> BTreeSet<u32> {
        Dfs::new(&self.groups, group.into()).iter(&self.groups).map(|found| found.index() as u32).collect()
    }
}

/// Indices into the list of matched nodes: the starts, the ends, and whether it holds both ways.
pub(super) type Cut = (Vec<usize>, Vec<usize>, bool);

/// The routes that `had` has and `lacks` does not, largest cut first. `matched` pairs their node ids.
pub(super) fn cuts(had: &Reach, lacks: &Reach, matched: &[(NodeId, NodeId)]) -> Vec<Cut> {
    // Nodes that share their group in both graphs share their fate.
    let mut classes: BTreeMap<(u32, u32), Vec<usize>> = BTreeMap::new();
    for (index, (a, b)) in matched.iter().enumerate() {
        classes.entry((had.group_of[a.index()], lacks.group_of[b.index()])).or_default().push(index);
    }
    let rank = |class: &(u32, u32)| (classes[class].len(), classes[class][0]);
    let mut largest_first: Vec<&(u32, u32)> = classes.keys().collect();
    largest_first.sort_by_key(|class| std::cmp::Reverse(rank(class)));

    let mut sources_of: BTreeMap<(Vec<usize>, bool), Vec<usize>> = BTreeMap::new();
    for class @ &(before, after) in largest_first {
        if sources_of.len() >= MAX_CUTS {
            break;
        }
        let (still, back) = (lacks.from(after), lacks.to(after));
        let once = had.from(before).into_iter().flat_map(|group| classes.range((group, 0)..=(group, u32::MAX)));
        let lost: Vec<_> = once.filter(|((_, now), _)| !still.contains(now)).collect();
        for two_way in [true, false] {
            // A mutual loss is told once, from the smaller side.
            let is_told_here = |target: &(u32, u32)| {
                (target.0 == before && !back.contains(&target.1)) == two_way && (!two_way || rank(class) < rank(target))
            };
            let mut ends: Vec<usize> = lost
                .iter()
                .filter(|(target, _)| is_told_here(target))
                .flat_map(|(_, members)| members.iter().copied())
                .collect();
            ends.sort_unstable();
            if !ends.is_empty() {
                sources_of.entry((ends, two_way)).or_default().extend(&classes[class]);
            }
        }
    }
    let mut cuts: Vec<Cut> = sources_of.into_iter().map(|((to, two_way), from)| (from, to, two_way)).collect();
    cuts.sort_by_key(|(from, to, _)| std::cmp::Reverse(from.len() * to.len()));
    cuts
}
