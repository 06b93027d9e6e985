//! Islands, traps, expectations and notes.

use nodegraph::{Code, Compiler, Report};

use crate::support::{Project, assert_findings, assert_has};

fn check(map: &str) -> Report {
    Project::with(&[("map.ron", map)]).check("map.ron")
}

fn notes(map: &str, code: Code) -> Vec<String> {
    let project = Project::with(&[("map.ron", map)]);
    assert!(project.check("map.ron").diagnostics.iter().all(|found| found.code != code), "notes come only on request");
    let report = Compiler::new(project.path("map.ron")).notes(true).check();
    report.diagnostics.into_iter().filter(|found| found.code == code).map(|found| found.message).collect()
}

const ISLANDS: &str = r#"Map(
    hulls: [Hull(name: "human", width: 32, height: 72), Hull(name: "rat", width: 9, height: 9), Hull(name: "ogre", width: 80, height: 99)],
    geometry: [FLOOR, Box(min: (-4000, 300, 0), max: (-30, 310, 200), name: "wall"), Box(min: (30, 300, 0), max: (4000, 310, 200))],
    nodes: [
        Ground(name: "a", at: (0, 0, 0)), Ground(at: (0, -300, 0)), Ground(at: (-300, 0, 0)),
        Ground(name: "far", at: (721, 0, 0)), Ground(at: (1000, 0, 0)),
        Ground(name: "inside", at: (0, 500, 0)),
    ],
    intended: [],
)"#;

#[test]
fn each_island_is_one_finding_with_its_hulls_and_its_nearest_miss() {
    let report = check(ISLANDS);
    assert_findings(&report, &[("island", 6), ("island", 7)]);
    let [far, inside] = [&report.diagnostics[0], &report.diagnostics[1]];
    let expected = "far and #4 are cut off from the rest of the graph for human, rat and ogre; \
        the nearest miss is the walk from far to a: 721 apart, the limit is 720";
    assert_eq!((far.message.as_str(), &far.nodes), (expected, &vec![3, 4]));
    assert_eq!(inside.hulls, ["ogre"]);
    assert_has(
        &inside.message,
        "blocked by wall (map.ron:3) at (0, 350.03, 0); there is room for a width of 59.94, the hull is 80",
    );
}

