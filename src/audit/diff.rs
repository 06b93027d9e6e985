//! What an edit did to navigation.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::reach::{self, Cut, Reach, ReachChange};
use crate::geometry::Move;
use crate::graph::{Fate, Graph, HullId, NodeId};
use crate::probe::Scratch;

/// Inches that a node may move and still be recognised without its name.
const MATCH_RADIUS: f32 = 64.0;

/// The differences between two graphs. Nodes are matched by name, then by position; hulls and gates by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Who can no longer get where, among the nodes that both graphs have.
    pub routes_lost: Vec<ReachChange>,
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
    /// Links that pass other gates than they did.
    pub links_regated: Vec<LinkChange>,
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
    pub both_ways: bool,
    /// Why the other graph lacks it, for the first of the hulls.
    pub why: String,
}

/// One graph, seen against the other.
struct Side<'a> {
    graph: &'a Graph,
    other: &'a Graph,
    /// For each node, its match in the other graph.
    twin: Vec<Option<NodeId>>,
}

impl Diff {
    /// Compares two graphs.
    pub fn between(old: &Graph, new: &Graph) -> Diff {
        let matched = match_nodes(old, new);
        let swapped: Vec<(NodeId, NodeId)> = matched.iter().map(|&(a, b)| (b, a)).collect();
        let (before, after) = (Side::new(old, new, &matched), Side::new(new, old, &swapped));
        let mut diff = Diff {
            changes: header_changes(old, new),
            nodes_removed: before.unmatched(),
            nodes_added: after.unmatched(),
            nodes_changed: matched.iter().filter_map(|&(a, b)| node_change(old, a, new, b)).collect(),
            links_lost: before.link_changes(Side::why_missing),
            links_gained: after.link_changes(Side::why_missing),
            links_regated: after.link_changes(Side::other_gates),
            ..Diff::default()
        };
        for (was, now) in before.shared_hulls() {
            let [start, open] = [false, true].map(|open| (Reach::new(old, was, open), Reach::new(new, now, open)));
            let record = |changes: &mut Vec<ReachChange>, at_start: Vec<Cut>, when_open: Vec<Cut>| {
                let told = |cut: &Cut| at_start.contains(cut);
                let tagged = at_start
                    .iter()
                    .map(|cut| (cut, false))
                    .chain(when_open.iter().filter(|cut| !told(cut)).map(|cut| (cut, true)));
                for ((from, to, both_ways), with_gates_open) in tagged {
                    let [from, to] = [from, to].map(|side| labels(new, side.iter().map(|&index| matched[index].1)));
                    let change = ReachChange { hulls: Vec::new(), from, to, both_ways: *both_ways, with_gates_open };
                    let known =
                        changes.iter().position(|known| ReachChange { hulls: Vec::new(), ..known.clone() } == change);
                    let index = known.unwrap_or_else(|| {
                        changes.push(change);
                        changes.len() - 1
                    });
                    changes[index].hulls.push(new.hull_name(now).to_owned());
                }
            };
            record(
                &mut diff.routes_lost,
                reach::cuts(&start.0, &start.1, &matched),
                reach::cuts(&open.0, &open.1, &matched),
            );
            record(
                &mut diff.routes_gained,
                reach::cuts(&start.1, &start.0, &swapped),
                reach::cuts(&open.1, &open.0, &swapped),
            );
        }
        diff
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Diff::default()
    }
}

/// Named nodes first.
fn labels(graph: &Graph, nodes: impl Iterator<Item = NodeId>) -> Vec<String> {
    let mut nodes: Vec<NodeId> = nodes.collect();
    nodes.sort_by_key(|&node| (graph.nodes()[node.index()].name.is_none(), node));
    nodes.into_iter().map(|node| graph.node_label(node)).collect()
}

