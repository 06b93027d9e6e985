//! Triangles that are in the midst of smooth floor all over a block. Most are, so they are bounded together, and
//! cheaply: by their boxes and their faces alone.

use glam::{DVec2, Vec2, Vec3, Vec4};

use super::builder::Piece;
use super::{CELLS, Scale, boundary};
use crate::base::geometry::Bounds;

const GROUPS: usize = CELLS * CELLS / 4;

/// Some of them that are at about the same height.
pub(super) struct Sheet {
    low: f32,
    high: f32,
    /// For each cell, four at a time: the most that they raise the feet, and their height at its middle.
    tops: [Vec4; GROUPS],
    grounds: [f32; CELLS * CELLS],
}

pub(super) fn add(sheets: &mut Vec<Sheet>, corners: [Vec3; 3], scale: &Scale, corner: DVec2) {
    let (Scale { cell, margin, step, params, .. }, bounds) = (*scale, Bounds::of(corners));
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
    let ([first, last], middles) = (scale.cells_over(min - reach, max + reach), Vec4::new(0.5, 1.5, 2.5, 3.5));
    for group in first.x / 4..=last.x / 4 {
        let columns = middles + (4 * group) as f32;
        let is_near = columns.cmpgt(Vec4::splat(first.x as f32)) & columns.cmplt(Vec4::splat((last.x + 1) as f32));
        let along = Vec4::select(is_near, columns * (cell * gradient.x) + base, Vec4::NEG_INFINITY);
        for row in first.y..=last.y {
            let top = &mut sheet.tops[row * CELLS / 4 + group];
            *top = top.max((along + (row as f32 + 0.5) * cell * gradient.y).min(Vec4::splat(high)));
        }
    }

    let ([first, last], height_over) =
        (scale.cells_over(min + cell * 0.49, max - cell * 0.49), boundary::height_over(corners, corner));
    for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
        let ground = height_over((Vec2::new(x as f32, y as f32) + 0.5) * cell).unwrap_or(f32::NEG_INFINITY);
        sheet.grounds[y * CELLS + x] = sheet.grounds[y * CELLS + x].max(ground);
    }
}

impl Sheet {
    pub fn piece(&self, cell: usize, scale: &Scale) -> Option<Piece> {
        let (top, ground) = (self.tops[cell / 4][cell % 4], self.grounds[cell]);
        top.is_finite().then(|| Piece {
            solid: None,
            // The cell's middle is always under the hull.
            lowest_top: ground,
            highest_top: top,
            lowest_bottom: self.low - scale.height,
            ground: ground.is_finite().then_some(ground),
            is_smooth: true,
            summit: (self.high, self.low == self.high),
        })
    }
}
