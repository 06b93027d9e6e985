//! Movables, controllers, switches and forced links.

use serde_json::json;

use crate::support::{Level, Project, assert_findings};

/// Two nodes either side of a doorway.
fn doorway(rest: &str) -> String {
    format!(
        r#"Map(geometry: [FLOOR, Box(min: (0, -4000, 0), max: (8, -32, 200)), Box(min: (0, 32, 0), max: (8, 4000, 200))],
        nodes: [Ground(name: "a", at: (-100, 0, 0)), Ground(name: "b", at: (100, 0, 0))],
        {rest})"#
    )
}

const LEAF: &str = "shapes: [Box(min: (2, -32, 0), max: (6, 32, 96))]";

#[test]
fn a_closed_door_admits_everyone_at_its_cost_until_it_is_locked() {
    let mut level = Level::new(&doorway(&format!(
        r#"movables: [Movable(name: "door", {LEAF}, open: false, locked: false, cost: 50)]"#
    )));
    level.route(json!({"from": "a", "to": "b"}), json!({"cost": 250, "length": 200}));
    level.route(json!({"from": [-50, 0, 0], "to": [50, 0, 0]}), json!({"cost": 150}));
    level.expect(
        json!({"op": "sight", "from": [-50, 0, 60], "to": [50, 0, 60]}),
        json!({"hits": [{"solid": "door", "at": [2, 0, 60]}]}),
    );
    level.expect(json!({"op": "set", "gate": "door", "locked": true}), json!({"ok": true}));
    level.route(json!({"from": "a", "to": "b"}), json!({"status": "unreachable"}));
    level.set_open("door", true);
    level.route(json!({"from": "a", "to": "b"}), json!({"cost": 200}));
}

#[test]
fn keys_pass_a_shut_gate_or_with_invert_do_not() {
    for (invert, with_key, without) in [(false, "arrived", "unreachable"), (true, "unreachable", "arrived")] {
        let door =
            format!(r#"movables: [Movable(name: "door", {LEAF}, open: false, allow: ["red"], invert: {invert})]"#);
        let mut level = Level::new(&doorway(&door));
        level.route(json!({"from": "a", "to": "b", "keys": ["blue", "red"]}), json!({"status": with_key}));
        level.route(json!({"from": "a", "to": "b", "keys": ["blue"]}), json!({"status": without}));
    }
}

#[test]
fn movables_of_one_name_are_one_gate_and_none_is_floor() {
    let mut level = Level::new(
        r#"Map(geometry: [Box(min: (-300, -99, -9), max: (0, 99, 0)), Box(min: (200, -99, -9), max: (500, 99, 0))],
        movables: [
            Movable(name: "deck", shapes: [Box(min: (0, -99, -9), max: (200, 99, 0))], open: false),
            Movable(name: "deck", shapes: [Box(min: (-200, -99, 0), max: (-190, 99, 4))]),
        ],
        nodes: [Ground(at: (-99, 0, 0))])"#,
    );
    assert_eq!(level.graph().gates().len(), 1);
    level.probe(json!({"from": [-99, 0, 0], "to": [300, 0, 0]}), json!({"reason": "gap"}));
    level.probe(json!({"from": [-99, 0, 0], "to": [-250, 0, 0]}), json!({"reason": "blocked", "solid": "deck"}));
}

#[test]
fn a_jump_records_the_gates_on_its_arc_and_not_those_under_it() {
    let mut level = Level::new(
        r#"Map(hulls: [Hull(name: "h", width: 20, height: 20, moves: [Walk, Jump])],
        geometry: [Box(min: (-300, -99, -9), max: (0, 99, 0)), Box(min: (160, -99, -9), max: (500, 99, 0))],
        nodes: [Ground(at: (-20, 0, 0)), Ground(at: (180, 0, 0))],
        links: [
            Controller(name: "under", min: (70, -99, -50), max: (90, 99, 20)),
            Controller(name: "across", min: (70, -99, 40), max: (90, 99, 41)),
            Controller(name: "over", min: (70, -99, 46), max: (90, 99, 99)),
        ])"#,
    );
    level.route(json!({"from": 0, "to": 1}), json!({"legs": [{"move": "jump", "gates": ["across"]}]}));
}

