//! Compares the floor map's results with those of the probes.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::{FloorMap, Reusable, WalkResult};
use crate::base::collision::{SolidSet, SolidShape, Tag};
use crate::base::geometry::{Bounds, Hull, Move, Polytope, heading};
use crate::runtime::probe::tests::{SIZE, between, hull, level, params};
use crate::runtime::probe::{Prober, Scratch};

/// Rolling ground in small triangles: smooth, terraced or bumpy, and sometimes with holes.
fn add_hills(solids: &mut SolidSet, random: &mut Rng, origin: Vec3) {
    let (side, tall, terrace) = (random.u32(20..50), random.choice([0.0, 15.0, 60.0]).unwrap(), random.u8(..4) == 0);
    let (bumps, holes, phase) =
        (random.choice([0.0, 0.0, 5.0]).unwrap(), random.choice([0.0, 0.01]).unwrap(), random.f32());
    let corner = |index: u32| {
        let at =
            (Vec2::new((index % side) as f32, (index / side) as f32) + random.f32() * phase * 0.4) * SIZE / side as f32;
        let height = tall * libm::sinf(at.x / 70.0 + phase * 6.0) * libm::cosf(at.y / 90.0) + bumps * random.f32();
        origin + at.extend(if terrace { (height / 12.0).round() * 12.0 } else { height })
    };
    let vertices = Vec::from_iter((0..side * side).map(corner));
    let cells = (0..side * (side - 1)).filter(|cell| cell % side != side - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + side + 1], [i, i + side, i + side + 1]]);
    let triangles = Vec::from_iter(triangles.filter(|_| random.f32() >= holes));
    solids.add_mesh(Tag { owner: 0, opaque: true }, &vertices, &triangles);
}

/// Up to three large slopes, each with one or two folds. They all cross at one point, where they are hard to separate.
fn slopes(random: &mut Rng, origin: Vec3) -> SolidSet {
    let mut solids = SolidSet::default();
    for _ in 0..random.choice([1, 1, 2, 3]).unwrap() {
        let along = heading(if random.bool() { 0.0 } else { random.f64() * 360.0 }).as_vec2();
        let [near, far] = [(); 2].map(|()| between(random, -1.0, 1.0));
        let far = if random.bool() { near } else { far };
        let row = |(run, gradient): (f32, f32)| {
            [-SIZE, SIZE].map(|aside| origin + (SIZE / 2.0 + along * run + along.perp() * aside).extend(run * gradient))
        };
        let rows = [(-SIZE, near), (0.0, near), (between(random, 20.0, 150.0), far), (SIZE, far)].map(row);
        let triangles = [0, 2, 4].map(|i| [[i, i + 2, i + 3], [i, i + 3, i + 1]]);
        solids.add_mesh(Tag { owner: 0, opaque: true }, rows.as_flattened(), triangles.as_flattened());
    }
    solids
}

/// The walk tests' level, with its convex solids as they are or as triangles, and up to two more grounds through it.
fn varied_level(random: &mut Rng, origin: Vec3) -> SolidSet {
    let (mut solids, as_triangles, share) = (SolidSet::default(), random.bool(), random.f32());
    let (grounds, plain) = (random.u8(..3), level(random, origin));
    for (tag, shape) in plain.iter() {
        match shape {
            SolidShape::Triangle(corners) if grounds != 1 => solids.add_mesh(tag, &corners, &[[0, 1, 2]]),
            SolidShape::Convex(_) if as_triangles && random.f32() < share => shape.for_each_face(|face| {
                solids.add_mesh(tag, face, &Vec::from_iter((2..face.len() as u32).map(|i| [0, i - 1, i])));
            }),
            SolidShape::Convex(convex) if !as_triangles => solids.add_polytope(tag, convex.clone()),
            _ => {}
        }
    }
    for height in [0.0, between(random, 10.0, 130.0)].into_iter().take(grounds.into()) {
        add_hills(&mut solids, random, origin + Vec3::Z * height);
    }
    solids
}

