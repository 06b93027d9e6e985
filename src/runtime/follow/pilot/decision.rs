//! One decision of one follower: what it starts from, and what it finds out on the way.

use glam::{Vec2, Vec3};

use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::mover::{Course, Mover};
use crate::runtime::follow::neighbours::{Neighbour, Neighbours, around};
use crate::runtime::follow::path::Path;
use crate::runtime::follow::report::{Purpose, Report, Signal};
use crate::runtime::follow::traffic::{Hold, Traffic, flight_ahead};
use crate::runtime::world::{BodyId, Intent};

/// The seconds between two decisions.
pub(crate) const INTERVAL: f32 = 0.1;

/// The seconds for which a follower looks ahead for bodies.
const HORIZON: f32 = 0.8;

pub(crate) struct Decision<'a, 'w> {
    pub ground: &'a mut Ground<'w>,
    pub mover: &'a Mover,
    pub path: &'a mut Path,
    pub traffic: &'a mut Traffic,
    pub report: &'a mut Report,
    pub purpose: Purpose,
    /// The seconds since the last decision, and those of one stride.
    pub seconds: f32,
    pub stride: f32,
    pub found: Findings<'w>,
}

#[derive(Default)]
pub(crate) struct Findings<'w> {
    pub neighbours: Neighbours<'w>,
    /// The first body in the way.
    pub blocker: Option<Neighbour<'w>>,
    /// The bodies in the way of the next flight, and the distance to its take-off.
    pub on_flight: Vec<Neighbour<'w>>,
    pub to_take_off: Option<f32>,
    /// The horizontal direction of the path.
    pub direction: Vec2,
    pub hold: Option<Hold>,
    pub intent: Intent,
}

impl Decision<'_, '_> {
    pub fn feet(&self) -> Vec3 {
        self.ground.feet(self.mover.pose)
    }

    pub fn is_resting(&self) -> bool {
        matches!(self.purpose, Purpose::Rest(_))
    }

    /// Whether it has stopped for its hold, or is about to.
    pub fn is_waiting(&self) -> bool {
        self.found.hold.is_some_and(|hold| hold.distance < self.ground.width / 2.0)
    }

    pub fn speed(&self) -> f32 {
        self.ground.pace().speed_of(self.path.next().map(|next| next.by).unwrap_or_default())
    }

    /// How far it can go before the next decision, and then stop.
    pub fn range(&self) -> f32 {
        self.speed() * (INTERVAL + 2.0 * self.stride) + self.ground.pace().braking_distance(self.speed())
    }

    /// How far it looks for bodies.
    pub fn sight(&self) -> f32 {
        (self.speed() * HORIZON).max(2.0 * self.ground.width)
    }

    /// The course that brakes to a stop.
    pub fn stop(&self) -> Course {
        let (direction, speed) = self.mover.velocity.normalize_and_length();
        let limit = self.ground.pace().braking_distance(speed) - speed * self.stride / 2.0;
        self.course_towards(direction, if self.mover.is_held { 0.0 } else { limit.max(0.0) })
    }

    /// The course that leaves the path, and stops after a distance.
    pub fn course_towards(&self, direction: Vec3, limit: f32) -> Course {
        let width = self.ground.width;
        Course {
            towards: Some(self.mover.pose.at + direction * (limit + width)),
            limit,
            margin: width / 64.0,
            is_exact: false,
        }
    }

    /// Moves the aim on, and finds the bodies that matter. `bumped` is the body that stopped a recent stride.
    pub fn look(&mut self, is_pushed: bool, bumped: Option<BodyId>) {
        let (pose, spacing) = (self.mover.pose, self.ground.pace().spacing);
        let limit = if self.is_resting() { 0.0 } else { self.traffic.look_ahead(self.ground, self.path) };
        self.path.reaim(self.ground, pose, limit);
        let is_still = self.is_resting() && self.path.next().is_none() && !is_pushed;
        self.found.neighbours = around(self.ground, self.feet(), if is_still { 0.0 } else { self.sight() + spacing });
        let Some(corner) = self.path.corners().next() else { return };
        let ahead = (corner.pose.at - pose.at).truncate();
        let (direction, reach) = (ahead.normalize_or_zero(), self.range().min(ahead.length()) + spacing);
        let distance = |other: &Neighbour<'_>| other.time_to_contact(direction, spacing / 4.0);
        let first = self.found.neighbours.iter().min_by_key(|other| distance(other).to_bits()).copied();
        self.found.blocker =
            first.filter(|other| distance(other) < reach).or_else(|| Neighbour::of(self.ground, bumped?, self.feet()));
        self.found.direction = direction;
    }

    /// Asks for its turn and its lift, and finds the nearest thing that it must stop for.
    pub fn find_hold(&mut self, is_stuck: bool) {
        let (pose, range, is_held) = (self.mover.pose, self.range(), self.mover.is_held);
        let Decision { ground, path, traffic, found, .. } = self;
        let is_urgent = matches!(self.purpose, Purpose::Retreat | Purpose::Escape);
        let queue = traffic.join_queue(ground, path, pose, &found.neighbours, is_held).filter(|_| !is_urgent);
        let turn =
            traffic.ask(ground, path, if queue.is_some() { 0.0 } else { range }, is_held || is_urgent, self.seconds);
        let lift = traffic.board(ground, path, pose, is_stuck).unwrap_or_else(|()| {
            self.report.signal = Some(Signal::Lost);
            None
        });
        let door = if self.purpose == Purpose::Escape { None } else { traffic.door(ground, path, pose, range) };
        found.hold = [door, lift, turn, queue].into_iter().flatten().min_by(|a, b| a.distance.total_cmp(&b.distance));
        found.intent.queue = queue.or(found.hold).map(|hold| hold.queue);
        if let Some((distance, bodies)) = flight_ahead(ground, path, pose, range)
            && found.hold.is_none_or(|hold| distance < hold.distance)
        {
            (found.to_take_off, found.on_flight) = (Some(distance), bodies);
        }
    }
}
