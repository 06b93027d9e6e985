//! The entities of Quake, Quake 2, Quake 3 and Half-Life.

use nodegraph::Code;
use serde_json::{Value, json};

use super::{assert_broken, bounds, entities, openings};
use crate::quake::text::{brush, entity, level, map, project};

/// Entities, one to a line, as `class key=value;key=value`. Each brush entity gets a box of its own, 200 further north.
pub fn listed(lines: &str) -> String {
    let one = |(y, line): (i32, &str)| {
        let (class, keys) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let is_point = ["relay", "counter", "auto", "always", "key"].iter().any(|end| class.ends_with(end));
        let has_brush = (class.starts_with("func_") || class.starts_with("trigger_")) && !is_point;
        let inside = if has_brush { brush([500, y, 0], [564, y + 64, 64], "brick 0 0 0 1 1") } else { String::new() };
        entity(class, &format!("origin={};{keys}", if has_brush { "0 0 0" } else { "-500 500 24" }), &inside)
    };
    (-1600..).step_by(200).zip(lines.split('|')).map(one).collect()
}

#[track_caller]
fn assert_entities(game: &str, lines: &str, expected: &[&str]) {
    assert_eq!(entities(level(game, "", &listed(lines)).graph()), expected, "{game}: {lines}");
}

#[track_caller]
fn assert_openings(game: &str, lines: &str, expected: &str) {
    assert_eq!(openings(level(game, "", &listed(lines)).graph()), expected, "{game}: {lines}");
}

#[test]
fn each_game_says_whom_a_teleporter_carries_and_whether_it_starts_on() {
    let unnamed = |rest: &str| format!("teleporter trigger_teleport_532_-1568_32 for {rest}");
    for (game, keys, expected) in [
        ("quake", "", Some(unnamed("all"))),
        ("quake", "spawnflags=1", Some(unnamed("player"))),
        ("quake", "targetname=t", Some("teleporter t for all, t shut".to_owned())),
        ("quake", "spawnflags=1792", Some(unnamed("all, trigger_teleport_532_-1568_32 shut"))),
        ("quake3", "targetname=t", Some("teleporter t for player".to_owned())),
        ("quake3", "spawnflags=1", None),
        ("half_life", "", Some(unnamed("player"))),
        ("half_life", "spawnflags=3", Some(unnamed("human small large fly"))),
        ("half_life", "spawnflags=2", None),
        ("half_life", "master=nothing", Some(unnamed("player"))),
    ] {
        let lines = format!("trigger_teleport target=far;{keys} | info_teleport_destination targetname=far");
        assert_entities(game, &lines, &Vec::from_iter(expected.as_deref()));
    }
}

#[test]
fn quake_2s_teleporter_is_a_point_over_a_solid_pad() {
    let lines = "misc_teleporter targetname=t;target=FAR;origin=0 500 24 | misc_teleporter_dest targetname=far";
    let mut level = level("quake2", "", &listed(lines));
    assert_eq!(bounds(level.graph(), "t"), [[-8.0, 492.0, 32.0], [8.0, 508.0, 48.0]]);
    for x in [30, -470] {
        let request = json!({"op": "sight", "from": [x, 500, 99], "to": [x, 500, 1]});
        level.expect(request, json!({"hits": [{"at": [x, 500, 8]}]}));
    }
}

#[test]
fn pushes_are_pads_unless_a_walker_can_ignore_them() {
    for (game, line, expected) in [
        ("quake", "trigger_push angle=-1", Some("all")),
        ("quake2", "trigger_push angle=360;spawnflags=1", Some("all, p open")),
        ("quake", "trigger_monsterjump", Some("monster large")),
        ("half_life", "trigger_push angles=-90 0 0;speed=900", Some("all")),
        ("half_life", "trigger_push angles=-90 0 0;speed=700", None),
        ("half_life", "trigger_push angles=-90 0 0;speed=700;spawnflags=1", Some("all, p open")),
        ("half_life", "trigger_push angle=90;speed=900;spawnflags=2", Some("all, p shut")),
        ("half_life", "trigger_push angle=90", None),
    ] {
        let expected = expected.map(|rest| format!("jump pad p for {rest}"));
        let line = format!("{line}{}targetname=p", if line.contains(' ') { ";" } else { " " });
        assert_entities(game, &line, &Vec::from_iter(expected.as_deref()));
    }
}

