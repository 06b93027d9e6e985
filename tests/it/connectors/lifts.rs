//! Lifts.

use nodegraph::Move;
use serde_json::json;

use super::{assert_route, check, follow, leg_by, legs, map};
use crate::support::{Level, assert_findings, assert_has};

/// A floor, and a ledge 256 above it. The lift is on line 3.
fn shaft(fields: &str, geometry: &str) -> String {
    map(&format!(
        r#"geometry: [Box(min: (-400, -200, -16), max: (64, 200, 0)), Box(min: (64, -200, 0), max: (500, 200, 256)), {geometry}],
        entities: [Lift(name: "l1", min: (-64, -64, 0), max: (64, 64, 8), {fields})],
        nodes: [Ground(name: "foot", at: (-300, 0, 0)), Ground(name: "top", at: (400, 0, 256))],
        intended: [Intended(code: "trap"), Intended(code: "island")],"#
    ))
}

#[test]
fn a_lift_is_boarded_ridden_and_left_wherever_its_deck_is() {
    assert_findings(&check(&shaft("rise: 248", "")), &[]);
    let mut level = Level::new(&shaft("rise: 248", ""));
    for is_at_top in [false, true] {
        level.set_open("l1", is_at_top);
        level.set_open("l1_bottom", !is_at_top);
        let route = assert_route(&level, "monster", "foot", "top", &["walk", "ride l1", "walk"]);
        assert_eq!(
            (leg_by(&route, Move::Ride).from, leg_by(&route, Move::Ride).to),
            ([0.0, 0.0, 8.0], [0.0, 0.0, 256.0])
        );
        assert_route(&level, "monster", "top", "foot", &["walk", "ride l1", "walk"]);
    }
}

#[test]
fn a_lift_may_be_one_way_or_switched() {
    let mut level = Level::new(&shaft("rise: 248, one_way: true, open: false", ""));
    level.route(json!({"from": "foot", "to": "top"}), json!({"status": "unreachable"}));
    level.set_open("l1_ride", true);
    level.route(json!({"from": "foot", "to": "top"}), json!({"status": "arrived"}));
    assert_eq!(legs(&level, "monster", "top", "foot"), None);
}

#[test]
fn a_lift_that_stops_short_is_left_by_a_jump() {
    let level = Level::new(&shaft("rise: 216", ""));
    assert_route(&level, "player", "foot", "top", &["walk", "ride l1", "jump", "walk"]);
    assert_eq!(legs(&level, "monster", "foot", "top"), None);
}

#[test]
fn a_lift_that_leads_nowhere_or_into_a_beam_gets_a_warning() {
    let beam = r#"Box(min: (-64, -64, 120), max: (64, 64, 130), name: "beam")"#;
    for (text, message) in [
        (shaft("rise: 100", ""), "there is no way on or off it at (0, 0, 108)"),
        (shaft("rise: 248", beam), "it carries the hull into beam (map.ron:2) at (0, 0, 63.97)"),
    ] {
        let report = check(&text);
        assert_findings(&report, &[("broken-entity", 3)]);
        assert_has(&report.diagnostics[0].message, message);
    }
}

#[test]
fn a_follower_rides_it() {
    let trail = follow(&Level::new(&shaft("rise: 248", "")), [-300.0, 0.0, 0.0], "top");
    let between = Vec::from_iter(trail.iter().filter(|at| at.z > 9.0 && at.z < 255.0));
    let seat = between[0].truncate();
    assert!(between.len() > 3 && seat.abs().max_element() < 48.0, "{trail:?}");
    assert!(between.iter().all(|at| at.truncate().distance(seat) < 0.01), "{trail:?}");
    assert!(trail.is_sorted_by(|a, b| a.z <= b.z + 0.01), "{trail:?}");
}

#[test]
fn a_ledge_that_only_the_raised_deck_is_near_is_jumped_to() {
    let text = shaft("rise: 248", "Box(min: (-400, -64, 240), max: (-250, 64, 256))");
    let level = Level::new(&text.replace("nodes: [", r#"nodes: [Ground(name: "perch", at: (-380, 0, 256)), "#));
    assert_route(&level, "player", "foot", "perch", &["walk", "ride l1", "walk", "jump", "walk"]);
    assert_eq!(
        legs(&level, "player", "top", "perch").map(|legs| legs.iter().any(|leg| leg.by == Move::Ride)),
        Some(true)
    );
}

#[test]
fn a_shaft_is_entered_by_a_door_that_is_off_to_one_side() {
    let walls = "Box(min: (-80, -200, 0), max: (-64, 16, 400)), Box(min: (-80, 64, 0), max: (64, 200, 400)), Box(min: (-64, -200, 0), max: (64, -64, 400))";
    let level = Level::new(&shaft("rise: 248", walls).replace("(-300, 0, 0)", "(-300, 40, 0)"));
    assert_route(&level, "monster", "foot", "top", &["walk", "ride l1", "walk"]);
}
