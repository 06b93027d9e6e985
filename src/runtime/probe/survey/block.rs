//! Surveying one block: gathering its solids, and seeing whether it is open.

use glam::{DVec2, Vec2};

use super::builder::Draft;
use super::cells::Cells;
use super::grown::{Grown, Line};
use super::{Scale, boundary, sheets};
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, Polytope};

pub(super) enum Block {
    /// One sheet of walkable floor, and nothing else at any height.
    Open,
    Cells(Box<Cells>),
}

impl Block {
    pub fn survey(level: &dyn Solids, scale: &Scale, corner: DVec2) -> Block {
        let (middle, reach) = (corner + scale.block() / 2.0, scale.params.body.half + 2.0 * f64::from(scale.margin));
        let region = Region::strip(middle, middle, scale.block() / 2.0 + reach, [f64::NEG_INFINITY, f64::INFINITY]);
        let (mut triangles, mut solids) = (Vec::with_capacity(128), Vec::new());
        level.visit(&region, &mut |solid| match solid.shape {
            SolidShape::Triangle(corners) if region.is_beside(corners) => {}
            SolidShape::Triangle(corners) => triangles.push(corners),
            SolidShape::Convex(polytope) => solids.extend(Convex::new(polytope, scale, corner)),
        });
        let hems = boundary::hems(&triangles, scale, &region, corner);

        let half = scale.block() as f32 / 2.0;
        let is_clear = |hem: &Line| hem.at(Vec2::splat(half)) > hem.rate * (half + scale.margin);
        let is_amid = |hems: &Option<boundary::Hems>| hems.as_ref().is_some_and(|hems| hems.iter().all(is_clear));
        if hems.iter().all(is_amid)
            && solids.iter().all(|solid| solid.grown.sides.is_empty() && solid.grown.is_walkable(scale))
        {
            // With no hem in the block, each sheet covers all of it. The point is one that no grid's edges run through.
            let at = Vec2::new(0.83, 1.237) * half;
            let sheets = triangles.iter().filter_map(|&each| boundary::height_over(each, corner)(at));
            let is_one_sheet = solids.is_empty() && sheets.count() == 1;
            if is_one_sheet || triangles.is_empty() && solids.len() == 1 {
                return Block::Open;
            }
        }

        let mut draft = Draft::new(scale, corner);
        for Convex { grown, bounds, ground } in solids {
            let is_walkable = grown.is_walkable(scale);
            draft.add(grown, bounds, |at| ground.height_over(at), |_, is_covered| is_covered && is_walkable);
        }
        for (corners, hems) in triangles.into_iter().zip(hems) {
            // The box of a large one says too little.
            if is_amid(&hems) && Bounds::of(corners).size().truncate().max_element() < half {
                sheets::add(&mut draft.sheets, corners, scale, corner);
                continue;
            }
            let Some(grown) = Grown::new(Solid { owner: 0, shape: SolidShape::Triangle(corners) }, scale, corner)
            else {
                continue;
            };
            let is_clear = |hem: &Line, at| hem.at(at) > hem.rate * (scale.cell / 2.0 + scale.margin);
            let is_smooth = |at, _| hems.as_ref().is_some_and(|hems| hems.iter().all(|hem| is_clear(hem, at)));
            draft.add(grown, Bounds::of(corners), boundary::height_over(corners, corner), is_smooth);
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
        let (solid, mut bare) = (Solid { owner: 0, shape: SolidShape::Convex(polytope) }, *scale);
        (bare.params.body.half, bare.params.body.above) = (0.0, 0.0);
        let grown = Grown::new(solid, scale, corner)?;
        Some(Convex { grown, bounds: polytope.bounds(), ground: Grown::new(solid, &bare, corner).unwrap_or_default() })
    }
}
