//! Working over a level that stays as it is: `patch`, `convert`, presets and the depfile.

use nodegraph::{Graph, Node};
use serde_json::json;

use crate::support::{Level, Project, assert_findings, assert_has};

const THEIRS: &str = r#"Map(geometry: [FLOOR],
    movables: [Movable(name: "door", shapes: [Box(min: (140, -999, 0), max: (150, 999, 99))], open: false)],
    nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (300, 0, 0)), Ground(name: "c", at: (2000, 0, 0)), Ground(at: (0, 300, 0))],
    links: [Force(from: "b", to: "c", by: Teleport, gate: "power"), Switch(name: "power", from: "a", to: "b"),
        Controller(name: "laser", min: (-99, 100, 0), max: (99, 110, 99))],
    expect: [Route(from: "b", to: "c")],
)"#;

fn over_theirs(options: &str, rest: &str) -> Project {
    let ours = format!("Map(geometry: [Import(path: \"theirs.ron\", {options})],\n{rest})");
    Project::with(&[("theirs.ron", THEIRS), ("ours.ron", &ours)])
}

fn gates(level: &Level) -> Vec<&str> {
    level.graph().gates().iter().map(|gate| gate.name.as_str()).collect()
}

#[test]
fn a_patch_moves_and_removes_nodes_by_name_or_position_and_their_links_go_with_them() {
    let patch = r#"patch: [RemoveNode(node: "c"), RemoveNode(node: (5, 310, 0)), MoveNode(node: "b", to: (-200, 0, 0))],
        nodes: [Ground(name: "d", at: (-400, 0, 0))]"#;
    let project = over_theirs("", patch);
    assert_findings(&project.check("ours.ron"), &[]);
    let mut level = project.level("ours.ron");
    assert_eq!(Vec::from_iter(level.graph().nodes().iter().map(|node| node.at[0])), [0.0, -200.0, -400.0]);
    level.route(json!({"from": "a", "to": "b"}), json!({"length": 200, "legs": [{"gates": ["power"]}]}));
}

#[test]
fn a_patch_removes_overrides_and_gates() {
    let mut level =
        over_theirs("", r#"patch: [RemoveGate(name: "door"), RemoveGate(name: "power")]"#).level("ours.ron");
    assert_eq!(gates(&level), ["laser"]);
    level.route(json!({"from": "a", "to": "c"}), json!({"moves": ["walk", "teleport"]}));
    let cut = over_theirs("", r#"patch: [RemoveLinks(from: "c", to: "b")]"#).level("ours.ron");
    assert!(cut.links("human").iter().all(|link| !link.contains("teleport")));
}

#[test]
fn a_patch_that_no_longer_fits_its_level_is_an_error_on_its_own_line() {
    let patch = r#"patch: [MoveNode(node: "z", to: (0, 0, 0)),
        RemoveNode(node: (0, 900, 0)),
        RemoveLinks(from: "b", to: "b"),
        RemoveGate(name: "dor"),
        MoveNode(node: "a"), RemoveNode(node: "c")],
        links: [Forbid(from: "a", to: "c")]"#;
    let expected = [
        ("unknown-node", 2),
        ("unknown-node", 3),
        ("bad-value", 4),
        ("unknown-gate", 5),
        ("bad-value", 6),
        ("unknown-node", 7),
    ];
    assert_findings(&over_theirs("", patch).check("ours.ron"), &expected);
}

#[test]
fn an_import_can_leave_out_its_nodes_and_its_links() {
    let own = r#"nodes: [Ground(name: "a", at: (9, 9, 0))]"#;
    let level = over_theirs("nodes: false", own).level("ours.ron");
    assert_eq!((level.graph().nodes().len(), gates(&level)), (1, vec!["door", "laser"]));
    assert_eq!(gates(&over_theirs("nodes: false, links: false", own).level("ours.ron")), ["door"]);
}

#[track_caller]
fn assert_same(converted: &Graph, original: &Graph) {
    // Only a ladder or a hint faces anywhere.
    let nodes = |graph: &Graph| {
        graph
            .nodes()
            .iter()
            .map(|Node { name, kind, at, pinned, hint, labels, .. }| {
                format!("{name:?} {kind:?} {at:?} {pinned} {hint:?} {labels:?}")
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (nodes(converted), converted.gates(), converted.hulls()),
        (nodes(original), original.gates(), original.hulls())
    );
    assert!(original.hull_ids().all(|hull| converted.links(hull).eq(original.links(hull))));
}

#[test]
fn a_converted_map_compiles_to_the_same_graph_and_is_never_overwritten_unasked() {
    let project = Project::samples();
    project.run("convert maps/outpost.vmf -o ours/outpost.ron");
    let text = String::from_utf8(project.read("ours/outpost.ron")).unwrap();
    assert_has(
        &text,
        "    geometry: [Import(path: \"../maps/outpost.vmf\", nodes: false, links: false)],\n    nodes: [\n        Ground(name: \"start\", at: (",
    );
    assert_same(project.level("ours/outpost.ron").graph(), project.level("maps/outpost.vmf").graph());

    project.write("ours/outpost.ron", "edited");
    for refused in [
        "maps/outpost.vmf -o ours/outpost.ron",
        "maps/outpost.vmf -o maps/outpost.vmf --force",
        "maps/depot.ron",
        "maps/outpost.vmf -o maps/outpost.bsp",
        "maps/outpost.vmf --preset bogus",
        "maps/outpost.vmf --level maps/hills.obj",
        "lost.bsp",
    ] {
        project.run_expecting(2, &format!("convert {refused}"));
    }
    assert_eq!(project.read("ours/outpost.ron"), b"edited");
}

#[test]
fn a_shipped_graph_becomes_a_node_file_over_the_level_that_it_serves() {
    let project = Project::samples();
    project.run("export maps/outpost.vmf --map-version 1");
    project.run("convert maps/graphs/outpost.ain -o shipped.ron");
    let places = |map| {
        Vec::from_iter(
            project.level(map).graph().nodes().iter().filter(|node| node.linked).map(|node| (node.kind, node.at)),
        )
    };
    assert_eq!(places("shipped.ron"), places("maps/outpost.vmf"));
}

#[test]
#[ignore = "needs the corpus"]
fn every_map_with_nodes_in_the_corpus_converts_to_the_same_graph() {
    let (project, mut converted) = (Project::with(&[]), 0);
    let mut folders = vec![std::path::PathBuf::from(std::env::var("NODEGRAPH_CORPUS").unwrap())];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|kind| kind == "vmf" || kind == "bsp" || kind == "map")
                && let Some(original) = nodegraph::Compiler::new(&path).check().graph
            {
                project
                    .write("map.ron", nodegraph::Compiler::new(&path).convert(None, &project.path("")).unwrap().text);
                assert_same(project.level("map.ron").graph(), &original);
                converted += 1;
            }
        }
    }
    assert!(converted >= 20, "{converted}");
}

