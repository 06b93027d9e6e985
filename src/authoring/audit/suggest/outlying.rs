//! Filters the sites on floor that only a drop, a jump, a ladder or a swim leads to.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Suggestion;
use super::draft::Site;
use crate::authoring::audit::space::{Mover, Space, nearest_first, point_tree};
use crate::authoring::navmesh::reaches_without_walking;
use crate::base::geometry::Move;
use crate::runtime::graph::NodeKind;
use crate::runtime::probe::Pose;

/// The least area, in hull footprints, that gets nodes. A smaller piece is a crate's top or a ledge, which a route can
/// jump to without a node.
const LEAST_AREA: f32 = 16.0;

/// A graph with at most this many nodes may be only a starting place, such as a balcony. A larger floor below it is
/// then the level, and not a trap.
const FEW_NODES: usize = 8;

/// Removes the sites on floor that no walk reaches, unless the piece is large and they would be neither an island nor a
/// trap.
pub(super) fn drop_unlinked(space: &Space<'_>, earlier: &[Suggestion], sites: &mut Vec<Site>) {
    let (Some(floor), mover @ Mover { graph, hull, .. }) = (&space.floor, space.mover) else { return };
    let outlying = |site: &Site| floor.piece_at(site.pose.at).filter(|&piece| !floor.is_seeded(piece));
    let pose_of = |node: &Suggestion| match node.kind {
        NodeKind::Ground => mover.pose(graph.to_z_up(node.at)),
        NodeKind::Swim => Mover { by: Move::Swim, ..mover }.pose(graph.to_z_up(node.at)),
        _ => None,
    };
    let mut linked = Vec::from_iter(graph.hull_links(hull).poses.iter().flatten().copied());
    linked.extend(earlier.iter().filter_map(pose_of));
    let mut unlinked: BTreeMap<u32, Vec<Pose>> = BTreeMap::new();
    for site in &*sites {
        outlying(site).map_or(&mut linked, |piece| unlinked.entry(piece).or_default()).push(site.pose);
    }
    let areas = floor.piece_areas();
    loop {
        let tree = point_tree(linked.iter().map(|pose| pose.at).enumerate());
        let near = |pose: Pose| nearest_first(&tree, pose.at, mover.range()).map(|index| linked[index]);
        let leads = |from, to| mover.probe(|prober| reaches_without_walking(graph, hull, prober, from, to));
        let is_entered = |&pose: &Pose| near(pose).any(|other| leads(other, pose));
        let is_left = |&pose: &Pose| near(pose).any(|other| leads(pose, other));
        let is_sound = |piece: &u32, poses: &mut Vec<Pose>| {
            areas[piece] >= LEAST_AREA * mover.width().powi(2)
                && poses.par_iter().any(is_entered)
                && (linked.len() <= poses.len().min(FEW_NODES) || poses.par_iter().any(is_left))
        };
        let added = Vec::from_iter(unlinked.extract_if(.., is_sound).flat_map(|(_, poses)| poses));
        if added.is_empty() {
            break;
        }
        linked.extend(added);
    }
    sites.retain(|site| outlying(site).is_none_or(|piece| !unlinked.contains_key(&piece)));
}
