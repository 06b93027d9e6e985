//! Lava, slime and triggers that hurt, and the clips that stop only some hulls.

use serde_json::json;

use super::text::{STANDARD, brush, entity, level, map, wall, wall_in};
use crate::support::{Level, Project};

fn arrives(level: &mut Level, hull: &str, allow: &[&str]) -> bool {
    level.ask(json!({"op": "route", "from": "west", "to": "east", "hull": hull, "allow_tags": allow}))["status"]
        == "arrived"
}

/// The tag that lets the player cross: none if it needs none.
fn harm(mut level: Level) -> &'static str {
    let tag = ["", "lava", "slime", "hurt"].into_iter().find(|tag| arrives(&mut level, "player", &[tag]));
    assert!(arrives(&mut level, "player", &["harm"]));
    tag.unwrap()
}

#[test]
fn lava_and_slime_are_banned_until_they_are_allowed() {
    let flagged = |contents: u32| wall_in(&format!("{STANDARD} {contents} 0 0"), "e1u1/metal");
    let zhlt = |texture: &str| format!(r#""zhlt_detaillevel" "0" {}"#, wall(texture));
    for (game, world, expected) in [
        ("quake", wall("*LAVA1"), "lava"),
        ("quake", wall("*slime0"), "slime"),
        ("quake", wall("*water1"), ""),
        ("quake", wall("*lava1").replacen("*lava1", "skip", 1), "lava"),
        ("quake2", flagged(8), "lava"),
        ("quake2", flagged(16), "slime"),
        ("quake2", flagged(32), ""),
        ("quake3", wall("liquids/lavahell"), "lava"),
        ("quake3", wall("liquids/slime1"), "slime"),
        ("quake3", wall("liquids/clear_calm1"), ""),
        ("half_life", wall("!!lava"), "lava"),
        ("half_life", wall("!lava"), ""),
        ("half_life", zhlt("!lava"), "lava"),
    ] {
        assert_eq!(harm(level(game, &world, "")), expected, "{game} {world}");
    }
    for (class, skin, expected) in
        [("func_water", -5, "lava"), ("func_door", -4, "slime"), ("func_door", -3, ""), ("func_door", -1, "")]
    {
        let volume = entity(class, &format!("skin={skin};master=a"), &wall("brick"));
        assert_eq!(harm(level("half_life", "", &volume)), expected, "{class} {skin}");
    }
}

#[test]
fn quake_has_a_liquid_only_where_a_world_brush_starts_with_one() {
    let second_face = wall("*lava1").replacen("*lava1", "brick", 1);
    assert!(!arrives(&mut level("quake", &second_face, ""), "player", &["harm"]));
    assert!(!arrives(&mut level("quake", "", &entity("func_wall", "", &wall("*lava1"))), "player", &["harm"]));
}

#[test]
fn a_floor_level_with_lava_is_safe() {
    let pool = |top| brush([-150, -2000, -16], [150, 2000, top], "*lava1 0 0 0 1 1");
    assert_eq!([0, 2].map(|top| harm(level("quake", &pool(top), ""))), ["", "lava"]);
}

#[test]
fn a_ron_map_names_a_mods_lava_and_the_hulls_that_bear_it() {
    let patch = r#"Map(
        hulls: [Hull(name: "man", width: 32, height: 56), Hull(name: "imp", width: 32, height: 56, allow: ["lava"])],
        geometry: [Import(path: "a.map", materials: {"magma*": Lava})],
    )"#;
    let mut level = Project::with(&[("a.map", &map("quake3", &wall("magma2"), "")), ("a.ron", patch)]).level("a.ron");
    assert_eq!(["man", "imp"].map(|hull| arrives(&mut level, hull, &[])), [false, true]);
}

#[test]
fn a_trigger_harms_only_while_it_is_on_and_only_its_victims() {
    for (game, monster, keys, passes) in [
        ("quake", "monster", "spawnflags=1", [false, false]),
        ("quake2", "monster", "", [false, false]),
        ("quake2", "monster", "spawnflags=1", [true, true]),
        ("quake3", "player", "dmg=1", [false, false]),
        ("quake3", "player", "spawnflags=1", [true, true]),
        ("half_life", "human", "dmg=10", [false, false]),
        ("half_life", "human", "dmg=-10", [true, true]),
        ("half_life", "human", "", [true, true]),
        ("half_life", "human", "dmg=10;spawnflags=2", [true, true]),
        ("half_life", "human", "dmg=10;spawnflags=8", [true, false]),
        ("half_life", "human", "dmg=10;spawnflags=32", [false, true]),
    ] {
        let mut level = level(game, "", &entity("trigger_hurt", &format!("{keys};targetname=fire"), &wall("trigger")));
        assert_eq!(["player", monster].map(|hull| arrives(&mut level, hull, &[])), passes, "{game} {keys}");
        assert!(["harm", "hurt", "fire"].iter().all(|tag| arrives(&mut level, monster, &[tag])));
    }
}

#[test]
fn a_trigger_harms_any_part_of_a_hull() {
    // The player is 32 by 56, and `large` 64 by 88.
    for (min, max, passes) in [
        ([0, -2000, 50], [8, 2000, 52], [false, false]),
        ([0, -2000, 57], [8, 2000, 60], [true, false]),
        ([0, -2000, 89], [8, 2000, 99], [true, true]),
        ([0, -2000, -16], [8, 2000, 0], [true, true]),
        ([0, 15, 0], [8, 2000, 99], [false, false]),
        ([0, 17, 0], [8, 2000, 99], [true, false]),
    ] {
        let mut level = level("quake", "", &entity("trigger_hurt", "", &brush(min, max, "trigger 0 0 0 1 1")));
        assert_eq!(["player", "large"].map(|hull| arrives(&mut level, hull, &[])), passes, "{min:?}");
    }
}

#[test]
fn quake_2s_clips_stop_only_their_own_and_are_floor_to_them() {
    for (contents, passes) in [(0x10000, [false, true]), (0x20000, [true, false]), (0x30000, [false, false])] {
        let face = format!("e1u1/clip 0 0 0 1 1 {contents} 0 0");
        let mut level = level("quake2", &brush([0, -2000, 0], [100, 2000, 300], &face), "");
        for (hull, passes) in ["player", "monster"].into_iter().zip(passes) {
            assert_eq!(arrives(&mut level, hull, &[]), passes, "{contents} {hull}");
            let direct = json!({"from": [-100, 900, 0], "to": [200, 900, 0], "hull": hull});
            level.route(direct, json!({"status": if passes { "arrived" } else { "unreachable" }}));
            let settle = json!({"op": "settle", "at": [50, 0, 320], "hull": hull});
            level.expect(settle, json!({"at": [50, 0, if passes { 0 } else { 300 }]}));
        }
    }
}

#[test]
fn quake_2s_monsters_stay_dry() {
    let mut level = level("quake2", &wall("e1u1/water4"), "");
    assert_eq!(["player", "monster"].map(|hull| arrives(&mut level, hull, &[])), [true, false]);
}
