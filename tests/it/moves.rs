//! The rules of each move.

use serde_json::json;

use crate::support::Level;

fn level(hull: &str, geometry: &str, nodes: &str) -> Level {
    let nodes = if nodes.is_empty() { "Ground(at: (-3000, 0, 0))" } else { nodes };
    Level::new(&format!(r#"Map(hulls: [Hull(name: "h", {hull})], geometry: [{geometry}], nodes: [{nodes}])"#))
}

const PERSON: &str = "width: 32, height: 72, moves: [Walk, Drop, Jump, Climb]";

#[test]
fn each_refusal_gives_its_reason_and_its_figure() {
    let mut level = level(
        PERSON,
        r#"FLOOR,
        Box(min: (0, -50, 0), max: (200, 50, 30), name: "crate"),
        Box(min: (0, 200, 64), max: (200, 300, 70), name: "beam"),
        Convex(name: "bank", points: [(0, 400, 0), (0, 600, 0), (50, 400, 0), (50, 600, 0), (50, 400, 100), (50, 600, 100)])"#,
        "",
    );
    let mut says = |from: [i32; 3], to: [i32; 3], reason: &str, message: &str| {
        level.probe(json!({"from": from, "to": to}), json!({"clear": false, "reason": reason, "message": message}));
    };
    says(
        [-100, 0, 0],
        [100, 0, 30],
        "blocked",
        "blocked by crate (map.ron:2) at (-16.03, 0, 0): it rises 30, the step is 18",
    );
    says(
        [-100, 250, 0],
        [300, 250, 0],
        "blocked",
        "blocked by beam (map.ron:3) at (-16.03, 250, 0): the ceiling is 64, the hull is 72",
    );
    says([100, 0, 30], [-100, 0, 0], "gap", "a gap in the floor at (-8, 0, 30)");
    says(
        [-100, 500, 0],
        [300, 500, 0],
        "slope",
        "bank (map.ron:4) slopes 63.4 degrees at (-7.03, 500, 18.01), the limit is 46",
    );
    says([100, 250, 0], [300, 250, 0], "no_room", "no room at (100, 250, 0): the hull is inside beam (map.ron:3)");
    says([0, 0, 900], [300, 250, 0], "no_floor", "no floor within 384 below (0, 0, 900)");
}

#[test]
fn a_step_of_exactly_the_limit_passes_at_any_height_and_in_metres() {
    for height in [0.0, 0.1, 333.3] {
        let kerb = height + 0.4572;
        let mut level = Level::new(&format!(
            "Map(units: Metres, nodes: [Ground(at: (0, 0, {height}))], geometry: [
                Box(min: (-9, -9, -1), max: (9, 9, {height})), Box(min: (2, -9, -1), max: (9, 9, {kerb}))])"
        ));
        level.probe(json!({"from": [0, 0, height], "to": [5, 0, kerb]}), json!({"clear": true}));
        level.probe(json!({"from": [5, 0, kerb], "to": [0, 0, height]}), json!({"clear": true}));
    }
}

#[test]
fn a_hull_lower_than_its_step_does_not_rise_through_a_ceiling() {
    let geometry = "FLOOR, Box(min: (-200, -50, 10), max: (0, 50, 12)), Box(min: (0, -50, 0), max: (200, 50, 12))";
    let mut level = level("width: 8, height: 6", geometry, "");
    level.probe(json!({"from": [-100, 0, 0], "to": [100, 0, 12]}), json!({"reason": "blocked"}));
}

#[test]
fn a_walk_may_pass_far_above_and_below_its_ends() {
    let hill =
        "Convex(points: [(0, -99, 0), (0, 99, 0), (400, -99, 300), (400, 99, 300), (800, -99, 0), (800, 99, 0)])";
    let mut level = level(PERSON, &format!("FLOOR, {hill}, Box(min: (380, 50, 340), max: (420, 99, 350))"), "");
    level.probe(json!({"from": [-50, 0, 0], "to": [850, 0, 0]}), json!({"clear": true}));
    level.probe(json!({"from": [-50, 70, 0], "to": [850, 70, 0]}), json!({"reason": "blocked"}));
}

