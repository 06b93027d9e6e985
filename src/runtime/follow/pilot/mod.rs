//! Sets a follower's course: it goes on, waits, gives way, or goes back to where it had arrived.
//!
//! Followers have a total order of [`Rank`]. One that is blocked asks those of lower rank to get off its way. So the
//! first in the order gets through, or else it gives up its place.

pub mod decision;
mod push;
mod refuge;
mod stall;
#[cfg(feature = "avoidance")]
mod steering;
mod travel;

use std::cmp::Reverse;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::mover::Course;
use super::neighbours::{Neighbour, along};
use super::report::{Purpose, Signal};
use super::traffic::{Hold, flight_way};
use crate::runtime::world::{BodyId, Class, Intent, Queue, Rank};
use decision::Decision;
use push::{Push, separate};
use stall::{GIVE_UP_AFTER, INSIST_AFTER, Stall};
use travel::{clear_the_way, go_on};

/// The seconds for which a follower goes on asking others to give way, after it was last impeded.
const ASKING_TIME: f32 = 0.6;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Pilot {
    /// See [`Rank::seniority`].
    pub seniority: u64,
    /// See [`Intent::passing_place`].
    pub passing_place: Vec3,
    pub hold: Option<Hold>,
    /// The body that stopped a stride since the last decision.
    pub bumped: Option<BodyId>,
    push: Option<Push>,
    stall: Stall,
    /// The seconds for which it will still ask others to give way.
    asking: f32,
}

impl Pilot {
    pub fn new(seniority: u64, passing_place: Vec3) -> Pilot {
        Pilot { seniority, passing_place, ..Pilot::default() }
    }

    /// Starts on a new path.
    pub fn restart(&mut self, purpose: Purpose) {
        self.hold = None;
        match purpose {
            Purpose::Travel(_) | Purpose::Chase { .. } => self.stall.restart(),
            _ => self.stall = Stall::default(),
        }
    }

    pub fn is_pushed(&self) -> bool {
        self.push.is_some()
    }

    pub fn is_impeded(&self) -> bool {
        self.asking > 0.0 || self.is_pushed()
    }

    /// `push` is the best request to give way since the last decision.
    pub fn decide(&mut self, mut now: Decision<'_, '_>, push: Option<(Rank, BodyId)>) -> Course {
        let was_pushed = self.is_pushed();
        (self.push, self.asking) = (Push::update(self.push, push, now.seconds), self.asking - now.seconds);
        now.path.measure(now.mover.pose.at);
        let course = if now.mover.is_in_flight {
            now.found.intent.rank = self.rank(&now);
            now.report.flight = Some(flight_way(now.ground, now.path, now.mover.pose, 0));
            Course::default()
        } else {
            self.choose_course(&mut now, was_pushed)
        };
        if let Purpose::Rest(Some(place)) = now.purpose {
            now.found.intent.queue = Some(Queue { place, direction: None, distance: 0.0 });
        }
        now.report.needs_seniority |= matches!(now.report.signal, Some(Signal::Cornered(_)));
        let (turn, avoids) = (now.traffic.turn(now.ground, now.path), now.ground.agent.avoids);
        now.report.intent = Some(Intent { turn, avoids, passing_place: self.passing_place, ..now.found.intent });
        self.hold = now.found.hold;
        course
    }

    fn choose_course(&mut self, now: &mut Decision<'_, '_>, was_pushed: bool) -> Course {
        now.look(self.is_pushed(), self.bumped.take());
        if !now.is_resting() {
            if now.traffic.distances(now.path).is_none_or(|[entry, _]| entry > 3.0 * now.ground.width) {
                self.passing_place = now.mover.pose.at;
            }
            now.find_hold(self.stall.blocked > 2.0 * INSIST_AFTER);
            if now.report.signal == Some(Signal::Lost) {
                self.stall = Stall::default();
            }
        }
        let own = self.rank(now);
        // A request of its own may have come back to it.
        self.push = self.push.filter(|push| push.rank < own && push.rank.seniority != own.seniority);
        now.found.intent.rank = own;
        if let Some(course) = separate(now).or_else(|| self.push.as_mut()?.obey(now, &mut self.stall)) {
            return course;
        }
        if let Purpose::Rest(goal) = now.purpose {
            return self.go_back(now, goal.is_some());
        }
        if was_pushed && !self.is_pushed() && now.path.has_strayed(now.ground) && now.traffic.ride_stage().is_none() {
            now.report.signal = Some(Signal::Strayed);
        }
        let (course, is_impeded) = go_on(now, &self.stall, self.is_pushed());
        if is_impeded || self.is_pushed() {
            self.asking = ASKING_TIME;
        }
        if !now.is_waiting() {
            clear_the_way(now, &self.stall, self.asking > 0.0, self.push.map(|push| push.by));
        } else if !self.is_pushed() {
            now.found.intent.rank = self.rank(now);
        }
        if self.stall.note_travel(now, self.asking > 0.0) {
            (now.report.signal, self.stall.trouble) = (Some(Signal::Cornered([self.passing_place; 2])), 0.0);
        }
        course
    }

    fn rank(&self, now: &Decision<'_, '_>) -> Rank {
        let class = match now.purpose {
            Purpose::Rest(_) => Class::Resting,
            Purpose::Retreat => {
                // The one that was cornered last is the one with no way to go but this.
                let (class, seniority) = (Class::Committed, !self.seniority);
                return Rank {
                    class,
                    to_exit: 0,
                    priority: Reverse(i32::MAX),
                    seniority,
                    depth: 0,
                    tie_break: seniority,
                };
            }
            Purpose::Escape => Class::Committed,
            _ if now.mover.is_held || now.traffic.ride_stage().is_some() => Class::Committed,
            _ if now.is_waiting() => Class::Waiting,
            _ if now.traffic.has_turn() && !self.stall.is_demoted => Class::Passing,
            _ => Class::Travelling,
        };
        let to_exit = now.traffic.distances(now.path).filter(|_| class <= Class::Passing);
        let to_exit = to_exit.map_or(0, |[_, exit]| (exit + now.ground.width).max(0.0).to_bits());
        let priority = Reverse(if self.stall.is_demoted { i32::MIN } else { now.ground.agent.priority });
        Rank { class, to_exit, priority, seniority: self.seniority, depth: 0, tie_break: self.seniority }
    }

    /// The course of a resting follower. One that has arrived goes back to its place when that is free.
    fn go_back(&mut self, now: &mut Decision<'_, '_>, has_arrived: bool) -> Course {
        let (spacing, width, stall) = (now.ground.pace().spacing, now.ground.width, &mut self.stall);
        stall.trouble = (stall.trouble - now.seconds / 4.0).max(0.0);
        if now.path.next().is_none() || !has_arrived {
            return now.stop();
        }
        stall.idle += now.seconds;
        let (home, distance) = (now.ground.feet(now.path.line.end()), now.path.distance_left());
        if stall.idle > ASKING_TIME && distance > 4.0 * width {
            now.report.signal = Some(Signal::Displaced);
        }
        let is_passing = |other: &Neighbour<'_>| other.gap < width && other.heading().is_some();
        let is_time =
            (ASKING_TIME..2.0 * GIVE_UP_AFTER).contains(&stall.idle) && !now.found.neighbours.iter().any(is_passing);
        if is_time && along(now.ground, &[[home; 2]], spacing / 2.0).is_empty() {
            Course { towards: None, limit: distance + width / 1024.0, margin: spacing / 2.0, is_exact: false }
        } else {
            now.stop()
        }
    }
}
