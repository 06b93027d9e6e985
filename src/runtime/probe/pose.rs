//! A place where a hull can be, and how it holds itself there.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::geometry::Move;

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
pub(crate) struct Pose {
    pub at: Vec3,
    pub stance: Stance,
}

impl Pose {
    pub fn standing(at: Vec3) -> Pose {
        Pose { at, stance: Stance::Standing }
    }

    /// The move that joins two spots. Where it fails, a drop or a jump may stand in.
    pub fn move_to(self, other: Pose) -> Option<Move> {
        use Stance::{Flying, Forced, Hanging, Swimming};
        match (self.stance, other.stance) {
            (Forced, _) | (_, Forced) | (Flying, Hanging { .. }) | (Hanging { .. }, Flying) => None,
            (Swimming, Flying) | (Flying, Swimming) => None,
            (Swimming, _) | (_, Swimming) => Some(Move::Swim),
            (Flying, _) | (_, Flying) => Some(Move::Fly),
            (Hanging { .. }, _) | (_, Hanging { .. }) => Some(Move::Climb),
            _ => Some(Move::Walk),
        }
    }

    /// Whether a drop can lead from here to there: off a ledge onto a floor or into water, or off a ladder onto a floor.
    pub fn may_drop_to(self, other: Pose) -> bool {
        use Stance::{Hanging, Pinned, Standing, Swimming};
        matches!(
            (self.stance, other.stance),
            (Standing | Pinned, Standing | Pinned | Swimming) | (Hanging { .. }, Standing | Pinned)
        )
    }

    /// Whether a drop or a jump can be all of the way from here to there. One that meets water starts or ends on its surface.
    pub fn may_move_straight(self, other: Pose) -> bool {
        self.stance != Stance::Swimming && other.stance != Stance::Swimming
    }

    /// Whether a jump can lead from here to there. It can start or end on a floor, on a ladder or in water.
    pub fn may_jump_to(self, other: Pose) -> bool {
        self.move_to(other).is_some_and(|by| by != Move::Fly)
    }
}
