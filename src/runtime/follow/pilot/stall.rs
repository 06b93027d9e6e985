//! Notices that a follower makes no progress, and acts on that, the more strongly the longer it lasts.

use serde::{Deserialize, Serialize};

use super::decision::Decision;
use crate::runtime::follow::neighbours::{along, first_part};
use crate::runtime::follow::report::{Purpose, Signal};
use crate::runtime::follow::traffic::turn::Claim;

// These are in seconds.
/// After this long, a follower goes right up to others, and asks them to give way.
pub(super) const INSIST_AFTER: f32 = 0.6;
/// After this long, it gives up its turn.
pub(super) const GIVE_UP_AFTER: f32 = 4.0;
/// After this long, it gives up its right of way. After up to twice this, it retreats.
const DEMOTE_AFTER: f32 = 8.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Stall {
    /// The distance that was left when it last made progress.
    left: Option<f32>,
    /// The seconds since then, and the part of them in which it had no reason to wait.
    pub idle: f32,
    pub blocked: f32,
    /// The least distance that was ever left on this path, and the seconds since then in which it was blocked or in the
    /// way. This also grows while two followers push each other to and fro.
    least_left: Option<f32>,
    pub trouble: f32,
    /// The seconds since then in which nothing was in its way.
    unhindered: f32,
    /// Whether it has given up its priority, until it makes progress again.
    pub is_demoted: bool,
}

impl Stall {
    /// Starts on a new path. A chase gets one every few steps, which must not hide that the follower is blocked.
    pub fn restart(&mut self) {
        (self.left, self.least_left, self.trouble) = (None, None, 0.0);
    }

    pub fn insists(&self) -> bool {
        self.blocked > INSIST_AFTER
    }

    /// Whether it makes no progress though its way is free. It then swings past a corner that has no room to spare.
    pub fn misses_a_corner(&self) -> bool {
        self.unhindered > 2.0 * INSIST_AFTER
    }

    /// Whether it is time to retreat. The time differs between followers, so that two do not retreat from each other.
    pub fn calls_for_retreat(&self, now: &mut Decision<'_, '_>) -> bool {
        let limit = DEMOTE_AFTER * (1.0 + (now.found.intent.rank.tie_break % 8) as f32 / 8.0);
        // In the open, a jam is more likely to clear by itself.
        let is_cramped = |now: &mut Decision<'_, '_>| {
            !now.found.on_flight.is_empty() || now.is_resting() || !now.ground.is_open(now.mover.pose)
        };
        self.trouble > 2.0 * limit || self.trouble > limit && is_cramped(now)
    }

    /// Counts the time of a follower that gives way.
    pub fn note_giving_way(&mut self, now: &mut Decision<'_, '_>, is_in_the_way: bool) {
        (self.left, self.blocked) = (None, 0.0);
        self.idle = if now.is_resting() { 0.0 } else { self.idle + now.seconds };
        self.trouble += if is_in_the_way { now.seconds } else { 0.0 };
        self.review_turn(now);
    }

    /// Counts the time of a follower that is on its way. Returns whether it must retreat.
    pub fn note_travel(&mut self, now: &mut Decision<'_, '_>, is_impeded: bool) -> bool {
        let (pace, width, left, is_waiting) =
            (now.ground.pace(), now.ground.width, now.path.distance_left(), now.is_waiting());
        if self.least_left.is_none_or(|least| left < least - width) {
            (self.least_left, self.trouble, self.unhindered) = (Some(left), 0.0, 0.0);
        }
        self.trouble += if is_impeded && !is_waiting { now.seconds } else { 0.0 };
        self.unhindered += if is_impeded || is_waiting { 0.0 } else { now.seconds };
        if self.unhindered > DEMOTE_AFTER {
            (now.report.signal, self.unhindered) = (Some(Signal::Lost), 0.0);
        }
        let found = &now.found;
        let is_alone = found.neighbours.is_empty() && found.blocker.is_none() && found.on_flight.is_empty();
        if left < *self.left.get_or_insert(left) - (width / 2.0).min(pace.speed * INSIST_AFTER / 4.0)
            || is_alone && !is_waiting
        {
            (self.left, self.idle, self.blocked, self.is_demoted) = (Some(left), 0.0, 0.0, false);
            return false;
        }
        let before = self.blocked;
        self.blocked = if is_waiting { 0.0 } else { before + now.seconds };
        self.idle = if now.traffic.has_turn() { self.idle + now.seconds } else { 0.0 };
        now.report.is_stuck = before <= pace.patience && self.blocked > pace.patience;

        let (rank, mut in_the_way) = (found.intent.rank, found.blocker.iter().chain(&found.on_flight));
        let has_timed_out = (self.blocked / DEMOTE_AFTER) as u32 > (before / DEMOTE_AFTER) as u32;
        // One that queues behind a follower of higher rank is not the cause.
        if has_timed_out && rank.depth == 0 && in_the_way.clone().all(|other| other.yields_to(rank)) {
            (now.report.needs_seniority, self.is_demoted) = (true, true);
        }
        let is_behind_a_follower = in_the_way.any(|other| other.intent.is_some());
        if self.blocked > pace.patience {
            self.report_fixed_body(now);
        }
        self.review_turn(now);
        is_behind_a_follower && self.calls_for_retreat(now)
    }

    /// Reports the way as blocked, if a body that never gives way is on it.
    fn report_fixed_body(&mut self, now: &mut Decision<'_, '_>) {
        let (way, width) = (&now.found.intent.way, now.ground.width);
        let target = if let Purpose::Chase { body, .. } = now.purpose { body } else { None };
        let mut near = along(now.ground, &first_part(way, 4.0 * width), 0.0)
            .into_iter()
            .chain(now.found.on_flight.iter().copied());
        if let Some(other) = near.find(|other| other.intent.is_none() && Some(other.id) != target) {
            let place = other.place_on(now.ground, way, width).unwrap_or(other.body.feet);
            (now.report.signal, self.blocked) = (Some(Signal::Blocked(place)), 0.0);
        }
    }

    /// Gives up a turn that it has not been able to use, so that it does not keep others waiting.
    fn review_turn(&mut self, now: &mut Decision<'_, '_>) {
        let is_calling = now.traffic.lift().is_some() && now.found.hold.is_some_and(|hold| hold.gate.is_some());
        let can_leave = !(now.mover.is_held || is_calling || now.traffic.ride_stage().is_some());
        if self.idle > GIVE_UP_AFTER && now.traffic.has_turn() && can_leave {
            (now.traffic.claim, self.idle) = (Claim::Waiting(0.0), 0.0);
        }
    }
}
