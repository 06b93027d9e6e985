//! The walkable surface, and how much of it the nodes cover.

#![cfg(feature = "navmesh")]

use std::sync::Arc;

use glam::{Vec2, Vec3};
use nodegraph::audit::Coverage;
use nodegraph::navmesh::Surface;
use nodegraph::{Compiler, Graph, HullId};
use petgraph::graphmap::UnGraphMap;
use serde_json::{Value, json};

use crate::support::{Project, assert_findings, assert_has, assert_json};

/// 800 by 400.
pub const YARD: &str = "Box(min: (-400, -200, -16), max: (400, 200, 0))";

pub fn graph_of(map: &str) -> Arc<Graph> {
    let project = Project::with(&[("map.ron", &map.replace("YARD", YARD))]);
    let report = Compiler::new(project.path("map.ron")).needs_nodes(false).check();
    report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics)).into()
}

pub fn coverage_of(map: &str) -> Coverage {
    Coverage::new(&graph_of(map), HullId(0), &[]).unwrap()
}

/// The depot, without the nodes in its vault or the claims that name them.
pub fn depot_with_an_empty_vault() -> Project {
    let project = Project::samples();
    let text = String::from_utf8(project.read("maps/depot.ron")).unwrap();
    let is_kept = |line: &&str| !["\"vault\"", "(688, 290, 0)", "(570, 528, 0)"].iter().any(|part| line.contains(part));
    project.write("maps/depot.ron", String::from_iter(text.split_inclusive('\n').filter(is_kept)));
    project
}

pub fn is_in_the_vault([x, y, z]: [f32; 3]) -> bool {
    (496.0..=896.0).contains(&x) && (216.0..=608.0).contains(&y) && z.abs() < 4.0
}

fn length(path: &[[f32; 3]]) -> f32 {
    path.windows(2).map(|leg| Vec3::from(leg[0]).distance(leg[1].into())).sum()
}

#[test]
fn a_room_without_nodes_is_a_large_hole() {
    let holes = |project: Project| {
        let report: Value =
            serde_json::from_str(&project.run("coverage maps/depot.ron --hull human --json").stdout).unwrap();
        let point = |value: &Value| serde_json::from_value::<[f32; 3]>(value.clone()).unwrap();
        let in_the_vault = |hole: &Value| ["at", "min", "max"].iter().all(|key| is_in_the_vault(point(&hole[key])));
        Vec::from_iter(
            report["holes"].as_array().unwrap().iter().map(|hole| (in_the_vault(hole), hole["area"].as_f64().unwrap())),
        )
    };
    assert!(holes(Project::samples()).iter().all(|&(in_the_vault, _)| !in_the_vault));
    let found = holes(depot_with_an_empty_vault());
    let lost: f64 = found.iter().filter(|hole| hole.0).map(|hole| hole.1).sum();
    // The rest can be seen through the door. The trench, which a drop leads into, is the other large hole.
    assert!(found[..2].iter().any(|hole| hole.0) && lost > 0.6 * 374.0 * 366.0, "{found:?}");
}

#[test]
fn the_surface_obeys_the_hull() {
    let wall = |from: f32, to: f32, bottom: f32| format!("Box(min: (-8, {from}, {bottom}), max: (8, {to}, 300))");
    let door = |width: f32| format!("{}, {}", wall(-200.0, 0.0, 0.0), wall(width, 200.0, 0.0));
    let ledge = |height: f32| format!("Box(min: (0, -200, 0), max: (400, 200, {height}))");
    let ramp = |run: f32| {
        let side = |y: f32| format!("({}, {y}, 0), (0, {y}, 0), (0, {y}, 100)", -run);
        format!("{}, Convex(points: [{}, {}])", ledge(100.0), side(-200.0), side(200.0))
    };
    let pond = |depth: f32| format!("Water(min: (-50, -200, 0), max: (50, 200, {depth}))");
    let cases = [
        (door(34.0), door(25.0), [0.0, 0.0]),
        (wall(-200.0, 200.0, 72.5), wall(-200.0, 200.0, 71.5), [0.0, 0.0]),
        (ledge(18.0), ledge(18.5), [18.0, 18.5]),
        (ramp(100.0), ramp(90.0), [100.0, 100.0]),
        (pond(19.0), pond(21.0), [0.0, 0.0]),
    ];
    for (passable, impassable, heights) in cases {
        for (obstacle, height, passes) in [(passable, heights[0], true), (impassable, heights[1], false)] {
            let hull = r#"Hull(name: "human", width: 26, height: 72, wade: 20)"#;
            let graph = graph_of(&format!("Map(hulls: [{hull}], geometry: [YARD, {obstacle}])"));
            let ends = [[-300.0, 0.0, 0.0], [300.0, 0.0, height]];
            let surface = Surface::new(&graph, HullId(0), &ends).unwrap();
            assert!(ends.iter().all(|&end| surface.connects(end, end)));
            assert_eq!(surface.connects(ends[0], ends[1]), passes, "{obstacle}");
        }
    }
}

