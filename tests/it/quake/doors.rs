//! Doors, lifts and trains: where they start, and who moves them.

use serde_json::json;

use super::text::{brush, crosses, entity, level, map, project, wall};
use crate::support::{Level, Project};

fn block(min: [i32; 3], max: [i32; 3]) -> String {
    brush(min, max, "brick 0 0 0 1 1")
}

fn origin_brush([x, y, z]: [i32; 3]) -> String {
    brush([x - 4, y - 4, z - 4], [x + 4, y + 4, z + 4], "common/origin 0 0 0 1 1")
}

fn crosses_as(level: &mut Level, hull: &str) -> bool {
    level.ask(json!({"op": "route", "from": "west", "to": "east", "hull": hull}))["status"] == "arrived"
}

/// Where a line of sight first meets a solid.
#[track_caller]
fn assert_hit(level: &mut Level, from: [i32; 3], to: [i32; 3], at: [i32; 3]) {
    level.expect(json!({"op": "sight", "from": from, "to": to}), json!({"hits": [{"at": at}]}));
}

#[test]
fn a_door_that_starts_open_is_solid_at_the_end_of_its_travel() {
    for (game, keys, end) in [
        ("quake", "angle=90", 692),
        ("quake", "angle=90;lip=0", 692),
        ("quake", "angles=0 270 0;lip=-20", 480),
        ("quake2", "angle=90;lip=30", 670),
        ("quake3", "angle=90;lip=0", 700),
        ("half_life", "angles=0 90 0", 698),
    ] {
        let keys = format!("{keys};targetname=a;spawnflags=1");
        let mut level = level(game, "", &entity("func_door", &keys, &block([0, 500, 0], [8, 600, 100])));
        assert_hit(&mut level, [4, 900, 50], [4, 100, 50], [4, end, 50]);
        level.set_open("a", false);
        assert_hit(&mut level, [4, 900, 50], [4, 100, 50], [4, 600, 50]);
    }
}

#[test]
fn a_door_may_start_across_the_way() {
    let overhead = block([0, -2000, 300], [8, 2000, 600]);
    let mut named = level("quake", "", &entity("func_door", "angle=-2;spawnflags=1;targetname=a", &overhead));
    assert!(!crosses(&mut named));
    named.set_open("a", false);
    assert!(crosses(&mut named));

    let mut opens_itself = level("quake", "", &entity("func_door", "angle=-2;spawnflags=1", &overhead));
    opens_itself.route(json!({"from": "west", "to": "east"}), json!({"legs": [{"gates": ["func_door_4_0_450"]}]}));
}

#[test]
fn a_rotating_door_turns_about_its_origin_brush() {
    let leaf = block([0, 500, 0], [8, 600, 100]);
    for (game, origin, keys, x) in
        [("quake2", "common/origin", "spawnflags=1", -100), ("half_life", "ORIGIN", "spawnflags=3;distance=90", 100)]
    {
        let brushes = leaf.clone() + &origin_brush([0, 500, 50]).replace("common/origin", origin);
        let mut level = level(game, "", &entity("func_door_rotating", &format!("{keys};targetname=a"), &brushes));
        assert_hit(&mut level, [3 * x, 500 - x / 25, 50], [0, 500 - x / 25, 50], [x, 500 - x / 25, 50]);
    }
}

#[test]
fn doors_that_act_as_one_share_their_lock_and_their_gate() {
    // The first leaf is out of the way, and `gap` from the second.
    for (game, first, second, gap, gates, passes) in [
        ("quake", "", "", 0, 1, true),
        ("quake", "targetname=a", "", 0, 1, false),
        ("quake", "health=5", "", 0, 1, false),
        ("quake", "spawnflags=8", "", 0, 1, false),
        ("quake", "", "spawnflags=8", 0, 1, true),
        ("quake", "targetname=a", "", 1, 2, true),
        ("quake", "targetname=a;spawnflags=4", "", 0, 2, true),
        ("quake", "", "spawnflags=4", 0, 2, false),
        ("quake2", "targetname=a", "", 0, 2, true),
        ("quake2", "targetname=a;team=t", "team=t", 64, 1, false),
        ("quake3", "targetname=a;team=t", "team=t", 64, 1, false),
    ] {
        let aside = block([0, 2000 + gap, 0], [8, 2100, 300]);
        let mut level =
            level(game, "", &(entity("func_door", first, &aside) + &entity("func_door", second, &wall("brick"))));
        assert_eq!((level.graph().gates().len(), crosses(&mut level)), (gates, passes), "{game} {first} {second}");
    }
}

