//! Writes small `.map` files.

use serde_json::json;

use crate::support::{Level, Project};

/// What follows a face's points in each dialect, with `@` for the texture.
pub const STANDARD: &str = "@ 0 0 0 1 1";
pub const VALVE: &str = "@ [ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1";
pub const FLAGGED: &str = "@ 0 0 0 1 1 0 0 0";
pub const MATRIX: &str = "( ( 1 0 0 ) ( 0 1 0 ) ) @ 0 0 0";

/// A box on one line. `face` is what follows each face's points.
pub fn brush([x, y, z]: [i32; 3], [xx, yy, zz]: [i32; 3], face: &str) -> String {
    let planes = [
        [[x, yy, zz], [xx, yy, zz], [xx, y, zz]],
        [[x, y, z], [xx, y, z], [xx, yy, z]],
        [[x, yy, zz], [x, y, zz], [x, y, z]],
        [[xx, yy, z], [xx, y, z], [xx, y, zz]],
        [[xx, yy, zz], [x, yy, zz], [x, yy, z]],
        [[xx, y, z], [x, y, z], [x, y, zz]],
    ];
    let faces = planes.map(|points| points.map(|[x, y, z]| format!("( {x} {y} {z} ) ")).concat() + face).join(" ");
    if face.starts_with('(') { format!("{{ brushDef {{ {faces} }} }}") } else { format!("{{ {faces} }}") }
}

pub fn wall_in(dialect: &str, texture: &str) -> String {
    brush([0, -2000, 0], [8, 2000, 300], &dialect.replace('@', texture))
}

pub fn wall(texture: &str) -> String {
    wall_in(STANDARD, texture)
}

/// `keys` is `key=value` pairs split by semicolons.
pub fn entity(class: &str, keys: &str, inside: &str) -> String {
    let pairs = keys.split(';').filter_map(|pair| pair.split_once('='));
    let pairs: String = pairs.map(|(key, value)| format!(r#""{key}" "{value}" "#)).collect();
    format!("{{ \"classname\" \"{class}\" {pairs} {inside} }}\n")
}

/// A floor, `world` on line 2, the nodes `west` and `east` on either side of x = 0, then `entities` from line 5.
pub fn map(game: &str, world: &str, entities: &str) -> String {
    let floor = brush([-2000, -2000, -16], [2000, 2000, 0], "floor 0 0 0 1 1");
    [
        &entity("worldspawn", &format!("nodegraph_game={game}"), &format!("{floor}\n{world}")),
        &entity("info_node", "targetname=west;nodeid=1;origin=-200 0 8", ""),
        &entity("info_node", "targetname=east;nodeid=2;origin=200 0 8", ""),
        entities,
    ]
    .concat()
}

pub fn project(text: &str) -> Project {
    Project::with(&[("a.map", text)])
}

pub fn level(game: &str, world: &str, entities: &str) -> Level {
    project(&map(game, world, entities)).level("a.map")
}

pub fn crosses(level: &mut Level) -> bool {
    level.ask(json!({"op": "reachable", "from": "west", "to": "east"}))["reachable"] == true
}

pub fn sees(level: &mut Level) -> bool {
    level.ask(json!({"op": "sight", "from": "west", "to": "east"}))["clear"] == true
}
