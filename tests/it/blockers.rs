//! Blockers, their owners and limits, collision modes, phases and saved worlds.

use nodegraph::{Request, Router, SavedWorld, World};
use serde_json::{Value, json};

use crate::support::{Level, assert_has};

const FIELD: &str = r#"Map(hulls: [Hull(name: "human", width: 32, height: 72), Hull(name: "rat", width: 8, height: 8)],
    geometry: [FLOOR], nodes: [Ground(name: "a", at: (-300, 0, 0)), Ground(name: "b", at: (300, 0, 0))])"#;

fn post(x: i32, y: i32) -> Value {
    json!({"base": [x, y, 0], "radius": 20, "height": 80})
}

fn add_request(mut fields: Value) -> Value {
    fields["op"] = "add_blocker".into();
    fields["owner"] = fields.get("owner").cloned().unwrap_or("me".into());
    fields
}

#[track_caller]
fn add(level: &mut Level, fields: Value) -> Value {
    level.ask(add_request(fields))
}

#[test]
fn a_route_steps_round_a_small_blocker_and_not_round_a_wall() {
    let mut level = Level::new(FIELD);
    add(&mut level, json!({"id": "post", "cylinder": post(0, 0)}));
    add(&mut level, json!({"cylinder": post(0, 50)}));
    for (from, to) in [(json!("a"), json!("b")), (json!([-100, 0, 0]), json!([100, 0, 0]))] {
        let answer = level.ask(json!({"op": "route", "from": from, "to": to, "smooth": false}));
        let legs = answer["legs"].as_array().unwrap();
        assert!(legs.len() > 1 && legs[0]["node"].is_null() && legs[0]["to"][1].as_f64().unwrap() < -20.0, "{answer}");
        legs.iter().for_each(|leg| level.probe(json!({"from": leg["from"], "to": leg["to"]}), json!({"clear": true})));
    }
    let wall = json!({"op": "update_blocker", "owner": "me", "id": "post", "box": {"centre": [0, 0, 50], "size": [9, 3000, 100]}});
    level.expect(wall, json!({"ok": true}));
    let why = level.ask(json!({"op": "route", "from": "a", "to": "b", "explain": true}));
    assert_has(why["why"].as_str().unwrap(), "a blocker is in the way at (");
}

#[test]
fn a_way_round_a_blocker_may_miss_a_locked_gate_too() {
    let gate = r#"movables: [Movable(name: "crate", shapes: [Box(min: (-5, -5, 0), max: (5, 5, 99))], open: false, locked: true)],"#;
    let mut level = Level::new(&FIELD.replace("geometry:", &format!("{gate} geometry:")));
    let across = json!({"from": "a", "to": "b", "moves": ["walk"]});
    level.route(across.clone(), json!({"status": "unreachable"}));
    add(&mut level, json!({"cylinder": post(0, 0)}));
    level.route(across, json!({"status": "arrived"}));
}

#[test]
fn a_blocker_stops_only_the_hulls_that_it_touches() {
    let mut level = Level::new(FIELD);
    add(
        &mut level,
        json!({"polygon": {"points": [[-5, -2000], [-5, 2000], [5, 2000], [5, -2000]], "bottom": 20, "top": 30}}),
    );
    level.route(json!({"from": "a", "to": "b"}), json!({"status": "unreachable"}));
    level.route(json!({"from": "a", "to": "b", "hull": "rat"}), json!({"length": 600}));
    level.route(json!({"from": "a", "to": "b", "collision": "builtin"}), json!({"length": 600}));
}

