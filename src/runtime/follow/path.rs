//! The rest of a follower's way: an *approach* from where it is to its *aim* on the line, and then the line.
//!
//! The aim runs ahead as far as the follower can go straight, which pulls the route taut. Each step off the approach
//! is added to it, so there is always a probed way back to the line.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::line::{Freedom, Line, Point, segments, straight_pieces};
use crate::base::geometry::Move;
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, Motion, ProbeMode};
use crate::runtime::world::Segment;

/// How far ahead the aim may be, in hull widths.
pub(super) const SIGHT: f32 = 16.0;

/// The most segments in the way that a follower tells others.
const MAX_WAY: usize = 24;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Waypoint {
    point: Point,
    /// False for a straight move whose heights are not traced yet.
    is_traced: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Path {
    pub line: Line,
    /// A stack: the next piece is last.
    approach: Vec<Waypoint>,
    /// Whether the follower's last move was a step off its approach.
    has_left: bool,
    /// The station at which the approach ends.
    aim: f64,
    /// The station after the last piece that was not free.
    free_since: f64,
    /// About the follower's station.
    pub progress: f64,
}

impl Path {
    pub fn new(start: Pose, legs: Vec<Leg>) -> Path {
        Path {
            line: Line::new(start, legs),
            approach: Vec::new(),
            has_left: false,
            aim: -1.0,
            free_since: 0.0,
            progress: 0.0,
        }
    }

    pub fn is_valid(&self) -> bool {
        self.line.is_valid() && self.approach.iter().all(|each| each.point.leg < self.line.legs.len().max(1))
    }

    /// The piece that the follower is on.
    pub fn next(&self) -> Option<Point> {
        self.approach.last().map(|waypoint| waypoint.point)
    }

    pub fn freedom(&self) -> Freedom {
        self.next().map_or(Freedom::Free, |point| point.freedom)
    }

    /// The current leg, if it is a forced link on which a follower can stop.
    pub fn forced_link(&self) -> Option<&Leg> {
        self.legs().first().filter(|leg| leg.is_overridden && leg.entity.is_none() && self.freedom() == Freedom::Fixed)
    }

    /// The index of the current leg.
    pub fn leg(&self) -> usize {
        let passing = self.line.after(self.progress).first().map(|(_, point)| point.leg);
        match (self.next(), passing) {
            (Some(next), Some(leg)) if next.freedom == Freedom::Free => leg.min(next.leg),
            (Some(next), _) => next.leg,
            (None, _) if self.aim < 0.0 => 0,
            (None, _) => self.line.corners_after(self.aim).next().map_or(self.line.legs.len(), |(_, point)| point.leg),
        }
    }

    pub fn legs(&self) -> &[Leg] {
        &self.line.legs[self.leg()..]
    }

    /// The index of the leg that the approach ends on.
    pub fn aimed_leg(&self) -> usize {
        self.approach.first().map_or(self.leg(), |last| last.point.leg.max(self.leg()))
    }

    /// Whether the way back to the line is long and has bends, so that a new route would be better.
    pub fn has_strayed(&self, ground: &Ground<'_>) -> bool {
        let bends = self.approach.iter().filter(|each| each.point.is_corner).count();
        self.progress < -ground.widths(2.0) || bends > 2 && self.aim - self.progress > ground.widths(4.0)
    }

    pub fn aims_at_end(&self) -> bool {
        self.aim >= self.line.length()
    }

    /// The point at a distance along the path.
    pub fn ahead(&self, mut from: Vec3, mut distance: f32) -> Vec3 {
        for corner in self.corners() {
            let length = corner.distance(from);
            if length > distance {
                return corner.part_way(from, distance / length).at;
            }
            (from, distance) = (corner.pose.at, distance - length);
        }
        from
    }

    /// Drops the legs after the one that the approach ends on.
    pub fn cut_short(&mut self) {
        self.line.end_after(self.aimed_leg());
    }

    /// The traced pieces ahead, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Point> {
        let approach = self.approach.iter().rev().map(|waypoint| waypoint.point);
        approach.chain(self.line.after(self.aim).iter().map(|(_, point)| *point))
    }

    /// The corners ahead, up to the end of the route.
    pub fn corners(&self) -> impl Iterator<Item = Point> {
        let approach = self.approach.iter().rev().map(|waypoint| waypoint.point).filter(|point| point.is_corner);
        approach.chain(self.line.corners_after(self.aim).map(|(_, point)| point))
    }

    /// The pieces of the flight that starts with the `skipped` piece from here. Each jump is a flight of its own.
    pub fn flight(&self, skipped: usize) -> impl Iterator<Item = Point> {
        let mut last = None::<Point>;
        self.pieces().skip(skipped).take_while(move |&point| {
            let goes_on = last.replace(point).is_none_or(|last| is_same_flight(last, point));
            point.freedom == Freedom::Flight && goes_on
        })
    }

    pub fn distance_left(&self) -> f32 {
        (self.line.length() - self.progress) as f32
    }

    pub fn is_over(&self) -> bool {
        self.approach.is_empty() && self.line.corners_after(self.aim).next().is_none()
    }

    /// The way of the feet for a distance ahead.
    pub fn way(&self, ground: &Ground<'_>, from: Pose, distance: f32) -> Vec<Segment> {
        let (mut left, mut start) = (distance, from.at);
        let corners = self.corners().take(MAX_WAY).map_while(|point| {
            let (length, allowed, from) = (point.distance(start), left, start);
            (left, start) = (left - length, point.pose.at);
            let pose = if length > allowed { point.part_way(from, allowed / length) } else { point.pose };
            (allowed > 0.0).then_some(Point { pose, ..point })
        });
        segments(ground, from, corners)
    }

    /// Takes the next straight part of the line, if the approach is used up.
    pub fn refill(&mut self, ground: &mut Ground<'_>) {
        if !self.approach.is_empty() {
            return;
        }
        if self.aim < 0.0 {
            self.line.trace_to(ground, 0.0);
            self.aim = 0.0;
        }
        self.line.trace_to(ground, self.aim);
        let ahead = self.line.after(self.aim);
        let Some(&(corner, _)) = ahead.iter().find(|(_, point)| point.is_corner) else { return };
        let pieces = ahead.iter().take_while(|(station, _)| *station <= corner);
        self.approach.extend(pieces.map(|&(_, point)| Waypoint { point, is_traced: true }));
        self.approach.reverse();
        self.aim = corner;
        // A flight is reserved as a whole, so its end must be known.
        while self.line.after(corner).iter().all(|(_, point)| point.freedom == Freedom::Flight)
            && self.line.trace_more(ground)
        {}
    }

    /// Traces the next piece, if that was put off.
    pub fn trace_next(&mut self, ground: &mut Ground<'_>, from: Pose) {
        let Some(Waypoint { point, .. }) = self.approach.pop_if(|next| !next.is_traced) else { return };
        let poses = ground.trace(point.by, from, point.pose, ProbeMode::OffGraph).unwrap_or_else(|| vec![point.pose]);
        self.approach.extend(straight_pieces(poses, point).rev().map(|point| Waypoint { point, is_traced: true }));
    }

    /// Records that the follower has reached the end of its piece.
    pub fn pass(&mut self, ground: &mut Ground<'_>) {
        if self.approach.pop().is_some_and(|passed| passed.point.freedom != Freedom::Free) {
            self.free_since = self.aim;
        }
        if self.approach.is_empty() {
            self.progress = self.aim;
        }
        self.refill(ground);
    }

    /// Records that the follower has stepped off its approach at a pose.
    pub fn leave(&mut self, pose: Pose) {
        let (by, leg) = (pose.move_to(pose).unwrap_or_default(), self.next().map_or(0, |next| next.leg));
        let point = Point { pose, by, freedom: Freedom::Free, leg, is_corner: true };
        self.approach.push(Waypoint { point, is_traced: false });
        self.has_left = true;
    }

    /// Replaces the approach with these pieces, which end at a station.
    pub fn divert(&mut self, pieces: impl DoubleEndedIterator<Item = Point>, station: f64) {
        self.approach.clear();
        self.approach.extend(pieces.rev().map(|point| Waypoint { point, is_traced: true }));
        self.aim = station;
    }

    /// Puts these pieces before the start of a new path.
    pub fn lead_in(&mut self, pieces: &[Point]) {
        self.divert(pieces.iter().map(|point| Point { leg: 0, ..*point }), 0.0);
        self.approach.iter_mut().for_each(|each| each.is_traced = false);
    }

    /// The corners that lead back to the line, and then the next corner, as far as the pieces are free.
    pub fn way_to_line(&self) -> Vec<Point> {
        let count = self.approach.iter().filter(|each| each.point.is_corner).count();
        self.corners().take(count + 1).take_while(|point| point.freedom == Freedom::Free).collect()
    }

    pub fn measure(&mut self, from: Vec3) {
        let mut start = from;
        let lengths = self
            .approach
            .iter()
            .rev()
            .map(|each| each.point.distance(std::mem::replace(&mut start, each.point.pose.at)));
        self.progress = self.aim.max(0.0) - f64::from(lengths.sum::<f32>());
    }

    /// Finds a way back for a follower that the game has moved from one pose to another. Returns false if there is none.
    pub fn rejoin(&mut self, ground: &mut Ground<'_>, was: Pose, now: Pose) -> bool {
        self.leave(was);
        self.reaim(ground, now, self.aim)
    }

    /// Shortens the approach, and moves the aim on, but not beyond `limit`. Returns false if the follower has left
    /// its approach and cannot go straight to any point of it.
    pub fn reaim(&mut self, ground: &mut Ground<'_>, from: Pose, limit: f64) -> bool {
        let free = self.approach.iter().rev().take_while(|each| each.point.freedom == Freedom::Free).count();
        let first = self.approach.len() - free;
        let is_straight = self.approach.iter().skip(first + 1).all(|each| !each.point.is_corner) && !self.has_left;
        let reaches_line = first == 0 && free > 0;
        let is_direct = reaches_line && self.aim_further(ground, from, limit)
            || is_straight
            || reaches_line && self.aim_again(ground, from)
            || self.skip_steps(ground, from, first);
        self.has_left = false;
        self.measure(from.at);
        is_direct
    }

    fn aim_further(&mut self, ground: &mut Ground<'_>, from: Pose, limit: f64) -> bool {
        let (start, limit) = (self.aim, limit.min(self.progress + ground.widths(SIGHT)));
        self.line.trace_to(ground, limit);
        let far = self.line.free_until(ground, self.progress, start, limit);
        // A small gain is not worth a probe while the aim is far off.
        let is_small = far < start + ground.widths(2.0) && far == limit && start > self.progress + ground.widths(4.0);
        let mut gain = ground.widths(0.5);
        while self.aim < far && !is_small {
            let station = if start + 2.0 * gain < far { start + gain } else { far };
            let max_cost = self.cost_to(ground, from, station);
            if !self.aim_at(ground, from, station, max_cost) {
                break;
            }
            gain *= 4.0;
        }
        self.aim > start
    }

    /// The cost of reaching a station by way of the aim. A shortcut must not cost more.
    fn cost_to(&self, ground: &Ground<'_>, mut from: Pose, station: f64) -> f32 {
        if !ground.tester.costs.alters_costs {
            return f32::INFINITY;
        }
        let corners = self.line.corners_after(self.aim).take_while(|(own, _)| *own < station).map(|(_, point)| point);
        let ends = [self.line.at(self.aim)].into_iter().chain(corners).chain([self.line.at(station)]);
        let cost = |end: Point| {
            let motion = Motion::new(end.by, std::mem::replace(&mut from, end.pose), end.pose);
            ground.tester.costs.estimate_cost(motion).unwrap_or(f32::INFINITY)
        };
        ends.map(cost).sum::<f32>() * 1.001
    }

    fn aim_again(&mut self, ground: &mut Ground<'_>, from: Pose) -> bool {
        let mut last = f64::INFINITY;
        [self.aim, self.progress + ground.widths(3.0), self.progress + ground.widths(1.0)].into_iter().any(|station| {
            let station = station.max(self.free_since).min(self.aim);
            station < std::mem::replace(&mut last, station)
                && self.is_clear_to_aim(ground, station)
                && self.aim_at(ground, from, station, f32::INFINITY)
        })
    }

    /// Changes in the world are tested only against the path. One may have blocked a part of the line that it skips.
    fn is_clear_to_aim(&self, ground: &mut Ground<'_>, station: f64) -> bool {
        if station >= self.aim || ground.is_escaping {
            return true;
        }
        let mut from = self.line.at(station).pose;
        let between = self.line.after(station).iter().take_while(|(own, _)| *own < self.aim).map(|(_, point)| *point);
        between
            .chain([self.line.at(self.aim)])
            .all(|to| ground.is_clear(std::mem::replace(&mut from, to.pose), to.pose))
    }

    fn aim_at(&mut self, ground: &mut Ground<'_>, from: Pose, station: f64, max_cost: f32) -> bool {
        let point = self.line.at(station);
        let Some((by, _)) = ground.straight_move(from, point.pose).filter(|(_, cost)| *cost <= max_cost) else {
            return false;
        };
        let point = Point { by, freedom: Freedom::Free, is_corner: true, ..point };
        self.approach.clear();
        self.approach.push(Waypoint { point, is_traced: false });
        self.aim = station;
        true
    }

    /// Goes straight to an earlier step, trying from the `first` towards the latest.
    fn skip_steps(&mut self, ground: &mut Ground<'_>, from: Pose, first: usize) -> bool {
        let mut index = first;
        while let Some(&Waypoint { point, .. }) = self.approach.get(index) {
            if let Some((by, _)) = ground.straight_move(from, point.pose) {
                self.approach.truncate(index);
                self.approach.push(Waypoint { point: Point { by, is_corner: true, ..point }, is_traced: false });
                return true;
            }
            index += (self.approach.len() - index).div_ceil(2);
        }
        false
    }
}

/// Whether the second piece continues the flight of the first.
pub(super) fn is_same_flight(first: Point, second: Point) -> bool {
    let is_thrown = |point: Point| matches!(point.by, Move::Launch | Move::Teleport);
    second.freedom == Freedom::Flight && (first.leg == second.leg || is_thrown(first) && is_thrown(second))
}
