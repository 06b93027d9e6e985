//! The dump formats.

use std::io::Read;

use base64::prelude::*;
use gltf::mesh::Mode;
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

#[test]
fn gltf_holds_the_level_the_links_and_the_nodes_in_metres_with_y_up() {
    let project = Project::samples();
    for file in ["depot.gltf", "depot.glb"] {
        project.run(&format!("dump maps/depot.ron --from spawn --to vent -o {file}"));
        let document = gltf::Gltf::from_slice(&project.read(file)).unwrap();
        let buffer = match document.buffers().next().unwrap().source() {
            gltf::buffer::Source::Bin => document.blob.clone().unwrap(),
            gltf::buffer::Source::Uri(uri) => BASE64_STANDARD.decode(uri.split_once(',').unwrap().1).unwrap(),
        };
        let named = |name: &str| document.nodes().find(|node| node.name() == Some(name)).expect(name);
        assert_json(&json!(named("crane_cab").transform().decomposed().0), json!([20.574, 8.128, 7.366]));
        for (name, mode) in [
            ("level", Mode::Triangles),
            ("gate vault_door", Mode::Triangles),
            ("jump links", Mode::Lines),
            ("route", Mode::Lines),
        ] {
            let primitive = named(name).mesh().unwrap().primitives().next().unwrap();
            let reader = primitive.reader(|_| Some(&buffer));
            let vertices = reader.read_positions().unwrap().count() as u32;
            assert_eq!((primitive.mode(), reader.read_indices().unwrap().into_u32().max()), (mode, Some(vertices - 1)));
        }
    }
}

#[test]
fn a_pointfile_follows_a_route_or_marks_a_finding() {
    assert_eq!(dump("--format pointfile --from top --to 1"), "350 0 64\n200 0 4\n");
    let map = "Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(at: (99, 0, 0)), Ground(at: (999, 0, 0))])";
    let project = Project::with(&[("map.ron", map)]);
    project.run("dump map.ron --finding island -o leak.lin");
    assert!(project.read("leak.lin").starts_with(b"999 0 4\n549 0 4\n573 0 4\n"));
    project.run_expecting(2, "dump map.ron --finding 2 --format pointfile");

    project.edit("map.ron", "(999, 0, 0)", "(199, 0, 0)");
    project.run("dump map.ron -o leak.lin");
    assert_eq!(project.read("leak.lin"), b"");
}

#[test]
fn the_page_stands_alone_and_holds_no_name_as_markup() {
    let project = Project::with(&[(
        "map.ron",
        r#"Map(geometry: [FLOOR], nodes: [Ground(name: "</script><marquee>", at: (0, 0, 0))])"#,
    )]);
    assert_eq!(
        project.run("view map.ron --no-open").stdout.trim(),
        std::path::Path::new("graphs").join("map.html").to_str().unwrap()
    );
    let page = String::from_utf8(project.read("graphs/map.html")).unwrap();
    assert!(["<marquee>", "src=\"http", "href=\"http"].iter().all(|text| !page.contains(text)));
    assert!(page.contains("default-src 'none'"));
}

#[test]
fn the_offline_page_does_not_say_where_its_map_is() {
    let hut = "Map(nodes: [Ground(at: (999, 0, 0))])";
    let map = r#"Map(geometry: [FLOOR, Import(path: "parts/hut.ron")], nodes: [Ground(at: (0, 0, 0)), Ground(at: (99, 0, 0))])"#;
    let project = Project::with(&[("secret/map.ron", map), ("secret/parts/hut.ron", hut)]);
    project.run("view secret/map.ron --no-open -o page.html");
    let page = String::from_utf8(project.read("page.html")).unwrap();
    let mut unpacked = Vec::new();
    for part in page.split(r#"type="text/plain">"#).skip(1) {
        let packed = BASE64_STANDARD.decode(part.split('<').next().unwrap().trim()).unwrap();
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
    }
    let text = page + &String::from_utf8_lossy(&unpacked);
    assert!(text.contains(r#""file":"parts/hut.ron""#) && !text.contains("secret"));
}

#[test]
fn a_game_can_draw_the_graph_from_its_meanings() {
    #[derive(Default)]
    struct Recorder(Vec<String>);
    impl nodegraph::Draw for Recorder {
        fn link(&mut self, link: nodegraph::Link<'_>, two_way: bool, points: &[[f32; 3]]) {
            self.0.push(format!("{} {two_way} {:?}", link.by, points[points.len() / 2]));
        }
        fn facing(&mut self, _: nodegraph::NodeId, _: [f32; 3], direction: [f32; 3]) {
            self.0.push(format!("facing {direction:?}"));
        }
    }
    let level = crate::support::Level::new(
        r#"Map(up: Y, hulls: [Hull(name: "h", width: 9, height: 9, moves: [Jump])],
        geometry: [Box(min: (-9, -9, -9), max: (9, 0, 9)), Box(min: (150, -9, -9), max: (170, 0, 9))],
        nodes: [Ground(at: (0, 0, 0)), Hint(at: (160, 0, 0), yaw: 90)])"#,
    );
    let mut recorder = Recorder::default();
    level.graph().draw(nodegraph::HullId(0), &mut recorder);
    assert_eq!(recorder.0, ["jump true [80.0, 20.0, 0.0]", "facing [0.0, 0.0, -1.0]"]);
}

#[test]
fn svg_paints_a_broad_gate_that_lies_under_the_floor_before_the_floor() {
    let map = r#"Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0))],
        movables: [Movable(name: "seal", shapes: [Box(min: (-999, -999, -99), max: (999, 999, -50))])])"#;
    let svg = Project::with(&[("map.ron", map)]).run("dump map.ron --format svg").stdout;
    assert!(svg.find("fill-opacity").unwrap() < svg.find("#98a2ae").unwrap());
}

#[test]
fn pictures_show_water_platforms_and_areas() {
    let map = r#"Map(
        geometry: [FLOOR, Water(min: (0, 0, 0), max: (90, 90, 30))],
        movables: [Platform(name: "lift", shapes: [Box(min: (-90, 0, 0), max: (-9, 90, 8))])],
        areas: [Area(shape: Box(min: (0, -90, 0), max: (90, -9, 50)), exclude: true)],
        nodes: [Ground(at: (-50, -50, 0))],
    )"#;
    let project = Project::with(&[("map.ron", map)]);
    let svg = project.run("dump map.ron --format svg").stdout;
    let gltf = gltf::Gltf::from_slice(project.run("dump map.ron --format gltf").stdout.as_bytes()).unwrap();
    assert_eq!(svg.matches(r#"class="volume""#).count(), 3);
    assert!(gltf.meshes().all(|mesh| mesh.name() != Some("gate lift")));
    for name in ["water", "platform", "banned"] {
        assert_has(&svg, &format!(">{name}</text>"));
        assert!(gltf.meshes().any(|mesh| mesh.name() == Some(name)));
    }
}
