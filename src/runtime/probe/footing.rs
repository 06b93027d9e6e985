//! Reads from the solids where a hull can stand, and where the floor may end.

use glam::{DVec2, DVec3, Vec2};
use smallvec::SmallVec;

use super::{Pose, Prober};
use crate::base::collision::{Region, SolidShape};
use crate::base::geometry::{Body, Footprint, heading};

impl Prober<'_> {
    /// Every pose on a walkable floor at a point in plan, between two heights, lowest first.
    pub fn floors_at(&mut self, at: Vec2, heights: [f32; 2]) -> SmallVec<[Pose; 4]> {
        let (params, at, [low, high]) = (self.params, at.as_dvec2(), heights.map(f64::from));
        let (slice, rounding) = (&mut self.scratch.slice, params.tolerance.rounding());
        slice.cut(self.level, params, at, at, [low, high]);
        let walkable = slice.columns(0.0).filter(|column| column.edge.gradient.length() <= params.gradient);
        let mut tops: SmallVec<[f64; 8]> =
            walkable.map(|column| column.top).filter(|top| (low..=high).contains(top)).collect();
        tops.sort_unstable_by(f64::total_cmp);
        tops.dedup();
        let mut floors: SmallVec<[Pose; 4]> =
            tops.into_iter().filter_map(|top| self.stand(at.extend(top), rounding, rounding).ok()).collect();
        floors.dedup();
        floors
    }

    /// Points in plan, within `radius` of the feet, that lie just past the edge of a floor and over no other at its
    /// height. A walk aimed through one finds a pit however small it is. Some may belong to other storeys.
    pub fn possible_ledges(&self, feet: DVec3, radius: f64) -> Vec<DVec2> {
        let (params, mut found) = (self.params, Vec::new());
        let rise = 2.0 * params.step + (radius + params.body.half) * params.gradient;
        let around = Body { half: radius + params.body.half, below: rise, above: rise, ..params.body };
        let mut floors = Vec::new();
        self.level.visit(&Region::swept(&around, feet, feet), &mut |solid| {
            solid.shape.for_each_face(|corners| {
                let mut corners: SmallVec<[DVec3; 4]> = corners.iter().map(|at| at.as_dvec3()).collect();
                let mut normal: DVec3 = sides(&corners).map(|[a, b]| (a - corners[0]).cross(b - corners[0])).sum();
                if normal.z < 0.0 && matches!(solid.shape, SolidShape::Triangle(_)) {
                    corners.reverse();
                    normal = -normal;
                }
                if normal.z > 0.0 && normal.truncate().length() <= normal.z * params.gradient {
                    floors.push(corners);
                }
            });
        });
        // The hull's middle loses its support over a deep pit. The whole hull falls into a wider, shallower one.
        for half in [params.support.half, params.body.half] {
            let body = Body { half, below: params.step, above: params.step, ..params.body };
            let beyond = half + 4.0 * params.tolerance.lookahead();
            for side in floors.iter().flat_map(|floor| grown_outline(floor, body.footprint, beyond)) {
                self.add_uncovered(side, &body, feet.truncate(), radius, &mut found);
            }
        }
        found
    }

    /// For each part of a side along which the body overlaps no solid, adds its point nearest to `centre`.
    fn add_uncovered(&self, [a, b]: [DVec3; 2], body: &Body, centre: DVec2, radius: f64, found: &mut Vec<DVec2>) {
        let (along, length) = (b - a, (b - a).truncate().length());
        let nearest = (centre - a.truncate()).dot(along.truncate()) / (length * length);
        let at = |share: f64| a + along * share;
        if length == 0.0 || at(nearest.clamp(0.0, 1.0)).truncate().distance(centre) > radius {
            return;
        }
        let [first, last] = [-radius, radius].map(|reach| (nearest + reach / length).clamp(0.0, 1.0));
        let mut covered: SmallVec<[[f64; 2]; 16]> = SmallVec::new();
        self.level
            .visit(&Region::swept(body, at(first), at(last)), &mut |solid| covered.extend(solid.overlap(body, a, b)));
        covered.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let (mut reached, tolerance) = (first, self.params.tolerance);
        for [enter, leave] in covered.into_iter().chain([[last; 2]]) {
            let gap = enter.min(last) - reached;
            if gap * length > tolerance.lookahead() {
                // A walk aimed at the very end of the part could pass beside it.
                let inset = (tolerance.inch / 8.0 / length).min(gap / 2.0);
                found.push(at(nearest.max(reached + inset).min(reached + gap - inset)).truncate());
            }
            reached = reached.max(leave);
        }
    }
}

fn sides(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

/// The sides of an anticlockwise convex face, grown in plan by a footprint. They come in no order.
fn grown_outline(face: &[DVec3], footprint: Footprint, half: f64) -> impl Iterator<Item = [DVec3; 2]> {
    let count = 2 * (footprint.axes().len() as u8 - 1);
    let turn = 360.0 / f64::from(count);
    let corner = |index| (heading(turn * (f64::from(index) + 0.5)) * half / heading(turn / 2.0).x).extend(0.0);
    let footprint: SmallVec<[DVec3; 8]> = (0..count).map(corner).collect();
    // Each side of one shape moves to the corner of the other that lies furthest outward.
    let moved = |[a, b]: [DVec3; 2], other: &[DVec3]| {
        let outward = |at: &&DVec3| at.truncate().perp_dot((b - a).truncate());
        other.iter().max_by(|p, q| outward(p).total_cmp(&outward(q))).map(|shift| [a + shift, b + shift])
    };
    let of_face = sides(face).filter_map(|side| moved(side, &footprint));
    of_face.chain(sides(&footprint).filter_map(|side| moved(side, face))).collect::<SmallVec<[_; 12]>>().into_iter()
}
