//! The ways to travel, and sets of them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A way to travel along a link or a leg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Move {
    /// Along the floor, over steps and slopes.
    #[default]
    Walk,
    /// A walk that falls off a ledge.
    Drop,
    /// A parabola between two ground nodes.
    Jump,
    /// Along a ladder, or onto or off one.
    Climb,
    /// A straight line through the air.
    Fly,
    /// A straight line through water, or into or out of it at the shore.
    Swim,
    /// A move to another place that takes no time.
    Teleport,
    /// A ride on a lift or a train.
    Ride,
    /// A flight that a jump pad or a teleporter starts, up to the landing.
    Launch,
}

impl Move {
    /// Every move.
    pub const ALL: &[Move] = &[
        Move::Walk,
        Move::Drop,
        Move::Jump,
        Move::Climb,
        Move::Fly,
        Move::Swim,
        Move::Teleport,
        Move::Ride,
        Move::Launch,
    ];

    /// The lower-case name used in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Move::Walk => "walk",
            Move::Drop => "drop",
            Move::Jump => "jump",
            Move::Climb => "climb",
            Move::Fly => "fly",
            Move::Swim => "swim",
            Move::Teleport => "teleport",
            Move::Ride => "ride",
            Move::Launch => "launch",
        }
    }

    /// Cost per unit of length.
    pub(crate) fn cost_factor(self) -> f32 {
        match self {
            Move::Walk | Move::Drop | Move::Fly | Move::Ride | Move::Launch => 1.0,
            Move::Jump | Move::Climb | Move::Swim => 2.0,
            Move::Teleport => 0.0,
        }
    }

    /// Whether the hull travels under its own power, so that a probe can test the move.
    pub(crate) fn is_probed(self) -> bool {
        !matches!(self, Move::Teleport | Move::Ride | Move::Launch)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Move {
    type Err = String;

    fn from_str(name: &str) -> Result<Move, String> {
        let known = || Move::ALL.iter().copied();
        let found = known().find(|by| by.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("no move is called {name:?}; the moves are {}", known().collect::<Moves>()))
    }
}

/// A set of moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves(u16);

impl Moves {
    /// Whether the set holds the move.
    pub fn contains(self, by: Move) -> bool {
        self.0 & 1 << by as u16 != 0
    }

    /// The set with the move added.
    pub fn with(self, by: Move) -> Moves {
        Moves(self.0 | 1 << by as u16)
    }

    /// The set with the move taken out.
    pub fn without(self, by: Move) -> Moves {
        Moves(self.0 & !(1 << by as u16))
    }

    /// The moves in the order of [`Move::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Move> {
        Move::ALL.iter().copied().filter(move |&by| self.contains(by))
    }

    /// A number that differs for each set.
    pub(crate) fn bits(self) -> u16 {
        self.0
    }

    pub(crate) fn intersection(self, other: Moves) -> Moves {
        Moves(self.0 & other.0)
    }

    /// Whether any of the moves starts on the ground.
    pub(crate) fn stands(self) -> bool {
        [Move::Walk, Move::Drop, Move::Jump, Move::Climb].into_iter().any(|by| self.contains(by))
    }
}

impl FromIterator<Move> for Moves {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> Moves {
        moves.into_iter().fold(Moves::default(), Moves::with)
    }
}

impl<const N: usize> From<[Move; N]> for Moves {
    fn from(moves: [Move; N]) -> Moves {
        moves.into_iter().collect()
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.iter().map(Move::name).collect::<Vec<_>>().join(", "))
    }
}
