//! Routes by way of buttons and keys, and what a failed route says about them.

mod random;

use nodegraph::{Outcome, Request, Router};
use serde_json::{Value, json};

use crate::support::{Level, Project, assert_findings, assert_has, assert_json};

/// A corridor along x, with a node every 200 from 0. The door `dN` is between nodes `nN` and the next.
pub fn corridor(length: usize, doors: &[usize], entities: &str, rest: &str) -> String {
    let nodes = String::from_iter((0..length).map(|n| format!(r#"Ground(name: "n{n}", at: ({}, 0, 0)), "#, 200 * n)));
    let doors = String::from_iter(doors.iter().map(|n| {
        let (low, high) = (200 * n + 96, 200 * n + 104);
        format!(r#"Movable(name: "d{n}", shapes: [Box(min: ({low}, -64, 0), max: ({high}, 64, 200))], open: false, allow: ["key{n}"]), "#)
    }));
    let end = 200 * length;
    format!(
        r#"Map(geometry: [Box(min: (-100, -64, -16), max: ({end}, 64, 0)), Box(min: (-100, 64, 0), max: ({end}, 72, 200))],
        hulls: [Hull(name: "player", width: 32, height: 72), Hull(name: "rat", width: 8, height: 8)],
        nodes: [{nodes}], movables: [{doors}], {rest}
        entities: [{entities}])"#
    )
}

/// A button on the corridor's wall.
pub fn button(name: &str, x: usize, opens: &str) -> String {
    format!(r#"Button(name: "{name}", at: ({x}, 64, 48), opens: [{opens}]), "#)
}

fn used(level: &mut Level, from: &str, to: &str) -> Vec<String> {
    let answer = level.ask(json!({"op": "route", "from": from, "to": to, "buttons": true}));
    assert_json(&answer, json!({"status": "arrived"}));
    answer["stops"].as_array().unwrap().iter().map(|stop| stop["entity"].as_str().unwrap().to_owned()).collect()
}

fn explained(level: &mut Level, from: &str, to: &str) -> (String, Value) {
    let answer = level.ask(json!({"op": "route", "from": from, "to": to, "explain": true}));
    (answer["why"].as_str().unwrap().to_owned(), answer)
}

#[test]
fn a_failed_route_names_the_button_that_the_traveller_can_get_to() {
    let entities = button("behind", 330, r#""d1""#) + &button("b1", 20, r#""d1""#);
    let mut level = Level::new(&corridor(3, &[1], &entities, ""));
    let (why, answer) = explained(&mut level, "n1", "n2");
    assert_eq!(why, "the gate d1 is shut; opening it would give a route; press `b1` at (20, 64, 48) to open `d1`");
    let needs =
        json!([{"entity": "b1", "kind": "button", "at": [20, 64, 48], "stand": [20, 47.75, 0], "opens": ["d1"]}]);
    assert_json(&answer, json!({"status": "unreachable", "blocked_by": ["d1"], "needs": needs}));
    assert_has(&explained(&mut level, "n2", "n1").0, "press `behind` at");

    let legs = json!([{"to": [20, 47.75, 0], "gates": []}, {"to": [400, 0, 0], "gates": ["d1"]}]);
    level
        .route(json!({"from": "n1", "to": "n2", "buttons": true}), json!({"legs": legs, "stops": [{"after_legs": 1}]}));
    level.route(json!({"from": "n0", "to": "n1", "buttons": true}), json!({"length": 200, "stops": []}));
    level.expect(json!({"op": "reachable", "from": "n1", "to": "n2", "buttons": true}), json!({"reachable": true}));
    level.expect(json!({"op": "reachable", "from": "n1", "to": "n2"}), json!({"reachable": false}));
    let refused = json!({"error": {"code": "bad-request"}});
    level.route(json!({"from": "n1", "to": "n2", "buttons": true, "hold": "r"}), refused.clone());
    level.expect(json!({"op": "begin_search", "search": "s", "from": "n1", "to": "n2", "buttons": true}), refused);
}

#[test]
fn each_kind_of_entity_has_its_verb_and_they_come_in_order() {
    let entities = r#"Key(name: "key3", at: (600, 0, 10)), Button(name: "eye", at: (400, 64, 190), shoot: true, opens: ["d2"]),
        Trigger(name: "mat", min: (190, -10, 0), max: (210, 10, 4), opens: ["d1"]), Combination(of: ["a", "b"], opens: ["d0"]),"#;
    let map = corridor(5, &[0, 1, 2, 3], &(button("b", 50, "") + &button("a", 0, "") + entities), "");
    assert_has(
        &explained(&mut Level::new(&map), "n0", "n4").0,
        "; press `a` at (0, 64, 48), then press `b` at (50, 64, 48) to open `d0`, then enter `mat` at (200, 0, 2) to open \
         `d1`, then shoot `eye` at (400, 64, 190) to open `d2`, then take `key3` at (600, 0, 10) to open `d3`",
    );
    let project = Project::with(&[("map.ron", &map)]);
    let printed = project.run("route map.ron --from n2 --to n3 --buttons").stdout;
    assert_has(&printed, "cost 200\n  shoot `eye` at (400, 64, 190) to open `d2`\n  walk");
    assert_has(&project.run_expecting(1, "route map.ron --from n3 --to n4").stdout, "take `key3`");
    assert_has(&project.run("route map.ron --from n3 --to n4 --buttons --json").stdout, r#""stops":[{"entity":"key3""#);
}

#[test]
fn a_failed_plan_says_what_is_missing() {
    let entities = button("b0", 0, r#""d0""#)
        + &button("b1", 322, r#""d1""#)
        + r#"Button(name: "b3", at: (600, 64, 4), opens: ["d3"], hulls: ["rat"])"#;
    let mut level = Level::new(&corridor(5, &[0, 1, 2, 3], &entities, ""));
    let (why, answer) = explained(&mut level, "n0", "n2");
    assert_has(
        &why,
        "; press `b0` at (0, 64, 48) to open `d0`; the button `b1` at (322, 64, 48), which opens `d1`, cannot be reached",
    );
    assert_json(&answer["out_of_reach"], json!([{"entity": "b1"}]));
    assert!(answer["needs"].is_null());
    assert_has(
        &explained(&mut level, "n2", "n4").0,
        "; no button or key opens `d2`; what opens `d3` is not for player",
    );
    level.route(json!({"from": "n3", "to": "n4", "buttons": true, "hull": "rat"}), json!({"status": "arrived"}));
    level.route(json!({"from": "n0", "to": "n2", "buttons": true}), json!({"status": "unreachable", "stops": []}));
    level.route(json!({"from": "n0", "to": "n2", "buttons": true, "partial": true}), json!({"status": "partial"}));
}

#[test]
fn a_plan_takes_the_cheap_button_and_no_needless_one() {
    // The nearest button is behind the traveller, and another is on its way.
    let entities = button("back", 0, r#""d4""#) + &button("other", 200, r#""d6""#) + &button("ahead", 800, r#""d4""#);
    assert_eq!(used(&mut Level::new(&corridor(8, &[4, 6], &entities, "")), "n1", "n5"), ["ahead"]);
}

#[test]
fn a_plan_overrides_the_travellers_phase_and_changes_nothing() {
    let mut level = Level::new(&corridor(2, &[0], &button("b", 0, r#""d0""#), ""));
    level.set_open("d0", true);
    level.ask(json!({"op": "set", "gate": "d0", "open": false, "phase": "p"}));
    let before = level.ask(json!({"op": "save"}));
    level.route(
        json!({"from": "n0", "to": "n1", "buttons": true, "phase": ["p", "q"]}),
        json!({"stops": [{"entity": "b"}]}),
    );
    assert_eq!(level.ask(json!({"op": "save"})), before);
}

#[test]
fn a_button_brings_the_bridge_that_the_goal_is_on() {
    let mut level = Level::new(
        r#"Map(geometry: [Box(min: (-200, -64, -16), max: (0, 64, 0))], nodes: [Ground(name: "a", at: (-100, 0, 0))],
        movables: [Platform(name: "bridge", shapes: [Box(min: (0, -64, -16), max: (300, 64, 0))], open: false)],
        entities: [Button(name: "b", at: (-150, 0, 40), opens: ["bridge"])])"#,
    );
    level.route(
        json!({"from": "a", "to": [200, 0, 0], "buttons": true}),
        json!({"stops": [{"entity": "b"}], "length": 400}),
    );
    level.route(
        json!({"from": "a", "to": [200, 0, 0], "explain": true}),
        json!({"status": "bad_goal", "needs": [{"entity": "b"}]}),
    );
}

#[test]
fn a_room_with_no_node_is_left_by_its_button() {
    let map = corridor(3, &[0], &button("b", 0, r#""d0""#), "").replace(r#"Ground(name: "n0", at: (0, 0, 0)), "#, "");
    Level::new(&map)
        .route(json!({"from": [-50, 0, 0], "to": "n2", "buttons": true}), json!({"stops": [{"entity": "b"}]}));
}

#[test]
fn an_expectation_may_use_buttons() {
    let expect = r#"expect: [Route(from: "n0", to: "n1", buttons: true), NoRoute(from: "n0", to: "n1"),
        NoRoute(from: "n1", to: "n0", buttons: true),
        Route(from: "n1", to: "n0", buttons: true)],"#;
    let report = Project::with(&[("map.ron", &corridor(2, &[0], &button("b", 0, r#""d0""#), expect))]).check("map.ron");
    assert_findings(&report, &[("expectation-failed", 5)]);
    assert_has(&report.diagnostics[0].message, "the button `b` at (0, 64, 48), which opens `d0`, cannot be reached");
}

#[test]
fn hundreds_of_buttons_give_a_plan_or_a_reason() {
    // Each room has two buttons for its door, and one for a door that is never reached. The last door has none.
    let room = |n: usize| {
        let (x, door) = (200 * n, format!(r#""d{n}""#));
        button(&format!("a{n}"), x, &door)
            + &button(&format!("b{n}"), x + 30, &door)
            + &button(&format!("c{n}"), x + 15, &format!(r#""d{}""#, 101 + n))
    };
    let level = Level::new(&corridor(202, &Vec::from_iter(0..201), &String::from_iter((0..100).map(room)), ""));
    let (world, mut router) = (level.0.world(), Router::new());
    assert_eq!(router.plan(world, &Request::new("n0", "n100")).unwrap().stops.len(), 100);
    assert_eq!(router.plan(world, &Request::new("n0", "n101")).unwrap().outcome, Outcome::Unreachable);
}

#[test]
fn among_too_many_to_compare_a_plan_prefers_the_buttons_on_its_way() {
    // Each hall is 4000 deep, and has a door at y = 0. The button at its far end is the nearest to the last hall's.
    let [mut walls, mut doors, mut nodes, mut buttons] = [const { String::new() }; 4];
    for hall in 0..40 {
        let (x, wall, end) = (200 * hall - 4000 + 100, 200 * hall - 4000 + 196, 200 * hall - 4000 + 204);
        walls += &format!(
            "Box(min: ({wall}, -4000, 0), max: ({end}, -64, 200)), Box(min: ({wall}, 64, 0), max: ({end}, 4000, 200)),"
        );
        doors += &format!(
            r#"Movable(name: "d{hall}", shapes: [Box(min: ({wall}, -64, 0), max: ({end}, 64, 200))], open: false),"#
        );
        for y in (0..8).map(|index| 500 * index) {
            nodes += &format!("Ground(at: ({x}, {y}, 0)),");
            buttons += &format!(r#"Button(at: ({x}, {y}, 40), opens: ["d{hall}"]),"#);
        }
    }
    let mut level = Level::new(&format!(
        "Map(geometry: [FLOOR, {walls}], movables: [{doors}], nodes: [{nodes}], entities: [{buttons}])"
    ));
    let answer = level.ask(json!({"op": "route", "from": [-3900, 3500, 0], "to": [3900, 0, 0], "buttons": true}));
    // The shortest way is 11,300 long.
    assert!(answer["length"].as_f64().unwrap() < 1.25 * 11_300.0, "{}", answer["length"]);
}

#[test]
fn a_button_switches_on_a_teleporter_which_then_bars_the_way() {
    let teleporter = r#"Teleporter(name: "t1", min: (290, -64, 0), max: (310, 64, 90), to: (800, 0, 0), gate: "power", open: false),"#;
    let mut level = Level::new(&corridor(5, &[2], &(button("b", 0, r#""power""#) + teleporter), ""));
    assert_eq!(used(&mut level, "n1", "n4"), ["b"]);
    let legs = level.ask(json!({"op": "route", "from": "n1", "to": "n4", "buttons": true}))["legs"].take();
    assert!(legs.as_array().unwrap().iter().any(|leg| leg["move"] == "teleport" && leg["entity"] == "t1"), "{legs}");
    level.set_open("power", true);
    assert_has(&explained(&mut level, "n2", "n1").0, "that area is the teleporter `t1`");
}
