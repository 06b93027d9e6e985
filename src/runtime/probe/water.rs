//! Water: wading through it, swimming in it, and getting in and out at the shore.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::{Region, Solids};
use crate::base::geometry::Body;

/// Stretches of a line, as fractions of it.
type Spans = SmallVec<[[f64; 2]; 4]>;

impl Prober<'_> {
    /// A swimmer needs room, and its position in water.
    pub fn float(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        self.stay_in_water(at.as_dvec3(), at.as_dvec3())?;
        self.hover(at).map(|pose| Pose { stance: Stance::Swimming, ..pose })
    }

    /// Refuses a spot at which the water is deeper than the hull wades.
    pub(super) fn wade_at(&self, pose: Pose) -> Result<Pose, ProbeFailure> {
        self.first_too_deep(&[pose.at.as_dvec3(); 2])
            .map_or(Ok(pose), |(_, at)| Err(ProbeFailure::new(Cause::TooDeep, at)))
    }

    /// Cuts the path short, from its point `first` on, where the water gets deeper than the hull wades.
    pub(super) fn wade_path(&mut self, first: usize) -> Result<(), ProbeFailure> {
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

    /// The highest point in water that is at most `depth` under this one.
    pub(super) fn water_below(&self, at: DVec3, depth: f64) -> Option<DVec3> {
        let below = at - DVec3::Z * depth;
        self.wet_spans(at, below).first().map(|&[enter, _]| at.lerp(below, enter))
    }

    /// A position that stays in the water when it is rounded.
    pub(super) fn just_under(&self, surface: DVec3) -> Vec3 {
        (surface - DVec3::Z * self.params.tolerance.clearance()).as_vec3()
    }

    /// Sets the path to the swimmer's positions on the surface, from over its spot towards a point, as far as it gets.
    pub(super) fn swim_on_surface(&mut self, from: Pose, towards: DVec2) -> Result<(), ProbeFailure> {
        let (start, lift) = (from.at.as_dvec3(), DVec3::Z * self.params.flight_offset);
        let no_surface = ProbeFailure::new(Cause::NoShore, start);
        let surface =
            self.stay_in_water(start, start + DVec3::Z * self.params.settle_depth).err().ok_or(no_surface)?.at;
        let near = self.just_under(surface).as_dvec3();
        let far = self
            .stay_in_water(near, towards.extend(near.z))
            .map_or_else(|failure| failure.at, |()| towards.extend(near.z));
        let hit = self.params.first_hit(self.level, &self.params.flying_body(), near - lift, far - lift);
        self.scratch.path.extend([near, near.lerp(far, hit.map_or(1.0, |hit| hit.fraction))]);
        Ok(())
    }

    /// Swims between the water and a foothold on the straight line to the ground, and walks the rest. A bank may be
    /// `height` above the surface.
    pub(super) fn cross_shore(
        &mut self,
        water: Pose,
        ground: Pose,
        leaving: bool,
        height: f64,
    ) -> Result<(), ProbeFailure> {
        let (afloat, body) = (self.params.feet(water), self.params.resting_body());
        // How far a walk towards the swimmer gets shows where the shore is, whether or not it arrives.
        let walked = self.walk(ground.at.as_dvec3(), Pose::standing(afloat.as_vec3()), 0.0);
        let approach = std::mem::take(&mut self.scratch.path);
        let blocked = walked.err().filter(|failure| matches!(failure.cause, Cause::Wall(_) | Cause::Ceiling(_)));
        let mut failure =
            blocked.unwrap_or(ProbeFailure::new(Cause::NoShore, approach.last().copied().unwrap_or(afloat)));

        for mut way in self.ways_in(&approach, afloat, height) {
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
            match outcome {
                Ok(()) => return Ok(()),
                Err(near) => failure = near,
            }
        }
        Err(failure)
    }

    /// Lines from a foothold to the swimmer: from each corner of the approach that is under water, as on a beach,
    /// then off its end and down to a surface that is within `height`, as at the side of a pool.
    fn ways_in(&self, approach: &[DVec3], afloat: DVec3, height: f64) -> Vec<SmallVec<[DVec3; 4]>> {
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
        // A line that starts on the surface is in, and so is one that runs along the seam of two volumes.
        let pad = self.params.tolerance.rounding();
        let mut reached = 0.0_f64;
        for [enter, leave] in self.spans_within(&Body { half: pad, below: pad, above: pad, ..Body::POINT }, from, to) {
            reached = if enter <= reached { reached.max(leave) } else { break };
        }
        if reached >= 1.0 { Ok(()) } else { Err(ProbeFailure::new(Cause::OutOfWater, from.lerp(to, reached))) }
    }

    fn wet_spans(&self, from: DVec3, to: DVec3) -> Spans {
        // Water that starts at the floor holds the feet that stand on it.
        let pad = self.params.tolerance.rounding() / 2.0;
        self.spans_within(&Body { half: pad, above: pad, ..Body::POINT }, from, to)
    }

    /// In the order in which they begin.
    fn spans_within(&self, point: &Body, from: DVec3, to: DVec3) -> Spans {
        let mut spans = Spans::new();
        if let Some(water) = self.water {
            water.visit(&Region::swept(point, from, to), &mut |solid| spans.extend(solid.overlap(point, from, to)));
        }
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        spans
    }
}
