//! Input as people and their scripts write it, and files that are damaged.

use nodegraph::{SavedWorld, Units, Up};
use serde_json::{Value, json};

use crate::hammer::{entity, map, wall};
use crate::support::{Level, Project, assert_findings, assert_has};

const SQUARE: &str = "v -300 0 -300\nv 300 0 -300\nv 300 0 300\nv -300 0 300\nf 1 2 3\n";
const OVER_A_MESH: &str = r#"Map(geometry: [Mesh(path: "m.obj")], nodes: [Ground(at: (99, 99, 0))])"#;

#[test]
fn a_damaged_face_or_vertex_is_an_error_at_its_line() {
    for (end, cause) in [
        ("f 1 3", "three or more"),
        ("f 1 3\n\n", "three or more"),
        ("f", "three or more"),
        ("f 1 3 -", "three or more"),
        ("f 1 3 4 x\n", "three or more"),
        ("f 1 3 0\n", "not there"),
        ("f 1 3 -5\n", "not there"),
        ("f 1/1/1 3/3/3 4", "not whole"),
        ("f 1/1 3/3 4/", "not whole"),
        ("f 1 3 4 \\\n", "past the end"),
        ("v 1 2\nf 1 3 4\n", "three numbers"),
        ("v 1 2 3 v 4 5 6\nf 1 3 4\n", "three numbers"),
        ("v 1,5 2,5 3,5\n", "three numbers"),
        ("v 1 2 3.", "among its vertices"),
    ] {
        let report = Project::with(&[("map.ron", OVER_A_MESH), ("m.obj", &format!("{SQUARE}{end}"))]).check("map.ron");
        assert_findings(&report, &[("syntax", 6)]);
        assert_has(&report.diagnostics[0].message, cause);
    }
    for end in ["f 1 3 4", "f 1//1 3//1 4//1", "l 1 2\np 1\n# end", "mtllib C:\\art\\\nf 1 3 4\n\x1a"] {
        let project = Project::with(&[("map.ron", OVER_A_MESH), ("m.obj", &format!("{SQUARE}{end}"))]);
        assert_findings(&project.check("map.ron"), &[]);
    }
}

#[test]
fn an_obj_that_is_not_all_read_fails_the_build_unless_that_is_allowed() {
    let ends = ["f1 3 4\n", "1 3 4\n", "\0\0\0\0", "surf 0 1 0 1 1 2 3 4\n"].map(|end| format!("{SQUARE}{end}"));
    for mesh in ends.iter().map(String::as_str).chain(["", "v 0 0 0\n", "version https://git-lfs.github.com/spec/v1\n"])
    {
        let project = Project::with(&[("map.ron", OVER_A_MESH), ("m.obj", mesh)]);
        let run = project.run_expecting(1, "check map.ron");
        assert_has(&run.stderr, "error[missing-collision]");
        assert_has(&run.stderr, "m.obj");
        project.run("check map.ron --allow missing-collision");
    }
    let with_an_edge = Project::with(&[("map.ron", OVER_A_MESH), ("m.obj", &format!("{SQUARE}f 1 3\nf 1 3 4\n"))]);
    assert_findings(&with_an_edge.check("map.ron"), &[("bad-shape", 6)]);
}

#[test]
fn a_map_that_is_cut_short_inside_anything_is_an_error() {
    let node = |x| format!("{{ \"classname\" \"info_node\" \"origin\" \"{x} 0 0\" }}\n");
    let quake = format!("{{ \"classname\" \"worldspawn\" }}\n{}/* and more */\n{}", node(0), node(99));
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "ng_node_a"}], "scenes": [{"nodes": [0]}]}"#;
    for (name, text) in
        [("a.vmf", &*map("", "")), ("a.map", &quake), ("a.gltf", gltf), ("a.ron", "Map(nodes: [Air(at: (0, 0, 0))])")]
    {
        let project = Project::with(&[(name, text)]);
        assert!(project.check(name).graph.is_some(), "{name}");
        let is_inside = |&cut: &usize| !text[..cut].ends_with('\n') && !text[cut..].starts_with('\n');
        for cut in (0..text.len()).filter(is_inside) {
            project.write(name, &text[..cut]);
            assert!(project.check(name).graph.is_none(), "{name}: {}", &text[..cut]);
        }
    }
}

