//! A mesh at rest: its default morph weights, and its skin.

use serde_json::{Value, json};

use super::scene::{F32, Scene, U8, assert_first_hit, float_bytes};
use crate::support::assert_has;

/// A scene, and a primitive that is a triangle across x = 0.
fn sail() -> (Scene, Value) {
    let mut scene = Scene::new();
    let corners = scene.floats("VEC3", &[0.0, 0.0, -4.0, 0.0, 0.0, 4.0, 0.0, 8.0, 0.0]);
    (scene, json!({"attributes": {"POSITION": corners}}))
}

#[test]
fn morph_targets_are_added_before_the_transform() {
    for (of_mesh, of_node, x) in
        [(json!([]), json!(null), 0.0), (json!([0.5, 1]), json!(null), 1.5), (json!([0.5, 1]), json!([1, 0]), 2.0)]
    {
        let (mut scene, mut primitive) = sail();
        let targets = [1.0, 0.25].map(|x| json!({"POSITION": scene.floats("VEC3", &[x, 0.0, 0.0].repeat(3))}));
        primitive["targets"] = json!(targets);
        let mesh = scene.mesh(primitive);
        scene.json["meshes"][mesh]["weights"] = of_mesh;
        // Another object's weights must not be reused.
        scene.add(json!({"mesh": mesh, "weights": [0, 0], "translation": [0, 0, 30]}));
        scene.add(json!({"name": "sail", "mesh": mesh, "weights": of_node, "scale": [2, 1, 1]}));
        assert_first_hit(&mut scene.level(), 0.5, "sail", x);
    }
}

/// Each vertex is a quarter on a joint at x = 4, and the rest on one at x = 2 that was bound at x = 1.
fn skinned(second_joint: u8) -> Scene {
    let (mut scene, mut primitive) = sail();
    primitive["attributes"]["JOINTS_0"] = scene.accessor("VEC4", U8, 3, &[0, second_joint, 9, 9].repeat(3)).into();
    primitive["attributes"]["WEIGHTS_0"] = scene.floats("VEC4", &[0.25, 0.75, 0.0, 0.0].repeat(3)).into();
    let bound_at = |x: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -x, 0.0, 0.0, 1.0];
    let matrices = scene.accessor("MAT4", F32, 2, &float_bytes(&[bound_at(0.0), bound_at(1.0)].concat()));
    let joints = [3, 1].map(|x| scene.push("nodes", json!({"translation": [x, 0, 0]})));
    scene.add(json!({"translation": [1, 0, 0], "children": joints}));
    scene.json["skins"] = json!([{"joints": joints, "inverseBindMatrices": matrices}]);
    let mesh = scene.mesh(primitive);
    scene.add(json!({"name": "sail", "mesh": mesh, "skin": 0, "translation": [-3, 0, 0]}));
    scene
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_alone() {
    assert_first_hit(&mut skinned(1).level(), 0.5, "sail", 1.75);
}

#[test]
fn a_joint_that_the_skin_lacks_is_an_error() {
    let project = skinned(2).project();
    project.write("skinned.glb", skinned(2).binary());
    assert_has(&project.check("skinned.glb").diagnostics[0].message, "`sail`: a vertex uses joint 2 of 2");
}
