//! Bans and costs along the path that the hull takes, the way out of a ban, and tags that lift one.

use fastrand::Rng;
use glam::Vec3;
use nodegraph::{Activity, Follower, Move, Request, Router, Traveller};
use serde_json::json;

use crate::support::{Level, Project, assert_findings, assert_has};

/// A hump 64 high between `west` and `east`, with a way of 2 × 401.99 over its north end.
fn hump(area: &str) -> Level {
    Level::new(&format!(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72)],
        geometry: [FLOOR, Convex(points: [
            (-200, -600, 0), (-60, -600, 64), (60, -600, 64), (200, -600, 0),
            (-200, 600, 0), (-60, 600, 64), (60, 600, 64), (200, 600, 0)])],
        areas: [{area}],
        nodes: [Ground(name: "west", at: (-300, 0, 0)), Ground(name: "east", at: (300, 0, 0)), Ground(at: (0, 260, 64))])"#
    ))
}

#[test]
fn a_ban_on_a_hump_stops_links_direct_moves_and_shortcuts() {
    let mut level = hump("Area(shape: Box(min: (-40, -150, 56), max: (40, 150, 100)), exclude: true)");
    for smooth in [false, true] {
        level.route(json!({"from": "west", "to": "east", "smooth": smooth}), json!({"length": 804.23}));
    }
    level.route(json!({"from": [-280, 0, 0], "to": [280, 0, 0]}), json!({"legs": [{"node": 2}, {"node": null}]}));
}

#[test]
fn a_ban_under_a_hump_stops_nothing() {
    let mut level = hump("Area(shape: Box(min: (-40, -150, -8), max: (40, 150, 20)), exclude: true)");
    level.route(json!({"from": "west", "to": "east"}), json!({"cost": 600}));
}

#[test]
fn mud_danger_and_stale_places_on_a_hump_are_met() {
    let mut level = hump("Area(shape: Box(min: (-40, -150, 56), max: (40, 150, 100)), cost: 2)");
    let across = json!({"from": "west", "to": "east"});
    level.route(across.clone(), json!({"cost": 680}));
    level
        .expect(json!({"op": "add_danger", "id": "d", "at": [0, 0, 64], "radius": 30, "cost": 1}), json!({"ok": true}));
    level.route(across.clone(), json!({"cost": 740}));

    let mut world = hump("").0.world().clone();
    world.mark_stale(Default::default(), &[], [0.0, 0.0, 64.0], 9.0).unwrap();
    let outcome = Router::new().route(&world, &Request::new("west", "east")).unwrap();
    assert_eq!(outcome.route().unwrap().legs.len(), 2);
}

#[test]
fn a_drop_is_not_taken_where_it_would_land_in_a_ban() {
    let terrace = |area: &str| {
        Level::new(&format!(
            r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, moves: [Walk, Drop])], areas: [{area}],
            geometry: [FLOOR, Box(min: (-400, -600, 0), max: (0, 600, 128))],
            nodes: [Ground(name: "top", at: (-100, 0, 128)), Ground(name: "yard", at: (300, 0, 0))])"#
        ))
    };
    terrace("").route(json!({"from": "top", "to": "yard"}), json!({"moves": ["drop"]}));
    let mut level = terrace("Area(shape: Box(min: (0, -200, 0), max: (120, 200, 24)), exclude: true)");
    let answer = level.ask(json!({"op": "route", "from": "top", "to": "yard", "explain": true}));
    assert_eq!(answer["status"], "unreachable");
    assert_eq!(answer["why"], "every way enters a banned area, and the shortest does at (16.04, 0, 24)");
}

/// A strip across the whole floor, between `west` and `east`.
fn strip(height: f32, apart: f32, hull: &str) -> Level {
    Level::new(&format!(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, {hull})], geometry: [FLOOR],
        areas: [Area(shape: Box(min: (-12, -5000, 0), max: (12, 5000, {height})), exclude: true, tags: ["harm", "lava"])],
        nodes: [Ground(name: "west", at: (-{apart}, 0, 0)), Ground(name: "east", at: ({apart}, 0, 0))])"#
    ))
}

