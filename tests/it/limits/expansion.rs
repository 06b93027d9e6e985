//! Imports, prefabs and instances that repeat, nest or multiply.

use serde_json::{Value, json};

use super::{assert_refused, assert_says, capped, one_file, repeated, scene, set_lump, with_geometry};
use crate::bsp::writer::{Bsp, ints, record, shorts};
use crate::hammer::{entity, map};
use crate::support::{Project, assert_json};

/// Files from `0` up, each made from the name of the next, and then `last`.
fn chain(length: usize, extension: &str, link: impl Fn(&str) -> String, last: &str) -> Project {
    let project = one_file(&format!("{length}.{extension}"), last);
    for index in 0..length {
        project.write(&format!("{index}.{extension}"), link(&format!("{}.{extension}", index + 1)));
    }
    project
}

fn imports(count: usize) -> impl Fn(&str) -> String {
    move |path| format!("Map(geometry: [{}])", format!("Import(path: {path:?}),").repeat(count))
}

fn instances(count: usize) -> impl Fn(&str) -> String {
    move |path| entity("func_instance", &format!("file={path}"), "").trim_end().repeat(count)
}

fn grid(path: &str, [x, y]: [u32; 2]) -> String {
    format!("Prefab(path: {path:?}, copies: [Grid(at: (0, 0, 0), count: ({x}, {y}), spacing: (9, 9))])")
}

fn copies(count: [u32; 2], prefab: &str) -> Project {
    let project = with_geometry(&grid("p.ron", count));
    project.write("p.ron", prefab);
    project
}

#[test]
fn a_cycle_is_an_error() {
    let project = chain(2, "ron", imports(1), &format!("Map(geometry: [{}])", grid("./0.ron", [9, 9])));
    assert_says(&project, "0.ron", 2, ["bad-value", "2.ron:1", "imports itself"]);
    let project = chain(2, "vmf", instances(2), &instances(1)("0.vmf"));
    assert_says(&project, "0.vmf", 2, ["bad-value", "2.vmf:1", "is an instance of itself"]);
}

#[test]
fn a_long_chain_is_refused() {
    assert_refused(&chain(33, "ron", imports(1), "Map()"), "0.ron", "32.ron:1", "32 levels of nested imports");
    assert_refused(&chain(33, "vmf", instances(1), "world {}"), "0.vmf", "32.vmf:1", "32 levels of nested instances");
}

#[test]
fn a_doubling_chain_is_refused() {
    assert_refused(&chain(14, "ron", imports(2), "Map()"), "0.ron", "13.ron:1", "10,000 imports");
    let stairs = "Map(geometry: [Stairs(min: (0, 0, 0), max: (9, 9, 9), steps: 1024)])";
    assert_refused(&chain(12, "ron", imports(2), stairs), "0.ron", "12.ron:1", "25,000,000 faces");
    assert_refused(&chain(30, "vmf", instances(2), "world {}"), "0.vmf", "12.vmf:1", "10,000 instances");
    let doubling = |path: &str| format!("Map(geometry: [{}])", grid(path, [2, 1]));
    assert_refused(&chain(30, "ron", doubling, "Map()"), "0.ron", "20.ron:1", "4,000,000 copies");
}

