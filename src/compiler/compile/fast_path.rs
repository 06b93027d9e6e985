//! The quick ways to a walk's forecast, and when each is worth trying. None changes a link.

use glam::Vec3;

use super::pairs::{Pair, Pairs};
use super::shared_sweeps::SharedSweeps;
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Graph, HullId};
use crate::runtime::probe::{Pose, Scratch, WalkResult};

/// Surveying a block costs about as much as this many probes across it, if it is ground of at least so many triangles.
const CROSSINGS: f32 = 8.0;
const SOLIDS: usize = 16;
const SAMPLES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct WalkFastPath<'a> {
    pub graph: &'a Graph,
    pub hull: HullId,
    sweeps: &'a SharedSweeps<'a>,
    surveys: bool,
}

impl<'a> WalkFastPath<'a> {
    pub fn new(
        graph: &'a Graph,
        hull: HullId,
        sweeps: &'a SharedSweeps<'a>,
        poses: &[Option<Pose>],
        pairs: &Pairs,
    ) -> WalkFastPath<'a> {
        let places = || poses.iter().flatten().map(|pose| pose.at);
        let pays = |grain: f32| {
            let walked: f64 =
                pairs.all.iter().filter(|pair| pair.by == Move::Walk).map(|pair| f64::from(pair.length)).sum();
            let area = Bounds::of(places()).grown(grain).size().truncate().element_product();
            walked as f32 * grain > CROSSINGS * area && is_rolling(graph, &Vec::from_iter(places()), grain)
        };
        WalkFastPath { graph, hull, sweeps, surveys: graph.survey_grain(hull).is_some_and(pays) }
    }

    pub fn walk(&self, pair: &Pair, from: Pose, to: Pose, scratch: &mut Scratch) -> Option<WalkResult> {
        let WalkFastPath { graph, hull, .. } = *self;
        match self.sweeps() {
            Some(sweeps) => graph.if_static_only(hull, from, to, || sweeps.foresee(hull, pair.from, pair.to)),
            None => graph.cached_walk(hull, from, to, scratch),
        }
    }

    /// Whether a walk that was forecast as blocked is known to meet a wall too high to jump.
    pub fn is_too_high(&self, pair: &Pair) -> bool {
        self.sweeps().is_some_and(|sweeps| sweeps.is_too_high(self.hull, pair.from, pair.to))
    }

    fn sweeps(&self) -> Option<&'a SharedSweeps<'a>> {
        // A corridor is looked along once for all hulls, so it cannot tell their clips apart.
        (!self.surveys && !self.graph.header.hull_rules.has_clips()).then_some(self.sweeps)
    }
}

/// Whether the level round some of the nodes has many triangles to a block, and is mostly gentle ground.
fn is_rolling(graph: &Graph, places: &[Vec3], grain: f32) -> bool {
    let (samples, mut counts) = (places.iter().step_by(places.len().div_ceil(SAMPLES).max(1)), [0, 0]);
    let mut count = |solid: Solid<'_>| {
        let is_gentle =
            matches!(solid.shape, SolidShape::Triangle([a, b, c]) if (b - a).cross(c - a).abs().max_position() == 2);
        counts[usize::from(is_gentle)] += 1;
    };
    samples.clone().for_each(|&at| graph.level.visit(&Region::in_plan(at, at, grain / 2.0), &mut count));
    let [others, gentle] = counts;
    gentle + others >= SOLIDS * samples.count() && gentle > 2 * others
}
