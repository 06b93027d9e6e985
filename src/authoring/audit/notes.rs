//! Finds notes: advice on what works, but is fragile or wasteful.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use petgraph::algo::bridges;
use petgraph::graph::{EdgeReference, UnGraph};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef, Walker};
use rayon::prelude::*;

use super::gate_cuts::{GateCut, gate_cuts};
use super::group_label;
use super::network::{Network, node_of};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Hull, Move};
use crate::base::wording;
use crate::compiler::import::Advice;
use crate::compiler::map::{Annotations, Effect, Override};
use crate::runtime::explain::Explainer;
use crate::runtime::graph::{Graph, Link, NodeId, Refusal};
use crate::runtime::level::GateId;
use crate::runtime::probe::{Pose, Scratch};
use crate::runtime::route::{Request, Router};
use crate::runtime::world::World;

/// A bottleneck cuts off at least this many nodes, and a tenth of the graph.
const BOTTLENECK_NODES: usize = 3;
/// A way round a switch is short if it is at most this many times the link's length.
const SHORT_DETOUR: f32 = 3.0;
/// Inches within which one node may replace another.
const CLUSTER_RADIUS: f32 = 64.0;

/// A note, before it is merged with the same one for other hulls.
struct Note {
    code: Code,
    nodes: Vec<NodeId>,
    message: String,
    at: [f32; 3],
}

pub(super) fn notes(graph: &Arc<Graph>, networks: &[Network<'_>], map: &Annotations) -> Vec<Diagnostic> {
    let mut merged: BTreeMap<_, (Note, Vec<&str>)> = BTreeMap::new();
    let (mut world, mut router) = (World::cold(graph.clone()), Router::new());
    for gate in graph.gate_ids() {
        world.set_open(gate, true);
        world.set_locked(gate, true);
    }
    for network in networks {
        let bypasses = map.overrides.iter().filter_map(|each| bypass(&mut world, &mut router, network, each));
        let (links, gates) = (single_links(network), single_gates(network));
        let own = [links, gates, tight_links(network), clusters(network, map), bypasses.collect()];
        for note in own.into_iter().flatten() {
            let (_, hulls) = merged.entry((note.code, note.nodes.clone())).or_insert((note, Vec::new()));
            hulls.push(graph.hull_name(network.hull));
        }
    }
    let switches = map.overrides.iter().rev().filter(|each| matches!(each.effect, Effect::Switch(_)));
    let switches: BTreeMap<_, _> = switches.map(|each| ([each.from, each.to], each)).collect();
    let diagnostic = |(Note { code, nodes, message, at }, mut hulls): (Note, Vec<&str>)| {
        hulls.dedup();
        let switch = switches.get(&nodes[..]).filter(|_| code == Code::SwitchBypass);
        let site = switch.map_or(&map.node_sites[nodes[0].index()], |switch| &switch.site);
        let message = format!("for {}, {message}", wording::list(&hulls, 6));
        Diagnostic::note(code, &site.span(), message).advise(&advice(code)).located(at).about(nodes).for_hulls(hulls)
    };
    merged.into_values().map(diagnostic).collect()
}

fn advice(code: Code) -> Advice<'static> {
    let for_all = |text| Advice { ron: text, entities: text, gltf: text };
    match code {
        Code::Bottleneck => {
            Advice { ron: "add a second way, or guard this one with an `expect` entry", ..for_all("add a second way") }
        }
        Code::TightLink => for_all("a small edit could break it; move a node so that the link has room"),
        Code::SwitchBypass => Advice {
            ron: "a `Switch` gates one link; a `Controller` gates every move through a volume",
            entities: "an `info_node_link` gates one link; an `info_node_link_controller` gates every move through a volume",
            gltf: "the role `switch` gates one link; the role `controller` gates every move through a volume",
        },
        _ => for_all("delete the spare nodes, unless a game refers to them"),
    }
}

