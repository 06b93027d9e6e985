//! Placing the ends, joining, budgets, smoothing and explanations.

use nodegraph::{NodeId, Outcome, Request, Router};
use serde_json::json;

use crate::support::{Level, assert_has};

const HULL: &str = r#"hulls: [Hull(name: "human", width: 32, height: 72)]"#;

fn level(geometry: &str, rest: &str) -> Level {
    Level::new(&format!("Map({HULL}, geometry: [FLOOR, {geometry}], {rest})"))
}

/// 30 by 30 nodes, 250 apart.
fn grid() -> String {
    (0..900).map(|i| format!("Ground(at: ({}, {}, 0)),", i % 30 * 250 - 3700, i / 30 * 250 - 3700)).collect()
}

fn why(level: &mut Level, from: serde_json::Value, to: serde_json::Value) -> String {
    level.ask(json!({"op": "route", "from": from, "to": to, "explain": true}))["why"].as_str().unwrap().to_owned()
}

#[test]
fn a_cramped_position_moves_out_of_a_corner_by_the_least() {
    let walls = "Box(min: (0, -300, 0), max: (20, 300, 200)), Box(min: (-300, 0, 0), max: (0, 20, 200))";
    let mut level = level(walls, "nodes: [Ground(at: (-200, -200, 0))]");
    level.route(json!({"from": [-10, -4, 0], "to": [-100, -100, 0]}), json!({"legs": [{"from": [-16.04, -16.04, 0]}]}));
}

#[test]
fn a_cramped_position_never_moves_through_a_wall() {
    // A slot too narrow to stand in, with open floor just past its thin east side.
    let slot = "Box(min: (-40, -300, 0), max: (-20, 300, 200)), Box(min: (0, -300, 0), max: (0.2, 300, 200))";
    let mut level = level(slot, "nodes: [Ground(at: (200, 0, 0))]");
    level.route(json!({"from": [-0.3, 0, 0], "to": [200, 0, 0]}), json!({"status": "bad_start", "reason": "no_room"}));
    level.route(json!({"from": [0.3, 0, 0], "to": [200, 0, 0]}), json!({"status": "arrived"}));
}

#[test]
fn one_who_stands_against_a_shut_door_can_leave() {
    let door = r#"movables: [Movable(name: "door", open: false, shapes: [Box(min: (0, -50, 0), max: (4, 50, 96))])]"#;
    let mut level = level("", &format!("{door}, nodes: [Ground(at: (-200, 0, 0))]"));
    level.route(
        json!({"from": [-16, 0, 0], "to": [-99, 0, 0]}),
        json!({"legs": [{"from": [-16.04, 0, 0], "gates": []}]}),
    );
    level.expect(json!({"op": "settle", "at": [-16, 0, 0]}), json!({"at": null, "solid": "door"}));
}

