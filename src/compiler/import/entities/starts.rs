//! Finds where players start.

use glam::DVec3;

use super::entity::Entity;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::schema::{Behaviour, EntitySpec, Extent, Located};
use crate::runtime::level::Characters;

/// Other classes that begin with `info_player_` are cameras and markers, which may be anywhere.
const CLASSES: [&str; 13] = [
    "info_player_start",
    "info_player_start2",
    "info_player_deathmatch",
    "info_player_coop",
    "info_player_spawn",
    "info_player_team*",
    "info_player_combine",
    "info_player_rebel",
    "info_player_*terrorist",
    "info_player_allies",
    "info_player_axis",
    "team_ctf_*player",
    "team_ctf_*spawn",
];

/// If the entity is a player start, returns it. The feet are `origin_height` below its origin.
pub(crate) fn player_start(entity: &Entity<'_>, origin_height: f64) -> Result<Option<Located<EntitySpec>>, Diagnostic> {
    if !entity.class_matches(&CLASSES) {
        return Ok(None);
    }
    let feet = entity.pose()?.translation - DVec3::Z * origin_height;
    let start = EntitySpec::new(None, Extent::Point(feet.as_vec3().into()), Behaviour::Start);
    Ok(Some(entity.locate(EntitySpec { users: Characters::PLAYERS, ..start })))
}
