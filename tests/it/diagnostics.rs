//! Bad input gets an error with its file, line and cause.

use crate::support::{Project, assert_findings, assert_graph_or_error_in, assert_has};

#[test]
fn every_bad_item_is_reported_in_one_run() {
    let map = r#"Map(
        settings: (link_range: -1),
        hulls: [Hull(name: "h", width: 0, height: 72), Hull(name: "h", width: 9, height: 9, max_slope: 90)],
        geometry: [
            Box(min: (9, 0, 0), max: (0, 9, 9)),
            Bax(min: (0, 0, 0), max: (9, 9, 9)),
            /* A comment first. */ Convex(points: [(0, 0, inf), (1, 0, 0), (0, 1, 0)]),
            Mesh(path: "lost.obj"),
        ],
        movables: [Movable(name: "door", shapes: [
            Box(min: (0, 0), max: (9, 9, 9)),
        ])],
        nodes: [
            Ground(at: (NaN, 0, 0)),
            // A comment first.
            Ground(name: "a"),
            Climb(at: (0, 0, 0), jaw: 9),
        ],
        links: [Force(from: "a", to: "b", cost: -5)],
    )"#;
    let report = Project::with(&[("map.ron", map)]).check("map.ron");
    let (value, syntax) = ("bad-value", "syntax");
    let expected = [
        (value, 2),
        (value, 3),
        ("duplicate-name", 3),
        (value, 3),
        (value, 5),
        (syntax, 6),
        (value, 7),
        ("missing-file", 8),
        (syntax, 11),
        (value, 14),
        (syntax, 16),
        (syntax, 17),
        (value, 19),
    ];
    assert_findings(&report, &expected);
    assert!(report.graph.is_none());
}

#[test]
fn an_error_shows_its_source_line_and_offers_the_nearest_name() {
    let map = "Map(\n    geometry: [FLOOR],\n    nodes: [\n        Ground(name: \"é\", ta: (0, 0, 0)),\n    ],\n)\n";
    let run = Project::with(&[("maps/yard.ron", map)]).run_expecting(2, "compile maps/yard.ron");
    let expected = r#"error[syntax]: unknown field `ta`
 --> maps/yard.ron:4:27
  |
4 |         Ground(name: "é", ta: (0, 0, 0)),
  |                           ^^
  |
  = help: did you mean `at`?

"#;
    assert_eq!((run.stderr.as_str(), run.stdout.as_str()), (expected, "failed maps/yard.ron: 1 error\n"));
}

#[test]
fn a_bad_name_is_underlined_by_its_field() {
    let map = r#"Map(geometry: [FLOOR], nodes: [Ground(name: "gate", at: (0, 0, 0)), Ground(name: "yard", at: (9, 0, 0))],
links: [Forbid(
    from: "gate", to: "yrad", hulls: ["human"])])"#;
    let run = Project::with(&[("map.ron", map)]).run_expecting(2, "compile map.ron");
    assert_has(
        &run.stderr,
        "3 |     from: \"gate\", to: \"yrad\", hulls: [\"human\"])])\n  |                   ^^^^^^^^^^\n",
    );
    assert_has(&run.stderr, "did you mean `yard`?");
}

#[test]
fn a_bad_mesh_is_reported_at_its_own_line() {
    let map = r#"Map(geometry: [Mesh(path: "m.obj")], nodes: [Ground(at: (0, 0, 0))])"#;
    for (mesh, line) in [
        ("v 0 0 0\nv 1 x 0\nv 0 1 0\n", 2),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\nf 1 2 3\n", 4),
        ("v 0 0 0\nf 1 two 3\n\n", 2),
    ] {
        let report = Project::with(&[("map.ron", map), ("m.obj", mesh)]).check("map.ron");
        assert_findings(&report, &[("syntax", line)]);
        assert!(report.diagnostics[0].file.ends_with("m.obj"));
    }
}

