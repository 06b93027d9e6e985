//! Questions about the floor: a random point, the nearest floor, and the nearest wall or ledge.

use fastrand::Rng;
use libm::hypotf;
use nodegraph::{EdgeKind, HullId, Move, Request, Router, Traveller};
use serde_json::{Value, json};

use crate::support::{Level, Project};
use crate::taut::random_world;

fn map(geometry: &str, rest: &str) -> String {
    format!(
        r#"Map(geometry: [{geometry}], {rest} hulls: [
            Hull(name: "human", width: 32, height: 72), Hull(name: "round", width: 32, height: 72, shape: Round),
        ])"#
    )
}

fn level(geometry: &str, rest: &str) -> Level {
    Level::new(&map(geometry, &format!("nodes: [Ground(at: (0, 0, 0))], {rest}")))
}

/// A floor with a square hole, whose middle is at `x, y`.
fn holed(x: f32, y: f32, size: f32) -> String {
    let [west, east, south, north] = [x - size / 2.0, x + size / 2.0, y - size / 2.0, y + size / 2.0];
    let slabs = [[-2e3, -2e3, west, 2e3], [east, -2e3, 2e3, 2e3], [west, -2e3, east, south], [west, north, east, 2e3]];
    slabs.map(|[a, b, c, d]| format!("Box(min: ({a}, {b}, -16), max: ({c}, {d}, 0))")).join(", ")
}

fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2])
}

fn point(answer: &Value) -> [f32; 3] {
    serde_json::from_value(answer["at"].clone()).unwrap_or_else(|_| panic!("{answer}"))
}

#[track_caller]
fn assert_edge(level: &mut Level, kind: &str, expected: f32) {
    let answer = level.ask(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 900}));
    let found = answer["distance"].as_f64().unwrap_or(f64::NAN) as f32;
    assert!(answer["kind"] == kind && (-0.1..0.25).contains(&(found - expected)), "{answer}, not {expected}");
    let [x, y, _] = point(&answer);
    assert!((hypotf(x, y) - found).abs() < 0.01, "{answer}");
    level.expect(json!({"op": "probe", "from": [0, 0, 0], "to": answer["at"]}), json!({"clear": true}));
}

#[test]
fn no_thin_pillar_and_no_small_pit_is_missed() {
    let mut random = Rng::with_seed(1);
    for _ in 0..12 {
        let [x, y] = [(); 2].map(|()| (40.0 + random.f32() * 500.0) * if random.bool() { 1.0 } else { -1.0 });
        let to_corner = |half: f32| hypotf(x.abs() - half, y.abs() - half);
        let pillar = format!("FLOOR, Box(min: ({}, {}, 0), max: ({}, {}, 99))", x - 0.25, y - 0.25, x + 0.25, y + 0.25);
        assert_edge(&mut level(&pillar, ""), "wall", to_corner(16.25));
        // The middle half of the hull needs floor, so it is unsupported over only one square inch.
        assert_edge(&mut level(&holed(x, y, 17.0), ""), "ledge", to_corner(0.5));
        // This floor is near enough to support the middle, but the whole hull falls to it.
        let shallow = format!("{}, Box(min: (-900, -900, -40), max: (900, 900, -20))", holed(x, y, 33.0));
        assert_edge(&mut level(&shallow, ""), "ledge", to_corner(0.47));
    }
    let none = json!({"kind": null, "at": null, "distance": null});
    level(&holed(99.0, 70.0, 15.0), "").expect(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 900}), none);
}

#[test]
fn a_small_pit_in_a_mesh_is_found_for_either_footprint() {
    let corners = "v -900 0 900\nv 900 0 900\nv 900 0 -900\nv -900 0 -900\nv 300 0 -200\nv 317 0 -200\nv 317 0 -217\nv 300 0 -217";
    let mesh = format!("{corners}\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 5 8 4 1\n");
    let text = map(r#"Mesh(path: "floor.obj")"#, "nodes: [Ground(at: (0, 0, 0))],");
    let mut level = Project::with(&[("map.ron", &text), ("floor.obj", &mesh)]).level("map.ron");
    for hull in ["human", "round"] {
        let answer = level.ask(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 600, "hull": hull}));
        assert!(answer["kind"] == "ledge" && distance(point(&answer), [308.0, 208.0, 0.0]) < 0.3, "{answer}");
    }
}