#[test]
fn presets_are_named_in_a_map_or_on_the_command_line_and_take_the_maps_units() {
    let map = r#"Map(units: Metres, hulls: [Preset("quake.player"), Preset("quake.large"), Hull(name: "player", width: 0.2, height: 0.3)],
        geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0))])"#;
    let project = Project::with(&[("map.ron", map)]);
    let sizes =
        |graph: &Graph| Vec::from_iter(graph.hulls().iter().map(|hull| format!("{} {}", hull.name, hull.width)));
    assert_eq!(sizes(project.level("map.ron").graph()), ["player 0.2", "large 1.6256"]);

    assert_has(&project.run("compile map.ron").stdout, "built");
    assert_has(&project.run("compile map.ron --preset source.tiny,half_life.human").stdout, "the options changed");
    assert_eq!(sizes(&Graph::load(project.path("graphs/map.graph")).unwrap()), ["tiny 0.6096", "human 0.8128"]);
    assert_has(&project.run("compile map.ron --preset source.tiny,half_life.human").stdout, "fresh");
    assert_has(&project.run_expecting(2, "check map.ron --preset quack").stderr, "quake");
}

#[test]
fn the_depfile_lists_the_inputs_as_make_spells_them() {
    let map = r#"Map(geometry: [Mesh(path: "my art/$floor #1.obj", up: Z)], nodes: [Ground(at: (0, 0, 0))])"#;
    let project =
        Project::with(&[("map.ron", map), ("my art/$floor #1.obj", "v -99 -99 0\nv 99 -99 0\nv 0 99 0\nf 1 2 3")]);
    for _built_then_fresh in 0..2 {
        project.run("compile map.ron --depfile map.d");
        let mesh = r"my\ art/$$floor\ \#1.obj";
        assert_eq!(
            String::from_utf8(project.read("map.d")).unwrap(),
            format!("graphs/map.graph: map.ron {mesh}\n{mesh}:\n")
        );
        std::fs::remove_file(project.path("map.d")).unwrap();
    }
}

