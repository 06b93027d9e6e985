//! Stepping round a few small blockers, by way of points just off their corners.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::cost::Motion;
use super::trip::{Hop, Probing, Step, Trip};
use crate::base::collision::Region;
use crate::base::geometry::{Move, heading};
use crate::runtime::graph::Endpoint;
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::world::PlacedBlocker;

/// Past these, the blockers are no small thing on an open floor, and the graph must find another way.
const MAX_BLOCKERS: usize = 4;
const MAX_PROBES: usize = 32;

impl Trip<'_> {
    /// The longest way round that a walk of this length may take.
    pub fn longest_detour(&self, length: f32) -> f32 {
        1.5 * length + 4.0 * self.graph.level.hull(self.hull).width
    }

    /// The cheapest walk round the blockers that stop the straight one and, for each gate on that, the cheapest without it.
    pub fn paths_around_blockers(&mut self, from: Pose, to: Pose, probing: Probing) -> Vec<Hop> {
        let mut ways = Vec::from_iter(self.step_round(from, to, probing, None));
        for gate in ways.first().map(|best| best.gates.clone()).unwrap_or_default() {
            ways.extend(self.step_round(from, to, probing, Some(gate)));
        }
        ways
    }

    fn step_round(&mut self, from: Pose, to: Pose, probing: Probing, shunned: Option<GateId>) -> Option<Hop> {
        let view = self.view.clone();
        if [from, to].into_iter().any(|end| self.prober().overlapped(&view, end).is_some()) {
            return None;
        }
        let (longest, least_factor) = (self.longest_detour(from.at.distance(to.at)), self.least_factor());
        let (mut points, mut known) = (vec![from, to], Vec::<&PlacedBlocker>::new());
        // What is known of each pair that has been probed. The others are taken to be clear, until they are wanted.
        let mut probed: Vec<((usize, usize), Option<Hop>)> = Vec::new();
        let mut prices = FxHashMap::default();
        while probed.len() < MAX_PROBES {
            let cost = |pair: (usize, usize)| {
                let (start, end) = (points[pair.0].at, points[pair.1].at);
                match probed.iter().find(|(done, _)| *done == pair) {
                    Some((_, hop)) => hop.as_ref().map(|hop| hop.cost),
                    None if known.iter().any(|blocker| self.may_meet(blocker, start, end)) => None,
                    None => *prices
                        .entry(pair)
                        .or_insert_with(|| self.estimate(Motion::new(Move::Walk, points[pair.0], points[pair.1]))),
                }
            };
            let path = cheapest(&points, longest, least_factor, cost)?;
            let legs = || path.windows(2).map(|pair| (pair[0], pair[1]));
            let Some(pair) = legs().find(|pair| probed.iter().all(|(done, _)| done != pair)) else {
                let step = |pair: (usize, usize)| {
                    let hop = probed.iter().find(|(done, _)| *done == pair)?.1.clone()?;
                    Some(Step { to: Endpoint { node: None, pose: points[pair.1] }, hop })
                };
                return legs().map(step).collect::<Option<Vec<Step>>>().map(|steps| Hop::of_steps(Move::Walk, steps));
            };

            let (start, end) = (points[pair.0], points[pair.1]);
            let hop = self.prove(Move::Walk, start, end, probing).ok();
            if hop.is_none() {
                let mut near = view.blockers_near(self.swept(start.at, end.at));
                near.sort_unstable_by_key(|placed| &placed.blocker.id);
                for blocker in near {
                    let is_new = known.iter().all(|other| !std::ptr::eq(*other, blocker));
                    if is_new && known.len() < MAX_BLOCKERS && self.may_meet(blocker, start.at, end.at) {
                        known.push(blocker);
                        points.extend(self.corners(blocker, from.at, to.at, probing));
                    }
                }
            }
            probed.push((pair, hop.filter(|hop| shunned.is_none_or(|gate| !hop.gates.contains(&gate)))));
        }
        None
    }

    /// The plan that the hull covers between two points.
    pub fn swept(&self, from: Vec3, to: Vec3) -> Region {
        Region::in_plan(from, to, self.graph.level.hull(self.hull).width * 0.51 + self.graph.units().inch() as f32)
    }

    /// Whether the hull's outline crosses the blocker's on the way, at whatever height.
    pub fn may_meet(&self, blocker: &PlacedBlocker, from: Vec3, to: Vec3) -> bool {
        let hull = self.graph.level.hull(self.hull);
        let half = hull.width / 2.0 + 2.0 * self.graph.level.tolerance().clearance() as f32;
        blocker.meets_in_plan(hull.shape, half, from.truncate(), to.truncate())
    }

    /// Where the hull can stand at the corners of an octagon round the blocker. Two of its sides run along the way.
    fn corners(&mut self, blocker: &PlacedBlocker, from: Vec3, to: Vec3, probing: Probing) -> Vec<Pose> {
        let (hull, inch) = (self.graph.level.hull(self.hull), self.graph.units().inch() as f32);
        let (along, centre) = ((to - from).truncate().normalize_or(Vec2::X), blocker.bounds.centre().truncate());
        let side = |eighth: u8| {
            let normal = along.rotate(heading(45.0 * f64::from(eighth)).as_vec2());
            let own = blocker.outline.iter().map(|&at| normal.dot(at - centre)).fold(f32::MIN, f32::max);
            (normal, own + hull.width / 2.0 * hull.shape.reach(normal.as_dvec2()) as f32 + inch)
        };
        let corner = |eighth: u8| {
            let ((a, a_far), (b, b_far)) = (side(eighth), side(eighth + 1));
            let at = centre + (a.perp() * b_far - b.perp() * a_far) / a.perp_dot(b);
            let share = ((at - from.truncate()).dot(along) / from.truncate().distance(to.truncate())).clamp(0.0, 1.0);
            at.extend(from.z + (to.z - from.z) * share)
        };
        let points: Vec<Vec3> = (0..8).map(corner).collect();
        // On a slope the floor beside the line may be higher than on it.
        let (lift, mut prober) = (Vec3::Z * hull.height / 2.0, self.prober_for(probing));
        let stand = |at| prober.place_on_decks(|prober| prober.settle(at).or_else(|_| prober.settle(at + lift))).ok();
        points.into_iter().filter_map(stand).collect()
    }
}