#[test]
fn a_jumper_clears_a_low_ban_with_an_arc_that_is_high_enough() {
    let (jumper, across) = ("moves: [Walk, Jump]", json!({"from": "west", "to": "east"}));
    strip(4.0, 90.0, jumper).route(across.clone(), json!({"legs": [{"move": "jump", "apex": 22.5}]}));
    // The arc is over the strip's edges at 12 of 90 from its peak.
    let apex =
        strip(60.0, 90.0, jumper).ask(json!({"op": "route", "from": "west", "to": "east"}))["legs"][0]["apex"].as_f64();
    assert!((60.0 / (1.0 - (12.0_f64 / 90.0).powi(2))..61.3).contains(&apex.unwrap()), "{apex:?}");
    strip(4.0, 300.0, jumper).route(across.clone(), json!({"moves": ["walk", "jump", "walk"]}));
    strip(4.0, 300.0, jumper)
        .route(json!({"from": [-200, 90, 0], "to": [200, 90, 0]}), json!({"moves": ["walk", "jump", "walk"]}));
    strip(90.0, 90.0, jumper).route(across.clone(), json!({"status": "unreachable"}));
    strip(4.0, 90.0, "").route(across, json!({"status": "unreachable"}));
    strip(4.0, 90.0, jumper)
        .route(json!({"from": "west", "to": "east", "moves": ["walk"]}), json!({"status": "unreachable"}));
}

#[test]
fn a_hull_or_a_request_can_allow_a_banned_tag() {
    let ask = |allow| json!({"from": "west", "to": "east", "allow_tags": allow});
    strip(9.0, 90.0, r#"allow: ["harm"]"#).route(ask(json!([])), json!({"cost": 180}));
    let mut level = strip(9.0, 90.0, "");
    level.route(ask(json!(["lava"])), json!({"cost": 180}));
    level.route(ask(json!(["slime"])), json!({"status": "unreachable"}));
    level.route(
        json!({"from": "west", "to": "east", "allow_tags": ["lava"], "tag_costs": {"harm": 2}}),
        json!({"cost": 204}),
    );
    level.route(
        json!({"from": "west", "to": "east", "allow_tags": ["lava"], "avoid": ["harm"]}),
        json!({"status": "unreachable"}),
    );

    let map = r#"Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(at: (400, 0, 0))],
        areas: [Area(shape: Box(min: (90, -90, 0), max: (99, 90, 9)), exclude: true, tags: ["lava"])])"#;
    let project = Project::with(&[("a.ron", map)]);
    let refused = project.run_expecting(1, "route a.ron --from 0 --to 1");
    assert_has(&(refused.stdout + &refused.stderr), "at (90, 0, 0); that area is tagged lava");
    assert_has(&project.run("route a.ron --from 0 --to 1 --allow-tags lava").stdout, "400 long");
}

/// A pool of two boxes that meet along Y = 0, 400 by 360 in all, with nodes round its east side and one in it.
fn pool() -> Level {
    Level::new(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72)], geometry: [FLOOR],
        areas: [Area(shape: Box(min: (-200, -300, 0), max: (200, 0, 64)), exclude: true),
                Area(shape: Box(min: (-200, 0, 0), max: (200, 60, 64)), exclude: true)],
        nodes: [Ground(name: "north_east", at: (280, 140, 0)), Ground(name: "south_east", at: (280, -380, 0)),
                Ground(name: "south", at: (0, -400, 0)), Ground(name: "inside", at: (100, 40, 0))],
        links: [Force(from: "south", to: "inside", by: Teleport, one_way: true)])"#,
    )
}