#[test]
fn a_map_takes_whole_numbers_with_a_point() {
    let map = r#"Map(version: 1@, nodes: [Ground(at: (0, 0, 0))], geometry: [FLOOR,
        Stairs(min: (100, 0, 0), max: (200, 50, 50), steps: 5@), Cylinder(base: (300, 0, 0), radius: 9, height: 9, sides: 7@),
        Terrain(min: (400, 0, 0), max: (900, 500, 50), seed: 16777217@, octaves: 2@),
        Scatter(shapes: [Box(min: (0, 0, 0), max: (9, 9, 9))], min: (-900, 0, 0), max: (-400, 500, 9), spacing: 99, seed: 3@),
        Prefab(path: "post.ron", copies: [Grid(at: (0, 900, 0), count: (2@, 3@), spacing: (99, 99), jitter: 9, seed: 4@)])])"#;
    let post = "Map(geometry: [Box(min: (0, 0, 0), max: (9, 9, 9))])";
    let project = |tail: &str| Project::with(&[("map.ron", &map.replace('@', tail)), ("post.ron", post)]);
    let scene = |tail: &str| project(tail).run("dump map.ron --format gltf").stdout;
    let plain = scene("");
    assert!(!plain.is_empty() && plain == scene(".0") && plain == scene("e0"));
    let fractional = project("");
    fractional.edit("map.ron", "steps: 5", "steps: 5.5");
    assert_has(&fractional.check("map.ron").diagnostics[0].message, "a whole number");
}

fn with_points(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(with_points).collect(),
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), with_points(value))).collect(),
        other => other.clone(),
    }
}

#[test]
fn requests_and_saved_worlds_take_whole_numbers_with_a_point() {
    let mut level = Level::new("Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(at: (99, 0, 0))])");
    let state = level.ask(json!({"op": "save"}))["state"].clone();
    for request in [
        json!({"op": "route", "from": 0, "to": 1, "budget": 1000}),
        json!({"op": "set_limits", "per_owner": 5, "total": 50}),
        json!({"op": "restore", "state": state}),
    ] {
        let answer = level.ask(with_points(&request));

        assert_eq!(answer, level.ask(request));
    }
    level.route(json!({"from": 0, "to": 1, "budget": 1.5}), json!({"error": {"code": "bad-request"}}));
    let [plain, pointed] =
        [with_points(&state), state].map(|state| serde_json::from_value::<SavedWorld>(state).unwrap());
    assert_eq!(plain, pointed);
}

#[test]
fn a_gltf_takes_whole_numbers_with_a_point() {
    let text = r#"{"asset": {"version": "2.0"}, "scene": 0.0, "scenes": [{"nodes": [0.0]}],
        "nodes": [{"children": [1.00], "translation": [10.0, 1.05, 2.0e1]}, {"name": "ng_air_v1.0 \" 2.0"}]}"#;
    let level = Project::with(&[("a.gltf", text)]).level("a.gltf");
    let node = &level.graph().nodes()[0];
    assert_eq!((node.name.as_deref(), node.at), (Some("v1.0 \" 2.0"), [10.0, 1.05, 20.0]));
}

#[test]
fn backslashes_part_the_folders_of_a_path_and_are_escapes_elsewhere() {
    let prop = entity("prop_static", "model=models/town/rock.mdl;origin=0 900 0", "");
    for slash in [r"\", r"\\", "/"] {
        let text = r#"Map(geometry: [Import(path: "new|town.vmf", materials: {"tools|nothing": Passable},
            models: {"models|town|rock.mdl": [Mesh(name: "a\tb", path: "x64|rock.obj")]})],
            nodes: [Ground(name: "a\nb", at: (0, 99, 0), data: {"path": (path: "c\td")})])"#;
        let project = Project::with(&[
            ("map.ron", &text.replace('|', slash)),
            ("new/town.vmf", &map(&wall("tools/nothing"), &prop)),
            ("x64/rock.obj", SQUARE),
        ]);
        assert_findings(&project.check("map.ron"), &[]);
        let level = project.level("map.ron");
        assert_eq!(level.graph().nodes()[2].name.as_deref(), Some("a\nb"));
        assert_has(level.graph().nodes()[2].labels.data.as_ref().unwrap(), r"c\td");
    }
}