#[test]
fn custom_collision_passes_walls_off_the_graph_but_needs_floors_and_heeds_blockers() {
    let mut level = Level::new(
        "Map(geometry: [Box(min: (-500, -500, -9), max: (500, 500, 0)), Box(min: (0, -500, 0), max: (90, 500, 99)),
            Box(min: (200, -500, 0), max: (500, 500, 10)), Box(min: (600, -500, -9), max: (900, 500, 0))],
        nodes: [Ground(at: (-300, 0, 0)), Ground(at: (300, 0, 10))])",
    );
    level.route(
        json!({"from": [-99, 0, 0], "to": [300, 0, 10], "collision": "custom"}),
        json!({"legs": [{"to": [300, 0, 10]}]}),
    );
    level.route(json!({"from": 0, "to": 1, "collision": "custom"}), json!({"status": "unreachable"}));
    level.probe(json!({"from": [300, 0, 10], "to": [700, 0, 0], "collision": "custom"}), json!({"reason": "gap"}));
    add(&mut level, json!({"cylinder": post(150, 0)}));
    level.probe(json!({"from": [-99, 0, 0], "to": [300, 0, 10], "collision": "custom"}), json!({"reason": "blocked"}));
}

#[test]
fn an_owner_lists_its_own_as_polygons_in_the_maps_frame_and_ids_are_not_reused() {
    let mut level = Level::new("Map(up: Y, nodes: [Air(at: (0, 0, 0))])");
    let first = add(&mut level, json!({"cylinder": post(0, 0)}))["id"].clone();
    level.expect(json!({"op": "remove_blocker", "owner": "me", "id": first}), json!({"ok": true}));
    assert_ne!(add(&mut level, json!({"owner": "you", "cylinder": post(0, 0)}))["id"], first);
    add(&mut level, json!({"id": "z", "enabled": false, "box": {"centre": [10, 5, 20], "size": [2, 10, 4]}}));
    add(&mut level, json!({"id": "y", "cylinder": post(0, 0)}));
    let polygon = json!({"points": [[9, 22], [11, 22], [11, 18], [9, 18]], "bottom": 0, "top": 10});
    level.expect(
        json!({"op": "list_blockers", "owner": "me"}),
        json!({"blockers": [{"id": "y"}, {"id": "z", "enabled": false, "polygon": polygon}]}),
    );
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut level = Level::new(FIELD);
    level.ask(json!({"op": "set_limits", "per_owner": 2, "total": 3}));
    for fields in [json!({"id": "x", "cylinder": post(0, 0)}), json!({"cylinder": post(0, 0), "phase": "p"})] {
        assert!(add(&mut level, fields)["id"].is_string());
    }
    let before = level.ask(json!({"op": "save"}));
    let polygon = |points: Value| json!({"owner": "you", "polygon": {"points": points, "bottom": 0, "top": 9}});
    for (fields, code) in [
        (json!({"cylinder": post(0, 0)}), "limit"),
        (json!({"owner": "you", "id": "x", "cylinder": post(0, 0)}), "duplicate-id"),
        (json!({"owner": "you", "cylinder": post(4_000_000, 0)}), "bad-value"),
        (json!({"owner": "you", "box": {"centre": [0, 0, 0], "size": [0.3, 9, 9]}}), "bad-value"),
        (
            json!({"owner": "you", "box": {"centre": [0, 0, 0], "size": [9, 9, 9]}, "cylinder": post(0, 0)}),
            "bad-request",
        ),
        (json!({"owner": "you", "cylinder": post(0, 0), "phase": ["p", "q"]}), "bad-value"),
        (polygon(json!([[0, 0], [9, 9]])), "bad-value"),
        (polygon(json!([[0, 0], [9, 9], [18, 18]])), "bad-value"),
        (polygon(json!([[0, 10], [6, -8], [-10, 3], [10, 3], [-6, -8]])), "bad-value"),
    ] {
        level.expect(add_request(fields), json!({"error": {"code": code}}));
    }
    level.expect(
        json!({"op": "update_blocker", "owner": "you", "id": "x", "enabled": false}),
        json!({"error": {"code": "unknown-blocker"}}),
    );
    assert_eq!(level.ask(json!({"op": "save"})), before);
    level.ask(json!({"op": "remove_owner", "owner": "me"}));
    level.expect(json!({"op": "list_blockers", "owner": "me", "phase": "p"}), json!({"blockers": []}));
    assert!(add(&mut level, json!({"cylinder": post(0, 0)}))["id"].is_string());
}

const DOOR: &str = r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (-300, 0, 0)), Hint(name: "b", at: (300, 0, 0))],
    links: [Controller(name: "door", min: (0, -9, 0), max: (1, 9, 9))])"#;