#[test]
fn one_who_starts_in_a_ban_leaves_by_the_shortest_way_and_keeps_out() {
    let mut level = pool();
    for y in [40, -20] {
        let legs = json!([{"to": [0, 61, 0]}, {"node": 0}, {"node": 1}, {"node": 2}]);
        level.route(json!({"from": [0, y, 0], "to": "south"}), json!({"legs": legs}));
    }
    level.route(json!({"from": "inside", "to": "north_east"}), json!({"status": "arrived"}));
    for from in [json!([0, 40, 0]), json!("south")] {
        level.route(json!({"from": from, "to": "inside"}), json!({"status": "unreachable"}));
    }
    let partial = level.ask(json!({"op": "route", "from": [0, 40, 0], "to": "inside", "partial": true}));
    assert_eq!(partial["legs"].as_array().unwrap().last().unwrap()["node"], 0);

    let (mut world, mut router) = (level.0.world().clone(), Router::new());
    let mut follower = Follower::new(&mut world, Traveller::default(), [0.0, 40.0, 0.0]).unwrap();
    follower.go_to(&mut world, "south").unwrap();
    assert_eq!(follower.step(&mut world, &mut router, 60.0).unwrap().activity, Activity::Arrived);
}

#[test]
fn the_seam_between_two_bans_is_banned_and_the_edge_of_one_is_not() {
    let mut level = pool();
    let along = |y: i32| json!({"from": [-250, y, 0], "to": [250, y, 0]});
    level.route(along(0), json!({"status": "unreachable"}));
    level.route(along(60), json!({"cost": 500}));
}

#[test]
fn one_who_starts_in_an_avoided_danger_is_led_out() {
    let mut level = Level::new(
        r#"Map(geometry: [FLOOR], nodes: [Ground(name: "far", at: (-300, 0, 0)), Ground(at: (0, 300, 0)), Ground(at: (200, 200, 0))])"#,
    );
    level.ask(json!({"op": "add_danger", "id": "d", "at": [0, 0, 0], "radius": 100, "cost": 1, "tags": ["gas"]}));
    let answer = level.ask(json!({"op": "route", "from": [90, 0, 0], "to": "far", "avoid": ["gas"]}));
    assert_eq!(answer["status"], "arrived");
    let first: [f32; 3] = serde_json::from_value(answer["legs"][0]["to"].clone()).unwrap();
    assert!(first[0] > 100.0, "{answer}");
}

/// Followers trace each leg for themselves, so their positions are a second account of the path.
#[test]
fn no_follower_sets_foot_in_a_ban_on_uneven_ground() {
    let (mut arrivals, mut jumps) = (0, 0);
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut corner =
            |top: i32| Vec3::new(random.i32(-400..400) as f32, random.i32(-400..400) as f32, random.i32(1..top) as f32);
        let ron = |min: Vec3, max: Vec3| {
            format!("min: {:?}, max: {:?}", <(f32, f32, f32)>::from(min), <(f32, f32, f32)>::from(max))
        };
        let mut geometry = String::new();
        for kind in ["Stairs", "Box", "Ramp"].repeat(3) {
            let top = corner(70);
            geometry += &format!("{kind}({}),", ron((top - 170.0).with_z(0.0), top + Vec3::Z * 9.0));
        }
        let bans = [(); 9].map(|()| corner(90)).map(|top| [top - Vec3::new(110.0, 70.0, 40.0), top]);
        let areas =
            String::from_iter(bans.map(|[min, max]| format!("Area(shape: Box({}), exclude: true),", ron(min, max))));
        let nodes =
            String::from_iter([(); 25].map(|()| corner(2)).map(|at| format!("Ground(at: ({}, {}, 100)),", at.x, at.y)));
        let level = Level::new(&format!(
            r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Drop, Jump])],
            geometry: [FLOOR, {geometry}], areas: [{areas}], nodes: [{nodes}])"#
        ));
        let (mut world, mut router) = (level.0.world().clone(), Router::new());
        let is_banned = |at: [f32; 3]| {
            bans.iter()
                .any(|&[min, max]| Vec3::from(at).cmpgt(min + 0.1).all() && Vec3::from(at).cmplt(max - 0.1).all())
        };
        for _ in 0..8 {
            let [from, to] = [(); 2].map(|()| corner(2).with_z(100.0).to_array());
            let mut follower = Follower::new(&mut world, Traveller::default(), from).unwrap();
            let mut is_out = !is_banned(follower.step(&mut world, &mut router, 0.0).unwrap().at);
            follower.go_to(&mut world, to).unwrap();
            while follower.activity() == Activity::Moving {
                let progress = follower.step(&mut world, &mut router, 0.03).unwrap();
                assert!(!(is_out && is_banned(progress.at)), "seed {seed}, from {from:?} to {to:?}: {progress:?}");
                is_out |= !is_banned(progress.at) && progress.by == Some(Move::Walk) && follower.legs()[0].cost < 99.0;
                jumps += usize::from(progress.by == Some(Move::Jump));
            }
            arrivals += usize::from(follower.activity() == Activity::Arrived);
            follower.remove(&mut world);
        }
    }
    assert!(arrivals > 60 && jumps > 100, "{arrivals} arrivals, {jumps} steps in jumps");
}

