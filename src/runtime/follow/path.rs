//! Holds the rest of a follower's route. The current leg and the next are traced into a line of probed points.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use crate::base::geometry::{Bounds, Move, distance_to_segment};
use crate::runtime::graph::parabola;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, Motion, MoveTester, ProbeMode, Route};

/// A jump is split into this many chords, which then differ from its parabola by less than the hull's clearance.
const CHORDS: u8 = 64;

/// A follower that is off the line tries to rejoin it this many hull widths ahead, in this order.
const REJOIN_WIDTHS: [f32; 3] = [4.0, 1.5, 0.0];

/// The end of one straight piece of the line.
#[derive(Clone, Copy, Debug)]
struct PathPoint {
    pose: Pose,
    leg: usize,
    by: Move,
    /// Whether the follower may leave this piece or take a shortcut across it.
    can_deviate: bool,
}

impl PathPoint {
    /// The length of the piece. Stairs add nothing to a walk's length.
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
pub(super) struct PathPosition {
    pub pose: Pose,
    pub leg: usize,
    /// Whether reaching it starts a jump, a teleport, a launch or a ride, which cannot be interrupted.
    pub is_committed: bool,
    /// The number of points before it.
    passed: usize,
}

#[derive(Debug)]
pub(super) struct Path {
    pub route: Route,
    /// Each leg's end, seen from above. They are stored together because every blocker change is tested against them.
    corners: Vec<Vec2>,
    line: VecDeque<PathPoint>,
    /// Whether the follower is on a leg that cannot be interrupted.
    pub is_committed: bool,
    /// How many legs have been put on the line.
    traced: usize,
}

impl Path {
    pub fn new(route: Route) -> Path {
        let corners = route.legs.iter().map(|leg| leg.poses[1].at.truncate()).collect();
        Path { route, corners, line: VecDeque::new(), is_committed: false, traced: 0 }
    }

    /// The index of the current leg, or the number of legs at the end of the route.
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

    pub fn can_deviate(&self) -> bool {
        self.line.front().is_none_or(|point| point.can_deviate)
    }

    pub fn needs_tracing(&self) -> bool {
        self.traced < self.route.legs.len().min(self.leg() + 2)
    }

    pub fn trace(&mut self, tester: &mut MoveTester<'_>) {
        while self.needs_tracing() {
            self.line.extend(trace_leg(tester, &self.route.legs[self.traced], self.traced));
            self.traced += 1;
        }
    }

    pub fn traced_legs(&self) -> &[Leg] {
        &self.route.legs[self.leg()..self.traced]
    }

    pub fn ahead(&self, from: Pose, distance: f32) -> PathPosition {
        self.along(from, distance, |_| true)
    }

    fn along(&self, from: Pose, mut distance: f32, includes: impl Fn(&PathPoint) -> bool) -> PathPosition {
        let mut ahead = PathPosition { pose: from, leg: self.leg(), is_committed: false, passed: 0 };
        for point in self.line.iter().take_while(|point| includes(point)) {
            // A stride ends at a landing, so that the next stride can check what follows.
            if ahead.is_committed && point.leg != ahead.leg {
                break;
            }
            ahead.is_committed |= matches!(point.by, Move::Jump) || !point.by.is_probed();
            let length = point.distance(ahead.pose.at);
            if length > distance {
                let pose = Pose { at: ahead.pose.at.lerp(point.pose.at, distance / length), ..point.pose };
                return PathPosition { pose, leg: point.leg, ..ahead };
            }
            distance -= length;
            ahead = PathPosition { pose: point.pose, leg: point.leg, passed: ahead.passed + 1, ..ahead };
        }
        ahead
    }

    pub fn advance_to(&mut self, ahead: PathPosition) {
        self.line.drain(..ahead.passed);
        self.is_committed = ahead.is_committed && self.leg() == ahead.leg;
    }

    pub fn distance_left(&self, from: Vec3) -> f32 {
        let starts = std::iter::once(from).chain(self.line.iter().map(|point| point.pose.at));
        let on_line: f32 = self.line.iter().zip(starts).map(|(point, start)| point.distance(start)).sum();
        on_line + self.route.legs[self.traced..].iter().map(Leg::length).sum::<f32>()
    }

    /// Adds a way back to the line for a follower that has moved from `was` to `now`. Returns false if there is none.
    pub fn rejoin(&mut self, tester: &mut MoveTester<'_>, was: Pose, now: Pose) -> bool {
        let (width, leg) = (tester.filter().hull.width, self.leg());
        for widths in REJOIN_WIDTHS {
            let ahead = self.along(was, widths * width, |point| point.can_deviate);
            let Some(by) = now.move_to(ahead.pose) else { continue };
            if is_passable(tester, Motion::new(by, now, ahead.pose), Some(self)) {
                self.advance_to(ahead);
                for pose in trace(tester, by, now, ahead.pose).into_iter().rev() {
                    self.line.push_front(PathPoint { pose, leg: leg.max(ahead.leg), by, can_deviate: true });
                }
                return true;
            }
        }
        false
    }

