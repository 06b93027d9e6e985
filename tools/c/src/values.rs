//! Points and constants, as C spells them. C can pass any integer, so no constant comes in as a Rust enum.

use nodegraph::{Collision, Move, Moves};

use crate::status::{Failure, NgStatus};

/// A point or a size, in the map's own units and axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct NgVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<[f32; 3]> for NgVec3 {
    fn from([x, y, z]: [f32; 3]) -> NgVec3 {
        NgVec3 { x, y, z }
    }
}

impl From<NgVec3> for [f32; 3] {
    fn from(NgVec3 { x, y, z }: NgVec3) -> [f32; 3] {
        [x, y, z]
    }
}

/// The id of no node.
pub const NG_NO_NODE: u32 = 0xffff_ffff;

/// One of NG_MOVE_*, or several joined with `|`.
pub type NgMove = u32;
pub const NG_MOVE_WALK: NgMove = 1;
pub const NG_MOVE_DROP: NgMove = 2;
pub const NG_MOVE_JUMP: NgMove = 4;
pub const NG_MOVE_CLIMB: NgMove = 8;
pub const NG_MOVE_FLY: NgMove = 16;
pub const NG_MOVE_SWIM: NgMove = 32;
pub const NG_MOVE_TELEPORT: NgMove = 64;
pub const NG_MOVE_RIDE: NgMove = 128;
pub const NG_MOVE_LAUNCH: NgMove = 256;

/// One of NG_COLLISION_*.
pub type NgCollision = u32;
/// The level and the blockers.
pub const NG_COLLISION_COMBINED: NgCollision = 0;
/// The level alone.
pub const NG_COLLISION_BUILTIN: NgCollision = 1;
/// The blockers and gates.
pub const NG_COLLISION_CUSTOM: NgCollision = 2;

pub fn bit_of(by: Move) -> NgMove {
    match by {
        Move::Walk => NG_MOVE_WALK,
        Move::Drop => NG_MOVE_DROP,
        Move::Jump => NG_MOVE_JUMP,
        Move::Climb => NG_MOVE_CLIMB,
        Move::Fly => NG_MOVE_FLY,
        Move::Swim => NG_MOVE_SWIM,
        Move::Teleport => NG_MOVE_TELEPORT,
        Move::Ride => NG_MOVE_RIDE,
        Move::Launch => NG_MOVE_LAUNCH,
        _ => unreachable!("the move {by} has no constant"),
    }
}

pub fn moves_of(bits: NgMove) -> Result<Moves, Failure> {
    let moves: Moves = Move::ALL.iter().copied().filter(|&by| bits & bit_of(by) != 0).collect();
    let is_whole = moves.iter().map(bit_of).sum::<NgMove>() == bits;
    is_whole.then_some(moves).ok_or_else(|| Failure::new(NgStatus::BadValue, format!("{bits} is not a set of moves")))
}

pub fn collision_of(constant: NgCollision) -> Result<Collision, Failure> {
    match constant {
        NG_COLLISION_COMBINED => Ok(Collision::Combined),
        NG_COLLISION_BUILTIN => Ok(Collision::Builtin),
        NG_COLLISION_CUSTOM => Ok(Collision::Custom),
        _ => Err(Failure::new(NgStatus::BadValue, format!("{constant} is not a kind of collision"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_move_has_a_bit_of_its_own() {
        for &by in Move::ALL {
            assert_eq!(moves_of(bit_of(by)).ok(), Some(Moves::from([by])));
        }
    }
}