#[test]
fn a_platform_is_floor_and_a_banned_area_is_not() {
    let banks = "Box(min: (-400, -99, -16), max: (-50, 99, 0)), Box(min: (50, -99, -16), max: (400, 99, 0))";
    let bridge =
        r#"movables: [Platform(name: "bridge", shapes: [Box(min: (-50, -40, -8), max: (50, 40, 0))], open: false)]"#;
    let ban = "areas: [Area(shape: Box(min: (-10, -99, 0), max: (10, 99, 50)), exclude: true)]";
    let crosses = |rest: String| {
        let graph = graph_of(&format!("Map(geometry: [{banks}], nodes: [Ground(at: (-300, 0, 0))], {rest})"));
        Surface::new(&graph, HullId(0), &[]).unwrap().connects([-300.0, 0.0, 0.0], [300.0, 0.0, 0.0])
    };
    assert_eq!([String::new(), bridge.to_owned(), format!("{bridge}, {ban}")].map(crosses), [false, true, false]);
}

#[test]
fn roofs_and_the_space_beneath_count_only_when_seeded() {
    let storeys =
        "YARD, Box(min: (-500, -300, 200), max: (500, 300, 216)), Box(min: (-600, -400, -216), max: (600, 400, -200))";
    let pillars = "Box(min: (90, 90, 0), max: (99, 99, 200)), Box(min: (-99, -99, 0), max: (-90, -90, 200))";
    let area = |nodes: &str, seeds: &[[f32; 3]]| {
        let graph = graph_of(&format!("Map(geometry: [{storeys}, {pillars}], nodes: [{nodes}])"));
        Surface::new(&graph, HullId(0), seeds).unwrap().area()
    };
    let yard = area("Ground(at: (0, 0, 0))", &[]);
    assert!((0.93..1.0).contains(&(yard / (800.0 * 400.0))), "{yard}");
    assert_eq!(area("", &[]), yard);
    let roof = area("Ground(at: (0, 0, 0))", &[[0.0, 0.0, 220.0]]) - yard;
    assert!((0.93..1.0).contains(&(roof / (1000.0 * 600.0))), "{roof}");
}

/// The shortest way among boxes, by their visibility graph.
fn shortest_among(boxes: &[[Vec2; 2]], from: Vec2, to: Vec2) -> Option<f32> {
    let corners = boxes.iter().flat_map(|&[min, max]| [min, max, min.with_x(max.x), min.with_y(max.y)]);
    let points: Vec<Vec2> = [from, to].into_iter().chain(corners).collect();
    let crosses = |a: Vec2, b: Vec2, [min, max]: [Vec2; 2]| {
        let (near, far) = ((min + 0.01 - a) / (b - a), (max - 0.01 - a) / (b - a));
        near.min(far).max_element().max(0.0) < near.max(far).min_element().min(1.0)
    };
    let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let clear = pairs.filter(|&(a, b)| !boxes.iter().any(|&solid| crosses(points[a], points[b], solid)));
    let sight = UnGraphMap::<usize, f32>::from_edges(clear.map(|(a, b)| (a, b, points[a].distance(points[b]))));
    petgraph::algo::dijkstra(&sight, 0, Some(1), |edge| *edge.2).get(&1).copied()
}

