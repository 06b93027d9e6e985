//! Rasterises a block's solids into cells.
//!
//! Each grown solid gives a [`Piece`] for each cell that it touches, like a span in Recast's heightfield. The pieces
//! are then grouped by cell, and each cell's storeys are built from the top down.

use glam::{DVec2, Vec2, Vec3, Vec4};

use super::cells::Cells;
use super::grown::{GrownSolid, min_bounds};
use super::sheets::Sheet;
use super::{CELLS, Config};
use crate::base::geometry::Bounds;

/// Bounds on one grown solid within one cell. The heights are those of the feet.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// An index into the builder's solids, or `None` for a sheet.
    pub solid: Option<u32>,
    /// Minus infinity unless the grown solid covers the whole cell.
    pub lowest_top: f32,
    pub highest_top: f32,
    pub lowest_bottom: f32,
    /// The height at the cell's centre of the solid before it is grown.
    pub ground: Option<f32>,
    pub is_smooth: bool,
    /// The height of the solid's highest corner, and whether its whole top is at that height.
    pub peak: (f32, bool),
}

pub(super) struct CellsBuilder<'a> {
    pub config: &'a Config,
    corner: DVec2,
    pub solids: Vec<GrownSolid>,
    pieces: Vec<(u8, Piece)>,
    pub sheets: Vec<Sheet>,
}

impl<'a> CellsBuilder<'a> {
    pub fn new(config: &'a Config, corner: DVec2) -> CellsBuilder<'a> {
        CellsBuilder { config, corner, solids: Vec::new(), pieces: Vec::new(), sheets: Vec::new() }
    }

    /// Adds a solid's pieces. `is_smooth` receives a cell's centre, and whether the grown solid covers that cell.
    pub fn add(
        &mut self,
        grown: GrownSolid,
        bounds: Bounds,
        ground: impl Fn(Vec2) -> Option<f32>,
        is_smooth: impl Fn(Vec2, bool) -> bool,
    ) {
        let Config { cell, margin, params, .. } = *self.config;
        let (half, reach) = (cell / 2.0 + margin, params.body.half as f32 + 2.0 * margin);
        let local = |at: Vec3| (at.truncate().as_dvec2() - self.corner).as_vec2();
        let (min, max) = (local(bounds.min), local(bounds.max));
        let [first, last] = self.config.cells_over(min - reach, max + reach);
        let peak = (bounds.max.z, grown.tops.iter().all(|top| top.rate == 0.0));
        for row in first.y..=last.y {
            for column in (first.x..=last.x).step_by(4) {
                let (x, y) = ((Vec4::new(0.5, 1.5, 2.5, 3.5) + column as f32) * cell, (row as f32 + 0.5) * cell);
                let [all_inside, any_inside] = min_bounds(&grown.sides, x, y, half);
                let touched = any_inside.cmpgt(Vec4::ZERO).bitmask();
                if touched == 0 {
                    continue;
                }
                let ([lowest_top, highest_top], [_, deepest]) =
                    (min_bounds(&grown.tops, x, y, half), min_bounds(&grown.bottoms, x, y, half));
                for lane in (0..4.min(last.x + 1 - column)).filter(|lane| touched >> lane & 1 == 1) {
                    let (at, is_covered) = (Vec2::new(x[lane], y), all_inside[lane] > 0.0);
                    let is_under_centre = is_covered && at.cmpge(min).all() && at.cmple(max).all();
                    let piece = Piece {
                        solid: Some(self.solids.len() as u32),
                        lowest_top: if is_covered { lowest_top[lane] } else { f32::NEG_INFINITY },
                        highest_top: highest_top[lane],
                        lowest_bottom: -deepest[lane],
                        ground: if is_under_centre { ground(at) } else { None },
                        is_smooth: is_smooth(at, is_covered),
                        peak,
                    };
                    self.pieces.push(((row * CELLS + column + lane) as u8, piece));
                }
            }
        }
        self.solids.push(grown);
    }

    pub fn into_cells(mut self) -> Cells {
        for sheet in &self.sheets {
            self.pieces
                .extend((0..CELLS * CELLS).filter_map(|cell| Some((cell as u8, sheet.piece(cell, self.config)?))));
        }
        // A counting sort by cell.
        let mut ends = [0; CELLS * CELLS];
        self.pieces.iter().for_each(|(cell, _)| ends[usize::from(*cell)] += 1);
        ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut sorted = Vec::from_iter(self.pieces.iter().map(|(_, piece)| *piece));
        for &(cell, piece) in &self.pieces {
            sorted[ends[usize::from(cell)]] = piece;
            ends[usize::from(cell)] += 1;
        }

        let mut cells = Cells::new();
        for (index, &end) in ends.iter().enumerate() {
            let pieces = &sorted[index.checked_sub(1).map_or(0, |before| ends[before])..end];
            let middle = (Vec2::new((index % CELLS) as f32, (index / CELLS) as f32) + 0.5) * self.config.cell;
            let below = |roof: f32| {
                let grounds = pieces.iter().filter_map(|piece| Some((piece.ground.filter(|&z| z < roof)?, piece)));
                grounds.max_by(|a, b| a.0.total_cmp(&b.0))
            };
            let grounds = std::iter::successors(below(f32::INFINITY), |(z, _)| below(z - self.config.height));
            for (ground, base) in grounds.take(Cells::MAX_STOREYS) {
                if let Some(storey) = self.storey(pieces, (ground, base), middle, &mut cells.outlines) {
                    cells.add(index, storey, self.config);
                }
            }
            cells.close(index);
        }
        cells
    }
}
