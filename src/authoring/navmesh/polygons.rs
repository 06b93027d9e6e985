//! The surface as Recast's convex polygons: watershed regions, simplified contours, and up to six sides each.

use std::collections::BTreeMap;

use glam::{IVec2, U16Vec3, Vec3};
use rayon::prelude::*;
use rerecast::{BuildContoursFlags, CompactHeightfield, Contour, ContourSet, RegionVertexId};

use super::grid::squares;
use super::rect::FloorRect;
use super::voxels::{Voxels, failed};
use super::{Surface, SurfaceError};
use crate::base::geometry::Bounds;

/// The side of one heightfield, in cells. It is larger than a tile, since every seam adds polygons.
const SHEET: i32 = 384;
const BORDER: i32 = 2;

// The settings of Recast's demo, in cells.
const MERGE_AREA: u16 = 400;
const MAX_ERROR: f32 = 1.3;
const MAX_EDGE: u16 = 40;
const MAX_SIDES: u16 = 6;

impl Surface {
    /// The surface as few convex polygons, with their corners anticlockwise from above. Their edges stray from the
    /// surface's own by up to a third of the hull's width, and only their corners follow its height.
    pub fn polygons(&self) -> Result<Vec<Vec<[f32; 3]>>, SurfaceError> {
        let mut sheets: BTreeMap<[i32; 2], Vec<&FloorRect>> = BTreeMap::new();
        for rect in &self.rects {
            for sheet in squares(rect.min - BORDER, rect.max - 1 + BORDER, SHEET) {
                sheets.entry(sheet.into()).or_default().push(rect);
            }
        }
        let by_sheet: Vec<_> = sheets.par_iter().map(|(&sheet, rects)| self.polygons_of(sheet.into(), rects)).collect();
        Ok(by_sheet.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn polygons_of(&self, sheet: IVec2, rects: &[&FloorRect]) -> Result<Vec<Vec<[f32; 3]>>, SurfaceError> {
        let grid = self.grid;
        // Each quad is shrunk a little, so that it is not rasterised into the cells round it.
        let quad = |rect: &&FloorRect| self.quad(rect, rect.min.as_dvec2() + 0.25, rect.max.as_dvec2() - 0.25);
        let quads: Vec<[Vec3; 4]> = rects.iter().map(quad).collect();
        let bounds = Bounds::of(quads.iter().flatten().copied());
        let mut voxels = Voxels::new(grid, sheet * SHEET - BORDER, SHEET + 2 * BORDER, bounds)?;
        for quad in &quads {
            voxels.add(quad, true)?;
        }
        let base = voxels.origin().z;
        let mut field = voxels.compact()?;
        field.build_distance_field();
        field.build_regions(BORDER as u16, 0, MERGE_AREA).map_err(failed)?;
        open_holes(&mut field);

        // A contour that crosses itself once simplified cannot be triangulated, and a finer one can.
        let mesh = contours(&field, MAX_ERROR)
            .into_polygon_mesh(MAX_SIDES)
            .or_else(|_| contours(&field, MAX_ERROR / 2.0).into_polygon_mesh(MAX_SIDES))
            .or_else(|_| contours(&field, 0.0).into_polygon_mesh(MAX_SIDES))
            .map_err(failed)?;
        let corner = |index: u16| {
            let voxel = mesh.vertices[usize::from(index)];
            let in_plan = grid.to_level((sheet * SHEET + plan_of(voxel)).as_dvec2());
            self.up.to_map_axes(in_plan.extend(base + f32::from(voxel.y) * grid.voxel_height))
        };
        let anticlockwise = |polygon: Vec<u16>| polygon.into_iter().rev().map(corner).collect();
        Ok(mesh.polygons().map(Vec::from_iter).map(anticlockwise).collect())
    }
}

fn plan_of(voxel: U16Vec3) -> IVec2 {
    IVec2::new(voxel.x.into(), voxel.z.into())
}

fn contours(field: &CompactHeightfield, max_error: f32) -> ContourSet {
    let mut set = field.build_contours(max_error, MAX_EDGE, BuildContoursFlags::DEFAULT);
    // rerecast would remove these from the seams, and can loop for ever in doing so.
    for (_, flags) in set.contours.iter_mut().flat_map(|contour| &mut contour.vertices) {
        *flags &= !RegionVertexId::BORDER_VERTEX.bits();
    }
    set
}

/// rerecast would fill in a hole in a region, so such a region is cut in two, through the hole.
fn open_holes(field: &mut CompactHeightfield) {
    loop {
        let mut cuts = BTreeMap::new();
        for hole in contours(field, 0.0).contours.iter().filter(|contour| is_hole(contour)) {
            let west = hole.raw_vertices.iter().map(|(voxel, _)| voxel.x).min().unwrap_or_default();
            field.max_region += 1;
            cuts.insert(hole.region, (usize::from(west + field.border_size), field.max_region));
        }
        let mut has_cut = false;
        for (index, column) in field.cells.iter().enumerate() {
            for span in &mut field.spans[column.index_range()] {
                let cut = cuts.get(&span.region).filter(|(west, _)| index % usize::from(field.width) > *west);
                if let Some(&(_, eastern_part)) = cut {
                    (span.region, has_cut) = (eastern_part, true);
                }
            }
        }
        if !has_cut {
            return;
        }
    }
}

/// rerecast's outer contours run clockwise in our axes.
fn is_hole(contour: &Contour) -> bool {
    let points = || contour.raw_vertices.iter().map(|&(voxel, _)| plan_of(voxel));
    points().zip(points().cycle().skip(1)).map(|(a, b)| i64::from(a.perp_dot(b))).sum::<i64>() > 0
}
