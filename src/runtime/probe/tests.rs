//! Compares the walk and the jump with slow versions that sample the path, and share only the sweep with them.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{HullParams, Pose, Prober, Reason, Scratch};
use crate::base::collision::{Solid, SolidSet, Tag, first_hit};
use crate::base::geometry::{Body, Footprint, Hull, Move, Polytope, Tolerance, heading};

const STRIDE: f64 = 1.0 / 16.0;
pub(super) const SIZE: f32 = 500.0;

pub(super) fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + random.f32() * (high - low)
}

/// Rough ground with holes, under turned kerbs, ramps, stairs and lintels.
pub(super) fn level(random: &mut Rng, origin: Vec3) -> SolidSet {
    let mut solids = SolidSet::default();
    let tag = |solids: &SolidSet| Tag { owner: solids.len() as u32, opaque: true };
    let roughness = random.choice([0.0, 25.0, 70.0]).unwrap();
    let grid = (0..81_u8).map(|i| Vec2::new(f32::from(i % 9), f32::from(i / 9)) * SIZE / 8.0);
    let vertices: Vec<Vec3> = grid.map(|at| origin + at.extend(-between(random, 0.0, roughness))).collect();
    let cells = (0..72).filter(|cell| cell % 9 != 8).flat_map(|i| [[i, i + 1, i + 10], [i, i + 10, i + 9]]);
    solids.add_mesh(tag(&solids), &vertices, &cells.filter(|_| random.f32() > 0.04).collect::<Vec<_>>());

    for _ in 0..10 {
        let centre = origin + Vec3::new(between(random, 0.0, SIZE), between(random, 0.0, SIZE), 0.0);
        let (along, width) = (heading(random.f64() * 360.0).as_vec2(), between(random, 10.0, 70.0));
        let (length, tread, rise) =
            (between(random, 10.0, 70.0), between(random, 6.0, 20.0), between(random, 6.0, 17.0));
        // Each block is its half-length, its underside, and its top at each end.
        let blocks = match random.u8(..4) {
            0 => vec![(length, -80.0, [between(random, 4.0, 30.0); 2])],
            1 => vec![(length, -80.0, [-10.0, between(random, 10.0, 120.0)])],
            2 => vec![(length, between(random, 9.0, 90.0), [92.0, 99.0])],
            _ => (1..6_u8).map(f32::from).map(|n| (110.0 - tread * n, -80.0, [rise * n; 2])).collect(),
        };
        for (half, bottom, tops) in blocks {
            let outline = [(-half, tops[0]), (half, tops[1])]
                .into_iter()
                .flat_map(|(x, top)| [(x, -width, top), (x, width, top)]);
            let points: Vec<Vec3> = outline
                .flat_map(|(x, y, top)| [bottom, top].map(|z| centre + along.rotate(Vec2::new(x, y)).extend(z)))
                .collect();
            solids.add_polytope(tag(&solids), Polytope::around(&points).unwrap());
        }
    }
    solids
}

pub(super) fn hull(random: &mut Rng) -> Hull {
    let (width, height) = random.choice([(26.0, 72.0), (12.0, 24.0), (60.0, 40.0)]).unwrap();
    let shape = random.choice([Footprint::Box, Footprint::Box, Footprint::Round]).unwrap();
    Hull {
        shape,
        drop: 60.0,
        max_slope: random.choice([25.0, 46.0]).unwrap(),
        ..Hull::walker("test", width, height, 1.0)
    }
}

pub(super) fn params(hull: &Hull) -> HullParams {
    HullParams::new(hull, Tolerance { inch: 1.0 }, 384.0)
}

/// Calls `check` with pairs of poses on random levels.
fn for_random_moves(seed: u64, levels: usize, mut check: impl FnMut(&SolidSet, &Hull, Pose, Pose)) {
    let mut random = Rng::with_seed(seed);
    for index in 0..levels {
        let origin = Vec3::splat([0.0, 14_000.0][index % 2]);
        let (solids, hull) = (level(&mut random, origin), hull(&mut random));
        for _ in 0..40 {
            let from = origin + Vec3::new(between(&mut random, 0.0, SIZE), between(&mut random, 0.0, SIZE), 130.0);
            let to = from + (heading(random.f64() * 360.0).as_vec2() * between(&mut random, 20.0, 220.0)).extend(0.0);
            let (params, mut scratch) = (params(&hull), Scratch::default());
            let mut prober = Prober::new(&solids, &params, &mut scratch);
            if let (Ok(from), Ok(to)) = (prober.settle(from), prober.settle(to)) {
                check(&solids, &hull, from, to);
            }
        }
    }
}

