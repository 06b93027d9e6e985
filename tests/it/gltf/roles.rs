//! What names and custom properties make of objects.

use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::{Value, json};

use super::scene::{CUBE, Scene, crosses, wall};
use crate::support::{assert_findings, assert_has, assert_json};

const QUARTER_TURN: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

fn dump(scene: &Scene) -> Value {
    serde_json::from_str(&scene.project().run("dump map.gltf --format json").stdout).unwrap()
}

#[test]
fn names_and_properties_make_nodes() {
    let hint =
        json!({"kind": "cover_low", "fov": 90, "group": "yard", "enabled": 0, "tags": "a, b", "data": "{\"n\": 2}"});
    let scene = Scene::with([
        json!({"name": "NG_Node.001", "translation": [0, 0, 3]}),
        json!({"name": "ng_air_perch", "translation": [0, 3, 0]}),
        json!({"name": "ng_air_hint_lookout", "translation": [2, 3, 0]}),
        json!({"name": "ng_climb", "translation": [5, 0, 5], "rotation": QUARTER_TURN}),
        json!({"name": "ng_hint_sandbags", "translation": [0, 0, -3], "rotation": QUARTER_TURN, "extras": hint}),
        json!({"name": "ng_swim", "translation": [8, 1, 8]}),
        json!({"name": "Node.002", "translation": [1, 0, 1]}),
    ]);
    let hint = json!({"kind": "cover_low", "fov": 90, "group": "yard", "enabled": false, "yaw": 90});
    let expected = json!([
        {"name": "west", "kind": "ground", "at": [-3, 0, 0]},
        {"name": "east"},
        {"name": "Node.001", "kind": "ground", "at": [0, 0, 3]},
        {"name": "perch", "kind": "air"},
        {"name": "lookout", "kind": "air", "hint": {}},
        {"name": "climb", "kind": "climb", "yaw": 90},
        {"name": "sandbags", "hint": hint, "tags": ["a", "b"], "data": {"n": 2}},
        {"name": "swim", "kind": "swim"},
    ]);
    assert_json(&dump(&scene)["nodes"], expected);
}

#[test]
fn roles_decide_what_stops_hulls_and_sight() {
    for (name, walks, sees) in [
        ("wall", false, false),
        ("ng_clip", false, true),
        ("ng_passable.003", true, true),
        ("ng_water", true, true),
        ("ng_door", true, false),
        ("ng_area", true, true),
        ("ng_air", true, true),
    ] {
        // The role is on the mesh, then on its parent.
        let mut parented = Scene::new();
        let child = parented.push("nodes", wall("child", json!({})));
        parented.add(json!({"name": name, "children": [child]}));
        for scene in [Scene::with([wall(name, json!({}))]), parented] {
            let mut level = scene.level();
            assert_eq!(crosses(&mut level), walks, "{name}");
            level.expect(json!({"op": "sight", "from": [-3, 1, 0], "to": [3, 1, 0]}), json!({"clear": sees}));
        }
    }
}

#[test]
fn a_material_may_carry_the_role() {
    let mut scene = Scene::with([wall("fence", json!({}))]);
    scene.json["materials"][0]["name"] = "ng_clip_wire".into();
    let mut level = scene.level();
    assert!(!crosses(&mut level));
    level.expect(json!({"op": "sight", "from": [-3, 1, 0], "to": [3, 1, 0]}), json!({"clear": true}));
}

#[test]
fn a_door_starts_closed_and_may_be_locked() {
    let mut level = Scene::with([wall("ng_door_vault", json!({"locked": 1, "allow": "guard, chief"}))]).level();
    assert!(!crosses(&mut level));
    level.route(json!({"from": "west", "to": "east", "keys": ["chief"]}), json!({"legs": [{"gates": ["vault"]}]}));
}

#[test]
fn a_platform_is_floor_while_it_is_open() {
    let mut scene = Scene::with([json!({"name": "ng_platform_bridge", "translation": [0, -1, 0], "scale": [2, 1, 2]})]);
    scene.json["nodes"][0] = json!({"mesh": CUBE, "translation": [-3, -1, 0]});
    scene.add(json!({"mesh": CUBE, "translation": [3, -1, 0]}));
    let mut level = scene.level();
    assert!(crosses(&mut level));
    level.set_open("bridge", false);
    assert!(!crosses(&mut level));
}

#[test]
fn a_cube_empty_is_a_box_and_keeps_its_turn() {
    // Turned 30 degrees, the long side runs through (-2.6, 1.5) and (2.6, -1.5) in x and z.
    let turned = |name: &str, extras: Value| {
        let rotation = [0.0, 0.258_819, 0.0, 0.965_926];
        json!({"name": name, "translation": [0, 1, 6], "rotation": rotation, "scale": [3, 1, 0.1], "extras": extras})
    };
    for object in [turned("ng_controller", json!({"open": false})), turned("ng_clip", json!({}))] {
        let mut level = Scene::with([object]).level();
        for (x, z, clear) in [(2, 4.85, false), (-2, 7.15, false), (2, 7.15, true), (-2, 4.85, true)] {
            level.probe(json!({"from": [x, 0, z - 0.9], "to": [x, 0, z + 0.9]}), json!({"clear": clear}));
        }
    }
}

