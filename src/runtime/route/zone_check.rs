//! Uses zones to reject an impossible request before the search starts.

use super::budget::{Halt, WorkBudget};
use super::generation_array::GenerationArray;
use super::joins::Joins;
use super::tester::MoveTester;

/// Up to this many nodes, the check probes no joins, because that would cost more than the search.
const SMALL_GRAPH: usize = 512;

#[derive(Default)]
pub(super) struct ZoneCheck {
    reached: GenerationArray<()>,
    /// Zones that hold a node in range of the goal.
    goal_zones: GenerationArray<()>,
    pending: Vec<usize>,
}

impl ZoneCheck {
    /// Returns false only if there is no route. In a large graph the result is exact, if the traveller may use the
    /// move that the zones are built from.
    pub fn may_connect(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        starts: &mut Joins,
        goals: &mut Joins,
    ) -> Result<bool, Halt> {
        let (zones, is_small) = (tester.filter().indexed().zones(), tester.filter().links.poses.len() <= SMALL_GRAPH);
        if goals.len() == 0 {
            return Ok(false);
        }
        // A way round a blocker may also miss a shut gate on the same link. A large graph is not searched for that.
        if is_small && tester.filter().heeds_blockers {
            return Ok(true);
        }
        self.reached.reset(zones.count());
        self.goal_zones.reset(zones.count());
        self.pending.clear();
        for goal in 0..goals.len() {
            self.goal_zones.set(zones.of(goals.node(goal)), ());
        }
        for start in 0..starts.len() {
            let first = zones.of(starts.node(start));
            if self.reached.get(first).is_some() || !is_small && starts.cost(tester, budget, start)?.is_none() {
                continue;
            }
            self.enter(first);
            while let Some(zone) = self.pending.pop() {
                if self.goal_zones.get(zone).is_some() {
                    for goal in 0..goals.len() {
                        if zones.of(goals.node(goal)) == zone
                            && (is_small || goals.cost(tester, budget, goal)?.is_some())
                        {
                            return Ok(true);
                        }
                    }
                }
                for exit in zones.exits(zone).iter().filter(|exit| tester.filter().link_cost(exit).is_some()) {
                    self.enter(zones.of(exit.to));
                }
            }
        }
        Ok(false)
    }

    fn enter(&mut self, zone: usize) {
        if self.reached.get(zone).is_none() {
            self.reached.set(zone, ());
            self.pending.push(zone);
        }
    }
}
