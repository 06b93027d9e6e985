//! What a picture shows besides the level and its gates: platforms, water and areas.

use serde::Serialize;

use crate::collision::Form;
use crate::graph::{Area, GateId, Graph};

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
