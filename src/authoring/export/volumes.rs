//! What a picture shows besides the level and its gates: platforms, water and areas.

use serde::Serialize;

use crate::base::collision::Form;
use crate::runtime::graph::{Area, GateId, Graph, Obstacle, SolidId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Volume {
    Platform,
    Water,
    BannedArea,
    /// One that `suggest` keeps out of.
    ExcludedArea,
    Road,
    Area,
}

impl Volume {
    fn of(area: &Area) -> Volume {
        match area {
            Area { exclude: true, .. } => Volume::BannedArea,
            Area { suggest: false, .. } => Volume::ExcludedArea,
            Area { cost, .. } if *cost < 1.0 => Volume::Road,
            _ => Volume::Area,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Volume::Platform => "platform",
            Volume::Water => "water",
            Volume::BannedArea => "banned",
            Volume::ExcludedArea => "no suggestions",
            Volume::Road => "cheap area",
            Volume::Area => "area",
        }
    }
}

/// A platform comes with its gate.
pub(super) fn volumes(graph: &Graph) -> impl Iterator<Item = (Volume, Option<GateId>, Form<'_>)> {
    let decks = graph.decks.iter().map(|(tag, form)| (Volume::Platform, Some(GateId(tag.owner)), form));
    let water = graph.water.iter().map(|(_, form)| (Volume::Water, None, form));
    let areas =
        graph.areas.solids.iter().map(|(tag, form)| (Volume::of(&graph.areas.list[tag.owner as usize]), None, form));
    decks.chain(water).chain(areas)
}

/// The rest: the level, the movables and the controllers.
pub(super) fn obstacles(graph: &Graph) -> impl Iterator<Item = (Obstacle, Form<'_>)> {
    let level = graph.level.iter().map(|(tag, form)| (Obstacle::Solid(SolidId(tag.owner)), form));
    level.chain(graph.gate_solids.iter().map(|(tag, form)| (Obstacle::Gate(GateId(tag.owner)), form)))
}
