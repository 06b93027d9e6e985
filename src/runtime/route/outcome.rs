//! What a game gets back.

use super::trip::{Probing, Step, Trip};
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, Gates, Labels, NodeId, Refusal};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;

/// How a request for a route ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The route reaches the goal.
    Arrived(Route),
    /// The route ends at the reachable node nearest the goal.
    Partial(Route),
    /// There is no route. [`Router::diagnose`](super::Router::diagnose) says why.
    Unreachable,
    /// The hull cannot be at the start.
    BadStart(Refusal),
    /// The hull cannot be at the goal.
    BadGoal(Refusal),
    /// The budget ran out before the search ended.
    OverBudget,
}

impl Outcome {
    /// The route, whole or partial.
    pub fn route(&self) -> Option<&Route> {
        match self {
            Outcome::Arrived(route) | Outcome::Partial(route) => Some(route),
            _ => None,
        }
    }

    /// The name used in JSON.
    pub fn status(&self) -> &'static str {
        match self {
            Outcome::Arrived(_) => "arrived",
            Outcome::Partial(_) => "partial",
            Outcome::Unreachable => "unreachable",
            Outcome::BadStart(_) => "bad_start",
            Outcome::BadGoal(_) => "bad_goal",
            Outcome::OverBudget => "over_budget",
        }
    }
}

/// Legs, each starting where the last one ends. A route from a node to itself has none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// In order of travel.
    pub legs: Vec<Leg>,
    /// The sum of the distances between the legs' ends.
    pub length: f32,
    /// The sum of the legs' costs.
    pub cost: f32,
}

/// One move of a route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// How to travel it.
    pub by: Move,
    /// Where it starts.
    pub from: [f32; 3],
    /// Where it ends.
    pub to: [f32; 3],
    /// The node at its end, if there is one.
    pub node: Option<NodeId>,
    /// The gates that it passes, open or not.
    pub gates: Vec<GateId>,
    /// Its cost, with that of any closed doors.
    pub cost: f32,
    /// For a proved jump, how far above `from` the clear parabola peaks.
    pub apex: Option<f32>,
    /// What the mapper wrote on a forced link.
    pub action: Option<String>,
    /// The tags and data of a forced link.
    pub labels: Labels,
    pub(crate) from_node: Option<NodeId>,
    pub(crate) away: Gates,
    pub(crate) poses: [Pose; 2],
    pub(crate) is_link: bool,
    /// Whether the mapper forced or switched it, so that it must be travelled from end to end.
    pub(crate) is_bound: bool,
}

impl Leg {
    /// The distance between its ends.
    pub fn length(&self) -> f32 {
        glam::Vec3::from(self.from).distance(self.to.into())
    }

    pub(crate) fn probing(&self) -> Probing {
        if self.is_link { Probing::Link } else { Probing::OffGraph }
    }
}

/// What one moveprobe found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// Why the move fails; `None` if it is clear.
    pub refusal: Option<Refusal>,
    /// The gates that a clear move passes.
    pub gates: Vec<GateId>,
    /// Where the feet went, until the level stopped them.
    pub trace: Vec<[f32; 3]>,
}

impl Route {
    pub(crate) fn new(trip: &mut Trip<'_>, start: Endpoint, steps: &[Step]) -> Route {
        let mut route = Route { legs: std::mem::take(&mut trip.scratch.spare.legs), length: 0.0, cost: 0.0 };
        route.legs.reserve_exact(steps.len());
        let Endpoint { pose: mut from, node: mut from_node } = start;
        // A door is paid for once between two nodes, however many legs it spans.
        let mut paid = Gates::new();
        for Step { to, hop } in steps {
            if from_node.is_some() {
                paid.clear();
            }
            let known = paid.len();
            let new: Gates = hop.gates.iter().copied().filter(|gate| !paid.contains(gate)).collect();
            paid.extend(new);
            let (attributes, cost) = (
                hop.link.map(|edge| trip.hull_links.attributes(&edge)),
                hop.cost + trip.gate_costs(&paid[known..], &[]).unwrap_or(0.0),
            );
            route.length += from.at.distance(to.pose.at);
            route.cost += cost;
            route.legs.push(Leg {
                by: hop.by,
                from: trip.graph.to_map_axes(from.at),
                to: trip.graph.to_map_axes(to.pose.at),
                node: to.node,
                gates: hop.gates.to_vec(),
                cost,
                apex: hop.apex,
                action: attributes.and_then(|attributes| attributes.action.as_deref()).map(str::to_owned),
                labels: attributes.map(|attributes| attributes.labels.clone()).unwrap_or_default(),
                from_node,
                away: hop.away.clone(),
                poses: [from, to.pose],
                is_link: hop.link.is_some(),
                is_bound: attributes.is_some_and(|attributes| attributes.is_overridden),
            });
            (from, from_node) = (to.pose, to.node);
        }
        route
    }
}
