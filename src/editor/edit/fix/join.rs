//! Joins an island to the graph, or leads out of a trap, with the fewest of the nodes that `suggest` would add.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashSet};

use glam::Vec3;

use super::{Candidates, Tried, label_of};
use crate::authoring::audit::{Suggester, Suggestion};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording::count;
use crate::editor::edit::{EditError, MapEdit, Snapshot};
use crate::runtime::graph::{Graph, Node, NodeId, Prover};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Scratch, Stance};

/// A graph with more nodes than this is searched only round the finding.
const LARGE_GRAPH: usize = 2000;
/// How far round the finding that is, in link ranges.
const RANGES: f32 = 3.0;

/// Whether the compiler would find a move from one pose to the other, outside the map's bans.
pub(super) fn is_linked(graph: &Graph, hull: HullId, [from, to]: [Pose; 2], scratch: &mut Scratch) -> bool {
    let level = &graph.level;
    from.at.distance(to.at) <= level.range_between(from, to)
        && !Prover { level, hull }.links(&mut level.prober(hull, scratch), from, to).is_empty()
        && level.first_ban(hull, &scratch.feet()).is_none()
}

/// The suggestions for the box round some points, or for the whole level if there are none.
pub(super) fn suggest(
    graph: &Graph,
    hull: HullId,
    around: &[[f32; 3]],
    margin: f32,
) -> Result<Vec<Suggestion>, EditError> {
    let bounds = crate::base::geometry::Bounds::of(around.iter().map(|&at| Vec3::from(at))).grown(margin);
    let all = Suggester::new(graph).hulls([hull]);
    let suggester = if around.is_empty() { all } else { all.within(bounds.min.into(), bounds.max.into()) };
    Ok(suggester.run().map_err(|error| EditError(error.to_string()))?.nodes)
}

