//! Jump pads.

use glam::Vec3;
use nodegraph::Move;
use serde_json::json;

use super::{assert_route, check, follow, leg_by, legs, map, overlaps, samples};
use crate::support::{Level, assert_findings, assert_has};

const LEDGE: [[f32; 3]; 2] = [[256.0, -200.0, 0.0], [900.0, 200.0, 320.0]];

/// A floor, and a ledge 320 above it. The pad is on line 3.
fn ledge(pad: &str, geometry: &str) -> String {
    map(&format!(
        r#"geometry: [Box(min: (-400, -200, -16), max: (256, 200, 0)), Box(min: (256, -200, 0), max: (900, 200, 320), name: "ledge"), {geometry}],
        entities: [{pad}],
        nodes: [Ground(name: "foot", at: (-300, 0, 0)), Ground(name: "top", at: (700, 0, 320))],
        intended: [Intended(code: "trap"), Intended(code: "island")],"#
    ))
}

fn pad(fields: &str) -> String {
    format!(r#"JumpPad(name: "p1", min: (-32, -32, 0), max: (32, 32, 8), {fields})"#)
}

#[test]
fn a_clear_flight_is_one_parabola_that_lands_where_physics_says() {
    let text = ledge(&pad("velocity: (300, 0, 900)"), "");
    assert_findings(&check(&text), &[]);
    let level = Level::new(&text);
    let route = assert_route(&level, "monster", "foot", "top", &["walk", "launch p1", "walk"]);
    assert_eq!(route.iter().filter(|leg| leg.by == Move::Launch).count(), 1);
    let (launch, seconds) =
        (leg_by(&route, Move::Launch), (900.0 + (900.0_f32 * 900.0 - 1600.0 * 320.0).sqrt()) / 800.0);
    let expected = Vec3::from(launch.from) + Vec3::new(300.0 * seconds, 0.0, 320.0);
    assert!(expected.distance(launch.to.into()) < 1.0, "{expected} {launch:?}");
    assert!((launch.apex.unwrap() - 900.0 * 900.0 / 1600.0).abs() < 1.0, "{launch:?}");
    assert_eq!(legs(&level, "player", "top", "foot"), None);
}

#[test]
fn a_pad_aimed_at_an_apex_peaks_there_under_any_gravity() {
    for gravity in [200, 800] {
        let level = Level::new(&ledge(&pad(&format!("apex: (300, 0, 450), gravity: {gravity}")), ""));
        let route = assert_route(&level, "player", "foot", "top", &["walk", "launch p1", "walk"]);
        assert!((leg_by(&route, Move::Launch).apex.unwrap() - 454.0).abs() < 12.0, "{route:#?}");
    }
}

#[test]
fn a_pad_that_throws_into_a_wall_gets_a_warning_and_no_link() {
    for control in [0, 320] {
        let wall = r#"Box(min: (150, -200, 0), max: (166, 200, 2000), name: "wall")"#;
        let text = ledge(&pad(&format!("apex: (300, 0, 450), air_control: {control}")), wall);
        let report = check(&text);
        assert_findings(&report, &[("broken-entity", 3)]);
        assert_has(
            &report.diagnostics[0].message,
            "the jump pad p1 gives no link for player and monster: it throws the hull into wall (map.ron:2) at (133.97, ",
        );
        assert!(Level::new(&text).links("player").iter().all(|link| !link.contains("launch")));
    }
}

#[test]
fn a_pad_that_throws_out_of_the_level_gets_a_warning() {
    let report = check(&ledge(&pad("velocity: (0, 900, 900)"), ""));
    assert_findings(&report, &[("broken-entity", 3)]);
    assert_has(&report.diagnostics[0].message, "comes to no floor");
}

#[test]
fn a_flight_slides_under_a_ceiling_and_no_leg_enters_it() {
    let roof = [[-400.0, -200.0, 480.0], [900.0, 200.0, 500.0]];
    let level =
        Level::new(&ledge(&pad("velocity: (450, 0, 1000)"), "Box(min: (-400, -200, 480), max: (900, 200, 500))"));
    let route = assert_route(&level, "player", "foot", "top", &["walk", "launch p1", "walk"]);
    assert!(route.iter().flat_map(samples).all(|feet| !overlaps(feet, roof, 0.1) && !overlaps(feet, LEDGE, 0.1)));
    assert!(
        follow(&level, [-300.0, 0.0, 0.0], "top")
            .iter()
            .all(|&feet| !overlaps(feet, roof, 0.1) && !overlaps(feet, LEDGE, 0.1))
    );
}

#[test]
fn only_a_player_steers_off_an_upright_pad() {
    let upright = |control| {
        format!(
            r#"JumpPad(name: "p1", min: (160, -32, 0), max: (224, 32, 8), apex: (192, 0, 450), air_control: {control})"#
        )
    };
    assert_findings(&check(&ledge(&upright(0), "")), &[("broken-entity", 3)]);
    let level = Level::new(&ledge(&upright(320), ""));
    let route = assert_route(&level, "player", "foot", "top", &["walk", "launch p1", "walk"]);
    assert!(route.iter().flat_map(samples).all(|feet| !overlaps(feet, LEDGE, 0.1)));
    assert_eq!(legs(&level, "monster", "foot", "top"), None);

    let as_player = ledge(&upright(320), "").replace(r#""monster", width"#, r#""monster", player: true, width"#);
    assert!(legs(&Level::new(&as_player), "monster", "foot", "top").is_some());
}

#[test]
fn a_pad_in_mid_air_carries_a_flight_on() {
    let second = r#"JumpPad(name: "p2", min: (-100, -100, 350), max: (100, 100, 380), velocity: (400, 0, 400))"#;
    let text = ledge(&format!("{}, {second}", pad("velocity: (0, 0, 900)")), "");
    assert_findings(&check(&text), &[]);
    assert_route(&Level::new(&text), "monster", "foot", "top", &["walk", "launch p1", "launch p2", "walk"]);
}

#[test]
fn a_door_a_blocker_or_a_ban_on_the_arc_stops_the_link() {
    let with = |more: &str| {
        Level::new(&ledge(&pad("apex: (300, 0, 450)"), "").replace("entities:", &format!("{more} entities:")))
    };
    let (request, slab) = (json!({"from": "foot", "to": "top"}), "Box(min: (240, -200, 330), max: (260, 200, 600))");
    let mut level = with(&format!(r#"movables: [Movable(name: "hatch", shapes: [{slab}])],"#));
    level.route(request.clone(), json!({"status": "arrived"}));
    level.set_open("hatch", false);
    level.route(request.clone(), json!({"status": "unreachable"}));

    with(&format!("areas: [Area(shape: {slab}, exclude: true)],"))
        .route(request.clone(), json!({"status": "unreachable"}));

    let mut level = with("");
    level.route(request.clone(), json!({"status": "arrived"}));
    level.ask(json!({"op": "add_blocker", "owner": "game", "box": {"centre": [250, 0, 465], "size": [20, 400, 270]}}));
    level.route(request, json!({"status": "unreachable"}));
}

#[test]
fn a_follower_flies_the_arc() {
    let trail = follow(&Level::new(&ledge(&pad("apex: (300, 0, 450)"), "")), [-300.0, 0.0, 0.0], "top");
    assert!(trail.iter().any(|at| at.z > 440.0) && trail.iter().all(|&at| !overlaps(at, LEDGE, 0.1)), "{trail:?}");
}

#[test]
fn bad_fields_are_errors() {
    for (fields, message) in [
        ("", "either `apex` or `velocity`"),
        ("apex: (9, 0, 90), velocity: (0, 0, 9)", "either `apex` or `velocity`"),
        ("apex: (300, 0, 4)", "`apex` must be higher than the middle of the pad"),
        ("apex: (300, 0, 400), gravity: 0", "`gravity` must be more than 0"),
        ("velocity: (NaN, 0, 400)", "`velocity` must be finite"),
        ("velocity: (0, 0, 400), air_control: -1", "`air_control` must be from 0"),
    ] {
        let report = check(&ledge(&pad(fields), ""));
        assert_findings(&report, &[("bad-value", 3)]);
        assert_has(&report.diagnostics[0].message, message);
    }
}

#[test]
fn a_landing_on_a_platform_needs_that_platform() {
    let bridge = r#"movables: [Platform(name: "bridge", shapes: [Box(min: (300, -200, 336), max: (900, 200, 337))])], entities:"#;
    let mut level = Level::new(&ledge(&pad("apex: (300, 0, 450)"), "").replace("entities:", bridge));
    let route = assert_route(&level, "monster", "foot", "top", &["walk", "launch p1", "walk"]);
    assert_eq!(level.graph().gate_names(&leg_by(&route, Move::Launch).gates), ["bridge"]);
    level.set_open("bridge", false);
    level.route(json!({"from": "foot", "to": [700, 0, 320]}), json!({"status": "unreachable"}));
}

#[test]
fn a_swimmer_lands_in_water_and_a_walker_on_its_bed() {
    let level = Level::new(&ledge(&pad("apex: (300, 0, 600)"), "Water(min: (256, -200, 320), max: (900, 200, 480))"));
    let landing = |hull| leg_by(&legs(&level, hull, "foot", "top").unwrap(), Move::Launch).to[2];
    assert!((465.0..480.0).contains(&landing("player")) && landing("monster") == 320.0, "{}", landing("player"));
}

#[test]
fn a_wide_pad_reaches_a_catwalk_that_only_a_flight_from_its_middle_meets() {
    let level = Level::new(&map(r#"geometry: [FLOOR, Box(min: (256, -32, 240), max: (900, 32, 256))],
        entities: [JumpPad(name: "p1", min: (-48, -48, 0), max: (48, 48, 8), apex: (300, 0, 400))],
        nodes: [Ground(name: "foot", at: (-300, 0, 0)), Ground(name: "top", at: (700, 0, 256))],"#));
    assert_route(&level, "monster", "foot", "top", &["walk", "launch p1", "walk"]);
}

#[test]
fn a_player_drifts_off_the_top_of_a_shaft_that_blows_upwards() {
    let shaft =
        r#"JumpPad(name: "p1", min: (128, -64, 0), max: (256, 64, 330), velocity: (0, 0, 300), air_control: 30)"#;
    let level = Level::new(&ledge(shaft, ""));
    let route = assert_route(&level, "player", "foot", "top", &["walk", "launch p1", "walk"]);
    assert!(route.iter().flat_map(samples).all(|feet| !overlaps(feet, LEDGE, 0.1)));
}
