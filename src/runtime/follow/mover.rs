//! Moves a follower by one stride, within its limits on speed, acceleration and turning, and never into a body.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::line::{Freedom, Point};
use super::neighbours::{around, hit_by_step};
use super::path::{Path, is_same_flight};
use crate::base::geometry::Move;
use crate::runtime::probe::Pose;
use crate::runtime::world::BodyId;

/// The cosine of the 30 degrees by which a follower may turn at once, to get onto a ladder or to take off.
const SNAP: f32 = 0.866;

const MAX_REFUSED: usize = 16;

/// What a follower has decided to do, until it next decides.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Course {
    /// The point that it heads for. `None` means that it follows its path.
    pub towards: Option<Vec3>,
    /// The distance within which it must stop.
    pub limit: f32,
    /// The gap at which it stops for a body.
    pub margin: f32,
    /// Whether it stops to turn, and so never leaves its path at a corner.
    pub is_exact: bool,
}

/// How a stride ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stride {
    Done,
    /// The course is used up, or the level is in its way.
    NeedsCourse,
    /// It would have gone into this body.
    Bumped(BodyId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Mover {
    pub pose: Pose,
    /// `None` until it first moves, so that it can start in any direction.
    pub facing: Option<Vec2>,
    /// The velocity of the last stride. Stairs and teleports add nothing to it.
    pub velocity: Vec3,
    /// Whether it is part of the way along a piece that it cannot leave.
    pub is_held: bool,
    pub is_in_flight: bool,
    /// The directions in which it has failed to step from here. A step has stricter rules than a walk.
    pub refused: Vec<Vec2>,
}

impl Mover {
    pub fn new(pose: Pose) -> Mover {
        Mover { pose, facing: None, velocity: Vec3::ZERO, is_held: false, is_in_flight: false, refused: Vec::new() }
    }

    pub fn stride(&mut self, ground: &mut Ground<'_>, path: &mut Path, course: &mut Course, seconds: f32) -> Stride {
        let previous = std::mem::take(&mut self.velocity);
        let may_follow = course.towards.is_none() && course.limit > 0.0;
        if may_follow && self.pass_empty_pieces(ground, path) && path.freedom() == Freedom::Flight {
            return Stride::NeedsCourse;
        }
        let on_path = course.towards.is_none().then(|| path.corners().next()).flatten();
        // It would never finish a distance that is as small as a rounding error.
        let may_move = course.limit > ground.width / 4096.0;
        let Some(target) = course.towards.or(on_path.map(|corner| corner.pose.at)).filter(|_| may_move) else {
            return Stride::Done;
        };
        let (pace, is_free) = (ground.pace(), course.towards.is_some() || path.freedom() == Freedom::Free);
        let by = on_path.map_or(self.pose.move_to(self.pose).unwrap_or_default(), |corner| corner.by);
        let (direction, distance) = flatten(by, target - self.pose.at).normalize_and_length();
        let turn = max_turn(pace.turn_rate * seconds);
        let error = self.turn_to(direction, if is_free { turn } else { Vec2::new(turn.x.min(SNAP), turn.y) }, turn);
        let heading = match self.facing {
            Some(facing) if error != Vec2::X => (facing * direction.truncate().length()).extend(direction.z),
            _ => direction,
        };

        let top = pace.speed_of(by);
        let mut wanted = (top * error.x.max(0.0).powi(2)).min(pace.approach_speed(course.limit, 0.0, seconds));
        if on_path.is_some() && distance < pace.braking_distance(top) + top * seconds {
            wanted = wanted.min(pace.approach_speed(distance, top * corner_speed(path, target, direction), seconds));
        }
        let speed = if is_free {
            previous.length().min(previous.dot(heading) / turn.x.max(0.5))
        } else {
            previous.dot(heading)
        };
        let (speed, fastest) = (speed.max(0.0), speed.max(0.0) + pace.acceleration * seconds);
        wanted = wanted.min(self.safe_speed(ground, heading, fastest.min(top), course.margin, seconds));
        let speed = wanted.max(speed - pace.braking * seconds).min(fastest).min(top);
        // A tight turn is slow, or the follower would circle round its target.
        let in_turn = if error == Vec2::X {
            f32::INFINITY
        } else {
            distance * turn.y.max(1.0 - turn.x) / (3.0 * error.y.max(-error.x))
        };
        let length = (speed * seconds).min(course.limit).min(ground.width / 2.0).min(in_turn);

        // From rest, or near a corner, it turns before it moves. So it can keep to a path that has no room to spare.
        let is_slow = course.is_exact || previous.length() < top / 8.0;
        let turns_in_place = on_path.is_some() && (is_slow || distance < ground.width * 0.75 && error.x < SNAP);
        let start = self.pose.at;
        let outcome = if on_path.is_some() && error == Vec2::X {
            self.follow(ground, path, course, [length, turn.x])
        } else if is_free && length > 0.0 && !turns_in_place {
            course.towards = Some(target);
            let outcome = self.step_off(ground, path, heading * length, distance);
            if outcome == Stride::NeedsCourse
                && self.pose.at == start
                && error == Vec2::X
                && self.refused.len() < MAX_REFUSED
            {
                self.refused.push(heading.truncate().normalize_or_zero());
            }
            outcome
        } else {
            Stride::Done
        };
        if self.pose.at != start {
            self.refused.clear();
        }
        let moved = flatten(by, self.pose.at - start);
        (self.velocity, course.limit) = (moved / seconds, course.limit - moved.length());
        outcome
    }

    /// Passes the pieces that end where the follower is. Returns whether there were any.
    fn pass_empty_pieces(&mut self, ground: &mut Ground<'_>, path: &mut Path) -> bool {
        let mut has_passed = false;
        while let Some(next) = path.next()
            && next.freedom != Freedom::Flight
            && next.distance(self.pose.at) < ground.width / 1024.0
            && hit_by_step(ground, ground.feet(self.pose), ground.feet(next.pose)).is_none()
        {
            path.pass(ground);
            (self.pose, has_passed) = (next.pose, true);
            self.is_held &= path.freedom() != Freedom::Free;
        }
        has_passed
    }

    /// Turns towards a direction. Returns the cosine and sine of the angle that is left.
    fn turn_to(&mut self, direction: Vec3, allowed: Vec2, turn: Vec2) -> Vec2 {
        let Some(wanted) = direction.truncate().try_normalize().filter(|_| direction.z.abs() < 0.95) else {
            return Vec2::X;
        };
        let facing = self.facing.unwrap_or(wanted);
        if facing.dot(wanted) >= allowed.x.min(0.999_999) {
            self.facing = Some(wanted);
            return Vec2::X;
        }
        let facing = facing.rotate(turn * Vec2::new(1.0, facing.perp_dot(wanted).signum())).normalize();
        self.facing = Some(facing);
        Vec2::new(facing.dot(wanted), facing.perp_dot(wanted).abs())
    }

    /// The highest speed from which it can stop short of the bodies ahead.
    fn safe_speed(&self, ground: &Ground<'_>, heading: Vec3, speed: f32, margin: f32, seconds: f32) -> f32 {
        let (pace, heading) = (ground.pace(), heading.truncate());
        let range = pace.braking_distance(speed) + speed * seconds + margin;
        let limits = around(ground, ground.feet(self.pose), range).into_iter().map(|other| {
            // It keeps a wider gap from a moving body, which may stop at once.
            let ahead = other.velocity().dot(heading).max(0.0);
            let distance = other.time_to_contact(heading, other.margin(margin));
            pace.approach_speed(distance, if distance > 0.0 { 0.8 * ahead } else { 0.5 * ahead }, seconds)
        });
        limits.fold(f32::INFINITY, f32::min)
    }

    fn step_off(&mut self, ground: &mut Ground<'_>, path: &mut Path, offset: Vec3, distance: f32) -> Stride {
        let Some(to) = ground.step(self.pose, offset) else { return Stride::NeedsCourse };
        if let Some(body) = hit_by_step(ground, ground.feet(self.pose), ground.feet(to)) {
            return Stride::Bumped(body);
        }
        path.leave(std::mem::replace(&mut self.pose, to));
        if distance < 3.0 * offset.length() { Stride::NeedsCourse } else { Stride::Done }
    }

    /// Goes along the path, round the corners whose cosine is at least `min_cosine`.
    fn follow(
        &mut self,
        ground: &mut Ground<'_>,
        path: &mut Path,
        course: &mut Course,
        [mut length, min_cosine]: [f32; 2],
    ) -> Stride {
        while length > 0.0 {
            path.trace_next(ground, self.pose);
            let Some(next) = path.next().filter(|next| next.freedom != Freedom::Flight) else {
                return Stride::NeedsCourse;
            };
            let (from, piece) = (self.pose, next.distance(self.pose.at));
            // A rounding error must not leave it short of a corner.
            let is_passed = piece <= length * 1.001;
            let to = if is_passed { next.pose } else { next.part_way(from.at, length / piece) };
            if let Some(body) = hit_by_step(ground, ground.feet(from), ground.feet(to)) {
                return Stride::Bumped(body);
            }
            (self.pose, path.progress, length) = (to, path.progress + f64::from(piece.min(length)), length - piece);
            self.is_held |= next.freedom == Freedom::Fixed;
            if !is_passed {
                break;
            }
            path.pass(ground);
            self.is_held &= path.freedom() != Freedom::Free;
            let Some(onward) = path.corners().next() else { return Stride::NeedsCourse };
            let before =
                flatten(next.by, to.at - from.at).try_normalize().or(self.facing.map(|facing| facing.extend(0.0)));
            let after = flatten(onward.by, onward.pose.at - to.at).try_normalize();
            let is_free = next.freedom == Freedom::Free && path.freedom() == Freedom::Free;
            let Some((before, after)) = before.zip(after).filter(|_| next.is_corner) else { continue };
            if before.dot(after) < if is_free { min_cosine } else { min_cosine.min(SNAP) } {
                if is_free
                    && !course.is_exact
                    && length > 0.0
                    && onward.distance(to.at) > ground.width
                    && piece + length > ground.width / 16.0
                {
                    // It overshoots the corner as it turns.
                    course.towards = Some(onward.pose.at);
                    self.step_off(ground, path, before * length, 0.0);
                }
                return Stride::NeedsCourse;
            }
        }
        Stride::Done
    }

    /// Turns towards the flight that starts here. Returns whether it faces that way.
    pub fn face_flight(&mut self, ground: &Ground<'_>, path: &Path, seconds: f32) -> bool {
        let is_own_move = |end: &Point| !matches!(end.by, Move::Teleport | Move::Ride | Move::Launch);
        let Some(end) = path.flight(0).last().filter(is_own_move) else { return true };
        let (direction, turn) = ((end.pose.at - self.pose.at).with_z(0.0), max_turn(ground.pace().turn_rate * seconds));
        self.turn_to(direction.normalize_or_zero(), Vec2::new(turn.x.min(SNAP), turn.y), turn) == Vec2::X
    }

    /// Goes along a flight. Returns the offset by which a teleport moved it.
    pub fn fly(&mut self, ground: &mut Ground<'_>, path: &mut Path, mut seconds: f32) -> Vec3 {
        let mut teleported = Vec3::ZERO;
        while self.is_in_flight {
            let Some(next) = path.next() else { break };
            let (speed, piece, offset) =
                (ground.pace().speed_of(next.by), next.distance(self.pose.at), next.pose.at - self.pose.at);
            if next.by == Move::Teleport {
                teleported += offset;
            } else if piece > 0.0 {
                self.velocity = flatten(next.by, offset) * speed / piece;
            }
            if piece > speed * seconds {
                self.pose = next.part_way(self.pose.at, speed * seconds / piece);
                break;
            }
            (self.pose, seconds) = (next.pose, if piece > 0.0 { seconds - piece / speed } else { seconds });
            path.pass(ground);
            self.is_in_flight = path.next().is_some_and(|after| is_same_flight(next, after));
        }
        teleported
    }
}

/// The part of an offset that counts as distance for a move.
fn flatten(by: Move, offset: Vec3) -> Vec3 {
    if by == Move::Walk { offset.with_z(0.0) } else { offset }
}

/// The cosine and sine of an angle in degrees, up to a half turn.
fn max_turn(degrees: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(degrees.min(180.0).to_radians());
    Vec2::new(cos, sin)
}

/// The share of its top speed at which a follower may reach the first corner of its path.
fn corner_speed(path: &Path, corner: Vec3, direction: Vec3) -> f32 {
    let Some(next) = path.corners().nth(1) else { return 1.0 };
    let by = if next.freedom == Freedom::Flight { Move::Walk } else { next.by };
    let cosine = flatten(by, next.pose.at - corner).try_normalize().map_or(1.0, |onward| onward.dot(direction));
    let is_held = next.freedom != Freedom::Free;
    if next.by == Move::Teleport {
        1.0
    } else if is_held && cosine < SNAP {
        0.0
    } else {
        cosine.max(0.0)
    }
}
