//! A route as a line of probed points, which is traced a little ahead of the follower.
//!
//! A *station* is a distance along the line. Stairs add nothing to it.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use crate::base::geometry::Move;
use crate::runtime::graph::parabola;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, stored_legs};
use crate::runtime::world::Segment;

/// A jump is split into this many chords, which then differ from its parabola by less than the hull's clearance.
const CHORDS: u8 = 64;

/// How freely a follower moves on a piece of the line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Freedom {
    /// It may leave the piece, or cut across it.
    Free,
    /// It must keep to the piece, but may stop: a ladder or a forced link.
    Fixed,
    /// It cannot stop: a jump, a fall, a launch, a teleport or a ride.
    Flight,
}

/// The end of one straight piece.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Point {
    pub pose: Pose,
    /// The move that sets the speed. The level parts of a drop or a climb are walks.
    pub by: Move,
    pub freedom: Freedom,
    pub leg: usize,
    /// Whether the line may bend here, seen from above.
    pub is_corner: bool,
}

impl Point {
    /// The length of the piece.
    pub fn distance(&self, from: Vec3) -> f32 {
        match self.by {
            Move::Teleport => 0.0,
            Move::Walk => from.truncate().distance(self.pose.at.truncate()),
            _ => from.distance(self.pose.at),
        }
    }

