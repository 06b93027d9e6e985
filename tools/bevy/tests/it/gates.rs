use bevy::prelude::*;
use bevy_nodegraph::*;

use crate::support::*;

#[test]
fn a_follower_asks_for_a_door_and_a_locked_one_leaves_it_stuck() {
    let (mut game, _) = Game::with(compile(ROOMS));
    let door = game.spawn(Gate::shut("door"));
    game.add_observer(|on: On<AtDoor>, mut gates: Query<&mut Gate>| {
        gates.get_mut(on.door.unwrap()).unwrap().open = true
    });
    let guard = game.follower(Vec3::new(-8.0, 0.0, 0.0), Goal::node("east"));
    assert_eq!(game.run_until("arrived"), ["at door", "arrived"]);

    game.edit(door).insert(Gate { locked: Some(true), ..Gate::shut("door") });
    game.edit(guard).insert(Goal::node("west"));
    assert_eq!(game.run(60), ["stuck"]);
}

#[test]
fn a_moving_door_is_open_only_once_it_has_swung_all_the_way() {
    let (mut game, level) = Game::with(compile(ROOMS));
    let turned = |degrees: f32| Transform::from_rotation(Quat::from_rotation_y(degrees.to_radians()));
    let door = game.spawn(MovingGate::new([("door", turned(90.0))]));
    for (degrees, is_open) in [(0.0, false), (80.0, false), (90.0, true), (45.0, false)] {
        game.edit(door).insert(turned(degrees));
        game.run(1);
        assert_eq!(game.is_open(level, "door"), is_open);
    }
}

#[test]
fn a_rider_moves_with_a_lift() {
    let (mut game, _) = Game::with(sample("harbour"));
    let top = inches(0.0, 0.0, 232.0).y;
    let lift = game.spawn(MovingGate::new([
        ("lift_below", Transform::IDENTITY),
        ("lift_above", Transform::from_xyz(0.0, top, 0.0)),
    ]));
    let follower = Follower { hull: Some("porter".into()), ..default() };
    let porter = game.spawn((follower, Transform::from_translation(inches(260.0, -400.0, 0.0)), Goal::node("beacon")));
    game.run_until("at lift_above");
    let deck = game.at(porter).y;
    for step in 1..=100 {
        let height = top * step as f32 / 100.0;
        game.edit(lift).insert(Transform::from_xyz(0.0, height, 0.0));
        game.run(1);
        assert!((game.at(porter).y - deck - height).abs() < 0.001, "{} on a deck at {height}", game.at(porter));
    }
    game.run_until("arrived");
}
