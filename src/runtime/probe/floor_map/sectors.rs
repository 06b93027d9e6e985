//! How far a straight walk can go from a node, in each of 64 directions.
//!
//! A route may join the graph at any node in range, and most of those are behind walls. Sectors rule them out without
//! a trace. They ignore the slope rules, so they hold for walks towards the node as well.
//!
//! They come from an angular sweep. What a ray meets can change only where it passes the end of a wall or a ledge, so
//! one ray is traced after each such corner that is in view.

use glam::{Vec2, Vec3};

use super::FloorMap;
use super::tile::Beyond;
use super::trace::{Passage, TraceEnd};

pub(super) const SECTORS: usize = 64;

/// A sector's byte holds a distance in its low bits. This value means any distance.
const OPEN: u8 = 127;
/// This bit is set if a walk in the sector may leave the node's storey.
const CLIMBS: u8 = 128;
/// A sweep traces at most this many rays, and leaves its other sectors open.
const MAX_RAYS: usize = 600;

/// The angle of an offset, from 0 to [`SECTORS`]. It is not in proportion to the true angle, but is quick to compute.
#[inline]
fn angle_of(offset: Vec2) -> f32 {
    let rise = offset.y / (offset.x.abs() + offset.y.abs() + f32::MIN_POSITIVE);
    std::hint::select_unpredictable(offset.x >= 0.0, 1.0 + rise, 3.0 - rise) * (SECTORS / 4) as f32
}

fn direction_of(angle: f32) -> Vec2 {
    let quarters = angle / (SECTORS / 4) as f32;
    let (rise, side) = if quarters <= 2.0 { (quarters - 1.0, 1.0) } else { (3.0 - quarters, -1.0) };
    Vec2::new(side * (1.0 - rise.abs()), rise).normalize()
}

/// A corner of an outline, relative to the node.
struct Corner {
    angle: f32,
    at: Vec2,
    is_on_wall: bool,
    /// Whether its patch is all on the node's storey, and whether it comes within a step of that storey.
    is_on_storey: bool,
    is_near_storey: bool,
}

/// What one ray met.
#[derive(Clone, Copy)]
struct View {
    /// The edge at which it left the floor, relative to the node.
    wall: Option<[Vec2; 2]>,
    climbs: bool,
}

impl View {
    fn distance(self, angle: f32) -> f32 {
        self.wall.map_or(f32::INFINITY, |[from, to]| {
            let distance = from.perp_dot(to - from) / direction_of(angle).perp_dot(to - from);
            let furthest = from.length().max(to.length());
            if distance >= 0.0 { distance.min(furthest) } else { furthest }
        })
    }

    fn may_change_at(self, corner: &Corner, margin: f32) -> bool {
        let matters = match self.climbs {
            true => corner.is_on_wall,
            false => corner.is_near_storey && (corner.is_on_wall || !corner.is_on_storey),
        };
        let is_hidden =
            |[from, to]: [Vec2; 2]| (to - from).perp_dot(corner.at - from) < -margin * (to - from).abs().element_sum();
        matters && !self.wall.is_some_and(is_hidden)
    }
}

impl FloorMap {
    /// False only if no walk joins a node and a point, in either direction. `at` is where the hull stands at the node.
    #[inline]
    pub fn may_join(&self, node: usize, at: Vec3, point: Vec3) -> bool {
        let offset = point - at;
        let sector = self.sectors.get(node * SECTORS + angle_of(offset.truncate()) as u8 as usize % SECTORS);
        sector.is_none_or(|&sector| {
            let reach = f32::from(sector & OPEN) * self.sector_unit;
            let is_on_floor = (sector & CLIMBS != 0) | (offset.z.abs() <= self.storey());
            std::hint::select_unpredictable(
                offset.truncate().length_squared() <= reach * reach,
                is_on_floor,
                sector & OPEN == OPEN,
            )
        })
    }

    /// How far above and below a node its storey reaches.
    #[inline]
    fn storey(&self) -> f32 {
        self.sizes.params.body.above as f32 * 0.75
    }

    /// The distances reach a little past the range.
    pub(super) fn sector_unit(range: f32) -> f32 {
        range / f32::from(OPEN - 2)
    }

    pub(super) fn sector_range(&self) -> f32 {
        self.sector_unit * f32::from(OPEN)
    }

