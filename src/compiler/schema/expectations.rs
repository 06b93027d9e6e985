//! The entries of a map's `expect` and `intended` lists.

use serde::Deserialize;

use super::Point;
use crate::base::geometry::Move;

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a node's name in quotes, or a position (x, y, z)")]
pub(crate) enum PlaceSpec {
    Name(String),
    Position(Point),
    /// A name with its prefixes, which a patch gave to the node.
    #[serde(skip)]
    Renamed(String),
}

#[derive(Clone, Deserialize)]
pub(crate) enum ExpectSpec {
    Route(TripSpec),
    NoRoute(TripSpec),
    Coverage(CoverageSpec),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(feature = "navmesh"), allow(dead_code))]
pub(crate) struct CoverageSpec {
    /// A share, from 0 to 1.
    pub at_least: f32,
    pub hull: Option<String>,
    #[serde(default)]
    pub seeds: Vec<Point>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TripSpec {
    pub from: PlaceSpec,
    pub to: PlaceSpec,
    pub hull: Option<String>,
    pub moves: Option<Vec<Move>>,
    #[serde(default)]
    pub keys: Vec<String>,
    #[serde(default)]
    pub open: Vec<String>,
    #[serde(default)]
    pub shut: Vec<String>,
    #[serde(default)]
    pub buttons: bool,
    pub max_length: Option<f32>,
}

#[derive(Clone, Deserialize)]
#[serde(rename = "Intended", deny_unknown_fields)]
pub(crate) struct IntentSpec {
    pub code: String,
    pub at: Option<PlaceSpec>,
    pub hulls: Option<Vec<String>>,
}
