//! Followers notice the changes that concern them.

use nodegraph::{BlockerShape, Danger, ForcedLink, Move, NewNode, NodeKind, NodePair};

use super::{Run, in_ranks};
use crate::support::Level;

/// A long wall with a gate in the middle, and an opening far to the north.
fn walled(is_open: bool) -> Level {
    Level::new(&format!(
        r#"Map(geometry: [FLOOR, Box(min: (-8, -4000, 0), max: (8, -100, 200)), Box(min: (-8, 100, 0), max: (8, 900, 200))],
        movables: [Movable(name: "gate", shapes: [Box(min: (-8, -100, 0), max: (8, 100, 200))], open: {is_open}, locked: true)],
        nodes: [Ground(at: (-100, 0, 0)), Ground(at: (100, 0, 0)), Ground(at: (-100, 500, 0)), Ground(at: (100, 500, 0)),
            Ground(at: (-100, 1000, 0)), Ground(at: (100, 1000, 0)), Ground(at: (-600, 0, 0)), Ground(at: (600, 0, 0))])"#
    ))
}

/// The first follower crosses the wall. The second has nothing to do with it.
fn two_trips(level: &Level) -> Run {
    Run::new(level, None)
        .with_trips([([-700.0, 0.0, 0.0], [700.0, 0.0, 0.0]), ([-700.0, -500.0, 0.0], [-200.0, -600.0, 0.0])])
}

/// How far north the first follower goes. It fails if the second asks for a route.
fn furthest_north(run: &mut Run) -> f32 {
    let mut furthest = 0.0_f32;
    run.arrive_within(30.0, |run| {
        furthest = furthest.max(run.at(0).y);
        assert!(!run.last[1].routed);
    });
    furthest
}

#[test]
fn it_takes_the_short_way_when_a_gate_opens_or_a_wall_is_destroyed() {
    let mut run = two_trips(&walled(false));
    run.wait(0.5);
    run.world.set_open(run.world.graph().gate_named("gate").unwrap(), true);
    assert!(furthest_north(&mut run) < 200.0);

    let (mut run, wall) = (
        two_trips(&walled(true)),
        BlockerShape::Box { centre: [0.0, 0.0, 50.0], size: [16.0, 200.0, 100.0], yaw: 0.0 },
    );
    let id = run.world.edit().add_blocker("game", None, wall, true).unwrap();
    run.wait(0.5);
    assert!(run.at(0).y > 20.0);
    run.world.edit().remove_blocker("game", &id).unwrap();
    assert!(furthest_north(&mut run) < 200.0);
}

#[test]
fn it_goes_round_a_danger_that_moves_onto_its_route_and_not_round_one_that_has_left() {
    for (places, goes_round) in [([2000.0, 0.0], true), ([0.0, 2000.0], false)] {
        let mut run = two_trips(&walled(true));
        for y in places {
            run.world.edit().set_danger("fire", Danger::new([0.0, -y, 0.0], 150.0, 50.0)).unwrap();
            run.wait(0.5);
        }
        assert_eq!(furthest_north(&mut run) > 900.0, goes_round);
    }
}

#[test]
fn a_crowd_that_hears_of_a_better_way_routes_again_over_several_frames() {
    let mut run = Run::new(&walled(false), None)
        .with_trips((0..60).map(|index| (in_ranks(index, -400.0), in_ranks(index, 400.0))));
    run.wait(1.5);
    run.world.set_open(run.world.graph().gate_named("gate").unwrap(), true);
    let counts = Vec::from_iter((0..45).map(|_| {
        run.tick();
        run.last.iter().filter(|each| each.routed).count()
    }));
    assert!(counts.iter().sum::<usize>() >= 60 && counts.iter().all(|count| *count <= 20), "{counts:?}");
}

fn banks() -> Level {
    Level::new(
        r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk])],
        geometry: [Box(min: (-900, -900, -900), max: (-200, 900, 0)), Box(min: (200, -900, -900), max: (900, 900, 0))],
        nodes: [Ground(name: "west", at: (-240, 0, 0)), Ground(name: "east", at: (240, 0, 0))])"#,
    )
}

/// Returns the node in its middle.
fn build_bridge(run: &mut Run) -> nodegraph::NodeId {
    let middle = run.world.add_node(NewNode::new(NodeKind::Ground, [0.0; 3]).forced()).unwrap();
    for bank in ["west", "east"] {
        let pair = NodePair::new(run.world.graph().node_named(bank).unwrap(), middle);
        run.world.force_link(&pair, &ForcedLink::new(Move::Walk)).unwrap();
    }
    middle
}

#[test]
fn followers_that_stop_on_a_bridge_can_leave_it_by_either_end() {
    let mut run = Run::new(&banks(), None);
    let middle = build_bridge(&mut run);
    (0..4).for_each(|index| _ = run.add(in_ranks(index, -400.0)));
    run.order_all(|follower, world| follower.go_to(world, middle).unwrap());
    run.arrive_within(20.0, |_| {});
    run.order_all(|follower, world| follower.go_to(world, [-600.0, 0.0, 0.0]).unwrap());
    run.arrive_within(30.0, |_| {});

    let player = run.world.add_body(nodegraph::Capsule::new([100.0, 0.0, 0.0], 16.0, 72.0)).unwrap();
    run.order_all(|follower, world| follower.go_to(world, [600.0, 0.0, 0.0]).unwrap());
    run.wait(20.0);
    assert!(run.last.iter().all(|each| each.at[0] < 100.0), "{:?}", run.last);
    run.world.move_body(player, [400.0, 600.0, 0.0]).unwrap();
    run.arrive_within(60.0, |_| {});
}

#[test]
fn followers_cross_a_bridge_that_is_built_in_play_and_keep_off_it_once_it_is_removed() {
    let mut run = Run::new(&banks(), None).with_trips(super::both_ways(3, 400.0));
    run.wait(1.0);
    assert!(run.all(nodegraph::Activity::NoRoute));
    let middle = build_bridge(&mut run);
    run.arrive_within(30.0, |run| assert!(run.last.iter().all(|each| each.at[0].abs() > 190.0 || each.at[1] == 0.0)));

    run.order_all(|follower, world| {
        follower.go_to(world, [-world.body(follower.body()).unwrap().at[0], 300.0, 0.0]).unwrap()
    });
    run.wait(0.5);
    run.world.remove_node(middle).unwrap();
    run.wait(4.0);
    assert!(
        run.all(nodegraph::Activity::NoRoute) && run.last.iter().all(|each| each.at[0].abs() > 240.0),
        "{:?}",
        run.last
    );
}