/// The rules of a walk, as the manual words them, applied every sixteenth of an inch.
fn steps_through(level: &SolidSet, hull: &Hull, from: DVec3, to: DVec3, mut fall: f64) -> bool {
    let [width, height, step] = [hull.width, hull.height, hull.step].map(f64::from);
    let gradient = libm::tan(f64::from(hull.max_slope).to_radians());
    let body = Body { footprint: hull.shape, half: width / 2.0 + 1.0 / 32.0, below: 0.0, above: height + 1.0 / 32.0 };
    let support = Body { half: width / 4.0, below: step + width / 4.0 * gradient, above: 0.01, ..body };
    let tall = Body { below: 500.0, above: 500.0, ..body };
    let solids = level.iter().map(|(tag, shape)| Solid { owner: tag.owner, shape });
    let solids: Vec<Solid<'_>> = solids.filter(|solid| solid.overlap(&tall, from, to).is_some()).collect();
    // The heights of the feet between which the hull overlaps a solid.
    let heights = |solid: &Solid<'_>, at: DVec2| {
        solid
            .overlap(&body, at.extend(from.z - 500.0), at.extend(from.z + 500.0))
            .map(|ends| ends.map(|end| from.z - 500.0 + 1000.0 * end))
    };

    let length = from.truncate().distance(to.truncate());
    let (mut z, mut last_walkable, mut hanging, mut history) = (from.z, from.z, false, vec![(0.0, from.z)]);
    let mut edge = None;
    let strides = (length / STRIDE).ceil();
    for s in (0..=strides as u32).map(|stride| length * f64::from(stride) / strides) {
        let at = from.truncate().lerp(to.truncate(), s / length);
        let column: Vec<_> = solids.iter().filter_map(|solid| Some((solid, heights(solid, at)?))).collect();
        let mut feet = z;
        while let Some((_, [_, top])) =
            column.iter().find(|(_, [bottom, top])| bottom + 1e-6 < feet && feet < top - 1e-6)
        {
            feet = *top;
        }
        let beneath = column.iter().filter(|(_, [_, top])| *top <= feet + 1e-6);
        let Some(&(ground, [_, floor])) = beneath.max_by(|a, b| a.1[1].total_cmp(&b.1[1])) else { return false };
        let rate = |along: DVec2| heights(ground, at + along * 1e-5).map_or(0.0, |[_, top]| (top - floor) / 1e-5);
        if fall > step && floor < z && rate((to - from).truncate() / length) < -libm::tan(80_f64.to_radians()) {
            (edge, z) = (edge.or(Some(z)), floor);
            continue;
        }
        let descent = edge.take().unwrap_or(z) - floor;
        if descent > step {
            fall -= descent;
            (hanging, last_walkable) = (false, floor);
            history.clear();
        }
        let supported =
            solids.iter().any(|solid| solid.overlap(&support, at.extend(floor), at.extend(floor)).is_some());
        let too_fast = history.iter().any(|(earlier, was)| (floor - was).abs() > step + (s - earlier) * gradient);
        if feet - z > step || fall < 0.0 || floor - last_walkable > step || too_fast || hanging && supported {
            return false;
        }
        hanging |= !supported;
        let is_steep = DVec2::new(rate(DVec2::X), rate(DVec2::Y)).length() > gradient;
        last_walkable = if is_steep { last_walkable.min(floor) } else { floor };
        if (floor - z).abs() > 1e-9 {
            history.extend(history.last().map(|_| (s - STRIDE, z)));
        }
        if history.is_empty() || (floor - z).abs() > 1e-9 {
            history.push((s, floor));
        }
        z = floor;
    }
    !hanging && edge.is_none() && (z - to.z).abs() <= 1.0
}

