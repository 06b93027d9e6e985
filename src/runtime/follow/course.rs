//! What is left of a route: the proved line that the follower will take, for this leg and the next.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use crate::base::geometry::{Bounds, Move, distance_to_segment};
use crate::runtime::graph::parabola;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::trip::{Hop, Probing, Trip};
use crate::runtime::route::{Leg, Route};

/// With this many, a jump's chords stray from its parabola by less than the hull's clearance.
const CHORDS: u8 = 64;

/// How many widths ahead one who is off the line tries to get back on it, in order.
const REJOIN: [f32; 3] = [4.0, 1.5, 0.0];

/// The end of one straight piece of the line.
#[derive(Clone, Copy, Debug)]
struct Point {
    pose: Pose,
    leg: usize,
    by: Move,
    /// Whether the piece may be left, and cut across.
    is_free: bool,
}

impl Point {
    /// A walker takes steps in its stride.
    fn distance(&self, from: Vec3) -> f32 {
        match self.by {
            Move::Teleport => 0.0,
            Move::Walk => from.truncate().distance(self.pose.at.truncate()),
            _ => from.distance(self.pose.at),
        }
    }
}

/// A place further along the line.
#[derive(Clone, Copy)]
pub(super) struct Ahead {
    pub pose: Pose,
    pub leg: usize,
    /// Whether it lies beyond a take-off, a teleport or a ride, from which there is no holding back.
    pub is_committed: bool,
    passed: usize,
}

#[derive(Debug)]
pub(super) struct Course {
    pub route: Route,
    /// Each leg's end in plan, packed, since every change to a blocker is tested against them.
    corners: Vec<Vec2>,
    line: VecDeque<Point>,
    /// Whether it has begun a leg from which there is no holding back.
    pub is_committed: bool,
    /// How many legs have been put on the line.
    traced: usize,
}

impl Course {
    pub fn new(route: Route) -> Course {
        let corners = route.legs.iter().map(|leg| leg.poses[1].at.truncate()).collect();
        Course { route, corners, line: VecDeque::new(), is_committed: false, traced: 0 }
    }

    /// The index of the leg under way, or the number of legs once there is none.
    pub fn leg(&self) -> usize {
        self.line.front().map_or(self.traced, |point| point.leg)
    }

    pub fn is_over(&self) -> bool {
        self.leg() == self.route.legs.len()
    }

    pub fn end_after_this_leg(&mut self) {
        let count = self.leg() + 1;
        self.route.legs.truncate(count);
        self.corners.truncate(count);
        self.line.retain(|point| point.leg < count);
        self.traced = self.traced.min(count);
    }

    pub fn is_free(&self) -> bool {
        self.line.front().is_none_or(|point| point.is_free)
    }

    pub fn needs_tracing(&self) -> bool {
        self.traced < self.route.legs.len().min(self.leg() + 2)
    }

    pub fn trace(&mut self, trip: &mut Trip<'_>) {
        while self.needs_tracing() {
            self.line.extend(points_of(trip, &self.route.legs[self.traced], self.traced));
            self.traced += 1;
        }
    }

    /// The legs that are on the line, with the first one's index.
    pub fn near_legs(&self) -> (usize, &[Leg]) {
        (self.leg(), &self.route.legs[self.leg()..self.traced])
    }

    pub fn ahead(&self, from: Pose, distance: f32) -> Ahead {
        self.along(from, distance, |_| true)
    }

    fn along(&self, from: Pose, mut distance: f32, goes_on: impl Fn(&Point) -> bool) -> Ahead {
        let mut ahead = Ahead { pose: from, leg: self.leg(), is_committed: false, passed: 0 };
        for point in self.line.iter().take_while(|point| goes_on(point)) {
            // What comes after a landing is for the next stride to judge.
            if ahead.is_committed && point.leg != ahead.leg {
                break;
            }
            ahead.is_committed |= matches!(point.by, Move::Jump | Move::Teleport | Move::Ride);
            let length = point.distance(ahead.pose.at);
            if length > distance {
                let pose = Pose { at: ahead.pose.at.lerp(point.pose.at, distance / length), ..point.pose };
                return Ahead { pose, leg: point.leg, ..ahead };
            }
            distance -= length;
            ahead = Ahead { pose: point.pose, leg: point.leg, passed: ahead.passed + 1, ..ahead };
        }
        ahead
    }

    pub fn advance_to(&mut self, ahead: Ahead) {
        self.line.drain(..ahead.passed);
        self.is_committed = ahead.is_committed && self.leg() == ahead.leg;
    }

    /// How far there is still to go.
    pub fn left(&self, from: Vec3) -> f32 {
        let starts = std::iter::once(from).chain(self.line.iter().map(|point| point.pose.at));
        let on_line: f32 = self.line.iter().zip(starts).map(|(point, start)| point.distance(start)).sum();
        on_line + self.route.legs[self.traced..].iter().map(Leg::length).sum::<f32>()
    }

