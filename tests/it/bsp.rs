//! Compiled Source maps.

mod quake3;
pub mod quake3_writer;
pub mod writer;

use nodegraph::Compiler;
use serde_json::json;

use crate::hammer::crosses;
use crate::support::{Level, Project, assert_findings, assert_has};
use writer::{Brush, Bsp, SOLID, StaticProp, ints, mutations};

fn wall(contents: u32, texture: &'static str) -> Brush {
    Brush { min: [0.0, -2000.0, 0.0], max: [8.0, 2000.0, 300.0], contents, texture }
}

fn walled(contents: u32, texture: &'static str) -> Bsp {
    let mut bsp = Bsp::default();
    bsp.models[0].push(wall(contents, texture));
    bsp
}

fn project(bytes: &[u8]) -> Project {
    let project = Project::with(&[]);
    project.write("map.bsp", bytes);
    project
}

fn level(bsp: &Bsp) -> Level {
    project(&bsp.bytes()).level("map.bsp")
}

#[test]
fn every_version_and_compression_gives_the_same_level() {
    for (version, version_first, compressed) in
        [(19, false, false), (20, false, false), (20, false, true), (21, false, false), (21, true, false)]
    {
        let mut level = level(&Bsp { version, version_first, compressed, ..walled(SOLID, "brick") });
        let refusal = json!({"at": [-13.03, 0, 0], "solid": "brush 1", "source": "map.bsp"});
        level.probe(json!({"from": "node1", "to": "node2"}), refusal);
    }
}

#[test]
fn contents_decide_what_stops_hulls_and_sight() {
    for (name, contents, walks, sees) in [
        ("detail", 0x800_0001, false, false),
        ("window", 0x2, false, true),
        ("grate", 0x8, false, true),
        ("monster clip", 0x2_0000, false, true),
        ("player clip", 0x1_0000, true, true),
        ("area portal", 0x8000, true, true),
        ("water", 0x20, true, true),
    ] {
        let mut level = level(&walled(contents, "brick"));
        assert_eq!(crosses(&mut level), walks, "{name}");
        level.expect(json!({"op": "sight", "from": "node1", "to": "node2"}), json!({"clear": sees}));
    }
}

#[test]
fn water_of_the_world_and_of_an_entity_stops_a_hull_that_cannot_wade_it() {
    let mut pool = Bsp::default().with_entity("classname=func_water_analog;model=*1");
    pool.models.push(vec![wall(0x20, "pond")]);
    for bsp in [walled(0x20, "pond"), walled(0x10, "slime"), pool] {
        let project = project(&bsp.bytes());
        let map =
            r#"Map(hulls: [Hull(name: "cat", width: 9, height: 9, wade: 2)], geometry: [Import(path: "map.bsp")])"#;
        project.write("cat.ron", map);
        assert!(!crosses(&mut project.level("cat.ron")));
    }
}

