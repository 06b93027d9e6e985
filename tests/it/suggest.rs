//! Suggested nodes, and how they are written to a map.

#![cfg(feature = "navmesh")]

mod connect;
mod scope;

use glam::Vec3;
use nodegraph::audit::{Role, Suggester, Suggestion, add_nodes};
use nodegraph::{NodeKind, Outcome, Request, Router, World};
use serde_json::{Value, json};

use crate::coverage::{YARD, coverage_of, depot_with_an_empty_vault, graph_of, is_in_the_vault};
use crate::support::{Project, assert_findings, assert_has, assert_json};

/// A wall across the yard, with a door in its middle.
const DOOR: &str = "Box(min: (-8, -200, 0), max: (8, -28, 400)), Box(min: (-8, 28, 0), max: (8, 200, 400)),
                    Box(min: (-8, -28, 100), max: (8, 28, 400))";

/// The suggestions, and the map with them in it. Checks that a second run has none.
fn fill(map: &str) -> (Vec<Suggestion>, String) {
    let nodes = Suggester::new(&graph_of(map)).run().unwrap().nodes;
    let filled = String::from_utf8(add_nodes(map.as_bytes(), &nodes).unwrap()).unwrap();
    assert_eq!(Suggester::new(&graph_of(&filled)).run().unwrap().nodes, []);
    (nodes, filled)
}

fn arrives(map: &str, from: [f32; 3], to: [f32; 3]) -> bool {
    matches!(Router::new().route(&World::new(graph_of(map)), &Request::new(from, to)), Ok(Outcome::Arrived(_)))
}

#[track_caller]
fn assert_node_near(nodes: &[Suggestion], role: Role, at: [f32; 3]) {
    let is_near = |node: &Suggestion| node.role == role && Vec3::from(node.at).distance(at.into()) < 26.0;
    assert!(nodes.iter().any(is_near), "no {role} near {at:?} in {nodes:#?}");
}

#[test]
fn a_forgotten_room_is_repaired_and_the_rest_of_the_file_is_kept() {
    let project = depot_with_an_empty_vault();
    let text = || String::from_utf8(project.read("maps/depot.ron")).unwrap();
    project.edit("maps/depot.ron", "expect: [", "expect: [Coverage(at_least: 0.96),");
    project.run_expecting(1, "check maps/depot.ron");

    let before = text();
    let printed = project.run("suggest maps/depot.ron --hull human").stdout;
    assert_eq!(text(), before);
    assert_has(&project.run("suggest maps/depot.ron --hull human --write").stdout, "added ");
    let after = text();
    assert_eq!(after.replace(&String::from_iter(printed.lines().map(|line| format!("        {line}\n"))), ""), before);

    let report = project.check("maps/depot.ron");
    assert_findings(&report, &[]);
    assert!(report.graph.unwrap().nodes().iter().any(|node| is_in_the_vault(node.at)));
    let again = project.run("suggest maps/depot.ron --hull human --write --json");
    assert_json(&serde_json::from_str::<Value>(&again.stdout).unwrap(), json!({"nodes": []}));
    assert_eq!(text(), after);
}

#[test]
fn from_nothing_nodes_go_to_doorways_corners_and_both_ends_of_stairs() {
    let step = |n: i32| format!("Box(min: ({}, 104, 0), max: (400, 200, {})),", 108 + 12 * n, 8 * n);
    let stairs = String::from_iter((1..=12).map(step));
    let crate_ = "Box(min: (-280, -60, 0), max: (-160, 60, 80))";
    let (nodes, filled) = fill(&format!("Map(geometry: [YARD, {DOOR}, {stairs} {crate_}])"));
    assert_node_near(&nodes, Role::Doorway, [-30.0, 0.0, 0.0]);
    assert_node_near(&nodes, Role::Doorway, [30.0, 0.0, 0.0]);
    assert_node_near(&nodes, Role::Corner, [-140.0, 80.0, 0.0]);
    assert_node_near(&nodes, Role::Stair, [95.0, 150.0, 0.0]);
    assert_node_near(&nodes, Role::Stair, [275.0, 150.0, 96.0]);
    assert!(nodes.len() <= 12, "{nodes:#?}");
    let coverage = coverage_of(&filled);
    assert!(coverage.share > 0.995 && coverage.detours.is_empty(), "{}", coverage.to_json());
    assert!(arrives(&filled, [-380.0, 0.0, 0.0], [380.0, 150.0, 96.0]));
}

