//! Adds forced links, and warns of a forced link that is blocked and of a switch that gates no link.

use super::{HullJob, link};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::base::wording;
use crate::compiler::import::Advice;
use crate::compiler::map::{Effect, Override};
use crate::runtime::explain::Explainer;
use crate::runtime::graph::{CompiledLink, Graph, NodeId, Prover};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Reason, Scratch, Stance};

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

/// Adds the hull's forced links, and returns its poses. An end that the hull cannot use gets a forced pose, at the
/// position of another hull there. `all_poses` has a list for each hull.
pub(super) fn add(
    HullJob { level, nodes, hull, poses, overrides }: HullJob<'_>,
    all_poses: &[Vec<Option<Pose>>],
    links: &mut Vec<CompiledLink>,
) -> Vec<Option<Pose>> {
    let (mut own, prover, mut scratch) = (poses.to_vec(), Prover { level, hull }, Scratch::default());
    let mut pose_at = |node: NodeId| {
        let at = all_poses.iter().find_map(|others| others[node.index()]).map_or(nodes.placed_at(node), |pose| pose.at);
        *own[node.index()].get_or_insert(Pose { at, stance: Stance::Forced })
    };
    for (&(from, to), overridden) in &overrides.0 {
        for each in overridden.forced.values() {
            let Effect::Force { by, cost, gate, ref action, ref labels } = each.effect else { continue };
            let (start, end) = (pose_at(from), pose_at(to));
            let mut attributes = link::switched(prover.forced(by, start, end, &mut scratch), Some(overridden));
            attributes.mark_overridden(gate);
            (attributes.action, attributes.labels) = (action.as_deref().map(Into::into), labels.clone());
            let cost = cost.unwrap_or(start.at.distance(end.at) * by.cost_factor());
            links.push(CompiledLink::new(from, to, by, cost, attributes));
        }
    }
    own
}

pub(super) fn check(graph: &Graph, overrides: &[Override], warnings: &mut Vec<Diagnostic>) {
    let mut scratch = Scratch::default();
    warnings.extend(overrides.iter().filter_map(|each| match each.effect {
        Effect::Force { by, .. } => blocked(graph, each, by, &mut scratch),
        Effect::Switch(_) => idle(graph, each),
        Effect::Forbid => None,
    }));
}

fn blocked(graph: &Graph, force: &Override, by: Move, scratch: &mut Scratch) -> Option<Diagnostic> {
    let refusal_for = |&hull: &HullId| {
        let params = Prover { level: &graph.level, hull }.unlimited();
        let mut prober = graph.level.prober_as(hull, &params, scratch);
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

fn idle(graph: &Graph, switch: &Override) -> Option<Diagnostic> {
    let is_linked = |hull| switch.directions().any(|(from, to)| graph.links_from(from, hull).any(|link| link.to == to));
    if switch.hulls.is_empty() || switch.hulls.iter().copied().any(is_linked) {
        return None;
    }
    let miss = switch.hulls.iter().find_map(|&hull| {
        let ends = [graph.endpoint(switch.from, hull)?, graph.endpoint(switch.to, hull)?];
        let explainer = Explainer::new(graph, hull);
        Some((explainer, explainer.nearest_miss(&ends[..1], &ends[1..])?))
    });
    let why = miss.map_or("no hull can use both nodes".to_owned(), |(explainer, miss)| explainer.describe_miss(miss));
    let warning =
        Diagnostic::warning(Code::IdleSwitch, &switch.site.span(), format!("this switch has no link to gate: {why}"));
    let at = miss.map_or(graph.nodes[switch.from].at, |(explainer, miss)| explainer.position(miss));
    Some(warning.advise(&IDLE).located(at).about([switch.from, switch.to]))
}
