//! What an edit did to navigation.

mod engine;
mod header;
mod links;
mod nodes;

use std::collections::BTreeSet;

use serde::Serialize;

use super::reach::{self, Cut, Passage, Reach, ReachChange};
use crate::graph::{Graph, NodeId};
use crate::import::ain::Ain;
use header::header_changes;
use links::Side;
use nodes::{match_nodes, node_change};

/// The differences between two graphs. Nodes are matched by name, then by position; hulls and gates by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Who can no longer get where, among the nodes that both graphs have.
    pub routes_lost: Vec<ReachChange>,
    /// Hulls that the new graph lacks, and that so can get nowhere.
    pub hulls_removed: Vec<String>,
    /// Who newly can.
    pub routes_gained: Vec<ReachChange>,
    /// Hulls, gates and settings that came, went or changed, a sentence each.
    pub changes: Vec<String>,
    /// By name or id in the old graph, with their positions.
    pub nodes_removed: Vec<String>,
    /// By name or id in the new graph, with their positions.
    pub nodes_added: Vec<String>,
    /// Nodes that moved or were renamed, a sentence each.
    pub nodes_changed: Vec<String>,
    /// Links that are gone. One that is merely pruned now is not listed.
    pub links_lost: Vec<LinkChange>,
    /// Links that are new. One that was merely pruned before is not listed.
    pub links_gained: Vec<LinkChange>,
    /// Links that pass other gates than they did, or that are forced on other terms.
    pub links_changed: Vec<LinkChange>,
}

/// A link that one graph has and the other does not.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkChange {
    /// The hulls for which it holds.
    pub hulls: Vec<String>,
    /// The move's name.
    #[serde(rename = "move")]
    pub by: &'static str,
    /// Its start, by name or id in the graph that has it.
    pub from: String,
    /// Its end.
    pub to: String,
    /// Whether the link in the other direction changed too.
    pub two_way: bool,
    /// Why the other graph lacks it, for the first of the hulls.
    pub why: String,
}

/// One of the two things compared.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Compared<'a> {
    /// A compiled graph.
    Graph(&'a Graph),
    /// A Source game's graph. It has no gates, names or settings, so only places, links and routes are compared.
    Ain(&'a Ain),
}

impl<'a> From<&'a Graph> for Compared<'a> {
    fn from(graph: &'a Graph) -> Compared<'a> {
        Compared::Graph(graph)
    }
}

impl<'a> From<&'a Ain> for Compared<'a> {
    fn from(ain: &'a Ain) -> Compared<'a> {
        Compared::Ain(ain)
    }
}

enum Opened<'a> {
    Own(&'a Graph),
    Engines(Box<Graph>),
}

impl Opened<'_> {
    fn new(compared: Compared<'_>) -> Opened<'_> {
        match compared {
            Compared::Graph(graph) => Opened::Own(graph),
            Compared::Ain(ain) => Opened::Engines(Box::new(ain.to_graph())),
        }
    }

    fn graph(&self) -> &Graph {
        match self {
            Opened::Own(graph) => graph,
            Opened::Engines(graph) => graph,
        }
    }

    fn is_engines(&self) -> bool {
        matches!(self, Opened::Engines(_))
    }
}

impl Diff {
    /// Compares two graphs, each of which is a [`Graph`] or an [`Ain`].
    pub fn between<'a>(old: impl Into<Compared<'a>>, new: impl Into<Compared<'a>>) -> Diff {
        let sides = [old.into(), new.into()].map(Opened::new);
        let ([old, new], with_engine) = (sides.each_ref().map(Opened::graph), sides.iter().any(Opened::is_engines));
        let matched = match_nodes(old, new);
        let swapped: Vec<(NodeId, NodeId)> = matched.iter().map(|&(a, b)| (b, a)).collect();
        let (before, after) = (Side::new(&sides[0], &sides[1], &matched), Side::new(&sides[1], &sides[0], &swapped));
        let mut diff = Diff {
            nodes_removed: before.unmatched(),
            nodes_added: after.unmatched(),
            nodes_changed: matched.iter().filter_map(|&(a, b)| node_change(old, a, new, b, with_engine)).collect(),
            links_lost: before.link_changes(Side::why_missing),
            links_gained: after.link_changes(Side::why_missing),
            ..Diff::default()
        };
        // Each way to pass gates, with the condition under which its findings are told.
        let mut passages = vec![(Passage::AllOpen, None)];
        if !with_engine {
            diff.changes = header_changes(old, new);
            diff.links_changed = after.link_changes(Side::other_terms);
            let removed = old.hulls().iter().filter(|hull| new.hull_named(&hull.name).is_err());
            diff.hulls_removed = removed.map(|hull| hull.name.clone()).collect();

            let keys: BTreeSet<&String> = old.gates().iter().chain(new.gates()).flat_map(|gate| &gate.allow).collect();
            let all = [Passage::AsTheyStart].into_iter().chain(keys.into_iter().map(Passage::WithKey));
            passages = all.chain([Passage::AllOpen]).map(|passage| (passage, passage.condition())).collect();
        }
        for (was, now) in before.shared_hulls() {
            let mut told: [Vec<Cut>; 2] = Default::default();
            for &(passage, ref condition) in &passages {
                let (had, has) = (Reach::new(old, was, passage), Reach::new(new, now, passage));
                let found = [
                    (reach::cuts(&had, &has, &matched), &mut diff.routes_lost),
                    (reach::cuts(&has, &had, &swapped), &mut diff.routes_gained),
                ];
                for ((cuts, changes), told) in found.into_iter().zip(&mut told) {
                    // What was told under a plainer condition is not told again.
                    for cut in cuts.into_iter().filter(|cut| !told.contains(cut)).collect::<Vec<_>>() {
                        let [from, to] =
                            [&cut.0, &cut.1].map(|side| labels(new, side.iter().map(|&index| matched[index].1)));
                        let hulls = vec![new.hull_name(now).to_owned()];
                        merge(changes, ReachChange { hulls, from, to, two_way: cut.2, condition: condition.clone() });
                        told.push(cut);
                    }
                }
            }
        }
        diff
    }

    /// Whether anyone can no longer get somewhere.
    pub fn loses_routes(&self) -> bool {
        !self.routes_lost.is_empty() || !self.hulls_removed.is_empty()
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Diff::default()
    }
}

fn merge(changes: &mut Vec<ReachChange>, new: ReachChange) {
    let is_alike = |known: &&mut ReachChange| {
        (&known.from, &known.to, known.two_way, &known.condition) == (&new.from, &new.to, new.two_way, &new.condition)
    };
    match changes.iter_mut().find(is_alike) {
        Some(known) => known.hulls.extend(new.hulls),
        None => changes.push(new),
    }
}

/// Named nodes first.
fn labels(graph: &Graph, nodes: impl Iterator<Item = NodeId>) -> Vec<String> {
    let mut nodes: Vec<NodeId> = nodes.collect();
    nodes.sort_by_key(|&node| (graph.nodes()[node.index()].name.is_none(), node));
    nodes.into_iter().map(|node| graph.node_label(node)).collect()
}
