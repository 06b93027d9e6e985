//! What a follower tells the followers near it: where it wants to go, and who must give way.
//!
//! Every position here is that of the feet.

use std::cmp::Reverse;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::runtime::level::GateId;

pub(crate) type Segment = [Vec3; 2];

/// The first part of a [`Rank`], from the highest to the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Class {
    /// It cannot step aside, or it is backing out of a dead end.
    Committed,
    /// It has its turn at a passage.
    Passing,
    Travelling,
    Waiting,
    #[default]
    Resting,
}

/// A follower's right of way. The smaller value goes first, and no two are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rank {
    pub class: Class,
    /// In a passage, the one that is nearer to the exit goes first. These are the bits of that distance.
    pub to_exit: u32,
    pub priority: Reverse<i32>,
    /// The sequence number of the follower's goal, so the follower that has travelled longest goes first.
    pub seniority: u64,
    /// A follower that gives way inherits the fields above, so that others give way to it. This counts the heirs.
    pub depth: u16,
    /// The follower's own seniority, which orders two heirs.
    pub tie_break: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub rank: Rank,
    /// The groups that it avoids.
    pub avoids: u32,
    /// Where it wants to go next. Those whom it asks to give way must get off these lines.
    pub way: Vec<Segment>,
    pub queue: Option<Queue>,
    pub turn: Option<Turn>,
    /// Whether it has no room to give way.
    pub is_cornered: bool,
    /// The last place on its route where two can pass each other.
    pub passing_place: Vec3,
}

/// The place that a follower waits to pass, or its goal. Others who are bound for that place wait behind it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Queue {
    pub place: Vec3,
    /// The direction in which it will pass the place. `None` at a goal.
    pub direction: Option<Vec2>,
    /// How far it is from the place, along its route.
    pub distance: f32,
}

/// A follower's claim on a passage, where two cannot pass each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// The part of the passage that is still ahead.
    pub passage: Vec<Segment>,
    pub entry: Vec3,
    /// The distance to the entry. It is negative inside.
    pub to_entry: f32,
    /// The seconds for which it has waited. `None` once the turn is granted.
    pub waited: Option<f32>,
    pub priority: i32,
    pub seat: Option<Seat>,
}

/// A follower's place on the deck of a lift.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Seat {
    /// The platforms at the two stops, in the order of the ride.
    pub decks: [Option<GateId>; 2],
    pub ride: Segment,
    pub stage: RideStage,
    /// Whether no one else may ride at the same time.
    pub is_sole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) enum RideStage {
    Boarding,
    Seated,
    Riding,
    Leaving,
}

/// The point of a segment that is nearest in plan, among those that lie strictly between two heights.
#[inline]
fn nearest_between([from, to]: Segment, at: Vec2, [low, high]: [f32; 2]) -> Option<Vec3> {
    let line = to - from;
    let (first, last) = if line.z == 0.0 {
        (low < from.z && from.z < high).then_some((0.0, 1.0))?
    } else {
        let (a, b) = ((low - from.z) / line.z, (high - from.z) / line.z);
        Some((a.min(b).max(0.0), a.max(b).min(1.0))).filter(|(first, last)| first < last)?
    };
    let share = line.truncate().dot(at - from.truncate()) / line.truncate().length_squared().max(f32::MIN_POSITIVE);
    Some(from + line * share.max(first).min(last))
}

/// The index of the segment that is nearest in plan, and its nearest point. Only points between two heights count.
#[inline]
pub(crate) fn nearest_on(segments: &[Segment], at: Vec2, heights: [f32; 2]) -> Option<(usize, Vec3)> {
    let points = segments.iter().enumerate().filter_map(|(i, each)| Some((i, nearest_between(*each, at, heights)?)));
    points.min_by_key(|(_, point)| point.truncate().distance_squared(at).to_bits())
}
