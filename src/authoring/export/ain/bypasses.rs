//! Removes the links that would let a route bypass a link entity.
//!
//! Such an entity shuts only its own links. Mappers rely on that to cut a row of nodes, since the engine makes no
//! longer link beside them. So a pair that the engine would not link is kept only if it has every switch of the route
//! that it shortens.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::astar;
use petgraph::graphmap::UnGraphMap;

use super::AinLink;
use super::edges::Edge;
use super::losses::{Loss, Losses};
use super::neighbours::Ends;
use super::nodes::Nodes;
use crate::base::collision::{Region, Solids};
use crate::base::geometry::Body;
use crate::runtime::graph::Graph;
use crate::runtime::level::GateKind;

/// What shuts a link in the game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Switch {
    Link(Ends),
    Controller(u32),
}

/// The hulls that can use a link, one bit each.
#[derive(Clone, Copy, Default)]
struct Users {
    without_jumping: u32,
    all: u32,
}

struct Network<'a> {
    nodes: &'a Nodes,
    links: UnGraphMap<usize, Users>,
    switches: BTreeMap<Ends, BTreeSet<Switch>>,
}

impl Network<'_> {
    fn add(&mut self, edge: &Edge) {
        let mut users = self.links.edge_weight(edge.from, edge.to).copied().unwrap_or_default();
        users.all |= 1 << edge.hull;
        users.without_jumping |= u32::from(edge.bit != AinLink::JUMP) << edge.hull;
        self.links.add_edge(edge.from, edge.to, users);
    }

    /// Whether the shortest route between the edge's ends, for any of `hulls`, has a switch that the edge lacks.
    fn is_bypassed_by(&self, edge: &Edge, hulls: u32) -> bool {
        let usable = petgraph::visit::EdgeFiltered::from_fn(&self.links, |(.., users): (_, _, &Users)| {
            hulls & if edge.bit == AinLink::JUMP { users.all } else { users.without_jumping } != 0
        });
        let (length, left) = (|(a, b, _)| self.nodes.distance([a, b]), |slot| self.nodes.distance([slot, edge.to]));
        let route = astar(&usable, edge.from, |slot| slot == edge.to, length, left).unwrap_or_default().1;
        let own = &self.switches[&edge.ends()];
        route.windows(2).any(|leg| !self.switches[&super::neighbours::ends(leg[0], leg[1])].is_subset(own))
    }
}

pub(super) fn remove(graph: &Graph, nodes: &Nodes, edges: Vec<Edge>, losses: &mut Losses) -> Vec<Edge> {
    let pairs = BTreeSet::from_iter(edges.iter().map(Edge::ends));
    let mut switches = BTreeMap::from_iter(pairs.into_iter().map(|ends| (ends, controllers(graph, nodes, ends))));
    for ends in edges.iter().filter(|edge| edge.is_switched).map(Edge::ends) {
        switches.entry(ends).or_default().insert(Switch::Link(ends));
    }
    if switches.values().all(BTreeSet::is_empty) {
        return edges;
    }
    let (mut kept, mut others): (Vec<Edge>, Vec<Edge>) =
        edges.into_iter().partition(|edge| edge.is_overridden || edge.is_engine_pair);
    let mut network = Network { nodes, links: UnGraphMap::new(), switches };
    kept.iter().for_each(|edge| network.add(edge));
    // Edges are added one at a time, so that two of them cannot make a bypass together.
    others.sort_by_key(|edge| (nodes.distance(edge.ends()).to_bits(), edge.ends()));
    for edge in others {
        // A hull that is too large for the switched link must not get past the switch either.
        if [u32::MAX, 1 << edge.hull].into_iter().any(|hulls| network.is_bypassed_by(&edge, hulls)) {
            losses.add(Loss::Bypass, nodes.label(edge.ends()));
        } else {
            network.add(&edge);
            kept.push(edge);
        }
    }
    kept
}

/// In the game, a controller affects each link whose line between its nodes meets the controller's box, grown by an
/// inch.
fn controllers(graph: &Graph, nodes: &Nodes, ends: Ends) -> BTreeSet<Switch> {
    let ([from, to], inch) = (ends.map(|end| nodes.slots[end].origin.as_dvec3()), graph.units().inch());
    let (body, mut met) = (Body { half: inch, below: inch, above: inch, ..Body::POINT }, BTreeSet::new());
    graph.level.gate_solids.visit(&Region::swept(&body, from, to), &mut |solid| {
        let is_controller = graph.gates()[solid.owner as usize].kind == GateKind::Controller;
        if is_controller && solid.overlap(&body, from, to).is_some() {
            met.insert(Switch::Controller(solid.owner));
        }
    });
    met
}
