//! Bridges and lifts: floor that is there while its gate is open.

use serde_json::json;

use crate::support::{Level, Project};

fn chasm(moves: &str, movables: &str, nodes: &str) -> Level {
    Level::new(&format!(
        r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [{moves}])],
        geometry: [Box(min: (-900, -300, -999), max: (-80, 300, 0)), Box(min: (80, -300, -999), max: (900, 300, 0))],
        movables: [{movables}],
        nodes: [Ground(name: "west", at: (-110, 0, 0)), Ground(name: "east", at: (110, 0, 0)), {nodes}])"#
    ))
}

const BRIDGE: &str = r#"Platform(name: "bridge", shapes: [Box(min: (-80, -40, -8), max: (80, 40, 0))])"#;

#[test]
fn a_bridge_is_floor_for_links_direct_moves_and_held_routes_only_while_open() {
    let mut level = chasm("Walk", BRIDGE, "");
    let crossings =
        [json!({"from": "west", "to": "east"}), json!({"from": [-200, 9, 0], "to": [200, 9, 0], "hold": "r"})];
    for crossing in &crossings {
        level.route(crossing.clone(), json!({"legs": [{"move": "walk", "gates": ["bridge"]}]}));
    }
    level.expect(json!({"op": "settle", "at": [0, 0, 20]}), json!({"at": [0, 0, 0]}));
    level.expect(json!({"op": "can_see", "from": [0, 0, 50], "to": [0, 0, -50]}), json!({"clear": false}));

    level.set_open("bridge", false);
    level.expect(json!({"op": "check_route", "route": "r"}), json!({"valid": false}));
    for mut crossing in crossings {
        crossing["explain"] = true.into();
        level.route(crossing, json!({"status": "unreachable", "blocked_by": ["bridge"]}));
    }
    level.probe(json!({"from": "west", "to": "east"}), json!({"reason": "gap", "solid": "bridge"}));
    level.expect(json!({"op": "settle", "at": [0, 0, 20]}), json!({"at": null}));
    level.expect(json!({"op": "can_see", "from": [0, 0, 50], "to": [0, 0, -50]}), json!({"clear": true}));
}

#[test]
fn one_who_can_jump_the_gap_does_so_once_the_bridge_is_away_but_never_onto_it() {
    let mut level = chasm("Walk, Jump", BRIDGE, r#"Ground(name: "middle", at: (0, 20, 0))"#);
    level.route(json!({"from": "west", "to": "east"}), json!({"moves": ["walk"]}));
    level.set_open("bridge", false);
    level.route(json!({"from": "west", "to": "east"}), json!({"legs": [{"move": "jump", "gates": []}]}));
    level.route(json!({"from": "west", "to": "middle"}), json!({"status": "unreachable"}));
}

#[test]
fn a_walk_over_two_decks_needs_both_and_not_the_one_beside_them() {
    let decks = r#"Platform(name: "a", shapes: [Box(min: (-80, -40, -8), max: (0, 10, 0))]),
        Platform(name: "b", shapes: [Box(min: (0, -40, -8), max: (80, 10, 0))]),
        Platform(name: "beside", shapes: [Box(min: (-80, 10, -8), max: (80, 60, 0))])"#;
    chasm("Walk", decks, "").route(json!({"from": "west", "to": "east"}), json!({"legs": [{"gates": ["a", "b"]}]}));
}

#[test]
fn a_deck_is_in_the_way_while_it_is_there_unless_it_can_be_walked_over() {
    let with_deck = |top: u8| {
        Level::new(&format!(
            r#"Map(geometry: [FLOOR], movables: [Platform(name: "deck", shapes: [Box(min: (-50, -999, 0), max: (50, 999, {top}))])],
            nodes: [Ground(name: "a", at: (-200, 0, 0)), Ground(name: "b", at: (200, 0, 0))])"#
        ))
    };
    for (top, status_while_there) in [(8, "arrived"), (40, "unreachable")] {
        let mut level = with_deck(top);
        for trip in [json!({"from": "a", "to": "b"}), json!({"from": [-100, 50, 0], "to": [100, 50, 0]})] {
            level.set_open("deck", true);
            level.route(trip.clone(), json!({"status": status_while_there}));
            level.set_open("deck", false);
            level.route(trip, json!({"status": "arrived"}));
        }
    }
    let mut level = with_deck(40);
    level.probe(json!({"from": "a", "to": "b"}), json!({"reason": "blocked", "solid": "deck"}));
}

