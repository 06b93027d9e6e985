//! One look along a pair of nodes, for all the hulls that stand level at its start.
//!
//! While a level floor lies under the line itself, a hull of any size slides along it until it touches something. So
//! one that touches nothing arrives, and one whose first touch is more than a step high is blocked.

use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::collision::{Region, Solids};
use crate::base::geometry::Body;
use crate::runtime::graph::{Graph, HullId, NodeId};
use crate::runtime::probe::{Pose, Stance, WalkResult};

/// A bit for each of the first hulls.
type Hulls = u16;

#[derive(Clone, Copy, Default)]
struct Verdicts {
    pass: Hulls,
    are_blocked: Hulls,
    /// Of those, the ones whose wall is higher than their jump.
    cannot_jump: Hulls,
}

pub(super) struct SharedSweeps<'a> {
    graph: &'a Graph,
    poses: &'a [Vec<Option<Pose>>],
    /// For each node, the pairs that leave it and have been looked along. Empty if there is one hull.
    known: Vec<Mutex<FxHashMap<NodeId, Verdicts>>>,
}

/// One hull's slide, with the fractions of the way at which it first touches anything, a wall, and a wall too high to jump.
struct Slide {
    hull: HullId,
    body: Body,
    step: f64,
    jump_up: f64,
    touch: f64,
    wall: f64,
    high_wall: f64,
}

impl<'a> SharedSweeps<'a> {
    pub fn new(graph: &'a Graph, poses: &'a [Vec<Option<Pose>>]) -> SharedSweeps<'a> {
        let count = if poses.len() > 1 { graph.nodes.len() } else { 0 };
        SharedSweeps { graph, poses, known: (0..count).map(|_| Mutex::default()).collect() }
    }

    /// What the level alone does to the hull's walk, if a slide shows it.
    pub fn foresee(&self, hull: HullId, from: NodeId, to: NodeId) -> Option<WalkResult> {
        let (bit, verdicts) = self.verdicts(hull, from, to)?;
        (verdicts.pass & bit != 0)
            .then_some(WalkResult::Passes)
            .or((verdicts.are_blocked & bit != 0).then_some(WalkResult::Blocked))
    }

    /// Whether a slide shows a wall that the hull cannot jump.
    pub fn is_too_high(&self, hull: HullId, from: NodeId, to: NodeId) -> bool {
        self.verdicts(hull, from, to)
            .is_some_and(|(bit, verdicts)| verdicts.are_blocked & verdicts.cannot_jump & bit != 0)
    }

    /// With the hull's bit.
    fn verdicts(&self, hull: HullId, from: NodeId, to: NodeId) -> Option<(Hulls, Verdicts)> {
        let bit = (1 as Hulls).checked_shl(hull.0)?;
        let mut known = self.known.get(from.index())?.lock().unwrap_or_else(PoisonError::into_inner);
        Some((bit, *known.entry(to).or_insert_with(|| self.look(from, to).unwrap_or_default())))
    }

    fn look(&self, from: NodeId, to: NodeId) -> Option<Verdicts> {
        let standing = |hull: HullId, node: NodeId| {
            self.poses[hull.index()][node.index()].filter(|pose| pose.stance == Stance::Standing).map(|pose| pose.at)
        };
        let hulls = || self.graph.hull_ids().take(Hulls::BITS as usize).filter(|&hull| standing(hull, to).is_some());
        let start = hulls().find_map(|hull| standing(hull, from))?;
        let slide = |hull| {
            let params = self.graph.params(hull);
            Slide {
                hull,
                body: params.sliding_body(),
                step: params.more_than_a_step(),
                jump_up: params.more_than_a_jump(),
                touch: f64::INFINITY,
                wall: f64::INFINITY,
                high_wall: f64::INFINITY,
            }
        };
        let mut slides: SmallVec<[Slide; 10]> =
            hulls().filter(|&hull| standing(hull, from) == Some(start)).map(slide).collect();
        let (tolerance, start) = (self.graph.header.frame.tolerance(), start.as_dvec3());
        let end = standing(slides.get(1)?.hull, to)?.as_dvec3().with_z(start.z);
        let widest = slides.iter().fold(Body::POINT, |so_far, Slide { body, .. }| Body {
            half: so_far.half.max(body.half),
            above: so_far.above.max(body.above),
            ..so_far
        });

        let sole = Body { half: tolerance.lookahead(), below: tolerance.rounding() / 4.0, ..Body::POINT };
        let mut floors = SmallVec::<[[f64; 2]; 16]>::new();
        self.graph.level.visit(&Region::swept(&Body { below: sole.below, ..widest }, start, end), &mut |solid| {
            if f64::from(solid.shape.bounds().max.z) <= start.z {
                floors.extend(solid.overlap(&sole, start, end));
            } else if let Some([soonest, _]) = solid.overlap(&widest, start, end) {
                for slide in slides.iter_mut().filter(|slide| soonest <= slide.wall) {
                    let Some([touch, past]) = solid.overlap(&slide.body, start, end) else { continue };
                    let raised = [start, end].map(|at| at + DVec3::Z * slide.step);
                    let wall = solid
                        .overlap(&slide.body, raised[0], raised[1])
                        .map(|[enter, leave]| (enter.max(touch), leave.min(past)));
                    // The probe looks ahead, and could miss a mere graze.
                    let wall = wall
                        .filter(|(enter, leave)| (leave - enter) * start.distance(end) > 4.0 * tolerance.lookahead());
                    if let Some((at, _)) = wall.filter(|&(at, _)| at < slide.high_wall) {
                        let overhead = [start, end].map(|at| at + DVec3::Z * slide.jump_up);
                        let is_high =
                            solid.overlap(&slide.body, overhead[0], overhead[1]).is_some_and(|[enter, _]| enter <= at);
                        slide.high_wall = if is_high { at } else { slide.high_wall };
                    }
                    (slide.touch, slide.wall) =
                        (slide.touch.min(touch), wall.map_or(slide.wall, |(at, _)| slide.wall.min(at)));
                }
            }
        });
        floors.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let floored = floors
            .iter()
            .fold(0.0, |reached: f64, &[enter, leave]| if enter <= reached { reached.max(leave) } else { reached });

        let mut verdicts = Verdicts::default();
        for Slide { hull, touch, wall, high_wall, .. } in slides {
            let ends_level = standing(hull, to).map(|at| at.as_dvec3()) == Some(end);
            verdicts.pass |= Hulls::from(touch > 1.0 && floored >= 1.0 && ends_level) << hull.0;
            let is_at_once = (wall - touch) * start.distance(end) <= tolerance.noise();
            // A node may have been moved aside for one hull.
            let ends_there = standing(hull, to).is_some_and(|at| at.truncate().as_dvec2() == end.truncate());
            verdicts.are_blocked |= Hulls::from(wall < floored && is_at_once && ends_there) << hull.0;
            verdicts.cannot_jump |= Hulls::from(high_wall == wall) << hull.0;
        }
        Some(verdicts)
    }
}