fn match_nodes(old: &Graph, new: &Graph) -> Vec<(NodeId, NodeId)> {
    let named: HashMap<&str, NodeId> =
        new.node_ids().filter_map(|id| Some((new.nodes()[id.index()].name.as_deref()?, id))).collect();
    let by_name = old.node_ids().filter_map(|id| Some((0, id, *named.get(old.nodes()[id.index()].name.as_deref()?)?)));
    let radius = MATCH_RADIUS * new.units().inch() as f32;
    let by_position = old.node_ids().flat_map(|a| {
        let near = new
            .nodes_in_plan(old.placed_at(a).truncate(), radius)
            .filter(move |b| new.nodes()[b.index()].kind == old.nodes()[a.index()].kind);
        let measured = near.map(move |b| (old.placed_at(a).distance(new.placed_at(b)), b));
        measured
            .filter(move |&(distance, _)| distance <= radius)
            .map(move |(distance, b)| (1 + distance.to_bits(), a, b))
    });
    let mut candidates: Vec<(u32, NodeId, NodeId)> = by_name.chain(by_position).collect();
    candidates.sort_unstable();
    let (mut old_taken, mut new_taken, mut matched) =
        (vec![false; old.nodes().len()], vec![false; new.nodes().len()], Vec::new());
    for (_, a, b) in candidates {
        if !old_taken[a.index()] && !new_taken[b.index()] {
            (old_taken[a.index()], new_taken[b.index()]) = (true, true);
            matched.push((a, b));
        }
    }
    matched.sort_unstable_by_key(|&(_, b)| b);
    matched
}

fn node_change(old: &Graph, a: NodeId, new: &Graph, b: NodeId) -> Option<String> {
    let (was, now) = (&old.nodes()[a.index()], &new.nodes()[b.index()]);
    let changes = [
        (was.name != now.name).then(|| format!("was called {}", old.node_label(a))),
        (was.at != now.at).then(|| format!("moved from {} to {}", old.show_point(was.at), new.show_point(now.at))),
        ((was.kind, was.yaw, was.pinned, &was.hint) != (now.kind, now.yaw, now.pinned, &now.hint))
            .then(|| "has other properties".to_owned()),
    ];
    let changes: Vec<String> = changes.into_iter().flatten().collect();
    (!changes.is_empty()).then(|| format!("{} {}", new.node_label(b), changes.join(", and ")))
}

/// Each field that differs, found through the items' JSON so that none can be forgotten.
fn field_changes<T: Serialize>(what: &str, was: &T, now: &T) -> Vec<String> {
    let fields = |item| {
        serde_json::from_str::<BTreeMap<String, serde_json::Value>>(&crate::query::to_json(item)).unwrap_or_default()
    };
    let (was, now) = (fields(was), fields(now));
    was.iter()
        .zip(now.values())
        .filter(|((_, a), b)| a != b)
        .map(|((field, a), b)| format!("{what}: {field} was {a}, and is {b}"))
        .collect()
}

fn header_changes(old: &Graph, new: &Graph) -> Vec<String> {
    fn named<T: Serialize>(kind: &str, was: BTreeMap<&str, T>, now: BTreeMap<&str, T>) -> Vec<String> {
        let gone = was.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("{kind} {name} is gone"));
        let others = now.iter().flat_map(|(name, item)| match was.get(name) {
            Some(before) => field_changes(&format!("{kind} {name}"), before, item),
            None => vec![format!("{kind} {name} is new")],
        });
        gone.chain(others).collect()
    }
    let [old_hulls, new_hulls] =
        [old, new].map(|graph| graph.hulls().iter().map(|hull| (hull.name.as_str(), hull)).collect());
    let [old_gates, new_gates] =
        [old, new].map(|graph| graph.gates().iter().map(|gate| (gate.name.as_str(), gate)).collect());
    let (frame, settings) = (
        field_changes("map", &old.header.frame, &new.header.frame),
        field_changes("settings", old.settings(), new.settings()),
    );
    [frame, settings, named("hull", old_hulls, new_hulls), named("gate", old_gates, new_gates)].concat()
}

/// A link's hull in each graph, its ends and its move.
type LinkKey = ((HullId, HullId), NodeId, NodeId, Move);

