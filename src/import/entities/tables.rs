//! Facts about Source: its hulls, materials, entity classes and hint types.

use super::entity::Entity;
use crate::geometry::{Hull, Move};
use crate::schema::Material::{self, Clip, Passable, Solid, Water};
use crate::schema::{GateSpec, HullSpec};

/// Name, width and height, in the engine's order, which is also that of the hull bits in spawn flags.
pub(crate) const HULLS: [(&str, f32, f32); 10] = [
    ("human", 26.0, 72.0),
    ("small_centered", 40.0, 40.0),
    ("wide_human", 30.0, 72.0),
    ("tiny", 24.0, 24.0),
    ("wide_short", 70.0, 32.0),
    ("medium", 32.0, 64.0),
    ("tiny_centered", 16.0, 8.0),
    ("large", 80.0, 100.0),
    ("large_centered", 76.0, 76.0),
    ("medium_tall", 36.0, 100.0),
];

const MOVES: [Move; 4] = [Move::Walk, Move::Jump, Move::Climb, Move::Fly];

pub(crate) fn hulls() -> impl Iterator<Item = HullSpec> {
    HULLS.into_iter().map(|(name, width, height)| HullSpec {
        name: name.to_owned(),
        width,
        height,
        moves: Some(MOVES.to_vec()),
        centred: name.ends_with("_centered"),
        ..HullSpec::default()
    })
}

/// The same, as a graph in inches holds them.
pub(crate) fn stock_hulls() -> Vec<Hull> {
    let built = |spec: HullSpec| Hull {
        moves: MOVES.into(),
        centred: spec.centred,
        ..Hull::walker(&spec.name, spec.width, spec.height, 1.0)
    };
    hulls().map(built).collect()
}

pub(crate) const TRIGGER_TEXTURE: &str = "tools/toolstrigger";

/// A brush is what its first side is, except that water or something see-through on any side spreads to it.
pub(crate) fn brush_material(sides: &[Material]) -> Material {
    match sides[0] {
        _ if sides.contains(&Water) => Water,
        Solid if sides.contains(&Clip) => Clip,
        first => first,
    }
}

/// A `.vmf` names its materials and does not hold their flags, so these go by the stock names. First match wins.
pub(crate) const MATERIALS: &[(&str, Material)] = &[
    ("tools/toolsclip", Clip),
    ("tools/toolsclip_*", Clip),
    ("tools/toolsnpcclip", Clip),
    ("tools/toolsinvisible*", Clip),
    ("tools/ladderinvisible", Clip),
    ("tools/toolsblockbullets*", Clip),
    ("tools/toolsplayerclip*", Passable),
    ("tools/toolscontrolclip", Passable),
    ("tools/toolsgrenadeclip", Passable),
    ("tools/toolsblock_los", Passable),
    ("tools/toolsblocklight", Passable),
    ("tools/toolshint", Passable),
    ("tools/toolsskip", Passable),
    ("tools/toolsorigin", Passable),
    ("tools/toolsareaportal", Passable),
    ("tools/toolsoccluder", Passable),
    ("tools/toolsfog", Passable),
    ("glass/*", Clip),
    ("metal/metalfence*", Clip),
    ("metal/metalgrate*", Clip),
    ("*waterfall*", Solid),
    ("dev/dev_water*", Water),
    ("dev/dev_slime*", Water),
    ("nature/water*", Water),
    ("nature/sewer_water*", Water),
    ("nature/toxicslime*", Water),
    ("water/*", Water),
    ("liquids/*", Water),
];

/// Brush entities that the engine treats as part of the level when it links nodes.
const STATIC: &[&str] = &["func_detail", "func_ladder", "func_lod", "func_physbox*"];

const NEVER_SOLID: &[&str] = &[
    "*trigger*",
    "*_volume",
    "env_*",
    "func_areaportal*",
    "func_bomb_target",
    "func_buyzone",
    "func_capturezone",
    "func_clip_vphysics",
    "func_combine_ball_spawner",
    "func_detail_*",
    "func_dust*",
    "func_hostage_rescue",
    "func_illusionary",
    "func_instance_io_proxy",
    "func_nav_*",
    "func_nobuild",
    "func_occluder",
    "func_portal_*",
    "func_precipitation*",
    "func_regenerate",
    "func_respawnroom*",
    "func_smokevolume",
    "func_traincontrols",
    "func_vehicleclip",
    "func_viscluster",
    "func_water*",
    "game_zone_player",
    "info_changelevel",
];