    /// The pose at a share of the way along the piece.
    pub fn part_way(&self, from: Vec3, share: f32) -> Pose {
        let stance = if self.pose.stance == Stance::Pinned { Stance::Standing } else { self.pose.stance };
        // `lerp` would round an axis that does not change.
        let at = from + (self.pose.at - from) * share;
        if self.by == Move::Teleport { self.pose } else { Pose { at, stance } }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Line {
    #[serde(with = "stored_legs")]
    pub legs: Vec<Leg>,
    /// Each point with its station. The first is the start.
    points: Vec<(f64, Point)>,
    /// The number of legs that are traced, and the length of the others.
    traced: usize,
    untraced_length: f64,
}

impl Line {
    pub fn new(start: Pose, legs: Vec<Leg>) -> Line {
        let start = Point { pose: start, by: Move::Walk, freedom: Freedom::Free, leg: 0, is_corner: true };
        Line { untraced_length: length_of(&legs), legs, points: vec![(0.0, start)], traced: 0 }
    }

    pub fn append(&mut self, legs: Vec<Leg>) {
        self.untraced_length += length_of(&legs);
        self.legs.extend(legs);
    }

    /// Drops the legs after this one.
    pub fn end_after(&mut self, leg: usize) {
        self.legs.truncate(leg + 1);
        self.points.retain(|(_, point)| point.leg <= leg);
        self.traced = self.traced.min(self.legs.len());
        self.untraced_length = length_of(&self.legs[self.traced..]);
    }

    pub fn is_valid(&self) -> bool {
        let is_on_a_leg = |(_, point): &(f64, Point)| point.leg < self.legs.len().max(1);
        self.points.first().is_some_and(|(_, start)| start.leg == 0)
            && self.traced <= self.legs.len()
            && self.points.iter().all(is_on_a_leg)
            && self.points.is_sorted_by(|a, b| a.0 <= b.0)
    }

    fn last(&self) -> (f64, Point) {
        self.points[self.points.len() - 1]
    }

    pub fn length(&self) -> f64 {
        self.last().0 + self.untraced_length
    }

    pub fn end(&self) -> Pose {
        self.legs.last().map_or(self.points[0].1.pose, |leg| leg.poses[1])
    }

    /// Traces the legs up to the first that ends beyond a station.
    pub fn trace_to(&mut self, ground: &mut Ground<'_>, station: f64) {
        while self.last().0 <= station && self.trace_more(ground) {}
    }

    /// Traces the next leg. Returns false if there is none.
    pub fn trace_more(&mut self, ground: &mut Ground<'_>) -> bool {
        let Some(leg) = self.legs.get(self.traced) else { return false };
        for point in trace_leg(ground, leg, self.traced) {
            let (station, last) = self.last();
            // The start of a flight needs a station of its own, so that it is not passed with the piece before it.
            let least = if point.freedom == Freedom::Flight { ground.width / 1024.0 } else { 0.0 };
            self.points.push((station + f64::from(point.distance(last.pose.at).max(least)), point));
        }
        self.traced += 1;
        self.untraced_length = length_of(&self.legs[self.traced..]);
        true
    }

    fn index_after(&self, station: f64) -> usize {
        self.points.partition_point(|(own, _)| *own <= station).max(1)
    }

    /// The traced points beyond a station.
    pub fn after(&self, station: f64) -> &[(f64, Point)] {
        &self.points[self.index_after(station)..]
    }

    /// The point at a station, as the end of a piece.
    pub fn at(&self, station: f64) -> Point {
        let index = self.index_after(station);
        let (start, before) = self.points[index - 1];
        let Some(&(end, next)) = self.points.get(index).filter(|_| start < station) else { return before };
        let pose = next.part_way(before.pose.at, ((station - start) / (end - start)) as f32);
        Point { pose, is_corner: true, ..next }
    }

    /// The horizontal direction of the line just beyond a station, or else of its last leg.
    pub fn direction_at(&self, station: f64) -> Vec2 {
        let leg = self.after(station).first().map_or(self.last().1.leg, |(_, point)| point.leg);
        self.legs.get(leg).map_or(Vec2::X, |leg| (leg.poses[1].at - leg.poses[0].at).truncate().normalize_or(Vec2::X))
    }

    /// The furthest station, up to `limit`, that a follower at `progress` may cut across to from beyond `from`.
    pub fn free_until(&self, ground: &Ground<'_>, progress: f64, from: f64, limit: f64) -> f64 {
        let mut reached = from;
        let first = self.index_after(progress.min(from));
        for (&(station, point), next) in self.points[first..].iter().zip(first + 1..) {
            if station > from && point.freedom != Freedom::Free || reached >= limit {
                break;
            }
            reached = reached.max(station);
            let ends_leg = self.points.get(next).is_some_and(|(_, next)| next.leg != point.leg);
            if ends_leg && station > progress + ground.widths(2.0) && self.avoids_an_override(ground, point.leg) {
                break;
            }
        }
        reached.min(limit)
    }

    /// Whether the end of a leg is a waypoint that smoothing kept because the mapper overrode the link past it.
    fn avoids_an_override(&self, ground: &Ground<'_>, leg: usize) -> bool {
        let ends = self.legs[leg].from_node.zip(self.legs.get(leg + 1).and_then(|next| next.node));
        ends.is_some_and(|(from, to)| ground.tester.filter().links.override_of(from, to).is_some())
    }

    /// The corners beyond a station, traced or not, with their stations.
    pub fn corners_after(&self, station: f64) -> impl Iterator<Item = (f64, Point)> {
        let mut end = self.last().0;
        let untraced = self.legs.iter().enumerate().skip(self.traced).map(move |(index, leg)| {
            end += length_of(std::slice::from_ref(leg));
            (end, Point { pose: leg.poses[1], by: leg.by, freedom: Freedom::Fixed, leg: index, is_corner: true })
        });
        self.after(station).iter().copied().filter(|(_, point)| point.is_corner).chain(untraced)
    }

    /// The way of the feet between two stations, from corner to corner.
    pub fn segments(&self, ground: &Ground<'_>, [from, to]: [f64; 2]) -> Vec<Segment> {
        let corners = self.after(from).iter().take_while(|(station, _)| *station < to).map(|(_, point)| *point);
        segments(ground, self.at(from).pose, corners.filter(|point| point.is_corner).chain([self.at(to)]))
    }
}

/// The way of the feet through some points. A teleport leaves a gap.
pub(super) fn segments(ground: &Ground<'_>, start: Pose, points: impl Iterator<Item = Point>) -> Vec<Segment> {
    let mut from = ground.feet(start);
    Vec::from_iter(points.map(|point| {
        let to = ground.feet(point.pose);
        let start = std::mem::replace(&mut from, to);
        [if point.by == Move::Teleport { to } else { start }, to]
    }))
}

fn length_of(legs: &[Leg]) -> f64 {
    legs.iter().filter(|leg| leg.by != Move::Teleport).map(|leg| f64::from(leg.length())).sum()
}

/// The pieces of a straight move. Only the last ends at a corner.
pub(super) fn straight_pieces(poses: Vec<Pose>, end: Point) -> impl DoubleEndedIterator<Item = Point> {
    let count = poses.len();
    poses.into_iter().enumerate().map(move |(index, pose)| Point { pose, is_corner: index + 1 == count, ..end })
}

fn trace_leg(ground: &mut Ground<'_>, leg: &Leg, index: usize) -> Vec<Point> {
    let ([from, to], by) = (leg.poses, leg.by);
    let point = |pose, freedom| Point { pose, by, freedom, leg: index, is_corner: true };
    if by == Move::Jump || leg.apex.is_some() {
        // The apex is missing only for a forced jump that failed its probe.
        let apex = leg.apex.unwrap_or((to.at.z - from.at.z).max(0.0) + leg.length() / 8.0);
        let chord = |(count, at)| Point { is_corner: count % 8 == 0, ..point(Pose { at, ..to }, Freedom::Flight) };
        let chords = parabola(from.at, to.at, apex, CHORDS).enumerate().take(CHORDS.into()).skip(1).map(chord);
        return chords.chain([point(to, Freedom::Flight)]).collect();
    }
    let held = if by == Move::Drop || !by.is_probed() { Freedom::Flight } else { Freedom::Fixed };
    let Some(poses) = by.is_probed().then(|| ground.trace(by, from, to, leg.probe_mode())).flatten() else {
        ground.tester.prober().set_untested_path(by, from, to, None);
        return ground.last_trace(by, from, to).into_iter().map(|pose| point(pose, held)).collect();
    };
    let level = if leg.is_overridden { Freedom::Fixed } else { Freedom::Free };
    if by == Move::Walk || poses.len() == 1 && by != Move::Climb && by != Move::Drop {
        return straight_pieces(poses, point(to, level)).collect();
    }
    let is_on_ladder = [from, to].iter().all(|end| matches!(end.stance, Stance::Hanging { .. }));
    let mut stance_at = |at: Vec3| (!is_on_ladder).then(|| ground.rests_at(at)).flatten().map(|pose| pose.stance);
    let walk = |pose| Point { by: Move::Walk, ..point(pose, level) };
    let (mut points, mut last, mut last_stance) = (Vec::new(), from.at, stance_at(from.at));
    for pose in poses {
        let (stance, stood) = (stance_at(pose.at), last_stance == Some(Stance::Standing));
        if stood && stance != last_stance && by == Move::Drop {
            let stands = |at: Vec3| stance_at(at) == Some(Stance::Standing);
            points.push(walk(Pose::standing(last_place_to_stand(last, pose.at, stands))));
        }
        let is_level = (pose.at.z - last.z).abs() < last.truncate().distance(pose.at.truncate());
        points.push(match (last_stance, stance) {
            (Some(Stance::Standing), Some(Stance::Standing)) => walk(pose),
            (Some(Stance::Swimming), Some(stance @ Stance::Swimming)) => {
                Point { by: Move::Swim, ..point(Pose { stance, ..pose }, level) }
            }
            // It walks out over the lip before it falls.
            _ if is_level && by == Move::Drop => Point { freedom: held, ..walk(pose) },
            (_, Some(stance @ Stance::Swimming)) => point(Pose { stance, ..pose }, held),
            _ => point(pose, held),
        });
        (last, last_stance) = (pose.at, stance);
    }
    points
}

/// Bisects between a place where the hull stands and one where it does not.
fn last_place_to_stand(mut good: Vec3, mut bad: Vec3, mut stands: impl FnMut(Vec3) -> bool) -> Vec3 {
    for _ in 0..6 {
        let middle = good.midpoint(bad);
        *if stands(middle) { &mut good } else { &mut bad } = middle;
    }
    good
}
