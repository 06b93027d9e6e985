//! Collects each hull's edges, which are the candidates for the file's links, before the limit for each node applies.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;

use super::ladders::ClimbNode;
use super::losses::{Loss, Losses};
use super::neighbours::{self, Ends};
use super::nodes::Nodes;
use super::{Ain, AinLink, EngineHull};
use crate::base::geometry::{Hull, Move};
use crate::runtime::graph::{Endpoint, Gates, Graph, Link, NodeId, NodeKind, PairOverride, gates_needed};
use crate::runtime::level::HullId;
use crate::runtime::probe::{HullParams, Pose, Scratch, Stance};

/// Inches that the engine's build lets any hull jump in any direction. Characters apply their own limits in play.
const JUMP_REACH: f64 = 1024.0;

/// One hull's move from one slot to another.
pub(super) struct Edge {
    /// The hull's index in the engine.
    pub hull: usize,
    pub from: usize,
    pub to: usize,
    /// The move, as one of [`AinLink`]'s bits.
    pub bit: u8,
    pub gates: Gates,
    /// Whether the hull can also come back by the same move.
    pub is_two_way: bool,
    /// Whether it is a jump beyond the hull's own limits.
    pub is_long_jump: bool,
    /// Whether the mapper forced or switched it.
    pub is_overridden: bool,
    pub is_switched: bool,
    /// Whether the engine's own build tests this pair.
    pub is_engine_pair: bool,
}

impl Edge {
    pub fn ends(&self) -> Ends {
        neighbours::ends(self.from, self.to)
    }
}

/// Collects the edges of one hull.
struct EdgeCollector<'a, 'b> {
    graph: &'a Graph,
    nodes: &'b Nodes,
    /// The pairs that the engine tests.
    pairs: &'b BTreeSet<Ends>,
    losses: &'b mut Losses,
    engine_hull: &'b EngineHull,
    index: usize,
    hull: HullId,
    /// The hull with the limits of the engine's build.
    jumper: HullParams,
    scratch: Scratch,
    edges: Vec<Edge>,
}

pub(super) fn collect(graph: &Graph, hulls: &[EngineHull], nodes: &Nodes, losses: &mut Losses) -> Vec<Edge> {
    let (pairs, reach) = (&neighbours::pairs(graph, &nodes.slots), (JUMP_REACH * graph.units().inch()) as f32);
    let mut all = Vec::new();
    for (index, engine_hull) in hulls.iter().enumerate() {
        let Some(hull) = engine_hull.own else { continue };
        let unlimited = Hull { jump_up: reach, jump_across: reach, drop: reach, ..graph.level.hull(hull).clone() };
        let (jumper, scratch, edges) = (graph.level.params_of(&unlimited), Scratch::default(), Vec::new());
        let mut collector =
            EdgeCollector { graph, nodes, pairs, losses, engine_hull, index, hull, jumper, scratch, edges };
        graph.links(hull).for_each(|link| collector.add_link(link));
        collector.add_engine_pairs();
        for climb in collector.ends(NodeKind::Climb) {
            collector.add_landings(climb);
        }
        collector.reconnect_air_nodes();
        all.append(&mut collector.edges);
    }
    all
}