#[test]
fn a_cycle_of_imports_is_an_error() {
    let project = Project::with(&[
        ("a.ron", r#"Map(geometry: [Import(path: "sub/b.ron")])"#),
        ("sub/b.ron", "Map(geometry: [\nImport(path: \"../a.ron\")])"),
    ]);
    assert_findings(&project.check("a.ron"), &[("bad-value", 2)]);
}

#[test]
fn maps_that_are_missing_empty_or_from_the_future_are_errors() {
    let project = Project::with(&[
        ("empty.ron", " \n"),
        ("bare.ron", "Map()"),
        ("next.ron", "Map(\nversion: 2)"),
        ("map.txt", "Map()"),
    ]);
    for (name, code, line) in [
        ("lost.ron", "missing-file", 0),
        ("empty.ron", "syntax", 1),
        ("bare.ron", "no-nodes", 0),
        ("next.ron", "bad-value", 2),
        ("map.txt", "bad-value", 0),
    ] {
        assert_findings(&project.check(name), &[(code, line)]);
    }
}

#[test]
fn careless_nodes_and_flat_shapes_are_warnings() {
    let map = r#"Map(
        geometry: [FLOOR, Box(min: (500, 500, 0), max: (700, 700, 300)),
            Convex(points: [(0, 0, 0), (1, 1, 1), (2, 2, 2), (3, 3, 3)]), Convex(points: [])],
        nodes: [
            Ground(at: (0, 0, 0)),
            Ground(at: (0, 0, 0)),
            Ground(at: (600, 600, 0)),
            Ground(at: (5000, 0, 0)),
        ])"#;
    let report = Project::with(&[("map.ron", map)]).check("map.ron");
    assert_findings(
        &report,
        &[("bad-shape", 3), ("bad-shape", 3), ("duplicate-node", 6), ("node-in-solid", 7), ("node-no-floor", 8)],
    );
    assert!(report.graph.is_some());
}

#[test]
fn no_damage_to_a_sample_map_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let scraps =
        ["", "0", "-", "1e38", "9999999", "nan", "é", "\"", "(", ")", "{", "}", "\n", "/*", "//", ",", "0.0000001"];
    let (mut compiled, mut refused) = (0, 0);
    for (file, map) in [
        ("depot.ron", "depot.ron"),
        ("ruins.ron", "ruins.ron"),
        ("hills.obj", "ruins.ron"),
        ("outpost.vmf", "outpost.vmf"),
        ("instances/hut.vmf", "outpost.vmf"),
    ] {
        let (project, file, map) = (Project::samples(), format!("maps/{file}"), format!("maps/{map}"));
        let good = project.read(&file);
        for _ in 0..150 {
            let (mut bytes, at) = (good.clone(), random.usize(..good.len()));
            let end = if random.u8(..10) == 0 { bytes.len() } else { (at + random.usize(..4)).min(bytes.len()) };
            bytes.splice(at..end, random.choice(scraps).unwrap().bytes());
            project.write(&file, bytes);
            let report = project.check(&map);
            // A mesh with a corner out of range is reported where the map names it.
            assert_graph_or_error_in(&report, &[&file, &map]);
            report.graph.iter().for_each(|graph| _ = nodegraph::Graph::from_bytes(&graph.to_bytes()).unwrap());
            *if report.graph.is_some() { &mut compiled } else { &mut refused } += 1;
        }
    }
    assert!(compiled > 100 && refused > 100, "{compiled} compiled, {refused} refused");
}

#[test]
fn an_unknown_top_level_field_hides_no_other_fault() {
    let report =
        Project::with(&[("map.ron", "Map(\ngeomtry: [FLOOR],\nnodes: [Ground(at: (0, 0))])")]).check("map.ron");
    assert_findings(&report, &[("syntax", 2), ("syntax", 3)]);
    assert_eq!(report.diagnostics[0].help.as_deref(), Some("did you mean `geometry`?"));
}
