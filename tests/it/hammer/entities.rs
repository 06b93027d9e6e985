//! What Source's entities mean: doors, turned brushes, harm, nodes' flags and instances.

use serde_json::json;

use super::{brush, crosses, entity, level, map, wall};
use crate::support::{Level, Project, assert_findings, assert_has, findings};

/// The level, with the hulls `npc` and `player`.
fn with_player(entities: &str) -> Level {
    let patch = r#"Map(
        hulls: [Hull(name: "npc", width: 26, height: 72), Hull(name: "player", width: 32, height: 72)],
        geometry: [Import(path: "map.vmf")],
    )"#;
    Project::with(&[("map.vmf", &map("", entities)), ("a.ron", patch)]).level("a.ron")
}

fn who_crosses(level: &mut Level) -> [bool; 2] {
    let request = |hull| json!({"op": "route", "from": "node1", "to": "node2", "hull": hull});
    ["npc", "player"].map(|hull| level.ask(request(hull))["status"] == "arrived")
}

fn is_solid(level: &mut Level, [x, y, z]: [i32; 3]) -> bool {
    level.ask(json!({"op": "sight", "from": [x - 3, y - 3, z - 3], "to": [x + 3, y + 3, z + 3]}))["clear"] == false
}

/// 4 thick, from its hinge at (0, 500, 200) to y = 600, and 40 high.
fn leaf() -> String {
    brush([-2, 500, 180], [2, 600, 220], "brick", "")
}

#[test]
fn only_a_player_opens_a_brush_door() {
    for (flags, passes) in [(0, false), (256, true), (1024, true), (1024 | 2048, false)] {
        for class in ["func_door", "func_door_rotating"] {
            let mut level = with_player(&entity(class, &format!("spawnflags={flags}"), &wall("brick")));
            assert_eq!(who_crosses(&mut level), [false, passes], "{class} {flags}");
        }
    }
}

#[test]
fn a_brush_stands_where_its_keys_put_it() {
    let drawn = [0, 550, 200];
    for (class, keys, at) in [
        ("func_door", "spawnpos=1;movedir=-90 0 0", [0, 550, 250]),
        ("func_door", "spawnflags=1;movedir=0 90 0;lip=-50", [0, 740, 200]),
        ("func_door_rotating", "spawnpos=1;distance=90", [-90, 500, 200]),
        ("func_door_rotating", "spawnflags=3;distance=90", [90, 500, 200]),
        ("func_door_rotating", "spawnflags=65;distance=90", [0, 500, 290]),
        ("func_door_rotating", "spawnpos=1;distance=90;angles=0 90 0", [0, 410, 200]),
        ("func_brush", "angles=0 90 0", [-90, 500, 200]),
        ("func_physbox", "angles=0 0 90", [0, 500, 290]),
        ("func_wall", "angles=0 90 0", drawn),
        ("func_detail", "angles=0 90 0", drawn),
        ("func_breakable", "angles=0 90 0", drawn),
        ("func_plat", "height=100", [0, 550, 100]),
        ("func_plat", "height=100;targetname=a", drawn),
        ("func_train", "target=p", [300, 255, 100]),
        ("func_tracktrain", "target=p;height=50;angles=0 45 0", [210, 300, 150]),
        ("func_tracktrain", "target=p;spawnflags=16", [300, 390, 100]),
    ] {
        let path = entity("path_track", "targetname=p;origin=300 300 100;target=q", "")
            + &entity("path_track", "targetname=q;origin=300 900 100", "");
        let mut level = level("", &(entity(class, &format!("origin=0 500 200;{keys}"), &leaf()) + &path));
        assert_eq!([at, drawn].map(|at| is_solid(&mut level, at)), [true, at == drawn], "{class} {keys}");
    }
}

#[test]
fn a_rotating_door_that_is_opened_is_solid_if_its_side_is_known() {
    for (flags, is_known) in [(0, true), (256 | 16, true), (256, false)] {
        let keys = format!("targetname=a;origin=0 500 200;distance=90;spawnflags={flags}");
        let mut level = level("", &entity("func_door_rotating", &keys, &leaf()));
        assert!(!is_solid(&mut level, [-90, 500, 200]));
        level.set_open("a", true);
        assert_eq!(is_solid(&mut level, [-90, 500, 200]), is_known, "{flags}");
    }
}

