//! Gives each Quake-family brush entity its role and material.

use super::doors::STARTS_OPEN;
use super::game::{Game, is_standalone};
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::movers::{GateState, Role};
use crate::compiler::schema::Material;
use crate::runtime::level::Characters;

const STATIC: &[&str] = &["func_wall", "func_static", "func_conveyor", "func_clip"];

/// Classes that the map compiler merges into the world.
const WORLD: &[&str] = &["worldspawn", "func_group", "func_detail*"];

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

/// Classes whose brushes collide even when they have the trigger texture.
const ALWAYS_SOLID: &[&str] = &["func_wall*", "func_door*", "func_button", "func_breakable", "func_plat*"];

/// `is_all_trigger` says that every face has the trigger texture. It catches volumes whose class is not listed.
pub(super) fn role(game: Game, entity: &Entity<'_>, is_all_trigger: bool) -> Role {
    const SWITCHED: u32 = 0b111;
    const STARTS_ON: u32 = 0b100;
    const APPEARS_WHEN_FIRED: u32 = 1;
    let class = entity.class.as_str();
    let locked = |open| Role::Movable(GateState::locked(open));
    match class {
        "trigger_hurt" => victims(game, entity).map_or(Role::Nothing, Role::HurtTrigger),
        "func_water" => Role::Liquid,
        "func_door" if contents(game, entity).is_some() => Role::Liquid,
        "func_illusionary" if contents(game, entity).is_some_and(Material::is_liquid) => Role::Level,
        _ if entity.class_matches(NEVER_SOLID) || is_passable(game, entity) => Role::Nothing,
        "func_wall" if game == Game::Quake2 && entity.has_flag(SWITCHED) => locked(!entity.has_flag(STARTS_ON)),
        _ if entity.class_matches(WORLD) || entity.class_matches(STATIC) => Role::Level,
        _ if is_all_trigger && !entity.class_matches(ALWAYS_SOLID) => Role::Nothing,
        "func_door" | "func_door_rotating" => Role::Door,
        "func_plat" | "func_platrot" => Role::Lift,
        "func_lift" if is_standalone(&entity.scope.source) => Role::Lift,
        "func_train" | "func_tracktrain" => Role::Train,
        "func_wall_toggle" => locked(entity.has_flag(STARTS_OPEN)),
        "func_explosive" | "func_object" => locked(entity.has_flag(APPEARS_WHEN_FIRED)),
        // It appears once the player has a rune.
        "func_episodegate" => locked(true),
        _ => locked(false),
    }
}

/// Returns the material of an entity's brush, given the material `own` that its textures imply.
pub(super) fn material(game: Game, entity: &Entity<'_>, own: Material) -> Material {
    match (entity.class.as_str(), contents(game, entity)) {
        (_, Some(contents)) => contents,
        ("func_water", _) if own == Material::Solid && game != Game::Quake2 => Material::Water,
        ("func_water", _) => own,
        // Quake has liquids only in the world.
        _ if own.is_liquid() && game == Game::Quake && !entity.class_matches(WORLD) => Material::Solid,
        _ if own != Material::Solid => own,
        ("func_clip", _) => Material::Clip,
        // Monsters see through whatever is not drawn in the normal way.
        _ if game == Game::HalfLife && entity.is_set("rendermode") => Material::Clip,
        _ => Material::Solid,
    }
}

/// Whether the game rotates the entity by its `angles`. For other classes they are a direction, or unused.
pub(super) fn is_turned(game: Game, entity: &Entity<'_>) -> bool {
    entity.class_matches(match game {
        Game::HalfLife => &["func_*rotating", "*_rot_button", "func_pendulum", "func_tank*", "func_train"],
        Game::Quake2 => &["func_rotating"],
        Game::Quake | Game::Quake3 => &[],
    })
}

/// In Half-Life, a `skin` turns these classes into volumes.
fn contents(game: Game, entity: &Entity<'_>) -> Option<Material> {
    let is_volume = matches!(entity.class.as_str(), "func_door" | "func_water" | "func_illusionary");
    match entity.integer("skin").filter(|_| game == Game::HalfLife && is_volume)? {
        0 => None,
        // The second range is water with a current.
        -3 | -14..=-9 => Some(Material::Water),
        -4 => Some(Material::Slime),
        -5 => Some(Material::Lava),
        _ => Some(Material::Passable),
    }
}

/// Returns the characters that a `trigger_hurt` harms when the level starts.
fn victims(game: Game, entity: &Entity<'_>) -> Option<Characters> {
    const STARTS_OFF: u32 = 1;
    const HALF_LIFE_STARTS_OFF: u32 = 2;
    const SPARES_PLAYERS: u32 = 8;
    const SPARES_MONSTERS: u32 = 32;
    let damage = entity.number("dmg").unwrap_or(0.0);
    match game {
        // In the Quakes, no `dmg` means 5. Quake 3 deals at least 1.
        Game::Quake => (damage >= 0.0).then_some(Characters::ALL),
        Game::Quake2 => (damage >= 0.0 && !entity.has_flag(STARTS_OFF)).then_some(Characters::ALL),
        Game::Quake3 => (!entity.has_flag(STARTS_OFF)).then_some(Characters::ALL),
        Game::HalfLife if damage <= 0.0 || entity.has_flag(HALF_LIFE_STARTS_OFF) => None,
        Game::HalfLife => Characters::of(!entity.has_flag(SPARES_PLAYERS), !entity.has_flag(SPARES_MONSTERS)),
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
    game == Game::HalfLife && entity.has_flag(flag) || entity.is_set("zhlt_noclip")
}
