//! `explain`, for a pair, a node and positions.

use serde_json::json;

use crate::support::{Project, assert_has, assert_json};

const MAP: &str = r#"Map(
    hulls: [Hull(name: "human", width: 32, height: 72, moves: [Walk, Jump]), Hull(name: "rat", width: 9, height: 9), Hull(name: "mouse", width: 4, height: 4)],
    geometry: [FLOOR, Box(min: (-99, 99, 64), max: (99, 110, 200), name: "lintel"), Box(min: (-999, -999, 0), max: (-400, 999, 10))],
    nodes: [
        Ground(name: "a", at: (0, 0, 30)), Ground(name: "b", at: (300, 0, 0)), Ground(name: "c", at: (600, 0, 0)),
        Ground(name: "far", at: (0, -730, 0)), Ground(name: "past", at: (0, 200, 0)), Ground(name: "under", at: (50, 105, 0)),
    ],
    links: [Forbid(from: "b", to: "past", one_way: true)],
)"#;

fn explain(arguments: &str) -> String {
    let run = Project::with(&[("map.ron", MAP)]).run(&format!("explain map.ron {arguments}"));
    run.stdout
}

#[test]
fn a_pair_gets_a_verdict_for_each_hull_move_and_direction() {
    assert_has(&explain("a b"), "human:\n  walk  a to b: linked, cost 300\n  jump  a to b: needless");
    assert_has(
        &explain("a c"),
        "rat, mouse:\n  walk  a to c: pruned: served by a > b > c, at a cost of 600 against 600\n",
    );
    assert_has(&explain("a far"), "walk  far to a: out of range: 730 apart, the limit is 720");
    assert_has(&explain("a far"), "jump  far to a: out of range");
    assert_has(&explain("b past --hull rat"), "walk  b to past: forbidden by the map\n  walk  past to b: linked");
    assert_has(
        &explain("a past"),
        "refused: blocked by lintel (map.ron:3) at (0, 82.97, 0): the ceiling is 64, the hull is 72",
    );
    assert_has(&explain("a under"), "human:\n  cannot use under: no room at (50, 105, 0): the hull is inside lintel");
}

#[test]
fn json_gives_the_same_as_data() {
    let refused = json!({"move": "walk", "from": "a", "to": "past", "verdict": "refused", "solid": "lintel", "source": "map.ron:3"});
    let answer: serde_json::Value = serde_json::from_str(&explain("a past --json")).unwrap();
    assert_json(&answer["hulls"][0]["moves"][0], refused);
}

#[test]
fn one_node_gets_how_it_settled_its_links_and_its_near_misses() {
    let text = explain("a --hull human");
    for part in
        ["stands at (0, 0, 0), after falling 30", "a to b: linked", "a to past: refused", "a to far: out of range"]
    {
        assert_has(&text, part);
    }
    assert!(!text.contains("a to c"), "a pruned pair is no miss:\n{text}");
}

#[test]
fn positions_get_the_probes_trace() {
    let trace = "  walk  clear\n          (-300, 0, 0)\n          (-395.47, 0, 0)\n          (-395.48, 0, 10)\n          (-500, 0, 10)\n";
    assert_has(&explain("-300,0,0 -500,0,10 --hull rat"), trace);
    assert_has(&explain("-300,0,50 --hull rat"), "settles at (-300, 0, 0), and joins the graph at a");
}
