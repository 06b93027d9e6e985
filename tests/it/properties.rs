//! Seeded properties of the compiler and the router, on random levels.

use std::sync::Arc;

use fastrand::Rng;
use nodegraph::{
    BlockerShape, Danger, GateId, Graph, HullId, Move, Moves, NodeId, Outcome, Request, Router, Traveller, Wanted,
    World,
};
use petgraph::algo::dijkstra;
use petgraph::graph::DiGraph;

use crate::support::Project;

const NODES: u32 = 70;

/// Walls, crates, pits, doors, a ladder, air nodes and overrides. `SETTINGS` is left to fill in.
pub fn random_map(seed: u64) -> (String, Vec<String>) {
    let mut random = Rng::with_seed(seed);
    let mut slab = |sizes: [std::ops::Range<i32>; 3]| {
        let ([x, y], [long, wide, tall]) = ([(); 2].map(|()| random.i32(0..1500)), sizes.map(|size| random.i32(size)));
        format!("min: ({x}, {y}, 0), max: ({}, {}, {tall}), yaw: {}", x + long, y + wide, random.i32(0..180))
    };
    let mut geometry: Vec<String> = (0..10).map(|_| format!("Box({})", slab([150..600, 4..24, 200..256]))).collect();
    geometry.extend((0..12).map(|_| format!("Box({})", slab([60..300, 60..200, 8..70]))));
    let doors = (0..6)
        .map(|i| format!(r#"Movable(name: "door{i}", shapes: [Box({})], cost: 90)"#, slab([300..900, 6..8, 99..100])));
    let doors = doors.collect::<Vec<_>>().join(", ");
    let tiles = (0..64).filter(|_| random.f32() > 0.08).map(|i| (i % 8 * 200, i / 8 * 200));
    geometry.extend(tiles.map(|(x, y)| format!("Box(min: ({x}, {y}, -16), max: ({}, {}, 0))", x + 200, y + 200)));
    geometry.push("Box(min: (1600, 0, -16), max: (1900, 600, 300))".to_owned());

    let mut nodes: Vec<String> = (0..NODES - 5)
        .map(|i| {
            let (kind, z) = if i % 7 == 0 { ("Air", random.i32(100..400)) } else { ("Ground", 75) };
            format!(r#"{kind}(name: "n{i}", at: ({}, {}, {z}))"#, random.i32(0..1600), random.i32(0..1600))
        })
        .collect();
    nodes.extend([0, 100, 200, 300].map(|z| format!(r#"Climb(name: "rung{z}", at: (1600, 300, {z}), yaw: 0)"#)));
    nodes.push(r#"Ground(name: "top", at: (1750, 300, 300))"#.to_owned());
    let overrides = [
        r#"Force(by: Teleport, one_way: true, gate: "portal","#,
        "Force(by: Ride, cost: 40,",
        "Forbid(",
        r#"Switch(name: "lever","#,
    ];
    let links = overrides
        .iter()
        .skip(seed as usize % 3)
        .map(|start| format!(r#"{start} from: "n{}", to: "n{}")"#, random.u32(..30), random.u32(30..60)));
    let text = format!(
        r#"Map(settings: (SETTINGS), geometry: [{}], movables: [{doors}], nodes: [NODES], links: [{}], hulls: [
            Hull(name: "walker", width: 24, height: 60),
            Hull(name: "athlete", width: 32, height: 72, moves: [Walk, Drop, Jump, Climb]),
            Hull(name: "bird", width: 16, height: 16, moves: [Walk, Fly]),
        ])"#,
        geometry.join(", "),
        links.collect::<Vec<_>>().join(", "),
    );
    (text, nodes)
}

pub fn compile((text, nodes): &(String, Vec<String>), settings: &str) -> Arc<Graph> {
    let text = text.replace("SETTINGS", settings).replace("NODES", &nodes.join(",\n"));
    Project::with(&[("map.ron", &text)]).level("map.ron").0.world().graph().clone()
}

/// Each gate open, locked or merely closed, and a traveller with some of its moves.
fn random_state(graph: &Arc<Graph>, seed: u64) -> (World, Traveller) {
    let (mut world, mut random) = (World::new(graph.clone()), Rng::with_seed(seed));
    for gate in (0..graph.gates().len() as u32).map(GateId) {
        world.set_open(gate, random.bool());
        world.set_locked(gate, random.u8(..3) > 0);
    }
    let moves: Moves = Move::ALL.iter().copied().filter(|_| random.u8(..5) > 0).collect();
    (world, Traveller::new(HullId(random.u32(..3))).moves(moves))
}

fn tolls(world: &World, gates: &[GateId]) -> Option<f32> {
    let toll = |&gate: &GateId| {
        if world.is_open(gate) {
            Some(0.0)
        } else {
            (!world.is_locked(gate)).then_some(world.graph().gates()[gate.index()].cost)
        }
    };
    gates.iter().map(toll).sum()
}

fn usable_links(world: &World, traveller: &Traveller) -> DiGraph<(), f32> {
    let mut network = DiGraph::new();
    (0..NODES + 2).for_each(|_| _ = network.add_node(()));
    let links = world
        .graph()
        .links(traveller.hull)
        .filter(|link| link.moves.iter().all(|by| traveller.moves.unwrap().contains(by)));
    network.extend_with_edges(
        links.filter_map(|link| Some((link.from.0, link.to.0, link.cost + tolls(world, link.gates)?))),
    );
    network
}

fn cheapest(network: &DiGraph<(), f32>, from: u32, to: u32) -> Option<f32> {
    dijkstra(network, from.into(), None, |edge| *edge.weight()).get(&petgraph::graph::NodeIndex::from(to)).copied()
}

#[track_caller]
fn assert_costs(outcome: &Outcome, expected: Option<f32>, request: &Request) {
    let found = outcome.route().map(|route| route.cost);
    let close = found
        .zip(expected)
        .map_or(found == expected, |(found, expected)| (found - expected).abs() <= 0.02 + expected * 1e-4);
    assert!(close, "{found:?} where Dijkstra gives {expected:?} for {request:?}");
}

#[test]
fn routes_between_nodes_cost_what_dijkstra_finds() {
    let (mut router, mut arrived, mut refused) = (Router::new(), 0, 0);
    for seed in 0..12 {
        let (graph, mut random) = (compile(&random_map(seed), ""), Rng::with_seed(seed));
        for state in 0..12 {
            let (world, traveller) = random_state(&graph, seed * 100 + state);
            let network = usable_links(&world, &traveller);
            let usable: Vec<NodeId> =
                graph.node_ids().filter(|&node| graph.rest(node, traveller.hull).is_some()).collect();
            for _ in 0..40 {
                let [from, to] = [(); 2].map(|()| *random.choice(&usable).unwrap());
                let request = Request::new(from, to).by(traveller.clone()).smooth(false);
                let (plain, expected) = (router.route(&world, &request).unwrap(), cheapest(&network, from.0, to.0));
                assert_costs(&plain, expected, &request);
                let smoothed = router.route(&world, &request.smooth(true)).unwrap().route().map(|route| route.cost);
                assert!(
                    smoothed.is_some() == expected.is_some() && smoothed <= expected.map(|cost| cost * 1.001 + 0.02)
                );
                *if expected.is_some() { &mut arrived } else { &mut refused } += 1;
            }
        }
    }
    assert!(arrived > 1500 && refused > 1000, "{arrived} arrived, {refused} refused");
}

#[test]
fn routes_between_positions_are_the_cheapest_over_every_join() {
    let (mut router, mut arrived) = (Router::new(), 0);
    for seed in 20..30 {
        let (graph, mut random) = (compile(&random_map(seed), "local_limit: 0"), Rng::with_seed(seed));
        for state in 0..40 {
            let world = random_state(&graph, seed * 100 + state).0;
            let traveller = Traveller::default().moves([Move::Walk, Move::Teleport, Move::Ride]);
            let mut place =
                || router.settle(&world, &traveller, [random.f32() * 1600.0, random.f32() * 1600.0, 75.0]).unwrap();
            let (Ok(start), Ok(goal)) = (place(), place()) else { continue };
            let mut network = usable_links(&world, &traveller);
            for (id, node) in
                graph.node_ids().zip(graph.nodes()).filter(|(_, node)| node.kind == nodegraph::NodeKind::Ground)
            {
                let Some(rest) = graph.rest(id, traveller.hull) else { continue };
                let distance = |a: [f32; 3], b: [f32; 3]| glam::Vec3::from(a).distance(b.into());
                for (end, from, to, ids) in [(start, start, rest, (NODES, id.0)), (goal, rest, goal, (id.0, NODES + 1))]
                {
                    let probe = router.probe(&world, &traveller, Move::Walk, from, to).unwrap();
                    if probe.refusal.is_none() && distance(end, rest).min(distance(end, node.at)) <= 720.0 {
                        network.extend_with_edges([(
                            ids.0,
                            ids.1,
                            distance(from, to) + tolls(&world, &probe.gates).unwrap(),
                        )]);
                    }
                }
            }
            let (request, expected) =
                (Request::new(start, goal).by(traveller).smooth(false), cheapest(&network, NODES, NODES + 1));
            assert_costs(&router.route(&world, &request).unwrap(), expected, &request);
            arrived += usize::from(expected.is_some());
        }
    }
    assert!(arrived > 80, "only {arrived} arrived");
}

#[test]
fn pruning_changes_no_reach_and_no_cost_by_over_five_percent() {
    for seed in 40..52 {
        let map = random_map(seed);
        let (pruned, whole) = (compile(&map, ""), compile(&map, "prune: false"));
        assert!(
            pruned.link_count() * 10 < whole.link_count() * 9,
            "{} of {} kept",
            pruned.link_count(),
            whole.link_count()
        );
        for state in 0..20 {
            let [sparse, dense] = [&pruned, &whole].map(|graph| {
                let (world, traveller) = random_state(graph, seed * 100 + state);
                usable_links(&world, &traveller)
            });
            for from in 0..NODES {
                let [near, best] =
                    [&sparse, &dense].map(|network| dijkstra(network, from.into(), None, |edge| *edge.weight()));
                assert_eq!(near.len(), best.len(), "seed {seed}, state {state}, from {from}");
                assert!(
                    best.iter().all(|(node, cost)| (*cost..=cost * 1.05 + 0.01).contains(&near[node])),
                    "seed {seed}, state {state}"
                );
            }
        }
    }
}

/// Each link with its cost and gates, in a form that does not depend on the order of the nodes.
fn named_links(graph: &Graph) -> Vec<String> {
    let mut named = Vec::new();
    for hull in graph.hull_ids() {
        for link in graph.links(hull) {
            let [from, to] = [link.from, link.to].map(|node| graph.node_label(node));
            named.push(format!("{hull:?}: {from} {} {to}, cost {}, gates {:?}", link.by, link.cost, link.gates));
        }
    }
    named.sort();
    named
}

/// More nodes in range of each other than the search for substitutes tries: some in rows, some in one place.
fn crowded_room() -> (String, Vec<String>) {
    let mut random = Rng::with_seed(7);
    let node = |index: u32| {
        let grain = if index < 150 { 40.0 } else { 0.5 };
        let [x, y] = [(); 2].map(|()| (random.f32() * 480.0 / grain).floor() * grain);
        format!(r#"Ground(name: "n{index}", at: ({x}, {y}, 0))"#)
    };
    let geometry = "FLOOR, Box(min: (215, 99, 0), max: (225, 250, 99))";
    (format!("Map(settings: (SETTINGS), geometry: [{geometry}], nodes: [NODES])"), (0..400).map(node).collect())
}

#[test]
fn a_crowded_room_is_pruned_to_a_few_links_a_node_whatever_their_order() {
    let mut map = crowded_room();
    let (pruned, whole) = (compile(&map, ""), compile(&map, "prune: false"));
    assert!(pruned.link_count() < 20 * 400 && whole.link_count() > 200 * 400, "{pruned:?} of {whole:?}");
    let [sparse, dense] = [&pruned, &whole]
        .map(|graph| usable_links(&World::new(graph.clone()), &Traveller::default().moves([Move::Walk])));
    for from in (0..400).step_by(9) {
        let [near, best] = [&sparse, &dense].map(|network| dijkstra(network, from.into(), None, |edge| *edge.weight()));
        assert!(best.iter().all(|(node, cost)| near[node] <= cost * 1.05 + 0.01), "from {from}");
    }
    Rng::with_seed(1).shuffle(&mut map.1);
    assert_eq!(named_links(&pruned), named_links(&compile(&map, "")));
}

#[test]
fn an_edit_to_a_crowded_room_gives_the_bytes_of_a_whole_build() {
    let ((text, nodes), memory) = (crowded_room(), nodegraph::BuildMemory::new());
    for count in [399, 400, 380] {
        let text = text.replace("SETTINGS", "").replace("NODES", &nodes[400 - count..].join(","));
        let project = Project::with(&[("map.ron", &text)]);
        let remembered = nodegraph::Compiler::new(project.path("map.ron")).memory(&memory).check();
        assert!(remembered.graph.unwrap().to_bytes() == project.check("map.ron").graph.unwrap().to_bytes());
    }
}

#[test]
fn the_order_of_the_nodes_changes_no_link() {
    for seed in 60..66 {
        let mut map = random_map(seed);
        let graph = compile(&map, "");
        let gated = graph.links(HullId(0)).filter(|link| !link.gates.is_empty()).count();
        assert!(graph.link_count() > 500 && gated > 10, "seed {seed}: {gated} links have gates in {graph:?}");
        Rng::with_seed(seed).shuffle(&mut map.1);
        assert_eq!(named_links(&graph), named_links(&compile(&map, "")), "seed {seed}");
    }
}

#[test]
fn the_bytes_are_the_same_for_any_number_of_threads() {
    let (text, nodes) = random_map(70);
    let project = Project::with(&[("map.ron", &text.replace("SETTINGS", "").replace("NODES", &nodes.join(",\n")))]);
    let build = |threads: u8| {
        project.run(&format!("compile map.ron --force --threads {threads}"));
        project.read("graphs/map.graph")
    };
    assert!([2, 3, 8].into_iter().all(|threads| build(threads) == build(1)));
}

#[test]
fn blocked_by_names_the_fewest_gates_that_give_a_route() {
    let (mut router, mut several) = (Router::new(), 0);
    for seed in 80..90 {
        let (graph, mut random) = (compile(&random_map(seed), ""), Rng::with_seed(seed));
        let count = graph.gates().len() as u32;
        let with_open = |bits: u32| {
            let mut world = World::new(graph.clone());
            (0..count).for_each(|gate| world.set_open(GateId(gate), bits >> gate & 1 == 1));
            world
        };
        for _ in 0..40 {
            let request = Request::new(NodeId(random.u32(..NODES)), NodeId(random.u32(..NODES)));
            let Some(diagnosis) = router.diagnose(&with_open(0), &request).unwrap() else { continue };
            let mut arrives = |bits: u32| router.reachable(&with_open(bits), &request).unwrap();
            let fewest = (0..1 << count).filter(|&bits| arrives(bits)).map(u32::count_ones).min();
            assert_eq!(diagnosis.blocked_by.len() as u32, fewest.unwrap_or(0), "{request:?}");
            assert_eq!(arrives(diagnosis.blocked_by.iter().map(|gate| 1 << gate.0).sum()), fewest.is_some());
            several += usize::from(fewest > Some(1));
        }
    }
    assert!(several > 3, "only {several} needed more than one gate");
}

/// Adds, moves, disables or removes one of a few blockers and dangers, in common or in a phase.
fn random_change(world: &mut World, random: &mut Rng) {
    let (id, at) = (format!("{}", random.u8(..14)), [random.f32() * 1600.0, random.f32() * 1600.0, 0.0]);
    let shape = match random.bool() {
        true => BlockerShape::Cylinder { base: at, radius: 10.0 + random.f32() * 60.0, height: 90.0 },
        false => BlockerShape::Box {
            centre: at,
            size: [20.0 + random.f32() * 400.0, 20.0, 150.0],
            yaw: random.f32() * 180.0,
        },
    };
    let mut edit = if random.u8(..4) == 0 { world.edit_phase("p") } else { world.edit() };
    // Some of these are refused, which is part of the test.
    _ = match random.u8(..8) {
        0..3 => edit.add_blocker("me", Some(&id), shape, true).map(drop),
        3 => edit.update_blocker("me", &id, random.bool().then_some(shape), Some(random.u8(..4) > 0)),
        4 => edit.remove_blocker("me", &id),
        5 | 6 => edit.set_danger(&id, Danger::new(at, 30.0 + random.f32() * 150.0, random.f32() * 6.0)),
        _ => edit.remove_danger(&id),
    };
}

#[test]
fn after_any_changes_links_routes_and_validity_are_those_of_a_world_built_afresh() {
    let (mut cut, mut whole) = (0, 0);
    for seed in 100..106 {
        let (graph, mut random) = (compile(&random_map(seed), ""), Rng::with_seed(seed));
        let (mut world, mut router, mut held) = (World::new(graph.clone()), Router::new(), Vec::new());
        for _ in 0..60 {
            random_change(&mut world, &mut random);
            let (afresh, mut new_router) = (World::restore(graph.clone(), &world.save()).unwrap().0, Router::new());
            let traveller = Traveller::new(HullId(random.u32(..3))).phases(random.bool().then_some("p"));
            let request = Request::new(NodeId(random.u32(..NODES)), NodeId(random.u32(..NODES))).by(traveller.clone());
            // The cost to every node shows the state of every link that matters.
            let costs = |router: &mut Router, world| {
                router.find_all(world, &traveller, request.from.clone(), &Wanted::default()).unwrap()
            };
            assert_eq!(costs(&mut router, &world), costs(&mut new_router, &afresh), "seed {seed}");
            let outcome = router.route(&world, &request).unwrap();
            assert_eq!(outcome, new_router.route(&afresh, &request).unwrap(), "seed {seed}");
            assert!(
                outcome.route().is_none_or(|route| router.is_valid(&world, &traveller, route).unwrap()),
                "seed {seed}"
            );
            held.extend(outcome.route().map(|route| (traveller.clone(), route.clone())));
            for (traveller, route) in &held {
                let valid = router.is_valid(&world, traveller, route).unwrap();
                assert_eq!(valid, new_router.is_valid(&afresh, traveller, route).unwrap());
                *if valid { &mut whole } else { &mut cut } += 1;
            }
        }
    }
    assert!(cut > 200 && whole > 200, "{cut} cut, {whole} whole");
}

#[test]
fn pruning_stays_invisible_under_blockers_and_dangers_and_no_leg_meets_a_blocker() {
    let mut detours = 0;
    for seed in 110..118 {
        let map = random_map(seed);
        let [pruned, whole] = ["", "prune: false"].map(|settings| {
            let (mut world, mut random) = (World::new(compile(&map, settings)), Rng::with_seed(seed));
            (0..60).for_each(|_| random_change(&mut world, &mut random));
            world
        });
        let (mut router, mut random) = (Router::new(), Rng::with_seed(seed));
        for _ in 0..150 {
            let request = Request::new(NodeId(random.u32(..NODES)), NodeId(random.u32(..NODES)))
                .by(HullId(random.u32(..3)))
                .smooth(false);
            let [near, best] = [&pruned, &whole].map(|world| router.route(world, &request).unwrap().route().cloned());
            assert_eq!(near.is_some(), best.is_some(), "seed {seed}: {request:?}");
            let Some((near, best)) = near.zip(best) else { continue };
            assert!(
                (best.cost - 0.1..=best.cost * 1.05 + 0.1).contains(&near.cost),
                "seed {seed}: {} for {}",
                near.cost,
                best.cost
            );
            for leg in near.legs.iter().filter(|leg| leg.by == Move::Walk) {
                assert_eq!(
                    router.probe(&pruned, &request.traveller, Move::Walk, leg.from, leg.to).unwrap().refusal,
                    None
                );
                detours += usize::from(leg.node.is_none());
            }
        }
    }
    assert!(detours > 20, "only {detours} corners");
}
