//! What a graph holds, as its users see it.

use serde::{Deserialize, Serialize};

use super::Part;
use crate::base::collision::SolidSet;
use crate::base::geometry::{Move, Moves};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index into the graph's list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A node's place in file order, imported nodes first. Names outlive edits to the map; ids do not.
    NodeId
}
id! {
    /// A hull's place in the map's list. The default is the first hull.
    HullId
}
id! {
    /// A gate's place in the order of their names.
    GateId
}
id! {
    /// One brush, shape or mesh of the level.
    SolidId
}

impl From<NodeId> for u32 {
    fn from(node: NodeId) -> u32 {
        node.0
    }
}

/// The ranges that a map is compiled and routed with, in its units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// Nodes further apart than this are not tested for a link.
    pub link_range: f32,
    /// The same, where either end is in the air.
    pub air_link_range: f32,
    /// Positions further apart than this are joined through the graph, never directly.
    pub local_limit: f32,
    /// How far a point may fall to find its floor.
    pub settle_depth: f32,
    /// Whether links are left out when a path of shorter ones serves.
    pub prune: bool,
}

/// What a hull does at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeKind {
    /// Stands on the floor below.
    Ground,
    /// Flies.
    Air,
    /// Hangs on a ladder.
    Climb,
    /// Swims.
    Swim,
}

/// A waypoint, as the mapper placed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Unique in its graph.
    pub name: Option<String>,
    /// What a hull does here.
    pub kind: NodeKind,
    /// In the map's frame, before settling.
    pub at: [f32; 3],
    /// The way that a climb node or a hint faces: degrees anticlockwise from +X, seen from above.
    pub yaw: f32,
    /// Whether it stays where it was placed instead of settling.
    pub pinned: bool,
    /// False for a hint that only marks a place, as Source's `info_hint` does.
    pub linked: bool,
    /// What the place is good for.
    pub hint: Option<Box<Hint>>,
    /// What the mapper wrote on it for the game.
    pub labels: Labels,
}

/// What a mapper wrote on a node or a forced link for the game to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Labels {
    /// Free words. Those of a link can be priced by a traveller.
    pub tags: Vec<String>,
    /// Any value, as JSON text.
    pub data: Option<String>,
}

/// A volume that prices, tags or bans the travel inside it. A road is one too.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Area {
    pub tags: Vec<String>,
    /// The factor on the cost of travel.
    pub cost: f32,
    pub exclude: bool,
    /// Whether nodes may be suggested inside it.
    pub suggest: bool,
}

impl Area {
    /// Whether the map bans it to one who is allowed these tags.
    pub fn bans(&self, allowed: &[String]) -> bool {
        self.exclude && !self.tags.iter().any(|tag| allowed.contains(tag))
    }

    pub fn is_valid(&self) -> bool {
        self.cost > 0.0 && self.cost.is_finite()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Areas {
    pub list: Vec<Area>,
    /// Owners index the list.
    pub solids: SolidSet,
}

/// What a hint node tells a game's characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hint {
    /// Free text, such as `cover_low`.
    pub kind: String,
    /// The full angle of the cone that it faces, in degrees.
    pub fov: f32,
    /// Free text that ties hints together.
    pub group: Option<String>,
    /// Whether it starts in use. The node routes either way.
    pub enabled: bool,
}

/// What first declared a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GateKind {
    /// A door or another solid that comes and goes.
    Movable,
    /// A volume that shuts every move through it.
    Controller,
    /// A gate on particular links.
    Switch,
    /// A bridge or a lift's deck, which is there while open.
    Platform,
}

/// A named thing that is open or shut at run time, with the state that it starts in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gate {
    /// Unique in its graph.
    pub name: String,
    /// What first declared it.
    pub kind: GateKind,
    /// An open gate admits everyone, free.
    pub open: bool,
    /// A shut gate that is not locked admits everyone, at its `cost`.
    pub locked: bool,
    /// The keys that pass while it is shut and locked.
    pub allow: Vec<String>,
    /// Admit those who lack the keys instead.
    pub invert: bool,
    /// What passing adds to a route while it is shut and not locked.
    pub cost: f32,
}

/// One hull's way from one node to another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link<'a> {
    /// Where it starts.
    pub from: NodeId,
    /// Where it ends.
    pub to: NodeId,
    /// The move.
    pub by: Move,
    /// All the moves that it takes. A jump may also need a walk to its take-off.
    pub moves: Moves,
    /// With every gate open.
    pub cost: f32,
    /// The gates that must all admit the traveller.
    pub gates: &'a [GateId],
    /// The platforms that must all be shut, because their decks would be in the way.
    pub platforms_away: &'a [GateId],
    /// Whether the mapper forced it, so that no probe proved it.
    pub forced: bool,
    /// What the mapper wrote on a forced link.
    pub labels: &'a Labels,
    /// For a jump from node to node, how far above its start the clear parabola peaks. `None` if the link also has
    /// other moves, such as a walk to the take-off.
    pub apex: Option<f32>,
    pub(crate) parts: &'a [Part],
}
