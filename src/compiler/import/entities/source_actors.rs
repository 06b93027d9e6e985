//! Describes what each Source entity does to a traveller and to other entities.

use glam::{DAffine3, DVec3, Vec3};

use super::actors::Action::*;
use super::actors::{self, Actor, Counter, Device, Fault, Inputs, Rules};
use super::entity::{Entity, pose};
use super::movers::{Body, Shapes, moved};
use super::outputs::{self, Proxies};
use super::source;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Bounds;
use crate::compiler::schema::Physics;
use crate::runtime::level::{Characters, EntityKind};

pub(super) const RULES: Rules = Rules {
    physics: Physics { gravity: None, air_control: 30.0 },
    names_ignore_case: true,
    has_wildcards: true,
    picks_at_random: false,
};

/// The classes whose brushes are needed even if they are not solid.
pub(crate) const VOLUMES: &[&str] = &[
    "trigger_teleport",
    "trigger_push",
    "trigger_multiple",
    "trigger_once",
    "trigger_changelevel",
    "func_button",
    "*_rot_button",
];

const SWITCHED: Inputs = &[("enable", Enable), ("disable", Disable), ("toggle", ToggleEnabled)];

/// `volume` holds the entity's brushes, if its class is one of [`VOLUMES`].
pub(super) fn describe(
    entity: &Entity<'_>,
    volume: Shapes,
    proxies: &Proxies,
    actor: &mut Actor,
) -> Result<(), Diagnostic> {
    actor.volume = volume;
    let class = entity.class.as_str();
    // The outputs that are sent when the entity does what it is for.
    let fired: &[&str] = match class {
        _ if class.starts_with("trigger_") => describe_trigger(entity, actor)?,
        _ if class.starts_with("filter_") => {
            actor.passes = filter_users(entity);
            &[]
        }
        _ if actors::is_item(entity) => {
            const STARTS_CONSTRAINED: u32 = 1;
            actor.falls = !entity.has_flag(STARTS_CONSTRAINED);
            actor.pose.translation.z += 4.0;
            (actor.device, actor.usage) = (Some(Device::Item), Some((EntityKind::Trigger, Fire)));
            &["onplayertouch", "onplayerpickup"]
        }
        "func_useableladder" => {
            describe_ladder(entity, actor)?;
            &[]
        }
        "point_teleport"
            if entity.text("target").is_some_and(|it| ["!player", "!activator"].contains(&it.as_str())) =>
        {
            (actor.device, actor.is_remote, actor.inputs) = (Some(Device::Destination), true, &[("teleport", Apply)]);
            &[]
        }
        "point_template" => {
            let templates = (1..=16).filter_map(|number| entity.name(&format!("template{number:02}")));
            const KEEPS_ORIGINALS: u32 = 1;
            actor.removes = templates.filter(|_| !entity.has_flag(KEEPS_ORIGINALS)).collect();
            &[]
        }
        "logic_relay" => {
            (actor.starts_disabled, actor.is_once) = (entity.is_set("startdisabled"), entity.has_flag(1));
            actor.inputs = &[("trigger", Fire), ("enable", Enable), ("disable", Disable), ("toggle", ToggleEnabled)];
            &["ontrigger"]
        }
        "logic_auto" => {
            actor.is_automatic = entity.text("globalstate").is_none();
            &["onmapspawn", "onnewgame"]
        }
        "math_counter" => {
            let [start, min, max] = ["startvalue", "min", "max"].map(|key| entity.number(key).unwrap_or(0.0));
            (actor.counter, actor.starts_disabled) = (Counter { start, min, max }, entity.is_set("startdisabled"));
            actor.inputs =
                &[("add", Add), ("subtract", Subtract), ("setvalue", Set), ("enable", Enable), ("disable", Disable)];
            &["onhitmax"]
        }
        "func_button" | "func_rot_button" | "momentary_rot_button" => describe_button(entity, actor),
        "info_node_link" | "info_node_link_controller" | "info_radial_link_controller" => {
            let is_open = entity.is_set("initialstate");
            let body = |gate| Body { gate, is_open, is_door: false, bounds: None, travel: None };
            (actor.body, actor.inputs) = (entity.name("targetname").map(body), &[("turnon", Open), ("turnoff", Shut)]);
            &[]
        }
        _ => describe_mover(entity, actor),
    };
    actor.outputs = outputs::of(entity, fired, proxies);
    Ok(())
}

