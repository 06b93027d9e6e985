//! Describes refusals, nodes and links in words.

use super::Graph;
use crate::runtime::level::{GateId, HullId, SolidId};
use crate::runtime::probe::Cause;

/// Something that can be in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// Part of the level.
    Solid(SolidId),
    /// A movable, a platform or a controller.
    Gate(GateId),
    /// Part of the game's [own collision](crate::OwnCollision).
    Own,
}

/// Why, where and by what a move was refused. [`Graph::describe`] puts it into words.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// The rule that was broken.
    pub cause: Cause,
    /// Where the hull got to.
    pub at: [f32; 3],
    /// What was in the way, if it was one thing.
    pub obstacle: Option<Obstacle>,
}

pub(super) fn refusal(graph: &Graph, refusal: &Refusal, hull_id: HullId) -> String {
    let (hull, at, length) = (graph.level.hull(hull_id), graph.show_point(refusal.at), |of| graph.show_length(of));
    let solid = graph.obstacle_label(refusal.obstacle);
    let (step, slope) = (length(hull.step), hull.max_slope);
    match refusal.cause {
        Cause::Wall(rise) if rise < hull.height => {
            format!("blocked by {solid} at {at}: it rises {}, the step is {step}", length(rise))
        }
        Cause::Wall(_) | Cause::Obstacle => format!("blocked by {solid} at {at}"),
        Cause::Ceiling(room) => {
            format!("blocked by {solid} at {at}: the ceiling is {}, the hull is {}", length(room), length(hull.height))
        }
        Cause::Gate => format!("blocked by the shut gate {solid} at {at}"),
        Cause::Blocker => format!("a blocker is in the way at {at}"),
        Cause::Banned => match graph.level.trigger_near(hull_id, graph.to_z_up(refusal.at)) {
            Some(entity) => format!("it would set off the {} at {at}", graph.entity_label(entity)),
            None => format!("an area near {at} is banned"),
        },
        Cause::Stale => format!("the way near {at} was found blocked a short while ago"),
        Cause::Ledge(Some(depth)) => format!("the floor falls {} at {at}, the step is {step}", length(depth)),
        Cause::FallTooDeep(depth) => {
            format!("it falls {} at {at}, the limit is {}", length(depth), length(hull.drop))
        }
        Cause::Ledge(None) | Cause::Unsupported => format!("a gap in the floor at {at}"),
        Cause::SteepFace(degrees) => format!("{solid} slopes {degrees:.1} degrees at {at}, the limit is {slope}"),
        Cause::SteepSteps => format!("the steps at {at} are steeper than {slope} degrees"),
        Cause::WrongFloor(above) => {
            let side = if above > 0.0 { "above" } else { "below" };
            format!("the walk ends {} {side} its target, at {at}", length(above.abs()))
        }
        Cause::NoRoom => format!("no room at {at}: the hull is inside {solid}"),
        Cause::NoFloor => format!("no floor within {} below {at}", length(graph.settings().settle_depth)),
        Cause::NoFooting => format!("no floor under the hull's middle at {at}: it hangs on the edge of {solid}"),
        Cause::JumpTooFar(across) => {
            format!("{} across, the limit is {}", length(across), length(hull.jump_across))
        }
        Cause::JumpTooHigh(apex) => format!("it must rise {}, the limit is {}", length(apex), length(hull.jump_up)),
        Cause::JumpTooDeep(depth) => {
            format!("it lands {} lower, the limit is {}", length(depth), length(hull.drop))
        }
        Cause::JumpStraightUp => "one end is straight above the other".to_owned(),
        Cause::OffLadder => "the ends are not on one ladder: they face different ways or are out of line".to_owned(),
        Cause::NoStepOff => format!("no floor within reach of the ladder at {at}"),
        Cause::TooDeep => format!("the water at {at} is deeper than {}", length(hull.wade.unwrap_or_default())),
        Cause::OutOfWater => format!("there is no water at {at}"),
        Cause::NoShore => format!("no shore at {at}: a bank may be at most {step} above the water"),
        Cause::PlatformAway => format!("the platform {solid} is shut, so there is no floor near {at}"),
        Cause::NotForHull => {
            "the node was made for an entity that the hull cannot use, or has its `not:` tag".to_owned()
        }
        Cause::WrongKindOfNode => "the hull has no move that uses this node".to_owned(),
    }
}
