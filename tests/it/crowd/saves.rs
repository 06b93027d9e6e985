//! A saved game holds its bodies and followers.

use nodegraph::{Activity, BlockerShape, Capsule, Crowd, Danger, Graph, Move, Router, SavedCrowd};
use serde_json::{Value, json};

use super::{Run, in_ranks};
use crate::support::{Level, Project};

/// Followers who cross the depot's trench, climb its crane and chase a body.
fn busy_depot(depot: &Level) -> Run {
    let start = |index: u8| [-1060.0 + 40.0 * f32::from(index % 6), -560.0 + 40.0 * f32::from(index / 6), 0.0];
    let mut run = Run::new(depot, None).with_trips((0..36).map(|index| (start(index), in_ranks(index, 100.0))));
    let player = run.world.add_body(Capsule::new([-400.0, -300.0, 0.0], 16.0, 72.0)).unwrap();
    for index in 0..6 {
        run.order(index, |follower, world| follower.chase(world, player, 60.0).unwrap());
        let climber = run.add([600.0 - 40.0 * index as f32, -300.0, 0.0]);
        run.order(climber, |follower, world| follower.go_to(world, "crane_cab").unwrap());
    }
    run
}

fn through_json(run: &Run) -> SavedCrowd<usize> {
    serde_json::from_str(&serde_json::to_string(&run.crowd.save(&run.world)).unwrap()).unwrap()
}

/// What the game does before a tick.
fn play(run: &mut Run, tick: u16) {
    let (x, human) = (f32::from(tick) - 500.0, run.traveller.hull);
    run.world.edit().set_danger("fire", Danger::new([x, -100.0, 0.0], 80.0, 4.0)).unwrap();
    if tick.is_multiple_of(50) {
        run.world.set_open(run.world.graph().gate_named("shutter").unwrap(), tick.is_multiple_of(100));
        run.world
            .edit()
            .add_blocker(
                "game",
                None,
                BlockerShape::Cylinder { base: [x, -200.0, 0.0], radius: 15.0, height: 60.0 },
                true,
            )
            .unwrap();
        run.world.mark_stale(human, &[], [x, -350.0, 0.0], 2.0).unwrap();
    }
}

#[test]
fn a_run_that_is_restored_again_and_again_takes_the_same_steps_as_an_unbroken_one() {
    let depot = Project::samples().level("maps/depot.ron");
    let ([mut unbroken, mut restored], mut saved_in) = ([(); 2].map(|()| busy_depot(&depot)), Vec::new());
    for tick in 0..900 {
        play(&mut unbroken, tick);
        play(&mut restored, tick);
        if tick % 25 == 0 {
            let graph = Graph::from_bytes(&depot.graph().to_bytes()).unwrap();
            let (world, crowd, lost) = Crowd::restore(graph, &through_json(&restored)).unwrap();
            assert!(lost.is_empty());
            (restored.world, restored.crowd, restored.router) = (world, crowd, Router::new());
            saved_in.extend(restored.last.iter().filter(|each| each.at[2] > 1.0).filter_map(|each| each.by));
        }
        unbroken.step();
        restored.step();
        assert_eq!(unbroken.last, restored.last, "tick {tick}");
    }
    assert_eq!(unbroken.events, restored.events);
    assert!(saved_in.contains(&Move::Jump) && saved_in.contains(&Move::Climb));
}

#[test]
fn over_a_recompiled_graph_those_who_were_in_mid_jump_land_and_arrive() {
    let project = Project::samples();
    let mut run = busy_depot(&project.level("maps/depot.ron"));
    (0..6).for_each(|index| run.order(index, |follower, world| follower.go_to(world, "forecourt").unwrap()));
    while run.last.iter().all(|each| each.by != Some(Move::Jump) || each.at[2] < 15.0) {
        run.tick();
    }
    project.edit("maps/depot.ron", "nodes: [", "nodes: [Ground(at: (-950, -300, 0)),");
    let graph = project.level("maps/depot.ron").0.world().graph().clone();
    (run.world, run.crowd, _) = Crowd::restore(graph, &through_json(&run)).unwrap();
    run.last.clear();
    run.arrive_within(90.0, |run| {
        assert!(run.last.iter().all(|each| each.at[2] >= 0.0 && each.activity != Activity::Stranded))
    });
}

fn with_two_characters() -> (Level, Value) {
    let mut level = super::field();
    level.expect(json!({"op": "set_body", "id": "player", "at": [300, 0, 0]}), json!({"ok": true}));
    level.expect(json!({"op": "add_follower", "id": "dog", "at": [-300, 0, 0], "chase_body": "player", "within": 50, "avoid": ["lava"]}), json!({"ok": true}));
    level.ask(json!({"op": "step", "seconds": 1}));
    let state = level.ask(json!({"op": "save"}))["state"].clone();
    (level, state)
}

#[test]
fn json_restores_characters_unless_told_not_to_and_a_program_may_add_them_again() {
    let (mut level, state) = with_two_characters();
    let (step, ok) = (json!({"op": "step", "seconds": 0.5}), json!({"ok": true}));
    let unbroken = level.ask(step.clone());
    level.expect(json!({"op": "restore", "state": state}), ok.clone());
    assert_eq!(level.ask(step.clone()), unbroken);

    let at = level
        .ask(json!({"op": "restore", "state": state}))
        .get("ok")
        .map(|_| level.ask(json!({"op": "step", "seconds": 0})));
    let at = at.unwrap()["followers"][0]["at"].clone();
    for (follower, body) in [("dog", "player"), ("dog_2", "player_2")] {
        level.expect(json!({"op": "restore", "state": state}), ok.clone());
        level.expect(json!({"op": "add_follower", "id": follower, "at": at}), ok.clone());
        level.expect(json!({"op": "set_body", "id": body, "at": [300, 0, 0]}), ok.clone());
        level.expect(
            json!({"op": "add_follower", "id": follower, "at": at}),
            json!({"error": {"code": "duplicate-id"}}),
        );
        level.expect(step.clone(), json!({"followers": [{"id": follower, "at": at, "activity": "idle"}]}));
        level.expect(json!({"op": "bodies_at", "at": [300, 0, 0]}), json!({"bodies": [body]}));
    }
    level.expect(json!({"op": "restore", "state": state, "characters": false}), ok);
    assert_eq!(level.ask(step), json!({"followers": []}));
}

#[test]
fn a_damaged_save_is_refused_and_changes_nothing() {
    let (mut level, state) = with_two_characters();
    let snapshot = state["characters"]["snapshot"].as_str().unwrap();
    for (path, value) in [
        ("/snapshot", json!(&snapshot[4..])),
        ("/followers/0/1/pace/braking", json!(0)),
        ("/followers/0/1/at/0", json!(1e30)),
        ("/followers/0/1/body", json!(1)),
        ("/followers/0/1/goal/chase/within", json!(-1)),
        ("/bodies/0/1/radius", json!(-1)),
    ] {
        let mut damaged = state.clone();
        *damaged["characters"].pointer_mut(path).unwrap() = value;
        level.expect(json!({"op": "restore", "state": damaged}), json!({"error": {"code": "bad-value"}}));
        assert_eq!(level.ask(json!({"op": "save"}))["state"], state, "{path}");
    }
}
