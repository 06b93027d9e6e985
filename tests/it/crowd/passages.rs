//! Taking turns where two cannot pass.

use nodegraph::{Activity, Move};

use super::{Run, Watch, both_ways, in_ranks, passage};
use crate::support::Level;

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
