//! Describes what each Quake-family entity does to a traveller and to other entities.

use std::collections::HashSet;

use glam::DVec3;

use super::doors;
use super::game::Game::{self, HalfLife, Quake, Quake2, Quake3};
use super::parse::RawEntity;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Bounds;
use crate::compiler::import::entities::actors::Action::{self, *};
use crate::compiler::import::entities::actors::{self, Actor, Counter, Device, Fault, Output, Rules, cuboid};
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::keyvalues::numbers;
use crate::compiler::import::entities::movers::{self, Shapes};
use crate::compiler::schema::Physics;
use crate::runtime::level::{Characters, EntityKind};

/// The classes whose brushes are needed even if they are not solid.
pub(super) const VOLUMES: &[&str] = &[
    "trigger_teleport",
    "trigger_push",
    "trigger_monsterjump",
    "trigger_multiple",
    "trigger_once",
    "trigger_secret",
    "trigger_changelevel",
    "func_ladder",
    "func_button",
    "*_rot_button",
];

/// The facts about a whole map that decide what its entities do.
pub(super) struct Setting {
    game: Game,
    is_standalone: bool,
    /// The spawn flag that removes an entity from the mode that the map is for.
    absent: u32,
    /// In lower case, the names of the items that are only given, and never lie in the level.
    gifts: HashSet<String>,
    pub rules: Rules,
}

const NOT_IN_SOME_MODE: u32 = 0xf00;

impl Setting {
    pub fn new(game: Game, is_standalone: bool, entities: &[RawEntity<'_>]) -> Setting {
        const NOT_ON_NORMAL_SKILL: u32 = 512;
        const NOT_IN_DEATHMATCH: u32 = 2048;
        let of_class = |prefix: &'static str| {
            entities.iter().filter(move |it| it.keys.get("classname").is_some_and(|class| class.starts_with(prefix)))
        };
        let is_arena = of_class("info_player_deathmatch").next().is_some() && of_class("monster_").next().is_none();
        let absent = match game {
            Quake | Quake2 if is_arena => NOT_IN_DEATHMATCH,
            Quake | Quake2 => NOT_ON_NORMAL_SKILL,
            Quake3 | HalfLife => 0,
        };
        let gifts =
            of_class("target_give").filter_map(|it| it.keys.get("target")).map(str::to_ascii_lowercase).collect();
        let gravity = entities.first().and_then(|world| numbers(world.keys.get("gravity")?)?.first().copied());
        let air_control = match game {
            Quake3 => 320.0,
            Quake2 => 300.0,
            Quake | HalfLife => 30.0,
        };
        let gravity = gravity.filter(|gravity| (1.0..=1.0e6).contains(gravity)).map(|gravity| gravity as f32);
        let rules = Rules {
            physics: Physics { gravity, air_control },
            names_ignore_case: matches!(game, Quake2 | Quake3),
            has_wildcards: false,
            picks_at_random: game == Quake3,
        };
        Setting { game, is_standalone, absent, gifts, rules }
    }

    /// `volume` holds the entity's brushes, if its class is one of [`VOLUMES`].
    pub fn describe(&self, entity: &Entity<'_>, volume: Shapes, actor: &mut Actor) -> Result<(), Diagnostic> {
        // Quake and Quake 2 test only a trigger's bounds.
        let is_box = matches!(self.game, Quake | Quake2) && !self.is_standalone && !volume.is_empty();
        actor.volume = if is_box { cuboid(movers::bounds(&volume), &entity.site_of("classname")) } else { volume };
        actor.master = entity.text("master").filter(|_| self.game == HalfLife);
        actor.outputs = self.outputs(entity);
        self.describe_item(entity, actor);
        self.describe_carrier(entity, actor)?;
        self.describe_logic(entity, actor);
        self.describe_mover(entity, actor);
        actor.is_optional = self.absent != 0 && entity.has_flag(NOT_IN_SOME_MODE);
        if entity.has_flag(self.absent) {
            (actor.starts_disabled, actor.usage, actor.inputs) = (true, None, &[]);
            actor.device.take_if(|device| matches!(device, Device::Exit));
        }
        Ok(())
    }

