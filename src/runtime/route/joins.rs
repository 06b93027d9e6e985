//! The nodes at which a route may get onto or off the graph. Each is probed only when the search wants it.

use super::trip::{Halt, Hop, Step, Trip};
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Side {
    #[default]
    Start,
    Goal,
}

#[derive(Clone, Copy)]
enum Proof {
    Untried,
    Refused,
    /// Indexes the hops.
    Clear(u32),
    /// The route's end is this node.
    Needless,
}

#[derive(Clone, Copy)]
struct Join {
    node: NodeId,
    distance: f32,
    /// What the join costs if it is clear and passes no closed door.
    least_cost: f32,
    proof: Proof,
}

/// Nearest first.
#[derive(Default)]
pub(super) struct Joins {
    end: Option<Endpoint>,
    side: Side,
    /// For a start inside a ban, the shortest way out.
    exit: Option<Step>,
    joins: Vec<Join>,
    hops: Vec<Hop>,
}

impl Joins {
    pub fn gather(&mut self, trip: &mut Trip<'_>, end: Endpoint, side: Side) {
        (self.end, self.side) = (Some(end), side);
        self.joins.clear();
        self.hops.clear();
        self.exit = if side == Side::Start { trip.way_out_of_ban(end.pose) } else { None };
        if let Some(node) = end.node.filter(|_| self.exit.is_none()) {
            self.joins.push(Join { node, distance: 0.0, least_cost: 0.0, proof: Proof::Needless });
            return;
        }
        let least_factor = trip.least_factor();
        let in_range = trip.graph.nodes.in_link_range(
            &trip.graph.level,
            end,
            trip.hull,
            &trip.hull_links.poses,
            trip.moves.contains(Move::Fly),
        );
        self.joins.extend(in_range.filter_map(|Endpoint { node, pose }| {
            let by = end.pose.move_to(pose).filter(|&by| by == Move::Walk || trip.moves.contains(by))?;
            // A drop is cheaper than the climb or the swim that it may stand in for.
            let by = if trip.moves.contains(Move::Drop) { Move::Drop } else { by };
            let distance = end.pose.at.distance(pose.at);
            Some(Join {
                node: node?,
                distance,
                least_cost: distance * by.cost_factor() * least_factor,
                proof: Proof::Untried,
            })
        }));
        self.joins.sort_unstable_by_key(|join| u64::from(join.distance.to_bits()) << 32 | u64::from(join.node.0));
    }

    /// The end of the route that these joins serve.
    pub fn end(&self) -> Endpoint {
        self.end.expect("joins are gathered before they are used")
    }

    pub fn len(&self) -> usize {
        self.joins.len()
    }

    pub fn node(&self, index: usize) -> NodeId {
        self.joins[index].node
    }

    /// A lower bound on the join's cost, or `None` if it is already known to fail.
    pub fn least_cost(&self, index: usize) -> Option<f32> {
        let join = &self.joins[index];
        (!matches!(join.proof, Proof::Refused)).then_some(join.least_cost)
    }

    /// Probes the join if that is still to do. Whether the level allows it.
    pub fn prove(&mut self, trip: &mut Trip<'_>, index: usize) -> Result<bool, Halt> {
        let (end, join) = (self.end().pose, &mut self.joins[index]);
        if let (Proof::Untried, Some(pose)) = (join.proof, trip.hull_links.poses[join.node.index()]) {
            let (from, to) = if self.side == Side::Start { (end, pose) } else { (pose, end) };
            let hop = match &self.exit {
                Some(exit) => trip.connect_leaving(from, exit, to),
                None => trip.connect(from, to),
            }?;
            join.proof = if hop.is_some() { Proof::Clear(self.hops.len() as u32) } else { Proof::Refused };
            self.hops.extend(hop);
        }
        Ok(!matches!(join.proof, Proof::Refused))
    }

    /// What the join costs, or `None` if the level or a gate bars it.
    pub fn cost(&mut self, trip: &mut Trip<'_>, index: usize) -> Result<Option<f32>, Halt> {
        Ok(if self.prove(trip, index)? { self.hop(index).map_or(Some(0.0), |hop| trip.cost_of(hop)) } else { None })
    }

    /// The move that a proved join takes; `None` if the route's end is the node itself.
    pub fn hop(&self, index: usize) -> Option<&Hop> {
        if let Proof::Clear(hop) = self.joins[index].proof { Some(&self.hops[hop as usize]) } else { None }
    }
}
