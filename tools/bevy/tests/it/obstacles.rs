use bevy::prelude::*;
use bevy_nodegraph::nodegraph::BlockerShape;
use bevy_nodegraph::*;

use crate::support::*;

#[test]
fn a_blocker_cuts_routes_only_where_it_is_and_while_it_exists() {
    let (mut game, level) = Game::with(compile(ROOMS));
    let cart = game.spawn(Transform::default());
    let load =
        game.spawn((Blocker::Cylinder(Cylinder::new(0.8, 2.0)), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(cart)));
    let has_route = |game: &mut Game| {
        game.run(1);
        game.path(level, Vec3::X * -8.0, Vec3::X * 8.0).is_some()
    };
    assert!(!has_route(&mut game));
    game.edit(cart).insert(Transform::from_xyz(5.0, 0.0, 3.0));
    assert!(has_route(&mut game));
    game.edit(cart).insert(Transform::IDENTITY);
    assert!(!has_route(&mut game));
    game.edit(load).remove::<Blocker>();
    assert!(has_route(&mut game));
}

#[test]
fn a_box_blocks_its_own_corners_whatever_the_axes_of_the_map() {
    for (graph, is_y_up) in [(compile(ROOMS), true), (sample("depot"), false)] {
        let (mut game, level) = Game::with(graph);
        game.edit(level).insert(Transform::from_xyz(5.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)));
        let turn = Quat::from_rotation_y(0.4) * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let transform =
            Transform { translation: Vec3::new(1.0, 2.0, 3.0), rotation: turn, scale: Vec3::new(2.0, 1.0, 1.0) };
        game.spawn((Blocker::Cuboid(Cuboid::new(2.0, 1.0, 3.0)), transform));
        game.run(1);
        let level = game.get::<NavWorld>(level);
        let BlockerShape::Polygon { points, bottom, top } = &level.world.blockers("bevy", &[])[0].shape else {
            panic!()
        };
        assert_eq!(points.len(), 4);
        for (&[a, b], &height) in points.iter().flat_map(|point| [(point, bottom), (point, top)]) {
            let corner = level.frame().to_world(if is_y_up { [a, height, b] } else { [a, b, height] });
            assert_near(transform.compute_affine().inverse().transform_point3(corner).abs(), Vec3::new(1.0, 0.5, 1.5));
        }
    }
}

#[test]
fn a_follower_steps_round_a_body_where_it_now_is() {
    let (mut game, _) = Game::with(compile(ROOMS));
    let player = game.spawn((Body { origin_height: 0.9, ..Body::new(0.4, 1.8) }, Transform::from_xyz(5.0, 0.9, 0.0)));
    game.run(1);
    game.edit(player).insert(Transform::from_xyz(-5.0, 0.9, 0.0));
    let guard = game.follower(Vec3::X * -8.0, Goal::Point(Vec3::X * -2.0));
    game.run_until_with("arrived", |game| assert!(game.at(guard).distance(Vec3::X * -5.0) > 0.4 + HUMAN_WIDTH / 2.0));
    assert_near(game.at(guard), Vec3::X * -2.0);
}