#[test]
fn a_quake_3_trigger_carries_by_what_it_fires() {
    let relayed = "trigger_multiple targetname=t;target=r | target_relay targetname=r;target=go";
    let teleporter = "target_teleporter targetname=go;target=far | target_position targetname=far";
    assert_entities("quake3", &format!("{relayed} | {teleporter}"), &["teleporter t for player"]);
    assert_entities("quake3", &format!("{relayed} | target_push targetname=go;angle=-1"), &["jump pad t for player"]);
    assert_entities("quake3", &format!("func_button target=go | {teleporter}"), &[]);
}

#[test]
fn a_lift_that_waits_to_be_fired_has_a_gate() {
    assert_entities("quake", "func_plat", &["lift func_plat_532_-1568_32 for player"]);
    assert_entities("quake2", "func_plat targetname=p", &["lift p for player, p_bottom shut"]);
    assert_entities("quake3", "func_plat targetname=p", &["lift p for player, p_ride shut"]);
    let called = "func_plat targetname=p;height=40 | func_button targetname=b;target=p";
    assert_eq!(bounds(level("quake", "", &listed(called)).graph(), "p")[1], [564.0, -1536.0, 24.0]);
    assert_openings("quake", called, "b>p_bottom");
    // Quake 3's lift leaves at once, so only a button within reach of its deck is of use.
    assert_openings("quake3", called, "");
    let near =
        entity("func_button", "targetname=near;target=p", &brush([570, -1590, 40], [574, -1580, 60], "a 0 0 0 1 1"));
    assert_eq!(openings(level("quake3", "", &(listed(called) + &near)).graph()), "near>p_ride");
}

#[test]
fn ladders_are_those_of_each_game() {
    assert_entities("half_life", "func_ladder targetname=l", &["ladder l for player"]);
    assert_entities("quake3", "func_ladder targetname=l", &[]);
    let rung = |z: i32| brush([500, 0, z], [504, 32, z + 4], "rung 0 0 0 1 1 536870912 0 0");
    let rungs = String::from_iter([0, 16, 32, 48, 200].map(rung));
    let level = level("quake2", &rungs, "");
    assert_eq!(entities(level.graph()), ["ladder ladder_502_16_202 for player", "ladder ladder_502_16_26 for player"]);
}

#[test]
fn a_broken_entity_is_a_warning_at_its_line() {
    for (game, lines, cause, advice) in [
        ("quake", "trigger_teleport", "has no `target`", "info_teleport_destination"),
        ("quake", "trigger_teleport target=fra1 | info_null targetname=far1", "called `fra1`", "`far1`"),
        ("half_life", "trigger_teleport target=FAR | info_null targetname=far", "called `FAR`", ""),
        ("quake", "trigger_teleport target=far | info_null targetname=far;origin=1 2", "three numbers", "correct"),
        ("quake", "trigger_teleport target=far | info_null targetname=far;origin=1e30 0 0", "outside", "move"),
        ("quake", "trigger_push angle=0", "no direction", "360"),
        ("quake", "trigger_push angle=90;speed=nan", "finite", "correct"),
        ("quake", "trigger_push angle=90;speed=1e300", "out of range", "correct"),
        ("quake3", "trigger_push target=a | target_position targetname=a", "not above it", "raise"),
        (
            "quake3",
            "trigger_teleport target=a | info_null targetname=a | info_null targetname=a;origin=0 0 99",
            "random",
            "rename",
        ),
        ("quake2", "misc_teleporter target=west;origin=1e300 0 0", "outside the world", "move"),
        ("quake", "func_plat height=-8", "does not rise", "`height`"),
        ("quake", "item_shells origin=1e9 0 0", "outside the world", "move"),
    ] {
        let report = project(&map(game, "", &listed(lines))).check("a.map");
        assert_broken(&report, 5, cause, advice);
        assert_eq!(entities(report.graph.as_ref().unwrap()), [""; 0], "{lines}");
    }
    let without_a_brush = entity("trigger_teleport", "target=west", "");
    assert_broken(&project(&map("quake", "", &without_a_brush)).check("a.map"), 5, "no volume", "brush");
}

