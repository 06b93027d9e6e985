//! Following a walk from cell to cell, and proving from bounds what the probe would say. Where the bounds are too
//! loose, the probe itself walks a short stretch.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{DVec2, Vec2, Vec3};

use super::block::Block;
use super::cells::{Cells, Storey, first_contacts};
use super::traversal::{March, cell_at, cells_between};
use super::{Scale, Survey};
use crate::runtime::probe::partial::SlopeBounds;
use crate::runtime::probe::{Prober, Reason};

/// How a walk ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WalkResult {
    Passes,
    /// And no drop stands in for it.
    Blocked,
    /// At a ledge or a slope, where a drop may go on.
    LedgeOrSlope,
}

/// Why the cells can take a walk no further.
enum Halt {
    Wall,
    Doubt,
}

/// Bounds on the state of the probe's own walker, at one distance along the line.
#[derive(Clone, Copy)]
struct Feet {
    s: f32,
    /// `None` after an open block, from which there is only one floor to go on to.
    heights: Option<[f32; 2]>,
    slope_bounds: SlopeBounds<f32>,
}

struct Walk<'a> {
    scale: &'a Scale,
    direction: DVec2,
    per_unit: DVec2,
    feet: Feet,
    /// Once they may have touched an obstacle: the feet before that, where it was, and the highest that they were there.
    contact: Option<(Feet, f32, f32)>,
}

impl Survey {
    /// What the walk between two places where the hull rests comes to, if that can be told without probing it all.
    pub fn judge(&self, prober: &mut Prober<'_>, from: Vec3, to: Vec3) -> Option<WalkResult> {
        let (scale, start) = (&self.scale, from.truncate().as_dvec2());
        let (direction, length) = (to.truncate().as_dvec2() - start).normalize_and_length();
        if !(f64::from(scale.margin)..f64::from(scale.margin) * 1.0e8).contains(&length) {
            return None;
        }
        let slope_bounds = SlopeBounds { ceiling: from.z + scale.step, floor: from.z - scale.step, steep_base: from.z };
        let feet = Feet { s: 0.0, heights: Some([from.z; 2]), slope_bounds };
        let mut walk = Walk { scale, direction, per_unit: direction.recip(), feet, contact: None };
        let mut origin = 0.0;
        loop {
            match self.follow(prober, &mut walk, start + direction * origin, length - origin)? {
                Break(Halt::Wall) => return Some(WalkResult::Blocked),
                Continue(()) if walk.contact.is_none() => break,
                _ => {}
            }
            let Feet { s, heights, slope_bounds } = walk.contact.take().map_or(walk.feet, |(before, ..)| before);
            let (near, far) = (origin + f64::from(s), origin + f64::from(walk.feet.s + scale.stretch()));
            let ends = [near, if far + f64::from(scale.cell) < length { far } else { length }];
            let heights = heights.map(|all| all.map(f64::from));
            let walked = prober.walk_stretch(
                ends.map(|s| start + direction * s),
                heights,
                slope_bounds.map(f64::from),
                scale.margin.into(),
            );
            let (z, slope_bounds) = match walked? {
                Ok(walked) => walked,
                Err(failure) => {
                    return Some(if failure.cause.reason() == Reason::Blocked {
                        WalkResult::Blocked
                    } else {
                        WalkResult::LedgeOrSlope
                    });
                }
            };
            walk.feet = Feet { s: 0.0, heights: Some([z as f32; 2]), slope_bounds: slope_bounds.map(|z| z as f32) };
            origin = ends[1];
            if origin >= length {
                break;
            }
        }
        let miss = walk.feet.heights.map_or(0.0, |[low, high]| (low - to.z).max(to.z - high));
        let is_elsewhere = miss > scale.params.tolerance.inch as f32 + scale.margin;
        (miss <= scale.margin).then_some(WalkResult::Passes).or(is_elsewhere.then_some(WalkResult::Blocked))
    }

    /// `None` if the line leaves the survey.
    fn follow(&self, prober: &Prober<'_>, walk: &mut Walk<'_>, start: DVec2, length: f64) -> Option<ControlFlow<Halt>> {
        let (origin, size, mut s) =
            (Some(start - self.origin).filter(|at| at.min_element() >= 0.0)?, self.scale.block(), 0.0);
        let mut blocks = March::new((origin * size.recip()).as_ivec2(), size, origin, walk.per_unit);
        while s < length {
            let (at, leave) = blocks.advance();
            let leave = leave.clamp(s, length);
            match self.block(prober.level, at)? {
                Block::Open if walk.contact.is_some() => return Some(Break(Halt::Doubt)),
                Block::Open => walk.glide((leave - s) as f32, None),
                Block::Cells(cells) => {
                    let entry = origin + walk.direction * s - at.as_dvec2() * size;
                    if let Break(halt) = walk.cross(cells, entry, leave - s) {
                        return Some(Break(halt));
                    }
                }
            }
            s = leave;
            walk.feet.s = s as f32;
        }
        Some(Continue(()))
    }
}

