//! Finds places to stand: the nearest to a position, and a random one that a route reaches.

use glam::{DVec2, I64Vec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::tester::MoveTester;
use super::{Place, Request, RequestError, Router, Traveller, place};
use crate::base::geometry::{MAX_COORDINATE, heading, is_in_range};
use crate::base::procedural::SplitMix64;
use crate::runtime::world::World;

/// No two positions are further apart than this.
const MAX_RADIUS: f32 = 4.0 * MAX_COORDINATE;

/// The search for the nearest floor tries points this share of the hull's width apart, or this share of their distance
/// if that is more.
const SPACING_IN_WIDTHS: f32 = 1.0 / 4.0;
const SPACING_IN_DISTANCES: f32 = 1.0 / 16.0;

/// The directions that are tried round the best point, to move it nearer.
const REFINING_DIRECTIONS: u32 = 32;

/// Random points are drawn in batches. All the floors of a batch are shuffled together, so that two storeys get twice
/// the chance of one.
const BATCH: usize = 32;
const BATCHES_PER_RADIUS: usize = 4;

impl Router {
    /// The nearest place within `radius` where the hull fits and stands, clear of blockers, bans and gates that refuse
    /// the traveller. It may be behind a wall, and have no route to it.
    ///
    /// The search tries points a quarter of the hull's width apart, or a sixteenth of their distance if that is more.
    /// It may miss a place that has no node and gives the hull less room to move than that.
    pub fn nearest_floor(
        &mut self,
        world: &World,
        traveller: &Traveller,
        at: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Option<[f32; 3]>, RequestError> {
        RequestError::check_amount(radius)?;
        let (graph, tester) = (world.graph(), &mut self.tester(world, traveller)?);
        let centre = graph.to_z_up(RequestError::check_position(at.into())?);
        let (width, inch) = (tester.filter().hull.width, tester.filter().inch());
        let spacing = |distance: f32| (width * SPACING_IN_WIDTHS).max(distance * SPACING_IN_DISTANCES);
        // Floor just outside the radius may lead to floor just inside it.
        let limit = radius.min(MAX_RADIUS);
        let mut nearest = Nearest { centre, distance: limit + 2.0 * spacing(limit), at: None };

        nearest.try_at(tester, centre.truncate());
        // This finds a passage that the hull only just fits, if the position is in it.
        if let Ok(nudged) = place::pose_near(tester, centre) {
            nearest.try_at(tester, nudged.at.truncate());
        }
        let mut ring = spacing(0.0);
        while ring < nearest.distance {
            nearest.try_circle(
                tester,
                centre.truncate(),
                ring,
                (std::f32::consts::TAU * ring / spacing(ring)).ceil() as u32,
            );
            ring += spacing(ring);
        }
        // Far away, the rings are wide enough apart to miss a whole floor. The nodes show where floors are.
        for node in graph.nodes.within(centre.truncate(), nearest.distance) {
            if let Some(pose) =
                graph.pose(node, traveller.hull).filter(|pose| pose.at.distance(centre) < nearest.distance)
            {
                nearest.try_at(tester, pose.at.truncate());
            }
        }
        let mut reach = spacing(nearest.distance);
        while let Some(best) = nearest.at.filter(|_| reach > inch / 16.0 && nearest.distance > inch / 16.0) {
            let before = nearest.distance;
            nearest.try_circle(tester, best.truncate(), reach, REFINING_DIRECTIONS);
            if before - nearest.distance <= reach / 64.0 {
                reach /= 2.0;
            }
        }
        Ok(nearest.at.filter(|_| nearest.distance <= radius).map(|at| graph.to_map_axes(at)))
    }

    /// A random place on the floor, within `radius` of the start in a straight line, to which the traveller has a
    /// route. The same seed in the same world gives the same place. `None` if it finds none, as from a bad start.
    ///
    /// Places are about evenly spread. If little of the circle is reachable floor, they tend to be nearer the start.
    pub fn random_point(
        &mut self,
        world: &World,
        traveller: &Traveller,
        from: impl Into<Place>,
        radius: f32,
        seed: u64,
    ) -> Result<Option<[f32; 3]>, RequestError> {
        RequestError::check_amount(radius)?;
        let (graph, mut request) = (world.graph(), Request::new(from, [0.0; 3]).by(traveller.clone()));
        let Ok(start) = place::endpoint(&mut self.tester(world, traveller)?, &request.from)? else { return Ok(None) };
        let (centre, inch) = (start.pose.at, graph.units().inch() as f32);
        let (mut random, radius) = (SplitMix64::at(seed, I64Vec2::ZERO), radius.min(MAX_RADIUS));
        // A circle that gives nothing is halved, so that the search also ends in a small room.
        let reaches = std::iter::successors(Some(radius), |reach| (*reach > inch).then_some(reach / 2.0));
        for reach in reaches.flat_map(|reach| [reach; BATCHES_PER_RADIUS]) {
            let (mut tester, mut floors) = (self.tester(world, traveller)?, Vec::new());
            for _ in 0..BATCH {
                let offset: DVec2 = heading(360.0 * random.next_f64()) * random.next_f64().sqrt() * f64::from(reach);
                let found = floors_within(&mut tester, centre.truncate() + offset.as_vec2(), centre, radius);
                floors.extend(found.into_iter().map(|at| (random.next_f64(), at)));
            }
            drop(tester);
            floors.sort_by(|a, b| a.0.total_cmp(&b.0));
            for at in floors.into_iter().map(|(_, at)| graph.to_map_axes(at)) {
                request.to = at.into();
                if self.reachable(world, &request)? {
                    return Ok(Some(at));
                }
            }
        }
        Ok(None)
    }
}

/// The nearest floor so far. Until there is one, `distance` is the limit of the search.
struct Nearest {
    centre: Vec3,
    distance: f32,
    at: Option<Vec3>,
}

impl Nearest {
    fn try_at(&mut self, tester: &mut MoveTester<'_>, point: Vec2) {
        for at in floors_within(tester, point, self.centre, self.distance) {
            if at.distance(self.centre) < self.distance {
                (self.at, self.distance) = (Some(at), at.distance(self.centre));
            }
        }
    }

    fn try_circle(&mut self, tester: &mut MoveTester<'_>, middle: Vec2, radius: f32, count: u32) {
        for index in 0..count {
            self.try_at(tester, middle + heading(360.0 * f64::from(index) / f64::from(count)).as_vec2() * radius);
        }
    }
}

/// The places over and under a point in plan where the traveller may stand, within `radius` of `centre`.
fn floors_within(tester: &mut MoveTester<'_>, point: Vec2, centre: Vec3, radius: f32) -> SmallVec<[Vec3; 4]> {
    if point.distance(centre.truncate()) > radius {
        return SmallVec::new();
    }
    let rise = radius + tester.filter().inch();
    let floors = tester.with_open_platforms(|prober| prober.floors_at(point, [centre.z - rise, centre.z + rise]));
    let near = floors.into_iter().filter(|pose| pose.at.distance(centre) <= radius && is_in_range(pose.at));
    let free = near.filter(|&pose| place::check_obstacles(tester, pose).is_ok() && !tester.costs.is_in_ban(pose));
    free.map(|pose| pose.at).collect()
}
