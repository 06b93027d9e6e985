//! What a survey keeps of a block that is not open: the storeys of each cell, and the fences on them.

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::{CELLS, Scale};

pub(super) struct Cells {
    /// Cell `n`'s storeys are `storeys[starts[n]..starts[n + 1]]`.
    starts: [u16; CELLS * CELLS + 1],
    /// Sets of clear storeys, a bit for each cell, in which every two neighbours join.
    levels: SmallVec<[u64; 2]>,
    storeys: Vec<Storey>,
    pub fences: Vec<Fence>,
}

/// Anywhere in its cell that is outside its fences, the hull rests between two heights, with room and support.
#[derive(Clone, Copy)]
pub(super) struct Storey {
    pub low: f32,
    pub high: f32,
    /// From here down, it falls freely to `low`. Minus infinity if the floor is not level.
    pub clear_to: f32,
    pub first_fence: u16,
    pub fence_count: u16,
    /// Whether the floor has no step and no steep face.
    pub is_smooth: bool,
    /// Which of the block's levels it is on, if it is clear.
    pub level: Option<u8>,
}

/// Four sides of a convex outline, each positive inside.
#[derive(Clone, Copy)]
pub(super) struct Fence {
    pub x: [f32; 4],
    pub y: [f32; 4],
    pub base: [f32; 4],
    /// Whether the outline has more sides, in the next fence.
    pub goes_on: bool,
    /// Whether the outline is of where the hull surely cannot step, rather than of where it may touch something.
    pub is_wall: bool,
}

impl Storey {
    #[inline]
    pub fn is_clear(&self) -> bool {
        self.is_smooth && self.fence_count == 0
    }

    /// Two heights at which the hull can rest at one place are its own height apart, or else the same.
    #[inline]
    pub fn joins(&self, [low, high]: [f32; 2], scale: &Scale) -> bool {
        let most = scale.height - 2.0 * scale.margin;
        (self.high - low < most) & (high - self.low < most)
    }
}

impl Cells {
    /// The most storeys in a cell.
    pub const MAX_STOREYS: usize = 64;

    pub fn new() -> Cells {
        Cells {
            starts: [0; _],
            levels: SmallVec::new(),
            storeys: Vec::with_capacity(CELLS * CELLS),
            fences: Vec::new(),
        }
    }

    /// Cells are filled in order, and each is then closed.
    pub fn add(&mut self, cell: usize, mut storey: Storey, scale: &Scale) {
        if storey.is_clear() {
            let neighbours = [cell.checked_sub(1).filter(|_| !cell.is_multiple_of(CELLS)), cell.checked_sub(CELLS)];
            let fits = |&level: &u8| {
                let mut before = neighbours.iter().flatten().flat_map(|&other| self.storeys(other));
                self.levels.get(usize::from(level)).is_none_or(|cells| cells >> cell & 1 == 0)
                    && before.all(|other| (other.level == Some(level)) <= storey.joins([other.low, other.high], scale))
            };
            let joined = neighbours.iter().flatten().flat_map(|&other| self.storeys(other));
            let joined =
                joined.filter(|other| storey.joins([other.low, other.high], scale)).filter_map(|other| other.level);
            storey.level = joined.chain(u8::try_from(self.levels.len())).find(fits);
        }
        if let Some(level) = storey.level.map(usize::from) {
            self.levels.resize(self.levels.len().max(level + 1), 0);
            self.levels[level] |= 1 << cell;
        }
        self.storeys.push(storey);
    }

    pub fn close(&mut self, cell: usize) {
        self.starts[cell + 1] = self.storeys.len() as u16;
        if cell + 1 == CELLS * CELLS {
            self.storeys.shrink_to_fit();
            self.fences.shrink_to_fit();
        }
    }

    pub fn memory(&self) -> usize {
        size_of::<Cells>() + size_of_val(&*self.storeys) + size_of_val(&*self.fences)
    }

    #[inline]
    pub fn storeys(&self, cell: usize) -> &[Storey] {
        &self.storeys[usize::from(self.starts[cell])..usize::from(self.starts[cell + 1])]
    }

    #[inline]
    pub fn fences(&self, storey: &Storey) -> &[Fence] {
        &self.fences[usize::from(storey.first_fence)..][..usize::from(storey.fence_count)]
    }

    /// The cells that are clear on the storey's level.
    #[inline]
    pub fn clear_from(&self, storey: &Storey) -> u64 {
        storey.level.map_or(0, |level| self.levels[usize::from(level)])
    }

    #[inline]
    pub fn on_level_of(&self, storey: &Storey, cell: usize) -> Option<&Storey> {
        self.storeys(cell).iter().find(|other| other.level == storey.level)
    }
}

/// The shares of a line at which it first enters an outline of each kind: of what may touch, and of a wall.
#[inline]
pub(super) fn first_contacts(fences: &[Fence], [from, to]: [Vec2; 2]) -> [f32; 2] {
    let (mut first, mut enter, mut leave) = ([f32::INFINITY; 2], Vec4::ZERO, Vec4::ONE);
    for fence in fences {
        let [start, end] =
            [from, to].map(|at| Vec4::from(fence.x) * at.x + Vec4::from(fence.y) * at.y + Vec4::from(fence.base));
        let (starts_out, ends_out) = (start.cmple(Vec4::ZERO), end.cmple(Vec4::ZERO));
        let share = Vec4::select(starts_out & ends_out, Vec4::NEG_ONE, start / (start - end));
        enter = enter.max(Vec4::select(starts_out, share, Vec4::ZERO));
        leave = leave.min(Vec4::select(ends_out, share, Vec4::ONE));
        if !fence.goes_on {
            let (own, at) = (&mut first[usize::from(fence.is_wall)], enter.max_element());
            if at <= leave.min_element() && at < *own {
                *own = at;
            }
            (enter, leave) = (Vec4::ZERO, Vec4::ONE);
        }
    }
    first
}
