//! Tests a hull's path or pose against solids outside the level, such as gates and blockers.

use glam::{DVec3, Vec3};

use super::jump::BlockedArcs;
use super::{Pose, Prober};
use crate::base::collision::{Hit, Region, Solids, first_hit};
use crate::base::geometry::Body;

/// A path is tested in chunks of this many legs, so that each solid is tested only against the legs near it.
const LEGS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct GateCrossing {
    pub owner: u32,
    /// Where the feet are when the hull first overlaps it.
    pub at: DVec3,
    /// A sort key that increases along the path.
    pub(super) order: f64,
}

impl GateCrossing {
    pub(super) fn new(owner: u32, at: DVec3, order: f64) -> GateCrossing {
        GateCrossing { owner, at, order }
    }

    /// Keeps the first crossing of each owner, in the order of the path.
    pub(super) fn keep_first_of_each(found: &mut Vec<GateCrossing>) {
        found.sort_unstable_by(|a, b| a.owner.cmp(&b.owner).then(a.order.total_cmp(&b.order)));
        found.dedup_by_key(|crossing| crossing.owner);
        found.sort_unstable_by(|a, b| a.order.total_cmp(&b.order).then(a.owner.cmp(&b.owner)));
    }
}

impl Prober<'_> {
    /// Fills `found` with the owners of the solids that the last probe's path overlaps, once each, in order.
    pub fn crossings(&mut self, solids: &dyn Solids, found: &mut Vec<GateCrossing>) {
        found.clear();
        let (scratch, body) = (&mut *self.scratch, self.params.resting_body());
        if let Some(arc) = scratch.arc {
            scratch.blocked_arcs.clear();
            arc.find_blocked(solids, self.params, &mut scratch.slice, &mut scratch.blocked_arcs);
            for &BlockedArcs { owner, fraction, .. } in scratch.blocked_arcs.iter().filter(|each| each.blocks(&arc)) {
                found.push(GateCrossing { owner, at: arc.point(fraction), order: fraction });
            }
        } else {
            for start in (0..scratch.path.len().saturating_sub(1)).step_by(LEGS_AT_ONCE) {
                let chunk = &scratch.path[start..scratch.path.len().min(start + LEGS_AT_ONCE + 1)];
                let (first, last) = (chunk[0], chunk[chunk.len() - 1]);
                // Every path is straight when seen from above, so one strip contains the chunk.
                let (low, high) =
                    chunk.iter().fold((first.z, first.z), |(low, high), at| (low.min(at.z), high.max(at.z)));
                let region = Region::strip(first.truncate(), last.truncate(), body.half, [low, high + body.above]);
                solids.visit(&region, &mut |solid| {
                    found.extend((start..).zip(chunk.windows(2)).find_map(|(index, leg)| {
                        let [enter, _] = solid.overlap(&body, leg[0], leg[1])?;
                        let (at, order) = (leg[0].lerp(leg[1], enter), index as f64 + enter);
                        Some(GateCrossing { owner: solid.owner, at, order })
                    }));
                });
            }
        }
        GateCrossing::keep_first_of_each(found);
    }

    /// The owner of a solid that the hull passes completely through, as it falls from `from` to `pose`.
    pub fn fell_through(&self, solids: &dyn Solids, from: Vec3, pose: Pose) -> Option<u32> {
        let (top, feet) = (from.with_z(from.z.max(pose.at.z)).as_dvec3(), pose.at.as_dvec3());
        let hit = first_hit(solids, &self.params.resting_body(), top, feet).filter(|_| top.z > feet.z)?;
        self.overlapped(solids, pose).is_none().then_some(hit.owner)
    }

    /// The first solid that the hull hits on a straight move, with its body extended `below` its feet.
    pub fn first_hit_on(&self, solids: &dyn Solids, from: Pose, to: Vec3, below: f64) -> Option<Hit> {
        let (resting, feet) = (self.params.resting_body(), self.params.feet(from));
        let body = Body { below: resting.below + below, ..resting };
        first_hit(solids, &body, feet, feet + (to - from.at).as_dvec3())
    }

    /// The owner of a solid that the hull overlaps in this pose.
    pub fn overlapped(&self, solids: &dyn Solids, pose: Pose) -> Option<u32> {
        let feet = self.params.feet(pose);
        first_hit(solids, &self.params.resting_body(), feet, feet).map(|hit| hit.owner)
    }
}
