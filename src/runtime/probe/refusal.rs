//! The reasons why a probe fails.

use glam::DVec3;

/// The broad kind of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A solid, a shut gate, or a rise over the hull's step.
    Blocked,
    /// Lost support, or a descent over the hull's step or drop.
    Gap,
    /// Too steep.
    Slope,
    /// The walk ends above or below its target.
    WrongFloor,
    /// An end is inside something.
    NoRoom,
    /// An end has nothing to stand on.
    NoFloor,
    /// The move does not apply: the ends are beyond the limits of a jump, say, or not on one ladder.
    OutOfReach,
}

impl Reason {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Reason::Blocked => "blocked",
            Reason::Gap => "gap",
            Reason::Slope => "slope",
            Reason::WrongFloor => "wrong_floor",
            Reason::NoRoom => "no_room",
            Reason::NoFloor => "no_floor",
            Reason::OutOfReach => "out_of_reach",
        }
    }
}

/// The exact rule that a move broke, with the measurement that broke it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// A solid whose top is this far above the feet.
    Wall(f32),
    /// A solid that leaves only this much headroom.
    Ceiling(f32),
    /// A solid in the way of a flight, a climb or every arc of a jump.
    Obstacle,
    /// A shut gate that does not admit the traveller.
    Gate,
    /// A blocker.
    Blocker,
    /// An area that the map or the traveller bans.
    Banned,
    /// A place that was found blocked a short while ago.
    Stale,
    /// The floor falls away, by this much if it was found again.
    Ledge(Option<f32>),
    /// A drop whose falls add up to this height.
    FallTooDeep(f32),
    /// No floor under the middle of the hull.
    Unsupported,
    /// A face of this many degrees, for more than a step's height.
    SteepFace(f32),
    /// Steps that together rise or fall faster than the slope limit.
    SteepSteps,
    /// The walk ends this far above its target; negative if below.
    WrongFloor(f32),
    /// The hull is inside a solid.
    NoRoom,
    /// No floor within the settle depth.
    NoFloor,
    /// The hull rests on an edge, with no floor under its middle.
    NoFooting,
    /// A jump of this horizontal length.
    JumpTooFar(f32),
    /// A jump that needs an apex this high.
    JumpTooHigh(f32),
    /// A jump that lands this far below its take-off.
    JumpTooDeep(f32),
    /// The ends are one above the other, so no parabola joins them.
    JumpStraightUp,
    /// The ends are not on one ladder.
    OffLadder,
    /// There is no floor within reach of the ladder in that direction.
    NoStepOff,
    /// The water is deeper than the hull wades.
    TooDeep,
    /// A swimmer would be out of the water.
    OutOfWater,
    /// There is neither a beach nor a bank within a step of the surface in that direction.
    NoShore,
    /// The platform that the move rests on is shut.
    PlatformAway,
    /// None of the hull's moves uses this kind of node.
    WrongKindOfNode,
    /// The node was made for an entity that the hull cannot use, or has the hull's `not:` tag.
    NotForHull,
}

impl Cause {
    /// Whether a drop might pass where a walk fails for this cause.
    pub(crate) fn may_be_a_drop(self) -> bool {
        matches!(self.reason(), Reason::Gap | Reason::Slope)
    }

    /// The broad kind.
    pub fn reason(self) -> Reason {
        match self {
            Cause::Wall(_)
            | Cause::Ceiling(_)
            | Cause::Obstacle
            | Cause::Gate
            | Cause::Blocker
            | Cause::Banned
            | Cause::Stale
            | Cause::TooDeep => Reason::Blocked,
            Cause::Ledge(_)
            | Cause::FallTooDeep(_)
            | Cause::Unsupported
            | Cause::NoStepOff
            | Cause::NoShore
            | Cause::PlatformAway => Reason::Gap,
            Cause::SteepFace(_) | Cause::SteepSteps => Reason::Slope,
            Cause::WrongFloor(_) => Reason::WrongFloor,
            Cause::NoRoom => Reason::NoRoom,
            Cause::NoFloor | Cause::NoFooting => Reason::NoFloor,
            Cause::JumpTooFar(_)
            | Cause::JumpTooHigh(_)
            | Cause::JumpTooDeep(_)
            | Cause::JumpStraightUp
            | Cause::OffLadder
            | Cause::OutOfWater
            | Cause::WrongKindOfNode
            | Cause::NotForHull => Reason::OutOfReach,
        }
    }
}

/// Where and why a probe stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ProbeFailure {
    pub cause: Cause,
    pub at: DVec3,
    /// The solid that caused the failure or, for [`Cause::Gate`], the gate.
    pub owner: Option<u32>,
}

impl ProbeFailure {
    pub fn new(cause: Cause, at: DVec3) -> ProbeFailure {
        ProbeFailure { cause, at, owner: None }
    }

    pub fn by(owner: u32, cause: Cause, at: DVec3) -> ProbeFailure {
        ProbeFailure { cause, at, owner: Some(owner) }
    }
}
