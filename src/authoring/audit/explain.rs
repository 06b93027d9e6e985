//! Explains why two nodes are linked or not, how a node settled, and how a probe went.

use petgraph::algo::astar;
use serde::Serialize;

use super::network::{digraph, node_of};
use crate::authoring::audit::summary::{link_summary, node_summary};
use crate::base::geometry::Move;
use crate::runtime::explain::{Explainer, LinkStatus, NearMiss};
use crate::runtime::graph::{Endpoint, Graph, NodeId, Obstacle, PairOverride, Refusal};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Scratch, Stance};
use crate::runtime::route::{Place, RequestError, Router, Traveller};
use crate::runtime::world::World;

/// How many near misses are given for one node.
const NEAR_MISSES: usize = 8;
/// A node this much beyond link range still counts as near.
const NEARLY_IN_RANGE: f32 = 1.25;

/// What [`explain`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What it is about, in a sentence.
    pub subject: String,
    /// One entry for each hull asked about.
    pub hulls: Vec<HullExplanation>,
}

/// The explanation for one hull.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HullExplanation {
    /// The hull's name.
    pub hull: String,
    /// How a node settled, or why it cannot be used.
    pub remarks: Vec<String>,
    /// One for each direction and move.
    pub moves: Vec<Verdict>,
}

/// The result for one move.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The move's name.
    #[serde(rename = "move")]
    pub by: &'static str,
    /// The start's name, id or position.
    pub from: String,
    /// The end's name, id or position.
    pub to: String,
    /// The kind of result.
    pub verdict: VerdictKind,
    /// The result as a sentence.
    pub message: String,
    /// Where a refused move stops.
    pub at: Option<[f32; 3]>,
    /// The solid that stops it.
    pub solid: Option<String>,
    /// Where that solid was declared, as `file:line`.
    pub source: Option<String>,
    /// The nodes of the path that replaces a pruned link.
    pub served_by: Vec<NodeId>,
    /// Where the feet went, for a probe between positions.
    pub trace: Vec<[f32; 3]>,
    /// The ends, if both are nodes.
    #[serde(skip)]
    pub(crate) nodes: Option<[NodeId; 2]>,
    /// What `solid` names.
    #[serde(skip)]
    pub(crate) obstacle: Option<Obstacle>,
}

/// The kinds of [`Verdict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VerdictKind {
    /// There is a link.
    Linked,
    /// A path of other links replaces it.
    Pruned,
    /// A drop or a jump, where the hull can walk, climb or swim.
    Needless,
    /// The nodes are too far apart to be tested.
    OutOfRange,
    /// The map forbids it.
    Forbidden,
    /// A probe refuses it.
    Refused,
    /// A probe between positions passes.
    Clear,
}

impl Verdict {
    pub(super) fn new(by: Move, [from, to]: [String; 2], verdict: VerdictKind, message: String) -> Verdict {
        let (at, solid, source, served_by, trace, nodes, obstacle) = Default::default();
        Verdict { by: by.name(), from, to, verdict, message, at, solid, source, served_by, trace, nodes, obstacle }
    }

    fn between(explainer: Explainer<'_>, by: Move, ends: [Endpoint; 2], kind: VerdictKind, message: String) -> Verdict {
        let nodes = ends[0].node.zip(ends[1].node).map(Into::into);
        Verdict { nodes, ..Verdict::new(by, ends.map(|end| explainer.label(end)), kind, message) }
    }

    fn with_refusal(self, graph: &Graph, refusal: Refusal) -> Verdict {
        let solid = refusal.obstacle.map(|obstacle| graph.obstacle_name(obstacle));
        let source = refusal.obstacle.and_then(|obstacle| graph.obstacle_source(obstacle));
        Verdict { at: Some(refusal.at), solid, source, obstacle: refusal.obstacle, ..self }
    }
}