#[test]
fn the_harbour_has_a_drawbridge_a_ford_a_canal_and_a_lift() {
    let mut harbour = Project::samples().level("maps/harbour.ron");
    let route = harbour.ask(json!({"op": "route", "from": "market", "to": "beacon", "hull": "porter"}));
    assert_eq!(route["moves"], json!(["walk", "ride", "walk"]));
    let legs = route["legs"].as_array().unwrap();
    assert!(legs.iter().any(|leg| leg["action"] == "lift") && legs.iter().any(|leg| leg["gates"][0] == "drawbridge"));
    // The deck above is away, and calling it costs 300.
    assert!((route["cost"].as_f64().unwrap() - route["length"].as_f64().unwrap() - 300.0).abs() < 0.1, "{route}");

    harbour.set_open("drawbridge", false);
    harbour.route(json!({"from": "slipway", "to": "landing"}), json!({"moves": ["swim"]}));
    let waded = harbour.ask(json!({"op": "route", "from": "slipway", "to": "landing", "hull": "porter"}));
    assert!(waded["moves"] == json!(["walk"]) && waded["length"].as_f64().unwrap() > 2500.0, "{waded}");
}

#[test]
fn a_link_over_many_platforms_needs_those_that_it_rests_on_and_no_other() {
    let plank = |name: &str, index: usize, top: i32| {
        let shape = format!("Box(min: ({}, -40, {}), max: ({}, 40, {top}))", index * 40, top - 8, index * 40 + 40);
        format!(r#"Platform(name: "{name}{index:03}", shapes: [{shape}]),"#)
    };
    let planks = String::from_iter((0..150).map(|index| plank("on", index, 0) + &plank("under", index, -200)));
    let level = Level::new(&format!(
        "Map(settings: (link_range: 7000), movables: [{planks}], nodes: [Ground(at: (-20, 0, 0)), Ground(at: (6020, 0, 0))],
             geometry: [Box(min: (-99, -99, -16), max: (0, 99, 0)), Box(min: (6000, -99, -16), max: (6099, 99, 0))])"
    ));
    let graph = level.graph();
    let link = graph.links(nodegraph::HullId(0)).next().unwrap();
    let mut needed = Vec::from_iter(link.gates.iter().map(|gate| graph.gates()[gate.index()].name.clone()));
    needed.sort();
    assert_eq!((needed, link.platforms_away.len()), ((0..150).map(|index| format!("on{index:03}")).collect(), 0));
}

#[test]
fn a_link_over_a_stack_of_platforms_needs_only_the_top_one() {
    let deck = |index: i32| {
        let shape = format!("Box(min: (0, -40, {}), max: (40, 40, {}))", -8 - index * 30, -index * 30);
        format!(r#"Platform(name: "p{}", shapes: [{shape}]),"#, (index + 23) % 50)
    };
    let level = Level::new(&format!(
        "Map(movables: [{}], nodes: [Ground(at: (-20, 0, 0)), Ground(at: (60, 0, 0))],
             geometry: [Box(min: (-99, -99, -16), max: (0, 99, 0)), Box(min: (40, -99, -16), max: (99, 99, 0))])",
        String::from_iter((0..50).map(deck))
    ));
    let link = level.graph().links(nodegraph::HullId(0)).next().unwrap();
    assert_eq!(link.gates, [level.graph().gate_named("p23").unwrap()]);
}
