//! Ladders.

use serde_json::json;

use super::{assert_route, check, follow, legs, map};
use crate::support::{Level, assert_findings};

/// A floor, and a ledge with a ladder on its face. The ladder is on line 3.
fn wall(height: u32, fields: &str, geometry: &str, nodes: &str) -> String {
    map(&format!(
        r#"geometry: [Box(min: (-400, -200, -16), max: (0, 200, 0)), Box(min: (0, -200, 0), max: (500, 200, {height})), {geometry}],
        entities: [Ladder(name: "l1", min: (-8, -16, 0), max: (0, 16, {height}), {fields})],
        nodes: [Ground(name: "foot", at: (-300, 100, 0)), Ground(name: "top", at: (400, 100, {height})), {nodes}],
        intended: [Intended(code: "trap"), Intended(code: "island")],"#
    ))
}

#[test]
fn a_ladder_of_any_height_is_climbed_both_ways() {
    for height in [320, 3000] {
        assert_findings(&check(&wall(height, "", "", "")), &[]);
        let level = Level::new(&wall(height, "", "", "").replace("Walk, Drop, Jump, Climb", "Walk, Climb"));
        for (from, to) in [("foot", "top"), ("top", "foot")] {
            let route = legs(&level, "player", from, to).unwrap();
            assert!(super::summary(&level, &route).contains(&"climb l1".to_owned()), "{route:#?}");
        }
        assert_eq!(legs(&level, "monster", "foot", "top"), None);
        assert!(follow(&level, [-300.0, 100.0, 0.0], "top").iter().any(|at| (at.z - 160.0).abs() < 20.0));
    }
}

#[test]
fn a_floor_half_way_up_gets_its_own_nodes() {
    let balcony = "Box(min: (-120, 20, 240), max: (0, 200, 256))";
    let text = wall(512, "", balcony, r#"Ground(name: "balcony", at: (-60, 180, 256))"#)
        .replace("Walk, Drop, Jump, Climb", "Walk, Climb");
    let level = Level::new(&text);
    assert!(legs(&level, "player", "foot", "balcony").is_some() && legs(&level, "player", "balcony", "top").is_some());
}

#[test]
fn a_turned_ladder_is_found() {
    let turned = r#"Import(path: "wall.ron", yaw: 30, at: (100, 50, 0))"#;
    let files = [("wall.ron", &*wall(320, "", "", "")), ("map.ron", &format!("Map(geometry: [{turned}])"))];
    let level = crate::support::Project::with(&files).level("map.ron");
    assert!(legs(&level, "player", "foot", "top").is_some());
}

#[test]
fn a_ladder_may_be_switched_or_kept_from_a_hull_that_climbs() {
    let mut level = Level::new(&wall(320, "open: false", "", ""));
    level.route(json!({"from": "foot", "to": "top"}), json!({"status": "unreachable"}));
    level.set_open("l1", true);
    level.route(json!({"from": "foot", "to": "top"}), json!({"status": "arrived"}));

    let climber = r#""monster", moves: [Walk, Climb], width"#;
    let level = Level::new(&wall(320, r#"hulls: ["player"]"#, "", "").replace(r#""monster", width"#, climber));
    assert!(legs(&level, "player", "foot", "top").is_some() && level.links("monster").is_empty());
}

#[test]
fn a_ladder_with_the_mappers_climb_nodes_gets_no_more() {
    let level = Level::new(&wall(320, "", "", "Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 320), yaw: 0)"));
    assert_eq!(level.graph().nodes().len(), 4);
    assert_route(&level, "player", "foot", "top", &["climb"]);
}

#[test]
fn a_buried_ladder_gets_a_warning() {
    let report = check(&wall(320, "", "Box(min: (-100, -100, 0), max: (0, 100, 320))", ""));
    assert_findings(&report, &[("broken-entity", 3)]);
}

#[test]
fn a_ladder_that_ends_overhead_is_caught_by_a_hull_that_jumps() {
    let text = wall(320, "", "", "").replace("min: (-8, -16, 0)", "min: (-8, -16, 96)");
    assert!(legs(&Level::new(&text), "player", "foot", "top").is_some());
    assert_eq!(legs(&Level::new(&text.replace("Drop, Jump, ", "")), "player", "foot", "top"), None);
}
