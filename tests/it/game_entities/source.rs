//! The entities of Source, from a `.vmf` and from a `.bsp`.

use serde_json::json;

use super::{assert_broken, bounds, entities, openings};
use crate::bsp::writer::{Brush, Bsp, SOLID};
use crate::hammer::{brush, entity, map};
use crate::support::{Level, Project};

const HULLS: &str = r#"Map(
    hulls: [
        Hull(name: "npc", width: 26, height: 72, moves: [Walk, Climb]),
        Hull(name: "player", width: 32, height: 72, moves: [Walk, Climb]),
    ],
    geometry: [Import(path: "FILE")],
)"#;

fn parts(line: &str) -> (&str, &str, bool) {
    let (class, keys) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    (class, keys, (class.starts_with("func_") || class.starts_with("trigger_")) && class != "func_useableladder")
}

/// Entities, split by `|`, as `class key=value;key=value`. A key that starts with `On` is an output.
/// Each brush entity gets a box of its own, 200 further north.
fn vmf(lines: &str) -> String {
    let one = |(y, line): (i32, &str)| {
        let (class, keys, has_brush) = parts(line);
        let (outputs, keys): (Vec<_>, Vec<_>) = keys.split(';').partition(|pair| pair.starts_with("On"));
        let outputs = String::from_iter(outputs.iter().map(|pair| format!("\"{}\" ", pair.replacen('=', "\" \"", 1))));
        let material = if class.starts_with("trigger_") { "tools/toolstrigger" } else { "brick" };
        let solid = if has_brush { brush([500, y, 0], [564, y + 64, 64], material, "") } else { String::new() };
        entity(class, &keys.join(";"), &format!("connections {{ {outputs} }} {solid}"))
    };
    (-1600..).step_by(200).zip(lines.split('|')).map(one).collect()
}

fn level(name: &str, bytes: &[u8]) -> Level {
    let project = Project::with(&[("a.ron", &HULLS.replace("FILE", name))]);
    project.write(name, bytes);
    project.level("a.ron")
}

/// The level from a `.vmf`, and from a `.bsp` whose outputs have the other separator.
fn both_forms(lines: &str) -> [Level; 2] {
    let mut bsp = Bsp::default();
    for (y, line) in (-1600_i16..).step_by(200).map(f32::from).zip(lines.split('|')) {
        let (class, keys, has_brush) = parts(line);
        let model = if has_brush { format!("model=*{}", bsp.models.len()) } else { String::new() };
        let texture = if class.starts_with("trigger_") { "tools/toolstrigger" } else { "brick" };
        let own = Brush { min: [500.0, y, 0.0], max: [564.0, y + 64.0, 64.0], contents: SOLID, texture };
        bsp.models.extend(has_brush.then(|| vec![own]));
        bsp = bsp.with_entity(&format!("classname={class};{model};{}", keys.replace(',', "\x1b")));
    }
    [level("a.vmf", map("", &vmf(lines)).as_bytes()), level("a.bsp", &bsp.bytes())]
}

#[track_caller]
fn assert_entities(lines: &str, expected: &[&str]) {
    both_forms(lines).iter().for_each(|level| assert_eq!(entities(level.graph()), expected, "{lines}"));
}

#[track_caller]
fn assert_openings(lines: &str, expected: &str) {
    both_forms(lines).iter().for_each(|level| assert_eq!(openings(level.graph()), expected, "{lines}"));
}

#[test]
fn flags_and_filters_say_whom_a_teleporter_carries() {
    let others = "info_target targetname=far;origin=0 500 0 | filter_activator_name targetname=bob;filtername=bob
        | filter_activator_class targetname=npcs;filterclass=player;negated=1";
    for (keys, expected) in [
        ("spawnflags=1", Some("player")),
        ("spawnflags=2", Some("npc")),
        ("spawnflags=64;StartDisabled=1", Some("all, t shut")),
        ("spawnflags=8", None),
        ("spawnflags=3;filtername=npcs", Some("npc")),
        ("spawnflags=1;filtername=bob", None),
    ] {
        let expected = expected.map(|rest| format!("teleporter t for {rest}"));
        let lines = format!("trigger_teleport targetname=t;target=FAR;{keys} | {others}");
        assert_entities(&lines, &Vec::from_iter(expected.as_deref()));
    }
    let broken = map("", &vmf("trigger_teleport spawnflags=1;target=far"));
    assert_broken(&Project::with(&[("a.vmf", &broken)]).check("a.vmf"), 5, "called `far`", "`targetname`");
}

