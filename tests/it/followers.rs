//! One or two followers at a time. `crowd.rs` has the rest.

use glam::Vec3;
use nodegraph::{
    Activity, BlockerShape, Capsule, Collision, Danger, Follower, Move, Progress, Request, Router, Traveller, World,
};
use serde_json::json;

use crate::support::{Level, Project};

const TICK: f32 = 0.05;

/// Two rooms, with a near doorway that has a door and a far one that has none.
const ROOMS: &str = r#"Map(
    hulls: [Hull(name: "human", width: 26, height: 72), Hull(name: "child", width: 16, height: 40)],
    geometry: [FLOOR, Box(min: (-8, -4000, 0), max: (8, -24, 200)), Box(min: (-8, 24, 0), max: (8, 376, 200)), Box(min: (-8, 424, 0), max: (8, 4000, 200))],
    movables: [Movable(name: "door", shapes: [Box(min: (-2, -24, 0), max: (2, 24, 96))])],
    nodes: [Ground(name: "west", at: (-400, 0, 0)), Ground(at: (-60, 0, 0)), Ground(at: (60, 0, 0)), Ground(name: "east", at: (400, 0, 0)),
        Ground(at: (-60, 400, 0)), Ground(at: (60, 400, 0))],
)"#;

struct Walk {
    world: World,
    router: Router,
    follower: Follower,
    steps: Vec<Progress>,
}

impl Walk {
    fn new(level: &Level, hull: &str, from: [f32; 3], to: &str) -> Walk {
        let mut world = level.0.world().clone();
        let mut follower = Follower::new(&mut world, level.graph().hull_named(hull).unwrap(), from).unwrap();
        follower.go_to(&mut world, to).unwrap();
        Walk { world, router: Router::new(), follower, steps: Vec::new() }
    }

    fn between_rooms() -> Walk {
        Walk::new(&Level::new(ROOMS), "human", [-400.0, 0.0, 0.0], "east")
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Progress) -> bool) -> Progress {
        for _ in 0..2000 {
            self.world.advance(TICK);
            let progress = self.follower.step(&mut self.world, &mut self.router, TICK).unwrap();
            self.steps.push(progress);
            if is_done(&progress) {
                return progress;
            }
        }
        panic!("it never happened: {:?}", self.steps.last());
    }

    #[track_caller]
    fn arrive(&mut self) -> [f32; 3] {
        self.until(|progress| progress.activity == Activity::Arrived).at
    }

    fn routes_asked(&self) -> usize {
        self.steps.iter().filter(|step| step.routed).count()
    }

    fn took_the_far_doorway(&self) -> bool {
        self.steps.iter().any(|step| step.at[1] > 380.0)
    }

    fn shut_door(&mut self, locked: bool) {
        let door = self.world.graph().gate_named("door").unwrap();
        self.world.set_open(door, false);
        self.world.set_locked(door, locked);
    }

    fn drop_post(&mut self, x: f32, y: f32, radius: f32) -> String {
        let shape = BlockerShape::Cylinder { base: [x, y, 0.0], radius, height: 80.0 };
        self.world.edit().add_blocker("test", None, shape, true).unwrap()
    }
}

#[test]
fn it_goes_at_its_speed_through_a_jump_up_stairs_and_up_a_ladder() {
    let depot = Project::samples().level("maps/depot.ron");
    let mut walk = Walk::new(&depot, "human", [-1000.0, -520.0, 30.0], "crane_cab");
    assert_eq!(walk.arrive(), [810.0, -290.0, 320.0]);
    let mut moves = Vec::from_iter(walk.steps.iter().filter_map(|step| step.by));
    moves.dedup();
    assert_eq!(moves, [Move::Walk, Move::Jump, Move::Walk, Move::Climb]);
    assert!(walk.steps.iter().any(|step| step.by == Some(Move::Jump) && step.at[2] > 20.0));
    let walking = walk.steps.iter().filter(|step| step.by == Some(Move::Walk));
    let fastest = walking.map(|step| Vec3::from(step.velocity).truncate().length()).fold(0.0, f32::max);
    assert!((149.0..151.0).contains(&fastest), "{fastest}");
    assert_eq!(walk.routes_asked(), 1);
}

