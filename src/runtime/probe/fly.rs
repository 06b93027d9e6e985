//! Flight: one straight sweep.

use glam::{DVec3, Vec3};

use super::{Cause, Prober, Spot, Stance, Stop};
use crate::base::geometry::Body;

impl Prober<'_> {
    /// A flyer needs only room.
    pub fn hover(&mut self, at: Vec3) -> Result<Spot, Stop> {
        let spot = Spot { at, stance: Stance::Flying };
        let feet = self.gait.feet(spot);
        match self.gait.first_hit(self.level, &self.gait.flying_body(), feet, feet) {
            Some(hit) => Err(Stop::by(hit.owner, Cause::NoRoom, at.as_dvec3())),
            None => Ok(spot),
        }
    }

    /// Hovers or floats, by the stance.
    pub fn adrift(&mut self, at: Vec3, stance: Stance) -> Result<Spot, Stop> {
        if stance == Stance::Swimming { self.float(at) } else { self.hover(at) }
    }

    pub(super) fn fly(&mut self, from: Spot, to: Spot) -> Result<(), Stop> {
        let airborne = from.stance == Stance::Flying && to.stance == Stance::Flying;
        let body = if airborne { self.gait.flying_body() } else { self.gait.resting_body() };
        let (start, end) = (self.gait.feet(from), self.gait.feet(to));
        let offset = from.at.as_dvec3() - start;
        self.sweep_through(&body, &[start, end]).map_err(|stop| Stop { at: stop.at + offset, ..stop })
    }

    /// Sweeps straight from each point to the next, and appends them to the path as far as it gets.
    pub(super) fn sweep_through(&mut self, body: &Body, points: &[DVec3]) -> Result<(), Stop> {
        self.scratch.path.extend(points.first());
        for leg in points.windows(2) {
            if let Some(hit) = self.gait.first_hit(self.level, body, leg[0], leg[1]) {
                let at = leg[0].lerp(leg[1], hit.fraction);
                self.scratch.path.push(at);
                return Err(Stop::by(hit.owner, Cause::Obstacle, at));
            }
            self.scratch.path.push(leg[1]);
        }
        Ok(())
    }
}
