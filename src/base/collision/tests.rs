//! Compares the sweep with parry3d in f64, on the large oblique solids that parry3d's f32 casts get wrong.

use fastrand::Rng;
use glam::{DQuat, DVec3, Vec3};
use parry3d_f64::math::Pose;
use parry3d_f64::query::ShapeCastOptions;
use parry3d_f64::query::details::cast_shapes_support_map_support_map;
use parry3d_f64::shape::SupportMap;

use super::{SolidSet, Tag, first_hit};
use crate::base::geometry::{Body, Bounds, Footprint, Polytope, heading};

const TAG: Tag = Tag { owner: 0, opaque: true };
/// Differences smaller than this distance are accepted.
const TOLERANCE: f64 = 0.01;

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + random.f64() * (high - low)
}

fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| between(random, -1.0, 1.0)))
}

/// A slab, a triangle or a cloud, thousands of units long, with a face on the plane z = 0 of its own frame.
fn corners(random: &mut Rng) -> Vec<DVec3> {
    let half = DVec3::new(between(random, 500.0, 2048.0), between(random, 64.0, 2048.0), between(random, 0.5, 64.0));
    let face = [DVec3::new(-half.x, -half.y, 0.0), DVec3::new(half.x, -half.y, 0.0), DVec3::new(0.0, half.y, 0.0)];
    match random.u8(..3) {
        0 => face.to_vec(),
        1 => Bounds { min: -half.as_vec3(), max: half.with_z(0.0).as_vec3() }.corners().map(Vec3::as_dvec3).to_vec(),
        _ => face.into_iter().chain((0..9).map(|_| (vector(random) - 1.1 * DVec3::Z) * half)).collect(),
    }
}

/// The convex hull of some points, for GJK, which needs no faces.
struct Cloud(Vec<DVec3>);

impl SupportMap for Cloud {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        self.0.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
    }
}

fn oracle_body(body: &Body, extra: f64) -> Cloud {
    let (sides, tall) = (if body.footprint == Footprint::Box { 4 } else { 8 }, body.above + extra);
    let angle = 360.0 / f64::from(sides);
    let outline = (0..sides)
        .map(|corner| heading(angle * (f64::from(corner) + 0.5)) * (body.half + extra) / heading(angle / 2.0).x);
    Cloud(outline.flat_map(|at| [at.extend(-tall), at.extend(tall)]).collect())
}

#[test]
fn the_sweep_agrees_with_parry_in_f64() {
    let mut random = Rng::with_seed(7);
    let (mut hits, mut misses) = (0, 0);
    for case in 0..600 {
        let origin = DVec3::splat([0.0, 16_000.0, 100_000.0][case % 3]);
        let rotation = DQuat::from_xyzw(random.f64(), random.f64() - 0.5, random.f64() - 0.5, random.f64()).normalize();
        let points: Vec<Vec3> = corners(&mut random).iter().map(|&at| (origin + rotation * at).as_vec3()).collect();
        // The oracle works about the solid's middle, where f64 has digits to spare.
        let local: Vec<DVec3> = points.iter().map(|at| at.as_dvec3() - origin).collect();
        let mut solids = SolidSet::default();
        if points.len() == 3 {
            solids.add_mesh(TAG, &points, &[[0, 1, 2]]);
        } else {
            solids.add_polytope(TAG, Polytope::around(&points).unwrap());
        }
        let oracle = Cloud(local.clone());
        let footprint = if case % 4 == 0 { Footprint::Round } else { Footprint::Box };
        let body = Body { footprint, half: 13.0, below: 36.0, above: 36.0 };
        let (larger, smaller) = (oracle_body(&body, TOLERANCE), oracle_body(&body, -TOLERANCE));

        for cast in 0..60 {
            let (from, to) = if cast % 2 == 0 {
                // Sliding along the face, just clear of it or just into it.
                let height = body.growth(rotation * DVec3::Z) + random.choice([-0.1, 0.04, 0.1, 0.5]).unwrap();
                [(); 2].map(|()| rotation * (vector(&mut random) * 1500.0).with_z(height)).into()
            } else {
                // Past a corner, where the bevels decide.
                let corner = *random.choice(&local).unwrap();
                [(); 2].map(|()| corner + vector(&mut random) * 120.0).into()
            };
            let time = |shape: &Cloud| {
                let (start, options) = (Pose::from_translation(from), ShapeCastOptions::with_max_time_of_impact(1.0));
                let hit = cast_shapes_support_map_support_map(&start, to - from, &oracle, shape, options);
                hit.map_or(f64::INFINITY, |hit| hit.time_of_impact)
            };
            let ours = first_hit(&solids, &body, origin + from, origin + to).map_or(f64::INFINITY, |hit| hit.fraction);
            let (earliest, latest) = (time(&larger), time(&smaller));
            assert!(
                (earliest - 1e-4..=latest + 1e-4).contains(&ours),
                "case {case}, cast {cast}: {ours} is outside {earliest}..{latest}"
            );
            *if ours.is_finite() { &mut hits } else { &mut misses } += 1;
        }
    }
    assert!(hits > 10_000 && misses > 10_000, "{hits} hits, {misses} misses");
}

#[test]
fn a_convex_hull_keeps_every_point_inside() {
    let mut random = Rng::with_seed(8);
    for case in 0..3000 {
        let rotation = DQuat::from_xyzw(random.f64(), random.f64() - 0.5, random.f64() - 0.5, random.f64()).normalize();
        let points: Vec<Vec3> = corners(&mut random).iter().map(|&at| (rotation * at + 9000.0).as_vec3()).collect();
        let hull = Polytope::around(&points).unwrap();
        for (plane, at) in hull.planes(Footprint::Box).iter().flat_map(|plane| points.iter().map(move |at| (plane, at)))
        {
            assert!(plane.normal.dot(at.as_dvec3()) - plane.offset < 0.02, "case {case}: {at} is outside");
        }
    }
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_mesh() {
    let mut random = Rng::with_seed(9);
    for _ in 0..2000 {
        let (origin, u, v) = (vector(&mut random) * 16_000.0, vector(&mut random) * 900.0, vector(&mut random) * 900.0);
        let mut solids = SolidSet::default();
        let corners = [origin, origin + u, origin + u + v, origin + v].map(DVec3::as_vec3);
        solids.add_mesh(TAG, &corners, &[[0, 1, 2], [0, 2, 3]]);
        let (seam, across) = (origin + (u + v) * between(&mut random, 0.2, 0.8), u.cross(v).normalize() * 100.0);
        let met = solids.cast_ray((seam + across).as_vec3(), (seam - across).as_vec3()).next().is_some();
        assert!(met, "a ray passed through {seam}");
    }
}