#[test]
fn steps_are_no_edge_but_steep_faces_blockers_and_locked_doors_are() {
    let kerb = "FLOOR, Box(min: (50, -900, 0), max: (900, 900, 16)), Box(min: (300, -900, 0), max: (900, 900, 99))";
    let door = r#"movables: [Movable(name: "door", shapes: [Box(min: (-90, 200, 0), max: (90, 208, 99))])],"#;
    let mut room = level(kerb, door);
    room.set_open("door", true);
    assert_edge(&mut room, "wall", 284.0);
    room.ask(json!({"op": "set", "gate": "door", "open": false, "locked": true}));
    assert_edge(&mut room, "wall", 184.0);
    room.ask(json!({"op": "add_blocker", "owner": "game", "box": {"centre": [-100, 0, 30], "size": [20, 20, 60]}}));
    assert_edge(&mut room, "wall", 74.0);
    room.expect(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 73}), json!({"kind": null}));
    room.expect(
        json!({"op": "nearest_edge", "at": [600, 0, 20], "radius": 9}),
        json!({"kind": null, "reason": "no_room"}),
    );

    // The hull goes one step, of 18, up or down a face that rises 2 in 1.
    let bank = "FLOOR, Convex(points: [(100, -900, 0), (100, 900, 0), (200, -900, 0), (200, 900, 0), (200, -900, 200), (200, 900, 200)])";
    assert_edge(&mut level(bank, ""), "wall", 93.0);
    let hill = "Convex(points: [(100, -990, 0), (100, 990, 0), (-990, -990, 0), (-990, 990, 0), (200, -990, -200), (200, 990, -200)])";
    let answer = level(hill, "").ask(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 500}));
    assert!(answer["kind"] == "ledge" && (108.0..140.0).contains(&point(&answer)[0]), "{answer}");
}

#[test]
fn a_route_reaches_the_edge_of_deep_water_in_metres() {
    let mut level = Level::new(
        r#"Map(units: Metres, hulls: [Hull(name: "wader", width: 0.66, height: 1.8, wade: 0.6)], nodes: [Ground(at: (0, 0, 0))],
        geometry: [Box(min: (-9, -9, -1), max: (9, 9, 0)), Water(min: (2, -9, 0), max: (9, 9, 3))])"#,
    );
    let edge = level.ask(json!({"op": "nearest_edge", "at": [0, 0, 0], "radius": 5}));
    assert!(edge["kind"] == "ledge" && distance(point(&edge), [2.0, 0.0, 0.0]) < 0.05, "{edge}");
    level.expect(json!({"op": "route", "from": [0, 0, 0], "to": edge["at"]}), json!({"status": "arrived"}));
}

#[test]
fn a_small_floor_is_found_from_far_away() {
    let mut level = level("Box(min: (-100, -100, -16), max: (100, 100, 0))", "");
    for x in [4.0e3, 1.0e4, 1.0e5] {
        let found = point(&level.ask(json!({"op": "nearest_floor", "at": [x, 0, 0], "radius": 1.0e6})));
        assert!((found[0] - 108.0).abs() < 1.0 && found[2] == 0.0, "from {x}: {found:?}");
    }
}

