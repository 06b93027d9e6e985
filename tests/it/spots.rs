//! The places from which a hull can use an entity.

use nodegraph::{Router, Traveller};

use crate::support::Level;

/// The places for the entity `e`, in a level with a wall from x = 0 to x = 8.
fn places(solids: &str, rest: &str, entity: &str) -> Vec<[f32; 3]> {
    let level = Level::new(&format!(
        r#"Map(geometry: [FLOOR, Box(min: (0, -4000, 0), max: (8, 4000, 400)), {solids}], {rest}
        hulls: [Hull(name: "player", width: 32, height: 72, moves: [Walk, Jump], jump_up: 40), Hull(name: "rat", width: 8, height: 8)],
        nodes: [Ground(at: (-500, 0, 0)), Ground(at: (500, 0, 0))], entities: [{entity}])"#
    ));
    let entity = level.graph().entity_named("e").unwrap();
    Router::new().places_to_use(level.0.world(), &Traveller::default(), entity).unwrap()
}

#[test]
fn a_button_is_pressed_from_its_own_side_of_a_wall() {
    let block = "Box(min: (-8, -4, 44), max: (0, 4, 52))";
    let movable = format!(r#"movables: [Movable(name: "e", shapes: [{block}], open: false)],"#);
    for (solids, rest, x, nearest) in [
        ("", "", 0, -16.25),
        ("", "", 2, -20.0),
        ("", "", -1, -17.25),
        (block, "", -4, -37.0),
        ("", &movable, -4, -37.0),
    ] {
        let found = places(solids, rest, &format!(r#"Button(name: "e", at: ({x}, 0, 48))"#));
        assert!(found.iter().all(|at| at[0] < -16.0 && at[2] == 0.0), "{x}: {found:?}");
        assert!(found[0][0] >= nearest - 12.0 && found[0][1].abs() < 24.0, "{x}: {found:?}");
    }
    let found = places("", "", r#"Button(name: "e", at: (8, 0, 48))"#);
    assert!(!found.is_empty() && found.iter().all(|at| at[0] > 24.0), "{found:?}");
}

#[test]
fn a_thing_must_be_in_reach_and_for_the_hull() {
    let cage =
        r#"movables: [Movable(name: "cage", shapes: [Box(min: (-108, -8, 0), max: (-92, 8, 60))], open: false)],"#;
    for (solids, rest, entity, is_usable) in [
        ("", "", r#"Item(name: "e", at: (-100, 0, 0))"#, true),
        ("", "", r#"Item(name: "e", at: (-100, 0, 0), hulls: ["rat"])"#, false),
        // The hull is 72 tall, jumps 40 and touches within 16.
        ("", "", r#"Item(name: "e", at: (-100, 0, 127))"#, true),
        ("", "", r#"Item(name: "e", at: (-100, 0, 129))"#, false),
        ("Box(min: (-300, -200, 80), max: (0, 200, 84))", "", r#"Item(name: "e", at: (-100, 0, 70))"#, true),
        ("Box(min: (-300, -200, 0), max: (0, 200, 300))", "", r#"Item(name: "e", at: (-100, 0, 20))"#, false),
        ("", cage, r#"Key(name: "e", at: (-100, 0, 20))"#, false),
    ] {
        assert_eq!(!places(solids, rest, entity).is_empty(), is_usable, "{entity}");
    }
}

#[test]
fn a_hull_overlaps_a_trigger_and_sees_a_target() {
    let found = places("", "", r#"Trigger(name: "e", min: (-204, -50, 0), max: (-200, 50, 90))"#);
    assert_eq!(found[0], [-202.0, 0.0, 0.0]);
    assert!(found.iter().all(|at| (at[0] + 202.0).abs() < 18.0 && at[1].abs() < 66.0), "{found:?}");
    let found = places("", "", r#"Button(name: "e", at: (0, 0, 300), shoot: true)"#);
    assert!(found[0] == [-500.0, 0.0, 0.0] && found.iter().all(|at| at[0] < 0.0), "{found:?}");
}
