//! Predicts the result of the walk probe from the survey.
//!
//! It follows the line through blocks and cells, and keeps bounds on the state that the probe's walker would have. A
//! smooth floor breaks no rule. On a rough floor, the storey's heights must fit the slope bounds. A wall just after the
//! first contact with an obstacle blocks the walk. In any other case the probe walks a short part of the line, and the
//! survey continues from the end of that part.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{DVec2, Vec2, Vec3};

use super::block::Block;
use super::cells::{Cells, Storey, first_contacts};
use super::traversal::{GridTraversal, cell_at, cells_between};
use super::{Config, Survey};
use crate::runtime::probe::partial::SlopeBounds;
use crate::runtime::probe::{Prober, Reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WalkResult {
    Passes,
    /// The walk fails, and a drop would fail too.
    Blocked,
    /// The walk fails at a ledge or a slope, where a drop may succeed.
    LedgeOrSlope,
}

/// Why the survey cannot follow a walk any further.
enum Halt {
    Wall,
    Undecided,
}

/// Bounds on the state of the probe's own walker, at one distance along the line.
#[derive(Clone, Copy)]
struct FeetBounds {
    s: f32,
    /// The range of the feet's height. It is `None` after an open block, which has only one floor.
    heights: Option<[f32; 2]>,
    slope_bounds: SlopeBounds<f32>,
}

struct Walk<'a> {
    config: &'a Config,
    direction: DVec2,
    per_unit: DVec2,
    feet: FeetBounds,
    /// Set after the first possible contact with an obstacle. It holds the bounds before that cell, the distance of the
    /// contact, and the greatest height of the feet there.
    contact: Option<(FeetBounds, f32, f32)>,
}

impl Survey {
    /// Returns the result of a walk between two settled positions, or `None` if it needs a full probe.
    pub fn predict_walk(&self, prober: &mut Prober<'_>, from: Vec3, to: Vec3) -> Option<WalkResult> {
        let (config, start) = (&self.config, from.truncate().as_dvec2());
        let (direction, length) = (to.truncate().as_dvec2() - start).normalize_and_length();
        if !(f64::from(config.margin)..f64::from(config.margin) * 1.0e8).contains(&length) {
            return None;
        }
        let slope_bounds =
            SlopeBounds { ceiling: from.z + config.step, floor: from.z - config.step, steep_base: from.z };
        let feet = FeetBounds { s: 0.0, heights: Some([from.z; 2]), slope_bounds };
        let mut walk = Walk { config, direction, per_unit: direction.recip(), feet, contact: None };
        let mut origin = 0.0;
        loop {
            match self.follow(prober, &mut walk, start + direction * origin, length - origin)? {
                Break(Halt::Wall) => return Some(WalkResult::Blocked),
                Continue(()) if walk.contact.is_none() => break,
                _ => {}
            }
            let FeetBounds { s, heights, slope_bounds } = walk.contact.take().map_or(walk.feet, |(before, ..)| before);
            let (near, far) = (origin + f64::from(s), origin + f64::from(walk.feet.s + config.probe_overrun()));
            let ends = [near, if far + f64::from(config.cell) < length { far } else { length }];
            let (line, heights) = (ends.map(|s| start + direction * s), heights.map(|all| all.map(f64::from)));
            let walked = prober.walk_part(line, heights, slope_bounds.map(f64::from), config.margin.into())?;
            let (z, slope_bounds) = match walked {
                Ok(end) => end,
                Err(failure) if failure.cause.reason() == Reason::Blocked => return Some(WalkResult::Blocked),
                Err(_) => return Some(WalkResult::LedgeOrSlope),
            };
            walk.feet =
                FeetBounds { s: 0.0, heights: Some([z as f32; 2]), slope_bounds: slope_bounds.map(|z| z as f32) };
            origin = ends[1];
            if origin >= length {
                break;
            }
        }
        let miss = walk.feet.heights.map_or(0.0, |[low, high]| (low - to.z).max(to.z - high));
        let is_elsewhere = miss > config.params.tolerance.inch as f32 + config.margin;
        (miss <= config.margin).then_some(WalkResult::Passes).or(is_elsewhere.then_some(WalkResult::Blocked))
    }

