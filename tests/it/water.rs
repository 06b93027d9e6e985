//! Swimming, wading and shores.

use serde_json::json;

use crate::support::{Level, Project, assert_findings, assert_has};

/// A pool 400 wide between two banks, with its surface this far below them.
fn pool(below: f32, more: &str) -> String {
    format!(
        r#"Map(
        hulls: [
            Hull(name: "swimmer", width: 26, height: 72, moves: [Walk, Swim], wade: 30),
            Hull(name: "fish", width: 16, height: 8, moves: [Swim], centred: true),
        ],
        geometry: [
            Box(min: (-900, -300, -300), max: (-200, 300, 0)), Box(min: (200, -300, -300), max: (900, 300, 0)),
            Box(min: (-200, -300, -316), max: (200, 300, -300)),
            Water(min: (-200, -300, -300), max: (200, 300, -{below})),
            {more}
        ],
        nodes: [
            Ground(name: "west", at: (-400, 0, 0)), Ground(name: "east", at: (400, 0, 0)),
            Swim(name: "shallow", at: (-60, 0, -60)), Swim(name: "deep", at: (100, 0, -200)),
        ],
    )"#
    )
}

#[test]
fn a_swimmer_goes_in_at_one_bank_and_out_at_the_other_for_twice_the_length() {
    let mut level = Level::new(&pool(12.0, ""));
    let route = level.ask(json!({"op": "route", "from": "west", "to": "east"}));
    assert_eq!(route["moves"], json!(["swim"]));
    assert!((route["cost"].as_f64().unwrap() - 2.0 * route["length"].as_f64().unwrap()).abs() < 0.01);
    level.route(json!({"from": "west", "to": "east", "moves": ["walk"]}), json!({"status": "unreachable"}));
    level.route(json!({"from": [0, 100, -100], "to": [-700, 0, 0]}), json!({"status": "arrived"}));
}

#[test]
fn a_bank_more_than_a_step_above_the_water_is_no_shore() {
    assert!(Level::new(&pool(18.0, "")).links("swimmer").contains(&"shallow swim west".to_owned()));
    let mut level = Level::new(&pool(19.0, ""));
    assert_eq!(level.links("swimmer"), ["shallow swim deep", "deep swim shallow"]);
    let probe = level.ask(json!({"op": "probe", "move": "swim", "from": "shallow", "to": "west"}));
    assert_has(probe["message"].as_str().unwrap(), "no shore");
}

#[test]
fn a_beach_is_a_shore_however_low_the_water_and_a_fence_on_it_is_not() {
    let beach = "Convex(points: [(-200, -99, 0), (-200, 99, 0), (-200, -99, -300), (-200, 99, -300), (130, -99, -300), (130, 99, -300)]),";
    let links = Level::new(&pool(50.0, beach)).links("swimmer");
    assert!(
        links.contains(&"west swim shallow".to_owned()) && links.contains(&"shallow swim west".to_owned()),
        "{links:?}"
    );
    let fenced = format!("{beach} Box(min: (-240, -300, 0), max: (-236, 300, 99)),");
    assert!(Level::new(&pool(50.0, &fenced)).links("swimmer").iter().all(|link| !link.contains("west")));
}

#[test]
fn a_fish_keeps_to_the_water_and_crosses_the_seam_of_two_volumes() {
    let tanks = |gap: u8| {
        Level::new(&format!(
            r#"Map(hulls: [Hull(name: "fish", width: 16, height: 8, moves: [Swim], centred: true)],
            geometry: [Water(min: (-300, -99, -99), max: (0, 99, 0)), Water(min: ({gap}, -99, -99), max: (300, 99, 0))],
            nodes: [Swim(name: "a", at: (-200, 0, -50)), Swim(name: "b", at: (200, 0, -20))])"#
        ))
    };
    assert_eq!(tanks(0).links("fish"), ["a swim b", "b swim a"]);
    let mut apart = tanks(1);
    assert_eq!(apart.links("fish"), [""; 0]);
    // A swimmer is still in the water 1/128 past its side.
    apart.probe(
        json!({"move": "swim", "from": "a", "to": "b"}),
        json!({"reason": "out_of_reach", "at": [0.0078, 0, -35]}),
    );
    apart.route(json!({"from": [-100, 110, -10], "to": "a"}), json!({"status": "bad_start"}));
    apart.route(json!({"from": [-100, 0, -10], "to": [-250, 50, -80]}), json!({"moves": ["swim"]}));
}

#[test]
fn water_stops_only_those_who_wade_and_only_past_their_depth() {
    let flooded = |depth: f32| {
        Level::new(&format!(
            r#"Map(hulls: [Hull(name: "diver", width: 26, height: 72), Hull(name: "wader", width: 26, height: 72, wade: 30)],
            geometry: [FLOOR, Water(min: (-50, -4000, 0), max: (50, 4000, {depth}))],
            nodes: [Ground(name: "a", at: (-200, 0, 0)), Ground(name: "b", at: (200, 0, 0))])"#
        ))
    };
    assert_eq!(flooded(30.0).links("wader").len(), 2);
    let mut deep = flooded(30.5);
    assert_eq!((deep.links("wader").len(), deep.links("diver").len()), (0, 2));
    // A wader meets the water 1/256 before its side.
    deep.probe(json!({"from": "a", "to": "b", "hull": "wader"}), json!({"reason": "blocked", "at": [-50.004, 0, 0]}));
    deep.expect(json!({"op": "settle", "at": [0, 0, 0], "hull": "wader"}), json!({"at": null}));
}

#[test]
fn a_sheet_of_water_in_a_mesh_has_water_under_it() {
    let sheet = "v -200 0 -200\nv 200 0 -200\nv 200 0 200\nv -200 0 200\nf 1 2 3 4\n";
    let map = r#"Map(hulls: [Hull(name: "fish", width: 16, height: 8, moves: [Swim])],
        geometry: [Mesh(path: "sheet.obj", material: Water)],
        nodes: [Swim(name: "a", at: (-150, 100, -50)), Swim(name: "b", at: (150, -100, -90)), Swim(name: "c", at: (150, 100, -9)),
            Swim(name: "dry", at: (0, 0, 5))])"#;
    let project = Project::with(&[("map.ron", map), ("sheet.obj", sheet)]);
    assert_findings(&project.check("map.ron"), &[("node-no-floor", 4)]);
    assert_eq!(project.level("map.ron").links("fish").len(), 6);
}
