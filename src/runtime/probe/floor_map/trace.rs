//! Follows a straight line from patch to patch, and from tile to tile.

use glam::{DVec2, Vec3};

use super::outline::{Crossing, Ray};
use super::tile::{Beyond, Patch, Tile};
use super::{FloorMap, Surface};

/// A trace gives up after this many patches in one tile. A damaged file could otherwise make it loop.
const MAX_PATCHES: usize = 1024;

/// The way across one patch. Its distances are measured along its own ray, which starts where the tile was entered.
#[derive(Clone, Copy)]
pub(super) struct Passage<'a> {
    pub patch: &'a Patch,
    pub ray: Ray,
    pub entry: Crossing,
    pub exit: Crossing,
    /// The distance along the line to the start of the ray.
    pub walked: f64,
}

/// How a trace ends.
pub(super) enum TraceEnd<'a> {
    /// The line ends in the last patch.
    Arrived(Passage<'a>),
    /// The line leaves the floor, at the exit of the last patch. This also holds that patch's tile.
    LeftFloor(Passage<'a>, &'a Tile),
    /// The caller stopped it.
    Stopped,
}

impl FloorMap {
    /// Calls `go_on` for each patch that the line crosses. Returns `None` if the map does not show where it goes.
    #[inline(always)]
    pub(super) fn trace(
        &self,
        from: Vec3,
        direction: DVec2,
        length: f64,
        mut go_on: impl FnMut(&Passage<'_>) -> bool,
    ) -> Option<TraceEnd<'_>> {
        let (start, precision) = (from.truncate().as_dvec2(), self.limits.precision);
        let (mut walked, mut heights) = (0.0, [from.z; 2]);
        'tiles: loop {
            let (tile, origin) = self.tile_at(start + direction * walked)?;
            let (ray, end) = (Ray { origin, direction: direction.as_vec2() }, (length - walked) as f32);
            let (patch, first) = tile.enter(ray, heights).filter(|(patch, _)| patch.surface != Surface::Doubtful)?;
            let mut passage = Passage { patch, ray, entry: Crossing::at(0.0), exit: first, walked };
            let mut last_edge = u32::MAX;
            for _ in 0..MAX_PATCHES {
                let exit = passage.exit;
                let arrives = exit.distance - exit.error >= end;
                if arrives {
                    passage.exit = Crossing::at(end);
                } else if exit.clearance <= precision {
                    return None;
                }
                if !go_on(&passage) {
                    return Some(TraceEnd::Stopped);
                } else if arrives {
                    return Some(TraceEnd::Arrived(passage));
                }
                let is_at_end = exit.distance + exit.error + 2.0 * self.limits.lookahead > end;
                let next = match exit.beyond {
                    Beyond::Flush(next) => next,
                    _ if is_at_end => return None,
                    Beyond::Step(next) => next,
                    Beyond::Wall | Beyond::HighWall | Beyond::Ledge => return Some(TraceEnd::LeftFloor(passage, tile)),
                    // A doubtful band is too wide to pick out one floor in the next tile.
                    Beyond::NextTile
                        if exit.distance > self.limits.lookahead && passage.patch.surface != Surface::Doubtful =>
                    {
                        heights = passage.patch.heights(ray.at(exit.distance), precision);
                        walked += f64::from(exit.distance);
                        continue 'tiles;
                    }
                    Beyond::NextTile | Beyond::Unknown => return None,
                };
                // Round a sliver, rounding may put the edges out of order. The line must not cross the same one again.
                let patch = &tile.patches[next as usize];
                let onward = tile.outlines.exit(&patch.outline, ray, exit.distance, last_edge)?;
                (passage, last_edge) = (Passage { patch, ray, entry: exit, exit: onward, walked }, exit.edge);
            }
            return None;
        }
    }
}