impl<'a> Side<'a> {
    fn new(graph: &'a Graph, other: &'a Graph, matched: &[(NodeId, NodeId)]) -> Side<'a> {
        let mut twin = vec![None; graph.nodes().len()];
        matched.iter().for_each(|&(own, its)| twin[own.index()] = Some(its));
        Side { graph, other, twin }
    }

    fn shared_hulls(&self) -> impl Iterator<Item = (HullId, HullId)> {
        self.graph.hull_ids().filter_map(|hull| Some((hull, self.other.hull_named(self.graph.hull_name(hull)).ok()?)))
    }

    fn unmatched(&self) -> Vec<String> {
        let alone = self.graph.node_ids().filter(|node| self.twin[node.index()].is_none());
        alone
            .map(|node| {
                format!(
                    "{} at {}",
                    self.graph.node_label(node),
                    self.graph.show_point(self.graph.nodes()[node.index()].at)
                )
            })
            .collect()
    }

    /// The links for which `judge` has something to say, with hulls and directions merged.
    fn link_changes(&self, judge: fn(&Self, LinkKey, &mut Scratch) -> Option<String>) -> Vec<LinkChange> {
        let (graph, mut scratch) = (self.graph, Scratch::default());
        let mut found: BTreeMap<(NodeId, NodeId, Move), (Vec<String>, String)> = BTreeMap::new();
        for hulls in self.shared_hulls() {
            for link in graph.links(hulls.0) {
                if let Some(why) = judge(self, (hulls, link.from, link.to, link.by), &mut scratch) {
                    found
                        .entry((link.from, link.to, link.by))
                        .or_insert((Vec::new(), why))
                        .0
                        .push(graph.hull_name(hulls.0).to_owned());
                }
            }
        }
        let change = |(&(from, to, by), (hulls, why)): (&(NodeId, NodeId, Move), &(Vec<String>, String))| {
            let both_ways = found.get(&(to, from, by)).is_some_and(|(back, _)| back == hulls);
            let [start, end] = [from, to].map(|node| graph.node_label(node));
            (!both_ways || from < to).then(|| LinkChange {
                hulls: hulls.clone(),
                by: by.name(),
                from: start,
                to: end,
                both_ways,
                why: why.clone(),
            })
        };
        found.iter().filter_map(change).collect()
    }

    fn why_missing(&self, ((_, hull), from, to, by): LinkKey, scratch: &mut Scratch) -> Option<String> {
        let end = |node: NodeId| {
            let twin = self.twin[node.index()].ok_or_else(|| format!("there is no {}", self.graph.node_label(node)))?;
            self.other.end(twin, hull).ok_or_else(|| format!("the hull cannot use {}", self.other.node_label(twin)))
        };
        let (from, to) = match end(from).and_then(|from| Ok((from, end(to)?))) {
            Ok(ends) => ends,
            Err(why) => return Some(why),
        };
        let is_natural = self.other.hulls()[hull.index()].moves.contains(by);
        match self.other.fate(hull, by, from, to, scratch) {
            Fate::Linked => None,
            _ if !is_natural => Some("it is not forced, and the hull lacks the move".to_owned()),
            Fate::Clear if from.spot.move_to(to.spot) == Some(by) => None,
            Fate::Clear => Some("nothing stops a walk".to_owned()),
            fate => Some(self.other.describe_fate(fate, hull)),
        }
    }

    fn other_gates(&self, ((own_hull, hull), from, to, by): LinkKey, _: &mut Scratch) -> Option<String> {
        let gates = |graph: &'a Graph, hull, from, to| {
            let mut names =
                graph.gate_names(graph.links_from(from, hull).find(|link| (link.to, link.by) == (to, by))?.gates);
            names.sort_unstable();
            Some(if names.is_empty() { "no gate".to_owned() } else { names.join(" and ") })
        };
        let (now, was) = (
            gates(self.graph, own_hull, from, to)?,
            gates(self.other, hull, self.twin[from.index()]?, self.twin[to.index()]?)?,
        );
        (now != was).then(|| format!("it passed {was}, and passes {now}"))
    }
}
