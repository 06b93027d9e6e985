//! The brushes and patches of Quake-family maps.

mod definitions;
mod doors;
mod entities;
mod faults;
mod harm;
pub mod text;

use std::path::{Path, PathBuf};

use nodegraph::{Compiler, Draw, Graph, Obstacle};
use serde_json::json;

use crate::support::{Level, Project, assert_findings, findings};
use text::{FLAGGED, MATRIX, STANDARD, VALVE, crosses, entity, level, map, project, sees, wall, wall_in};

/// An arch of ground from x = -100 to 100, which is 32 high at x = 0.
const HUMP: &str = "{ patchDef2 { base/rock ( 3 3 0 0 0 ) (
    ( ( -100 -500 0 0 0 ) ( -100 0 0 0 0 ) ( -100 500 0 0 0 ) )
    ( ( 0 -500 64 0 0 ) ( 0 0 64 0 0 ) ( 0 500 64 0 0 ) )
    ( ( 100 -500 0 0 0 ) ( 100 0 0 0 0 ) ( 100 500 0 0 0 ) ) ) } }";

fn hull_sizes(level: &Level) -> String {
    let sizes = level.graph().hulls().iter().map(|hull| format!("{} {}x{}", hull.name, hull.width, hull.height));
    sizes.collect::<Vec<_>>().join(", ")
}

#[test]
fn every_dialect_gives_the_same_wall() {
    let walls = [
        wall("brick"),
        wall_in(VALVE, "{grate"),
        wall_in(FLAGGED, "e1u1/metal(2)"),
        wall_in(MATRIX, "base/brick"),
        wall_in(&format!("{VALVE} 0 0 0"), "\"with a space\""),
        wall_in("@ [-1.#IND 0 0 0] [0 nan 0 0] 0 1 1 //TX1\n", "+0button").replace("( ", "(").replace(" )", ")"),
    ];
    for wall in walls {
        let project = project(&map("", &wall, ""));
        assert_findings(&project.check("a.map"), &[("island", 4 + wall.matches('\n').count() as u32)]);
        let sight = json!({"op": "sight", "from": [100, 0, 50], "to": [-100, 0, 50]});
        let mut level = project.level("a.map");
        level.expect(sight, json!({"hits": [{"at": [8, 0, 50]}]}));
        level.probe(json!({"from": "west", "to": "east"}), json!({"solid": "brush 1", "source": "a.map:2"}));
    }
}

