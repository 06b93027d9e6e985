//! The ladders, the made links and the goals of a level, as poses of one hull.

use std::collections::BTreeMap;

use glam::Vec3;
use petgraph::unionfind::UnionFind;

use super::link::Bans;
use crate::base::collision::SolidSet;
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::{Entity, EntityKind, HullId};
use crate::runtime::probe::{Cause, Pose, Prober, Scratch, Stance};

/// Inches between the places on a ladder from which stepping off is tried.
pub(super) const RUNG_SPACING: f32 = 36.0;

/// Inches from a button's side, or from that of an entity with no room at its middle, to the hull that uses it.
const BESIDE: f32 = 13.0;

/// For each ladder: its climb nodes and places between them, and whether the mapper placed any of those nodes.
pub(super) fn ladders(graph: &Graph, hull: HullId) -> impl Iterator<Item = (Vec<Pose>, bool)> {
    let hanging = |node| graph.pose(node, hull).filter(|pose| matches!(pose.stance, Stance::Hanging { .. }));
    let mut places = Vec::from_iter(graph.node_ids().filter_map(|node| Some((node, hanging(node)?))));
    let (mut sets, spacing) = (UnionFind::new(graph.nodes().len()), RUNG_SPACING * graph.units().inch() as f32);
    for link in graph.links(hull).filter(|link| link.by == Move::Climb && !link.forced) {
        let Some((low, high)) = hanging(link.from).zip(hanging(link.to)) else { continue };
        sets.union(link.from.0, link.to.0);
        // The heights are multiples of the spacing, so that a new node at one of them moves no other.
        let rungs = (low.at.z / spacing).floor() as i32 + 1..(high.at.z / spacing).ceil() as i32;
        let at = |rung: i32| low.at.lerp(high.at, (rung as f32 * spacing - low.at.z) / (high.at.z - low.at.z));
        places.extend(rungs.map(|rung| (link.from, Pose { at: at(rung), ..low })));
    }
    let mut ladders: BTreeMap<u32, (Vec<Pose>, bool)> = BTreeMap::new();
    for (node, pose) in places {
        let (poses, is_the_mappers) = ladders.entry(sets.find_mut(node.0)).or_default();
        poses.push(pose);
        *is_the_mappers |= graph.node_entity(node).is_none();
    }
    ladders.into_values()
}

/// The two ends of each link through a teleporter, a pad or a lift.
pub(super) fn made_links(graph: &Graph, hull: HullId) -> Vec<[Pose; 2]> {
    let links = graph.links(hull);
    let made = links.filter(|link| link.entity.is_some_and(|id| graph.level.entity(id).kind != EntityKind::Ladder));
    made.filter_map(|link| Some([graph.pose(link.from, hull)?, graph.pose(link.to, hull)?])).collect()
}

/// Where the hull stands to use each entity that a route may be asked to end at.
pub(super) fn goals(graph: &Graph, hull: HullId) -> Vec<Pose> {
    use EntityKind::{Button, Exit, Item, Key, Start, Trigger};
    let is_goal = |entity: &&Entity| matches!(entity.kind, Button | Trigger | Key | Item | Start | Exit);
    let (own, mut scratch, mut poses) = (graph.level.hull(hull), Scratch::default(), Vec::new());
    let aside = own.width / 2.0 + BESIDE * graph.units().inch() as f32;
    graph.level.prober(hull, &mut scratch).with_platforms(&|_| true, |prober| {
        for entity in graph.entities().iter().filter(is_goal).filter(|entity| entity.is_for(hull)) {
            let bounds = Bounds::of([entity.min, entity.max].map(|corner| graph.to_z_up(corner)));
            let middle = bounds.centre().with_z(bounds.centre().z.min(bounds.min.z + own.height / 2.0));
            let under = stand_near(prober, middle);
            poses.extend(under);
            // A button's middle is often in a wall, or under a ledge that is no place to press it from.
            if under.is_none() || entity.kind == Button {
                let sides = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
                let beside = sides.map(|side| middle + side * (bounds.size() / 2.0 + aside));
                poses.extend(beside.into_iter().filter_map(|at| prober.settle_position(at).ok()));
            }
        }
    });
    poses.retain(|pose| !Bans { graph, hull }.stop(pose.at.as_dvec3(), pose.at.as_dvec3()));
    poses
}

/// Places the hull as the router places the end of a route.
fn stand_near(prober: &mut Prober<'_>, at: Vec3) -> Option<Pose> {
    match prober.settle_position(at) {
        Err(failure) if failure.cause == Cause::NoRoom => prober.nudge(Pose::standing(at), &SolidSet::default()),
        Err(failure) if failure.cause == Cause::NoFooting => prober.step_back_from_edge(failure.at),
        settled => settled.ok(),
    }
}