#[test]
fn the_shortest_path_is_that_of_a_visibility_graph() {
    let mut random = fastrand::Rng::with_seed(6);
    // With a hull 32 wide, walls at these places leave the surface exactly the boxes grown by 20.
    let mut pillar = || {
        let min = Vec2::new(random.i32(-70..60) as f32, random.i32(-70..60) as f32) * 8.0 + 4.0;
        [min, min + Vec2::new(random.i32(1..24) as f32, random.i32(1..24) as f32) * 8.0]
    };
    let pillars: Vec<[Vec2; 2]> = (0..24).map(|_| pillar()).collect();
    let solid =
        |[min, max]: &[Vec2; 2]| format!("Box(min: ({}, {}, 0), max: ({}, {}, 99)),", min.x, min.y, max.x, max.y);
    let graph = graph_of(&format!(
        r#"Map(hulls: [Hull(name: "human", width: 32, height: 72)], nodes: [Ground(at: (-790, -790, 0))],
               geometry: [{} Box(min: (-800, -800, -16), max: (800, 800, 0))])"#,
        String::from_iter(pillars.iter().map(solid))
    ));
    let surface = Surface::new(&graph, HullId(0), &[]).unwrap();
    // A little more, so that nothing slips between two that touch.
    let grown: Vec<[Vec2; 2]> = pillars.iter().map(|&[min, max]| [min - 20.02, max + 20.02]).collect();
    let mut bent = 0;
    for _ in 0..60 {
        let [from, to] = [(); 2].map(|()| surface.point([random.f32(), random.f32(), random.f32()]).unwrap());
        let path = surface.shortest_path(from, to).unwrap();
        let expected = shortest_among(&grown, Vec2::from_slice(&from), Vec2::from_slice(&to)).unwrap();
        assert!((length(&path) - expected).abs() < 0.3, "{path:?} is not {expected} long");
        bent += usize::from(path.len() > 3);
    }
    assert!(bent > 10);
}

#[test]
fn a_way_that_the_links_lack_is_a_detour() {
    let map = |nodes: &str| {
        let wall = "Box(min: (-8, -160, 0), max: (8, 160, 99))";
        format!(
            "Map(geometry: [YARD, {wall}], nodes: [Ground(at: (-60, -120, 0)), Ground(at: (60, -120, 0)), {nodes}])"
        )
    };
    let detours = |nodes: &str| {
        Vec::from_iter(coverage_of(&map(nodes)).detours.iter().map(|found| (found.route, found.at[1] < -160.0)))
    };
    assert_eq!(detours(""), [(None, true)]);
    assert_eq!(detours("Ground(at: (-60, 185, 0)), Ground(at: (60, 185, 0))"), [(Some(730.0), true)]);
    assert_eq!(detours("Ground(at: (-60, -185, 0)), Ground(at: (60, -185, 0))"), []);
}

