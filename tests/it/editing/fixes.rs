//! Fixes, in the library and through `nodegraph fix`.

use nodegraph::audit::Coverage;
use nodegraph::edit::Fix;
use nodegraph::{Code, HullId};

use super::Open;
use crate::support::{Project, assert_findings, assert_has};

/// Two rooms with a doorway between them, and a pillar in the west one.
const ROOMS: &str = "Box(min: (-400, -200, -64), max: (400, 200, 0)), Box(min: (-8, -200, 0), max: (8, 100, 400)),
    Box(min: (-8, 160, 0), max: (8, 200, 400)), Box(min: (-260, 40, 0), max: (-200, 100, 900))";

fn rooms(nodes: &str, more: &str) -> String {
    let west = r#"Ground(name: "west", at: (-200, -100, 0)), Ground(at: (-100, -100, 0))"#;
    format!("Map(\n    geometry: [{ROOMS}],\n    nodes: [\n        {west},\n        {nodes}\n    ],\n    {more}\n)\n")
}

/// Applies the fix for the first finding, which must leave none.
#[track_caller]
fn fixed(map: &str, code: Code) -> (Fix, String) {
    let mut open = Open::with(&[("map.ron", map)]);
    let now = open.editor.current().unwrap();
    assert_eq!(now.findings()[0].code, code);
    let fix = now.fix_finding(&now.findings()[0], "human").unwrap();
    assert_eq!(open.text("map.ron"), map);
    let outcome = open.editor.apply(&fix.edits, None).unwrap();
    assert!(outcome.mended > 0 && outcome.broke.is_empty(), "{outcome:?}");
    assert_findings(&open.project.check("map.ron"), &[]);
    (fix, open.text("map.ron"))
}

#[test]
fn a_misplaced_node_moves_to_the_nearest_good_place() {
    for (at, code, expected, within) in [
        ("-230, 45, 0", Code::NodeInSolid, [-230.0, 26.0, 0.0], 4.0),
        ("-300, -50, -40", Code::NodeInSolid, [-300.0, -50.0, 0.0], 0.0),
        ("-300, -50, 5000", Code::NodeNoFloor, [-300.0, -50.0, 0.0], 0.0),
        ("-450, -50, 0", Code::NodeNoFloor, [-399.0, -50.0, 0.0], 12.0),
        // The east side of the wall is nearer, but nothing links to it.
        ("3, -100, 0", Code::NodeInSolid, [-22.0, -100.0, 0.0], 6.0),
    ] {
        let (fix, _) = fixed(&rooms(&format!("Ground(at: ({at}))"), ""), code);
        let placed = glam::Vec3::from(fix.preview.nodes[0].at);
        assert!(placed.distance(expected.into()) <= within && !fix.preview.links.is_empty(), "{at}: {fix:?}");
    }
}

