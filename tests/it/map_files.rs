//! Frames, shapes, meshes and imports in RON.

use serde_json::json;

use crate::support::{Level, Project};

#[test]
fn yaw_turns_anticlockwise_from_above_whichever_axis_is_up() {
    // A wall along +X, turned by 45 degrees, ends up along (1, 1) in Z-up and along (1, -1) in X and Z in Y-up.
    let z_up = "Map(geometry: [Box(min: (-99, -1, 0), max: (99, 1, 9), yaw: 45)], nodes: [Air(at: (0, 0, 99))])";
    let y_up = "Map(up: Y, geometry: [Box(min: (-99, 0, -1), max: (99, 9, 1), yaw: 45)], nodes: [Air(at: (0, 99, 0))])";
    Level::new(z_up).expect(
        json!({"op": "sight", "from": [50, 50, 20], "to": [50, 50, 0]}),
        json!({"hits": [{"at": [50, 50, 9]}]}),
    );
    Level::new(y_up).expect(
        json!({"op": "sight", "from": [50, 20, -50], "to": [50, 0, -50]}),
        json!({"hits": [{"at": [50, 9, -50]}]}),
    );
}

#[test]
fn a_clip_stops_hulls_and_not_sight_and_a_passable_shape_stops_neither() {
    for (material, walks, sees) in [("Solid", false, false), ("Clip", false, true), ("Passable", true, true)] {
        let wall = format!("Box(min: (0, -99, 0), max: (8, 99, 99), material: {material})");
        let mut level = Level::new(&format!("Map(geometry: [FLOOR, {wall}], nodes: [Ground(at: (99, 0, 0))])"));
        level.probe(json!({"from": [-99, 0, 0], "to": [99, 0, 0]}), json!({"clear": walks}));
        level.expect(json!({"op": "sight", "from": [-99, 0, 9], "to": [99, 0, 9]}), json!({"clear": sees}));
    }
}

#[test]
fn a_mesh_is_y_up_unless_told_and_is_scaled_then_turned_then_moved() {
    let shelf = "v 1 2 -1\nv 3 2 -1\nv 3 2 1\nv 1 2 1\nf -4 -3 -2 -1\n";
    let map = r#"Map(geometry: [Mesh(path: "art/shelf.obj", scale: 50, yaw: 90, at: (1000, 0, 7))], nodes: [Ground(at: (1000, 100, 200))])"#;
    let mut level = Project::with(&[("map.ron", map), ("art/shelf.obj", shelf)]).level("map.ron");
    level.expect(json!({"op": "settle", "at": [1000, 100, 200]}), json!({"at": [1000, 100, 107]}));
    level.expect(json!({"op": "settle", "at": [1000, -100, 200]}), json!({"at": null}));
}

#[test]
fn a_concave_face_keeps_its_notch() {
    // A U, open to the north, starting at a corner from which a fan would cover the notch.
    let u = "mtllib lost.mtl\nv 0 300 0\nv 0 0 0\nv 300 0 0\nv 300 300 0\nv 200 300 0\nv 200 100 0\nv 100 100 0\nv 100 300 0\nf 1 2 3 4 5 6 7 8\n";
    let map = r#"Map(geometry: [Mesh(path: "u.obj", up: Z)], nodes: [Ground(at: (50, 50, 0))])"#;
    let mut level = Project::with(&[("map.ron", map), ("u.obj", u)]).level("map.ron");
    level.probe(json!({"from": [50, 250, 0], "to": [250, 250, 0]}), json!({"reason": "gap"}));
    level.probe(json!({"from": [50, 50, 0], "to": [250, 50, 0]}), json!({"clear": true}));
}

const ROOM: &str = r#"Map(
    settings: (link_range: 300),
    hulls: [Hull(name: "imp", width: 20, height: 40)],
    geometry: [Box(min: (-200, -50, -9), max: (200, 50, 0))],
    movables: [Movable(name: "door", shapes: [Box(min: (0, -50, 0), max: (4, 50, 99))], open: false)],
    nodes: [Ground(name: "in", at: (-100, 0, 0)), Hint(name: "out", at: (100, 0, 0), kind: "post", yaw: 10)],
)"#;