#[test]
fn a_phase_lies_over_the_common_state_and_a_later_one_over_an_earlier() {
    let mut level = Level::new(DOOR);
    add(&mut level, json!({"id": "x", "cylinder": post(300, 0)}));
    level.ask(json!({"op": "remove_blocker", "owner": "me", "id": "x", "phase": "clear"}));
    level.ask(json!({"op": "set", "gate": "door", "open": false, "phase": "shut"}));
    level.ask(json!({"op": "set", "gate": "door", "open": true, "phase": "open"}));
    for (phases, reachable) in [
        (json!([]), false),
        (json!("clear"), true),
        (json!(["clear", "shut"]), false),
        (json!(["shut", "clear", "open"]), true),
    ] {
        level.expect(
            json!({"op": "reachable", "from": "a", "to": "b", "phase": phases}),
            json!({"reachable": reachable}),
        );
    }
    level.ask(json!({"op": "remove_phase", "phase": "clear"}));
    level.expect(json!({"op": "reachable", "from": "a", "to": "b", "phase": "clear"}), json!({"reachable": false}));
}

#[test]
fn a_held_route_is_cut_by_a_gate_and_whole_again_when_it_opens() {
    let mut level = Level::new(DOOR);
    level.route(json!({"from": "a", "to": "b", "hold": "r"}), json!({"status": "arrived"}));
    for open in [false, true] {
        level.set_open("door", open);
        level.expect(json!({"op": "check_route", "route": "r"}), json!({"valid": open}));
    }
    level.expect(json!({"op": "release_route", "route": "r"}), json!({"ok": true}));
    level.expect(json!({"op": "check_route", "route": "r"}), json!({"error": {"code": "unknown-route"}}));
}

