//! Describes teleporters, pads, ladders and exits.

use glam::DVec3;

use super::Setting;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Bounds;
use crate::compiler::import::entities::actors::Action::{Apply, Enable, ToggleEnabled};
use crate::compiler::import::entities::actors::{Actor, Device, Fault, cuboid};
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::movers::Shapes;
use crate::compiler::import::quake::doors;
use crate::compiler::import::quake::game::Game::{self, HalfLife, Quake, Quake2, Quake3};
use crate::runtime::level::Characters;

impl Setting {
    pub(super) fn describe_carrier(&self, entity: &Entity<'_>, actor: &mut Actor) -> Result<(), Diagnostic> {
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
}

fn make_remote(actor: &mut Actor, device: Option<Device>) {
    (actor.device, actor.is_remote, actor.inputs) = (device, true, &[("use", Apply)]);
}

/// Returns the solid pad under either end of a Quake 2 teleporter.
pub(crate) fn teleporter_pad(game: Game, entity: &Entity<'_>) -> Option<Shapes> {
    let has_pad = game == Quake2 && matches!(entity.class.as_str(), "misc_teleporter" | "misc_teleporter_dest");
    let origin = has_pad.then(|| entity.vector("origin", DVec3::ZERO))?.ok()?;
    let corners = [DVec3::new(-32.0, -32.0, -24.0), DVec3::new(32.0, 32.0, -16.0)];
    let bounds = Bounds::of(corners.map(|corner| (origin + corner).as_vec3()));
    bounds.is_in_range().then(|| cuboid(bounds, &entity.site_of("classname")))
}
