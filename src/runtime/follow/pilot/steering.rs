//! Chooses a direction that passes other bodies.
//!
//! A follower scores a fan of directions by how near each would bring it to a point straight ahead, before it met a
//! body or a wall. It expects other bodies to keep their velocities. Two more terms keep a dense crowd fluid: it keeps
//! right of those who come towards it, so that lanes form, and it moves away from those who are too near.

use glam::Vec2;

use super::decision::Decision;
use crate::runtime::follow::neighbours::Neighbour;

/// The cosine and sine of each turn that is tried, from 10 to 165 degrees.
const TURNS: [Vec2; 9] = [
    Vec2::new(0.984_808, 0.173_648),
    Vec2::new(0.939_693, 0.342_02),
    Vec2::new(0.838_671, 0.544_639),
    Vec2::new(0.669_131, 0.743_145),
    Vec2::new(0.438_371, 0.898_794),
    Vec2::new(0.173_648, 0.984_808),
    Vec2::new(-0.173_648, 0.984_808),
    Vec2::new(-0.642_788, 0.766_044),
    Vec2::new(-0.965_926, 0.258_819),
];

// A clear way straight ahead scores 1.
/// The cost of any turn to the left, so that two followers that meet head on do not mirror each other.
const LEFT_TURN_COST: f32 = 0.03;
/// The worth of a right angle to the right, when three or more followers come towards it.
const KEEP_RIGHT: f32 = 1.0;
/// The cost of a right angle away from the way that it faces, so that it keeps to the side that it chose.
const SWERVE_COST: f32 = 0.15;
/// The worth of moving away from a follower that it touches, if that one ranks below it or above it.
const PRESSURE: [f32; 2] = [0.1, 0.6];

/// The most directions that are probed for walls.
const MAX_PROBES: usize = 4;

/// The best direction within `range`, and its gain: 1 for a clear way ahead, and 0 for standing still.
pub(super) fn choose(now: &mut Decision<'_, '_>, range: f32, margin: f32) -> (Vec2, f32) {
    let (neighbours, wanted, speed) = (&now.found.neighbours, now.found.direction, now.speed());
    let bodies = smallvec::SmallVec::<[_; 10]>::from_iter(
        neighbours.iter().map(|other| (other, other.velocity(), other.margin(margin))),
    );
    let free = |direction: Vec2| {
        let times =
            bodies.iter().map(|(other, velocity, margin)| other.time_to_contact(direction * speed - velocity, *margin));
        times.fold(f32::INFINITY, f32::min) * speed / range
    };
    let ahead = free(wanted);
    if ahead >= 1.0 {
        return (wanted, 1.0);
    }
    let (comfort, rank, mut oncoming, mut pressure) =
        (2.0 * now.ground.pace().spacing, now.found.intent.rank, 0.0_f32, Vec2::ZERO);
    for (other, heading) in neighbours.iter().filter_map(|other| Some((other, other.heading()?))) {
        oncoming += if other.offset.dot(wanted) > 0.0 && heading.dot(wanted) < 0.0 { 1.0 / 3.0 } else { 0.0 };
        if other.gap < comfort {
            pressure -= other.offset.normalize_or_zero()
                * PRESSURE[usize::from(!Neighbour::yields_to(other, rank))]
                * (1.0 - other.gap.max(0.0) / comfort.max(f32::MIN_POSITIVE));
        }
    }
    let facing = now.mover.facing.unwrap_or(wanted);
    let gain = |turn: Vec2, free: f32| free.min(turn.x).max(0.0) * (2.0 * turn.x - free.min(turn.x));
    let score = |turn: Vec2, free: f32| {
        let (direction, keeping_right) = (wanted.rotate(turn), -turn.y * KEEP_RIGHT * oncoming.min(1.0));
        let side = if turn.y > 0.0 { keeping_right - LEFT_TURN_COST } else { keeping_right * (4.0 * free).min(1.0) };
        gain(turn, free) + side + pressure.dot(direction) * (8.0 * free).min(1.0)
            - SWERVE_COST * (1.0 - facing.dot(direction))
    };
    let mut best = (score(Vec2::X, ahead), wanted, gain(Vec2::X, ahead));
    let mut options = smallvec::SmallVec::<[(f32, Vec2, f32); 2 * TURNS.len()]>::new();
    for turn in TURNS.into_iter().flat_map(|turn| [turn * Vec2::new(1.0, -1.0), turn]) {
        if score(turn, 1.0) > best.0 {
            let free = free(wanted.rotate(turn)).min(turn.x.max(0.25));
            options.push((score(turn, free), turn, free));
        }
    }
    options.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (bound, turn, free) in options.into_iter().take(MAX_PROBES) {
        if bound <= best.0 {
            break;
        }
        let free = now.ground.room_to_step(now.mover.pose, wanted.rotate(turn), free * range) / range;
        if score(turn, free) > best.0 {
            best = (score(turn, free), wanted.rotate(turn), gain(turn, free));
        }
    }
    (best.1, best.2)
}