#[test]
fn a_forced_link_serves_a_hull_that_lacks_its_move_and_cannot_use_its_node() {
    let mut level = Level::new(
        r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (0, 0, 0)), Air(name: "perch", at: (0, 0, 300))],
        links: [Force(from: "a", to: "perch", by: Ride, action: "call lift")])"#,
    );
    let leg = json!({"move": "ride", "to": [0, 0, 300], "cost": 300, "action": "call lift"});
    level.route(json!({"from": "a", "to": "perch"}), json!({"legs": [leg]}));
    level.route(json!({"from": "a", "to": "perch", "moves": ["walk"]}), json!({"status": "unreachable"}));
}

#[test]
fn a_shut_door_stops_a_forced_walk_and_not_a_teleport() {
    for (by, status) in [("Walk", "unreachable"), ("Teleport", "arrived")] {
        let rest = format!(
            r#"movables: [Movable(name: "door", {LEAF}, open: false)], links: [Force(from: "a", to: "b", by: {by})]"#
        );
        Level::new(&doorway(&rest)).route(json!({"from": "a", "to": "b"}), json!({"status": status}));
    }
}

#[test]
fn the_later_of_a_force_and_a_forbid_stands() {
    let (force, forbid) =
        (r#"Force(from: "a", to: "b", by: Teleport, one_way: true)"#, r#"Forbid(from: "a", to: "b")"#);
    assert_eq!(Level::new(&doorway(&format!("links: [{forbid}, {force}]"))).links("human"), ["a teleport b"]);
    assert!(Level::new(&doorway(&format!("links: [{force}, {forbid}]"))).links("human").is_empty());
}

#[test]
fn overrides_that_cannot_do_what_they_say_are_warned_of() {
    let map = r#"Map(geometry: [FLOOR, Box(min: (0, -4000, 0), max: (8, 4000, 200))],
        nodes: [Ground(name: "a", at: (-300, 0, 0)), Ground(name: "b", at: (300, 0, 0)), Ground(name: "c", at: (300, 99, 0))],
        links: [
            Force(from: "a", to: "b"),
            Force(from: "a", to: "b", by: Jump),
            Switch(name: "s", from: "a", to: "c", open: true),
            Switch(name: "s", from: "b", to: "c", open: false),
        ])"#;
    let report = Project::with(&[("map.ron", map)]).check("map.ron");
    assert_findings(&report, &[("forced-link-blocked", 4), ("idle-switch", 6), ("gate-conflict", 7)]);
}

#[test]
fn hulls_and_gates_have_no_small_cap() {
    let hulls: String =
        (0..300).map(|i| format!(r#"Hull(name: "h{i}", width: {}, height: 72),"#, 10.0 + f64::from(i) / 5.0)).collect();
    let beams: String =
        (0..300).map(|i| format!(r#"Controller(name: "g{i}", min: (0, -9, 0), max: (1, 9, 9)),"#)).collect();
    let mut level = Level::new(&doorway(&format!("hulls: [{hulls}], links: [{beams}]")));
    level.route(json!({"from": "a", "to": "b", "hull": "h269"}), json!({"status": "arrived"}));
    level.route(json!({"from": "a", "to": "b", "hull": "h270"}), json!({"status": "unreachable"}));
    level.set_open("g299", false);
    level.route(json!({"from": "a", "to": "b", "hull": "h269", "explain": true}), json!({"blocked_by": ["g299"]}));
}

#[test]
fn nothing_settles_through_a_shut_hatch() {
    let map = r#"Map(geometry: [FLOOR], movables: [Movable(name: "hatch", open: false, shapes: [Box(min: (-99, -99, 190), max: (99, 99, 200))])],
        nodes: [Ground(at: (0, 0, 200)), Ground(at: (200, 0, 0))])"#;
    let project = Project::with(&[("map.ron", map)]);
    assert_findings(&project.check("map.ron"), &[("node-on-movable", 2)]);
    let mut level = project.level("map.ron");
    level.route(json!({"from": [0, 0, 200], "to": 1}), json!({"status": "bad_start", "solid": "hatch"}));
    level.set_open("hatch", true);
    level.route(json!({"from": [0, 0, 200], "to": 1}), json!({"status": "arrived"}));
}
