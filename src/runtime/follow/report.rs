//! What a planner tells its walker, and what the walker reports after a stride.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::geometry::Move;
use crate::runtime::world::{BodyId, Intent, Segment};

/// What the path is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Purpose {
    /// The follower stays at the path's only point. It holds the goal, if the follower has arrived.
    Rest(Option<Vec3>),
    /// It holds the goal.
    Travel(Vec3),
    Chase {
        target: Vec3,
        within: f32,
        body: Option<BodyId>,
    },
    /// It makes way for another, in a place where it cannot step aside.
    Retreat,
    /// It leaves a gate or a blocker that has closed on it.
    Escape,
}

/// Something that the planner must act on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signal {
    /// It is at the end of its path, or as near as other bodies allow.
    Finished,
    /// A body that the game moves blocks this place.
    Blocked(Vec3),
    /// It must retreat to one of these places. The first is the better.
    Cornered([Vec3; 2]),
    /// Others have moved it far from where it had arrived.
    Displaced,
    /// Others have moved it far from its path.
    Strayed,
    /// Its path is of no more use.
    Lost,
}

/// The results of a stride, which are applied to the world after it.
#[derive(Default)]
pub(super) struct Report {
    pub intent: Option<Intent>,
    /// The followers that it asks to give way.
    pub pushed: Vec<BodyId>,
    pub flight: Option<Vec<Segment>>,
    pub signal: Option<Signal>,
    pub is_stuck: bool,
    /// Whether it gives up its right of way.
    pub needs_seniority: bool,
    pub teleported: Vec3,
    /// The move of a flight that it made.
    pub flown: Option<Move>,
}
