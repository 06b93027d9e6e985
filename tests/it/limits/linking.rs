//! Maps that are quick to read, and would take without end to link.

use super::{assert_refused, capped, one_file, repeated, with_geometry};
use crate::support::{FLOOR, Project, assert_has};

/// `map.ron`, with its nodes on line 2.
fn nodes(fields: &str, count: usize, place: impl Fn(usize) -> [usize; 3]) -> Project {
    let node = |index| {
        let [x, y, z] = place(index);
        format!("Ground(at: ({x}, {y}, {z})),")
    };
    one_file("map.ron", format!("Map({fields} nodes: [\n{}])", repeated(count, node)))
}

fn hulls(count: usize) -> String {
    format!("hulls: [{}],", repeated(count, |index| format!(r#"Hull(name: "h{index}", width: 9, height: 9),"#)))
}

fn prefab_of_a_node(fields: &str, count: u32, spacing: u32, ground: &str) -> Project {
    let copies = format!("Grid(at: (0, 0, 0), count: ({count}, {count}), spacing: ({spacing}, {spacing}))");
    let map = format!("Map({fields} geometry: [Prefab(path: \"node.ron\", copies: [{copies}]),\n{ground}])");
    Project::with(&[("map.ron", &map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")])
}

#[test]
fn a_crowd_is_refused_however_it_comes_about() {
    let limit = "2,048 nodes within link range of one node";
    assert_refused(&nodes("", 258, |_| [0; 3]), "map.ron", "map.ron:2", "256 nodes within an inch");
    assert_refused(&nodes("", 2500, |index| [index % 50 * 9, index / 50 * 9, 0]), "map.ron", "map.ron:2", limit);
    let spread = nodes("settings: (link_range: 1e7),", 2050, |index| [1000 * index, 0, 0]);
    assert_refused(&spread, "map.ron", "map.ron:2", limit);
    let falling = nodes("settings: (settle_depth: 1e7),", 2050, |index| [0, 0, 1000 * index]);
    assert_refused(&falling, "map.ron", "map.ron:2", limit);
}

#[test]
fn storeys_are_no_crowd_until_they_are_very_many() {
    let tower = |count| nodes(r#"intended: [Intended(code: "node-no-floor")],"#, count, |index| [0, 0, 500 * index]);
    assert_has(&capped(&tower(2050), "check map.ron").stdout, "checked map.ron: 2050 nodes");
    assert_refused(&tower(16_386), "map.ron", "map.ron:2", "16,384 nodes around one node");
}

#[test]
fn hulls_are_limited_alone_and_with_what_they_multiply() {
    assert_refused(&nodes(&hulls(5000), 1, |_| [0; 3]), "map.ron", "map.ron:1", "1,024 hulls");
    assert_refused(
        &nodes(&hulls(128), 1600, |index| [index % 40 * 9, index / 40 * 9, 0]),
        "map.ron",
        "map.ron:2",
        "250,000,000 pairs",
    );

    let project = prefab_of_a_node(&hulls(128), 16, 1, "");
    project.write("node.ron", format!("Map(nodes: [{}])", "Ground(at: (0, 0, 0)),".repeat(1000)));
    assert_refused(&project, "map.ron", "map.ron", "32,000,000 nodes, overrides and entities");
}

#[test]
fn overrides_on_one_node_are_limited() {
    let nodes = r#"Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (99, 0, 0))"#;
    let links = r#"Force(from: "a", to: "b"),"#.repeat(16_385);
    let project = one_file("map.ron", format!("Map(nodes: [{nodes}], links: [\n{links}])"));
    assert_refused(&project, "map.ron", "map.ron:2", "16,384 overrides");
}

#[test]
fn coverage_is_not_measured_over_and_over() {
    let project = nodes(&format!("expect: [{}],", "Coverage(at_least: 0),".repeat(129)), 1, |_| [0; 3]);
    assert_refused(&project, "map.ron", "map.ron:1", "128 `Coverage` expectations");
}

#[test]
fn ground_too_fine_to_probe_is_refused() {
    let limit = "8,000,000 generated faces along a link";
    let terrain = "Terrain(min: (-8, -8, -9), max: (8, 8, 0), cell: 0.004)";
    assert_refused(&with_geometry(terrain), "map.ron", "map.ron:2", limit);
    let scatter = format!("Scatter(shapes: [{FLOOR}], min: (0, 0, 0), max: (1500, 1500, 0), spacing: 1)");
    assert_refused(&with_geometry(&scatter), "map.ron", "map.ron:2", limit);
}

#[test]
fn a_vast_terrain_is_refused_only_if_nodes_cover_it() {
    let terrain = "Terrain(min: (0, 0, -9), max: (44000, 44000, 0), cell: 4)";
    assert_refused(&prefab_of_a_node("", 70, 600, terrain), "map.ron", "map.ron:2", "200,000,000 generated faces");
    assert_has(&capped(&prefab_of_a_node("", 1, 600, terrain), "check map.ron").stdout, "checked map.ron: 1 node");
}
