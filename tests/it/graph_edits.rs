//! Nodes and links that a game adds and removes in play.

mod random;

use std::sync::Arc;

use nodegraph::{
    BlockerShape, ChangeError, Move, NewNode, NodeKind, NodePair, PendingRoute, Reason, Request, Router, Traveller,
    World,
};
use serde_json::{Value, json};

use crate::own_collision::Physics;
use crate::support::{Level, assert_has};

const BANKS: [[[f32; 3]; 2]; 2] =
    [[[-900.0, -300.0, -16.0], [-300.0, 300.0, 0.0]], [[300.0, -300.0, -16.0], [900.0, 300.0, 0.0]]];

/// Two banks that are too far apart to link, with `more` geometry.
fn river(more: &str) -> Level {
    Level::new(&format!(
        r#"Map(settings: (link_range: 450), hulls: [Hull(name: "man", width: 24, height: 60), Hull(name: "ox", width: 80, height: 60)],
        geometry: [Box(min: (-900, -300, -16), max: (-300, 300, 0)), Box(min: (300, -300, -16), max: (900, 300, 0)), {more}],
        movables: [Movable(name: "door", shapes: [Box(min: (-4, -300, 0), max: (4, 300, 200))], open: true)],
        nodes: [Ground(name: "camp", at: (-750, 0, 0)), Ground(name: "west", at: (-400, 0, 0)),
                Ground(name: "east", at: (400, 0, 0)), Ground(at: (750, 0, 0))])"#
    ))
}

fn physics(bridge: &[[[f32; 3]; 2]]) -> Option<Arc<dyn nodegraph::OwnCollision>> {
    Some(Arc::new(BANKS.iter().chain(bridge).copied().fold(Physics::default(), Physics::with_box)))
}

pub fn through_json(world: &World) -> (World, Vec<String>) {
    let saved = serde_json::from_str(&serde_json::to_string(&world.save()).unwrap()).unwrap();
    World::restore(world.compiled_graph().clone(), &saved).unwrap()
}

fn error(code: &str) -> Value {
    json!({"error": {"code": code}})
}

#[test]
fn a_forced_bridge_is_built_saved_and_taken_down_in_json() {
    let (mut level, trip) = (river(""), json!({"from": "camp", "to": 3}));
    let before = level.ask(json!({"op": "save"}))["state"].clone();
    level.route(json!({"from": "camp", "to": "west", "hold": "home"}), json!({"status": "arrived"}));
    level.expect(json!({"op": "add_node", "at": [50, 0, 0]}), error("refused"));
    level.expect(json!({"op": "add_link", "from": "west", "to": "east"}), error("refused"));
    level.expect(json!({"op": "add_node", "name": "deck", "at": [50, 0, 0], "forced": true}), json!({"id": 4}));
    for bank in ["west", "east"] {
        let link =
            json!({"op": "add_link", "from": bank, "to": "deck", "forced": true, "hulls": ["man"], "action": "creak"});
        level.expect(link, json!({"hulls": ["man"]}));
    }
    let legs =
        json!([{"node": 1}, {"node": 4, "action": "creak", "gates": ["door"]}, {"action": "creak"}, {"node": 3}]);
    level.route(json!({"from": "camp", "to": 3, "hold": "over"}), json!({"cost": 1500, "legs": legs}));
    level.route(json!({"from": "camp", "to": 3, "hull": "ox"}), json!({"status": "unreachable"}));
    let built = level.ask(json!({"op": "save"}))["state"].clone();

    let mut after = |request: Value, is_up: bool| {
        level.ask(request);
        level.expect(json!({"op": "check_route", "route": "over"}), json!({"valid": is_up}));
        level.expect(json!({"op": "check_route", "route": "home"}), json!({"valid": true}));
        level.route(trip.clone(), json!({"status": if is_up { "arrived" } else { "unreachable" }}));
    };
    after(json!({"op": "remove_link", "from": "east", "to": "deck", "one_way": true}), true);
    after(json!({"op": "remove_link", "from": "east", "to": "deck"}), false);
    after(json!({"op": "restore_link", "from": "east", "to": "deck"}), true);
    after(json!({"op": "remove_node", "node": "deck"}), false);
    after(json!({"op": "restore_node", "node": "deck"}), true);
    after(json!({"op": "restore", "state": before}), false);
    after(json!({"op": "restore", "state": built}), true);
    after(json!({"op": "remove_node", "node": "deck"}), false);
    after(json!({"op": "add_node", "name": "deck", "at": [0, 9, 0], "forced": true}), false);
    assert_eq!(level.graph().node_named("deck").unwrap().0, 5);
    level.expect(json!({"op": "restore_node", "node": 4}), error("bad-value"));
    assert_eq!(through_json(level.0.world()).0.graph().nodes(), level.graph().nodes());
}