/// Explains one node, the pair of two nodes, or a probe if either place is a position. With no `hull`, for every hull.
pub fn explain(
    world: &World,
    first: &Place,
    second: Option<&Place>,
    hull: Option<HullId>,
) -> Result<Explanation, RequestError> {
    let (graph, mut scratch): (&Graph, _) = (world.graph(), Scratch::default());
    let (from, to) = (first.position(graph)?, second.map(|place| place.position(graph)).transpose()?);
    let nodes = (first.node(graph)?, second.map(|place| place.node(graph)).transpose()?);
    let label = |node: Option<NodeId>, at| match node {
        Some(node) => format!("{} ({})", graph.node_label(node), node_summary(graph, node)),
        None => graph.show_point(at),
    };
    let subject = match to {
        None => label(nodes.0, from),
        Some(to) => {
            let apart = graph.show_length(graph.to_z_up(from).distance(graph.to_z_up(to)));
            format!("{} and {}, {apart} apart", label(nodes.0, from), label(nodes.1.flatten(), to))
        }
    };
    let mut hulls = Vec::new();
    for hull in graph.hull_ids().filter(|&each| hull.is_none_or(|only| only == each)) {
        let (remarks, moves) = match (nodes, to) {
            ((Some(node), None), _) => one_node(graph, hull, node, &mut scratch),
            ((Some(a), Some(Some(b))), _) => two_nodes(graph, hull, [a, b], &mut scratch),
            (_, Some(to)) => (Vec::new(), probes(world, hull, from, to)?),
            (_, None) => (vec![one_position(world, hull, from)?], Vec::new()),
        };
        hulls.push(HullExplanation { hull: graph.hull_name(hull).to_owned(), remarks, moves });
    }
    Ok(Explanation { subject, hulls })
}

fn describe_settling(graph: &Graph, hull: HullId, node: NodeId, scratch: &mut Scratch) -> String {
    let label = graph.node_label(node);
    let pose = match graph.nodes.settle(&graph.level, node, hull, scratch) {
        Ok(pose) => pose,
        Err(failure) => return format!("cannot use {label}: {}", graph.describe(&graph.refusal(failure), hull)),
    };
    let (at, rise) = (graph.show_point(graph.to_map_axes(pose.at)), pose.at.z - graph.nodes.placed_at(node).z);
    match pose.stance {
        Stance::Hanging { .. } => format!("hangs at {at}, clear of the ladder"),
        Stance::Flying => format!("flies at {at}"),
        Stance::Swimming => format!("swims at {at}"),
        Stance::Pinned => format!("is pinned at {at}"),
        Stance::Forced => format!("is pinned at {at} with no floor near, so only forced links reach it"),
        _ if rise > 0.0 => format!("stands at {at}, lifted by {}", graph.show_length(rise)),
        _ if rise < 0.0 => format!("stands at {at}, after falling {}", graph.show_length(-rise)),
        _ => format!("stands at {at}, where it was placed"),
    }
}

fn one_node(graph: &Graph, hull: HullId, node: NodeId, scratch: &mut Scratch) -> (Vec<String>, Vec<Verdict>) {
    let mut moves = Vec::new();
    for link in graph.links_from(node, hull) {
        if let Some((from, to)) = graph.endpoint(node, hull).zip(graph.endpoint(link.to, hull)) {
            moves.push(verdict(graph, hull, link.by, from, to, scratch));
        }
    }
    let near = neighbour_verdicts(graph, hull, node, 4 * NEAR_MISSES).into_iter();
    moves.extend(near.filter(|miss| miss.verdict != VerdictKind::Pruned).take(NEAR_MISSES));
    (vec![describe_settling(graph, hull, node, scratch)], moves)
}

/// The nearest pairs from a node that were pruned, each with the path that replaces it.
#[cfg(feature = "watch")]
pub(crate) fn pruned_verdicts(graph: &Graph, hull: HullId, node: NodeId) -> Vec<Verdict> {
    let near = neighbour_verdicts(graph, hull, node, 4 * NEAR_MISSES).into_iter();
    let with_path = |pruned: Verdict| {
        let [from, to] = pruned.nodes?.map(|node| graph.endpoint(node, hull));
        Some(verdict_of(graph, hull, pruned.by.parse().ok()?, from?, to?, LinkStatus::Clear))
    };
    near.filter(|miss| miss.verdict == VerdictKind::Pruned).take(NEAR_MISSES).filter_map(with_path).collect()
}