impl<'a> EdgeCollector<'a, '_> {
    fn kind(&self, node: NodeId) -> NodeKind {
        self.graph.nodes[node].kind
    }

    /// The nodes of one kind that the hull can use.
    fn ends(&self, kind: NodeKind) -> Vec<(NodeId, Pose)> {
        let own = self.graph.node_ids().filter(|&node| self.kind(node) == kind);
        let poses = own.filter_map(|node| Some((node, self.graph.pose(node, self.hull)?)));
        poses.filter(|(_, pose)| pose.stance != Stance::Forced).collect()
    }

    /// The nodes of one kind within link range, nearest first.
    fn near(&self, (node, pose): (NodeId, Pose), kind: NodeKind) -> Vec<(NodeId, Pose)> {
        let (from, poses) = (Endpoint { node: Some(node), pose }, &self.graph.hull_links(self.hull).poses);
        let ends = self.graph.nodes.in_link_range(&self.graph.level, from, self.hull, poses, kind == NodeKind::Air);
        let mut near: Vec<(NodeId, Pose)> = ends.filter_map(|end| Some((end.node?, end.pose))).collect();
        near.retain(|&(other, its)| self.kind(other) == kind && its.stance != Stance::Forced);
        near.sort_by_key(|(other, its)| (its.at.distance(pose.at).to_bits(), *other));
        near
    }

    fn link(&self, from: NodeId, to: NodeId, by: Move) -> Option<Link<'a>> {
        self.graph.links_from(from, self.hull).find(|link| (link.to, link.by) == (to, by))
    }

    fn is_forbidden(&self, from: NodeId, to: NodeId) -> bool {
        self.graph.hull_links(self.hull).override_of(from, to) == Some(PairOverride::Forbidden)
    }

    fn is_clear(&mut self, by: Move, from: Pose, to: Pose) -> bool {
        self.graph.level.prober(self.hull, &mut self.scratch).attempt(by, from, to).is_ok()
    }

    /// A jump in the game goes straight from node to node.
    fn can_jump(&mut self, from: Pose, to: Pose) -> bool {
        self.graph.level.prober_as(self.hull, &self.jumper, &mut self.scratch).attempt(Move::Jump, from, to).is_ok()
    }

    /// The gates on the path of the last probe.
    fn gates_passed(&mut self) -> Gates {
        let mut crossed = Vec::new();
        self.graph.level.prober(self.hull, &mut self.scratch).crossings(&self.graph.level.gate_solids, &mut crossed);
        gates_needed(&crossed, &self.scratch.required_platforms).0
    }

    fn override_between(&self, from: usize, to: usize) -> Option<PairOverride> {
        let [from, to] = [from, to].map(|slot| self.nodes.slots[slot].node);
        self.graph.hull_links(self.hull).override_of(from?, to?)
    }

    fn edge(&self, from: usize, to: usize, bit: u8, gates: Gates) -> Edge {
        let pair_override = self.override_between(from, to);
        let is_engine_pair = self.pairs.contains(&neighbours::ends(from, to));
        let (is_overridden, is_switched) = (pair_override.is_some(), pair_override == Some(PairOverride::Switched));
        let (hull, is_two_way, is_long_jump) = (self.index, true, false);
        Edge { hull, from, to, bit, gates, is_two_way, is_long_jump, is_overridden, is_switched, is_engine_pair }
    }

    fn add_plain(&mut self, from: usize, to: usize, bit: u8, gates: Gates) {
        self.edges.push(self.edge(from, to, bit, gates));
    }

    fn lose(&mut self, loss: Loss, link: Link<'_>) {
        let mut ends = [link.from, link.to];
        if !matches!(loss, Loss::MadeTwoWay | Loss::ForbiddenBack) {
            ends.sort_unstable();
        }
        self.losses.add(loss, ends.map(|node| self.graph.node_label(node)).join(" to "));
    }

    fn add_link(&mut self, link: Link<'a>) {
        let both_are = |kind| self.kind(link.from) == kind && self.kind(link.to) == kind;
        let both_are_ground = both_are(NodeKind::Ground);
        let bit = match link.by {
            Move::Walk => AinLink::WALK,
            Move::Jump | Move::Drop => AinLink::JUMP,
            Move::Fly if link.forced || both_are(NodeKind::Air) => AinLink::FLY,
            Move::Fly => return self.lose(Loss::TakeOff, link),
            Move::Climb if link.forced || both_are(NodeKind::Climb) => AinLink::CLIMB,
            // In the engine that step is a walk from a landing.
            Move::Climb => return,
            Move::Swim | Move::Teleport | Move::Ride | Move::Launch => {
                return self.lose(Loss::UnknownMove(link.by), link);
            }
        };
        let ends = [link.from, link.to].map(|node| self.nodes.slot_of(node).zip(self.graph.pose(node, self.hull)));
        let [Some((from, start)), Some((to, end))] = ends else { return };
        if from == to {
            return;
        }
        if bit == AinLink::JUMP && !link.forced && !(both_are_ground && self.can_jump(start, end)) {
            return self.lose(Loss::IndirectJump, link);
        }
        let back = if link.by == Move::Drop { Move::Jump } else { link.by };
        let game_goes_back = bit != AinLink::JUMP || Ain::allows_jump(&self.engine_hull.spec, start.at - end.at);
        if game_goes_back && self.is_forbidden(link.to, link.from) {
            return self.lose(Loss::ForbiddenBack, link);
        }
        // The reverse link may have been pruned.
        let is_two_way =
            game_goes_back && (self.link(link.to, link.from, back).is_some() || self.is_clear(back, end, start));
        if game_goes_back && !is_two_way {
            self.lose(Loss::MadeTwoWay, link);
        }
        // Look up the override by node, since a duplicate node shares another node's slot.
        let pair_override = self.graph.hull_links(self.hull).override_of(link.from, link.to);
        let (is_overridden, is_switched) = (pair_override.is_some(), pair_override == Some(PairOverride::Switched));
        self.edges.push(Edge { is_two_way, is_overridden, is_switched, ..self.edge(from, to, bit, link.gates.into()) });
    }

    /// Tests the pairs that the engine would, and that the graph has pruned or finds too far to jump.
    fn add_engine_pairs(&mut self) {
        let known = BTreeSet::from_iter(self.edges.iter().map(Edge::ends));
        let named = self.switched_pairs();
        for &ends in BTreeSet::from_iter(self.pairs.iter().copied().chain(named)).difference(&known) {
            let edge = self.test(ends);
            self.edges.extend(edge);
        }
    }

    /// The engine tests the pair of a link entity whatever its range.
    fn switched_pairs(&self) -> Vec<Ends> {
        let nodes = self.graph.hull_links(self.hull).overridden_nodes();
        let slots = Vec::from_iter(nodes.filter_map(|node| self.nodes.slot_of(node)));
        let pairs = slots.iter().flat_map(|&a| slots.iter().map(move |&b| [a, b]));
        pairs.filter(|&[a, b]| a < b && self.override_between(a, b) == Some(PairOverride::Switched)).collect()
    }

    fn test(&mut self, [from, to]: Ends) -> Option<Edge> {
        let end = |slot: usize| self.graph.endpoint(self.nodes.slots[slot].node?, self.hull);
        let (a, b) = (end(from)?, end(to)?);
        let (start, end, moves) = (a.pose, b.pose, self.engine_hull.spec.moves);
        let overrides = [self.override_between(from, to), self.override_between(to, from)];
        let is_in_range =
            self.graph.nodes.separation(a, b) <= self.graph.level.range_between(start, end) || overrides[0].is_some();
        if !is_in_range || overrides.contains(&Some(PairOverride::Forbidden)) {
            return None;
        }
        let both_are = |kind, stance| {
            [a, b].iter().all(|end| end.node.map(|node| self.kind(node)) == Some(kind) && end.pose.stance == stance)
        };
        let is_on_foot = both_are(NodeKind::Ground, Stance::Standing);
        let is_in_flight = both_are(NodeKind::Air, Stance::Flying);
        let mut goes_both_ways =
            |by| moves.contains(by) && self.is_clear(by, end, start) && self.is_clear(by, start, end);
        let bit = match () {
            () if is_in_flight && goes_both_ways(Move::Fly) => AinLink::FLY,
            () if is_on_foot && goes_both_ways(Move::Walk) => AinLink::WALK,
            () if is_on_foot && moves.contains(Move::Jump) && self.can_jump(start, end) => AinLink::JUMP,
            () => return None,
        };
        let (gates, is_two_way) = (self.gates_passed(), bit != AinLink::JUMP);
        let is_long_jump = bit == AinLink::JUMP && Ain::is_long_jump(&self.engine_hull.spec, end.at - start.at);
        Some(Edge { is_two_way, is_long_jump, ..self.edge(from, to, bit, gates) })
    }

    /// Joins a climb node to the ground through its landings.
    fn add_landings(&mut self, climb: (NodeId, Pose)) {
        let Some(index) = self.nodes.slot_of(climb.0) else { return };
        let mut is_joined = false;
        for &landing in &self.nodes.slots[index].landings {
            if self.add_walks(climb, landing) {
                is_joined = true;
                if landing != index {
                    self.add_plain(index, landing, AinLink::CLIMB, Gates::new());
                }
            }
        }
        let steps_off = |link: Link<'_>| !link.forced && self.kind(link.to) == NodeKind::Ground;
        if !is_joined && self.graph.links_from(climb.0, self.hull).any(steps_off) {
            let label = self.graph.node_label(climb.0);
            self.losses.add_for(Loss::NoLanding, label, self.graph.hull_name(self.hull));
        }
    }

    /// Links a landing to the nearest ground node that it can walk to, and to those that its climb node is linked to.
    fn add_walks(&mut self, climb: (NodeId, Pose), landing: usize) -> bool {
        let slot = &self.nodes.slots[landing];
        let place = ClimbNode { graph: self.graph, origin: slot.origin, yaw: slot.yaw };
        let feet = slot.origin.z + slot.offsets[self.index] - self.engine_hull.feet_to_position();
        let at = place.position(slot.info, self.engine_hull).as_vec3().with_z(feet);
        let Ok(start) = self.graph.level.prober(self.hull, &mut self.scratch).settle(at) else { return false };

        let mut is_joined = false;
        for (ground, end) in self.near(climb, NodeKind::Ground) {
            let link = self.link(climb.0, ground, Move::Climb);
            let is_forbidden = self.is_forbidden(climb.0, ground) || self.is_forbidden(ground, climb.0);
            let is_wanted = !is_forbidden && (link.is_some() || !is_joined);
            let Some(to) = self.nodes.slot_of(ground) else { continue };
            if is_wanted && self.is_clear(Move::Walk, start, end) {
                self.add_plain(landing, to, AinLink::WALK, link.iter().flat_map(|link| link.gates).copied().collect());
                is_joined = true;
            }
        }
        is_joined
    }

    /// Restores flights that were pruned in favour of a path through a ground node, which the engine cannot use.
    fn reconnect_air_nodes(&mut self) {
        let mut joined = UnionFind::new(self.nodes.slots.len());
        for edge in self.edges.iter().filter(|edge| edge.bit == AinLink::FLY) {
            joined.union(edge.from, edge.to);
        }
        for (node, start) in self.ends(NodeKind::Air) {
            for (other, end) in self.near((node, start), NodeKind::Air).into_iter().filter(|&(other, _)| node < other) {
                let Some((from, to)) = self.nodes.slot_of(node).zip(self.nodes.slot_of(other)) else { continue };
                let is_forbidden = self.is_forbidden(node, other) || self.is_forbidden(other, node);
                if !joined.equiv(from, to) && !is_forbidden && self.is_clear(Move::Fly, start, end) {
                    joined.union(from, to);
                    self.add_plain(from, to, AinLink::FLY, Gates::new());
                }
            }
        }
    }
}
