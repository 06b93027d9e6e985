//! Refusals and other things in a graph, put into words for a person.

use super::{GateId, Graph, HullId, Link, NodeId, NodeKind, Part, SolidId};
use crate::base::collision::GameCollision;
use crate::runtime::probe::{Cause, ProbeFailure};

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
    /// What is to blame, if any one thing is.
    pub obstacle: Option<Obstacle>,
}

impl Graph {
    pub(crate) fn refusal(&self, failure: ProbeFailure) -> Refusal {
        let is_gate = matches!(failure.cause, Cause::Gate | Cause::PlatformAway);
        let obstacle = match failure.deck().or(failure.owner.filter(|_| is_gate)) {
            Some(gate) => Some(Obstacle::Gate(GateId(gate))),
            None if failure.owner == Some(GameCollision::OWNER) => Some(Obstacle::Own),
            None => failure.owner.map(|solid| Obstacle::Solid(SolidId(solid))),
        };
        Refusal { cause: failure.cause, at: self.to_map_axes(failure.at.as_vec3()), obstacle }
    }

    /// The name that the mapper gave it, or else one such as `brush 12`.
    pub fn obstacle_name(&self, obstacle: Obstacle) -> String {
        match (obstacle, &self.provenance) {
            (Obstacle::Gate(gate), _) => self.gates()[gate.index()].name.clone(),
            (Obstacle::Solid(solid), Some(provenance)) => provenance.solids[solid.index()].name.clone(),
            (Obstacle::Solid(solid), None) => format!("solid {}", solid.0),
            (Obstacle::Own, _) => "the game's own collision".to_owned(),
        }
    }

    /// Where a solid was declared, as `file:line`. `None` for a gate, or in a stripped graph.
    pub fn obstacle_source(&self, obstacle: Obstacle) -> Option<String> {
        let (Obstacle::Solid(solid), Some(provenance)) = (obstacle, &self.provenance) else { return None };
        Some(provenance.show(provenance.solids[solid.index()].origin))
    }

    /// Its name, and where it was declared.
    pub fn obstacle_label(&self, obstacle: Option<Obstacle>) -> String {
        let Some(obstacle) = obstacle else { return "a solid".to_owned() };
        let source = self.obstacle_source(obstacle).map(|source| format!(" ({source})"));
        self.obstacle_name(obstacle) + &source.unwrap_or_default()
    }

    /// Where a node was declared, as `file:line`. `None` in a stripped graph.
    pub fn node_source(&self, node: NodeId) -> Option<String> {
        self.provenance.as_ref().map(|known| known.show(known.nodes[node.index()]))
    }

    /// A node's kind, place, facing and hint.
    pub(crate) fn node_summary(&self, id: NodeId) -> String {
        let node = &self.nodes[id.index()];
        let mut summary = format!("{} at {}", format!("{:?}", node.kind).to_lowercase(), self.show_point(node.at));
        if node.kind == NodeKind::Climb || node.hint.is_some() {
            summary += &format!(", yaw {}", node.yaw);
        }
        summary + &node.hint.as_ref().map(|hint| format!(", hint {:?}", hint.kind)).unwrap_or_default()
    }

    /// A link's cost, and what is special about it.
    pub(crate) fn link_summary(&self, link: Link<'_>) -> String {
        let away = self.gate_names(link.platforms_away).into_iter().map(|name| format!(", while {name} is shut"));
        let away = String::from_iter(away);
        let part = |part: &Part| format!(", {} to {}", part.by, self.show_point(self.to_map_axes(part.to.at)));
        let parts = String::from_iter(link.parts.iter().map(part));
        format!(
            "cost {}{parts}{}{}{away}",
            self.show_length(link.cost),
            if link.forced { ", forced" } else { "" },
            self.describe_gates(link.gates)
        )
    }

    /// A clause that names the gates passed, or nothing if there are none.
    pub fn describe_gates(&self, gates: &[GateId]) -> String {
        if gates.is_empty() { String::new() } else { format!(", through {}", self.gate_names(gates).join(" and ")) }
    }

    /// A node's name, or `#id` if it has none.
    pub fn node_label(&self, node: NodeId) -> String {
        self.nodes[node.index()].name.clone().unwrap_or_else(|| format!("#{}", node.0))
    }

    /// A hull's name.
    pub fn hull_name(&self, hull: HullId) -> &str {
        &self.hulls()[hull.index()].name
    }

    /// The names of some gates.
    pub fn gate_names(&self, gates: &[GateId]) -> Vec<&str> {
        gates.iter().map(|gate| self.gates()[gate.index()].name.as_str()).collect()
    }

    /// A length for a person, to the precision that the graph's units call for.
    pub fn show_length(&self, length: f32) -> String {
        self.header.frame.show_length(length)
    }

    /// A position for a person.
    pub fn show_point(&self, at: [f32; 3]) -> String {
        self.header.frame.show_point(at)
    }

    /// One clause that says what stopped the hull, where, and by how much.
    pub fn describe(&self, refusal: &Refusal, hull: HullId) -> String {
        let (hull, at, length) = (&self.hulls()[hull.index()], self.show_point(refusal.at), |of| self.show_length(of));
        let solid = self.obstacle_label(refusal.obstacle);
        let (step, slope) = (length(hull.step), hull.max_slope);
        match refusal.cause {
            Cause::Wall(rise) if rise < hull.height => {
                format!("blocked by {solid} at {at}: it rises {}, the step is {step}", length(rise))
            }
            Cause::Wall(_) | Cause::Obstacle => format!("blocked by {solid} at {at}"),
            Cause::Ceiling(room) => {
                format!(
                    "blocked by {solid} at {at}: the ceiling is {}, the hull is {}",
                    length(room),
                    length(hull.height)
                )
            }
            Cause::Gate => format!("blocked by the shut gate {solid} at {at}"),
            Cause::Blocker => format!("a blocker is in the way at {at}"),
            Cause::Banned => format!("an area near {at} is banned"),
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
            Cause::NoFloor => format!("no floor within {} below {at}", length(self.settings().settle_depth)),
            Cause::NoFooting => format!("no floor under the hull's middle at {at}: it hangs on the edge of {solid}"),
            Cause::JumpTooFar(across) => {
                format!("{} across, the limit is {}", length(across), length(hull.jump_across))
            }
            Cause::JumpTooHigh(apex) => format!("it must rise {}, the limit is {}", length(apex), length(hull.jump_up)),
            Cause::JumpTooDeep(depth) => {
                format!("it lands {} lower, the limit is {}", length(depth), length(hull.drop))
            }
            Cause::JumpStraightUp => "one end is straight above the other".to_owned(),
            Cause::OffLadder => {
                "the ends are not on one ladder: they face different ways or are out of line".to_owned()
            }
            Cause::NoStepOff => format!("no floor within reach of the ladder at {at}"),
            Cause::TooDeep => format!("the water at {at} is deeper than {}", length(hull.wade.unwrap_or_default())),
            Cause::OutOfWater => format!("there is no water at {at}"),
            Cause::NoShore => format!("no shore at {at}: a bank may be at most {step} above the water"),
            Cause::PlatformAway => format!("the platform {solid} is shut, so there is no floor near {at}"),
            Cause::WrongKindOfNode => "the hull has no move that uses this node".to_owned(),
        }
    }
}
