//! Who can get where in one graph and not in another.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, Walker};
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
    pub both_ways: bool,
    /// False if it holds with the gates as the map starts them; true if it shows only once they are all open.
    pub with_gates_open: bool,
}

/// A hull's graph with each group of mutually reachable nodes shrunk to one.
pub(super) struct Reach {
    group_of: Vec<u32>,
    groups: DiGraph<(), ()>,
}

impl Reach {
    pub fn new(graph: &Graph, hull: HullId, gates_open: bool) -> Reach {
        let is_air = |node: NodeId| graph.nodes()[node.index()].kind == NodeKind::Air;
        // A hull that walks does not take off unless asked to, so flight must not hide a broken walk.
        let usable = |link: &Link<'_>| {
            let passable = |gate: &Gate| gate.open || !gate.locked || gate.invert;
            (link.by != Move::Fly || link.forced || is_air(link.from) && is_air(link.to))
                && (gates_open || link.gates.iter().all(|gate| passable(&graph.gates()[gate.index()])))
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
    let lost_by = |&(before, after): &(u32, u32)| {
        let still = lacks.from(after);
        let once = had.from(before).into_iter().flat_map(|group| classes.range((group, 0)..=(group, u32::MAX)));
        once.map(|(&class, _)| class).filter(|(_, now)| !still.contains(now)).collect::<BTreeSet<_>>()
    };
    let lost: BTreeMap<(u32, u32), BTreeSet<(u32, u32)>> =
        classes.keys().map(|class| (*class, lost_by(class))).collect();

    let mut sources_of: BTreeMap<(Vec<usize>, bool), Vec<usize>> = BTreeMap::new();
    for (class, targets) in &lost {
        for both_ways in [true, false] {
            // A mutual loss is told once, from the smaller side.
            let is_told_here = |target: &&(u32, u32)| {
                let rank = |class: &(u32, u32)| (classes[class].len(), classes[class][0]);
                lost[*target].contains(class) == both_ways && (!both_ways || rank(class) < rank(target))
            };
            let mut ends: Vec<usize> =
                targets.iter().filter(is_told_here).flat_map(|target| classes[target].clone()).collect();
            ends.sort_unstable();
            if !ends.is_empty() {
                sources_of.entry((ends, both_ways)).or_default().extend(&classes[class]);
            }
        }
    }
    let mut cuts: Vec<Cut> = sources_of.into_iter().map(|((to, both_ways), from)| (from, to, both_ways)).collect();
    cuts.sort_by_key(|(from, to, _)| std::cmp::Reverse(from.len() * to.len()));
    cuts
}
