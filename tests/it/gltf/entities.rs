//! The roles that declare teleporters, pads, lifts, ladders, buttons and markers.

use serde_json::{Value, json};

use super::scene::{CUBE, Scene, crosses, wall};
use crate::game_entities::{entities, openings};
use crate::support::{assert_findings, assert_has};

fn block(name: &str, at: [f32; 3], half_size: [f32; 3], extras: Value) -> Value {
    json!({"name": name, "mesh": CUBE, "translation": at, "scale": half_size, "extras": extras})
}

/// A ledge 6 m high, from x = 5 to 10, with the node `top` on it.
fn ledge() -> [Value; 2] {
    [
        block("ledge", [7.5, 3.0, 0.0], [2.5, 3.0, 10.0], json!({})),
        json!({"name": "ng_node_top", "translation": [8, 6, 0]}),
    ]
}

#[test]
fn each_of_the_four_leads_up_a_ledge() {
    let apex = json!({"name": "peak", "translation": [5, 9, 4]});
    for (role, at, half_size, extras, by) in [
        ("teleporter", [0.0, 1.0, 4.0], [0.5, 1.0, 0.5], json!({"to": "top"}), "teleport"),
        ("jump_pad", [0.0, 0.1, 4.0], [0.5, 0.1, 0.5], json!({"apex": {"name": "peak", "type": "Object"}}), "launch"),
        ("lift", [4.0, 0.0, 4.0], [1.0, 0.1, 1.0], json!({"rise": 5.9}), "ride"),
        ("lift", [4.0, 0.1, 4.0], [1.0, 0.0, 1.0], json!({"rise": "5.9"}), "ride"),
        ("ladder", [4.95, 3.0, 4.0], [0.05, 3.0, 0.4], json!({}), "climb"),
    ] {
        let objects =
            ledge().into_iter().chain([apex.clone(), block(&format!("ng_{role}_way"), at, half_size, extras)]);
        let mut level = Scene::with(objects).level();
        assert_eq!(entities(level.graph()), [format!("{} way for human", role.replace('_', " "))]);
        let route = level.ask(json!({"op": "route", "from": "west", "to": "top"}));
        assert!(route["moves"].as_array().is_some_and(|moves| moves.contains(&json!(by))), "{role}: {route}");
    }
}

#[test]
fn buttons_open_doors_and_switches_by_their_objects_names() {
    let marker = |name: &str, extras| json!({"name": name, "mesh": CUBE, "translation": [-2, 1, 0], "extras": extras});
    let mut level = Scene::with([
        marker("ng_button_hatch", json!({"opens": "hatch, ng_teleporter_way"})),
        marker("ng_button_eye", json!({"opens": "hatch", "shoot": 1})),
        marker("ng_key_red", json!({})),
        marker("ng_item_gun", json!({})),
        marker("ng_start", json!({})),
        marker("ng_exit_out", json!({})),
        block("ng_trigger_plate", [-5.0, 1.0, 0.0], [1.0; 3], json!({"opens": "way"})),
        block("ng_teleporter_way", [-5.0, 1.0, 5.0], [1.0; 3], json!({"to": "east", "open": 0})),
        wall("ng_door_hatch", json!({})),
    ])
    .level();
    assert_eq!(openings(level.graph()), "eye>hatch hatch>hatch hatch>way plate>way");
    let expected = [
        "teleporter way for human, way shut",
        "button hatch for human",
        "target eye for human",
        "key red for human, gives red",
        "item gun for human",
        "exit out for human",
        "trigger plate for human",
    ];
    assert_eq!(entities(level.graph()), expected);
    assert!(crosses(&mut level), "a marker's mesh has no collision");
}

#[test]
fn a_destination_that_is_missing_is_named() {
    let check =
        |extras| Scene::with([block("ng_teleporter", [0.0, 1.0, 5.0], [1.0; 3], extras)]).project().check("map.gltf");
    let misspelt = check(json!({"to": "eats"}));
    let line = misspelt.diagnostics[0].line.unwrap();
    assert_findings(&misspelt, &[("broken-entity", line)]);
    assert_has(misspelt.diagnostics[0].help.as_ref().unwrap(), "`east`");
    assert_has(&check(json!({})).diagnostics[0].message, "it needs the custom property `to`");
}