#[test]
fn a_wide_hull_settles_anywhere_on_a_ramp_and_not_beside_a_crate() {
    let ramp =
        "Convex(points: [(0, -200, 0), (0, 200, 0), (200, -200, 0), (200, 200, 0), (200, -200, 190), (200, 200, 190)])";
    let geometry = format!(
        "FLOOR, {ramp}, Box(min: (200, -200, 0), max: (600, 200, 190)), Box(min: (0, 900, 0), max: (99, 999, 30))"
    );
    let mut level = level("width: 80, height: 100", &geometry, "");
    for (x, lifted) in [(-5.0, 33.28), (100.0, 133.03), (170.0, 190.0)] {
        level.expect(json!({"op": "settle", "at": [x, 0, f64::max(x, 0.0) * 0.95]}), json!({"at": [x, 0, lifted]}));
    }
    level.expect(json!({"op": "settle", "at": [-20, 950, 0]}), json!({"at": null, "reason": "no_room"}));
}

#[test]
fn a_round_hull_passes_a_diagonal_gap_that_a_box_cannot() {
    let posts = "FLOOR, Box(min: (-114, 14, 0), max: (-14, 114, 99)), Box(min: (14, -114, 0), max: (114, -14, 99))";
    for (shape, clear) in [("Box", false), ("Round", true)] {
        let mut level = level(&format!("width: 32, height: 72, shape: {shape}"), posts, "");
        level.probe(json!({"from": [-200, -200, 0], "to": [200, 200, 0]}), json!({"clear": clear}));
    }
}

#[test]
fn a_drops_falls_are_limited_together() {
    let terraces = "FLOOR, Box(min: (-300, -99, 0), max: (0, 99, 100)), Box(min: (0, -99, 0), max: (200, 99, 50))";
    let request = json!({"from": [-100, 0, 100], "to": [300, 0, 0], "move": "drop"});
    level("width: 32, height: 72, drop: 100", terraces, "").probe(request.clone(), json!({"clear": true}));
    let message = "it falls 100 at (216.03, 0, 50), the limit is 99";
    level("width: 32, height: 72, drop: 99", terraces, "").probe(request, json!({"message": message}));
}

#[test]
fn a_jump_rises_just_enough_to_clear_a_fence() {
    let nodes = r#"Ground(name: "a", at: (-100, 0, 0)), Ground(name: "b", at: (100, 0, 0))"#;
    let fence = |height: u32| format!("FLOOR, Box(min: (-4, -4000, 0), max: (4, 4000, {height}))");
    // The hull overlaps the fence for 20 each side of the middle, where the arc is at 96% of its apex.
    level(PERSON, &fence(48), nodes)
        .route(json!({"from": "a", "to": "b"}), json!({"legs": [{"move": "jump", "apex": 50.04, "cost": 400}]}));
    level(PERSON, &fence(77), nodes).route(json!({"from": "a", "to": "b"}), json!({"status": "unreachable"}));
}

const CLIFF: &str = "FLOOR, Box(min: (0, -300, 0), max: (600, 300, 400))";

#[test]
fn a_ladder_works_when_its_nodes_are_sunk_askew_or_short_of_the_floor() {
    let ends = r#"Ground(name: "foot", at: (-120, 40, 0)), Ground(name: "top", at: (150, -60, 400))"#;
    for (bottom, top) in [
        ("(5, 0, -3), yaw: 0", "(5, 0, 400), yaw: 0"),
        ("(0, -4, 30), yaw: -6", "(-2, 5, 380), yaw: 7"),
        ("(0, 0, 0), yaw: 0", "(3, 0, 420), yaw: 0"),
    ] {
        let mut level = level(PERSON, CLIFF, &format!("{ends}, Climb(at: {bottom}), Climb(at: {top})"));
        level.route(json!({"from": "foot", "to": "top"}), json!({"moves": ["climb"]}));
        level.route(json!({"from": "top", "to": "foot", "moves": ["climb"]}), json!({"status": "arrived"}));
    }
}

#[test]
fn a_climber_steps_off_sideways_but_not_through_a_wall_or_to_another_ladder() {
    let geometry = format!(
        "{CLIFF}, Box(min: (-80, 30, 190), max: (0, 200, 200)), Box(min: (-80, -200, 190), max: (0, -30, 200)),
        Box(min: (-80, -34, 200), max: (0, -30, 400))"
    );
    let nodes = r#"Climb(name: "low", at: (0, 0, 0), yaw: 0), Climb(name: "high", at: (0, 0, 200), yaw: 0),
        Climb(name: "other", at: (0, 260, 100), yaw: 0),
        Ground(name: "open", at: (-30, 120, 200)), Ground(name: "walled", at: (-30, -120, 200))"#;
    assert_eq!(
        level(PERSON, &geometry, nodes).links("h"),
        ["low climb high", "high climb low", "high climb open", "open climb high", "open jump other"]
    );
}

