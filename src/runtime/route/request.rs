//! The requests that a router answers: places, travellers, costs and errors.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::geometry::{MAX_COORDINATE, Move, Moves};
use crate::runtime::graph::{Graph, NodeId, UnknownName};
use crate::runtime::level::HullId;

/// One end of a route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// A point in the map's frame. It is settled, and joins the graph by moveprobe.
    Position([f32; 3]),
    /// A node. The route starts or ends on the graph there.
    Node(NodeId),
    /// A node, by name.
    Name(String),
}

impl Place {
    /// The node that it names; `None` for a position.
    pub fn node(&self, graph: &Graph) -> Result<Option<NodeId>, RequestError> {
        match self {
            Place::Position(_) => Ok(None),
            Place::Name(name) => Ok(Some(graph.node_named(name)?)),
            Place::Node(node) if node.index() < graph.nodes().len() => Ok(Some(*node)),
            Place::Node(node) => Err(RequestError::UnknownNode(*node)),
        }
    }

    /// The position itself, or where the mapper put the node.
    pub fn position(&self, graph: &Graph) -> Result<[f32; 3], RequestError> {
        match self {
            Place::Position(at) => RequestError::check_position(*at),
            _ => Ok(self.node(graph)?.map(|node| graph.nodes[node].at).unwrap_or_default()),
        }
    }
}

impl From<[f32; 3]> for Place {
    fn from(at: [f32; 3]) -> Place {
        Place::Position(at)
    }
}

impl From<NodeId> for Place {
    fn from(node: NodeId) -> Place {
        Place::Node(node)
    }
}

impl From<&str> for Place {
    fn from(name: &str) -> Place {
        Place::Name(name.to_owned())
    }
}

/// Who is travelling. The default is the first hull, with its usual moves and no keys.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Traveller {
    /// Its hull.
    pub hull: HullId,
    /// The moves that it may use. `None` means all of its hull's, except that a hull that walks does not fly.
    pub moves: Option<Moves>,
    /// The keys that it carries, for locked gates.
    pub keys: Vec<String>,
    /// The phases that it sees over the common state. A later phase overrides an earlier one.
    pub phases: Vec<String>,
    /// What stops it.
    pub collision: Collision,
    /// Its own cost factors.
    pub costs: Costs,
}

/// What stops a traveller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Collision {
    /// The level and the blockers.
    #[default]
    Combined,
    /// The level alone.
    Builtin,
    /// The blockers. Off the graph it passes through the level's walls and ceilings, but still needs floors.
    Custom,
}

/// One traveller's factors on costs. Each is more than 0, and infinity is a ban.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// The factor for each move.
    pub moves: BTreeMap<Move, f32>,
    /// The factor for each tag of areas, roads, forced links and dangers.
    pub tags: BTreeMap<String, f32>,
    /// The tags of the dangers that the traveller avoids. `None` means all.
    pub fears: Option<Vec<String>>,
    /// Tags, such as `harm` or `lava`. The traveller may enter an excluded area that has one of these tags, or a tag
    /// that its hull allows.
    pub allow: Vec<String>,
    /// A diagnosis sets this to test whether a ban is why a request has no route.
    pub(crate) ignores_banned_areas: bool,
}

impl Costs {
    pub(crate) fn check(&self) -> Result<(), RequestError> {
        let bad = self.moves.values().chain(self.tags.values()).find(|factor| **factor <= 0.0 || factor.is_nan());
        bad.map_or(Ok(()), |&factor| Err(RequestError::BadFactor(factor)))
    }
}

impl Traveller {
    /// A traveller of that hull, with its usual moves and no keys.
    pub fn new(hull: HullId) -> Traveller {
        Traveller { hull, ..Traveller::default() }
    }

    /// Limits it to these moves.
    pub fn moves(self, moves: impl Into<Moves>) -> Traveller {
        Traveller { moves: Some(moves.into()), ..self }
    }

    /// Puts it in these phases.
    pub fn phases(self, phases: impl IntoIterator<Item = impl Into<String>>) -> Traveller {
        Traveller { phases: phases.into_iter().map(Into::into).collect(), ..self }
    }

    /// Lets it into the excluded areas that have one of these tags.
    pub fn allow(mut self, tags: impl IntoIterator<Item = impl Into<String>>) -> Traveller {
        self.costs.allow = tags.into_iter().map(Into::into).collect();
        self
    }