#[test]
fn a_merge_loses_nothing() {
    let twin = r#"Hint(name: "twin", at: (-200, -100, 0), kind: "cover"), Ground(name: "c", at: (-300, 0, 0))"#;
    let map = rooms(twin, r#"links: [Forbid(from: "west", to: "twin"), Force(from: "c", to: "west")],"#);
    let (fix, text) = fixed(&map.replace("\"west\", at", "\"west\", tags: [\"dock\"], at"), Code::DuplicateNode);
    assert_eq!((&*fix.label, fix.removed.len()), ("merge west into twin", 1));
    assert_has(&text, r#"kind: "cover", tags: ["dock"])"#);
    assert_has(&text, r#"links: [Force(from: "c", to: "twin")]"#);

    let hints = r#"Hint(at: (-300, 0, 0), kind: "a"), Hint(at: (-300, 0, 0), kind: "b")"#;
    let now = Open::with(&[("map.ron", &rooms(hints, ""))]).editor.current().unwrap();
    assert_has(&now.fix_finding(&now.findings()[0], "human").unwrap_err().to_string(), "would be lost");

    for link in [r#"Force(from: "west", to: "twin", action: "salute")"#, r#"Forbid(from: "twin", to: "c")"#] {
        let now = Open::with(&[("map.ron", &rooms(twin, &format!("links: [{link}],")))]).editor.current().unwrap();
        assert_has(&now.fix_finding(&now.findings()[0], "human").unwrap_err().to_string(), "would change what");
    }
}

#[test]
fn a_patch_never_removes_the_wrong_one_of_two_nodes_in_one_place() {
    let prefab = r#"Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0), data: {"k": 1}), Ground(at: (0, 0, 0))])"#;
    let map = r#"Map(geometry: [Prefab(path: "part.ron", copies: [One(at: (0, 0, 0))])])"#;
    let mut open = Open::with(&[("map.ron", map), ("part.ron", prefab)]);
    open.assert_refused(serde_json::json!({"op": "delete", "node": "#1"}), "would change another node");
    open.project.run("fix map.ron --only duplicates --write");
    assert_eq!(open.text("map.ron"), map);
}

#[test]
fn a_dry_run_gives_the_lines_of_the_file_as_it_is() {
    let map = rooms("Ground(at: (-100, -100, 0)),\n        Ground(at: (9000, 0, 0))", "");
    let run = Project::with(&[("map.ron", &map)]).run("fix map.ron --only duplicates,misplaced");
    let line = map.lines().position(|line| line.contains("9000")).unwrap() + 1;
    assert_has(&run.stderr, &format!("map.ron:{line}:"));
}

#[test]
fn other_commands_say_that_a_level_has_a_patch() {
    let mut open = Open::new(Project::samples(), "maps/outpost.vmf");
    assert!(!open.project.run("check maps/outpost.vmf").stderr.contains("without the edits"));
    open.edit(serde_json::json!({"op": "area", "points": [[0, 0, 0], [9, 9, 9]], "cost": 2}));
    for command in ["check", "compile", "dump"] {
        assert_has(&open.project.run(&format!("{command} maps/outpost.vmf")).stderr, "outpost.nodes.ron");
    }
}

#[test]
fn an_island_is_joined_with_few_nodes_unless_that_breaks_an_expectation() {
    let east = r#"Ground(name: "east", at: (200, -100, 0))"#;
    let (fix, _) = fixed(&rooms(east, ""), Code::Island);
    assert!((1..=2).contains(&fix.edits.len()), "{fix:?}");

    let map = rooms(east, r#"expect: [NoRoute(from: "west", to: "east")],"#);
    let project = Project::with(&[("map.ron", &map)]);
    assert_has(&project.run("fix map.ron --write").stderr, "would cause another fault: expected no route");
    assert!(project.check("map.ron").diagnostics.iter().all(|found| found.code == Code::Island));
}

#[test]
fn a_hole_is_filled_only_by_nodes_that_join_the_graph() {
    let mut open = Open::with(&[("map.ron", &rooms("", ""))]);
    let now = open.editor.current().unwrap();
    let before = Coverage::new(now.graph(), HullId(0), &[]).unwrap();
    let fix = now.fix_hole(&before.holes[0], "human").unwrap();
    open.editor.apply(&fix.edits, None).unwrap();
    assert_findings(&open.project.check("map.ron"), &[]);
    let after = Coverage::new(&open.graph(), HullId(0), &[]).unwrap();
    assert!(before.share < 0.6 && after.share > 0.95, "{} and then {}", before.share, after.share);
}

#[test]
fn fix_writes_only_when_told_to_and_a_second_run_changes_nothing() {
    let faulty = "Ground(at: (-230, 45, 0)), Ground(at: (-100, -100, 0)), Ground(at: (200, -100, 0)) // mine";
    let map = rooms(faulty, "").replace('\n', "\r\n");
    let project = Project::with(&[("map.ron", &map)]);
    let listed = project.run("fix map.ron").stdout;
    assert_eq!(project.read("map.ron"), map.as_bytes());
    ["merge two nodes at (-100, -100, 0)", "move the node at (", "join ", "nothing is saved"]
        .iter()
        .for_each(|part| assert_has(&listed, part));
    assert!(!project.run("fix map.ron --only duplicates,misplaced").stdout.contains("join"));

    assert_has(&project.run("fix map.ron --write").stdout, "fixes to map.ron\n");
    assert_findings(&project.check("map.ron"), &[]);
    let text = String::from_utf8(project.read("map.ron")).unwrap();
    assert!(text.contains("// mine") && text.matches('\n').count() == text.matches("\r\n").count());
    assert_eq!(project.run("fix map.ron --write").stdout, "nothing to fix\n");
    assert_eq!(project.read("map.ron"), text.as_bytes());
}

#[test]
fn fix_patches_a_level_and_leaves_a_mesh_of_the_wrong_size_alone() {
    let project = Project::samples();
    let level = String::from_utf8(project.read("maps/outpost.vmf")).unwrap().replace("\"info_node\"", "\"info_null\"");
    project.write("maps/outpost.vmf", &level);
    assert_has(&project.run("fix maps/outpost.vmf --write").stderr, "outpost.nodes.ron: compile that file");
    assert_has(&project.run("fix maps/outpost.vmf --write").stdout, "nothing to fix");
    assert_eq!(project.read("maps/outpost.vmf"), level.as_bytes());

    let nodes =
        "Ground(at: (99, 99, 0)), Ground(at: (-99, 99, 0)), Ground(at: (99, -99, 0)), Ground(at: (-99, -99, 0))";
    project.write("small.obj", "v -4 0 -4\nv -4 0 4\nv 4 0 4\nv 4 0 -4\nf 1 2 3 4\n");
    project.write("small.ron", format!(r#"Map(geometry: [Mesh(path: "small.obj")], nodes: [{nodes}])"#));
    let run = project.run("fix small.ron --write");
    assert_has(&run.stderr, "wrong scale");
    assert_has(&run.stdout, "nothing to fix");
    project.run_expecting(2, "fix absent.ron");
}