#[test]
fn pushes_lifts_items_and_exits_are_read() {
    assert_entities("trigger_push targetname=p;spawnflags=1;pushdir=-90 0 0;speed=1000", &["jump pad p for player"]);
    assert_entities("trigger_push targetname=p;spawnflags=1;pushdir=0 90 0;speed=40", &[]);
    assert_entities("func_plat targetname=p", &["lift p for player, p_bottom shut"]);
    let lines = "weapon_ar2 targetname=a | item_suitcharger | item_battery targetname=b | point_template Template01=b
        | trigger_changelevel targetname=out | trigger_changelevel spawnflags=2";
    assert_entities(lines, &["item a for player", "exit out for player"]);
}

#[test]
fn what_the_level_does_as_it_starts_sets_a_switch() {
    let lines = "trigger_teleport targetname=t;target=far;spawnflags=1;StartDisabled=1 | info_target targetname=far
        | logic_auto OnMapSpawn=t,Enable,,0,-1";
    assert_entities(lines, &["teleporter t for player, t open"]);
}

#[test]
fn every_kind_of_ladder_is_found_once() {
    let expected = ["ladder ladder_504_16_100 for player"];
    let solid = |material| brush([500, 0, 0], [508, 32, 200], material, "");
    let ladder = "TOOLS/TOOLSINVISIBLELADDER";
    for text in [
        map(&solid(ladder), ""),
        map("", &entity("func_ladder", "", &solid("brick"))),
        map("", &entity("func_ladder", "", &solid(ladder))),
    ] {
        assert_eq!(entities(level("a.vmf", text.as_bytes()).graph()), expected);
    }
    let info = "classname=info_ladder;mins.x=500;mins.y=0;mins.z=0;maxs.x=508;maxs.y=32;maxs.z=200";
    for (mut bsp, contents) in [
        (Bsp::default(), 0x2000_0008),
        (Bsp::default().with_entity(info), SOLID),
        (Bsp::default().with_entity(info), 0x2000_0008),
    ] {
        bsp.models[0].push(Brush { min: [500.0, 0.0, 0.0], max: [508.0, 32.0, 200.0], contents, texture: "a" });
        assert_eq!(entities(level("a.bsp", &bsp.bytes()).graph()), expected);
    }
    assert_entities(
        "func_useableladder targetname=l;point0=0 500 4;point1=0 500 200;StartDisabled=1",
        &["ladder l for player, l shut"],
    );
}

#[test]
fn outputs_are_followed_to_the_gates_that_they_leave_passable() {
    for (outputs, rest, expected) in [
        ("d,Open,,0,-1", "func_door targetname=D", "b>D"),
        ("d,Close,,0,-1", "func_door targetname=d", ""),
        ("d,Close,,2,-1;OnPressed=d,Open,,0,-1", "func_door targetname=d", ""),
        ("d,Toggle,,0,-1", "func_door targetname=d;spawnpos=1", ""),
        ("d,Open,,0,-1", "func_door targetname=d;spawnflags=2048", ""),
        ("d,Open,,1,-1;OnPressed=d,Unlock,,0,-1", "func_door targetname=d;spawnflags=2048", "b>d"),
        ("d,Unlock,,0,-1", "func_door targetname=d;spawnflags=2048", ""),
        ("d,Unlock,,0,-1", "func_door targetname=d;spawnflags=2304", "b>d"),
        (
            "d*,Disable,,0,-1",
            "func_brush targetname=d1 | func_brush targetname=d2;solidity=2 | func_brush targetname=e",
            "b>d1",
        ),
        ("func_brush,Kill,,0,-1", "func_brush targetname=d", "b>d"),
        ("d,Break,,0,-1", "func_breakable targetname=d;spawnflags=1", "b>d"),
        ("r,Trigger,,0,-1", "logic_relay targetname=r;OnTrigger=d,Open,,0,-1 | func_door targetname=d", "b>d"),
        (
            "r,Trigger,,0,-1",
            "logic_relay targetname=r;StartDisabled=1;OnTrigger=d,Open,,0,-1 | func_door targetname=d",
            "",
        ),
        ("r,FireUser2,,0,-1", "info_target targetname=r;OnUser2=d,Open,,0,-1 | func_door targetname=d", "b>d"),
        ("t,Enable,,0,-1", "trigger_teleport targetname=t;target=b;spawnflags=1;StartDisabled=1", "b>t"),
        ("l,TurnOn,,0,-1", "info_node_link targetname=l;startnode=1;endnode=2;initialstate=0", "b>l"),
        (
            "c,Unlock,,0,-1",
            "func_button targetname=c;spawnflags=3072;OnPressed=d,Open,,0,-1 | func_door targetname=d",
            "b>c_on c>d",
        ),
        (
            "d,Unlock,,0,-1",
            "trigger_once targetname=t;spawnflags=1;OnTrigger=d,Open,,0,-1 | func_door targetname=d;spawnflags=2048",
            "b>t_ready t>d",
        ),
        (
            "n,Add,1,0,-1",
            "trigger_once targetname=t;spawnflags=1;OnStartTouch=n,Add,2,0,-1 | func_door targetname=d
             | math_counter targetname=n;max=3;OnHitMax=d,Open,,0,-1",
            "b+t>d",
        ),
    ] {
        assert_openings(&format!("func_button targetname=b;spawnflags=1024;OnPressed={outputs} | {rest}"), expected);
    }
    let trigger = "trigger_multiple targetname=t;spawnflags=1;OnStartTouch=d,Open,,0,-1;OnEndTouch=d,Close,,0,-1";
    assert_openings(&format!("{trigger} | func_door targetname=d"), "");
    let in_the_doorway = vmf(trigger) + &vmf("func_door targetname=d");
    assert_eq!(openings(level("a.vmf", map("", &in_the_doorway).as_bytes()).graph()), "t>d");
}

