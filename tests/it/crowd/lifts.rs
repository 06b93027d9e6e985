//! Riding the harbour's lift.

use glam::Vec3;
use nodegraph::{Activity, Event, GateId, Move};

use super::{Run, TICK};
use crate::support::Project;

const RISE: f32 = 232.0;

/// Porters on their way up and down, with the platforms at the bottom and the top.
fn porters(up: u8, down: u8) -> (Run, [GateId; 2]) {
    let harbour = Project::samples().level("maps/harbour.ron");
    let below = |index: u8| [260.0 + 50.0 * f32::from(index % 3), -400.0 + 50.0 * f32::from(index / 3), 0.0];
    let above = |index: u8| [690.0 + 50.0 * f32::from(index % 2), 140.0 + 50.0 * f32::from(index / 2), 240.0];
    let trips = (0..up)
        .map(|index| (below(index), above(index)))
        .chain((up..up + down).map(|index| (above(index), below(index))));
    (
        Run::new(&harbour, Some("porter")).with_trips(trips),
        ["lift_below", "lift_above"].map(|name| harbour.graph().gate_named(name).unwrap()),
    )
}

fn called(run: &Run, decks: [GateId; 2]) -> Option<usize> {
    (0..2).find(|&stop| run.last.iter().any(|each| each.activity == Activity::AtDoor(decks[stop])))
}

#[test]
fn a_game_that_swaps_the_decks_at_each_call_is_asked_once_for_each_stop() {
    let (mut run, decks) = porters(1, 0);
    run.world.set_open(decks[0], false);
    run.arrive_within(15.0, |run| {
        if let Some(stop) = called(run, decks) {
            run.world.set_open(decks[stop], true);
            run.world.set_open(decks[1 - stop], false);
        }
    });
    let events = Vec::from_iter(run.events.iter().map(|(_, event)| event.name()));
    assert_eq!(events, ["at_door", "at_door", "link_began", "link_ended", "arrived"]);
    assert_eq!([&run.events[0].1, &run.events[1].1], decks.map(Event::AtDoor).each_ref());
}

#[test]
fn several_at_a_time_are_carried_by_the_deck_as_the_game_moves_it() {
    let (mut run, decks) = porters(9, 5);
    let (mut height, mut goal, mut most) = (0.0_f32, 0.0, 0);
    run.arrive_within(120.0, |run| {
        let riders = Vec::from_iter(run.last.iter().filter(|each| each.at[2] > 8.5 && each.at[2] < 239.5));
        assert!(
            riders.iter().all(|each| each.by == Some(Move::Ride) && (each.at[2] - 8.0 - height).abs() < 0.01),
            "{riders:?} at {height}"
        );
        most = most.max(riders.len());
        if height == goal {
            goal = called(run, decks).map_or(goal, |stop| RISE * stop as f32);
        }
        height += (goal - height).clamp(-60.0 * TICK, 60.0 * TICK);
        height = if (goal - height).abs() < 0.01 { goal } else { height };
        run.world.set_open(decks[0], height == 0.0);
        run.world.set_open(decks[1], height == RISE);
        run.world.move_deck(decks[0], Vec3::Z * height).unwrap();
    });
    assert_eq!(most, 4);
    assert!(run.world.move_deck(decks[0], [f32::NAN; 3]).is_err());
}

#[test]
fn a_rider_stays_where_the_game_puts_it_between_the_stops() {
    let (mut run, decks) = porters(1, 0);
    while called(&run, decks).is_none() {
        run.tick();
    }
    run.world.set_open(decks[0], false);
    let half_way = run.at(0) + Vec3::Z * 100.0;
    run.order(0, |follower, world| follower.put_at(world, half_way).unwrap());
    run.wait(1.0);
    assert_eq!((run.at(0), run.last[0].activity), (half_way, Activity::AtDoor(decks[1])));
    run.world.set_open(decks[1], true);
    run.arrive_within(10.0, |_| {});
}

#[test]
fn a_crowd_from_anywhere_gets_through_a_lift_both_ways() {
    let harbour = Project::samples().level("maps/harbour.ron");
    let decks = ["lift_below", "lift_above"].map(|name| harbour.graph().gate_named(name).unwrap());
    for seed in 0..std::env::var("NODEGRAPH_SEEDS").map_or(25, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [below, above] = [(200..480, -550..0, 0), (645..780, -550..200, 240)].map(|(x, y, z)| {
            let mut places = Vec::<Vec3>::new();
            while places.len() < 18 {
                let at = Vec3::from([random.i16(x.clone()), random.i16(y.clone()), z].map(f32::from));
                places.extend(places.iter().all(|other| other.distance(at) > 45.0).then_some(at));
            }
            places
        });
        let trip = |index: usize| if index < 12 { [below[index], above[index]] } else { [above[index], below[index]] };
        let trips = (0..18).map(trip).map(|[from, to]| (from.into(), to.into()));
        Run::new(&harbour, None).with_trips(trips).arrive_within(150.0, |run| {
            if let Some(stop) = called(run, decks) {
                run.world.set_open(decks[stop], true);
                run.world.set_open(decks[1 - stop], false);
            }
        });
    }
}
