//! The warnings about items, keys, starts and exits that cannot be reached.

use nodegraph::{Code, Compiler, Diagnostic};

use crate::buttons::{button, corridor};
use crate::support::{Project, assert_findings, assert_has};

const START: &str = r#"Start(name: "s", at: (0, 0, 0)), "#;

/// A wall across the corridor, between `n1` and `n2`.
fn walled(map: &str) -> String {
    map.replace("geometry: [", r#"geometry: [Box(name: "wall", min: (296, -64, 0), max: (304, 64, 200)), "#)
}

fn items(x: usize, count: usize) -> String {
    String::from_iter((0..count).map(|index| format!("Item(at: ({}, 0, 8)), ", x + index)))
}

fn warnings(map: &str) -> Vec<Diagnostic> {
    let report = Project::with(&[("map.ron", map)]).check("map.ron");
    assert!(report.graph.is_some(), "{:#?}", report.diagnostics);
    report.diagnostics.into_iter().filter(|found| found.code == Code::Unreachable).collect()
}

#[track_caller]
fn assert_warned(map: &str, expected: &[&str]) {
    let found = warnings(map);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    expected
        .iter()
        .for_each(|part| assert!(found.iter().any(|found| found.message.contains(part)), "{part}: {found:#?}"));
}

#[test]
fn one_cause_gives_one_warning_with_its_nearest_miss() {
    let map =
        walled(&corridor(3, &[], &format!("{START}{}\n{}Exit(at: (450, 0, 0))", items(100, 1), items(400, 20)), ""));
    let [found] = &warnings(&map)[..] else { panic!() };
    assert_has(
        &found.message,
        "the item `item2`, the item `item3`, the item `item4` and 18 more cannot be reached from a start by player",
    );
    assert_has(&found.message, "; the nearest miss is the walk from n1 to n2: ");
    assert_eq!((found.line, &found.hulls[..]), (Some(5), &["player".to_owned()][..]));
}

#[test]
fn buttons_and_keys_count_only_if_they_can_be_reached() {
    let with = |entities: &str| corridor(4, &[0, 1, 2], &format!("{START}{}{entities}", items(600, 1)), "");
    assert_warned(&with(""), &[]);
    assert_warned(&with(&(button("b", 0, r#""d0""#) + r#"Key(name: "key2", at: (400, 0, 8))"#)), &[]);
    assert_warned(
        &with(&button("b", 400, r#""d1""#)),
        &["the button `b` at (400, 64, 48), which opens `d1`, cannot be reached"],
    );
    assert_warned(
        &with(r#"Key(name: "key2", at: (600, 0, 8))"#),
        &["the item `item1` and the key `key2` cannot be reached"],
    );
}

#[test]
fn a_button_in_a_pit_does_not_lead_to_the_exit() {
    let map = r#"Map(geometry: [FLOOR, Box(min: (0, -64, 0), max: (600, 64, 100))],
        hulls: [Hull(name: "player", width: 32, height: 72, moves: [Walk, Drop], drop: 200)],
        nodes: [Ground(at: (100, 0, 100)), Ground(at: (500, 0, 100)), Ground(at: (-100, 0, 0))],
        movables: [Movable(name: "door", shapes: [Box(min: (300, -64, 100), max: (308, 64, 300))], open: false)],
        entities: [Start(at: (100, 0, 100)), Exit(at: (500, 0, 100)), Button(at: (-200, 0, 40), opens: ["door"])])"#;
    assert_warned(map, &["there is no order of the buttons and keys that leads to it"]);
    assert_warned(&map.replace("(-200, 0, 40)", "(200, 0, 140)"), &[]);
}

#[test]
fn a_start_must_lead_to_the_level_but_nothing_need_lead_to_it() {
    let with = |entities: &str| walled(&corridor(6, &[], &format!("{entities}{}", items(800, 2)), ""));
    let main = "Start(at: (600, 0, 0)), ";
    assert_warned(
        &with(&format!("{START}{main}")),
        &["the start `s` is cut off from the rest of the level for player; the nearest miss is the walk from n1 to n2"],
    );
    assert_warned(&with(&format!(r#"{main}Start(name: "s", at: (310, 0, 20)),"#)), &[]);
    assert_warned(
        &with(&format!(r#"{main}Start(name: "s", at: (0, 900, 0)),"#)),
        &["the start `s` cannot be used by player: "],
    );
    let alone = with(START).replace(r#"Ground(name: "n0", at: (0, 0, 0)), Ground(name: "n1", at: (200, 0, 0)), "#, "");
    assert_warned(&alone, &["no node can be reached from it; the nearest miss is the walk from (0, 0, 0) to n2"]);
    assert_warned(
        &with(START).replace("Ground(", "Air(").replace(", 0, 0)), Air", ", 0, 40)), Air"),
        &["can use none of the map's nodes"],
    );
    let balcony = r#"Map(geometry: [FLOOR, Box(min: (0, -64, 0), max: (200, 64, 100))],
        hulls: [Hull(name: "player", width: 32, height: 72, moves: [Walk, Drop], drop: 200)],
        nodes: [Ground(at: (100, 0, 100)), Ground(at: (-100, 0, 0)), Ground(at: (-300, 0, 0))],
        entities: [Start(at: (100, 0, 100)), Start(at: (-200, 0, 0))])"#;
    assert_warned(balcony, &[]);
}

#[test]
fn items_with_no_node_or_no_floor_share_a_warning_for_each() {
    let entities = format!("{START}{}Item(at: (0, 0, 500)), Item(at: (50, 0, 500))", items(340, 3));
    let map = walled(&corridor(2, &[], &entities, ""));
    assert_warned(
        &map,
        &[
            "no node leads to `item1`; the nearest miss is the walk from n1 to (340, 0, 0)",
            "nowhere that touches `item4`",
        ],
    );
}

#[test]
fn many_causes_give_a_few_warnings() {
    let walls = String::from_iter(
        (0..30).map(|n| format!("Box(min: ({}, -64, 0), max: ({}, 64, 200)), ", 200 * n + 96, 200 * n + 104)),
    );
    let map = corridor(31, &[], &(String::from_iter((1..31).map(|n| items(200 * n, 1))) + START), "");
    let found = warnings(&map.replace("geometry: [", &format!("geometry: [{walls}")));
    assert_eq!(found.len(), 8);
    assert!(found.iter().any(|found| found.message.contains("and 20 more are cut off for player, in several places")));
}

#[test]
fn only_the_hulls_that_an_entity_is_for_are_judged() {
    let map = walled(&corridor(3, &[], &format!("{START}{}", items(400, 1)), ""));
    assert_warned(&map.replace("(400, 0, 8)", r#"(400, 0, 8), hulls: ["rat"]"#), &[]);
    assert_warned(&map.replace(r#""player""#, r#""dog""#), &["by dog and rat"]);
    assert_warned(&map.replace(START, ""), &[]);
}

#[test]
fn an_intended_entry_silences_the_group_of_its_entity() {
    let entities = format!("{START}{}Item(at: (0, 0, 500)), Item(at: (50, 0, 500))", items(400, 2));
    let with = |at: &str| {
        walled(&corridor(
            3,
            &[],
            &entities,
            &format!(r#"intended: [Intended(code: "island"), Intended(code: "unreachable", {at})],"#),
        ))
    };
    assert_warned(&with(""), &[]);
    for at in [r#"at: "item2""#, r#"at: "n2""#, "at: (420, 0, 0)"] {
        assert_warned(&with(at), &["the item `item3` and the item `item4`"]);
    }
    assert_warned(&with(r#"at: "item3""#), &["`item1`", "the item `item4` cannot"]);
    assert_warned(&with(r#"at: "item1", hulls: ["rat"]"#), &["`item1`", "`item3`"]);
    assert_findings(&Project::with(&[("map.ron", &with(r#"at: "item9""#))]).check("map.ron"), &[("unknown-entity", 3)]);
    for (at, unused) in [(r#"at: "s""#, true), (r#"at: "item1""#, false)] {
        let project = Project::with(&[("map.ron", &with(at))]);
        let report = Compiler::new(project.path("map.ron")).notes(true).check();
        assert_eq!(report.diagnostics.iter().any(|found| found.code == Code::UnusedIntent), unused);
    }
}

#[test]
fn an_item_on_the_arc_of_a_jump_pad_is_reached() {
    let map = r#"Map(geometry: [FLOOR], hulls: [Hull(name: "player", width: 32, height: 72)],
        nodes: [Ground(at: (-200, 0, 0)), Ground(at: (300, 100, 0))], entities: [Start(at: (-200, 0, 0)),
        JumpPad(min: (-32, -32, 0), max: (32, 32, 8), apex: (300, 0, 500)), Item(at: (300, 0, 510))])"#;
    assert_warned(map, &[]);
    assert_warned(&map.replace("(300, 0, 510)", "(300, 200, 510)"), &["nowhere that touches it"]);
}
