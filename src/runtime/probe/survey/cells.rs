//! The stored form of a block that is not open: each cell's storeys, and the outlines of their obstacles.
//!
//! A storey is *clear* if it is smooth and has no obstacles. Clear storeys are grouped in *layers*, each a mask with
//! one bit per cell. A walk that stays within a layer crosses the block with one test of that mask.

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::{CELLS, Config};

pub(super) struct Cells {
    /// Cell `n`'s storeys are `storeys[starts[n]..starts[n + 1]]`.
    starts: [u16; CELLS * CELLS + 1],
    /// The mask of each layer. Within a layer, the storeys of any two adjacent cells are the same floor.
    layers: SmallVec<[u64; 2]>,
    storeys: Vec<Storey>,
    pub outlines: Vec<OutlinePart>,
}

/// One floor in one cell. Outside its outlines, the hull has room and support, with its feet between `low` and `high`.
#[derive(Clone, Copy)]
pub(super) struct Storey {
    pub low: f32,
    pub high: f32,
    /// From this height or lower, the hull falls freely to `low`. It is minus infinity if the floor is not horizontal.
    pub clear_to: f32,
    pub first_part: u16,
    pub part_count: u16,
    /// Whether the floor has no step and no steep face.
    pub is_smooth: bool,
    /// The index of its layer, if it is clear.
    pub layer: Option<u8>,
}

/// Four sides of a convex outline, laid out for SIMD. A point is inside a side where `x * X + y * Y + base` is
/// positive.
#[derive(Clone, Copy)]
pub(super) struct OutlinePart {
    pub x: [f32; 4],
    pub y: [f32; 4],
    pub base: [f32; 4],
    /// Whether the outline has more sides in the next part.
    pub continues: bool,
    /// If true, the hull is certainly blocked inside the outline. If false, it may touch an obstacle there.
    pub is_wall: bool,
}

impl Storey {
    #[inline]
    pub fn is_clear(&self) -> bool {
        self.is_smooth && self.part_count == 0
    }

    /// Whether feet between these heights are on this storey. Distinct floors are at least the hull's height apart.
    #[inline]
    pub fn joins(&self, [low, high]: [f32; 2], config: &Config) -> bool {
        let most = config.height - 2.0 * config.margin;
        (self.high - low < most) & (high - self.low < most)
    }
}

impl Cells {
    pub const MAX_STOREYS: usize = 64;

    pub fn new() -> Cells {
        let storeys = Vec::with_capacity(CELLS * CELLS);
        Cells { starts: [0; _], layers: SmallVec::new(), storeys, outlines: Vec::new() }
    }

    /// Adds a storey, and assigns its layer. Fill the cells in order, and call [`Cells::close`] after each.
    pub fn add(&mut self, cell: usize, mut storey: Storey, config: &Config) {
        if storey.is_clear() {
            let neighbours = [cell.checked_sub(1).filter(|_| !cell.is_multiple_of(CELLS)), cell.checked_sub(CELLS)];
            let adjacent = || neighbours.iter().flatten().flat_map(|&other| self.storeys(other));
            let joins = |other: &Storey| storey.joins([other.low, other.high], config);
            let fits = |&layer: &u8| {
                self.layers.get(usize::from(layer)).is_none_or(|cells| cells >> cell & 1 == 0)
                    && adjacent().all(|other| other.layer != Some(layer) || joins(other))
            };
            let joined = adjacent().filter(|other| joins(other)).filter_map(|other| other.layer);
            storey.layer = joined.chain(u8::try_from(self.layers.len())).find(fits);
        }
        if let Some(layer) = storey.layer.map(usize::from) {
            self.layers.resize(self.layers.len().max(layer + 1), 0);
            self.layers[layer] |= 1 << cell;
        }
        self.storeys.push(storey);
    }

    pub fn close(&mut self, cell: usize) {
        self.starts[cell + 1] = self.storeys.len() as u16;
        if cell + 1 == CELLS * CELLS {
            self.storeys.shrink_to_fit();
            self.outlines.shrink_to_fit();
        }
    }

    pub fn memory(&self) -> usize {
        size_of::<Cells>() + size_of_val(&*self.storeys) + size_of_val(&*self.outlines)
    }

    #[inline]
    pub fn storeys(&self, cell: usize) -> &[Storey] {
        &self.storeys[usize::from(self.starts[cell])..usize::from(self.starts[cell + 1])]
    }

    #[inline]
    pub fn outlines(&self, storey: &Storey) -> &[OutlinePart] {
        &self.outlines[usize::from(storey.first_part)..][..usize::from(storey.part_count)]
    }

    /// The mask of the storey's layer, or 0 if it has none.
    #[inline]
    pub fn layer_mask(&self, storey: &Storey) -> u64 {
        storey.layer.map_or(0, |layer| self.layers[usize::from(layer)])
    }

    #[inline]
    pub fn in_layer_of(&self, storey: &Storey, cell: usize) -> Option<&Storey> {
        self.storeys(cell).iter().find(|other| other.layer == storey.layer)
    }
}

/// Clips a segment against outlines. Returns the fractions at which it first enters an outer outline and a wall's
/// outline, or infinity where it does not.
#[inline]
pub(super) fn first_contacts(outlines: &[OutlinePart], [from, to]: [Vec2; 2]) -> [f32; 2] {
    let (mut first, mut enter, mut leave) = ([f32::INFINITY; 2], Vec4::ZERO, Vec4::ONE);
    for part in outlines {
        let [start, end] =
            [from, to].map(|at| Vec4::from(part.x) * at.x + Vec4::from(part.y) * at.y + Vec4::from(part.base));
        let (starts_out, ends_out) = (start.cmple(Vec4::ZERO), end.cmple(Vec4::ZERO));
        let fraction = Vec4::select(starts_out & ends_out, Vec4::NEG_ONE, start / (start - end));
        enter = enter.max(Vec4::select(starts_out, fraction, Vec4::ZERO));
        leave = leave.min(Vec4::select(ends_out, fraction, Vec4::ONE));
        if !part.continues {
            let (own, at) = (&mut first[usize::from(part.is_wall)], enter.max_element());
            if at <= leave.min_element() && at < *own {
                *own = at;
            }
            (enter, leave) = (Vec4::ZERO, Vec4::ONE);
        }
    }
    first
}
