//! Sets the course of a follower that is free to go along its path.

use super::decision::Decision;
use super::push::ask_to_give_way;
use super::stall::{GIVE_UP_AFTER, Stall};
use crate::runtime::follow::mover::Course;
use crate::runtime::follow::neighbours::{Neighbour, along, first_part};
use crate::runtime::follow::report::{Purpose, Signal};
use crate::runtime::follow::traffic::Hold;
use crate::runtime::probe::Stance;
use crate::runtime::world::{BodyId, Class, Queue};

/// A follower that makes less than this share of its free progress is impeded.
const MIN_GAIN: f32 = 0.5;

/// The seconds for which a follower in a passage asks those at its goal to make room, before it stops there.
const MAKE_ROOM_TIME: f32 = 3.0;

/// The course, and whether a body impedes it.
pub(super) fn go_on(now: &mut Decision<'_, '_>, stall: &Stall, is_pushed: bool) -> (Course, bool) {
    let (pace, width, left) = (now.ground.pace(), now.ground.width, distance_left(now));
    if matches!(now.purpose, Purpose::Chase { .. }) && left < width / 32.0 && !now.mover.is_held {
        now.report.signal = Some(Signal::Finished);
    }
    let insists = stall.insists() || is_pushed;
    let limits = [
        now.found.hold.map_or(2.0 * now.range(), |hold| hold.distance),
        now.found.to_take_off.map_or(f32::INFINITY, |distance| distance + width / 64.0),
        now.traffic.room_in_file(now.ground, now.path),
        left + width / 1024.0,
    ];
    let margin = if insists { width / 64.0 + pace.spacing / 8.0 } else { pace.spacing / 2.0 };
    let limit = limits.into_iter().fold(f32::INFINITY, f32::min);
    let mut course = Course { towards: None, limit, margin, is_exact: stall.misses_a_corner() };
    now.found.intent.way = now.path.way(now.ground, now.mover.pose, (to_exit(now) + 4.0 * width).max(8.0 * width));
    if now.is_waiting() {
        return (course, false);
    }
    let gain = steer(now, insists, &mut course);
    let is_slowed = now.found.blocker.is_some() && (gain < MIN_GAIN || stall.insists());
    if !is_goal_occupied(now, stall, is_slowed) {
        return (course, is_slowed || !now.found.on_flight.is_empty());
    }
    if let Purpose::Chase { target, .. } = now.purpose {
        let queue = Queue { place: target, direction: None, distance: left };
        (now.found.hold, now.found.intent.queue) = (Some(Hold { distance: 0.0, gate: None, queue }), Some(queue));
    } else if can_rest(now) {
        now.report.signal = Some(Signal::Finished);
    }
    (now.stop(), false)
}

/// Asks others to give way: those just ahead if it is impeded, and those who stand in its passage or its flight.
pub(super) fn clear_the_way(now: &mut Decision<'_, '_>, stall: &Stall, is_impeded: bool, pusher: Option<BodyId>) {
    let (rank, width) = (now.found.intent.rank, now.ground.width);
    let counts = |other: &Neighbour<'_>| {
        !may_stop_beside(now, stall, other) && ![target_body(now), pusher].contains(&Some(other.id))
    };
    let mut pushed = if is_impeded { ask_to_give_way(now, counts) } else { Vec::new() };
    pushed.extend(now.found.on_flight.iter().filter(|other| other.yields_to(rank)).map(|other| other.id));
    if now.traffic.has_turn() && now.found.hold.is_none() {
        let onward = now.path.line.direction_at(now.path.progress + f64::from(to_exit(now)));
        let is_behind = |queue: Queue| queue.direction.is_some_and(|direction| direction.dot(onward) >= 0.0);
        let stands = |other: &Neighbour<'_>| {
            !other.has_turn()
                && other
                    .intent
                    .is_some_and(|intent| intent.rank.class >= Class::Waiting && !intent.queue.is_some_and(is_behind))
        };
        let others =
            along(now.ground, &first_part(&now.found.intent.way, (to_exit(now) + 2.0 * width).min(12.0 * width)), 0.0);
        pushed.extend(
            others.iter().filter(|other| other.yields_to(rank) && stands(other) && counts(other)).map(|other| other.id),
        );
    }
    now.report.pushed = pushed;
}

/// Whether a route could start from where it is.
fn can_rest(now: &Decision<'_, '_>) -> bool {
    !now.mover.is_held || matches!(now.mover.pose.stance, Stance::Hanging { .. }) || now.path.forced_link().is_some()
}

/// Whether it is in a passage, or at its entry, and the goal is beyond it.
fn is_passing_through(now: &Decision<'_, '_>) -> bool {
    let is_in = |[entry, exit]: [f32; 2]| entry < 2.0 * now.ground.width && exit < distance_left(now);
    now.traffic.distances(now.path).is_some_and(is_in)
}

