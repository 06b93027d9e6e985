use bevy::color::palettes::css;
use bevy::gizmos::{GizmoHandles, GizmoPlugin};
use bevy::prelude::*;
use bevy_nodegraph::*;

use crate::support::*;

/// The points that the last frame drew in one colour.
fn drawn(game: &Game, colour: Srgba) -> Vec<Vec3> {
    let handles = game.world().resource::<GizmoHandles>().handles().values().flatten();
    let groups =
        handles.map(|handle| game.world().resource::<Assets<GizmoAsset>>().get(handle).unwrap().buffer().buffer());
    let points = groups.flat_map(|lines| lines.strip_positions.iter().zip(lines.strip_colors));
    points.filter(|(_, each)| **each == colour.into()).map(|(at, _)| *at).collect()
}

#[test]
fn links_and_routes_are_drawn_where_the_level_is_and_a_shut_door_is_red() {
    let (mut game, level) = Game::with(compile(ROOMS));
    game.init_asset::<Mesh>().init_asset::<bevy::mesh::skinning::SkinnedMeshInverseBindposes>();
    game.add_plugins((GizmoPlugin, NodegraphGizmosPlugin));
    game.edit(level).insert(Transform::from_xyz(0.0, 5.0, 0.0));
    game.follower(Vec3::new(-8.0, 5.0, 0.0), Goal::node("east"));
    game.run(3);
    let through_the_door = [-8.0, 2.0, -8.0, 8.0, -2.0, 2.0, -2.0, 8.0].map(|x| Vec3::new(x, 5.0, 0.0));
    assert_eq!(drawn(&game, css::RED), through_the_door);
    assert_eq!(drawn(&game, css::MEDIUM_SEA_GREEN).len(), 4);
    assert_near(*drawn(&game, css::GOLD).last().unwrap(), Vec3::new(8.0, 5.0, 0.0));

    game.spawn(Gate::open("door"));
    game.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<RouteGizmos>().0.enabled = false;
    game.run(1);
    assert_eq!([css::RED, css::GOLD, css::MEDIUM_SEA_GREEN].map(|colour| drawn(&game, colour).len()), [0, 0, 12]);
}
