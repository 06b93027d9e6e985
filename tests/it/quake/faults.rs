//! Damaged maps.

use nodegraph::Severity;

use super::HUMP;
use super::text::{MATRIX, VALVE, crosses, entity, map, project, wall, wall_in};
use crate::support::{assert_findings, assert_has};

#[test]
fn one_bad_brush_is_a_warning_with_its_line() {
    let good = wall("brick");
    for (bad, why) in [
        (good.replacen("( 0 2000 300 )", "( 0 2OOO 300 )", 1), "expected a number, found `2OOO`"),
        (good.replacen("( 0 2000 300 )", "", 1), "expected `(`, found `brick`"),
        (format!("{} }}", good.split_at(good.find("( 0 -2000 0 )").unwrap()).0), "do not enclose a solid"),
        ("{ }".to_owned(), "do not enclose a solid"),
        ("{ terrainDef { 1 2 3 } }".to_owned(), "found `terrainDef`"),
        (HUMP.replace('\n', " ").replace("( 3 3 0", "( 3 999999999 0"), "must fill a grid of this size"),
        (HUMP.replace('\n', " ").replace("-500", "-5e30"), "far outside the world"),
    ] {
        let project = project(&map("quake", &bad, ""));
        let report = project.check("a.map");
        assert_findings(&report, &[("bad-shape", 2)]);
        assert_has(&report.diagnostics[0].message, "brush 1 is left out: ");
        assert_has(&report.diagnostics[0].message, why);
        assert!(crosses(&mut project.level("a.map")));
    }
}

#[test]
fn a_broken_outline_is_an_error_with_its_line() {
    let with = |entities: &str| map("quake", "", entities);
    let light = entity("light", "", "");
    for (text, line, why) in [
        (String::new(), 1, "it has no entities"),
        ("Version 2\n{ }".to_owned(), 1, "Doom 3"),
        ("versioninfo { }".to_owned(), 1, "expected the `{`"),
        (with("}"), 5, "closes nothing"),
        (with("{ \"classname\" \"light\n}"), 5, "a quote on this line is never closed"),
        (with("{ \"classname\" }"), 5, "has no value"),
        (with(&format!("{{ \"classname\" \"light\"\n{light}")), 5, "this entity is never closed"),
        (map("quake", &format!("{}\n{}", wall("a").replace('}', ""), wall("b")), ""), 2, "this brush is never closed"),
        (with(&entity("info_node", "origin=1 2", "")), 5, "`origin` needs three numbers"),
    ] {
        let report = project(&text).check("a.map");
        let found = &report.diagnostics[0];
        assert_eq!((found.severity, found.line), (Severity::Error, Some(line)), "{found}");
        assert_has(&found.message, why);
    }
}

#[test]
fn groups_that_hold_each_other_do_not_hang() {
    let group = |id: u8, holder: u8| format!("_tb_type=_tb_group;_tb_id={id};_tb_group={holder}");
    let layer = entity("func_group", "_tb_type=_tb_layer;_tb_id=1;_tb_layer_omit_from_export=1", "");
    let groups = entity("func_group", &group(2, 1), &wall("brick")) + &entity("func_group", &group(1, 2), "");
    assert!(crosses(&mut project(&map("quake", "", &(layer + &groups))).level("a.map")));
}

#[test]
fn no_damage_causes_a_panic() {
    let entities = entity("func_door", "angle=90", &wall_in(VALVE, "{é"))
        + &entity("info_node_climb", "origin=0 0 0;angle=90", "")
        + &entity("info_node_link", "startnode=1;endnode=2;spawnflags=1", "")
        + &entity("info_node_link_controller", "origin=0 0 0;angle=5", "");
    let whole = map("", &(wall_in(MATRIX, "base/a") + HUMP), &entities);
    let words: Vec<&str> = whole.split_inclusive(' ').collect();
    let odd = ["", "{ ", "} ", "( ", ") ", "\" ", "\\\"", "/*", "1e308 ", "-1e7 ", "1e-300 ", "nan ", "é", "3 ", "0 "];
    let (project, mut random) = (project(""), fastrand::Rng::with_seed(7));
    let mut accepted = 0;
    for _ in 0..2000 {
        let mut words = words.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..words.len());
            match random.u8(..20) {
                0 => words.truncate(at + 1),
                _ => words[at] = random.choice(odd).unwrap(),
            }
        }
        project.write("a.map", words.concat());
        let report = project.check("a.map");
        let explained =
            report.diagnostics.iter().any(|found| found.severity == Severity::Error && found.line.is_some());
        let has_no_nodes = report.diagnostics.iter().any(|found| found.code == nodegraph::Code::NoNodes);
        assert!(report.graph.is_some() || explained || has_no_nodes, "{:#?}", report.diagnostics);
        accepted += usize::from(report.graph.is_some());
    }
    assert!((200..1800).contains(&accepted), "{accepted} accepted: the damage is all of one kind");
}
