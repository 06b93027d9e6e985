//! The fast path for triangles in the interior of a smooth floor, which most triangles are.
//!
//! Such triangles are not grown. Those at similar heights are merged into one [`Sheet`], whose bounds come from their
//! bounding boxes and their planes alone.

use glam::{DVec2, Vec2, Vec3, Vec4};

use super::builder::Piece;
use super::{CELLS, Config, boundary};
use crate::base::geometry::Bounds;

const GROUPS: usize = CELLS * CELLS / 4;

/// A group of interior triangles, all between the heights `low` and `high`.
pub(super) struct Sheet {
    low: f32,
    high: f32,
    /// An upper bound on the height of the feet in each cell, four cells to an element.
    tops: [Vec4; GROUPS],
    /// The height of the surface at each cell's centre.
    grounds: [f32; CELLS * CELLS],
}

/// Adds a triangle to the first sheet that is within a step of its heights, or to a new sheet.
pub(super) fn add(sheets: &mut Vec<Sheet>, corners: [Vec3; 3], config: &Config, corner: DVec2) {
    let (Config { cell, margin, step, params, .. }, bounds) = (*config, Bounds::of(corners));
    let (low, high) = (bounds.min.z, bounds.max.z);
    let index =
        sheets.iter().position(|sheet| low < sheet.high + step && sheet.low - step < high).unwrap_or_else(|| {
            sheets.push(Sheet { low, high, tops: [Vec4::NEG_INFINITY; _], grounds: [f32::NEG_INFINITY; _] });
            sheets.len() - 1
        });
    let sheet = &mut sheets[index];
    (sheet.low, sheet.high) = (sheet.low.min(low), sheet.high.max(high));

    let [a, b, c] = corners.map(|at| at.as_dvec3() - corner.extend(0.0));
    let face = (b - a).cross(c - a);
    let gradient = face.truncate() / -face.z;
    let lift = params.body.half * params.body.footprint.reach(gradient)
        + gradient.abs().element_sum() * f64::from(cell / 2.0 + margin);
    let (base, gradient) = ((a.z - gradient.dot(a.truncate()) + lift) as f32, gradient.as_vec2());
    let [min, max] = [bounds.min, bounds.max].map(|at| (at.truncate().as_dvec2() - corner).as_vec2());
    let reach = params.body.half as f32 + 2.0 * margin;
    let ([first, last], middles) = (config.cells_over(min - reach, max + reach), Vec4::new(0.5, 1.5, 2.5, 3.5));
    for group in first.x / 4..=last.x / 4 {
        let columns = middles + (4 * group) as f32;
        let is_near = columns.cmpgt(Vec4::splat(first.x as f32)) & columns.cmplt(Vec4::splat((last.x + 1) as f32));
        let along = Vec4::select(is_near, columns * (cell * gradient.x) + base, Vec4::NEG_INFINITY);
        for row in first.y..=last.y {
            let top = &mut sheet.tops[row * CELLS / 4 + group];
            *top = top.max((along + (row as f32 + 0.5) * cell * gradient.y).min(Vec4::splat(high)));
        }
    }

    let [first, last] = config.cells_over(min + cell * 0.49, max - cell * 0.49);
    let height_over = boundary::height_over(corners, corner);
    for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
        let ground = height_over((Vec2::new(x as f32, y as f32) + 0.5) * cell).unwrap_or(f32::NEG_INFINITY);
        sheet.grounds[y * CELLS + x] = sheet.grounds[y * CELLS + x].max(ground);
    }
}

impl Sheet {
    pub fn piece(&self, cell: usize, config: &Config) -> Option<Piece> {
        let (top, ground) = (self.tops[cell / 4][cell % 4], self.grounds[cell]);
        top.is_finite().then(|| Piece {
            solid: None,
            // The cell's centre is always under the hull, so the feet are never lower than the surface there.
            lowest_top: ground,
            highest_top: top,
            lowest_bottom: self.low - config.height,
            ground: ground.is_finite().then_some(ground),
            is_smooth: true,
            peak: (self.high, self.low == self.high),
        })
    }
}