fn middle(graph: &Graph, a: NodeId, b: NodeId) -> [f32; 3] {
    graph.to_map_axes(graph.nodes.placed_at(a).midpoint(graph.nodes.placed_at(b)))
}

fn is_many(network: &Network<'_>, nodes: usize) -> bool {
    nodes >= BOTTLENECK_NODES.max(network.members.len() / 10)
}

fn pair(link: &Link<'_>) -> (NodeId, NodeId) {
    (link.from.min(link.to), link.from.max(link.to))
}

/// Finds the bridges that many nodes depend on.
fn single_links(network: &Network<'_>) -> Vec<Note> {
    let pairs: BTreeSet<(NodeId, NodeId)> = network.links.edge_weights().map(pair).collect();
    let plan = UnGraph::<(), ()>::from_edges(pairs.iter().map(|(a, b)| (a.0, b.0)));
    let cuts: BTreeSet<(NodeId, NodeId)> =
        bridges(&plan).map(|edge| (node_of(edge.source()), node_of(edge.target()))).collect();

    // Removing the bridges leaves blocks, which the bridges join as a forest. Process that from the leaves inward.
    let blocks = network.parts(|link| !cuts.contains(&pair(link)));
    let block_of: BTreeMap<NodeId, usize> =
        blocks.iter().zip(0..).flat_map(|(block, i)| block.iter().map(move |&node| (node, i))).collect();
    let mut touching: Vec<BTreeSet<(NodeId, NodeId)>> = vec![BTreeSet::new(); blocks.len()];
    for &(a, b) in &cuts {
        touching[block_of[&a]].insert((a, b));
        touching[block_of[&b]].insert((b, a));
    }
    let mut behind: Vec<usize> = blocks.iter().map(Vec::len).collect();
    let mut leaves: BTreeSet<(usize, usize)> =
        (0..blocks.len()).filter(|&i| touching[i].len() == 1).map(|i| (behind[i], i)).collect();
    let (mut notes, mut continues_a_noted_run) = (Vec::new(), vec![false; blocks.len()]);
    while let Some((count, leaf)) = leaves.pop_first() {
        let Some((inner, outer)) = touching[leaf].pop_first() else { continue };
        let parent = block_of[&outer];
        // A corridor of single nodes is one bottleneck, not one for each link.
        if is_many(network, count) && !continues_a_noted_run[leaf] {
            let (from, to) = (network.graph.node_label(outer), network.graph.node_label(inner));
            let message = format!("{} depend on the one link between {from} and {to}", wording::count(count, "node"));
            let at = middle(network.graph, inner, outer);
            notes.push(Note { code: Code::Bottleneck, nodes: vec![inner, outer], message, at });
        }
        continues_a_noted_run[parent] |= is_many(network, count) && blocks[parent].len() == 1;
        touching[parent].remove(&(outer, inner));
        behind[parent] += count;
        if touching[parent].len() == 1 {
            leaves.insert((behind[parent], parent));
        }
    }
    notes
}