fn describe_trigger(entity: &Entity<'_>, actor: &mut Actor) -> Result<&'static [&'static str], Diagnostic> {
    const ONE_KICK: u32 = 128;
    const NO_TOUCH: u32 = 2;
    (actor.users, actor.filter) = (source::trigger_users(entity), entity.name("filtername"));
    (actor.starts_disabled, actor.inputs) = (entity.is_set("startdisabled"), SWITCHED);
    match entity.class.as_str() {
        "trigger_teleport" => {
            let (target, landmark) = (entity.name("target"), entity.name("landmark"));
            actor.device = Some(Device::Teleporter { target, landmark, feet: 0.0, speed: 0.0 });
        }
        "trigger_push" => {
            let direction = entity.scope.placement * pose(DVec3::ZERO, entity.vector("pushdir", DVec3::ZERO)?);
            actor.is_once = entity.has_flag(ONE_KICK);
            actor.device = Device::push(direction.x_axis * entity.nonzero("speed").unwrap_or(100.0), actor.is_once);
        }
        "trigger_changelevel" => {
            (actor.device, actor.is_remote) = (Some(Device::Exit), entity.has_flag(NO_TOUCH));
            actor.users = Some(Characters::PLAYERS);
            actor.inputs =
                &[("changelevel", Apply), ("enable", Enable), ("disable", Disable), ("toggle", ToggleEnabled)];
        }
        "trigger_multiple" | "trigger_once" if !actor.volume.is_empty() => {
            actor.is_once = entity.class == "trigger_once" || entity.number("wait").is_some_and(|wait| wait < 0.0);
            actor.usage = Some((EntityKind::Trigger, Fire));
        }
        _ => {}
    }
    Ok(&["ontrigger", "onstarttouch", "onstarttouchall"])
}

/// A filter that names one NPC or one class of NPC lets no player through.
fn filter_users(filter: &Entity<'_>) -> Option<Characters> {
    let is_selective = filter.class_matches(&["filter_activator_class", "filter_activator_name"]);
    source::filter_victims(filter).or(Characters::of(false, is_selective && !filter.is_set("negated")))
}

/// The player's feet move along the line between two points.
fn describe_ladder(entity: &Entity<'_>, actor: &mut Actor) -> Result<(), Diagnostic> {
    const IS_FAKE: u32 = 1;
    if entity.has_flag(IS_FAKE) {
        return Ok(());
    }
    let ends = [entity.vector("point0", DVec3::ZERO)?, entity.vector("point1", DVec3::ZERO)?];
    let mut ends = ends.map(|end| entity.scope.placement.transform_point3(end));
    ends.sort_by(|a, b| a.z.total_cmp(&b.z));
    let [foot, top] = ends;
    let fault =
        Fault::new("its ends are not one above the other", "move `point0` and `point1` to the foot and the top");
    actor.device = Some(Device::Broken(fault));
    if top.z - foot.z >= 1.0 && Bounds::of(ends.map(DVec3::as_vec3)).is_in_range() {
        // The entity does not say which way it faces, so its volume is a pole.
        let pole = Bounds { min: Vec3::new(-2.0, -2.0, 0.0), max: Vec3::new(2.0, 2.0, 1.0) };
        let along = DAffine3::from_cols(DVec3::X, DVec3::Y, top - foot, foot);
        (actor.device, actor.volume) =
            (Some(Device::Ladder), moved(actors::cuboid(pole, &entity.site_of("classname")), along));
    }
    (actor.starts_disabled, actor.inputs) = (entity.is_set("startdisabled"), SWITCHED);
    Ok(())
}

fn describe_button(entity: &Entity<'_>, actor: &mut Actor) -> &'static [&'static str] {
    const BY_TOUCH_OR_USE: u32 = 256 | 1024;
    const BY_DAMAGE: u32 = 512;
    const STARTS_LOCKED: u32 = 2048;
    actor.starts_disabled = entity.has_flag(STARTS_LOCKED);
    actor.inputs = &[("press", Fire), ("pressin", Fire), ("use", Fire), ("unlock", Enable), ("lock", Disable)];
    if actor.volume.is_empty() {
        &["onpressed", "onin"]
    } else if entity.has_flag(BY_TOUCH_OR_USE) || entity.class == "momentary_rot_button" {
        actor.usage = Some((EntityKind::Button, Fire));
        &["onpressed", "onin", "onfullyclosed"]
    } else if entity.has_flag(BY_DAMAGE) {
        actor.usage = Some((EntityKind::Target, Fire));
        &["onpressed", "onin", "ondamaged"]
    } else {
        actor.usage = Some((EntityKind::Target, Fire));
        &["ondamaged"]
    }
}

fn describe_mover(entity: &Entity<'_>, actor: &mut Actor) -> &'static [&'static str] {
    const ONLY_WHEN_FIRED: u32 = 1;
    const UNBREAKABLE_GLASS: i64 = 7;
    const ALWAYS_SOLID: i64 = 2;
    match entity.class.as_str() {
        _ if entity.class_matches(&["func_door", "func_door_rotating", "prop_door_rotating*"]) => {
            (actor.starts_disabled, actor.opens_by_hand) =
                (source::starts_locked(entity), source::opens_by_hand(entity));
            actor.usage = (actor.opens_by_hand && actor.body.is_some()).then_some((EntityKind::Button, Open));
            actor.inputs = &[
                ("open", Open),
                ("openawayfrom", Open),
                ("close", Shut),
                ("toggle", Toggle),
                ("unlock", Enable),
                ("lock", Disable),
            ];
            return &["onopen", "onfullyopen"];
        }
        "func_movelinear" if entity.nonzero("startposition").is_none() => {
            actor.inputs = &[("open", Open), ("close", Shut)]
        }
        "func_brush" | "func_monitor" | "func_reflective_glass" if entity.integer("solidity") != Some(ALWAYS_SOLID) => {
            actor.inputs = &[("disable", Open), ("enable", Shut), ("toggle", Toggle)];
        }
        "func_wall_toggle" => actor.inputs = &[("toggle", Toggle)],
        "func_plat" | "func_platrot" => {
            actor.inputs = &[("godown", Open), ("toggle", Toggle), ("goup", Shut), ("use", Open)];
            actor.make_lift();
        }
        "func_breakable" | "func_breakable_surf" if entity.integer("material") != Some(UNBREAKABLE_GLASS) => {
            // With no health, only glass takes damage.
            let takes_damage = entity.is_set("health") || !entity.is_set("material") || entity.is_set("propdata");
            let is_protected = entity.text("damagefilter").is_some() || entity.is_set("minhealthdmg");
            let is_shot = takes_damage && !is_protected && !entity.has_flag(ONLY_WHEN_FIRED) && actor.body.is_some();
            (actor.usage, actor.inputs) =
                (is_shot.then_some((EntityKind::Target, Break)), &[("break", Break), ("shatter", Break)]);
        }
        _ if source::is_movable_prop(entity) => {
            actor.inputs = &[("break", Break), ("disablecollision", Open), ("enablecollision", Shut)];
            return &["onbreak"];
        }
        _ => {}
    }
    &["onbreak", "onfullyopen"]
}