#[test]
fn a_door_in_an_instance_slides_as_the_instance_is_turned() {
    let part = entity("func_door", "spawnpos=1;movedir=0 90 0", &leaf());
    let placed = map("", &entity("func_instance", "file=part.vmf;angles=0 90 0", ""));
    let mut level = Project::with(&[("map.vmf", &placed), ("part.vmf", &part)]).level("map.vmf");
    assert!(is_solid(&mut level, [-690, 0, 200]));
}

#[test]
fn a_prop_door_starts_open_or_ajar() {
    let walls = brush([0, -2000, 0], [8, -24, 300], "brick", "") + &brush([0, 24, 0], [8, 2000, 300], "brick", "");
    for (keys, leaf, passes) in [
        ("", [4, 0, 50], true),
        ("spawnpos=1", [40, -23, 50], true),
        ("spawnflags=1", [40, -23, 50], true),
        ("spawnpos=2", [-32, -23, 50], true),
        ("spawnpos=3;ajarangles=0 20 0", [-10, 15, 50], false),
        ("spawnpos=3;ajarangles=0 90 0", [-32, -23, 50], true),
    ] {
        let mut level = level(&walls, &entity("prop_door_rotating", &format!("origin=4 -23 54;{keys}"), ""));
        assert_eq!((is_solid(&mut level, leaf), crosses(&mut level)), (true, passes), "{keys}");
    }
}

#[test]
fn a_func_brush_lets_its_excluded_class_through() {
    for (invert, passes) in [(0, [true, false]), (1, [false, true])] {
        let mut level =
            level("", &entity("func_brush", &format!("excludednpc=npc_dog;invert_exclusion={invert}"), &wall("brick")));
        let request = |key| json!({"op": "route", "from": "node1", "to": "node2", "keys": [key]});
        assert_eq!(["npc_dog", "npc_cat"].map(|key| level.ask(request(key))["status"] == "arrived"), passes);
    }
}

#[test]
fn a_trigger_harms_those_whom_its_flags_and_its_filter_pass() {
    let filters = entity("filter_activator_class", "targetname=not_player;filterclass=player;negated=1", "")
        + &entity("filter_activator_class", "targetname=crates;filterclass=prop_physics", "")
        + &entity("filter_activator_name", "targetname=alyx;filtername=alyx", "");
    for (keys, passes) in [
        ("spawnflags=64", [false, false]),
        ("spawnflags=0", [true, true]),
        ("spawnflags=1", [true, false]),
        ("spawnflags=2", [false, true]),
        ("spawnflags=2050", [true, true]),
        ("spawnflags=3;StartDisabled=1", [true, true]),
        ("spawnflags=3;damage=-5", [true, true]),
        ("spawnflags=3;filtername=not_player", [false, true]),
        ("spawnflags=64;filtername=crates", [true, true]),
        ("spawnflags=2;filtername=alyx", [false, true]),
    ] {
        let trigger = entity("trigger_hurt", &format!("damage=10;{keys}"), &wall("tools/toolstrigger"));
        assert_eq!(who_crosses(&mut with_player(&(trigger + &filters))), passes, "{keys}");
    }
}

#[test]
fn a_nodes_hull_flag_makes_room_for_that_hull() {
    let wall = brush([-100, 310, 0], [100, 320, 300], "brick", "");
    let mut level = level(&wall, &entity("info_node", "nodeid=3;origin=0 300 8;spawnflags=1", ""));
    for (hull, is_used) in [("human", true), ("wide_human", false)] {
        assert_eq!(level.links(hull).contains(&"node1 walk node3".to_owned()), is_used, "{hull}");
    }
    // The wall at 310, less half the hull's width of 26, the clearance of 1/32 and a margin of 1/128.
    level.route(json!({"from": "node1", "to": "node3"}), json!({"legs": [{"to": [0, 296.96, 0]}]}));
}

