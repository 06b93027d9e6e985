//! Builds one block of the survey from the solids above and below it.
//!
//! A block with a single walkable surface and nothing else is *open*, and stores nothing. Otherwise its solids are
//! rasterised into cells. Small triangles in the interior of a smooth floor take the cheap path in `sheets`. Every
//! other solid is grown by the hull and passed to the [`CellsBuilder`].

use glam::{DVec2, Vec2};

use super::builder::CellsBuilder;
use super::cells::Cells;
use super::grown::{GrownSolid, LinearFn};
use super::{Config, boundary, sheets};
use crate::base::collision::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, Polytope};

pub(super) enum Block {
    /// One continuous walkable surface covers the block, and there is nothing else at any height.
    Open,
    Cells(Box<Cells>),
}

impl Block {
    pub fn build(level: &dyn Solids, config: &Config, corner: DVec2) -> Block {
        let (half, reach) = (config.block_size() / 2.0, config.params.body.half + 2.0 * f64::from(config.margin));
        let region = Region::strip(corner + half, corner + half, half + reach, [f64::NEG_INFINITY, f64::INFINITY]);
        let (mut triangles, mut solids) = (Vec::with_capacity(128), Vec::new());
        level.visit(&region, &mut |solid| match solid.shape {
            SolidShape::Triangle(corners) if region.is_separated_from(corners) => {}
            SolidShape::Triangle(corners) => triangles.push(corners),
            SolidShape::Convex(polytope) => solids.extend(Convex::new(polytope, config, corner)),
        });
        let edges = boundary::find_edges(&triangles, config, &region, corner);

        let half = config.block_size() as f32 / 2.0;
        let is_clear = |edge: &LinearFn| edge.at(Vec2::splat(half)) > edge.rate * (half + config.margin);
        let is_interior =
            |edges: &Option<boundary::Edges>| edges.as_ref().is_some_and(|edges| edges.iter().all(is_clear));
        if edges.iter().all(is_interior)
            && solids.iter().all(|solid| solid.grown.sides.is_empty() && solid.grown.is_walkable(config))
        {
            // No boundary edge is in the block, so each surface covers all of it, and one sample counts the surfaces.
            // The odd coordinates keep the sample off the edges of a regular mesh.
            let at = Vec2::new(0.83, 1.237) * half;
            let sheets = triangles.iter().filter_map(|&each| boundary::height_over(each, corner)(at));
            let is_one_sheet = solids.is_empty() && sheets.count() == 1;
            if is_one_sheet || triangles.is_empty() && solids.len() == 1 {
                return Block::Open;
            }
        }

        let mut builder = CellsBuilder::new(config, corner);
        for Convex { grown, bounds, ground } in solids {
            let is_walkable = grown.is_walkable(config);
            builder.add(grown, bounds, |at| ground.height_over(at), |_, is_covered| is_covered && is_walkable);
        }
        for (corners, edges) in triangles.into_iter().zip(edges) {
            // A sheet uses the triangle's bounding box, which is too loose for a large triangle.
            if is_interior(&edges) && Bounds::of(corners).size().truncate().max_element() < half {
                sheets::add(&mut builder.sheets, corners, config, corner);
                continue;
            }
            let solid = Solid { owner: 0, shape: SolidShape::Triangle(corners) };
            let Some(grown) = GrownSolid::new(solid, config, corner) else { continue };
            let is_clear = |edge: &LinearFn, at| edge.at(at) > edge.rate * (config.cell / 2.0 + config.margin);
            let is_smooth = |at, _| edges.as_ref().is_some_and(|edges| edges.iter().all(|edge| is_clear(edge, at)));
            builder.add(grown, Bounds::of(corners), boundary::height_over(corners, corner), is_smooth);
        }
        Block::Cells(Box::new(builder.into_cells()))
    }

    pub fn memory(&self) -> usize {
        if let Block::Cells(cells) = self { cells.memory() } else { 0 }
    }
}

struct Convex {
    grown: GrownSolid,
    bounds: Bounds,
    /// The solid's planes before it is grown.
    ground: GrownSolid,
}

impl Convex {
    fn new(polytope: &Polytope, config: &Config, corner: DVec2) -> Option<Convex> {
        let (solid, mut bare) = (Solid { owner: 0, shape: SolidShape::Convex(polytope) }, *config);
        (bare.params.body.half, bare.params.body.above) = (0.0, 0.0);
        let grown = GrownSolid::new(solid, config, corner)?;
        let ground = GrownSolid::new(solid, &bare, corner).unwrap_or_default();
        Some(Convex { grown, bounds: polytope.bounds(), ground })
    }
}
