//! The geometry of glTF scenes.

mod entities;
mod faults;
mod rest;
mod roles;
mod scene;

use std::f32::consts::FRAC_1_SQRT_2;

use nodegraph::{Units, Up};
use serde_json::json;

use crate::support::{Project, assert_findings};
use scene::{CUBE, F32, I16, Scene, U8, assert_first_hit, crosses, float_bytes, wall};

/// A room from Blender, with a wall from x = -0.25 to 0.25 and a door in it: after `gltfpack -cc -kn -ke`, and after
/// `gltf-pipeline -d --keepUnusedElements`.
const COMPRESSED: [&[u8]; 2] = [include_bytes!("gltf/meshopt.glb"), include_bytes!("gltf/draco.glb")];

#[test]
fn a_scene_is_a_map_in_metres_with_y_up() {
    let level = Scene::new().level();
    assert_eq!((level.graph().units(), level.graph().up()), (Units::Metres, Up::Y));
    assert_eq!(level.links("human"), ["west walk east", "east walk west"]);
}

#[test]
fn transforms_compose_down_the_tree_and_may_mirror() {
    let mut scene = Scene::new();
    let matrix = [0.5, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0, 4.0, 1.0, 2.0, 1.0];
    let pillar = scene.push("nodes", json!({"name": "pillar", "mesh": CUBE, "matrix": matrix}));
    let mirror = scene.push("nodes", json!({"scale": [-1, 1, 1], "children": [pillar]}));
    // A quarter turn takes (-4, 1, 2) to (2, 1, 4).
    scene
        .add(json!({"translation": [1, 0, 0], "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2], "children": [mirror]}));
    assert_first_hit(&mut scene.level(), 4.4, "pillar", 2.75);
}

#[test]
fn only_the_default_scene_is_read() {
    let mut scene = Scene::new();
    let spare = scene.push("nodes", wall("spare", json!({})));
    scene.push("scenes", json!({"nodes": [0, 1, 2, spare]}));
    assert!(crosses(&mut scene.level()));
    scene.json["scene"] = 1.into();
    assert!(!crosses(&mut scene.level()));
}

#[test]
fn gpu_instances_are_placed_inside_their_object() {
    let mut scene = Scene::new();
    let attributes = json!({
        "TRANSLATION": scene.floats("VEC3", &[0.0, 1.0, 4.0, 2.0, 1.0, 7.0]),
        "ROTATION": scene.floats("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]),
        "SCALE": scene.floats("VEC3", &[0.5, 1.0, 1.0, 0.5, 1.0, 2.0]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    scene.add(json!({"name": "crates", "mesh": CUBE, "translation": [1, 0, 0], "extensions": extensions}));
    let mut level = scene.level();
    assert_first_hit(&mut level, 4.0, "crates", 0.5);
    assert_first_hit(&mut level, 7.0, "crates", 1.0);
    assert!(crosses(&mut level));
}

#[test]
fn strips_and_fans_have_faces_and_lines_do_not() {
    let [a, b, c, d] = [[0.0, 0.0, -10.0], [0.0, 0.0, 10.0], [0.0, 4.0, 10.0], [0.0, 4.0, -10.0]];
    for (mode, corners, blocks) in [(5, [a, b, d, c], true), (6, [a, b, c, d], true), (2, [a, b, c, d], false)] {
        let mut scene = Scene::new();
        let corners = scene.floats("VEC3", corners.as_flattened());
        let mesh = scene.mesh(json!({"attributes": {"POSITION": corners}, "mode": mode}));
        scene.add(json!({"mesh": mesh}));
        let mut level = scene.level();
        for (y, z) in [(0.5, 0), (3.5, 0), (2.0, -9), (2.0, 9)] {
            level.expect(json!({"op": "sight", "from": [-1, y, z], "to": [1, y, z]}), json!({"clear": !blocks}));
        }
    }
}

#[test]
fn positions_may_be_quantised_and_interleaved() {
    for (normalized, scale) in [(true, 8.0), (false, 8.0 / 32767.0)] {
        let mut scene = Scene::new();
        let padded: [[i16; 4]; 3] = [[8192, 0, -32767, 99], [8192, 0, 32767, 99], [8192, 32767, 0, 99]];
        let bytes: Vec<u8> = padded.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let corners = scene.accessor("VEC3", I16, 3, &bytes);
        scene.json["bufferViews"][corners]["byteStride"] = 8.into();
        scene.json["accessors"][corners]["normalized"] = normalized.into();
        scene.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "EXT_texture_webp"]);
        let mesh = scene.mesh(json!({"attributes": {"POSITION": corners}}));
        scene.add(json!({"name": "sail", "mesh": mesh, "scale": [scale, scale, scale]}));
        assert_first_hit(&mut scene.level(), 0.0, "sail", 2.0);
    }
}

#[test]
fn a_sparse_accessor_fills_in_its_values() {
    let mut scene = Scene::new();
    let indices = json!({"bufferView": scene.view(&[0, 2]), "componentType": U8});
    let values = json!({"bufferView": scene.view(&float_bytes(&[0.0, 4.0, -4.0, 0.0, 4.0, 4.0]))});
    let sparse = json!({"count": 2, "indices": indices, "values": values});
    let corners = scene.push("accessors", json!({"type": "VEC3", "componentType": F32, "count": 3, "sparse": sparse}));
    let mesh = scene.mesh(json!({"attributes": {"POSITION": corners}}));
    scene.add(json!({"name": "sail", "mesh": mesh, "translation": [1.5, 0, 0]}));
    assert_first_hit(&mut scene.level(), 0.5, "sail", 1.5);
}

#[test]
fn meshopt_and_draco_are_unpacked() {
    for bytes in COMPRESSED {
        let project = Project::with(&[]);
        project.write("room.glb", bytes);
        let mut level = project.level("room.glb");
        let hits = level.ask(json!({"op": "sight", "from": [-3, 1, 3], "to": [3, 1, 3]}));
        crate::support::assert_json(&hits["hits"], json!([{"solid": "wall", "at": [-0.25, 1, 3]}]));
        level.route(json!({"from": "west", "to": "east"}), json!({"length": 6, "legs": [{"gates": ["front"]}]}));
    }
}

#[test]
fn every_way_of_saving_a_scene_gives_the_same_level() {
    let scene = Scene::with([wall("mur é", json!({}))]);
    let project = scene.project();
    project.write("binary.GLB", scene.binary());
    project.write("a b/apart.gltf", scene.text_with_buffer_at("Data%20%C3%A9/Level.bin"));
    project.write("a b/data é/level.bin", &scene.buffer);
    let windows = format!("\u{feff}{}", scene.text().replace('\n', "\r\n"));
    project.write("marked.gltf", &windows);
    project.write("wide.gltf", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["map.gltf", "binary.GLB", "a b/apart.gltf", "marked.gltf", "wide.gltf"] {
        assert_first_hit(&mut project.level(name), 0.0, "mur é", -0.25);
    }
}

#[test]
fn a_changed_buffer_makes_the_graph_stale() {
    let scene = Scene::new();
    let project = Project::with(&[("map.gltf", &scene.text_with_buffer_at("map.bin"))]);
    assert_findings(&project.check("map.gltf"), &[("missing-file", 0)]);
    project.write("map.bin", &scene.buffer);
    project.run("compile map.gltf");
    project.write("map.bin", [&float_bytes(&[-2.0]), &scene.buffer[4..]].concat());
    crate::support::assert_has(&project.run("compile map.gltf --json").stdout, "map.bin changed");
}

#[test]
fn a_mesh_brings_collision_alone_in_the_maps_frame() {
    let fog = json!({"name": "ng_passable", "mesh": CUBE, "translation": [-2, 1, 0]});
    let pond = json!({"name": "ng_water", "translation": [-4, 1, 0]});
    let project = Scene::with([wall("ng_door", json!({})), fog, pond]).project();
    project.write("map.ron", r#"Map(geometry: [Mesh(path: "map.gltf")], nodes: [Ground(at: (-300, 0, 0))])"#);
    let mut level = project.level("map.ron");
    assert_eq!((level.graph().nodes().len(), level.graph().gates().len()), (1, 0));
    let sight = json!({"op": "sight", "from": [-300, 350, 40], "to": [0, 350, 40]});
    level.expect(sight, json!({"hits": [{"at": [-9.84, 350, 40]}]}));
    level.probe(json!({"from": [-300, 0, 0], "to": [-30, 0, 0]}), json!({"clear": true}));
}

#[test]
fn an_imports_patterns_match_materials_and_objects() {
    let mut scene = Scene::with([wall("ng_solid_curtain", json!({}))]);
    let mut primitive = scene.json["meshes"][CUBE]["primitives"][0].clone();
    primitive["material"] = scene.push("materials", json!({"name": "Cloth.001"})).into();
    scene.json["nodes"][3]["mesh"] = scene.mesh(primitive).into();
    let project = scene.project();
    for (pattern, walks) in [("cloth*", true), ("*curtain", true), ("wool", false)] {
        let map = format!(r#"Map(geometry: [Import(path: "map.gltf", materials: {{"{pattern}": Passable}})])"#);
        project.write("map.ron", map);
        assert_eq!(crosses(&mut project.level("map.ron")), walks, "{pattern}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_scene_in_the_corpus_imports() {
    let scenes = crate::quake::corpus_files(&["mesh"], &["glb", "gltf"]);
    assert!(scenes.len() >= 4);
    for path in scenes {
        let report = nodegraph::Compiler::new(&path).needs_nodes(false).check();
        assert_findings(&report, &[]);
        assert!(crate::quake::face_count(&report.graph.unwrap()) > 100, "{}", path.display());
    }
}
