//! Finds the nodes that were placed for other hulls, and that would be islands for this one.

use std::collections::HashSet;

use super::network::Network;
use super::nodes::Nodes;
use crate::authoring::audit::space::Space;
use crate::base::geometry::Move;
use crate::runtime::probe::{Pose, Stance};

/// The new nodes where the hull fits, but to which it has no route. `spaces` are those that it has been given nodes in.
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

/// Adds the nodes that routes lead to, and returns those that were not yet reached.
fn flood(network: &Network<'_>, starts: impl Iterator<Item = usize>, reached: &mut HashSet<usize>) -> Vec<usize> {
    let (mut added, mut done) = (Vec::from_iter(starts.filter(|&node| reached.insert(node))), 0);
    while let Some(&node) = added.get(done) {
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