#[test]
fn hulls_water_and_areas_come_from_objects() {
    let pool = json!({"name": "ng_water", "translation": [0, 0, 0], "scale": [1, 0.5, 10]});
    let hull = |name: &str, wade: f32| json!({"name": name, "extras": {"width": 0.6, "height": "1.8", "wade": wade, "shape": "Round", "moves": "walk, Drop"}});
    let mud = json!({"name": "ng_area", "scale": [1.5, 1, 10], "extras": {"cost": 3}});
    let mut level = Scene::with([pool, mud, hull("ng_hull_heron", 0.6), hull("ng_hull_cat", 0.2)]).level();
    level.route(json!({"from": "west", "to": "east", "hull": "heron"}), json!({"cost": 12}));
    level.route(json!({"from": "west", "to": "east", "hull": "cat"}), json!({"status": "unreachable"}));
}

#[test]
fn overrides_name_their_ends_or_point_at_them() {
    let ends = json!({"from": "ng_node_west", "to": {"name": "east", "type": "Object"}});
    let link = |name: &str, more: Value| {
        let mut extras = ends.clone();
        more.as_object().unwrap().iter().for_each(|(key, value)| extras[key] = value.clone());
        json!({"name": name, "extras": extras})
    };
    let teleport = link("ng_force", json!({"by": "teleport", "one_way": true}));
    assert_eq!(Scene::with([teleport, wall("wall", json!({}))]).level().links("human"), ["west teleport east"]);
    assert_eq!(Scene::with([link("ng_forbid", json!({"one_way": 1}))]).level().links("human"), ["east walk west"]);
    let mut level = Scene::with([link("ng_switch_power", json!({"open": "false"}))]).level();
    assert!(!crosses(&mut level));
    level.set_open("power", true);
    assert!(crosses(&mut level));
}

#[test]
fn each_instance_of_a_collection_has_its_own_nodes_gates_and_links() {
    let mut scene = Scene::new();
    for z in [-8, 8] {
        let children = [
            json!({"name": "ng_node_in", "translation": [-1, 0, 0]}),
            json!({"name": "ng_node_out", "translation": [1, 0, 0]}),
            json!({"name": "ng_door_hatch", "scale": [0.1, 1, 0.5]}),
            json!({"name": "ng_force", "extras": {"from": "in", "to": "out", "by": "ride", "one_way": 1}}),
        ];
        let children = children.map(|child| scene.push("nodes", child));
        scene.add(json!({"name": "hut", "translation": [0, 0, z], "children": children}));
    }
    let level = scene.level();
    let rides: Vec<String> = level.links("human").into_iter().filter(|link| link.contains("ride")).collect();
    assert_eq!(rides, ["in ride out", "in_2 ride out_2"]);
    assert_eq!(Vec::from_iter(level.graph().gates().iter().map(|gate| gate.name.as_str())), ["hatch", "hatch_2"]);
}

#[test]
fn a_slip_names_its_object_and_offers_the_likely_word() {
    for (object, message, hint) in [
        (json!({"name": "ng_clib_a"}), "`ng_clib_a`: `clib` is not a role", "`climb`"),
        (json!({"name": "x", "extras": {"nodegraph": "dor"}}), "`x`: \"dor\" is not a role", "`door`"),
        (wall("ng_door", json!({"lokced": 1, "health": 5})), "`lokced` is not read", "`locked`"),
        (wall("ng_door", json!({"open": "ajar"})), "`open` must be true or false, and is \"ajar\"", ""),
        (json!({"name": "ng_hull", "extras": {"width": 1}}), "needs the custom property `height`", ""),
        (json!({"name": "ng_forbid", "extras": {"from": "west", "to": "eats"}}), "no node is called `eats`", "`east`"),
    ] {
        let project = Scene::with([object]).project();
        let found = project.check("map.gltf").diagnostics;
        assert_eq!(found.len(), 1, "{found:#?}");
        assert_has(&found[0].message, message);
        assert_has(found[0].help.as_deref().unwrap_or_default(), hint);
        // The line is the one on which the last object opens.
        let text = String::from_utf8(project.read("map.gltf")).unwrap();
        let before = &text[..text.find("\"scenes\"").unwrap()];
        assert_eq!(found[0].line, Some(before[..before.rfind("\n    {").unwrap()].lines().count() as u32 + 1));
    }
}

#[test]
fn a_finding_may_be_marked_as_intended() {
    let lost = |extras: Value| Scene::with([json!({"name": "ng_node", "translation": [50, 0, 0], "extras": extras})]);
    assert_eq!(lost(json!({})).project().check("map.gltf").diagnostics.len(), 1);
    assert_findings(&lost(json!({"intended": "node-no-floor"})).project().check("map.gltf"), &[]);
}
