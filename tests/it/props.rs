//! The collision of Source's props.

mod games;
pub mod writer;

use nodegraph::query::Session;
use nodegraph::{Code, Compiler, Report, Status, World};
use serde_json::json;

use crate::bsp::writer::{Bsp, StaticProp, mutations};
use crate::hammer::{crosses, entity, map};
use crate::support::{Level, Project, assert_findings, assert_has};
use writer::{mdl, phy_of, solid, vpk, zip};

type Files<'a> = &'a [(&'a str, &'a [u8])];

const PHY: &str = "game/models/crate.phy";
const CRATE: &str = "model=models\\Crate.mdl;origin=0 500 0;angles=0 90 0";

/// A low box along the model's +X, and a high one beyond a gap.
fn crate_phy(with_header: bool) -> Vec<u8> {
    phy_of(&solid([[[0.0, -20.0, 0.0], [100.0, 20.0, 30.0]], [[200.0, -20.0, 0.0], [300.0, 20.0, 60.0]]], with_header))
}

fn project(class: &str, keys: &str, files: Files<'_>) -> Project {
    let project = Project::with(&[("map.vmf", &map("", &entity(class, keys, ""))), ("game/gameinfo.txt", "")]);
    files.iter().for_each(|(name, bytes)| project.write(name, bytes));
    project
}

fn compiler(project: &Project, map: &str) -> Compiler<'static> {
    Compiler::new(project.path(map)).games([project.path("game")]).presets(["source.human"])
}

fn level(report: Report) -> Level {
    Level(Session::new(World::new(report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics)))))
}

/// The floor's height at three places along the crate as [`CRATE`] places it.
fn heights(report: Report) -> [i32; 3] {
    let mut level = level(report);
    [550, 650, 750]
        .map(|y| level.ask(json!({"op": "settle", "at": [0, y, 200]}))["at"][2].as_f64().unwrap().round() as i32)
}

#[test]
fn a_static_prop_collides_piece_by_piece_wherever_its_file_lies() {
    let phy = crate_phy(true);
    let ((split, archive), (head, tail)) = (vpk(2, 3, &phy), vpk(1, 0x7fff, &phy));
    let layouts: [Files<'_>; 4] = [
        &[("game/Models/CRATE.phy", &phy)],
        &[(PHY, &crate_phy(false))],
        &[("game/pak01_dir.vpk", &split), ("game/pak01_003.vpk", &archive)],
        &[("game/addon.VPK", &[head, tail].concat())],
    ];
    for files in layouts {
        let report = compiler(&project("prop_static", CRATE, files), "map.vmf").check();
        assert_findings(&report, &[]);
        assert_eq!(heights(report), [30, 0, 60], "{}", files[0].0);
    }
}

#[test]
fn a_pakfile_comes_before_the_game_in_every_version_of_the_prop_lump() {
    let project = project("", "", &[(PHY, b"not this one")]);
    for prop_format in [(4, 56), (5, 60), (6, 64), (7, 68), (8, 68), (9, 72), (10, 72), (10, 76), (11, 76), (11, 80)] {
        let props = vec![
            StaticProp { at: [0.0, 600.0, 0.0], yaw: 90.0, solid: 0 },
            StaticProp { at: [0.0, 500.0, 0.0], yaw: 90.0, solid: 6 },
        ];
        let (pakfile, compressed) = (zip("Models/crate.PHY", &crate_phy(true)), prop_format.0 == 10);
        project
            .write("map.bsp", Bsp { version: 21, compressed, props, prop_format, pakfile, ..Bsp::default() }.bytes());
        let expected = if prop_format.1 == 80 { [60, 60, 0] } else { [30, 0, 60] };
        assert_eq!(heights(compiler(&project, "map.bsp").check()), expected, "{prop_format:?}");
    }
}

#[test]
fn a_model_without_a_collision_file_is_solid_only_by_its_bounds() {
    let model = mdl([0.0, -20.0, 0.0], [200.0, 20.0, 45.0]);
    for (solid, expected) in [(6, [0, 0, 0]), (2, [45, 45, 0])] {
        let project = project("prop_static", &format!("{CRATE};solid={solid}"), &[("game/models/crate.mdl", &model)]);
        let report = compiler(&project, "map.vmf").check();
        assert_findings(&report, &[]);
        assert_eq!(heights(report), expected);
    }
}

#[test]
fn a_stand_in_replaces_a_model_and_a_missing_one_is_named() {
    let over = r#"Map(geometry: [Import(path: "map.vmf",
        models: {"models/cr*": [Box(min: (120, -9, 0), max: (180, 9, 12))]})])"#;
    let project = project("prop_static", CRATE, &[("over.ron", over.as_bytes())]);
    let report = compiler(&project, "map.vmf").check();
    assert_findings(&report, &[("missing-collision", 5)]);
    assert_has(report.diagnostics[0].help.as_ref().unwrap(), "1 x models/crate.mdl");
    project.write(PHY, crate_phy(true));
    assert_eq!(heights(compiler(&project, "over.ron").check()), [0, 12, 0]);
}