#[test]
fn it_swims_rides_flies_and_teleports() {
    let project = Project::samples();
    let mut swim = Walk::new(&project.level("maps/harbour.ron"), "sailor", [-230.0, -500.0, 0.0], "landing");
    swim.world.set_open(swim.world.graph().gate_named("drawbridge").unwrap(), false);
    swim.arrive();
    assert!(swim.steps.iter().any(|step| step.by == Some(Move::Swim) && step.at[2] < -12.0));

    swim.follower.go_to(&mut swim.world, "beacon").unwrap();
    let lift = swim.world.graph().gate_named("lift_above").unwrap();
    assert_eq!(swim.until(|step| step.activity == Activity::AtDoor(lift)).at[2], 8.0);
    swim.world.set_open(lift, true);
    assert_eq!(swim.arrive(), [710.0, 140.0, 240.0]);

    let mut flight = Walk::new(&project.level("maps/depot.ron"), "drone", [600.0, -300.0, 250.0], "perch");
    assert_eq!(flight.arrive(), [-760.0, 250.0, 360.0]);
    let ruins = project.level("maps/ruins.ron");
    let camp = ruins.graph().nodes()[ruins.graph().node_named("camp").unwrap().index()].at;
    let mut teleport = Walk::new(&ruins, &ruins.graph().hulls()[0].name, camp, "shrine");
    teleport.arrive();
    assert!(teleport.steps.iter().all(|step| Vec3::from(step.velocity).length() < 4.0 * teleport.follower.pace.speed));
}

#[test]
fn one_long_step_ends_where_many_short_ones_do() {
    let (mut long, mut short) = (Walk::between_rooms(), Walk::between_rooms());
    let at = long.follower.step(&mut long.world, &mut long.router, 60.0 * TICK).unwrap().at;
    (0..60).for_each(|_| _ = short.until(|_| true));
    assert!(Vec3::from(at).distance(short.steps[59].at.into()) < 0.01 && (at[0] - 35.0).abs() < 0.1, "{at:?}");
    assert!(long.follower.step(&mut long.world, &mut long.router, f32::NAN).is_err());
}

#[test]
fn it_routes_again_only_when_what_is_left_of_its_route_is_cut() {
    let mut walk = Walk::between_rooms();
    walk.until(|step| step.at[0] > -300.0);
    walk.drop_post(-400.0, 0.0, 20.0);
    walk.drop_post(200.0, 40.0, 20.0);
    walk.world.edit().set_danger("fire", Danger::new([200.0, 400.0, 0.0], 100.0, 9.0)).unwrap();
    walk.world.add_body(Capsule::new([300.0, 200.0, 0.0], 16.0, 72.0)).unwrap();
    walk.until(|step| step.at[0] > 50.0);
    walk.shut_door(true);
    walk.until(|step| step.at[0] > 100.0);
    assert_eq!(walk.routes_asked(), 1);
    walk.drop_post(300.0, 0.0, 20.0);
    walk.arrive();
    assert_eq!(walk.routes_asked(), 2);
    assert!(walk.steps.iter().all(|step| Vec3::from(step.at).distance(Vec3::X * 300.0) > 33.0));
}

#[test]
fn a_door_that_locks_sends_it_round_and_one_that_only_shuts_makes_it_wait() {
    let (mut locked, mut closed) = (Walk::between_rooms(), Walk::between_rooms());
    for (walk, is_locked) in [(&mut locked, true), (&mut closed, false)] {
        walk.until(|step| step.at[0] > -200.0);
        walk.shut_door(is_locked);
    }
    locked.arrive();
    assert!(locked.took_the_far_doorway());

    let door = closed.world.graph().gate_named("door").unwrap();
    let waiting = closed.until(|step| step.activity == Activity::AtDoor(door));
    assert!((-40.0..-15.0).contains(&waiting.at[0]) && closed.until(|_| true).at == waiting.at, "{waiting:?}");
    closed.world.set_open(door, true);
    closed.arrive();
    assert_eq!((closed.routes_asked(), closed.took_the_far_doorway()), (1, false));
}

#[test]
fn without_a_route_it_waits_for_a_change_and_then_goes() {
    let mut walk = Walk::between_rooms();
    walk.shut_door(true);
    let post = walk.drop_post(0.0, 400.0, 30.0);
    (0..100).for_each(|_| assert_eq!(walk.until(|_| true).activity, Activity::NoRoute));
    assert_eq!(walk.routes_asked(), 1);
    walk.world.edit().remove_blocker("test", &post).unwrap();
    walk.arrive();
}

#[test]
fn it_walks_out_of_a_blocker_that_lands_on_it() {
    let mut walk = Walk::between_rooms();
    let at = walk.until(|step| step.at[0] > -250.0).at;
    walk.drop_post(at[0] + 10.0, 5.0, 60.0);
    walk.arrive();
    assert!(walk.steps.windows(2).all(|pair| Vec3::from(pair[0].at).distance(pair[1].at.into()) < 151.0 * TICK));
}