impl Walk<'_> {
    /// Goes on over smooth floor, on which no rule can be broken that was not broken before.
    #[inline]
    fn glide(&mut self, distance: f32, onto: Option<&Storey>) {
        let (Feet { s, heights, slope_bounds }, run) = (&mut self.feet, distance * self.scale.gradient);
        (*s, *heights) = (*s + distance, onto.map(|storey| [storey.low, storey.high]));
        (slope_bounds.ceiling, slope_bounds.floor) = (slope_bounds.ceiling + run, slope_bounds.floor - run);
        // The probe looks ahead, and may not see a sliver.
        if distance > 8.0 * self.scale.margin {
            slope_bounds.steep_base = f32::INFINITY;
        }
    }

    #[inline]
    fn storey<'a>(&self, cells: &'a Cells, cell: usize) -> ControlFlow<Halt, &'a Storey> {
        let is_own = |storey: &&Storey| self.feet.heights.is_none_or(|heights| storey.joins(heights, self.scale));
        cells.storeys(cell).iter().find(is_own).map_or(Break(Halt::Doubt), Continue)
    }

    fn cross(&mut self, cells: &Cells, entry: DVec2, length: f64) -> ControlFlow<Halt> {
        let (start, direction, per_cell) = (entry.as_vec2(), self.direction.as_vec2(), self.scale.cell.recip());
        let (first, last) = (cell_at(start * per_cell), cell_at((start + direction * length as f32) * per_cell));
        let storey = self.storey(cells, first)?;
        if self.contact.is_none() && cells_between(first, last) & !cells.clear_from(storey) == 0 {
            self.glide(length as f32, cells.on_level_of(storey, last));
            return Continue(());
        }
        let (mut march, mut s) = (March::over_cells(first, self.scale.cell.into(), entry, self.per_unit), 0.0);
        // Rounding may carry the last sliver over the block's edge, where the margin covers it.
        while s < length
            && let Some((cell, leave)) = march.next_cell()
        {
            let (storey, leave) = (self.storey(cells, cell)?, leave.clamp(s, length));
            if storey.is_clear() && self.contact.is_none() {
                self.glide((leave - s) as f32, Some(storey));
            } else {
                self.tread(cells, storey, [s, leave].map(|s| start + direction * s as f32), (leave - s) as f32)?;
            }
            s = leave;
        }
        Continue(())
    }

    /// Crosses a cell that is rough, or has something on it.
    fn tread(&mut self, cells: &Cells, storey: &Storey, ends: [Vec2; 2], distance: f32) -> ControlFlow<Halt> {
        let (Scale { margin, step, gradient, .. }, Storey { low, high, .. }, feet) = (*self.scale, *storey, self.feet);
        let [touch, wall] =
            first_contacts(cells.fences(storey), ends).map(|share| feet.s + share * distance.max(1.0e-30));
        if self.contact.is_none() && touch.min(wall) < f32::INFINITY {
            // Out of an open block, the feet may already rest on what this cell takes for an obstacle.
            let Some([_, before]) = feet.heights else { return Break(Halt::Doubt) };
            self.contact = Some((feet, touch.min(wall), high.max(before)));
        }
        if let Some((_, at, highest)) = self.contact {
            let limit = at + self.scale.run_up() - (highest - high).max(0.0) / gradient;
            if wall <= limit || feet.s + distance > limit {
                return Break(if wall <= limit { Halt::Wall } else { Halt::Doubt });
            }
        }
        if storey.is_smooth || self.contact.is_some() {
            self.glide(distance, Some(storey));
            return Continue(());
        }
        let (SlopeBounds { ceiling, floor, steep_base }, run) = (feet.slope_bounds, distance * gradient);
        let steep_base = steep_base.min(low);
        if high > ceiling.min(steep_base + step) - 4.0 * margin || low < floor + 4.0 * margin {
            return Break(Halt::Doubt);
        }
        let slope_bounds =
            SlopeBounds { ceiling: (ceiling + run).min(low + step), floor: (floor - run).max(high - step), steep_base };
        self.feet = Feet { s: feet.s + distance, heights: Some([low, high]), slope_bounds };
        Continue(())
    }
}
