//! What one hull has learnt of the floor, so that most walks are settled without looking at a solid.
//!
//! The plan is cut into cells a third as wide as the hull, in blocks that are surveyed when first crossed. For each
//! storey of a cell it holds bounds on the height of the feet, and outlines of what stands in the way. From those,
//! [`Survey::judge`] proves that the walk probe would pass, proves that it would fail, or says that it cannot tell.

mod block;
mod boundary;
mod builder;
mod cells;
mod grown;
mod judge;
mod sheets;
mod storey;
#[cfg(test)]
mod tests;
mod traversal;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec2, IVec2, USizeVec2, Vec2, Vec3};

use super::HullParams;
use crate::base::collision::Solids;
use crate::base::geometry::Bounds;
use block::Block;
pub(crate) use judge::WalkResult;

/// Cells along a block, and blocks along a page.
const CELLS: usize = 8;
const BLOCKS: i32 = 16;

const MAX_PAGES: f64 = 1.0e6;
/// Past this many bytes, what has not been surveyed is left to the probe.
const MAX_MEMORY: usize = 256 << 20;

type Page = [OnceLock<Block>; (BLOCKS * BLOCKS) as usize];

pub(crate) struct Survey {
    scale: Scale,
    origin: DVec2,
    page_counts: IVec2,
    pages: Vec<OnceLock<Box<Page>>>,
    memory: AtomicUsize,
}

/// A hull's figures in the form that a survey uses.
#[derive(Clone, Copy)]
struct Scale {
    params: HullParams,
    /// A cell's width. Its middle is then under the central half of the hull, wherever in the cell that stands.
    cell: f32,
    /// More than `f32` can round away, and than a walk looks ahead.
    margin: f32,
    step: f32,
    gradient: f32,
    height: f32,
}

impl Scale {
    fn block(&self) -> f64 {
        f64::from(self.cell) * CELLS as f64
    }

    /// The first and the last of a block's cells that a box touches, or the nearest.
    #[inline]
    fn cells_over(&self, min: Vec2, max: Vec2) -> [USizeVec2; 2] {
        [min, max]
            .map(|at| (at / self.cell).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(CELLS as i32 - 1)).as_usizevec2())
    }

    /// How far past a doubtful place the probe walks, before the cells take over again.
    fn stretch(&self) -> f32 {
        3.0 * self.cell
    }

    /// How soon after touching anything a walk must meet a wall, for that to prove its failure.
    fn run_up(&self) -> f32 {
        self.cell / 2.0
    }
}

impl Survey {
    /// An empty survey of the space in a box. `None` for a hull so oddly shaped that the proofs do not hold.
    pub fn new(params: &HullParams, within: Bounds) -> Option<Survey> {
        let highest = within.min.z.abs().max(within.max.z.abs());
        let scale = Scale {
            params: *params,
            cell: (params.support.half * 4.0 / 3.0) as f32,
            margin: params.tolerance.lookahead() as f32 * (1.0 + params.gradient as f32) / 2.0 + highest * 1.0e-6,
            step: params.step as f32,
            gradient: params.gradient as f32,
            height: params.body.above as f32,
        };
        let Scale { cell, margin, step, gradient, height, .. } = scale;
        let pages = (within.size().truncate().as_dvec2() / (scale.block() * f64::from(BLOCKS))).floor() + 1.0;
        // On the steepest slope, a hull that rests on its corner must still be supported.
        let is_sound = gradient * cell / 2.0 + 16.0 * margin < step && step < height / 1.5;
        (is_sound && gradient.min(1.0) * cell > 64.0 * margin && (1.0..MAX_PAGES).contains(&pages.element_product()))
            .then(|| Survey {
                scale,
                origin: within.min.truncate().as_dvec2(),
                page_counts: pages.as_ivec2(),
                pages: (0..pages.element_product() as usize).map(|_| OnceLock::new()).collect(),
                memory: AtomicUsize::new(0),
            })
    }

    /// The bytes that its blocks hold.
    pub fn memory(&self) -> usize {
        self.memory.load(Ordering::Relaxed)
    }

    /// Surveys every block within `radius` of a point now, rather than when a walk first crosses it.
    pub fn prepare(&self, level: &dyn Solids, centre: DVec2, radius: f64) {
        let (middle, radius) = ((centre - self.origin) / self.scale.block(), radius / self.scale.block());
        let [low, high] = [middle - radius, middle + radius].map(|corner| corner.floor().as_ivec2());
        let (low, high) = (low.max(IVec2::ZERO), high.min(self.page_counts * BLOCKS));
        for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
            if (at.as_dvec2() + 0.5).distance(middle) <= radius + 0.75 {
                self.block(level, at);
            }
        }
    }

    /// The width of a block.
    #[cfg(feature = "compile")]
    pub fn grain(&self) -> f32 {
        self.scale.block() as f32
    }

    /// Where the hull comes to rest from a point, if that is just over a level floor with nothing near.
    pub fn settle(&self, level: &dyn Solids, at: Vec3) -> Option<Vec3> {
        let (Scale { cell, margin, step, params, .. }, place) = (self.scale, at.truncate().as_dvec2() - self.origin);
        let index = Some(place / self.scale.block()).filter(|at| at.min_element() >= 0.0)?.as_ivec2();
        let Block::Cells(cells) = self.block(level, index)? else { return None };
        let within = (place - index.as_dvec2() * self.scale.block()).as_vec2();
        let storey =
            cells.storeys(traversal::cell_at(within / cell)).iter().find(|storey| storey.low < at.z + step - margin)?;
        let is_free = at.z <= storey.clear_to && f64::from(at.z - storey.low + margin) < params.settle_depth;
        (is_free && storey.fence_count == 0).then(|| at.with_z(storey.low))
    }

    #[inline]
    fn block(&self, level: &dyn Solids, at: IVec2) -> Option<&Block> {
        if at.min_element() < 0 || at.cmpge(self.page_counts * BLOCKS).any() {
            return None;
        }
        let (page, within) = (at / BLOCKS, at % BLOCKS);
        let (page, index) =
            (&self.pages[(page.y * self.page_counts.x + page.x) as usize], within.y * BLOCKS + within.x);
        page.get()
            .and_then(|blocks| blocks[index as usize].get())
            .or_else(|| self.survey(level, at, page, index as usize))
    }

    #[cold]
    fn survey<'a>(
        &self,
        level: &dyn Solids,
        at: IVec2,
        page: &'a OnceLock<Box<Page>>,
        index: usize,
    ) -> Option<&'a Block> {
        let blocks = (self.memory() < MAX_MEMORY).then(|| {
            page.get_or_init(|| {
                self.memory.fetch_add(size_of::<Page>(), Ordering::Relaxed);
                Box::new(std::array::from_fn(|_| OnceLock::new()))
            })
        })?;
        Some(blocks[index].get_or_init(|| {
            let block = Block::survey(level, &self.scale, self.origin + at.as_dvec2() * self.scale.block());
            self.memory.fetch_add(block.memory(), Ordering::Relaxed);
            block
        }))
    }
}
