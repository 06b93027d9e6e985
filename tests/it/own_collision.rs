//! Moveprobes against a game's own collision.

use std::sync::Arc;

use fastrand::Rng;
use nodegraph::{
    Convex, Draw, Gatherer, Graph, Move, Obstacle, Outcome, OwnCollision, Request, Router, Traveller, World,
};

use crate::support::{Project, assert_has};

/// It hands over only what touches the box, so that a box which is too small, or on the wrong axes, shows.
#[derive(Default)]
pub struct Physics {
    triangles: Vec<[[f32; 3]; 3]>,
    boxes: Vec<([[f32; 3]; 2], Convex)>,
}

impl Physics {
    pub fn with_box(mut self, [min, max]: [[f32; 3]; 2]) -> Physics {
        let corner = |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] });
        self.boxes.push(([min, max], Convex::new(&Vec::from_iter((0..8).map(corner))).unwrap()));
        self
    }
}

impl OwnCollision for Physics {
    fn gather(&self, min: [f32; 3], max: [f32; 3], found: &mut Gatherer<'_>) {
        assert!((0..3).all(|axis| min[axis].is_finite() && min[axis] <= max[axis] && max[axis].is_finite()));
        let touches = |points: &[[f32; 3]]| {
            (0..3).all(|i| points.iter().any(|at| at[i] <= max[i]) && points.iter().any(|at| at[i] >= min[i]))
        };
        self.triangles.iter().filter(|corners| touches(*corners)).for_each(|&corners| found.triangle(corners));
        self.boxes.iter().filter(|(bounds, _)| touches(bounds)).for_each(|(_, solid)| found.convex(solid));
    }
}

impl Draw for Physics {
    fn face(&mut self, _: Obstacle, corners: &[[f32; 3]]) {
        self.triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
    }
}

#[test]
fn the_games_walls_and_floors_stand_in_for_the_levels_whichever_axis_is_up() {
    for up in ["Z", "Y"] {
        let at = |x: f32, y: f32, z: f32| if up == "Z" { [x, y, z] } else { [x, z, y] };
        let ron = |x, y, z| format!("{:?}", <(f32, f32, f32)>::from(at(x, y, z)));
        let floor = format!("Box(min: {}, max: {})", ron(-900.0, -900.0, -9.0), ron(900.0, 900.0, 0.0));
        let map = format!("Map(up: {up}, geometry: [{floor}], nodes: [Ground(at: {})])", ron(0.0, 500.0, 0.0));
        let mut world = Project::with(&[("a.ron", &map)]).level("a.ron").0.world().clone();
        let (request, mut router) = (Request::new(at(-200.0, 100.0, 0.0), at(200.0, 100.0, 0.0)), Router::new());
        let mut legs = |world: &World| router.route(world, &request).unwrap().route().map(|route| route.legs.len());
        assert_eq!(legs(&world), Some(1));

        let physics = Physics::default().with_box([at(-900.0, -900.0, -9.0), at(900.0, 900.0, 0.0)]);
        let physics = physics.with_box([at(-8.0, 50.0, 0.0), at(8.0, 200.0, 99.0)]);
        world.set_own_collision(Some(Arc::new(physics)));
        assert_eq!(legs(&world), Some(2));
        let (from, to, walker) = (request.from.clone(), request.to.clone(), Traveller::default());
        let refusal = Router::new().probe(&world, &walker, Move::Walk, from, to).unwrap().refusal.unwrap();
        assert_eq!(refusal.obstacle, Some(Obstacle::Own));
        assert_has(&world.graph().describe(&refusal, walker.hull), "blocked by the game's own collision");

        world.swap_graph(world.graph().clone()).unwrap();
        assert_eq!(legs(&world), Some(2));
        world.set_own_collision(Some(Arc::new(Physics::default())));
        assert!(matches!(Router::new().route(&world, &request), Ok(Outcome::BadStart(_))));
        world.set_own_collision(None);
        assert_eq!(legs(&world), Some(1));
    }
}

