//! The survey: a cache of the floor for one hull, which decides most walks without testing a solid.
//!
//! It is a layered heightfield, like Recast's, but it stores conservative bounds and so never contradicts a probe. The
//! ground plane is a grid of *cells*, each a third as wide as the hull. A *block* is 8 by 8 cells, and is built when a
//! walk first crosses it. A cell has a *storey* for each floor above it. A storey holds the least and greatest height
//! of the feet, and the *outlines* of the obstacles on that floor.
//!
//! `block` builds a block, using `boundary`, `grown`, `sheets`, `builder` and `storey`. `cells` is the stored result.
//! `predict` reads it along a line, using `traversal`, and reports that the walk passes, fails or needs a probe.

mod block;
mod boundary;
mod builder;
mod cells;
mod grown;
mod predict;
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
pub(crate) use predict::WalkResult;

/// The number of cells along the side of a block.
const CELLS: usize = 8;
/// The number of blocks along the side of a page. Pages are allocated on first use.
const BLOCKS: i32 = 16;

const MAX_PAGES: f64 = 1.0e6;
/// Above this many bytes no more blocks are built, and walks through missing blocks use the probe.
const MAX_MEMORY: usize = 256 << 20;

type Page = [OnceLock<Block>; (BLOCKS * BLOCKS) as usize];
type LazyPage = OnceLock<Box<Page>>;

pub(crate) struct Survey {
    config: Config,
    origin: DVec2,
    page_counts: IVec2,
    pages: Vec<LazyPage>,
    memory: AtomicUsize,
}

/// The sizes that a survey uses. `step`, `gradient` and `height` are the hull's, in `f32`.
#[derive(Clone, Copy)]
struct Config {
    params: HullParams,
    /// The width of a cell. Wherever in a cell the hull stands, the cell's centre is under the hull's central half.
    cell: f32,
    /// The error bound. It covers `f32` rounding and the walk probe's lookahead.
    margin: f32,
    step: f32,
    gradient: f32,
    height: f32,
}

impl Config {
    fn block_size(&self) -> f64 {
        f64::from(self.cell) * CELLS as f64
    }

    /// The first and last cells that a rectangle touches, clamped to the block.
    #[inline]
    fn cells_over(&self, min: Vec2, max: Vec2) -> [USizeVec2; 2] {
        [min, max]
            .map(|at| (at / self.cell).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(CELLS as i32 - 1)).as_usizevec2())
    }

    /// How far the probe walks past an undecided point before the survey continues.
    fn probe_overrun(&self) -> f32 {
        3.0 * self.cell
    }

    /// A wall proves that a walk fails only within this distance of the walk's first contact with an obstacle.
    fn wall_range(&self) -> f32 {
        self.cell / 2.0
    }
}

impl Survey {
    /// Creates an empty survey of a box. Returns `None` if the box is too large, or the bounds are unsound for the
    /// hull.
    pub fn new(params: &HullParams, within: Bounds) -> Option<Survey> {
        let highest = within.min.z.abs().max(within.max.z.abs());
        let config = Config {
            params: *params,
            cell: (params.support.half * 4.0 / 3.0) as f32,
            margin: params.tolerance.lookahead() as f32 * (1.0 + params.gradient as f32) / 2.0 + highest * 1.0e-6,
            step: params.step as f32,
            gradient: params.gradient as f32,
            height: params.body.above as f32,
        };
        let Config { cell, margin, step, gradient, height, .. } = config;
        let pages = (within.size().truncate().as_dvec2() / (config.block_size() * f64::from(BLOCKS))).floor() + 1.0;
        // On the steepest slope, a hull that rests on its corner must still be supported.
        let is_sound = gradient * cell / 2.0 + 16.0 * margin < step && step < height / 1.5;
        let is_precise = gradient.min(1.0) * cell > 64.0 * margin;
        (is_sound && is_precise && (1.0..MAX_PAGES).contains(&pages.element_product())).then(|| Survey {
            config,
            origin: within.min.truncate().as_dvec2(),
            page_counts: pages.as_ivec2(),
            pages: (0..pages.element_product() as usize).map(|_| OnceLock::new()).collect(),
            memory: AtomicUsize::new(0),
        })
    }

    pub fn memory(&self) -> usize {
        self.memory.load(Ordering::Relaxed)
    }

    /// Surveys every block within `radius` of a point now, rather than when a walk first crosses it.
    pub fn prepare(&self, level: &dyn Solids, centre: DVec2, radius: f64) {
        let (middle, radius) = ((centre - self.origin) / self.config.block_size(), radius / self.config.block_size());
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
    pub fn block_size(&self) -> f32 {
        self.config.block_size() as f32
    }

    /// Settles the hull at a point, if the point is above a horizontal floor with no obstacle near.
    pub fn settle(&self, level: &dyn Solids, at: Vec3) -> Option<Vec3> {
        let (Config { cell, margin, step, params, .. }, place) = (self.config, at.truncate().as_dvec2() - self.origin);
        let index = Some(place / self.config.block_size()).filter(|at| at.min_element() >= 0.0)?.as_ivec2();
        let Block::Cells(cells) = self.block(level, index)? else { return None };
        let within = (place - index.as_dvec2() * self.config.block_size()).as_vec2();
        let storey =
            cells.storeys(traversal::cell_at(within / cell)).iter().find(|storey| storey.low < at.z + step - margin)?;
        let is_free = at.z <= storey.clear_to && f64::from(at.z - storey.low + margin) < params.settle_depth;
        (is_free && storey.part_count == 0).then(|| at.with_z(storey.low))
    }

    /// Returns a block, and builds it on first use. Returns `None` outside the survey or over the memory limit.
    #[inline]
    fn block(&self, level: &dyn Solids, at: IVec2) -> Option<&Block> {
        if at.min_element() < 0 || at.cmpge(self.page_counts * BLOCKS).any() {
            return None;
        }
        let (page, within) = (at / BLOCKS, at % BLOCKS);
        let page = &self.pages[(page.y * self.page_counts.x + page.x) as usize];
        let index = (within.y * BLOCKS + within.x) as usize;
        page.get().and_then(|blocks| blocks[index].get()).or_else(|| self.build(level, at, page, index))
    }

    #[cold]
    fn build<'a>(&self, level: &dyn Solids, at: IVec2, page: &'a LazyPage, index: usize) -> Option<&'a Block> {
        if self.memory() >= MAX_MEMORY {
            return None;
        }
        let blocks = page.get_or_init(|| {
            self.memory.fetch_add(size_of::<Page>(), Ordering::Relaxed);
            Box::new(std::array::from_fn(|_| OnceLock::new()))
        });
        Some(blocks[index].get_or_init(|| {
            let block = Block::build(level, &self.config, self.origin + at.as_dvec2() * self.config.block_size());
            self.memory.fetch_add(block.memory(), Ordering::Relaxed);
            block
        }))
    }
}
