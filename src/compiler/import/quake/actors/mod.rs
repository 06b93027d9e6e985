//! Describes what each Quake-family entity does to a traveller and to other entities.

mod carriers;
mod logic;

use std::collections::HashSet;

use glam::DVec3;

use super::game::Game::{self, HalfLife, Quake, Quake2, Quake3};
use super::parse::RawEntity;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::actors::Action::{Enable, Fire};
use crate::compiler::import::entities::actors::{self, Actor, Device, Output, Rules, cuboid};
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::keyvalues::numbers;
use crate::compiler::import::entities::movers::{self, Shapes};
use crate::compiler::schema::Physics;
use crate::runtime::level::EntityKind;
pub(super) use carriers::teleporter_pad;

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

    fn describe_item(&self, entity: &Entity<'_>, actor: &mut Actor) {
        const APPEARS_WHEN_FIRED: u32 = 1;
        const CANNOT_BE_TOUCHED: u32 = 2;
        const SUSPENDED: u32 = 1;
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
        actor.falls = !(self.is_standalone || self.game == Quake3 && entity.has_flag(SUSPENDED));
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
}
