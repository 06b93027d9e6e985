//! Joins islands and shortens detours, by adding a chain of nodes between adjacent nodes that lack a good route.

use super::chain::ChainPoint;
use super::planner::Planner;
use crate::authoring::audit::space::{AdjacentPair, length_of};
use crate::authoring::navmesh::Progress;

/// How long a route may be: `times` the shortest length, plus `units` times the space's unit.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub times: f32,
    pub units: f32,
}

impl Slack {
    pub fn allows(self, length: f32, unit: f32) -> f32 {
        length * self.times + self.units * unit
    }
}

/// For a pair of existing nodes. It is a little stricter than `coverage`, so that every reported detour is fixed.
const LOOSE: Slack = Slack { times: 1.4, units: 3.0 };
/// For a pair that includes a new node.
const TIGHT: Slack = Slack { times: 1.1, units: 1.0 };

impl Planner<'_> {
    pub fn bridge(&mut self, progress: Progress<'_>) {
        let pairs = self.space.adjacent_pairs(&self.draft.suitable_nodes());
        for (done, pair) in pairs.iter().enumerate() {
            progress.report(done, pairs.len());
            for site in self.chain_for(pair).into_iter().flatten().filter_map(|point| point.site) {
                self.add(site);
            }
        }
    }

    /// Returns `None` if the pair needs no chain, or if no chain would help.
    fn chain_for(&self, pair: &AdjacentPair) -> Option<Vec<ChainPoint>> {
        let (space, [from, to]) = (self.space, pair.nodes.map(|node| self.draft.pose(node)));
        let is_served = |slack: Slack, length: f32| self.draft.serves(pair.nodes, slack.allows(length, space.unit));
        let is_new = space.floor.is_some() && pair.nodes.iter().any(|node| self.added.contains_key(node));
        if is_served(if is_new { TIGHT } else { LOOSE }, from.at.distance(to.at)) {
            return None;
        }
        // If only link range keeps them from linking, smoothing will straighten the route.
        let slack = if is_new && !space.mover.joins(from, to) { TIGHT } else { LOOSE };

        let mut chain = None;
        if let Some(surface) = &space.floor {
            let path = surface.path_between(surface.locate(from.at)?, surface.locate(to.at)?)?;
            if is_served(slack, length_of(path.iter().map(|&bend| surface.position(bend)))) {
                return None;
            }
            chain = self.natural_chain(surface, pair, &path);
        }
        let chain = chain.or_else(|| self.fallback_chain(pair))?;
        (!is_served(slack, length_of(chain.iter().map(|point| point.pose.at)))).then_some(chain)
    }
}
