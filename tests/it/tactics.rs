//! Hints, cover, firing spots, escapes, strolls and sight.

use serde_json::json;

use crate::support::{Level, Project};

/// A wall that hides `cover` from the east, with `post` at its end.
fn yard() -> Level {
    Level::new(
        r#"Map(geometry: [FLOOR, Box(min: (0, 100, 0), max: (9, 400, 99))], nodes: [
            Ground(name: "start", at: (-100, 0, 0)),
            Hint(name: "post", at: (-100, -150, 0), kind: "guard", yaw: 0, fov: 90),
            Hint(name: "cover", at: (-100, 250, 0), kind: "guard", yaw: 180, fov: 90),
            Ground(name: "far", at: (-700, 0, 0)),
        ])"#,
    )
}

#[test]
fn each_tactic_finds_the_nearest_node_that_fits() {
    let (mut level, threat) = (yard(), json!([500, 250, 64]));
    for (mut request, node) in [
        (json!({"op": "find", "hidden_from": threat}), json!("cover")),
        (json!({"op": "find", "sees": threat, "min_cost": 1}), json!("post")),
        (json!({"op": "find", "away_from": {"at": threat, "distance": 1000}}), json!("far")),
        (json!({"op": "find", "near": {"at": "cover", "distance": 9}}), json!("cover")),
        (json!({"op": "find", "hidden_from": threat, "max_cost": 200}), json!(null)),
        (json!({"op": "find_hint", "facing": [-900, 250, 0]}), json!("cover")),
        (json!({"op": "find_hint", "facing": [-100, 900, 0]}), json!(null)),
    ] {
        request["from"] = "start".into();
        level.expect(request, json!({"node": node}));
    }
    level.expect(
        json!({"op": "find", "from": "start", "hidden_from": threat}),
        json!({"cost": 250, "legs": [{"node": 2}]}),
    );
}

#[test]
fn a_released_hint_cools_down_and_a_disabled_one_is_passed_over() {
    let mut level = yard();
    let nearest = |level: &mut Level| level.ask(json!({"op": "find_hint", "from": "start"}))["node"].clone();
    level.expect(json!({"op": "find_hint", "from": "start", "claim": "ann"}), json!({"node": "post"}));
    level.expect(json!({"op": "release_hint", "node": "post", "owner": "ann", "cooldown": 5}), json!({"ok": true}));
    for (seconds, node) in [(4, "cover"), (1, "post")] {
        level.ask(json!({"op": "advance", "seconds": seconds}));
        assert_eq!(nearest(&mut level), node);
    }
    level.ask(json!({"op": "find_hint", "from": "start", "claim": "bob"}));
    level.ask(json!({"op": "remove_owner", "owner": "bob"}));
    assert_eq!(nearest(&mut level), "post");
    level.ask(json!({"op": "set_hint", "node": "post", "enabled": false}));
    assert_eq!(nearest(&mut level), "cover");
}

#[test]
fn a_stroll_follows_its_seed_and_keeps_to_its_range() {
    let mut level = yard();
    let mut strolls = || {
        Vec::from_iter((0..20).map(|seed| {
            level.ask(json!({"op": "find", "from": "start", "seed": seed, "min_cost": 99, "max_cost": 300}))["node"]
                .to_string()
        }))
    };
    let mut ends = strolls();
    assert_eq!(ends, strolls());
    ends.sort();
    ends.dedup();
    assert_eq!(ends, [r#""cover""#, r#""post""#]);
}

#[test]
fn all_nodes_in_reach_and_the_nearest_of_many_goals_go_by_route() {
    let mut level = yard();
    let within = json!([{"node": "start", "cost": 0}, {"node": "post", "cost": 150}, {"node": "cover", "cost": 250}]);
    level.expect(json!({"op": "find_all", "from": "start", "max_cost": 250}), json!({"nodes": within}));
    level.expect(
        json!({"op": "route_to_nearest", "from": "cover", "goals": [[50, 250, 0], "start"]}),
        json!({"goal": 1, "length": 250}),
    );
}

#[test]
fn the_sight_command_names_what_is_in_the_way() {
    let (project, line) = (Project::samples(), "sight maps/depot.ron --from 688,110,64 --to 688,290,64");
    assert_eq!(project.run_expecting(1, line).stdout, "blocked\n  vault_door at (688, 204, 64)\n");
    assert_eq!(project.run(&format!("{line} --open vault_door")).stdout, "clear\n");
    yard().expect(json!({"op": "can_see", "from": [-99, 250, 9], "to": [99, 250, 9]}), json!({"clear": false}));
}

#[test]
fn a_hint_that_only_marks_a_place_is_found_among_the_others_by_route() {
    let mut level = Level::new(
        r#"Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Hint(name: "far", at: (600, 0, 0), kind: "cover"),
            Hint(name: "lone", at: (0, 300, 8), kind: "cover", linked: false)])"#,
    );
    let find = json!({"op": "find_hint", "from": [0, 0, 0], "kind": "cover", "claim": "guard"});
    level.expect(find.clone(), json!({"node": "lone", "length": 300}));
    level.expect(find, json!({"node": "far"}));
}

#[test]
fn no_line_of_sight_slips_between_solids_that_abut() {
    let block = |y: i32, z: i32| format!("Box(min: (0, {y}, {z}), max: (8, {}, {})),", y + 64, z + 64);
    let wall = String::from_iter([block(-64, 0), block(0, 0), block(-64, 64), block(0, 64)]);
    let mut level = Level::new(&format!("Map(geometry: [FLOOR, {wall}], nodes: [Ground(at: (99, 0, 0))])"));
    let mut look = |from: [i32; 3], to: [i32; 3], clear: bool| {
        for (op, from, to) in [("sight", from, to), ("can_see", to, from)] {
            level.expect(json!({"op": op, "from": from, "to": to}), json!({"clear": clear}));
        }
    };
    for [y, z] in [[20, 0], [20, 64], [0, 30], [0, 64], [0, 0]] {
        look([-99, y, z], [99, y, z], false);
        look([-99, y, z], [0, y, z], true);
    }
    look([-99, 200, 0], [99, 200, 0], true);
    look([-99, 20, 128], [99, 20, 128], true);
}