/// Finds the gates that many nodes depend on. Gates in series share a note, unless many nodes lie between them.
fn single_gates(network: &Network<'_>) -> Vec<Note> {
    let graph = network.graph;
    let Some(whole) = network.parts(|_| true).into_iter().next() else { return Vec::new() };
    let links = Vec::from_iter(network.links.edge_weights().filter(|link| whole.binary_search(&link.from).is_ok()));
    let mut cuts = gate_cuts(graph.nodes().len(), &links);
    cuts.retain(|cut| is_many(network, cut.count));
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.count));

    // The nodes that each note is about, and its gates, outermost first.
    let mut runs: Vec<(Vec<NodeId>, Vec<GateId>)> = Vec::new();
    for GateCut { gate, count, node } in cuts {
        let is_behind = |nodes: &[NodeId]| nodes.binary_search(&node).is_ok() && !is_many(network, nodes.len() - count);
        if let Some((_, gates)) = runs.iter_mut().rfind(|(nodes, _)| is_behind(nodes)) {
            gates.push(gate);
            continue;
        }
        let parts = network.parts(|link| !link.gates.contains(&gate));
        let mut parts = Vec::from_iter(parts.into_iter().filter(|part| whole.binary_search(&part[0]).is_ok()));
        let mut cut_off = parts.split_off(1).concat();
        cut_off.sort_unstable();
        runs.push((cut_off, vec![gate]));
    }
    let note = |(nodes, gates): (Vec<NodeId>, Vec<GateId>)| {
        let (count, name) = (wording::count(nodes.len(), "node"), &graph.gates()[gates[0].index()].name);
        let mut message = format!("{count} depend on the one gate {name}: {}", group_label(graph, &nodes));
        if gates.len() > 1 {
            message += &format!("; many of them also depend on {}", wording::list(graph.gate_names(&gates[1..]), 4));
        }
        Some(Note { code: Code::Bottleneck, at: graph.gate_centre(gates[0])?, nodes, message })
    };
    runs.into_iter().filter_map(note).collect()
}

/// One note for each solid that some link passes by under an inch.
fn tight_links(network: &Network<'_>) -> Vec<Note> {
    let (graph, hull) = (network.graph, network.hull);
    let (own, inch) = (graph.level.hull(hull), graph.units().inch() as f32);
    let larger = Hull { width: own.width + 2.0 * inch, height: own.height + inch, ..own.clone() };
    // A climber is meant to hang close to the ladder, and a jump's arc is chosen to just clear.
    let is_judged = |link: &&Link<'_>| matches!(link.by, Move::Walk | Move::Drop | Move::Fly) && !link.forced;
    let links: Vec<&Link<'_>> = network.links.edge_weights().filter(is_judged).collect();
    let collision = |scratch: &mut Scratch, link: &&Link<'_>| {
        let (from, to) = (graph.pose(link.from, hull)?, graph.pose(link.to, hull)?);
        let failure = Explainer::new(graph, hull).attempt_as(&larger, link.by, from, to, scratch).err()?;
        Some((graph.refusal(failure), pair(link))).filter(|(refusal, _)| refusal.obstacle.is_some())
    };
    let mut by_solid = BTreeMap::new();
    for (refusal, ends) in links.par_iter().map_init(Scratch::default, collision).flatten().collect::<Vec<_>>() {
        by_solid.entry(refusal.obstacle).or_insert((refusal, ends, BTreeSet::new())).2.insert(ends);
    }
    let note = |(refusal, (a, b), all): (Refusal, _, BTreeSet<_>)| {
        let others = if all.len() > 1 { format!(", as do {} more", all.len() - 1) } else { String::new() };
        let (solid, by) = (graph.obstacle_label(refusal.obstacle), graph.show_length(inch));
        let [from, to] = [a, b].map(|node| graph.node_label(node));
        let message = format!("the link between {from} and {to} passes {solid} by under {by}{others}");
        Note { code: Code::TightLink, nodes: vec![a, b], message, at: refusal.at }
    };
    by_solid.into_values().map(note).collect()
}

