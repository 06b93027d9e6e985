//! Settling: where a hull put at a point comes to rest.

use glam::{DVec2, DVec3, Vec3};

use super::section::Edge;
use super::{Cause, HullParams, Pose, ProbeFailure, Prober, Stance};
use crate::base::geometry::Body;

impl HullParams {
    fn most_lift_for_slope(&self) -> f64 {
        self.body.half * self.body.footprint.reach(DVec2::splat(self.gradient))
    }
}

impl Prober<'_> {
    /// Settles a point that may be anywhere up the hull, such as at eye height under a low ceiling.
    pub fn settle_position(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let (point, height) = (at.as_dvec3(), self.params.body.above);
        let lowered = |prober: &mut Self, depth: f64| {
            let feet = prober.room_below(point, height)?;
            Some(prober.stand(feet, 0.0, depth - (point.z - feet.z)))
        };
        match self.settle(at) {
            Err(failure) if failure.cause == Cause::NoRoom => match lowered(self, self.params.settle_depth) {
                Some(Err(lip)) if lip.cause == Cause::NoFooting => Err(lip),
                found => found.and_then(Result::ok).ok_or(failure),
            },
            // It was lifted through a thin ceiling, and the floor of its own storey is within the hull's height.
            Ok(pose) if self.is_under_a_solid(point, pose.at.z.into()) => {
                Ok(lowered(self, height).and_then(Result::ok).unwrap_or(pose))
            }
            outcome => outcome,
        }
    }

    /// Whether there is a solid between a point and a height. The point may be a little way into its own floor.
    fn is_under_a_solid(&self, point: DVec3, height: f64) -> bool {
        let start = point + DVec3::Z * 2.0 * self.params.tolerance.inch;
        let end = point.with_z(height + self.params.tolerance.rounding());
        start.z < height
            && self.params.first_hit(self.level, &Body::POINT, start, end).is_some_and(|hit| hit.fraction > 0.0)
    }

    /// The highest place for the feet, less than `depth` under this one, at which the hull has room.
    fn room_below(&mut self, feet: DVec3, depth: f64) -> Option<DVec3> {
        let (slice, mut height) = (&mut self.scratch.slice, feet.z);
        slice.cut(self.level, self.params, feet.truncate(), feet.truncate(), [feet.z - depth, feet.z]);
        let holding = |z: f64| slice.columns(0.0).filter(move |column| column.bottom < z && z < column.top);
        while let Some(bottom) = holding(height).map(|column| column.bottom).reduce(f64::min) {
            height = bottom;
        }
        (feet.z - height < depth - 2.0 * self.params.tolerance.clearance()).then_some(feet.with_z(height))
    }

    /// Where a flyer or a swimmer has room, straight above or below a point that is too near a floor or a ceiling.
    pub fn fit_adrift(&mut self, cramped: Pose) -> Option<Pose> {
        let (params, feet, point) = (self.params, self.params.feet(cramped), cramped.at.as_dvec3());
        let (tolerance, slice) = (params.tolerance, &mut self.scratch.slice);
        let lift = params.flight_offset + tolerance.inch + params.most_lift_for_slope();
        slice.cut(self.level, params, feet.truncate(), feet.truncate(), [feet.z - tolerance.inch, feet.z + lift]);
        let floor = slice.rest(0.0, feet.z, lift, tolerance.noise()).ok().flatten();
        let raised = floor.map(|floor| floor.top + 2.0 * tolerance.clearance()).filter(|&height| height > feet.z);
        let lowered = self.room_below(feet, params.body.above - params.flight_offset + tolerance.inch);
        let lowered = lowered.map(|feet| feet.z - tolerance.clearance());
        [raised, lowered].into_iter().flatten().find_map(|height| {
            let at = point + DVec3::Z * (height - feet.z);
            // The point may lie on the floor or the ceiling itself, but not beyond it.
            let start = point.move_towards(at, tolerance.inch);
            let is_through = start != at && params.first_hit(self.level, &Body::POINT, start, at).is_some();
            self.adrift(at.as_vec3(), cramped.stance).ok().filter(|_| !is_through)
        })
    }

    /// Where a swimmer that is put above water comes to float, unless `floor` is within a step of the surface.
    pub fn settle_on_water(&mut self, at: Vec3, floor: Option<f32>) -> Option<Pose> {
        let is_deep = |surface: &Vec3| floor.is_none_or(|floor| f64::from(surface.z - floor) > self.params.step);
        let surface = self.surface_under(at).filter(is_deep)?;
        self.float(surface).ok()
    }

    /// The point on the surface under one that is over water.
    pub fn surface_under(&self, at: Vec3) -> Option<Vec3> {
        let surface = self.water_below(at.as_dvec3(), self.params.settle_depth)?;
        self.params
            .first_hit(self.level, &Body::POINT, at.as_dvec3(), surface)
            .is_none()
            .then(|| self.just_under(surface))
    }

    /// The nearest place to stand for a hull that rests on a lip at `feet`, with no floor under its middle.
    pub fn back_from_lip(&mut self, feet: DVec3) -> Option<Pose> {
        let (half, step) = (self.params.body.half, self.params.step);
        let reaches = [0.125, 0.25, 0.5, 0.75, 1.0].map(|share| share * half);
        // Along the axes first. A diagonal shift goes as far along both.
        let directions = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let mut shifts =
            reaches.into_iter().flat_map(|reach| directions.map(|(x, y)| DVec2::new(x.into(), y.into()) * reach));
        shifts.find_map(|shift| self.stand((feet + shift.extend(0.0)).as_vec3().as_dvec3(), step, step).ok())
    }

    /// Puts the feet at the point, lifts them out of the floor if need be, and lets them fall.
    pub fn settle(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let (params, at) = (self.params, at.as_dvec3());
        let outcome = self.stand(at, params.step, params.settle_depth);
        match outcome {
            Err(ProbeFailure { cause: Cause::NoRoom, .. }) => {
                let lift = params.step + self.lift_for_slope(at);
                if lift > params.step { self.stand(at, lift, params.settle_depth) } else { outcome }
            }
            _ => outcome,
        }
    }

    /// A pinned node stays where it is. It needs room. Without a floor, as on a lift, only forced links reach it.
    pub fn pin(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        match self.settle(at) {
            Err(failure) if failure.cause == Cause::NoRoom => Err(failure),
            Ok(pose) if f64::from((pose.at.z - at.z).abs()) <= self.params.step => {
                Ok(Pose { at, stance: Stance::Pinned })
            }
            _ => Ok(Pose { at, stance: Stance::Forced }),
        }
    }

    /// Stands the hull at most `lift` above the point or `depth` below it.
    pub(super) fn stand(&mut self, at: DVec3, lift: f64, depth: f64) -> Result<Pose, ProbeFailure> {
        let (slice, tolerance) = (&mut self.scratch.slice, self.params.tolerance);
        slice.cut(self.level, self.params, at.truncate(), at.truncate(), [at.z - depth, at.z + lift]);
        let floor = slice
            .rest(0.0, at.z, lift, tolerance.noise())
            .map_err(|solid| ProbeFailure::by(solid.section.owner, Cause::NoRoom, at))?
            .filter(|floor| floor.top >= at.z - depth)
            .ok_or(ProbeFailure::new(Cause::NoFloor, at))?;
        let feet = at.with_z(floor.top);
        if slice.supports(floor.edge, 0.0, tolerance.lookahead()).next().is_none() {
            return Err(ProbeFailure::by(floor.section.owner, Cause::NoFooting, feet));
        }
        self.wade_at(Pose::standing(feet.as_vec3()))
    }

    /// How far above the ground at its centre a walkable slope holds the hull, which rests on its uphill corner.
    /// The slope may be under that corner, as at the foot of a ramp, or under the centre, as near its crest.
    fn lift_for_slope(&mut self, at: DVec3) -> f64 {
        let params = self.params;
        let lift = |edge: &Edge| {
            let walkable = edge.gradient.length() <= params.gradient;
            if walkable { params.body.half * params.body.footprint.reach(edge.gradient) } else { 0.0 }
        };
        let needle = HullParams { body: Body { half: params.tolerance.rounding(), ..params.body }, ..*params };
        let highest = params.step + params.most_lift_for_slope();
        let mut most = 0.0_f64;
        for (probe, depth) in [(params, 0.0), (&needle, highest)] {
            let slice = &mut self.scratch.slice;
            slice.cut(self.level, probe, at.truncate(), at.truncate(), [at.z - depth, at.z + highest]);
            for column in slice.columns(0.0).filter(|column| column.bottom < at.z) {
                if (at.z - depth..=at.z + params.step + lift(column.edge)).contains(&column.top) {
                    most = most.max(lift(column.edge));
                }
            }
        }
        most
    }
}
