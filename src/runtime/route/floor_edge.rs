//! Finds the nearest wall or ledge, by walking outward in many directions.
//!
//! To a hull, even a thin pillar is as wide as the hull, so a fan of walks cannot miss one. A pit may leave the hull
//! unsupported over only a tiny patch, so walks are also aimed at the gaps between the floors' outlines.

use glam::DVec2;

use super::tester::MoveTester;
use super::{RequestError, Router, Traveller, place};
use crate::base::geometry::heading;
use crate::runtime::graph::Refusal;
use crate::runtime::probe::{Cause, Pose, ProbeFailure, Reason, Stance};
use crate::runtime::world::World;

/// The largest radius, in hull widths. The work grows with its square.
const MAX_RADIUS_IN_WIDTHS: f32 = 64.0;

/// The walks of the fan end at most this share of the hull's width apart.
const SPACING_IN_WIDTHS: f64 = 1.0 / 4.0;

/// The number of walks in the first, coarse fan.
const FIRST_WALKS: u32 = 8;

/// What ends the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeKind {
    /// A solid, a low ceiling, a steep rise, a blocker, or a gate that refuses the traveller.
    Wall,
    /// A fall of more than a step, a steep descent, or water too deep to wade.
    Ledge,
}

impl EdgeKind {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            EdgeKind::Wall => "wall",
            EdgeKind::Ledge => "ledge",
        }
    }
}

/// Where a straight walk must stop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FloorEdge {
    /// What stops it.
    pub kind: EdgeKind,
    /// The last place on the walk where the hull can stand.
    pub at: [f32; 3],
    /// How far the hull walks before it stops, seen from above.
    pub distance: f32,
}

impl Router {
    /// The nearest wall or ledge that stops the hull within `radius`, which may be at most 64 hull widths. The inner
    /// error says why the hull cannot stand at the position.
    ///
    /// The hull can walk to the result and stand there. The distance is usually within a quarter of an inch of the least,
    /// but among several corners close together it may be up to a quarter of the hull's width too large.
    pub fn nearest_edge(
        &mut self,
        world: &World,
        traveller: &Traveller,
        at: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Result<Option<FloorEdge>, Refusal>, RequestError> {
        RequestError::check_amount(radius)?;
        let (graph, tester) = (world.graph(), &mut self.tester(world, traveller)?);
        let at = graph.to_z_up(RequestError::check_position(at.into())?);
        let limit = MAX_RADIUS_IN_WIDTHS * tester.filter().hull.width;
        if radius > limit {
            return Err(RequestError::RadiusTooLarge { radius, limit });
        }
        let start = place::pose_near(tester, at)
            .and_then(|pose| if pose.stance == Stance::Standing { Ok(pose) } else { place::stand_at(tester, pose.at) })
            .and_then(|pose| place::check_obstacles(tester, pose));
        Ok(start.map_err(|failure| graph.refusal(failure)).map(|start| {
            let mut search = EdgeSearch { tester, start, distance: radius.into(), nearest: None };
            search.walk_fan();
            search.walk_to_ledges();
            search.nearest.map(|(kind, direction)| search.last_footing(kind, direction))
        }))
    }
}

struct EdgeSearch<'a, 'w> {
    tester: &'a mut MoveTester<'w>,
    start: Pose,
    /// The distance to `nearest`, or the radius until there is one.
    distance: f64,
    /// The edge's kind, and the direction of the walk that found it.
    nearest: Option<(EdgeKind, DVec2)>,
}

impl EdgeSearch<'_, '_> {
    fn walk_fan(&mut self) {
        let spacing = f64::from(self.tester.filter().hull.width) * SPACING_IN_WIDTHS;
        let precision = f64::from(self.tester.filter().inch()) / 16.0;
        // The walks go a little further than the nearest edge, because a nearer corner may lie between two of them.
        let walk = |search: &mut Self, yaw: f64| search.walk(heading(yaw), search.distance + 2.0 * spacing);
        let mut turn = 360.0 / f64::from(FIRST_WALKS);
        let mut fan: Vec<f64> = (0..FIRST_WALKS).map(|index| walk(self, turn * f64::from(index))).collect();
        while turn.to_radians() * self.distance > spacing {
            turn /= 2.0;
            let doubled = fan.iter().zip(0..).map(|(&old, index)| [old, walk(self, turn * f64::from(2 * index + 1))]);
            fan = doubled.flatten().collect();
        }
        for (index, &distance) in fan.iter().enumerate() {
            let beside = fan[(index + 1) % fan.len()].min(fan[(index + fan.len() - 1) % fan.len()]);
            if distance > beside || distance > self.distance + 2.0 * spacing {
                continue;
            }
            let (mut best, mut shift) = ((distance, turn * index as f64), turn / 2.0);
            while shift.to_radians() * best.0 > precision {
                for yaw in [best.1 - shift, best.1 + shift] {
                    let distance = self.walk(heading(yaw), best.0);
                    best = if distance < best.0 { (distance, yaw) } else { best };
                }
                shift /= 2.0;
            }
        }
    }

