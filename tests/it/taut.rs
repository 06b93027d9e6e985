//! Taut routes: where they bend, and what they keep.

use fastrand::Rng;
use nodegraph::{
    Activity, BlockerShape, Danger, Follower, GateId, HullId, Move, PendingRoute, Place, Request, Route, Router,
    Traveller, World,
};
use serde_json::{Value, json};

use crate::properties::{compile, random_map};
use crate::support::{Level, Project, assert_has};

const WALL: &str = "FLOOR, Box(min: (-100, -4000, 0), max: (100, 100, 200))";
const ROUND: &str = r#"nodes: [Ground(name: "round", at: (0, 600, 0))]"#;

fn map(geometry: &str, rest: &str) -> String {
    format!(
        r#"Map(settings: (link_range: 1000), geometry: [{geometry}], {rest}, hulls: [
            Hull(name: "human", width: 32, height: 72, moves: [Walk, Jump, Fly]),
        ])"#
    )
}

fn across() -> Request {
    Request::new([-400.0, 0.0, 0.0], [400.0, 0.0, 0.0]).by(Traveller::default().moves([Move::Walk])).taut(true)
}

fn route(level: &Level, request: &Request) -> Route {
    Router::new().route(level.0.world(), request).unwrap().route().unwrap().clone()
}

/// Asserts that the route bends once just outside each corner, where the hull's middle would touch it.
#[track_caller]
fn assert_bends(route: &Route, corners: &[[f32; 2]]) {
    let bends: Vec<_> = route.legs[1..].iter().map(|leg| leg.from).collect();
    let is_near =
        |(at, corner): (&[f32; 3], &[f32; 2])| (0.9..5.0).contains(&libm::hypotf(at[0] - corner[0], at[1] - corner[1]));
    assert!(bends.len() == corners.len() && bends.iter().zip(corners).all(is_near), "{bends:?}");
}

#[test]
fn it_bends_at_the_corners_of_a_wall_a_pit_a_ban_and_a_marsh() {
    let pit = "Box(min: (-900, -900, -16), max: (-100, 900, 0)), Box(min: (100, -900, -16), max: (900, 900, 0)),
        Box(min: (-100, 100, -16), max: (100, 900, 0))";
    let area =
        |rule| format!("{ROUND}, areas: [Area(shape: Box(min: (-100, -4000, -9), max: (100, 100, 99)), {rule})]");
    // A wall stops the hull's side, a pit needs floor under the middle half, and an area applies to the feet.
    for (geometry, rest, [x, y]) in [
        (WALL, ROUND.to_owned(), [116.0, 116.0]),
        (pit, ROUND.to_owned(), [92.0, 92.0]),
        ("FLOOR", area("exclude: true"), [100.0, 100.0]),
        ("FLOOR", area("cost: 20"), [100.0, 100.0]),
    ] {
        let route = route(&Level::new(&map(geometry, &rest)), &across());
        assert_bends(&route, &[[-x, y], [x, y]]);
        assert!((route.cost - route.length).abs() < 0.1 && route.legs[0].node.is_none(), "{route:?}");
    }
}

#[test]
fn one_corner_takes_one_waypoint_and_few_probes() {
    let level = Level::new(&map("FLOOR, Box(min: (-4000, -4000, 0), max: (0, 0, 200))", ROUND));
    let (mut router, request) = (Router::new(), Request::new([-400.0, 100.0, 0.0], [100.0, -300.0, 0.0]));
    router.route(level.0.world(), &request).unwrap();
    let (smoothed, outcome) = (router.work(), router.route(level.0.world(), &request.taut(true)).unwrap());
    assert_bends(outcome.route().unwrap(), &[[16.0, 16.0]]);
    assert!((10..=25).contains(&(router.work() - smoothed)), "{} probes", router.work() - smoothed);
}

#[test]
fn it_bends_round_a_blocker_and_in_flight() {
    let mut level = Level::new(&map("FLOOR", ROUND));
    let wall = json!({"centre": [0, -400, 50], "size": [200, 1000, 100]});
    level.ask(json!({"op": "add_blocker", "owner": "game", "box": wall}));
    assert_bends(&route(&level, &across()), &[[-116.0, 116.0], [116.0, 116.0]]);

    let level = Level::new(&map(WALL, "nodes: [Air(at: (0, 0, 700))]"));
    let flight = Request::new([-400.0, 0.0, 100.0], [400.0, 0.0, 100.0]).by(Traveller::default().moves([Move::Fly]));
    let shortest = 232.0 + 2.0 * libm::hypotf(284.0, 100.0);
    let length = route(&level, &flight.taut(true)).length;
    assert!((shortest..shortest + 4.0).contains(&length), "{length}");
}

