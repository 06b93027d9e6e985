//! Depenetration: moves a hull sideways, by the shortest distance that frees it.
//!
//! At one height, each grown solid is a convex polygon. The nearest point outside all the polygons is either the foot
//! of the perpendicular on one side, or the intersection of two sides. These candidates are tried, nearest first.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{Cause, Pose, ProbeFailure, Prober};
use crate::base::collision::{Region, Solid, Solids};
use crate::base::geometry::{Body, Move, heading};

/// Only this many of the nearest sides are tried in pairs, which bounds the work beside a finely meshed wall.
const MAX_SIDES: usize = 24;

/// A shift clears this side when `normal · shift >= depth`.
#[derive(Clone, Copy)]
struct Side {
    normal: DVec2,
    depth: f64,
}

impl Prober<'_> {
    /// The nearest pose beside `cramped` that is clear of the level and of `gates`, and is not on their far side.
    pub fn nudge(&mut self, cramped: Pose, gates: &dyn Solids) -> Option<Pose> {
        let (params, feet) = (self.params, self.params.feet(cramped));
        let flying = cramped.stance.is_floating();
        let body = if flying { params.flying_body() } else { params.resting_body() };
        let limit = body.half + params.tolerance.inch;
        // A solid that is low enough to step onto is not a wall.
        let torso = Body { below: if flying { body.below } else { -params.step.min(body.above / 2.0) }, ..body };
        let margin = params.tolerance.rounding() + feet.abs().max_element() * f64::from(f32::EPSILON);

        let mut sides = Vec::new();
        let around = Body { half: body.half + limit, ..torso };
        for (solids, walls) in [(self.level, around), (gates, Body { below: body.below, ..around })] {
            solids.visit(&Region::swept(&walls, feet, feet), &mut |solid| {
                if solid.overlap(&walls, feet, feet).is_some() {
                    add_sides(solid, &body, feet, margin, limit, &mut sides);
                }
            });
        }

        let (level, centre_line) = (self.level, Body { half: params.tolerance.noise(), ..torso });
        shifts(sides, limit).into_iter().find_map(|shift| {
            let moved = feet + shift.extend(0.0);
            let at = Vec3::new(moved.x as f32, moved.y as f32, cramped.at.z);
            let pose = if flying {
                self.place_floating(at, cramped.stance).ok().or_else(|| self.fit_floating(Pose { at, ..cramped }))
            } else {
                match self.settle_position(at) {
                    Err(failure) if failure.cause == Cause::NoFooting => self.step_back_from_edge(failure.at),
                    settled => settled.ok(),
                }
            }?;
            let through_a_wall = [level, gates].into_iter().any(|solids| enters(solids, &centre_line, feet, moved));
            (!through_a_wall && self.overlapped(gates, pose).is_none()).then_some(pose)
        })
    }

    /// Finds a short straight move that leaves the `obstacles` that the hull is in, and enters no other. It tries eight
    /// directions at increasing distances, and returns the end of the first that works.
    pub fn escape(&mut self, trapped: Pose, obstacles: &dyn Solids, furthest: f32) -> Option<Pose> {
        let reaches = std::iter::successors(Some(self.params.body.half / 2.0), |reach| Some(reach * 1.5));
        let reaches = reaches.take_while(|&reach| reach <= f64::from(furthest));
        let mut shifts = reaches.flat_map(|reach| (0..8).map(move |eighth| heading(45.0 * f64::from(eighth)) * reach));
        shifts.find_map(|shift| {
            let pose = self.shift(trapped, shift.as_vec2()).ok()?;
            let is_free = self.overlapped(obstacles, pose).is_none();
            (is_free && !self.enters(obstacles, trapped, pose)).then_some(pose)
        })
    }

    /// Whether a straight move goes into a solid that the hull did not start in.
    pub fn enters(&self, solids: &dyn Solids, from: Pose, to: Pose) -> bool {
        enters(solids, &self.params.resting_body(), self.params.feet(from), self.params.feet(to))
    }

    /// Moves the hull by a horizontal offset, and returns its new pose. A standing hull follows the floor.
    pub fn shift(&mut self, from: Pose, by: Vec2) -> Result<Pose, ProbeFailure> {
        let target = Pose { at: from.at + by.extend(0.0), ..from };
        let (by, to) = (from.move_to(target).unwrap_or_default(), Pose::standing(target.at));
        if by != Move::Walk {
            return self.attempt(by, from, target).map(|()| target);
        }
        if let Err(failure) = self.attempt(by, from, to)
            && !matches!(failure.cause, Cause::WrongFloor(_))
        {
            return Err(failure);
        }
        let height = self.scratch.path.last().map_or(target.at.z, |feet| feet.z as f32);
        Ok(Pose::standing(target.at.with_z(height)))
    }
}

/// Adds the sides of the grown solid that are within `limit` of the feet.
fn add_sides(solid: Solid<'_>, body: &Body, feet: DVec3, margin: f64, limit: f64, sides: &mut Vec<Side>) {
    solid.all_planes(body.footprint, |plane| {
        let horizontal = plane.normal.truncate();
        if let Some(normal) = horizontal.try_normalize() {
            let depth =
                (plane.offset - plane.normal.dot(feet) + body.growth(plane.normal)) / horizontal.length() + margin;
            if depth.abs() <= limit * normal.abs().element_sum() {
                sides.push(Side { normal, depth });
            }
        }
        true
    });
}

/// The candidate shifts, shortest first.
fn shifts(mut sides: Vec<Side>, limit: f64) -> Vec<DVec2> {
    let by_key = |a: [f64; 3], b: [f64; 3]| a.partial_cmp(&b).unwrap_or(std::cmp::Ordering::Equal);
    let key = |side: &Side| [side.depth.abs(), side.normal.x, side.normal.y];
    sides.sort_by(|a, b| by_key(key(a), key(b)));
    sides.dedup_by(|a, b| (a.normal * a.depth).abs_diff_eq(b.normal * b.depth, limit * 1.0e-6));
    let mut shifts: Vec<DVec2> =
        sides.iter().filter(|side| side.depth > 0.0).map(|side| side.normal * side.depth).collect();
    sides.truncate(MAX_SIDES);
    for (index, a) in sides.iter().enumerate() {
        for b in &sides[..index] {
            shifts.push((a.normal.perp() * b.depth - b.normal.perp() * a.depth) / a.normal.perp_dot(b.normal));
        }
    }
    shifts.retain(|shift| shift.abs().cmple(DVec2::splat(limit)).all());
    shifts.sort_by(|a, b| by_key([a.length_squared(), a.x, a.y], [b.length_squared(), b.x, b.y]));
    shifts
}

/// Whether the move goes into a solid that it did not start in.
fn enters(solids: &dyn Solids, body: &Body, from: DVec3, to: DVec3) -> bool {
    let mut entered = false;
    solids.visit(&Region::swept(body, from, to), &mut |solid| {
        entered |= solid.overlap(body, from, to).is_some_and(|[enter, _]| enter > 0.0);
    });
    entered
}