#[test]
fn init_over_a_level_takes_its_units_and_up_axis() {
    let project =
        Project::with(&[("metric.ron", "Map(units: Metres, geometry: [Box(min: (0, 0, 0), max: (9, 9, 1))])")]);
    project.write("scene.glb", include_bytes!("gltf/draco.glb"));
    for (level, up) in [("scene.glb", Up::Y), ("metric.ron", Up::Z)] {
        project.run(&format!("init maps/{level}.ron --over {level}"));
        let report = project.check(&format!("maps/{level}.ron"));
        assert_findings(&report, &[]);
        let graph = report.graph.unwrap();
        assert_eq!((graph.units(), graph.up(), graph.nodes().is_empty()), (Units::Metres, up, false));
    }
}

#[test]
fn init_names_the_level_that_it_cannot_read_and_not_the_map_that_it_gave_up() {
    for (name, text) in [
        ("notes.txt", "hello"),
        ("cut.obj", "v 1 2"),
        ("bare.obj", "# nothing"),
        ("vast.obj", "v 0 0 0\nv 1e30 0 0\nv 0 0 1\nf 1 2 3"),
        ("cut.vmf", "world {"),
    ] {
        let run = Project::with(&[(name, text)]).run_expecting(2, &format!("init --over {name}"));
        assert_has(&run.stderr, &format!(" {name}"));
        assert!(!run.stderr.contains("maps/"), "{}", run.stderr);
    }
}

#[test]
fn help_is_in_the_terms_of_the_file_and_following_it_works() {
    let node = |keys: &str| entity("info_node", &format!("nodeid=3;origin=1900 0 8;{keys}"), "");
    let quake = |keys: &str| {
        let node = |x, keys| format!("{{ \"classname\" \"info_node_air\" \"origin\" \"{x} 0 0\" {keys} }}\n");
        format!("{{ \"classname\" \"worldspawn\" }}\n{}{}{}", node(0, ""), node(99, ""), node(9000, keys))
    };
    let gltf = |extras: &str| {
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0, 1, 2, 3]}}], "nodes": [
            {{"name": "ng_hull_bat", "extras": {{"width": 1, "height": 1, "moves": "fly"}}}}, {{"name": "ng_air_a"}},
            {{"name": "ng_air_b", "translation": [2, 0, 0]}}, {{"name": "ng_air_c", "translation": [99, 0, 0], "extras": {{{extras}}}}}]}}"#
        )
    };
    let quake = |keys| quake(keys).replace(r#""worldspawn""#, r#""worldspawn" "nodegraph_game" "quake""#);
    for (name, before, advice, after) in [
        ("a.vmf", map("", &node("")), "the key `nodegraph_intended`", map("", &node("nodegraph_intended=island"))),
        ("a.map", quake(""), "the key `nodegraph_intended`", quake(r#""nodegraph_intended" "island""#)),
        ("a.gltf", gltf(""), "the custom property `intended`", gltf(r#""intended": "island""#)),
    ] {
        let check = |text: &str| Project::with(&[(name, text)]).run(&format!("check {name} --all-hulls")).stderr;
        assert_has(&check(&before), advice);
        assert_eq!(check(&after), "");
    }
    for (name, text, advice) in [
        ("a.vmf", "world {}", "`info_node` entities"),
        ("a.gltf", r#"{"asset": {"version": "2.0"}, "scenes": [{}]}"#, "`ng_node`"),
        ("a.ron", "Map()", "`nodes: [Ground("),
    ] {
        assert_has(&Project::with(&[(name, text)]).run_expecting(2, &format!("check {name}")).stderr, advice);
    }
}