/// A* from point 0 to point 1, over a complete graph that is small enough to need no heap.
fn cheapest(
    points: &[Pose],
    longest: f32,
    least_factor: f32,
    mut cost: impl FnMut((usize, usize)) -> Option<f32>,
) -> Option<Vec<usize>> {
    #[derive(Clone, Copy)]
    struct Best {
        cost: f32,
        length: f32,
        before: usize,
    }
    let distance = |a: usize, b: usize| points[a].at.distance(points[b].at);
    let mut best = vec![Best { cost: f32::INFINITY, length: 0.0, before: 0 }; points.len()];
    let mut waiting = Vec::from_iter(0..points.len());
    best[0].cost = 0.0;
    loop {
        let total = |point: usize| best[point].cost + distance(point, 1) * least_factor;
        let next = (0..waiting.len()).min_by(|&a, &b| total(waiting[a]).total_cmp(&total(waiting[b])))?;
        let here = Some(waiting.remove(next)).filter(|&here| total(here).is_finite())?;
        if here == 1 {
            let mut path: Vec<usize> =
                std::iter::successors(Some(1), |&point| (point != 0).then_some(best[point].before)).collect();
            path.reverse();
            return Some(path);
        }
        for &other in &waiting {
            let (so_far, length) = (best[here].cost, best[here].length + distance(here, other));
            if length + distance(other, 1) <= longest
                && so_far + distance(here, other) * least_factor
                    < best[other].cost.min(best[1].cost - distance(other, 1) * least_factor)
                && let Some(cost) =
                    cost((here, other)).map(|step| so_far + step).filter(|&cost| cost < best[other].cost)
            {
                best[other] = Best { cost, length, before: here };
            }
        }
    }
}