#[test]
fn names_are_unique_and_a_switch_does_not_take_a_doors_gate() {
    let lines = "trigger_teleport targetname=start1;target=west | trigger_teleport targetname=start1;target=east
        | func_door targetname=start1 | info_player_start";
    let expected = ["teleporter start1 for all, start1_on shut", "teleporter start1_2 for all, start1_on shut"];
    assert_entities("quake", lines, &expected);
}

#[test]
fn items_keys_and_exits_are_for_players() {
    let lines = "item_key1 targetname=a | item_key2 targetname=b | item_shells | weapon_nailgun spawnflags=1792
        | trigger_changelevel targetname=out";
    let expected = [
        "key a for player, gives silver_key",
        "key b for player, gives gold_key",
        "item item_shells_-484_516_40 for player",
        "exit out for player",
    ];
    assert_entities("quake", lines, &expected);
    let lines =
        "target_give target=gift | weapon_railgun targetname=gift | team_CTF_redflag targetname=f | item_botroam";
    assert_entities("quake3", lines, &["item f for player"]);
    let lines = "trigger_once targetname=out;target=next | target_changelevel targetname=next";
    assert_entities("quake2", lines, &["exit out for player"]);
    assert_entities("half_life", "trigger_changelevel spawnflags=2", &[]);
}

#[test]
fn targets_are_followed_to_the_gates_that_they_leave_passable() {
    let button = "func_button targetname=b;target=x";
    for (game, rest, expected) in [
        ("quake", "func_door targetname=x", "b>x"),
        ("quake", "func_door targetname=X", ""),
        ("quake3", "func_door targetname=X", "b>X"),
        ("quake", "func_door targetname=x;spawnflags=1", ""),
        ("quake", "func_train targetname=x", ""),
        ("quake", "func_door targetname=x | func_train targetname=x", ""),
        ("quake", "func_door targetname=x;target=y | func_door targetname=y", "b>x b>y"),
        ("quake", "trigger_relay targetname=x;killtarget=y | func_bossgate targetname=y", "b>y"),
        ("quake", "trigger_relay targetname=x;target=x | func_door targetname=x", "b>x"),
        ("quake", "trigger_relay targetname=x;target=x | func_door targetname=x;spawnflags=32", ""),
        ("quake", "trigger_teleport targetname=x;target=west", ""),
        ("quake2", "func_door targetname=x;team=a | func_door targetname=y;team=a", "b>x b>y"),
        ("quake2", "func_door targetname=y;team=a | func_door targetname=x;team=a", ""),
        ("quake2", "func_wall targetname=x;spawnflags=7 | func_explosive targetname=x", "b>x"),
        ("quake2", "func_wall targetname=x;spawnflags=3 | func_explosive targetname=x", ""),
        ("quake3", "target_relay targetname=x;target=y;spawnflags=4 | func_door targetname=y", ""),
        (
            "half_life",
            "multi_manager targetname=x;y=0;z=1;z#1=2 | func_wall_toggle targetname=y | func_wall_toggle targetname=z",
            "b>y",
        ),
        ("half_life", "trigger_relay targetname=x;target=y;triggerstate=1 | func_wall_toggle targetname=y", ""),
        ("half_life", "trigger_relay targetname=x;target=y;triggerstate=0 | func_wall_toggle targetname=y", "b>y"),
        ("half_life", "func_breakable targetname=x;spawnflags=1", "b>x"),
        ("half_life", "trigger_push targetname=x;speed=900;spawnflags=2", "b>x"),
        ("half_life", "multisource targetname=x | func_door targetname=d;master=x;spawnflags=256", "b>d"),
        ("half_life", "multisource targetname=x | func_door targetname=d;master=x", ""),
        ("half_life", "multisource targetname=x | trigger_teleport targetname=t;master=x;target=west", "b>t"),
        (
            "half_life",
            "multisource targetname=x | func_button targetname=c;master=x;target=d | func_door targetname=d",
            "b>c_on c>d",
        ),
    ] {
        assert_openings(game, &format!("{button} | {rest}"), expected);
    }
}