#[test]
fn a_bad_edit_changes_nothing() {
    let mut level = river("");
    level.ask(json!({"op": "remove_node", "node": 3}));
    let graph = level.0.world().graph().clone();
    for (request, code) in [
        (json!({"op": "add_node", "at": [1e30, 0, 0], "forced": true}), "bad-value"),
        (json!({"op": "add_node", "at": [-500, 0, 0], "name": "camp"}), "duplicate-id"),
        (json!({"op": "add_node", "at": [-500, 0, 0], "name": ""}), "bad-value"),
        (json!({"op": "add_node", "at": [-500, 0, 0], "phase": "raid"}), "bad-value"),
        (json!({"op": "add_node", "at": [-500, 0, 99], "kind": "air"}), "refused"),
        (json!({"op": "remove_node", "node": 4}), "unknown-node"),
        (json!({"op": "remove_link", "from": 0, "to": 0}), "bad-value"),
        (json!({"op": "remove_link", "from": 0, "to": 1, "hulls": []}), "bad-value"),
        (json!({"op": "remove_link", "from": 0, "to": 1, "hulls": ["elk"]}), "unknown-hull"),
        (json!({"op": "remove_link", "from": 0, "to": 1, "forced": true}), "bad-request"),
        (json!({"op": "add_link", "from": 0, "to": 1, "move": "teleport"}), "bad-value"),
        (json!({"op": "add_link", "from": 0, "to": 1, "move": "fly"}), "refused"),
        (json!({"op": "add_link", "from": 0, "to": 1, "cost": 3}), "bad-value"),
        (json!({"op": "add_link", "from": 0, "to": 1, "cost": -3, "forced": true}), "bad-value"),
        (json!({"op": "add_link", "from": 0, "to": 3, "forced": true}), "bad-value"),
    ] {
        level.expect(request, error(code));
        assert!(Arc::ptr_eq(&graph, level.0.world().graph()));
    }
}

#[test]
fn a_gates_state_is_read_in_any_phases() {
    let mut level = river("");
    level.ask(json!({"op": "set", "gate": "door", "open": false, "phase": "a"}));
    level.ask(json!({"op": "set", "gate": "door", "locked": true}));
    level.ask(json!({"op": "set", "gate": "door", "locked": false, "phase": "b"}));
    level.expect(json!({"op": "gate_state", "gate": "door"}), json!({"open": true, "locked": true}));
    level.expect(
        json!({"op": "gate_state", "gate": "door", "phase": ["a", "b"]}),
        json!({"open": false, "locked": false}),
    );
    level.expect(json!({"op": "gate_state", "gate": "hatch"}), error("unknown-gate"));
}

#[test]
fn a_bridge_in_the_games_own_collision_is_proved_and_outlives_a_restore_without_it() {
    let (other, mut router, man) = (river("").0.world().clone(), Router::new(), Traveller::default());
    let (mut world, request) = (other.clone(), Request::new("camp", "east"));
    world.set_own_collision(physics(&[[[-300.0, -40.0, -16.0], [300.0, 40.0, 0.0]]]));
    assert!(router.diagnose(&world, &request).unwrap().is_some());
    let deck = world.add_node(NewNode::new(NodeKind::Ground, [30.0, 0.0, 20.0])).unwrap();
    assert_eq!(world.graph().rest(deck, man.hull), Some([30.0, 0.0, 0.0]));
    assert!(!router.reachable(&other, &request).unwrap());

    let (bare, (mut restored, lost)) = (request.clone().smooth(false), through_json(&world));
    assert_eq!((router.route(&restored, &bare).unwrap(), lost), (router.route(&world, &bare).unwrap(), vec![]));
    restored.swap_graph(river("Box(min: (800, 200, 0), max: (850, 250, 50))").0.world().graph().clone()).unwrap();
    assert!(router.reachable(&restored, &request).unwrap());

    // Smoothing leaves no trace of the node in the route.
    let route = router.route(&world, &request).unwrap().route().unwrap().clone();
    assert!(route.legs.len() == 1 && router.is_valid(&world, &man, &route).unwrap());
    world.set_own_collision(physics(&[]));
    world.remove_node(deck).unwrap();
    assert!(!router.is_valid(&world, &man, &route).unwrap() && !router.reachable(&world, &request).unwrap());
}

