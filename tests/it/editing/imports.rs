//! Edits to nodes that come from other files: levels, included maps, prefabs and entities.

use nodegraph::{BuildMemory, Compiler};
use serde_json::json;

use super::Open;
use crate::support::{Level, Project, assert_findings, assert_has};

const ROOM: &str = r#"Map(
    nodes: [Ground(name: "door", at: (0, 0, 0)), Ground(at: (100, 0, 0)), Hint(name: "post", at: (200, 0, 0))],
    links: [Force(from: "door", to: "post", by: Teleport)],
    expect: [Route(from: "door", to: "post")],
)"#;

#[test]
fn a_file_that_is_included_once_is_edited_in_its_own_frame() {
    let main = r#"Map(units: Metres, up: Y, geometry: [Box(min: (-99, -1, -99), max: (99, 0, 99)),
        Import(path: "parts/room.ron", at: (10, 0, 0), yaw: 90, prefix: "east/")],
        expect: [Route(from: "east/door", to: (9, 0, 0))])"#;
    let mut open = Open::with(&[("map.ron", main), ("parts/room.ron", ROOM)]);
    open.edit(json!([
        {"op": "set", "node": "east/door", "name": "east/gate", "at": [10, 0, -0.254]},
        {"op": "set", "node": "east/post", "yaw": 100},
    ]));
    let room =
        ROOM.replace("door", "gate").replace("(0, 0, 0)", "(10, 0, 0)").replace("(200, 0, 0)", "(200, 0, 0), yaw: 10");
    assert_eq!([open.text("parts/room.ron"), open.text("map.ron")], [room.clone(), main.replace("door", "gate")]);

    // The file cannot write a name without its prefix.
    open.edit(json!({"op": "set", "node": "east/gate", "name": "gate"}));
    assert_eq!(open.text("parts/room.ron"), room);
    assert_has(&open.text("map.ron"), r#"EditNode(node: "east/gate", name: "gate")"#);
    assert_has(&open.text("map.ron"), r#"Route(from: "gate""#);
    open.editor.undo().and_then(|_| open.editor.undo()).unwrap();
    assert_eq!([open.text("parts/room.ron"), open.text("map.ron")], [ROOM, main]);

    // If one of two files cannot be written, neither is.
    let mut permissions = open.project.path("parts/room.ron").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(open.project.path("parts/room.ron"), permissions).unwrap();
    open.assert_refused(json!({"op": "set", "node": "east/door", "name": "east/gate"}), "read-only");
    assert_eq!(open.text("map.ron"), main);
}

#[test]
fn a_shared_file_is_patched_and_never_written() {
    for (geometry, path) in [
        (
            r#"Prefab(path: "room.ron", copies: [One(name: "a", at: (0, 0, 0)), One(name: "b", at: (0, 300, 0))])"#,
            "maps/room.ron",
        ),
        (
            r#"Import(path: "room.ron", prefix: "a/"), Import(path: "./room.ron", at: (0, 300, 0), prefix: "b/")"#,
            "maps/room.ron",
        ),
        (r#"Import(path: "../room.ron", prefix: "a/")"#, "room.ron"),
    ] {
        let main = format!("Map(\n  geometry: [FLOOR, {geometry}],\n)");
        let mut open = Open::with(&[("maps/map.ron", &main), (path, ROOM)]);
        let mut patch_after = |edit| {
            open.edit(edit);
            assert_eq!(open.text(path), ROOM);
            let text = open.text("maps/map.ron");
            Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("    "))).join(" ")
        };
        patch_after(json!({"op": "set", "node": "#1", "at": [100, 50, 0]}));
        assert_eq!(
            patch_after(json!({"op": "set", "node": "#1", "at": [100, 99, 0]})),
            "MoveNode(node: (100, 0, 0), to: (100, 99, 0)),"
        );
        assert_eq!(
            patch_after(json!({"op": "forbid", "from": "#1", "to": "a/door"})),
            r#"EditNode(node: (100, 0, 0), to: (100, 99, 0), name: "n1"), Forbid(from: "n1", to: "a/door"),"#
        );
        assert_eq!(patch_after(json!({"op": "delete", "node": "n1"})), "RemoveNode(node: (100, 0, 0)),");
        patch_after(json!({"op": "unlink", "from": "a/door", "to": "a/post"}));
        assert_has(
            &patch_after(json!({"op": "set", "node": "a/post", "name": "p", "hint": {"fov": 90}})),
            r#"RemoveLinks(from: "a/door", to: "p"), EditNode(node: "a/post", name: "p", fov: 90),"#,
        );
        assert_findings(&open.project.check("maps/map.ron"), &[]);
        let links = open.project.level("maps/map.ron").links("human");
        assert!(links.contains(&"a/door walk p".to_owned()) && !links.contains(&"a/door teleport p".to_owned()));
    }
}

