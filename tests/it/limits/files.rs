//! Files that are huge or endless, nest deeply, or unpack to far more than they hold.

use std::fs::File;

use serde_json::json;

use super::{assert_refused, assert_says, capped, lump_start, one_file, scene, set_lump, with_geometry};
use crate::bsp::writer::{Bsp, StaticProp, ints, record, shorts};
use crate::hammer::{entity, map};
use crate::props::writer::{vpk, zip};
use crate::support::{Project, assert_has};

/// Sparse, so it takes no room.
fn write_huge(project: &Project, name: &str) {
    project.write(name, "");
    File::create(project.path(name)).unwrap().set_len(5 << 30).unwrap();
}

fn prop_map() -> Project {
    one_file("map.vmf", map("", &entity("prop_static", "model=models/crate.mdl", "")))
}

#[test]
fn a_huge_file_is_refused_unread() {
    let project = with_geometry(r#"Mesh(path: "a.obj")"#);
    project.write("placing.vmf", map("", &entity("func_instance", "file=a.vmf", "")));
    ["a.obj", "a.ron", "a.vmf", "a.bsp"].into_iter().for_each(|name| write_huge(&project, name));
    assert_refused(&project, "a.ron", "a.ron", "256 MiB in a .ron, .vmf or .map file");
    assert_refused(&project, "placing.vmf", "placing.vmf:5", "256 MiB");
    assert_refused(&project, "a.bsp", "a.bsp", "1 GiB in a file");
    assert_refused(&project, "map.ron", "map.ron:2", "1 GiB in a file");

    let project = prop_map();
    write_huge(&project, "game/models/crate.phy");
    assert_refused(&project, "map.vmf --game game", "game/models/crate.phy", "1 GiB in a file");
}

#[test]
fn a_refusal_shows_its_code_its_place_and_its_limit() {
    let project = with_geometry(r#"Mesh(path: "a.obj")"#);
    write_huge(&project, "a.obj");
    let run = capped(&project, "compile map.ron");
    assert_has(
        &run.stderr,
        "error[over-limit]: cannot read a.obj: past the limit of 1 GiB in a file\n --> map.ron:2:6",
    );
}

#[test]
fn an_input_that_has_grown_huge_is_not_hashed() {
    let project = with_geometry(r#"Mesh(path: "a.obj")"#);
    project.write("a.obj", "v -99 0 -99\nv 0 0 99\nv 99 0 -99\nf 1 2 3");
    assert_eq!(capped(&project, "compile map.ron").status, 0);
    File::create(project.path("a.obj")).unwrap().set_len(1 << 40).unwrap();
    assert_has(&capped(&project, "compile map.ron").stderr, "past the limit of 1 GiB");
}

#[test]
fn a_pipe_or_a_device_is_not_opened() {
    let project = with_geometry(r#"Mesh(path: "pipe.obj")"#);
    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe.obj")).status().unwrap().success());
    assert_says(&project, "map.ron", 2, ["missing-file", "map.ron:2", "it is not a file"]);

    let project = scene(0.0, 1, &[]);
    project.edit("map.gltf", "map.bin", "/dev/zero");
    assert_says(&project, "map.gltf", 2, ["missing-file", "map.gltf", "it is not a file"]);
}

#[test]
fn a_path_of_many_folders_is_only_missing() {
    let project = with_geometry(&format!(r#"Import(path: "{}a.ron")"#, "a/".repeat(50_000)));
    assert_says(&project, "map.ron", 2, ["missing-file", "map.ron:2", "cannot read a/a/"]);
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |open: &str, close: &str| open.repeat(50_000) + &close.repeat(50_000);
    let project = one_file("a.ron", format!("Map(nodes: [\nGround(at: (0, 0, 0), data: {})])", deep("[", "]")));
    assert_refused(&project, "a.ron", "a.ron:2", "128 levels of nested RON values");
    assert_refused(&one_file("a.vmf", deep("a {", "}")), "a.vmf", "a.vmf:1", "64 levels of nested blocks");

    let project = scene(0.0, 1, &[json!({"extras": "here"})]);
    project.edit("map.gltf", "\"here\"", &deep("[", "]"));
    assert_says(&project, "map.gltf", 2, ["syntax", "map.gltf:1", "recursion limit exceeded"]);
}

#[test]
fn a_long_chain_of_gltf_objects_needs_no_stack() {
    let chain = Vec::from_iter((1..=20_000).map(|next| json!({"children": [next]})));
    assert_has(&capped(&scene(0.0, 1, &chain), "check map.gltf").stdout, "checked map.gltf: 1 node");
}

#[test]
fn a_file_of_nothing_but_faults_is_given_up_on() {
    let project = one_file("a.vmf", format!("world {{ {} }}", "solid{}".repeat(101_000)));
    assert_refused(&project, "a.vmf", "a.vmf", "100,000 errors and warnings");
    let project = one_file("a.ron", format!("Map(links: [{}])", "0,".repeat(101_000)));
    assert_refused(&project, "a.ron", "a.ron", "100,000 errors and warnings");
}

#[test]
fn a_column_far_along_a_line_is_counted_in_characters() {
    let before = format!(r#"Map(nodes: [Ground(at: (0, 0, 0), tags: ["{}"]), Ground("#, "é€".repeat(3000));
    let report = one_file("a.ron", format!("\n{before}at: (NaN, 0, 0))])")).check("a.ron");
    assert_eq!(report.diagnostics[0].column as usize, before.chars().count() + 1);
}

#[test]
fn a_lump_is_not_unpacked_past_the_limit() {
    for (lump, size, limit) in [(1, 257 << 20, "256 MiB unpacked"), (0, 17 << 20, "16 MiB of entities")] {
        let mut bsp = Bsp { compressed: true, ..Bsp::default() }.bytes();
        let start = lump_start(&bsp, lump);
        bsp[start + 4..][..4].copy_from_slice(&ints(&[size]));
        assert_refused(&one_file("a.bsp", bsp), "a.bsp", "a.bsp", limit);
    }
}

#[test]
fn a_tree_that_shares_its_leaves_is_not_walked_for_long() {
    let mut bsp = Bsp::default().bytes();
    let branch = |index: i32| record(32, &[&ints(&[0, if index < 300 { index + 1 } else { -1 }, -1])]);
    set_lump(&mut bsp, 5, &Vec::from_iter((0..=300).flat_map(branch)));
    set_lump(&mut bsp, 10, &record(32, &[&[0; 24], &shorts(&[0, 60_000])]));
    set_lump(&mut bsp, 17, &[0; 120_000]);
    assert_refused(&one_file("a.bsp", bsp), "a.bsp", "a.bsp", "16,000,000 steps");
}

#[test]
fn a_packed_model_is_not_unpacked_past_the_limit() {
    let mut pakfile = zip("models/crate.phy", b"small");
    let directory = pakfile.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    pakfile[directory + 24..][..4].copy_from_slice(&ints(&[65 << 20]));
    let props = vec![StaticProp { at: [0.0; 3], yaw: 0.0, solid: 6 }];
    let project = one_file("a.bsp", Bsp { pakfile, props, ..Bsp::default() }.bytes());
    assert_refused(&project, "a.bsp", "a.bsp", "64 MiB in a model");

    let (project, (mut directory, _)) = (prop_map(), vpk(2, 0, &[0; 20]));
    let entry = directory.windows(6).position(|name| name == b"crate\0").unwrap() + 6;
    directory[entry + 12..][..4].copy_from_slice(&ints(&[-1]));
    project.write("game/pak_dir.vpk", directory);
    assert_refused(&project, "map.vmf --game game", "game/pak_dir.vpk", "64 MiB in a model");
}

#[test]
fn a_heightmap_is_measured_before_it_is_unpacked() {
    let (project, mut image) =
        (with_geometry(r#"Heightmap(path: "a.png", min: (0, 0, 0), max: (9, 9, 9))"#), Vec::new());
    let mut writer = png::Encoder::new(&mut image, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(writer);
    project.write("a.png", image);
    assert_refused(&project, "map.ron", "a.png", "8,193 pixels");
}

#[test]
fn counts_in_headers_size_nothing() {
    let placed = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}});
    assert_refused(&scene(0.0, 4_000_000_000, &[placed]), "map.gltf", "map.gltf:1", "256 times its size");
    let project = one_file("a.ain", ints(&[37, 1, i32::MAX]));
    assert_says(&project, "a.ain", 2, ["syntax", "a.ain", "there is no room for the nodes"]);
}

#[test]
fn a_long_name_is_refused() {
    let (long, limit) = ("x".repeat(1025), "1,024 bytes in a name");
    let project = one_file("a.ron", format!("Map(nodes: [\nGround(name: \"{long}\", at: (0, 0, 0))])"));
    assert_refused(&project, "a.ron", "a.ron:2", limit);
    let project = with_geometry(&format!(r#"Import(path: "a.ron", prefix: "{long}")"#));
    project.write("a.ron", "Map()");
    assert_refused(&project, "map.ron", "map.ron:2", limit);
    let project = one_file("a.vmf", map("", &entity("info_node", &format!("targetname={long}"), "")));
    assert_refused(&project, "a.vmf", "a.vmf:5", limit);
    assert_refused(&scene(0.0, 1, &[json!({"name": long})]), "map.gltf", "map.gltf:1", limit);
}
