//! One tile of the floor map, as a file stores it and as a walk reads it.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::outline::{BoxQuad, Crossing, Outline, Outlines, Ray, bits};
use super::{Band, Seed, Sizes, Surface};

/// What the feet meet when they leave a patch by an edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Beyond {
    /// A solid that is too high to step onto.
    Wall,
    /// A solid from a step below the feet to a step above the highest jump.
    HighWall,
    /// No floor within a step, for any other reason.
    Ledge,
    /// Only a probe can tell.
    Unknown,
    NextTile,
    /// The patch with this index, at the same height.
    Flush(u32),
    /// The patch with this index, perhaps at another height.
    Step(u32),
}

impl Beyond {
    pub fn portal(self) -> Option<u32> {
        if let Beyond::Flush(index) | Beyond::Step(index) = self { Some(index) } else { None }
    }
}

/// Edges that follow one another, with the patch on their left. Lengths are in the map's units.
#[derive(Serialize, Deserialize)]
pub(super) struct Chain {
    pub start: [i32; 2],
    /// The offset from each edge's start to its end.
    pub edges: Vec<([i32; 2], Beyond)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPatch {
    pub surface: Surface,
    slope: Option<[f32; 2]>,
    heights: [f32; 2],
    /// Only a level patch has this.
    clear_to: Option<f32>,
    pub outline: Vec<Chain>,
}

impl StoredPatch {
    pub fn new(band: Band, surface: Surface, clear_to: f64, outline: Vec<Chain>) -> StoredPatch {
        let round_down = |z: f64| if f64::from(z as f32) > z { (z as f32).next_down() } else { z as f32 };
        let heights = [round_down(band.low), -round_down(-band.high)];
        let slope = Some(band.slope.as_vec2().to_array()).filter(|&slope| slope != [0.0; 2]);
        let is_level = surface == Surface::Smooth && band.is_level() && heights[0] == heights[1];
        StoredPatch { surface, slope, heights, clear_to: is_level.then(|| round_down(clear_to)), outline }
    }
}

/// A piece of floor. The feet are between `low` and `high`, plus `slope` times their position in the tile.
pub(super) struct Patch {
    pub surface: Surface,
    pub slope: Vec2,
    pub low: f32,
    pub high: f32,
    /// If the patch is level, the hull falls freely onto it from this height or lower.
    pub clear_to: Option<f32>,
    /// The least and the greatest height anywhere in the patch.
    pub extent: [f32; 2],
    pub outline: Outline,
}

#[derive(Default)]
pub(super) struct Tile {
    pub patches: Vec<Patch>,
    patch_bounds: Vec<BoxQuad<3>>,
    pub outlines: Outlines,
}

impl Tile {
    /// Returns `None` if a portal leads to no patch.
    pub fn new(stored: &[StoredPatch], sizes: &Sizes) -> Option<Tile> {
        let (mut tile, mut edges, mut boxes) = (Tile::default(), Vec::new(), Vec::new());
        tile.outlines.precision = sizes.precision() as f32;
        for &StoredPatch { surface, slope, heights: [low, high], clear_to, ref outline } in stored {
            edges.clear();
            for chain in outline {
                let mut at = IVec2::from(chain.start);
                for &(offset, beyond) in &chain.edges {
                    if beyond.portal().is_some_and(|index| index as usize >= stored.len()) {
                        return None;
                    }
                    let ends = [at, at.wrapping_add(offset.into())];
                    edges.push((ends.map(|at| (at.as_dvec2() * sizes.unit).as_vec2()), beyond));
                    at = ends[1];
                }
            }
            let slope = Vec2::from(slope.unwrap_or_default());
            let [min, max] = tile.outlines.bounds(&edges, slope);
            let (extent, outline) = ([min.z + low, max.z + high], tile.outlines.add(&edges));
            boxes.push([min.with_z(extent[0]), max.with_z(extent[1])]);
            tile.patches.push(Patch { surface, slope, low, high, clear_to, extent, outline });
        }
        tile.patch_bounds.extend(BoxQuad::all(&boxes));
        Some(tile)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.patches) + size_of_val(&*self.patch_bounds) + self.outlines.memory()
    }

    /// The middle of each edge, at least so long, by which a walk leaves the tile from patch `first` or a later one.
    pub fn ways_out(&self, first: usize, least: f32) -> impl Iterator<Item = Seed> {
        self.patches.iter().skip(first).filter(|patch| patch.surface.is_walkable()).flat_map(move |patch| {
            let edges = self.outlines.edges(&patch.outline);
            let ways_out =
                edges.filter(move |([from, to], beyond)| *beyond == Beyond::NextTile && from.distance(*to) >= least);
            ways_out
                .map(|([from, to], _)| from.midpoint(to))
                .map(|at| Seed { at, heights: patch.heights(at, self.outlines.precision) })
        })
    }

    /// A patch that holds a point, and whose band there meets a range of heights.
    #[inline]
    pub fn locate(&self, at: Vec2, heights: [f32; 2]) -> Option<&Patch> {
        // No outline is likely to be parallel to this.
        let ray = Ray { origin: at, direction: Vec2::new(0.932_327_3, 0.361_615_4) };
        self.enter(ray, heights).map(|(patch, _)| patch)
    }

    /// Like `locate`, for the start of a ray. It also returns where the ray leaves the patch.
    #[inline]
    pub fn enter(&self, ray: Ray, [low, high]: [f32; 2]) -> Option<(&Patch, Crossing)> {
        let (at, precision) = (ray.origin, self.outlines.precision);
        let (centre, half) = ([at.x, at.y, (low + high) / 2.0], [0.0, 0.0, (high - low) / 2.0 + high.abs() * 1.0e-6]);
        for (index, quad) in self.patch_bounds.iter().enumerate() {
            let near = |axis: usize| (quad.centre[axis] - centre[axis]).abs().cmple(quad.half[axis] + half[axis]);
            for lane in bits((near(0) & near(1) & near(2)).bitmask()) {
                let patch = &self.patches[4 * index + lane];
                let [least, most] = patch.heights(at, precision);
                if least <= high
                    && low <= most
                    && let Some(exit) = self.outlines.first_exit(&patch.outline, ray)
                {
                    return Some((patch, exit));
                }
            }
        }
        None
    }
}

impl Patch {
    /// Bounds on the height of the feet within `error` of a point.
    #[inline]
    pub fn heights(&self, at: Vec2, error: f32) -> [f32; 2] {
        let (rise, spread) = (self.slope.dot(at), self.slope.abs().element_sum() * error);
        [self.low + (rise - spread), self.high + (rise + spread)]
    }
}