#[test]
fn it_stays_on_a_road() {
    let roads = "areas: [Area(shape: Box(min: (-420, -20, -9), max: (-380, 420, 99)), cost: 0.1),
        Area(shape: Box(min: (-420, 380, -9), max: (420, 420, 99)), cost: 0.1)], nodes: [Ground(at: (-410, 410, 0))]";
    let request = Request::new([-400.0, 0.0, 0.0], [400.0, 400.0, 0.0]).taut(true);
    let route = route(&Level::new(&map("FLOOR", roads)), &request);
    assert_bends(&route, &[[-380.0, 380.0]]);
    assert!((route.cost - route.length / 10.0).abs() < 0.01, "{route:?}");
}

#[test]
fn no_waypoint_is_on_a_face_too_steep_to_climb() {
    // A ridge of 50 degrees, whose end is as steep.
    let ridge = "FLOOR, Convex(points: [(-100, -3000, 0), (100, -3000, 0), (-100, 200, 0), (100, 200, 0),
        (0, -3000, 120), (0, 100, 120)])";
    let route = route(&Level::new(&map(ridge, ROUND)), &across());
    assert!(route.length < 1000.0 && route.legs.iter().all(|leg| leg.to[2] == 0.0), "{route:?}");
}

#[test]
fn it_keeps_overrides_and_goes_through_no_new_door() {
    let nodes = r#"nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (400, 300, 0)), Ground(name: "c", at: (800, 0, 0))]"#;
    for link in [r#"Forbid(from: "a", to: "c")"#, r#"Switch(name: "s", from: "a", to: "c", open: false)"#] {
        let mut level = Level::new(&map("FLOOR", &format!("{nodes}, links: [{link}]")));
        level.route(json!({"from": "a", "to": "c", "taut": true}), json!({"legs": [{"node": 1}, {"node": 2}]}));
    }
    let forced = format!(r#"{nodes}, links: [Force(from: "b", to: "c", action: "wave")]"#);
    let mut level = Level::new(&map("FLOOR, Box(min: (390, -900, 0), max: (410, 50, 200))", &forced));
    level.route(json!({"from": "a", "to": "c", "taut": true}), json!({"legs": [{"node": 1}, {"action": "wave"}]}));

    let door =
        r#"movables: [Movable(name: "door", shapes: [Box(min: (-100, 100, 0), max: (100, 200, 99))], cost: 5000)]"#;
    let mut level = Level::new(&map(WALL, &format!("{ROUND}, {door}")));
    level.ask(json!({"op": "set", "gate": "door", "open": false, "locked": false}));
    assert_bends(&route(&level, &across()), &[[-116.0, 216.0], [116.0, 216.0]]);
    level.set_open("door", true);
    assert_bends(&route(&level, &across()), &[[-116.0, 116.0], [116.0, 116.0]]);
}

#[test]
fn a_budget_that_runs_out_leaves_it_less_taut() {
    let (level, mut router) = (Level::new(&map(WALL, ROUND)), Router::new());
    let mut run = |request: Request| {
        let length = router.route(level.0.world(), &request).unwrap().route().unwrap().length;
        (length, router.work())
    };
    let ((slack, least), (taut, most)) = (run(across().taut(false)), run(across()));
    let mut lengths = Vec::new();
    for budget in least..=most {
        let (length, work) = run(across().budget(budget));
        assert!(work == budget && lengths.last().is_none_or(|&last| length <= last));
        lengths.push(length);
    }
    lengths.dedup();
    assert!(lengths.len() > 2 && lengths[0] == slack && lengths.last() == Some(&taut), "{lengths:?}");
}

#[test]
fn every_request_for_a_route_takes_it() {
    let nodes = r#"nodes: [Ground(at: (0, 600, 0)), Ground(name: "goal", at: (400, 0, 0))]"#;
    let project = Project::with(&[("map.ron", &map(WALL, nodes))]);
    let (mut level, from) = (project.level("map.ron"), [-400, 0, 0]);
    let mut ask = |mut request: Value| {
        (request["from"], request["taut"]) = (from.into(), true.into());
        level.ask(request)
    };
    let length = ask(json!({"op": "route", "to": "goal", "smooth": false}))["length"].clone();
    assert!((845.0..850.0).contains(&length.as_f64().unwrap()), "{length}");
    assert_eq!(ask(json!({"op": "route_to_nearest", "goals": ["goal"]}))["length"], length);
    assert_eq!(ask(json!({"op": "find", "near": {"at": "goal", "distance": 1}}))["length"], length);
    assert_eq!(ask(json!({"op": "journey", "to": "goal"}))["sections"][0]["length"], length);
    assert_has(&project.run("route map.ron --from -400,0,0 --to goal --taut --json").stdout, &length.to_string());
    assert_has(&project.run_expecting(2, "route map.ron --from 0 --to 1 --taut --no-smooth").stderr, "--no-smooth");

    level.ask(json!({"op": "add_follower", "id": "ann", "at": from, "to": "goal", "speed": 100, "taut": true}));
    level.expect(json!({"op": "step", "seconds": 8.6}), json!({"followers": [{"activity": "arrived"}]}));
}

/// Random gates, and on odd seeds some blockers and dangers.
pub fn random_world(seed: u64, random: &mut Rng) -> World {
    let mut world = World::new(compile(&random_map(seed), ""));
    for gate in (0..world.graph().gates().len() as u32).map(GateId) {
        world.set_open(gate, random.bool());
        world.set_locked(gate, random.bool());
    }
    for index in 0..seed % 2 * 6 {
        let [base, at] = [(); 2].map(|()| [random.f32() * 1600.0, random.f32() * 1600.0, 0.0]);
        world
            .edit()
            .add_blocker("game", None, BlockerShape::Cylinder { base, radius: 40.0, height: 90.0 }, true)
            .unwrap();
        world.edit().set_danger(&index.to_string(), Danger::new(at, 120.0, 3.0)).unwrap();
    }
    world
}

#[test]
fn taut_routes_are_cheaper_proved_walkable_and_the_same_in_slices() {
    let (mut router, mut shortened) = (Router::new(), 0);
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let mut world = random_world(seed, &mut random);
        for _ in 0..80 {
            let [from, to] = [(); 2].map(|()| [random.f32() * 1600.0, random.f32() * 1600.0, 75.0]);
            let who = Traveller::new(HullId(random.u32(..3)));
            let who = if who.hull == HullId(2) { who.moves([Move::Fly]) } else { who };
            let request = Request::new(from, to).by(who.clone());
            let (slack, request) = (router.route(&world, &request).unwrap(), request.taut(true));
            let outcome = router.route(&world, &request).unwrap();
            assert_eq!(outcome.status(), slack.status());
            let (Some(slack), Some(taut)) = (slack.route(), outcome.route()) else { continue };
            assert!(taut.cost <= slack.cost * 1.0001 && router.is_valid(&world, &who, taut).unwrap(), "{request:?}");
            let is_plain = |by| matches!(by, Move::Walk | Move::Fly);
            let special = |route: &Route| {
                Vec::from_iter(route.legs.iter().filter(|leg| !is_plain(leg.by)).map(|leg| (leg.by, leg.from, leg.to)))
            };
            assert_eq!(special(taut), special(slack));
            let mut start = Place::from(taut.legs[0].from);
            for leg in &taut.legs {
                let end = leg.node.map_or(leg.to.into(), Place::Node);
                if is_plain(leg.by) && !slack.legs.contains(leg) {
                    let probe = router.probe(&world, &who, leg.by, start, end.clone()).unwrap();
                    assert_eq!(probe.refusal, None, "{leg:?} of {request:?}");
                }
                start = end;
            }
            let mut pending = PendingRoute::new(request.clone());
            let sliced = std::iter::repeat_with(|| pending.resume(&world, &mut router, 1).unwrap()).flatten().next();
            assert_eq!(sliced.as_ref(), Some(&outcome));
            if taut.cost > slack.cost * 0.99 {
                continue;
            }
            shortened += 1;
            let mut follower = Follower::new(&mut world, who, taut.legs[0].from).unwrap();
            follower.pace.waits_at_doors = false;
            follower.follow(&mut world, taut.clone()).unwrap();
            for _ in 0..200 {
                let progress = follower.step(&mut world, &mut router, 0.5).unwrap();
                assert!(!progress.routed && progress.blocked_at.is_none(), "{progress:?} on {request:?}");
            }
            assert_eq!(follower.activity(), Activity::Arrived, "{request:?}");
            follower.remove(&mut world);
        }
    }
    assert!(shortened > 60, "only {shortened} routes were shortened");
}
