//! Following a walk from cell to cell, and proving from bounds alone what the probe would say.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{DVec2, IVec2, Vec2, Vec3, Vec4};

use super::block::{Block, Cells, Fence};
use super::{CELLS, Scale, Survey};
use crate::collision::Solids;

/// The squares of a grid that a line crosses, each with the distance at which the line leaves it.
struct March {
    square: IVec2,
    step: IVec2,
    next: DVec2,
    stride: DVec2,
}

impl March {
    #[inline]
    fn new(square: IVec2, size: f64, origin: DVec2, per_unit: DVec2) -> March {
        let is_forward = per_unit.cmpgt(DVec2::ZERO);
        let edge = (square.as_dvec2() + DVec2::select(is_forward, DVec2::ONE, DVec2::ZERO)) * size;
        let next = DVec2::select(per_unit.is_finite_mask(), (edge - origin) * per_unit, DVec2::INFINITY);
        March { square, step: IVec2::select(is_forward, IVec2::ONE, IVec2::NEG_ONE), next, stride: per_unit.abs() * size }
    }

    #[inline]
    fn advance(&mut self) -> (IVec2, f64) {
        let (square, is_across) = (self.square, self.next.x < self.next.y);
        let leave = if is_across { self.next.x } else { self.next.y };
        self.square += if is_across { IVec2::new(self.step.x, 0) } else { IVec2::new(0, self.step.y) };
        self.next += if is_across { DVec2::new(self.stride.x, 0.0) } else { DVec2::new(0.0, self.stride.y) };
        (square, leave)
    }
}

/// Bounds on the state of the probe's own walker.
struct Feet<'a> {
    scale: &'a Scale,
    /// In the last cell; `None` after an open block, from which there is only one floor to go on to.
    heights: Option<[f32; 2]>,
    /// How far above the lowest that they can have been the slope rule lets them rise, and the same downward.
    ceiling: f32,
    floor: f32,
    /// The lowest that they can have been since they were last on a walkable face.
    steep_base: f32,
    /// Where they may first have touched an obstacle, and the highest that they were there.
    contact: Option<(f32, f32)>,
}

impl Survey {
    /// Whether the walk between two places where the hull rests would pass, if the survey can tell.
    pub fn judge(&self, level: &dyn Solids, from: Vec3, to: Vec3) -> Option<bool> {
        let (scale, origin) = (&self.scale, from.truncate().as_dvec2() - self.origin);
        let (direction, length) = (to.truncate().as_dvec2() - from.truncate().as_dvec2()).normalize_and_length();
        if length < f64::from(scale.margin) || origin.min_element() < 0.0 {
            return None;
        }
        let (per_unit, mut s) = (direction.recip(), 0.0);
        let mut blocks = March::new((origin / scale.block()).as_ivec2(), scale.block(), origin, per_unit);
        let (ceiling, floor) = (from.z + scale.step, from.z - scale.step);
        let mut feet = Feet { scale, heights: Some([from.z; 2]), ceiling, floor, steep_base: from.z, contact: None };
        while s < length {
            let (at, leave) = blocks.advance();
            let leave = leave.min(length);
            match self.block(level, at)? {
                Block::Open if feet.contact.is_some() => return None,
                Block::Open => feet.glide((leave - s) as f32),
                Block::Cells(cells) => {
                    let entry = origin + direction * s - at.as_dvec2() * scale.block();
                    if let Break(verdict) = feet.cross(cells, entry, direction, per_unit, leave - s) {
                        return verdict;
                    }
                }
            }
            s = leave;
        }
        let miss = feet.heights.map_or(0.0, |[low, high]| (low - to.z).max(to.z - high));
        let is_elsewhere = miss > scale.gait.tolerance.inch as f32 + scale.margin;
        (feet.contact.is_none() && (miss <= scale.margin || is_elsewhere)).then_some(!is_elsewhere)
    }
}

