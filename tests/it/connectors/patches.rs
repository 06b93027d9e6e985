//! What a mapper can change about made links, and what they leave alone.

use nodegraph::Graph;
use serde_json::json;

use super::teleporters::{islands, teleporter};
use super::{assert_route, legs};
use crate::support::{Level, Project, assert_findings, assert_has};

fn patched(fields: &str) -> Project {
    let base = islands(&teleporter("to: (2100, 0, 0)"), "");
    Project::with(&[
        ("base.ron", &base),
        ("map.ron", &format!("Map(geometry: [Import(path: \"base.ron\")],\n{fields})")),
    ])
}

fn names(graph: &Graph) -> Vec<String> {
    graph.node_ids().map(|node| graph.node_label(node)).collect()
}

fn goes_straight(level: &Level, hull: &str) -> bool {
    legs(level, hull, "west", "east").unwrap().len() == 1
}

#[test]
fn made_nodes_follow_the_mappers_and_are_named_for_their_entity() {
    let level = patched(r#"nodes: [Ground(name: "mine", at: (2400, 0, 0))]"#).level("map.ron");
    let (graph, t1) = (level.graph(), level.graph().entity_named("t1").ok());
    assert_eq!(
        names(graph),
        ["west", "east", "far", "mine", "t1/entry1", "t1/exit1", "t1/entry2", "t1/entry3", "t1/entry4"]
    );
    assert!(graph.node_ids().all(|node| graph.node_entity(node) == t1.filter(|_| node.0 > 3)));
    assert_eq!(graph.node_source(graph.node_named("t1/exit1").unwrap()).unwrap(), "base.ron:3");
}

#[test]
fn the_setting_and_a_removal_leave_the_graph_as_it_is_without_the_entity() {
    for fields in ["settings: Settings(link_entities: false)", r#"patch: [RemoveEntity(name: "t*")]"#] {
        let level = patched(fields).level("map.ron");
        assert_eq!(names(level.graph()), ["west", "east", "far"]);
        assert!(goes_straight(&level, "player"));
    }
}

#[test]
fn a_forbidden_teleporter_is_still_avoided() {
    let level = patched(r#"patch: [ForbidEntity(name: "t1", hulls: ["monster"])]"#).level("map.ron");
    assert_eq!(legs(&level, "monster", "west", "far"), None);
    assert!(!goes_straight(&level, "monster"));
    assert_route(&level, "player", "west", "far", &["walk", "teleport t1", "walk"]);
}

#[test]
fn overrides_and_expectations_can_name_made_nodes() {
    let each =
        |rule: &str| String::from_iter((1..=4).map(|n| format!(r#"{rule} from: "t1/entry{n}", to: "t1/exit1"),"#)));
    let level = patched(&format!("links: [{}]", each("Forbid("))).level("map.ron");
    assert_eq!(legs(&level, "player", "west", "far"), None);

    let mut level = patched(&format!("links: [{}]", each(r#"Switch(name: "power","#))).level("map.ron");
    level.route(json!({"from": "west", "to": "far"}), json!({"status": "arrived"}));
    level.set_open("power", false);
    level.route(json!({"from": "west", "to": "far"}), json!({"status": "unreachable"}));

    assert_findings(&patched(r#"expect: [Route(from: "west", to: "t1/exit1")]"#).check("map.ron"), &[]);
}

#[test]
fn a_teleporter_that_the_mapper_linked_by_hand_is_left_to_that_link() {
    let by_hand = r#"nodes: [Ground(name: "pad", at: (0, 0, 0))],
        links: [Force(from: "pad", to: "far", by: Teleport, one_way: true, gate: "power", action: "beam")]"#;
    let mut level = patched(by_hand).level("map.ron");
    assert_eq!(names(level.graph()), ["west", "east", "far", "pad"]);
    level.route(json!({"from": "west", "to": "far"}), json!({"legs": [{"move": "walk"}, {"action": "beam"}]}));
}

#[test]
fn wrong_names_are_errors() {
    for (fields, code, help) in [
        (r#"patch: [RemoveEntity(name: "t2")]"#, "unknown-entity", "t1"),
        (r#"patch: [ForbidEntity(name: "t1", hulls: ["playr"])]"#, "unknown-hull", "player"),
        (r#"entities: [Button(at: (0, 0, 0), opens: ["door"])]"#, "unknown-gate", ""),
        (r#"entities: [Item(name: "t1", at: (0, 0, 0))]"#, "duplicate-name", "base.ron:3"),
    ] {
        let report = patched(fields).check("map.ron");
        assert_findings(&report, &[(code, 2)]);
        assert_has(report.diagnostics[0].help.as_deref().unwrap_or_default(), help);
    }
}

#[test]
fn each_copy_of_a_prefab_or_an_import_has_its_own() {
    let booth = r#"Map(entities: [Teleporter(name: "t", min: (-32, -32, 0), max: (32, 32, 96), to: (0, 900, 0))])"#;
    let map = r#"Map(geometry: [FLOOR, Import(path: "booth.ron"), Import(path: "booth.ron", at: (1000, 0, 0)),
        Prefab(path: "booth.ron", copies: [One(at: (2000, 0, 0), yaw: 90)])], nodes: [Ground(at: (-100, 0, 0))])"#;
    let level = Project::with(&[("booth.ron", booth), ("map.ron", map)]).level("map.ron");
    let exit =
        |name: &str| level.graph().nodes()[level.graph().node_named(&format!("{name}/exit1")).unwrap().index()].at;
    assert_eq!(["t", "t_2", "booth1/t"].map(exit), [[0.0, 900.0, 0.0], [1000.0, 900.0, 0.0], [1100.0, 0.0, 0.0]]);
}

#[test]
fn a_broken_entity_can_be_marked_as_intended() {
    let broken = r#"entities: [Teleporter(name: "t2", min: (200, 100, 0), max: (264, 164, 96), to: (0, 0, 9000))]"#;
    assert_findings(&patched(broken).check("map.ron"), &[("broken-entity", 2)]);
    let intended = format!(r#"{broken}, intended: [Intended(code: "broken-entity", at: "t2")]"#);
    assert_findings(&patched(&intended).check("map.ron"), &[]);
}

#[test]
fn a_forced_jump_beside_a_teleporter_leaves_it_linked() {
    let jump = r#"nodes: [Ground(name: "near", at: (0, 60, 0))], links: [Force(from: "near", to: "east", by: Jump)]"#;
    assert!(legs(&patched(jump).level("map.ron"), "player", "west", "far").is_some());
}