    /// Follows the line block by block, until it ends or halts. Returns `None` if it leaves the survey.
    fn follow(&self, prober: &Prober<'_>, walk: &mut Walk<'_>, start: DVec2, length: f64) -> Option<ControlFlow<Halt>> {
        let origin = Some(start - self.origin).filter(|at| at.min_element() >= 0.0)?;
        let (size, mut s) = (self.config.block_size(), 0.0);
        let mut blocks = GridTraversal::new((origin * size.recip()).as_ivec2(), size, origin, walk.per_unit);
        while s < length {
            let (at, leave) = blocks.advance();
            let leave = leave.clamp(s, length);
            match self.block(prober.level, at)? {
                Block::Open if walk.contact.is_some() => return Some(Break(Halt::Undecided)),
                Block::Open => walk.cross_smooth((leave - s) as f32, None),
                Block::Cells(cells) => {
                    let entry = origin + walk.direction * s - at.as_dvec2() * size;
                    if let Break(halt) = walk.cross_block(cells, entry, leave - s) {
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
    /// Advances over smooth floor, where a walk cannot break a rule.
    #[inline]
    fn cross_smooth(&mut self, distance: f32, onto: Option<&Storey>) {
        let (FeetBounds { s, heights, slope_bounds }, run) = (&mut self.feet, distance * self.config.gradient);
        (*s, *heights) = (*s + distance, onto.map(|storey| [storey.low, storey.high]));
        (slope_bounds.ceiling, slope_bounds.floor) = (slope_bounds.ceiling + run, slope_bounds.floor - run);
        // The probe's lookahead may skip a very short piece of floor, so only a longer piece resets the steep climb.
        if distance > 8.0 * self.config.margin {
            slope_bounds.steep_base = f32::INFINITY;
        }
    }

    #[inline]
    fn storey<'a>(&self, cells: &'a Cells, cell: usize) -> ControlFlow<Halt, &'a Storey> {
        let is_own = |storey: &&Storey| self.feet.heights.is_none_or(|heights| storey.joins(heights, self.config));
        cells.storeys(cell).iter().find(is_own).map_or(Break(Halt::Undecided), Continue)
    }

    fn cross_block(&mut self, cells: &Cells, entry: DVec2, length: f64) -> ControlFlow<Halt> {
        let (start, direction, per_cell) = (entry.as_vec2(), self.direction.as_vec2(), self.config.cell.recip());
        let (first, last) = (cell_at(start * per_cell), cell_at((start + direction * length as f32) * per_cell));
        let storey = self.storey(cells, first)?;
        if self.contact.is_none() && cells_between(first, last) & !cells.layer_mask(storey) == 0 {
            self.cross_smooth(length as f32, cells.in_layer_of(storey, last));
            return Continue(());
        }
        let (mut grid, mut s) = (GridTraversal::over_cells(first, self.config.cell.into(), entry, self.per_unit), 0.0);
        // Rounding may put the very end of the line outside the block. The margin covers that.
        while s < length
            && let Some((cell, leave)) = grid.next_cell()
        {
            let (storey, leave) = (self.storey(cells, cell)?, leave.clamp(s, length));
            if storey.is_clear() && self.contact.is_none() {
                self.cross_smooth((leave - s) as f32, Some(storey));
            } else {
                let ends = [s, leave].map(|s| start + direction * s as f32);
                self.cross_rough(cells, storey, ends, (leave - s) as f32)?;
            }
            s = leave;
        }
        Continue(())
    }

    /// Crosses a cell that is rough or has obstacles.
    fn cross_rough(&mut self, cells: &Cells, storey: &Storey, ends: [Vec2; 2], distance: f32) -> ControlFlow<Halt> {
        let Config { margin, step, gradient, .. } = *self.config;
        let (Storey { low, high, .. }, feet) = (*storey, self.feet);
        let [touch, wall] =
            first_contacts(cells.outlines(storey), ends).map(|fraction| feet.s + fraction * distance.max(1.0e-30));
        if self.contact.is_none() && touch.min(wall) < f32::INFINITY {
            // After an open block the height is unknown, and the feet may already be on top of this obstacle.
            let Some([_, before]) = feet.heights else { return Break(Halt::Undecided) };
            self.contact = Some((feet, touch.min(wall), high.max(before)));
        }
        if let Some((_, at, highest)) = self.contact {
            let limit = at + self.config.wall_range() - (highest - high).max(0.0) / gradient;
            if wall <= limit || feet.s + distance > limit {
                return Break(if wall <= limit { Halt::Wall } else { Halt::Undecided });
            }
        }
        if storey.is_smooth || self.contact.is_some() {
            self.cross_smooth(distance, Some(storey));
            return Continue(());
        }
        let (SlopeBounds { ceiling, floor, steep_base }, run) = (feet.slope_bounds, distance * gradient);
        let steep_base = steep_base.min(low);
        if high > ceiling.min(steep_base + step) - 4.0 * margin || low < floor + 4.0 * margin {
            return Break(Halt::Undecided);
        }
        let slope_bounds =
            SlopeBounds { ceiling: (ceiling + run).min(low + step), floor: (floor - run).max(high - step), steep_base };
        self.feet = FeetBounds { s: feet.s + distance, heights: Some([low, high]), slope_bounds };
        Continue(())
    }
}
