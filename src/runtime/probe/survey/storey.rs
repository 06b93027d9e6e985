//! Telling the floor of one storey from what stands on it, and fencing that in.

use glam::Vec2;
use smallvec::SmallVec;

use super::Scale;
use super::builder::{Draft, Piece};
use super::cells::{Fence, Storey};
use super::grown::{Grown, Line};

/// A cell that has more in the way than this is left to the probe.
const MAX_OBSTACLES: usize = 48;

/// Sides that leave nothing out.
const BLANK: Fence = Fence { x: [0.0; 4], y: [0.0; 4], base: [1.0; 4], goes_on: true, is_wall: false };

static EVERYWHERE: Grown =
    Grown { sides: SmallVec::new_const(), tops: SmallVec::new_const(), bottoms: SmallVec::new_const() };

impl Draft<'_> {
    /// For a sheet, one with no planes, which is everywhere.
    fn solid(&self, piece: &Piece) -> &Grown {
        piece.solid.map_or(&EVERYWHERE, |solid| &self.solids[solid as usize])
    }

    /// The storey on one piece of ground, unless that cannot be relied on for support.
    pub fn storey(
        &self,
        pieces: &[Piece],
        (ground, base): (f32, &Piece),
        middle: Vec2,
        fences: &mut Vec<Fence>,
    ) -> Option<Storey> {
        let Scale { cell, margin, step, gradient, params, .. } = *self.scale;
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

        let (first, half) = (fences.len(), cell / 2.0 + margin);
        let obstacles = pieces.iter().filter(|piece| !is_floor(piece) && piece.lowest_bottom < high + margin);
        let beyond_a_step = high + step + gradient * self.scale.run_up() + 4.0 * margin;
        let fills_the_cell = |piece: &Piece| {
            let is_low = |bottom: &Line| bottom.at(middle) - bottom.rate * half > margin - low;
            piece.solid.is_some() && piece.lowest_top > beyond_a_step && self.solid(piece).bottoms.iter().all(is_low)
        };
        if obstacles.clone().any(fills_the_cell) {
            fences.push(Fence { goes_on: false, is_wall: true, ..BLANK });
        } else if obstacles.clone().count() > MAX_OBSTACLES {
            return None;
        } else {
            for piece in obstacles {
                let grown = self.solid(piece);
                fence_in(grown, [low - margin, high + margin], margin, middle, half, fences);
                if piece.solid.is_some() && piece.highest_top > beyond_a_step {
                    fence_in(grown, [beyond_a_step, low - margin], -margin, middle, half, fences);
                }
            }
        }
        let fence_count = u16::try_from(fences.len() - first).ok()?;
        let overhead = pieces.iter().filter(|piece| !is_floor(piece)).map(|piece| piece.lowest_bottom - margin);
        // Only on a floor that is exactly level would the probe settle at exactly this height.
        let is_level = base.summit == (low, true)
            && floors.clone().all(|piece| piece.summit.0 <= low || piece.highest_top < low - margin);
        let clear_to = if is_level { overhead.fold(f32::INFINITY, f32::min).max(low) } else { f32::NEG_INFINITY };
        Some(Storey {
            low,
            high,
            clear_to,
            first_fence: u16::try_from(first).ok()?,
            fence_count,
            is_smooth,
            level: None,
        })
    }
}

/// Outlines where in a cell the solid's top is over one height and its bottom under another, grown by `pad`. A
/// shrunk outline is a wall's.
fn fence_in(grown: &Grown, [over, under]: [f32; 2], pad: f32, middle: Vec2, half: f32, fences: &mut Vec<Fence>) {
    let (first, mut count) = (fences.len(), 0);
    let blank = Fence { is_wall: pad < 0.0, ..BLANK };
    fences.push(blank);
    for (lines, shift) in [(&grown.sides[..], 0.0), (&grown.tops, -over), (&grown.bottoms, under)] {
        for line in lines {
            let base = line.base + shift + line.rate * pad;
            let (inside, spread) = (base + line.slope.dot(middle), line.rate * half);
            if inside + spread <= 0.0 {
                return fences.truncate(first);
            }
            if inside <= spread {
                fences.resize(first + count / 4 + 1, blank);
                let (fence, lane) = (&mut fences[first + count / 4], count % 4);
                (fence.x[lane], fence.y[lane], fence.base[lane]) = (line.slope.x, line.slope.y, base);
                count += 1;
            }
        }
    }
    fences.last_mut().into_iter().for_each(|last| last.goes_on = false);
}
