//! Joins islands and shortens detours, by adding a chain of nodes between adjacent nodes that lack a good route.

use super::chain::ChainPoint;
use super::planner::Planner;
use crate::authoring::audit::space::{Adjoining, length_of};

/// How long a route may be: `times` the shortest length, plus `strides` times the space's unit.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub times: f32,
    pub strides: f32,
}

impl Slack {
    pub fn allows(self, length: f32, stride: f32) -> f32 {
        length * self.times + self.strides * stride
    }
}

/// For a pair of existing nodes. It is a little stricter than `coverage`, so that every reported detour is fixed.
const LOOSE: Slack = Slack { times: 1.4, strides: 3.0 };
/// For a pair that includes a new node.
const TIGHT: Slack = Slack { times: 1.1, strides: 1.0 };

impl Planner<'_> {
    pub fn bridge(&mut self) {
        for pair in self.space.adjoining(&self.draft.at_home()) {
            for site in self.chain_for(&pair).into_iter().flatten().filter_map(|stone| stone.site) {
                self.add(site);
            }
        }
    }

    /// Returns `None` if the pair needs no chain, or if no chain would help.
    fn chain_for(&self, pair: &Adjoining) -> Option<Vec<ChainPoint>> {
        let (space, [from, to]) = (self.space, pair.nodes.map(|node| self.draft.pose(node)));
        let is_served = |slack: Slack, length: f32| self.draft.serves(pair.nodes, slack.allows(length, space.stride));
        let is_new = space.floor.is_some() && pair.nodes.iter().any(|node| self.added.contains_key(node));
        if is_served(if is_new { TIGHT } else { LOOSE }, from.at.distance(to.at)) {
            return None;
        }
        // If only link range keeps them from linking, smoothing will straighten the route.
        let slack = if is_new && !space.mover.joins(from, to) { TIGHT } else { LOOSE };

        let mut chain = None;
        if let Some(surface) = &space.floor {
            let way = surface.way(surface.locate(from.at)?, surface.locate(to.at)?)?;
            if is_served(slack, length_of(way.iter().map(|&bend| surface.position(bend)))) {
                return None;
            }
            chain = self.comely_chain(surface, pair, &way);
        }
        let chain = chain.or_else(|| self.taut_chain(pair))?;
        (!is_served(slack, length_of(chain.iter().map(|stone| stone.pose.at)))).then_some(chain)
    }
}
