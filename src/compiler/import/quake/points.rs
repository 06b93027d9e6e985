//! Imports node and link entities. They are Source's, without the keys that only Hammer writes.

use super::game::Game;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::keyvalues::{Block, numbers};
use crate::compiler::import::entities::nodes::{self, Nodes};
use crate::compiler::import::names::id_at;
use crate::compiler::schema::{LinkSpec, Located, MapFile};

/// Values for keys that Hammer writes and these editors do not.
pub(super) struct DefaultKeys {
    id: Option<String>,
    angles: Option<String>,
}

impl DefaultKeys {
    pub fn new(keys: &Block<'_>) -> DefaultKeys {
        let read = |key: &str| keys.get(key).and_then(numbers);
        let angles = match read("angle").as_deref() {
            // In Quake, -1 means up and -2 means down.
            Some([-1.0 | -2.0]) => None,
            Some([yaw]) => Some(format!("0 {yaw} 0")),
            _ => None,
        };
        DefaultKeys { id: read("origin").map(id_at), angles }
    }

    /// Returns `keys` with the defaults in front, so that a written key overrides its default.
    pub fn merged_with<'a>(&'a self, keys: &Block<'a>) -> Block<'a> {
        let defaults = [("id", &self.id), ("angles", &self.angles)];
        let defaults = defaults.into_iter().filter_map(|(key, value)| Some((key, value.as_deref()?)));
        Block { name: keys.name, pairs: defaults.chain(keys.pairs.iter().copied()).collect(), ..Block::default() }
    }
}

/// Reports an `angle` that is not finite, which [`DefaultKeys`] ignores. Reading the key records the error.
pub(super) fn check_angle(entity: &Entity<'_>) {
    entity.number("angle");
}

#[derive(Default)]
pub(super) struct PointEntities {
    nodes: Nodes,
    controllers: Vec<Located<LinkSpec>>,
}

impl PointEntities {
    /// Other classes are ignored.
    pub fn add(&mut self, game: Game, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let hint = entity.integer("hinttype").filter(|_| game == Game::HalfLife).and_then(half_life_hint);
        match entity.class.as_str() {
            "info_node" | "info_node_air" if hint.is_some() => {
                check_angle(entity);
                self.nodes.add_node(&Entity { class: format!("{}_hint", entity.class), ..*entity }, hint)?;
            }
            "info_node" | "info_node_air" | "info_node_swim" | "info_node_climb" | "info_node_hint"
            | "info_node_air_hint" | "info_hint" => {
                check_angle(entity);
                self.nodes.add_node(entity, None)?;
            }
            "info_node_link" => self.nodes.add_link(entity),
            "info_node_link_controller" => self.controllers.push(nodes::controller(entity)?),
            _ => {}
        }
        Ok(())
    }

    pub fn finish(self, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) {
        map.links.extend(self.controllers);
        self.nodes.finish(map, diagnostics);
    }
}

/// In Half-Life a plain node may carry a hint, and the numbers are not Source's.
fn half_life_hint(hint_type: i64) -> Option<&'static str> {
    Some(match hint_type {
        1 => "door",
        2 => "window",
        3 => "button",
        4 => "machinery",
        5 => "ledge",
        6 => "light_source",
        7 => "heat_source",
        8 => "blinking_light",
        9 => "bright_colours",
        10 => "human_blood",
        11 => "alien_blood",
        100 => "exit",
        101 => "vantage",
        102 => "ambush",
        300 => "stuka_perch",
        301 => "stuka_landing",
        _ => return None,
    })
}