#[test]
fn the_nearest_floor_is_beside_above_or_below() {
    let geometry = "Box(min: (-900, -900, -16), max: (900, 900, 0)), Box(min: (200, 200, 0), max: (600, 600, 400)),
        Box(min: (-700, -700, 0), max: (-300, -300, 400), yaw: 30), Box(min: (-600, 300, 150), max: (-300, 600, 160))";
    let ban = "areas: [Area(shape: Box(min: (300, -600, -9), max: (600, -300, 50)), exclude: true)],";
    let mut level = level(geometry, ban);
    level.ask(json!({"op": "add_blocker", "owner": "game", "box": {"centre": [0, -700, 30], "size": [60, 200, 60]}}));
    for (at, expected) in [
        ([10.0, 20.0, 0.0], [10.0, 20.0, 0.0]),
        ([10.0, 20.0, -90.0], [10.0, 20.0, 0.0]),
        ([290.0, 400.0, 0.0], [184.0, 400.0, 0.0]),
        ([400.0, 400.0, 330.0], [400.0, 400.0, 400.0]),
        ([1000.0, 1030.0, 40.0], [908.0, 908.0, 0.0]),
        ([-450.0, 450.0, 70.0], [-450.0, 450.0, 0.0]),
        ([-450.0, 450.0, 90.0], [-450.0, 450.0, 160.0]),
        ([450.0, -340.0, 0.0], [450.0, -300.0, 0.0]),
        ([10.0, -700.0, 0.0], [46.0, -700.0, 0.0]),
        // The turned block's face is 200 from its middle, and the hull's corner reaches 21.86 towards it.
        ([-413.4, -450.0, 0.0], [-307.84, -389.06, 0.0]),
    ] {
        let mut ask = |radius: f32| level.ask(json!({"op": "nearest_floor", "at": at, "radius": radius}));
        let (found, least) = (point(&ask(500.0)), distance(at, expected));
        assert!(
            (distance(at, found) - least).abs() < 0.3 && distance(found, expected) <= least / 10.0,
            "{at:?}: {found:?}"
        );
        assert!(!ask(least + 0.5)["at"].is_null() && (least == 0.0 || ask(least - 0.5)["at"].is_null()), "{at:?}");
    }
}

#[test]
fn random_points_cover_the_reachable_floor_evenly() {
    // A balcony over the west half is reached by a teleport. The east room is behind a door.
    let geometry = "Box(min: (-200, -200, -16), max: (408, 200, 0)), Box(min: (-200, -200, 90), max: (0, 200, 100))";
    let rest = r#"nodes: [Ground(name: "low", at: (0, 0, 0)), Ground(name: "high", at: (-100, 0, 100))],
        links: [Force(from: "low", to: "high", by: Teleport)],
        movables: [Movable(name: "door", shapes: [Box(min: (216, -300, 0), max: (218, 300, 99))], allow: ["guard"])],"#;
    let mut level = Level::new(&map(geometry, rest));
    level.ask(json!({"op": "set", "gate": "door", "open": false, "locked": true}));
    let mut shares = |keys: &[&str]| {
        let mut counts = [0.0; 4];
        for seed in 0..800 {
            let request = json!({"op": "random_point", "from": "low", "radius": 600, "seed": seed, "keys": keys});
            let [x, _, z] = point(&level.ask(request));
            counts[if z > 0.0 { 3 } else { usize::from(x > 0.0) + usize::from(x > 208.0) }] += 1.0_f32 / 800.0;
        }
        counts
    };
    let is_near = |found: [f32; 4], widths: [f32; 4]| {
        found.iter().zip(widths).all(|(share, width)| (share - width / widths.iter().sum::<f32>()).abs() < 0.045)
    };
    let (stranger, guard) = (shares(&[]), shares(&["guard"]));
    assert!(stranger[2] == 0.0 && is_near(stranger, [208.0, 200.0, 0.0, 216.0]), "{stranger:?}");
    assert!(is_near(guard, [208.0, 208.0, 208.0, 216.0]), "{guard:?}");
}

