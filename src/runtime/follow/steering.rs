//! Chooses a velocity that avoids other bodies.
//!
//! A follower scores a fan of velocities by how far each turns and how soon it would hit a body. Where there is no
//! room to pass, the follower of lower priority backs away, and borrows the pusher's priority to push others.
//! A doorway therefore always clears for the follower that has been travelling longest.

use glam::Vec2;
use smallvec::SmallVec;

use super::crowd::{Crowd, Neighbour};
use crate::runtime::world::Rank;

/// How many bodies a push can pass through.
const MAX_PUSH_CHAIN: u8 = 8;

/// The cosine and sine of each turn that is tried: 0, 22.5, 45, 67.5 and 90 degrees.
const TURNS: [Vec2; 5] = [
    Vec2::X,
    Vec2::new(0.9239, 0.3827),
    Vec2::splat(std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.3827, 0.9239),
    Vec2::Y,
];

/// Unless it is pushed, a follower starts to move only when its speed in the opposite direction is below this share.
const MAX_REVERSE_SPEED: f32 = 0.1;

// The costs of hitting a body and of changing velocity. Standing still costs 1.
const HIGHER_PRIORITY_COST: f32 = 1.6;
const LOWER_PRIORITY_COST: f32 = 0.7;
const SWERVE_COST: f32 = 0.12;
/// Followers keep right, so that two that meet head on do not mirror each other.
const LEFT_TURN_COST: f32 = 0.04;

/// All velocities are horizontal.
pub(super) struct Steering<'a> {
    pub crowd: &'a Crowd,
    pub speed: f32,
    pub spacing: f32,
    /// Seconds to look ahead.
    pub horizon: f32,
    pub recent_velocity: Vec2,
}

impl Crowd {
    /// Adjusts the route's heading for pushes and overlaps. A follower that is pushed borrows the pusher's rank.
    pub fn give_way(&mut self, heading: Vec2, spacing: f32) -> Vec2 {
        let pushes = |other: &Neighbour| {
            let state = other
                .avoidance
                .filter(|state| state.rank < self.rank && state.rank.push_depth < MAX_PUSH_CHAIN && !state.squeezes)?;
            let away = self.away_from(other);
            (other.distance < other.reach + spacing && state.preferred_direction.dot(away) > 0.3)
                .then_some((state, away))
        };
        let mut preferred_direction = heading;
        if let Some((pusher, away)) = self.neighbours.iter().filter_map(pushes).min_by_key(|(state, _)| state.rank) {
            self.rank = Rank { push_depth: pusher.rank.push_depth + 1, ..pusher.rank };
            if heading.dot(away) < 0.5 {
                let aside = pusher.preferred_direction.perp()
                    * if pusher.preferred_direction.perp_dot(away) < 0.0 { -1.0 } else { 1.0 };
                preferred_direction = (away + aside * 0.7).normalize();
            }
        }
        // Backing away from a follower that is squeezing past would prolong the overlap, unless that follower is stuck.
        let is_passing = |other: &Neighbour| match other.avoidance {
            _ if self.outranks(other) => self.squeezes,
            state => {
                state.is_some_and(|state| state.squeezes && state.velocity.dot(state.preferred_direction) > other.reach)
            }
        };
        let overlapped =
            self.neighbours.iter().filter(|other| other.distance < other.reach * 0.99 && !is_passing(other));
        let separation: Vec2 = overlapped.map(|other| self.away_from(other)).sum();
        if separation == Vec2::ZERO {
            preferred_direction
        } else {
            (preferred_direction + separation.normalize() * 1.5).normalize_or_zero()
        }
    }
}

impl Steering<'_> {
    /// The velocities that are better than standing still, best first. If `is_probed` is set and `preferred_direction`
    /// hits no body, it returns only that velocity.
    pub fn candidates(&self, preferred_direction: Vec2, must_move: bool, is_probed: bool) -> SmallVec<[Vec2; 10]> {
        let straight = preferred_direction * self.speed;
        // A follower that was just pushed back waits a moment, so that it does not oscillate.
        let reverses = |velocity: Vec2| velocity.dot(self.recent_velocity) < -MAX_REVERSE_SPEED * self.speed.powi(2);
        if !must_move && reverses(straight) {
            return SmallVec::new();
        }
        if !must_move && is_probed && self.collision_cost(straight) == 0.0 {
            return SmallVec::from_slice(&[straight]);
        }
        let turns = TURNS.iter().map(|turn| *turn * Vec2::new(1.0, -1.0)).chain(TURNS[1..].iter().copied());
        let score = |turn: Vec2| {
            let velocity = if turn.y == 0.0 { straight } else { straight.rotate(turn) };
            let swerve = velocity.distance(self.recent_velocity) / self.speed * SWERVE_COST;
            (
                1.0 - turn.x + self.collision_cost(velocity) + swerve + if turn.y > 0.0 { LEFT_TURN_COST } else { 0.0 },
                velocity,
            )
        };
        let is_useful = |&(cost, velocity): &(f32, Vec2)| must_move || cost < 1.0 + SWERVE_COST && !reverses(velocity);
        let mut candidates: SmallVec<[(f32, Vec2); 10]> = turns.map(score).filter(is_useful).collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        candidates.into_iter().map(|(_, velocity)| velocity).collect()
    }

    /// The cost of the worst collision at this velocity. It falls to 0 at the horizon.
    fn collision_cost(&self, velocity: Vec2) -> f32 {
        let cost_of = |other: &Neighbour| {
            let has_lower_priority = self.crowd.outranks(other);
            let closing = velocity - other.avoidance.map_or(Vec2::ZERO, |state| state.velocity);
            let (toward, room) =
                (closing.dot(other.offset), other.distance.powi(2) - (other.reach + self.spacing / 2.0).powi(2));
            let discriminant = toward * toward - closing.length_squared() * room;
            if toward <= 0.0 || discriminant <= 0.0 || has_lower_priority && self.crowd.squeezes {
                return 0.0;
            }
            let time = room.max(0.0) / (toward + discriminant.sqrt());
            // A glancing touch matters less than a head-on collision.
            let directness = (toward / (closing.length() * other.distance)).min(1.0);
            (1.0 - time / self.horizon).max(0.0)
                * directness
                * if has_lower_priority { LOWER_PRIORITY_COST } else { HIGHER_PRIORITY_COST }
        };
        self.crowd.neighbours.iter().map(cost_of).fold(0.0, f32::max)
    }
}
