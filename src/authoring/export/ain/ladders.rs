//! Ladders as the engine has them. A climb node is either a ladder's bottom, or has exit nodes to step off at.

use glam::{DVec3, Vec3};

use super::floor::{self, Trace, drop_plate, trace};
use super::{AinNode, EngineHull, TRACE_HULL};
use crate::base::geometry::{Body, Footprint, heading};
use crate::runtime::graph::Graph;

/// Inches between a climber and the ladder.
const GAP: f64 = 8.0;
/// Inches above its floor within which a climb node is a bottom.
const BOTTOM_HEIGHT: f64 = 37.0;
/// Inches below a climb node within which an exit must have its floor.
const EXIT_HEIGHT: f64 = 36.0;

const EXITS: [u32; 3] = [AinNode::EXIT_FORWARD, AinNode::EXIT_LEFT, AinNode::EXIT_RIGHT];

pub(super) struct ClimbNode<'a> {
    pub graph: &'a Graph,
    pub origin: Vec3,
    pub yaw: f32,
}

impl ClimbNode<'_> {
    /// Where the engine puts a hull at a node with this role, before adding the hull's offset.
    pub fn position(&self, role: u32, hull: &EngineHull) -> DVec3 {
        let shift = f64::from(hull.spec.width) / 2.0 + GAP * self.graph.units().inch();
        let forward = heading(self.yaw.into()) * shift;
        let level = match role {
            AinNode::EXIT_FORWARD => forward,
            AinNode::EXIT_LEFT => 2.0 * forward.perp() - forward,
            AinNode::EXIT_RIGHT => -2.0 * forward.perp() - forward,
            _ => -forward,
        };
        self.origin.as_dvec3() + level.extend(0.0)
    }

    pub fn is_bottom(&self, hulls: &[EngineHull]) -> bool {
        let (tracer, start) = (&hulls[TRACE_HULL].spec, self.position(AinNode::ON_LADDER, &hulls[TRACE_HULL]));
        let (half, half_height) = (f64::from(tracer.width) / 2.0, f64::from(tracer.height) / 2.0);
        let body = Body { footprint: Footprint::Box, half, below: half_height, above: half_height };
        let end = start - DVec3::Z * (BOTTOM_HEIGHT * self.graph.units().inch());
        matches!(trace(self.graph, &body, start, end), Trace::Hits(_))
    }

    /// The roles of its exits, in the engine's order.
    pub fn exits(&self, hulls: &[EngineHull]) -> Vec<u32> {
        // Raise the ray, so that it does not graze a floor that is level with the node.
        let clear_of_the_floor = DVec3::Z * self.graph.level.tolerance().clearance();
        let position = |role| self.position(role, &hulls[TRACE_HULL]) + clear_of_the_floor;
        let is_exit = |&role: &u32, width: f32| {
            matches!(trace(self.graph, &Body::POINT, position(AinNode::ON_LADDER), position(role)), Trace::Clear)
                && matches!(drop_plate(self.graph, width, position(role), EXIT_HEIGHT), Trace::Hits(_))
        };
        let found = |width| Vec::from_iter(EXITS.into_iter().filter(|role| is_exit(role, width)));
        // The engine looks for floor with a ray. Where that finds none, a wider foot may still keep the ladder in use.
        let exits = found(0.0);
        if exits.is_empty() { found(hulls[TRACE_HULL].spec.width) } else { exits }
    }

    /// Drops each hull at the exit's own position. The engine drops it at the ladder, where it can miss the ledge.
    pub fn exit_offsets(&self, role: u32, hulls: &[EngineHull]) -> Vec<f32> {
        let offset = |hull| {
            let dropped = floor::offset(self.graph, hull, self.position(role, hull));
            let level = hull.feet_to_position();
            if f64::from(level - dropped) > EXIT_HEIGHT * self.graph.units().inch() { level } else { dropped }
        };
        hulls.iter().map(offset).collect()
    }
}