#[test]
fn doors_of_one_name_each_start_at_their_own_end() {
    let open = entity("func_door", "targetname=airlock;angle=-1;spawnflags=1", &wall("brick"));
    let shut = entity("func_door", "targetname=airlock", &block([0, 2500, 0], [8, 2600, 100]));
    let mut level = level("quake", "", &(open + &shut));
    assert!(crosses(&mut level));
    level.set_open("airlock", true);
    assert!(!crosses(&mut level));
}

#[test]
fn some_doors_open_only_for_the_player_or_only_for_monsters() {
    for (game, monster, keys, passes) in [
        ("quake2", "monster", "spawnflags=8", [true, false]),
        ("half_life", "human", "spawnflags=512", [true, false]),
        ("half_life", "human", "targetname=a", [false, true]),
        ("half_life", "human", "targetname=a;spawnflags=256", [true, true]),
        ("half_life", "human", "master=a", [false, false]),
    ] {
        let mut level = level(game, "", &entity("func_door", keys, &wall("brick")));
        assert_eq!(["player", monster].map(|hull| crosses_as(&mut level, hull)), passes, "{game} {keys}");
        let gate = level.graph().gates()[0].name.clone();
        for locked in [true, false] {
            level.expect(json!({"op": "set", "gate": gate, "locked": locked}), json!({"ok": true}));
            assert_eq!(["player", monster].map(|hull| crosses_as(&mut level, hull)), [!locked; 2], "{game} {keys}");
        }
    }
}

#[test]
fn a_map_that_unlocks_an_imported_door_unlocks_it_for_all() {
    let patch = r#"Map(geometry: [Import(path: "a.map")], movables: [Movable(name: "a", locked: false)])"#;
    let text = map("half_life", "", &entity("func_door", "targetname=a", &wall("brick")));
    assert!(crosses_as(&mut Project::with(&[("a.map", &text), ("a.ron", patch)]).level("a.ron"), "player"));
}

#[test]
fn a_lift_is_solid_at_the_end_where_it_starts() {
    for (game, keys, top) in [
        ("quake", "", 308),
        ("quake", "height=150", 250),
        ("quake", "targetname=a", 400),
        ("quake2", "lip=20", 320),
        ("quake2", "targetname=a", 400),
        ("quake3", "targetname=a", 308),
        ("half_life", "spawnflags=1;lip=20", 308),
        ("half_life", "targetname=a", 400),
    ] {
        let mut level = level(game, "", &entity("func_plat", keys, &block([0, 500, 300], [100, 600, 400])));
        assert_hit(&mut level, [50, 550, 900], [50, 550, 10], [50, 550, top]);
    }
}

#[test]
fn a_node_on_a_lowered_lift_is_reached() {
    let pillar = entity("func_plat", "", &block([-64, 200, 0], [64, 328, 200]));
    let mut level = level("quake", "", &(pillar + &entity("info_node", "targetname=lift;origin=0 264 24", "")));
    level.route(json!({"from": "west", "to": "lift"}), json!({"status": "arrived", "moves": ["walk"]}));
}

#[test]
fn a_train_starts_at_its_first_stop() {
    let path = entity("path_corner", "targetname=p;origin=500 500 100;target=q", "")
        + &entity("path_corner", "targetname=q;origin=500 900 100", "");
    let car = block([0, 1000, 0], [100, 1040, 40]);
    for (game, class, origin, west) in [
        ("quake", "func_train", String::new(), 500),
        ("quake3", "func_train", origin_brush([10, 1020, 20]), 490),
        ("half_life", "func_train", String::new(), 450),
        ("half_life", "func_tracktrain", origin_brush([10, 1030, 20]).replace("common/", ""), 470),
    ] {
        let mut level = level(game, "", &(entity(class, "target=p", &(car.clone() + &origin)) + &path));
        assert_hit(&mut level, [0, 505, 110], [900, 505, 110], [west, 505, 110]);
    }
}

#[test]
fn in_a_map_for_no_game_an_open_door_and_a_shut_platform_are_nowhere() {
    let entities = entity("func_door", "targetname=a;spawnflags=1", &wall("brick"))
        + &entity("func_plat", "height=8", &wall("brick"));
    let text = map("quake", "", &entities);
    assert!(!crosses(&mut project(&text).level("a.map")));
    assert!(crosses(&mut project(&format!("// Game: Nodegraph\n{text}")).level("a.map")));
}
