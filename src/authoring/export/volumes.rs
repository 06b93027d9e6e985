//! Lists the volumes that a picture shows: platforms, water, areas, teleporters and pads.

use serde::Serialize;

use crate::base::collision::SolidShape;
use crate::runtime::graph::Graph;
use crate::runtime::level::{Area, EntityKind, GateId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Volume {
    Platform,
    Water,
    BannedArea,
    /// An area that `suggest` keeps out of.
    ExcludedArea,
    Road,
    Area,
    Teleporter,
    JumpPad,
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
            Volume::Teleporter => "teleporter",
            Volume::JumpPad => "jump pad",
        }
    }
}

/// The platforms, water and areas. Only a platform has a gate.
pub(super) fn volumes(graph: &Graph) -> impl Iterator<Item = (Volume, Option<GateId>, SolidShape<'_>)> {
    let decks = graph.level.decks.iter().map(|(tag, shape)| (Volume::Platform, Some(GateId(tag.owner)), shape));
    let water = graph.level.water.iter().map(|(_, shape)| (Volume::Water, None, shape));
    let kind = |owner: u32| match graph.level.trigger_of(owner).map(|entity| graph.level.entity(entity).kind) {
        Some(EntityKind::Teleporter) => Volume::Teleporter,
        Some(_) => Volume::JumpPad,
        None => Volume::of(&graph.level.areas.list[owner as usize]),
    };
    let areas = graph.level.areas.solids.iter().map(move |(tag, shape)| (kind(tag.owner), None, shape));
    decks.chain(water).chain(areas)
}
