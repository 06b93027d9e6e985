//! Compiled Quake 3 maps.

use serde_json::json;

use super::quake3_writer::Quake3;
use super::writer::{Brush, SOLID, ints, mutations};
use super::{project, wall};
use crate::game_entities::{entities, openings};
use crate::quake::text::{self, crosses, sees};
use crate::support::{Level, assert_findings, assert_graph_or_error_in, assert_has};

fn level(bsp: &Quake3) -> Level {
    project(&bsp.bytes()).level("map.bsp")
}

fn walled(contents: u32, texture: &'static str) -> Quake3 {
    let mut bsp = Quake3::default();
    bsp.models[0].push(wall(contents, texture));
    bsp
}

#[test]
fn contents_and_not_names_decide_what_stops_hulls() {
    for (texture, contents, walks, is_seen) in [
        ("common/hint", SOLID, false, false),
        ("common/weapclip", 0x2000_0001, false, true),
        ("mine/fence", 0x1_0000, false, true),
        ("mine/bots", 0x40_0000, false, true),
        ("mine/monsters", 0x2_0000, true, true),
        ("mine/beam", 0x2000_0000, true, true),
        ("mine/pond", 0x20, true, true),
        ("mine/goo", 0x8, false, true),
    ] {
        for version in [46, 47] {
            let mut level = level(&Quake3 { version, ..walled(contents, texture) });
            assert_eq!((crosses(&mut level), sees(&mut level)), (walks, is_seen), "{texture}");
        }
    }
    let project = project(&walled(SOLID, "mine/beam").bytes());
    project.write("a.ron", r#"Map(geometry: [Import(path: "map.bsp", materials: {"mine/b*": Passable})])"#);
    assert!(crosses(&mut project.level("a.ron")));
}

#[test]
fn a_patch_is_built_from_its_control_points() {
    let down = json!({"op": "sight", "from": [0, 400, 99], "to": [0, 400, 1]});
    level(&Quake3 { patch: Some(SOLID), ..Quake3::default() })
        .expect(down.clone(), json!({"hits": [{"at": [0, 400, 32]}]}));
    level(&Quake3 { patch: Some(0), ..Quake3::default() }).expect(down, json!({"clear": true}));
}

/// The same entities as a `.bsp` and as a `.map`. Each brush is stored relative to its entity's origin.
fn both_forms() -> (Quake3, String) {
    let (mut bsp, mut source) = (Quake3::default(), String::new());
    for (y, (class, keys, texture)) in (300_i16..).step_by(200).zip([
        ("func_door", "targetname=d", "wood"),
        ("func_button", "target=d", "wood"),
        ("func_plat", "height=20", "wood"),
        ("trigger_teleport", "target=west", "common/trigger"),
        ("func_mine", "", "common/trigger"),
    ]) {
        bsp = bsp.with_entity(&format!("classname={class};{keys};model=*{};origin=500 {y} 0", (y - 100) / 200));
        bsp.models.push(vec![Brush { min: [0.0; 3], max: [64.0; 3], contents: SOLID, texture }]);
        let brush = text::brush([500, y.into(), 0], [564, i32::from(y) + 64, 64], &format!("{texture} 0 0 0 1 1"));
        source += &text::entity(class, keys, &brush);
    }
    (bsp, source)
}

#[test]
fn it_has_the_gates_and_entities_of_its_source() {
    let (bsp, source) = both_forms();
    let bsp = bsp.with_entity("classname=misc_model;model=tree.md3;spawnflags=2");
    let (compiled, source) = (level(&bsp), text::level("quake3", "", &source));
    assert_eq!(compiled.graph().gates(), source.graph().gates());
    assert_eq!(entities(compiled.graph()), entities(source.graph()));
    assert_eq!(entities(compiled.graph()).len(), 3);
    assert_eq!(openings(compiled.graph()), "func_button_532_532_32>d");
}

#[test]
fn a_bad_value_names_its_entity() {
    let report = project(&Quake3::default().with_entity("classname=info_node;origin=1 2").bytes()).check("map.bsp");
    assert_findings(&report, &[("bad-value", 0)]);
    assert_has(&report.diagnostics[0].message, "in entity 3 (info_node), `origin` needs three numbers");
}

#[test]
fn it_can_be_converted_but_not_exported() {
    let project = project(&Quake3::default().bytes());
    project.run("convert map.bsp -o nodes.ron");
    assert!(crosses(&mut project.level("nodes.ron")));
    assert_has(&project.run_expecting(2, "export map.bsp").stderr, "it is a Quake 3 map, and this needs a Source map");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let good = Quake3::default().bytes();
    let overwritten = |at: usize, with: &[u8]| [&good[..at], with, &good[at + with.len()..]].concat();
    for (bytes, cause) in [
        (overwritten(4, &ints(&[38])), "it is a Quake 2 map; use the .map"),
        (overwritten(0, &ints(&[30])), "it is a Quake or Half-Life map; use the .map"),
        (good[..100].to_vec(), "there is no room for the header"),
        (good[..good.len() - 1].to_vec(), "there is no room for the brush side lump"),
        (overwritten(8 + 8 * 8 + 4, &ints(&[11])), "its brush lump has 11 bytes, which is no multiple of 12"),
        (Quake3::default().with_entity("classname=func_door;model=*3").bytes(), "it refers to model 3, and has 1"),
        (Quake3 { entities: String::new(), ..Quake3::default() }.bytes(), "it has no entities"),
    ] {
        let run = project(&bytes).run_expecting(2, "check map.bsp");
        assert_has(&run.stderr, "cannot read map.bsp: ");
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn entities_that_share_a_large_model_are_counted() {
    let mut bsp = Quake3::default();
    bsp.models.push((0..2000).map(|_| wall(SOLID, "a")).collect());
    bsp.entities += &"{ \"classname\" \"func_wall\" \"model\" \"*1\" }".repeat(600);
    assert_findings(&project(&bsp.bytes()).check("map.bsp"), &[("over-limit", 0)]);
}

#[test]
fn no_corruption_is_more_than_an_error_that_names_the_file() {
    let project = project(&[]);
    for bytes in mutations(&Quake3 { patch: Some(SOLID), ..both_forms().0 }.bytes(), 150) {
        project.write("map.bsp", bytes);
        assert_graph_or_error_in(&project.check("map.bsp"), &["map.bsp"]);
    }
}
