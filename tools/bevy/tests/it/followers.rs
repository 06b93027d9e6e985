use bevy::prelude::*;
use bevy_nodegraph::*;

use crate::support::*;

const WEST: Vec3 = Vec3::new(-8.0, 0.0, 0.0);

fn open_rooms() -> (Game, Entity) {
    let (mut game, level) = Game::with(compile(ROOMS));
    game.spawn(Gate::open("door"));
    (game, level)
}

#[test]
fn a_character_that_is_spawned_before_its_level_loads_crosses_it() {
    let mut game = Game::empty();
    let guard = game.follower(Vec3::new(-9.0, 0.0, 4.0), Goal::node("lookout"));
    assert!(game.run(3).is_empty());
    let level = game.load_level("graphs/courtyard.graph");
    game.wait_for(|game| game.world().entity(level).contains::<NavWorld>());
    assert_eq!(game.run_until("arrived"), ["began jump", "ended jump", "arrived"]);
    assert_near(game.at(guard), Vec3::new(8.2, 2.0, -4.6));
}

#[test]
fn it_keeps_to_its_speed_faces_its_way_and_stops_without_a_goal() {
    let (mut game, _) = open_rooms();
    let follower = Follower { speed: Some(2.0), origin_height: 0.9, ..default() };
    let guard = game.spawn((follower, Transform::from_translation(WEST + 0.9 * Vec3::Y), Goal::node("east")));
    game.run(30);
    let before = game.at(guard);
    game.run(30);
    assert_near(game.at(guard), before.with_y(0.9) + 2.0 * Vec3::X);
    assert_near(game.get::<Progress>(guard).velocity, 2.0 * Vec3::X);
    assert_near(*game.get::<Transform>(guard).forward(), Vec3::X);

    game.edit(guard).remove::<Goal>();
    game.run(30);
    assert_eq!(game.get::<Progress>(guard).activity, Activity::Idle);
    assert!(game.at(guard).x < before.x + 2.5);
    let turned = Quat::from_rotation_y(2.0);
    game.edit(guard).get_mut::<Transform>().unwrap().rotation = turned;
    game.run(2);
    assert_eq!(game.get::<Transform>(guard).rotation, turned);
}

#[test]
fn setting_its_transform_moves_it_even_under_a_parent() {
    let (mut game, _) = open_rooms();
    let parent =
        game.spawn(Transform::from_xyz(3.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI)));
    let guard = game.spawn((Follower::default(), Transform::from_xyz(11.0, 0.0, 0.0), ChildOf(parent)));
    game.run(2);
    assert_near(game.at(guard), WEST);
    game.edit(guard).insert((Transform::from_xyz(-2.0, 0.0, 3.0), Goal::node("east")));
    game.run_until_with("arrived", |game| assert!(game.at(guard).x > 4.9));
    assert_near(game.at(guard), -WEST);
}

#[test]
fn a_game_can_move_it_by_its_velocity() {
    let (mut game, _) = open_rooms();
    let start = Transform::from_xyz(-8.0, 0.0, 4.0);
    let guard = game.spawn((Follower { moved_by_game: true, ..default() }, start, Goal::node("east")));
    game.run(10);
    assert_eq!(*game.get::<Transform>(guard), start);
    game.run_until_with("arrived", |game| {
        let velocity = game.get::<Progress>(guard).velocity;
        game.edit(guard).get_mut::<Transform>().unwrap().translation += velocity / 30.0;
    });
    assert_near(game.get::<Transform>(guard).translation, -WEST);
}

#[test]
fn it_chases_a_body_or_any_entity_until_that_is_gone() {
    for has_body in [true, false] {
        let (mut game, _) = open_rooms();
        let target = game.spawn(Transform::from_xyz(-8.0, 0.0, 4.0));
        if has_body {
            game.edit(target).insert(Body::new(0.4, 1.8));
        }
        let guard = game.follower(WEST, Goal::Chase { target, within: 2.0 });
        for place in [Vec3::new(-3.0, 0.0, -4.0), Vec3::new(7.0, 0.0, 3.0)] {
            game.edit(target).insert(Transform::from_translation(place));
            game.run_until("arrived");
            assert!((1.0..2.1).contains(&game.at(guard).distance(place)), "{}", game.at(guard));
        }
        game.edit(target).despawn();
        assert!(game.run(5).is_empty());
        assert_eq!(game.get::<Progress>(guard).activity, Activity::Idle);
    }
}

#[test]
fn followers_pass_each_other_and_a_despawned_one_leaves_no_body() {
    let mut game = Game::new(NodegraphPlugin::in_schedule(FixedUpdate), ASSETS.as_ref());
    let level = game.add_level(compile(ROOMS));
    game.spawn(Gate::open("door"));
    let (one, other) = (game.follower(WEST, Goal::node("east")), game.follower(-WEST, Goal::node("west")));
    for _ in 0..400 {
        game.run(1);
        assert!(game.at(one).distance(game.at(other)) > HUMAN_WIDTH);
    }
    assert_near(game.at(one), -WEST);
    assert_near(game.at(other), WEST);

    let body = game.get::<NavWorld>(level).follower(one).unwrap().body();
    game.edit(one).despawn();
    game.run(1);
    assert!(game.get::<NavWorld>(level).world.body(body).is_none());
}