#[test]
fn a_long_link_is_proved_for_the_hulls_that_fit_and_follows_the_games_floor() {
    let (mut world, mut router) = (river("").0.world().clone(), Router::new());
    let pair = NodePair::new(world.graph().node_named("west").unwrap(), world.graph().node_named("east").unwrap());
    let [man, ox] = ["man", "ox"].map(|name| world.graph().hull_named(name).unwrap());
    // Steps rise to 80 in the middle, where a post leaves no room for the ox.
    let mut bridge = Vec::from_iter(
        (0..6).map(|i| i as f32).map(|i| [[i * 50.0 - 300.0, -60.0, -16.0], [300.0 - i * 50.0, 60.0, i * 16.0]]),
    );
    bridge.push([[-9.0, 30.0, 0.0], [9.0, 60.0, 300.0]]);
    world.set_own_collision(physics(&bridge));
    let refusal = world.add_link(&pair.clone().hulls([man, ox]), Some(Move::Walk)).unwrap_err();
    assert!(matches!(refusal, ChangeError::Refused { reason: Reason::Blocked, .. }));
    assert_has(&refusal.to_string(), "ox cannot walk from west to east: blocked by the game's own collision");
    assert_eq!(world.add_link(&pair, None), Ok(vec![man]));

    let request = Request::new("west", "east");
    let (mut restored, route) = (through_json(&world).0, router.route(&world, &request).unwrap());
    let cart = BlockerShape::Box { centre: [20.0, 0.0, 110.0], size: [20.0, 200.0, 60.0], yaw: 0.0 };
    restored.edit().add_blocker("cart", None, cart, true).unwrap();
    router.route(&restored, &request).unwrap();
    restored.set_own_collision(physics(&bridge));
    assert!(!router.is_valid(&restored, &Traveller::default(), route.route().unwrap()).unwrap());
    assert!(!router.reachable(&restored, &request).unwrap());
}

#[test]
fn a_recompiled_graph_is_probed_again_and_lists_what_is_lost() {
    let mut level = river("Box(min: (-300, -60, -16), max: (300, 60, 0))");
    level.ask(json!({"op": "add_node", "name": "deck", "at": [30, 0, 0]}));
    level.ask(json!({"op": "add_node", "name": "tent", "at": [-600, 200, 0]}));
    level.ask(json!({"op": "add_link", "from": "west", "to": "east", "one_way": true}));
    level.ask(json!({"op": "remove_node", "node": 3}));
    let (mut world, mut router) = (level.0.world().clone(), Router::new());
    let route = router.route(&world, &Request::new("camp", "tent")).unwrap();
    let swap = world.swap_graph(river("").0.world().graph().clone()).unwrap();
    assert_eq!(swap.lost, ["link from west to east", "node deck"]);
    assert!(!router.reachable(&world, &Request::new("west", "east")).unwrap());
    assert!(!world.graph().nodes()[3].linked);
    let route = swap.route(route.route().unwrap(), Traveller::default().hull).unwrap();
    assert!(router.is_valid(&world, &Traveller::default(), &route).unwrap());
}

#[test]
fn a_held_jump_knows_its_link_after_smoothing_has_dropped_the_node() {
    let mut level = Level::new(
        r#"Map(settings: (link_range: 450), hulls: [Hull(name: "man", width: 24, height: 60, moves: [Walk, Jump])],
        geometry: [Box(min: (-900, -99, -16), max: (-40, 99, 0)), Box(min: (40, -99, -16), max: (900, 99, 0))],
        nodes: [Ground(at: (-600, 0, 0)), Ground(at: (-220, 0, 0)), Ground(at: (220, 0, 0)), Ground(at: (600, 0, 0))])"#,
    );
    level.route(
        json!({"from": 0, "to": 3, "hold": "a"}),
        json!({"legs": [{"node": null}, {"move": "jump"}, {"node": 3}]}),
    );
    level.expect(json!({"op": "check_route", "route": "a"}), json!({"valid": true}));
    level.ask(json!({"op": "remove_link", "from": 1, "to": 2}));
    level.expect(json!({"op": "check_route", "route": "a"}), json!({"valid": false}));
}

#[test]
fn a_removal_wakes_the_pruned_pairs_and_restarts_a_pending_search() {
    let nodes = Vec::from_iter((0..5).map(|i| format!(r#"Ground(name: "n{i}", at: ({}, 0, 0))"#, i * 100)));
    let mut level =
        Level::new(&format!("Map(settings: (link_range: 250), geometry: [FLOOR], nodes: [{}])", nodes.join(",")));
    let (request, mut router) = (Request::new("n0", "n4").smooth(false), Router::new());
    let mut pending = PendingRoute::new(request);
    assert_eq!(pending.resume(level.0.world(), &mut router, 1).unwrap(), None);
    level.ask(json!({"op": "remove_node", "node": "n2"}));
    let outcome = pending.resume(level.0.world(), &mut router, 1000).unwrap().unwrap();
    assert_eq!(Vec::from_iter(outcome.route().unwrap().legs.iter().map(|leg| leg.node.unwrap().0)), [1, 3, 4]);

    level.ask(json!({"op": "remove_link", "from": "n1", "to": "n3"}));
    level.route(json!({"from": "n0", "to": "n4"}), json!({"status": "unreachable"}));
    level.ask(json!({"op": "restore_node", "node": "n2"}));
    level.route(json!({"from": "n1", "to": "n3"}), json!({"legs": [{"node": 2}, {"node": 3}]}));
}