#[test]
fn islands_are_joined_and_detours_cut() {
    let wall = "Box(min: (-8, -160, 0), max: (8, 160, 99))";
    for long_way in ["", "Ground(at: (-60, 185, 0)), Ground(at: (60, 185, 0))"] {
        let map = format!(
            "Map(geometry: [YARD, {wall}], nodes: [Ground(at: (-60, -120, 0)), Ground(at: (60, -120, 0)), {long_way}])"
        );
        assert_eq!(coverage_of(&map).detours.len(), 1);
        let (nodes, filled) = fill(&map);
        assert!(nodes.len() <= 4 && nodes.iter().all(|node| node.at[1].abs() > 160.0), "{nodes:#?}");
        assert_eq!(coverage_of(&filled).detours, []);
    }
}

#[test]
fn a_link_through_a_banned_area_joins_nothing() {
    let ban = "areas: [Area(shape: Box(min: (-50, -100, 0), max: (50, 200, 50)), exclude: true)]";
    let map = format!("Map(geometry: [YARD], nodes: [Ground(at: (-150, 0, 0)), Ground(at: (150, 0, 0))], {ban})");
    let (from, to) = ([-350.0, 150.0, 0.0], [350.0, 150.0, 0.0]);
    assert!(!arrives(&map, from, to));
    assert!(arrives(&fill(&map).1, from, to));
}

#[test]
fn open_ground_is_covered_without_a_grid_whatever_the_threads() {
    let map = "Map(geometry: [Box(min: (-1400, -1400, -16), max: (1400, 1400, 0))])";
    let (nodes, filled) = fill(map);
    assert_eq!(coverage_of(&filled).share, 1.0);
    assert!(arrives(&filled, [-1380.0, -1380.0, 0.0], [1380.0, 1380.0, 0.0]));
    let columns = std::collections::BTreeSet::from_iter(nodes.iter().map(|node| node.at[0] as i32));
    assert!(nodes.len() < 40 && 2 * columns.len() > nodes.len(), "{nodes:#?}");
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| Suggester::new(&graph_of(map)).run().unwrap().nodes), nodes);
    }
}