/// A level floor with sills on it, under a ceiling that leaves the hull a few inches or less.
fn add_low_ceiling(solids: &mut SolidSet, random: &mut Rng, origin: Vec3, height: f32) {
    let corner =
        origin + Vec3::new(between(random, 0.0, SIZE - 200.0), between(random, 0.0, SIZE - 200.0), 20.0).round();
    let mut add = |min: Vec3, size: Vec3| {
        solids.add_polytope(
            Tag { owner: 0, opaque: true },
            Polytope::cuboid(Bounds::of([corner + min, corner + min + size])),
        );
    };
    add(Vec3::ZERO, Vec3::new(200.0, 200.0, -8.0));
    add(Vec3::Z * (height + between(random, 0.5, 5.0)), Vec3::new(200.0, 200.0, 4.0));
    for _ in 0..4 {
        let at = Vec3::new(between(random, 0.0, 190.0), between(random, 0.0, 190.0), 0.0);
        add(at, Vec3::new(8.0, 8.0, between(random, 0.5, 5.0)));
    }
}

/// A walk from just past a corner of an outline, nearly in line with an edge. Rounding matters most there.
fn past_a_corner(map: &FloorMap, random: &mut Rng) -> Option<[Vec3; 2]> {
    let (key, tile) = random.choice(map.stored().tiles)?;
    let tile = map.unpacked(&tile);
    let patch = random.choice(&tile.patches)?;
    let ([from, to], _) = random.choice(Vec::from_iter(tile.outlines.edges(&patch.outline)))?;
    let [from, to] = if random.bool() { [from, to] } else { [to, from] };
    let direction = heading(between(random, -8.0, 8.0).into()).as_vec2().rotate((to - from).normalize());
    let at = |distance: f32| {
        (map.corner(key) + (to + direction * distance).as_dvec2()).as_vec2().extend(patch.heights(to, 0.0)[1])
    };
    Some([at(random.choice([0.0, 0.01, 0.03, 0.1])?), at(between(random, 5.0, 300.0))])
}

