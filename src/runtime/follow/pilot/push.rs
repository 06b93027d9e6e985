//! Requests to give way. A follower that gives way inherits the rank of the one that asked, and may ask others in turn.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::decision::Decision;
use super::refuge::{Refuge, find_refuge, separation};
use super::stall::Stall;
use crate::runtime::follow::mover::Course;
use crate::runtime::follow::neighbours::{Neighbour, along, first_part};
use crate::runtime::follow::report::Signal;
use crate::runtime::world::{BodyId, Rank};

/// The seconds for which a request holds.
const PUSH_TIME: f32 = 0.35;

/// After this many seconds with no room to give way, a follower retreats.
const RETREAT_AFTER: f32 = 1.5;

/// How many followers a request can pass through.
const MAX_DEPTH: u16 = 32;

/// The request that a follower obeys.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Push {
    pub rank: Rank,
    pub by: BodyId,
    seconds_left: f32,
    /// The seconds for which the follower has had nowhere to go.
    cornered_for: f32,
}

impl Push {
    /// The request that holds after some seconds, given the best new one.
    pub fn update(known: Option<Push>, new: Option<(Rank, BodyId)>, seconds: f32) -> Option<Push> {
        let known = known
            .map(|push| Push { seconds_left: push.seconds_left - seconds, ..push })
            .filter(|push| push.seconds_left > 0.0);
        let new = new.filter(|&(rank, by)| known.is_none_or(|known| known.by == by || rank < known.rank));
        let cornered_for = known.map_or(0.0, |known| known.cornered_for);
        new.map(|(rank, by)| Push { rank, by, seconds_left: PUSH_TIME, cornered_for }).or(known)
    }

    /// The course that gets out of the pusher's way. `None` if the follower's own path does that.
    pub fn obey(&mut self, now: &mut Decision<'_, '_>, stall: &mut Stall) -> Option<Course> {
        let (feet, width) = (now.feet(), now.ground.width);
        let pusher = Neighbour::of(now.ground, self.by, feet)?;
        let lane = pusher.body.intent()?;
        now.found.intent.rank =
            Rank { depth: self.rank.depth + 1, tie_break: now.found.intent.rank.tie_break, ..self.rank };
        if !now.is_resting() && !now.is_waiting() && now.found.on_flight.is_empty() {
            let way = now.path.way(now.ground, now.mover.pose, pusher.gap + 4.0 * width);
            pusher.place_on(now.ground, &way, 0.0).filter(|place| *place != feet)?;
        }
        let refuge = if now.mover.is_held { Refuge::None } else { find_refuge(now, &pusher, &lane.way) };
        stall.note_giving_way(now, !matches!(refuge, Refuge::Here));
        now.found.intent.is_cornered = matches!(refuge, Refuge::None);
        self.cornered_for = if now.found.intent.is_cornered { self.cornered_for + now.seconds } else { 0.0 };
        let is_last =
            now.found.neighbours.iter().all(|other| other.gap > width || other.offset.dot(pusher.offset) > 0.0);
        if now.mover.is_held || is_last && self.cornered_for > RETREAT_AFTER || stall.calls_for_retreat(now) {
            // It goes ahead of the pusher to where that one's way ends, or else back past it.
            let end = lane.way.last().map(|[_, end]| *end).filter(|end| end.distance(feet) > 2.0 * width);
            now.report.signal = Some(Signal::Cornered([end.unwrap_or(lane.passing_place), lane.passing_place]));
            (self.cornered_for, stall.trouble) = (0.0, 0.0);
        }
        let Refuge::Towards(direction, distance, way) = refuge else { return Some(now.stop()) };
        now.found.intent.way = way;
        now.report.pushed = ask_to_give_way(now, |other| other.id != pusher.id);
        Some(now.course_towards(direction.extend(0.0), distance))
    }
}

/// The course that leaves the bodies that the game has put a follower in. `None` if it overlaps none.
pub(super) fn separate(now: &mut Decision<'_, '_>) -> Option<Course> {
    let direction: Vec3 = separation(now).filter(|_| !now.mover.is_held)?.extend(0.0);
    now.found.intent.way = vec![[now.feet(), now.feet() + direction * now.ground.width / 2.0]];
    // Those that it overlaps move by themselves.
    now.report.pushed = ask_to_give_way(now, |other| other.gap >= 0.0);
    Some(Course { margin: -now.ground.width, ..now.course_towards(direction, now.ground.width / 2.0) })
}

/// The followers of lower rank on the near part of a follower's way.
pub(super) fn ask_to_give_way(now: &Decision<'_, '_>, counts: impl Fn(&Neighbour<'_>) -> bool) -> Vec<BodyId> {
    let (ground, intent, pace) = (&*now.ground, &now.found.intent, now.ground.pace());
    let (near, margin) =
        (first_part(&intent.way, ground.width + pace.speed * 0.15), pace.spacing / 4.0 + ground.width / 32.0);
    let is_ahead =
        |other: &Neighbour<'_>| other.place_on(ground, &near, margin).is_some_and(|place| place != now.feet());
    let is_asked = |other: &&Neighbour<'_>| {
        intent.rank.depth < MAX_DEPTH && other.yields_to(intent.rank) && counts(other) && is_ahead(other)
    };
    along(ground, &near, margin).iter().filter(is_asked).map(|other| other.id).collect()
}
