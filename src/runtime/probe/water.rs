//! Wading, swimming, and entering and leaving water.
//!
//! Water is a set of convex volumes. Clipping a line against them gives the intervals in which it is wet. To cross a
//! shore, the probe walks from the land towards the swimmer, and tries points on that walk as the place to change move.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::Body;

/// Intervals of a line, as fractions of its length.
type Spans = SmallVec<[[f64; 2]; 4]>;

impl Prober<'_> {
    /// Places a swimmer. It needs room, and its position must be in water.
    pub fn float(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        self.stay_in_water(at.as_dvec3(), at.as_dvec3())?;
        self.hover(at).map(|pose| Pose { stance: Stance::Swimming, ..pose })
    }

    /// Fails if the water at the pose is deeper than the hull can wade.
    pub(super) fn check_wading(&self, pose: Pose) -> Result<Pose, ProbeFailure> {
        self.first_too_deep(&[pose.at.as_dvec3(); 2])
            .map_or(Ok(pose), |(_, at)| Err(ProbeFailure::new(Cause::TooDeep, at)))
    }

    /// Checks the path from index `first`. Where the water is too deep to wade, it truncates the path and fails.
    pub(super) fn stop_at_deep_water(&mut self, first: usize) -> Result<(), ProbeFailure> {
        let Some((leg, at)) = self.first_too_deep(&self.scratch.path[first..]) else { return Ok(()) };
        self.scratch.path.truncate(first + leg + 1);
        self.scratch.path.push(at);
        Err(ProbeFailure::new(Cause::TooDeep, at))
    }

    fn first_too_deep(&self, feet: &[DVec3]) -> Option<(usize, DVec3)> {
        let limit = DVec3::Z * self.params.wade.filter(|_| self.water.is_some())?;
        feet.windows(2).enumerate().find_map(|(index, leg)| {
            let [enter, _] = *self.wet_spans(leg[0] + limit, leg[1] + limit).first()?;
            Some((index, leg[0].lerp(leg[1], enter)))
        })
    }

    pub(super) fn swim(&mut self, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        match (from.stance, to.stance) {
            (Stance::Swimming, Stance::Swimming) => {
                let (start, end) = (self.params.feet(from), self.params.feet(to));
                self.sweep_through(&self.params.flying_body(), &[start, end])?;
                self.stay_in_water(from.at.as_dvec3(), to.at.as_dvec3())
            }
            (Stance::Swimming, Stance::Standing | Stance::Pinned) => self.cross_shore(from, to, true, self.params.step),
            (Stance::Standing | Stance::Pinned, Stance::Swimming) => {
                self.cross_shore(to, from, false, self.params.step)
            }
            (Stance::Swimming, Stance::Hanging { .. }) => self.swim_to_ladder(from, to, true),
            (Stance::Hanging { .. }, Stance::Swimming) => self.swim_to_ladder(to, from, false),
            _ => Err(ProbeFailure::new(Cause::OutOfWater, from.at.as_dvec3())),
        }
    }

    /// Swims between the water and a ladder that stands in it, or that ends within reach of its surface.
    fn swim_to_ladder(&mut self, water: Pose, ladder: Pose, leaving: bool) -> Result<(), ProbeFailure> {
        let (rung, afloat) = (ladder.at.as_dvec3(), self.params.feet(water));
        let wet =
            self.water_below(rung, self.params.ladder_reach()).ok_or(ProbeFailure::new(Cause::OutOfWater, rung))?;
        self.stay_in_water(wet, water.at.as_dvec3())?;
        let mut way = [afloat, wet, rung];
        if !leaving {
            way.reverse();
        }
        self.sweep_through(&self.params.resting_body(), &way)
    }

    /// The highest point in water that is at most `depth` below `at`.
    pub(super) fn water_below(&self, at: DVec3, depth: f64) -> Option<DVec3> {
        let below = at - DVec3::Z * depth;
        self.wet_spans(at, below).first().map(|&[enter, _]| at.lerp(below, enter))
    }

    /// A position just below the surface, which stays in the water when it is rounded to `f32`.
    pub(super) fn just_under(&self, surface: DVec3) -> Vec3 {
        (surface - DVec3::Z * self.params.tolerance.clearance()).as_vec3()
    }

    /// Swims on the surface, from above `from` towards a point. Appends the start and the furthest point to the path.
    pub(super) fn swim_on_surface(&mut self, from: Pose, towards: DVec2) -> Result<(), ProbeFailure> {
        let (start, lift) = (from.at.as_dvec3(), DVec3::Z * self.params.flight_offset);
        let no_surface = ProbeFailure::new(Cause::NoShore, start);
        let surface =
            self.stay_in_water(start, start + DVec3::Z * self.params.settle_depth).err().ok_or(no_surface)?.at;
        let near = self.just_under(surface).as_dvec3();
        let goal = towards.extend(near.z);
        let far = self.stay_in_water(near, goal).map_or_else(|failure| failure.at, |()| goal);
        let hit = self.params.first_hit(self.level, &self.params.flying_body(), near - lift, far - lift);
        self.scratch.path.extend([near, near.lerp(far, hit.map_or(1.0, |hit| hit.fraction))]);
        Ok(())
    }

    /// Tests a move between water and land: a swim to or from a foothold on the straight line, and a walk for the rest.
    /// A bank may be up to `height` above the surface.
    pub(super) fn cross_shore(
        &mut self,
        water: Pose,
        ground: Pose,
        leaving: bool,
        height: f64,
    ) -> Result<(), ProbeFailure> {
        let (afloat, body) = (self.params.feet(water), self.params.resting_body());
        // A walk towards the swimmer finds the shore, whether or not it arrives.
        let walked = self.walk(ground.at.as_dvec3(), Pose::standing(afloat.as_vec3()), 0.0);
        let approach = std::mem::take(&mut self.scratch.path);
        let blocked = walked.err().filter(|failure| matches!(failure.cause, Cause::Wall(_) | Cause::Ceiling(_)));
        let mut failure =
            blocked.unwrap_or(ProbeFailure::new(Cause::NoShore, approach.last().copied().unwrap_or(afloat)));

        for mut way in self.entry_paths(&approach, afloat, height) {
            let (foothold, wet) = (way[0], way[way.len() - 2]);
            self.scratch.path.clear();
            let outcome = self.stay_in_water(wet, water.at.as_dvec3()).and_then(|()| {
                if leaving {
                    way.reverse();
                    self.sweep_through(&body, &way)?;
                    self.walk(foothold, ground, 0.0)
                } else {
                    self.walk(ground.at.as_dvec3(), Pose::standing(foothold.as_vec3()), 0.0)?;
                    self.sweep_through(&body, &way)
                }
            });
            let Err(latest) = outcome else { return Ok(()) };
            failure = latest;
        }
        Err(failure)
    }

    /// The candidate paths from a foothold to the swimmer. Some start at the submerged corners of the approach, as on a
    /// beach. The others go off its end and down to a surface within `height`, as at the side of a pool.
    fn entry_paths(&self, approach: &[DVec3], afloat: DVec3, height: f64) -> Vec<SmallVec<[DVec3; 4]>> {
        let mut ways: Vec<SmallVec<_>> = Vec::new();
        for leg in approach.windows(2) {
            let corners = self.wet_spans(leg[0], leg[1]).into_iter().flatten().map(|share| leg[0].lerp(leg[1], share));
            ways.extend(corners.map(|foothold| SmallVec::from_slice(&[foothold, afloat])));
        }
        ways.dedup();
        if let Some(&brink) = approach.last() {
            let out = (afloat - brink).with_z(0.0);
            let edge = brink - out.normalize_or_zero() * self.params.tolerance.lookahead() * 2.0;
            for widths in [0.5, 1.0, 1.5] {
                let over = edge + out.clamp_length_max(2.0 * self.params.body.half * widths);
                let surface = self.water_below(over, height + self.params.tolerance.rounding());
                ways.extend(surface.map(|surface| SmallVec::from_slice(&[edge, over, surface, afloat])));
            }
        }
        ways
    }

    fn stay_in_water(&self, from: DVec3, to: DVec3) -> Result<(), ProbeFailure> {
        // The padding accepts a line that starts on the surface, or runs along the seam between two volumes.
        let pad = self.params.tolerance.rounding();
        let mut reached = 0.0_f64;
        for [enter, leave] in self.spans_within(&Body { half: pad, below: pad, above: pad, ..Body::POINT }, from, to) {
            reached = if enter <= reached { reached.max(leave) } else { break };
        }
        if reached >= 1.0 { Ok(()) } else { Err(ProbeFailure::new(Cause::OutOfWater, from.lerp(to, reached))) }
    }

    fn wet_spans(&self, from: DVec3, to: DVec3) -> Spans {
        // With the padding, feet on a floor are inside water that starts at that floor.
        let pad = self.params.tolerance.rounding() / 2.0;
        self.spans_within(&Body { half: pad, above: pad, ..Body::POINT }, from, to)
    }

    /// The intervals in which `point` overlaps water, sorted by their starts.
    fn spans_within(&self, point: &Body, from: DVec3, to: DVec3) -> Spans {
        let mut spans = Spans::new();
        if let Some(water) = self.water {
            water.visit(&Region::swept(point, from, to), &mut |solid| spans.extend(solid.overlap(point, from, to)));
        }
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        spans
    }
}
