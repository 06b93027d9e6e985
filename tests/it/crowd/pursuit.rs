//! Chasing a body or a place.

use glam::Vec3;
use nodegraph::{Activity, Capsule, Event, Target};

use super::{Run, TICK, field, in_ranks};
use crate::support::{Level, Project};

#[test]
fn a_chaser_mends_its_route_and_stops_within_reach_whenever_its_target_does() {
    let mut run = Run::new(&field(), None);
    let player = run.world.add_body(Capsule::new([300.0, 0.0, 0.0], 16.0, 72.0)).unwrap();
    run.add([-500.0, 0.0, 0.0]);
    run.order(0, |follower, world| follower.chase(world, player, 80.0).unwrap());
    let mut searches = 0;
    for tick in 0..90 {
        run.world.move_body(player, [300.0, tick as f32 * 100.0 * TICK, 0.0]).unwrap();
        run.tick();
        searches += u32::from(run.last[0].routed);
    }
    assert!(searches <= 2, "{searches}");
    for goal in [[300.0, 300.0, 0.0], [-100.0, 300.0, 0.0]] {
        run.world.move_body(player, goal).unwrap();
        run.wait(0.2);
        assert_eq!(run.last[0].activity, Activity::Moving);
        run.arrive_within(10.0, |_| {});
        assert!((70.0..=80.0).contains(&run.at(0).distance(goal.into())), "{:?}", run.last);
    }
    assert_eq!(run.events, [(0, Event::Arrived), (0, Event::Arrived)]);
    run.world.remove_body(player).unwrap();
    run.wait(0.2);
    assert_eq!(run.last[0].activity, Activity::Idle);
    assert!(run.crowd.followers.get_mut(&0).unwrap().chase(&mut run.world, player, 80.0).is_err());
}

#[test]
fn in_a_crowded_chase_only_those_within_reach_have_arrived_and_turns_are_gentle() {
    let mut run = Run::new(&field(), None);
    (0..80).for_each(|index| _ = run.add(in_ranks(index, -200.0)));
    let circle =
        |seconds: f32| glam::Vec2::from(<[f32; 2]>::from(libm::sincosf(seconds.min(20.0) / 4.0))).extend(0.0) * 400.0;
    while run.seconds < 30.0 {
        let target = circle(run.seconds);
        run.order_all(|follower, world| follower.chase(world, target.to_array(), 60.0).unwrap());
        run.tick();
        // A follower looks at its target ten times a second.
        assert!(
            run.last.iter().all(|each| each.activity != Activity::Arrived || target.distance(each.at.into()) < 80.0)
        );
    }
    assert!(
        run.last.iter().any(|each| each.activity == Activity::Arrived)
            && (0..80).all(|index| run.at(index).distance(circle(20.0)) < 400.0)
    );
    assert!(run.last.iter().filter(|each| each.velocity != [0.0; 3]).count() <= 2, "they shuffle");
    assert!(run.moves[1] * 100 < run.moves[0], "{:?}", run.moves);
}

#[test]
fn it_gets_as_near_as_it_can_to_a_target_on_a_crate_and_goes_on_when_that_comes_down() {
    let level = Level::new(
        r#"Map(hulls: [Hull(name: "dog", width: 26, height: 30, moves: [Walk])],
        geometry: [FLOOR, Box(min: (-40, -40, 0), max: (40, 40, 40)), Box(min: (-300, -200, 0), max: (-280, 200, 100))],
        nodes: [Ground(at: (-400, 260, 0)), Ground(at: (-200, 260, 0))])"#,
    );
    let mut run = Run::new(&level, None);
    run.add([-500.0, 0.0, 0.0]);
    run.order(0, |follower, world| follower.chase(world, [0.0, 0.0, 40.0], 30.0).unwrap());
    run.wait(8.0);
    assert!(run.at(0).abs().max_element() < 56.0 && run.last[0].activity == Activity::NoRoute, "{:?}", run.last);
    run.order(0, |follower, world| follower.chase(world, [0.0, 300.0, 0.0], 30.0).unwrap());
    run.arrive_within(5.0, |_| {});
}

#[test]
fn a_target_that_jumps_or_hovers_over_the_trench_does_not_lure_chasers_into_it() {
    let depot = Project::samples().level("maps/depot.ron");
    for seconds_in_air in [0.7, 8.0] {
        let (mut run, [west, east]) = (Run::new(&depot, None), [-780.0, -540.0].map(|x| Vec3::new(x, -290.0, 0.0)));
        let player = run.world.add_body(Capsule::new(west, 16.0, 72.0)).unwrap();
        (0..6).for_each(|index| _ = run.add([-860.0, -400.0 + 40.0 * index as f32, 0.0]));
        run.order_all(|follower, world| follower.chase(world, Target::Body(player), 100.0).unwrap());
        run.wait(1.0);
        for (at, seconds) in [(west.midpoint(east) + Vec3::Z * 40.0, seconds_in_air), (east + Vec3::X * 140.0, 20.0)] {
            run.world.move_body(player, at).unwrap();
            for _ in 0..(seconds / TICK) as u32 {
                run.tick();
                assert!(run.last.iter().all(|each| each.at[2] >= 0.0), "{:?}", run.last);
            }
        }
        assert!(run.last.iter().all(|each| each.at[0] > -600.0), "{:?}", run.last);
    }
}
