//! Damaged and unsupported files.

use serde_json::{Value, json};

use super::COMPRESSED;
use super::scene::{CUBE, F32, Scene, wall};
use crate::support::{Project, assert_graph_or_error_in, assert_has};

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, part: &str) {
    let project = Project::with(&[]);
    project.write("map.glb", bytes);
    let report = project.check("map.glb");
    assert!(report.graph.is_none(), "accepted, where {part:?} was expected");
    assert!(report.diagnostics[0].file.ends_with("map.glb"));
    assert_has(&report.diagnostics[0].message, part);
}

#[test]
fn each_fault_is_named() {
    let huge = json!({"type": "VEC3", "componentType": F32, "count": 4_000_000_000_u64, "sparse": {}});
    for (place, value, message) in [
        ("/nodes/0", json!({"name": "loop", "children": [0]}), "`loop`: it has two parents, or is its own ancestor"),
        ("/nodes/0", json!({"name": "lost", "children": [9]}), "`lost`: its child, node 9, is not in the file"),
        ("/nodes/0/mesh", json!(7), "`floor`: there is no mesh 7"),
        ("/nodes/0/scale", json!([1e300, 1, 1]), "`floor`: it has a corner that is not finite"),
        ("/nodes/0/scale", json!([1, 1]), "its JSON is damaged"),
        ("/accessors/0/count", json!(7), "`floor`: a face uses vertex 7 of 7"),
        ("/accessors/0/count", json!(1_000_000_000), "`floor`: accessor 0: accessor range is out of bounds"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0: a VEC2 will not do here"),
        ("/accessors/0", huge, "claims far more data than it holds"),
        ("/asset/version", json!("3.0"), "is not glTF 2"),
    ] {
        let mut scene = Scene::new();
        *scene.json.pointer_mut(place).unwrap() = value;
        assert_refused(scene.binary(), message);
    }
    assert_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
}

#[test]
fn a_compression_that_is_not_supported_is_named() {
    let mut scene = Scene::new();
    scene.json["extensionsRequired"] = json!(["KHR_materials_unlit", "ACME_mesh_compression"]);
    assert_refused(scene.binary(), "ACME_mesh_compression");
}

#[test]
fn instances_cannot_multiply_without_limit() {
    let mut scene = Scene::new();
    let corners = scene.floats("VEC3", &[0.0; 90_000]);
    let mesh = scene.mesh(json!({"attributes": {"POSITION": corners}}));
    scene.add(json!({"mesh": mesh, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": corners}}}}));
    assert_refused(scene.binary(), "25,000,000 faces");
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    let scene = Scene::new();
    let binary = scene.binary();
    for length in (12..binary.len()).step_by(37) {
        assert_refused(&binary[..length], "does not match file length");
    }
    let lines: Vec<String> = scene.text().lines().take(20).map(str::to_owned).collect();
    let found = &Project::with(&[("map.gltf", &lines.join("\n"))]).check("map.gltf").diagnostics[0];
    assert_eq!((found.line, found.help.as_deref()), (Some(20), Some("the file may be cut short")));
}

fn assert_graph_or_error(project: &Project, bytes: &[u8]) -> bool {
    project.write("map.glb", bytes);
    let report = project.check("map.glb");
    assert_graph_or_error_in(&report, &["map.glb"]);
    report.graph.is_some()
}

/// Replaces one value, at any depth.
fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children).filter(|_| random.u8(..16) > 0) {
        Some(child) => mutate(child, random),
        None => {
            let odd = [json!(null), json!(-1), json!(u64::MAX), json!(1e38), json!(1e-30), json!("é"), json!([0])];
            *value = if random.bool() { random.usize(..9).into() } else { random.choice(odd).unwrap() };
        }
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let whole = || {
        Scene::with([
            wall("ng_door", json!({"cost": 1})),
            json!({"name": "ng_area", "mesh": CUBE, "scale": [1, 1, 1], "rotation": [0, 0, 0, 1]}),
            json!({"name": "ng_water", "scale": [1, 1, 1], "translation": [0, 0, 0]}),
            json!({"name": "ng_controller", "scale": [1, 1, 1], "children": []}),
            json!({"name": "ng_force", "extras": {"from": "west", "to": "east"}}),
        ])
    };
    let (project, mut random) = (Project::with(&[]), fastrand::Rng::with_seed(5));
    let mut accepted = 0;
    for round in 0..1500 {
        let mut scene = whole();
        let list = random.choice(["nodes", "nodes", "meshes", "accessors", "bufferViews", "scenes"]).unwrap();
        mutate(&mut scene.json[list], &mut random);
        accepted += usize::from(assert_graph_or_error(&project, &scene.binary()));

        let mut bytes = COMPRESSED.get(round % 3).map_or_else(|| whole().binary(), |bytes| bytes.to_vec());
        // Most of the damage goes to the end, where the packed data is.
        let at = bytes.len() - 1 - random.usize(..bytes.len()) / random.usize(1..6);
        bytes[at] = random.u8(..);
        accepted += usize::from(assert_graph_or_error(&project, &bytes));
    }
    assert!((300..2700).contains(&accepted), "{accepted} accepted: the damage is all of one kind");
}
