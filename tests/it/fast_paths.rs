//! Each quick way to an answer gives the answer of the plain one.

use fastrand::Rng;
use nodegraph::{Compiler, Graph, HullId, Move, Outcome, Request, Router, Traveller, World};
use serde_json::json;

use crate::properties::{compile, random_map};
use crate::support::{Level, Project};

/// Requests between random places near nodes.
fn random_requests(graph: &Graph, hull: HullId, count: usize) -> Vec<Request> {
    let mut random = Rng::with_seed(1);
    let (spread, up) = (graph.settings().link_range / 2.0, graph.up());
    let mut place = || {
        let mut at = random.choice(graph.nodes()).unwrap().at;
        for axis in [0, 1 + usize::from(up == nodegraph::Up::Y)] {
            at[axis] += (random.f32() - 0.5) * spread;
        }
        at
    };
    (0..count).map(|_| Request::new(place(), place()).by(hull)).collect()
}

/// Asserts that smoothed routes are equal with the floor map and without it. Returns how many arrive.
///
/// The map rules out some joins, which changes the heuristic. So a few searches take another path of the same cost.
pub fn compare_routes(bytes: &[u8], hull: HullId, count: usize) -> usize {
    let worlds = [true, false].map(|is_on| {
        let mut graph = Graph::from_bytes(bytes).unwrap();
        graph.set_surveying(is_on);
        World::new(graph)
    });
    let (mut router, mut arrived, mut ties) = (Router::new(), 0, 0);
    for mut request in random_requests(worlds[0].graph(), hull, count) {
        let mut both = |request: &Request| worlds.each_ref().map(|world| router.route(world, request).unwrap());
        let [mapped, probed] = both(&request);
        if mapped != probed {
            request.smooth = false;
            let [a, b] = both(&request).map(|it| it.route().cloned().unwrap());
            assert!(a.legs != b.legs && (a.cost - b.cost).abs() < 1e-6 * a.cost, "{request:?}\n{a:?}\n{b:?}");
            ties += 1;
        }
        arrived += usize::from(mapped.route().is_some());
    }
    assert!(ties <= count / 20, "{ties} ties");
    assert_eq!(worlds.each_ref().map(|world| world.graph().survey_floor(hull) > 0), [true, false]);
    arrived
}

#[test]
fn the_floor_map_changes_no_route() {
    for name in ["depot", "harbour", "outpost", "ruins", "valley"] {
        let arrived = compare_routes(&std::fs::read(format!("graphs/{name}.graph")).unwrap(), HullId(0), 150);
        assert!(arrived > 15, "{name}: {arrived}");
    }
    for seed in 0..6 {
        assert!(compare_routes(&compile(&random_map(seed), "").to_bytes(), HullId(seed as u32 % 2), 150) > 15);
    }
}

/// Among the routes in the depot that are one straight walk, the share that read no solid.
///
/// With a tile budget of 0, each read of a solid unpacks its tile. A warm router allocates for nothing else.
fn share_of_walks_without_a_probe(is_surveying: bool) -> f32 {
    let mut graph = Graph::load("graphs/depot.graph").unwrap();
    graph.set_tile_budget(Some(0));
    graph.set_surveying(is_surveying);
    let (requests, world, mut router) = (random_requests(&graph, HullId(0), 600), World::new(graph), Router::new());
    let (mut walks, mut unprobed) = (0_u16, 0_u16);
    for request in requests {
        let Ok(Outcome::Arrived(route)) = router.route(&world, &request) else { continue };
        if matches!(&route.legs[..], [leg] if leg.by == Move::Walk && leg.gates.is_empty()) {
            router.recycle(route);
            let allocations = allocation_counter::measure(|| _ = router.route(&world, &request));
            walks += 1;
            unprobed += u16::from(allocations.count_total == 0);
        }
    }
    assert!(walks > 30, "only {walks} walks");
    f32::from(unprobed) / f32::from(walks)
}

#[test]
fn the_floor_map_answers_most_straight_walks() {
    let [surveyed, probed] = [true, false].map(share_of_walks_without_a_probe);
    assert!(surveyed > 0.5 && probed == 0.0, "{surveyed} with the floor map, {probed} without");
}

