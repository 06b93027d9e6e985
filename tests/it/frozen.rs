//! Each released format version keeps a map, its graph file and a saved world under `tests/frozen`. None is ever edited.

use std::path::PathBuf;

use nodegraph::query::Session;
use nodegraph::{Code, Compiler, Footprint, GateKind, Graph, Move, NodeKind, Severity, Units, Up, World};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::{Level, assert_json};

/// From the first version to that of today's graph files.
fn folders() -> impl Iterator<Item = PathBuf> {
    let today = Graph::load("graphs/depot.graph").unwrap().to_bytes();
    (1..=u32::from_le_bytes(today[8..12].try_into().unwrap())).map(|version| format!("tests/frozen/v{version}").into())
}

/// One of the requests restores a saved world, and those after it show its state.
fn replay(folder: &std::path::Path, graph: Graph, is_corrected: impl Fn(&Value, &Value) -> bool) {
    let mut level = Level(Session::new(World::new(graph)));
    let transcript = std::fs::read_to_string(folder.join("transcript.jsonl")).unwrap();
    for line in transcript.lines() {
        let mut turn: Value = serde_json::from_str(line).unwrap();
        let (now, then) = (level.ask(turn["ask"].take()), turn["answer"].take());
        if !is_corrected(&then, &now) {
            assert_json(&now, then);
        }
    }
    assert!(transcript.contains("restore") && transcript.matches("arrived").count() > 5);
}

#[test]
fn every_frozen_graph_loads_and_answers_as_it_did() {
    for folder in folders() {
        let graph = Graph::load(folder.join("level.graph")).unwrap();
        assert!(graph.warnings().iter().any(|found| found.code == Code::NodeInSolid));
        replay(&folder, graph, |_, _| false);
    }
}

#[test]
fn a_frozen_graph_can_be_given_a_floor_map() {
    for folder in folders() {
        let graph = Graph::load(folder.join("level.graph")).unwrap();
        assert!(graph.hull_ids().map(|hull| graph.survey_floor(hull)).sum::<usize>() > 0);
        replay(&folder, graph, |_, _| false);
    }
}

#[test]
fn every_frozen_map_compiles_and_answers_as_it_did() {
    // The first release missed jumps that need a walk to their take-off, and so swam one canal that it can jump.
    let jumps_the_canal = |then: &Value, now: &Value| {
        let is_that_route = then["legs"][1]["move"] == "swim" && then["legs"][3]["node"] == 10;
        if is_that_route {
            assert_json(now, json!({"status": "arrived", "moves": ["walk", "jump", "walk"]}));
            assert_eq!(now["legs"].as_array().unwrap().last().unwrap()["node"], 10);
            assert!(now["cost"].as_f64() < then["cost"].as_f64());
        }
        is_that_route
    };
    for folder in folders() {
        replay(&folder, Compiler::new(folder.join("level.ron")).check().graph.unwrap(), jumps_the_canal);
    }
}

/// A graph file holds a variant as its number, and one frozen file cannot hold them all.
#[test]
fn the_variants_that_graph_files_hold_keep_their_numbers() {
    fn variants<T: DeserializeOwned + std::fmt::Debug>() -> String {
        let all = (0..128).map_while(|number| postcard::from_bytes::<T>(&[number]).ok());
        String::from_iter(all.map(|variant| format!("{variant:?} ")))
    }
    let today = [
        variants::<Units>(),
        variants::<Up>(),
        variants::<Footprint>(),
        variants::<Move>(),
        variants::<NodeKind>(),
        variants::<GateKind>(),
        variants::<Severity>(),
        variants::<Code>(),
    ];
    for folder in folders() {
        let frozen = std::fs::read_to_string(folder.join("variants.txt")).unwrap();
        let is_kept = |(today, then): (&String, &str)| today.starts_with(&format!("{then} "));
        assert!(frozen.lines().count() > 7 && today.iter().zip(frozen.lines()).all(is_kept), "{today:#?}");
    }
}
