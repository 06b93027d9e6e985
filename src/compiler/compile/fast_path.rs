//! Decides whether the compiler asks the survey before it probes a walk. The choice never changes a link.

use super::HullJob;
use super::pairs::Pairs;
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, Move};

/// Surveying a block costs about as much as this many probes across it.
const PROBES_PER_BLOCK: f32 = 8.0;
/// With fewer solids than this in a block, a probe is about as fast as the survey.
const SOLIDS_PER_BLOCK: usize = 16;
/// The solids are counted round this many nodes.
const SAMPLES: usize = 16;

/// The survey saves time where many walks cross the same ground, and that ground is many gently sloping triangles.
pub(super) fn survey_saves_time(HullJob { level, hull, poses, .. }: HullJob<'_>, pairs: &Pairs) -> bool {
    let Some(block) = level.survey(hull).map(|survey| survey.block_size()) else { return false };
    let places = Vec::from_iter(poses.iter().flatten().map(|pose| pose.at));
    let walked: f64 = pairs.all.iter().filter(|pair| pair.by == Move::Walk).map(|pair| f64::from(pair.length)).sum();
    let area = Bounds::of(places.iter().copied()).grown(block).size().truncate().element_product();
    if walked as f32 * block <= PROBES_PER_BLOCK * area {
        return false;
    }
    let (samples, mut gentle, mut others) = (places.iter().step_by(places.len().div_ceil(SAMPLES).max(1)), 0, 0);
    let mut count = |solid: Solid<'_>| match solid.shape {
        SolidShape::Triangle([a, b, c]) if (b - a).cross(c - a).abs().max_position() == 2 => gentle += 1,
        _ => others += 1,
    };
    for &at in samples.clone() {
        level.solids.visit(&Region::in_plan(at, at, block / 2.0), &mut count);
    }
    gentle + others >= SOLIDS_PER_BLOCK * samples.count() && gentle > 2 * others
}
