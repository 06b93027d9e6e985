//! Nodes and links, as the public API shows them.

use serde::{Deserialize, Serialize};

use super::Part;
use crate::base::geometry::{Move, Moves};
use crate::runtime::level::{EntityId, GateId, id};

id! {
    /// A node's place in file order, imported nodes first. Names outlive edits to the map; ids do not.
    NodeId
}

impl From<NodeId> for u32 {
    fn from(node: NodeId) -> u32 {
        node.0
    }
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

impl NodeKind {
    /// Whether a hull with these moves can use such a node.
    pub(crate) fn suits(self, moves: Moves) -> bool {
        match self {
            NodeKind::Ground => moves.stands(),
            NodeKind::Air => moves.contains(Move::Fly),
            NodeKind::Climb => moves.contains(Move::Climb),
            NodeKind::Swim => moves.contains(Move::Swim),
        }
    }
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
    /// The teleporter, jump pad, lift or ladder that it uses.
    pub entity: Option<EntityId>,
    /// What the mapper wrote on a forced link.
    pub labels: &'a Labels,
    /// For a jump from node to node, how far above its start the clear parabola peaks. `None` if the link also has
    /// other moves, such as a walk to the take-off.
    pub apex: Option<f32>,
    pub(crate) parts: &'a [Part],
}
