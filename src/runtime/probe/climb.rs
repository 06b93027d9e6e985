//! Ladders: hanging on one, moving along it, and stepping on and off.
//!
//! A ladder is not a solid. Two climb nodes are on one ladder if they face the same way and one is about above the
//! other. A climb between them is a straight sweep. A step off is three sweeps to a foothold, and then a walk.

use glam::{DVec2, DVec3, Vec3};

use super::{Cause, HullParams, Pose, ProbeFailure, Prober, Stance};
use crate::base::collision::first_hit;
use crate::base::geometry::{Body, heading};

/// How far, in inches, a climb node may be inside its ladder or to one side of the next node.
const MAX_MISALIGNMENT: u8 = 8;
/// How far, in inches, the hull may be raised to find room at a climb node.
const MAX_LIFT: u8 = 18;
/// Inches above or below a climber's feet in which a floor can be stepped onto, as in Source.
const STEP_OFF_HEIGHT: f64 = 36.0;
/// Inches of open air that a climber can step across.
const STEP_OFF_GAP: f64 = 24.0;
/// The cosine of the 20 degrees by which two nodes of one ladder may differ in yaw.
const SAME_FACING: f32 = 0.94;
/// Run per unit of rise, sideways and forward. Source's ladder stairs lean forward 0.5 units per unit of rise.
const MAX_LEAN: DVec2 = DVec2::new(0.1, 0.6);

impl HullParams {
    /// How far over a floor or over water a ladder may end: as high as the hull can reach with its hands.
    pub(super) fn ladder_reach(&self) -> f64 {
        self.body.above.max(STEP_OFF_HEIGHT * self.tolerance.inch)
    }
}

impl Prober<'_> {
    /// Places the hull at a climb node: an inch from the ladder's face, or further back or higher if it needs room.
    pub fn hang(&mut self, at: Vec3, yaw: f32) -> Result<Pose, ProbeFailure> {
        let (params, facing, node) = (self.params, heading(yaw.into()), at.as_dvec3());
        let (inch, body) = (params.tolerance.inch, params.resting_body());
        let touching = node - facing.extend(0.0) * (body.half * body.footprint.reach(facing));
        let place =
            |back: u8, up: f64| (touching - facing.extend(0.0) * (f64::from(back) * inch) + DVec3::Z * up).as_vec3();
        let hit = |body: &Body, at: Vec3| first_hit(self.level, body, at.as_dvec3(), at.as_dvec3());
        let free = |body: &Body, up: f64| {
            (1..=MAX_MISALIGNMENT + 1).map(|back| place(back, up)).find(|&at| hit(body, at).is_none())
        };
        let obstacle = || hit(&body, place(1, 0.0)).map(|hit| hit.owner);
        // A ladder's top node is above the wall, so first try a position that also clears the wall below it.
        free(&Body { below: STEP_OFF_HEIGHT * inch, ..body }, 0.0)
            .or_else(|| (0..=MAX_LIFT).find_map(|up| free(&body, f64::from(up) * inch)))
            .map(|at| Pose { at, stance: Stance::Hanging { facing: facing.as_vec2() } })
            .ok_or_else(|| ProbeFailure { cause: Cause::NoRoom, at: node, owner: obstacle() })
    }

    /// Returns a hanging pose at `at`, or else on the line from `low` to `high` at that height. `None` if `at` is too
    /// far from the line, or behind a wall.
    pub fn hang_between(&mut self, at: Vec3, low: Pose, high: Pose) -> Option<Pose> {
        let (body, along) = (self.params.resting_body(), (at.z - low.at.z) / (high.at.z - low.at.z));
        let on_line = low.at.lerp(high.at, along);
        let slack = body.half * std::f64::consts::SQRT_2 + f64::from(MAX_MISALIGNMENT) * self.params.tolerance.inch;
        if !(0.0..=1.0).contains(&along) || f64::from(at.distance(on_line)) > slack {
            return None;
        }
        let reaches =
            |from: Vec3, end: Pose| first_hit(self.level, &body, from.as_dvec3(), end.at.as_dvec3()).is_none();
        let as_given = Pose { at, ..low };
        let usable = [low, high].into_iter().all(|end| self.on_one_ladder(as_given, end) && reaches(at, end));
        let through_a_wall = first_hit(self.level, &Body { half: 0.0, ..body }, at.as_dvec3(), on_line.as_dvec3());
        if usable { Some(as_given) } else { through_a_wall.is_none().then_some(Pose { at: on_line, ..low }) }
    }

    pub(super) fn climb(&mut self, from: Pose, to: Pose) -> Result<(), ProbeFailure> {
        let (start, end) = (from.at.as_dvec3(), to.at.as_dvec3());
        match (from.stance, to.stance) {
            _ if self.on_one_ladder(from, to) => self.sweep_through(&self.params.resting_body(), &[start, end]),
            (Stance::Hanging { .. }, Stance::Standing | Stance::Pinned) => self.step_off(start, to, true),
            (Stance::Standing | Stance::Pinned, Stance::Hanging { .. }) => self.step_off(end, from, false),
            _ => Err(ProbeFailure::new(Cause::OffLadder, start)),
        }
    }

    fn on_one_ladder(&self, from: Pose, to: Pose) -> bool {
        let (Stance::Hanging { facing: first }, Stance::Hanging { facing: second }) = (from.stance, to.stance) else {
            return false;
        };
        let (offset, facing) = ((to.at - from.at).as_dvec3(), (first + second).as_dvec2().normalize_or_zero());
        let run = DVec2::new(facing.perp_dot(offset.truncate()), facing.dot(offset.truncate())).abs();
        let allowed = MAX_LEAN * offset.z.abs() + f64::from(MAX_MISALIGNMENT) * self.params.tolerance.inch;
        first.dot(second) >= SAME_FACING && run.cmple(allowed).all()
    }

    /// Steps between a ladder and the ground by way of the first foothold on the straight line between them.
    fn step_off(&mut self, ladder: DVec3, ground: Pose, leaving: bool) -> Result<(), ProbeFailure> {
        let (params, target) = (self.params, ground.at.as_dvec3());
        let (height, body) = (STEP_OFF_HEIGHT * params.tolerance.inch, params.resting_body());
        let line = (target - ladder).with_z(0.0);
        let reach = (2.0 * body.half + STEP_OFF_GAP * params.tolerance.inch).min(line.length());
        let mut failure = ProbeFailure::new(Cause::NoStepOff, ladder);
        for eighths in 0..=8 {
            let over = ladder + line.normalize_or_zero() * (reach * f64::from(eighths) / 8.0);
            let Ok(foothold) = self.stand(over.as_vec3().as_dvec3(), height, params.ladder_reach()) else { continue };
            let feet = foothold.at.as_dvec3();
            let top = feet.z.max(ladder.z);
            let mut step = [ladder, ladder.with_z(top), feet.with_z(top), feet];
            self.scratch.path.clear();
            let outcome = if leaving {
                self.sweep_through(&body, &step).and_then(|()| self.walk(feet, ground, 0.0))
            } else {
                step.reverse();
                self.walk(target, foothold, 0.0).and_then(|()| self.sweep_through(&body, &step))
            };
            match outcome {
                Ok(()) => return Ok(()),
                // The failure is beyond every foothold, so no other foothold can avoid it.
                Err(far) if far.at.truncate().distance(ladder.truncate()) > reach + body.half => return Err(far),
                Err(near) => failure = near,
            }
        }
        Err(failure)
    }
}
