//! Checks for mappers: what is wrong with a graph, why a link is there or not, and what an edit did.

mod bans;
mod connectivity;
#[cfg(feature = "navmesh")]
mod coverage;
mod diff;
mod expectations;
mod explain;
mod explain_entity;
mod gate_cuts;
mod network;
mod notes;
#[cfg(feature = "navmesh")]
mod space;
#[cfg(feature = "navmesh")]
mod suggest;
pub(crate) mod summary;
mod unreachable;

use std::collections::HashMap;
use std::sync::Arc;

#[cfg(feature = "navmesh")]
pub use coverage::{Coverage, Detour, Hole};
pub use diff::{Compared, Diff, LinkChange, ReachChange};
pub(crate) use explain::neighbour_verdicts;
#[cfg(feature = "watch")]
pub(crate) use explain::pruned_verdicts;
pub use explain::{Explanation, HullExplanation, Verdict, VerdictKind, explain};
pub use explain_entity::explain_entity;
pub(crate) use explain_entity::unlinked_remark;
#[cfg(feature = "navmesh")]
pub use suggest::{Role, SpliceError, Suggester, Suggestion, Suggestions, add_nodes};
pub(crate) use unreachable::Unreached;

use rayon::prelude::*;

use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::geometry::{Hull, Move};
use crate::base::wording;
use crate::compiler::map::{Annotations, Suppression};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::HullId;
use network::Network;

/// The optional checks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Scope {
    pub all_hulls: bool,
    pub notes: bool,
}

/// Adds to the compiler's findings, and removes those that the mapper marked as intended.
pub(crate) fn audit(
    graph: &Arc<Graph>,
    map: &Annotations,
    scope: Scope,
    mut found: Vec<Diagnostic>,
) -> (Vec<Diagnostic>, Unreached) {
    let count = if map.hulls_are_preset && !scope.all_hulls { 1 } else { usize::MAX };
    let hulls = Vec::from_iter(graph.hull_ids().take(count));
    let with_bans = bans::apply(graph, &hulls);
    let usable = with_bans.as_ref().unwrap_or(graph);
    let networks: Vec<Network<'_>> =
        hulls.par_iter().flat_map_iter(|&hull| Network::all_of(usable, hull, map.hulls_are_preset)).collect();
    found.extend(connectivity::islands_and_traps(&networks, map));
    let mut is_used = vec![false; map.suppressions.len()];
    for (entity, warning) in &map.broken_entities {
        let is_meant =
            |each: &Suppression| (each.code, each.entity) == (warning.code, Some(*entity)) && suppresses(each, warning);
        let meant = map.suppressions.iter().zip(&mut is_used).filter(|(each, _)| is_meant(each));
        found.extend((meant.map(|(_, is_used)| *is_used = true).count() == 0).then(|| warning.clone()));
    }
    let (warnings, unreached) = unreachable::warnings(graph, &hulls, map, &mut is_used);
    found.extend(warnings);
    found.extend(expectations::failures(graph, &map.expectations));
    if scope.notes {
        found.extend(notes::notes(graph, &networks, map));
    }
    drop_suppressed(&map.suppressions, &mut found, &mut is_used);
    if scope.notes {
        let unused = map.suppressions.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        found.extend(unused.map(|(suppression, _)| {
            let message = format!("no {} matches this", suppression.code);
            Diagnostic::note(Code::UnusedIntent, &suppression.site.span(), message)
        }));
    }
    (found, unreached)
}

/// Removes the suppressed findings, and marks the suppressions that match any.
fn drop_suppressed(suppressions: &[Suppression], found: &mut Vec<Diagnostic>, is_used: &mut [bool]) {
    let mut by_subject: HashMap<(Code, Option<u32>), Vec<usize>> = HashMap::new();
    for (index, suppression) in suppressions.iter().enumerate().filter(|(_, suppression)| suppression.entity.is_none())
    {
        by_subject.entry((suppression.code, suppression.node.map(u32::from))).or_default().push(index);
    }
    found.retain(|finding| {
        let nodes = finding.nodes.iter().copied().map(Some).chain([None]);
        let candidates = nodes.filter_map(|node| by_subject.get(&(finding.code, node))).flatten();
        let matching = Vec::from_iter(candidates.filter(|&&index| suppresses(&suppressions[index], finding)));
        matching.iter().for_each(|&&index| is_used[index] = true);
        matching.is_empty()
    });
}

/// The hulls to measure by default. That is all of them, unless every hull both walks and flies, as Source's stock
/// hulls do. Then it is only the first.
pub fn usual_hulls(graph: &Graph) -> Vec<HullId> {
    let does_everything = |hull: &Hull| hull.moves.contains(Move::Walk) && hull.moves.contains(Move::Fly);
    graph.hull_ids().take(if graph.hulls().iter().all(does_everything) { 1 } else { usize::MAX }).collect()
}

/// Whether a suppression applies to a finding. The caller has already matched the code and the node.
fn suppresses(suppression: &Suppression, finding: &Diagnostic) -> bool {
    finding.severity != Severity::Error
        && suppression.within.as_ref().is_none_or(|parts| parts.covers(finding))
        && suppression.hulls.as_ref().is_none_or(|meant| finding.hulls.iter().all(|hull| meant.contains(hull)))
}

/// A few of the nodes by name, named ones first, and a count of the rest.
fn group_label(graph: &Graph, nodes: &[NodeId]) -> String {
    let mut nodes = nodes.to_vec();
    nodes.sort_by_key(|&node| (graph.nodes[node].name.is_none(), node));
    wording::list(nodes.into_iter().map(|node| graph.node_label(node)), 4)
}