/// Of the `nearest` other nodes, those to which this one has no link, and why. It does not look for the path that
/// replaces a pruned link.
pub(crate) fn neighbour_verdicts(graph: &Graph, hull: HullId, node: NodeId, nearest: usize) -> Vec<Verdict> {
    let Some(from) = graph.endpoint(node, hull) else { return Vec::new() };
    let reach = NEARLY_IN_RANGE * graph.level.range_between(from.pose, from.pose);
    let others = graph.nodes.within(from.pose.at.truncate(), reach).filter(|&other| other != node);
    let distance = |to: &Endpoint| from.pose.at.distance(to.pose.at);
    let mut others: Vec<Endpoint> =
        others.filter_map(|other| graph.endpoint(other, hull)).filter(|to| distance(to) <= reach).collect();
    others.sort_by_key(|to| (distance(to).to_bits(), to.node));
    let miss = |to: Endpoint| {
        to.node.filter(|&other| graph.links_from(node, hull).all(|link| link.to != other))?;
        let by = from.pose.move_to(to.pose)?;
        let explainer = Explainer::new(graph, hull);
        let status = explainer.status(by, from, to);
        if status == LinkStatus::Clear {
            let message = "pruned: a path of shorter links replaces it".to_owned();
            let pruned = Verdict::between(explainer, by, [from, to], VerdictKind::Pruned, message);
            return graph.level.hull(hull).moves.contains(by).then_some(pruned);
        }
        let mut verdict = verdict_of(graph, hull, by, from, to, status);
        if verdict.verdict == VerdictKind::Refused {
            verdict.message = format!("refused: {}", explainer.describe_with_jump(NearMiss { from, to, by, status }));
        }
        Some(verdict)
    };
    others.into_iter().take(nearest).filter_map(miss).collect()
}

fn two_nodes(graph: &Graph, hull: HullId, nodes: [NodeId; 2], scratch: &mut Scratch) -> (Vec<String>, Vec<Verdict>) {
    let [Some(a), Some(b)] = nodes.map(|node| graph.endpoint(node, hull)) else {
        let unusable = nodes.into_iter().filter(|&node| graph.pose(node, hull).is_none());
        return (unusable.map(|node| describe_settling(graph, hull, node, scratch)).collect(), Vec::new());
    };
    let (able, usual, mut moves) = (graph.level.hull(hull).moves, a.pose.move_to(b.pose), Vec::new());
    for (from, to, [start, end]) in [(a, b, nodes), (b, a, [nodes[1], nodes[0]])] {
        let fits = |by: Move| {
            let is_alternative = match by {
                Move::Drop => from.pose.may_drop_to(to.pose),
                _ => by == Move::Jump && from.pose.may_jump_to(to.pose),
            };
            able.contains(by) && (usual == Some(by) || is_alternative)
        };
        let is_linked = |by: Move| graph.links_from(start, hull).any(|link| (link.to, link.by) == (end, by));
        let tried = Move::ALL.iter().copied().filter(|&by| start != end && (fits(by) || is_linked(by)));
        moves.extend(tried.map(|by| verdict(graph, hull, by, from, to, scratch)));
    }
    let remark = if nodes[0] == nodes[1] { "these are one node" } else { "has no move between nodes of these kinds" };
    (moves.is_empty().then(|| remark.to_owned()).into_iter().collect(), moves)
}

fn verdict(graph: &Graph, hull: HullId, by: Move, from: Endpoint, to: Endpoint, scratch: &mut Scratch) -> Verdict {
    let explainer = Explainer::new(graph, hull);
    let (status, usual) = (explainer.status(by, from, to), from.pose.move_to(to.pose).unwrap_or_default());
    if matches!(by, Move::Drop | Move::Jump)
        && !matches!(status, LinkStatus::Linked | LinkStatus::Forbidden)
        && matches!(explainer.status(usual, from, to), LinkStatus::Linked | LinkStatus::Clear)
    {
        let message = format!("needless: nothing stops a {usual}");
        return Verdict::between(explainer, by, [from, to], VerdictKind::Needless, message);
    }
    let mut verdict = verdict_of(graph, hull, by, from, to, status);
    if status == LinkStatus::Linked
        && graph.level.prober(hull, scratch).attempt_link(by, from.pose, to.pose).is_ok()
        && let Some(ban) = graph.level.first_ban(hull, &scratch.feet())
    {
        verdict.message += &format!(", but {}", graph.describe(&graph.refusal(ban), hull));
    }
    verdict
}

