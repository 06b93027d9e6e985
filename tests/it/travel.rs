//! Journeys between levels, and searches that are spread over frames.

use nodegraph::{BlockerShape, Outcome, PendingRoute, Request, Router};
use serde_json::json;

use crate::support::{Level, Project};

/// A straight road from `a` by `b` and a door to `c`, 500 apart.
const ROAD: &str = r#"Map(geometry: [FLOOR],
    movables: [Movable(name: "door", shapes: [Box(min: (700, -4000, 0), max: (708, 4000, 99))])],
    nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (500, 0, 0)), Ground(name: "c", at: (1000, 0, 0))])"#;

/// The same road in metres, for a list of hulls in another order.
const METRIC_ROAD: &str = r#"Map(units: Metres, hulls: [Hull(name: "giant", width: 9, height: 9), Hull(name: "human", width: 0.6, height: 1.8)],
    geometry: [Box(min: (-1, -1, -1), max: (30, 1, 0))],
    nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (12.7, 0, 0)), Ground(name: "c", at: (25.4, 0, 0))])"#;

fn three_levels() -> Level {
    let mut levels = Level::new(ROAD);
    levels.0.set_level("plain", Level::new(METRIC_ROAD).0.world().clone());
    levels.0.set_level("city", Level::new(ROAD).0.world().clone());
    for change in [
        json!({"op": "add_portal", "name": "pass", "from": "c", "to_level": "plain", "to": "a"}),
        json!({"op": "add_portal", "name": "gate", "level": "plain", "from": "c", "to_level": "city", "to": "a", "one_way": true}),
    ] {
        levels.expect(change, json!({"ok": true}));
    }
    levels
}

