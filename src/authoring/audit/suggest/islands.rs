//! Finds the new nodes that would be islands for one hull, so that it can be kept off them.

use std::collections::{BTreeSet, HashSet};

use super::network::Network;
use super::nodes::Nodes;
use crate::authoring::audit::space::Space;
use crate::authoring::audit::usual_hulls;
use crate::authoring::navmesh::Surface;
use crate::base::geometry::{Hull, Move};
use crate::runtime::probe::{Pose, Stance};

/// A group of at most this many nodes round a player start may be only a starting place.
const FEW_NODES: usize = 8;

/// The other hulls' nodes where the hull fits, but to which it has no route. `spaces` are those that it has been given nodes in.
pub(super) fn out_of_reach(network: &Network<'_>, nodes: &Nodes<'_>, spaces: &[Space<'_>]) -> Vec<usize> {
    let (mover, name) = (network.mover, nodes.graph.hull_name(network.mover.hull));
    let is_judged = |&(_, pose): &(usize, Pose)| (pose.stance == Stance::Flying) == (mover.by == Move::Fly);
    let is_foreign = |node: usize| nodes.suggestion(node).is_some_and(|node| node.hull != name);
    let (foreign, own): (Vec<_>, Vec<_>) = network.usable().filter(is_judged).partition(|&(node, _)| is_foreign(node));
    if foreign.is_empty() {
        return Vec::new();
    }
    let mut reached = HashSet::new();
    flood(network, own.iter().map(|&(node, _)| node).filter(|&node| !nodes.is_made(node)), &mut reached);

    // Where the other hulls' nodes were enough, this one has none of its own to start from.
    for space in spaces {
        let part = |node: &usize| space.seeded_part(network.poses[*node]?);
        let mut served: HashSet<usize> = reached.iter().filter_map(part).collect();
        for &(node, _) in &foreign {
            if part(&node).is_some_and(|part| !served.contains(&part)) {
                served.extend(flood(network, [node].into_iter(), &mut reached).iter().filter_map(part));
            }
        }
    }
    if reached.is_empty() {
        reached = largest_group(network, foreign.iter().map(|&(node, _)| node));
    }
    foreign.into_iter().map(|(node, _)| node).filter(|node| !reached.contains(node)).collect()
}

/// The few new nodes round a player start, if the hull cannot leave them and a smaller hull might. The start is then
/// taken to be that hull's. `seeds` are the places that the mapper does want covered.
pub(super) fn round_a_start(
    network: &Network<'_>,
    nodes: &Nodes<'_>,
    floor: &Surface,
    seeds: &[[f32; 3]],
) -> Vec<usize> {
    let (graph, own) = (nodes.graph, nodes.graph.level.hull(network.mover.hull));
    let is_smaller = |other: &Hull| other.moves.contains(Move::Walk) && other.width < own.width;
    if !usual_hulls(graph).into_iter().any(|hull| is_smaller(graph.level.hull(hull))) {
        return Vec::new();
    }
    let piece = |node: usize| floor.piece_at(network.poses[node]?.at);
    let asked = HashSet::<u32>::from_iter(
        seeds.iter().filter_map(|&at| floor.piece_at(network.mover.pose(graph.to_z_up(at))?.at)),
    );
    let placed = Vec::from_iter(network.usable().map(|(node, _)| node).filter(|&node| !nodes.is_made(node)));
    let (mut pieces, mut islands) = (HashSet::new(), BTreeSet::new());
    for &first in
        placed.iter().filter(|&&node| piece(node).is_some_and(|piece| floor.is_seeded(piece) && pieces.insert(piece)))
    {
        let mut group = flood_up_to(network, [first].into_iter(), &mut HashSet::new(), 2 * FEW_NODES);
        let is_whole = group.len() <= 2 * FEW_NODES;
        group.retain(|&node| !nodes.is_made(node));
        let may_go =
            |&node: &usize| nodes.id_of(node).is_none() && piece(node).is_none_or(|piece| !asked.contains(&piece));
        if is_whole
            && group.len() <= FEW_NODES
            && group.iter().all(may_go)
            && placed.len() - islands.len() > 2 * group.len()
        {
            islands.extend(group);
        }
    }
    islands.into_iter().collect()
}

/// The bodies of a space that hold a node that the hull is kept off, and none that it uses. They get no nodes for it.
pub(super) fn closed_bodies(space: &Space<'_>, network: &Network<'_>, nodes: &Nodes<'_>) -> HashSet<usize> {
    let barred = (0..nodes.len()).filter(|&node| nodes.is_barred(node, space.mover.hull));
    let mut closed =
        HashSet::from_iter(barred.filter_map(|node| space.body_at(space.mover.pose(nodes.position(node))?)));
    if !closed.is_empty() {
        let used = network.usable().filter(|&(node, _)| !nodes.is_made(node));
        used.filter_map(|(_, pose)| space.body_at(pose)).for_each(|body| _ = closed.remove(&body));
    }
    closed
}

/// Adds the nodes that routes lead to, and returns those that were not yet reached.
fn flood(network: &Network<'_>, starts: impl Iterator<Item = usize>, reached: &mut HashSet<usize>) -> Vec<usize> {
    flood_up_to(network, starts, reached, usize::MAX)
}

/// The same, but it stops once it has added more than `most`.
fn flood_up_to(
    network: &Network<'_>,
    starts: impl Iterator<Item = usize>,
    reached: &mut HashSet<usize>,
    most: usize,
) -> Vec<usize> {
    let (mut added, mut done) = (Vec::from_iter(starts.filter(|&node| reached.insert(node))), 0);
    while let Some(&node) = added.get(done).filter(|_| added.len() <= most) {
        let links = network.links_among(node, |other| !reached.contains(&other));
        added.extend(links.iter().map(|link| link.to).filter(|&to| network.poses[to].is_some() && reached.insert(to)));
        done += 1;
    }
    added
}

/// The most nodes that routes from one of these lead to.
fn largest_group(network: &Network<'_>, starts: impl Iterator<Item = usize>) -> HashSet<usize> {
    let (mut seen, mut largest) = (HashSet::new(), HashSet::new());
    let groups = starts.map(|node| (flood(network, [node].into_iter(), &mut seen).len(), node));
    flood(network, groups.max().map(|(_, node)| node).into_iter(), &mut largest);
    largest
}
