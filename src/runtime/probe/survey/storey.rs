//! Builds one storey of a cell from the pieces in that cell.
//!
//! It starts from a piece that lies under the cell's centre, and so supports the hull anywhere in the cell. Pieces
//! whose tops are low enough to keep that support are *floor*, and set the bounds on the height of the feet. Other
//! pieces that reach down to the feet are *obstacles*. Each obstacle gets an outer outline, where the hull may touch
//! it. A tall obstacle also gets an inner outline, where it is certainly a wall.

use glam::Vec2;
use smallvec::SmallVec;

use super::Config;
use super::builder::{CellsBuilder, Piece};
use super::cells::{OutlinePart, Storey};
use super::grown::{GrownSolid, LinearFn};

/// A cell that has more in the way than this is left to the probe.
const MAX_OBSTACLES: usize = 48;

/// Four sides that contain every point.
const UNBOUNDED: OutlinePart =
    OutlinePart { x: [0.0; 4], y: [0.0; 4], base: [1.0; 4], continues: true, is_wall: false };

static EVERYWHERE: GrownSolid =
    GrownSolid { sides: SmallVec::new_const(), tops: SmallVec::new_const(), bottoms: SmallVec::new_const() };

impl CellsBuilder<'_> {
    /// The piece's solid. A sheet has no planes, so it fills all space.
    fn solid(&self, piece: &Piece) -> &GrownSolid {
        piece.solid.map_or(&EVERYWHERE, |solid| &self.solids[solid as usize])
    }

    /// Builds the storey on `base`, whose height at the cell's centre is `ground`, and appends its outlines. Returns
    /// `None` if `base` may not support the hull, or if there are too many obstacles.
    pub fn storey(
        &self,
        pieces: &[Piece],
        (ground, base): (f32, &Piece),
        middle: Vec2,
        parts: &mut Vec<OutlinePart>,
    ) -> Option<Storey> {
        let Config { cell, margin, step, gradient, params, .. } = *self.config;
        let supported = ground + params.support.below as f32 - 4.0 * margin;
        let stepped = supported.min(base.highest_top.max(base.lowest_top + step - 4.0 * margin));
        let is_floor = |piece: &&Piece| piece.highest_top <= if piece.is_smooth { supported } else { stepped };
        if !is_floor(&base) {
            return None;
        }
        let floors = pieces.iter().filter(is_floor);
        let [low, high] = floors.clone().fold([f32::NEG_INFINITY; 2], |[low, high], piece| {
            [low.max(piece.lowest_top), high.max(piece.highest_top)]
        });
        let is_smooth = high <= low || floors.clone().all(|piece| piece.is_smooth || piece.highest_top < low - margin);

        let (first, half) = (parts.len(), cell / 2.0 + margin);
        let obstacles = pieces.iter().filter(|piece| !is_floor(piece) && piece.lowest_bottom < high + margin);
        let beyond_a_step = high + step + gradient * self.config.wall_range() + 4.0 * margin;
        let fills_the_cell = |piece: &Piece| {
            let is_low = |bottom: &LinearFn| bottom.at(middle) - bottom.rate * half > margin - low;
            piece.solid.is_some() && piece.lowest_top > beyond_a_step && self.solid(piece).bottoms.iter().all(is_low)
        };
        if obstacles.clone().any(fills_the_cell) {
            parts.push(OutlinePart { continues: false, is_wall: true, ..UNBOUNDED });
        } else if obstacles.clone().count() > MAX_OBSTACLES {
            return None;
        } else {
            for piece in obstacles {
                let grown = self.solid(piece);
                add_outline(grown, [low - margin, high + margin], margin, middle, half, parts);
                if piece.solid.is_some() && piece.highest_top > beyond_a_step {
                    add_outline(grown, [beyond_a_step, low - margin], -margin, middle, half, parts);
                }
            }
        }
        let part_count = u16::try_from(parts.len() - first).ok()?;
        let overhead = pieces.iter().filter(|piece| !is_floor(piece)).map(|piece| piece.lowest_bottom - margin);
        // The probe settles at exactly `low` only if the floor is exactly horizontal.
        let is_horizontal = base.peak == (low, true)
            && floors.clone().all(|piece| piece.peak.0 <= low || piece.highest_top < low - margin);
        let clear_to = if is_horizontal { overhead.fold(f32::INFINITY, f32::min).max(low) } else { f32::NEG_INFINITY };
        let first_part = u16::try_from(first).ok()?;
        Some(Storey { low, high, clear_to, first_part, part_count, is_smooth, layer: None })
    }
}

/// Appends the outline of the area in which the solid's top is above `over` and its bottom is below `under`. The
/// outline is grown by `pad`, and a negative `pad` marks it as a wall. Sides that miss the cell are left out.
fn add_outline(grown: &GrownSolid, heights: [f32; 2], pad: f32, middle: Vec2, half: f32, parts: &mut Vec<OutlinePart>) {
    let [over, under] = heights;
    let (first, mut count) = (parts.len(), 0);
    let blank = OutlinePart { is_wall: pad < 0.0, ..UNBOUNDED };
    parts.push(blank);
    for (lines, shift) in [(&grown.sides[..], 0.0), (&grown.tops, -over), (&grown.bottoms, under)] {
        for line in lines {
            let base = line.base + shift + line.rate * pad;
            let (inside, spread) = (base + line.slope.dot(middle), line.rate * half);
            if inside + spread <= 0.0 {
                return parts.truncate(first);
            }
            if inside <= spread {
                parts.resize(first + count / 4 + 1, blank);
                let (part, lane) = (&mut parts[first + count / 4], count % 4);
                (part.x[lane], part.y[lane], part.base[lane]) = (line.slope.x, line.slope.y, base);
                count += 1;
            }
        }
    }
    let last = parts.len() - 1;
    parts[last].continues = false;
}