    fn outputs(&self, entity: &Entity<'_>) -> Vec<Output> {
        let class = entity.class.as_str();
        if class == "multi_manager" {
            return managed_outputs(entity);
        }
        let delay = entity.number("delay").or_else(|| entity.number("wait").filter(|_| class == "target_delay"));
        let input = match entity.integer("triggerstate") {
            _ if self.game != HalfLife || !matches!(class, "trigger_relay" | "trigger_auto") => "use",
            None | Some(0) => "off",
            Some(2) => "use",
            Some(_) => "on",
        };
        // For these classes the target is a place.
        let is_aimed =
            entity.class_matches(&["*_teleport*", "*_push", "path_*", "func_*train", "light*", "target_give"])
                || self.game == HalfLife && class.starts_with("monster_");
        let output = |key, input| Some(Output::new(entity.text(key)?, input, delay.unwrap_or(0.0)));
        [output("killtarget", "kill"), output("target", input).filter(|_| !is_aimed)].into_iter().flatten().collect()
    }

    fn describe_item(&self, entity: &Entity<'_>, actor: &mut Actor) {
        const APPEARS_WHEN_FIRED: u32 = 1;
        const CANNOT_BE_TOUCHED: u32 = 2;
        let class = entity.class.as_str();
        let device = match (self.game, class) {
            (Quake, "item_key1") => Device::Key("silver_key".to_owned()),
            (Quake, "item_key2") => Device::Key("gold_key".to_owned()),
            (Quake2, _) if class.starts_with("key_") => Device::Key(class.to_owned()),
            _ if actors::is_item(entity) => Device::Item,
            _ => return,
        };
        let is_gift = entity.text("targetname").is_some_and(|name| self.gifts.contains(&name.to_ascii_lowercase()));
        let is_in_no_mode = entity.is_set("notfree") && entity.is_set("notteam");
        if is_gift || is_in_no_mode || self.game == Quake2 && entity.has_flag(CANNOT_BE_TOUCHED) {
            return;
        }
        if self.game == Quake2 && entity.has_flag(APPEARS_WHEN_FIRED) {
            (actor.starts_disabled, actor.inputs) = (true, &[("use", Enable)]);
        }
        if self.game == Quake2 && class.starts_with("key_") {
            actor.outputs.push(Output::new(class.to_owned(), "key", 0.0));
        }
        // Quake's boxes of health and ammunition have their origin at a corner. Its weapons and Half-Life's items
        // have it underneath.
        actor.pose.translation += match self.game {
            _ if self.is_standalone => DVec3::ZERO,
            Quake
                if entity.class_matches(&[
                    "item_health",
                    "item_shells",
                    "item_spikes",
                    "item_rockets",
                    "item_cells",
                ]) =>
            {
                DVec3::splat(16.0)
            }
            Quake if entity.class_matches(&["weapon_*", "item_armor*"]) => DVec3::Z * 16.0,
            HalfLife => DVec3::Z * 8.0,
            _ => DVec3::ZERO,
        };
        (actor.device, actor.usage) = (Some(device), Some((EntityKind::Trigger, Fire)));
    }

