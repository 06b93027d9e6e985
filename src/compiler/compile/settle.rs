//! Puts every hull at every node, and reports the nodes that none can use.

use rayon::prelude::*;

use super::incremental::PreviousHull;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::import::Advice;
use crate::compiler::map::Annotations;
use crate::runtime::graph::{Graph, NodeId, NodeTable};
use crate::runtime::level::{GateKind, HullId, Level};
use crate::runtime::probe::{Cause, Pose, Scratch, Stance};

const NOT_FLOOR: Advice<'_> = Advice {
    ron: "a movable is never floor; make this one a `Platform`, or part of the level if it never moves",
    entities: "a door or the like is never floor; move the node off it, or make it a world brush if it never moves",
    gltf: "a door is never floor; give it the role `platform`, or no role if it never moves",
};

/// The hull's pose at each node, or `None` if it cannot use the node.
pub(super) fn poses(
    level: &Level,
    nodes: &NodeTable,
    hull: HullId,
    previous: Option<PreviousHull<'_>>,
) -> Vec<Option<Pose>> {
    let pose = |scratch: &mut _, node| {
        let reused = previous.and_then(|previous| previous.pose(node));
        reused.unwrap_or_else(|| nodes.settle(level, node, hull, scratch).ok())
    };
    (0..nodes.all().len() as u32).into_par_iter().map(NodeId).map_init(Scratch::default, pose).collect()
}

/// Warns of the mapper's nodes that are unusable, duplicated or on a movable. `poses` has a list for each hull.
pub(super) fn check(graph: &Graph, poses: &[Vec<Option<Pose>>], notes: &Annotations, warnings: &mut Vec<Diagnostic>) {
    let nodes = || (0..graph.own_node_count() as u32).into_par_iter().map(NodeId);
    let unusable = nodes().filter(|node| poses.iter().all(|own| own[node.index()].is_none()));
    warnings.par_extend(unusable.filter_map(|node| why_unusable(graph, node, notes)));
    warnings.par_extend(nodes().filter_map(|node| duplicate(graph, node, notes)));
    warnings.par_extend(nodes().filter_map(|node| on_movable(graph, node, poses, notes)));
}

/// Reports the smallest hull's refusal. A mapper may mean to keep a large hull out, but not the smallest.
fn why_unusable(graph: &Graph, node: NodeId, notes: &Annotations) -> Option<Diagnostic> {
    let failures = graph
        .hull_ids()
        .filter_map(|hull| Some((hull, graph.nodes.settle(&graph.level, node, hull, &mut Scratch::default()).err()?)));
    let size = |hull: HullId| graph.level.hull(hull).width * graph.level.hull(hull).height;
    let (hull, failure) = failures
        .filter(|(_, failure)| !matches!(failure.cause, Cause::WrongKindOfNode | Cause::NotForHull))
        .min_by(|a, b| size(a.0).total_cmp(&size(b.0)))?;
    let (code, hint) = match failure.cause {
        Cause::NoRoom => (Code::NodeInSolid, "move it out of the solid, and at least half a hull's width from walls"),
        Cause::OutOfWater => (Code::NodeNoFloor, "move it below the surface of the water"),
        Cause::TooDeep => (Code::NodeNoFloor, "move it to shallower water, or make it a swim node"),
        _ => (Code::NodeNoFloor, "move it over a floor; a door or another movable is never floor"),
    };
    let message = format!(
        "no hull can use the node {}: {}",
        graph.node_label(node),
        graph.describe(&graph.refusal(failure), hull)
    );
    let warning = Diagnostic::warning(code, &notes.node_sites[node.index()].span(), message);
    Some(warning.help(hint).located(graph.nodes[node].at).about([node]))
}

fn on_movable(graph: &Graph, node: NodeId, poses: &[Vec<Option<Pose>>], notes: &Annotations) -> Option<Diagnostic> {
    let (hull, pose) = graph.hull_ids().find_map(|hull| Some((hull, poses[hull.index()][node.index()]?)))?;
    let crossed = graph.level.prober(hull, &mut Scratch::default()).fell_through(
        &graph.level.gate_solids,
        graph.nodes.placed_at(node),
        pose,
    )?;
    let gate = Some(&graph.gates()[crossed as usize])
        .filter(|gate| gate.kind == GateKind::Movable && pose.stance == Stance::Standing)?;
    let (label, rest) = (graph.node_label(node), graph.show_point(graph.to_map_axes(pose.at)));
    let message = format!("the node {label} falls through the movable {} to {rest}", gate.name);
    let warning = Diagnostic::warning(Code::NodeOnMovable, &notes.node_sites[node.index()].span(), message);
    Some(warning.advise(&NOT_FLOOR).located(graph.nodes[node].at).about([node]))
}

fn duplicate(graph: &Graph, node: NodeId, notes: &Annotations) -> Option<Diagnostic> {
    let (own, at, near) = (&graph.nodes[node], graph.nodes.placed_at(node), graph.units().inch() as f32 / 8.0);
    let is_duplicate = |&other: &NodeId| {
        let its = &graph.nodes[other];
        other < node
            && its.linked
            && own.linked
            && its.kind == own.kind
            && graph.nodes.placed_at(other).distance(at) <= near
    };
    let first = graph.nodes.within(at.truncate(), near).filter(is_duplicate).min()?;
    let message = format!("the node {} is in the same place as {}", graph.node_label(node), graph.node_label(first));
    let warning = Diagnostic::warning(Code::DuplicateNode, &notes.node_sites[node.index()].span(), message);
    Some(warning.help("delete one of them").located(own.at).about([node, first]))
}