#[test]
fn a_position_on_a_ladder_stays_there_only_for_a_climber() {
    let nodes =
        r#"Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 400), yaw: 0), Ground(name: "foot", at: (-99, 0, 0))"#;
    let mut level = level(PERSON, CLIFF, nodes);
    level.route(json!({"from": [-18, 0, 100], "to": [-18, 0, 300]}), json!({"moves": ["climb"], "length": 200}));
    level.route(
        json!({"from": [-18, 0, 100], "to": "foot", "moves": ["walk"]}),
        json!({"moves": ["walk"], "length": 81}),
    );
}

#[test]
fn a_pinned_node_keeps_its_height() {
    let nodes = r#"Ground(name: "a", at: (0, 0, 0)), Ground(name: "low", at: (99, 0, 9), settle: false), Ground(name: "high", at: (0, 99, 60), settle: false)"#;
    let mut level = level("width: 32, height: 72", "FLOOR", nodes);
    level.route(json!({"from": "a", "to": "low"}), json!({"legs": [{"to": [99, 0, 9]}]}));
    level.route(json!({"from": "a", "to": "high"}), json!({"status": "unreachable"}));
}

#[test]
fn a_flyer_keeps_clear_of_the_floor_and_a_centred_one_is_placed_by_its_middle() {
    for (centred, lowest) in [(false, 0.0), (true, 4.0)] {
        let mut level = level(&format!("width: 16, height: 8, moves: [Fly], centred: {centred}"), "FLOOR", "");
        level.probe(json!({"from": [0, 0, lowest], "to": [99, 0, 50], "move": "fly"}), json!({"reason": "no_room"}));
        level.probe(json!({"from": [0, 0, lowest + 0.1], "to": [99, 0, 50], "move": "fly"}), json!({"clear": true}));
    }
}

#[test]
fn a_drop_goes_down_a_cliff_that_is_not_quite_upright_but_not_down_a_bank() {
    for (foot, height, status) in
        [(0.1, 128, "arrived"), (20.0, 128, "arrived"), (0.1, 200, "unreachable"), (60.0, 128, "unreachable")]
    {
        let outline = [(-300.0, 0), (foot, 0), (0.0, height), (-300.0, height)];
        let points: String = outline.iter().map(|(x, z)| format!("({x}, -99, {z}), ({x}, 99, {z}),")).collect();
        let nodes = format!("Ground(at: (-99, 0, {height})), Ground(at: (200, 0, 0))");
        let mut level =
            level("width: 32, height: 72, moves: [Walk, Drop]", &format!("FLOOR, Convex(points: [{points}])"), &nodes);
        level.route(json!({"from": 0, "to": 1}), json!({"status": status}));
    }
}

#[test]
fn a_position_on_the_ladders_face_hangs_and_each_climb_link_passes_a_probe() {
    let nodes = r#"Ground(at: (-99, 0, 0)), Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 400), yaw: 0), Ground(at: (99, 0, 400))"#;
    let mut level = level(PERSON, CLIFF, nodes);
    level.route(json!({"from": [0, 0, 100], "to": 2}), json!({"legs": [{"from": [-17.03, 0, 100]}]}));
    (0..3).for_each(|node| level.probe(json!({"from": node, "to": node + 1, "move": "climb"}), json!({"clear": true})));
}

#[test]
fn one_that_walks_and_flies_takes_off_from_a_node_or_a_position() {
    let mut level = level(
        "width: 16, height: 16, moves: [Walk, Fly], centred: true",
        "FLOOR",
        "Ground(at: (0, 0, 0)), Air(at: (0, 0, 99))",
    );
    level.probe(json!({"from": 0, "to": 1, "move": "fly"}), json!({"clear": true}));
    level.route(json!({"from": [-300, 0, 0], "to": [300, 0, 0], "moves": ["fly"]}), json!({"moves": ["fly"]}));
}

#[test]
fn a_pinned_node_in_the_air_is_no_stepping_stone() {
    let nodes = "Ground(at: (-200, 0, 0)), Ground(at: (-100, 0, 70), settle: false)";
    assert!(level(PERSON, "FLOOR", nodes).links("h").is_empty());
}