    fn walk_to_ledges(&mut self) {
        let (feet, inch) = (self.start.at.as_dvec3(), f64::from(self.tester.filter().inch()));
        let radius = self.distance + inch;
        let points = self.tester.with_open_platforms(|prober| prober.possible_ledges(feet, radius));
        let mut offsets: Vec<DVec2> = points.into_iter().map(|point| point - feet.truncate()).collect();
        // The solids come in no fixed order.
        offsets.sort_by(|a, b| a.length().total_cmp(&b.length()).then(a.x.total_cmp(&b.x)).then(a.y.total_cmp(&b.y)));
        offsets.dedup();
        for offset in offsets {
            if offset.length() < self.distance + inch / 4.0 {
                self.walk(offset.normalize_or(DVec2::X), self.distance + inch);
            }
        }
    }

    /// Walks one way, and returns the distance at which the hull stops. It is infinite if nothing stops it.
    fn walk(&mut self, direction: DVec2, length: f64) -> f64 {
        let (start, obstacles, mut crossings) = (self.start, self.tester.filter().obstacles(), Vec::new());
        let walked = self.tester.with_open_platforms(|prober| {
            let walked = prober.shift(start, (direction * length).as_vec2());
            prober.crossings(&obstacles, &mut crossings);
            walked
        });
        // The path ends where the level stopped it, so anything that it crosses is nearer.
        let (kind, at) = match (crossings.first(), walked) {
            (Some(crossing), _) => (EdgeKind::Wall, crossing.at),
            (None, Err(failure)) => (self.kind_of(failure), failure.at),
            (None, Ok(_)) => return f64::INFINITY,
        };
        let distance = at.truncate().distance(start.at.truncate().as_dvec2());
        if distance < self.distance {
            (self.distance, self.nearest) = (distance, Some((kind, direction)));
        }
        distance
    }

    /// A walk fails just past the last place where the hull can stand. This goes back to that place.
    fn last_footing(&mut self, kind: EdgeKind, direction: DVec2) -> FloorEdge {
        let (start, graph, least) = (self.start, self.tester.filter().graph, self.tester.filter().inch() / 32.0);
        let gaps = std::iter::successors(Some(f64::from(least)), |gap| Some(gap * 2.0));
        let found = gaps.take_while(|&gap| gap < self.distance).find_map(|gap| {
            let offset = (direction * (self.distance - gap)).as_vec2();
            let end = self.tester.with_open_platforms(|prober| prober.shift(start, offset)).ok()?;
            place::stand_at(self.tester, end.at).and_then(|pose| place::check_obstacles(self.tester, pose)).ok()
        });
        let at = found.unwrap_or(start).at;
        FloorEdge { kind, at: graph.to_map_axes(at), distance: at.truncate().distance(start.at.truncate()) }
    }

    /// The kind of edge that stopped the last walk.
    fn kind_of(&self, failure: ProbeFailure) -> EdgeKind {
        let (feet, inch) = (self.tester.scratch.probe.feet(), f64::from(self.tester.filter().inch()));
        let last_rise = feet.iter().rev().map(|at| failure.at.z - at.z).find(|rise| rise.abs() > inch);
        match failure.cause.reason() {
            _ if failure.cause == Cause::TooDeep => EdgeKind::Ledge,
            Reason::Gap => EdgeKind::Ledge,
            Reason::Slope if last_rise.is_some_and(|rise| rise < 0.0) => EdgeKind::Ledge,
            _ => EdgeKind::Wall,
        }
    }
}
