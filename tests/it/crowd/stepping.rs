//! One call steps a crowd: its budget, its events, and how its followers move.

use glam::Vec3;
use nodegraph::{Activity, Event, Move, Request, RequestError};
use serde_json::json;

use super::{Run, TICK, field, in_ranks, passage};
use crate::support::{Level, Project};

#[test]
fn routes_are_spread_over_steps_by_the_budget_and_a_higher_priority_is_served_first() {
    let mut run = Run::new(&passage(16, 48), None)
        .with_trips((0..100).map(|index| (in_ranks(index, -200.0), [300.0, 300.0, 0.0])));
    run.crowd.budget = Some(100);
    run.order(99, |follower, _| follower.priority = 1);
    run.tick();
    assert!(run.last[99].routed && !run.last[98].routed && run.last[98].activity == Activity::Moving);
    let mut routed = Vec::from_iter(run.last.iter().map(|each| each.routed));
    while routed.contains(&false) {
        run.tick();
        assert!(run.last.iter().filter(|each| each.routed).count() <= 5 && run.seconds < 4.0);
        routed.iter_mut().zip(&run.last).for_each(|(ever, now)| *ever |= now.routed);
    }
}

#[test]
fn a_bad_value_in_one_follower_moves_none() {
    let mut run = Run::new(&field(), None).with_trips(super::both_ways(2, 200.0));
    run.wait(0.5);
    run.order(3, |follower, _| follower.pace.turn_rate = 0.0);
    let before = run.crowd.save(&run.world);
    assert_eq!(run.crowd.step(&mut run.world, &mut run.router, TICK), Err(RequestError::BadRate(0.0)));
    assert!(run.crowd.save(&run.world) == before);
}

#[test]
fn events_tell_of_each_special_link_each_door_and_the_arrival() {
    let depot = Project::samples().level("maps/depot.ron");
    let mut run = Run::new(&depot, None).with_trips([([-1000.0, -520.0, 0.0], [810.0, -290.0, 320.0])]);
    let shutter = depot.graph().gate_named("shutter").unwrap();
    run.world.set_open(shutter, false);
    run.world.set_locked(shutter, false);
    run.arrive_within(30.0, |run| {
        if run.last[0].activity == Activity::AtDoor(shutter) && run.last[0].velocity == [0.0; 3] {
            run.world.set_open(shutter, true);
        }
    });
    let events = Vec::from_iter(run.events.iter().map(|(_, event)| match event {
        Event::LinkBegan(link) | Event::LinkEnded(link) => format!("{} {}", event.name(), link.by),
        _ => event.name().to_owned(),
    }));
    assert_eq!(
        events,
        ["link_began jump", "link_ended jump", "at_door", "link_began climb", "link_ended climb", "arrived"]
    );
}

#[test]
fn it_speeds_up_turns_and_brakes_at_its_rates() {
    let mut run = Run::new(&field(), None).with_trips([([0.0; 3], [600.0, 0.0, 0.0])]);
    run.order(0, |follower, _| {
        (follower.pace.acceleration, follower.pace.braking, follower.pace.turn_rate) = (150.0, 300.0, 90.0)
    });
    run.wait(0.5);
    assert!((run.last[0].velocity[0] - 75.0).abs() < 0.1, "{:?}", run.last);
    run.wait(1.0);
    run.order(0, |follower, world| follower.go_to(world, [0.0, 600.0, 0.0]).unwrap());
    let mut last = run.last[0];
    run.arrive_within(15.0, |run| {
        let (was, now) = (std::mem::replace(&mut last, run.last[0]), run.last[0]);
        assert!(Vec3::from(was.facing).dot(now.facing.into()) > libm::cosf(3.1_f32.to_radians()), "{was:?} {now:?}");
        assert!(
            (Vec3::from(was.velocity).length() - Vec3::from(now.velocity).length()).abs() < 301.0 * TICK + 5.0,
            "{was:?} {now:?}"
        );
    });
    assert_eq!(run.at(0), Vec3::Y * 600.0);
}