#[test]
fn the_mapper_stays_in_charge() {
    let excluded = "areas: [Area(shape: Box(min: (0, -200, 0), max: (400, 200, 50)), suggest: false)]";
    let (nodes, _) = fill(&format!("Map(geometry: [YARD, {DOOR}], {excluded})"));
    assert!(!nodes.is_empty() && nodes.iter().all(|node| node.at[0] < 0.0), "{nodes:#?}");

    let ends = r#"Ground(name: "a", at: (-40, 0, 0)), Ground(name: "b", at: (40, 0, 0))"#;
    let (nodes, _) =
        fill(&format!(r#"Map(geometry: [YARD, {DOOR}], nodes: [{ends}], links: [Forbid(from: "a", to: "b")])"#));
    assert_eq!(nodes, []);
}

#[test]
fn air_and_water_are_filled_for_those_who_fly_and_swim() {
    let (here, there) = ([-350.0, 150.0, 300.0], [350.0, 150.0, 300.0]);
    let walls = "Box(min: (-400, -216, 0), max: (400, -200, 400)), Box(min: (-400, 200, 0), max: (400, 216, 400))";
    let lid = "Box(min: (-400, -200, 400), max: (400, 200, 416))";
    let water = "Water(min: (-400, -200, 0), max: (400, 200, 400))";
    for (by, kind, medium) in [("Fly", NodeKind::Air, ""), ("Swim", NodeKind::Swim, water)] {
        let hull = format!(r#"Hull(name: "darter", width: 16, height: 8, moves: [{by}])"#);
        let (nodes, filled) =
            fill(&format!("Map(hulls: [{hull}], geometry: [YARD, {DOOR}, {walls}, {lid}, {medium}])"));
        assert!((2..=8).contains(&nodes.len()) && nodes.iter().all(|node| node.kind == kind), "{nodes:#?}");
        assert!(arrives(&filled, here, there), "{filled}");
    }
}

#[test]
fn nodes_are_added_whatever_the_layout_and_the_encoding() {
    let mut node = Suggester::new(&graph_of("Map(geometry: [YARD])")).run().unwrap().nodes;
    node.truncate(1);
    let line = format!("{}, // {}", node[0], node[0].role);
    let cases = [
        ("Map(\n  nodes: [\n    A, // é ]\n  ],\n)\n", "Map(\n  nodes: [\n    A, // é ]\n    NEW\n  ],\n)\n"),
        (
            "Map(\r\n\tnodes: [\r\n\t\tA // no comma\r\n\t]\r\n)",
            "Map(\r\n\tnodes: [\r\n\t\tA, // no comma\r\n\t\tNEW\r\n\t]\r\n)",
        ),
        ("Map(nodes: [A /* , */]) // )", "Map(nodes: [A, /* , */\n    NEW\n]) // )"),
        ("(\r\tnodes: [],\r)", "(\r\tnodes: [\r\t\tNEW\r\t],\r)"),
        (
            "// nodes: []\nMap(\n    links: [\"nodes: [\"]\n)\n// )\n",
            "// nodes: []\nMap(\n    links: [\"nodes: [\"],\n    nodes: [\n        NEW\n    ],\n)\n// )\n",
        ),
        ("Map(nodes: [A(é: 1) /* , */ ,])", "Map(nodes: [A(é: 1) /* , */ ,\n    NEW\n])"),
        ("Map(version: 1\n,)", "Map(version: 1\n,\n    nodes: [\n        NEW\n    ],\n)"),
        ("Map()", "Map(\n    nodes: [\n        NEW\n    ],\n)"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|latin| latin as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (before, after) in cases {
        for encode in encodings {
            let added = add_nodes(&encode(before), &node).unwrap();
            assert!(added == encode(&after.replace("NEW", &line)), "{:?}", String::from_utf8_lossy(&added));
        }
    }
    assert!(add_nodes(b"Map(nodes: [", &node).is_err());
}

#[test]
fn an_editors_map_gets_a_side_file() {
    let project = Project::samples();
    let level = String::from_utf8(project.read("maps/outpost.vmf")).unwrap().replace("\"info_node\"", "\"info_null\"");
    project.write("maps/outpost.vmf", &level);
    assert_has(&project.run("suggest maps/outpost.vmf --write").stdout, "outpost.nodes.ron");
    let side_file = project.read("maps/outpost.nodes.ron");
    assert_has(&project.run("suggest maps/outpost.vmf --write").stderr, "no node would help");
    assert_eq!(
        (project.read("maps/outpost.nodes.ron"), project.read("maps/outpost.vmf")),
        (side_file, level.into_bytes())
    );
    let report: Value = serde_json::from_str(&project.run("coverage maps/outpost.nodes.ron --json").stdout).unwrap();
    assert!(report["share"].as_f64().unwrap() > 0.995, "{report}");

    project.write("maps/outpost.nodes.ron", format!("Map(geometry: [{YARD}])"));
    let run = project.run_expecting(2, "suggest maps/outpost.vmf --write");
    assert_has(&run.stderr, "does not import");
}

#[test]
fn no_node_links_past_a_switch_by_its_own_doorway() {
    let baffles = "Box(min: (150, -200, 0), max: (170, 0, 400)), Box(min: (-170, 0, 0), max: (-150, 200, 400))";
    let (nodes, filled) = fill(&format!(
        r#"Map(geometry: [YARD, {DOOR}, {baffles}], nodes: [Ground(name: "a", at: (-30, 0, 0)), Ground(name: "b", at: (30, 0, 0))],
        links: [Switch(name: "s", from: "a", to: "b", open: false)])"#
    ));
    let outcome = Router::new().route(&World::new(graph_of(&filled)), &Request::new("a", "b")).unwrap();
    assert!(nodes.len() >= 2 && outcome == Outcome::Unreachable, "{nodes:#?}");
}

#[test]
fn no_node_is_left_an_island_on_its_own_floor_or_put_on_top_of_a_wall() {
    let strip = "areas: [Area(shape: Box(min: (-100, -200, 0), max: (100, 200, 50)), suggest: false)]";
    let (nodes, filled) = fill(&format!("Map(geometry: [YARD, {DOOR}], {strip}, nodes: [Ground(at: (-150, 150, 0))])"));
    assert!(
        Project::with(&[("map.ron", &filled.replace("YARD", YARD))]).check("map.ron").diagnostics.is_empty(),
        "{nodes:#?}"
    );
    let (nodes, _) = fill(
        "Map(geometry: [Box(min: (-200, -200, -16), max: (200, 200, 0)), Box(min: (-8, -200, 0), max: (8, 100, 128))])",
    );
    assert!(!nodes.is_empty() && nodes.iter().all(|node| node.at[2] == 0.0), "{nodes:#?}");
}

#[test]
fn nodes_that_would_break_an_expectation_are_not_written() {
    let map = format!(
        r#"Map(geometry: [{YARD}, {DOOR}], nodes: [Ground(name: "a", at: (-350, 150, 0)), Ground(name: "b", at: (350, 150, 0))],
        expect: [NoRoute(from: "a", to: "b")])"#
    );
    let project = Project::with(&[("map.ron", &map), ("void.ron", "Map()")]);
    let run = project.run_expecting(1, "suggest map.ron --write");
    assert_has(&run.stderr, "nothing was written");
    assert_eq!((project.read("map.ron"), project.path("").read_dir().unwrap().count()), (map.into_bytes(), 2));
    assert_has(&project.run_expecting(1, "suggest void.ron").stderr, "nowhere for a node");
}
