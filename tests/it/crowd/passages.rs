//! Taking turns where two cannot pass.

use nodegraph::{Activity, Move};

use super::{Run, Watch, both_ways, in_ranks, passage};
use crate::support::{Level, Project};

#[test]
fn two_crowds_change_sides_through_doorways_and_corridors_of_any_width() {
    for (length, width) in [(16, 28), (16, 48), (16, 96), (400, 40), (400, 64), (400, 100)] {
        let mut run = Run::new(&passage(length, width), None).with_trips(both_ways(20, f32::from(length / 2 + 150)));
        let mut watch = Watch::new(&run.world);
        run.arrive_within(70.0, |run| watch.look(&run.world, &run.last));
    }
}

#[test]
fn in_a_corridor_for_one_all_go_the_same_way_and_none_backs_out() {
    let mut run = Run::new(&passage(400, 40), None).with_trips(both_ways(10, 350.0));
    run.arrive_within(40.0, |run| {
        // The followers with an even index go east.
        let inside = Vec::from_iter(run.last.iter().enumerate().filter(|(_, each)| each.at[0].abs() < 200.0));
        assert!(inside.iter().all(|(index, _)| index % 2 == inside[0].0 % 2), "{inside:?}");
        assert!(inside.iter().all(|(index, each)| each.velocity[0] * if index % 2 == 0 { 1.0 } else { -1.0 } >= 0.0));
    });
}

#[test]
fn one_follower_is_not_starved_by_an_endless_stream_of_a_higher_priority() {
    for (priority, limit) in [(0, 25.0), (1, 60.0)] {
        let mut run = Run::new(&passage(200, 40), None)
            .with_trips((0..20).map(|index| (in_ranks(index, -200.0), [700.0, 0.0, 0.0])));
        run.order_all(|follower, _| follower.priority = priority);
        run.wait(2.0);
        run = run.with_trips([([300.0, 300.0, 0.0], [-300.0, 400.0, 0.0])]);
        let mut passed = 0;
        while run.last.get(20).is_none_or(|lone| lone.activity != Activity::Arrived) {
            run.step();
            for index in Vec::from_iter((0..20).filter(|index| run.at(*index).x > 400.0)) {
                run.order(index, |follower, world| follower.put_at(world, in_ranks(index as u8, -500.0)).unwrap());
                passed += 1;
            }
            assert!(run.seconds < limit);
        }
        assert!(passed > 10, "{passed}");
    }
}

#[test]
fn a_latecomer_may_follow_the_one_in_the_corridor_unless_one_of_a_higher_priority_waits() {
    for (priority, second) in [(0, 1), (1, 2)] {
        let trips = [-260.0_f32, -600.0, 400.0].map(|x| ([x, 0.0, 0.0], [x.signum() * -500.0, x / 2.0, 0.0]));
        let (mut run, mut order) = (Run::new(&passage(400, 40), None).with_trips(trips), Vec::new());
        run.order(2, |follower, _| follower.priority = priority);
        run.arrive_within(20.0, |run| order.extend((0..3).filter(|index| run.at(*index).x.abs() < 10.0)));
        order.dedup();
        assert_eq!(order, [0, second, 3 - second]);
    }
}

#[test]
fn two_groups_share_a_ladder_and_a_jump() {
    let ladder = "geometry: [FLOOR, Box(min: (0, -900, 0), max: (900, 900, 300))], nodes: [Ground(at: (-90, 0, 0)),
        Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 300), yaw: 0), Ground(at: (90, 0, 300))]";
    let jump = "hulls: [Hull(name: \"human\", width: 26, height: 72, moves: [Walk, Jump])], geometry: [Box(min: (-900, -900, -900), max: (-60, 900, 0)), Box(min: (60, -900, -900), max: (900, 900, 0))],
        nodes: [Ground(at: (-90, 0, 0)), Ground(at: (90, 0, 0))]";
    for (text, rise, by) in [(ladder, 300.0, Move::Climb), (jump, 0.0, Move::Jump)] {
        let lift = |[x, y, _]: [f32; 3]| [x, y, if x > 0.0 { rise } else { 0.0 }];
        let trips = both_ways(8, 200.0).map(|(from, to)| (lift(from), lift(to)));
        let (mut run, mut most) = (Run::new(&Level::new(&format!("Map({text})")), None).with_trips(trips), 0);
        run.arrive_within(60.0, |run| {
            most = most.max(
                run.last.iter().filter(|each| each.by == Some(by) && each.at[2] > 1.0 && each.at[2] < 299.0).count(),
            )
        });
        assert!(most >= if by == Move::Climb { 2 } else { 1 }, "{most}");
    }
}