/// Two floors, in inches and Z-up, with a pair of nodes on each.
fn terraces(scale: f32, is_y_up: bool, options: &str) -> Project {
    let corners = [(-300, 40), (900, 200)]
        .into_iter()
        .flat_map(|(x, z)| [(x, 100, z), (x + 600, 100, z), (x + 600, 700, z), (x, 700, z)]);
    let vertices = corners
        .map(|(x, y, z)| if is_y_up { [x, z, -y] } else { [x, y, z] }.map(|axis| (axis as f32 * scale).to_string()));
    let mesh = String::from_iter(vertices.map(|vertex| format!("v {}\n", vertex.join(" ")))) + "f 1 2 3 4\nf 5 6 7 8\n";
    let map = format!(
        "Map(intended: [Intended(code: \"island\")],\ngeometry: [Mesh(path: \"m.obj\", {options})],
        nodes: [Ground(at: (-200, 200, 44)), Ground(at: (200, 600, 44)), Ground(at: (1000, 200, 204)), Ground(at: (1400, 600, 204))])"
    );
    Project::with(&[("map.ron", &map), ("m.obj", &mesh)])
}

#[test]
fn a_mesh_in_other_units_or_axes_than_its_nodes_gets_the_hint_that_mends_it() {
    for (scale, is_y_up, cure) in
        [(0.0254, true, "scale: 39.37"), (1.0, false, "up: Z"), (2.54, false, "scale: 0.3937, up: Z")]
    {
        let report = terraces(scale, is_y_up, "").check("map.ron");
        let first = &report.diagnostics[0];
        assert_eq!((first.code.to_string(), first.line), ("mesh-misfit".to_owned(), Some(2)));
        assert_has(first.help.as_ref().unwrap(), &format!("`{cure}`"));
        terraces(scale, is_y_up, cure).run("check --strict map.ron");
    }
    let y_up_nodes = terraces(1.0, true, "");
    [(-200, 200, 44), (200, 600, 44), (1000, 200, 204), (1400, 600, 204)]
        .into_iter()
        .for_each(|(x, y, z)| y_up_nodes.edit("map.ron", &format!("({x}, {y}, {z})"), &format!("({x}, {z}, -{y})")));
    assert_has(y_up_nodes.check("map.ron").diagnostics[0].help.as_ref().unwrap(), "`up: Y` at the top of the map");
    let moved = terraces(1.0, true, "at: (0, 9000, 0)").check("map.ron");
    assert_findings(&moved, &[("node-no-floor", 3); 4]);
}

#[test]
fn an_obj_as_people_save_it_gives_the_links_of_a_clean_one() {
    let clean = "v -300 0 -300\nv 300 0 -300\nv 300 0 300\nv -300 0 300\nf 1 2 3\nf 1 3 4\n";
    let messy = "\u{feff}# Ünïcode\r\nmtllib lost.mtl\r\no floor\r\nv -300 0 -300 1 1 1\r\nv 3e2 0 -300 1 1 1\r\nv 300 0 300 1 1 1\r\nv\t-300 0 300 1 1 1\r\nvn -1.#IND00 1 0\r\nvt 0\r\nusemtl\r\nf -4//1 -3//1 \\\r\n -2//1 -1//1 # floor\r\nl 1 2\r\n";
    let map = |path: &str| {
        format!("Map(geometry: [Mesh(path: {path:?})], nodes: [Ground(at: (-200, 99, 5)), Ground(at: (200, -99, 5))])")
    };
    let project = Project::with(&[
        ("a.ron", &map("clean.obj")),
        ("clean.obj", clean),
        ("mes niveaux/B.RON", &map(r"..\DÉCOR 1\floor.obj")),
        ("décor 1/Floor.OBJ", messy),
    ]);
    assert_findings(&project.check("mes niveaux/B.RON"), &[]);
    assert_eq!(project.level("mes niveaux/B.RON").links("human"), project.level("a.ron").links("human"));
    assert_eq!(project.level("a.ron").links("human").len(), 2);
}

#[test]
fn a_level_that_is_imported_out_of_its_place_is_not_exported() {
    let project = Project::samples();
    project.write("maps/moved.ron", r#"Map(geometry: [Import(path: "OUTPOST.vmf", at: (5000, 0, 0))])"#);
    assert_has(&project.run_expecting(2, "export maps/moved.ron --map-version 1").stderr, "is where the level has it");
    project.edit("maps/moved.ron", "5000", "0");
    assert_has(&project.run("export maps/moved.ron --map-version 1").stdout, "graphs/outpost.ain");
}
