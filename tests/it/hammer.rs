//! Hammer maps, written here block by block.

mod entities;

use nodegraph::NodeKind;
use serde_json::json;

use crate::support::{Level, Project, assert_findings, assert_has};

/// A box brush on one line, with `extra` inside its top side.
pub fn brush([x, y, z]: [i32; 3], [xx, yy, zz]: [i32; 3], material: &str, extra: &str) -> String {
    let planes = [
        format!("({x} {yy} {zz}) ({xx} {yy} {zz}) ({xx} {y} {zz})"),
        format!("({x} {y} {z}) ({xx} {y} {z}) ({xx} {yy} {z})"),
        format!("({x} {yy} {zz}) ({x} {y} {zz}) ({x} {y} {z})"),
        format!("({xx} {yy} {z}) ({xx} {y} {z}) ({xx} {y} {zz})"),
        format!("({xx} {yy} {zz}) ({x} {yy} {zz}) ({x} {yy} {z})"),
        format!("({xx} {y} {z}) ({x} {y} {z}) ({x} {y} {zz})"),
    ];
    let side = |(i, plane): (usize, &String)| {
        format!(r#"side {{ "plane" "{plane}" "material" "{material}" {} }} "#, if i == 0 { extra } else { "" })
    };
    format!(r#"solid {{ "id" "7" {} }}"#, planes.iter().enumerate().map(side).collect::<String>())
}

pub fn wall(material: &str) -> String {
    brush([0, -2000, 0], [8, 2000, 300], material, "")
}

/// `keys` is `key=value` pairs split by semicolons.
pub fn entity(class: &str, keys: &str, inside: &str) -> String {
    let pairs =
        keys.split(';').filter_map(|pair| pair.split_once('=')).map(|(key, value)| format!(r#""{key}" "{value}" "#));
    format!("entity {{ \"classname\" \"{class}\" {} {inside} }}\n", pairs.collect::<String>())
}

/// A floor, `world` on line 2, nodes 1 and 2 on either side of x = 0, then `entities` from line 5.
pub fn map(world: &str, entities: &str) -> String {
    let nodes =
        entity("info_node", "nodeid=1;origin=-200 0 8", "") + &entity("info_node", "nodeid=2;origin=2e2 0 8", "");
    format!("world {{ {}\n{world} }}\n{nodes}{entities}", brush([-2000, -2000, -16], [2000, 2000, 0], "dev/floor", ""))
}

fn level(world: &str, entities: &str) -> Level {
    Project::with(&[("map.vmf", &map(world, entities))]).level("map.vmf")
}

pub fn crosses(level: &mut Level) -> bool {
    level.ask(json!({"op": "reachable", "from": "node1", "to": "node2"}))["reachable"] == true
}

#[test]
fn a_map_has_sources_ten_hulls() {
    let level = level("", "");
    let names: Vec<&str> = level.graph().hulls().iter().map(|hull| hull.name.as_str()).collect();
    let expected =
        "human small_centered wide_human tiny wide_short medium tiny_centered large large_centered medium_tall";
    assert_eq!(names.join(" "), expected);
    assert_eq!(level.links("large"), ["node1 walk node2", "node2 walk node1"]);
}

#[test]
fn tool_materials_decide_what_stops_hulls_and_sight() {
    for (material, walks, sees) in [
        ("TOOLS/TOOLSNODRAW", false, false),
        ("tools/toolstrigger", false, false),
        ("nature/ez2_waterfall", false, false),
        ("TOOLS/TOOLSCLIP", false, true),
        ("tools\\toolsnpcclip", false, true),
        ("tools/toolsinvisible", false, true),
        ("tools/toolsplayerclip", true, true),
        ("tools/toolshint", true, true),
        ("nature/water_canals01", true, true),
    ] {
        let mut level = level(&wall(material), "");
        assert_eq!(crosses(&mut level), walks, "{material}");
        level.expect(json!({"op": "sight", "from": "node1", "to": "node2"}), json!({"clear": sees}));
    }
}

#[test]
fn one_water_side_makes_a_brush_passable() {
    assert!(crosses(&mut level(
        &wall("tools/toolsnodraw").replacen("tools/toolsnodraw", "dev/dev_water2", 2).replacen(
            "dev/dev_water2",
            "brick",
            1
        ),
        ""
    )));
}

#[test]
fn an_imports_patterns_come_before_the_built_in_table() {
    let patch = r#"Map(geometry: [Import(path: "map.vmf", materials: {"Tools/*": Solid, "tools/toolsn*": Passable})])"#;
    for (material, walks) in [("tools/toolsnodraw", true), ("tools/toolshint", false)] {
        let project = Project::with(&[("map.vmf", &map(&wall(material), "")), ("patch.ron", patch)]);
        assert_eq!(crosses(&mut project.level("patch.ron")), walks);
    }
}

#[test]
fn a_refusal_names_its_brush_and_line() {
    level(&wall("brick"), "")
        .probe(json!({"from": "node1", "to": "node2"}), json!({"solid": "brush 7", "source": "map.vmf:2"}));
}

#[test]
fn hidden_objects_are_not_compiled() {
    let hidden = format!(
        "hidden {{ {} {} }}",
        entity("func_detail", "", &wall("brick")),
        entity("info_node", "origin=0 99 0", "")
    );
    let mut level = level(&format!("hidden {{ {} }}", wall("brick")), &hidden);
    assert!(crosses(&mut level));
    assert_eq!(level.graph().nodes().len(), 2);
}

#[test]
fn brush_entities_start_as_they_do_in_the_game() {
    // Each class with its keys, whether it is a gate, and whether the way is open.
    for (class, keys, is_gate, passes) in [
        ("func_detail", "", false, false),
        ("func_physbox", "", false, false),
        ("func_illusionary", "", false, true),
        ("func_detail_blocker", "", false, true),
        ("trigger_hurt", "", false, true),
        ("func_lod", "", false, false),
        ("func_lod", "Solid=1", false, true),
        ("func_door", "", true, false),
        ("func_door", "spawnflags=2048", true, false),
        ("func_door", "spawnflags=2048;spawnpos=1;movedir=-90 0 0", true, true),
        ("func_door", "spawnflags=8", false, true),
        ("func_brush", "", true, false),
        ("func_brush", "StartDisabled=1", true, true),
        ("func_brush", "StartDisabled=1;Solidity=2", true, false),
        ("func_brush", "Solidity=1", false, true),
        ("func_tracktrain", "", true, false),
        ("func_from_a_mod", "", true, false),
    ] {
        let mut level = level("", &entity(class, keys, &wall("brick")));
        assert_eq!((level.graph().gates().len() == 1, crosses(&mut level)), (is_gate, passes), "{class} {keys}");
    }
}

#[test]
fn a_locked_prop_door_shuts_its_doorway() {
    let walls = brush([0, -2000, 0], [8, -24, 300], "brick", "") + &brush([0, 24, 0], [8, 2000, 300], "brick", "");
    let mut level = level(
        &walls,
        &entity("prop_door_rotating", "targetname=cell;origin=4 23 54;angles=0 180 0;spawnflags=2048", ""),
    );
    level.route(json!({"from": "node1", "to": "node2", "explain": true}), json!({"blocked_by": ["cell"]}));
}

#[test]
fn a_displacement_counts_its_rows_from_its_start_position() {
    let rows = |name: &str, row: &dyn Fn(i32) -> String| {
        format!("{name} {{ {} }}", (0..5).map(|i| format!(r#""row{i}" "{}" "#, row(i))).collect::<String>())
    };
    let tables = rows("normals", &|_| "0 0 1 ".repeat(5)) + &rows("distances", &|i| format!("{} ", i * 10).repeat(5));
    // Clockwise from above, the corner after the south-west is the north-west, and after that the north-east.
    for (start, flags, height) in [("[500 500 100]", 0, 131.3), ("[500 900 100]", 0, 111.3), ("[500 500 100]", 4, 0.0)]
    {
        let info = format!(r#"dispinfo {{ "power" "2" "startposition" "{start}" "flags" "{flags}" {tables} }}"#);
        let mut level = level(&brush([500, 500, 0], [900, 900, 100], "dirt", &info), "");
        level.expect(json!({"op": "settle", "at": [600, 800, 200]}), json!({"at": [600, 800, height]}));
        level.expect(json!({"op": "settle", "at": [600, 800, 0]}), json!({"at": [600, 800, 0]}));
    }
}

#[test]
fn nodes_keep_the_engines_order_and_get_names_that_are_unique() {
    let entities = entity("info_hint", "nodeid=9;hinttype=13;origin=0 0 900", "")
        + &entity("info_node_air", "nodeid=3;targetname=twin;origin=0 0 99", "")
        + &entity("info_node_climb", "nodeid=3;targetname=twin;angles=0 90 0;origin=0 99 0", "")
        + &entity(
            "info_node_hint",
            "nodeid=5;targetname=cover;hinttype=101;Group=yard;nodeFOV=90;StartHintDisabled=1;origin=0 -99 0",
            "",
        )
        + &entity("info_node_air_hint", "nodeid=6;hinttype=4242;origin=0 -99 99", "");
    let level = level("", &entities);
    let nodes = level.graph().nodes();
    let names: Vec<&str> = nodes.iter().filter_map(|node| node.name.as_deref()).collect();
    assert_eq!(names, ["node1", "node2", "node3", "node3_2", "cover", "node6", "node9"]);
    assert_eq!(
        (nodes[2].kind, nodes[3].kind, nodes[3].yaw, nodes[6].linked),
        (NodeKind::Air, NodeKind::Climb, 90.0, false)
    );
    let hint = nodes[4].hint.as_ref().unwrap();
    assert_eq!(
        (hint.kind.as_str(), hint.group.as_deref(), hint.fov, hint.enabled),
        ("cover_low", Some("yard"), 90.0, false)
    );
    assert_eq!(nodes[5].hint.as_ref().unwrap().kind, "4242");
}

#[test]
fn a_link_entity_switches_its_pair_and_forces_it_for_flagged_hulls() {
    let link =
        entity("info_node_link", "targetname=hole;StartNode=2;EndNode=1;spawnflags=8;linktype=2;AllowUse=npc_crab", "");
    let mut level = level(&wall("brick"), &link);
    assert!(level.links("human").is_empty());
    level.route(
        json!({"from": "node1", "to": "node2", "hull": "tiny", "explain": true}),
        json!({"blocked_by": ["hole"]}),
    );
    level.route(
        json!({"from": "node1", "to": "node2", "hull": "tiny", "keys": ["npc_crab"]}),
        json!({"moves": ["jump"]}),
    );
}

#[test]
fn a_controller_shuts_the_links_through_its_box() {
    let mut level = level("", &entity("info_node_link_controller", "targetname=beam;origin=0 0 36;initialstate=0", ""));
    assert!(!crosses(&mut level));
    level.set_open("beam", true);
    assert!(crosses(&mut level));
}

#[test]
fn nested_instances_are_placed_breadth_first_with_their_own_ids() {
    let inner = entity("info_node", "nodeid=1;origin=10 0 0", "")
        + &entity("info_node", "nodeid=2;targetname=$spot;origin=1000 0 0", "")
        + &entity("info_node_link", "targetname=gate;StartNode=1;EndNode=2;initialstate=1", "");
    let outer = entity(
        "func_instance",
        "targetname=in;file=inner;origin=100 0 0;angles=0 90 0;fixup_style=1;replace01=$spot far",
        "",
    ) + &entity("info_node", "nodeid=1;origin=0 0 0", "");
    let placings = entity("func_instance", "targetname=a;file=parts\\outer.vmf;origin=0 500 0;angles=0 90 0", "")
        + &entity("func_instance", "file=parts/outer.vmf;origin=900 0 0", "");
    let files =
        [("maps/act1/map.vmf", map("", &placings)), ("maps/parts/outer.vmf", outer), ("maps/parts/inner.vmf", inner)];
    let mut level =
        Project::with(&files.each_ref().map(|(name, text)| (*name, text.as_str()))).level("maps/act1/map.vmf");
    let nodes: Vec<_> =
        level.graph().nodes()[2..].iter().map(|node| (node.name.as_deref().unwrap(), node.at)).collect();
    let expected = [
        ("a-node1", [0.0, 500.0, 0.0]),
        ("InstanceAuto2-node1", [900.0, 0.0, 0.0]),
        ("a-in-node1", [-10.0, 600.0, 0.0]),
        ("far-a-in", [-1000.0, 600.0, 0.0]),
        ("InstanceAuto2-in-node1", [1000.0, 10.0, 0.0]),
        ("far-InstanceAuto2-in", [1000.0, 1000.0, 0.0]),
    ];
    assert_eq!(nodes, expected);
    level.route(json!({"from": "a-in-node1", "to": "far-a-in"}), json!({"legs": [{"gates": ["gate-a-in"]}]}));
}

#[test]
fn all_that_could_not_be_read_is_counted_in_one_warning() {
    let entities = entity("prop_static", "model=a.mdl", "").repeat(2)
        + &entity("prop_static", "solid=0", "")
        + &entity("func_instance", "file=lost", "");
    let report = Project::with(&[("map.vmf", &map("", &entities))]).check("map.vmf");
    assert_findings(&report, &[("missing-collision", 8)]);
    assert_has(&report.diagnostics[0].message, "1 missing instance and 2 static props");
}

#[test]
fn a_bad_brush_or_link_is_a_warning_and_broken_text_an_error() {
    let open_brush = r#"solid { "id" "3" side { "plane" "(0 1 0) (1 1 0) (1 0 0)" } }"#;
    let check = |text: &str| Project::with(&[("map.vmf", text)]).check("map.vmf");
    assert_findings(
        &check(&map(open_brush, &entity("info_node_link", "StartNode=1;EndNode=77", ""))),
        &[("bad-shape", 2), ("unknown-node", 5)],
    );
    assert_findings(&check(&map("", &entity("info_node", "origin=1 2", ""))), &[("bad-value", 5)]);
    assert_findings(&check(&map("", "entity { \"classname\" \"x")), &[("syntax", 5)]);
    assert_findings(&check(&map("", "entity { \"classname\" \"x\"")), &[("syntax", 5)]);
    assert_findings(&check(&map("", &entity("func_instance", "file=map", ""))), &[("bad-value", 5)]);
}

#[test]
fn entities_of_one_name_start_as_shut_as_any_of_them() {
    let entities = entity("func_brush", "targetname=x", &wall("brick"))
        + &entity("info_node_link_controller", "targetname=x;initialstate=1", "");
    assert!(!crosses(&mut level("", &entities)));
}

#[test]
fn an_instance_is_found_in_any_letter_case() {
    let (main, part) =
        (map("", &entity("func_instance", "file=Parts\\Wall.VMF", "")), format!("world {{ {} }}", wall("brick")));
    assert!(!crosses(&mut Project::with(&[("map.vmf", &main), ("parts/wall.vmf", &part)]).level("map.vmf")));
}

#[test]
fn islands_are_reported_for_the_main_hull_unless_asked_and_flight_hides_none() {
    let doorway = brush([0, -2000, 0], [8, -20, 300], "brick", "") + &brush([0, 20, 0], [8, 2000, 300], "brick", "");
    let project =
        Project::with(&[("map.vmf", &map(&doorway, &entity("info_node_air", "nodeid=3;origin=0 0 900", "")))]);
    assert_findings(&project.check("map.vmf"), &[]);
    let run = project.run("check map.vmf --all-hulls");
    assert_has(
        &run.stderr,
        "node2 is cut off from the rest of the graph for small_centered, wide_short, large and large_centered;",
    );
    project.edit("map.vmf", r#""nodeid" "2""#, r#""nodeid" "2" "nodegraph_intended" "island""#);
    project.run("check map.vmf --all-hulls --strict");
}