pub(super) fn join(snapshot: &Snapshot, finding: &Diagnostic, candidates: &mut Candidates) -> Result<Tried, EditError> {
    let (graph, first) = (&snapshot.graph, NodeId(finding.nodes[0]));
    let label = label_of(graph, first);
    let mut failure =
        EditError(format!("no new nodes can join {label} to the rest; force a link, or mark it as intended"));
    for name in &finding.hulls {
        let (hull, nearby) = (graph.hull_named(name)?, &mut Candidates::new());
        let (known, around) = match graph.nodes().len() > LARGE_GRAPH {
            true => (nearby, vec![graph.nodes[first].at, finding.at.unwrap_or(graph.nodes[first].at)]),
            false => (&mut *candidates, Vec::new()),
        };
        if let Entry::Vacant(entry) = known.entry(hull) {
            entry.insert(suggest(graph, hull, &around, RANGES * graph.settings().link_range)?);
        }
        let Some(bridge) = Search::new(snapshot, hull, finding, &known[&hull]).bridge(finding.code) else { continue };
        let edits = Vec::from_iter(bridge.into_iter().map(|index| MapEdit::from(&known[&hull][index])));
        let nodes = count(edits.len(), "node");
        let label = match finding.code {
            Code::Island => format!("join {label} to the graph with {nodes}"),
            _ => format!("lead out of the trap at {label} with {nodes}"),
        };
        match attempt_for(snapshot, hull, label, edits) {
            Ok(tried) if count_of(&tried.after, name) < count_of(snapshot, name) => return Ok(tried),
            Ok(_) => {}
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// A measure of how far a hull's graph is from being connected.
fn count_of(snapshot: &Snapshot, hull: &str) -> usize {
    let own = snapshot.findings().iter().filter(|found| found.hulls.iter().any(|name| name == hull));
    own.map(|found| 2 * usize::from(found.code == Code::Island) + usize::from(found.code == Code::Trap)).sum()
}

/// Tries to add nodes for one hull. Each other hull is kept off those that would be islands or traps for it.
pub(super) fn attempt_for(
    snapshot: &Snapshot,
    hull: HullId,
    label: String,
    mut edits: Vec<MapEdit>,
) -> Result<Tried, EditError> {
    let (own, first_new) = (snapshot.graph.hull_name(hull), snapshot.graph.own_node_count());
    let is_cut_off = |found: &Diagnostic| matches!(found.code, Code::Island | Code::Trap);
    let tried = snapshot.attempt(label.clone(), edits.clone(), |_, found| is_cut_off(found))?;
    let broke = crate::editor::edit::effects::Effects::between(snapshot, &tried.after).broke;
    if broke.is_empty() {
        return Ok(tried);
    }
    for found in &broke {
        for index in found.nodes.iter().filter_map(|&node| (node as usize).checked_sub(first_new)) {
            if let Some(MapEdit::Add { fields, .. }) = edits.get_mut(index) {
                let others = found.hulls.iter().filter(|name| *name != own);
                let tags = others.map(|name| format!("{}{name}", crate::runtime::graph::BAR_TAG));
                fields.tags.get_or_insert_default().extend(tags);
            }
        }
    }
    snapshot.attempt(label, edits, |_, _| false)
}

/// A breadth-first search from a group of nodes, through the candidates, to any other node.
struct Search<'a> {
    graph: &'a Graph,
    hull: HullId,
    group: Vec<Pose>,
    others: Vec<Pose>,
    /// `None` for one that the hull cannot use.
    candidates: Vec<Option<Pose>>,
}

impl<'a> Search<'a> {
    fn new(snapshot: &'a Snapshot, hull: HullId, finding: &Diagnostic, candidates: &[Suggestion]) -> Search<'a> {
        let (graph, members) = (&*snapshot.graph, HashSet::<&u32>::from_iter(&finding.nodes));
        let group = Vec::from_iter(finding.nodes.iter().filter_map(|&node| graph.pose(NodeId(node), hull)));
        // A game's stock hulls are judged on the ground and in the air apart.
        let flies = |pose: &Pose| pose.stance == Stance::Flying;
        let counts =
            |pose: &Pose| !snapshot.details.notes.hulls_are_preset || group.first().map(flies) == Some(flies(pose));
        let others = graph.node_ids().take(graph.own_node_count()).filter(|node| !members.contains(&node.0));
        let settle = |new: &Suggestion| {
            let is_there =
                graph.nodes.within(graph.to_z_up(new.at).truncate(), 0.0).any(|id| graph.nodes[id].at == new.at);
            let node = Node::plain(new.kind, new.at, new.yaw.unwrap_or_default());
            node.settle(&graph.level, hull, &mut Scratch::default()).ok().filter(|pose| !is_there && counts(pose))
        };
        let others = others.filter_map(|node| graph.pose(node, hull)).filter(counts).collect();
        Search { graph, hull, others, candidates: candidates.iter().map(settle).collect(), group }
    }

    /// The indices of the candidates to add. An island needs a way in and a way out, and a trap only a way out.
    fn bridge(&self, code: Code) -> Option<BTreeSet<usize>> {
        let (out, back) = (&[false][..], &[true][..]);
        self.path(&[false, true]).or_else(|| {
            let way_in = if code == Code::Island { self.path(back) } else { None };
            Some(self.path(out)?.into_iter().chain(way_in.into_iter().flatten()).collect())
        })
    }

    /// The path with the fewest candidates, and then the shortest. Each of its steps must pass in each of the
    /// `directions`, where true means towards the group.
    fn path(&self, directions: &[bool]) -> Option<BTreeSet<usize>> {
        let mut scratch = Scratch::default();
        let mut passes = |near: Pose, far: Pose| {
            let ends = |is_back: bool| if is_back { [far, near] } else { [near, far] };
            directions.iter().all(|&is_back| is_linked(self.graph, self.hull, ends(is_back), &mut scratch))
        };
        let mut layer = Vec::from_iter(self.group.iter().map(|&pose| (pose, 0.0_f32, BTreeSet::new())));
        let mut left =
            Vec::from_iter(self.candidates.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))));
        while !layer.is_empty() {
            let mut next = Vec::new();
            left.retain(|&(index, pose)| {
                let is_near = |(from, ..): &&(Pose, _, _)| {
                    from.at.distance(pose.at) <= self.graph.level.range_between(*from, pose)
                };
                let with_length = |(from, length, path): &'_ (Pose, f32, _)| {
                    (*from, length + from.at.distance(pose.at), BTreeSet::clone(path))
                };
                let mut ways = Vec::from_iter(layer.iter().filter(is_near).map(with_length));
                ways.sort_by(|a, b| a.1.total_cmp(&b.1));
                let Some((_, length, mut path)) = ways.into_iter().find(|way| passes(way.0, pose)) else { return true };
                path.insert(index);
                next.push((pose, length, path));
                false
            });
            let finish = |(pose, length, path): &(Pose, f32, BTreeSet<usize>)| {
                let reached = self.others.iter().filter(|&&other| passes(*pose, other));
                Some((length + reached.map(|other| other.at.distance(pose.at)).reduce(f32::min)?, path.clone()))
            };
            if let Some((_, path)) = next.iter().filter_map(finish).min_by(|a, b| a.0.total_cmp(&b.0)) {
                return Some(path);
            }
            layer = next;
        }
        None
    }
}