#[test]
fn those_who_stand_in_a_dead_end_come_out_to_let_another_in() {
    let level = Level::new(
        "Map(geometry: [FLOOR, Box(min: (0, -900, 0), max: (400, -18, 200)), Box(min: (0, 18, 0), max: (400, 900, 200)), Box(min: (300, -18, 0), max: (400, 18, 200))],
        nodes: [Ground(at: (-60, 0, 0)), Ground(at: (280, 0, 0)), Ground(at: (-200, 200, 0))])",
    );
    let mut run = Run::new(&level, None)
        .with_trips([([240.0, 0.0, 0.0], [240.0, 0.0, 0.0]), ([-300.0, 0.0, 0.0], [284.0, 0.0, 0.0])]);
    run.wait(1.0);
    run.arrive_within(40.0, |_| {});
    assert!(run.at(1).x > run.at(0).x && run.at(0).x > 200.0, "{:?}", run.last);
}

#[test]
fn one_that_rests_on_a_ladder_makes_way() {
    let level = Level::new(
        "Map(geometry: [FLOOR, Box(min: (0, -900, 0), max: (900, 900, 300))],
        nodes: [Ground(at: (-90, 0, 0)), Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 300), yaw: 0), Ground(at: (90, 0, 300))])",
    );
    let mut run = Run::new(&level, None)
        .with_trips([([-14.0, 0.0, 150.0], [-14.0, 0.0, 150.0]), ([-300.0, 0.0, 0.0], [400.0, 0.0, 300.0])]);
    run.arrive_within(30.0, |_| {});
    assert_eq!(run.at(0).z, 150.0);
}

#[test]
fn a_crowd_goes_through_a_doorway_to_gather_at_a_goal_just_beyond_it() {
    let trips = (0..20).map(|index| (in_ranks(index, -400.0), [120.0, 0.0, 0.0]));
    let mut run = Run::new(&passage(16, 48), None).with_trips(trips);
    run.arrive_within(90.0, |_| {});
    assert!(run.last.iter().all(|each| each.at[0] > 0.0), "{:?}", run.last);
}

fn below_the_tower(count: u8) -> Run {
    let mut run = Run::new(&Project::samples().level("maps/depot.ron"), None);
    for index in 0..count {
        run.add([-1050.0 + 50.0 * f32::from(index % 5), 200.0 + 45.0 * f32::from(index / 5), 0.0]);
    }
    run
}

#[test]
fn those_at_the_top_of_a_ladder_make_room_for_the_rest() {
    let mut run = below_the_tower(10);
    run.order_all(|follower, world| follower.go_to(world, "lookout").unwrap());
    run.arrive_within(60.0, |_| {});
    assert!(run.last.iter().all(|each| each.at[2] == 256.0), "{:?}", run.last);
}

#[test]
fn a_chaser_does_not_drop_through_another_on_a_ladder() {
    let mut run = below_the_tower(8);
    let player = run.world.add_body(nodegraph::Capsule::new([-984.0, 500.0, 256.0], 13.0, 72.0)).unwrap();
    run.order_all(|follower, world| follower.chase(world, player, 60.0).unwrap());
    run.wait(60.0);
    assert!(run.last.iter().any(|each| each.activity == Activity::Arrived));
}

#[test]
fn a_queue_at_a_shut_door_always_calls_for_it() {
    let level = Level::new(
        r#"Map(geometry: [FLOOR, Box(min: (-8, 45, 0), max: (8, 4000, 200)), Box(min: (-8, -4000, 0), max: (8, -45, 200))],
        movables: [Movable(name: "door", shapes: [Box(min: (-8, -45, 0), max: (8, 45, 200))], open: false, locked: false)],
        nodes: [Ground(at: (-300, 0, 0)), Ground(at: (-36, 0, 0)), Ground(at: (36, 0, 0)), Ground(at: (300, 0, 0))])"#,
    );
    for seed in 0..400 {
        let (mut random, mut starts) = (fastrand::Rng::with_seed(seed), Vec::<glam::Vec3>::new());
        while starts.len() < 5 {
            let at = glam::Vec3::new(-24.0 - 126.0 * random.f32(), 200.0 * random.f32() - 100.0, 0.0);
            starts.extend(starts.iter().all(|other| other.distance(at) > 30.0).then_some(at));
        }
        let trips = starts.into_iter().zip(0..).map(|(at, index)| (at.into(), in_ranks(index, 300.0)));
        let mut run = Run::new(&level, None).with_trips(trips);
        run.wait(5.0);
        assert!(run.events.iter().any(|(_, event)| event.name() == "at_door"), "seed {seed}: {:?}", run.last);
    }
}

#[test]
fn a_position_that_physics_reports_need_not_be_exact() {
    for goal in ["forecourt", "lookout"] {
        let (mut run, mut random) = (below_the_tower(1), fastrand::Rng::with_seed(1));
        run.order(0, |follower, world| follower.go_to(world, goal).unwrap());
        while !run.all(Activity::Arrived) {
            run.step();
            let at = (run.at(0) + glam::Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.03)).to_array();
            run.order(0, |follower, world| follower.put_at(world, at).unwrap());
            assert!(run.seconds < 10.0, "{:?}", run.last);
        }
    }
}
