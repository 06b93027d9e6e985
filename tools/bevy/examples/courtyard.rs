//! A guard crosses a glTF level, and back again.

use bevy::prelude::*;
use bevy_nodegraph::{Arrived, Follower, Goal, NavLevel, NodegraphGizmosPlugin, NodegraphPlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, NodegraphPlugin::default(), NodegraphGizmosPlugin))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands
        .spawn((WorldAssetRoot(assets.load("courtyard.gltf#Scene0")), NavLevel(assets.load("graphs/courtyard.graph"))));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 13.0, 15.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((DirectionalLight::default(), Transform::from_xyz(-2.0, 4.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));

    let mesh = Mesh3d(assets.add(Capsule3d::new(0.35, 1.1).into()));
    let material = MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.9, 0.2, 0.1).into()));
    let follower = Follower { origin_height: 0.9, ..default() };
    commands
        .spawn((follower, Goal::node("lookout"), Transform::from_xyz(-9.0, 0.9, 4.0), mesh, material))
        .observe(turn_back);
}

fn turn_back(arrived: On<Arrived>, mut goals: Query<&mut Goal>) -> Result {
    let mut goal = goals.get_mut(arrived.entity)?;
    info!("arrived at {:?}", *goal);
    *goal = Goal::node(if *goal == Goal::node("gate") { "lookout" } else { "gate" });
    Ok(())
}
