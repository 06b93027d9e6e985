//! The moves that a route is made of, before they become public [`Leg`]s.

use std::sync::Arc;

use super::Leg;
use crate::base::geometry::Move;
use crate::runtime::graph::{Edge, Endpoint, Gates, HullLinks, Part, gates_of_all};
use crate::runtime::level::EntityId;
use crate::runtime::probe::Pose;

/// A move that the level allows. Its gates may still block it.
#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub by: Move,
    /// The cost with every gate open.
    pub cost: f32,
    pub gates: Gates,
    /// The platforms that must be shut.
    pub away: Gates,
    /// `None` if a moveprobe found the hop.
    pub link: Option<Edge>,
    /// A jump's height above its take-off.
    pub apex: Option<f32>,
    /// The teleporter, pad or lift that carries the hull.
    pub entity: Option<EntityId>,
    /// The steps of a compound hop: round blockers, out of a ban, or to and from a jump.
    pub steps: Option<Arc<[Step]>>,
}

impl Hop {
    /// A single move that passes no gate.
    pub fn simple(by: Move, cost: f32) -> Hop {
        Hop { by, cost, gates: Gates::new(), away: Gates::new(), link: None, apex: None, entity: None, steps: None }
    }

    /// A hop of several steps, whose main move is `by`.
    pub fn compound(by: Move, steps: Vec<Step>) -> Hop {
        let hops = || steps.iter().map(|step| &step.hop);
        let (gates, away) = (gates_of_all(hops().map(|hop| &hop.gates)), gates_of_all(hops().map(|hop| &hop.away)));
        let cost = hops().map(|hop| hop.cost).sum();
        Hop { gates, away, steps: Some(steps.into()), ..Hop::simple(by, cost) }
    }

    pub fn from_link(links: &HullLinks, edge: &Edge) -> Hop {
        let (attributes, link) = (links.attributes(edge), Some(*edge));
        let step = |Part { by, to, cost, gates, away, apex, entity, .. }| {
            Step::to_pose(to, Hop { by, cost, gates, away, link, apex, entity, steps: None })
        };
        let steps = (!attributes.parts.is_empty()).then(|| attributes.parts.iter().cloned().map(step).collect());
        let (gates, away) = (attributes.gates.clone(), attributes.away.clone());
        Hop { by: edge.by, cost: edge.cost, gates, away, link, apex: attributes.apex, entity: attributes.entity, steps }
    }

    /// Whether the hop is a walk that leaves the straight line.
    pub fn is_detour(&self) -> bool {
        self.by == Move::Walk && self.steps.is_some()
    }
}

/// A hop with its destination.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub to: Endpoint,
    pub hop: Hop,
}

impl Step {
    /// A step that ends off the graph.
    pub fn to_pose(pose: Pose, hop: Hop) -> Step {
        Step { to: Endpoint { node: None, pose }, hop }
    }

    /// Returns `path` with this step appended. A compound hop is appended as its separate steps.
    pub fn appended_to(self, mut path: Vec<Step>) -> Vec<Step> {
        match self.hop.steps.as_deref() {
            None => path.push(self),
            Some([]) => {}
            Some([steps @ .., last]) => {
                path.reserve(steps.len() + 1);
                path.extend_from_slice(steps);
                path.push(Step { to: self.to, hop: last.hop.clone() });
            }
        }
        path
    }
}

/// Empty lists that the next route reuses, to avoid allocation.
#[derive(Default)]
pub(super) struct BufferPool {
    pub steps: Vec<Step>,
    pub flags: Vec<bool>,
    pub legs: Vec<Leg>,
}