#[test]
fn a_map_can_demand_a_coverage() {
    let check = |claim: &str, areas: &str| {
        let wall = "Box(min: (-8, -140, 0), max: (8, 200, 99))";
        let map = format!(
            "Map(geometry: [{YARD}, {wall}], nodes: [Ground(at: (-300, 150, 0))], areas: [{areas}],\nexpect: [{claim}])"
        );
        Project::with(&[("map.ron", &map)]).check("map.ron")
    };
    assert_findings(&check("Coverage(at_least: 0.45)", ""), &[]);
    let failed = check("Coverage(at_least: 0.9)", "");
    assert_findings(&failed, &[("expectation-failed", 2)]);
    assert_has(&failed.diagnostics[0].message, "expected a coverage of 90% for human, but it is ");
    assert!(failed.diagnostics[0].at.unwrap()[0] > 8.0);
    let unwanted = "Area(shape: Box(min: (-30, -200, 0), max: (400, 200, 50)), suggest: false)";
    assert_findings(&check("Coverage(at_least: 1)", unwanted), &[]);
    assert_findings(&check("Coverage(at_least: 90)", ""), &[("bad-value", 2)]);
    assert_findings(&check(r#"Coverage(at_least: 1, hull: "ogre")"#, ""), &[("unknown-hull", 2)]);
}

#[test]
fn the_navmesh_is_dumped_with_its_holes_left_open() {
    let map = format!(
        "Map(geometry: [{YARD}, Box(min: (-5, -5, 0), max: (5, 5, 99)), Box(min: (200, 50, 0), max: (210, 60, 99))])"
    );
    let project = Project::with(&[("map.ron", &map)]);
    let obj = project.run("dump map.ron --format obj --seed 100,0,0").stdout;
    let rows = |tag: &'static str| obj.lines().filter_map(move |line| line.strip_prefix(tag)).map(|row| row.split(' '));
    let numbers = rows("v ").map(|row| Vec::from_iter(row.map(|word| word.parse::<f32>().unwrap())));
    let vertices: Vec<Vec2> = numbers.map(|at| Vec2::new(at[0], -at[2])).collect();
    let mut area = 0.0;
    for face in rows("f ").map(|row| Vec::from_iter(row.map(|word| vertices[word.parse::<usize>().unwrap() - 1]))) {
        let edges = || face.iter().zip(face.iter().cycle().skip(1));
        area += edges().map(|(a, b)| a.perp_dot(*b) / 2.0).sum::<f32>();
        for pillar in [Vec2::ZERO, Vec2::new(205.0, 55.0)] {
            assert!(edges().any(|(&a, &b)| (b - a).perp_dot(pillar - a) < 0.0), "{face:?} paves over {pillar}");
        }
    }
    assert!((0.9..1.0).contains(&(area / (800.0 * 400.0))), "{area}");

    let gltf = gltf::Gltf::from_slice(project.run("dump map.ron --format gltf --coverage").stdout.as_bytes()).unwrap();
    assert!(gltf.meshes().any(|mesh| mesh.name() == Some("navmesh")));
    assert_has(&project.run("dump map.ron --format svg --coverage").stdout, r#"class="hole""#);
}

#[test]
fn a_level_without_nodes_has_no_coverage_and_bad_requests_are_refused() {
    let hulls = r#"Hull(name: "human", width: 26, height: 72), Hull(name: "bee", width: 4, height: 4, moves: [Fly])"#;
    let project =
        Project::with(&[("map.ron", &format!("Map(hulls: [{hulls}], geometry: [{YARD}])")), ("void.ron", "Map()")]);
    let run = project.run("coverage map.ron --json");
    assert_json(&serde_json::from_str(&run.stdout).unwrap(), json!({"hull": "human", "share": 0, "holes": [{}]}));
    assert_has(&run.stderr, "the level is taken to be");
    assert_has(&project.run("coverage void.ron").stdout, "there is no floor that it can stand on");
    for (arguments, why) in [("--seed 900,0,0", "cannot be at the seed"), ("--hull bee", "only a hull that walks")] {
        let run = project.run_expecting(2, &format!("coverage map.ron {arguments}"));
        assert_has(&run.stderr, why);
    }
}

/// Whether the floor at the point counts, for a hull with those moves.
fn counts(moves: &str, rest: &str, at: [f32; 3]) -> bool {
    let hull = format!(r#"Hull(name: "human", width: 26, height: 72, wade: 30, moves: [Walk, {moves}])"#);
    coverage_of(&format!("Map(hulls: [{hull}], {rest})")).surface.connects(at, at)
}

/// A block that the hull starts on, whose top is at 0 and ends at an X of 0.
const BANK: &str = "Box(min: (-200, -100, -400), max: (0, 100, 0))";

fn other_bank(gap: f32, top: f32) -> String {
    format!("{BANK}, Box(min: ({gap}, -100, -400), max: ({}, 100, {top}))", gap + 200.0)
}

#[test]
fn floor_counts_if_a_drop_or_a_jump_leads_to_it_and_not_past_their_limits() {
    for (moves, gap, top, is_reached) in [
        ("Drop", 0.0, -190.0, true),
        ("Drop", 0.0, -195.0, false),
        ("Drop", 80.0, -100.0, false),
        ("Drop", 0.0, 60.0, false),
        ("Climb", 0.0, -100.0, false),
        ("Jump", 0.0, 75.0, true),
        ("Jump", 0.0, 85.0, false),
        ("Jump", 245.0, 0.0, true),
        ("Jump", 270.0, 0.0, false),
    ] {
        let map = format!("geometry: [{}], nodes: [Ground(at: (-100, 0, 0))]", other_bank(gap, top));
        assert_eq!(counts(moves, &map, [gap + 100.0, 0.0, top]), is_reached, "{moves} over {gap} to {top}");
    }
}

#[test]
fn moves_follow_one_another_but_pass_no_wall_and_no_ban() {
    let map = |more: &str, rest: &str| {
        let third = "Box(min: (300, -100, -400), max: (500, 100, -120))";
        format!("geometry: [{}, {third}, {more}], nodes: [Ground(at: (-100, 0, 0))], {rest}", other_bank(0.0, -150.0))
    };
    let (far, wall) = ([400.0, 0.0, -120.0], "Box(min: (240, -400, -400), max: (260, 400, 400))");
    let ban = "areas: [Area(shape: Box(min: (240, -400, -400), max: (260, 400, 400)), exclude: true)]";
    assert!(counts("Drop, Jump", &map("", ""), far));
    assert!(!counts("Drop, Jump", &map(wall, ""), far) && !counts("Drop, Jump", &map("", ban), far));
    // The top of a roof that is within a jump's height, seen from beneath.
    let room = "YARD, Box(min: (-500, -300, 74), max: (500, 300, 78))";
    assert!(!counts("Drop, Jump", &format!("geometry: [{room}], nodes: [Ground(at: (0, 0, 0))]"), [0.0, 0.0, 78.0]));
}

#[test]
fn floor_counts_if_a_ladder_a_swim_or_a_forced_link_leads_to_it() {
    let start = r#"Ground(name: "start", at: (-100, 0, 0))"#;
    let ladder = "Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 300), yaw: 0)";
    let tower = format!("geometry: [{}], nodes: [{start}, {ladder}]", other_bank(0.0, 300.0));
    assert_eq!(["Climb", "Drop"].map(|moves| counts(moves, &tower, [100.0, 0.0, 300.0])), [true, false]);

    let river = |top: f32| {
        let water = "Water(min: (0, -100, -400), max: (600, 100, -8))";
        format!("geometry: [{}, {water}], nodes: [{start}]", other_bank(600.0, top))
    };
    assert_eq!(["Swim", "Drop"].map(|moves| counts(moves, &river(0.0), [700.0, 0.0, 0.0])), [true, false]);
    assert!(!counts("Swim", &river(60.0), [700.0, 0.0, 60.0]));

    let nodes =
        format!(r#"geometry: [{}], nodes: [{start}, Air(name: "exit", at: (700, 0, 99))]"#, other_bank(600.0, 0.0));
    let teleport = format!(r#"{nodes}, links: [Force(from: "start", to: "exit", by: Teleport)]"#);
    assert_eq!([teleport, nodes].map(|map| counts("", &map, [700.0, 0.0, 0.0])), [true, false]);
}

const BALCONY: &str = r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Drop])],
    geometry: [Box(min: (-600, -100, -16), max: (-400, 100, 128)), YARD, Box(min: (900, -200, -16), max: (1500, 200, 0))],
    nodes: [Ground(at: (-500, 0, 128))])"#;

#[test]
fn a_yard_below_a_balcony_is_a_hole_until_it_has_nodes() {
    let coverage = coverage_of(BALCONY);
    assert!(coverage.share < 0.5 && coverage.holes[0].at[2] == 0.0, "{:?}", coverage.holes);
    let nodes = nodegraph::audit::Suggester::new(&graph_of(BALCONY)).run().unwrap().nodes;
    assert!(nodes.iter().all(|node| node.at[0] < 400.0), "{nodes:?}");
    let filled = String::from_utf8(nodegraph::audit::add_nodes(BALCONY.as_bytes(), &nodes).unwrap()).unwrap();
    assert!(coverage_of(&filled).share > 0.99);
}

#[test]
fn the_top_of_a_crate_needs_no_node_for_a_hull_that_jumps() {
    let map = r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Jump])],
        geometry: [YARD, Box(min: (0, 0, 0), max: (64, 64, 48))],
        nodes: [Ground(at: (-99, -99, 0)), Ground(at: (160, 160, 0)), Ground(at: (-99, 160, 0)), Ground(at: (160, -99, 0))])"#;
    let coverage = coverage_of(map);
    assert!(coverage.surface.connects([32.0, 32.0, 48.0], [32.0, 32.0, 48.0]));
    assert_eq!(coverage.holes, []);
    assert_eq!(nodegraph::audit::Suggester::new(&graph_of(map)).run().unwrap().nodes, []);
}

