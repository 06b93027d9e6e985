//! Finding a level's game, and what happens when a prop's model is in none.

use serde_json::{Value, json};

use super::writer::{phy_of, solid, vpk};
use crate::hammer::{entity, map};
use crate::support::{Project, assert_has, assert_json};

const ALLOW: (&str, &str) = ("NODEGRAPH_ALLOW", "missing-collision");

fn gameinfo(app: u32, search_paths: &str) -> String {
    format!(
        "\"GameInfo\"\n{{\n game \"A mod\"\n FileSystem\n {{\n  SteamAppId {app} // Its app\n  SearchPaths\n  {{\n{search_paths}\n  }}\n }}\n}}\n"
    )
}

fn level() -> String {
    map("", &entity("prop_static", "model=models/crate.mdl;origin=0 500 0", ""))
}

/// A loose file or a whole package, by its extension, with a crate of that height.
fn put_crate(project: &Project, path: &str, height: usize) {
    let top = height as f32;
    let phy = phy_of(&solid([[[-20.0, -20.0, 0.0], [0.0, 20.0, top]], [[0.0, -20.0, 0.0], [20.0, 20.0, top]]], true));
    let (directory, rest) = vpk(2, 0x7fff, &phy);
    project.write(path, if path.ends_with(".vpk") { [directory, rest].concat() } else { phy });
}

/// The height of the crate in the graph that `compile` makes.
#[track_caller]
fn height(project: &Project, arguments: &str, variables: &[(&str, &str)]) -> usize {
    project.run_with(0, &format!("compile {arguments} -o out.graph"), variables);
    let answer = project.feed("query out.graph", json!({"op": "settle", "at": [0, 500, 300]}).to_string());
    serde_json::from_str::<Value>(&answer.stdout).unwrap()["at"][2].as_f64().unwrap().round() as usize
}

