//! Settling: where a hull put at a point comes to stand.

use glam::{DVec2, DVec3, Vec3};

use super::section::Edge;
use super::{Cause, Gait, Prober, Spot, Stance, Stop};
use crate::geometry::Body;

impl Prober<'_> {
    pub fn settle(&mut self, at: Vec3) -> Result<Spot, Stop> {
        let (gait, at) = (self.gait, at.as_dvec3());
        let outcome = self.stand(at, gait.step, gait.settle_depth);
        match outcome {
            Err(Stop { cause: Cause::NoRoom, .. }) => {
                let lift = gait.step + self.lift_for_slope(at);
                if lift > gait.step { self.stand(at, lift, gait.settle_depth) } else { outcome }
            }
            _ => outcome,
        }
    }

    /// A pinned node stays where it is. It needs room. Without a floor, as on a lift, only forced links reach it.
    pub fn pin(&mut self, at: Vec3) -> Result<Spot, Stop> {
        match self.settle(at) {
            Err(stop) if stop.cause == Cause::NoRoom => Err(stop),
            Ok(spot) if f64::from((spot.at.z - at.z).abs()) <= self.gait.step => {
                Ok(Spot { at, stance: Stance::Pinned })
            }
            _ => Ok(Spot { at, stance: Stance::Forced }),
        }
    }

    /// Stands the hull at most `lift` above the point or `depth` below it.
    pub(super) fn stand(&mut self, at: DVec3, lift: f64, depth: f64) -> Result<Spot, Stop> {
        let (slice, tolerance) = (&mut self.scratch.slice, self.gait.tolerance);
        slice.cut(self.level, self.gait, at.truncate(), at.truncate(), [at.z - depth, at.z + lift]);
        let floor = slice
            .rest(0.0, at.z, lift, tolerance.noise())
            .map_err(|solid| Stop::by(solid.section.owner, Cause::NoRoom, at))?
            .filter(|floor| floor.top >= at.z - depth)
            .ok_or(Stop::new(Cause::NoFloor, at))?;
        let feet = at.with_z(floor.top);
        if slice.supports(floor.edge, 0.0, tolerance.lookahead()).next().is_none() {
            return Err(Stop::by(floor.section.owner, Cause::NoFooting, feet));
        }
        self.wade_at(Spot::standing(feet.as_vec3()))
    }

    /// How far above the ground at its centre a walkable slope holds the hull, which rests on its uphill corner.
    /// The slope may be under that corner, as at the foot of a ramp, or under the centre, as near its crest.
    fn lift_for_slope(&mut self, at: DVec3) -> f64 {
        let gait = self.gait;
        let lift = |edge: &Edge| {
            let walkable = edge.gradient.length() <= gait.gradient;
            if walkable { gait.body.half * gait.body.footprint.reach(edge.gradient) } else { 0.0 }
        };
        let needle = Gait { body: Body { half: gait.tolerance.rounding(), ..gait.body }, ..*gait };
        let highest = gait.step + gait.body.half * gait.body.footprint.reach(DVec2::splat(gait.gradient));
        let mut most = 0.0_f64;
        for (probe, depth) in [(gait, 0.0), (&needle, highest)] {
            let slice = &mut self.scratch.slice;
            slice.cut(self.level, probe, at.truncate(), at.truncate(), [at.z - depth, at.z + highest]);
            for column in slice.columns(0.0).filter(|column| column.bottom < at.z) {
                if (at.z - depth..=at.z + gait.step + lift(column.edge)).contains(&column.top) {
                    most = most.max(lift(column.edge));
                }
            }
        }
        most
    }
}