#[test]
fn each_move_has_its_own_speed() {
    let depot = Project::samples().level("maps/depot.ron");
    for (speed, expected) in [(None, 100.0), (Some(40.0), 40.0)] {
        let (mut run, mut fastest) =
            (Run::new(&depot, None).with_trips([([600.0, -300.0, 0.0], [810.0, -290.0, 320.0])]), 0.0_f32);
        run.order(0, |follower, _| follower.pace.set_speed_of(Move::Climb, speed));
        run.arrive_within(30.0, |run| {
            fastest = if (150.0..300.0).contains(&run.at(0).z) { fastest.max(run.last[0].velocity[2]) } else { fastest }
        });
        assert!((fastest - expected).abs() < 0.1, "{fastest}");
    }
}

#[test]
fn it_cuts_corners_nearly_as_a_taut_route_does_but_not_past_a_forbidden_link() {
    let walked = |level: &Level, from: &str, to: &str| {
        let mut run = Run::new(level, None);
        let [route, taut] = [false, true].map(|taut| {
            run.router.route(&run.world, &Request::new(from, to).taut(taut)).unwrap().route().unwrap().clone()
        });
        run.add(route.legs[0].from);
        run.order(0, |follower, world| follower.follow(world, route.clone()).unwrap());
        let mut length = 0.0;
        run.arrive_within(30.0, |run| length += Vec3::from(run.last[0].velocity).length() * TICK);
        [length / taut.length, route.length / taut.length]
    };
    let nodes =
        r#"nodes: [Ground(name: "a", at: (-300, 0, 0)), Ground(at: (0, 300, 0)), Ground(name: "b", at: (300, 0, 0))]"#;
    let [cut, uncut] = walked(
        &Level::new(&format!("Map(geometry: [FLOOR, Box(min: (-20, -900, 0), max: (20, 60, 200))], {nodes})")),
        "a",
        "b",
    );
    assert!(cut < 1.04 && uncut > 1.3, "{cut} {uncut}");
    let [cut, uncut] = walked(
        &Level::new(&format!(r#"Map(geometry: [FLOOR], {nodes}, links: [Forbid(from: "a", to: "b")])"#)),
        "a",
        "b",
    );
    assert!(cut > 0.9 && uncut == 1.0, "{cut} {uncut}");
}

#[test]
fn json_sets_how_a_follower_moves_and_reports_its_events() {
    let (mut level, ok) = (field(), json!({"ok": true}));
    let settings = json!({"op": "add_follower", "id": "dog", "at": [0, 0, 0], "chase": [0, 400, 0], "within": 100,
        "acceleration": 100, "braking": 5000, "turn_rate": 90, "speeds": {"walk": 50, "climb": null}, "priority": -1, "groups": 2, "avoids": 2});
    level.expect(settings, ok.clone());
    level.expect(json!({"op": "set_body", "id": "ghost", "at": [0, 100, 0], "groups": 4}), ok);
    level.ask(json!({"op": "step", "seconds": 1}));
    level.expect(
        json!({"op": "step", "seconds": 2}),
        json!({"followers": [{"velocity": [0, 50, 0], "facing": [0, 1, 0]}]}),
    );
    let saved = level.ask(json!({"op": "save"}));
    for (request, code) in [
        (json!({"op": "steer", "id": "dog", "speed": 9, "braking": 0}), "bad-value"),
        (json!({"op": "steer", "id": "dog", "speeds": {"walk": -1}}), "bad-value"),
        (json!({"op": "steer", "id": "dog", "speeds": {"crawl": 1}}), "bad-request"),
        (json!({"op": "steer", "id": "dog", "priority": 1, "chase_body": "cat"}), "unknown-body"),
        (json!({"op": "steer", "id": "dog", "chase_body": "dog"}), "bad-value"),
        (json!({"op": "steer", "id": "dog", "to": [0, 0, 0], "within": 5}), "bad-request"),
        (json!({"op": "add_follower", "id": "cat", "at": [0, 0, 0], "chase": [0, 0, 0], "within": -5}), "bad-value"),
        (json!({"op": "step", "seconds": -1, "budget": 5}), "bad-value"),
        (json!({"op": "move_deck", "gate": "lift", "offset": [0, 0, 0]}), "unknown-gate"),
    ] {
        level.expect(request, json!({"error": {"code": code}}));
        assert_eq!(level.ask(json!({"op": "save"})), saved);
    }
    level.expect(
        json!({"op": "step", "seconds": 5}),
        json!({"followers": [{"activity": "arrived", "events": [{"event": "arrived"}]}]}),
    );
}
