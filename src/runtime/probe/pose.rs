//! A hull's position, with its stance there: standing, hanging, flying or swimming.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::geometry::Move;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stance {
    Standing,
    /// Standing exactly where the mapper put the node, which may be up to a step from the floor.
    Pinned,
    Hanging {
        facing: Vec2,
    },
    Flying,
    Swimming,
    /// The hull cannot stay here. Only forced links reach this pose.
    Forced,
}

impl Stance {
    /// Whether the hull is flying or swimming.
    pub fn is_floating(self) -> bool {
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

    /// The basic move between two poses. If it fails, a drop or a jump may still succeed.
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

    /// Whether the stances allow a drop: from a ledge onto a floor or into water, or from a ladder onto a floor.
    pub fn may_drop_to(self, other: Pose) -> bool {
        use Stance::{Hanging, Pinned, Standing, Swimming};
        matches!(
            (self.stance, other.stance),
            (Standing | Pinned, Standing | Pinned | Swimming) | (Hanging { .. }, Standing | Pinned)
        )
    }

    /// Whether a drop or a jump can be the only move of the link. With a swimmer it cannot: it must meet the surface.
    pub fn may_move_straight(self, other: Pose) -> bool {
        self.stance != Stance::Swimming && other.stance != Stance::Swimming
    }

    /// Whether the stances allow a jump. It can start or end on a floor, on a ladder or in water.
    pub fn may_jump_to(self, other: Pose) -> bool {
        self.move_to(other).is_some_and(|by| by != Move::Fly)
    }
}