#[test]
fn another_hull_or_collision_mode_makes_it_route_again_and_other_keys_do_not() {
    let mut walk = Walk::between_rooms();
    let mut builtin = Traveller::new(walk.world.graph().hull_named("child").unwrap());
    let mut changes = vec![(Traveller::default().keys(["guard"]), false), (builtin.clone(), true)];
    builtin.collision = Collision::Builtin;
    changes.push((builtin, true));
    walk.until(|_| true);
    for (traveller, routes) in changes {
        walk.follower.set_traveller(&mut walk.world, traveller).unwrap();
        assert_eq!(walk.until(|_| true).routed, routes);
    }
    assert_eq!(walk.world.body(walk.follower.body()).unwrap().radius, 8.0);
}

#[test]
fn it_keeps_clear_of_a_body_in_every_collision_mode() {
    let mut elsewhere = Capsule::new([200.0, 0.0, 0.0], 20.0, 72.0);
    elsewhere.phases.push("dream".to_owned());
    let bodies =
        [Capsule::new([-200.0, 0.0, 0.0], 20.0, 72.0), elsewhere, Capsule::new([300.0, 0.0, 73.0], 20.0, 72.0)];
    for collision in [Collision::Combined, Collision::Builtin, Collision::Custom] {
        let [walk, among_all] = [&bodies[..1], &bodies].map(|bodies| {
            let (mut walk, mut traveller) = (Walk::between_rooms(), Traveller::default());
            traveller.collision = collision;
            walk.follower.set_traveller(&mut walk.world, traveller).unwrap();
            bodies.iter().for_each(|body| _ = walk.world.add_body(body.clone()).unwrap());
            walk.arrive();
            walk
        });
        assert!(walk.steps.iter().all(|step| Vec3::from(step.at).distance(Vec3::X * -200.0) >= 33.0));
        // A body in another phase, or above its head, changes nothing.
        assert_eq!(walk.steps, among_all.steps);
        assert_eq!(walk.routes_asked(), 1);
    }
}

#[test]
fn a_player_in_the_doorway_makes_it_stale_for_that_hull_for_a_while() {
    let mut walk = Walk::between_rooms();
    let length = |walk: &mut Walk, hull: &str| {
        let request = Request::new("west", "east").by(walk.world.graph().hull_named(hull).unwrap());
        walk.router.route(&walk.world, &request).unwrap().route().unwrap().clone()
    };
    let held = length(&mut walk, "human");
    walk.world.add_body(Capsule::new([0.0; 3], 16.0, 72.0)).unwrap();
    assert_eq!(length(&mut walk, "human"), held);

    let blocked_at = walk.until(|step| step.blocked_at.is_some()).blocked_at.unwrap();
    assert!(Vec3::from(blocked_at).length() < 26.0, "{blocked_at:?}");
    assert!(length(&mut walk, "human").length > 1000.0 && length(&mut walk, "child").length == 800.0);
    assert!(walk.router.is_valid(&walk.world, &Traveller::default(), &held).unwrap());
    walk.arrive();
    assert!(walk.took_the_far_doorway());
    walk.world.advance(5.0);
    assert_eq!(length(&mut walk, "human"), held);
}

#[test]
fn it_arrives_beside_one_who_stands_on_its_goal() {
    let mut walk = Walk::between_rooms();
    walk.world.add_body(Capsule::new([400.0, 0.0, 0.0], 16.0, 72.0)).unwrap();
    assert!((29.0..38.0).contains(&Vec3::from(walk.arrive()).distance(Vec3::X * 400.0)));
}

#[test]
fn it_heads_straight_for_a_scripted_goal_but_not_through_a_wall() {
    let mut walk = Walk::between_rooms();
    walk.follower.head_for(&mut walk.world, [-3000.0, -3000.0, 0.0]).unwrap();
    assert_eq!(walk.arrive(), [-3000.0, -3000.0, 0.0]);
    walk.follower.head_for(&mut walk.world, "east").unwrap();
    assert_eq!(walk.until(|_| true).activity, Activity::NoRoute);
}

#[test]
fn one_that_the_game_moves_keeps_its_route_when_jostled_and_not_when_thrown() {
    let mut walk = Walk::between_rooms();
    let at = walk.until(|step| step.at[0] > -300.0).at;
    walk.follower.put_at(&walk.world, [at[0], 30.0, 0.0]).unwrap();
    let jostled = walk.until(|_| true);
    assert!(!jostled.routed && jostled.at[1] > 20.0 && jostled.velocity[1] < 0.0, "{jostled:?}");
    walk.follower.put_at(&walk.world, [-100.0, 600.0, 0.0]).unwrap();
    assert!(walk.until(|_| true).routed);
    walk.arrive();
}

