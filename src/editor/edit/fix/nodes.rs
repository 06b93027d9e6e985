//! Moves a node that no hull can use, and merges duplicates.

use super::join::is_linked;
use super::{Tried, label_of};
use crate::authoring::audit::usual_hulls;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::map::{Effect, Override};
use crate::editor::edit::place::{Place, Placer};
use crate::editor::edit::{EditError, MapEdit, NodeFields, Snapshot};
use crate::runtime::graph::{Graph, Node, NodeId};
use crate::runtime::level::HullId;
use crate::runtime::probe::Scratch;

/// Inches. A node that is further than this from any good place was not meant to be there, unless it is straight above.
const REACH: f32 = 256.0;
/// Inches. A place that links to the graph is preferred to a nearer one that does not, by up to this much.
const WORTH_OF_A_LINK: f32 = 128.0;
/// How many places are compiled before giving up.
const TRIES: usize = 4;
/// How many of the nearest nodes are probed for a link.
const NEIGHBOURS: usize = 12;

pub(super) fn move_to_good_place(snapshot: &Snapshot, finding: &Diagnostic) -> Result<Tried, EditError> {
    let (graph, id) = (&snapshot.graph, NodeId(finding.nodes[0]));
    let (key, label, inch) = (snapshot.keys.of(id), label_of(graph, id), graph.units().inch() as f32);
    let mut failure =
        EditError(format!("no hull has room and a floor within {} of {label}", graph.show_length(REACH * inch)));
    let places = usual_hulls(graph).into_iter().map(|hull| best_places(graph, id, hull)).find(|all| !all.is_empty());
    for Place { at, .. } in places.into_iter().flatten() {
        let label = format!("move {label} to {}", graph.show_point(at));
        let edit = MapEdit::Set { node: key, fields: NodeFields { at: Some(at), ..NodeFields::default() } };
        // The node was of no use before. If it is now an island or a trap, another fix may join it.
        let is_harmless = |after: &Snapshot, found: &Diagnostic| matches!((found.code, &found.nodes[..]), (Code::Island | Code::Trap, &[node]) if after.keys.of(NodeId(node)) == key);
        match snapshot.attempt(label, vec![edit], is_harmless) {
            Ok(tried) => return Ok(tried),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// A few places for a node that are well apart, best first.
fn best_places(graph: &Graph, id: NodeId, hull: HullId) -> Vec<Place> {
    let (inch, width, mut scratch) = (graph.units().inch() as f32, graph.level.hull(hull).width, Scratch::default());
    let mut places = Placer::new(graph, hull, &graph.nodes[id]).around(graph.nodes.placed_at(id), REACH * inch);
    places.retain(|place| graph.level.first_ban(hull, &[graph.level.params(hull).feet(place.pose); 2]).is_none());
    let Some(&nearest) = places.first() else { return places };
    let near = graph.nodes.within(nearest.pose.at.truncate(), graph.level.pair_radius(hull, true));
    let mut neighbours = Vec::from_iter(near.filter_map(|node| graph.pose(node, hull)));
    neighbours.sort_by_key(|pose| pose.at.distance(nearest.pose.at).to_bits());
    neighbours.truncate(NEIGHBOURS);

    let mut best = Vec::<Place>::new();
    for place in places.into_iter().take_while(|place| place.distance <= nearest.distance + WORTH_OF_A_LINK * inch) {
        let mut links_both_ways = |&other: &_| {
            [[place.pose, other], [other, place.pose]]
                .into_iter()
                .all(|ends| is_linked(graph, hull, ends, &mut scratch))
        };
        let is_apart = best.iter().all(|known| known.pose.at.distance(place.pose.at) > width);
        if best.len() + 1 < TRIES && is_apart && neighbours.iter().any(&mut links_both_ways) {
            best.push(place);
        }
    }
    best.extend(best.iter().all(|known| known.at != nearest.at).then_some(nearest));
    best
}

/// Whether `kept` tells the game all that `gone` does, apart from its name and its tags.
fn says_as_much(kept: &Node, gone: &Node) -> bool {
    let has_hint = gone.hint.is_none() || (&kept.hint, kept.yaw) == (&gone.hint, gone.yaw);
    let has_facing = gone.kind != crate::runtime::graph::NodeKind::Climb || kept.yaw == gone.yaw;
    has_hint && has_facing && (gone.labels.data.is_none() || kept.labels.data == gone.labels.data)
}

/// It keeps the earlier of the two, unless only the later can be kept without a loss.
pub(super) fn merge(snapshot: &Snapshot, finding: &Diagnostic) -> Result<Tried, EditError> {
    let (graph, [later, first]) = (&snapshot.graph, [0, 1].map(|index| NodeId(finding.nodes[index])));
    let labels = [first, later].map(|node| label_of(graph, node));
    let are_alike = labels[0] == labels[1];
    let names = if are_alike {
        format!("two nodes at {}", graph.show_point(graph.nodes[first].at))
    } else {
        labels.join(" and ")
    };
    let would_change = |each: &Override| match [each.from, each.to].map(|end| end == first || end == later) {
        [true, true] => !matches!(each.effect, Effect::Forbid),
        [false, false] => false,
        _ => !matches!(each.effect, Effect::Force { .. }),
    };
    if snapshot.details.notes.overrides.iter().any(would_change) {
        refuse!("to merge {names} would change what a `Force`, a `Forbid` or a `Switch` on them does");
    }
    let mut failure = EditError(format!("{names} tell the game different things, so one would be lost"));
    for [kept, gone] in [[first, later], [later, first]] {
        if !says_as_much(&graph.nodes[kept], &graph.nodes[gone]) {
            continue;
        }
        let mut tags = graph.nodes[kept].labels.tags.clone();
        tags.extend(Vec::from_iter(graph.nodes[gone].labels.tags.iter().filter(|tag| !tags.contains(tag)).cloned()));
        let (into, fields) = (snapshot.keys.of(kept), NodeFields { tags: Some(tags), ..NodeFields::default() });
        let edits = vec![MapEdit::Merge { node: snapshot.keys.of(gone), into }, MapEdit::Set { node: into, fields }];
        let which = || format!("{} into {}", label_of(graph, gone), label_of(graph, kept));
        let label = format!("merge {}", if are_alike { names.clone() } else { which() });
        // A third node in the same place was a duplicate already.
        match snapshot.attempt(label, edits, |_, found| found.code == Code::DuplicateNode) {
            Ok(tried) => return Ok(tried),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
