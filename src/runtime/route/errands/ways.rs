//! Probes the ways between the graph and places off it. Each way lists its gates, so it holds for any state of them.

use std::collections::HashMap;

use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, Gates, Graph};
use crate::runtime::level::EntityId;
use crate::runtime::probe::Pose;
use crate::runtime::route::budget::WorkBudget;
use crate::runtime::route::connect::{direct_move, drop_or_jump};
use crate::runtime::route::diagnose::{Border, Regions};
use crate::runtime::route::filter::QueryFilter;
use crate::runtime::route::hop::Hop;
use crate::runtime::route::joins::{Joins, Side};
use crate::runtime::route::spots::{Spot, Spots};
use crate::runtime::route::{MoveTester, ProbeMode};

/// The most spots off the graph that are joined to it, for one entity and one set of gates.
const MAX_JOINED_SPOTS: usize = 24;

pub(super) fn is_free(way: &Border) -> bool {
    way.gates.is_empty() && way.away.is_empty()
}

/// The regions that a place joins, each with the gates on the join.
pub(super) fn joins(tester: &mut MoveTester<'_>, regions: &Regions, end: Endpoint, side: Side) -> Vec<Border> {
    let (mut found, mut joins, budget) = (Vec::<Border>::new(), Joins::default(), &mut WorkBudget::new(None));
    joins.gather(tester, end, side);
    for index in 0..joins.len() {
        let (node, region) = (joins.node(index), regions.of(joins.node(index)));
        if found.iter().any(|way| way.region == region && is_free(way))
            || !matches!(joins.test(tester, budget, index), Ok(true))
        {
            continue;
        }
        match joins.hop(index).zip(tester.filter().endpoint(node)) {
            None => found.push(Border { region, gates: Gates::new(), away: Gates::new() }),
            Some((hop, node)) => {
                let poses = if side == Side::Start { [end.pose, node.pose] } else { [node.pose, end.pose] };
                found.extend(with_alternatives(tester, hop.clone(), poses, region));
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Returns false only if a route between the two places must use the graph.
pub(super) fn may_go_directly(graph: &Graph, from: Endpoint, to: Endpoint) -> bool {
    let is_near = from.pose.at.distance(to.pose.at) <= graph.settings().local_limit;
    from.node.or(to.node).is_none() && (is_near || from.pose.move_to(to.pose) == Some(Move::Fly))
}

/// The moves between two positions that do not use the graph. Their regions mean nothing.
pub(super) fn direct(tester: &mut MoveTester<'_>, from: Endpoint, to: Endpoint) -> Vec<Border> {
    let hop = direct_move(tester, &mut WorkBudget::new(None), from, to).ok().flatten();
    hop.map_or_else(Vec::new, |hop| with_alternatives(tester, hop, [from.pose, to.pose], 0))
}

/// Near a platform, a route chooses between a walk, a drop and a jump by the state of the gates. This returns all three.
fn with_alternatives(tester: &mut MoveTester<'_>, hop: Hop, [from, to]: [Pose; 2], region: usize) -> Vec<Border> {
    let (QueryFilter { graph, hull_id, moves, .. }, mut hops) = (tester.filter(), vec![hop]);
    if graph.level.is_near_deck(*hull_id, from, to) {
        let (moves, usual) = (*moves, from.move_to(to));
        hops.extend(usual.and_then(|by| tester.test_move_cached(by, from, to, ProbeMode::OffGraph).ok()));
        for (by, is_possible) in [(Move::Drop, from.may_drop_to(to)), (Move::Jump, from.may_jump_to(to))] {
            if is_possible && moves.contains(by) {
                hops.extend(drop_or_jump(tester, by, from, to, ProbeMode::OffGraph));
            }
        }
    }
    hops.retain(|hop| tester.filter().allows_hop(hop));
    hops.into_iter().map(|Hop { gates, away, .. }| Border { region, gates, away }).collect()
}

/// An entity's spots, each with the ways to it, less those that a better spot makes needless. Unless `all` is set, it
/// returns only the first.
pub(super) fn distinct_spots(
    tester: &mut MoveTester<'_>,
    regions: &Regions,
    entity: EntityId,
    all: bool,
) -> Vec<(Spot, Vec<Border>)> {
    let (mut spots, mut kept, mut joined) =
        (Spots::new(tester, entity), Vec::<(Spot, Vec<Border>)>::new(), HashMap::<Gates, usize>::new());
    let is_within = |a: &Gates, b: &Gates| a.iter().all(|gate| b.contains(gate));
    while (all || kept.is_empty())
        && let Some(spot) = spots.next(tester)
    {
        let (is_node, pose) = (spot.end.node.is_some(), spot.end.pose);
        // The spots nearest to a button are inside its own solid, and must not crowd out the others.
        let joined = joined.entry(spot.gates.clone()).or_default();
        if !is_node && *joined == MAX_JOINED_SPOTS {
            continue;
        }
        let better = kept.iter().filter(|(other, _)| {
            is_within(&other.gates, &spot.gates)
                && is_within(&other.between, &spot.between)
                && is_within(&other.away, &spot.away)
        });
        // The spot may stand in a gate, and need it. A better spot that it leads to is then as easy to reach.
        let mut leads_to = |(other, _): &&(Spot, Vec<Border>)| {
            let hop = pose
                .move_to(other.end.pose)
                .filter(|_| !is_node)
                .and_then(|by| tester.test_move_cached(by, pose, other.end.pose, ProbeMode::OffGraph).ok());
            hop.is_some_and(|hop| is_within(&hop.gates, &spot.gates) && hop.away.is_empty())
        };
        let beside = Vec::from_iter(better.clone().filter(&mut leads_to));
        if beside.iter().any(|(_, entries)| entries.iter().any(is_free)) {
            continue;
        }
        *joined += usize::from(!is_node);
        let entries = joins(tester, regions, spot.end, Side::Goal);
        let is_known = |entry: &Border| {
            let mut known = better.clone().flat_map(|(_, known)| known);
            known.any(|way| {
                way.region == entry.region && is_within(&way.gates, &entry.gates) && is_within(&way.away, &entry.away)
            })
        };
        // A spot with no way from the graph may still be reached by a direct move.
        if !entries.iter().all(is_known) || !is_node && beside.is_empty() {
            kept.push((spot, entries));
        }
    }
    kept
}