#[test]
fn a_hopeless_request_is_refused_without_a_flood() {
    let cell = "Box(min: (-100, -100, 0), max: (-90, 0, 200)), Box(min: (0, -100, 0), max: (10, 0, 200)), Box(min: (-100, 0, 0), max: (10, 10, 200))";
    let door = r#"Movable(name: "door", open: false, shapes: [Box(min: (-100, -110, 0), max: (10, -100, 200))])"#;
    let level =
        level(cell, &format!(r#"movables: [{door}], nodes: [{} Ground(name: "cell", at: (-45, -50, 0))]"#, grid()));
    let mut router = Router::new();
    for (request, most) in
        [(Request::new(NodeId(0), "cell"), 0), (Request::new([-3600.0, -3600.0, 0.0], [-40.0, -40.0, 0.0]), 40)]
    {
        assert_eq!(router.route(level.0.world(), &request).unwrap(), Outcome::Unreachable);
        assert!(router.work() <= most, "{} units of work", router.work());
    }
}

#[test]
fn landmarks_keep_a_search_out_of_a_dead_end() {
    let level = level("Box(min: (-100, -4000, 0), max: (-80, 3300, 200))", &format!("nodes: [{}]", grid()));
    let (mut router, request) = (Router::new(), Request::new(NodeId(13), NodeId(16)).smooth(false));
    assert!(router.route(level.0.world(), &request).unwrap().route().unwrap().length > 14_000.0);
    // By straight-line estimates, all 450 nodes on the near side look better than the way round.
    assert!(router.work() < 200, "{} expansions", router.work());
}

#[test]
fn a_budget_is_never_overspent_and_only_costs_smoothness_once_a_route_is_found() {
    let level = level("", &format!("nodes: [{}]", grid()));
    let (mut router, request) = (Router::new(), Request::new([-3650.0, -3600.0, 0.0], [3400.0, 1000.0, 0.0]));
    router.route(level.0.world(), &request.clone().smooth(false)).unwrap();
    let needed = router.work();
    let mut legs_with = |budget: u64| {
        let outcome = router.route(level.0.world(), &request.clone().budget(budget)).unwrap();
        assert!(router.work() <= budget);
        outcome.route().map(|route| route.legs.len()).ok_or(outcome.status())
    };
    assert_eq!([legs_with(0), legs_with(needed - 1)], [Err("over_budget"); 2]);
    assert!(legs_with(needed).unwrap() > 10);
    assert_eq!(legs_with(needed + 100), Ok(1));
}

#[test]
fn smoothing_keeps_to_the_mappers_overrides() {
    let nodes = r#"nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (500, 200, 0)), Ground(name: "c", at: (1000, 0, 0))]"#;
    let overrides = [
        ("", 1),
        (r#"Forbid(from: "a", to: "c")"#, 2),
        (r#"Switch(name: "s", from: "a", to: "b")"#, 2),
        (r#"Switch(name: "s", from: "a", to: "c", open: false)"#, 2),
        (r#"Force(from: "b", to: "c")"#, 2),
        (r#"Force(from: "a", to: "c", cost: 5000)"#, 2),
        (r#"Controller(name: "s", min: (490, -50, 0), max: (510, 50, 99), open: false, locked: false, cost: 500)"#, 2),
    ];
    for (links, legs) in overrides {
        let answer =
            level("", &format!("{nodes}, links: [{links}]")).ask(json!({"op": "route", "from": "a", "to": "c"}));
        assert_eq!(answer["legs"].as_array().unwrap().len(), legs, "{links}: {answer}");
    }
}

#[test]
fn a_partial_route_ends_at_the_reachable_node_nearest_the_goal() {
    let nodes =
        r#"nodes: [Ground(at: (0, 0, 0)), Ground(name: "near", at: (400, 300, 0)), Ground(at: (450, -300, 0))]"#;
    let mut level = level("Box(min: (500, -4000, 0), max: (510, 4000, 200))", nodes);
    level.route(
        json!({"from": [-99, 0, 0], "to": [600, 200, 0], "partial": true}),
        json!({"status": "partial", "legs": [{"node": 1}]}),
    );
    level
        .route(json!({"from": "near", "to": [600, 200, 0], "partial": true}), json!({"status": "partial", "legs": []}));
    level.expect(
        json!({"op": "reachable", "from": "near", "to": [600, 200, 0], "partial": true}),
        json!({"reachable": false}),
    );
}

#[test]
fn a_failed_route_says_where_it_breaks_and_by_how_much() {
    let pair = |x: u32| format!(r#"nodes: [Ground(name: "a", at: (-100, 0, 0)), Ground(name: "b", at: ({x}, 0, 0))]"#);
    assert_has(
        &why(&mut level("", &pair(621)), json!("a"), json!("b")),
        "the walk from a to b: 721 apart, the limit is 720",
    );
    let doorway = "Box(min: (0, -4000, 0), max: (8, -15, 200)), Box(min: (0, 15, 0), max: (8, 4000, 200))";
    assert_has(
        &why(&mut level(doorway, &pair(100)), json!("a"), json!("b")),
        "room for a width of 29.94, the hull is 32",
    );
    let mut open = level("", &pair(100));
    assert_has(
        &why(&mut open, json!([2000, 0, 0]), json!("a")),
        "no node can be reached from the start; the nearest miss is the walk from (2000, 0, 0) to b: 1900 apart",
    );
    assert_has(&why(&mut open, json!([2000, 0, 0]), json!([2610, 0, 0])), "610 apart, the limit is 600");
    assert_has(&why(&mut open, json!("a"), json!([0, 0, 500])), "the goal cannot be used: no floor within 384");
}

#[test]
fn a_failed_route_names_the_move_that_would_help() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "bird", width: 16, height: 16, moves: [Walk, Fly])],
        geometry: [FLOOR, Box(min: (0, -4000, 0), max: (8, 4000, 99))],
        nodes: [Ground(name: "a", at: (-200, 0, 0)), Ground(name: "b", at: (200, 0, 0)), Air(at: (0, 0, 300))])"#,
    );
    assert_has(&why(&mut level, json!("a"), json!("b")), "allowing the move fly would give a route");
}