#[test]
fn the_levels_own_triangles_give_its_own_routes_and_none_of_its_tiles_is_loaded() {
    let project = Project::samples();
    project.write(
        "maps/a.ron",
        r#"Map(geometry: [Terrain(min: (0, 0, 0), max: (2000, 2000, 500), cell: 100)],
        nodes: [Ground(at: (500, 500, 400)), Ground(at: (900, 900, 400)), Ground(at: (1400, 1000, 400))])"#,
    );
    let bytes = project.level("maps/a.ron").graph().to_bytes();
    // With a budget, a new world loads no tile in advance.
    let [plain, mut own] = [(); 2].map(|()| {
        let mut graph = Graph::from_bytes(&bytes).unwrap();
        graph.set_tile_budget(Some(usize::MAX));
        World::new(graph)
    });
    let (mut physics, mut random, mut router) = (Physics::default(), Rng::with_seed(1), Router::new());
    plain.graph().draw_level(&mut physics);
    physics.triangles.extend([[[f32::NAN; 3]; 3], [[500.0, 500.0, 300.0]; 3]]);
    own.set_own_collision(Some(Arc::new(physics)));
    let arrives = |_: &u32| {
        let [from, to] = [(); 2].map(|()| [random.f32() * 1400.0 + 300.0, random.f32() * 1400.0 + 300.0, 450.0]);
        let [plain, own] = [&plain, &own].map(|world| router.route(world, &Request::new(from, to)).unwrap());
        assert_eq!((plain.status(), plain.route()), (own.status(), own.route()));
        own.route().is_some()
    };
    assert!((0..200).filter(arrives).count() > 30);
    assert_eq!(own.graph().tile_usage().loaded, 0);
}

#[test]
fn a_convex_solid_needs_sound_points() {
    assert!(Convex::new(&[]).is_none() && Convex::new(&[[0.0; 3], [1.0; 3], [2.0; 3]]).is_none());
    assert!(Convex::new(&[[0.0; 3], [1.0; 3], [1.0, 0.0, 0.0], [0.0, f32::NAN, 5.0]]).is_none());
}

#[test]
fn smoothing_cuts_no_corner_that_only_the_game_has() {
    let nodes = r#"Ground(name: "a", at: (-300, 0, 0)), Ground(at: (0, 300, 0)), Ground(name: "b", at: (300, 0, 0))"#;
    let map = format!("Map(settings: (link_range: 500), geometry: [FLOOR], nodes: [{nodes}])");
    let mut world = Project::with(&[("a.ron", &map)]).level("a.ron").0.world().clone();
    let legs = |world: &World| Router::new().route(world, &Request::new("a", "b")).unwrap().route().unwrap().legs.len();
    assert_eq!(legs(&world), 1);
    let physics = Physics::default().with_box([[-900.0, -900.0, -9.0], [900.0, 900.0, 0.0]]);
    world.set_own_collision(Some(Arc::new(physics.with_box([[-8.0, -50.0, 0.0], [8.0, 50.0, 99.0]]))));
    assert_eq!(legs(&world), 2);
}

#[test]
fn under_custom_collision_a_shortcut_between_nodes_keeps_the_games_walls() {
    let wall = [[-8.0, -900.0, 0.0], [8.0, 200.0, 300.0]];
    let map = r#"Map(geometry: [FLOOR, Box(min: (-8, -900, 0), max: (8, 200, 300))],
        nodes: [Ground(name: "a", at: (-200, 0, 0)), Ground(at: (0, 300, 0)), Ground(name: "b", at: (200, 0, 0))])"#;
    let mut world = Project::with(&[("a.ron", map)]).level("a.ron").0.world().clone();
    let physics = Physics::default().with_box([[-900.0, -900.0, -9.0], [900.0, 900.0, 0.0]]).with_box(wall);
    world.set_own_collision(Some(Arc::new(physics)));
    let mut request = Request::new("a", "b");
    request.traveller.collision = nodegraph::Collision::Custom;
    assert_eq!(Router::new().route(&world, &request).unwrap().route().unwrap().legs.len(), 2);
}
