//! Numbers that are not finite are errors, and shapes that are degenerate are warnings.

use serde_json::json;

use super::{assert_says, capped, lump_start, one_file, quake, scene, with_geometry};
use crate::bsp::writer::{Bsp, StaticProp, floats, ints};
use crate::hammer::{brush, entity, map, wall};
use crate::support::assert_has;

#[test]
fn in_a_vmf() {
    let displaced = |keys: &str| {
        brush([0; 3], [9; 3], "a", &format!(r#"dispinfo {{ "power" "2" "startposition" "[0 0 9]" {keys} }}"#))
    };
    for bad in ["nan", "-inf", "1e999", "-1.#IND", "-nan(ind)"] {
        let row = format!(r#"distances {{ "row0" "0 0 {bad} 0 0" }}"#);
        for world in [wall("a").replacen("300", bad, 1), displaced(&row), displaced(&format!(r#""elevation" "{bad}""#))]
        {
            assert_says(&one_file("a.vmf", map(&world, "")), "a.vmf", 2, ["bad-value", "a.vmf:2", "not finite"]);
        }
    }
    for (class, key) in [("prop_dynamic", "modelscale"), ("info_node_hint", "nodefov"), ("info_node", "spawnflags")] {
        let project = one_file("a.vmf", map("", &entity(class, &format!("{key}=nan"), "")));
        assert_says(&project, "a.vmf", 2, ["bad-value", "a.vmf:5", &format!("`{key}` must be finite")]);
    }
}

#[test]
fn in_a_quake_map() {
    let project = quake("{ ( 0 inf 0 ) ( 0 1 0 ) ( 0 0 1 ) a 0 0 0 1 1 }", "");
    assert_says(&project, "a.map", 2, ["bad-value", "a.map:2", "`inf` is not a finite number"]);
    assert_says(&quake("", r#""angle" "nan""#), "a.map", 2, ["bad-value", "a.map:3", "`angle` must be finite"]);
}

#[test]
fn in_binary_maps() {
    let props = vec![StaticProp { at: [0.0; 3], yaw: f32::INFINITY, solid: 6 }];
    let project = one_file("a.bsp", Bsp { props, ..Bsp::default() }.bytes());
    assert_says(&project, "a.bsp", 2, ["syntax", "a.bsp", "a static prop's place is not finite"]);
    for (lump, message) in [(1, "plane 0 is corrupt"), (26, "displacement 0 has a number that is not finite")] {
        let mut bsp = Bsp { displacement: Some(0), ..Bsp::default() }.bytes();
        let start = lump_start(&bsp, lump);
        bsp[start..][..4].copy_from_slice(&floats(&[f32::NAN]));
        assert_says(&one_file("a.bsp", bsp), "a.bsp", 2, ["syntax", "a.bsp", message]);
    }
    let project = one_file("a.ain", [ints(&[37, 1, 1]), floats(&[f32::NAN; 14])].concat());
    assert_says(&project, "a.ain", 2, ["syntax", "a.ain", "position is corrupt"]);
}

#[test]
fn in_meshes() {
    let project = with_geometry(r#"Mesh(path: "a.obj", material: Passable)"#);
    project.write("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3");
    assert_says(&project, "map.ron", 2, ["bad-value", "a.obj:2", "a vertex is not finite"]);
    let project = scene(f32::NAN, 1, &[json!({"mesh": 0})]);
    assert_says(&project, "map.gltf", 2, ["bad-value", "map.gltf:1", "accessor 0: a number is not finite"]);
}

#[test]
fn an_objs_normal_indices_are_not_read_however_wild() {
    for index in ["-9", "6148914691236517206"] {
        let project = with_geometry(r#"Mesh(path: "a.obj")"#);
        project.write("a.obj", format!("v -99 0 -99\nv 0 0 99\nv 99 0 -99\nvn 0 1 0\nf 1//1 2//1 3//{index}"));
        assert_has(&capped(&project, "check map.ron").stdout, "checked map.ron: 1 node, 0 links, 1 hull\n");
    }
}

#[test]
fn a_degenerate_shape_is_a_warning() {
    for (shape, message) in [
        ("Box(min: (99, 0, 0), max: (99, 0, 0))", "only a line or a point"),
        ("Ramp(min: (99, 0, 0), max: (99, 0, 9))", "only a line or a point"),
        ("Convex(points: [(0, 0, 0), (1, 1, 1), (2, 2, 2)])", "it has no faces"),
        (r#"Mesh(path: "a.obj")"#, "a.obj has no faces"),
    ] {
        let project = with_geometry(shape);
        project.write("a.obj", "v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3");
        assert_says(&project, "map.ron", 0, ["bad-shape", "map.ron:2", message]);
    }
    let project = scene(0.0, 1, &[json!({"name": "ng_clip", "scale": [0, 0, 0]})]);
    assert_says(&project, "map.gltf", 0, ["bad-shape", "map.gltf:1", "scaled to nothing"]);
}