#[test]
fn walks_and_drops_agree_with_a_fine_stepping_walker() {
    let mut verdicts = std::collections::HashMap::<String, usize>::new();
    let (mut cases, mut doubtful) = (0, 0);
    for_random_moves(1, 120, |solids, hull, from, to| {
        let (params, mut scratch) = (params(hull), Scratch::default());
        let mut prober = Prober::new(solids, &params, &mut scratch);
        for (by, fall) in [(Move::Walk, 0.0), (Move::Drop, f64::from(hull.drop))] {
            let ours = prober.attempt(by, from, to).map_err(|failure| failure.cause.reason());
            let agrees = |change: f32| {
                let (width, step, max_slope) = (hull.width + change, hull.step - change, hull.max_slope - change);
                let like = Hull { width, step, max_slope, ..hull.clone() };
                steps_through(solids, &like, from.at.as_dvec3(), to.at.as_dvec3(), fall) == ours.is_ok()
            };
            cases += 1;
            if !agrees(0.0) {
                doubtful += 1;
                assert!(agrees(0.25) || agrees(-0.25), "{by} from {} to {} gave {ours:?} for {hull:?}", from.at, to.at);
            }
            *verdicts.entry(format!("{by} {ours:?}")).or_default() += 1;
            if !matches!(ours, Err(Reason::Gap | Reason::Slope)) {
                break;
            }
        }
    });
    for verdict in
        ["walk Ok(())", "walk Err(Blocked)", "walk Err(Gap)", "walk Err(Slope)", "drop Ok(())", "drop Err(Gap)"]
    {
        assert!(verdicts.get(verdict).is_some_and(|&count| count > 40), "too few of {verdict}: {verdicts:?}");
    }
    assert!(doubtful * 200 < cases, "{doubtful} of {cases} turned on a quarter of an inch");
}

/// Whether the arc that peaks `apex` above the take-off is clear, swept in short chords.
fn arc_is_clear(solids: &SolidSet, body: &Body, from: DVec3, to: DVec3, apex: f64) -> bool {
    // Under unit gravity: the time to rise to the apex, and then to fall to the landing.
    let (up, down) = ((2.0 * apex).sqrt(), (2.0 * (apex - (to.z - from.z))).sqrt());
    let point = |chord: u32| {
        let share = f64::from(chord) / 200.0;
        from.lerp(to, share).with_z(from.z + apex - (share * (up + down) - up).powi(2) / 2.0)
    };
    (0..200).all(|chord| first_hit(solids, body, point(chord), point(chord + 1)).is_none())
}

#[test]
fn a_jump_is_found_exactly_when_some_parabola_is_clear() {
    let (mut found, mut raised, mut refused) = (0, 0, 0);
    for_random_moves(2, 200, |solids, hull, from, to| {
        let (params, start, end) = (params(hull), from.at.as_dvec3(), to.at.as_dvec3());
        let Ok(lowest) = params.lowest_apex(start, end) else { return };
        let mut scratch = Scratch::default();
        let mut prober = Prober::new(solids, &params, &mut scratch);
        let body = params.resting_body();
        if prober.attempt(Move::Jump, from, to).is_ok() {
            let (apex, smaller) =
                (f64::from(prober.apex().unwrap()), Body { below: -0.03, above: body.above - 0.03, ..body });
            assert!((lowest - 0.01..=80.01).contains(&apex), "an apex of {apex}");
            assert!(
                arc_is_clear(solids, &smaller, start, end, apex.max(lowest)),
                "the jump from {start} to {end} hits"
            );
            found += 1;
            raised += usize::from(apex > lowest + 1.0);
        } else {
            let mut apexes = (0..=40).map(|i| lowest + (80.0 - lowest) * f64::from(i) / 40.0);
            let larger = Body { above: body.above + 0.03, ..body };
            assert!(!apexes.any(|apex| arc_is_clear(solids, &larger, start, end, apex)), "missed {start} to {end}");
            refused += 1;
        }
    });
    assert!(found > 200 && raised > 100 && refused > 100, "{found} found, {raised} raised, {refused} refused");
}

#[test]
fn no_answer_depends_on_the_order_of_the_solids() {
    use crate::base::collision::{Region, Solids};
    struct Backwards<'a>(&'a SolidSet);
    impl Solids for Backwards<'_> {
        fn visit(&self, _: &Region, found: &mut dyn FnMut(Solid<'_>)) {
            let all: Vec<_> = self.0.iter().collect();
            all.into_iter().rev().for_each(|(tag, shape)| found(Solid { owner: tag.owner, shape }));
        }
    }
    for_random_moves(3, 40, |solids, hull, from, to| {
        for by in [Move::Walk, Move::Drop, Move::Jump, Move::Fly] {
            let [indexed, backwards] = [solids as &dyn Solids, &Backwards(solids)].map(|level| {
                let verdict = Prober::new(level, &params(hull), &mut Scratch::default()).attempt(by, from, to);
                verdict.map_err(|failure| (failure.cause.reason(), failure.owner, failure.at.as_vec3()))
            });
            assert_eq!(indexed, backwards, "{by} from {} to {}", from.at, to.at);
        }
    });
}