    /// Gives it these keys.
    pub fn keys(self, keys: impl IntoIterator<Item = impl Into<String>>) -> Traveller {
        Traveller { keys: keys.into_iter().map(Into::into).collect(), ..self }
    }
}

impl From<HullId> for Traveller {
    fn from(hull: HullId) -> Traveller {
        Traveller::new(hull)
    }
}

/// A request for a route.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// The start.
    pub from: Place,
    /// The goal.
    pub to: Place,
    /// Who is travelling.
    pub traveller: Traveller,
    /// Whether to remove the waypoints that the hull can go straight past.
    pub smooth: bool,
    /// Whether the route bends at corners rather than at nodes. It includes smoothing, whatever `smooth` is.
    pub taut: bool,
    /// Whether to go to the reachable node nearest the goal when the goal cannot be reached.
    pub partial: bool,
    /// The most node expansions plus probes to spend.
    pub budget: Option<u64>,
    /// The share by which the route may cost more than the cheapest. A small slack makes a long search far shorter.
    pub slack: f32,
}

impl Request {
    /// A smoothed, whole route for the default [`Traveller`], with no budget.
    pub fn new(from: impl Into<Place>, to: impl Into<Place>) -> Request {
        let traveller = Traveller::default();
        Request {
            from: from.into(),
            to: to.into(),
            traveller,
            smooth: true,
            taut: false,
            partial: false,
            budget: None,
            slack: 0.0,
        }
    }

    /// Sets who is travelling: a [`Traveller`], or just a [`HullId`].
    pub fn by(self, traveller: impl Into<Traveller>) -> Request {
        Request { traveller: traveller.into(), ..self }
    }

    /// Sets whether the route is smoothed.
    pub fn smooth(self, smooth: bool) -> Request {
        Request { smooth, ..self }
    }

    /// Sets whether the route is taut.
    pub fn taut(self, taut: bool) -> Request {
        Request { taut, ..self }
    }

    /// Sets whether a partial route is acceptable.
    pub fn partial(self, partial: bool) -> Request {
        Request { partial, ..self }
    }

    /// Sets the slack, such as 0.01 for a route within 1% of the cheapest.
    pub fn slack(self, slack: f32) -> Request {
        Request { slack, ..self }
    }

    /// Sets the budget. If it runs out while smoothing, the route arrives less smooth or less taut.
    pub fn budget(self, budget: u64) -> Request {
        Request { budget: Some(budget), ..self }
    }
}

/// A request that is not valid for the graph.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// It names something that the graph does not have.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// Its node id is out of range.
    #[error("no node has the id {}", .0.0)]
    UnknownNode(NodeId),
    /// Its hull id is out of range.
    #[error("no hull has the id {}", .0.0)]
    UnknownHull(HullId),
    /// A coordinate is not a number, or is too large.
    #[error("the position {0:?} is not within {MAX_COORDINATE} of the origin")]
    BadPosition([f32; 3]),
    /// One of its cost factors is not more than 0.
    #[error("a cost factor must be more than 0, and one is {0}")]
    BadFactor(f32),
    /// A time, a speed, a distance, a price or a slack is negative or not finite.
    #[error("a time, a speed, a distance, a price or a slack must be finite and 0 or more, and one is {0}")]
    BadAmount(f32),
    /// An acceleration, a braking or a turn rate is not more than 0, or is not finite.
    #[error("an acceleration, a braking or a turn rate must be finite and more than 0, and one is {0}")]
    BadRate(f32),
    /// It names a body that has been removed, or is another world's.
    #[error("there is no such body")]
    UnknownBody,
    /// A radius is more than the question allows.
    #[error("the radius {radius} is more than the limit for this hull, {limit}")]
    RadiusTooLarge {
        /// The radius that was given.
        radius: f32,
        /// The largest that is allowed.
        limit: f32,
    },
    /// It asks to probe a move that only forced links have.
    #[error("a {0} cannot be probed: only a forced link has that move")]
    NotProbed(Move),
}

impl RequestError {
    pub(crate) fn check_amount(amount: f32) -> Result<(), RequestError> {
        if (0.0..f32::INFINITY).contains(&amount) { Ok(()) } else { Err(RequestError::BadAmount(amount)) }
    }

    pub(crate) fn check_position(at: [f32; 3]) -> Result<[f32; 3], RequestError> {
        if at.iter().all(|axis| axis.abs() <= MAX_COORDINATE) { Ok(at) } else { Err(RequestError::BadPosition(at)) }
    }
}
