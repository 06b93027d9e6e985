//! The entity definitions in `tools/editors` say what the importers do.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::entities::dump;
use super::text::{entity, level, map, project, wall};
use super::{contents, hull_sizes};
use crate::game_entities::quake::listed;
use crate::game_entities::{entities, openings};
use crate::support::{assert_json, findings};

const FGD: &str = include_str!("../../../tools/editors/nodegraph.fgd");
const STANDALONE_FGD: &str = include_str!("../../../tools/editors/standalone.fgd");
const RADIANT_DEF: &str = include_str!("../../../tools/editors/nodegraph.def");

/// Each key, with the value and the label of each of its choices or flags.
type Keys = BTreeMap<&'static str, Vec<(&'static str, &'static str)>>;

/// The classes that a mapper can place, with the keys of their bases.
fn classes(fgd: &'static str) -> BTreeMap<&'static str, Keys> {
    let mut classes: BTreeMap<&str, Keys> = BTreeMap::new();
    for definition in fgd.split("\n@").skip(1).filter(|definition| !definition.starts_with("include")) {
        let (heading, body) = definition.split_once('\n').unwrap();
        let bases = heading.split_once("base(").map_or("", |(_, rest)| rest.split(')').next().unwrap());
        let mut keys: Keys = bases.split_terminator(", ").flat_map(|base| classes[base].clone()).collect();
        let mut key = "";
        for line in body.lines() {
            if let Some(choice) = line.strip_prefix("\t\t") {
                let mut fields = choice.split(" : ").map(|field| field.trim_matches('"'));
                keys.get_mut(key).unwrap().push((fields.next().unwrap(), fields.next().unwrap()));
            } else if let Some((name, _)) = line.trim().split_once('(') {
                key = name;
                keys.insert(key, Vec::new());
            }
        }
        classes.insert(heading.split_once("= ").unwrap().1.split(' ').next().unwrap(), keys);
    }
    classes.retain(|name, _| !name.starts_with("Nodegraph"));
    classes
}

/// All that the compiler makes of a map with that entity.
fn outcome(class: &str, keys: &str) -> String {
    let third = entity("info_node", "nodeid=3;origin=-200 300 8", "");
    let project = project(&map("quake", "", &(third + &entity(class, keys, ""))));
    let run = project.run_expecting(if keys.contains("no-such-code") { 2 } else { 0 }, "dump a.map --format json");
    format!("{} {:?}", run.stdout, findings(&project.check("a.map")))
}

/// Two values that mean different things.
fn samples(key: &str) -> [&'static str; 2] {
    match key {
        "angles" => ["0 0 0", "0 90 0"],
        "mins" => ["-8 -8 -8", "-8 -8 150"],
        "maxs" => ["8 8 8", "8 8 -20"],
        "nodegraph_intended" => ["", "no-such-code"],
        "startnode" => ["1", "3"],
        "endnode" => ["2", "3"],
        _ => ["77", "88"],
    }
}

#[test]
fn every_key_and_choice_of_a_point_entity_changes_the_graph() {
    let classes = classes(FGD);
    assert_eq!(classes.len(), 9);
    for (class, keys) in classes {
        let common = match class {
            "info_node_link" => "origin=0 0 0;startnode=1;endnode=2;allowuse=guard;spawnflags=1",
            "info_node_link_controller" => "origin=0 0 0;allowuse=guard;mins=-8 -8 -99;maxs=8 8 199",
            _ => "origin=0 900 40",
        };
        for (key, choices) in keys.into_iter().filter(|(key, _)| *key != "hinttype") {
            let mut values: Vec<&str> = choices.iter().map(|&(value, _)| value).collect();
            match key {
                "spawnflags" => values.push("0"),
                _ if values.is_empty() => values.extend(samples(key)),
                _ => {}
            }
            let outcomes = values.iter().map(|value| outcome(class, &format!("{common};{key}={value}")));
            assert_eq!(BTreeSet::from_iter(outcomes).len(), values.len(), "{class} {key}");
        }
    }
}

#[test]
fn the_hint_types_are_those_that_the_importer_names() {
    let hint = |number: u32| entity("info_hint", &format!("origin={number} 900 0;hinttype={number}"), "");
    let graph = dump("quake", &(1..1000).map(hint).collect::<String>());
    let kind = |node: &Value| node["hint"]["kind"].as_str().unwrap().to_owned();
    let kinds =
        (1..).map(|number: u32| number.to_string()).zip(graph["nodes"].as_array().unwrap()[2..].iter().map(kind));
    let named: Vec<(String, String)> = kinds.filter(|(number, kind)| number != kind).collect();
    let named: Vec<(&str, &str)> = named.iter().map(|(number, kind)| (number.as_str(), kind.as_str())).collect();
    assert_eq!(named, classes(FGD)["info_hint"]["hinttype"][1..]);
}

#[test]
fn each_standalone_game_has_its_hulls() {
    let hulls = |&(game, _): &(&str, &str)| format!("{game}: {}", hull_sizes(&level(game, "", "")));
    assert_eq!(
        Vec::from_iter(classes(STANDALONE_FGD)["worldspawn"]["nodegraph_game"].iter().map(hulls)),
        [
            "quake: player 32x56, monster 32x56, large 64x88",
            "half_life: human 32x72, small 24x24, large 64x64, fly 64x64, player 32x72",
            "quake2: player 32x56, monster 32x56, large 64x88",
            "quake3: player 30x56",
        ]
    );
}

/// One of each standalone class that is not only geometry.
const STANDALONE_LEVEL: &str = "func_lift targetname=lift;height=20 | func_ladder targetname=ladder
    | trigger_teleport targetname=way;target=far | info_teleport_destination targetname=far
    | trigger_push targetname=pad;target=peak | target_position targetname=peak;origin=0 0 300
    | func_button targetname=a;target=both | trigger_multiple targetname=b;target=both
    | trigger_counter targetname=both;target=way | item_key1 targetname=k1 | item_key2 targetname=k2
    | item_pickup targetname=gun | info_player_start | trigger_changelevel targetname=out";

#[test]
fn the_standalone_entities_are_read() {
    let text = format!("// Game: Nodegraph\n{}", map("quake", "", &listed(STANDALONE_LEVEL)));
    let level = project(&text).level("a.map");
    let expected = [
        "lift lift for player, lift_bottom shut",
        "ladder ladder for player",
        "teleporter way for all, way shut",
        "jump pad pad for all",
        "button a for player",
        "trigger b for player",
        "key k1 for player, gives silver_key",
        "key k2 for player, gives gold_key",
        "item gun for player",
        "exit out for player",
    ];
    assert_eq!(
        (entities(level.graph()), openings(level.graph())),
        (expected.map(String::from).into(), "a+b>way".into())
    );
}

#[test]
fn each_standalone_class_has_its_role() {
    let gate = |name: &str, kind: &str, open: bool| json!({"name": name, "kind": kind, "open": open});
    let is_geometry = |class: &&&str| **class != "worldspawn" && !STANDALONE_LEVEL.contains(**class);
    for &class in classes(STANDALONE_FGD).keys().filter(is_geometry) {
        let entity = entity(class, "targetname=a;spawnflags=1", &wall("brick"));
        let gates = dump("quake", &entity)["gates"].take();
        let role = if gates == json!([]) { contents("quake", "", &entity, "").into() } else { gates };
        // A class that the importer did not know would be a movable that starts shut, whatever its flags.
        let expected = match class {
            "func_clip" => json!("clip"),
            "func_detail" => json!("solid"),
            "func_illusionary" => json!("passable"),
            "func_water" => json!("water"),
            "func_door" => json!([gate("a", "movable", true)]),
            "func_plat" => json!([gate("a", "platform", true), gate("a_bottom", "platform", false)]),
            _ => panic!("this test has no role for {class}"),
        };
        assert_json(&json!({class: role}), json!({class: expected}));
    }
}

#[test]
fn radiant_is_told_the_same() {
    let entries: Vec<&str> = RADIANT_DEF.split("/*QUAKED ").skip(1).collect();
    let classes = classes(FGD);
    assert_eq!(entries.len(), classes.len());
    for entry in entries {
        let (heading, body) = entry.split_once('\n').unwrap();
        let class = heading.split(' ').next().unwrap();
        let flags = heading.rsplit(')').next().unwrap().split_whitespace().enumerate();
        let flags: Vec<String> =
            flags.filter(|&(_, name)| name != "-").map(|(bit, _)| (1 << bit).to_string()).collect();
        let mut keys = classes[class].clone();
        assert_eq!(flags, Vec::from_iter(keys.remove("spawnflags").iter().flatten().map(|&(bit, _)| bit)), "{class}");

        let told = body.lines().filter_map(|line| line.split_once(" : ")).flat_map(|(keys, _)| keys.split(", "));
        let told = told.filter(|key| key.starts_with(char::is_lowercase));
        let told = BTreeSet::from_iter(told.map(|key| if key == "angle" { "angles" } else { key }));
        assert_eq!(told, keys.into_keys().collect(), "{class}");
    }
}