#[test]
fn floor_counts_from_a_player_start_in_a_map_and_in_its_graph_file() {
    let map = |file: &str| {
        let ceiling = "Box(min: (900, -99, 74), max: (1100, 99, 90))";
        let rooms = format!("{YARD}, Box(min: (900, -99, -16), max: (1100, 99, 0)), {ceiling}");
        let hull = r#"Hull(name: "human", width: 26, height: 72)"#;
        format!(
            r#"Map(hulls: [{hull}], geometry: [{rooms}, Import(path: "{file}", at: (1000, 0, 0))], nodes: [Ground(at: (0, 0, 0))])"#
        )
    };
    let quake = |game: &str, class: &str, height: u8| {
        let entity = format!("{{\n\"classname\" \"{class}\"\n\"origin\" \"0 0 {height}\"\n}}");
        format!("// Game: {game}\n{{\n\"classname\" \"worldspawn\"\n}}\n{entity}\n")
    };
    let hammer = "world\n{\n}\nentity\n{\n\"classname\" \"info_player_start\"\n\"origin\" \"0 0 1\"\n}\n";
    for (file, text, is_counted) in [
        ("level.vmf", hammer.to_owned(), true),
        ("level.map", quake("Quake", "info_player_deathmatch", 24), true),
        ("level.map", quake("Half-Life", "info_player_start", 36), true),
        ("level.map", quake("Quake 3", "team_CTF_redspawn", 24), true),
        ("level.map", quake("Quake 3", "info_player_intermission", 24), false),
    ] {
        let level = Project::with(&[("map.ron", &map(file)), (file, &text)]).level("map.ron");
        let coverage = Coverage::new(level.0.world().graph(), HullId(0), &[]).unwrap();
        assert_eq!(coverage.holes.iter().any(|hole| hole.at[0] > 900.0), is_counted, "{text}");
    }
}