#[test]
fn copies_are_counted_with_what_they_hold_before_they_are_made() {
    let nodes = format!("Map(nodes: [{}])", "Ground(at: (0, 0, 0)),".repeat(500));
    assert_refused(&copies([100, 100], &nodes), "map.ron", "map.ron:2", "4,000,000 nodes");
    let doors = format!("Map(movables: [{}])", r#"Movable(name: "a"),"#.repeat(1001));
    assert_refused(&copies([100, 100], &doors), "map.ron", "map.ron:2", "10,000,000 shapes, nodes");
    let stairs = "Map(geometry: [Stairs(min: (0, 0, 0), max: (9, 9, 9), steps: 1000)])";
    assert_refused(&copies([100, 100], stairs), "map.ron", "p.ron:1", "25,000,000 faces");
    let wordy = format!(r#"Map(nodes: [Ground(at: (0, 0, 0), data: "{}")])"#, "x".repeat(300_000));
    assert_refused(&copies([100, 100], &wordy), "map.ron", "map.ron:2", "2 GiB of text");
}

#[test]
fn a_repeated_mesh_is_counted_before_it_is_repeated() {
    let project = with_geometry(&r#"Mesh(path: "a.obj"),"#.repeat(2501));
    project.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(10_000)));
    assert_refused(&project, "map.ron", "map.ron:2", "25,000,000 faces");
}

#[test]
fn a_warning_in_every_copy_counts_once() {
    let project = copies([40, 26], &format!("Map(geometry: [{}])", "Convex(points: []),\n".repeat(100)));
    let report: Value = serde_json::from_str(&capped(&project, "check --json map.ron").stdout).unwrap();
    let mut warnings = vec![json!({"code": "node-no-floor", "file": "map.ron"})];
    warnings.extend((1..=100).map(|line| json!({"code": "bad-shape", "file": "p.ron", "line": line})));
    assert_json(&report, json!({"status": "checked", "diagnostics": warnings}));
}

#[test]
fn each_placing_of_a_file_counts_as_reading_it() {
    let project = chain(1, "vmf", instances(5000), &format!("world {{}} //{}", "x".repeat(1 << 20)));
    assert_refused(&project, "0.vmf", "0.vmf:1", "4 GiB read or unpacked");
}

#[test]
fn variables_cannot_grow_without_end() {
    let passing = |path: &str| entity("func_instance", &format!("file={path};replace01=$a {}", "$a".repeat(20)), "");
    assert_refused(&chain(20, "vmf", passing, "world {}"), "0.vmf", "3.vmf:1", "1,024 bytes");
    let keys = repeated(257, |index| format!("replace{index}=$a b;"));
    let project = chain(1, "vmf", |path| entity("func_instance", &format!("{keys}file={path}"), ""), "world {}");
    assert_refused(&project, "0.vmf", "0.vmf:1", "256 `replace` keys");
}

#[test]
fn patterns_are_limited() {
    let patterns = repeated(4097, |index| format!(r#""{index}": Clip,"#));
    let project = with_geometry(&format!(r#"Import(path: "a.vmf", materials: {{{patterns}}})"#));
    assert_refused(&project, "map.ron", "map.ron:2", "4,096 `materials` and `models` patterns");
}

#[test]
fn props_count_with_their_models() {
    let cylinders = "Cylinder(base: (0, 0, 0), radius: 9, height: 9, sides: 64),".repeat(100);
    let project = with_geometry(&format!(r#"Import(path: "a.vmf", models: {{"*": [{cylinders}]}})"#));
    // A brush's faces are counted even if they enclose nothing, which uses up most of the limit at no cost.
    let brushes = format!("solid {{ {} }}", "side{}".repeat(1024)).repeat(762);
    project.write("a.vmf", map(&brushes, &entity("prop_static", "model=a.mdl", "").repeat(3)));
    assert_refused(&project, "map.ron", "a.vmf:7", "25,000,000 faces");
}

#[test]
fn a_bsps_shared_brushes_and_displacements_are_counted_before_they_are_built() {
    let mut bsp = (0..800).fold(Bsp::default(), |bsp, _| bsp.with_entity("classname=func_wall;model=*0")).bytes();
    set_lump(&mut bsp, 18, &ints(&[0, 1024, 1]));
    set_lump(&mut bsp, 19, &shorts(&[0; 4 * 1024]));
    assert_refused(&one_file("a.bsp", bsp), "a.bsp", "a.bsp", "25,000,000 faces");

    let mut bsp = Bsp { displacement: Some(0), ..Bsp::default() }.bytes();
    set_lump(&mut bsp, 26, &record(176, &[&[0; 20], &ints(&[4])]).repeat(50_000));
    assert_refused(&one_file("a.bsp", bsp), "a.bsp", "a.bsp", "25,000,000 faces");
}

#[test]
fn gltf_instances_are_counted_before_they_are_placed() {
    let placed = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}});
    assert_refused(&scene(0.0, 4_000_001, &[placed]), "map.gltf", "map.gltf:1", "4,000,000 copies");
}

#[test]
fn look_ups_that_multiply_with_copies_are_refused() {
    let prefab = r#"Map(nodes: [Ground(at: (0, 0, 0))], intended: [Intended(code: "island", at: (0, 0, 0))])"#;
    assert_refused(&copies([250, 200], prefab), "map.ron", "p.ron:1", "2,000,000,000 comparisons");
}