#[test]
fn an_instance_places_and_renames_its_entities() {
    let inner = vmf("func_button targetname=b;spawnflags=1024;OnPressed=d,Open,,0,-1;OnPressed=$out,Open,,0,-1
        | func_door targetname=d | trigger_teleport targetname=t;target=far;spawnflags=1 | info_target targetname=far");
    let instance =
        entity("func_instance", "targetname=i;file=inner.vmf;origin=0 0 10;angles=0 90 0;replace01=$out @e", "");
    let outer = map("", &(instance + &vmf("func_door targetname=@e")));
    let level = Project::with(&[("a.vmf", &outer), ("inner.vmf", &inner)]).level("a.vmf");
    assert_eq!(openings(level.graph()), "i-b>@e i-b>i-d");
    assert_eq!(bounds(level.graph(), "i-t"), [[1136.0, 500.0, 10.0], [1200.0, 564.0, 74.0]]);
}

#[test]
fn outputs_cross_the_boundary_of_an_instance() {
    let inner =
        vmf("func_button targetname=B;spawnflags=1024;OnPressed=proxy,ProxyRelay,,0,-1 | func_door targetname=d");
    let outputs = r#"connections { "instance:b;OnPressed" "two,instance:d;Open,,0,-1" }"#;
    let instances = entity("func_instance", "targetname=one;file=inner.vmf", outputs)
        + &entity("func_instance", "targetname=two;file=inner.vmf;origin=200 0 0;fixup_style=1", "");
    let level = Project::with(&[("a.vmf", &map("", &instances)), ("inner.vmf", &inner)]).level("a.vmf");
    assert_eq!(openings(level.graph()), "one-B>d-two");
}

#[test]
fn a_door_is_a_button_only_for_what_a_player_cannot_open() {
    let door = "func_door targetname=a;spawnflags=256;OnOpen=b,Open,,0,-1;OnFullyOpen=c,Open,,0,-1";
    assert_openings(&format!("{door} | func_door targetname=b;spawnflags=256 | func_door targetname=c"), "a>c");
}

#[test]
fn a_ladder_between_two_points_leads_up_a_wall() {
    let wall = brush([500, -2000, 0], [900, 2000, 300], "brick", "");
    for foot in [484, 440] {
        let ladder = vmf(&format!(
            "func_useableladder point0=484 0 304;point1={foot} 0 4 | info_node nodeid=3;origin=700 0 308"
        ));
        let mut level = level("a.vmf", map(&wall, &ladder).as_bytes());
        for (hull, status) in [("player", "arrived"), ("npc", "unreachable")] {
            level.route(json!({"from": "node1", "to": "node3", "hull": hull}), json!({"status": status}));
        }
    }
}
