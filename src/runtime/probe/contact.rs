//! The small probes from which the compiler builds the links of teleporters, pads, lifts and ladders.

use glam::DVec3;

use super::{Pose, ProbeFailure, Prober};
use crate::base::collision::{Hit, Region, Solids, first_hit};
use crate::base::geometry::Body;

/// Where a moving hull first meets the level.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    /// 0 at the start of the move, 1 at its end.
    pub fraction: f64,
    /// A unit vector that points out of the solid.
    pub normal: DVec3,
    pub owner: u32,
    /// Whether the face is level enough to stand on.
    pub is_floor: bool,
}

impl Prober<'_> {
    /// Sweeps the hull's feet along a line.
    pub fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let (body, motion, mut first) = (self.params.resting_body(), to - from, None::<Contact>);
        self.level.visit(&Region::swept(&body, from, to), &mut |solid| {
            let Some([fraction, _]) = solid.overlap(&body, from, to) else { return };
            let (mut latest, mut normal) = (f64::NEG_INFINITY, -motion.normalize_or(DVec3::NEG_Z));
            solid.all_planes(body.footprint, |plane| {
                let rate = plane.normal.dot(motion);
                let enter = (plane.offset - plane.normal.dot(from) + body.growth(plane.normal)) / rate;
                if rate < 0.0 && enter > latest {
                    (latest, normal) = (enter, plane.normal.normalize());
                }
                true
            });
            // A tie is broken by the owner and the normal, since solids come in no fixed order.
            let key = (fraction, solid.owner, normal.to_array());
            if first.is_none_or(|known| key < (known.fraction, known.owner, known.normal.to_array())) {
                let is_floor = normal.z > 0.0 && normal.truncate().length() <= normal.z * self.params.gradient;
                first = Some(Contact { fraction, normal, owner: solid.owner, is_floor });
            }
        });
        first
    }

    /// Where a hull that moves along a line first reaches `depth` into one of some volumes.
    pub fn touch(&self, volumes: &dyn Solids, from: DVec3, to: DVec3, depth: f64) -> Option<Hit> {
        let own = self.params.body;
        let depth = depth.min(own.half / 2.0).min(own.above / 4.0);
        first_hit(volumes, &Body { half: own.half - depth, below: -depth, above: own.above - depth, ..own }, from, to)
    }

    /// Stands the hull within a step of a point.
    pub fn stand_near(&mut self, at: DVec3) -> Result<Pose, ProbeFailure> {
        self.stand(at.as_vec3().as_dvec3(), self.params.step, self.params.step)
    }
}
