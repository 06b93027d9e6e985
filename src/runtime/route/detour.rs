//! Finds a walk round a few small blockers, through points just outside their corners.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::cost::Motion;
use super::hop::{Hop, Step};
use super::tester::{MoveTester, ProbeMode};
use crate::base::geometry::{Hull, Move, heading};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::world::PlacedBlocker;

/// Beyond these limits no detour is found, and the route must use other links.
const MAX_BLOCKERS: usize = 4;
const MAX_PROBES: usize = 32;

/// The longest detour allowed for a straight walk of this length.
pub(super) fn max_detour_length(hull: &Hull, length: f32) -> f32 {
    1.5 * length + 4.0 * hull.width
}

/// Returns the cheapest walk round the blockers and, for each gate on it, the cheapest walk that avoids that gate.
pub(super) fn paths_around_blockers(tester: &mut MoveTester<'_>, from: Pose, to: Pose, mode: ProbeMode) -> Vec<Hop> {
    let mut paths = Vec::from_iter(detour(tester, from, to, mode, None));
    for gate in paths.first().map(|best| best.gates.clone()).unwrap_or_default() {
        paths.extend(detour(tester, from, to, mode, Some(gate)));
    }
    paths
}

/// A lazy search: it assumes that unprobed pairs of points are clear, and probes only those on the cheapest path.
fn detour(tester: &mut MoveTester<'_>, from: Pose, to: Pose, mode: ProbeMode, avoided: Option<GateId>) -> Option<Hop> {
    let view = tester.filter().view.clone();
    if [from, to].into_iter().any(|end| tester.prober().overlapped(&view, end).is_some()) {
        return None;
    }
    let max_length = max_detour_length(tester.filter().hull, from.at.distance(to.at));
    let (mut points, mut blockers) = (vec![from, to], Vec::<&PlacedBlocker>::new());
    let mut probed: Vec<((usize, usize), Option<Hop>)> = Vec::new();
    let mut estimates = FxHashMap::default();
    while probed.len() < MAX_PROBES {
        let walk = |(a, b): (usize, usize)| Motion::new(Move::Walk, points[a], points[b]);
        let result = |pair| probed.iter().find(|(done, _)| *done == pair).map(|(_, hop)| hop.as_ref());
        let cost = |pair @ (a, b): (usize, usize)| match result(pair) {
            Some(hop) => hop.map(|hop| hop.cost),
            None if blockers.iter().any(|blocker| tester.filter().may_hit(blocker, points[a].at, points[b].at)) => None,
            None => *estimates.entry(pair).or_insert_with(|| tester.costs.estimate_cost(walk(pair))),
        };
        let path = cheapest_path(&points, max_length, tester.costs.min_factor(), cost)?;
        let legs = || path.windows(2).map(|pair| (pair[0], pair[1]));
        let Some(pair) = legs().find(|&pair| result(pair).is_none()) else {
            let step = |pair: (usize, usize)| Some(Step::to_pose(points[pair.1], result(pair)??.clone()));
            return Some(Hop::compound(Move::Walk, legs().map(step).collect::<Option<_>>()?));
        };

        let (hop, start, end) = (tester.test_move(walk(pair), mode).ok(), points[pair.0].at, points[pair.1].at);
        if hop.is_none() {
            let mut near = view.blockers_near(tester.filter().swept(start, end));
            near.sort_unstable_by_key(|placed| &placed.blocker.id);
            for blocker in near {
                let is_new = blockers.iter().all(|other| !std::ptr::eq(*other, blocker));
                if is_new && blockers.len() < MAX_BLOCKERS && tester.filter().may_hit(blocker, start, end) {
                    blockers.push(blocker);
                    points.extend(corners(tester, blocker, from.at, to.at, mode));
                }
            }
        }
        probed.push((pair, hop.filter(|hop| avoided.is_none_or(|gate| !hop.gates.contains(&gate)))));
    }
    None
}

/// The standing poses at the corners of an octagon round the blocker. Two of its sides are parallel to the walk.
fn corners(tester: &mut MoveTester<'_>, blocker: &PlacedBlocker, from: Vec3, to: Vec3, mode: ProbeMode) -> Vec<Pose> {
    let (hull, inch) = (tester.filter().hull, tester.filter().inch());
    let (along, centre) = ((to - from).truncate().normalize_or(Vec2::X), blocker.bounds.centre().truncate());
    let side = |eighth: u8| {
        let normal = along.rotate(heading(45.0 * f64::from(eighth)).as_vec2());
        let extent = blocker.outline.iter().map(|&at| normal.dot(at - centre)).fold(f32::MIN, f32::max);
        (normal, extent + hull.width / 2.0 * hull.shape.reach(normal.as_dvec2()) as f32 + inch)
    };
    let corner = |eighth: u8| {
        let ((a, a_far), (b, b_far)) = (side(eighth), side(eighth + 1));
        let at = centre + (a.perp() * b_far - b.perp() * a_far) / a.perp_dot(b);
        let share = ((at - from.truncate()).dot(along) / from.truncate().distance(to.truncate())).clamp(0.0, 1.0);
        at.extend(from.z + (to.z - from.z) * share)
    };
    // On a slope, the floor beside the line may be higher than the line.
    let (lift, mut prober) = (Vec3::Z * hull.height / 2.0, tester.prober_for(mode));
    let stand = |at| prober.place_on_decks(|prober| prober.settle(at).or_else(|_| prober.settle(at + lift))).ok();
    (0..8).map(corner).filter_map(stand).collect()
}

/// A* from point 0 to point 1, over a complete graph that is small enough to need no heap.
fn cheapest_path(
    points: &[Pose],
    max_length: f32,
    min_factor: f32,
    mut cost: impl FnMut((usize, usize)) -> Option<f32>,
) -> Option<Vec<usize>> {
    #[derive(Clone, Copy)]
    struct Best {
        cost: f32,
        length: f32,
        parent: usize,
    }
    let distance = |a: usize, b: usize| points[a].at.distance(points[b].at);
    let mut best = vec![Best { cost: f32::INFINITY, length: 0.0, parent: 0 }; points.len()];
    let mut open = Vec::from_iter(0..points.len());
    best[0].cost = 0.0;
    loop {
        let total = |point: usize| best[point].cost + distance(point, 1) * min_factor;
        let next = (0..open.len()).min_by(|&a, &b| total(open[a]).total_cmp(&total(open[b])))?;
        let here = Some(open.remove(next)).filter(|&here| total(here).is_finite())?;
        if here == 1 {
            let mut path: Vec<usize> =
                std::iter::successors(Some(1), |&point| (point != 0).then_some(best[point].parent)).collect();
            path.reverse();
            return Some(path);
        }
        for &other in &open {
            let (so_far, length) = (best[here].cost, best[here].length + distance(here, other));
            if length + distance(other, 1) <= max_length
                && so_far + distance(here, other) * min_factor
                    < best[other].cost.min(best[1].cost - distance(other, 1) * min_factor)
                && let Some(cost) =
                    cost((here, other)).map(|step| so_far + step).filter(|&cost| cost < best[other].cost)
            {
                best[other] = Best { cost, length, parent: here };
            }
        }
    }
}
