//! Positions as games give them: at eye height, on a lip, over water, on the floor for a flyer, or nowhere.

use serde_json::{Value, json};

use crate::support::{Level, assert_json};

/// Where a route from the first node ends, or its status if there is none.
fn end(level: &mut Level, hull: &str, to: [f32; 3]) -> Value {
    let answer = level.ask(json!({"op": "route", "from": 0, "to": to, "hull": hull}));
    answer["legs"].as_array().unwrap().last().map_or(answer["status"].clone(), |leg| leg["to"].clone())
}

const ROOMS: &str = r#"Map(hulls: [Hull(name: "human", width: 32, height: 72)], geometry: [FLOOR,
    Box(min: (-400, -300, 96), max: (400, 300, 200)), Box(min: (400, -300, 60), max: (900, 300, 200)),
    Box(min: (-400, 100, 0), max: (400, 300, 96))],
    nodes: [Ground(at: (-200, 0, 0))])"#;

#[test]
fn a_point_at_eye_height_under_a_low_ceiling_settles_to_the_floor() {
    let mut level = Level::new(ROOMS);
    for height in [30.0, 64.0, 95.0] {
        assert_json(&end(&mut level, "human", [0.0, 0.0, height]), json!([0, 0, 0]));
    }
    assert_json(&end(&mut level, "human", [0.0, 95.0, 64.0]), json!([0, 83.96, 0]));
    // In the ceiling, in the wall, and where the hull is too tall.
    for at in [[0.0, 0.0, 97.0], [0.0, 200.0, 64.0], [650.0, 0.0, 40.0]] {
        assert_eq!(end(&mut level, "human", at), "bad_goal", "{at:?}");
    }
}

#[test]
fn a_position_on_the_lip_of_a_ledge_moves_back_onto_it() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72)],
        geometry: [Box(min: (-400, -200, -16), max: (100, 200, 0))], nodes: [Ground(at: (0, 0, 0))])"#,
    );
    for at in [[109.0, 0.0, 0.0], [115.9, 50.0, 30.0], [115.0, 215.0, 0.0]] {
        let [x, y, z]: [f32; 3] = serde_json::from_value(end(&mut level, "human", at)).unwrap();
        assert!(x < 108.0 && y < 208.0 && z == 0.0 && at[0] - x < 8.1 && at[1] - y < 8.1, "{at:?} went to {x} {y} {z}");
    }
    assert_eq!(end(&mut level, "human", [117.0, 0.0, 0.0]), "bad_goal");
}

#[test]
fn a_flyer_sent_to_a_floor_a_ceiling_or_a_corner_gets_as_near_as_it_fits() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "drone", width: 32, height: 48, centred: true, moves: [Fly]), Hull(name: "bat", width: 16, height: 16, moves: [Fly])],
        geometry: [FLOOR, Box(min: (-900, -900, 300), max: (900, 900, 400)), Box(min: (400, -900, 0), max: (900, 900, 300))],
        nodes: [Air(at: (0, 0, 150))])"#,
    );
    assert_json(&end(&mut level, "drone", [100.0, 0.0, 0.0]), json!([100, 0, 24.06]));
    assert_json(&end(&mut level, "bat", [100.0, 0.0, 0.0]), json!([100, 0, 0.06]));
    assert_json(&end(&mut level, "drone", [100.0, 0.0, 300.0]), json!([100, 0, 275.94]));
    assert_json(&end(&mut level, "drone", [395.0, 0.0, 0.0]), json!([383.96, 0, 24.06]));
    for buried in [[100.0, 0.0, -8.0], [100.0, 0.0, 310.0], [600.0, 0.0, 100.0]] {
        assert_eq!(end(&mut level, "drone", buried), "bad_goal", "{buried:?}");
    }
}

#[test]
fn a_swimmer_put_over_deep_water_floats_unless_a_pier_is_between() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "shark", width: 48, height: 32, centred: true, moves: [Swim]), Hull(name: "human", width: 32, height: 72, moves: [Walk, Swim])],
        geometry: [Box(min: (-600, -300, -316), max: (900, 300, -300)), Water(min: (-600, -300, -300), max: (900, 300, 0)),
            Box(min: (200, -300, 90), max: (400, 300, 100)), Box(min: (600, -300, -300), max: (900, 300, -10))],
        nodes: [Swim(at: (0, 0, -80))])"#,
    );
    for hull in ["shark", "human"] {
        assert_json(&end(&mut level, hull, [-100.0, 0.0, 40.0]), json!([-100, 0, -0.03]));
    }
    assert_json(&end(&mut level, "shark", [-100.0, 0.0, -299.0]), json!([-100, 0, -283.94]));
    assert_eq!(end(&mut level, "shark", [300.0, 0.0, 130.0]), "bad_goal");
    level.expect(json!({"op": "settle", "at": [300, 0, 130], "hull": "human"}), json!({"at": [300, 0, 100]}));
    level.expect(json!({"op": "settle", "at": [700, 0, 40], "hull": "human"}), json!({"at": [700, 0, -10]}));
}

#[test]
fn a_partial_route_leads_towards_a_goal_where_the_hull_cannot_be() {
    let mut level = Level::new(
        "Map(geometry: [FLOOR, Box(min: (1200, -200, 0), max: (1600, 200, 400))],
        nodes: [Ground(at: (0, 0, 0)), Ground(at: (500, 0, 0)), Ground(at: (1000, 0, 0))])",
    );
    for goal in [[1300, 0, 0], [9000, 0, 0]] {
        level.route(json!({"from": 0, "to": goal}), json!({"status": "bad_goal"}));
        level.route(
            json!({"from": 0, "to": goal, "partial": true}),
            json!({"status": "partial", "legs": [{"node": 2}]}),
        );
    }
    level.route(json!({"from": [1300, 0, 0], "to": 0, "partial": true}), json!({"status": "bad_start"}));
    level.route(json!({"from": [-3000, 0, 0], "to": [1300, 0, 0], "partial": true}), json!({"status": "bad_goal"}));
}

#[test]
fn a_point_at_eye_height_is_not_lifted_through_a_thin_ceiling() {
    let mut level = Level::new(
        "Map(geometry: [FLOOR, Box(min: (-400, -300, 76), max: (400, 300, 80))], nodes: [Ground(at: (-200, 0, 0))])",
    );
    assert_json(&end(&mut level, "human", [0.0, 0.0, 66.0]), json!([0, 0, 0]));
    level.expect(json!({"op": "settle", "at": [0, 0, 78]}), json!({"at": [0, 0, 80]}));
}

#[test]
fn one_who_also_walks_is_moved_clear_to_swim_or_to_fly() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, wade: 40, moves: [Walk, Swim, Fly])],
        geometry: [Box(min: (-600, -300, -216), max: (0, 300, -200)), Water(min: (-600, -300, -200), max: (0, 300, 0)), Box(min: (0, -300, -216), max: (99, 300, 900))],
        nodes: [Swim(at: (-300, 0, -80)), Air(at: (-300, 0, 500))])"#,
    );
    assert_json(&end(&mut level, "human", [-10.0, 0.0, -100.0]), json!([-16.04, 0, -100]));
    assert_json(&end(&mut level, "human", [-100.0, 0.0, -200.0]), json!([-100, 0, -199.94]));
    assert_json(&end(&mut level, "human", [-5.0, 0.0, 10.0]), json!([-16.04, 0, -0.03]));
    level.route(
        json!({"from": 1, "to": [-10, 0, 300], "moves": ["walk", "fly"]}),
        json!({"legs": [{"to": [-16.04, 0, 300]}]}),
    );
}
