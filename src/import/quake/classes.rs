//! What each class of brush entity is to a graph.

use super::game::Game;
use crate::import::entities::entity::Entity;
use crate::schema::{GateSpec, Material};

const STATIC: &[&str] = &[
    "worldspawn",
    "func_group",
    "func_detail*",
    "func_wall",
    "func_static",
    "func_conveyor",
    "func_clip",
    "func_water",
];

const NEVER_SOLID: &[&str] = &[
    "*trigger*",
    "*_illusionary*",
    "env_*",
    "func_areaportal",
    "func_bomb_target",
    "func_buyzone",
    "func_escapezone",
    "func_friction",
    "func_hostage_rescue",
    "func_killbox",
    "func_ladder",
    "func_monsterclip",
    "func_mortar_field",
    "func_*controls",
    "func_vip_safetyzone",
    "game_zone_player",
    "info_*",
];

/// Classes whose brushes collide even when they wear the trigger texture.
const ALWAYS_SOLID: &[&str] = &["func_wall*", "func_door*", "func_button", "func_breakable", "func_plat*"];

const STARTS_OPEN: u32 = 1;

pub(super) enum Role {
    Level,
    Nothing,
    Movable(GateSpec),
    Platform(GateSpec),
}

/// `is_all_trigger` gives away the volumes of classes that are not in the tables.
pub(super) fn role(game: Game, entity: &Entity<'_>, is_all_trigger: bool) -> Role {
    const SWITCHED: u32 = 0b111;
    const STARTS_ON: u32 = 0b100;
    let class = entity.class.as_str();
    match class {
        _ if entity.is_among(NEVER_SOLID) || is_passable(game, entity) => Role::Nothing,
        // It starts drained.
        "func_water" if entity.flag(STARTS_OPEN) => Role::Nothing,
        "func_wall" if game == Game::Quake2 && entity.flag(SWITCHED) => {
            Role::Movable(gate(!entity.flag(STARTS_ON), true))
        }
        _ if entity.is_among(STATIC) => Role::Level,
        _ if is_all_trigger && !entity.is_among(ALWAYS_SOLID) => Role::Nothing,
        "func_door" | "func_door_rotating" => Role::Movable(door(game, entity)),
        "func_wall_toggle" => Role::Movable(gate(entity.flag(STARTS_OPEN), true)),
        // A lift is drawn at the top, and starts there only if it waits for a trigger.
        "func_plat" | "func_platrot" => Role::Platform(gate(entity.text("targetname").is_some(), true)),
        _ => Role::Movable(gate(false, true)),
    }
}

/// What the entity makes of those of its brushes that are solid by their textures.
pub(super) fn solid_material(game: Game, entity: &Entity<'_>) -> Material {
    match entity.class.as_str() {
        "func_water" if game != Game::Quake2 => Material::Water,
        "func_clip" => Material::Clip,
        // Monsters see through whatever is not drawn in the normal way.
        _ if game == Game::HalfLife && entity.is_set("rendermode") => Material::Clip,
        _ => Material::Solid,
    }
}

fn is_passable(game: Game, entity: &Entity<'_>) -> bool {
    let flag = match entity.class.as_str() {
        "func_door" | "func_door_rotating" | "func_pendulum" | "func_train" | "func_tracktrain" => 8,
        "func_rotating" => 64,
        "func_conveyor" => 2,
        "func_rot_button" => 1,
        _ => 0,
    };
    game == Game::HalfLife && entity.flag(flag) || entity.is_set("zhlt_noclip")
}

fn door(game: Game, entity: &Entity<'_>) -> GateSpec {
    const HALF_LIFE_NO_MONSTERS: u32 = 512;
    const QUAKE_2_NO_MONSTERS: u32 = 8;
    const QUAKE_KEYS: [(u32, &str); 2] = [(8, "gold_key"), (16, "silver_key")];
    let needs_a_trigger = entity.text("targetname").is_some() || entity.is_set("health");
    let keys = QUAKE_KEYS.iter().filter(|(flag, _)| game == Game::Quake && entity.flag(*flag));
    let keys: Vec<String> = keys.map(|&(_, key)| key.to_owned()).collect();
    let locked = match game {
        // Its monsters open even a door that has a name.
        Game::HalfLife => entity.flag(HALF_LIFE_NO_MONSTERS) || entity.text("master").is_some(),
        Game::Quake => needs_a_trigger || !keys.is_empty(),
        Game::Quake2 => needs_a_trigger || entity.flag(QUAKE_2_NO_MONSTERS),
        Game::Quake3 => needs_a_trigger,
    };
    GateSpec { allow: Some(keys).filter(|keys| !keys.is_empty()), ..gate(entity.flag(STARTS_OPEN), locked) }
}

fn gate(open: bool, locked: bool) -> GateSpec {
    GateSpec { open: Some(open), locked: Some(locked), ..GateSpec::default() }
}