#[test]
fn the_game_decides_the_hulls() {
    let quake = "player 32x56, monster 32x56, large 64x88";
    let half_life = "human 32x72, small 24x24, large 64x64, fly 64x64, player 32x72";
    let quake3 = "player 30x56";
    let unnamed = |world: &str| map("", world, "");
    for (text, hulls) in [
        (unnamed(""), quake),
        (unnamed(&wall_in(VALVE, "brick")), half_life),
        (unnamed(&wall_in(VALVE, "*water")), quake),
        (unnamed(&wall_in(FLAGGED, "e1u1/metal")), quake),
        (unnamed(&wall_in(FLAGGED, "common/caulk")), quake3),
        (unnamed(&wall_in(MATRIX, "brick")), quake3),
        (unnamed(HUMP), quake3),
        (format!("// Game: Quake 3\r\n{}", unnamed("")), quake3),
        (format!("// Game: Quake\n{}", unnamed(&wall_in(VALVE, "brick"))), quake),
        (unnamed(r#""_generator" "J.A.C.K. 1.1.1064 (vpHalfLife)""#), half_life),
        (format!("// Game: Quake 3\n{}", map("Half-Life", "", "")), half_life),
    ] {
        assert_eq!(hull_sizes(&project(&text).level("a.map")), hulls, "{text}");
    }
    assert_findings(&project(&map("doom", "", "")).check("a.map"), &[("bad-value", 1)]);
}

#[test]
fn a_ron_map_may_take_a_games_hulls_by_name() {
    let level = Level::new(
        r#"Map(hulls: [Preset("quake3"), Preset("half_life.small")], geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0))])"#,
    );
    assert_eq!(hull_sizes(&level), "player 30x56, small 24x24");
}

/// `solid`, `clip`, `water` or `passable`, as a hull that does not wade finds it.
fn contents(game: &str, world: &str, entities: &str, materials: &str) -> &'static str {
    let hulls = r#"[Hull(name: "dry", width: 32, height: 56, wade: 0), Hull(name: "wet", width: 32, height: 56)]"#;
    let patch = format!(r#"Map(hulls: {hulls}, geometry: [Import(path: "a.map", materials: {{{materials}}})])"#);
    let mut level = Project::with(&[("a.map", &map(game, world, entities)), ("a.ron", &patch)]).level("a.ron");
    match (crosses(&mut level), level.links("wet").is_empty(), sees(&mut level)) {
        (true, ..) => "passable",
        (false, false, _) => "water",
        (false, true, true) => "clip",
        (false, true, false) => "solid",
    }
}

#[test]
fn each_game_has_its_own_tool_textures() {
    for (game, textures, expected) in [
        ("quake", "brick skip sky1 trigger {fence", "solid"),
        ("quake", "clip", "clip"),
        ("quake", "*water0 *lava1", "water"),
        ("quake", "hint hintskip origin", "passable"),
        ("half_life", "NULL SKY AAATRIGGER SOLIDHINT BEVEL", "solid"),
        ("half_life", "CLIP CLIPHULL1", "clip"),
        ("half_life", "!WATERBLUE CONTENTWATER", "water"),
        ("half_life", "HINT SKIP ORIGIN NOCLIP TRANSLUCENT2 @GLASS", "passable"),
        ("quake2", "e1u1/clip e1u1/clip_mon", "clip"),
        ("quake2", "e1u1/water4", "water"),
        ("quake2", "e1u1/hint", "passable"),
        ("quake3", "common/caulk base/hint", "solid"),
        ("quake3", "common/clip common/full_clip textures/common/weapclip common/ladderclip", "clip"),
        ("quake3", "common/botclip common/missileclip", "clip"),
        ("quake3", "liquids/lavahell", "water"),
        ("quake3", "common/monsterclip common/nodraw common/hint common/areaportal sfx/hellfog", "passable"),
    ] {
        for texture in textures.split(' ') {
            assert_eq!(contents(game, &wall(texture), "", ""), expected, "{game} {texture}");
        }
    }
}

#[test]
fn quake_2s_flags_come_after_the_mappers_patterns_and_before_the_names() {
    let flagged = |flags: &str| wall_in(&format!("{STANDARD} {flags} 0"), "e1u1/metal");
    for (flags, expected) in [
        ("134217729 1", "solid"),
        ("536870912 0", "solid"),
        ("2 0", "clip"),
        ("131072 0", "clip"),
        ("32 8", "water"),
        ("64 0", "passable"),
        ("0 256", "passable"),
    ] {
        assert_eq!(contents("quake2", &flagged(flags), "", ""), expected, "{flags}");
    }
    assert_eq!(contents("quake2", &flagged("32 0"), "", r#""e1u1/*": Solid"#), "solid");
    assert_eq!(contents("quake3", &flagged("32 0"), "", ""), "solid");
}

#[test]
fn one_face_may_decide_for_its_brush() {
    let second_is = |texture: &str| wall("brick").replacen("brick", texture, 2).replacen(texture, "brick", 1);
    assert_eq!(contents("half_life", &second_is("!water"), "", ""), "water");
    assert_eq!(contents("quake", &second_is("hint"), "", ""), "passable");
    assert_eq!(contents("quake3", &second_is("common/nodraw"), "", ""), "solid");
}

#[test]
fn an_entity_may_decide_for_its_brushes() {
    for (class, keys, expected) in [
        ("func_water", "", "water"),
        ("func_water", "spawnflags=1;angle=-2;lip=-2", "passable"),
        ("func_clip", "", "clip"),
        ("func_wall", "rendermode=4", "clip"),
        ("func_detail", "zhlt_noclip=1", "passable"),
        ("func_detail", "zhlt_noclip=0", "solid"),
    ] {
        assert_eq!(contents("half_life", "", &entity(class, keys, &wall("brick")), ""), expected, "{class} {keys}");
    }
}

#[test]
fn a_patch_follows_its_curve() {
    let mut level = level("quake3", HUMP, "");
    for x in [-80.0, -35.0, 0.0, 60.0] {
        let answer = level.ask(json!({"op": "sight", "from": [x, 40, 100], "to": [x, 40, 1]}));
        let (height, curve) = (answer["hits"][0]["at"][2].as_f64().unwrap(), 32.0 * (1.0 - x * x / 10_000.0));
        assert!((height - curve).abs() <= 1.0, "{height} at {x}");
    }
    assert!(crosses(&mut level));
}

#[test]
fn layers_that_are_omitted_from_export_are_not_compiled() {
    let layer = |omit: u8| format!("_tb_type=_tb_layer;_tb_id=1;_tb_layer_hidden=1;_tb_layer_omit_from_export={omit}");
    let group = |keys: &str, inside: &str| entity("func_group", &format!("_tb_type=_tb_group;{keys}"), inside);
    let groups = group("_tb_id=3;_tb_group=2", "") + &group("_tb_id=2;_tb_layer=1", "");
    let brick = wall("brick");
    for (own, members) in [
        (brick.as_str(), String::new()),
        ("", entity("func_detail", "_tb_layer=1", &brick)),
        ("", group("_tb_id=4;_tb_layer=1", &brick)),
        ("", entity("func_wall", "_tb_group=3", &brick) + &groups),
    ] {
        for omit in [0, 1] {
            let entities = members.clone() + &entity("func_group", &layer(omit), own);
            assert_eq!(crosses(&mut level("quake", "", &entities)), omit == 1, "{entities}");
        }
    }
}

#[test]
fn the_default_layer_may_be_omitted_too() {
    let kept = entity("func_group", "_tb_type=_tb_layer;_tb_id=1", &wall("brick"))
        + &entity("info_node", "targetname=kept;_tb_layer=1;origin=4 0 310", "");
    let level = level("quake", r#""_tb_layer_omit_from_export" "1""#, &kept);
    assert_eq!((level.graph().nodes().len(), face_count(level.graph())), (1, 6));
}

#[test]
fn a_solid_model_is_reported_or_stood_in_for() {
    let model = entity("misc_model", "model=models/Gate.md3;spawnflags=2;origin=0 0 0;angle=90;modelscale=100", "");
    let project = project(&map("quake3", "", &(model + &entity("misc_model", "model=models/lamp.md3", ""))));
    assert_findings(&project.check("a.map"), &[("missing-collision", 5)]);
    let models = r#"{"*gate*": [Box(min: (-20, 0, 0), max: (20, 0.5, 3))]}"#;
    project.write("a.ron", format!(r#"Map(geometry: [Import(path: "a.map", models: {models})])"#));
    let hits = json!({"hits": [{"solid": "models/Gate.md3", "at": [-50, 0, 8]}]});
    project.level("a.ron").expect(json!({"op": "sight", "from": [-200, 0, 8], "to": [200, 0, 8]}), hits);
}

#[test]
fn every_way_of_saving_a_map_gives_the_same_level() {
    let text = map(
        "",
        "\"wad\" \"C:\\wads\\\"\n\"message\" \"a \\\"b\\\"\"",
        &entity("func_door", "targetname=portál", &wall("a")),
    );
    let windows = text.replace('\n', "\r\n");
    let saved: [Vec<u8>; 5] = [
        format!("\u{feff}{windows}\x1a").into(),
        text.replace('\n', "\r").into(),
        format!("; QuArK\n/* a {{ */{}", text.replace(' ', "\t").replace("\\\"b", "b")).into(),
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.chars().map(|letter| letter as u8).collect(),
    ];
    let project = project(&text);
    let dump = |name: &str| project.run(&format!("dump {name} --format json")).stdout;
    let clean = dump("a.map");
    crate::support::assert_has(&clean, "portál");
    for bytes in saved {
        project.write("B.MAP", bytes);
        assert_eq!(dump("B.MAP"), clean);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_map_in_the_corpus_imports() {
    let maps = corpus_files(&["quake", "nexuiz"], &["map"]);
    assert!(maps.len() >= 12);
    for path in maps {
        let report = Compiler::new(&path).needs_nodes(false).check();
        // Their mappers put every node where a monster can stand, and the games' compilers took every brush.
        // The nodes are for monsters, so they need not lead a player from the start.
        let is_about_reach = |code: &str| matches!(code, "island" | "unreachable");
        assert!(findings(&report).iter().all(|(code, _)| is_about_reach(code)), "{:#?}", report.diagnostics);
        assert!(face_count(&report.graph.unwrap()) > 100, "{}", path.display());
    }
}

pub fn corpus_files(folders: &[&str], extensions: &[&str]) -> Vec<PathBuf> {
    let corpus = std::env::var("NODEGRAPH_CORPUS").expect("NODEGRAPH_CORPUS names the corpus folder");
    let entries = folders.iter().flat_map(|folder| Path::new(&corpus).join(folder).read_dir().unwrap());
    let has_extension = |path: &PathBuf| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
    entries.map(|entry| entry.unwrap().path()).filter(has_extension).collect()
}

pub fn face_count(graph: &Graph) -> usize {
    struct Tally(usize);
    impl Draw for Tally {
        fn face(&mut self, _: Obstacle, _: &[[f32; 3]]) {
            self.0 += 1;
        }
    }
    let mut tally = Tally(0);
    graph.draw_level(&mut tally);
    tally.0
}
