//! Plans on seeded random levels, against a search of every order of the buttons by ordinary routes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use nodegraph::{Code, EntityId, EntityKind, Graph, Outcome, Place, Plan, Request, Router, Traveller, World};

use crate::support::Project;

const SIDE: i32 = 3;

/// Rooms at two heights, so that some doorways are drops. A doorway may hold a door, a bridge, a portcullis that a
/// button lowers, a door that refuses a key, or a teleporter that a button switches on. Each room has a node `rN`.
fn level(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let heights = Vec::from_iter((0..SIDE * SIDE).map(|room| if random.i32(0..16) < room + 1 { 0 } else { 60 }));
    let centre = |room: i32| (320 * (room % SIDE), 320 * (room / SIDE), heights[room as usize]);
    let [mut solids, mut nodes, mut movables, mut entities] = [const { String::new() }; 4];
    let (mut gates, mut keys) = (Vec::new(), Vec::new());
    for room in 0..SIDE * SIDE {
        let (x, y, z) = centre(room);
        solids += &format!("Box(min: ({}, {}, -16), max: ({}, {}, {z})),", x - 128, y - 128, x + 128, y + 128);
        nodes += &format!(r#"Ground(name: "r{room}", at: ({x}, {y}, {z})),"#);
        for (other, is_x) in [(room + 1, true), (room + SIDE, false)] {
            if other >= SIDE * SIDE || is_x && other % SIDE == 0 {
                continue;
            }
            let span = |[near, far]: [i32; 2], [left, right]: [i32; 2], [low, high]: [i32; 2]| match is_x {
                true => format!("min: ({}, {}, {low}), max: ({}, {}, {high})", x + near, y + left, x + far, y + right),
                false => format!("min: ({}, {}, {low}), max: ({}, {}, {high})", x + left, y + near, x + right, y + far),
            };
            let (kind, top, name) = (random.usize(..11), z.max(centre(other).2), format!("g{room}_{other}"));
            let (sill, leaf) = (span([128, 192], [-40, 40], [-16, top]), span([152, 168], [-40, 40], [top, 400]));
            for side in [[-192, -40], [40, 192]] {
                solids += &format!("Box({}),", span([128, 192], side, [-16, 400]));
            }
            if kind != 0 {
                solids += &format!("Box({sill}),");
            }
            let gate =
                |what, shape, rest| format!(r#"{what}(name: "{name}", shapes: [Box({shape})], open: false, {rest}),"#);
            let key = format!("k{}", random.usize(..2));
            match kind {
                0 => movables += &gate("Platform", &sill, String::new()),
                1 => movables += &gate("Platform", &leaf, String::new()),
                2..=5 => movables += &gate("Movable", &leaf, String::new()),
                6 | 7 => movables += &gate("Movable", &leaf, format!(r#"allow: ["{key}"], invert: {}"#, kind == 7)),
                8 => {
                    let (x, y, z) = centre(random.i32(0..SIDE * SIDE));
                    entities +=
                        &format!(r#"Teleporter({leaf}, to: ({x}, {}, {z}), gate: "{name}", open: false),"#, y + 60);
                }
                _ => {}
            }
            match kind {
                0..=5 | 8 => gates.push(name),
                6 | 7 if !keys.contains(&key) => keys.push(key),
                _ => {}
            }
        }
    }
    // Most things are near the start, so that most levels can be played.
    let place = |random: &mut Rng| {
        let (x, y, z) = centre(random.i32(0..SIDE * SIDE).min(random.i32(0..SIDE * SIDE)));
        format!("({}, {}, {})", x + random.i32(-90..90), y + random.i32(-90..90), z + 40)
    };
    for key in keys {
        entities += &format!(r#"Key(name: "{key}", at: {}),"#, place(&mut random));
    }
    random.shuffle(&mut gates);
    let combined = Vec::from_iter(gates.pop());
    for index in 0..5 {
        let opens =
            Vec::from_iter(gates.iter().skip(index).step_by(5).chain(random.choice(&gates).filter(|_| random.bool())));
        entities += &format!(r#"Button(name: "b{index}", at: {}, opens: {opens:?}),"#, place(&mut random));
    }
    entities += &format!(r#"Combination(of: ["b0", "b1"], opens: {combined:?}),"#);
    entities += &format!("Start(at: {:?}), Exit(at: {:?})", centre(0), centre(SIDE * SIDE - 1));
    format!(
        r#"Map(hulls: [Hull(name: "player", width: 32, height: 72, moves: [Walk, Drop], drop: 200)], settings: (link_range: 360),
        geometry: [{solids}], nodes: [{nodes}], movables: [{movables}], entities: [{entities}])"#
    )
}

/// The world and the traveller after some entities have been used.
fn after(graph: &Arc<Graph>, used: &BTreeSet<EntityId>) -> (World, Traveller) {
    let mut world = World::new(graph.clone());
    for opening in graph.openings().iter().filter(|opening| opening.by.iter().all(|entity| used.contains(entity))) {
        world.set_open(opening.gate, true);
    }
    (world, Traveller::default().keys(used.iter().filter_map(|entity| graph.entities()[entity.index()].key.clone())))
}

fn cost(router: &mut Router, (world, traveller): &(World, Traveller), from: &Place, to: &Place) -> Option<f32> {
    let request = Request::new(from.clone(), to.clone()).by(traveller.clone()).smooth(false);
    router.route(world, &request).unwrap().route().map(|route| route.cost)
}

/// The cost of the cheapest errands that lead to each room, by the number of errands.
fn brute_force(graph: &Arc<Graph>, from: &Place) -> Vec<BTreeMap<usize, f32>> {
    let (mut router, mut best) = (Router::new(), vec![BTreeMap::new(); (SIDE * SIDE) as usize]);
    let start = after(graph, &BTreeSet::new());
    let openers = (0..).map(EntityId).zip(graph.entities());
    let openers = openers.filter(|(_, entity)| matches!(entity.kind, EntityKind::Button | EntityKind::Key));
    let places = BTreeMap::from_iter(
        openers.map(|(id, _)| (Some(id), Place::from(router.places_to_use(&start.0, &start.1, id).unwrap()[0]))),
    );
    let mut layer = BTreeMap::from([(BTreeSet::new(), BTreeMap::from([(None, 0.0)]))]);
    while !layer.is_empty() {
        for (used, ends) in std::mem::take(&mut layer) {
            let state = after(graph, &used);
            for (last, so_far) in ends {
                let here = places.get(&last).unwrap_or(from);
                for (room, best) in best.iter_mut().enumerate() {
                    if let Some(rest) = cost(&mut router, &state, here, &format!("r{room}").as_str().into()) {
                        let least = best.entry(used.len()).or_insert(f32::INFINITY);
                        *least = least.min(so_far + rest);
                    }
                }
                for (&next, place) in places.iter().filter(|(next, _)| !used.contains(&next.unwrap())) {
                    if let Some(trip) = cost(&mut router, &state, here, place) {
                        let ends: &mut BTreeMap<_, f32> =
                            layer.entry(used.iter().copied().chain(next).collect()).or_default();
                        let least = ends.entry(next).or_insert(f32::INFINITY);
                        *least = least.min(so_far + trip);
                    }
                }
            }
        }
    }
    best
}

/// Asserts that each part of the route is valid when it is travelled, and that the goal needs each stop.
fn replay(graph: &Arc<Graph>, router: &mut Router, request: &Request, Plan { outcome, stops, .. }: &Plan) {
    let (route, mut used, mut first) = (outcome.route().unwrap(), BTreeSet::new(), 0);
    assert!(route.legs.windows(2).all(|legs| legs[0].to == legs[1].from));
    for stop in stops.iter().map(Some).chain([None]) {
        let ((world, traveller), mut part) = (after(graph, &used), route.clone());
        part.legs = route.legs[first..stop.map_or(route.legs.len(), |stop| stop.after_legs)].to_vec();
        assert!(router.is_valid(&world, &traveller, &part).unwrap());
        if let Some(stop) = stop {
            assert!(router.places_to_use(&world, &traveller, stop.entity).unwrap().contains(&stop.at));
            assert!(part.legs.last().is_none_or(|leg| leg.to == stop.at));
            first = stop.after_legs;
            used.insert(stop.entity);
        }
    }
    for skipped in stops {
        let (mut used, mut here) = (BTreeSet::new(), request.from.clone());
        let arrives = stops.iter().filter(|stop| *stop != skipped).all(|stop| {
            let trip =
                cost(router, &after(graph, &used), &std::mem::replace(&mut here, stop.at.into()), &stop.at.into());
            used.insert(stop.entity);
            trip.is_some()
        });
        assert!(
            !arrives || cost(router, &after(graph, &used), &here, &request.to).is_none(),
            "{skipped:?} is needless"
        );
    }
}

#[test]
fn plans_and_warnings_agree_with_a_search_of_every_order() {
    let seeds = std::env::var("NODEGRAPH_SEEDS").map_or(20, |count| count.parse().unwrap());
    let (mut planned, mut long, mut dearer, mut refused, mut judged) = (0, 0, 0, 0, [0, 0]);
    for seed in 0..seeds {
        let mut report = Project::with(&[("map.ron", &level(seed))]).check("map.ron");
        let graph = &Arc::new(report.graph.take().unwrap_or_else(|| panic!("{:#?}", report.diagnostics)));
        let (world, mut router) = (World::new(graph.clone()), Router::new());
        for from in ["r0", "r4"] {
            let expected = brute_force(graph, &from.into());
            for (room, costs) in expected.iter().enumerate() {
                let request = Request::new(from, format!("r{room}").as_str()).smooth(false);
                let plan = router.plan(&world, &request).unwrap();
                println!("seed {seed}, from {from} to r{room}: {costs:?}, {:?}", plan.stops);
                assert_eq!(plan, Router::new().plan(&world, &request).unwrap());
                let Outcome::Arrived(route) = &plan.outcome else {
                    assert!(costs.is_empty() && plan.outcome == Outcome::Unreachable);
                    refused += 1;
                    continue;
                };
                replay(graph, &mut router, &request, &plan);
                assert!(!costs.is_empty());
                if !plan.stops.is_empty() {
                    assert_eq!(router.diagnose(&world, &request).unwrap().unwrap().stops, plan.stops);
                    (planned, long) = (planned + 1, long + usize::from(plan.stops.len() > 2));
                    // A plan with the fewest errands has no needless one.
                    dearer += usize::from(route.cost > costs.first_key_value().unwrap().1 * 1.001);
                }
            }
            // The check assumes that a script opens a gate that nothing else does, so it may only be more hopeful.
            let is_warned =
                |found: &nodegraph::Diagnostic| found.code == Code::Unreachable && found.message.contains("the exit");
            if from == "r0" {
                let (is_warned, is_reached) = (report.diagnostics.iter().any(is_warned), !expected[8].is_empty());
                let has_opener = |gate| graph.openings().iter().any(|opening| opening.gate == gate);
                let has_key = |gate: nodegraph::GateId| !graph.gates()[gate.index()].allow.is_empty();
                let is_exact = graph.gate_ids().all(|gate| has_opener(gate) || has_key(gate));
                assert!(
                    if is_exact { is_warned != is_reached } else { !(is_warned && is_reached) },
                    "{:#?}",
                    report.diagnostics
                );
                judged[usize::from(is_warned)] += 1;
            }
        }
    }
    println!("{planned} plans, {long} long, {dearer} dearer, {refused} refused, {judged:?} judged");
    assert!(planned > 40 && long > 0 && refused > 40 && judged[0] > 2 && judged[1] > 2);
    assert_eq!(dearer, 0);
}
