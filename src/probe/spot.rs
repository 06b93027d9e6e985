//! A place where a hull can be, and how it holds itself there.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::geometry::Move;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stance {
    Standing,
    /// Standing where the mapper said, which may be up to a step from the floor.
    Pinned,
    Hanging {
        facing: Vec2,
    },
    Flying,
    Swimming,
    /// The hull does not belong here, and only forced links bring it.
    Forced,
}

impl Stance {
    /// Whether nothing solid holds the hull up.
    pub fn is_adrift(self) -> bool {
        matches!(self, Stance::Flying | Stance::Swimming)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub at: Vec3,
    pub stance: Stance,
}

impl Spot {
    pub fn standing(at: Vec3) -> Spot {
        Spot { at, stance: Stance::Standing }
    }

    /// The move that joins two spots. Where it is a walk and fails, a drop or a jump may stand in.
    pub fn move_to(self, other: Spot) -> Option<Move> {
        use Stance::{Flying, Forced, Hanging, Swimming};
        match (self.stance, other.stance) {
            (Forced, _) | (_, Forced) | (Flying, Hanging { .. }) | (Hanging { .. }, Flying) => None,
            (Swimming, Flying | Hanging { .. }) | (Flying | Hanging { .. }, Swimming) => None,
            (Swimming, _) | (_, Swimming) => Some(Move::Swim),
            (Flying, _) | (_, Flying) => Some(Move::Fly),
            (Hanging { .. }, _) | (_, Hanging { .. }) => Some(Move::Climb),
            _ => Some(Move::Walk),
        }
    }
}