    fn describe_carrier(&self, entity: &Entity<'_>, actor: &mut Actor) -> Result<(), Diagnostic> {
        let (game, is_named) = (self.game, entity.text("targetname").is_some());
        let (feet, speed) = match game {
            _ if self.is_standalone => (0.0, 0.0),
            Quake => (-24.0, 300.0),
            Quake2 => (10.0 - 24.0, 0.0),
            Quake3 => (1.0 - 24.0, 400.0),
            HalfLife => (1.0, 0.0),
        };
        let teleporter = || Some(Device::Teleporter { target: entity.text("target"), landmark: None, feet, speed });
        let aimed = || Some(Device::AimedPad { target: entity.text("target") });
        let velocity = |default| doors::direction(entity).map(|it| it * entity.nonzero("speed").unwrap_or(default));
        match (game, entity.class.as_str()) {
            (Quake, "info_teleport_destination") if !self.is_standalone => actor.pose.translation.z += 27.0,
            (_, "trigger_teleport") => {
                actor.device = teleporter();
                actor.users = match game {
                    _ if self.is_standalone => Some(Characters::ALL),
                    Quake => Characters::of(true, !entity.has_flag(1)),
                    Quake2 => Some(Characters::PLAYERS),
                    // The flag keeps it for spectators.
                    Quake3 => Characters::of(!entity.has_flag(1), false),
                    HalfLife => Characters::of(!entity.has_flag(2), entity.has_flag(1)),
                };
                const STARTS_ON: u32 = 8;
                match game {
                    _ if self.is_standalone => (actor.starts_disabled, actor.inputs) = (is_named, &[("use", Enable)]),
                    // It works for only a moment after each firing, so nothing leaves it on.
                    Quake => actor.starts_disabled = is_named,
                    // The class comes from the second mission pack.
                    Quake2 => {
                        actor.starts_disabled = is_named && !entity.has_flag(STARTS_ON);
                        actor.inputs = &[("use", ToggleEnabled)];
                    }
                    Quake3 | HalfLife => {}
                }
            }
            (Quake2, "misc_teleporter") => {
                let corners = [DVec3::new(-8.0, -8.0, 8.0), DVec3::new(8.0, 8.0, 24.0)];
                let bounds = Bounds::of(corners.map(|corner| (actor.origin() + corner).as_vec3()));
                (actor.device, actor.volume) = (teleporter(), cuboid(bounds, &entity.site_of("classname")));
            }
            (Quake3, "target_teleporter") => make_remote(actor, teleporter()),
            (Quake3, "target_push") if entity.text("target").is_some() => make_remote(actor, aimed()),
            (Quake3, "target_push") => make_remote(actor, Some(Device::Pad(velocity(1000.0)?))),
            (Quake3, "trigger_push") => actor.device = aimed(),
            (_, "trigger_push") if self.is_standalone => (actor.device, actor.users) = (aimed(), Some(Characters::ALL)),
            (Quake | Quake2, "trigger_push") => {
                let has_direction = doors::angles(entity)? != DVec3::ZERO;
                let fault = || Fault::new("it has no direction", "the game takes an `angle` of 0 as none: use 360");
                actor.device =
                    Some(if has_direction { Device::Pad(velocity(1000.0)? * 10.0) } else { Device::Broken(fault()) });
                (actor.users, actor.is_once) = (Some(Characters::ALL), entity.has_flag(1));
            }
            (HalfLife, "trigger_push") => {
                (actor.is_once, actor.starts_disabled) = (entity.has_flag(1), entity.has_flag(2));
                (actor.users, actor.inputs) = (Some(Characters::ALL), &[("use", ToggleEnabled)]);
                // A push never asks its master.
                (actor.device, actor.master) = (Device::push(velocity(100.0)?, actor.is_once), None);
            }
            (Quake | Quake2 | HalfLife, "trigger_monsterjump") => {
                let velocity = match game {
                    HalfLife => (doors::direction(entity)? * 200.0).with_z(150.0),
                    _ => velocity(200.0)?.with_z(entity.nonzero("height").unwrap_or(200.0)),
                };
                (actor.device, actor.users) = (Some(Device::Pad(velocity)), Characters::of(false, true));
                if game == HalfLife {
                    (actor.starts_disabled, actor.inputs) = (is_named, &[("use", ToggleEnabled)]);
                }
            }
            (_, "func_ladder") if game == HalfLife || self.is_standalone => actor.device = Some(Device::Ladder),
            (_, "trigger_changelevel") if game != Quake3 || self.is_standalone => {
                const USE_ONLY: u32 = 2;
                (actor.device, actor.is_remote) = (Some(Device::Exit), game == HalfLife && entity.has_flag(USE_ONLY));
                actor.inputs = if game == HalfLife { &[("use", Apply)] } else { &[] };
            }
            (Quake2, "target_changelevel") => make_remote(actor, Some(Device::Exit)),
            _ => {}
        }
        Ok(())
    }