#[test]
fn queries_drive_bodies_and_a_follower_on_a_held_route() {
    let (mut level, ok) = (Level::new(ROOMS), json!({"ok": true}));
    level.route(json!({"from": "west", "to": "east", "hold": "patrol"}), json!({"length": 800}));
    level.expect(
        json!({"op": "add_follower", "id": "guard", "at": "west", "route": "patrol", "speed": 100, "acceleration": 1e9}),
        ok.clone(),
    );
    level.expect(json!({"op": "set_body", "id": "player", "at": [-300, 20, 0]}), ok.clone());
    level.expect(json!({"op": "set_body", "id": "player", "at": [-100, 500, 0]}), ok.clone());
    let stepped = json!([{"id": "guard", "at": [-300, 0, 0], "velocity": [100, 0, 0], "activity": "moving", "move": "walk", "routed": false}]);
    level.expect(json!({"op": "step", "seconds": 1}), json!({"followers": stepped}));
    level.expect(json!({"op": "bodies_at", "at": [-290, 10, 0]}), json!({"bodies": ["guard"]}));

    for (request, code) in [
        (json!({"op": "steer", "id": "guard", "speed": 5, "to": "nowhere"}), "unknown-node"),
        (json!({"op": "steer", "id": "guard", "speed": -5}), "bad-value"),
        (json!({"op": "steer", "id": "thief", "stop": true}), "unknown-follower"),
        (json!({"op": "add_follower", "id": "player", "at": "west"}), "duplicate-id"),
        (json!({"op": "set_body", "id": "player", "at": [0, 0, 0], "radius": 0}), "bad-value"),
        (json!({"op": "step", "seconds": -1}), "bad-value"),
    ] {
        level.expect(request, json!({"error": {"code": code}}));
    }
    level.expect(json!({"op": "step", "seconds": 1}), json!({"followers": [{"at": [-200, 0, 0]}]}));
    level.expect(json!({"op": "report_blocked", "id": "guard"}), json!({"blocked_at": [-174, 0, 0]}));
    level.expect(json!({"op": "step", "seconds": 0.1}), json!({"followers": [{"routed": true}]}));
    level.expect(json!({"op": "step", "seconds": 60}), json!({"followers": [{"activity": "arrived"}]}));
    level.expect(json!({"op": "remove_follower", "id": "guard"}), ok);
    level.expect(json!({"op": "bodies_at", "at": "east"}), json!({"bodies": []}));
}

#[test]
fn one_that_has_arrived_makes_way_in_a_doorway_and_then_goes_back() {
    let mut walk = Walk::between_rooms();
    let mut guard = Follower::new(&mut walk.world, Traveller::default(), [50.0, 0.0, 0.0]).unwrap();
    guard.go_to(&mut walk.world, [0.0; 3]).unwrap();
    let mut places = Vec::new();
    for _ in 0..200 {
        places.push(Vec3::from(guard.step(&mut walk.world, &mut walk.router, TICK).unwrap().at));
        assert!(Vec3::from(walk.until(|_| true).at).distance(places[places.len() - 1]) > 25.9);
    }
    assert_eq!((walk.follower.activity(), walk.took_the_far_doorway()), (Activity::Arrived, false));
    assert!(places[20..].iter().any(|at| at.length() > 26.0) && places[199].length() < 1.0, "{}", places[199]);
}

/// Two platforms with a gap between, the second `higher` up, and these further nodes and links.
fn two_floors(moves: &str, [gap, higher]: [i16; 2], more: &str) -> Level {
    Level::new(&format!(
        r#"Map(hulls: [Hull(name: "human", width: 26, height: 72, moves: [{moves}])],
        geometry: [Box(min: (-500, -200, -900), max: (-{gap}, 200, 0)), Box(min: ({gap}, -200, -900), max: (500, 200, {higher}))],
        nodes: [Ground(name: "a", at: (-90, 0, 0)), Ground(name: "b", at: (90, 0, {higher})), Ground(name: "c", at: (400, 0, {higher})), {more})"#
    ))
}

const LADDER: &str = "Climb(at: (0, 0, 0), yaw: 0), Climb(at: (0, 0, 400), yaw: 0)]";

