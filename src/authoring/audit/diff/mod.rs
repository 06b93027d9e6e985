//! Compares two graphs, to show what an edit did to navigation.

mod cuts;
mod engine;
mod header;
mod links;
mod nodes;
mod reach;
mod routes;

use serde::Serialize;

use crate::compiler::import::ain::Ain;
use crate::runtime::graph::{Graph, NodeId};
use header::header_changes;
use links::Side;
use nodes::{match_nodes, node_change};
pub use routes::ReachChange;
use routes::{Listing, Routes};

/// The lists need a limit: an edit can make as many groups as there are nodes, and each lists most of the nodes.
const NAMES_LISTED: usize = 1_000_000;

/// The differences between two graphs. Nodes are matched by name, then by position; hulls and gates by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The routes that only the old graph has, among the nodes that both graphs have.
    pub routes_lost: Vec<ReachChange>,
    /// How many more groups lost routes than are listed. Only [`Diff::between`] leaves any out.
    pub routes_lost_unlisted: usize,
    /// The hulls that the new graph lacks. All their routes are lost.
    pub hulls_removed: Vec<String>,
    /// The routes that only the new graph has.
    pub routes_gained: Vec<ReachChange>,
    /// How many more groups gained routes than are listed.
    pub routes_gained_unlisted: usize,
    /// Hulls, gates and settings that were added, removed or changed, a sentence each.
    pub changes: Vec<String>,
    /// The nodes that only the old graph has, by name or id, with their positions.
    pub nodes_removed: Vec<String>,
    /// The nodes that only the new graph has, by name or id, with their positions.
    pub nodes_added: Vec<String>,
    /// Nodes that moved or were renamed, a sentence each.
    pub nodes_changed: Vec<String>,
    /// Links that are gone. One that is merely pruned now is not listed.
    pub links_lost: Vec<LinkChange>,
    /// Links that are new. One that was merely pruned before is not listed.
    pub links_gained: Vec<LinkChange>,
    /// Links whose gates, forced cost, action or labels changed.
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
    /// The teleporter, pad, lift or ladder that it uses, with where that was declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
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

/// A [`Compared`], as a graph.
enum Prepared<'a> {
    Own(&'a Graph),
    Adjusted(Box<Graph>),
    Engine(Box<Graph>),
}

impl Prepared<'_> {
    fn new<'a>(compared: Compared<'a>, other: Compared<'_>) -> Prepared<'a> {
        let like = if let Compared::Graph(graph) = other { Some(graph) } else { None };
        match compared {
            // The engine's graph has no bans and no made nodes.
            Compared::Graph(graph) if like.is_none() => {
                graph.without_made_nodes().map_or(Prepared::Own(graph), |own| Prepared::Adjusted(own.into()))
            }
            Compared::Graph(graph) => match super::bans::apply(graph, &Vec::from_iter(graph.hull_ids())) {
                Some(applied) => Prepared::Adjusted(applied.into()),
                None => Prepared::Own(graph),
            },
            Compared::Ain(ain) => Prepared::Engine(Box::new(ain.to_graph(like))),
        }
    }

    fn graph(&self) -> &Graph {
        match self {
            Prepared::Own(graph) => graph,
            Prepared::Adjusted(graph) | Prepared::Engine(graph) => graph,
        }
    }

    fn is_engine(&self) -> bool {
        matches!(self, Prepared::Engine(_))
    }
}

impl Diff {
    /// Compares two graphs, each of which is a [`Graph`] or an [`Ain`]. The routes lost, and those gained, are listed
    /// until they hold a million names, and counted after that.
    pub fn between<'a>(old: impl Into<Compared<'a>>, new: impl Into<Compared<'a>>) -> Diff {
        Diff::new(old.into(), new.into(), Listing { nodes_in_all: NAMES_LISTED, names_each: usize::MAX })
    }

    /// Like [`between`](Diff::between), but lists every group. A list of nodes that is longer than `names_each` is cut
    /// to that length, and its last entry says how many more there are.
    pub fn in_full<'a>(old: impl Into<Compared<'a>>, new: impl Into<Compared<'a>>, names_each: usize) -> Diff {
        Diff::new(old.into(), new.into(), Listing { nodes_in_all: usize::MAX, names_each })
    }

    fn new(old: Compared<'_>, new: Compared<'_>, listing: Listing) -> Diff {
        let sides = [Prepared::new(old, new), Prepared::new(new, old)];
        let ([old, new], with_engine) = (sides.each_ref().map(Prepared::graph), sides.iter().any(Prepared::is_engine));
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
        if !with_engine {
            diff.changes = header_changes(old, new);
            diff.links_changed = after.link_changes(Side::attribute_changes);
            let removed = old.hulls().iter().filter(|hull| new.hull_named(&hull.name).is_err());
            diff.hulls_removed = removed.map(|hull| hull.name.clone()).collect();
        }
        let mut routes = Routes::new(&sides, &matched, listing);
        before.shared_hulls().for_each(|(was, now)| routes.compare([was, now]));
        [(diff.routes_lost, diff.routes_lost_unlisted), (diff.routes_gained, diff.routes_gained_unlisted)] =
            routes.finish();
        diff
    }

    /// Whether any route was lost.
    pub fn loses_routes(&self) -> bool {
        !self.routes_lost.is_empty() || !self.hulls_removed.is_empty()
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Diff::default()
    }
}
