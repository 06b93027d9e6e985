//! The entity definitions in `tools/editors` say what the importers do.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::entities::dump;
use super::text::{entity, map, project, wall};
use crate::support::findings;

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
    let run = project.run("dump a.map --format json");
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
fn the_importer_knows_the_standalone_games_and_classes() {
    let mut classes = classes(STANDALONE_FGD);
    for (game, _) in &classes.remove("worldspawn").unwrap()["nodegraph_game"] {
        assert!(project(&map(game, "", "")).check("a.map").graph.is_some(), "{game}");
    }
    // A class that the importer did not know would be a locked gate, as this one is.
    let gates =
        |class: &str| dump("quake", &entity(class, "targetname=a;spawnflags=1", &wall("brick")))["gates"].clone();
    for class in classes.keys() {
        assert_ne!(gates(class), gates("func_unknown"), "{class}");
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
