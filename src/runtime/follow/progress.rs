//! What a step reports.

use serde::{Deserialize, Serialize};

use crate::base::geometry::Move;
use crate::runtime::level::{EntityId, GateId};

/// What a follower is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// It has no goal.
    Idle,
    /// It is on its way.
    Moving,
    /// Other bodies block it, or it waits for its turn.
    Waiting,
    /// It waits for the game to open this gate: a door, or the platform at a lift's stop.
    AtDoor(GateId),
    /// It has no route, or is as near to its target as it can get. It tries again when something changes.
    NoRoute,
    /// Its hull cannot be where it is, as when a bridge has gone from under it. Say where it ends up with `put_at`.
    Stranded,
    /// It has reached its goal, or the bodies that occupy the goal.
    Arrived,
}

impl Activity {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Activity::Idle => "idle",
            Activity::Moving => "moving",
            Activity::Waiting => "waiting",
            Activity::AtDoor(_) => "at_door",
            Activity::NoRoute => "no_route",
            Activity::Stranded => "stranded",
            Activity::Arrived => "arrived",
        }
    }
}

/// The result of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Where the follower now is.
    pub at: [f32; 3],
    /// The velocity that took it there, for a game that steers a character of its own. A teleport has none.
    pub velocity: [f32; 3],
    /// The horizontal direction that it faces, of length 1. It also turns while it stands.
    pub facing: [f32; 3],
    /// What it is doing.
    pub activity: Activity,
    /// The move of the leg that it is on.
    pub by: Option<Move>,
    /// Whether it asked for a route in this step.
    pub routed: bool,
    /// Where it found its way blocked in this step. That place is now stale for its hull.
    pub blocked_at: Option<[f32; 3]>,
}

/// Something that happened to a follower during a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// It reached its goal, or came within range of its target.
    Arrived,
    /// It started on a special link.
    LinkBegan(SpecialLink),
    /// It finished a special link, or left it.
    LinkEnded(SpecialLink),
    /// It began to wait for the game to open this gate.
    AtDoor(GateId),
    /// Bodies have blocked it for longer than its patience, or it has no route, or it is stranded.
    Stuck,
}

impl Event {
    /// The name used in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Event::Arrived => "arrived",
            Event::LinkBegan(_) => "link_began",
            Event::LinkEnded(_) => "link_ended",
            Event::AtDoor(_) => "at_door",
            Event::Stuck => "stuck",
        }
    }
}

/// A jump, a fall, a climb, a ride, a teleport, a launch, or a forced link that has an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpecialLink {
    /// Its move.
    pub by: Move,
    /// The teleporter, jump pad, lift or ladder that it uses.
    pub entity: Option<EntityId>,
    /// The action that the mapper gave it.
    pub action: Option<String>,
}