fn verdict_of(graph: &Graph, hull: HullId, by: Move, from: Endpoint, to: Endpoint, status: LinkStatus) -> Verdict {
    let explainer = Explainer::new(graph, hull);
    let words = explainer.describe(status);
    let new = |kind, message| Verdict::between(explainer, by, [from, to], kind, message);
    let (start, end) = (from.node.unwrap_or_default(), to.node.unwrap_or_default());
    let (apart, limit) = (graph.nodes.separation(from, to), graph.level.range_between(from.pose, to.pose));
    match status {
        LinkStatus::Linked => {
            let link = graph.links_from(start, hull).find(|link| (link.to, link.by) == (end, by));
            let summary = link.map(|link| link_summary(graph, link)).unwrap_or_default();
            new(VerdictKind::Linked, format!("linked, {summary}"))
        }
        LinkStatus::Clear => {
            // A jump that needs a take-off point is pruned if other jumps or the usual moves can replace it.
            let usual = from.pose.move_to(to.pose).unwrap_or(by);
            let serves = |other: Move| other == by || by == Move::Jump && [Move::Walk, usual].contains(&other);
            let links = graph.links(hull).filter(|link| serves(link.by) && link.gates.is_empty() && !link.forced);
            let (network, is_goal) = (digraph(graph, links), |node| node_of(node) == end);
            let found = astar(&network, start.0.into(), is_goal, |edge| edge.weight().cost, |_| 0.0);
            let (cost, path) = found.unwrap_or_default();
            let served_by: Vec<NodeId> = path.into_iter().map(node_of).collect();
            let way = served_by.iter().map(|&node| graph.node_label(node)).collect::<Vec<_>>().join(" > ");
            let own = graph.show_length(from.pose.at.distance(to.pose.at) * by.cost_factor());
            let message = format!("pruned: served by {way}, at a cost of {} against {own}", graph.show_length(cost));
            Verdict { served_by, ..new(VerdictKind::Pruned, message) }
        }
        LinkStatus::Forbidden => new(VerdictKind::Forbidden, words),
        LinkStatus::OutOfRange { .. } => new(VerdictKind::OutOfRange, format!("out of range: {words}")),
        LinkStatus::Refused { refusal, .. }
            if apart > limit && graph.hull_links(hull).override_of(start, end) != Some(PairOverride::Switched) =>
        {
            let range = explainer.describe(LinkStatus::OutOfRange { apart, limit });
            new(VerdictKind::OutOfRange, format!("out of range: {range}; besides, {words}"))
                .with_refusal(graph, refusal)
        }
        LinkStatus::Refused { refusal, .. } => {
            new(VerdictKind::Refused, format!("refused: {words}")).with_refusal(graph, refusal)
        }
    }
}

fn one_position(world: &World, hull: HullId, at: [f32; 3]) -> Result<String, RequestError> {
    let (graph, mut router, traveller) = (world.graph(), Router::new(), Traveller::new(hull));
    let joins = match router.nearest(world, &traveller, at)? {
        Some(node) => format!("joins the graph at {}", graph.node_label(node)),
        None => "reaches no node".to_owned(),
    };
    Ok(match router.settle(world, &traveller, at)? {
        Ok(rest) => format!("settles at {}, and {joins}", graph.show_point(rest)),
        Err(refusal) => format!("does not settle: {}", graph.describe(&refusal, hull)),
    })
}

fn probes(world: &World, hull: HullId, from: [f32; 3], to: [f32; 3]) -> Result<Vec<Verdict>, RequestError> {
    let (graph, mut router) = (world.graph(), Router::new());
    let probe = |by: Move| {
        let probe = router.probe(world, &Traveller::new(hull), by, from, to)?;
        let ends = [from, to].map(|at| graph.show_point(at));
        let verdict = match probe.refusal {
            Some(refusal) => {
                let message = format!("refused: {}", graph.describe(&refusal, hull));
                Verdict::new(by, ends, VerdictKind::Refused, message).with_refusal(graph, refusal)
            }
            None => Verdict::new(by, ends, VerdictKind::Clear, format!("clear{}", graph.describe_gates(&probe.gates))),
        };
        Ok(Verdict { trace: corners(probe.trace), ..verdict })
    };
    graph.level.hull(hull).moves.iter().map(probe).collect()
}

/// Removes the points of a trace that are in line with their neighbours.
fn corners(trace: Vec<[f32; 3]>) -> Vec<[f32; 3]> {
    let mut kept: Vec<glam::Vec3> = Vec::new();
    for next in trace.into_iter().map(glam::Vec3::from) {
        if let [.., before, last] = kept[..]
            && (last - before).cross(next - before).length() <= 1.0e-4 * (next - before).length_squared()
        {
            kept.pop();
        }
        kept.push(next);
    }
    kept.into_iter().map(Into::into).collect()
}
