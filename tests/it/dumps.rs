//! The dump formats.

use serde_json::{Value, json};

use crate::support::{Project, assert_has, assert_json};

const MAP: &str = r#"Map(
    hulls: [Hull(name: "human", width: 32, height: 72, moves: [Walk, Drop]), Hull(name: "bee", width: 4, height: 4, moves: [Fly])],
    geometry: [FLOOR, Box(min: (300, -50, 0), max: (400, 50, 60)), Box(min: (-500, -500, 400), max: (500, 500, 410))],
    movables: [Movable(name: "door", shapes: [Box(min: (90, -50, 0), max: (99, 50, 99))])],
    nodes: [Ground(name: "a<&\"\\>", at: (0, 0, 9)), Hint(at: (200, 0, 0), kind: "post", yaw: 90), Ground(at: (350, 0, 60))],
    links: [Forbid(from: "a<&\"\\>", to: "top")],
)"#;

fn dump(arguments: &str) -> String {
    let map = MAP.replace("Ground(at: (350", r#"Ground(name: "top", at: (350"#);
    let run = Project::with(&[("map.ron", &map)]).run(&format!("dump map.ron {arguments}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout
}

#[test]
fn json_has_each_node_and_each_directed_link() {
    let link =
        |from, to, by, gates: Value| json!({"from": from, "to": to, "hull": "human", "move": by, "gates": gates});
    let expected = json!({
        "hulls": [{"name": "human"}, {"name": "bee"}],
        "gates": [{"name": "door", "open": true}],
        "nodes": [
            {"id": 0, "kind": "ground", "at": [0, 0, 9], "rest": {"human": [0, 0, 0], "bee": null}},
            {"id": 1, "name": null, "hint": {"kind": "post", "yaw": 90, "fov": 180, "enabled": true}},
            {"id": 2, "name": "top"},
        ],
        "links": [link(0, 1, "walk", json!(["door"])), link(1, 0, "walk", json!(["door"])), link(2, 1, "drop", json!([]))],
    });
    assert_json(&serde_json::from_str(&dump("--format json")).unwrap(), expected);
    assert_json(
        &serde_json::from_str(&dump("--format json --hull bee")).unwrap(),
        json!({"hulls": [{"name": "bee"}], "links": []}),
    );
}

#[test]
fn text_lists_each_nodes_links() {
    assert_has(
        &dump(""),
        "node #2 top: ground at (350, 0, 60)\n  human at (350, 0, 60)\n    drop  to #1, cost 161.55\n",
    );
}

#[test]
fn dot_merges_two_way_links_and_keeps_names_as_text() {
    let dot = dump("--format dot");
    assert_has(&dot, r#"label="a<&amp;\"\\>""#);
    assert_eq!((dot.matches(" -> ").count(), dot.matches("dir=both").count()), (2, 1));
}

#[test]
fn svg_draws_the_level_without_its_roof_and_the_graph_and_a_route() {
    let svg = dump("--format svg --from top --to 1");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let with = |attribute: &str, value: &str| {
        document.descendants().filter(|node| node.attribute(attribute) == Some(value)).count()
    };
    assert_eq!([with("class", "link walk gated"), with("class", "link drop"), with("class", "route")], [1, 1, 2]);
    assert_eq!(with("stroke", "#98a2ae"), 2, "the floor and the crate");
    assert!(document.descendants().any(|node| node.text() == Some("a<&\"\\>")));
}