    /// Describes triggers, buttons, relays and counters.
    fn describe_logic(&self, entity: &Entity<'_>, actor: &mut Actor) {
        let (game, class) = (self.game, entity.class.as_str());
        let shot_or = |kind| Some((if entity.is_set("health") { EntityKind::Target } else { kind }, Fire));
        let count = |start, max| (Counter { start, min: start, max }, &[("use", Add)][..]);
        match (game, class) {
            (_, "trigger_multiple" | "trigger_once" | "trigger_secret") => {
                actor.is_once = class != "trigger_multiple" || entity.number("wait").is_some_and(|wait| wait < 0.0);
                (actor.usage, actor.inputs) = (Some((EntityKind::Trigger, Fire)), &[("use", Fire)]);
                match game {
                    Quake if entity.has_flag(1) && !entity.is_set("health") => actor.usage = None,
                    Quake => actor.usage = shot_or(EntityKind::Trigger),
                    Quake2 => {
                        // On a `trigger_once`, the first flag is an old form of the third.
                        let waits = if class == "trigger_once" { 0b101 } else { 0b100 };
                        actor.users = Characters::of(!entity.has_flag(2), entity.has_flag(1 & !waits));
                        (actor.starts_disabled, actor.inputs) = (entity.has_flag(waits), &[("use", EnableOrFire)]);
                    }
                    Quake3 => {}
                    HalfLife => {
                        (actor.users, actor.inputs) = (Characters::of(!entity.has_flag(2), entity.has_flag(1)), &[])
                    }
                }
                actor.usage.take_if(|_| actor.volume.is_empty());
            }
            // It lets go of what it has moved.
            (HalfLife, "momentary_rot_button") if entity.has_flag(16) => {}
            (_, "func_button" | "func_rot_button" | "momentary_rot_button") if !actor.volume.is_empty() => {
                (actor.usage, actor.inputs) = (shot_or(EntityKind::Button), &[("use", Fire)]);
                actor.is_once = entity.number("wait").is_some_and(|wait| wait < 0.0);
            }
            (Quake | Quake2, _) if class.starts_with("monster_") => actor.usage = Some((EntityKind::Target, Break)),
            // It fires one of its targets at random.
            (Quake3, "target_relay") if entity.has_flag(4) => {}
            (_, "trigger_relay" | "target_relay" | "target_delay" | "multi_manager")
            | (Quake2, "target_explosion" | "target_secret" | "target_goal") => {
                (actor.inputs, actor.is_once) =
                    (&[("use", Fire)], game == HalfLife && class == "trigger_relay" && entity.has_flag(1));
            }
            (Quake2, "trigger_key") => {
                (actor.starts_disabled, actor.alias) = (true, entity.text("item"));
                actor.inputs = &[("use", Fire), ("key", Enable)];
            }
            (_, "trigger_counter") => {
                (actor.counter, actor.inputs) = count(0.0, entity.nonzero("count").unwrap_or(2.0))
            }
            (HalfLife, "game_counter") => {
                let [start, max] = ["frags", "health"].map(|key| entity.number(key).unwrap_or(0.0));
                actor.counter = Counter { start, min: f64::MIN, max };
                actor.inputs = &[("use", Add), ("off", Subtract)];
            }
            (HalfLife, "multisource") => {
                // A global state is set in another level, or by an entity that is not followed.
                (actor.starts_disabled, actor.inputs) = (entity.text("globalstate").is_some(), &[("use", Register)]);
            }
            (HalfLife, "trigger_auto") => actor.is_automatic = entity.text("globalstate").is_none(),
            (Quake2 | Quake3, "trigger_always") => actor.is_automatic = true,
            _ => {}
        }
    }

