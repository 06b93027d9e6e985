//! Finds the moves by which a hull gets from beside a teleporter or a pad to where it first touches it.

use glam::{DVec2, DVec3};

use super::maker::{Maker, Triggers, passing};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{NodeKind, Part};
use crate::runtime::probe::{Pose, Prober};

/// The ways to get there, best first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Walk,
    Drop,
    Jump,
    Swim,
    Fly,
}

impl Way {
    pub const ALL: [Way; 5] = [Way::Walk, Way::Drop, Way::Jump, Way::Swim, Way::Fly];
}

impl Maker<'_> {
    /// The places over a point from which the hull might get to a volume in that way, nearest to it first.
    pub fn starts_over(&mut self, at: DVec2, bounds: Bounds, way: Way) -> Vec<Pose> {
        let [low, high] = [bounds.min.z - self.hull.height, bounds.max.z].map(f64::from);
        let (moves, slope) = (self.hull.moves, at.distance(bounds.centre().truncate().as_dvec2()));
        let middle =
            at.extend((low + high) / 2.0 + f64::from(self.hull.height) * if self.hull.centred { 0.5 } else { 0.0 });
        let heights = match way {
            Way::Walk if moves.contains(Move::Walk) => [low - slope, high + slope],
            Way::Drop if moves.contains(Move::Drop) => [high, high + f64::from(self.hull.drop)],
            Way::Jump if moves.contains(Move::Jump) => [low - f64::from(self.hull.jump_up), high + slope],
            Way::Swim => return Vec::from_iter(self.pose_at(NodeKind::Swim, middle.as_vec3(), 0.0)),
            // A hull that can walk does not fly unless a request asks it to.
            Way::Fly if !moves.contains(Move::Walk) => {
                let raised = [0.0, self.inch, f64::from(self.hull.height) / 2.0].map(|up| middle + DVec3::Z * up);
                return Vec::from_iter(
                    raised.into_iter().find_map(|at| self.pose_at(NodeKind::Air, at.as_vec3(), 0.0)),
                );
            }
            _ => return Vec::new(),
        };
        let mut floors = self.floors(at, heights);
        floors.sort_by(|a, b| (a.at.z - bounds.min.z).abs().total_cmp(&(b.at.z - bounds.min.z).abs()));
        floors.into_iter().filter_map(|floor| self.pose_at(NodeKind::Ground, floor.at, 0.0)).collect()
    }

    /// The moves from `start` to the first touch. They head for the middle of one part of the volume, or else straight in.
    pub fn approach(&mut self, start: Pose, part: Bounds, way: Way) -> Option<Vec<Part>> {
        let aims = [part.centre().truncate().as_dvec2(), self.straight_in(part, start.at.truncate().into())];
        aims.into_iter().find_map(|aim| self.approach_towards(start, part, aim, way))
    }

    fn approach_towards(&mut self, start: Pose, part: Bounds, aim: DVec2, way: Way) -> Option<Vec<Part>> {
        let (feet, height, index) = (self.feet(start), f64::from(self.hull.height), self.index);
        let (live, own) = (self.live_triggers(), Triggers(self.scene, move |other| other == index));
        // A node must be clear of the area that keeps other moves away from a trigger.
        let margin = -2.0 * self.inch;
        self.prober().touch(&live, feet, feet, margin).is_none().then_some(())?;

        let inset = (4.0 * self.inch).min(height / 2.0);
        let level = feet.z.max(f64::from(part.min.z) - height + inset).min(f64::from(part.max.z) - self.inch / 2.0);
        let middle = aim.extend(level);
        let (by, aim) = match way {
            Way::Walk => (Move::Walk, passing(middle)),
            Way::Drop => return self.drop_in(start, middle),
            Way::Jump => (Move::Jump, self.as_at_start(|prober| prober.stand_near(middle)).unwrap_or(passing(middle))),
            Way::Swim | Way::Fly => {
                let at = (middle + (start.at.as_dvec3() - feet)).as_vec3();
                (if way == Way::Fly { Move::Fly } else { Move::Swim }, Pose { at, ..start })
            }
        };
        // The probe's path ends where it fails, which is often beyond the touch.
        let path = self.as_at_start(|prober| {
            let passed = prober.attempt(by, start, aim).is_ok();
            if passed || by != Move::Jump { prober.scratch.feet().into_owned() } else { Vec::new() }
        });
        let touch =
            path.windows(2).find_map(|leg| Some(leg[0].lerp(leg[1], self.touch(&own, leg[0], leg[1])?.fraction)))?;
        let end = match way {
            // On a riser, the walk ends on the step above.
            Way::Walk => self.as_at_start(|prober| prober.stand_near(touch)).ok()?,
            Way::Swim | Way::Fly => Pose { at: (touch + (start.at.as_dvec3() - feet)).as_vec3(), ..start },
            Way::Drop | Way::Jump => passing(touch),
        };
        let feet = self.feet(end);
        self.prober().touch(&own, feet, feet, 0.0)?;
        Some(vec![self.probe(by, start, end, Some(index))?])
    }

    /// Walks to the edge of the floor, steps off it, and falls straight down into the volume.
    fn drop_in(&mut self, start: Pose, middle: DVec3) -> Option<Vec<Part>> {
        let (index, feet) = (self.index, start.at.as_dvec3());
        let (own, ahead) =
            (Triggers(self.scene, move |other| other == index), (middle - feet).with_z(0.0).try_normalize()?);
        let stop = self.as_at_start(|prober| prober.attempt(Move::Walk, start, passing(middle))).err()?;
        stop.cause.may_be_a_drop().then_some(())?;
        let back = stop.at - ahead * self.inch.min(stop.at.distance(feet));
        let edge = self.as_at_start(|prober| prober.stand_near(back)).ok()?;
        let mut parts = Vec::new();
        if edge.at.distance(start.at) > self.inch as f32 {
            parts.push(self.probe(Move::Walk, start, edge, None)?);
        }
        let edge = parts.last().map_or(start, |part| part.to);
        let top = edge.at.as_dvec3();
        let touch = (1..=8).find_map(|eighths| {
            let over = top + ahead * (1.5 * self.width() * f64::from(eighths) / 8.0);
            let below = over - DVec3::Z * f64::from(self.hull.drop);
            let touch = over.lerp(below, self.touch(&own, over, below)?.fraction);
            let is_clear =
                |prober: &mut Prober<'_>| prober.contact(top, over).or_else(|| prober.contact(over, touch)).is_none();
            self.as_at_start(is_clear).then_some(touch)
        })?;
        parts.push(self.proved(Move::Drop, edge, passing(touch), None, &|other| other == index)?);
        Some(parts)
    }
}