#[test]
fn extreme_and_bad_radii_get_an_answer_or_an_error() {
    let mut level = level("Box(min: (-20, -20, -16), max: (20, 20, 0))", "");
    let origin = json!({"at": [0, 0, 0]});
    level.expect(json!({"op": "random_point", "from": 0, "radius": 0, "seed": 1}), origin.clone());
    level.expect(json!({"op": "nearest_floor", "at": 0, "radius": 0}), origin);
    level.expect(json!({"op": "nearest_edge", "at": 0, "radius": 0}), json!({"kind": null}));
    let far = point(&level.ask(json!({"op": "random_point", "from": 0, "radius": 3e38, "seed": 1})));
    assert!(distance(far, [0.0; 3]) < 40.0);
    level.expect(json!({"op": "nearest_floor", "at": [0, 0, 9e6], "radius": 3e38}), json!({"at": [0, 0, 0]}));
    level.expect(json!({"op": "random_point", "from": [900, 0, 0], "radius": 2000, "seed": 1}), json!({"at": null}));
    for request in [
        json!({"op": "random_point", "from": 0, "radius": -1, "seed": 1}),
        json!({"op": "nearest_floor", "at": 0, "radius": -1}),
        json!({"op": "nearest_floor", "at": [2e7, 0, 0], "radius": 1}),
        json!({"op": "nearest_edge", "at": 0, "radius": -1}),
        json!({"op": "nearest_edge", "at": 0, "radius": 2049}),
    ] {
        level.expect(request, json!({"error": {"code": "bad-value"}}));
    }
}

#[test]
fn on_random_levels_no_sample_beats_an_answer() {
    let (mut router, mut points, mut edges) = (Router::new(), 0, [0; 2]);
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let world = random_world(seed, &mut random);
        for _ in 0..12 {
            let who = Traveller::new(HullId(random.u32(..2)));
            let at = [random.f32() * 1600.0, random.f32() * 1600.0, random.f32() * 40.0];
            let floor = router.nearest_floor(&world, &who, at, 600.0).unwrap().unwrap();
            assert!(distance(router.settle(&world, &who, floor).unwrap().unwrap(), floor) < 0.01);

            let found = router.random_point(&world, &who, floor, 400.0, seed).unwrap();
            assert_eq!(Router::new().random_point(&world, &who, floor, 400.0, seed).unwrap(), found);
            if let Some(found) = found {
                let outcome = router.route(&world, &Request::new(floor, found).by(who.clone())).unwrap();
                let end = outcome.route().unwrap().legs.last().unwrap().to;
                assert!(distance(end, found) < 0.01 && distance(floor, found) <= 400.01);
                points += 1;
            }

            let start = found.unwrap_or(floor);
            let edge = router.nearest_edge(&world, &who, start, 300.0).unwrap().unwrap();
            edge.iter().for_each(|edge| edges[usize::from(edge.kind == EdgeKind::Wall)] += 1);
            let (to_floor, to_edge) = (distance(at, floor), edge.map_or(300.0, |edge| edge.distance));
            for turn in 0..360 {
                let (x, y) = (libm::cosf(turn as f32), libm::sinf(turn as f32));
                let reach = (to_edge - 0.5).max(0.0);
                let to = [start[0] + x * reach, start[1] + y * reach, start[2]];
                let probe = router.probe(&world, &who, Move::Walk, start, to).unwrap();
                // The probe lets the far end settle, which may be on another floor.
                let stop = probe
                    .refusal
                    .filter(|refusal| !probe.trace.is_empty() && refusal.cause.reason().name() != "wrong_floor");
                assert_eq!(stop, None, "seed {seed}: {edge:?} from {start:?}");

                let reach = to_floor * random.f32();
                if let Ok(other) = router.settle(&world, &who, [at[0] + x * reach, at[1] + y * reach, at[2]]).unwrap() {
                    assert!(distance(at, other) > to_floor - 8.0, "seed {seed}: {other:?} beats {floor:?} for {at:?}");
                }
            }
        }
    }
    assert!(points > 60 && edges.iter().all(|&count| count > 10), "{points} points, {edges:?} ledges and walls");
}
