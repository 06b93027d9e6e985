//! The colours that every picture shares. They stay distinct under the common kinds of colour blindness.

use super::volumes::Volume;
use crate::base::geometry::Move;
use crate::runtime::graph::{Node, NodeKind};
use crate::runtime::level::EntityKind;

pub(super) const GATE: &str = "#e0413a";
pub(super) const ROUTE: &str = "#ffc400";
pub(super) const NAVMESH: &str = "#58c8d8";
pub(super) const HOLE: &str = "#ff5247";

pub(super) fn of_volume(volume: Volume) -> &'static str {
    match volume {
        Volume::Platform => "#c08a45",
        Volume::Water => "#2a8cdc",
        Volume::BannedArea => "#b0205a",
        Volume::ExcludedArea => "#7a7f8a",
        Volume::Road => "#9ccc3c",
        Volume::Area => "#e8a83c",
        Volume::Teleporter => of_move(Move::Teleport),
        Volume::JumpPad => of_move(Move::Launch),
    }
}

pub(super) fn of_move(by: Move) -> &'static str {
    match by {
        Move::Walk => "#14a36f",
        Move::Drop => "#e8820c",
        Move::Jump => "#2f6fe4",
        Move::Climb => "#cf4fb8",
        Move::Fly => "#3cb4dc",
        Move::Swim => "#1d4f91",
        Move::Teleport => "#8a5cf0",
        Move::Ride => "#a8793a",
        Move::Launch => "#b4d218",
    }
}

pub(super) fn of_entity(kind: EntityKind) -> &'static str {
    match kind {
        EntityKind::Teleporter => of_move(Move::Teleport),
        EntityKind::JumpPad => of_move(Move::Launch),
        EntityKind::Lift => of_move(Move::Ride),
        EntityKind::Ladder => of_move(Move::Climb),
        _ => ROUTE,
    }
}

pub(super) fn of_node(node: &Node) -> &'static str {
    match node.kind {
        _ if node.hint.is_some() => "#f2c230",
        NodeKind::Ground => of_move(Move::Walk),
        NodeKind::Air => of_move(Move::Fly),
        NodeKind::Swim => of_move(Move::Swim),
        NodeKind::Climb => of_move(Move::Climb),
    }
}
