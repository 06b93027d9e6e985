//! Surveying one block: the storeys of each cell, and the fences round what stands on them.

use glam::{DVec2, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::cells::{Cells, Fence, Storey};
use super::grown::{Grown, Line, least};
use super::sheets::{self, Sheet};
use super::{CELLS, Scale, seams};
use crate::collision::{Form, Region, Solid, Solids};
use crate::geometry::{Bounds, Polytope};

/// A cell that has more in the way than this is left to the probe.
const MAX_OBSTACLES: usize = 48;

static EVERYWHERE: Grown =
    Grown { sides: SmallVec::new_const(), tops: SmallVec::new_const(), bottoms: SmallVec::new_const() };

pub(super) enum Block {
    /// One sheet of walkable floor, and nothing else at any height.
    Open,
    Cells(Box<Cells>),
}

/// One solid over one cell, in heights of the feet.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// `None` for a sheet.
    pub solid: Option<u32>,
    /// Minus infinity unless it is under the hull all over the cell.
    pub lowest_top: f32,
    pub highest_top: f32,
    pub lowest_bottom: f32,
    /// The solid's own height at the cell's middle.
    pub ground: Option<f32>,
    pub is_smooth: bool,
    /// The height of its highest corner, and whether that is all of its top.
    pub summit: (f32, bool),
}

impl Block {
    pub fn survey(level: &dyn Solids, scale: &Scale, corner: DVec2) -> Block {
        let (middle, reach) = (corner + scale.block() / 2.0, scale.gait.body.half + 2.0 * f64::from(scale.margin));
        let region = Region::strip(middle, middle, scale.block() / 2.0 + reach, [f64::NEG_INFINITY, f64::INFINITY]);
        let (mut triangles, mut solids) = (Vec::with_capacity(128), Vec::new());
        level.visit(&region, &mut |solid| match solid.form {
            Form::Triangle(corners) => triangles.push(corners),
            Form::Convex(polytope) => solids.extend(Convex::new(polytope, scale, corner)),
        });
        let hems = seams::hems(&triangles, scale, &region, corner);

        let half = scale.block() as f32 / 2.0;
        let is_clear = |hem: &Line| hem.at(Vec2::splat(half)) > hem.rate * (half + scale.margin);
        let is_amid = |hems: &Option<seams::Hems>| hems.as_ref().is_some_and(|hems| hems.iter().all(is_clear));
        if hems.iter().all(is_amid)
            && solids.iter().all(|solid| solid.grown.sides.is_empty() && solid.grown.is_walkable(scale))
        {
            let heights = triangles.iter().filter_map(|&each| seams::height_over(each, corner)(Vec2::splat(half)));
            let [low, high] =
                heights.fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], z| [low.min(z), high.max(z)]);
            let is_one_sheet = solids.is_empty() && (0.0..=scale.margin).contains(&(high - low));
            if is_one_sheet || triangles.is_empty() && solids.len() == 1 {
                return Block::Open;
            }
        }

        let mut draft = Draft { scale, corner, solids: Vec::new(), pieces: Vec::new(), sheets: Vec::new() };
        for Convex { grown, bounds, ground } in solids {
            let is_walkable = grown.is_walkable(scale);
            draft.add(grown, bounds, |at| ground.at(at), |_, is_covered| is_covered && is_walkable);
        }
        for (corners, hems) in triangles.into_iter().zip(hems) {
            // The box of a large one says too little.
            if is_amid(&hems) && Bounds::of(corners).size().truncate().max_element() < half {
                sheets::add(&mut draft.sheets, corners, scale, corner);
                continue;
            }
            let Some(grown) = Grown::new(Solid { owner: 0, form: Form::Triangle(corners) }, scale, corner) else {
                continue;
            };
            let is_clear = |hem: &Line, at| hem.at(at) > hem.rate * (scale.cell / 2.0 + scale.margin);
            let is_smooth = |at, _| hems.as_ref().is_some_and(|hems| hems.iter().all(|hem| is_clear(hem, at)));
            draft.add(grown, Bounds::of(corners), seams::height_over(corners, corner), is_smooth);
        }
        Block::Cells(Box::new(draft.into_cells()))
    }

    pub fn memory(&self) -> usize {
        if let Block::Cells(cells) = self { cells.memory() } else { 0 }
    }
}

struct Convex {
    grown: Grown,
    bounds: Bounds,
    /// The solid itself.
    ground: Grown,
}

impl Convex {
    fn new(polytope: &Polytope, scale: &Scale, corner: DVec2) -> Option<Convex> {
        let (solid, mut bare) = (Solid { owner: 0, form: Form::Convex(polytope) }, *scale);
        (bare.gait.body.half, bare.gait.body.above) = (0.0, 0.0);
        let grown = Grown::new(solid, scale, corner)?;
        Some(Convex { grown, bounds: polytope.bounds(), ground: Grown::new(solid, &bare, corner).unwrap_or_default() })
    }
}

impl Grown {
    /// The height of its top over a point, unless that is outside it or on a face too steep to measure.
    fn at(&self, at: Vec2) -> Option<f32> {
        let top = self.tops.iter().min_by(|a, b| a.at(at).total_cmp(&b.at(at))).filter(|top| top.rate < 10.0)?;
        self.sides.iter().all(|side| side.at(at) >= 0.0).then(|| top.at(at))
    }
}

