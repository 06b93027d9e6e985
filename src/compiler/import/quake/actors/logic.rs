//! Describes what entities fire, and what they do when they are fired.

use super::Setting;
use crate::compiler::import::entities::actors::Action::{self, *};
use crate::compiler::import::entities::actors::{Actor, Counter, Output};
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::keyvalues::numbers;
use crate::compiler::import::quake::game::Game::{HalfLife, Quake, Quake2, Quake3};
use crate::runtime::level::{Characters, EntityKind};

impl Setting {
    pub(super) fn outputs(&self, entity: &Entity<'_>) -> Vec<Output> {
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

    /// Describes triggers, buttons, relays and counters.
    pub(super) fn describe_logic(&self, entity: &Entity<'_>, actor: &mut Actor) {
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
                actor.needs_touch = self.game != HalfLife && !self.is_standalone;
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
    pub(super) fn describe_mover(&self, entity: &Entity<'_>, actor: &mut Actor) {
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