fn journey(more: serde_json::Value) -> serde_json::Value {
    let mut request = json!({"op": "journey", "from": "a", "to_level": "city", "to": [300, 0, 0]});
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

#[test]
fn one_request_crosses_levels_of_other_units_and_heeds_each_ones_state() {
    let mut levels = three_levels();
    let sections = json!([
        {"level": "level", "length": 1000, "then": {"name": "pass", "kind": "portal"}},
        {"level": "plain", "length": 25.4, "then": {"name": "gate"}},
        {"level": "city", "length": 300, "then": null},
    ]);
    levels.expect(journey(json!({})), json!({"status": "arrived", "cost": 2300, "fare": 0, "sections": sections}));
    levels.expect(journey(json!({"level": "city", "to_level": "level"})), json!({"status": "unreachable"}));
    levels.expect(json!({"op": "set", "level": "city", "gate": "door", "open": false}), json!({"ok": true}));
    levels.expect(journey(json!({})), json!({"status": "arrived"}));
    levels.expect(journey(json!({"to": "c"})), json!({"status": "unreachable"}));
    levels.expect(json!({"op": "remove_crossing", "name": "pass"}), json!({"ok": true}));
    levels.expect(journey(json!({})), json!({"status": "unreachable"}));
}

#[test]
fn a_journey_is_the_cheapest_that_the_purse_and_the_keys_allow() {
    let mut levels = three_levels();
    for flight in [
        json!({"op": "add_flight", "name": "hop", "from": "a", "to_level": "plain", "to": "a", "cost": 400, "fare": 5}),
        json!({"op": "add_flight", "name": "leap", "level": "plain", "from": "a", "to_level": "city", "to": "a", "cost": 2.54, "fare": 7}),
        json!({"op": "add_flight", "name": "express", "from": "a", "to_level": "city", "to": "a", "cost": 10, "fare": 1, "allow": ["ticket"]}),
    ] {
        levels.expect(flight, json!({"ok": true}));
    }
    // With 7, the dearer way to the plain leaves enough for the flight that saves more.
    for (purse, fare, cost) in [(12, 12, 800), (7, 7, 1400), (6, 5, 1700), (4, 0, 2300)] {
        levels.expect(journey(json!({"purse": purse})), json!({"fare": fare, "cost": cost}));
    }
    levels.expect(journey(json!({"fare_cost": 125})), json!({"fare": 7, "cost": 2275}));
    levels.expect(journey(json!({"keys": ["ticket"]})), json!({"fare": 1, "cost": 310}));
}

#[test]
fn a_crossing_or_a_journey_that_names_nothing_is_refused() {
    let mut levels = three_levels();
    for (request, code) in [
        (journey(json!({"to_level": "moon"})), "unknown-level"),
        (journey(json!({"to": "z"})), "unknown-node"),
        (json!({"op": "add_portal", "name": "p", "from": "a", "to_level": "city", "to": "z"}), "unknown-node"),
        (json!({"op": "add_flight", "name": "p", "from": "a", "to": "c", "cost": -1}), "bad-value"),
        (json!({"op": "remove_crossing", "name": "p"}), "unknown-crossing"),
    ] {
        levels.expect(request, json!({"error": {"code": code}}));
    }
}

#[test]
fn the_query_command_takes_several_levels() {
    let requests = r#"{"op": "add_portal", "name": "p", "from": "vent", "to_level": "harbour", "to": "market", "one_way": true}
        {"op": "reachable", "level": "harbour", "from": "market", "to": "beacon"}"#;
    let run = Project::samples().feed("query maps/depot.ron maps/harbour.ron", requests);
    assert_eq!(run.stdout, "{\"ok\":true}\n{\"reachable\":true}\n");
}

#[test]
fn searches_taken_in_turns_and_in_slices_give_what_one_call_gives() {
    let depot = Project::samples().level("maps/depot.ron");
    let (mut world, mut router, mut random) = (depot.0.world().clone(), Router::new(), fastrand::Rng::with_seed(1));
    for round in 0..40 {
        let mut point = || [random.i16(-1100..900), random.i16(-600..600), 0].map(f32::from);
        let requests = [(); 3].map(|()| Request::new(point(), point()).partial(true));
        let post = BlockerShape::Cylinder { base: point(), radius: 20.0, height: 50.0 };
        let whole = requests.clone().map(|request| router.route(&world, &request).unwrap());
        let (mut pending, mut outcomes) = (requests.map(PendingRoute::new), [None, None, None]);
        let (mut slices, work) = (0, 1 + round % 4);
        while outcomes.contains(&None) {
            for (search, outcome) in pending.iter_mut().zip(&mut outcomes).filter(|(_, outcome)| outcome.is_none()) {
                *outcome = search.resume(&world, &mut router, work).unwrap();
                assert!(slices == 0 || router.work() <= work + 2);
            }
            slices += 1;
        }
        assert_eq!(outcomes, whole.map(Some));
        world.edit().add_blocker("test", None, post, true).unwrap();
    }
}

#[test]
fn a_search_that_the_world_overtakes_never_gives_a_route_that_is_cut() {
    let level = Level::new(ROAD);
    let (request, mut router) = (Request::new("a", "c"), Router::new());
    router.route(level.0.world(), &request).unwrap();
    for slices_before in 1..router.work() {
        let (mut world, mut search) = (level.0.world().clone(), PendingRoute::new(request.clone()));
        (0..slices_before).for_each(|_| assert_eq!(search.resume(&world, &mut router, 1).unwrap(), None));
        world.set_open(world.graph().gate_named("door").unwrap(), false);
        assert_eq!((0..99).find_map(|_| search.resume(&world, &mut router, 1).unwrap()), Some(Outcome::Unreachable));
    }
}

#[test]
fn queries_resume_a_search_and_hold_its_route() {
    let mut level = Level::new(ROAD);
    level
        .expect(json!({"op": "begin_search", "search": "s", "from": "a", "to": "c", "hold": "r"}), json!({"ok": true}));
    level.expect(json!({"op": "resume_search", "search": "s", "work": 1}), json!({"status": "pending"}));
    level.expect(
        json!({"op": "resume_search", "search": "s", "work": 99}),
        json!({"status": "arrived", "length": 1000}),
    );
    level.expect(json!({"op": "check_route", "route": "r"}), json!({"valid": true}));
    level.expect(json!({"op": "cancel_search", "search": "s"}), json!({"error": {"code": "unknown-search"}}));
}

#[test]
fn the_crossings_of_a_level_that_is_taken_out_wait_for_it() {
    use nodegraph::{Atlas, Crossing, Graph, JourneyRequest, Router, Whereabouts, World};
    let (mut atlas, depot) = (Atlas::new(), World::new(Graph::load("graphs/depot.graph").unwrap()));
    ["a", "b", "c"].into_iter().for_each(|name| _ = atlas.set_level(name, depot.clone()));
    for (from, to) in [("a", "b"), ("b", "c")] {
        let portal = Crossing::portal(Whereabouts::new(from, "vent"), Whereabouts::new(to, "spawn"));
        atlas.set_crossing(from, portal).unwrap();
    }
    let request = JourneyRequest::new(("a", "spawn"), ("c", "vent"));
    let arrives = |atlas: &Atlas| Router::new().journey(atlas, &request).unwrap().is_some();
    let middle = atlas.remove_level("b").unwrap();
    assert!(!arrives(&atlas));
    atlas.set_level("b", middle);
    assert!(arrives(&atlas));
}
