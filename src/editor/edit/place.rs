//! Finds the places near a point where a node would have room.

use glam::{DVec3, Vec3};

use crate::base::collision::{Region, Solids, first_hit};
use crate::base::geometry::{Body, MAX_COORDINATE, Units, heading, is_in_range};
use crate::runtime::graph::{Graph, Node, NodeKind};
use crate::runtime::level::{GateKind, HullId};
use crate::runtime::probe::{Pose, Scratch, Stance};

/// Each ring of candidates is this much further out than the last.
const GROWTH: f32 = 1.2;

/// A position to write for a node, and the hull's pose there.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// In the map's frame.
    pub at: [f32; 3],
    pub pose: Pose,
    /// From the point that was asked for.
    pub distance: f32,
}

pub(super) struct Placer<'a> {
    graph: &'a Graph,
    hull: HullId,
    node: Node,
    scratch: Scratch,
    inch: f32,
}

impl<'a> Placer<'a> {
    pub fn new(graph: &'a Graph, hull: HullId, node: &Node) -> Placer<'a> {
        Placer { graph, hull, node: node.clone(), scratch: Scratch::default(), inch: graph.units().inch() as f32 }
    }

    /// The nearest place to a click. `normal` is that of the clicked face, in the map's axes.
    pub fn near_click(&mut self, normal: [f32; 3]) -> Option<Place> {
        let (clicked, hull) = (self.graph.to_z_up(self.node.at), self.graph.level.hull(self.hull));
        let eye_side = clicked + self.graph.to_z_up(normal).normalize_or(Vec3::Z) * self.inch;
        if let Some(place) = self.try_at(clicked, clicked).filter(|place| self.is_in_view(eye_side, place)) {
            return Some(place);
        }
        let places = self.around(clicked, hull.height.max(2.0 * hull.width));
        places.into_iter().find(|place| self.is_in_view(eye_side, place))
    }

    /// The places within `reach` of a point, and the floor under it however deep that is. The nearest is first.
    pub fn around(&mut self, start: Vec3, reach: f32) -> Vec<Place> {
        let level = |step: u8| heading(22.5 * f64::from(step)).as_vec2().extend(0.0);
        let slanted = (0..8).flat_map(|step| [Vec3::Z, Vec3::NEG_Z].map(|up| (level(2 * step) + up).normalize()));
        let directions = Vec::from_iter((0..16).map(level).chain([Vec3::Z, Vec3::NEG_Z]).chain(slanted));
        let inch = self.inch;
        let radii = std::iter::successors(Some(inch), |&radius| Some((radius * GROWTH).max(radius + inch)));
        let rings = radii.take_while(|&radius| radius <= reach);
        let points = rings.flat_map(|radius| directions.iter().map(move |&direction| start + direction * radius));
        let points = [start].into_iter().chain(self.floor_under(start)).chain(points);
        let mut places = Vec::from_iter(points.filter_map(|at| self.try_at(at, start)));
        places.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        places.dedup_by_key(|place| place.at);
        places
    }

    fn floor_under(&self, at: Vec3) -> Option<Vec3> {
        let (top, bottom) = (at.as_dvec3(), at.with_z(-MAX_COORDINATE).as_dvec3());
        // A body with no height would pass through a triangle.
        let body = Body { above: self.inch.into(), ..Body::POINT };
        let hit = first_hit(self.graph.level.solids_of(self.hull), &body, top, bottom)?;
        (self.node.kind == NodeKind::Ground).then(|| top.lerp(bottom, hit.fraction).as_vec3())
    }

    fn try_at(&mut self, at: Vec3, start: Vec3) -> Option<Place> {
        let whole = if self.graph.units() == Units::Inches { 1.0 } else { 100.0 };
        let round = |at: Vec3, steps: f64| ((at.as_dvec3() * steps).round() / steps).as_vec3();
        let mut at = round(at, whole);
        let mut pose = self.settle(at)?;
        if self.node.kind == NodeKind::Ground {
            // A whole height is used if the floor is at one.
            let [tidy, exact] = [whole, 100.0 * whole].map(|steps| round(pose.at, steps));
            at.z = if (tidy.z - exact.z).abs() < self.inch / 16.0 { tidy.z } else { exact.z };
            pose = self.settle(at)?;
        }
        (!self.is_in_a_movable(pose)).then(|| Place {
            at: self.graph.to_map_axes(at),
            pose,
            distance: start.distance(at),
        })
    }

    fn settle(&mut self, at: Vec3) -> Option<Pose> {
        self.node.at = self.graph.to_map_axes(is_in_range(at).then_some(at)?);
        self.node
            .settle(&self.graph.level, self.hull, &mut self.scratch)
            .ok()
            .filter(|pose| pose.stance != Stance::Forced)
    }

    /// The compiler allows a node in a door, since the door may open. It is still no place to put one.
    fn is_in_a_movable(&self, pose: Pose) -> bool {
        let (level, mut is_inside) = (&self.graph.level, false);
        let (feet, body) = (level.params(self.hull).feet(pose), level.params(self.hull).resting_body());
        level.gate_solids.visit(&Region::swept(&body, feet, feet), &mut |solid| {
            let is_movable = level.gates()[solid.owner as usize].kind == GateKind::Movable;
            is_inside |= is_movable && solid.overlap(&body, feet, feet).is_some();
        });
        is_inside
    }

    /// Whether no solid lies between a point and the middle of the hull. A point inside a solid can leave it any way.
    fn is_in_view(&self, from: Vec3, place: &Place) -> bool {
        let level = &self.graph.level;
        let middle =
            level.params(self.hull).feet(place.pose) + DVec3::Z * f64::from(level.hull(self.hull).height / 2.0);
        let body = Body { above: level.tolerance().rounding(), ..Body::POINT };
        first_hit(level.solids_of(self.hull), &body, from.as_dvec3(), middle).is_none_or(|hit| hit.fraction == 0.0)
    }
}