#[test]
fn an_import_brings_everything_and_can_be_patched() {
    let patch = r#"Map(
        geometry: [Import(path: "parts/room.ron")],
        movables: [Movable(name: "door", open: true)],
        nodes: [Ground(name: "mine", at: (180, 0, 0))],
        links: [Forbid(from: "out", to: "in", one_way: true), Forbid(from: "in", to: "mine")],
    )"#;
    let level = Project::with(&[("map.ron", patch), ("parts/room.ron", ROOM)]).level("map.ron");
    assert_eq!(level.links("imp"), ["in walk out", "out walk mine", "mine walk out"]);
    assert_eq!((level.graph().settings().link_range, level.graph().gates()[0].open), (300.0, true));
}

#[test]
fn an_import_is_converted_placed_and_kept_apart_by_its_prefix() {
    let map = r#"Map(units: Metres, up: Y, geometry: [
        Import(path: "room.ron", prefix: "a/"),
        Import(path: "room.ron", prefix: "b/", at: (50, 3, 0), yaw: 90),
    ])"#;
    let mut level = Project::with(&[("map.ron", map), ("room.ron", ROOM)]).level("map.ron");
    assert_eq!((level.graph().hulls()[0].width, level.graph().nodes()[3].yaw), (0.508, 100.0));
    level.route(json!({"from": "b/in", "to": "b/out", "explain": true}), json!({"blocked_by": ["b/door"]}));
    level.set_open("b/door", true);
    level.route(
        json!({"from": "b/in", "to": "b/out"}),
        json!({"legs": [{"from": [50, 3, 2.54], "to": [50, 3, -2.54]}]}),
    );
}

#[test]
fn files_saved_on_windows_give_the_same_graph() {
    let map = r#"Map(
        // A comment.
        geometry: [FLOOR],
        nodes: [Ground(name: "café", at: (0, 0, 0)), Ground(name: "b", at: (99, 0, 0))],
    )"#;
    let (project, text) = (Project::with(&[]), map.replace("FLOOR", crate::support::FLOOR).replace('\n', "\r\n"));
    let with_mark = format!("\u{feff}{text}");
    let utf16: Vec<u8> = with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        with_mark.into_bytes(),
        utf16,
        text.replace('\n', "").into_bytes(),
        text.chars().map(|letter| letter as u8).collect(),
    ] {
        project.write("MAP.RON", bytes);
        assert_eq!(project.level("MAP.RON").links("human"), ["café walk b", "b walk café"]);
    }
}

#[test]
fn a_long_list_of_nodes_reads_as_a_short_one_does() {
    let nodes = |after: &str| String::from_iter((0..600).map(|i| format!("Air(at: ({}, 0, 99)){after}", i * 900)));
    let (list, first) = (nodes(",\n"), "Air(at: (0, 9, 9))");
    let read = |text: String| {
        let report = Project::with(&[("a.ron", &format!("Map(geometry: [FLOOR],\n{text})"))]).check("a.ron");
        let errors = report.diagnostics.iter().filter(|found| found.severity == nodegraph::Severity::Error);
        (report.graph.as_ref().map(|graph| graph.nodes().len()), Vec::from_iter(errors.filter_map(|found| found.line)))
    };
    assert_eq!(read(format!("nodes: [{list}]")), (Some(600), vec![]));
    assert_eq!(read(format!("nodes: [{}]", nodes(" /* ], */, // é \"\n"))), (Some(600), vec![]));
    assert_eq!(read(format!("/* /* */ nodes: [{list}] */ nodes: [{first}]")), (Some(1), vec![]));
    assert_eq!(read(format!(r##"nodes: [Air(name: r#"" */ ["#, at: (0, 9, 9)), {list}]"##)), (Some(601), vec![]));
    assert_eq!(read(format!("nodes: [{list}, {first}]")), (None, vec![602]));
    assert_eq!(read(format!("nodes: [{list} Air(at: 1), {first}]")), (None, vec![602]));
    assert_eq!(read(format!(r#"nodes: [{list}], links: [Force(from: "a", to: "a")]"#)).1[0], 602);
}
