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
    assert_eq!([checked.status, project.run("check map.ron --strict").status], [0, 1]);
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

    assert_eq!([project.run("check map.ron").status, project.run("compile map.ron").status], [1, 1]);
    let run = project.run("route map.ron --from spawn --to goal");
    assert_eq!((run.status, project.path("graphs").exists()), (0, false));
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
