//! Teleporters.

use nodegraph::{Activity, Follower, Move, Router};
use serde_json::json;

use super::{assert_route, check, follow, leg_by, legs, map, overlaps, samples};
use crate::support::{Level, Project, assert_findings, assert_has};

const VOLUME: [[f32; 3]; 2] = [[-32.0, -32.0, 0.0], [32.0, 32.0, 96.0]];

/// Two floors that nothing else joins. The entities are on line 3.
pub fn islands(entities: &str, geometry: &str) -> String {
    map(&format!(
        r#"geometry: [Box(min: (-400, -200, -16), max: (400, 200, 0)), Box(min: (2000, -200, -16), max: (2800, 200, 0)), {geometry}],
        entities: [{entities}],
        nodes: [Ground(name: "west", at: (-300, 0, 0)), Ground(name: "east", at: (300, 0, 0)), Ground(name: "far", at: (2600, 0, 0))],
        intended: [Intended(code: "trap"), Intended(code: "island")],"#
    ))
}

pub fn teleporter(fields: &str) -> String {
    format!(r#"Teleporter(name: "t1", min: (-32, -32, 0), max: (32, 32, 96), {fields})"#)
}

#[test]
fn a_teleporter_is_a_one_way_link_from_its_first_touch() {
    let text = islands(&teleporter("to: (2100, 0, 3)"), "");
    assert_findings(&check(&text), &[]);
    let level = Level::new(&text);
    for hull in ["player", "monster"] {
        let route = assert_route(&level, hull, "west", "far", &["walk", "teleport t1", "walk"]);
        let teleport = leg_by(&route, Move::Teleport);
        assert!(overlaps(teleport.from.into(), VOLUME, 0.1) && !overlaps(teleport.from.into(), VOLUME, 0.5));
        assert_eq!((teleport.to, teleport.cost), ([2100.0, 0.0, 0.0], 0.0));
        assert_eq!(legs(&level, hull, "far", "west"), None);
    }
}

#[test]
fn other_routes_go_round_it() {
    let mut level = Level::new(&islands(&teleporter("to: (2100, 0, 0)"), ""));
    let route = assert_route(&level, "monster", "west", "east", &["walk"]);
    assert!(route.iter().flat_map(samples).all(|feet| !overlaps(feet, VOLUME, -1.0)), "{route:#?}");
    let taut =
        level.ask(json!({"op": "route", "from": [-60, 0, 0], "to": [60, 0, 0], "hull": "monster", "taut": true}));
    assert!(taut["length"].as_f64().unwrap() > 190.0, "{taut}");
}

#[test]
fn one_that_fills_a_corridor_cuts_it_only_for_the_hulls_that_it_carries() {
    let wide =
        r#"Teleporter(name: "t1", min: (-32, -300, 0), max: (32, 300, 300), to: (2100, 0, 0), hulls: ["player"])"#;
    let level = Level::new(&islands(wide, ""));
    assert_eq!(legs(&level, "player", "west", "east"), None);
    assert_route(&level, "player", "east", "far", &["walk", "teleport t1", "walk"]);
    assert_route(&level, "monster", "west", "east", &["walk"]);
    assert_eq!(level.links("monster"), ["west walk east", "east walk west"]);
}

#[test]
fn a_switched_one_is_a_gate_and_can_be_walked_through_while_it_is_off() {
    let wide = r#"Teleporter(name: "t1", min: (-32, -300, 0), max: (32, 300, 300), to: (2100, 0, 0), open: false)"#;
    let mut level = Level::new(&islands(wide, ""));
    for is_on in [false, true, false] {
        level.set_open("t1", is_on);
        let status = |arrives| if arrives { "arrived" } else { "unreachable" };
        level.route(json!({"from": "west", "to": "east"}), json!({"status": status(!is_on)}));
        level.route(json!({"from": "west", "to": "far"}), json!({"status": status(is_on)}));
    }
}

#[test]
fn a_follower_goes_round_one_that_is_switched_on_ahead_of_it() {
    let level = Level::new(&islands(&teleporter("to: (2100, 0, 0), open: false"), ""));
    let (mut world, mut router, graph) = (level.0.world().clone(), Router::new(), level.graph());
    let mut follower = Follower::new(&mut world, graph.hull_named("monster").unwrap(), [-300.0, 0.0, 0.0]).unwrap();
    follower.go_to(&mut world, "east").unwrap();
    let arrived = (0..1000).any(|tick| {
        if tick == 5 {
            world.set_open(graph.gate_named("t1").unwrap(), true);
        }
        let progress = follower.step(&mut world, &mut router, 0.05).unwrap();
        assert!(!overlaps(progress.at.into(), VOLUME, 0.0), "{progress:?}");
        progress.activity == Activity::Arrived
    });
    assert!(arrived);
}

#[test]
fn a_follower_takes_one() {
    let trail = follow(&Level::new(&islands(&teleporter("to: (2100, 0, 0)"), "")), [-300.0, 0.0, 0.0], "far");
    assert!(trail.iter().all(|at| at.x < 0.0 || at.x >= 2100.0), "{trail:?}");
}

#[test]
fn an_arrival_in_the_air_falls_to_the_floor() {
    let level = Level::new(&islands(&teleporter("to: (2100, 0, 300)"), ""));
    let route = assert_route(&level, "monster", "west", "far", &["walk", "teleport t1", "launch t1", "walk"]);
    assert_eq!(
        (leg_by(&route, Move::Launch).from, leg_by(&route, Move::Launch).to),
        ([2100.0, 0.0, 300.0], [2100.0, 0.0, 0.0])
    );
}

#[test]
fn an_arrival_needs_room_for_the_hull() {
    let text =
        islands(&teleporter("to: (2100, 0, 0)"), r#"Box(min: (2050, -50, 50), max: (2150, 50, 200), name: "beam")"#);
    let report = check(&text);
    assert_findings(&report, &[("broken-entity", 3)]);
    assert_has(
        &report.diagnostics[0].message,
        "the teleporter t1 gives no link for player and monster: there is no room at (2100, 0, 0): the hull is inside beam (map.ron:2)",
    );
    assert_eq!(legs(&Level::new(&text), "player", "west", "far"), None);

    let text = text.replace(r#""monster", width: 32, height: 56"#, r#""monster", width: 32, height: 40"#);
    assert_has(&check(&text).diagnostics[0].message, "no link for player: ");
    assert_findings(&check(&text.replace(r#""player", width"#, r#""player", player: false, width"#)), &[]);
    let level = Level::new(&text);
    assert!(legs(&level, "player", "west", "far").is_none() && legs(&level, "monster", "west", "far").is_some());
}

#[test]
fn one_that_leads_into_another_is_followed_and_a_loop_is_reported() {
    let second = |to| format!(r#"Teleporter(name: "t2", min: (1000, -32, 0), max: (1064, 32, 96), to: {to})"#);
    let both = |to| islands(&format!("{}, {}", teleporter("to: (1032, 0, 0)"), second(to)), "");
    assert_findings(&check(&both("(2100, 0, 0)")), &[]);
    assert_route(
        &Level::new(&both("(2100, 0, 0)")),
        "player",
        "west",
        "far",
        &["walk", "teleport t1", "teleport t2", "walk"],
    );
    let report = check(&both("(0, 0, 0)"));
    assert!(report.diagnostics.iter().any(|found| found.message.contains("never rests")), "{:#?}", report.diagnostics);
}

#[test]
fn one_over_a_head_is_jumped_into_and_one_in_a_pit_is_dropped_into() {
    let raised = r#"Teleporter(name: "t1", min: (-32, -32, 80), max: (32, 32, 160), to: (2100, 0, 0))"#;
    let level = Level::new(&islands(raised, ""));
    assert_route(&level, "player", "west", "far", &["walk", "jump", "teleport t1", "walk"]);
    assert_eq!(legs(&level, "monster", "west", "far"), None);

    let sunk = r#"Teleporter(name: "t1", min: (400, -64, -160), max: (528, 64, -128), to: (2100, 0, 0))"#;
    let level = Level::new(&islands(sunk, ""));
    assert_route(&level, "player", "east", "far", &["walk", "drop", "teleport t1", "walk"]);
    let floor = [[-400.0, -200.0, -16.0], [400.0, 200.0, 0.0]];
    assert!(follow(&level, [300.0, 0.0, 0.0], "far").iter().all(|&at| !overlaps(at, floor, 0.1)));
}

#[test]
fn a_flyer_and_a_swimmer_use_one_away_from_the_floor() {
    let text = r#"Map(
        hulls: [Hull(name: "bird", width: 24, height: 24, moves: [Fly]), Hull(name: "fish", width: 24, height: 24, moves: [Swim])],
        geometry: [Water(min: (-400, -200, 0), max: (400, 200, 400)), Water(min: (5000, -200, 0), max: (5800, 200, 400))],
        entities: [Teleporter(name: "t1", min: (-32, -32, 200), max: (32, 32, 264), to: (5100, 0, 100))],
        nodes: [Air(name: "air1", at: (-300, 0, 220)), Air(name: "air2", at: (5600, 0, 100)),
            Swim(name: "sea1", at: (-300, 0, 200)), Swim(name: "sea2", at: (5600, 0, 120))],
    )"#;
    let level = Level::new(text);
    assert_route(&level, "bird", "air1", "air2", &["fly", "teleport t1", "fly"]);
    assert_route(&level, "fish", "sea1", "sea2", &["swim", "teleport t1", "swim"]);
}

#[test]
fn one_out_of_reach_is_reported_unless_it_catches_those_who_fall() {
    let report = check(&islands(r#"Teleporter(min: (-32, -32, 500), max: (32, 32, 600), to: (2100, 0, 0))"#, ""));
    assert_findings(&report, &[("broken-entity", 3)]);
    assert_has(
        &report.diagnostics[0].message,
        "teleporter1 gives no link for player and monster: no walk, drop or jump",
    );
    let under_the_level = "Teleporter(min: (-4000, -4000, -600), max: (4000, 4000, -500), to: (2100, 0, 0))";
    assert_findings(&check(&islands(under_the_level, "")), &[]);
}

#[test]
fn a_request_that_lists_its_moves_must_list_the_teleport() {
    let mut level = Level::new(&islands(&teleporter("to: (2100, 0, 100)"), ""));
    level.route(json!({"from": "west", "to": "far", "moves": ["walk"]}), json!({"status": "unreachable"}));
    level.route(json!({"from": "west", "to": "far", "moves": ["walk", "teleport"]}), json!({"status": "arrived"}));
}

#[test]
fn a_map_in_metres_with_y_up_gives_the_same_link() {
    let level = Level::new(
        r#"Map(units: Metres, up: Y,
        geometry: [Box(min: (-10, -1, -5), max: (10, 0, 5)), Box(min: (50, 9, -5), max: (70, 10, 5))],
        entities: [Teleporter(name: "t1", min: (-1, 0, -1), max: (1, 2, 1), to: (52, 10, 1))],
        nodes: [Ground(name: "a", at: (-8, 0, 0)), Ground(name: "b", at: (60, 10, 0))])"#,
    );
    let route = assert_route(&level, "human", "a", "b", &["walk", "teleport t1", "walk"]);
    assert_eq!(leg_by(&route, Move::Teleport).to, [52.0, 10.0, 1.0]);
}

#[test]
fn one_in_a_narrow_alcove_is_found_at_any_yaw() {
    let alcove = format!(
        r#"Map(geometry: [Box(min: (-64, 32, 0), max: (48, 200, 96)), Box(min: (-64, -200, 0), max: (48, -32, 96)), Box(min: (32, -32, 0), max: (48, 32, 96))],
        entities: [{}], nodes: [Ground(name: "front", at: (-200, 0, 0)), Ground(name: "far", at: (2000, 0, 0))])"#,
        teleporter("to: (1900, 0, 0)")
    );
    for yaw in [0, 10, 22, 30, 35, 45, 80] {
        let text = map(&format!(r#"geometry: [FLOOR, Import(path: "alcove.ron", yaw: {yaw})]"#));
        let level = Project::with(&[("alcove.ron", &alcove), ("map.ron", &text)]).level("map.ron");
        assert_route(&level, "monster", "front", "far", &["walk", "teleport t1", "walk"]);
    }
}

#[test]
fn an_arrival_may_touch_a_wall() {
    let level =
        Level::new(&islands(&teleporter("to: (2100, 0, 0)"), "Box(min: (2000, -200, 0), max: (2084, 200, 200))"));
    assert_route(&level, "player", "west", "far", &["walk", "teleport t1", "walk"]);
}

#[test]
fn one_beyond_a_gap_is_jumped_into() {
    let beyond = r#"Teleporter(name: "t1", min: (496, -32, 0), max: (560, 32, 96), to: (2100, 0, 0))"#;
    assert_route(&Level::new(&islands(beyond, "")), "player", "west", "far", &["walk", "jump", "teleport t1", "walk"]);
}

#[test]
fn a_start_behind_one_and_an_exit_in_it_get_no_warning() {
    let goals = "Start(at: (-300, 0, 0)), Start(at: (2600, 0, 0)), Exit(at: (-32, 32, 24))";
    let text = islands(&format!("{}, {goals}", teleporter("to: (2100, 0, 0)")), "");
    assert_findings(&check(&text.replace(r#"Ground(name: "east", at: (300, 0, 0)),"#, "")), &[]);
}