#[test]
fn nodes_behind_a_wall_cost_a_route_no_work() {
    let map = r#"Map(geometry: [Box(min: (0, 0, -9), max: (800, 800, 0)), Box(min: (390, 0, 0), max: (410, 800, 200)),
        Prefab(path: "node.ron", copies: [Grid(at: (50, 50, 0), count: (8, 8), spacing: (100, 100))])])"#;
    let project = Project::with(&[("map.ron", map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")]);
    let bytes = project.level("map.ron").graph().to_bytes();
    let [mapped, probed] = [true, false].map(|is_on| {
        let (mut graph, mut router) = (Graph::from_bytes(&bytes).unwrap(), Router::new());
        graph.set_surveying(is_on);
        let outcome = router.route(&World::new(graph), &Request::new([300.0, 420.0, 0.0], [500.0, 380.0, 0.0]));
        assert_eq!(outcome.unwrap(), Outcome::Unreachable);
        router.work()
    });
    assert!(mapped == 1 && probed > 30, "{mapped} with the floor map, {probed} without");
}

/// Asserts that each of Source's ten hulls gets the same links among the others as alone. Returns the number of links.
pub fn compare_hulls(map: &std::path::Path) -> usize {
    let graph = |preset: &str| Compiler::new(map).presets([preset]).check().graph.unwrap();
    let (all, links) =
        (graph("source"), |graph: &Graph, hull| Vec::from_iter(graph.links(hull).map(|link| format!("{link:?}"))));
    for (hull, name) in all.hull_ids().zip(all.hulls().iter().map(|hull| &hull.name)) {
        assert_eq!(links(&all, hull), links(&graph(&format!("source.{name}")), HullId(0)), "{name} in {map:?}");
    }
    all.link_count()
}

#[test]
fn hulls_get_the_same_links_together_as_alone() {
    for seed in 0..3 {
        let (text, nodes) = random_map(seed);
        let text = text.replace("SETTINGS", "").replace("NODES", &nodes.join(","));
        assert!(compare_hulls(&Project::with(&[("map.ron", &text)]).path("map.ron")) > 1000);
    }
}

#[test]
fn on_dense_ground_the_links_are_those_that_probes_find() {
    let map = r#"Map(settings: (link_range: 400, prune: false), geometry: [
        Terrain(name: "hills", min: (0, 0, 0), max: (1200, 1200, 300), cell: 24, wavelength: 700),
        Scatter(shapes: [Box(min: (-70, -6, -50), max: (70, 6, 40))], on: "hills", min: (0, 0, 0), max: (1200, 1200, 0), spacing: 300),
        Prefab(path: "node.ron", on: "hills", copies: [Grid(at: (60, 60, 60), count: (10, 10), spacing: (120, 120), jitter: 40)])])"#;
    let level =
        Project::with(&[("map.ron", map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")]).level("map.ron");
    let (world, graph, mut router, mut counts) = (level.0.world(), level.graph(), Router::new(), [0, 0]);
    let placed = Vec::from_iter(
        graph.node_ids().filter_map(|node| Some((node, glam::Vec3::from(graph.rest(node, HullId(0))?)))),
    );
    for (&(from, here), &(to, there)) in placed.iter().flat_map(|a| placed.iter().map(move |b| (a, b))) {
        if from != to && here.distance(there) < 400.0 {
            let is_clear = router.probe(world, &Traveller::default(), Move::Walk, from, to).unwrap().refusal.is_none();
            assert_eq!(graph.links_from(from, HullId(0)).any(|link| link.to == to), is_clear, "{from:?} to {to:?}");
            counts[usize::from(is_clear)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn a_warm_router_allocates_nothing() {
    let (world, mut router, mut random) =
        (World::new(Graph::load("graphs/ruins.graph").unwrap()), Router::new(), Rng::with_seed(1));
    let mut place = || random.choice(world.graph().nodes()).unwrap().at.map(|axis| axis + 0.1);
    let mut requests = Vec::from_iter((0..200).map(|_| Request::new(place(), place())));
    let is_bare =
        |leg: &nodegraph::Leg| leg.gates.is_empty() && leg.action.is_none() && leg.labels == Default::default();
    requests.retain(|request| {
        router.route(&world, request).unwrap().route().is_some_and(|route| route.legs.iter().all(is_bare))
    });
    let mut route_all = || {
        for request in &requests {
            if let Ok(Outcome::Arrived(route)) = router.route(&world, request) {
                router.recycle(route);
            }
        }
    };
    assert!(allocation_counter::measure(&mut route_all).count_total > 0 && requests.len() > 50);
    assert_eq!(allocation_counter::measure(&mut route_all).count_total, 0);
}

#[test]
fn a_walk_along_an_axis_meets_a_wall_whatever_the_hulls_width() {
    let hulls =
        String::from_iter((8..104).map(|width| format!(r#"Hull(name: "{width}", width: {width}, height: 72),"#)));
    let walls = "Box(min: (0, -4000, 0), max: (8, 4000, 200)), Box(min: (-4000, 0, 0), max: (4000, 8, 200))";
    let nodes = "Air(at: (-500, -500, 300)), Air(at: (500, 500, 300))";
    for hulls in Vec::from_iter(hulls.split_inclusive("),")).chunks(16) {
        let mut level =
            Level::new(&format!("Map(hulls: [{}], geometry: [FLOOR, {walls}], nodes: [{nodes}])", hulls.concat()));
        for hull in level.graph().hulls().to_vec() {
            for to in [[200, -200, 0], [-200, 200, 0]] {
                level.route(
                    json!({"from": [-200, -200, 0], "to": to, "hull": hull.name}),
                    json!({"status": "unreachable"}),
                );
            }
        }
    }
}

/// Sheets that run along Y, each given by the X and Z of its folds, for a hull 64 wide.
fn sheets(profiles: &[&[[i32; 2]]], height: u32, nodes: &str) -> Level {
    let quad = |fold: &[[i32; 2]]| {
        let corners = [(0, -1000), (1, -1000), (1, 400), (0, 400)];
        String::from_iter(corners.map(|(end, y)| format!("v {} {y} {}\n", fold[end][0], fold[end][1])))
            + "f -4 -3 -2 -1\n"
    };
    let mesh = String::from_iter(profiles.iter().flat_map(|folds| folds.windows(2)).map(quad));
    let hull = format!(r#"Hull(name: "wide", width: 64, height: {height})"#);
    let map = format!(r#"Map(hulls: [{hull}], geometry: [Mesh(path: "a.obj", up: Z)], nodes: [{nodes}])"#);
    Project::with(&[("a.ron", &map), ("a.obj", &mesh)]).level("a.ron")
}

#[test]
fn a_seam_in_a_steep_ramp_is_no_wall() {
    let nodes = "Air(at: (-500, -500, 3000)), Air(at: (500, 500, 3000))";
    let mut level = sheets(&[&[[-1000, -1000], [8, 8], [1000, 1000]]], 88, nodes);
    // The ramp rises at 45 degrees, so the hull rests on its edge: at x = 38, plus the clearance of 1/32.
    let leg = json!({"move": "walk", "from": [6, 0, 38.03], "to": [6, 390, 38.03]});
    level.route(json!({"from": [6, 0, 70], "to": [6, 390, 70]}), json!({"status": "arrived", "legs": [leg]}));

    let mut unsurveyed = Graph::from_bytes(&level.graph().to_bytes()).unwrap();
    unsurveyed.set_surveying(false);
    let route = |world| Router::new().route(world, &Request::new([6.0, 0.0, 70.0], [6.0, 390.0, 70.0])).unwrap();
    assert_eq!(route(level.0.world()), route(&World::new(unsurveyed)));
}

#[test]
fn ramps_that_cross_are_not_one_floor() {
    let mut level = sheets(&[&[[-952, -500], [1048, 500]], &[[-952, 500], [1048, -500]]], 32, "Air(at: (0, 0, 3000))");
    level.route(json!({"from": [128, 0, -40], "to": [128, 20, 90]}), json!({"status": "unreachable"}));
}