/// A block's solids, and the piece of each that is over each cell.
struct Draft<'a> {
    scale: &'a Scale,
    corner: DVec2,
    solids: Vec<Grown>,
    pieces: Vec<(u8, Piece)>,
    sheets: Vec<Sheet>,
}

impl Draft<'_> {
    fn add(
        &mut self,
        grown: Grown,
        bounds: Bounds,
        ground: impl Fn(Vec2) -> Option<f32>,
        is_smooth: impl Fn(Vec2, bool) -> bool,
    ) {
        let Scale { cell, margin, gait, .. } = *self.scale;
        let (half, reach) = (cell / 2.0 + margin, gait.body.half as f32 + 2.0 * margin);
        let local = |at: Vec3| (at.truncate().as_dvec2() - self.corner).as_vec2();
        let (min, max) = (local(bounds.min), local(bounds.max));
        let [first, last] = self.scale.cells_over(min - reach, max + reach);
        let summit = (bounds.max.z, grown.tops.iter().all(|top| top.rate == 0.0));
        for row in first.y..=last.y {
            for column in (first.x..=last.x).step_by(4) {
                let (x, y) = ((Vec4::new(0.5, 1.5, 2.5, 3.5) + column as f32) * cell, (row as f32 + 0.5) * cell);
                let [all_inside, any_inside] = least(&grown.sides, x, y, half);
                let touched = any_inside.cmpgt(Vec4::ZERO).bitmask();
                if touched == 0 {
                    continue;
                }
                let ([lowest_top, highest_top], [_, deepest]) =
                    (least(&grown.tops, x, y, half), least(&grown.bottoms, x, y, half));
                for lane in (0..4.min(last.x + 1 - column)).filter(|lane| touched >> lane & 1 == 1) {
                    let (at, is_covered) = (Vec2::new(x[lane], y), all_inside[lane] > 0.0);
                    let piece = Piece {
                        solid: Some(self.solids.len() as u32),
                        lowest_top: if is_covered { lowest_top[lane] } else { f32::NEG_INFINITY },
                        highest_top: highest_top[lane],
                        lowest_bottom: -deepest[lane],
                        ground: if is_covered && at.cmpge(min).all() && at.cmple(max).all() {
                            ground(at)
                        } else {
                            None
                        },
                        is_smooth: is_smooth(at, is_covered),
                        summit,
                    };
                    self.pieces.push(((row * CELLS + column + lane) as u8, piece));
                }
            }
        }
        self.solids.push(grown);
    }

    fn into_cells(mut self) -> Cells {
        for sheet in &self.sheets {
            self.pieces
                .extend((0..CELLS * CELLS).filter_map(|cell| Some((cell as u8, sheet.piece(cell, self.scale)?))));
        }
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
            let middle = (Vec2::new((index % CELLS) as f32, (index / CELLS) as f32) + 0.5) * self.scale.cell;
            let below = |roof: f32| {
                let grounds = pieces.iter().filter_map(|piece| Some((piece.ground.filter(|&z| z < roof)?, piece)));
                grounds.max_by(|a, b| a.0.total_cmp(&b.0))
            };
            let grounds = std::iter::successors(below(f32::INFINITY), |(z, _)| below(z - self.scale.height));
            for (ground, base) in grounds.take(Cells::MAX_STOREYS) {
                let storey = self.storey(pieces, (ground, base), middle, &mut cells.fences);
                storey.into_iter().for_each(|storey| cells.add(index, storey, self.scale));
            }
            cells.close(index);
        }
        cells
    }

    /// For a sheet, one with no planes, which is everywhere.
    fn solid(&self, piece: &Piece) -> &Grown {
        piece.solid.map_or(&EVERYWHERE, |solid| &self.solids[solid as usize])
    }

    /// The storey on one piece of ground, unless that cannot be relied on for support.
    fn storey(
        &self,
        pieces: &[Piece],
        (ground, base): (f32, &Piece),
        middle: Vec2,
        fences: &mut Vec<Fence>,
    ) -> Option<Storey> {
        let Scale { cell, margin, step, gradient, gait, .. } = *self.scale;
        let supported = ground + gait.support.below as f32 - 4.0 * margin;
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
        if obstacles.clone().any(|piece| {
            piece.solid.is_some() && piece.lowest_top > beyond_a_step && {
                let bottoms = &self.solid(piece).bottoms;
                bottoms.iter().all(|bottom| bottom.at(middle) - bottom.rate * half > margin - low)
            }
        }) {
            fences.push(Fence { x: [0.0; 4], y: [0.0; 4], base: [1.0; 4], goes_on: false, is_wall: true });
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

/// Outlines where in a cell the solid's top is over one height and its bottom under another, grown by `pad`.
fn fence_in(grown: &Grown, [over, under]: [f32; 2], pad: f32, middle: Vec2, half: f32, fences: &mut Vec<Fence>) {
    let (first, mut count) = (fences.len(), 0);
    let blank = Fence { x: [0.0; 4], y: [0.0; 4], base: [1.0; 4], goes_on: true, is_wall: pad < 0.0 };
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
