//! The results that a router returns: outcomes, routes, legs and probes.

use super::cost::Motion;
use super::filter::QueryFilter;
use super::hop::{BufferPool, Step};
use super::span::Span;
use super::tester::ProbeMode;
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, Gates, Labels, NodeId, Refusal};
use crate::runtime::level::{EntityId, GateId};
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

    /// The route, if it reaches the goal.
    pub(crate) fn arrived(self) -> Option<Route> {
        if let Outcome::Arrived(route) = self { Some(route) } else { None }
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
    /// Its cost, including the cost of any shut doors.
    pub cost: f32,
    /// For a probed jump or a launch, the height of its parabola's peak above `from`. A launch without one is straight.
    pub apex: Option<f32>,
    /// The teleporter, jump pad, lift or ladder that it uses.
    pub entity: Option<EntityId>,
    /// The action that the mapper gave a forced link.
    pub action: Option<String>,
    /// The tags and data of a forced link.
    pub labels: Labels,
    pub(crate) from_node: Option<NodeId>,
    /// The platforms that must be shut.
    pub(crate) away: Gates,
    pub(crate) poses: [Pose; 2],
    pub(super) is_link: bool,
    /// Whether it is forced, switched or made for an entity, so that it must be travelled from end to end.
    pub(crate) is_overridden: bool,
    pub(crate) span: Option<Span>,
}

impl Leg {
    /// The distance between its ends.
    pub fn length(&self) -> f32 {
        glam::Vec3::from(self.from).distance(self.to.into())
    }

    pub(crate) fn motion(&self) -> Motion<'static> {
        Motion {
            apex: self.apex,
            ignores_triggers: self.is_overridden,
            ..Motion::new(self.by, self.poses[0], self.poses[1])
        }
    }

    pub(crate) fn probe_mode(&self) -> ProbeMode {
        match self.span {
            _ if !self.is_link => ProbeMode::OffGraph,
            Some(Span { is_added: true, .. }) => ProbeMode::Shortcut,
            _ => ProbeMode::Link,
        }
    }
}

/// Lets serde store legs inside a follower's state, without making their fields a public format.
pub(crate) mod stored_legs {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{EntityId, GateId, Gates, Labels, Leg, Move, NodeId, Pose, Span};

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Leg")]
    struct Fields {
        by: Move,
        from: [f32; 3],
        to: [f32; 3],
        node: Option<NodeId>,
        gates: Vec<GateId>,
        cost: f32,
        apex: Option<f32>,
        entity: Option<EntityId>,
        action: Option<String>,
        labels: Labels,
        from_node: Option<NodeId>,
        away: Gates,
        poses: [Pose; 2],
        is_link: bool,
        is_overridden: bool,
        span: Option<Span>,
    }

    #[derive(Serialize, Deserialize)]
    struct Stored(#[serde(with = "Fields")] Leg);

    pub fn serialize<S: Serializer>(legs: &[Leg], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(legs.iter().cloned().map(Stored))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<Leg>, D::Error> {
        Ok(Vec::<Stored>::deserialize(input)?.into_iter().map(|stored| stored.0).collect())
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
    /// The start, and then the end of each leg. A route with no legs has no points.
    pub fn points(&self) -> impl Iterator<Item = [f32; 3]> {
        self.legs.first().map(|first| first.from).into_iter().chain(self.legs.iter().map(|leg| leg.to))
    }

    pub(super) fn new(filter: &QueryFilter<'_>, pool: &mut BufferPool, start: Endpoint, steps: &[Step]) -> Route {
        let mut route = Route { legs: std::mem::take(&mut pool.legs), length: 0.0, cost: 0.0 };
        route.legs.reserve_exact(steps.len());
        let Endpoint { pose: mut from, node: mut from_node } = start;
        // A door is paid for once between two nodes, however many legs it spans.
        let mut paid = Gates::new();
        let mut last_node = None;
        for (index, Step { to, hop }) in steps.iter().enumerate() {
            if let Some(node) = from_node {
                paid.clear();
                last_node = Some(node);
            }
            let unpaid: Gates = hop.gates.iter().copied().filter(|gate| !paid.contains(gate)).collect();
            let cost = hop.cost + filter.gate_costs(&unpaid, &[]).unwrap_or(0.0);
            paid.extend(unpaid);
            let attributes = hop.link.map(|edge| filter.links.attributes(&edge));
            route.length += from.at.distance(to.pose.at);
            route.cost += cost;
            route.legs.push(Leg {
                by: hop.by,
                from: filter.graph.to_map_axes(from.at),
                to: filter.graph.to_map_axes(to.pose.at),
                node: to.node,
                gates: hop.gates.to_vec(),
                cost,
                apex: hop.apex,
                entity: hop.entity.or_else(|| filter.graph.ladder_of(hop.by, [from_node, to.node])),
                action: attributes.and_then(|attributes| attributes.action.as_deref()).map(str::to_owned),
                labels: attributes.map(|attributes| attributes.labels.clone()).unwrap_or_default(),
                from_node,
                away: hop.away.clone(),
                poses: [from, to.pose],
                is_link: hop.link.is_some(),
                is_overridden: attributes.is_some_and(|attributes| attributes.is_overridden),
                span: Span::of(filter, last_node, &steps[index..]),
            });
            (from, from_node) = (to.pose, to.node);
        }
        route
    }
}