/// Classes whose brushes collide even when they wear the trigger texture.
pub(crate) fn is_always_solid(class: &str) -> bool {
    ["func_brush", "func_wall", "func_door", "func_button", "func_movelinear", "func_breakable"]
        .iter()
        .chain(STATIC)
        .any(|known| class.starts_with(known.trim_end_matches('*')))
}

pub(crate) fn is_movable_prop(class: &str) -> bool {
    class.starts_with("prop_physics") || class.starts_with("prop_dynamic")
}

/// What an entity's brushes or its model are to a graph.
pub(crate) enum Role {
    Level,
    Nothing,
    Movable(GateSpec),
}

pub(crate) fn role(entity: &Entity<'_>) -> Role {
    let class = entity.class.as_str();
    let gate = |open, locked| Role::Movable(GateSpec { open: Some(open), locked: Some(locked), ..GateSpec::default() });
    let passable_flag = match class {
        "func_door" | "func_door_rotating" | "func_movelinear" | "func_train" | "func_tracktrain"
        | "func_tanktrain" => 8,
        "func_rotating" => 64,
        "func_conveyor" => 2,
        "func_rot_button" | "momentary_rot_button" => 1,
        _ => 0,
    };
    match class {
        _ if entity.is_among(NEVER_SOLID) || entity.flag(passable_flag) || entity.is_set("notsolid") => Role::Nothing,
        _ if entity.is_among(STATIC) => Role::Level,
        "func_door" | "func_door_rotating" | "prop_door_rotating" => {
            const STARTS_OPEN: u32 = 1;
            const NPCS_CANNOT_OPEN: u32 = 512;
            const STARTS_LOCKED: u32 = 2048;
            let locks = if class == "prop_door_rotating" { STARTS_LOCKED } else { STARTS_LOCKED | NPCS_CANNOT_OPEN };
            gate(entity.flag(STARTS_OPEN) || entity.is_set("spawnpos"), entity.flag(locks))
        }
        "func_brush" | "func_monitor" | "func_reflective_glass" => match entity.integer("solidity") {
            Some(1) => Role::Nothing,
            Some(2) => gate(false, true),
            _ => gate(entity.is_set("startdisabled"), true),
        },
        _ if class.starts_with("prop_physics") => {
            const DEBRIS: u32 = 4;
            const MOTION_DISABLED: u32 = 8;
            // Characters push a loose prop aside.
            if entity.flag(DEBRIS) { Role::Nothing } else { gate(false, entity.flag(MOTION_DISABLED)) }
        }
        _ if class.starts_with("prop_dynamic") => {
            const STARTS_WITHOUT_COLLISION: u32 = 256;
            gate(entity.flag(STARTS_WITHOUT_COLLISION), true)
        }
        "func_wall_toggle" => gate(entity.flag(1), true),
        _ => gate(false, true),
    }
}

/// A hint's `kind`. A type that is not listed keeps its number.
pub(crate) fn hint_kind(hint_type: i64) -> String {
    let kind = match hint_type {
        0 => "",
        2 => "window",
        12 => "work_position",
        13 => "interesting",
        14 => "interesting_no_aim",
        15 => "inhibit_mines",
        16 => "interesting_stealth",
        100 => "cover_medium",
        101 => "cover_low",
        102 => "spawn",
        103 => "pinch",
        104 => "guard",
        105 => "enemy_disadvantaged",
        106 => "health_kit",
        400 => "antlion_burrow",
        401 => "antlion_flee",
        450 => "headcrab_burrow",
        451 => "headcrab_pod_exit",
        700 => "crow_fly_to",
        701 => "crow_perch",
        900 => "follow_wait",
        901 => "jump_override",
        902 => "squad_transition",
        903 => "npc_exit",
        904 => "strider",
        950 => "ally_move_away",
        951 => "ally_fear",
        other => return other.to_string(),
    };
    kind.to_owned()
}
