//! The stream of JSON requests.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Level, Project, assert_has, assert_json};

#[test]
fn a_bad_request_gets_an_error_and_the_stream_goes_on() {
    let cases: [(&[u8], &str); 12] = [
        (b"{", "syntax"),
        (b"\xff\xfe", "syntax"),
        (b"7", "bad-request"),
        (br#"{"op": "dance"}"#, "bad-request"),
        (br#"{"op": "route", "from": 0, "to": 1, "smoth": false}"#, "bad-request"),
        (br#"{"op": "route", "from": 0, "to": [1, 2]}"#, "bad-request"),
        (br#"{"op": "route", "from": 0, "to": [1, 2, 1e30]}"#, "bad-value"),
        (br#"{"op": "route", "from": 0, "to": 4000}"#, "unknown-node"),
        (br#"{"op": "route", "from": 0, "to": 1, "hull": "ogre"}"#, "unknown-hull"),
        (br#"{"op": "probe", "from": 0, "to": 1, "move": "teleport"}"#, "bad-value"),
        (br#"{"op": "set", "gate": "shutter"}"#, "bad-value"),
        (br#"{"op": "set", "gate": "window", "open": true}"#, "unknown-gate"),
    ];
    let mut input: Vec<u8> = cases.iter().flat_map(|(line, _)| [line, &b"\r\n\n"[..]].concat()).collect();
    input.extend(br#"{"op": "reachable", "from": "spawn", "to": "vent"}"#);
    let run = Project::samples().feed("query maps/depot.ron", input);
    let answers: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = cases.iter().map(|(_, code)| json!({"error": {"code": code}})).chain([json!({"reachable": true})]);
    assert_json(&answers.into(), expected.collect());
}

#[test]
fn describe_lists_the_names_that_requests_may_use() {
    let map = r#"Map(units: Metres, up: Y, hulls: [Hull(name: "dog", width: 0.5, height: 0.75)],
        geometry: [Box(min: (-9, -1, -9), max: (9, 0, 9))],
        movables: [Movable(name: "door", shapes: [Box(min: (5, 0, 5), max: (6, 2, 6))])],
        nodes: [Ground(name: "kennel", at: (1, 0, 2)), Ground(at: (3, 0, 2))])"#;
    let answer = Project::with(&[("map.ron", map)]).level("map.ron").ask(json!({"op": "describe"}));
    let nodes =
        json!([{"id": 0, "node": "kennel", "at": [1.0, 0.0, 2.0]}, {"id": 1, "node": null, "at": [3.0, 0.0, 2.0]}]);
    let hulls = json!([{"name": "dog", "width": 0.5, "height": 0.75}]);
    assert_eq!(
        answer,
        json!({"units": "metres", "up": "y", "hulls": hulls, "gates": ["door"], "nodes": nodes, "entities": []})
    );
}

#[test]
fn each_answer_comes_before_the_next_request_is_sent() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nodegraph"));
    let mut child =
        command.args(["query", "graphs/depot.graph"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    writeln!(requests, r#"{{"op": "set", "gate": "shutter", "open": false}}"#).unwrap();
    assert_eq!(answers.next().unwrap().unwrap(), r#"{"ok":true}"#);
    writeln!(requests, r#"{{"op": "reachable", "from": "spawn", "to": "vent"}}"#).unwrap();
    assert_eq!(answers.next().unwrap().unwrap(), r#"{"reachable":false}"#);
    drop(requests);
    assert!(child.wait().unwrap().success());
}

#[test]
fn nearest_passes_over_nodes_that_cannot_be_reached() {
    let mut level = Level::new(
        r#"Map(geometry: [FLOOR, Box(min: (20, -99, 0), max: (28, 99, 40))],
        nodes: [Ground(name: "behind", at: (50, 0, 0)), Ground(name: "open", at: (-200, 0, 30))])"#,
    );
    level.expect(json!({"op": "nearest", "from": [0, 0, 0]}), json!({"id": 1, "node": "open", "at": [-200, 0, 0]}));
    level.expect(json!({"op": "nearest", "from": [3000, 0, 0]}), json!({"id": null, "node": null, "at": null}));
}

#[test]
fn a_field_about_a_traveller_is_heeded_or_refused() {
    let mut depot = Project::samples().level("maps/depot.ron");
    let mut ask = |request: serde_json::Value| depot.0.answer(request.to_string());
    ask(json!({"op": "add_follower", "id": "a", "at": "vent"}));
    assert_has(&ask(json!({"op": "steer", "id": "a", "to": "vault", "hull": "rat"})), "`set_traveller` changes");
    assert_has(&ask(json!({"op": "step", "seconds": 1, "phase": "night"})), "bad-request");
    for (fields, overlaps) in
        [(json!({"hull": "forklift"}), true), (json!({}), true), (json!({"hull": "human"}), false)]
    {
        let mut request = json!({"op": "set_body", "id": "b", "at": "spawn"});
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        assert_eq!(ask(request), r#"{"ok":true}"#);
        assert_eq!(ask(json!({"op": "bodies_at", "at": [-960, -520, 0]})).contains(r#""b""#), overlaps, "{fields}");
    }
}

#[test]
fn a_state_from_a_later_version_is_refused_as_that() {
    let mut depot = Project::samples().level("maps/depot.ron");
    assert_has(&depot.0.answer(r#"{"op": "restore", "state": {"version": 99, "new": 1}}"#), "is version 99");
}
