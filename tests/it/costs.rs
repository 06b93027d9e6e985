//! Dangers, areas, roads, a traveller's own factors, and tags and data.

use serde_json::json;

use crate::support::{Level, Project, assert_findings};

/// A straight way of 600 from `a` to `b`, and one of 848.53 by way of `round`.
fn fork(rest: &str) -> Level {
    let nodes = r#"Ground(name: "a", at: (-300, 0, 0)), Ground(name: "b", at: (300, 0, 0)), Ground(name: "round", at: (0, 300, 0))"#;
    Level::new(&format!("Map(geometry: [FLOOR], nodes: [{nodes}], {rest})"))
}

#[test]
fn a_danger_costs_by_the_length_inside_it_less_its_falloff_and_can_move() {
    let mut level = fork("");
    // Through the middle, a linear falloff averages a half. At 60 from it, the integral comes to 40.45.
    for (y, falloff, cost) in
        [(0, "none", 800.0), (0, "linear", 700.0), (-60, "none", 760.0), (-60, "linear", 640.45), (-100, "none", 600.0)]
    {
        level
            .ask(json!({"op": "add_danger", "id": "d", "at": [0, y, 0], "radius": 100, "cost": 1, "falloff": falloff}));
        level.route(json!({"from": "a", "to": "b"}), json!({"cost": cost, "length": 600}));
    }
}

#[test]
fn each_faction_fears_its_own_dangers() {
    let mut level = fork("");
    level.ask(json!({"op": "add_danger", "id": "d", "at": [0, 0, 0], "radius": 100, "cost": 9, "tags": ["orcs"]}));
    for (fears, length) in [(json!(null), 848.53), (json!(["orcs"]), 848.53), (json!(["elves"]), 600.0)] {
        level.route(json!({"from": "a", "to": "b", "fears": fears}), json!({"length": length}));
    }
}

#[test]
fn an_area_prices_tags_or_bans_and_smoothing_keeps_the_way_round() {
    let area =
        |fields: &str| fork(&format!("areas: [Area(shape: Box(min: (-50, -50, 0), max: (50, 50, 9)), {fields})]"));
    area("cost: 2").route(json!({"from": "a", "to": "b"}), json!({"cost": 700}));
    area("cost: 9").route(json!({"from": "a", "to": "b"}), json!({"cost": 848.53}));
    area("exclude: true")
        .route(json!({"from": [-250, 0, 0], "to": [250, 0, 0]}), json!({"legs": [{"node": 2}, {"node": null}]}));
    let mut mud = area(r#"tags: ["mud"]"#);
    for (mut fields, cost) in
        [(json!({}), 600.0), (json!({"tag_costs": {"mud": 3}}), 800.0), (json!({"avoid": ["mud"]}), 848.53)]
    {
        (fields["from"], fields["to"]) = ("a".into(), "b".into());
        mud.route(fields, json!({"cost": cost}));
    }
}

#[test]
fn a_road_draws_a_route_to_it_even_between_near_positions() {
    let mut level = fork("areas: [Road(points: [(-300, 0, 0), (0, 300, 0), (300, 0, 0)], width: 40)]");
    level.route(json!({"from": "a", "to": "b"}), json!({"length": 848.53, "cost": 424.26}));
    level.route(json!({"from": [-290, 10, 0], "to": [290, 10, 0]}), json!({"legs": [{"node": 2}, {"node": null}]}));
}

#[test]
fn a_traveller_prices_moves_and_tagged_links_and_gets_the_mappers_labels_back() {
    let mut level = Level::new(
        r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (600, 0, 0), tags: ["dock"], data: [1, "x"])],
        links: [Force(from: "a", to: "b", by: Ride, cost: 100, tags: ["ferry"], data: (fare: 5))])"#,
    );
    let leg =
        json!({"move": "ride", "tags": ["ferry"], "data": {"fare": 5}, "node_tags": ["dock"], "node_data": [1, "x"]});
    level.route(json!({"from": "a", "to": "b"}), json!({"legs": [leg]}));
    level.route(json!({"from": "a", "to": "b", "tag_costs": {"ferry": 7}}), json!({"moves": ["walk"], "cost": 600}));
    level.route(json!({"from": "a", "to": "b", "move_costs": {"walk": 0.1}}), json!({"moves": ["walk"], "cost": 60}));
    level.route(json!({"from": "a", "to": "b", "move_costs": {"walk": 0}}), json!({"error": {"code": "bad-value"}}));
    level.route(
        json!({"from": [9, 0, 0], "to": [700, 0, 0], "tag_costs": {"unused": 1e-30}}),
        json!({"status": "arrived"}),
    );
    level.expect(json!({"op": "nearest", "from": [500, 0, 0]}), json!({"tags": ["dock"], "data": [1, "x"]}));
}

#[test]
fn bad_areas_and_data_that_would_be_lost_are_errors() {
    let map = r#"Map(nodes: [Ground(at: (0, 0, 0), data: (kind: Sniper))], areas: [
        Area(shape: Mesh(path: "a.obj")),
        Area(shape: Box(min: (0, 0, 0), max: (9, 9, 9)), cost: 0),
        Road(points: [(0, 0, 0)]),
    ])"#;
    assert_findings(
        &Project::with(&[("map.ron", map)]).check("map.ron"),
        &[1, 2, 3, 4].map(|line| ("bad-value", line)),
    );
}
