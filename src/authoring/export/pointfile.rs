//! Writes a pointfile: one line through a list of points, which Hammer and TrenchBroom draw and fly the camera along.

use glam::Vec3;

use super::Dump;
use crate::base::diagnostic::Diagnostic;
use crate::runtime::graph::{Graph, NodeId};

/// Inches.
const MARK_RADIUS: f32 = 24.0;

pub(super) fn render(dump: &Dump<'_>) -> String {
    let graph = dump.graph;
    let mut points: Vec<[f32; 3]> = match dump.route {
        Some(route) => route.legs.iter().flat_map(|leg| graph.line_of(leg.from, leg.to, leg.apex)).collect(),
        None => dump.findings.iter().flat_map(|finding| mark(graph, finding)).collect(),
    };
    points.dedup();
    // A line on the floor would be hidden in it.
    let lift = Vec3::Z * 4.0 * graph.units().inch() as f32;
    let raised = points.into_iter().map(|at| graph.to_map_axes(graph.to_z_up(at) + lift));
    raised.map(|at| at.map(|axis| graph.show_length(axis)).join(" ") + "\n").collect()
}

/// A line from the finding's node to its position, and then a 3D cross at that position.
fn mark(graph: &Graph, finding: &Diagnostic) -> Vec<[f32; 3]> {
    let Some(at) = finding.at.map(|at| graph.to_z_up(at)) else { return Vec::new() };
    let arms = Vec3::AXES.map(|axis| axis * MARK_RADIUS * graph.units().inch() as f32);
    let node = finding.nodes.first().map(|&node| graph.nodes.placed_at(NodeId(node)));
    let cross = arms.into_iter().flat_map(|arm| [at, at + arm, at - arm]);
    node.into_iter().chain(cross).chain([at]).map(|at| graph.to_map_axes(at)).collect()
}
