//! An export goes where its game looks, in the version that it loads.

use nodegraph::export::ain::Ain;

use super::WALK;
use crate::bsp::writer::Bsp;
use crate::hammer::{brush, map};
use crate::support::{Project, assert_has};

/// Its two nodes have a gap of 36 between them.
fn game() -> Project {
    let walls = brush([0, 18, 0], [8, 2000, 300], "brick", "") + &brush([0, -2000, 0], [8, -18, 300], "brick", "");
    Project::with(&[("mod/maps/act1/town.vmf", &map(&format!(r#""mapversion" "12" {walls}"#), ""))])
}

fn empty_graph(version: i32) -> Vec<u8> {
    [version, 12, 0, 0].map(i32::to_le_bytes).concat()
}

const OUTPUT: &str = "mod/maps/graphs/act1/town.ain";

fn exported(project: &Project, flags: &str) -> Ain {
    project.run(&format!("export mod/maps/act1/town.vmf {flags}"));
    Ain::from_bytes(&project.read(OUTPUT)).unwrap()
}

#[test]
fn a_map_in_a_subfolder_has_its_graph_in_the_same_one_under_graphs() {
    let project = game();
    let ain = exported(&project, "");
    assert_eq!((ain.version, ain.map_version), (37, 12));
    assert_has(&project.run(&format!("convert {OUTPUT}")).stdout, r#"Import(path: "mod/maps/act1/town.vmf""#);
    project.write("mod/maps/act1/town.bsp", Bsp::default().bytes());
    assert_eq!(exported(&project, "").map_version, Bsp::MAP_VERSION);
}

#[test]
fn the_version_is_that_of_the_games_own_graphs_and_links_are_proved_for_its_hulls() {
    for (evidence, version, hulls) in [(OUTPUT, 41, 12), (OUTPUT, 42, 13), ("mod/maps/graphs/other.ain", 41, 12)] {
        let project = game();
        project.write(evidence, empty_graph(version));
        let ain = exported(&project, "");
        assert_eq!((ain.version, ain.nodes[0].offsets.len()), (version, hulls));
        // A marine's `wide_human` is 40 wide, and Half-Life 2's is 30.
        let [human, wide_human, tiny_fluid] = [0, 2, 10].map(|hull| ain.links[0].moves[hull]);
        assert_eq!((human, wide_human == WALK, tiny_fluid), (WALK, false, WALK));
    }
    let project = game();
    project.write(OUTPUT, empty_graph(41));
    exported(&project, "");
    assert_has(&project.run(&format!("diff {OUTPUT}.orig {OUTPUT}")).stdout, "nodes added (2)");
    assert_eq!(exported(&game(), "").links[0].moves[2], WALK);
    assert_eq!(exported(&game(), "--ain-version 42").version, 42);
}

#[test]
fn nothing_is_written_for_a_game_whose_version_is_foreign_or_unknown() {
    let mut modded = exported(&game(), "");
    modded.nodes.iter_mut().for_each(|node| node.offsets.push(0.0));
    modded.links.iter_mut().for_each(|link| link.moves.push(0));
    let mut later_bsp = Bsp::default().bytes();
    later_bsp[4] = 21;
    for (name, bytes, cause) in [
        (OUTPUT, empty_graph(35), "town.ain is not of version 37, 41 or 42"),
        (OUTPUT, modded.to_bytes(), "has 11 hulls, where version 37 has 10"),
        ("mod/maps/act1/town.bsp", later_bsp, "no .ain shows which version that game loads"),
    ] {
        let project = game();
        project.write(name, &bytes);
        let run = project.run_expecting(2, "export mod/maps/act1/town.vmf");
        assert_has(&run.stderr, cause);
        assert_eq!((project.read(name), project.path(OUTPUT).exists()), (bytes, name == OUTPUT));
        assert_eq!(exported(&project, "--ain-version 37").version, 37);
    }
}
