//! Merges neighbouring cells into patches. A patch need not be convex, so a walk crosses few of them.

use super::cell::Cell;
use super::partition::Heights;
use super::polygon::Linear;
use super::portals::Edge;
use crate::runtime::probe::floor_map::tile::Beyond;
use crate::runtime::probe::floor_map::{Band, Sizes, Surface};

pub(super) struct MergedPatch {
    pub band: Band,
    pub surface: Surface,
    pub clear_to: f64,
    pub cells: Vec<u32>,
    /// The least of its cells' limits.
    limits: Limits,
}

/// How wide a band round a cell may be.
#[derive(Clone, Copy)]
struct Limits {
    /// The greatest height of any band.
    height: f64,
    /// The heights that a level band may stay within instead.
    room: Heights,
}

impl Limits {
    fn and(self, other: Limits) -> Limits {
        let room = [self.room[0].max(other.room[0]), self.room[1].min(other.room[1])];
        Limits { height: self.height.min(other.height), room }
    }

    /// Whether a level band may be far taller than a sloping one.
    fn have_room(self) -> bool {
        self.room[1] - self.room[0] > 4.0 * self.height
    }

    fn allow(self, band: Band) -> bool {
        band.height() <= self.height
            || band.slope == glam::DVec2::ZERO && self.room[0] <= band.low && band.high <= self.room[1]
    }
}

struct Merger<'a> {
    sizes: &'a Sizes,
    cells: &'a [Cell],
    edges: &'a [Vec<Edge>],
    limits: Vec<Limits>,
    patch_of: Vec<Option<u32>>,
}

/// Returns the patches, and the patch of each cell. Cells without edges get none. The largest cells grow first.
pub(super) fn merge(cells: &[Cell], edges: &[Vec<Edge>], sizes: &Sizes) -> (Vec<MergedPatch>, Vec<Option<u32>>) {
    let mut order = Vec::from_iter((0..cells.len()).filter(|&index| !edges[index].is_empty()));
    order.sort_by_cached_key(|&index| std::cmp::Reverse(cells[index].polygon.area().abs().to_bits()));
    let mut merger = Merger { sizes, cells, edges, limits: Vec::new(), patch_of: vec![None; cells.len()] };
    merger.limits = (0..cells.len()).map(|index| merger.limits_of(index)).collect();
    let mut patches = Vec::new();
    for seed in order {
        if merger.patch_of[seed].is_none() {
            patches.push(merger.grow(seed, patches.len() as u32));
        }
    }
    (patches, merger.patch_of)
}

impl Merger<'_> {
    fn limits_of(&self, index: usize) -> Limits {
        let (cell, sizes, step) = (&self.cells[index], self.sizes, self.sizes.params.step);
        let rise = |edge: &Edge| {
            let other = &self.cells[edge.beyond.portal()? as usize];
            let middle = |band: Band, at| band.at(at)[0].midpoint(band.at(at)[1]);
            let [a, b] = edge.ends.map(|at| (middle(cell.band, at) - middle(other.band, at)).abs());
            edge.is_step(self.cells).then_some(a.max(b))
        };
        let highest_step = self.edges[index].iter().filter_map(rise).reduce(f64::max);
        // A walk is proved only if the bands on both sides of a step, and the step itself, fit within the hull's step.
        let beside_step = |rise: f64| ((step - rise).abs().min(step) * 0.4).min(sizes.wide_band());
        let own = cell.band.height();
        let height = match (cell.surface, highest_step) {
            // Such a cell keeps its exact height, so that the hull settles on it without a probe.
            (Surface::Smooth, _) if cell.band.is_level() && cell.polygon.area() > 4.0 * sizes.width().powi(2) => 0.0,
            (Surface::Smooth, None) => return Limits { height: sizes.wide_band(), room: cell.room },
            (Surface::Smooth | Surface::Stepped, rise) => beside_step(rise.unwrap_or(0.0)),
            (Surface::Rough, _) => (own + sizes.narrow_band()).min(sizes.rough_band()),
            (Surface::Steep, _) => sizes.narrow_band(),
            (Surface::Doubtful, _) => sizes.widest_band(),
        };
        Limits { height: height.max(own), room: [f64::INFINITY, f64::NEG_INFINITY] }
    }

    fn grow(&mut self, seed: usize, id: u32) -> MergedPatch {
        let (cell, limits, step) = (&self.cells[seed], self.limits[seed], self.sizes.params.step);
        let is_roomy = |level: &Band| limits.allow(*level) && (!limits.allow(cell.band) || limits.have_room());
        let band = cell.level_band().filter(is_roomy).unwrap_or(cell.band);
        let (surface, clear_to) = (cell.surface, cell.clear_to);
        let mut patch = MergedPatch { band, surface, clear_to, cells: vec![seed as u32], limits };
        self.patch_of[seed] = Some(id);
        // Cells that would narrow the limits come last, so that they do not stop the patch from growing.
        if limits.have_room() {
            self.add_neighbours(&mut patch, id, |_, limits| limits.have_room());
        }
        self.add_neighbours(&mut patch, id, |other, its| match (surface, other.surface) {
            (Surface::Smooth, Surface::Smooth) if limits.height == 0.0 => {
                (other.clear_to > band.low + step) == (clear_to > band.low + step)
            }
            _ if limits.height == 0.0 || its.height == 0.0 => false,
            (Surface::Smooth | Surface::Stepped, other) => other.is_walkable(),
            (Surface::Rough, other) => other != Surface::Doubtful,
            (own, other) => own == other,
        });
        let has_step = |&index: &u32| {
            let is_inner =
                |edge: &Edge| matches!(edge.beyond, Beyond::Step(other) if self.patch_of[other as usize] == Some(id));
            self.cells[index as usize].surface != Surface::Smooth || self.edges[index as usize].iter().any(is_inner)
        };
        if surface == Surface::Smooth && patch.cells.iter().any(has_step) {
            patch.surface = Surface::Stepped;
        }
        patch
    }

    /// Adds the cells that portals lead to, if `is_alike` accepts them and the band stays within the limits.
    fn add_neighbours(&mut self, patch: &mut MergedPatch, id: u32, is_alike: impl Fn(&Cell, Limits) -> bool) {
        let mut next = 0;
        while let Some(&member) = patch.cells.get(next) {
            for index in self.edges[member as usize].iter().filter_map(|edge| edge.beyond.portal()) {
                let (cell, limits) = (&self.cells[index as usize], self.limits[index as usize]);
                if self.patch_of[index as usize].is_some()
                    || self.edges[index as usize].is_empty()
                    || !is_alike(cell, limits)
                {
                    continue;
                }
                let [below, above] =
                    cell.polygon.range(Linear { slope: cell.band.slope - patch.band.slope, base: 0.0 });
                let (low, high) =
                    (patch.band.low.min(cell.band.low + below), patch.band.high.max(cell.band.high + above));
                // A rough patch takes in the slivers beside it, whatever their own limits.
                let limits = if patch.surface == Surface::Rough { patch.limits } else { patch.limits.and(limits) };
                let band = Band { low, high, ..patch.band };
                if limits.allow(band) {
                    (patch.band, patch.limits, patch.clear_to) = (band, limits, patch.clear_to.min(cell.clear_to));
                    patch.cells.push(index);
                    self.patch_of[index as usize] = Some(id);
                }
            }
            next += 1;
        }
    }
}
