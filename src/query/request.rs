//! The requests, as JSON spells them.

use serde::Deserialize;

use super::Fault;
use crate::geometry::Move;
use crate::graph::{Graph, NodeId};
use crate::route::{Place, Request, RequestError, Traveller};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields, expecting = "an object with an `op`")]
pub(super) enum Op {
    Route(RouteOp),
    Reachable(RouteOp),
    Probe {
        from: JsonPlace,
        to: JsonPlace,
        hull: Option<String>,
        #[serde(default, rename = "move")]
        by: JsonMove,
        #[serde(default)]
        keys: Vec<String>,
    },
    Nearest {
        from: JsonPlace,
        hull: Option<String>,
        moves: Option<Vec<JsonMove>>,
        #[serde(default)]
        keys: Vec<String>,
    },
    Settle {
        at: JsonPlace,
        hull: Option<String>,
        moves: Option<Vec<JsonMove>>,
        #[serde(default)]
        keys: Vec<String>,
    },
    Sight {
        from: JsonPlace,
        to: JsonPlace,
    },
    Set {
        gate: String,
        open: Option<bool>,
        locked: Option<bool>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RouteOp {
    from: JsonPlace,
    to: JsonPlace,
    hull: Option<String>,
    moves: Option<Vec<JsonMove>>,
    #[serde(default)]
    keys: Vec<String>,
    smooth: Option<bool>,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    pub explain: bool,
    budget: Option<u64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a place must be a position [x, y, z], a node's name or a node's id")]
pub(super) enum JsonPlace {
    Position([f32; 3]),
    Id(u32),
    Name(String),
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct JsonMove(pub Move);

impl TryFrom<String> for JsonMove {
    type Error = String;

    fn try_from(name: String) -> Result<JsonMove, String> {
        name.parse().map(JsonMove)
    }
}

pub(super) fn parse(line: &[u8]) -> Result<Op, Fault> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    serde_json::from_slice(line)
        .map_err(|error| Fault::new(if error.is_data() { "bad-request" } else { "syntax" }, error))
}

pub(super) fn traveller(
    graph: &Graph,
    hull: Option<&str>,
    moves: Option<&[JsonMove]>,
    keys: Vec<String>,
) -> Result<Traveller, Fault> {
    let hull = hull.map(|name| graph.hull_named(name)).transpose()?.unwrap_or_default();
    Ok(Traveller { hull, moves: moves.map(|moves| moves.iter().map(|by| by.0).collect()), keys })
}

impl RouteOp {
    pub fn request(&self, graph: &Graph) -> Result<Request, Fault> {
        Ok(Request {
            from: self.from.place(),
            to: self.to.place(),
            traveller: traveller(graph, self.hull.as_deref(), self.moves.as_deref(), self.keys.clone())?,
            smooth: self.smooth.unwrap_or(true),
            partial: self.partial,
            budget: self.budget,
        })
    }
}

impl JsonPlace {
    pub fn place(&self) -> Place {
        match self {
            JsonPlace::Position(at) => Place::Position(*at),
            JsonPlace::Id(id) => Place::Node(NodeId(*id)),
            JsonPlace::Name(name) => Place::Name(name.clone()),
        }
    }

    pub fn position(&self, graph: &Graph) -> Result<[f32; 3], RequestError> {
        self.place().position(graph)
    }
}
