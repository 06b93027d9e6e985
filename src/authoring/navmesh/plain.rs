//! Builds a plain tile: one level floor with nothing on it. It needs no voxels, and gets a few large rectangles.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3};

use super::grid::{TILE, squares};
use super::rect::{Edge, FloorRect};
use super::tile::{OTHER_TILE, Tile, TileBuilder};
use super::voxels::{self, is_walkable};
use crate::base::collision::{Region, SolidSet, SolidShape, Solids};
use crate::base::geometry::Bounds;

impl TileBuilder<'_> {
    /// Returns `None` if the tile is not plain.
    pub fn plain(self, level: &dyn Solids, tile: IVec2) -> Option<Tile> {
        let (height, is_excluded) = self.plain_floor(level, tile)?;
        let (side, first) = (self.grid.plain_side, tile * TILE);
        let corners = Vec::from_iter(squares(first, first + TILE - 1, side).map(|square| square * side));
        let steps = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        let sides = steps.map(|along| (along, self.plain_floor(level, tile - along.perp()).is_some()));

        let rect = |&min: &IVec2| {
            let (mut edges, mut from) = (Vec::with_capacity(sides.len()), min);
            for (along, is_next_plain) in sides {
                let beside = corners.iter().position(|&other| other == min - along.perp() * side);
                // The edges of the next tile must match these, and an ordinary tile's are one cell long.
                let length = if beside.is_some() || is_next_plain { side } else { 1 };
                let across = Some(beside.map_or(OTHER_TILE, |index| index as u32));
                for _ in 0..side / length {
                    edges.push(Edge { from, to: from + along * length, across, corner: None });
                    from += along * length;
                }
            }
            FloorRect { min, max: min + side, heights: [height; 4], edges, is_inclined: false, is_excluded }
        };
        let rects = Vec::from_iter(corners.iter().map(rect));
        let seams = rects.iter().flat_map(FloorRect::neighbours).filter(|&across| across == OTHER_TILE).count();
        Some(Tile { rects, seam_heights: vec![height; seams] })
    }

    /// The height of a plain tile's floor, and whether the tile is outside the box.
    fn plain_floor(self, level: &dyn Solids, tile: IVec2) -> Option<(f32, bool)> {
        let (graph, grid, region) = (self.graph, self.grid, voxels::region_of(self.grid, tile));
        let touches = |volumes: &SolidSet| volumes.len() > 0 && volumes.may_touch(&region);
        if touches(&graph.level.areas_of(self.hull).solids) || grid.has_wade_limit && touches(&graph.level.water) {
            return None;
        }
        let (mut floors, mut top, mut lowest) = (Vec::new(), f32::NEG_INFINITY, f32::INFINITY);
        level.visit(&region, &mut |solid| {
            top = top.max(solid.shape.bounds().max.z);
            solid.shape.for_each_face(|face| {
                if is_walkable(grid, face, matches!(solid.shape, SolidShape::Triangle(_))) {
                    lowest = face.iter().fold(lowest, |lowest, corner| lowest.min(corner.z));
                    floors.extend(face.iter().all(|corner| corner.z >= top - grid.flatness()).then(|| face.to_vec()));
                }
            });
        });
        floors.retain(|face| face.iter().all(|corner| corner.z >= top - grid.flatness()));
        let [min, max] = [tile, tile + 1].map(|corner| grid.to_level((corner * TILE).as_dvec2()).extend(top));
        let square = Bounds { min, max }.grown(voxels::MARGIN as f32 * grid.cell);
        let is_plain = lowest > top - grid.height / 2.0 && covers(floors, square);
        let Some(within) = self.within.filter(|_| is_plain) else { return is_plain.then_some((top, false)) };
        let is_outside = min.cmpgt(within.max).any() || max.cmplt(within.min).any();
        (is_outside || within.contains(min) && within.contains(max)).then_some((top, is_outside))
    }
}

/// Whether level faces cover a square: one holds its middle, and each edge that enters it has a face on both sides.
fn covers(faces: Vec<Vec<Vec3>>, square: Bounds) -> bool {
    let (middle, [min, max]) = (square.centre().truncate(), [square.min, square.max].map(Vec3::truncate));
    let (mut balances, mut holds_middle) = (HashMap::<[[u32; 2]; 2], i32>::new(), false);
    for mut face in faces {
        let turn = |a: Vec3, b: Vec3, at: Vec2| (b - a).truncate().perp_dot(at - a.truncate());
        if face.windows(2).map(|edge| turn(edge[0], edge[1], face[0].truncate())).sum::<f32>() < 0.0 {
            face.reverse();
        }
        let edges = || face.iter().zip(face.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]);
        holds_middle |= edges().all(|[a, b]| turn(a, b, middle) >= 0.0);
        for ends in edges().filter(|&[a, b]| Region::in_plan(a, b, 0.0).touches_in_plan(min, max)) {
            let [a, b] = ends.map(|end| end.truncate().to_array().map(f32::to_bits));
            *balances.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
        }
    }
    holds_middle && balances.values().all(|&balance| balance == 0)
}