/// A corridor with a ban from X = -128 to 128, and these nodes between `a` and `b`.
fn corridor(nodes: &str, area: &str) -> String {
    format!(
        r#"Map(geometry: [Box(min: (-600, -64, -16), max: (600, 64, 0))], areas: [{area}],
        nodes: [Ground(name: "a", at: (-300, 0, 0)), Ground(name: "b", at: (300, 0, 0)), {nodes}])"#
    )
}

const LAVA: &str = "Area(shape: Box(min: (-128, -99, 0), max: (128, 99, 9)), exclude: true)";

#[test]
fn a_node_on_the_edge_of_a_ban_does_not_lead_across_it() {
    let mut level = Level::new(&corridor("Ground(at: (-128, 0, 0))", LAVA));
    level.route(json!({"from": "a", "to": 2}), json!({"cost": 172}));
    for from in [json!("a"), json!(2), json!([-128, 9, 0])] {
        level.route(json!({"from": from, "to": "b"}), json!({"status": "unreachable"}));
    }
}

#[test]
fn one_who_starts_in_a_ban_does_not_cross_it_to_the_far_side() {
    let mut level = Level::new(&corridor(r#"Ground(name: "in", at: (-100, 0, 0))"#, LAVA));
    for from in [json!([-100, 0, 0]), json!("in")] {
        level.route(json!({"from": from, "to": "a"}), json!({"status": "arrived"}));
        for to in [json!("b"), json!([200, 0, 0])] {
            level.route(json!({"from": from, "to": to}), json!({"status": "unreachable"}));
        }
    }
    level.route(
        json!({"from": "in", "to": "in", "explain": true}),
        json!({"why": "the goal (-100, 0, 0) is in a banned area"}),
    );
}

#[test]
fn check_diff_and_explain_see_a_ban_that_cuts_the_level() {
    let jumper = corridor("", &LAVA.replace("128", "20"))
        .replace("Map(", r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Jump])],"#);
    let project =
        Project::with(&[("dry.ron", &corridor("", "")), ("wet.ron", &corridor("", LAVA)), ("jumper.ron", &jumper)]);
    let report = project.check("wet.ron");
    assert_findings(&report, &[("island", 2)]);
    assert_has(&report.diagnostics[0].message, "an area near (128, 0, 0) is banned");
    assert_findings(&project.check("jumper.ron"), &[]);

    project.run("diff wet.ron dry.ron --strict");
    let lost = project.run_expecting(1, "diff dry.ron wet.ron --strict");
    assert_has(&lost.stdout, "is banned");
    assert_has(&project.run("explain wet.ron a b").stdout, "linked, cost 600, but an area near (-128, 0, 0) is banned");
}
