//! The entities that carry a traveller, that open gates, or that a player must be able to reach.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{GateId, HullId, id};

id! {
    /// An entity's place in file order, imported ones first. Names outlive edits to the map; ids do not.
    EntityId
}

/// What an entity does.
// Graph files hold these by index: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntityKind {
    /// Moves whoever touches it to another place.
    Teleporter,
    /// Throws whoever touches it.
    JumpPad,
    /// Carries whoever stands on it between two floors.
    Lift,
    /// Can be climbed.
    Ladder,
    /// Opens gates when it is pressed.
    Button,
    /// Opens gates when it is entered.
    Trigger,
    /// Opens gates when it is shot.
    Target,
    /// Gives a key to whoever touches it.
    Key,
    /// Can be picked up.
    Item,
    /// Is where a player starts.
    Start,
    /// Ends the level.
    Exit,
}

impl EntityKind {
    /// Whether it is a teleporter, a jump pad, a lift or a ladder. The compiler makes links for those.
    pub fn is_connector(self) -> bool {
        matches!(self, EntityKind::Teleporter | EntityKind::JumpPad | EntityKind::Lift | EntityKind::Ladder)
    }
}

/// In words, such as `jump pad`.
impl fmt::Display for EntityKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            EntityKind::Teleporter => "teleporter",
            EntityKind::JumpPad => "jump pad",
            EntityKind::Lift => "lift",
            EntityKind::Ladder => "ladder",
            EntityKind::Button => "button",
            EntityKind::Trigger => "trigger",
            EntityKind::Target => "target",
            EntityKind::Key => "key",
            EntityKind::Item => "item",
            EntityKind::Start => "start",
            EntityKind::Exit => "exit",
        })
    }
}

/// A teleporter, a button, an item or the like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// Unique among the entities of its graph.
    pub name: String,
    /// What it does.
    pub kind: EntityKind,
    /// The lowest corner of the box round it. It equals `max` if the entity is a point.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
    /// The hulls that can use it, in order.
    pub hulls: Vec<HullId>,
    /// The gate that switches it on and off.
    pub gate: Option<GateId>,
    /// The key that it gives.
    pub key: Option<String>,
    /// Whether it is a button that is pressed by walking into it, and not by a hand.
    pub needs_touch: bool,
    /// The area that keeps other moves out of a teleporter or a pad.
    pub(crate) area: Option<u32>,
    /// The ids of the nodes that were made for it.
    pub(crate) nodes: Range<u32>,
}

impl Entity {
    /// The middle of the box round it.
    pub fn centre(&self) -> [f32; 3] {
        glam::Vec3::from(self.min).midpoint(self.max.into()).into()
    }

    /// Whether the hull can use it.
    pub fn is_for(&self, hull: HullId) -> bool {
        self.hulls.binary_search(&hull).is_ok()
    }
}

/// One way to open a gate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    /// The gate that opens.
    pub gate: GateId,
    /// The buttons, triggers and targets that must all be used. There is at least one.
    pub by: Vec<EntityId>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entities {
    /// Their nodes and their areas are in ascending order too.
    pub list: Vec<Entity>,
    /// Sorted.
    pub openings: Vec<Opening>,
}

impl Entities {
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        (0..).map(EntityId).zip(&self.list)
    }

    /// The id of the first made node. Every id of the mapper's is less.
    #[inline]
    pub fn first_node(&self) -> u32 {
        self.list.first().map_or(u32::MAX, |entity| entity.nodes.start)
    }

    /// The ids of the made nodes.
    #[cfg(feature = "compile")]
    pub fn made_nodes(&self) -> std::ops::Range<u32> {
        self.first_node()..self.list.last().map_or(u32::MAX, |entity| entity.nodes.end)
    }

    /// The entity that a node was made for.
    #[inline]
    pub fn of_node(&self, node: u32) -> Option<EntityId> {
        if node < self.first_node() {
            return None;
        }
        let index = self.list.partition_point(|entity| entity.nodes.end <= node);
        (index < self.list.len()).then_some(EntityId(index as u32))
    }

    /// The teleporters and pads that other moves keep out of, each with its area.
    pub fn triggers(&self) -> impl Iterator<Item = (u32, EntityId)> {
        self.iter().filter_map(|(id, entity)| Some((entity.area?, id)))
    }
}