#[test]
fn what_is_shot_opens_itself() {
    let lines = "func_door targetname=d;health=1 | func_button targetname=b;health=1;target=e | func_door targetname=e";
    assert_entities("quake", lines, &["target d for player", "target b for player"]);
    assert_openings("quake", lines, "b>e d>d");
    assert_openings("quake", "func_door_secret targetname=s;spawnflags=16 | func_door_secret targetname=t", "s>s");
    assert_openings("half_life", "func_breakable targetname=a | func_breakable targetname=b;material=7", "a>a");
    assert_openings("half_life", "func_breakable targetname=a | func_breakable targetname=a", "a+a_2>a");
    assert_openings("quake", "monster_ogre targetname=m;target=d | func_door targetname=d", "m>d");
}

#[test]
fn counters_and_masters_need_several_buttons() {
    let buttons = "func_button targetname=a;target=x | func_button targetname=b;target=x | func_door targetname=d";
    for (game, rest, expected) in [
        ("quake", "trigger_counter targetname=x;target=d", "a+b>d"),
        ("quake", "trigger_counter targetname=x;target=d;count=3", ""),
        ("quake", "trigger_counter targetname=x;target=d | trigger_once targetname=c;target=x", "a+b>d a+c>d b+c>d"),
        (
            "quake2",
            "trigger_counter targetname=x;target=y | trigger_counter targetname=y;target=d | func_button targetname=c;target=y",
            "a+b+c>d",
        ),
        ("half_life", "multisource targetname=x;target=d", "a+b>d"),
    ] {
        assert_openings(game, &format!("{buttons} | {rest}"), expected);
    }
}

#[test]
fn a_trigger_that_needs_a_key_works_only_after_the_key_is_taken() {
    let lines = "trigger_multiple targetname=t;target=lock | trigger_key targetname=lock;item=key_red_key;target=d
        | func_door targetname=d | key_red_key targetname=k";
    assert_openings("quake2", lines, "k_pickup>t_ready t>d");
    let expected =
        ["trigger t for player, t_ready shut", "key k for player, gives key_red_key", "trigger k_pickup for player"];
    assert_entities("quake2", lines, &expected);
}

#[test]
fn a_web_of_relays_is_cut_off_with_a_warning() {
    let web = entity("trigger_relay", "targetname=x;target=x", "").repeat(1500);
    let report =
        project(&map("quake", "", &(listed("func_button target=x | func_door targetname=x") + &web))).check("a.map");
    assert_eq!(openings(report.graph.as_ref().unwrap()), "");
    assert!(
        report.diagnostics.iter().any(|found| found.code == Code::BrokenEntity && found.message.contains("8,000,000"))
    );
}

/// The last leg of that move on the player's route from `west` to an island, which is from x = 3000 to 6000.
fn leg_to_island(game: &str, world_keys: &str, by: &str, entities: &str) -> Value {
    let island = brush([3000, -2000, -16], [6000, 2000, 0], "floor 0 0 0 1 1");
    let nodes =
        String::from_iter((3100..6000).step_by(400).map(|x| entity("info_node", &format!("origin={x} 0 8"), "")));
    let text = map(&format!("{game};{world_keys}"), &island, &(nodes + entities));
    let route =
        project(&text).level("a.map").ask(json!({"op": "route", "from": "west", "to": [5900, 0, 0], "hull": "player"}));
    let leg = route["legs"].as_array().and_then(|legs| legs.iter().rfind(|leg| leg["move"] == by));
    leg.unwrap_or_else(|| panic!("{game}: {route}")).clone()
}

#[test]
fn each_game_sets_the_feet_down_at_its_own_height() {
    let trigger = entity("trigger_teleport", "target=far", &brush([300, -32, 0], [364, 32, 64], "a 0 0 0 1 1"));
    for (game, height) in [("quake", 103), ("quake2", 86), ("quake3", 77), ("half_life", 101)] {
        let destination = entity("info_teleport_destination", "targetname=far;origin=3500 0 100", "");
        let leg = leg_to_island(game, "", "teleport", &(trigger.clone() + &destination));
        crate::support::assert_json(&leg["to"], json!([3500, 0, height]));
    }
}

