//! Finds islands, which nothing joins to the rest of the graph, and traps, which can be entered and not left.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use rayon::prelude::*;

use super::group_label;
use super::network::{Network, node_of};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::import::Advice;
use crate::compiler::map::Annotations;
use crate::runtime::explain::{EndpointTree, Explainer};
use crate::runtime::graph::NodeId;
use crate::runtime::level::HullId;

struct Group {
    code: Code,
    /// Sorted.
    nodes: Vec<NodeId>,
    /// The network in which it was first found.
    network: usize,
    hulls: Vec<HullId>,
}

pub(super) fn islands_and_traps(networks: &[Network<'_>], map: &Annotations) -> Vec<Diagnostic> {
    let mut groups: Vec<Group> = Vec::new();
    let mut groups_of: HashMap<(Code, NodeId), Vec<usize>> = HashMap::new();
    let find = |network: &Network<'_>| {
        let parts = network.parts(|_| true);
        let traps = traps(network, &parts).into_iter().map(|trap| (Code::Trap, trap));
        let found = parts.into_iter().skip(1).map(|part| (Code::Island, part)).chain(traps);
        // The mapper did not place the made nodes, and need not want routes where they are.
        let own = network.graph.own_node_count();
        found.filter_map(move |(code, mut nodes)| {
            nodes.retain(|node| node.index() < own);
            (!nodes.is_empty()).then_some((code, nodes))
        })
    };
    let found: Vec<_> = networks.par_iter().map(find).collect();
    for ((index, network), found) in networks.iter().enumerate().zip(found) {
        for (code, nodes) in found {
            // Another hull has the same finding if the two differ only in nodes that one of them cannot use.
            let usable = |nodes: &[NodeId], hull| {
                Vec::from_iter(nodes.iter().copied().filter(|&node| network.graph.pose(node, hull).is_some()))
            };
            let is_same = |known: &Group| usable(&known.nodes, network.hull) == usable(&nodes, known.hulls[0]);
            let overlapping = nodes.iter().find_map(|&node| groups_of.get(&(code, node)));
            match overlapping.into_iter().flatten().copied().find(|&known| is_same(&groups[known])) {
                Some(known) => groups[known].hulls.push(network.hull),
                None => {
                    nodes.iter().for_each(|&node| groups_of.entry((code, node)).or_default().push(groups.len()));
                    groups.push(Group { code, nodes, network: index, hulls: vec![network.hull] });
                }
            }
        }
    }

    let report_all = |same_network: &[Group]| -> Vec<_> {
        let network = &networks[same_network[0].network];
        let all_ends = EndpointTree::new(network.ends(&network.members));
        same_network.par_iter().map(|group| report(group, network, &all_ends, map)).collect()
    };
    groups.par_chunk_by(|a, b| a.network == b.network).flat_map_iter(report_all).collect()
}

/// The strongly connected components that no link leaves, except the largest component of each part.
fn traps(network: &Network<'_>, parts: &[Vec<NodeId>]) -> Vec<Vec<NodeId>> {
    let groups = kosaraju_scc(&network.links);
    let mut group_of = vec![0; network.links.node_count()];
    for (group, members) in groups.iter().enumerate() {
        members.iter().for_each(|node| group_of[node.index()] = group);
    }
    let mut has_exit = vec![false; groups.len()];
    for link in network.links.edge_weights() {
        has_exit[group_of[link.from.index()]] |= group_of[link.from.index()] != group_of[link.to.index()];
    }
    let mut traps = Vec::new();
    for part in parts {
        let mut own: Vec<usize> = part.iter().map(|node| group_of[node.index()]).collect();
        own.sort_unstable();
        own.dedup();
        let size = |group: usize| {
            groups[group].iter().filter(|&&node| network.graph.node_entity(node_of(node)).is_none()).count()
        };
        let largest = own.iter().map(|&group| size(group)).max().unwrap_or(0);
        let closed = own.into_iter().filter(|&group| !has_exit[group] && size(group) < largest);
        traps.extend(closed.map(|group| groups[group].iter().copied().map(node_of).collect::<Vec<_>>()));
    }
    traps.iter_mut().for_each(|trap| trap.sort_unstable());
    traps
}

fn report(group: &Group, network: &Network<'_>, all_ends: &EndpointTree, map: &Annotations) -> Diagnostic {
    let (graph, hull) = (network.graph, network.hull);
    let is_outside = |node: NodeId| group.nodes.binary_search(&node).is_err() && graph.node_entity(node).is_none();
    let explainer = Explainer::new(graph, hull);
    let miss = explainer.nearest_miss_in(&network.ends(&group.nodes), all_ends, is_outside);
    let nearest = miss.and_then(|miss| miss.from.node).unwrap_or(group.nodes[0]);
    let hulls: Vec<&str> = group.hulls.iter().map(|&hull| graph.hull_name(hull)).collect();

    let (names, who) = (group_label(graph, &group.nodes), wording::list(&hulls, 6));
    let verb = if group.nodes.len() == 1 { "is" } else { "are" };
    let mut message = match group.code {
        Code::Island => format!("{names} {verb} cut off from the rest of the graph for {who}"),
        _ => format!("{names} can be entered and not left by {who}"),
    };
    if let Some(miss) = miss {
        message += &format!("; the nearest miss is {}", explainer.describe_miss(miss));
    }
    let (code, node) = (group.code, &graph.nodes[nearest]);
    let place = node.name.as_ref().map_or_else(|| graph.show_point(node.at), |name| format!("{name:?}"));
    Diagnostic::warning(group.code, &map.node_sites[nearest.index()].span(), message)
        .advise(&Advice {
            ron: &format!(r#"if that is meant, add `Intended(code: "{code}", at: {place})` to the map's `intended`"#),
            entities: &format!("if that is meant, give this node the key `nodegraph_intended` with the value `{code}`"),
            gltf: &format!("if that is meant, give this node the custom property `intended` with the value `{code}`"),
        })
        .located(miss.map_or(node.at, |miss| explainer.position(miss)))
        .about(std::iter::once(nearest).chain(group.nodes.iter().copied().filter(|&node| node != nearest)))
        .for_hulls(hulls)
}
