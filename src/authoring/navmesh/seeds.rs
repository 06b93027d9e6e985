//! The points from which a surface is explored: nodes, player starts and seeds.

use glam::Vec3;

use super::SurfaceError;
use super::tile::TileBuilder;
use crate::base::collision::SolidSet;
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Graph, NodeKind};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, ProbeFailure, Scratch, Stance};
use crate::runtime::route::RequestError;

/// The hull's positions at those points.
pub(super) struct StartPoints {
    pub feet: Vec<Vec3>,
    pub swimming: Vec<Pose>,
    /// Whether there is no seed, ground node or usable player start.
    pub are_missing: bool,
}

impl StartPoints {
    /// Leaves out the nodes that were made for entities, and the points that are far from the box.
    pub fn new(builder @ TileBuilder { graph, hull, .. }: TileBuilder<'_>, seeds: &[[f32; 3]]) -> StartPoints {
        let (mut feet, mut swimming) = (Vec::new(), Vec::new());
        let stand = |at| stand_at_seed(graph, hull, at).ok().map(|pose| pose.at);
        let is_near = |at: &[f32; 3]| builder.builds_at(graph.to_z_up(*at));
        for at in seeds.iter().chain(&graph.level.starts).copied().filter(is_near) {
            feet.extend(stand(at));
            swimming.extend(graph.level.prober(hull, &mut Scratch::default()).float(graph.to_z_up(at)));
        }
        let nodes = || graph.node_ids().filter(|&id| graph.node_entity(id).is_none() && is_near(&graph.nodes[id].at));
        let has_nodes = nodes().any(|id| graph.nodes[id].linked && graph.nodes[id].kind == NodeKind::Ground);
        let are_missing = !seeds.iter().any(is_near) && feet.is_empty() && !has_nodes;
        for pose in nodes().filter_map(|node| graph.pose(node, hull)) {
            match pose.stance {
                Stance::Standing | Stance::Pinned => feet.push(pose.at),
                Stance::Swimming => swimming.push(pose),
                _ => {}
            }
        }
        // A forced link, such as a teleport, may end over the floor.
        let ends = graph.links(hull).filter(|link| link.forced).filter_map(|link| graph.pose(link.to, hull));
        feet.extend(ends.filter(|end| end.stance == Stance::Forced).filter_map(|end| stand(graph.to_map_axes(end.at))));
        StartPoints { feet, swimming, are_missing }
    }
}

/// Whether the hull has no seed, ground node or usable player start, in or near the box.
pub(crate) fn lacks_seeds(graph: &Graph, hull: HullId, seeds: &[[f32; 3]], within: Option<Bounds>) -> bool {
    StartPoints::new(TileBuilder::new(graph, hull, within), seeds).are_missing
}

/// Where the hull stands when it is put at a seed, moved sideways if that is too near a wall.
fn stand_at_seed(graph: &Graph, hull: HullId, seed: [f32; 3]) -> Result<Pose, ProbeFailure> {
    let at = graph.to_z_up(seed);
    graph.level.prober(hull, &mut Scratch::default()).place_on_decks(|prober| {
        prober.settle(at).or_else(|failure| prober.nudge(Pose::standing(at), &SolidSet::default()).ok_or(failure))
    })
}

/// Rejects an unknown hull, and a seed at which none of the hulls can be.
pub(crate) fn check_seeds(graph: &Graph, hulls: &[HullId], seeds: &[[f32; 3]]) -> Result<(), SurfaceError> {
    if let Some(&unknown) = hulls.iter().find(|hull| hull.index() >= graph.hulls().len()) {
        return Err(RequestError::UnknownHull(unknown).into());
    }
    for &seed in seeds {
        let at = graph.to_z_up(RequestError::check_position(seed)?);
        let refusal = |&hull: &HullId| {
            let failure = stand_at_seed(graph, hull, seed).err()?;
            let walks = graph.level.hull(hull).moves.contains(Move::Walk);
            (walks || graph.level.prober(hull, &mut Scratch::default()).hover(at).is_err()).then_some((hull, failure))
        };
        if let Some(&[(hull, failure), ..]) = hulls.iter().map(refusal).collect::<Option<Vec<_>>>().as_deref() {
            let (name, seed) = (graph.hull_name(hull), graph.show_point(seed));
            let why = graph.describe(&graph.refusal(failure), hull);
            return Err(SurfaceError::BadSeed(format!("{name} cannot be at the seed {seed}: {why}")));
        }
    }
    Ok(())
}