impl Feet<'_> {
    fn glide(&mut self, distance: f32) {
        (self.heights, self.steep_base) = (None, f32::INFINITY);
        self.relax(distance);
    }

    #[inline]
    fn relax(&mut self, distance: f32) {
        self.ceiling += distance * self.scale.gradient;
        self.floor -= distance * self.scale.gradient;
    }

    fn cross(&mut self, cells: &Cells, entry: DVec2, direction: DVec2, per_unit: DVec2, length: f64) -> ControlFlow<Option<bool>> {
        let (size, last) = (f64::from(self.scale.cell), IVec2::splat(CELLS as i32 - 1));
        let mut march = March::new((entry / size).as_ivec2().clamp(IVec2::ZERO, last), size, entry, per_unit);
        let (entry, direction, mut s) = (entry.as_vec2(), direction.as_vec2(), 0.0);
        // Rounding may carry the last sliver over the block's edge, where the margin covers it.
        while s < length && (march.square.x | march.square.y) as usize <= CELLS - 1 {
            let (at, leave) = march.advance();
            let leave = leave.clamp(s, length);
            let ends = || [s, leave].map(|s| entry + direction * s as f32);
            self.enter(cells, at.y as usize * CELLS + at.x as usize, (leave - s) as f32, ends)?;
            s = leave;
        }
        Continue(())
    }

    #[inline]
    fn enter(&mut self, cells: &Cells, cell: usize, distance: f32, ends: impl Fn() -> [Vec2; 2]) -> ControlFlow<Option<bool>> {
        let Scale { margin, step, gradient, height, .. } = *self.scale;
        // Two heights at which the hull can rest at one place are its own height apart, or else the same.
        let Some(storey) = cells.storeys(cell).iter().find(|storey| {
            self.heights.is_none_or(|[low, high]| (storey.high - low).max(high - storey.low) < height - 2.0 * margin)
        }) else {
            return Break(None);
        };
        let (low, high, fences) = (storey.low, storey.high, cells.fences(storey));
        if !fences.is_empty() || self.contact.is_some() {
            let [touch, wall] = first_contacts(fences, ends()).map(|share| share * distance);
            self.contact = self.contact.or((touch.min(wall) <= distance).then(|| (touch.min(wall), high.max(self.heights.map_or(high, |known| known[1])))));
            if let Some((at, then)) = &mut self.contact {
                let left = self.scale.run_up() + *at - (*then - high).max(0.0) / gradient;
                if wall <= left || distance > left {
                    return Break((wall <= left).then_some(false));
                }
                *at -= distance;
            }
        }
        let (rise, run) = (step - 4.0 * margin, distance * gradient);
        self.steep_base = self.steep_base.min(low);
        if !storey.is_smooth && self.contact.is_none() {
            let is_within_a_step = high - self.steep_base <= rise;
            if !is_within_a_step || high > self.ceiling - 4.0 * margin || low < self.floor + 4.0 * margin {
                return Break(None);
            }
        } else if distance > 8.0 * margin {
            self.steep_base = low;
        }
        (self.ceiling, self.floor) = ((self.ceiling + run).min(low + step), (self.floor - run).max(high - step));
        self.heights = Some([low, high]);
        Continue(())
    }
}

/// The shares of a line at which it first enters an outline of each kind: of what may touch, and of a wall.
#[inline]
fn first_contacts(fences: &[Fence], [from, to]: [Vec2; 2]) -> [f32; 2] {
    let (mut first, mut enter, mut leave) = ([f32::INFINITY; 2], Vec4::ZERO, Vec4::ONE);
    for fence in fences {
        let [start, end] = [from, to].map(|at| fence.x * at.x + fence.y * at.y + fence.base);
        let (starts_out, ends_out) = (start.cmple(Vec4::ZERO), end.cmple(Vec4::ZERO));
        let share = Vec4::select(starts_out & ends_out, Vec4::NEG_ONE, start / (start - end));
        enter = enter.max(Vec4::select(starts_out, share, Vec4::ZERO));
        leave = leave.min(Vec4::select(ends_out, share, Vec4::ONE));
        if !fence.goes_on {
            let (own, at) = (&mut first[usize::from(fence.is_wall)], enter.max_element());
            if at <= leave.min_element() && at < *own {
                *own = at;
            }
            (enter, leave) = (Vec4::ZERO, Vec4::ONE);
        }
    }
    first
}
