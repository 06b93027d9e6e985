//! Lists the nodes at which a route may enter or leave the graph. Each join is probed only when the search needs it.

use super::budget::{Halt, WorkBudget};
use super::connect::{connect_via_exit, connect_without_jump, exit_from_ban, or_else_by};
use super::filter::QueryFilter;
use super::hop::{Hop, Step};
use super::tester::{MoveTester, ProbeMode};
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId};
use crate::runtime::probe::{Pose, Stance};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Side {
    #[default]
    Start,
    Goal,
}

#[derive(Clone, Copy)]
enum Status {
    Untested,
    /// The other moves have failed.
    NeedsJump,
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
    /// A lower bound on the factor that scales the cost of a join.
    min_factor: f32,
    joins: Vec<Join>,
    hops: Vec<Hop>,
    /// A buffer for `gather`.
    near: Vec<NodeId>,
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
        let (&QueryFilter { graph, hull_id, links, moves, .. }, level) =
            (tester.filter(), &tester.filter().graph.level);
        self.min_factor = tester.costs.min_factor_near(end.pose.at);
        // A drop may replace a walk that fails, or a climb or a swim, and is no dearer.
        let may_drop = moves.contains(Move::Drop);
        let has_sectors = !may_drop && self.exit.is_none() && tester.uses_floor_map(ProbeMode::OffGraph);
        let map = level.floor_map(hull_id).filter(|_| has_sectors && end.pose.stance == Stance::Standing);
        let may_join =
            |node: NodeId, pose: Pose| map.is_none_or(|map| map.may_join(node.index(), pose.at, end.pose.at));
        let radius = level.pair_radius(hull_id, moves.contains(Move::Fly));
        let needs_view = !moves.contains(Move::Jump) && level.decks.len() == 0;
        let keep = |node: NodeId| links.poses[node.index()].is_some_and(|pose| !needs_view || may_join(node, pose));
        graph.nodes.select(end.pose.at.truncate(), radius, &mut self.near, keep);
        for (node, pose) in self.near.iter().filter_map(|&node| Some((node, links.poses[node.index()]?))) {
            let is_hidden = !needs_view && !may_join(node, pose) && !level.is_near_deck(hull_id, end.pose, pose);
            let by = if is_hidden { Some(Move::Jump) } else { end.pose.move_to(pose) };
            if let Some(by) = by.filter(|&by| by == Move::Walk || moves.contains(by))
                && graph.nodes.is_in_link_range(level, end, Endpoint { node: Some(node), pose })
            {
                let distance = end.pose.at.distance(pose.at);
                let min_cost = distance * if may_drop { Move::Drop } else { by }.cost_factor() * self.min_factor;
                self.joins.push(Join { node, distance, min_cost, status: Status::Untested });
            }
        }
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

    pub fn are_all_refused(&self) -> bool {
        self.joins.iter().all(|join| matches!(join.status, Status::Refused))
    }

    /// Returns whether the level allows the join. Only the first call probes it.
    pub fn test(&mut self, tester: &mut MoveTester<'_>, budget: &mut WorkBudget, index: usize) -> Result<bool, Halt> {
        while self.raise_bound(tester, budget, index)? {}
        Ok(!matches!(self.joins[index].status, Status::Refused))
    }

    /// Tests the join's cheaper moves. Returns true if only a jump is left to try, so that `min_cost` has risen.
    pub fn raise_bound(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        index: usize,
    ) -> Result<bool, Halt> {
        let (end, join) = (self.end().pose, &mut self.joins[index]);
        let Some(pose) = tester.filter().links.poses[join.node.index()] else { return Ok(false) };
        let (from, to) = if self.side == Side::Start { (end, pose) } else { (pose, end) };
        let hop = match join.status {
            Status::Untested if self.exit.is_some() => connect_via_exit(tester, budget, from, self.exit.as_ref(), to)?,
            Status::Untested => match connect_without_jump(tester, budget, from, to)? {
                (None, true) => {
                    join.min_cost = join.distance * Move::Jump.cost_factor() * self.min_factor;
                    join.status = Status::NeedsJump;
                    return Ok(true);
                }
                (blocked, true) => or_else_by(tester, budget, Move::Jump, [from, to], blocked)?,
                (hop, false) => hop,
            },
            Status::NeedsJump => or_else_by(tester, budget, Move::Jump, [from, to], None)?,
            _ => return Ok(false),
        };
        join.status = if hop.is_some() { Status::Clear(self.hops.len() as u32) } else { Status::Refused };
        self.hops.extend(hop);
        Ok(false)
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
