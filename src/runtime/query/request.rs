//! Parses the fields that many requests share: the op, the level, the phases, the traveller and places.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde_json::{Map, Value};

use super::Fault;
use crate::base::geometry::Move;
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::route::{Costs, Place, RequestError, Traveller};

/// A request's fields. The shared fields are removed first, and the rest must belong to the op.
pub(super) struct Fields(Map<String, Value>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a place must be a position [x, y, z], a node's name or a node's id")]
pub(super) enum JsonPlace {
    Position([f32; 3]),
    Id(u32),
    Name(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct JsonMove(pub Move);

impl TryFrom<String> for JsonMove {
    type Error = String;

    fn try_from(name: String) -> Result<JsonMove, String> {
        name.parse().map(JsonMove)
    }
}

impl Fields {
    pub fn parse(line: &[u8]) -> Result<Fields, Fault> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let mut request = serde_json::from_slice(line).map_err(|error| Fault::new("syntax", error))?;
        crate::base::whole::in_json(&mut request);
        match request {
            Value::Object(fields) if fields.get("op").is_some_and(Value::is_string) => Ok(Fields(fields)),
            _ => Err(Fault::new("bad-request", "a request is an object with an `op`")),
        }
    }

    pub fn op(&self) -> &str {
        self.0["op"].as_str().unwrap_or_default()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn take<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<T>, Fault> {
        Option::deserialize(&self.0.remove(field).unwrap_or_default())
            .map_err(|error| Fault::new("bad-request", format!("`{field}`: {error}")))
    }

    pub fn phases(&mut self) -> Result<Vec<String>, Fault> {
        match self.0.get("phase") {
            Some(Value::Array(_)) => Ok(self.take("phase")?.unwrap_or_default()),
            _ => Ok(Vec::from_iter(self.take::<String>("phase")?)),
        }
    }

    pub fn traveller(&mut self, graph: &Graph, phases: Vec<String>) -> Result<Traveller, Fault> {
        let by_move: BTreeMap<JsonMove, f32> = self.take("move_costs")?.unwrap_or_default();
        let mut tags: BTreeMap<String, f32> = self.take("tag_costs")?.unwrap_or_default();
        tags.extend(self.take::<Vec<String>>("avoid")?.into_iter().flatten().map(|tag| (tag, f32::INFINITY)));
        Ok(Traveller {
            hull: self.take::<String>("hull")?.map(|name| graph.hull_named(&name)).transpose()?.unwrap_or_default(),
            moves: self.take::<Vec<JsonMove>>("moves")?.map(|moves| moves.iter().map(|by| by.0).collect()),
            keys: self.take("keys")?.unwrap_or_default(),
            collision: self.take("collision")?.unwrap_or_default(),
            costs: Costs {
                moves: by_move.into_iter().map(|(by, factor)| (by.0, factor)).collect(),
                tags,
                fears: self.take("fears")?,
                allow: self.take("allow_tags")?.unwrap_or_default(),
                ..Costs::default()
            },
            phases,
        })
    }

    /// Reads the fields as the variant that `op` names. Serde's `tag` would copy them first, and takes far more code.
    pub fn into_op<T: DeserializeOwned>(mut self) -> Result<T, Fault> {
        let (op, fields) = (self.0.remove("op").unwrap_or_default(), Value::Object(self.0));
        let variant = MapDeserializer::new(std::iter::once((op.as_str().unwrap_or_default(), &fields)));
        T::deserialize(MapAccessDeserializer::new(variant)).map_err(|error| Fault::new("bad-request", error))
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

    pub fn node(&self, graph: &Graph) -> Result<NodeId, Fault> {
        self.place().node(graph)?.ok_or_else(|| Fault::new("bad-value", "a node is given by its name or its id"))
    }
}
