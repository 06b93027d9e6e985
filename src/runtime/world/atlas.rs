//! Several levels, and the portals and flight paths that join them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ChangeError, World, require};
use crate::base::geometry::MAX_COORDINATE;
use crate::runtime::graph::UnknownName;

/// A node in a level of an [`Atlas`]. It uses names, which stay valid when a level is recompiled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Whereabouts {
    /// The level's name.
    pub level: String,
    /// The node's name.
    pub node: String,
}

impl Whereabouts {
    /// Refers to a node by its level's name and its own.
    pub fn new(level: impl Into<String>, node: impl Into<String>) -> Whereabouts {
        Whereabouts { level: level.into(), node: node.into() }
    }
}

/// How a crossing is travelled. It makes no difference to the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CrossingKind {
    /// A level change.
    Portal,
    /// A ride that the game flies.
    Flight,
}

/// A connection between two nodes that is not part of any graph. It usually joins two levels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// What it is.
    pub kind: CrossingKind,
    /// Where it starts.
    pub from: Whereabouts,
    /// Where it ends.
    pub to: Whereabouts,
    /// Whether it leads only from `from` to `to`.
    pub one_way: bool,
    /// What it adds to a journey's cost, in the units of the level at `from`.
    pub cost: f32,
    /// What it takes from the traveller's purse.
    pub fare: u32,
    /// If not empty, a traveller needs one of these keys. A key can stand for a flight point that has been discovered.
    pub allow: Vec<String>,
}

impl Crossing {
    /// Creates a two-way portal that is free and open to all.
    pub fn portal(from: Whereabouts, to: Whereabouts) -> Crossing {
        Crossing { kind: CrossingKind::Portal, from, to, one_way: false, cost: 0.0, fare: 0, allow: Vec::new() }
    }

    /// Creates a two-way flight that is open to all who can pay.
    pub fn flight(from: Whereabouts, to: Whereabouts, cost: f32, fare: u32) -> Crossing {
        Crossing { kind: CrossingKind::Flight, cost, fare, ..Crossing::portal(from, to) }
    }
}

/// Worlds by name, with the crossings between them. [`Router::journey`](crate::Router::journey) routes over it.
#[derive(Clone, Debug, Default)]
pub struct Atlas {
    levels: BTreeMap<String, World>,
    crossings: BTreeMap<String, Crossing>,
}

impl Atlas {
    /// Creates an atlas with no levels.
    pub fn new() -> Atlas {
        Atlas::default()
    }

    /// Adds a level, and returns the one that it replaces. Journeys skip crossings to nodes that it lacks.
    pub fn set_level(&mut self, name: &str, world: World) -> Option<World> {
        self.levels.insert(name.to_owned(), world)
    }

    /// Removes a level. Journeys skip its crossings until it is added again.
    pub fn remove_level(&mut self, name: &str) -> Option<World> {
        self.levels.remove(name)
    }

    /// The level of that name.
    pub fn level(&self, name: &str) -> Result<&World, UnknownName> {
        self.levels.get(name).ok_or_else(|| UnknownName::among("level", name, self.levels.keys().map(String::as_str)))
    }

    /// The level of that name, for changing.
    pub fn level_mut(&mut self, name: &str) -> Result<&mut World, UnknownName> {
        self.level(name)?;
        Ok(self.levels.get_mut(name).expect("it was just found"))
    }

    /// Adds a crossing, or replaces the one of that name. Both its nodes must exist.
    pub fn set_crossing(&mut self, name: &str, crossing: Crossing) -> Result<(), ChangeError> {
        for end in [&crossing.from, &crossing.to] {
            self.level(&end.level)?.graph().node_named(&end.node)?;
        }
        let in_range = (0.0..=MAX_COORDINATE).contains(&crossing.cost);
        require(in_range, format_args!("a crossing's cost must be from 0 to {MAX_COORDINATE}"))?;
        self.crossings.insert(name.to_owned(), crossing);
        Ok(())
    }

    /// Removes a crossing and returns it.
    pub fn remove_crossing(&mut self, name: &str) -> Result<Crossing, UnknownName> {
        let removed = self.crossings.remove(name);
        removed.ok_or_else(|| UnknownName::among("crossing", name, self.crossings.keys().map(String::as_str)))
    }

    /// The crossings with their names, sorted by name.
    pub fn crossings(&self) -> impl Iterator<Item = (&str, &Crossing)> {
        self.crossings.iter().map(|(name, crossing)| (name.as_str(), crossing))
    }
}
