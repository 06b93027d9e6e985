//! Asks the router for one follower's routes, and counts the work.

use glam::Vec3;

use crate::runtime::follow::ground::{Agent, Ground};
use crate::runtime::follow::line::Point;
use crate::runtime::graph::NodeId;
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, Outcome, Place, Request, RequestError, Router};
use crate::runtime::world::World;

/// The work that a search is charged beyond its expansions and probes, for placing its ends and starting on it.
const WORK_PER_SEARCH: u64 = 20;

pub(crate) struct Routing<'a> {
    pub world: &'a World,
    pub router: &'a mut Router,
    pub agent: Agent<'a>,
    /// It is 0 until a search is made.
    pub work: u64,
    /// If the follower is on a forced link with no floor, the legs to that link's ends.
    pub ways_off: Vec<Leg>,
}

impl Routing<'_> {
    pub fn ground(&mut self) -> Result<Ground<'_>, RequestError> {
        Ground::new(self.world, self.router, self.agent)
    }

    pub fn place(&self, at: Vec3) -> Place {
        Place::Position(self.world.graph().to_map_axes(at))
    }

    /// The node at which the hull has exactly this pose.
    pub fn node_at(&self, pose: Pose) -> Option<NodeId> {
        let (graph, hull) = (self.world.graph(), self.agent.traveller.hull);
        let is_here = |node: &NodeId| graph.pose(*node, hull).is_some_and(|own| own.at == pose.at);
        graph.nodes.within(pose.at.truncate(), graph.level.hull(hull).width).filter(is_here).min()
    }

    pub fn search(&mut self, from: Place, to: Place, partial: bool) -> Result<Outcome, RequestError> {
        let request = Request::new(from, to).by(self.agent.traveller.clone()).taut(self.agent.taut).partial(partial);
        let outcome = self.router.route(self.world, &request)?;
        self.work += WORK_PER_SEARCH + self.router.work();
        Ok(outcome)
    }

    pub fn route(&mut self, from: Place, to: Place) -> Result<Option<Vec<Leg>>, RequestError> {
        Ok(self.search(from, to, false)?.arrived().map(|route| route.legs))
    }

    pub fn route_straight(&mut self, from: Pose, to: &Place) -> Result<Option<Vec<Leg>>, RequestError> {
        self.work += WORK_PER_SEARCH;
        let route = self.router.route_straight(self.world, self.agent.traveller, &self.place(from.at), to)?;
        Ok(route.map(|route| route.legs))
    }

    /// A route from a follower's pose. If it has gone out of sight of the nodes, the route starts at a point of its
    /// `way_back`. Also returns the number of points up to that one.
    pub fn route_from(
        &mut self,
        pose: Pose,
        way_back: &[Point],
        to: &Place,
    ) -> Result<Option<(usize, Vec<Leg>)>, RequestError> {
        if !self.ways_off.is_empty() {
            return Ok(self.route_off_link(to)?.map(|legs| (0, legs)));
        }
        if let Some(legs) = self.route(self.place(pose.at), to.clone())? {
            return Ok(Some((0, legs)));
        }
        // At a node that only forced links reach, such as a lift's, a position could not join the graph.
        if let Some(node) = self.node_at(pose) {
            return Ok(self.route(node.into(), to.clone())?.map(|legs| (0, legs)));
        }
        // A blocker or a shut gate may have cut that way since.
        let (mut ground, mut from) = (self.ground()?, pose);
        let clear = way_back.iter().take_while(|to| ground.is_clear(std::mem::replace(&mut from, to.pose), to.pose));
        let clear = clear.count();
        drop(ground);
        for count in clear.saturating_sub(1).max(1)..=clear {
            if let Some(legs) = self.route(self.place(way_back[count - 1].pose.at), to.clone())? {
                return Ok(Some((count, legs)));
            }
        }
        Ok(None)
    }

    /// The cheapest route by way of either end of the link that the follower is on.
    fn route_off_link(&mut self, to: &Place) -> Result<Option<Vec<Leg>>, RequestError> {
        let mut routes = Vec::new();
        for first in self.ways_off.clone() {
            if let Some(node) = first.node
                && self.ground()?.tester.can_travel(std::slice::from_ref(&first))
            {
                routes.extend(self.route(node.into(), to.clone())?.map(|rest| [vec![first], rest].concat()));
            }
        }
        Ok(routes.into_iter().min_by_key(|legs| legs.iter().map(|leg| leg.cost).sum::<f32>().to_bits()))
    }
}