    /// Leads one who was at `was` and is now at `now` back to the line, if a probe shows a way.
    pub fn rejoin(&mut self, trip: &mut Trip<'_>, was: Pose, now: Pose) -> bool {
        let (width, leg) = (trip.graph.level.hull(trip.hull).width, self.leg());
        for widths in REJOIN {
            let ahead = self.along(was, widths * width, |point| point.is_free);
            let Some(by) = now.move_to(ahead.pose) else { continue };
            if trip
                .prove(by, now, ahead.pose, Probing::OffGraph)
                .is_ok_and(|hop| is_passable(trip, &hop, Some(self.near_legs().1)))
            {
                self.advance_to(ahead);
                for pose in trace(trip, by, now, ahead.pose).into_iter().rev() {
                    self.line.push_front(Point { pose, leg: leg.max(ahead.leg), by, is_free: true });
                }
                return true;
            }
        }
        false
    }

    /// Whether a circle in plan comes near what is left.
    pub fn passes(&self, from: Vec3, centre: Vec2, radius: f32) -> bool {
        let mut start = from.truncate();
        let on_line = self.line.iter().map(|point| point.pose.at.truncate());
        on_line.chain(self.corners[self.traced..].iter().copied()).any(|end| {
            let is_near = distance_to_segment(centre, start, end) <= radius;
            start = end;
            is_near
        })
    }

    /// Whether a gate or a blocker stops what is left. Only blockers within `changed` are looked for on later legs.
    pub fn is_cut(&self, trip: &mut Trip<'_>, mut from: Pose, changed: Bounds) -> bool {
        let obstacles = trip.obstacles();
        let meets_one = self.line.iter().any(|point| {
            let start = std::mem::replace(&mut from, point.pose);
            point.by.is_probed() && trip.prober().met(&obstacles, start, point.pose.at, 0.0).is_some()
        });
        // A door that is behind it may shut, which only the line can show.
        let is_door =
            |gate: GateId| matches!(trip.graph.gates()[gate.index()].kind, GateKind::Movable | GateKind::Controller);
        let is_shut = |leg: &Leg| {
            leg.gates.iter().any(|&gate| (leg.is_bound || !is_door(gate)) && !trip.admits(gate))
                || trip.gate_costs(&[], &leg.away).is_none()
        };
        let later = &self.route.legs[self.traced..];
        meets_one
            || self.near_legs().1.iter().any(is_shut)
            || later.iter().any(|leg| trip.gate_costs(&leg.gates, &leg.away).is_none())
            || later.iter().any(|leg| {
                trip.swept(leg.poses[0].at, leg.poses[1].at)
                    .touches_in_plan(changed.min.truncate(), changed.max.truncate())
                    && !trip.allows(std::slice::from_ref(leg))
            })
    }
}

/// Whether a move off the line needs no door opened, and no platform that the route does not watch.
pub(super) fn is_passable(trip: &Trip<'_>, hop: &Hop, legs: Option<&[Leg]>) -> bool {
    let is_clear = |gate: &GateId| match trip.graph.gates()[gate.index()].kind {
        GateKind::Movable => trip.view.is_open(*gate),
        GateKind::Platform => {
            trip.view.is_open(*gate) && legs.is_none_or(|legs| legs.iter().any(|leg| leg.gates.contains(gate)))
        }
        _ => true,
    };
    trip.cost_of(hop).is_some() && hop.gates.iter().all(is_clear)
}

/// Where the move that was just proved goes, after its start.
fn trace(trip: &mut Trip<'_>, by: Move, from: Pose, to: Pose) -> Vec<Pose> {
    if by == Move::Fly || from.stance.is_adrift() && to.stance.is_adrift() {
        return vec![to];
    }
    let feet = trip.prober().trace();
    let between = feet.get(1..feet.len().saturating_sub(1)).unwrap_or_default();
    between.iter().map(|at| Pose::standing(at.as_vec3())).chain([to]).collect()
}

fn points_of(trip: &mut Trip<'_>, leg: &Leg, index: usize) -> Vec<Point> {
    let ([from, to], by) = (leg.poses, leg.by);
    let point = |pose, is_free| Point { pose, leg: index, by, is_free };
    if by == Move::Jump {
        // Only a forced jump that no probe passed has no apex.
        let apex = leg.apex.unwrap_or((to.at.z - from.at.z).max(0.0) + leg.length() / 8.0);
        return parabola(from.at, to.at, apex, CHORDS).skip(1).map(|at| point(Pose { at, ..to }, false)).collect();
    }
    if !by.is_probed() || trip.prober_for(leg.probing()).attempt(by, from, to).is_err() {
        return vec![point(to, false)];
    }
    let (step, mut height) = (trip.graph.level.hull(trip.hull).step, from.at.z);
    let on_ladder = [from, to].iter().all(|end| matches!(end.stance, Stance::Hanging { .. }));
    let is_free = |pose: Pose, rise: f32| match by {
        _ if leg.is_bound || on_ladder => false,
        Move::Walk => true,
        Move::Drop | Move::Climb => rise.abs() <= step && pose.stance == Stance::Standing,
        _ => from.stance == to.stance,
    };
    let poses = trace(trip, by, from, to).into_iter();
    poses.map(|pose| point(pose, is_free(pose, pose.at.z - std::mem::replace(&mut height, pose.at.z)))).collect()
}