#[test]
fn a_saved_world_is_restored_by_name_over_a_recompiled_graph() {
    let mut level = Level::new(
        &DOOR.replace("links: [", r#"links: [Controller(name: "gone", min: (0, 99, 0), max: (1, 100, 9)),"#),
    );
    level.set_open("gone", false);
    level.ask(json!({"op": "set", "gate": "door", "open": false, "phase": "siege"}));
    level.ask(json!({"op": "add_danger", "id": "fire", "at": [0, 0, 0], "radius": 50, "cost": 1}));
    level.expect(json!({"op": "find_hint", "from": "a", "claim": "ann"}), json!({"node": "b"}));
    let made = add(&mut level, json!({"cylinder": post(0, 900)}))["id"].clone();
    let state = level.ask(json!({"op": "save"}))["state"].clone();

    let mut next = Level::new(
        &DOOR
            .replace("nodes: [", "nodes: [Ground(at: (-600, 0, 0)),")
            .replace("links: [", r#"links: [Switch(name: "a", from: "a", to: "b"),"#),
    );
    next.expect(json!({"op": "restore", "state": state}), json!({"lost": ["gate gone"]}));
    next.route(json!({"from": "a", "to": "b"}), json!({"cost": 700}));
    next.route(json!({"from": "a", "to": "b", "phase": "siege"}), json!({"status": "unreachable"}));
    next.expect(json!({"op": "find_hint", "from": "a"}), json!({"node": null}));
    next.expect(json!({"op": "list_blockers", "owner": "me"}), json!({"blockers": [{"id": made}]}));

    let saved: SavedWorld = postcard::from_bytes(&postcard::to_stdvec(&next.0.world().save()).unwrap()).unwrap();
    let (world, _) = World::restore(next.0.world().graph().clone(), &saved).unwrap();
    assert_eq!(Router::new().route(&world, &Request::new("a", "b")).unwrap().route().unwrap().cost, 700.0);
}

#[test]
fn the_way_round_a_blocker_takes_the_side_that_is_open_and_cheap() {
    let mut level = Level::new(
        &FIELD.replace("nodes:", r#"links: [Controller(name: "door", min: (-9, 40, 0), max: (9, 400, 99))], nodes:"#),
    );
    add(&mut level, json!({"cylinder": post(0, -5)}));
    let sides = |level: &mut Level| {
        [(json!("a"), json!("b")), (json!([-200, 0, 0]), json!([200, 0, 0]))].map(|(from, to)| {
            level.ask(json!({"op": "route", "from": from, "to": to}))["legs"][0]["to"][1].as_f64().unwrap().signum()
        })
    };
    assert_eq!(sides(&mut level), [1.0; 2]);
    level.set_open("door", false);
    assert_eq!(sides(&mut level), [-1.0; 2]);
    level.set_open("door", true);
    level.ask(json!({"op": "add_danger", "id": "d", "at": [0, 40, 0], "radius": 30, "cost": 50}));
    assert_eq!(sides(&mut level), [-1.0; 2]);
}

#[test]
fn a_phase_leaves_nothing_behind() {
    let mut level = Level::new(DOOR);
    level.ask(json!({"op": "set_limits", "per_owner": 1}));
    add(&mut level, json!({"id": "x", "cylinder": post(0, 900), "phase": "p"}));
    level.expect(
        add_request(json!({"id": "x", "owner": "you", "cylinder": post(0, 0), "phase": "q"})),
        json!({"error": {"code": "duplicate-id"}}),
    );
    level.ask(json!({"op": "remove_phase", "phase": "p"}));
    assert!(add(&mut level, json!({"cylinder": post(0, 900)}))["id"].is_string());

    let danger = json!({"op": "add_danger", "id": "d", "at": [0, 0, 0], "radius": 50, "cost": 1});
    for request in [
        danger.clone(),
        json!({"op": "remove_danger", "id": "d", "phase": "p"}),
        json!({"op": "remove_danger", "id": "d"}),
        danger,
    ] {
        level.expect(request, json!({"ok": true}));
    }
    level.route(json!({"from": "a", "to": "b", "phase": "p"}), json!({"cost": 700}));

    level.ask(json!({"op": "find_hint", "from": "a", "claim": "ann", "phase": "p"}));
    level.ask(json!({"op": "release_hint", "node": "b", "owner": "ann", "cooldown": 1, "phase": "p"}));
    level.expect(json!({"op": "advance", "seconds": 2, "phase": "p"}), json!({"error": {"code": "bad-value"}}));
    level.ask(json!({"op": "advance", "seconds": 2}));
    level.expect(json!({"op": "find_hint", "from": "a", "claim": "bob"}), json!({"node": "b"}));
    level.expect(json!({"op": "find_hint", "from": "a", "phase": "p"}), json!({"node": null}));
}

#[test]
fn a_tiny_blocker_far_away_can_be_changed_and_restored() {
    let mut level = Level::new("Map(units: Metres, up: Y, nodes: [Air(at: (0, 0, 0))])");
    add(&mut level, json!({"id": "x", "cylinder": {"base": [66593, 0, 56255.4], "radius": 0.02, "height": 1}}));
    level.expect(json!({"op": "update_blocker", "owner": "me", "id": "x", "enabled": false}), json!({"ok": true}));
    let state = level.ask(json!({"op": "save"}))["state"].clone();
    level.expect(json!({"op": "restore", "state": state}), json!({"ok": true}));
}

#[test]
fn nothing_is_found_behind_or_under_a_blocker() {
    let mut level = Level::new(DOOR);
    add(&mut level, json!({"id": "x", "cylinder": post(200, 0)}));
    level.expect(json!({"op": "nearest", "from": [100, 0, 0]}), json!({"node": "a"}));
    add(&mut level, json!({"cylinder": post(300, 0)}));
    level.expect(json!({"op": "find_hint", "from": "b"}), json!({"node": null}));
}

#[test]
fn a_blocker_that_could_not_be_restored_is_refused() {
    let mut level = Level::new("Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0))])");
    level.expect(json!({"op": "set_limits", "max_coordinate": 1e7}), json!({"ok": true}));
    let request = json!({"op": "add_blocker", "owner": "a", "box": {"centre": [1e7, 0, 0], "size": [64, 64, 64]}});
    assert_eq!(level.0.answer(request.to_string()).matches("10000032 is not within").count(), 1);
}