/// Finds a short route round a switch. Every gate of `world` must be open and locked, and is left so.
fn bypass(world: &mut World, router: &mut Router, network: &Network<'_>, switch: &Override) -> Option<Note> {
    let graph = network.graph;
    let Effect::Switch(gate) = switch.effect else { return None };
    let mut links = network.links.edges(switch.from.0.into()).map(|edge| *edge.weight());
    let link = links.find(|link| link.to == switch.to && link.gates.contains(&gate))?;
    // Search nearby links first, since a route search that fails would visit the whole graph.
    let is_near = |edge: EdgeReference<'_, Link<'_>>| {
        let Link { to, gates, .. } = edge.weight();
        let [here, start] = [*to, switch.from].map(|node| network.graph.pose(node, network.hull));
        !gates.contains(&gate) && here.zip(start).is_some_and(|(a, b)| a.at.distance(b.at) <= SHORT_DETOUR * link.cost)
    };
    let near = EdgeFiltered::from_fn(&network.links, is_near);
    Dfs::new(&near, switch.from.0.into()).iter(&near).find(|&node| node_of(node) == switch.to)?;

    world.set_open(gate, false);
    let outcome = router.route(world, &Request::new(switch.from, switch.to).by(network.hull));
    world.set_open(gate, true);
    let outcome = outcome.ok()?;
    let route = outcome.route().filter(|route| route.cost <= SHORT_DETOUR * link.cost && route.legs.len() > 1)?;
    let passed = route.legs[..route.legs.len() - 1].iter().filter_map(|leg| leg.node);
    let way = wording::list(passed.map(|node| graph.node_label(node)), 4);
    let (name, extra) = (&graph.gates()[gate.index()].name, graph.show_length(route.cost - link.cost));
    let message = format!("the switch {name} can be walked round by way of {way}, for {extra} more");
    let at = middle(graph, switch.from, switch.to);
    Some(Note { code: Code::SwitchBypass, nodes: vec![switch.from, switch.to], message, at })
}

/// Finds groups of two or more plain nodes whose links could all be made from one nearby node.
fn clusters(network: &Network<'_>, map: &Annotations) -> Vec<Note> {
    let (graph, hull, mut scratch) = (network.graph, network.hull, Scratch::default());
    let radius = CLUSTER_RADIUS * graph.units().inch() as f32;
    let places = map.expectations.iter().flat_map(|each| each.places());
    let expected: BTreeSet<NodeId> = places.filter_map(|place| place.node(graph).ok()?).collect();
    let (mut taken, mut notes) = (BTreeSet::new(), Vec::new());
    for &kept in &network.members {
        let Some(own) = graph.pose(kept, hull).filter(|_| !taken.contains(&kept)) else { continue };
        let mut replaces = |other: NodeId| {
            let mut serves = |link: &Link<'_>, far: NodeId, leaving: bool| {
                let Some(far_pose) = graph.pose(far, hull) else { return false };
                let (from, to) = if leaving { (own, far_pose) } else { (far_pose, own) };
                let in_range = own.at.distance(far_pose.at) <= graph.level.range_between(own, far_pose);
                let is_free = link.gates.is_empty() && graph.hull_links(hull).override_of(link.from, link.to).is_none();
                is_free
                    && (far == kept
                        || in_range && graph.level.prober(hull, &mut scratch).attempt(link.by, from, to).is_ok())
            };
            let mut incoming = network.links.edges_directed(other.0.into(), petgraph::Incoming);
            network.links.edges(other.0.into()).all(|edge| serves(edge.weight(), edge.weight().to, true))
                && incoming.all(|edge| serves(edge.weight(), edge.weight().from, false))
        };
        let is_near = |other: &NodeId| {
            let is_beside = |pose: Pose| pose.stance == own.stance && pose.at.distance(own.at) <= radius;
            graph.pose(*other, hull).is_some_and(is_beside)
                && *other != kept
                && graph.nodes[*other].hint.is_none()
                && !taken.contains(other)
                && !expected.contains(other)
                && graph.links_from(*other, hull).next().is_some()
        };
        let near = graph.nodes.within(own.at.truncate(), radius).filter(is_near);
        let mut spare: Vec<NodeId> = near.filter(|&other| replaces(other)).collect();
        spare.sort_unstable();
        if spare.len() >= 2 {
            let (names, kept_name) = (group_label(graph, &spare), graph.node_label(kept));
            let message = format!("{names} add nothing to {kept_name}, which is beside them");
            taken.extend(spare.iter().copied().chain([kept]));
            notes.push(Note { code: Code::NeedlessNodes, nodes: spare, message, at: graph.to_map_axes(own.at) });
        }
    }
    notes
}
