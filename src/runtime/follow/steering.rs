//! Steering round bodies.
//!
//! A follower weighs a fan of steps by how far each strays and how soon it would meet someone. Where there is no
//! room to pass, the one of lower rank backs away, and lends that rank to push those behind it. So a doorway always
//! clears for whoever has been on its way longest.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::{Crowd, Neighbour};
use crate::runtime::world::{AvoidanceState, Rank};

/// How many bodies a push can pass through.
const MAX_REMOVE: u8 = 8;

/// The cosine and sine of each turn that is tried: 0, 22.5, 45, 67.5 and 90 degrees.
const TURNS: [Vec2; 5] = [
    Vec2::X,
    Vec2::new(0.9239, 0.3827),
    Vec2::splat(std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.3827, 0.9239),
    Vec2::Y,
];

/// The share of its speed that it may still have the other way, when it sets off of its own will.
const ABOUT_TURN: f32 = 0.1;

// Standing still costs 1.
const MEETING_A_SUPERIOR: f32 = 1.6;
const MEETING_AN_INFERIOR: f32 = 0.7;
const SWERVING: f32 = 0.12;
/// Both keep right, so two who meet head on do not mirror each other.
const TURNING_LEFT: f32 = 0.04;

/// Velocities are in plan.
pub(super) struct Steering<'a> {
    pub crowd: &'a Crowd,
    pub speed: f32,
    pub spacing: f32,
    /// Seconds to look ahead.
    pub horizon: f32,
    /// Its velocity of late.
    pub momentum: Vec2,
}

impl Crowd {
    /// The direction to go in, given that of the route. Takes the rank of a follower that is pushing this one.
    pub fn give_way(&mut self, heading: Vec2, spacing: f32) -> Vec2 {
        let pushes = |other: &Neighbour| {
            let its =
                other.conduct.filter(|its| its.rank < self.rank && its.rank.remove < MAX_REMOVE && !its.squeezes)?;
            let away = self.away_from(other);
            (other.distance < other.reach + spacing && its.wish.dot(away) > 0.3).then_some((its, away))
        };
        let mut wish = heading;
        if let Some((pusher, away)) = self.neighbours.iter().filter_map(pushes).min_by_key(|(its, _)| its.rank) {
            self.rank = Rank { remove: pusher.rank.remove + 1, ..pusher.rank };
            if heading.dot(away) < 0.5 {
                let aside = pusher.wish.perp() * if pusher.wish.perp_dot(away) < 0.0 { -1.0 } else { 1.0 };
                wish = (away + aside * 0.7).normalize();
            }
        }
        // Backing away from one who squeezes past would only keep the two overlapped, unless it is getting nowhere.
        let gets_on = |its: AvoidanceState, reach: f32| its.squeezes && its.velocity.dot(its.wish) > reach;
        let is_passing = |other: &Neighbour| {
            if self.outranks(other) {
                self.squeezes
            } else {
                other.conduct.is_some_and(|its| gets_on(its, other.reach))
            }
        };
        let overlapped =
            self.neighbours.iter().filter(|other| other.distance < other.reach * 0.99 && !is_passing(other));
        let parting: Vec2 = overlapped.map(|other| self.away_from(other)).sum();
        if parting == Vec2::ZERO { wish } else { (wish + parting.normalize() * 1.5).normalize_or_zero() }
    }
}

impl Steering<'_> {
    /// The velocities that are better than standing still, best first. The wish itself is among them unchanged,
    /// and alone if it `is_proved` against the level and meets nobody.
    pub fn options(&self, wish: Vec2, must_move: bool, is_proved: bool) -> SmallVec<[Vec2; 10]> {
        let straight = wish * self.speed;
        // One who has just been pushed back stands a moment, instead of trembling to and fro.
        let is_about_turn = |velocity: Vec2| velocity.dot(self.momentum) < -ABOUT_TURN * self.speed.powi(2);
        if !must_move && is_about_turn(straight) {
            return SmallVec::new();
        }
        if !must_move && is_proved && self.threat(straight) == 0.0 {
            return SmallVec::from_slice(&[straight]);
        }
        let turns = TURNS.iter().map(|turn| *turn * Vec2::new(1.0, -1.0)).chain(TURNS[1..].iter().copied());
        let weigh = |turn: Vec2| {
            let velocity = if turn.y == 0.0 { straight } else { straight.rotate(turn) };
            let swerve = velocity.distance(self.momentum) / self.speed * SWERVING;
            (1.0 - turn.x + self.threat(velocity) + swerve + if turn.y > 0.0 { TURNING_LEFT } else { 0.0 }, velocity)
        };
        let is_worth_it =
            |&(cost, velocity): &(f32, Vec2)| must_move || cost < 1.0 + SWERVING && !is_about_turn(velocity);
        let mut options: SmallVec<[(f32, Vec2); 10]> = turns.map(weigh).filter(is_worth_it).collect();
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        options.into_iter().map(|(_, velocity)| velocity).collect()
    }

    /// How dear the soonest meeting is, from 0 at the horizon.
    fn threat(&self, velocity: Vec2) -> f32 {
        let threat_of = |other: &Neighbour| {
            let is_inferior = self.crowd.outranks(other);
            let closing = velocity - other.conduct.map_or(Vec2::ZERO, |its| its.velocity);
            let (toward, room) =
                (closing.dot(other.offset), other.distance.powi(2) - (other.reach + self.spacing / 2.0).powi(2));
            let discriminant = toward * toward - closing.length_squared() * room;
            if toward <= 0.0 || discriminant <= 0.0 || is_inferior && self.crowd.squeezes {
                return 0.0;
            }
            let time = room.max(0.0) / (toward + discriminant.sqrt());
            // A glancing touch matters less than a meeting head on.
            let squareness = (toward / (closing.length() * other.distance)).min(1.0);
            (1.0 - time / self.horizon).max(0.0)
                * squareness
                * if is_inferior { MEETING_AN_INFERIOR } else { MEETING_A_SUPERIOR }
        };
        self.crowd.neighbours.iter().map(threat_of).fold(0.0, f32::max)
    }
}
