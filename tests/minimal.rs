//! What a game can do with no features. These pass with `--no-default-features` and with the defaults.

use nodegraph::{Activity, Capsule, Follower, Graph, Move, Progress, Request, Router, Traveller, World};

const TICKS_A_SECOND: usize = 20;

/// The ends of a straight walk along the depot's yard, with open floor on both sides.
const START: [f32; 3] = [-400.0, -500.0, 0.0];
const GOAL: [f32; 3] = [-400.0, -100.0, 0.0];

fn depot() -> World {
    World::new(Graph::load("graphs/depot.graph").unwrap())
}

/// Steps the follower for that many seconds, and returns every step.
fn follow(follower: &mut Follower, world: &mut World, seconds: usize) -> Vec<Progress> {
    let (mut router, tick) = (Router::new(), 1.0 / TICKS_A_SECOND as f32);
    let step = |_| {
        world.advance(tick);
        follower.step(world, &mut router, tick).unwrap()
    };
    (0..seconds * TICKS_A_SECOND).map(step).collect()
}

fn distance(from: [f32; 3], to: [f32; 3]) -> f32 {
    glam::Vec3::from(from).distance(to.into())
}

#[test]
fn a_route_passes_a_locked_door_only_with_its_key() {
    let (world, mut router, request) = (depot(), Router::new(), Request::new("spawn", "vault"));
    assert_eq!(router.route(&world, &request).unwrap().status(), "unreachable");

    let outcome = router.route(&world, &request.by(Traveller::default().keys(["guard"]))).unwrap();
    let (legs, door) = (&outcome.route().unwrap().legs, world.graph().gate_named("vault_door").unwrap());
    assert_eq!((legs[0].from, legs.last().unwrap().to), ([-1000.0, -520.0, 0.0], [790.0, 480.0, 0.0]));
    assert!(legs.iter().any(|leg| leg.gates.contains(&door)));
}

#[test]
fn a_follower_jumps_the_trench_and_climbs_to_its_goal() {
    let mut world = depot();
    let mut follower = Follower::new(&mut world, Traveller::default(), [-1000.0, -520.0, 0.0]).unwrap();
    follower.go_to(&mut world, "crane_cab").unwrap();
    let steps = follow(&mut follower, &mut world, 25);

    let last = steps.last().unwrap();
    assert_eq!((last.activity, last.at), (Activity::Arrived, [810.0, -290.0, 320.0]));
    for by in [Move::Walk, Move::Jump, Move::Climb] {
        assert!(steps.iter().any(|step| step.by == Some(by)), "it did not {by}");
    }
}

#[test]
fn a_follower_waits_for_a_body_unless_it_has_avoidance() {
    let (mut world, middle) = (depot(), [-400.0, -300.0, 0.0]);
    let body = world.add_body(Capsule::new(middle, 16.0, 72.0)).unwrap();
    let mut follower = Follower::new(&mut world, Traveller::default(), START).unwrap();
    // Otherwise it would report the place as blocked, and find another route.
    follower.pace.patience = 60.0;
    follower.go_to(&mut world, GOAL).unwrap();
    let steps = follow(&mut follower, &mut world, 5);

    // The hull's radius is 13 and the body's is 16. A step is 7.5 long.
    assert!(steps.iter().all(|step| distance(step.at, middle) >= 29.0));
    let last = steps.last().unwrap();
    if cfg!(feature = "avoidance") {
        assert_eq!((last.activity, last.at), (Activity::Arrived, GOAL));
    } else {
        assert_eq!(last.activity, Activity::Waiting);
        assert!((last.at[0] + 400.0).abs() < 0.001 && (-337.0..=-329.0).contains(&last.at[1]), "{last:?}");
    }

    world.remove_body(body).unwrap();
    let last = follow(&mut follower, &mut world, 2).pop().unwrap();
    assert_eq!((last.activity, last.at), (Activity::Arrived, GOAL));
}
