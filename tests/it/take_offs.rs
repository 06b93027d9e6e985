//! Links and joins of several moves: to a take-off, a jump or a dive, and on. Also the ways between water, ladders and banks.

use nodegraph::{Activity, Follower, Move, Place, Request, Router, Traveller};
use serde_json::{Value, json};

use crate::support::{Level, Project, assert_has, assert_json};

fn map(moves: &str, geometry: &str, nodes: &str, more: &str) -> String {
    format!(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, wade: 40, moves: [{moves}])],
        geometry: [{geometry}], nodes: [{nodes}], {more})"#
    )
}

/// A ledge that starts at X = 0, with the nodes `foot` and `top` at these distances from it.
fn ledge(height: f32, before: f32, after: f32, more: &str) -> String {
    let nodes =
        format!(r#"Ground(name: "foot", at: (-{before}, 0, 0)), Ground(name: "top", at: ({after}, 0, {height}))"#);
    map("Walk, Jump", &format!("FLOOR, Box(min: (0, -900, 0), max: (900, 900, {height}))"), &nodes, more)
}

/// Checks that a probe passes each leg, that the legs join, and that a follower gets to the end. Gives the legs' moves.
#[track_caller]
fn travel(level: &Level, from: impl Into<Place>, to: impl Into<Place>) -> Vec<Move> {
    let (mut world, mut router, who) = (level.0.world().clone(), Router::new(), Traveller::default());
    let request = Request::new(from, to);
    let Some(route) = router.route(&world, &request).unwrap().route().cloned() else { return Vec::new() };
    assert!(route.legs.windows(2).all(|pair| pair[0].to == pair[1].from), "{route:?}");
    for leg in &route.legs {
        assert_eq!(leg.apex.is_some(), leg.by == Move::Jump, "{leg:?}");
        assert_eq!(router.probe(&world, &who, leg.by, leg.from, leg.to).unwrap().refusal, None, "{leg:?}");
    }
    let mut follower = Follower::new(&mut world, who, route.legs[0].from).unwrap();
    follower.go_to(&mut world, request.to).unwrap();
    let progress = follower.step(&mut world, &mut router, 60.0).unwrap();
    assert_eq!((progress.activity, progress.at), (Activity::Arrived, route.legs.last().unwrap().to));
    route.legs.iter().map(|leg| leg.by).collect()
}

#[test]
fn a_ledge_within_the_jump_is_jumped_both_ways_wherever_the_nodes_stand() {
    for height in [20.0, 56.0, 78.0, 81.0] {
        for (before, after) in [(17.0, 1.0), (17.0, 400.0), (24.0, 120.0), (400.0, 1.0), (300.0, 300.0)] {
            let level = Level::new(&ledge(height, before, after, ""));
            let case = format!("{height} high, nodes at {before} and {after}");
            assert_eq!(travel(&level, "foot", "top").contains(&Move::Jump), height < 80.0, "up: {case}");
            assert!(travel(&level, "top", "foot").contains(&Move::Jump), "down: {case}");
        }
    }
}

#[test]
fn gaps_hurdles_and_balconies_are_jumped_from_far_back_up_to_the_hulls_limits() {
    let nodes = |height| format!(r#"Ground(name: "a", at: (-250, 0, 0)), Ground(name: "b", at: (450, 0, {height}))"#);
    let banks =
        |gap| format!("Box(min: (-900, -99, -9), max: (0, 99, 0)), Box(min: ({gap}, -99, -9), max: (900, 99, 0))");
    let hurdle = |thick, high| format!("FLOOR, Box(min: (0, -900, 0), max: ({thick}, 900, {high}))");
    let balcony = "FLOOR, Box(min: (0, -900, 73), max: (900, 900, 76))".to_owned();
    // The hull stands up to 8 past each edge.
    let cases = [(banks(60), 0, true), (banks(260), 0, true), (banks(270), 0, false), (balcony, 76, true)];
    for (geometry, height, passes) in
        cases.into_iter().chain([(hurdle(4, 60), 0, true), (hurdle(100, 50), 0, true), (hurdle(4, 90), 0, false)])
    {
        let level = Level::new(&map("Walk, Jump", &geometry, &nodes(height), ""));
        let expected: &[Move] = if passes { &[Move::Walk, Move::Jump, Move::Walk] } else { &[] };
        assert_eq!(travel(&level, "a", "b"), expected, "{geometry}");
        assert_eq!(travel(&level, "b", "a"), expected, "back over {geometry}");
    }
}

#[test]
fn the_link_costs_twice_its_length_and_needs_all_its_moves() {
    let mut level = Level::new(&ledge(56.0, 300.0, 300.0, ""));
    let route = level.ask(json!({"op": "route", "from": "foot", "to": "top"}));
    assert_json(&route["cost"], json!(2.0 * route["length"].as_f64().unwrap()));
    for only in ["walk", "jump"] {
        level.route(json!({"from": "foot", "to": "top", "moves": [only]}), json!({"status": "unreachable"}));
    }
    let forbidden = ledge(56.0, 300.0, 300.0, r#"links: [Forbid(from: "foot", to: "top")]"#);
    assert_eq!(Level::new(&forbidden).links("human"), [""; 0]);
}

#[test]
fn a_door_a_blocker_or_a_ban_on_any_of_its_moves_stops_the_link() {
    let up = json!({"from": "foot", "to": "top"});
    for (x, gates) in [(-200, json!([["door"], [], []])), (200, json!([[], [], ["door"]]))] {
        let wall = format!("Box(min: ({x}, -900, 0), max: ({}, 900, 300))", x + 9);
        let mut level =
            Level::new(&ledge(56.0, 300.0, 300.0, &format!(r#"movables: [Movable(name: "door", shapes: [{wall}])]"#)));
        let legs = level.ask(json!({"op": "route", "from": "foot", "to": "top"}))["legs"].take();
        assert_eq!(Value::from_iter(legs.as_array().unwrap().iter().map(|leg| leg["gates"].clone())), gates);
        level.set_open("door", false);
        level.route(up.clone(), json!({"status": "unreachable"}));

        let banned = ledge(56.0, 300.0, 300.0, &format!("areas: [Area(shape: {wall}, exclude: true)]"));
        Level::new(&banned).route(up.clone(), json!({"status": "unreachable"}));

        let mut level = Level::new(&ledge(56.0, 300.0, 300.0, ""));
        let blocker = json!({"op": "add_blocker", "owner": "o", "id": "b", "box": {"centre": [x, 0, 99], "size": [9, 1800, 200]}});
        level.expect(blocker, json!({"id": "b"}));
        level.route(up.clone(), json!({"status": "unreachable"}));
    }
}

#[test]
fn explain_shows_the_take_off_or_why_there_is_none() {
    let explain =
        |height| Project::with(&[("a.ron", &ledge(height, 300.0, 300.0, ""))]).run("explain a.ron foot top").stdout;
    assert_has(&explain(56.0), "walk to (-47.06, 0, 0), jump to (23.03, 0, 56), walk to (300, 0, 56)");
    assert!(!explain(90.0).contains("across"), "{}", explain(90.0));
}

#[test]
fn the_legs_onto_and_off_the_graph_jump() {
    let geometry =
        "Box(min: (-100, -900, -64), max: (900, 900, 0)), Box(min: (-700, -900, -64), max: (-100, 900, -40)),
        Box(min: (500, -48, 0), max: (600, 48, 40)), Box(min: (-48, 120, 0), max: (48, 216, 160))";
    let mut level = Level::new(&map("Walk, Jump", geometry, "Ground(at: (0, 0, 0))", ""));
    assert_eq!(
        travel(&level, [-200.0, 0.0, -40.0], [550.0, 0.0, 40.0]).iter().filter(|&&by| by == Move::Jump).count(),
        2
    );
    assert_eq!(travel(&level, [-600.0, 0.0, -40.0], [0.0, 0.0, 0.0]), [Move::Walk, Move::Jump, Move::Walk]);
    assert_eq!(travel(&level, [0.0, 0.0, 0.0], [0.0, 168.0, 160.0]), []);
    level.route(json!({"from": 0, "to": [550, 0, 40], "moves": ["walk"]}), json!({"status": "unreachable"}));
    level.expect(json!({"op": "nearest", "from": [-200, 0, -40]}), json!({"id": 0}));
}

/// Deep water west of a quay, with its surface that far below the quay's top.
fn quay(moves: &str, below: f32, more_nodes: &str) -> Level {
    let geometry = format!(
        "Box(min: (-700, -300, -916), max: (500, 300, -900)), Box(min: (0, -300, -900), max: (500, 300, 0)),
        Water(min: (-700, -300, -900), max: (0, 300, -{below}))"
    );
    let nodes =
        format!(r#"Ground(name: "quay", at: (200, 0, 0)), Swim(name: "sea", at: (-300, 0, -300)), {more_nodes}"#);
    Level::new(&map(moves, &geometry, &nodes, ""))
}

#[test]
fn a_swimmer_drops_off_a_quay_if_the_surface_is_within_its_drop() {
    let mut level = quay("Walk, Drop, Swim", 190.0, "");
    assert_eq!(travel(&level, "quay", "sea"), [Move::Drop, Move::Swim]);
    assert_eq!(travel(&level, [300.0, 99.0, 0.0], [-200.0, 99.0, -250.0]), [Move::Drop, Move::Swim]);
    assert_eq!(travel(&level, "sea", "quay"), []);
    level.route(json!({"from": "quay", "to": "sea", "moves": ["walk", "drop"]}), json!({"status": "unreachable"}));
    assert_eq!(travel(&quay("Walk, Drop, Swim", 195.0, ""), "quay", "sea"), []);
}

#[test]
fn a_swimmer_jumps_onto_and_off_a_bank_within_its_jump() {
    let level = quay("Walk, Jump, Swim", 60.0, "");
    assert_eq!(travel(&level, "sea", "quay"), [Move::Swim, Move::Jump, Move::Walk]);
    assert_eq!(travel(&level, "quay", "sea"), [Move::Walk, Move::Jump, Move::Swim]);
    assert_eq!(travel(&quay("Walk, Jump, Swim", 85.0, ""), "sea", "quay"), []);
}

#[test]
fn a_ladder_is_reached_from_water_that_it_stands_in_or_ends_just_above() {
    for (foot, passes) in [(-200, true), (-100, true), (-70, false)] {
        let level = quay(
            "Walk, Climb, Swim",
            150.0,
            &format!("Climb(at: (0, 0, {foot}), yaw: 0), Climb(at: (0, 0, 0), yaw: 0)"),
        );
        let expected: &[Move] = if passes { &[Move::Swim, Move::Climb, Move::Climb] } else { &[] };
        assert_eq!(travel(&level, "sea", "quay"), expected, "{foot}");
        assert_eq!(travel(&level, "quay", "sea").len(), expected.len(), "{foot}");
    }
}

/// A ladder up to `top`, whose foot is that high over the floor of `foot` and that far from its edge.
fn ladder(moves: &str, height: i32, gap: i32) -> Level {
    let geometry =
        format!("Box(min: (-600, -99, -9), max: (-{gap}, 99, 0)), Box(min: (0, -99, -900), max: (200, 99, 500))");
    let nodes = format!(
        r#"Ground(name: "foot", at: (-500, 0, 0)), Ground(name: "top", at: (80, 0, 500)),
        Climb(at: (0, 0, {height}), yaw: 0), Climb(at: (0, 0, 500), yaw: 0)"#
    );
    Level::new(&map(moves, &geometry, &nodes, ""))
}

#[test]
fn a_ladder_is_reached_by_hand_or_by_a_jump_and_left_by_a_drop() {
    let arrives =
        |level: &Level| [travel(level, "foot", "top"), travel(level, "top", "foot")].map(|moves| !moves.is_empty());
    assert_eq!(arrives(&ladder("Walk, Climb", 70, 0)), [true, true]);
    assert_eq!(arrives(&ladder("Walk, Climb", 75, 0)), [false, false]);
    assert_eq!(arrives(&ladder("Walk, Climb, Drop", 150, 0)), [false, true]);
    assert_eq!(arrives(&ladder("Walk, Climb", 0, 150)), [false, false]);
    assert_eq!(arrives(&ladder("Walk, Climb, Jump", 0, 150)), [true, true]);
    assert_eq!(arrives(&ladder("Walk, Climb, Jump", 0, 300)), [false, false]);
}