#[test]
fn a_goal_that_is_sent_again_every_tick_is_still_reached_over_every_kind_of_link() {
    let forced = r#"], links: [Force(from: "a", to: "b")]"#;
    for level in [
        two_floors("Walk, Drop", [0, -150], "]"),
        two_floors("Walk, Jump", [60, 0], "]"),
        two_floors("Walk, Climb", [0, 400], LADDER),
        two_floors("Walk", [60, 0], forced),
    ] {
        let mut walk = Walk::new(&level, "human", [-90.0, 0.0, 0.0], "c");
        while walk.until(|_| true).activity != Activity::Arrived {
            walk.follower.go_to(&mut walk.world, "c").unwrap();
            assert!(walk.steps.len() < 300, "{:?}", walk.steps.last());
        }
        assert!(walk.steps.windows(2).all(|pair| Vec3::from(pair[0].at).distance(pair[1].at.into()) < 30.0));
    }
}

#[test]
fn what_is_put_in_its_way_while_it_is_in_the_air_is_heeded_when_it_lands() {
    let in_the_air = || {
        let mut walk = Walk::new(&two_floors("Walk, Jump", [60, 0], "]"), "human", [-90.0, 0.0, 0.0], "c");
        walk.until(|step| step.at[0] > 0.0);
        walk
    };
    let mut landed_on = in_the_air();
    landed_on.drop_post(90.0, 0.0, 20.0);
    landed_on.arrive();

    let (mut walled_off, wall) =
        (in_the_air(), BlockerShape::Box { centre: [135.0, 0.0, 50.0], size: [10.0, 500.0, 100.0], yaw: 0.0 });
    walled_off.world.edit().add_blocker("test", None, wall, true).unwrap();
    let long = walled_off.follower.step(&mut walled_off.world, &mut walled_off.router, 5.0).unwrap();
    assert!(long.activity == Activity::NoRoute && (90.0..117.0).contains(&long.at[0]), "{long:?}");
}

#[test]
fn it_neither_climbs_into_a_player_nor_lands_in_one_and_is_never_pushed_off_a_ladder() {
    for (level, player) in [
        (two_floors("Walk, Climb", [0, 400], LADDER), [-14.0, 0.0, 200.0]),
        (two_floors("Walk, Jump", [60, 0], "]"), [90.0, 0.0, 0.0]),
    ] {
        let (mut walk, capsule) =
            (Walk::new(&level, "human", [-90.0, 0.0, 0.0], "c"), Capsule::new(player, 13.0, 72.0));
        let body = walk.world.add_body(capsule.clone()).unwrap();
        for _ in 0..400 {
            let at = walk.until(|_| true).at;
            assert!(
                walk.world.bodies_overlapping(&capsule) == [body] && (at[2] == 0.0 || (at[0] + 14.0).abs() < 0.1),
                "{at:?}"
            );
        }
        assert!(walk.steps.iter().any(|step| step.blocked_at.is_some()));
        walk.world.remove_body(body).unwrap();
        walk.arrive();
    }
}

#[test]
fn one_whose_bridge_goes_from_under_it_is_stranded_until_the_game_says_where_it_fell() {
    let fallen = |hull| {
        let mut walk =
            Walk::new(&Project::samples().level("maps/harbour.ron"), hull, [-230.0, 0.0, 0.0], "bridge_east");
        walk.until(|step| step.at[0] > -50.0);
        walk.world.set_open(walk.world.graph().gate_named("drawbridge").unwrap(), false);
        walk
    };
    // One who swims comes down on the water.
    fallen("sailor").arrive();
    let mut walk = fallen("porter");
    assert_eq!(walk.until(|_| true).activity, Activity::Stranded);
    walk.follower.put_at(&walk.world, [300.0, 0.0, 0.0]).unwrap();
    walk.arrive();
}

#[test]
fn each_new_goal_gets_its_own_event() {
    let mut level = Project::samples().level("maps/depot.ron");
    level.ask(json!({"op": "add_follower", "id": "ann", "at": [-900, -500, 0]}));
    let goals = [
        (json!("vault"), "stuck"),
        (json!([790, 480, 0]), "stuck"),
        (json!([-900, -500, 0]), "arrived"),
        (json!([-900.01, -500, 0]), "arrived"),
    ];
    for (to, event) in goals {
        level.ask(json!({"op": "steer", "id": "ann", "to": to}));
        let mut events = || level.ask(json!({"op": "step", "seconds": 1}))["followers"][0]["events"].take();
        assert_eq!([events(), events()], [json!([{"event": event}]), json!(null)], "{to}");
    }
}
