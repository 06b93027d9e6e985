//! The floor that a hull reaches by its other moves: drops, jumps, ladders and swimming.
//!
//! The search is breadth-first. From each place that the last step reached, it probes a few places on each nearby piece
//! of floor or body of water that is not yet reached. One clear move adds that whole piece or body.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::grid::middle_of;
use super::stitcher::TileStitcher;
use super::{SurfaceError, validate};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Body, Bounds, Move};
use crate::runtime::graph::Graph;
use crate::runtime::level::{Area, HullId};
use crate::runtime::probe::{Pose, Prober, Scratch, Stance};

/// Inches between the places on a ladder from which stepping off is tried.
const RUNG_SPACING: f32 = 36.0;

/// The water that a hull can swim in, as points of a lattice.
#[derive(Default)]
pub(crate) struct WaterSamples {
    pub spacing: f32,
    /// Each connected body's points, and whether each point is beside the water's surface or a solid.
    pub bodies: Vec<Vec<(Pose, bool)>>,
}

/// A piece of floor or a body of water. One clear move into it reaches all of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Group {
    /// Holds the rectangle that represents the piece.
    Floor(u32),
    Water(usize),
}

/// A place where a move may start or end.
struct Place {
    at: Vec3,
    /// A move is tried only if one end is on a boundary. Wherever any move is clear, one from a boundary is clear too.
    is_boundary: bool,
    pose: OnceLock<Option<Pose>>,
}

impl Place {
    fn of_pose((pose, is_boundary): (Pose, bool)) -> Place {
        Place { at: pose.at, is_boundary, pose: Some(pose).into() }
    }
}

struct Explorer<'a, 'b> {
    graph: &'a Graph,
    hull: HullId,
    stitcher: &'b mut TileStitcher<'a>,
    /// The box, relative to a place, that holds every place that one move can lead to.
    span: Bounds,
}

/// Marks all the floor that the hull can get to from `reached`, from its ladders and from `swimming`.
pub(super) fn explore(
    stitcher: &mut TileStitcher<'_>,
    reached: Vec<u32>,
    swimming: impl Iterator<Item = Pose>,
    waters: &WaterSamples,
) -> Result<(), SurfaceError> {
    let (graph, hull) = (stitcher.graph, stitcher.hull);
    let explorer = Explorer { graph, hull, span: span(graph, hull, waters), stitcher };
    let off_floor = ladder_poses(graph, hull).into_iter().chain(swimming).map(|pose| Place::of_pose((pose, true)));
    let mut sources = Vec::from_iter(off_floor.chain(explorer.floor_sources(reached, waters)));
    let mut unreached_water: BTreeSet<usize> = (0..waters.bodies.len()).collect();
    let water = |body: usize| waters.bodies[body].iter().copied().map(Place::of_pose);
    while !sources.is_empty() {
        let rects = explorer.stitcher.unreached_near(sources.iter().map(|source| around(explorer.span, source)))?;
        let floor =
            rects.into_iter().map(|rect| (Group::Floor(explorer.stitcher.piece_of(rect)), explorer.place(rect)));
        let wet = unreached_water.iter().flat_map(|&body| water(body).map(move |place| (Group::Water(body), place)));
        let entered = explorer.entered(&sources, &Vec::from_iter(floor.chain(wet)));

        let mut rects = Vec::new();
        sources.clear();
        for group in entered {
            match group {
                Group::Floor(rect) => rects.push(rect),
                Group::Water(body) => sources.extend(unreached_water.take(&body).into_iter().flat_map(water)),
            }
        }
        let reached = explorer.stitcher.walk_from(&rects)?;
        sources.extend(explorer.floor_sources(reached, waters));
    }
    Ok(())
}

fn around(span: Bounds, source: &Place) -> Bounds {
    Bounds { min: source.at + span.min, max: source.at + span.max }
}

fn span(graph: &Graph, hull: HullId, waters: &WaterSamples) -> Bounds {
    let (own, inch) = (graph.level.hull(hull), graph.units().inch() as f32);
    let (jumps, drops) = (own.moves.contains(Move::Jump), own.moves.contains(Move::Drop));
    // Far enough for a step off a ladder or onto a bank, and from the middle of one rectangle to that of the next.
    let near = (2.0 * own.width + RUNG_SPACING * inch).max(2.0 * waters.spacing);
    let across = near + if jumps { own.jump_across.min(graph.settings().link_range) } else { own.width };
    let up = near.max(if jumps { own.jump_up + own.step } else { 0.0 });
    let down = near.max(if jumps || drops { own.drop + own.step } else { 0.0 });
    Bounds { min: -Vec3::new(across, across, down), max: Vec3::new(across, across, up) }
}

/// The climb nodes, and places on the links between them.
fn ladder_poses(graph: &Graph, hull: HullId) -> Vec<Pose> {
    let hanging = |node| graph.pose(node, hull).filter(|pose| matches!(pose.stance, Stance::Hanging { .. }));
    let mut poses = Vec::from_iter(graph.node_ids().filter_map(hanging));
    let climbs = graph.links(hull).filter(|link| link.by == Move::Climb && !link.forced && link.from < link.to);
    for (from, to) in climbs.filter_map(|link| hanging(link.from).zip(hanging(link.to))) {
        let count = (from.at.distance(to.at) / (RUNG_SPACING * graph.units().inch() as f32)).ceil() as u32;
        poses.extend((1..count).map(|rung| Pose { at: from.at.lerp(to.at, rung as f32 / count as f32), ..from }));
    }
    poses
}