#[test]
fn props_that_can_move_are_gates() {
    let fence = phy_of(&solid([[[0.0, -900.0, 0.0], [8.0, 0.0, 300.0]], [[0.0, 0.0, 0.0], [8.0, 900.0, 300.0]]], true));
    for (class, flags, is_gate, passes) in [
        ("prop_dynamic", 0, true, false),
        ("prop_dynamic_override", 256, true, true),
        ("prop_physics", 0, true, true),
        ("prop_physics", 8, true, false),
        ("prop_physics", 4, false, true),
        ("prop_door_rotating", 2048, true, false),
        ("prop_door_rotating_checkpoint", 2048, true, false),
        ("prop_door_rotating_checkpoint", 0, true, true),
        ("dynamic_prop", 0, true, false),
        ("physics_prop", 0, true, true),
        ("prop_thumper", 0, true, false),
        ("prop_vehicle_jeep", 0, true, false),
        ("prop_ragdoll", 0, false, true),
    ] {
        let project = project(class, &format!("model=models/crate.mdl;spawnflags={flags}"), &[(PHY, &fence)]);
        let mut level = level(compiler(&project, "map.vmf").check());
        assert_eq!((level.graph().gates().len() == 1, crosses(&mut level)), (is_gate, passes), "{class} {flags}");
    }
}

#[test]
fn a_class_without_a_model_key_has_the_model_that_the_game_gives_it() {
    for (class, keys, model) in [
        ("prop_thumper", "", "props_combine/combinethumper002"),
        ("item_ammo_crate", ";AmmoType=3", "items/ammocrate_rockets"),
        ("item_ammo_crate", ";AmmoType=-1", "items/ammocrate_pistol"),
        ("item_item_crate", "", "items/item_item_crate"),
        ("item_item_crate", ";CrateAppearance=1", "items/item_beacon_crate"),
    ] {
        let project = project(class, &format!("origin=0 500 0{keys}"), &[]);
        let report = compiler(&project, "map.vmf").check();
        let missing = report.diagnostics.iter().find(|found| found.code == Code::MissingCollision).expect(class);
        assert_has(missing.help.as_ref().unwrap(), &format!("1 x models/{model}.mdl"));
        project.write(&format!("game/models/{model}.phy"), crate_phy(true));
        assert_eq!(level(compiler(&project, "map.vmf").check()).graph().gates().len(), 1, "{class}");
    }
}

#[test]
fn the_cache_follows_models_and_packages_without_reading_their_archives() {
    let project = project("prop_static", CRATE, &[]);
    let compile = || compiler(&project, "map.vmf").allow([Code::MissingCollision]).compile();
    let because = || compile().staleness.map(|why| why.to_string()).unwrap_or_default();
    assert_eq!([compile().status, compile().status], [Status::Built, Status::Fresh]);

    let (directory, archive) = vpk(2, 0, &crate_phy(true));
    project.write("game/pak01_dir.vpk", directory);
    project.write("game/pak01_000.vpk", &archive);
    assert_eq!(because(), "models/crate.phy changed");
    project.write("game/pak01_000.vpk", [archive, b"another file".to_vec()].concat());
    assert_eq!(compile().status, Status::Fresh);

    let (directory, archive) = vpk(2, 0, &crate_phy(false));
    project.write("game/pak01_dir.vpk", directory);
    project.write("game/pak01_000.vpk", archive);
    assert_eq!(because(), "models/crate.phy changed");
    project.write(PHY, crate_phy(true));
    assert_eq!(because(), "models/crate.phy changed");
}

#[test]
fn a_damaged_model_or_package_is_an_error_with_its_cause() {
    let (directory, archive) = vpk(2, 1, &crate_phy(true));
    let listed = ("game/a_dir.vpk", directory.as_slice());
    let cases: [(Files<'_>, &str); 5] = [
        (
            &[(PHY, &crate_phy(true)[..99])],
            "game/models/crate.phy: it is cut short or corrupt: there is no room for the solid",
        ),
        (&[("game/a_dir.vpk", &directory[..40])], "game/a_dir.vpk: it is cut short or corrupt"),
        (&[listed], "models/crate.phy in game/a_dir.vpk: game/a_001.vpk should hold it, but"),
        (&[listed, ("game/a_001.vpk", &archive[..50])], "should hold it, but it is cut short"),
        (&[listed, ("game/a_001.vpk", &vec![0; archive.len()])], "its checksum is wrong"),
    ];
    for (files, cause) in cases {
        let run = project("prop_static", CRATE, files).run_expecting(2, "check map.vmf --game game");
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn no_corruption_is_more_than_an_error() {
    let (phy, (head, tail)) = (crate_phy(true), vpk(2, 0x7fff, &crate_phy(true)));
    for (name, good) in
        [(PHY, phy.clone()), ("game/a.vpk", [head, tail].concat()), ("map.bsp", zip("models/crate.phy", &phy))]
    {
        let (project, mut refused) = (project("prop_static", CRATE, &[]), 0);
        for bytes in mutations(&good, 400) {
            let props = vec![StaticProp { at: [0.0; 3], yaw: 0.0, solid: 6 }];
            let is_pakfile = name == "map.bsp";
            project
                .write(name, if is_pakfile { Bsp { props, pakfile: bytes, ..Bsp::default() }.bytes() } else { bytes });
            let report = compiler(&project, if is_pakfile { name } else { "map.vmf" }).check();
            if report.graph.is_none() {
                assert_has(&report.diagnostics[0].message, name);
                refused += 1;
            }
        }
        assert!(refused > 100, "{name}: {refused}");
    }
}
