//! Gives each Source entity class its role, and finds where its solids are when the level starts.

use glam::{DAffine3, DVec3};

use super::entity::{Entity, pose};
use super::movers::{self, GateState, Mover, Role, Shapes};
use crate::base::diagnostic::Diagnostic;
use crate::runtime::level::Characters;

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
    "game_zone_player",
    "info_changelevel",
];

/// Whether a class's brushes count even when they have the trigger texture.
pub(crate) fn ignores_trigger_texture(class: &str) -> bool {
    ["func_brush", "func_wall", "func_door", "func_button", "func_movelinear", "func_breakable"]
        .iter()
        .chain(STATIC)
        .chain(&["trigger_hurt"])
        .any(|known| class.starts_with(known.trim_end_matches('*')))
}

const PHYSICS_PROPS: &[&str] = &["prop_physics*", "physics_prop", "item_item_crate"];
const DYNAMIC_PROPS: &[&str] = &["prop_dynamic*", "dynamic_prop"];
/// Solid models that no character pushes aside, whatever their flags.
const FIXED_PROPS: &[&str] = &["prop_thumper", "prop_vehicle*", "item_ammo_crate"];

pub(super) fn is_prop_door(entity: &Entity<'_>) -> bool {
    entity.class.starts_with("prop_door_rotating")
}

pub(super) fn is_movable_prop(entity: &Entity<'_>) -> bool {
    is_prop_door(entity)
        || [PHYSICS_PROPS, DYNAMIC_PROPS, FIXED_PROPS].iter().any(|classes| entity.class_matches(classes))
}

/// Returns a prop's model. For some classes the game chooses it.
pub(super) fn model(prop: &Entity<'_>) -> Option<String> {
    const AMMO_CRATES: [&str; 10] =
        ["pistol", "smg1", "ar2", "rockets", "buckshot", "grenade", "smg1", "smg1", "ar2", "smg2"];
    // A mod may add kinds. An unknown kind uses its `model` key, or else the first kind's model.
    let stock = |prefix: &str, key, names: &[&str]| {
        let path = |name: &&str| format!("models/items/{prefix}{name}.mdl");
        let known = usize::try_from(prop.integer(key).unwrap_or(0)).ok().and_then(|index| names.get(index));
        known.map(path).or_else(|| prop.text("model")).or_else(|| Some(path(&names[0])))
    };
    match prop.class.as_str() {
        "item_ammo_crate" => stock("ammocrate_", "ammotype", &AMMO_CRATES),
        "item_item_crate" => stock("item_", "crateappearance", &["item_crate", "beacon_crate"]),
        "prop_thumper" => prop.text("model").or_else(|| Some("models/props_combine/combinethumper002.mdl".to_owned())),
        _ => prop.text("model"),
    }
}

/// Brush entities that the map compiler or the game leaves as they are drawn, whatever their `angles`.
const NEVER_TURNED: &[&str] =
    &["func_breakable", "func_conveyor", "func_detail", "func_ladder", "func_plat*", "func_wall*"];

pub(super) fn role(entity: &Entity<'_>) -> Role {
    const DEBRIS: u32 = 4;
    const MOTION_DISABLED: u32 = 8;
    const STARTS_WITHOUT_COLLISION: u32 = 256;
    let class = entity.class.as_str();
    let locked = |open| Role::Movable(GateState::locked(open));
    let passable_flag = match class {
        "func_door" | "func_door_rotating" | "func_movelinear" | "func_train" | "func_tracktrain"
        | "func_tanktrain" => 8,
        "func_rotating" => 64,
        "func_conveyor" => 2,
        "func_rot_button" | "momentary_rot_button" => 1,
        _ => 0,
    };
    match class {
        "trigger_hurt" => victims(entity).map_or(Role::Nothing, Role::HurtTrigger),
        _ if class.starts_with("func_water") => Role::Liquid,
        _ if entity.class_matches(NEVER_SOLID) || entity.has_flag(passable_flag) || entity.is_set("notsolid") => {
            Role::Nothing
        }
        // For this class, a nonzero `solid` means not solid.
        "func_lod" if entity.is_set("solid") => Role::Nothing,
        _ if entity.class_matches(STATIC) => Role::Level,
        "func_door" | "func_door_rotating" => Role::Door,
        _ if is_prop_door(entity) => Role::Door,
        "func_plat" | "func_platrot" => Role::Lift,
        "func_train" | "func_tracktrain" | "func_tanktrain" => Role::Train,
        "func_brush" | "func_monitor" | "func_reflective_glass" => match entity.integer("solidity") {
            Some(1) => Role::Nothing,
            solidity => {
                let allow = Vec::from_iter(entity.text("excludednpc"));
                let invert = !allow.is_empty() && entity.is_set("invert_exclusion");
                let open = solidity != Some(2) && entity.is_set("startdisabled");
                Role::Movable(GateState { allow, invert, ..GateState::locked(open) })
            }
        },
        _ if entity.class_matches(PHYSICS_PROPS) && entity.has_flag(DEBRIS) => Role::Nothing,
        // Characters push a loose prop aside.
        _ if entity.class_matches(PHYSICS_PROPS) && !entity.has_flag(MOTION_DISABLED) => {
            Role::Movable(GateState::default())
        }
        _ if entity.class_matches(DYNAMIC_PROPS) => locked(entity.has_flag(STARTS_WITHOUT_COLLISION)),
        "func_wall_toggle" => locked(entity.has_flag(1)),
        _ => locked(false),
    }
}

/// Returns the characters that a `trigger_hurt` harms when the level starts, ignoring its filter.
fn victims(entity: &Entity<'_>) -> Option<Characters> {
    let is_on = entity.number("damage").is_some_and(|damage| damage > 0.0) && !entity.is_set("startdisabled");
    trigger_users(entity).filter(|_| is_on)
}

