//! Computes a node's links under the current blockers and costs.
//!
//! A compiled link gets a new cost, a detour, or is dropped. A dormant pair is tested again if something may affect
//! the links that replaced it.

use glam::Vec3;

use super::connect::drop_or_jump;
use super::cost::Motion;
use super::detour::{max_detour_length, paths_around_blockers};
use super::filter::QueryFilter;
use super::hop::Hop;
use super::tester::{MoveFailure, MoveTester, ProbeMode};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Edge, Endpoint, MAX_PRUNE_RATIO, NodeId};
use crate::runtime::probe::{Cause, Pose};

/// The greatest horizontal distance at which anything can affect a node's links or their detours.
pub(super) fn influence_radius(filter: &QueryFilter<'_>) -> f32 {
    let QueryFilter { graph, hull, hull_id, .. } = *filter;
    let longest_link = graph.level.pair_radius(hull_id, hull.moves.contains(Move::Fly));
    max_detour_length(hull, longest_link) + hull.width + graph.level.hang_offset(hull_id)
}

/// The centre and radius of each blocker, danger, stale place and area that can affect the nodes in a box.
/// Each radius includes the hull's width.
pub(super) fn modifiers_near(filter: &QueryFilter<'_>, nodes: Bounds) -> Vec<(Vec3, f32)> {
    let QueryFilter { ref view, traveller, graph, hull, hull_id, .. } = *filter;
    let Bounds { min, max } = nodes.grown(influence_radius(filter));
    let region = Region::boxed(Bounds { min: min.with_z(f32::NEG_INFINITY), max: max.with_z(f32::INFINITY) });
    let mut places: Vec<Bounds> = view.dangers_near(region).iter().map(|danger| danger.bounds()).collect();
    if filter.heeds_blockers {
        places.extend(view.blockers_near(region).iter().map(|blocker| blocker.bounds));
    }
    let stale = view.world.stale.seen_by(hull_id, &traveller.phases);
    places.extend(stale.map(|place| place.bounds()).filter(|place| region.touches(place.min, place.max)));
    graph.level.areas_of(hull_id).solids.visit(&region, &mut |solid| places.push(solid.shape.bounds()));
    places.into_iter().map(|place| (place.centre(), place.size().truncate().length() / 2.0 + hull.width)).collect()
}

/// Returns each link from the node, with its destination. The traveller's moves and the gates are not checked.
pub(super) fn current_links(tester: &mut MoveTester<'_>, node: NodeId) -> Vec<(NodeId, Hop)> {
    let QueryFilter { graph, hull, hull_id, links, .. } = *tester.filter();
    let mut found = Vec::new();
    let Some(from) = graph.endpoint(node, hull_id) else { return found };
    for edge in links.edges_from(node) {
        let (Some(to), attributes) = (graph.pose(edge.to, hull_id), links.attributes(edge)) else { continue };
        let hops = match update_cost(tester, Hop::from_link(links, edge), from.pose, to, &attributes.labels.tags) {
            Ok(hop) => vec![hop],
            Err(_) if attributes.is_overridden => continue,
            Err(cause) => bypasses(tester, cause, edge.by, from.pose, to),
        };
        found.extend(hops.into_iter().map(|hop| (edge.to, hop)));
    }

    let modifiers =
        if graph.settings().prune { modifiers_near(tester.filter(), Bounds::of([from.pose.at])) } else { Vec::new() };
    if modifiers.is_empty() {
        return found;
    }
    let flies = hull.moves.contains(Move::Fly);
    let mut others = Vec::from_iter(graph.nodes.in_link_range(&graph.level, from, hull_id, &links.poses, flies));
    others.sort_unstable_by_key(|end| end.node);
    for Endpoint { node: to, pose } in others {
        let Some((to, by)) = to.zip(from.pose.move_to(pose)) else { continue };
        let is_linked = |by| links.edges_from(node).iter().any(|edge| (edge.to, edge.by) == (to, by));
        if to == node || !hull.moves.contains(by) || links.override_of(node, to).is_some() || is_linked(by) {
            continue;
        }
        // The path that replaced the pair is at most `ratio` times as long, so it lies within an ellipse.
        let (ends, length) = ([from.pose.at, pose.at].map(Vec3::truncate), from.pose.at.distance(pose.at));
        let is_affected = |ratio: f32| {
            modifiers.iter().any(|(centre, radius)| {
                let via_centre = ends[0].distance(centre.truncate()) + ends[1].distance(centre.truncate());
                via_centre <= ratio * length + 2.0 * radius
            })
        };
        let may_jump =
            hull.moves.contains(Move::Jump) && !is_linked(Move::Jump) && is_affected(Move::Jump.cost_factor());
        let wakes = is_affected(MAX_PRUNE_RATIO);
        if !(wakes || may_jump) || is_still_redundant(tester, [node, to], Motion::new(by, from.pose, pose)) {
            continue;
        }
        let hops = match tester.test_move_cached(by, from.pose, pose, ProbeMode::Link) {
            Ok(hop) => vec![hop],
            Err(MoveFailure::Probed(cause @ (Cause::Blocker | Cause::Banned | Cause::Stale))) => {
                bypasses(tester, cause, by, from.pose, pose)
            }
            // The compiler does not look for a jump where other links connect the pair.
            Err(_) if may_jump => Vec::from_iter(jump(tester, from.pose, pose)),
            Err(_) => continue,
        };
        found.extend(hops.into_iter().filter(|hop| wakes || hop.by == Move::Jump).map(|hop| (to, hop)));
    }
    found
}

