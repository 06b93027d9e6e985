//! Jumps: finds the lowest clear parabola between two points, exactly.
//!
//! The parabolas between two points differ in one number, their *bulge*. A larger bulge is higher at every point, so
//! each convex section blocks one interval of bulges. The search starts at the lowest arc that is allowed, and raises
//! it past each interval that contains it. It fails if the arc gets higher than the hull can jump.

use glam::DVec3;

use super::section::{Edge, Section};
use super::slice::Slice;
use super::{Cause, HullParams, ProbeFailure, Prober};
use crate::base::collision::Solids;

/// The owner that a banned area has among the solids that block arcs.
const BAN: u32 = u32::MAX;

/// The straight line between the ends, raised by `bulge * u * (1 - u)` at fraction `u`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arc {
    from: DVec3,
    to: DVec3,
    bulge: f64,
}

/// The interval of bulges that one solid blocks, and the fraction of the jump at which its section begins.
#[derive(Clone, Copy)]
pub(super) struct BlockedArcs {
    least: f64,
    most: f64,
    pub fraction: f64,
    pub owner: u32,
}

impl BlockedArcs {
    pub fn blocks(&self, arc: &Arc) -> bool {
        self.least < arc.bulge && arc.bulge < self.most
    }
}

impl Arc {
    /// The arc that peaks `apex` above its take-off.
    pub fn with_apex(from: DVec3, to: DVec3, apex: f64) -> Arc {
        let root = apex.max(0.0).sqrt() + (apex - (to.z - from.z)).max(0.0).sqrt();
        Arc { from, to, bulge: root * root }
    }

    pub fn apex(&self) -> f64 {
        let launch = self.to.z - self.from.z + self.bulge;
        launch * launch / (4.0 * self.bulge)
    }

    pub fn point(&self, u: f64) -> DVec3 {
        self.from.lerp(self.to, u) + DVec3::Z * (self.bulge * u * (1.0 - u))
    }

    /// The arc as a polyline of `count` segments.
    pub fn chords(&self, count: u8) -> Vec<DVec3> {
        (0..=count).map(|chord| self.point(f64::from(chord) / f64::from(count))).collect()
    }

    /// Adds to `found` the bulges that each solid blocks, among arcs no higher than this one.
    pub fn find_blocked(
        &self,
        solids: &dyn Solids,
        params: &HullParams,
        slice: &mut Slice,
        found: &mut Vec<BlockedArcs>,
    ) {
        let heights = [self.from.z.min(self.to.z), self.from.z + self.apex()];
        slice.cut(solids, params, self.from.truncate(), self.to.truncate(), heights);
        found.extend(slice.sections_before(slice.length).filter_map(|section| self.blocked(slice, section, params)));
    }

    fn blocked(&self, slice: &Slice, section: &Section, params: &HullParams) -> Option<BlockedArcs> {
        let margin = params.tolerance.lookahead();
        let span = section.extent.within(margin, slice.length - margin);
        // Every arc stays above the lower end, so most floors block none.
        if span.is_empty() || section.highest <= self.from.z.min(self.to.z) {
            return None;
        }
        let range = [span.enter / slice.length, span.leave / slice.length];
        // The feet may sink into a floor by the rounding tolerance. Otherwise they could not leave the floor they are
        // on.
        let most = self.extreme_bulge(slice.tops(section), 1.0, params.tolerance.rounding(), slice.length, range);
        let least = self.extreme_bulge(slice.bottoms(section), -1.0, 0.0, slice.length, range);
        Some(BlockedArcs { least, most, fraction: range[0], owner: section.owner })
    }

    /// The largest bulge that touches the lowest of `edges`; with a `side` of -1, the least that touches the highest.
    fn extreme_bulge(&self, edges: &[Edge], side: f64, inset: f64, length: f64, [first, last]: [f64; 2]) -> f64 {
        // How far an edge is beyond the straight line, at each end of the jump.
        let ends =
            |edge: &Edge| [side * (edge.at(0.0) - self.from.z) - inset, side * (edge.at(length) - self.to.z) - inset];
        let bulge_at = |u: f64| {
            let beyond = edges.iter().map(ends).map(|[a, b]| a + (b - a) * u).fold(f64::INFINITY, f64::min);
            beyond / (u * (1.0 - u))
        };
        let mut extreme = bulge_at(first).max(bulge_at(last));
        let mut consider = |u: f64| {
            if first < u && u < last {
                extreme = extreme.max(bulge_at(u));
            }
        };
        // Between the ends, the extreme is where a parabola is tangent to an edge, or where two edges meet.
        for (index, [a, b]) in edges.iter().map(ends).enumerate() {
            consider(a.abs().sqrt() / (a.abs().sqrt() + b.abs().sqrt()));
            for [c, d] in edges[..index].iter().map(ends) {
                consider((a - c) / ((a - c) - (b - d)));
            }
        }
        side * extreme
    }
}

impl HullParams {
    /// The apex of the lowest jump between two points, if they are within the hull's limits.
    pub fn lowest_apex(&self, from: DVec3, to: DVec3) -> Result<f64, Cause> {
        let (across, rise) = (from.truncate().distance(to.truncate()), to.z - from.z);
        let apex = (across / 8.0).max(rise + self.tolerance.clearance());
        if across > self.jump_across {
            Err(Cause::JumpTooFar(across as f32))
        } else if -rise > self.drop {
            Err(Cause::JumpTooDeep(-rise as f32))
        } else if apex > self.jump_up {
            Err(Cause::JumpTooHigh(apex as f32))
        } else if across < self.tolerance.inch {
            Err(Cause::JumpStraightUp)
        } else {
            Ok(apex)
        }
    }
}

impl Prober<'_> {
    pub(super) fn jump(&mut self, from: DVec3, to: DVec3) -> Result<(), ProbeFailure> {
        let lowest = self.params.lowest_apex(from, to).map_err(|cause| ProbeFailure::new(cause, from))?;
        let (mut arc, highest) = (Arc::with_apex(from, to, lowest), Arc::with_apex(from, to, self.params.jump_up));
        let scratch = &mut *self.scratch;
        scratch.blocked_arcs.clear();
        if !self.params.is_ghost {
            highest.find_blocked(self.level, self.params, &mut scratch.slice, &mut scratch.blocked_arcs);
        }
        if let Some(bans) = self.bans {
            let solids = scratch.blocked_arcs.len();
            highest.find_blocked(bans, &self.params.feet_only(), &mut scratch.slice, &mut scratch.blocked_arcs);
            scratch.blocked_arcs[solids..].iter_mut().for_each(|blocked| blocked.owner = BAN);
        }
        while let Some(worst) = (scratch.blocked_arcs.iter().filter(|blocked| blocked.blocks(&arc)))
            .max_by(|a, b| a.most.total_cmp(&b.most).then(b.owner.cmp(&a.owner)))
        {
            if worst.most > highest.bulge {
                scratch.path.extend((0..=8).map(|i| arc.point(worst.fraction * f64::from(i) / 8.0)));
                let at = arc.point(worst.fraction);
                return Err(if worst.owner == BAN {
                    ProbeFailure::new(Cause::Banned, at)
                } else {
                    ProbeFailure::by(worst.owner, Cause::Obstacle, at)
                });
            }
            // Pass over the solid with the same clearance as beside a wall, if the hull can jump that high.
            let spare = 4.0 * (self.params.tolerance.clearance() + self.params.tolerance.rounding());
            arc.bulge = (worst.most + spare).min(highest.bulge);
        }
        scratch.path.extend([from, to]);
        scratch.arc = Some(arc);
        Ok(())
    }
}