#[test]
fn a_throw_follows_the_games_speed_and_the_maps_gravity() {
    // At 1,700 a second and 45 degrees, a throw is 3,612 long under a gravity of 800.
    let volume = brush([300, -16, 0], [332, 16, 2], "a 0 0 0 1 1");
    let quake = entity("trigger_push", "angles=-45 0 0;speed=170", &volume);
    let quake3 = entity("trigger_multiple", "target=p", &volume)
        + &entity("target_push", "targetname=p;angles=-45 0 0;speed=1700", "");
    for (game, keys, pad, length) in
        [("quake", "", &quake, 3612.0), ("quake2", "gravity=600", &quake, 4817.0), ("quake3", "", &quake3, 3612.0)]
    {
        let landing = leg_to_island(game, keys, "launch", pad)["to"][0].as_f64().unwrap();
        assert!((landing - 300.0 - length).abs() < 100.0, "{game}: {landing}");
    }
}

#[test]
fn an_item_falls_to_the_floor_unless_it_is_suspended() {
    for (keys, height) in [("", 24.0), (";spawnflags=1", 200.0)] {
        let item = entity("weapon_railgun", &format!("targetname=gun;origin=0 0 200{keys}"), "");
        assert_eq!(bounds(level("quake3", "", &item).graph(), "gun"), [[0.0, 0.0, height]; 2]);
    }
}

#[test]
fn a_button_that_has_a_master_is_pressed_after_that_is_on() {
    let boxed = |class, keys, [min, max]: [[i32; 3]; 2]| entity(class, keys, &brush(min, max, "brick 0 0 0 1 1"));
    let entities = [
        boxed("func_door", "targetname=door", [[196, -4000, 0], [204, 4000, 500]]),
        boxed("func_button", "targetname=second;target=door;master=power", [[100, 40, 32], [116, 56, 64]]),
        boxed("func_button", "targetname=first;target=power", [[-300, 40, 32], [-284, 56, 64]]),
        entity("multisource", "targetname=power;origin=0 0 0", ""),
        entity("info_node", "origin=0 0 0", ""),
        entity("info_node", "origin=400 0 0", ""),
    ];
    let request = json!({"from": [0, 0, 0], "to": [400, 0, 0], "hull": "player", "buttons": true});
    let stops = json!({"status": "arrived", "stops": [{"entity": "first"}, {"entity": "second"}]});
    level("half_life", "", &entities.concat()).route(request, stops);
}

#[test]
fn a_quake_button_must_be_touched_and_may_lie_on_the_floor() {
    let boxed = |class, keys, [min, max]: [[i32; 3]; 2]| entity(class, keys, &brush(min, max, "brick 0 0 0 1 1"));
    for (game, [low, high], status) in
        [("quake", [0, 4], "arrived"), ("quake", [120, 128], "unreachable"), ("half_life", [120, 128], "arrived")]
    {
        let entities = [
            boxed("func_door", "targetname=door", [[196, -4000, 0], [204, 4000, 500]]),
            boxed("func_button", "target=door", [[-332, -32, low], [-268, 32, high]]),
            entity("info_node", "origin=0 0 0", ""),
            entity("info_node", "origin=400 0 0", ""),
        ];
        let request = json!({"from": [0, 0, 0], "to": [400, 0, 0], "hull": "player", "buttons": true});
        level(game, "", &entities.concat()).route(request, json!({"status": status}));
    }
}

#[test]
fn an_item_comes_to_rest_on_a_patch() {
    let row = |x: i32| format!("( ( {x} -64 100 0 0 ) ( {x} 0 100 0 0 ) ( {x} 64 100 0 0 ) )\n");
    let patch =
        format!("{{\npatchDef2\n{{\nbase/floor\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n", [-64, 0, 64].map(row).concat());
    let entities =
        entity("func_group", "origin=0 0 0", &patch) + &entity("weapon_railgun", "targetname=gun;origin=0 0 200", "");
    assert_eq!(bounds(level("quake3", "", &entities).graph(), "gun"), [[0.0, 0.0, 124.0]; 2]);
}
