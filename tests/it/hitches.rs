//! A change or a road costs a router only what lies near it, and no answer depends on what a router has cached.

use std::sync::Arc;

use fastrand::Rng;
use nodegraph::{
    BlockerShape, Danger, Follower, Graph, HullId, Move, NodeId, PendingRoute, Request, Router, Traveller, Wanted,
    World,
};

use crate::properties::{compile, random_map};
use crate::support::Project;

/// A flat level with a square of nodes, 300 apart.
fn field(side: u32, rest: &str) -> Arc<Graph> {
    jittered_field(side, 90, rest)
}

fn jittered_field(side: u32, jitter: u32, rest: &str) -> Arc<Graph> {
    let map = format!(
        r#"Map(geometry: [Box(min: (0, 0, -9), max: (30000, 30000, 0)),
            Prefab(path: "node.ron", copies: [Grid(at: (150, 150, 0), count: ({side}, {side}), spacing: (300, 300), jitter: {jitter})])],
        {rest})"#
    );
    let project = Project::with(&[("map.ron", &map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")]);
    project.level("map.ron").0.world().graph().clone()
}

fn post(base: [f32; 3]) -> BlockerShape {
    BlockerShape::Cylinder { base, radius: 30.0, height: 80.0 }
}

fn point(random: &mut Rng, side: f32) -> [f32; 3] {
    [random.f32() * side, random.f32() * side, 0.0]
}

/// 900 nodes among 100 blockers, and a router that has the links of all of them.
fn busy_field() -> (World, Router) {
    let (mut world, mut router, mut random) = (World::new(field(30, "")), Router::new(), Rng::with_seed(1));
    for id in 0..100 {
        world.edit().add_blocker("o", Some(&id.to_string()), post(point(&mut random, 9000.0)), true).unwrap();
    }
    assert!(relinking(&mut router, &world, &Traveller::default()) > 900);
    (world, router)
}

/// Measures the work of bringing every node's links up to date. Each new node and each new detour allocates.
fn relinking(router: &mut Router, world: &World, traveller: &Traveller) -> u64 {
    allocation_counter::measure(|| router.warm(world, traveller).unwrap()).count_total
}

#[test]
fn any_number_of_moves_costs_only_the_links_near_them() {
    let ((mut world, mut router), traveller) = (busy_field(), Traveller::default());
    let (whole, mut random) = (relinking(&mut Router::new(), &world, &traveller), Rng::with_seed(2));
    for to in (0..3000).map(|_| point(&mut random, 600.0)).chain([[450.0, 600.0, 0.0]]) {
        world.edit().update_blocker("o", "0", Some(post(to)), None).unwrap();
    }
    let work = relinking(&mut router, &world, &traveller);
    assert!((1..whole / 5).contains(&work), "{work} of {whole}");

    // A blocker that goes all over the level and comes back has changed nothing.
    world.edit().add_blocker("o", Some("cart"), post([20_000.0, 0.0, 0.0]), true).unwrap();
    for to in (0..3000).map(|_| point(&mut random, 9000.0)).chain([[20_000.0, 0.0, 0.0]]) {
        world.edit().update_blocker("o", "cart", Some(post(to)), None).unwrap();
    }
    assert_eq!(relinking(&mut router, &world, &traveller), 0);
}

#[test]
fn a_change_near_a_node_keeps_the_detours_that_it_does_not_touch() {
    let ((mut world, mut router), traveller) = (busy_field(), Traveller::default());
    let mut random = Rng::with_seed(2);
    let mut move_blockers = |count: u32| {
        for id in 0..count {
            world.edit().update_blocker("o", &id.to_string(), Some(post(point(&mut random, 9000.0))), None).unwrap();
        }
        relinking(&mut router, &world, &traveller)
    };
    // A fifth of the blockers is enough to come near almost every node.
    let (fifth, all) = (move_blockers(20), move_blockers(100));
    assert!(fifth * 3 < all, "{fifth} of {all}");
}

#[test]
fn a_search_tests_few_of_the_links_that_it_passes() {
    let ((world, _), traveller, mut router) = (busy_field(), Traveller::default(), Router::new());
    let whole = relinking(&mut Router::new(), &world, &traveller);
    assert_eq!(router.find_all(&world, &traveller, NodeId(465), &Wanted::default()).unwrap().len() / 50, 17);
    let left = relinking(&mut router, &world, &traveller);
    assert!(left * 10 > whole * 7, "{left} of {whole}");
}

#[test]
fn ties_are_broken_alike_whichever_links_a_router_has_tested() {
    let (mut world, mut random) = (World::new(jittered_field(12, 0, "")), Rng::with_seed(1));
    let (mut used, mut warm) = (Router::new(), Router::new());
    for id in 0..100 {
        let at = point(&mut random, 3600.0);
        world.edit().set_danger(&(id % 5).to_string(), Danger::new(at, 100.0, 1.0)).unwrap();
        let [from, to] = [(); 2].map(|()| NodeId(random.u32(..144)));
        let request = Request::new(from, to).smooth(false);
        warm.warm(&world, &Traveller::default()).unwrap();
        let expected = warm.route(&world, &request).unwrap();
        assert_eq!(used.route(&world, &request).unwrap(), expected);
        assert_eq!(Router::new().route(&world, &request).unwrap(), expected);
    }
}

#[test]
fn removing_a_phase_reveals_a_blocker_that_moved_while_it_was_hidden() {
    let (mut world, mut router) = (World::new(field(30, "")), Router::new());
    let wall = |x| BlockerShape::Box { centre: [x, 1200.0, 40.0], size: [20.0, 900.0, 80.0], yaw: 0.0 };
    world.edit().add_blocker("o", Some("wall"), wall(8000.0), true).unwrap();
    world.edit_phase("quest").remove_blocker("o", "wall").unwrap();
    world.edit().update_blocker("o", "wall", Some(wall(1200.0)), None).unwrap();
    let member = Traveller::default().phases(["quest"]);
    let request = Request::new([200.0, 1200.0, 0.0], [2200.0, 1200.0, 0.0]).by(member).smooth(false);
    let hidden = router.route(&world, &request).unwrap();
    world.remove_phase("quest");
    let revealed = router.route(&world, &request).unwrap();
    assert!(revealed != hidden && revealed == Router::new().route(&world, &request).unwrap());
}

#[test]
fn a_phase_costs_only_its_own_travellers_and_only_near_its_changes() {
    let ((mut world, mut router), outsider) = (busy_field(), Traveller::default());
    let member = Traveller::default().phases(["quest"]);
    let whole = relinking(&mut router, &world, &member);
    world.edit_phase("quest").set_danger("fire", Danger::new([300.0, 300.0, 0.0], 200.0, 2.0)).unwrap();
    world.edit_phase("quest").update_blocker("o", "7", Some(post([4500.0, 4500.0, 0.0])), None).unwrap();
    for _ in ["with the phase", "after it"] {
        assert_eq!(relinking(&mut router, &world, &outsider), 0);
        let work = relinking(&mut router, &world, &member);
        assert!((1..whole / 5).contains(&work), "{work} of {whole}");
        world.remove_phase("quest");
    }
}

#[test]
fn a_new_phase_takes_over_the_links_of_one_that_was_removed() {
    let (mut world, mut router) = busy_field();
    let work = ["first", "second"].map(|quest| {
        world.edit_phase(quest).remove_blocker("o", if quest == "first" { "7" } else { "8" }).unwrap();
        let work = relinking(&mut router, &world, &Traveller::default().phases([quest]));
        world.remove_phase(quest);
        work
    });
    assert!((10..work[0] / 5).contains(&work[1]), "{work:?}");
}

#[test]
fn a_clone_or_a_restored_world_starts_warm_and_two_worlds_in_play_stay_warm() {
    let ((world, mut router), traveller) = (busy_field(), Traveller::default());
    let mut clone = world.clone();
    assert_eq!(relinking(&mut router, &clone, &traveller), 0);
    clone.edit().update_blocker("o", "7", Some(post([4500.0, 4500.0, 0.0])), None).unwrap();
    let mut both = || [&clone, &world].map(|world| relinking(&mut router, world, &traveller));
    assert!(both()[0] > 0 && both() == [0, 0]);

    let restored = World::restore(world.graph().clone(), &world.save()).unwrap().0;
    drop((world, clone));
    assert_eq!(relinking(&mut router, &restored, &traveller), 0);
}

#[test]
fn a_router_keeps_the_links_of_many_kinds_of_traveller() {
    let (mut world, mut router) = (World::new(field(4, "")), Router::new());
    world.edit().add_blocker("o", None, post([600.0, 600.0, 0.0]), true).unwrap();
    let kinds = Vec::from_iter((0..300).map(|player| Traveller::default().phases([format!("player{player}")])));
    let mut cold = |kinds: &[Traveller]| kinds.iter().filter(|kind| relinking(&mut router, &world, kind) > 0).count();
    assert_eq!([cold(&kinds[..200]), cold(&kinds[..200])], [200, 0]);
    // Its memory is bounded, so the oldest go.
    assert_eq!([cold(&kinds[200..]), cold(&kinds[..1])], [100, 1]);
}

#[test]
fn a_follower_notices_a_blocker_that_a_removed_phase_hid() {
    let (mut world, mut router) = (World::new(field(8, "")), Router::new());
    let wall = BlockerShape::Box { centre: [1200.0, 1200.0, 40.0], size: [20.0, 900.0, 80.0], yaw: 0.0 };
    world.edit().add_blocker("o", Some("wall"), wall, true).unwrap();
    world.edit_phase("quest").remove_blocker("o", "wall").unwrap();
    let mut follower = Follower::new(&mut world, Traveller::default().phases(["quest"]), [200.0, 1200.0, 0.0]).unwrap();
    follower.go_to(&mut world, [2200.0, 1200.0, 0.0]).unwrap();
    let mut legs = |world: &mut World| {
        follower.step(world, &mut router, 0.0).unwrap();
        follower.legs().len()
    };
    assert_eq!(legs(&mut world), 1);
    world.remove_phase("quest");
    assert!(legs(&mut world) > 1);
}

/// Makes one random change, which may be refused.
fn change(world: &mut World, random: &mut Rng, side: f32) {
    let (at, id, phase) = (point(random, side), random.u8(..6).to_string(), ["a", "b"][random.usize(..2)]);
    let mut edit = if random.bool() { world.edit() } else { world.edit_phase(phase) };
    let shape = BlockerShape::Cylinder { base: at, radius: 30.0 + 200.0 * random.f32(), height: 80.0 };
    match random.u8(..12) {
        0..3 => drop(edit.add_blocker("o", Some(&id), shape, true)),
        3 | 4 => drop(edit.update_blocker("o", &id, random.bool().then_some(shape), Some(random.u8(..4) > 0))),
        5 => drop(edit.remove_blocker("o", &id)),
        6 => drop(edit.set_danger(&id, Danger::new(at, 400.0, 3.0))),
        7 => drop(edit.set_danger(&id, Danger::new([side / 2.0, side / 2.0, 0.0], 600.0, random.f32()))),
        8 => drop(edit.remove_danger(&id)),
        9 => drop(world.mark_stale(HullId(0), &[phase.to_owned()][..random.usize(..2)], at, 2.0)),
        10 => world.advance(1.0),
        _ => world.remove_phase(phase),
    }
}

#[test]
fn a_used_router_answers_as_a_new_one_through_changes_clones_restores_and_swaps() {
    let ride = r#"nodes: [Ground(name: "a", at: (99, 99, 0)), Ground(name: "b", at: (4100, 4100, 0))],
        links: [Force(from: "a", to: "b", by: Ride, cost: 4000)]"#;
    let graphs = [field(14, ride), field(14, "areas: [Road(points: [(0, 900, 0), (4200, 3000, 0)])]")];
    let (mut worlds, mut random) = ([(); 3].map(|()| World::new(graphs[0].clone())), Rng::with_seed(1));
    let (mut used, mut arrived) = (Router::new(), 0);
    for round in 0..600 {
        let (own, other) = (random.usize(..3), random.usize(..3));
        match random.u8(..30) {
            0..3 => worlds[own] = worlds[other].clone(),
            3 => worlds[own] = World::restore(worlds[other].graph().clone(), &worlds[other].save()).unwrap().0,
            4 => drop(worlds[own].swap_graph(graphs[other % 2].clone()).unwrap()),
            _ => (0..random.u8(1..4)).for_each(|_| change(&mut worlds[own], &mut random, 4200.0)),
        }
        let phases: &[&str] = [&[][..], &["a"], &["a", "b"], &["b", "a"]][random.usize(..4)];
        let [from, to] = if round % 4 == 0 {
            [[99.0, 99.0, 0.0], [4100.0, 4100.0, 0.0]]
        } else {
            [(); 2].map(|()| point(&mut random, 4200.0))
        };
        let request = Request::new(from, to).by(Traveller::default().phases(phases.iter().copied())).smooth(false);
        // A search that pauses in another world leaves its links in the cache.
        PendingRoute::new(request.clone()).resume(&worlds[other], &mut used, 20).unwrap();
        let (mut new, world) = (Router::new(), &worlds[own]);
        let expected = new.route(world, &request).unwrap();
        assert_eq!(used.route(world, &request).unwrap(), expected, "round {round}");
        assert_eq!(used.work(), new.work(), "round {round}");
        arrived += u32::from(expected.route().is_some());
    }
    assert!(arrived > 400, "only {arrived} arrived");
}

#[test]
fn a_road_adds_no_work_far_from_it() {
    // The road's bounding box covers the level.
    let roads = [
        "",
        "areas: [Road(points: [(0, 6000, 0), (30000, 36000, 0)]), Road(points: [(-20000, 0, 0), (9000, 29000, 0)])]",
    ];
    let worlds = roads.map(|road| World::new(field(30, road)));
    let (mut routers, mut random, mut work) = ([Router::new(), Router::new()], Rng::with_seed(1), [0, 0]);
    for _ in 0..50 {
        let [from, to] = [(); 2].map(|()| point(&mut random, 4000.0)).map(|[x, y, z]| [x + 5000.0, y, z]);
        let near = Request::new(from, [from[0] - 200.0, from[1] + 50.0, 0.0]);
        for (side, (router, world)) in routers.iter_mut().zip(&worlds).enumerate() {
            assert!(router.route(world, &near).unwrap().route().is_some() && router.work() == 1);
            router.route(world, &Request::new(from, to)).unwrap();
            work[side] += router.work();
        }
    }
    assert!(work[1] * 10 <= work[0] * 12, "{work:?}");
    let far = World::new(field(30, "areas: [Road(points: [(-20000, 0, 0), (9000, 29000, 0)])]"));
    assert!(relinking(&mut Router::new(), &far, &Traveller::default()) < 50);
}

fn random_areas(random: &mut Rng, side: f32) -> String {
    let mut at = || format!("({}, {}, 0)", random.f32() * side, random.f32() * side);
    format!(
        r#"areas: [Road(points: [{}, {}, {}], tags: ["road"], cost: 0.2), Road(points: [{}, {}], width: 60),
            Area(shape: Cylinder(base: {}, radius: 200, height: 50), cost: 3),
            Area(shape: Cylinder(base: {}, radius: 40, height: 9), exclude: true)],"#,
        at(),
        at(),
        at(),
        at(),
        at(),
        at(),
        at()
    )
}

/// `find_all` runs Dijkstra, so it uses no heuristic and no hierarchy.
fn assert_routes_are_cheapest(world: &World, traveller: &Traveller, random: &mut Rng, side: f32) -> usize {
    let (mut router, mut searcher, mut compared) = (Router::new(), Router::new(), 0);
    for _ in 0..6 {
        let node = NodeId(random.u32(..world.graph().nodes().len() as u32));
        let [x, y, _] = point(random, side);
        let from = if random.bool() { nodegraph::Place::Node(node) } else { [x, y, 75.0].into() };
        let mut reached = router.find_all(world, traveller, from.clone(), &Wanted::default()).unwrap();
        random.shuffle(&mut reached);
        for &(to, cheapest) in reached.iter().take(20) {
            let request = Request::new(from.clone(), to).by(traveller.clone()).smooth(false);
            let cost = searcher.route(world, &request).unwrap().route().unwrap().cost;
            assert!((cost - cheapest).abs() <= 0.02 + cheapest * 1e-4, "{cost} for {cheapest}: {request:?}");
            compared += 1;
        }
    }
    compared
}

#[test]
fn routes_among_roads_cost_what_dijkstra_finds() {
    let mut compared = 0;
    for seed in 0..std::env::var("NODEGRAPH_SEEDS").map_or(4, |count| count.parse().unwrap()) {
        let (mut random, (text, nodes)) = (Rng::with_seed(seed), random_map(seed));
        let map = (text.replacen("Map(", &format!("Map({}", random_areas(&mut random, 1600.0)), 1), nodes);
        let mut world = World::new(compile(&map, "link_range: 400"));
        for hull in (0..3).map(HullId) {
            let traveller = Traveller::new(hull).moves(nodegraph::Moves::from_iter(Move::ALL.iter().copied()));
            compared += assert_routes_are_cheapest(&world, &traveller, &mut random, 1600.0);
        }

        world = World::new(field(20, &random_areas(&mut random, 6000.0)));
        let mut driver = Traveller::default();
        driver.costs.tags.insert("road".into(), 0.7);
        compared += assert_routes_are_cheapest(&world, &driver, &mut random, 6000.0);
        world.graph().build_hierarchy(HullId(0));
        compared += assert_routes_are_cheapest(&world, &Traveller::default(), &mut random, 6000.0);

        // Blockers wake dormant pairs far from the road too.
        world = World::new(field(20, "areas: [Road(points: [(0, 0, 0), (900, 0, 0)])]"));
        for _ in 0..100 {
            world.edit().add_blocker("o", None, post(point(&mut random, 6000.0)), true).unwrap();
        }
        compared += assert_routes_are_cheapest(&world, &Traveller::default(), &mut random, 6000.0);
    }
    assert!(compared > 1000, "only {compared} compared");
}

#[test]
fn routes_that_wake_dormant_pairs_cost_what_dijkstra_finds() {
    let mut random = Rng::with_seed(1);
    let mut puddle = || {
        let [x, y, _] = point(&mut random, 9000.0);
        format!("Area(shape: Cylinder(base: ({x}, {y}, 0), radius: 40, height: 9), cost: 3),")
    };
    let puddles = format!("areas: [{}]", String::from_iter((0..200).map(|_| puddle())));
    for world in [busy_field().0, World::new(field(30, &puddles))] {
        assert!(assert_routes_are_cheapest(&world, &Traveller::default(), &mut random, 9000.0) >= 100);
    }
}

#[test]
fn a_detour_onto_a_road_is_not_missed() {
    // The link from `a` to `b` misses the road, but its detour follows it, and so beats the way by `c`.
    let project = Project::with(&[(
        "map.ron",
        r#"Map(geometry: [FLOOR], areas: [Road(points: [(0, 110, 0), (700, 110, 0)], width: 100, cost: 0.1)],
        nodes: [Ground(name: "start", at: (-700, -100, 0)), Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (700, 0, 0)),
            Ground(name: "goal", at: (1400, -100, 0)), Ground(name: "c", at: (0, -200, 0)), Ground(at: (700, -200, 0))])"#,
    )]);
    let mut world = World::new(project.level("map.ron").0.world().graph().clone());
    let stack = BlockerShape::Box { centre: [350.0, 0.0, 40.0], size: [560.0, 120.0, 80.0], yaw: 0.0 };
    world.edit().add_blocker("o", None, stack, true).unwrap();
    let outcome = Router::new().route(&world, &Request::new("start", "goal").smooth(false)).unwrap();
    assert!(outcome.route().unwrap().cost < 1800.0, "{outcome:?}");
}
