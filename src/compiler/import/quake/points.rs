//! Node and link entities. They are Source's, less the keys that only Hammer writes.

use super::game::Game;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::entity::Entity;
use crate::compiler::import::entities::keyvalues::{Block, numbers};
use crate::compiler::import::entities::nodes::{self, Nodes};
use crate::compiler::schema::{LinkSpec, Located, MapFile, NodeSpec};

/// Values for keys that Hammer writes and these editors do not.
pub(super) struct Supplied {
    id: Option<String>,
    angles: Option<String>,
}

impl Supplied {
    pub fn new(keys: &Block<'_>) -> Supplied {
        let read = |key: &str| keys.get(key).and_then(numbers);
        let angles = match read("angle").as_deref() {
            // Quake's ways to say "up" and "down".
            Some([-1.0 | -2.0]) => None,
            Some([yaw]) => Some(format!("0 {yaw} 0")),
            _ => None,
        };
        Supplied { id: read("origin").map(id_at), angles }
    }

    /// They go first, so that a key that is written overrides them.
    pub fn before<'a>(&'a self, keys: &Block<'a>) -> Block<'a> {
        let supplied = [("id", &self.id), ("angles", &self.angles)];
        let supplied = supplied.into_iter().filter_map(|(key, value)| Some((key, value.as_deref()?)));
        Block { name: keys.name, pairs: supplied.chain(keys.pairs.iter().copied()).collect(), ..Block::default() }
    }
}

/// An `angle` that is not finite supplies no `angles`. Asking for it has it reported.
pub(super) fn check_angle(entity: &Entity<'_>) {
    entity.number("angle");
}

/// What tells an entity without a name from others. Unlike its line or its number, its place outlives other edits.
pub(super) fn id_at(place: impl IntoIterator<Item = f64>) -> String {
    place.into_iter().map(|axis| (axis.round() as i64).to_string()).collect::<Vec<_>>().join("_")
}

/// What Source's reading of a node misses.
enum Amendment {
    None,
    Swims,
    HintKind(&'static str),
}

#[derive(Default)]
pub(super) struct Points {
    nodes: Nodes,
    /// One for each node but the `info_hint`s, which come last.
    amendments: Vec<Amendment>,
    controllers: Vec<Located<LinkSpec>>,
}

impl Points {
    /// Passes over any other class.
    pub fn add(&mut self, game: Game, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let hint = entity.integer("hinttype").filter(|_| game == Game::HalfLife).and_then(half_life_hint);
        let (class, amendment) = match (entity.class.as_str(), hint) {
            ("info_node", Some(kind)) => ("info_node_hint", Amendment::HintKind(kind)),
            ("info_node_air", Some(kind)) => ("info_node_air_hint", Amendment::HintKind(kind)),
            (class @ "info_node_swim", _) => (class, Amendment::Swims),
            (
                class @ ("info_node" | "info_node_air" | "info_node_climb" | "info_node_hint" | "info_node_air_hint"),
                _,
            ) => (class, Amendment::None),
            _ => return self.add_other(entity),
        };
        check_angle(entity);
        self.nodes.add_node(&Entity { class: class.to_owned(), ..*entity })?;
        self.amendments.push(amendment);
        Ok(())
    }

    fn add_other(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        match entity.class.as_str() {
            "info_hint" => {
                check_angle(entity);
                self.nodes.add_node(entity)?;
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
        let mut amendments = self.amendments.into_iter();
        let amend = |Located { value, site }| Located { value: amended(value, amendments.next()), site };
        map.nodes = std::mem::take(&mut map.nodes).into_iter().map(amend).collect();
        for link in &mut map.links {
            // The flags name Source's hulls, which these games lack, so any flag stands for every hull.
            if let LinkSpec::Force { hulls, .. } = &mut link.value {
                *hulls = None;
            }
        }
    }
}

fn amended(mut node: NodeSpec, amendment: Option<Amendment>) -> NodeSpec {
    if let (NodeSpec::Hint(hint) | NodeSpec::AirHint(hint), Some(Amendment::HintKind(kind))) = (&mut node, &amendment) {
        hint.kind = (*kind).to_owned();
    }
    match (node, amendment) {
        (NodeSpec::Ground(plain), Some(Amendment::Swims)) => NodeSpec::Swim(plain),
        (node, _) => node,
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