#[test]
fn a_patch_renames_a_node_and_the_imported_entries_follow() {
    let check = |patch: &str| {
        let main = format!(
            "Map(geometry: [FLOOR, Import(path: \"room.ron\")],\npatch: [{patch}],\nnodes: [Ground(name: \"own\", at: (0, 99, 0))])"
        );
        Project::with(&[("map.ron", &main), ("room.ron", ROOM)])
    };
    let swapped =
        check(r#"EditNode(node: "door", name: "post"), EditNode(node: "post", name: "far", group: "g", tags: ["t"])"#);
    assert_findings(&swapped.check("map.ron"), &[]);
    let level: Level = swapped.level("map.ron");
    assert!(level.links("human").contains(&"post teleport far".to_owned()));
    let far = &level.graph().nodes()[2];
    assert_eq!((far.hint.as_ref().unwrap().group.as_deref(), &far.labels.tags[..]), (Some("g"), &["t".to_owned()][..]));

    let reused = check(r#"RemoveNode(node: "door"), EditNode(node: "post", name: "door")"#).level("map.ron");
    assert_eq!(reused.graph().node_named("door"), Ok(nodegraph::NodeId(1)));
    assert!(reused.links("human").iter().all(|link| !link.contains("teleport")));
    assert_findings(&check(r#"EditNode(node: "door", fov: 9)"#).check("map.ron"), &[("bad-value", 2)]);
    assert_findings(&check(r#"EditNode(node: "door", name: "own")"#).check("map.ron"), &[("duplicate-name", 3)]);
}

#[test]
fn a_level_gets_a_patch_that_is_found_again_and_no_other_file_is_touched() {
    let project = Project::samples();
    let (level, unrelated) = (project.read("maps/outpost.vmf"), "// Import(path: \"outpost.vmf\")\nMap()");
    project.write("maps/outpost.nodes.ron", unrelated);
    let mut open = Open::new(project, "maps/outpost.vmf");
    let (before, patch) = (open.graph(), "maps/outpost.vmf.nodes.ron");
    let name = before.nodes()[0].name.clone().unwrap();
    let outcome = open.edit(json!({"op": "set", "node": name, "name": "first"}));
    assert_has(&outcome.notice.unwrap(), "outpost.vmf.nodes.ron: compile that file");
    assert_eq!(open.graph().link_count(), before.link_count());
    let text = open.text(patch);

    open.editor.undo().unwrap();
    assert!(!open.project.path(patch).exists());
    open.editor.redo().unwrap();
    assert_eq!(open.text(patch), text);

    // What the mapper adds to the patch keeps it alive.
    open.project.edit(patch, "Map(", "// Mine.\nMap(");
    open.editor.undo().unwrap();
    assert!(open.text(patch).contains("// Mine.") && !open.text(patch).contains("first"));
    open.editor.redo().unwrap();

    let mut again = Open::new(open.project, "maps/outpost.vmf");
    assert_eq!(again.graph().nodes()[0].name.as_deref(), Some("first"));
    again.edit(json!({"op": "set", "node": "first", "name": name}));
    assert!(!again.text(patch).contains("Node("));
    assert_eq!(
        (again.project.read("maps/outpost.vmf"), again.text("maps/outpost.nodes.ron")),
        (level, unrelated.into())
    );

    // A patch with a mistake in it is still the level's patch.
    again.project.edit(patch, "geometry: [", "geometry: [[");
    again.assert_refused(json!({"op": "add", "kind": "ground", "at": [0, 0, 0]}), "mend first");
}

#[test]
fn a_made_node_can_end_a_link_but_cannot_be_changed() {
    let mut open = Open::new(Project::samples(), "maps/foundry.ron");
    open.assert_refused(json!({"op": "delete", "node": "steam/entry1"}), "was made for the jump pad steam");
    let key = open.key("steam/entry1");
    open.edit(json!([{"op": "forbid", "from": "steam/entry1", "to": "spawn"}, {"op": "copy", "node": "spawn", "at": [0, 0, 0]}]));
    assert_eq!(open.key("steam/entry1"), key);
}

#[test]
fn a_cached_import_is_read_again_when_it_or_its_rules_change() {
    let (project, memory) = (Project::samples(), BuildMemory::new());
    project.write("maps/over.ron", r#"Map(geometry: [Import(path: "outpost.vmf", materials: {})], nodes: [])"#);
    let mut graphs = Vec::new();
    for (file, old, new) in [
        ("over.ron", "", ""),
        ("over.ron", "nodes: []", "nodes: [Ground(at: (0, 0, 8))]"),
        ("instances/hut.vmf", "\"info_node\"", "\"info_null\""),
        ("over.ron", "{}", r#"{"*": PlayerClip}"#),
        ("over.ron", "(0, 0, 8)", "(9, 0, 8)"),
        ("over.ron", "PlayerClip", "MonsterClip"),
    ] {
        project.edit(&format!("maps/{file}"), old, new);
        let (kept, fresh) =
            (Compiler::new(project.path("maps/over.ron")).memory(&memory).check(), project.check("maps/over.ron"));
        assert_eq!((&kept.diagnostics, &kept.inputs), (&fresh.diagnostics, &fresh.inputs));
        let bytes = fresh.graph.unwrap().to_bytes();
        assert!(kept.graph.unwrap().to_bytes() == bytes && !graphs.contains(&bytes), "{new}");
        graphs.push(bytes);
    }
}