impl Explorer<'_, '_> {
    fn floor_sources(&self, rects: Vec<u32>, waters: &WaterSamples) -> impl Iterator<Item = Place> {
        let moves = self.graph.level.hull(self.hull).moves;
        let leaves_the_floor = moves.contains(Move::Drop) || moves.contains(Move::Jump) || !waters.bodies.is_empty();
        rects.into_iter().filter(move |_| leaves_the_floor).map(|rect| self.place(rect))
    }

    fn place(&self, index: u32) -> Place {
        let rect = self.stitcher.rect(index);
        let at = rect.point(self.stitcher.grid, middle_of(rect.middle_cell()));
        Place { at, is_boundary: rect.walls().next().is_some(), pose: OnceLock::new() }
    }

    /// The groups that some move from a source enters. The result does not depend on the order of the threads.
    fn entered(&self, sources: &[Place], targets: &[(Group, Place)]) -> BTreeSet<Group> {
        let entries = targets.iter().map(|target| GeomWithData::new(target.1.at.to_array(), target));
        let tree = RTree::bulk_load(entries.collect());
        let is_entered: HashMap<Group, AtomicBool> = targets.iter().map(|(group, _)| (*group, false.into())).collect();
        sources.par_iter().for_each_init(Scratch::default, |scratch, from| {
            let Bounds { min, max } = around(self.span, from);
            let near = tree.locate_in_envelope(AABB::from_corners(min.to_array(), max.to_array()));
            let mut near: Vec<_> = near.map(|entry| entry.data).collect();
            near.retain(|(_, to)| from.is_boundary || to.is_boundary);
            near.sort_by_cached_key(|(group, to)| {
                (*group, to.at.distance(from.at).to_bits(), to.at.to_array().map(f32::to_bits))
            });
            for same_group in near.chunk_by(|a, b| a.0 == b.0) {
                let is_entered = &is_entered[&same_group[0].0];
                // The gaps between the targets that are tried grow with distance.
                let ranks = std::iter::successors(Some(0), |rank| Some(rank + 1 + rank / 2));
                let mut tried = ranks.map_while(|rank| same_group.get(rank));
                let passes = |prober: &mut Prober<'_>| tried.any(|(_, to)| self.leads(prober, from, to));
                if !is_entered.load(Ordering::Relaxed)
                    && self.graph.level.prober(self.hull, scratch).with_platforms(&|_| true, passes)
                {
                    is_entered.store(true, Ordering::Relaxed);
                }
            }
        });
        is_entered.into_iter().filter_map(|(group, is_entered)| is_entered.into_inner().then_some(group)).collect()
    }

    fn leads(&self, prober: &mut Prober<'_>, from: &Place, to: &Place) -> bool {
        let mut pose =
            |place: &Place| *place.pose.get_or_init(|| validate::stand_on_rect(prober, self.stitcher.grid, place.at));
        let Some((end, start)) = pose(to).and_then(|end| Some((end, pose(from)?))) else { return false };
        reaches_without_walking(self.graph, self.hull, prober, start, end)
    }
}

/// Whether the hull gets from one pose to the other by a drop, a jump, a climb or a swim, and enters no ban.
pub(crate) fn reaches_without_walking(
    graph: &Graph,
    hull: HullId,
    prober: &mut Prober<'_>,
    from: Pose,
    to: Pose,
) -> bool {
    let own = graph.level.hull(hull);
    let is_banned = |leg: &[DVec3]| enters_area(graph, hull, leg[0], leg[1], |area| area.bans(&own.allow));
    let passes = |prober: &mut Prober<'_>, by, from, to| {
        prober.attempt(by, from, to).is_ok() && !prober.scratch.feet().windows(2).any(is_banned)
    };
    let plain = from.move_to(to).filter(|&by| matches!(by, Move::Climb | Move::Swim) && own.moves.contains(by));
    let others = [(Move::Drop, from.may_drop_to(to)), (Move::Jump, from.may_jump_to(to))];
    let mut others = others.into_iter().filter(|&(by, is_possible)| is_possible && own.moves.contains(by));
    plain.is_some_and(|by| passes(prober, by, from, to))
        || others.any(|(by, _)| {
            from.may_move_straight(to) && passes(prober, by, from, to)
                || (prober.split(by, from, to, None))
                    .is_ok_and(|segments| segments.iter().all(|part| passes(prober, part.by, part.from, part.to)))
        })
}

/// Whether feet that move in a straight line enter an area that passes `filter`.
pub(crate) fn enters_area(graph: &Graph, hull: HullId, from: DVec3, to: DVec3, filter: impl Fn(&Area) -> bool) -> bool {
    // The feet are an inch tall, so that they enter an area that starts at the floor.
    let feet = Body { above: graph.units().inch(), ..Body::POINT };
    let (areas, mut entered) = (graph.level.areas_of(hull), false);
    areas.solids.visit(&Region::swept(&feet, from, to), &mut |solid| {
        entered |= filter(&areas.list[solid.owner as usize]) && solid.overlap(&feet, from, to).is_some();
    });
    entered
}
