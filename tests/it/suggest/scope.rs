//! Several hulls, the box, progress, and plain tiles.

use std::sync::Mutex;

use nodegraph::audit::{Suggester, add_nodes};
use nodegraph::navmesh::Surface;
use nodegraph::{HullId, Request, Router, World};

use super::{DOOR, arrives, fill};
use crate::coverage::{YARD, coverage_of, graph_of};
use crate::support::{Project, assert_findings, assert_has};

#[test]
fn a_room_that_a_larger_hull_cannot_enter_is_no_island_for_it() {
    let hulls = r#"Hull(name: "human", width: 26, height: 72), Hull(name: "ogré", width: 64, height: 90)"#;
    let (node, start) = ("nodes: [Ground(at: (-300, 0, 0))]", "entities: [Start(at: (-300, 0, 0))]");
    for (start, flags) in [(node, ""), (node, "--hull human"), (start, "")] {
        let map = format!(
            "Map(hulls: [{hulls}], geometry: [{YARD}, {DOOR}, Box(min: (400, -600, -16), max: (1600, 600, 0))], {start})"
        );
        let project = Project::with(&[("map.ron", &map)]);
        project.run(&format!("suggest map.ron --write {flags}"));
        let report = project.check("map.ron");
        assert_findings(&report, &[]);
        assert_has(&project.run(&format!("suggest map.ron {flags}")).stderr, "no node would help");

        let world = World::new(report.graph.unwrap());
        let arrives = |hull, to| {
            Router::new().reachable(&world, &Request::new([-350.0, 150.0, 0.0], to).by(HullId(hull))).unwrap()
        };
        assert!(arrives(0, [1500.0, 500.0, 0.0]) && arrives(1, [-60.0, -150.0, 0.0]));

        // The tags are all that prevent the island.
        project.write("map.ron", String::from_utf8(project.read("map.ron")).unwrap().replace("not:", "was:"));
        assert_has(&project.check("map.ron").diagnostics[0].message, "cut off");
    }
}

#[test]
fn a_start_in_a_closet_is_no_island_for_a_hull_that_cannot_leave_it() {
    let hulls = r#"Hull(name: "human", width: 26, height: 72), Hull(name: "ogre", width: 64, height: 90)"#;
    let hall = "Box(min: (400, -900, -16), max: (2400, 900, 0))";
    let starts = r#"Start(at: (-300, 0, 0)), Start(at: (900, 0, 0))"#;
    let map = format!("Map(hulls: [{hulls}], geometry: [{YARD}, {DOOR}, {hall}], entities: [{starts}])");
    let (nodes, filled) = fill(&map);
    let report = Project::with(&[("map.ron", &filled)]).check("map.ron");
    assert!(report.diagnostics.iter().all(|found| found.code != nodegraph::Code::Island), "{nodes:?}");
    assert!(arrives(&filled, [-350.0, 150.0, 0.0], [2300.0, 800.0, 0.0]));
    let seeded = Suggester::new(&graph_of(&map)).seeds([[-300.0, 0.0, 0.0]]).run().unwrap().nodes;
    assert!(seeded.iter().any(|node| node.at[0] < 0.0 && node.hull == "ogre" && node.tags.is_empty()), "{seeded:?}");
}

#[test]
fn nodes_stay_in_the_box_though_the_start_is_outside_it() {
    let map = format!(
        "Map(geometry: [{YARD}, {DOOR}, Box(min: (200, -60, 0), max: (260, 60, 99))], entities: [Start(at: (-300, 0, 0))])"
    );
    let project = Project::with(&[("map.ron", &map)]);
    let line = "suggest map.ron --within 400,200,50 100,-200,0";
    assert_eq!(project.run(&format!("{line} --write")).stderr, "");
    let graph = project.check("map.ron").graph.unwrap();
    assert!(graph.nodes().len() >= 2 && graph.nodes().iter().all(|node| node.at[0] >= 100.0 && node.at[2] == 0.0));
    assert_has(&project.run(line).stderr, "no node would help");

    project.write("map.ron", map);
    assert_has(&project.run_expecting(1, "suggest map.ron --within -900,0,0 -800,50,50").stderr, "check the box");
    project.run_expecting(2, "suggest map.ron --within 0,0,0");
    project.run_expecting(2, "suggest map.ron --within 0,0,0 nan,1,1");
}

#[test]
fn a_box_makes_a_level_that_is_too_large_workable() {
    let map = "Map(geometry: [Box(min: (-90000, -90000, -16), max: (90000, 90000, 0))])";
    let graph = graph_of(map);
    assert!(Suggester::new(&graph).run().is_err());
    let nodes = Suggester::new(&graph).within([5000.0, 0.0, 0.0], [7000.0, 2000.0, 10.0]).run().unwrap().nodes;
    assert!(nodes.iter().all(|node| (5000.0..=7000.0).contains(&node.at[0]) && (0.0..=2000.0).contains(&node.at[1])));
    let filled = String::from_utf8(add_nodes(map.as_bytes(), &nodes).unwrap()).unwrap();
    assert!(arrives(&filled, [5010.0, 10.0, 0.0], [6990.0, 1990.0, 0.0]));
}

#[test]
fn progress_rises_to_one() {
    let (graph, shares) = (graph_of(&format!("Map(geometry: [YARD, {DOOR}])")), Mutex::new(Vec::new()));
    Suggester::new(&graph).progress(&|share| shares.lock().unwrap().push(share)).run().unwrap();
    let shares = shares.into_inner().unwrap();
    assert!(shares.len() > 5 && shares.is_sorted() && shares[0] < 0.5 && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn a_wide_plain_keeps_its_holes_its_bans_and_the_floor_beneath() {
    // Four quads round a hole, as a mesh.
    let ring = |half: i32| format!("v -{half} -{half} 0\nv {half} -{half} 0\nv {half} {half} 0\nv -{half} {half} 0\n");
    let obj = ring(3000) + &ring(40) + "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";
    let map = r#"Map(geometry: [Mesh(path: "plain.obj", up: Z, at: (400, 400, 0)), Box(min: (2000, 2000, -216), max: (2200, 2200, -200))],
        areas: [Area(shape: Box(min: (-1300, 300, 0), max: (-1200, 400, 50)), exclude: true)])"#;
    let project = Project::with(&[("map.ron", map), ("plain.obj", &obj)]);
    let report = nodegraph::Compiler::new(project.path("map.ron")).needs_nodes(false).check();
    let graph = report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics));
    let (cellar, [from, to]) = ([2100.0, 2100.0, -200.0], [[-2500.0, -2400.0, 0.0], [3300.0, -1000.0, 0.0]]);
    let surface = Surface::new(&graph, HullId(0), &[from, cellar]).unwrap();
    let counts = |at: [f32; 3]| surface.connects(at, at);
    assert_eq!([[400.0, 400.0, 0.0], [-1250.0, 350.0, 0.0], cellar].map(counts), [false, false, true]);
    assert!((0.99..1.0).contains(&(surface.area() / 6000.0_f32.powi(2))), "{}", surface.area());
    assert_eq!(surface.shortest_path(from, to).unwrap().len(), 2);
}

#[test]
fn every_point_of_a_plain_is_in_range_of_a_node() {
    let (nodes, filled) = fill("Map(geometry: [Box(min: (-2600, -2600, -16), max: (2600, 2600, 0))])");
    let (surface, mut random) = (coverage_of(&filled).surface, fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let at = glam::Vec3::from(surface.point([random.f32(), random.f32(), random.f32()]).unwrap());
        assert!(nodes.iter().any(|node| at.distance(node.at.into()) <= 720.0), "{at}");
    }
}
