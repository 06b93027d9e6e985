//! Settling: finds where a hull comes to rest when it is put at a point.
//!
//! It cuts a slice of zero length, which gives the vertical extent of each grown solid at the point. The feet rise out
//! of any solid that they are in, or fall to the one below. The floor must also support the middle of the hull.

use glam::{DVec2, DVec3, Vec3};

use super::section::Edge;
use super::{Cause, HullParams, Pose, ProbeFailure, Prober, Stance};
use crate::base::geometry::Body;

impl HullParams {
    fn max_slope_lift(&self) -> f64 {
        self.body.half * self.body.footprint.reach(DVec2::splat(self.gradient))
    }
}

impl Prober<'_> {
    /// Settles a point that may be at any height on the hull, such as at eye level under a low ceiling.
    pub fn settle_position(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let settled = self.settle(at);
        self.lower_position(at, settled)
    }

    /// The rest of `settle_position`, given the result of `settle`.
    pub fn lower_position(&mut self, at: Vec3, settled: Result<Pose, ProbeFailure>) -> Result<Pose, ProbeFailure> {
        let (point, height) = (at.as_dvec3(), self.params.body.above);
        let lowered = |prober: &mut Self, depth: f64| {
            let feet = prober.room_below(point, height)?;
            Some(prober.stand(feet, 0.0, depth - (point.z - feet.z)))
        };
        match settled {
            Err(failure) if failure.cause == Cause::NoRoom => match lowered(self, self.params.settle_depth) {
                Some(Err(lip)) if lip.cause == Cause::NoFooting => Err(lip),
                found => found.and_then(Result::ok).ok_or(failure),
            },
            // The hull was lifted through a thin ceiling. Prefer a floor within the hull's height below the point.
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

    /// The highest position with room for the hull, at or less than `depth` below `feet`.
    fn room_below(&mut self, feet: DVec3, depth: f64) -> Option<DVec3> {
        let (slice, mut height) = (&mut self.scratch.slice, feet.z);
        slice.cut(self.level, self.params, feet.truncate(), feet.truncate(), [feet.z - depth, feet.z]);
        let containing = |z: f64| slice.columns(0.0).filter(move |column| column.bottom < z && z < column.top);
        while let Some(bottom) = containing(height).map(|column| column.bottom).reduce(f64::min) {
            height = bottom;
        }
        (feet.z - height < depth - 2.0 * self.params.tolerance.clearance()).then_some(feet.with_z(height))
    }

    /// Moves a flyer or a swimmer straight up or down, away from a floor or a ceiling that is too near.
    pub fn fit_floating(&mut self, cramped: Pose) -> Option<Pose> {
        let (params, feet, point) = (self.params, self.params.feet(cramped), cramped.at.as_dvec3());
        let (tolerance, slice) = (params.tolerance, &mut self.scratch.slice);
        let lift = params.flight_offset + tolerance.inch + params.max_slope_lift();
        slice.cut(self.level, params, feet.truncate(), feet.truncate(), [feet.z - tolerance.inch, feet.z + lift]);
        let floor = slice.find_floor(0.0, feet.z, lift, tolerance.noise()).ok().flatten();
        let raised = floor.map(|floor| floor.top + 2.0 * tolerance.clearance()).filter(|&height| height > feet.z);
        let lowered = self.room_below(feet, params.body.above - params.flight_offset + tolerance.inch);
        let lowered = lowered.map(|feet| feet.z - tolerance.clearance());
        [raised, lowered].into_iter().flatten().find_map(|height| {
            let at = point + DVec3::Z * (height - feet.z);
            // The point may lie on the floor or the ceiling itself, but not beyond it.
            let start = point.move_towards(at, tolerance.inch);
            let is_through = start != at && params.first_hit(self.level, &Body::POINT, start, at).is_some();
            self.place_floating(at.as_vec3(), cramped.stance).ok().filter(|_| !is_through)
        })
    }

    /// Floats a swimmer on the water below `at`. Returns `None` if `floor` is within a step of the surface.
    pub fn settle_on_water(&mut self, at: Vec3, floor: Option<f32>) -> Option<Pose> {
        let is_deep = |surface: &Vec3| floor.is_none_or(|floor| f64::from(surface.z - floor) > self.params.step);
        let surface = self.surface_under(at).filter(is_deep)?;
        self.float(surface).ok()
    }

    /// The point just under the surface of the water below `at`, unless a solid lies between them.
    pub fn surface_under(&self, at: Vec3) -> Option<Vec3> {
        let surface = self.water_below(at.as_dvec3(), self.params.settle_depth)?;
        let hit = self.params.first_hit(self.level, &Body::POINT, at.as_dvec3(), surface);
        hit.is_none().then(|| self.just_under(surface))
    }

    /// Finds a nearby place to stand, for a hull that rests on an edge with no floor under its middle.
    pub fn step_back_from_edge(&mut self, feet: DVec3) -> Option<Pose> {
        let (half, step) = (self.params.body.half, self.params.step);
        let reaches = [0.125, 0.25, 0.5, 0.75, 1.0].map(|share| share * half);
        // Along the axes first. A diagonal shift goes as far along both.
        let directions = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let mut shifts =
            reaches.into_iter().flat_map(|reach| directions.map(|(x, y)| DVec2::new(x.into(), y.into()) * reach));
        shifts.find_map(|shift| self.stand((feet + shift.extend(0.0)).as_vec3().as_dvec3(), step, step).ok())
    }

    /// Puts the feet at the point, and lifts them out of the floor or lets them fall to it.
    pub fn settle(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let (params, at) = (self.params, at.as_dvec3());
        let outcome = self.stand(at, params.step, params.settle_depth);
        if !outcome.is_err_and(|failure| failure.cause == Cause::NoRoom) {
            return outcome;
        }
        let lift = params.step + self.lift_for_slope(at);
        if lift > params.step { self.stand(at, lift, params.settle_depth) } else { outcome }
    }

    /// Places the hull at a pinned node, without moving it. It needs room. If there is no floor within a step, as on a
    /// lift, only forced links reach it.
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
            .find_floor(0.0, at.z, lift, tolerance.noise())
            .map_err(|solid| ProbeFailure::by(solid.section.owner, Cause::NoRoom, at))?
            .filter(|floor| floor.top >= at.z - depth)
            .ok_or(ProbeFailure::new(Cause::NoFloor, at))?;
        let feet = at.with_z(floor.top);
        if slice.supports(floor.edge, 0.0, tolerance.lookahead()).next().is_none() {
            return Err(ProbeFailure::by(floor.section.owner, Cause::NoFooting, feet));
        }
        self.check_wading(Pose::standing(feet.as_vec3()))
    }

    /// How far a walkable slope holds the feet above the ground, given that the hull rests on its uphill corner. The
    /// slope may be under that corner, as at the foot of a ramp, or under the centre, as near its top.
    fn lift_for_slope(&mut self, at: DVec3) -> f64 {
        let params = self.params;
        let lift = |edge: &Edge| {
            let walkable = edge.gradient.length() <= params.gradient;
            if walkable { params.body.half * params.body.footprint.reach(edge.gradient) } else { 0.0 }
        };
        let thin_hull = HullParams { body: Body { half: params.tolerance.rounding(), ..params.body }, ..*params };
        let highest = params.step + params.max_slope_lift();
        let mut most = 0.0_f64;
        for (probe, depth) in [(params, 0.0), (&thin_hull, highest)] {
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