/// Returns the characters that set off a trigger, ignoring its filter.
pub(super) fn trigger_users(entity: &Entity<'_>) -> Option<Characters> {
    const PLAYERS: u32 = 1;
    const NPCS: u32 = 2;
    const EVERYTHING: u32 = 64;
    const ONLY_PLAYERS_IN_VEHICLES: u32 = 32;
    const ONLY_NPCS_IN_VEHICLES: u32 = 2048;
    Characters::of(
        entity.has_flag(PLAYERS | EVERYTHING) && !entity.has_flag(ONLY_PLAYERS_IN_VEHICLES),
        entity.has_flag(NPCS | EVERYTHING) && !entity.has_flag(ONLY_NPCS_IN_VEHICLES),
    )
}

/// Returns the characters that a filter entity may let through, or `None` if its keys exclude nobody.
pub(super) fn filter_victims(filter: &Entity<'_>) -> Option<Characters> {
    let (is_player, is_object) = match filter.class.as_str() {
        "filter_activator_class" => {
            let class = filter.text("filterclass")?.to_ascii_lowercase();
            (class == "player", class.starts_with("prop_") || class.starts_with("func_"))
        }
        "filter_activator_name" => (filter.text("filtername")? == "!player", false),
        _ => return None,
    };
    match (is_player, filter.is_set("negated")) {
        (true, is_negated) => Some(Characters { player: !is_negated, monsters: is_negated }),
        (false, false) if is_object => Some(Characters { player: false, monsters: false }),
        _ => None,
    }
}

/// Whether a train faces along its path, rather than by its own `angles`.
pub(super) fn steers(train: &Entity<'_>) -> bool {
    const FIXED_ORIENTATION: u32 = 16;
    train.class != "func_train" && !train.has_flag(FIXED_ORIENTATION)
}

/// Returns the rotation that a brush entity's `angles` apply to its brushes.
pub(super) fn rotation(entity: &Entity<'_>) -> Result<DAffine3, Diagnostic> {
    let is_steered = matches!(role(entity), Role::Train) && steers(entity) && entity.text("target").is_some();
    let angles = if entity.class_matches(NEVER_TURNED) || is_steered {
        DVec3::ZERO
    } else {
        entity.vector("angles", DVec3::ZERO)?
    };
    if angles == DVec3::ZERO { Ok(DAffine3::IDENTITY) } else { rotation_between(entity, DVec3::ZERO, angles) }
}

/// Returns the rotation about the entity's origin from one set of angles to another.
fn rotation_between(entity: &Entity<'_>, from: DVec3, to: DVec3) -> Result<DAffine3, Diagnostic> {
    let origin = entity.vector("origin", DVec3::ZERO)?;
    let [from, to] = [from, to].map(|angles| entity.scope.placement * pose(origin, angles));
    Ok(to * from.inverse())
}

pub(super) fn starts_locked(door: &Entity<'_>) -> bool {
    door.has_flag(2048)
}

/// Whether a player can open a door that is not locked.
pub(super) fn opens_by_hand(door: &Entity<'_>) -> bool {
    const OPENS_BY_USE_OR_TOUCH: u32 = 256 | 1024;
    const IGNORES_USE: u32 = 32768;
    if is_prop_door(door) { !door.has_flag(IGNORES_USE) } else { door.has_flag(OPENS_BY_USE_OR_TOUCH) }
}

/// `shapes` are the door's when it is shut.
pub(super) fn door(entity: &Entity<'_>, shapes: Shapes) -> Result<Mover, Diagnostic> {
    const STARTS_OPEN: u32 = 1;
    let (name, angles, position) =
        (entity.name_or_id(), entity.vector("angles", DVec3::ZERO)?, entity.integer("spawnpos"));
    let is_locked = starts_locked(entity);
    let mut start = GateState::locked(entity.has_flag(STARTS_OPEN) || matches!(position, Some(1 | 2)));
    start.locked_for_player = is_locked || !opens_by_hand(entity);
    let travel = if is_prop_door(entity) {
        if position == Some(3) && !start.open {
            // It is ajar, and an NPC opens only a door that is closed.
            let ajar = rotation_between(entity, angles, entity.vector("ajarangles", DVec3::ZERO)?)?;
            return Ok(Mover::new(name, start, movers::moved(shapes, ajar)));
        }
        start.locked = is_locked;
        let degrees = entity.nonzero("distance").map_or(90.0, f64::abs);
        let is_backward = position == Some(2) && !entity.has_flag(STARTS_OPEN);
        rotation_between(entity, angles, angles + DVec3::Y * if is_backward { degrees } else { -degrees })?
    } else {
        // No NPC opens a brush door, so it stays locked for them.
        if entity.class == "func_door" {
            let direction = entity.scope.placement * pose(DVec3::ZERO, entity.vector("movedir", DVec3::ZERO)?);
            movers::slide(&shapes, direction.x_axis, entity.number("lip").unwrap_or(0.0) + 2.0)
        } else {
            const ONE_WAY: u32 = 16;
            let swing = movers::swing(entity, entity.number("distance").unwrap_or(0.0));
            let travel = rotation_between(entity, angles, angles + swing)?;
            // These doors always swing to the same side. Others swing away from whoever opens them.
            if swing != DVec3::ZERO && (swing.y == 0.0 || entity.has_flag(ONE_WAY) || !opens_by_hand(entity)) {
                return Ok(Mover { name, start, deck: movers::moved(shapes.clone(), travel), shapes });
            }
            travel
        }
    };
    Ok(Mover::door(name, start, shapes, travel))
}