#[test]
fn search_paths_are_tried_in_the_order_written() {
    let paths = r#"
        game_lv             hl2/hl2_lv.vpk
        platform+gamebin    platform
        game                console [$X360]
        game+mod            |gameinfo_path|custom/*
        Game                "|All_Source_Engine_Paths|hl2\hl2_misc.vpk" [!$X360]
        mod+GAME+game_write |gameinfo_path|.
        game                lost.vpk
        game                hl2"#;
    let project =
        Project::with(&[("base/mod/GameInfo.txt", &gameinfo(0, paths)), ("base/mod/maps/sub/a.vmf", &level())]);
    for unused in ["hl2/hl2_lv_dir.vpk", "platform/models/crate.phy", "console/models/crate.phy", "mod/custom/.old.vpk"]
    {
        put_crate(&project, &format!("base/{unused}"), 99);
    }
    project.run_expecting(1, "check base/mod/maps/sub/a.vmf");
    let last_to_first = [
        "hl2/pak01_dir.vpk",
        "hl2/models/crate.phy",
        "mod/models/crate.phy",
        "hl2/hl2_misc_dir.vpk",
        "mod/custom/C_dir.vpk",
        "mod/custom/b/models/crate.phy",
        "mod/custom/A.vpk",
    ];
    for (index, path) in last_to_first.into_iter().enumerate() {
        put_crate(&project, &format!("base/{path}"), 10 + index);
        assert_eq!(height(&project, "base/mod/maps/sub/a.vmf", &[]), 10 + index, "{path}");
    }
}

#[test]
fn a_named_game_comes_first_then_the_one_above_the_level_then_vproject() {
    let over = r#"Map(geometry: [Import(path: "above/maps/a.vmf")])"#;
    let project = Project::with(&[("above/maps/a.vmf", &level()), ("over.ron", over)]);
    for (index, game) in ["named", "above", "project"].into_iter().enumerate() {
        project.write(&format!("{game}/gameinfo.txt"), gameinfo(0, &format!("Game {game}_content")));
        put_crate(&project, &format!("{game}_content/any_dir.vpk"), 10 + index);
    }
    let variables = [("VPROJECT", "project")];
    assert_eq!(height(&project, "over.ron --game named", &variables), 10);
    assert_eq!(height(&project, "over.ron", &variables), 11);
    std::fs::remove_file(project.path("above/gameinfo.txt")).unwrap();
    assert_eq!(height(&project, "over.ron", &variables), 12);
}

#[test]
#[cfg(target_os = "linux")]
fn a_mod_takes_content_from_the_steam_apps_that_it_names() {
    let paths = "game |appid_420|ep2/ep2_pak.vpk\ngame |all_source_engine_paths|hl2";
    let project =
        Project::with(&[("mods/mine/gameinfo.txt", &gameinfo(220, paths)), ("mods/mine/maps/a.vmf", &level())]);
    let run = project.run_expecting(1, "check mods/mine/maps/a.vmf");
    assert_has(&run.stderr, "Steam has not installed the apps 220 and 420");

    let library = project.path("disk").display().to_string();
    let list = format!(r#""libraryfolders" {{ "0" {{ "path" "{library}" }} }}"#);
    project.write(".local/share/Steam/steamapps/libraryfolders.vdf", list);
    for (app, folder, file) in
        [(220, "Half-Life 2", "hl2/models/crate.phy"), (420, "Episode Two", "ep2/ep2_pak_dir.vpk")]
    {
        let manifest = format!(r#""AppState" {{ "appid" "{app}" "installdir" "{folder}" }}"#);
        project.write(&format!("disk/steamapps/appmanifest_{app}.acf"), manifest);
        put_crate(&project, &format!("disk/steamapps/common/{folder}/{file}"), app / 10);
        assert_eq!(height(&project, "mods/mine/maps/a.vmf", &[]), app / 10);
    }
}

#[test]
fn a_graph_does_not_say_where_the_game_is() {
    let project = Project::with(&[("src/a.vmf", &level()), ("far/b/gameinfo.txt", &gameinfo(0, "game b/misc.vpk"))]);
    put_crate(&project, "a/models/crate.phy", 30);
    put_crate(&project, "far/b/misc_dir.vpk", 30);
    assert_eq!(height(&project, "src/a.vmf --game a", &[]), 30);
    let (first, elsewhere) = (project.read("out.graph"), [("VPROJECT", "far/b"), ALLOW]);
    assert_has(&project.run_with(0, "compile src/a.vmf -o out.graph --depfile out.d", &elsewhere).stdout, "fresh");
    assert_has(&String::from_utf8(project.read("out.d")).unwrap(), "far/b/misc_dir.vpk");
    height(&project, "src/a.vmf --force", &elsewhere);
    assert!(project.read("out.graph") == first);
}

#[test]
fn a_machine_without_the_game_keeps_a_graph_that_has_its_models() {
    let project = Project::with(&[("a.vmf", &level()), ("empty/readme.txt", "")]);
    put_crate(&project, "game/models/crate.phy", 30);
    project.run("compile a.vmf --game game");
    let good = project.read("graphs/a.graph");
    project.run_with(0, "route a.vmf --from node1 --to node2", &[ALLOW]);
    project.run_expecting(1, "compile a.vmf");
    assert!(project.read("graphs/a.graph") == good);

    assert_has(&project.run_expecting(1, "compile a.vmf --check").stdout, "models/crate.phy can no longer be read");
    let check = |status, flags: &str| project.run_with(status, &format!("compile a.vmf --check {flags}"), &[ALLOW]);
    check(0, "");
    check(1, "--game empty");
    project.edit("a.vmf", "0 500 0", "0 400 0");
    check(1, "");
}

#[test]
fn a_condition_may_stand_in_the_middle_of_a_line() {
    let info = "GameInfo { FileSystem { SearchPaths { Game console [$X360 || $PS3] Game hl2 [$WIN32] } } }";
    let project = Project::with(&[("mod/gameinfo.txt", info), ("mod/maps/a.vmf", &level())]);
    project.write("console/models/crate.phy", "not this one");
    project.write("hl2/models/crate.phy", super::crate_phy(true));
    project.run("check mod/maps/a.vmf");
}

#[test]
fn a_faulty_gameinfo_is_an_error_with_its_line() {
    let project = Project::with(&[("maps/a.vmf", &level()), ("gameinfo.txt", &gameinfo(0, "game"))]);
    let run = project.run_expecting(2, "check maps/a.vmf");
    assert_has(&run.stderr, "gameinfo.txt:9");
}

fn lacking_models() -> Project {
    let props =
        entity("prop_static", "model=Models\\Crate.mdl", "") + &entity("prop_physics", "model=models/crate.mdl", "");
    let many = String::from_iter((0..30).map(|index| entity("prop_static", &format!("model=m{index}.mdl"), "")));
    let harmless = entity("prop_static", "model=leaf.mdl;solid=0", "") + &entity("func_instance", "file=", "");
    let instance = entity("func_instance", "file=lost.vmf", "");
    Project::with(&[("a.vmf", &map("", &[props, many, harmless, instance].concat()))])
}

#[test]
fn a_missing_model_fails_a_build_whether_or_not_its_graph_is_cached() {
    let project = lacking_models();
    let assert_fails = |command: &str| {
        let stderr = project.run_with(1, command, &[("NODEGRAPH_ALLOW", "")]).stderr;
        assert!(!stderr.contains("leaf.mdl") && !project.path("graphs/a.ain").exists(), "{command}");
        let parts =
            ["error[missing-collision]", "1 missing instance,", "2 x models/crate.mdl", "1 x m29.mdl", "1 x lost.vmf"];
        parts.iter().chain(&["--game", "--allow missing-collision"]).for_each(|part| assert_has(&stderr, part));
        stderr
    };
    let assert_warns = |level: &str| {
        for command in ["route --from node1 --to node2", "dump", "view --no-open -o a.html", "coverage"] {
            let run = project.run(&format!("{command} {level}"));
            assert_has(&run.stderr, "warning[missing-collision]");
        }
    };
    for is_cached in [false, true] {
        assert_warns("a.vmf");
        for command in ["compile a.vmf", "check a.vmf", "export a.vmf --map-version 1"] {
            assert_has(&assert_fails(command), "no game was found");
        }
        assert_eq!(project.path("graphs/a.graph").exists(), is_cached);
        project.run("compile a.vmf --allow missing-collision");
    }
    assert_warns("graphs/a.graph");
    assert_fails("export graphs/a.graph");
    assert_fails("compile a.vmf --check");
}

#[test]
fn a_mapper_can_accept_missing_models() {
    let project = lacking_models();
    for command in ["compile a.vmf", "check a.vmf --strict", "export a.vmf --map-version 1"] {
        project.run_with(0, command, &[ALLOW]);
    }
    let report = serde_json::from_str(&project.run("--allow missing-collision check a.vmf --json").stdout).unwrap();
    assert_json(&report, json!({"status": "checked", "diagnostics": [{"severity": "warning"}]}));
    project.run_with(2, "check a.vmf", &[("NODEGRAPH_ALLOW", "missing-colision")]);

    project
        .write("b.ron", r#"Map(geometry: [Import(path: "a.vmf")], intended: [Intended(code: "missing-collision")])"#);
    project.edit("a.vmf", r#""nodeid" "1""#, r#""nodeid" "1" "nodegraph_intended" "missing-collision""#);
    project.run("compile b.ron a.vmf --strict");
}

#[test]
fn a_solid_model_in_a_quake_map_fails_too() {
    for (class, keys) in [("misc_model", r#""spawnflags" "2" "model""#), ("misc_external_map", r#""_external_map""#)] {
        let text = format!(
            "{{\n\"classname\" \"worldspawn\"\n}}\n{{\n\"classname\" \"info_node_air\"\n\"origin\" \"0 0 0\"\n}}\n\
             {{\n\"classname\" \"{class}\"\n{keys} \"gate\"\n}}\n"
        );
        let project = Project::with(&[("a.map", &text)]);
        let run = project.run_expecting(1, "check a.map");
        assert_has(&run.stderr, "1 x gate");
        project.run_with(0, "check a.map", &[ALLOW]);
    }
}