    /// The sectors of a node. All are open if the hull does not stand there.
    pub(super) fn sweep(&self, node: Option<Vec3>) -> [u8; SECTORS] {
        let Some(node) = node else { return [OPEN | CLIMBS; SECTORS] };
        let (corners, limits, full_turn) = (self.corners_round(node), &self.limits, SECTORS as f32);
        let angle = |index: usize| corners.get(index).map_or(full_turn, |corner| corner.angle);
        // The angle that a length covers, at the distance of a corner.
        let spread = |index: usize, length: f32| {
            corners.get(index).map_or(0.0, |corner| length * full_turn / 4.0 / corner.at.length().max(length))
        };
        let (mut sectors, mut start, mut next) = ([0; SECTORS], 0.0, 0);
        // The probe may skip the tip of a corner, so each view reaches a little past the corners at its ends.
        let mut start_pad = 0.01;
        let mut least_gap = 1.0e-4;
        for rays in 0.. {
            let mut passed = start;
            while next < corners.len() && angle(next) - start < least_gap {
                (passed, next) = (angle(next), next + 1);
            }
            let trace = |share: f32| self.view(node, passed + (angle(next) - passed).min(1.0) * share);
            let unknown = View { wall: None, climbs: true };
            let view = if rays < MAX_RAYS { trace(0.47).or_else(|| trace(0.81)).unwrap_or(unknown) } else { unknown };
            // Out of range, corners are not listed. So an open view is looked at again in each sector.
            let mut end = start.floor() + 1.0;
            loop {
                while angle(next) < end && !view.may_change_at(&corners[next], 8.0 * limits.precision) {
                    next += 1;
                }
                if angle(next) <= end || view.distance(end) >= self.sector_range() {
                    break;
                }
                end += 1.0;
            }
            let end_pad = if angle(next) <= end { spread(next, 2.0 * limits.lookahead) } else { 0.0 };
            (end, least_gap) = (end.min(angle(next)), spread(next, 8.0 * limits.precision).max(1.0e-4));
            let end_pad = if end >= full_turn { 0.01 } else { end_pad };
            for sector in (start - start_pad).floor() as i32..=(end + end_pad).floor() as i32 {
                let [first, last] = [sector, sector + 1].map(|side| view.distance((side as f32).clamp(start, end)));
                let parts =
                    ((first.max(last) + 8.0 * limits.lookahead) / self.sector_unit + 1.0).min(OPEN.into()) as u8;
                let own = &mut sectors[sector.rem_euclid(SECTORS as i32) as usize];
                *own = (*own & OPEN).max(parts) | *own & CLIMBS | if view.climbs { CLIMBS } else { 0 };
            }
            if end >= full_turn {
                break;
            }
            (start, start_pad) = (end, end_pad);
        }
        sectors
    }

    fn is_on_storey(&self, [low, high]: [f32; 2], node: Vec3) -> bool {
        (node.z - low).max(high - node.z) < self.storey() * 0.99
    }

    fn view(&self, node: Vec3, angle: f32) -> Option<View> {
        let (direction, mut climbs) = (direction_of(angle), false);
        let go_on = |passage: &Passage<'_>| {
            climbs |= !self.is_on_storey(passage.patch.extent, node);
            true
        };
        let wall = match self.trace(node, direction.as_dvec2(), self.sector_range().into(), go_on)? {
            TraceEnd::LeftFloor(last, tile) => {
                let (ends, _) = tile.outlines.edge(last.exit.edge);
                Some(ends.map(|at| at - last.ray.origin + direction * last.walked as f32))
            }
            _ => None,
        };
        Some(View { wall, climbs })
    }

    /// The corners within range, in the order of their angles.
    fn corners_round(&self, node: Vec3) -> Vec<Corner> {
        let (centre, range, mut corners) = (node.truncate().as_dvec2(), self.sector_range(), Vec::new());
        for key in self.keys_within(centre, range) {
            let Some(tile) = self.tiles.get(&key).map(|packed| self.unpacked(packed)) else { continue };
            let origin = (centre - self.corner(key)).as_vec2();
            for patch in &tile.patches {
                let ([low, high], is_on_storey) = (patch.extent, self.is_on_storey(patch.extent, node));
                let is_near_storey = (low - node.z).max(node.z - high) < self.storey() + self.limits.step;
                let mut last = (Vec2::NAN, false);
                for (ends, beyond) in tile.outlines.edges(&patch.outline) {
                    let is_on_wall =
                        matches!(beyond, Beyond::Wall | Beyond::HighWall | Beyond::Ledge | Beyond::Unknown);
                    let is_new = |at: &Vec2| *at != last.0 || is_on_wall && !last.1;
                    if is_on_wall || is_near_storey && !is_on_storey {
                        let near = ends
                            .into_iter()
                            .filter(is_new)
                            .map(|at| at - origin)
                            .filter(|at| at.length_squared() < range * range);
                        corners.extend(near.map(|at| Corner {
                            angle: angle_of(at),
                            at,
                            is_on_wall,
                            is_on_storey,
                            is_near_storey,
                        }));
                        last = (ends[1], is_on_wall);
                    }
                }
            }
        }
        corners.sort_by_key(|corner| corner.angle.to_bits());
        corners
    }
}