#[test]
fn an_intended_finding_is_dropped_and_no_other() {
    for (mark, left) in [
        (r#"code: "island", at: "inside""#, vec![("island", 6)]),
        (r#"code: "island", at: (990, 9, 0)"#, vec![("island", 7)]),
        (r#"code: "island", hulls: ["ogre"]"#, vec![("island", 6)]),
        (r#"code: "trap", at: "far""#, vec![("island", 6), ("island", 7)]),
        (r#"code: "island""#, vec![]),
        (r#"code: "island", at: (90000, 0, 0)"#, vec![("bad-value", 9)]),
        (r#"code: "iland", at: "fra""#, vec![("bad-value", 9), ("unknown-node", 9)]),
    ] {
        assert_findings(&check(&ISLANDS.replace("intended: [", &format!("intended: [Intended({mark})"))), &left);
    }
    let stale = ISLANDS.replace("intended: [", r#"intended: [Intended(code: "trap")"#);
    assert_eq!(notes(&stale, Code::UnusedIntent), ["no trap matches this"]);
}

#[test]
fn compile_gives_the_same_findings_as_check_and_the_same_file_whatever_is_asked() {
    let project = Project::with(&[("map.ron", ISLANDS)]);
    let checked = project.run("check map.ron");
    assert!(!project.path("graphs").exists());
    assert_eq!([&project.run("compile map.ron").stderr, &project.run("compile map.ron").stderr], [&checked.stderr; 2]);
    let bytes = project.read("graphs/map.graph");
    project.run("compile map.ron --force --notes --all-hulls");
    assert!(project.read("graphs/map.graph") == bytes);
    project.run_expecting(1, "check map.ron --strict");
}

#[test]
fn a_pit_with_no_way_out_is_a_trap() {
    let report = check(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, moves: [Walk, Drop])],
        geometry: [FLOOR, Box(min: (-900, -99, 0), max: (0, 99, 50), name: "bank")],
        nodes: [Ground(at: (-700, 0, 50)), Ground(at: (-99, 0, 50)),
            Ground(name: "pit", at: (99, 0, 0))])"#,
    );
    assert_findings(&report, &[("trap", 4)]);
    assert_has(
        &report.diagnostics[0].message,
        "pit can be entered and not left by human; the nearest miss is the walk from pit to #1: blocked by bank",
    );
}

#[test]
fn a_failed_expectation_says_where_the_route_breaks_and_fails_only_a_build() {
    let project = Project::with(&[]);
    project.run("init map.ron");
    let more = r#"expect: [
        Route(from: "spawn", to: (400, 0, 0), shut: ["door"]),
        Route(from: "spawn", to: "goal", max_length: 800),
        NoRoute(from: "spawn", to: "goal", moves: [Walk]),
        NoRoute(from: "spawn", to: "goal", moves: [Jump]),"#;
    project.edit("map.ron", "expect: [", more);
    let report = project.check("map.ron");
    let messages: Vec<&str> = report.diagnostics.iter().map(|found| found.message.as_str()).collect();
    let expected = [
        "expected a route from spawn to (400, 0, 0) for human, but the gate door is shut; opening it would give a route",
        "expected a route from spawn to goal for human of at most 800, but the best is 872.3 long, by way of door_west and door_east",
        "expected no route from spawn to goal for human, but there is one: 872.3 long, by way of door_west and door_east",
    ];
    assert_eq!((messages, report.diagnostics[0].at), (expected.to_vec(), Some([0.0, 0.0, 48.0])));

    project.run_expecting(1, "check map.ron");
    project.run_expecting(1, "compile map.ron");
    let run = project.run("route map.ron --from spawn --to goal");
    assert!(!project.path("graphs").exists());
    assert_has(&run.stderr, "warning[expectation-failed]");
    project.edit("map.ron", r#"shut: ["door"]"#, r#"open: ["dor"]"#);
    assert_eq!(project.check("map.ron").diagnostics[0].code, Code::UnknownGate);
}

/// Two triangles of nodes, joined only by the link from `w` to `e`.
fn dumbbell(rest: &str) -> String {
    format!(
        r#"Map(settings: (link_range: 300), nodes: [
            Ground(at: (-350, 99, 0)), Ground(at: (-350, -99, 0)), Ground(name: "w", at: (-140, 0, 0)),
            Ground(name: "e", at: (140, 0, 0)), Ground(at: (350, 99, 0)), Ground(at: (350, -99, 0))], {rest})"#
    )
}

#[test]
fn notes_name_the_link_and_the_gate_that_much_depends_on() {
    let map = dumbbell(r#"geometry: [FLOOR], links: [Controller(name: "beam", min: (0, -9, 0), max: (1, 9, 9))]"#);
    let expected = [
        "for human, 3 nodes depend on the one link between e and w",
        "for human, 3 nodes depend on the one gate beam: e, #4 and #5",
    ];
    assert_eq!(notes(&map, Code::Bottleneck), expected);
}

#[test]
fn notes_name_a_link_that_passes_by_under_an_inch() {
    let post =
        |y: f32| dumbbell(&format!(r#"geometry: [FLOOR, Box(min: (0, {y}, 0), max: (9, 50, 99), name: "post")]"#));
    assert_eq!(
        notes(&post(13.5), Code::TightLink),
        ["for human, the link between w and e passes post (map.ron:3) by under 1"]
    );
    assert!(notes(&post(14.5), Code::TightLink).is_empty());
}

#[test]
fn notes_name_a_switch_that_can_be_walked_round() {
    let map = dumbbell(r#"geometry: [FLOOR], links: [Switch(name: "s", from: "w", to: "e")]"#);
    assert!(notes(&map, Code::SwitchBypass).is_empty());
    let with_way = map.replace("nodes: [", r#"nodes: [Ground(name: "way", at: (0, 105, 0)),"#);
    assert_eq!(
        notes(&with_way, Code::SwitchBypass),
        ["for human, the switch s can be walked round by way of way, for 70 more"]
    );
}

#[test]
fn notes_name_a_cluster_of_needless_nodes() {
    let map = "Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(at: (20, 0, 0)), Ground(at: (0, 20, 0)), Ground(at: (400, 0, 0))])";
    assert_eq!(notes(map, Code::NeedlessNodes), ["for human, #1 and #2 add nothing to #0, which is beside them"]);
}

#[test]
fn a_miss_says_how_far_short_a_jump_falls() {
    let report = check(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, moves: [Walk, Jump])], geometry: [FLOOR, Box(min: (-900, -99, 0), max: (0, 99, 150))],
        nodes: [Ground(at: (-700, 0, 150)), Ground(at: (-30, 0, 150)), Ground(at: (99, 0, 0))])"#,
    );
    assert_has(&report.diagnostics[0].message, "as a jump, it must rise 150.03, the limit is 80");
}

#[test]
fn a_dump_can_show_notes() {
    let project = Project::with(&[("map.ron", &dumbbell("geometry: [FLOOR]"))]);
    assert_has(&project.run("dump map.ron --notes").stdout, "finding 1: map.ron:2: note[bottleneck]");
}

#[test]
fn a_no_route_with_a_slip_in_it_is_an_error_and_one_to_a_tight_place_is_not() {
    let check = |claim: &str| {
        check(&format!(
            r#"Map(hulls: [Hull(name: "human", width: 32, height: 72, wade: 20), Hull(name: "bee", width: 4, height: 4, moves: [Fly])],
            geometry: [FLOOR, Box(min: (500, -200, 20), max: (900, 200, 99)), Box(min: (-900, -200, 0), max: (-500, 200, 999), name: "tower"),
                Water(min: (0, 900, 0), max: (400, 1300, 99))],
            movables: [Movable(name: "door", allow: ["guard"], shapes: [Box(min: (0, -900, 0), max: (9, -800, 99))])],
            nodes: [Ground(name: "a", at: (0, 0, 0)), Air(name: "sky", at: (0, 0, 600)), Ground(name: "lost", at: (9000, 0, 0))],
            intended: [Intended(code: "node-no-floor")], expect: [
            NoRoute({claim})])"#
        ))
    };
    // A vent, deep water, an air node, and floor that is merely out of reach.
    for place in ["(700, 0, 0)", "(200, 1100, 0)", r#""sky""#, "(3000, 0, 0)", r#"(3000, 0, 0), keys: ["thief"]"#] {
        assert_findings(&check(&format!(r#"from: "a", to: {place}"#)), &[]);
    }
    for (claim, cause) in [
        (r#"from: "a", to: (7000, 0, 0)"#, "(7000, 0, 0) is off the level, with nothing under it"),
        (r#"from: (0, 0, -500), to: "a""#, "(0, 0, -500) is off the level"),
        (r#"from: (700, 0, 0), to: (0, 7000, 0)"#, "(0, 7000, 0) is off the level"),
        (r#"from: "a", to: "lost""#, "lost is off the level"),
        (r#"from: "a", to: (0, 0, 2000)"#, "has no floor within 384 below it"),
        (r#"from: "a", to: (-700, 0, 0)"#, "is inside tower (map.ron:2)"),
        (r#"from: "sky", to: (0, 0, -9000), hull: "bee""#, "is off the level"),
        (r#"from: "a", to: (3000, 0, 0), keys: ["gaurd"]"#, "does not test the key `gaurd`"),
    ] {
        let report = check(claim);
        assert_findings(&report, &[("expectation-failed", 7)]);
        assert_has(&report.diagnostics[0].message, cause);
    }
    for fields in ["moves: []", r#"open: ["door"], shut: ["door"]"#] {
        assert_findings(&check(&format!(r#"from: "a", to: (9, 0, 0), {fields}"#)), &[("bad-value", 7)]);
    }
}

/// Each door stands between two nodes of a row.
fn row_of_doors(count: usize, rest: &str) -> String {
    let door = |index: usize| {
        let shape = format!("Box(min: ({}, -99, 0), max: ({}, 99, 99))", index * 40 + 19, index * 40 + 21);
        format!(r#"Movable(name: "d{index:02}", open: false, locked: true, shapes: [{shape}]),"#)
    };
    let node = |index: usize| format!(r#"Ground(name: "n{index}", at: ({}, 0, 0)),"#, index * 40);
    let (doors, nodes) = (String::from_iter((0..count).map(door)), String::from_iter((0..=count).map(node)));
    format!("Map(settings: (link_range: 50), geometry: [FLOOR], movables: [{doors}], nodes: [{nodes}], {rest})")
}

#[test]
fn gates_one_behind_another_share_a_note() {
    let found = notes(&row_of_doors(99, ""), Code::Bottleneck);
    let gates = Vec::from_iter(found.iter().filter(|note| note.contains("the one gate")));
    assert!((8..=10).contains(&gates.len()), "{gates:#?}");
    let expected = "for human, 50 nodes depend on the one gate d49: n50, n51, n52 and 47 more; many of them also depend on d50, d51, d52 and 6 more";
    assert!(gates.iter().any(|note| *note == expected), "{gates:#?}");
}

#[test]
fn each_of_many_failed_expectations_has_its_own_reason() {
    let expect = r#"expect: [
        Route(from: "n0", to: "n70"), Route(from: "n3", to: "n1", open: ["d01"]),
        Route(from: "n0", to: "n1", open: ["d00"], moves: [Climb]), Route(from: "n65", to: "n64"),
    ]"#;
    let mut found = Vec::from_iter(check(&row_of_doors(70, expect)).diagnostics.into_iter().map(|found| found.message));
    found.sort();
    let reasons = [
        "allowing the move walk would give a route",
        "the gates d00, d01, d02, d03, d04, d05, d06, d07, d08, d09, d10 and 59 more are shut",
        "the gate d02 is shut",
        "the gate d64 is shut",
    ];
    assert_eq!(found.len(), reasons.len());
    found.iter().zip(reasons).for_each(|(message, reason)| assert_has(message, reason));
}
