//! Walks and drops. The feet follow the tops of a [`Slice`] from corner to corner, with no sampling.
//!
//! At each corner, [`Walker`] finds the floor just ahead and steps up or down onto it. It follows that edge until the
//! edge ends or enters another section. These rules apply, where `step` and `gradient` are the hull's:
//!
//! - The feet rise or descend by at most `step` at once. A drop may fall further, up to a total.
//! - Between any two points, the height changes by at most `step + distance * gradient`. This rejects steep stairs.
//! - The feet climb at most `step` on faces that are steeper than `gradient`.
//! - Some floor lies under the middle of the hull. A drop may lose this support just before it falls.

use glam::DVec3;

use super::section::Edge;
use super::slice::{Column, Slice};
use super::{Cause, HullParams, Pose, ProbeFailure, Prober, Stance};

/// The tangent of 80 degrees. A drop treats a steeper face as vertical, since few cliffs in a mesh are exactly so.
const SHEER: f64 = 5.671;

impl Prober<'_> {
    /// Walks to `to`, and may fall off ledges by a total of `fall`. Appends the corners of the walk to the path.
    pub(super) fn walk(&mut self, from: DVec3, to: Pose, fall: f64) -> Result<(), ProbeFailure> {
        let first = self.scratch.path.len();
        let walked = self.walk_dry(from, to, fall);
        self.stop_at_deep_water(first).and(walked)
    }

    fn walk_dry(&mut self, from: DVec3, to: Pose, fall: f64) -> Result<(), ProbeFailure> {
        let (params, target) = (self.params, to.at.as_dvec3());
        // Most walks stay near the height of their ends, so the first try does not cut the other storeys.
        let margin = 2.0 * params.step;
        let likely = [from.z.min(target.z) - margin, from.z.max(target.z) + margin];
        let feet = match self.walk_between(from, target, fall, likely)? {
            Some(feet) => feet,
            None => self.walk_between(from, target, fall, [f64::NEG_INFINITY, f64::INFINITY])?.unwrap_or(from.z),
        };
        let slack = if to.stance == Stance::Pinned { params.step } else { params.tolerance.inch };
        if (feet - target.z).abs() > slack {
            return Err(ProbeFailure::new(Cause::WrongFloor((feet - target.z) as f32), target.with_z(feet)));
        }
        Ok(())
    }

    /// Returns the height at which the walk ends, or `None` if the feet leave the range of heights.
    fn walk_between(
        &mut self,
        from: DVec3,
        to: DVec3,
        fall: f64,
        [low, high]: [f64; 2],
    ) -> Result<Option<f64>, ProbeFailure> {
        let (params, slice, path) = (self.params, &mut self.scratch.slice, &mut self.scratch.path);
        slice.set_line(params, from.truncate(), to.truncate(), [low - params.step - fall, high + params.step]);
        slice.cut_more(self.level, params);
        let known = path.len();
        path.push(from);
        let mut walker = Walker::new(params, from.z, fall);
        loop {
            slice.discard_before(walker.s - params.tolerance.lookahead());
            let (before, corners) = (walker.clone(), path.len());
            let outcome = walker.advance(slice, path);
            // Redo the advance if it depended on sections that are not cut yet. A failed drop may depend on all of
            // them.
            let lookahead_end = walker.s + 2.0 * params.tolerance.lookahead();
            let seen = if outcome.is_err() && fall > 0.0 { slice.length } else { lookahead_end };
            if seen >= slice.cut_distance() {
                walker = before;
                path.truncate(corners);
                slice.cut_more(self.level, params);
                continue;
            }
            if !(low..=high).contains(&walker.z) {
                path.truncate(known);
                return Ok(None);
            }
            outcome?;
            if walker.s >= slice.length {
                let sliding =
                    walker.sliding_from.map(|_| ProbeFailure::new(Cause::Unsupported, slice.point(walker.s, walker.z)));
                return walker.unsupported.or(sliding).map_or(Ok(Some(walker.z)), Err);
            }
        }
    }
}

