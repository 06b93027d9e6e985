//! Nodes, links and brush entities.

use serde_json::{Value, json};

use super::text::{brush, crosses, entity, level, map, project, wall};
use crate::support::assert_json;

pub fn dump(game: &str, entities: &str) -> Value {
    let run = project(&map(game, "", entities)).run("dump a.map --format json");
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

#[test]
fn brush_entities_start_as_they_do_in_their_games() {
    // Whether it is a gate, and whether the way is open.
    for (game, class, keys, is_gate, passes) in [
        ("quake", "func_wall", "", false, false),
        ("quake", "func_detail_fence", "", false, false),
        ("quake", "func_detail_illusionary", "", false, true),
        ("quake", "trigger_once", "", false, true),
        ("quake", "func_door", "", true, true),
        ("quake", "func_door", "targetname=a", true, false),
        ("quake", "func_door", "targetname=a;spawnflags=1;angle=-1", true, true),
        ("quake", "func_door", "spawnflags=8", true, false),
        ("quake", "func_door_secret", "", true, false),
        ("quake", "func_episodegate", "spawnflags=1", true, true),
        ("quake", "func_bossgate", "", true, false),
        ("quake", "some_mods_lift", "", true, false),
        ("half_life", "func_door", "targetname=a", true, true),
        ("half_life", "func_door", "master=power", true, false),
        ("half_life", "func_door_rotating", "spawnflags=512", true, false),
        ("half_life", "func_door", "spawnflags=8", false, true),
        ("half_life", "func_ladder", "", false, true),
        ("half_life", "func_wall_toggle", "spawnflags=1", true, true),
        ("half_life", "func_breakable", "", true, false),
        ("quake2", "func_explosive", "", true, false),
        ("quake2", "func_explosive", "spawnflags=1", true, true),
        ("quake2", "func_wall", "spawnflags=3", true, true),
        ("quake2", "func_wall", "spawnflags=7", true, false),
        ("quake3", "func_door", "health=1", true, false),
        ("quake3", "func_static", "", false, false),
    ] {
        let mut level = level(game, "", &entity(class, keys, &wall("brick")));
        assert_eq!((level.graph().gates().len() == 1, crosses(&mut level)), (is_gate, passes), "{game} {class} {keys}");
    }
}

#[test]
fn the_trigger_texture_gives_away_a_mods_volumes() {
    assert!(crosses(&mut level("half_life", "", &entity("func_safe_zone", "", &wall("AAATRIGGER")))));
    assert!(!crosses(&mut level("half_life", "", &entity("func_button", "", &wall("AAATRIGGER")))));
}

#[test]
fn a_key_opens_its_door_which_is_named_by_its_place() {
    let mut level = level("quake", "", &entity("func_door", "spawnflags=16", &wall("brick")));
    let request = |key: &str| json!({"from": "west", "to": "east", "keys": [key]});
    level.route(request("silver_key"), json!({"legs": [{"gates": ["func_door_4_0_150"]}]}));
    level.route(request("gold_key"), json!({"status": "unreachable"}));
}

#[test]
fn entities_that_share_a_name_are_one_gate_in_its_strictest_state() {
    let toggle = |flags: u8| entity("func_wall_toggle", &format!("targetname=a;spawnflags={flags}"), &wall("brick"));
    let project = project(&map("half_life", "", &(toggle(0) + &toggle(1))));
    assert!(project.check("a.map").diagnostics.iter().all(|found| found.code != nodegraph::Code::GateConflict));
    assert!(!crosses(&mut project.level("a.map")));
}

#[test]
fn a_lift_is_floor_while_it_is_up() {
    let ledge = |x: i32| brush([x, 500, 0], [x + 100, 700, 400], "brick 0 0 0 1 1");
    let deck = brush([-150, 500, 392], [150, 700, 400], "brick 0 0 0 1 1");
    let mut level = level("quake", &(ledge(-250) + &ledge(150)), &entity("func_plat", "height=300", &deck));
    let across = json!({"from": [-200, 600, 400], "to": [200, 600, 400]});
    level.probe(across.clone(), json!({"clear": false}));
    level.set_open("func_plat_0_600_396", true);
    level.probe(across, json!({"clear": true}));
}

#[test]
fn nodes_take_quakes_angle_and_half_lifes_hints() {
    let entities = [
        entity("info_hint", "origin=0 300 8;hinttype=101;targetname=lone", ""),
        entity("info_node", "origin=16 -176.2 8", ""),
        entity("info_node", "origin=0 100 8;hinttype=101;angle=90;nodeid=7", ""),
        entity("info_node_air", "origin=0 0 99;hinttype=300;angle=90;angles=0 45 0", ""),
        entity("info_node_hint", "origin=0 200 8;hinttype=101;angle=-1", ""),
        entity("info_node_climb", "origin=0 400 8;angle=180", ""),
        entity("info_node_swim", "origin=0 500 8", ""),
    ];
    let expected = json!([
        {"name": "west"},
        {"name": "east"},
        {"name": "info_node_16_-176_8", "kind": "ground"},
        {"name": "node7", "kind": "ground", "hint": {"kind": "vantage", "yaw": 90}},
        {"kind": "air", "hint": {"kind": "stuka_perch", "yaw": 45}},
        {"hint": {"kind": "cover_low", "yaw": 0}},
        {"kind": "climb", "yaw": 180},
        {"kind": "swim"},
        {"name": "lone"},
    ]);
    assert_json(&dump("half_life", &entities.concat())["nodes"], expected);
}

#[test]
fn link_entities_switch_and_force() {
    let link =
        entity("info_node_link", "targetname=hop;startnode=1;endnode=2;initialstate=1;spawnflags=1;linktype=2", "");
    let mut forced = level("quake", &wall("brick"), &link);
    assert_eq!(forced.links("large"), ["west jump east", "east jump west"]);
    forced.set_open("hop", false);
    assert!(!crosses(&mut forced));

    let controller = entity("info_node_link_controller", "origin=0 0 36;mins=-8 -3000 -36;maxs=8 3000 300", "");
    let mut controlled = level("quake", "", &controller);
    assert!(!crosses(&mut controlled));
    controlled.set_open("info_node_link_controller_0_0_36", true);
    assert!(crosses(&mut controlled));
}

#[test]
fn half_lifes_nodes_link_from_further_apart() {
    let far = entity("info_node", "targetname=far;origin=1900 0 8", "");
    for (game, status) in [("half_life", "arrived"), ("quake", "unreachable")] {
        level(game, "", &far).route(json!({"from": "west", "to": "far"}), json!({"status": status}));
    }
}
