//! The hierarchy changes how much a long route takes to find, and never what it costs.

use fastrand::Rng;
use nodegraph::{BlockerShape, Danger, Graph, HullId, Move, PendingRoute, Request, Router, Traveller, World};

use crate::support::Project;

const SIDE: i32 = 40 * 300;

/// 1,600 nodes among walls, with doors, ledges to jump, a road, a swamp and a teleport. Without a hierarchy, and with.
fn worlds(seed: u64) -> [World; 2] {
    let mut random = Rng::with_seed(seed);
    let mut slab = |[long, wide, tall]: [i32; 3]| {
        let [x, y] = [(); 2].map(|()| random.i32(0..SIDE - 300));
        format!("Box(min: ({x}, {y}, 0), max: ({}, {}, {tall}), yaw: {})", x + long, y + wide, random.u8(..180))
    };
    let solids =
        Vec::from_iter((0..130).map(|i| slab(if i < 120 { [1400, 9, 200] } else { [700, 500, 40] }))).join(",");
    let doors = (0..12).map(|i| format!(r#"Movable(name: "d{i}", shapes: [{}], cost: 90)"#, slab([1500, 9, 99])));
    let doors = Vec::from_iter(doors).join(",");
    let map = format!(
        r#"Map(hulls: [Hull(name: "h", width: 26, height: 72, moves: [Walk, Drop, Jump])], movables: [{doors}],
        geometry: [Box(min: (0, 0, -9), max: ({SIDE}, {SIDE}, 0)), {solids},
            Prefab(path: "node.ron", copies: [Grid(at: (150, 150, 50), count: (40, 40), spacing: (300, 300), jitter: 90)])],
        areas: [Area(shape: {}, cost: 0.8), Area(shape: {}, tags: ["swamp"], cost: 2)],
        nodes: [Ground(name: "a", at: (900, 900, 50)), Ground(name: "b", at: (4000, 900, 50))],
        links: [Force(from: "a", to: "b", by: Teleport, one_way: true, cost: 2900, gate: "power")])"#,
        slab([2000, 200, 50]),
        slab([900, 900, 50]),
    );
    let project = Project::with(&[("map.ron", &map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")]);
    let bytes = project.level("map.ron").graph().to_bytes();
    let worlds = [(); 2].map(|()| World::new(Graph::from_bytes(&bytes).unwrap()));
    assert!(worlds[1].graph().build_hierarchy(HullId(0)) > 0);
    worlds
}

fn change(world: &mut World, mut random: Rng) {
    for gate in world.graph().gate_ids() {
        world.set_open(gate, random.bool());
        world.set_locked(gate, random.bool());
    }
    let at = [random.i32(0..SIDE) as f32, random.i32(0..SIDE) as f32, 0.0];
    if random.bool() {
        world
            .edit()
            .add_blocker("o", None, BlockerShape::Cylinder { base: at, radius: 400.0, height: 99.0 }, true)
            .unwrap();
    } else {
        world.edit().set_danger(&format!("{at:?}"), Danger::new(at, 700.0, 3.0)).unwrap();
    }
}

#[test]
fn routes_cost_the_same_under_any_gates_blockers_and_costs() {
    let (mut routers, mut work, mut arrived) = ([Router::new(), Router::new()], [0; 3], 0);
    for seed in 0..std::env::var("NODEGRAPH_SEEDS").map_or(2, |count| count.parse().unwrap()) {
        let (mut worlds, mut random) = (worlds(seed), Rng::with_seed(seed));
        for round in 0..8 {
            let mut traveller = Traveller::default();
            match round % 4 {
                1 => traveller = traveller.moves([Move::Walk]),
                2 => traveller.costs.moves.extend([(Move::Jump, 0.6), (Move::Drop, 3.0)]),
                3 => traveller.costs.tags.extend([("swamp".to_owned(), f32::INFINITY)]),
                _ => {}
            }
            for _ in 0..25 {
                let [from, to] = [(); 2].map(|()| [random.i32(0..SIDE) as f32, random.i32(0..SIDE) as f32, 50.0]);
                let request = Request::new(from, to).by(traveller.clone()).smooth(false);
                let [plain, clustered] = [0, 1].map(|side| routers[side].route(&worlds[side], &request).unwrap());
                assert_eq!(plain.status(), clustered.status(), "seed {seed}: {request:?}");
                let Some((plain, clustered)) = plain.route().zip(clustered.route()) else { continue };
                assert!(
                    (clustered.cost / plain.cost - 1.0).abs() < 1e-4,
                    "seed {seed}: {plain:?} against {clustered:?}"
                );
                (0..2).for_each(|side| work[side] += routers[side].work());
                assert!(routers[0].is_valid(&worlds[0], &traveller, clustered).unwrap());
                let slack = routers[1].route(&worlds[1], &request.slack(0.02)).unwrap().route().unwrap().cost;
                assert!((0.9999..1.0201).contains(&(slack / plain.cost)), "seed {seed}: {slack} for {plain:?}");
                work[2] += routers[1].work();
                arrived += 1;
            }
            worlds.iter_mut().for_each(|world| change(world, random.clone()));
        }
    }
    assert!(arrived > 150 && work[2] < work[1] && work[1] < work[0], "{arrived} arrived, for {work:?}");
}

#[test]
fn a_search_over_frames_crosses_clusters_too() {
    let (worlds, mut router) = (worlds(0), Router::new());
    let request = Request::new([200.0, 11_000.0, 50.0], [11_500.0, 6000.0, 50.0]);
    let [plain_work, clustered_work] = worlds.each_ref().map(|world| {
        let (mut pending, mut work) = (PendingRoute::new(request.clone()), 0);
        let sliced = loop {
            let outcome = pending.resume(world, &mut router, 7).unwrap();
            work += router.work();
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        assert!(sliced.route().is_some() && sliced == router.route(world, &request).unwrap());
        work
    });
    assert!(clustered_work < plain_work, "{clustered_work} with the hierarchy, {plain_work} without");
}