#[test]
fn a_radial_controller_shuts_the_links_round_its_parent() {
    for (keys, passes) in [
        ("parentname=car;origin=0 110 20", false),
        ("parentname=car;origin=0 130 20", true),
        ("parentname=car;origin=0 130 20;radius=140", false),
        ("parentname=car;origin=0 0 130", true),
        ("origin=0 0 20", true),
    ] {
        let mut level = level("", &entity("info_radial_link_controller", &format!("targetname=a;{keys}"), ""));
        assert_eq!(crosses(&mut level), passes, "{keys}");
        if !passes {
            level.set_open("a", true);
            assert!(crosses(&mut level));
        }
    }
}

#[test]
fn only_a_controller_reads_invert_allow() {
    let keys = "StartNode=1;EndNode=2;origin=0 0 36;AllowUse=npc_dog;InvertAllow=1";
    assert!(!crosses(&mut level("", &entity("info_node_link", keys, ""))));
    assert!(crosses(&mut level("", &entity("info_node_link_controller", keys, ""))));
}

#[test]
fn alien_swarms_hints_are_read() {
    let hints =
        entity("info_marine_hint", "origin=0 -99 8", "") + &entity("info_node_marine_hint", "origin=0 99 8", "");
    let level = level("", &hints);
    let read =
        level.graph().nodes()[2..].iter().map(|node| (node.at[1], node.linked, &*node.hint.as_ref().unwrap().kind));
    assert_eq!(Vec::from_iter(read), [(99.0, true, "marine"), (-99.0, false, "marine")]);
}

#[test]
fn a_link_to_a_shared_nodeid_is_reported() {
    let pasted = entity("info_node", "nodeid=2;origin=0 200 8", "");
    assert_findings(&Project::with(&[("map.vmf", &map("", &pasted))]).check("map.vmf"), &[]);
    let link = entity("info_node_link", "StartNode=1;EndNode=2;initialstate=1", "");
    let report = Project::with(&[("map.vmf", &map("", &(pasted + &link)))]).check("map.vmf");
    assert_findings(&report, &[("duplicate-name", 6)]);
    assert_has(&report.diagnostics[0].message, "node2 (map.vmf:4) and node2_2 (map.vmf:5)");
}

#[test]
fn instances_are_named_and_filled_in_as_the_map_compiler_does() {
    let part = entity("func_brush", "targetname=$Part", &leaf());
    let instances = ["targetname=a;name=b;replace01=$PART x", "name=c;replace01=$part y", "replace01=$Part"];
    let placed = instances.map(|keys| entity("func_instance", &format!("file=part.vmf;{keys}"), "")).concat();
    let level = Project::with(&[("map.vmf", &map("", &placed)), ("part.vmf", &part)]).level("map.vmf");
    let names = Vec::from_iter(level.graph().gates().iter().map(|gate| gate.name.as_str()));
    assert_eq!(names, ["InstanceAuto3-$Part", "a-x", "c-y"]);
}

#[test]
fn a_preset_may_replace_the_hulls_that_a_map_names() {
    let link = entity("info_node_link", "StartNode=1;EndNode=2;initialstate=1;spawnflags=129", "");
    let own = r#"Map(
        hulls: [Hull(name: "rat", width: 8, height: 8)], geometry: [FLOOR],
        nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (99, 0, 0))],
        links: [Forbid(from: "a", to: "b", hulls: ["rat"])],
        expect: [NoRoute(from: "a", to: "b", hull: "rat")],
        intended: [Intended(code: "island", hulls: ["rat"])],
    )"#;
    let project = Project::with(&[("map.vmf", &map(&wall("brick"), &link)), ("own.ron", own)]);
    for map in ["map.vmf --from node1 --to node2", "own.ron --from a --to b"] {
        project.run(&format!("compile {} --preset source.human -o a.graph", &map[..7]));
        assert_has(&project.run(&format!("route a.graph {}", &map[8..])).stdout, "walk");
    }
    project.edit("own.ron", r#"hull: "rat""#, r#"hull: "rta""#);
    assert_has(&project.run_expecting(2, "check own.ron --preset source.human").stderr, "no hull is called `rta`");
    assert_eq!(findings(&project.check("own.ron")), [("unknown-hull".to_owned(), 5)]);
}