/// Returns a link's hop with its current cost. Fails if a blocker, a ban or a stale place stops one of its moves.
fn update_cost(tester: &mut MoveTester<'_>, hop: Hop, mut from: Pose, to: Pose, tags: &[String]) -> Result<Hop, Cause> {
    if let Some(mut steps) = hop.steps.as_deref().map(<[_]>::to_vec) {
        for step in &mut steps {
            step.hop = update_cost(tester, step.hop.clone(), from, step.to.pose, tags)?;
            from = step.to.pose;
        }
        return Ok(Hop { link: hop.link, ..Hop::compound(hop.by, steps) });
    }
    let motion = Motion { by: hop.by, from, to, base_cost: hop.cost, tags, apex: hop.apex };
    if tester.is_blocked(motion, ProbeMode::Link) {
        return Err(Cause::Blocker);
    }
    Ok(Hop { cost: tester.cost(motion, ProbeMode::Link).map_err(|failure| failure.cause)?, ..hop })
}

/// The replacements for a move that failed: walks round blockers, or a jump over a ban.
fn bypasses(tester: &mut MoveTester<'_>, cause: Cause, by: Move, from: Pose, to: Pose) -> Vec<Hop> {
    match cause {
        Cause::Blocker if by == Move::Walk => paths_around_blockers(tester, from, to, ProbeMode::Link),
        Cause::Banned => Vec::from_iter(jump(tester, from, to)),
        _ => Vec::new(),
    }
}

fn jump(tester: &mut MoveTester<'_>, from: Pose, to: Pose) -> Option<Hop> {
    let can_jump = tester.filter().hull.moves.contains(Move::Jump) && from.may_jump_to(to);
    if can_jump { drop_or_jump(tester, Move::Jump, from, to, ProbeMode::Link) } else { None }
}

/// Whether two compiled links still replace the `direct` move between a dormant pair.
fn is_still_redundant(tester: &mut MoveTester<'_>, [first, last]: [NodeId; 2], direct: Motion<'_>) -> bool {
    let (links, min_factor, mut direct_cost) = (tester.filter().links, tester.costs.min_factor(), None);
    let mut current_cost = |motion: Motion<'_>| {
        let is_clear = !tester.filter().may_be_blocked(motion.from.at, motion.to.at);
        if is_clear { tester.cost(motion, ProbeMode::Link).ok() } else { None }
    };
    let is_plain = |edge: &&Edge| edge.by == direct.by && edge.attributes == 0;
    links.edges_from(first).iter().filter(is_plain).any(|edge| {
        let Some(via) = links.poses[edge.to.index()] else { return false };
        let (before, after) = (Motion::new(direct.by, direct.from, via), Motion::new(direct.by, via, direct.to));
        edge.cost + after.base_cost <= MAX_PRUNE_RATIO * direct.base_cost
            && links.edges_from(edge.to).iter().filter(is_plain).any(|onward| onward.to == last)
            && current_cost(before).and_then(|cost| Some(cost + current_cost(after)?)).is_some_and(|cost| {
                // If a blocker is in the way, the detour may be cheaper than the straight line through a danger.
                let lower_bound = || current_cost(direct).unwrap_or(direct.base_cost * min_factor);
                cost <= MAX_PRUNE_RATIO * *direct_cost.get_or_insert_with(lower_bound)
            })
    })
}
