//! Forced links, and the warnings about overrides that do not do what they seem to.

use super::{Bindings, CompiledLink, link};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Hull, Move};
use crate::base::wording;
use crate::compiler::import::Advice;
use crate::compiler::map::{Effect, Override};
use crate::runtime::graph::{Graph, HullId, NodeId};
use crate::runtime::probe::{HullParams, Pose, Reason, Scratch, Stance};

/// Inches that a forced jump or drop may span, as in Source's build: forcing one is how a mapper lifts the limits.
const FORCED_REACH: f64 = 1024.0;

const BLOCKED: Advice<'_> = Advice {
    ron: "routes will take it all the same; if no body travels it, give it `by: Teleport` or `by: Ride`",
    entities: "routes will take it all the same; if they should not, clear those hulls in the entity's spawn flags",
    gltf: "routes will take it all the same; if no body travels it, set its `by` to `teleport` or `ride`",
};

const IDLE: Advice<'_> = Advice {
    ron: "a switch only gates a link; to make one, add a `Force`",
    entities: "a link entity only gates a link; to make one, tick the hulls in its spawn flags",
    gltf: "a switch only gates a link; to make one, add an object with the role `force`",
};

fn unlimited(graph: &Graph, hull: HullId) -> HullParams {
    let (own, reach) = (&graph.hulls()[hull.index()], (FORCED_REACH * graph.units().inch()) as f32);
    let [jump_up, jump_across, drop] = [own.jump_up, own.jump_across, own.drop].map(|limit| limit.max(reach));
    graph.header.params_of(&Hull { jump_up, jump_across, drop, ..own.clone() })
}

/// Adds the hull's forced links, and gives its spots with one more at each end that it could not otherwise use.
pub(super) fn add(
    graph: &Graph,
    hull: HullId,
    poses: &[Vec<Option<Pose>>],
    bindings: &Bindings<'_>,
    links: &mut Vec<CompiledLink>,
) -> Vec<Option<Pose>> {
    let (mut own, params, mut scratch) = (poses[hull.index()].clone(), unlimited(graph, hull), Scratch::default());
    let mut pose_at = |node: NodeId| {
        let anyones =
            poses.iter().find_map(|others| others[node.index()]).map_or(graph.placed_at(node), |pose| pose.at);
        *own[node.index()].get_or_insert(Pose { at: anyones, stance: Stance::Forced })
    };
    for (&(from, to), bound) in &bindings.0 {
        for each in bound.forced.values() {
            let Effect::Force { by, cost, gate, ref action, ref labels } = each.effect else { continue };
            let (start, end) = (pose_at(from), pose_at(to));
            let mut prober = graph.prober_as(hull, &params, &mut scratch);
            if prober.attempt(by, start, end).is_err() {
                prober.assume(start, end);
            }
            let mut attributes = link::attributes(graph, &mut prober, Some(bound));
            attributes.bind(gate);
            (attributes.forced, attributes.action, attributes.labels) =
                (true, action.as_deref().map(Into::into), labels.clone());
            links.push(CompiledLink {
                from,
                to,
                by,
                cost: cost.unwrap_or(start.at.distance(end.at) * by.cost_factor()),
                attributes: Some(attributes.into()),
            });
        }
    }
    own
}

pub(super) fn check(graph: &Graph, overrides: &[Override], warnings: &mut Vec<Diagnostic>) {
    let mut scratch = Scratch::default();
    warnings.extend(overrides.iter().filter_map(|each| match each.effect {
        Effect::Force { by, .. } => blocked(graph, each, by, &mut scratch),
        Effect::Switch(_) => idle(graph, each, &mut scratch),
        Effect::Forbid => None,
    }));
}

fn blocked(graph: &Graph, force: &Override, by: Move, scratch: &mut Scratch) -> Option<Diagnostic> {
    let refusal_for = |&hull: &HullId| {
        let params = unlimited(graph, hull);
        let mut prober = graph.prober_as(hull, &params, scratch);
        let kept = force
            .directions()
            .filter(|&(from, to)| graph.links_from(from, hull).any(|link| link.to == to && link.forced));
        let mut failures =
            kept.filter_map(|(from, to)| prober.attempt(by, graph.pose(from, hull)?, graph.pose(to, hull)?).err());
        failures
            .find(|failure| failure.cause.reason() != Reason::OutOfReach)
            .map(|failure| (hull, graph.refusal(failure)))
    };
    let refusals: Vec<_> = force.hulls.iter().filter_map(refusal_for).collect();
    let (hull, refusal) = refusals.first()?;
    let hulls: Vec<&str> = refusals.iter().map(|&(hull, _)| graph.hull_name(hull)).collect();
    let message = format!(
        "the {by} forced from {} to {} fails for {}: {}",
        graph.node_label(force.from),
        graph.node_label(force.to),
        wording::list(&hulls, 4),
        graph.describe(refusal, *hull),
    );
    let warning = Diagnostic::warning(Code::ForcedLinkBlocked, &force.site.span(), message)
        .about([force.from, force.to])
        .for_hulls(hulls);
    Some(warning.advise(&BLOCKED).located(refusal.at))
}

fn idle(graph: &Graph, switch: &Override, scratch: &mut Scratch) -> Option<Diagnostic> {
    let is_linked = |hull| switch.directions().any(|(from, to)| graph.links_from(from, hull).any(|link| link.to == to));
    if switch.hulls.is_empty() || switch.hulls.iter().copied().any(is_linked) {
        return None;
    }
    let miss = switch.hulls.iter().find_map(|&hull| {
        let ends = [graph.end(switch.from, hull)?, graph.end(switch.to, hull)?];
        Some((hull, graph.nearest_miss(hull, &ends[..1], &ends[1..], scratch)?))
    });
    let why = miss.map_or("no hull can use both nodes".to_owned(), |(hull, miss)| graph.describe_miss(miss, hull));
    let warning =
        Diagnostic::warning(Code::IdleSwitch, &switch.site.span(), format!("this switch has no link to gate: {why}"));
    let at = miss.map_or(graph.nodes[switch.from.index()].at, |(_, miss)| graph.miss_position(miss));
    Some(warning.advise(&IDLE).located(at).about([switch.from, switch.to]))
}