#[test]
fn the_floor_map_never_contradicts_a_probe_and_seldom_needs_one() {
    let (mut seen, mut scratch) = (BTreeMap::<&str, u32>::new(), Scratch::default());
    for seed in 0..std::env::var("NODEGRAPH_SEEDS").map_or(48, |count| count.parse().unwrap()) {
        let (mut random, origin) = (Rng::with_seed(seed), Vec3::splat([0.0, 14_000.0, -900.0][seed as usize % 3]));
        let mut solids = if seed % 4 == 3 { slopes(&mut random, origin) } else { varied_level(&mut random, origin) };
        let usual = hull(&mut random);
        let params = params(&Hull { width: (usual.width * between(&mut random, 0.7, 1.4)).round(), ..usual });
        add_low_ceiling(&mut solids, &mut random, origin, usual.height);
        let mut prober = Prober::new(&solids, &params, &mut scratch);
        let mut place = || origin + Vec3::from([SIZE, SIZE, 150.0].map(|most| between(&mut random, 0.0, most).round()));
        let nodes = Vec::from_iter((0..60).map(|_| prober.settle(place() - Vec3::Z * 10.0).ok()));
        let mut map = FloorMap::new(&params);
        map.build(&solids, &Vec::from_iter(nodes.iter().map(|pose| Some((*pose)?.at))), 250.0, None);
        let (gates, mut crossings) = (level(&mut random, origin + Vec3::Z * 30.0), [Vec::new(), Vec::new()]);
        let mut count = |what: &'static str| *seen.entry(what).or_default() += 1;
        for (node, at_node) in (0..).zip(nodes).filter_map(|(node, pose)| Some((node, pose?))).cycle().take(400) {
            // Lines along the grid are the awkward ones.
            let yaw = if random.u8(..4) == 0 { f64::from(45 * random.u16(..8)) } else { random.f64() * 360.0 };
            let offset = heading(yaw).as_vec2() * between(&mut random, 5.0, 300.0);
            let at = at_node.at + offset.extend(between(&mut random, -20.0, 60.0));
            let (settled, foreseen) = (prober.settle(at), map.settle(at));
            assert!(foreseen.is_none_or(|rest| settled.is_ok_and(|pose| pose.at == rest)), "seed {seed}: at {at}");
            count(if foreseen.is_some() { "settled" } else { "not settled" });
            let Ok(other) = settled else { continue };
            let may_join = map.may_join(node, at_node.at, other.at);
            count(if may_join { "may join" } else { "hidden" });
            for (from, to) in [(at_node, other), (other, at_node)] {
                let (result, walk) = (map.walk(from.at, to.at), prober.attempt(Move::Walk, from, to));
                let heights = Vec::from_iter(prober.trace().iter().map(|feet| feet.z as f32));
                prober.crossings(&gates, &mut crossings[0]);
                if let Some(WalkResult::Passes(heights)) = result
                    && map.crossings(&gates, [from.at, to.at], heights, &mut crossings[1])
                {
                    let [probed, mapped] =
                        crossings.each_ref().map(|all| Vec::from_iter(all.iter().map(|gate| gate.owner)));
                    assert_eq!(probed, mapped, "seed {seed}: from {} to {}", from.at, to.at);
                    count(if mapped.is_empty() { "no gate" } else { "gates" });
                }
                let mut fails = |by: Move| prober.attempt_link(by, from, to).is_err();
                let (name, agrees) = match result {
                    Some(WalkResult::Passes([low, high])) => {
                        ("passes", walk.is_ok() && heights.iter().all(|z| (low - 0.01..=high + 0.01).contains(z)))
                    }
                    Some(WalkResult::Fails) => ("fails", walk.is_err()),
                    Some(WalkResult::Blocked) => ("blocked", walk.is_err() && fails(Move::Drop)),
                    Some(WalkResult::WalledOff) => {
                        ("walled off", walk.is_err() && fails(Move::Drop) && fails(Move::Jump))
                    }
                    None => ("probed", true),
                };
                let line = format!("{walk:?}, from {} to {}", from.at, to.at);
                assert!(agrees && (may_join || walk.is_err()), "seed {seed}: {result:?} and {may_join} for {line}");
                count(name);
            }
        }
        for ends in Vec::from_iter((0..300).filter_map(|_| past_a_corner(&map, &mut random))) {
            let [Ok(from), Ok(to)] = ends.map(|at| prober.settle(at)) else { continue };
            let Some(result) = map.walk(from.at, to.at) else { continue };
            let walk = prober.attempt(Move::Walk, from, to);
            assert_eq!(
                matches!(result, WalkResult::Passes(_)),
                walk.is_ok(),
                "seed {seed}: from {} to {}",
                from.at,
                to.at
            );
            count("past a corner");
        }
    }
    println!("{seen:?}");
    assert!(seen.len() == 12 && seen.values().all(|&count| count > 10), "{seen:?}");
    assert!(seen["probed"] * 10 < seen["passes"] + seen["fails"] + seen["blocked"], "{seen:?}");
}

fn boxes(all: &[[[f32; 3]; 2]]) -> SolidSet {
    let mut solids = SolidSet::default();
    for corners in all {
        solids.add_polytope(Tag { owner: 0, opaque: true }, Polytope::cuboid(Bounds::of(corners.map(Vec3::from))));
    }
    solids
}

const GROUND: [[f32; 3]; 2] = [[0.0, 0.0, -10.0], [5000.0, 500.0, 0.0]];

#[test]
fn a_step_of_exactly_the_limit_passes_and_one_just_above_it_does_not() {
    let walk = |height: f32| {
        let mut map = FloorMap::new(&params(&Hull::walker("test", 26.0, 72.0, 1.0)));
        let (from, to) = (Vec3::new(100.0, 250.0, 0.0), Vec3::new(1500.0, 250.0, height));
        map.build(
            &boxes(&[GROUND, [[1400.0, 0.0, 0.0], [1600.0, 500.0, height]]]),
            &[Some(from), Some(to)],
            720.0,
            None,
        );
        map.walk(from, to)
    };
    assert_eq!(walk(18.0), Some(WalkResult::Passes([0.0, 18.0])));
    assert_eq!(
        [18.2, 90.0, 200.0].map(walk),
        [WalkResult::Blocked, WalkResult::Blocked, WalkResult::WalledOff].map(Some)
    );
}