/// Whether it may stop beside a follower that is at its goal, rather than ask that one to make room.
fn may_stop_beside(now: &Decision<'_, '_>, stall: &Stall, other: &Neighbour<'_>) -> bool {
    let is_full = || stall.trouble > MAKE_ROOM_TIME || other.intent.is_some_and(|intent| intent.is_cornered);
    is_at_goal(now, other)
        && (matches!(now.purpose, Purpose::Chase { .. }) || can_rest(now) && (!is_passing_through(now) || is_full()))
}

fn distance_left(now: &Decision<'_, '_>) -> f32 {
    now.path.distance_left() - if let Purpose::Chase { within, .. } = now.purpose { within } else { 0.0 }
}

/// The distance to the exit of the passage for which it has the turn, or 0.
fn to_exit(now: &Decision<'_, '_>) -> f32 {
    now.traffic.distances(now.path).filter(|_| now.traffic.has_turn()).map_or(0.0, |[_, exit]| exit)
}

fn target_body(now: &Decision<'_, '_>) -> Option<BodyId> {
    if let Purpose::Chase { body, .. } = now.purpose { body } else { None }
}

/// Whether another follower has stopped for the same goal, and is nearer to it.
fn is_at_goal(now: &Decision<'_, '_>, other: &Neighbour<'_>) -> bool {
    let (goal, tolerance) = match now.purpose {
        Purpose::Travel(goal) => (goal, other.reach),
        // Each chaser last saw the target at a slightly different time.
        Purpose::Chase { target, .. } => (target, 3.0 * other.reach),
        _ => return false,
    };
    let queue = other.intent.and_then(|intent| intent.queue).filter(|queue| queue.direction.is_none());
    queue.is_some_and(|queue| queue.place.distance(goal) < tolerance && queue.distance < distance_left(now))
}

fn is_goal_occupied(now: &Decision<'_, '_>, stall: &Stall, is_slowed: bool) -> bool {
    let (ground, spacing, left) = (&*now.ground, now.ground.pace().spacing, distance_left(now));
    let stands_on_goal = |other: &Neighbour<'_>| {
        (other.intent.is_none() || Some(other.id) == target_body(now))
            && left < 2.0 * other.reach + spacing
            && other.place_on(ground, &[[ground.feet(now.path.line.end()); 2]], 0.0).is_some()
    };
    let touched = now.found.blocker.filter(|other| other.gap <= spacing.max(ground.width / 8.0));
    touched.is_some_and(|other| is_slowed && may_stop_beside(now, stall, &other) || stands_on_goal(&other))
        || stall.blocked > GIVE_UP_AFTER && left < ground.width
        || stall.blocked > GIVE_UP_AFTER / 2.0
            && now.found.on_flight.iter().any(|other| may_stop_beside(now, stall, other))
}

/// Turns the course aside if that passes the bodies ahead. Returns the share of its free progress that it then makes.
#[cfg(feature = "avoidance")]
fn steer(now: &mut Decision<'_, '_>, insists: bool, course: &mut Course) -> f32 {
    let (pose, width, direction, speed) = (now.mover.pose, now.ground.width, now.found.direction, now.speed());
    // With the turn, it keeps to its line and to its place in the file.
    let is_at_entry = || now.traffic.distances(now.path).is_some_and(|[entry, _]| entry < 2.0 * width);
    let is_in_file =
        now.traffic.has_turn() && now.found.blocker.map_or_else(is_at_entry, |other| !insists && other.has_turn());
    let can_steer =
        now.path.freedom() == crate::runtime::follow::line::Freedom::Free && direction * speed != glam::Vec2::ZERO;
    let corner = now.path.corners().next().filter(|_| can_steer && !is_in_file && !now.found.neighbours.is_empty());
    let Some(ahead) = corner.map(|corner| corner.pose.at - pose.at) else {
        return now.found.blocker.map_or(1.0, |other| other.velocity().dot(direction) / speed);
    };
    // Bodies beyond the next corner do not matter.
    let (chosen, gain) = super::steering::choose(now, now.sight().min(ahead.length().max(width / 4.0)), course.margin);
    if chosen != direction {
        course.towards = Some(pose.at + (chosen * ahead.truncate().length().max(width)).extend(ahead.z));
    }
    gain
}

/// Without avoidance, a follower keeps to its path until another asks it to give way.
#[cfg(not(feature = "avoidance"))]
fn steer(now: &mut Decision<'_, '_>, _: bool, _: &mut Course) -> f32 {
    if now.found.blocker.is_some() { 0.0 } else { 1.0 }
}