/// The state of a walk: the feet at `(s, z)`, and the history that the rules need.
#[derive(Clone)]
struct Walker<'a> {
    params: &'a HullParams,
    s: f64,
    z: f64,
    fall_left: f64,
    /// The height at which the feet started down a sheer face, while they are on one.
    sliding_from: Option<f64>,
    /// The minimum of `z - s * gradient` and the maximum of `z + s * gradient` so far. They limit climb and descent.
    climb_base: f64,
    descent_base: f64,
    /// The lowest that the feet have been since they were last on a walkable face.
    steep_base: f64,
    /// Where a drop lost its support. This becomes the failure unless a fall follows.
    unsupported: Option<ProbeFailure>,
}

impl<'a> Walker<'a> {
    fn new(params: &'a HullParams, z: f64, fall_left: f64) -> Walker<'a> {
        Walker {
            params,
            s: 0.0,
            z,
            fall_left,
            sliding_from: None,
            climb_base: z,
            descent_base: z,
            steep_base: z,
            unsupported: None,
        }
    }

    /// Finds the floor just ahead and follows it to its next corner.
    fn advance(&mut self, slice: &Slice, path: &mut Vec<DVec3>) -> Result<(), ProbeFailure> {
        let tolerance = self.params.tolerance;
        let ahead = (self.s + tolerance.lookahead()).min(slice.length);
        let floor = self.step_onto_floor(slice, ahead).map_err(|failure| match failure.cause {
            Cause::FallTooDeep(_) => failure,
            _ => self.unsupported.unwrap_or(failure),
        })?;
        if path.last().is_some_and(|last| (last.z - self.z).abs() > tolerance.rounding()) {
            path.push(slice.point(self.s, self.z));
        }

        let end = slice.edge_end(floor.section, floor.edge).clamp(ahead, slice.length);
        let end = slice.first_overlap(floor.edge, ahead, end, tolerance.noise());
        if self.sliding_from.is_some() {
            (self.s, self.z) = (end, floor.edge.at(end));
            path.push(slice.point(self.s, self.z));
            return Ok(());
        }
        let limit = self.slope_limit(floor.edge);
        let supported = self.keep_support(slice, floor.edge, end.min(limit));
        self.arrive(*supported.as_ref().unwrap_or_else(|lost| lost), floor.edge);
        let here = slice.point(self.s, self.z);
        path.push(here);
        match supported {
            Err(_) => Err(self.unsupported.unwrap_or(ProbeFailure::new(Cause::Unsupported, here))),
            Ok(_) if limit < end => Err(ProbeFailure::by(floor.section.owner, self.too_steep(floor.edge), here)),
            Ok(_) => Ok(()),
        }
    }

    /// Moves the feet to `ahead`, and up or down onto the floor there.
    fn step_onto_floor<'s>(&mut self, slice: &'s Slice, ahead: f64) -> Result<Column<'s>, ProbeFailure> {
        let (params, here) = (self.params, slice.point(self.s, self.z));
        let floor = slice.find_floor(ahead, self.z, params.step, params.tolerance.noise());
        let floor =
            floor.map_err(|solid| self.blocked_by(slice, solid))?.ok_or(ProbeFailure::new(Cause::Ledge(None), here))?;
        let rise = floor.top - self.z;
        if rise > params.tolerance.rounding() && !params.is_ghost {
            // A hull lower than its step could otherwise rise through a thin ceiling.
            let in_the_way =
                |column: &Column<'_>| column.bottom > self.z - params.tolerance.rounding() && column.bottom < floor.top;
            let behind = slice.columns(self.s - params.tolerance.lookahead());
            if let Some(ceiling) = behind.filter(in_the_way).min_by_key(|column| column.section.owner) {
                return Err(ProbeFailure::by(ceiling.section.owner, self.ceiling(ceiling, floor.top), here));
            }
        }
        let start_height = self.sliding_from.take().unwrap_or(self.z);
        if self.fall_left > params.step && floor.edge.slope < -SHEER && rise <= 0.0 && ahead < slice.length {
            (self.s, self.z, self.sliding_from) = (ahead, floor.top, Some(start_height));
            return Ok(floor);
        }
        let rise = floor.top - start_height;
        if -rise > params.step {
            if -rise > self.fall_left {
                let fallen = (params.drop - self.fall_left - rise) as f32;
                let cause =
                    if self.fall_left > 0.0 { Cause::FallTooDeep(fallen) } else { Cause::Ledge(Some(-rise as f32)) };
                return Err(ProbeFailure::new(cause, here));
            }
            *self = Walker { s: ahead, ..Walker::new(params, floor.top, self.fall_left + rise) };
            (self.climb_base, self.descent_base) = self.bases();
            return Ok(floor);
        }
        let steep_climb = floor.top - self.steep_base;
        (self.s, self.z) = (ahead, floor.top);
        let (climb, descent) = self.bases();
        if steep_climb > params.step
            || climb - self.climb_base > params.step
            || self.descent_base - descent > params.step
        {
            return Err(ProbeFailure::by(floor.section.owner, self.too_steep(floor.edge), here));
        }
        self.arrive(ahead, floor.edge);
        Ok(floor)
    }

    fn blocked_by(&self, slice: &Slice, solid: Column<'_>) -> ProbeFailure {
        let HullParams { body, step, .. } = self.params;
        let is_overhead = solid.bottom + body.above > self.z + step.min(body.above / 2.0);
        let wall = Cause::Wall((solid.top - self.z) as f32);
        let cause = if is_overhead { self.ceiling(solid, self.z.max(solid.bottom)) } else { wall };
        ProbeFailure::by(solid.section.owner, cause, slice.point(self.s, self.z))
    }

    fn ceiling(&self, solid: Column<'_>, feet: f64) -> Cause {
        Cause::Ceiling((solid.bottom + self.params.body.above - feet) as f32)
    }

    fn is_steep(&self, floor: &Edge) -> bool {
        floor.gradient.length_squared() > self.params.gradient * self.params.gradient
    }

    fn too_steep(&self, floor: &Edge) -> Cause {
        if self.is_steep(floor) {
            Cause::SteepFace(libm::atan(floor.gradient.length()).to_degrees() as f32)
        } else {
            Cause::SteepSteps
        }
    }

    fn bases(&self) -> (f64, f64) {
        let allowed = self.s * self.params.gradient;
        (self.z - allowed, self.z + allowed)
    }

    fn arrive(&mut self, s: f64, floor: &Edge) {
        (self.s, self.z) = (s, floor.at(s));
        let (climb, descent) = self.bases();
        self.climb_base = self.climb_base.min(climb);
        self.descent_base = self.descent_base.max(descent);
        self.steep_base = if self.is_steep(floor) { self.steep_base.min(self.z) } else { self.z };
    }

    /// The distance up to which the slope rules let the feet follow this floor.
    fn slope_limit(&self, floor: &Edge) -> f64 {
        if !self.is_steep(floor) {
            return f64::INFINITY;
        }
        let (params, (climb, descent)) = (self.params, self.bases());
        let run = |used: f64, rate: f64| if rate > 0.0 { (params.step - used).max(0.0) / rate } else { f64::INFINITY };
        let runs = [
            run(self.z - self.steep_base, floor.slope),
            run(climb - self.climb_base, floor.slope - params.gradient),
            run(self.descent_base - descent, -floor.slope - params.gradient),
        ];
        self.s + runs.into_iter().fold(f64::INFINITY, f64::min)
    }

    /// Returns `Ok(end)` if the hull is supported up to `end`, or may still fall. Otherwise returns where it must stop.
    fn keep_support(&mut self, slice: &Slice, floor: &Edge, end: f64) -> Result<f64, f64> {
        let seam = self.params.tolerance.lookahead();
        let unsupported_at = |s: f64| ProbeFailure::new(Cause::Unsupported, slice.point(s, floor.at(s)));
        let mut reached = self.s;
        while self.unsupported.is_none() && reached + seam < end {
            let onward = slice.supports(floor, reached, end).filter(|span| span.enter <= reached + seam);
            match onward.map(|span| span.leave).reduce(f64::max) {
                Some(furthest) => reached = furthest,
                None if self.fall_left <= self.params.step => return Err(reached),
                None => self.unsupported = Some(unsupported_at(reached)),
            }
        }
        let regained = self.unsupported.is_some() && slice.supports(floor, reached + seam, end).next().is_some();
        if regained { Err(reached) } else { Ok(end) }
    }
}
