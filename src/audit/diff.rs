//! What an edit did to navigation.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::reach::{self, Cut, Passage, Reach, ReachChange};
use crate::geometry::{Hull, Move};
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
            links_changed: after.link_changes(Side::other_terms),
            ..Diff::default()
        };
        let keys: BTreeSet<&String> = old.gates().iter().chain(new.gates()).flat_map(|gate| &gate.allow).collect();
        let passages = Vec::from_iter(
            [Passage::AsTheyStart].into_iter().chain(keys.into_iter().map(Passage::WithKey)).chain([Passage::AllOpen]),
        );
        for (was, now) in before.shared_hulls() {
            let mut told: [Vec<Cut>; 2] = Default::default();
            for &passage in &passages {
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
                        merge(
                            changes,
                            ReachChange { hulls, from, to, both_ways: cut.2, condition: passage.condition() },
                        );
                        told.push(cut);
                    }
                }
            }
        }
        diff.hulls_removed = old
            .hulls()
            .iter()
            .filter(|hull| new.hull_named(&hull.name).is_err())
            .map(|hull| hull.name.clone())
            .collect();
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
        (&known.from, &known.to, known.both_ways, &known.condition)
            == (&new.from, &new.to, new.both_ways, &new.condition)
    };
    match changes.iter_mut().find(is_alike) {
        Some(known) => known.hulls.extend(new.hulls),
        None => changes.push(new),
    }
}

/// Ids differ between the graphs, so a node without a name is given its position too.
fn placed_label(graph: &Graph, id: NodeId) -> String {
    let node = &graph.nodes()[id.index()];
    node.name.clone().unwrap_or_else(|| format!("#{} {}", id.0, graph.show_point(node.at)))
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
        ((was.kind, was.yaw, was.pinned, &was.hint, &was.labels)
            != (now.kind, now.yaw, now.pinned, &now.hint, &now.labels))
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

/// With its moves by name, where its own form has bits.
fn hull_fields(hull: &Hull) -> serde_json::Value {
    let mut fields: serde_json::Value = serde_json::from_str(&crate::query::to_json(hull)).unwrap_or_default();
    fields["moves"] = hull.moves.to_string().into();
    fields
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
        [old, new].map(|graph| graph.hulls().iter().map(|hull| (hull.name.as_str(), hull_fields(hull))).collect());
    let [old_gates, new_gates] =
        [old, new].map(|graph| graph.gates().iter().map(|gate| (gate.name.as_str(), gate)).collect());
    let (frame, settings) = (
        field_changes("map", &old.header.frame, &new.header.frame),
        field_changes("settings", old.settings(), new.settings()),
    );
    let areas = Vec::from_iter(
        (crate::query::to_json(&old.areas) != crate::query::to_json(&new.areas))
            .then(|| "areas or roads differ".to_owned()),
    );
    [frame, settings, areas, named("hull", old_hulls, new_hulls), named("gate", old_gates, new_gates)].concat()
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
            let [start, end] = [from, to].map(|node| placed_label(graph, node));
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

    fn other_terms(&self, ((own_hull, hull), from, to, by): LinkKey, _: &mut Scratch) -> Option<String> {
        let terms = |graph: &'a Graph, hull, from, to| {
            let layer = graph.layer(hull);
            let edge = layer.edges_from(from).iter().find(|edge| (edge.to, edge.by) == (to, by))?;
            let (detail, mut names) = (layer.detail(edge), graph.gate_names(&layer.detail(edge).gates));
            names.sort_unstable();
            let mut terms =
                vec![if names.is_empty() { "no gate".to_owned() } else { format!("gates {}", names.join(" and ")) }];
            terms.extend(detail.forced.then(|| format!("forced at a cost of {}", graph.show_length(edge.cost))));
            terms.extend(detail.action.iter().map(|action| format!("action {action:?}")));
            terms.extend(detail.labels.tags.iter().map(|tag| format!("tag {tag}")).chain(detail.labels.data.clone()));
            Some(terms.join(", "))
        };
        let (now, was) = (
            terms(self.graph, own_hull, from, to)?,
            terms(self.other, hull, self.twin[from.index()]?, self.twin[to.index()]?)?,
        );
        (now != was).then(|| format!("was [{was}], and is [{now}]"))
    }
}