    /// Whether the rest of the route touches a circle, seen from above.
    pub fn passes(&self, from: Vec3, centre: Vec2, radius: f32) -> bool {
        let mut start = from.truncate();
        let on_line = self.line.iter().map(|point| point.pose.at.truncate());
        on_line.chain(self.corners[self.traced..].iter().copied()).any(|end| {
            let is_near = distance_to_segment(centre, start, end) <= radius;
            start = end;
            is_near
        })
    }

    /// Whether a gate or a blocker stops the rest of the route. On untraced legs, only blockers in `changed` count.
    pub fn is_blocked(&self, tester: &mut MoveTester<'_>, mut from: Pose, changed: Bounds) -> bool {
        let obstacles = tester.filter().obstacles();
        let hits_obstacle = self.line.iter().any(|point| {
            let start = std::mem::replace(&mut from, point.pose);
            (point.by.is_probed() || point.by == Move::Launch)
                && tester.prober().first_owner_hit(&obstacles, start, point.pose.at, 0.0).is_some()
        });
        // On traced legs the line was used to test doors, because a door behind the follower may shut.
        let (filter, later) = (tester.filter(), &self.route.legs[self.traced..]);
        let is_door =
            |gate: GateId| matches!(filter.graph.gates()[gate.index()].kind, GateKind::Movable | GateKind::Controller);
        let is_shut = |leg: &Leg| {
            leg.gates.iter().any(|&gate| (leg.is_overridden || !is_door(gate)) && !filter.admits(gate))
                || filter.is_any_open(&leg.away)
        };
        hits_obstacle
            || self.traced_legs().iter().any(is_shut)
            || later.iter().any(|leg| filter.gate_costs(&leg.gates, &leg.away).is_none())
            || self.route.legs[self.leg()..].iter().any(|leg| tester.sets_off_a_trigger(leg))
            || later.iter().any(|leg| {
                let swept = tester.filter().swept(leg.poses[0].at, leg.poses[1].at);
                swept.touches_in_plan(changed.min.truncate(), changed.max.truncate())
                    && !tester.can_travel(std::slice::from_ref(leg))
            })
    }
}

/// Whether a move off the line is clear, passes no shut door, and uses only platforms that the path's traced legs use.
pub(super) fn is_passable(tester: &mut MoveTester<'_>, motion: Motion<'_>, path: Option<&Path>) -> bool {
    let (Ok(hop), filter) = (tester.test_move(motion, ProbeMode::OffGraph), tester.filter()) else { return false };
    let is_on_path = |gate| path.is_none_or(|path| path.traced_legs().iter().any(|leg| leg.gates.contains(gate)));
    filter.can_pass(&hop)
        && hop.gates.iter().all(|gate| match filter.graph.gates()[gate.index()].kind {
            GateKind::Movable => filter.view.is_open(*gate),
            GateKind::Platform => filter.view.is_open(*gate) && is_on_path(gate),
            _ => true,
        })
}

/// The poses along the last probe, without its start.
fn trace(tester: &mut MoveTester<'_>, by: Move, from: Pose, to: Pose) -> Vec<Pose> {
    if by == Move::Fly || from.stance.is_floating() && to.stance.is_floating() {
        return vec![to];
    }
    let feet = tester.prober().trace();
    let between = feet.get(1..feet.len().saturating_sub(1)).unwrap_or_default();
    between.iter().map(|at| Pose::standing(at.as_vec3())).chain([to]).collect()
}

fn trace_leg(tester: &mut MoveTester<'_>, leg: &Leg, index: usize) -> Vec<PathPoint> {
    let ([from, to], by) = (leg.poses, leg.by);
    let point = |pose, can_deviate| PathPoint { pose, leg: index, by, can_deviate };
    if by == Move::Jump || leg.apex.is_some() {
        // The apex is missing only for a forced jump that failed its probe.
        let apex = leg.apex.unwrap_or((to.at.z - from.at.z).max(0.0) + leg.length() / 8.0);
        return parabola(from.at, to.at, apex, CHORDS).skip(1).map(|at| point(Pose { at, ..to }, false)).collect();
    }
    if !by.is_probed() || tester.prober_for(leg.probe_mode()).attempt(by, from, to).is_err() {
        tester.prober().set_untested_path(by, from, to, None);
        return trace(tester, by, from, to).into_iter().map(|pose| point(pose, false)).collect();
    }
    let (step, mut height) = (tester.filter().hull.step, from.at.z);
    let on_ladder = [from, to].iter().all(|end| matches!(end.stance, Stance::Hanging { .. }));
    let can_deviate = |pose: Pose, rise: f32| match by {
        _ if leg.is_overridden || on_ladder => false,
        Move::Walk => true,
        Move::Drop | Move::Climb => rise.abs() <= step && pose.stance == Stance::Standing,
        _ => from.stance == to.stance,
    };
    let poses = trace(tester, by, from, to).into_iter();
    poses.map(|pose| point(pose, can_deviate(pose, pose.at.z - std::mem::replace(&mut height, pose.at.z)))).collect()
}