#[test]
fn an_incremental_build_reuses_the_tiles_that_an_edit_cannot_affect() {
    let (params, post) = (params(&Hull::walker("test", 26.0, 72.0, 1.0)), Vec3::new(4500.0, 100.0, 0.0));
    let nodes = Vec::from_iter((0..10_u8).map(|index| Some(Vec3::new(250.0 + 500.0 * f32::from(index), 250.0, 0.0))));
    let build = |solids: &SolidSet, old: Option<Reusable<'_>>| {
        let mut map = FloorMap::new(&params);
        (map.build(solids, &nodes, 720.0, old), map)
    };
    let (built, before) = build(&boxes(&[GROUND]), None);
    let edited = boxes(&[GROUND, [(post - 20.0).into(), (post + 50.0).into()]]);
    let is_near_post = |at: Vec3, reach: f32| (at - post).abs().max_element() < reach + 50.0;
    let [(_, after), (_, fresh)] = [Some((&built, &is_near_post as _)), None].map(|old| build(&edited, old));
    let [old, new, expected] = [&before, &after, &fresh].map(|map| postcard::to_stdvec(&map.stored()).unwrap());
    assert!(new == expected && new != old);
    let rebuilt = after.tiles.iter().filter(|(key, tile)| !Arc::ptr_eq(&tile.bytes, &before.tiles[*key].bytes));
    assert!((1..=2).contains(&rebuilt.count()) && after.tiles.len() > 10);
}

/// A square of two triangles for each floor, which is given as its west and east edges and their heights.
fn add_floors(solids: &mut SolidSet, floors: &[[[f32; 2]; 2]]) {
    for &[[west, low], [east, high]] in floors {
        let corners = [[west, -900.0, low], [east, -900.0, high], [east, 900.0, high], [west, 900.0, low]];
        solids.add_mesh(Tag { owner: 0, opaque: true }, &corners.map(Vec3::from), &[[0, 1, 2], [0, 2, 3]]);
    }
}

/// The map's result for a walk between two nodes, and whether the probe passes it.
fn map_and_probe(solids: &SolidSet, hull: &Hull, ends: [[f32; 3]; 2]) -> (Option<WalkResult>, bool) {
    let (params, mut scratch) = (params(hull), Scratch::default());
    let (mut prober, mut map) = (Prober::new(solids, &params, &mut scratch), FloorMap::new(&params));
    let [from, to] = ends.map(|at| prober.settle(at.into()).unwrap());
    map.build(solids, &[Some(from.at), Some(to.at)], 720.0, None);
    (map.walk(from.at, to.at), prober.attempt(Move::Walk, from, to).is_ok())
}

#[test]
fn a_low_sill_under_a_low_ceiling_stops_a_walk() {
    let mut solids = boxes(&[GROUND, [[0.0, 0.0, 73.0], [500.0, 500.0, 90.0]]]);
    add_floors(&mut solids, &[[[190.0, 4.0], [210.0, 4.0]]]);
    let ends = [[100.0, 250.0, 0.0], [300.0, 250.0, 0.0]];
    let (result, passes) = map_and_probe(&solids, &Hull::walker("test", 26.0, 72.0, 1.0), ends);
    assert!(!passes && result.is_some_and(|result| !matches!(result, WalkResult::Passes(_))), "{result:?}");
}

#[test]
fn a_hull_gets_no_map_if_it_is_lower_than_its_step_or_has_almost_none() {
    let (mut solids, human) =
        (boxes(&[[[0.0, -900.0, 0.0], [8.0, 900.0, 14.0]]]), Hull::walker("test", 26.0, 72.0, 1.0));
    add_floors(
        &mut solids,
        &[[[-500.0, 0.0], [500.0, 0.0]], [[-500.0, 15.0], [500.0, 15.0]], [[600.0, 0.0], [900.0, 150.0]]],
    );
    let (rat, slope) = (Hull::walker("rat", 12.0, 10.0, 1.0), [[650.0, 0.0, 40.0], [850.0, 0.0, 140.0]]);
    assert_eq!(map_and_probe(&solids, &rat, [[-100.0, 0.0, 0.0], [100.0, 0.0, 15.0]]), (None, false));
    assert_eq!(map_and_probe(&solids, &Hull { step: 0.0, ..human.clone() }, slope).0, None);
    assert!(matches!(map_and_probe(&solids, &human, slope), (Some(WalkResult::Passes(_)), true)));
}
