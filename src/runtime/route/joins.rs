//! Lists the nodes at which a route may enter or leave the graph. Each join is probed only when the search needs it.

use super::budget::{Halt, WorkBudget};
use super::connect::{connect_via_exit, exit_from_ban};
use super::filter::QueryFilter;
use super::hop::{Hop, Step};
use super::tester::MoveTester;
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Side {
    #[default]
    Start,
    Goal,
}

#[derive(Clone, Copy)]
enum Status {
    Untested,
    Refused,
    /// Holds an index into `hops`.
    Clear(u32),
    /// The route's end is the node itself.
    OnNode,
}

#[derive(Clone, Copy)]
struct Join {
    node: NodeId,
    distance: f32,
    min_cost: f32,
    status: Status,
}

/// The joins at one end of a route, nearest first.
#[derive(Default)]
pub(super) struct Joins {
    end: Option<Endpoint>,
    side: Side,
    /// The shortest way out, for a start inside a ban.
    exit: Option<Step>,
    joins: Vec<Join>,
    hops: Vec<Hop>,
}

impl Joins {
    /// Replaces the joins with those of the nodes in link range of `end`.
    pub fn gather(&mut self, tester: &mut MoveTester<'_>, end: Endpoint, side: Side) {
        (self.end, self.side) = (Some(end), side);
        self.joins.clear();
        self.hops.clear();
        self.exit = if side == Side::Start { exit_from_ban(tester, end.pose) } else { None };
        if let Some(node) = end.node.filter(|_| self.exit.is_none()) {
            self.joins.push(Join { node, distance: 0.0, min_cost: 0.0, status: Status::OnNode });
            return;
        }
        let (QueryFilter { graph, hull_id, links, moves, .. }, min_factor) =
            (tester.filter(), tester.costs.min_factor_near(end.pose.at));
        let in_range = graph.nodes.in_link_range(&graph.level, end, *hull_id, &links.poses, moves.contains(Move::Fly));
        self.joins.extend(in_range.filter_map(|Endpoint { node, pose }| {
            let by = end.pose.move_to(pose).filter(|&by| by == Move::Walk || moves.contains(by))?;
            // A drop may replace a climb or a swim, and is cheaper.
            let by = if moves.contains(Move::Drop) { Move::Drop } else { by };
            let distance = end.pose.at.distance(pose.at);
            let min_cost = distance * by.cost_factor() * min_factor;
            Some(Join { node: node?, distance, min_cost, status: Status::Untested })
        }));
        self.joins.sort_unstable_by_key(|join| u64::from(join.distance.to_bits()) << 32 | u64::from(join.node.0));
    }

    /// The end of the route that the joins belong to.
    pub fn end(&self) -> Endpoint {
        self.end.expect("joins are gathered before they are used")
    }

    pub fn len(&self) -> usize {
        self.joins.len()
    }

    pub fn node(&self, index: usize) -> NodeId {
        self.joins[index].node
    }

    /// A lower bound on the join's cost. `None` if the join has already failed.
    pub fn min_cost(&self, index: usize) -> Option<f32> {
        let join = &self.joins[index];
        (!matches!(join.status, Status::Refused)).then_some(join.min_cost)
    }

    /// Returns whether the level allows the join. Only the first call probes it.
    pub fn test(&mut self, tester: &mut MoveTester<'_>, budget: &mut WorkBudget, index: usize) -> Result<bool, Halt> {
        let (end, join) = (self.end().pose, &mut self.joins[index]);
        if let (Status::Untested, Some(pose)) = (join.status, tester.filter().links.poses[join.node.index()]) {
            let (from, to) = if self.side == Side::Start { (end, pose) } else { (pose, end) };
            let hop = connect_via_exit(tester, budget, from, self.exit.as_ref(), to)?;
            join.status = if hop.is_some() { Status::Clear(self.hops.len() as u32) } else { Status::Refused };
            self.hops.extend(hop);
        }
        Ok(!matches!(join.status, Status::Refused))
    }

    /// The join's cost. `None` if the level or a gate blocks it.
    pub fn cost(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        index: usize,
    ) -> Result<Option<f32>, Halt> {
        let is_clear = self.test(tester, budget, index)?;
        Ok(if is_clear { self.hop(index).map_or(Some(0.0), |hop| tester.filter().hop_cost(hop)) } else { None })
    }

    /// The move of a join that passed its test. `None` if the route's end is the node itself.
    pub fn hop(&self, index: usize) -> Option<&Hop> {
        if let Status::Clear(hop) = self.joins[index].status { Some(&self.hops[hop as usize]) } else { None }
    }
}