#[test]
fn a_bad_component_is_reported_once_stops_no_one_else_and_can_be_mended() {
    let (mut game, _) = open_rooms();
    let guard = game.follower(WEST, Goal::node("east"));
    let at = |z: f32| Transform::from_xyz(-8.0, 0.0, z);
    let giant =
        game.spawn((Follower { hull: Some("giant".into()), ..default() }, at(2.0), Goal::Point(at(4.0).translation)));
    game.spawn((Follower { speed: Some(f32::NAN), ..default() }, at(-2.0)));
    game.spawn((Follower::default(), at(f32::NAN)));
    game.follower(at(-4.0).translation, Goal::node("eest"));
    game.follower(Vec3::new(-5.0, 0.0, -4.0), Goal::Point(Vec3::INFINITY));
    game.spawn(Gate::shut("dor"));
    game.spawn(Body::new(-1.0, 1.0));
    game.spawn((Blocker::Cuboid(Cuboid::default()), Transform::from_scale(Vec3::NAN)));
    let events = game.run_until("arrived");
    assert_eq!(events.iter().filter(|event| event.starts_with("refused")).count(), 8, "{events:#?}");
    assert!(["giant", "eest", "dor"].iter().all(|name| events.iter().any(|event| event.contains(name))));
    assert_near(game.at(guard), -WEST);

    game.edit(giant).get_mut::<Follower>().unwrap().hull = None;
    assert_eq!(game.run_until("arrived"), ["arrived"]);
    assert_near(game.at(giant), at(4.0).translation);
}

#[test]
fn an_observer_sees_the_arrival_and_can_respawn_the_follower() {
    let (mut game, _) = open_rooms();
    let guard = game.follower(WEST, Goal::node("east"));
    game.edit(guard).observe(|on: On<Arrived>, mut guards: Query<(&mut Transform, &Progress)>| {
        let (mut transform, progress) = guards.get_mut(on.entity).unwrap();
        assert_eq!(progress.activity, Activity::Arrived);
        transform.translation = WEST;
    });
    for _lap in 0..2 {
        game.run(100);
        assert!(game.at(guard).x > 0.0);
        game.run_until("arrived");
        assert_near(game.at(guard), WEST);
    }
}

#[test]
fn each_goal_that_is_set_gets_an_answer() {
    let (mut game, _) = Game::with(compile(ROOMS));
    game.spawn(Gate { locked: Some(true), ..Gate::shut("door") });
    let guard = game.spawn((Follower::default(), Transform::from_translation(WEST)));
    let (west, east, itself) = (Goal::node("west"), Goal::node("east"), Goal::Chase { target: guard, within: 1.0 });
    let goals = [west.clone(), west, east.clone(), east, Goal::node("up"), Goal::node("down"), itself];
    for (goal, answer) in goals.into_iter().zip(["arrived", "arrived", "stuck", "stuck", "up", "down", "itself"]) {
        game.edit(guard).insert(goal);
        let events = game.run(30);
        assert!(events.len() == 1 && events[0].contains(answer), "{events:?} is not {answer}");
    }
}

#[test]
fn a_body_or_a_bad_edit_or_a_parent_of_no_size_does_not_upset_it() {
    let (mut game, _) = open_rooms();
    let parent = game.spawn(Transform::default());
    let guard = game.follower(WEST, Goal::node("east"));
    game.edit(guard).insert((Body::new(0.4, 1.8), ChildOf(parent)));
    game.run(30);
    game.edit(guard).get_mut::<Follower>().unwrap().speed = Some(-1.0);
    for scale in [0.0, 1.0] {
        game.edit(parent).insert(Transform::from_scale(Vec3::splat(scale)));
        game.run(1);
    }
    game.run_until("arrived");
    assert_near(game.at(guard), -WEST);
}

#[test]
fn one_that_the_game_moves_is_taken_through_a_teleporter() {
    let teleporter =
        r#"entities: [Teleporter(name: "gate", min: (-6, 0, 2), max: (-4, 2, 4), to: (5, 0, 3))], nodes: ["#;
    let (mut game, _) =
        Game::with(compile(&ROOMS.replace("nodes: [", teleporter).replace("locked: false", "locked: true")));
    let guard = game.spawn((
        Follower { moved_by_game: true, ..default() },
        Transform::from_translation(WEST),
        Goal::node("east"),
    ));
    let events = game.run_until_with("arrived", |game| {
        let velocity = game.get::<Progress>(guard).velocity;
        game.edit(guard).get_mut::<Transform>().unwrap().translation += velocity / 30.0;
    });
    assert_eq!(events, ["began teleport", "ended teleport", "arrived"]);
}
