//! Flight, which is one straight sweep of the hull.

use glam::{DVec3, Vec3};

use super::{Cause, Pose, ProbeFailure, Prober, Stance};
use crate::base::geometry::Body;

impl Prober<'_> {
    /// Places a flyer. It needs only room.
    pub fn hover(&mut self, at: Vec3) -> Result<Pose, ProbeFailure> {
        let pose = Pose { at, stance: Stance::Flying };
        let feet = self.params.feet(pose);
        match self.params.first_hit(self.level, &self.params.flying_body(), feet, feet) {
            Some(hit) => Err(ProbeFailure::by(hit.owner, Cause::NoRoom, at.as_dvec3())),
            None => Ok(pose),
        }
    }

    /// Places a swimmer or a flyer, according to `stance`.
    pub fn place_floating(&mut self, at: Vec3, stance: Stance) -> Result<Pose, ProbeFailure> {
        if stance == Stance::Swimming { self.float(at) } else { self.hover(at) }
    }

    pub(super) fn fly(&mut self, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        let airborne = from.stance == Stance::Flying && to.stance == Stance::Flying;
        let body = if airborne { self.params.flying_body() } else { self.params.resting_body() };
        let (start, end) = (self.params.feet(from), self.params.feet(to));
        let offset = from.at.as_dvec3() - start;
        self.sweep_through(&body, &[start, end]).map_err(|failure| ProbeFailure { at: failure.at + offset, ..failure })
    }

    /// Sweeps the body from each point to the next, and appends the points to the path, up to the first hit.
    pub(super) fn sweep_through(&mut self, body: &Body, points: &[DVec3]) -> Result<(), ProbeFailure> {
        self.scratch.path.extend(points.first());
        for leg in points.windows(2) {
            if let Some(hit) = self.params.first_hit(self.level, body, leg[0], leg[1]) {
                let at = leg[0].lerp(leg[1], hit.fraction);
                self.scratch.path.push(at);
                return Err(ProbeFailure::by(hit.owner, Cause::Obstacle, at));
            }
            self.scratch.path.push(leg[1]);
        }
        Ok(())
    }
}