    /// Describes doors, walls, breakables and lifts. `doors` adds what depends on a door's neighbours.
    fn describe_mover(&self, entity: &Entity<'_>, actor: &mut Actor) {
        const TOGGLES: u32 = 32;
        const ONLY_WHEN_FIRED: u32 = 1;
        const UNBREAKABLE_GLASS: i64 = 7;
        let (game, is_named) = (self.game, entity.text("targetname").is_some());
        let shot = |action: Action, is_shot: bool| is_shot.then_some((EntityKind::Target, action));
        (actor.usage, actor.inputs) = match (game, entity.class.as_str()) {
            (_, "func_door" | "func_door_rotating" | "momentary_door") => {
                let toggles = game != Quake3 && entity.has_flag(TOGGLES);
                let usage = shot(Open, game != HalfLife && entity.is_set("health"));
                (usage, if toggles { &[("use", Toggle)][..] } else { &[("use", Open)] })
            }
            (_, "func_door_secret") => {
                let is_always_shot = entity.has_flag(if game == Quake2 { 1 } else { 16 });
                (shot(Open, !is_named || is_always_shot), &[("use", Open)][..])
            }
            (_, "func_wall_toggle") => (None, &[("use", Toggle), ("on", Shut), ("off", Open)][..]),
            (Quake2, "func_wall") => (None, &[("use", Toggle)][..]),
            (Quake2, "func_explosive" | "func_object") if entity.has_flag(ONLY_WHEN_FIRED) => {
                (None, &[("use", Shut)][..])
            }
            (Quake2, "func_explosive") => (shot(Break, !is_named), &[("use", Break)][..]),
            (_, "func_breakable") if entity.integer("material") != Some(UNBREAKABLE_GLASS) => {
                (shot(Break, game != HalfLife || !entity.has_flag(ONLY_WHEN_FIRED)), &[("use", Break)][..])
            }
            (_, "func_plat" | "func_platrot" | "func_lift") => {
                actor.inputs = &[("use", Open)];
                return actor.make_lift();
            }
            _ => return,
        };
        actor.usage.take_if(|_| actor.body.is_none());
    }
}

fn make_remote(actor: &mut Actor, device: Option<Device>) {
    (actor.device, actor.is_remote, actor.inputs) = (device, true, &[("use", Apply)]);
}

/// Each key of a `multi_manager` is a target, with its delay. `#` and a number let a target repeat.
fn managed_outputs(entity: &Entity<'_>) -> Vec<Output> {
    const OWN_KEYS: [&str; 8] = ["classname", "targetname", "origin", "angle", "angles", "spawnflags", "wait", "id"];
    let targets = entity.block.pairs.iter().filter(|(key, _)| !OWN_KEYS.contains(key) && !key.starts_with('_'));
    let output = |&(key, delay): &(&str, &str)| {
        let delay = numbers(delay).and_then(|delay| delay.first().copied());
        Output::new(key.split('#').next().unwrap_or(key).to_owned(), "use", delay.unwrap_or(0.0))
    };
    targets.map(output).collect()
}

/// Returns the solid pad under either end of a Quake 2 teleporter.
pub(super) fn teleporter_pad(game: Game, entity: &Entity<'_>) -> Option<Shapes> {
    let has_pad = game == Quake2 && matches!(entity.class.as_str(), "misc_teleporter" | "misc_teleporter_dest");
    let origin = has_pad.then(|| entity.vector("origin", DVec3::ZERO))?.ok()?;
    let corners = [DVec3::new(-32.0, -32.0, -24.0), DVec3::new(32.0, 32.0, -16.0)];
    let bounds = Bounds::of(corners.map(|corner| (origin + corner).as_vec3()));
    bounds.is_in_range().then(|| cuboid(bounds, &entity.site_of("classname")))
}
