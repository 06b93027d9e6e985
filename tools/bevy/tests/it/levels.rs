use bevy::asset::{AssetLoadFailedEvent, LoadState};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_nodegraph::nodegraph::{Compiler, Danger};
use bevy_nodegraph::*;

use crate::support::*;

#[test]
fn the_examples_graph_is_that_of_its_level() {
    let built = Compiler::new(format!("{ASSETS}/courtyard.gltf")).check().graph.unwrap();
    assert!(built.to_bytes() == std::fs::read(format!("{ASSETS}/graphs/courtyard.graph")).unwrap());
}

#[test]
fn a_changed_file_is_reloaded_and_the_world_keeps_its_state() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rooms.graph");
    std::fs::write(&file, compile(ROOMS).to_bytes()).unwrap();
    let mut game = Game::new(NodegraphPlugin::default(), folder.path());
    let level = game.load_level("rooms.graph");
    game.wait_for(|game| game.world().entity(level).contains::<NavWorld>());
    // No component holds this state, so only the reload can keep it.
    let world = &mut game.edit(level).into_mut::<NavWorld>().unwrap().into_inner().world;
    world.set_open(world.graph().gate_named("door").unwrap(), true);
    world.edit().set_danger("fire", Danger::new([0.0, 0.0, 4.0], 1.0, 1.0)).unwrap();
    let guard = game.follower(Vec3::X * -8.0, Goal::node("east"));
    game.run(30);
    game.edit(level).get_mut::<NavWorld>().unwrap().follower_mut(guard).unwrap().0.pace.speed = 2.0;
    let (before, body) = (game.at(guard), game.get::<NavWorld>(level).follower(guard).unwrap().body());

    std::fs::write(&file, "half written").unwrap();
    game.wait_for(|game| !game.world().resource::<Messages<AssetLoadFailedEvent<NavGraph>>>().is_empty());
    let edited = ROOMS.replace("nodes: [", "nodes: [Ground(at: (5, 0, 3)), ").replace("(8, 0, 0)", "(8, 0, 3)");
    std::fs::write(&file, compile(&edited).to_bytes()).unwrap();
    game.wait_for(|game| game.get::<NavWorld>(level).world.graph().nodes().len() == 5);

    assert_eq!((game.at(guard), game.get::<NavWorld>(level).follower(guard).unwrap().body()), (before, body));
    assert_eq!(game.get::<NavWorld>(level).follower(guard).unwrap().pace.speed, 2.0);
    assert_eq!(game.run_until("arrived"), ["arrived"]);
    assert_near(game.at(guard), Vec3::new(8.0, 0.0, 3.0));
    game.edit(level).get_mut::<NavWorld>().unwrap().world.edit().remove_danger("fire").unwrap();
}

#[test]
fn a_file_that_is_no_graph_is_an_asset_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rooms.graph"), ROOMS).unwrap();
    let mut game = Game::new(NodegraphPlugin::default(), folder.path());
    let level = game.load_level("rooms.graph");
    let state = |game: &Game| game.world().resource::<AssetServer>().load_state(&game.get::<NavLevel>(level).0);
    game.wait_for(|game| state(game).is_failed());
    let LoadState::Failed(error) = state(&game) else { unreachable!() };
    assert!(error.to_string().contains("rooms.graph") && error.to_string().contains("not a graph file"), "{error}");
}

#[test]
fn a_map_in_inches_with_z_up_is_placed_by_its_levels_transform() {
    let (mut game, level) = Game::with(sample("depot"));
    let placed = Transform {
        translation: Vec3::new(9.0, 3.0, 1.0),
        rotation: Quat::from_rotation_y(1.0),
        scale: Vec3::splat(2.0),
    };
    game.edit(level).insert(placed);
    game.spawn(Gate::open("shutter"));
    let guard =
        game.follower(placed * inches(-1000.0, -520.0, 0.0), Goal::Point(placed * inches(810.0, -290.0, 320.0)));
    assert!(game.run_until("arrived").contains(&"began climb".to_owned()));
    assert_near(game.at(guard), placed * inches(810.0, -290.0, 320.0));
    assert_near(*game.get::<Transform>(guard).up(), Vec3::Y);

    game.edit(level).insert(placed.with_scale(Vec3::new(1.0, 2.0, 1.0)));
    assert_eq!(game.run(5), ["refused: a level's scale must be the same on every axis, and not 0"]);
}

#[test]
fn with_several_levels_an_entity_must_name_its_own() {
    let (mut game, first) = Game::with(compile(ROOMS));
    let second = game.add_level(compile(ROOMS));
    let door = game.spawn(Gate::open("door"));
    assert_eq!(game.run(5), ["refused: there are several levels, so it needs an `InLevel`"]);
    game.edit(door).insert(InLevel(second));
    game.run(1);
    assert_eq!([first, second].map(|level| game.is_open(level, "door")), [false, true]);
}

#[test]
fn another_graph_starts_a_new_world_from_the_components() {
    let (mut game, level) = Game::with(sample("depot"));
    let guard = game.follower(Vec3::X * -8.0, Goal::node("east"));
    game.spawn(Gate::open("door"));
    game.run(2);
    let rooms = game.world_mut().resource_mut::<Assets<NavGraph>>().add(compile(ROOMS));
    game.edit(level).insert(NavLevel(rooms));
    game.edit(guard).insert(Transform::from_xyz(-8.0, 0.0, 0.0));
    assert_eq!(game.run_until("arrived"), ["arrived"]);
    assert_near(game.at(guard), Vec3::X * 8.0);
}

#[test]
fn a_follower_goes_on_while_another_level_is_added_and_stops_when_its_own_is_gone() {
    let (mut game, level) = Game::with(compile(ROOMS));
    let guard = game.follower(Vec3::X * -8.0, Goal::node("east"));
    game.run(10);
    game.spawn(NavLevel(default()));
    assert!(game.run(10).is_empty());
    assert_eq!(game.get::<Progress>(guard).activity, Activity::Moving);
    game.edit(level).despawn();
    game.run(1);
    let Progress { activity, velocity, .. } = *game.get(guard);
    assert_eq!((activity, velocity), (Activity::Idle, Vec3::ZERO));
}

#[test]
fn what_is_despawned_leaves_a_disabled_level_too() {
    let (mut game, level) = Game::with(compile(ROOMS));
    let rubble = game.spawn(Blocker::Cuboid(Cuboid::from_length(3.0)));
    game.run(1);
    game.edit(level).insert(Disabled);
    game.edit(rubble).despawn();
    game.run(1);
    assert!(game.path(level, Vec3::X * -8.0, Vec3::X * 8.0).is_some());
}