#[test]
fn an_imports_patterns_come_before_the_contents() {
    for texture in ["GLASS/PANE_2", "maps/town/glass/pane_2_-64_0_128"] {
        let project = project(&walled(SOLID, texture).bytes());
        project.write("over.ron", r#"Map(geometry: [Import(path: "map.bsp", materials: {"glass/pane_2": Passable})])"#);
        assert!(crosses(&mut project.level("over.ron")), "{texture}");
    }
}

#[test]
fn brush_entities_are_placed_at_their_origins_and_start_as_in_the_game() {
    for (keys, texture, gates, passes) in [
        ("classname=func_door;hammerid=52;spawnflags=2048", "wood", vec!["func_door_52"], false),
        ("classname=func_door;spawnflags=2048;origin=900 0 0", "wood", vec!["func_door_1"], true),
        ("classname=func_brush;targetname=bars;StartDisabled=1", "wood", vec!["bars"], true),
        ("classname=func_physbox", "wood", vec![], false),
        ("classname=func_illusionary", "wood", vec![], true),
        ("classname=func_physbox;angles=0 90 0;origin=0 500 0", "wood", vec![], true),
        ("classname=func_lod;Solid=1", "wood", vec![], true),
        ("classname=func_door;spawnpos=1;movedir=-90 0 0", "wood", vec!["func_door_1"], true),
        ("classname=trigger_hurt;damage=5;spawnflags=2", "TOOLS/TOOLSTRIGGER", vec![], false),
        ("classname=volume_from_a_mod", "TOOLS/TOOLSTRIGGER", vec![], true),
    ] {
        let mut bsp = Bsp::default().with_entity(&format!("model=*1;{keys}"));
        bsp.models.push(vec![wall(SOLID, texture)]);
        let mut level = level(&bsp);
        assert_eq!(Vec::from_iter(level.graph().gates().iter().map(|gate| &gate.name)), gates, "{keys}");
        assert_eq!(crosses(&mut level), passes, "{keys}");
    }
}

#[test]
fn a_displacement_counts_its_rows_from_its_start_position() {
    // Without the top bit, the field is not flags.
    for (flags, height) in [(1 << 31, 131.3), (4, 131.3), (1 << 31 | 4, 0.0)] {
        let mut level = level(&Bsp { displacement: Some(flags), ..Bsp::default() });
        level.expect(json!({"op": "settle", "at": [600, 800, 200]}), json!({"at": [600, 800, height]}));
    }
}

#[test]
fn link_entities_gate_the_nodes_that_they_name() {
    let mut level = level(&Bsp::default().with_entity("classname=info_node_link;targetname=way;StartNode=2;EndNode=1"));
    assert!(!crosses(&mut level));
    level.set_open("way", true);
    assert!(crosses(&mut level));
}

#[test]
fn a_bad_entity_is_named_since_it_has_no_line() {
    let bsp = Bsp::default().with_entity("classname=info_node;hammerid=9;origin=1 2");
    let report = project(&bsp.bytes()).check("map.bsp");
    assert_findings(&report, &[("bad-value", 0)]);
    assert_has(&report.diagnostics[0].message, "in info_node_9, `origin` needs three numbers");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let good = Bsp::default().bytes();
    let overwritten = |at: usize, with: &[u8]| [&good[..at], with, &good[at + with.len()..]].concat();
    let nodes = i32::from_le_bytes(good[8 + 5 * 16..][..4].try_into().unwrap()) as usize;
    for (bytes, cause) in [
        (overwritten(0, b"IBSP"), "use the .map that it was compiled from"),
        (overwritten(4, &ints(&[22])), "it is version 22, and only 19 to 21 are read"),
        (good[..500].to_vec(), "there is no room for the header"),
        (good[..good.len() - 1].to_vec(), "there is no room for the texture name offset lump"),
        (overwritten(nodes + 4, &ints(&[0])), "its tree comes back to node 0"),
        (Bsp::default().with_entity("classname=func_door;model=*3").bytes(), "it refers to model 3, and has 1"),
        (Bsp { entities: "{ \"a\" ".to_owned(), ..Bsp::default() }.bytes(), "on line 1 of its entities"),
    ] {
        let run = project(&bytes).run_expecting(2, "check map.bsp");
        assert_has(&run.stderr, "cannot read map.bsp: ");
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn no_corruption_is_more_than_an_error_that_names_the_file() {
    for compressed in [false, true] {
        let props = vec![StaticProp { at: [0.0; 3], yaw: 0.0, solid: 6 }];
        let mut bsp = Bsp { compressed, props, displacement: Some(0), ..walled(SOLID, "brick") };
        bsp.models.push(vec![wall(SOLID, "wood")]);
        let (good, project) = (bsp.with_entity("classname=func_door;model=*1").bytes(), Project::with(&[]));
        let mut refused = 0;
        for bytes in mutations(&good, 600) {
            project.write("map.bsp", bytes);
            let report = Compiler::new(project.path("map.bsp")).presets(["source.human"]).check();
            if report.graph.is_none() {
                assert!(report.diagnostics[0].file.ends_with("map.bsp"));
                refused += 1;
            }
        }
        assert!((200..600).contains(&refused), "{refused}");
    }
}
