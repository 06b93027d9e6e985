//! Reproduces the traces with which the engine places its nodes.

use glam::{DVec3, Vec3};

use super::EngineHull;
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Body, Footprint};
use crate::runtime::graph::Graph;
use crate::runtime::level::GateKind;

/// Inches that the engine drops a node at most.
const DROP: f64 = 384.0;
/// Inches by which the engine raises a node, both before and after its drop.
const LIFT: f64 = 0.1;
/// Inches by which the engine's traces stop short of a surface.
const SKIN: f64 = 1.0 / 32.0;

pub(super) enum Trace {
    StartsSolid,
    /// Holds the fraction of the distance at which it hits.
    Hits(f64),
    Clear,
}

/// Sweeps a box through the level, and through the movables and decks that are present when the level starts.
pub(super) fn trace(graph: &Graph, body: &Body, from: DVec3, to: DVec3) -> Trace {
    let (region, mut first) = (Region::swept(body, from, to), None::<f64>);
    let mut meet = |solid: Solid<'_>| {
        let Some([fraction, _]) = solid.overlap(body, from, to) else { return };
        // A displacement has no inside to start in.
        if fraction > 0.0 || matches!(solid.shape, SolidShape::Convex(_)) {
            first = Some(first.map_or(fraction, |nearer| nearer.min(fraction)));
        }
    };
    graph.level.solids.visit(&region, &mut meet);
    graph.level.gate_solids.visit(&region, &mut |solid| {
        let gate = &graph.gates()[solid.owner as usize];
        if gate.kind == GateKind::Movable && !gate.open {
            meet(solid);
        }
    });
    graph.level.decks.visit(&region, &mut |solid| {
        if graph.gates()[solid.owner as usize].open {
            meet(solid);
        }
    });
    match first {
        Some(0.0) => Trace::StartsSolid,
        Some(fraction) => Trace::Hits(fraction),
        None => Trace::Clear,
    }
}

/// Drops a plate as wide as a hull.
pub(super) fn drop_plate(graph: &Graph, width: f32, from: DVec3, inches: f64) -> Trace {
    // The engine counts touching as a collision, and a plate with no thickness would miss a flat displacement.
    let noise = graph.level.tolerance().noise();
    let plate = Body { footprint: Footprint::Box, half: f64::from(width) / 2.0 + noise, below: 0.0, above: noise };
    trace(graph, &plate, from, from - DVec3::Z * (inches * graph.units().inch()))
}

/// Drops the hull from `at`, and returns the height of its position relative to `at`.
pub(super) fn offset(graph: &Graph, hull: &EngineHull, at: DVec3) -> f32 {
    let inch = graph.units().inch();
    let feet = match drop_plate(graph, hull.spec.width, at + DVec3::Z * (LIFT * inch), DROP) {
        Trace::StartsSolid => 0.0,
        Trace::Hits(fraction) => LIFT - fraction * DROP + SKIN,
        Trace::Clear => LIFT - DROP,
    };
    ((feet + LIFT) * inch) as f32 + hull.feet_to_position()
}

/// The game moves a strider's node to the height of its body above the ground.
pub(super) fn strider_origin(graph: &Graph, placed: Vec3) -> Vec3 {
    const FOOT_WIDTH: f64 = 32.0;
    const HEIGHT: f64 = 490.0;
    const DEPTH: f64 = 2048.0;
    let inch = graph.units().inch();
    match drop_plate(graph, (FOOT_WIDTH * inch) as f32, placed.as_dvec3(), DEPTH) {
        Trace::Hits(fraction) => placed + Vec3::Z * ((HEIGHT + SKIN - fraction * DEPTH) * inch) as f32,
        Trace::StartsSolid | Trace::Clear => placed,
    }
}

impl EngineHull {
    /// In the engine a centred hull's position is its centre, even on the ground.
    pub(super) fn feet_to_position(&self) -> f32 {
        if self.spec.centred { self.spec.height / 2.0 } else { 0.0 }
    }
}
