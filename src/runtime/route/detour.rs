//! Finds a walk round a few small blockers, through points just outside their corners.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::cost::{CostModel, Motion};
use super::filter::QueryFilter;
use super::hop::{Hop, Step};
use super::tester::{MoveTester, ProbeMode};
use crate::base::geometry::{Hull, Move, distance_to_segment};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::world::PlacedBlocker;

/// Beyond these limits no detour is found, and the route must use other links.
const MAX_BLOCKERS: usize = 4;
const MAX_PROBES: usize = 32;

/// The two ends, and eight corners for each blocker.
const MAX_POINTS: usize = 2 + 8 * MAX_BLOCKERS;

type Points = SmallVec<[Pose; MAX_POINTS]>;
type Blockers<'a> = SmallVec<[&'a PlacedBlocker; MAX_BLOCKERS]>;
type Indices = SmallVec<[usize; MAX_POINTS]>;

/// The longest detour allowed for a straight walk of this length.
pub(super) fn max_detour_length(hull: &Hull, length: f32) -> f32 {
    1.5 * length + 4.0 * hull.width
}

/// Returns the cheapest walk round the blockers and, for each gate on it, the cheapest walk that avoids that gate.
/// It also returns the greatest horizontal distance from the line at which a walk was considered.
///
/// A blocker must have stopped the straight walk.
pub(super) fn paths_around_blockers(
    tester: &mut MoveTester<'_>,
    from: Pose,
    to: Pose,
    mode: ProbeMode,
) -> (Vec<Hop>, f32) {
    let mut spread = 0.0;
    let mut paths = Vec::from_iter(detour(tester, from, to, mode, None, &mut spread));
    for gate in paths.first().map(|best| best.gates.clone()).unwrap_or_default() {
        paths.extend(detour(tester, from, to, mode, Some(gate), &mut spread));
    }
    (paths, spread)
}

/// What is known of the walk between two points. Each state takes more work to reach than the one before.
#[derive(Clone, Copy)]
enum Walk {
    Unknown,
    /// It misses the blockers found so far, and would cost this if its path were straight.
    Estimated(f32),
    /// It has this cost, and this index in the list of hops.
    Probed(f32, u8),
    Refused,
}

impl Walk {
    /// Records and returns the walk's estimated cost. `None` if the traveller's costs refuse it.
    fn estimate(&mut self, costs: &CostModel<'_>, from: Pose, to: Pose) -> Option<f32> {
        let cost = costs.estimate_cost(Motion::new(Move::Walk, from, to));
        *self = cost.map_or(Walk::Refused, Walk::Estimated);
        cost
    }
}

/// A lazy search: it assumes that unknown walks are clear and cheap, and tests only those on the cheapest path.
fn detour(
    tester: &mut MoveTester<'_>,
    from: Pose,
    to: Pose,
    mode: ProbeMode,
    avoided: Option<GateId>,
    spread: &mut f32,
) -> Option<Hop> {
    let QueryFilter { graph, hull, hull_id, .. } = *tester.filter();
    let view = tester.filter().view.clone();
    if [from, to].into_iter().any(|end| tester.prober().overlapped(&view, end).is_some()) {
        return None;
    }
    // A link's ends may have settled far apart in height. Its detour must still stay within the node's influence.
    let longest = if mode == ProbeMode::Link { graph.level.pair_radius(hull_id, false) } else { f32::INFINITY };
    let max_length = max_detour_length(hull, from.at.distance(to.at).min(longest));
    let min_factor = tester.costs.min_factor_within(from.at, max_length);
    let (mut points, mut blockers, mut hops) = (Points::from_slice(&[from, to]), Blockers::new(), Vec::<Hop>::new());
    let (mut walks, mut probes) = ([[Walk::Unknown; MAX_POINTS]; MAX_POINTS], 1);
    let (mut stopped, mut is_priced) = (Some([0, 1]), false);
    while probes < MAX_PROBES {
        if let Some([a, b]) = stopped.take() {
            walks[a][b] = Walk::Refused;
            let (start, end) = (points[a].at, points[b].at);
            let mut near = view.blockers_near(tester.filter().swept(start, end));
            near.retain(|blocker| tester.filter().may_hit(blocker, start, end));
            near.sort_unstable_by_key(|placed| &placed.blocker.id);
            for blocker in near {
                if blockers.len() < MAX_BLOCKERS && blockers.iter().all(|other| !std::ptr::eq(*other, blocker)) {
                    blockers.push(blocker);
                    points.extend(corners(tester, blocker, from.at, to.at, mode));
                }
            }
            let aside = |point: &Pose| distance_to_segment(point.at.truncate(), from.at.truncate(), to.at.truncate());
            *spread = points.iter().map(aside).fold(*spread, f32::max);
        }
        let path = cheapest_path(&points, max_length, min_factor, |a, b| match walks[a][b] {
            Walk::Refused => None,
            Walk::Probed(cost, _) => Some(cost),
            _ if blockers.iter().any(|blocker| tester.filter().may_hit(blocker, points[a].at, points[b].at)) => {
                walks[a][b] = Walk::Refused;
                None
            }
            Walk::Estimated(cost) => Some(cost),
            // Once one walk has cost more than its lower bound, most others will too.
            Walk::Unknown if is_priced => walks[a][b].estimate(&tester.costs, points[a], points[b]),
            Walk::Unknown => Some(points[a].at.distance(points[b].at) * min_factor),
        })?;
        let legs = || path.windows(2).map(|pair| (pair[0], pair[1]));
        // The path stays the cheapest for as long as its legs cost what the search assumed.
        let mut is_cheapest = true;
        for (a, b) in legs() {
            if let Walk::Unknown = walks[a][b] {
                let cost = walks[a][b].estimate(&tester.costs, points[a], points[b]);
                is_cheapest &= cost == Some(points[a].at.distance(points[b].at) * min_factor);
            }
        }
        is_priced |= !is_cheapest;
        for (a, b) in legs() {
            let (Walk::Estimated(estimate), true) = (walks[a][b], is_cheapest) else { continue };
            let hop = tester.test_move_cached(Move::Walk, points[a], points[b], mode).ok();
            (probes, stopped) = (probes + 1, hop.is_none().then_some([a, b]));
            let hop = hop.filter(|hop| avoided.is_none_or(|gate| !hop.gates.contains(&gate)));
            is_cheapest = hop.as_ref().is_some_and(|hop| hop.cost == estimate);
            walks[a][b] = hop.as_ref().map_or(Walk::Refused, |hop| Walk::Probed(hop.cost, hops.len() as u8));
            hops.extend(hop);
        }
        if is_cheapest {
            let step = |(a, b): (usize, usize)| match walks[a][b] {
                Walk::Probed(_, hop) => Some(Step::to_pose(points[b], hops[usize::from(hop)].clone())),
                _ => None,
            };
            return Some(Hop::compound(Move::Walk, legs().map(step).collect::<Option<_>>()?));
        }
    }
    None
}

/// The standing poses at the corners of an octagon round the blocker. Two of its sides are parallel to the walk.
fn corners(tester: &mut MoveTester<'_>, blocker: &PlacedBlocker, from: Vec3, to: Vec3, mode: ProbeMode) -> Points {
    let QueryFilter { graph, hull, hull_id, .. } = *tester.filter();
    let inch = tester.filter().inch();
    let (along, centre) = ((to - from).truncate().normalize_or(Vec2::X), blocker.bounds.centre().truncate());
    let diagonal = along.rotate(Vec2::splat(FRAC_1_SQRT_2));
    let normals = [along, diagonal, along.perp(), diagonal.perp(), -along, -diagonal, -along.perp(), -diagonal.perp()];
    let sides = normals.map(|normal| {
        let extent = blocker.outline.iter().map(|&at| normal.dot(at - centre)).fold(f32::MIN, f32::max);
        (normal, extent + hull.width / 2.0 * hull.shape.reach(normal.as_dvec2()) as f32 + inch)
    });
    let corner = |eighth: usize| {
        let ((a, a_far), (b, b_far)) = (sides[eighth], sides[(eighth + 1) % 8]);
        let at = centre + (a.perp() * b_far - b.perp() * a_far) / a.perp_dot(b);
        let share = ((at - from.truncate()).dot(along) / from.truncate().distance(to.truncate())).clamp(0.0, 1.0);
        at.extend(from.z + (to.z - from.z) * share)
    };
    // On a slope, the floor beside the line may be higher than the line.
    let (lift, uses_floor_map) = (Vec3::Z * hull.height / 2.0, tester.uses_floor_map(mode));
    let mut prober = tester.prober_for(mode);
    let stand = |at| {
        let cached = if uses_floor_map { graph.level.cached_rest(hull_id, at) } else { None };
        cached.or_else(|| prober.place_on_decks(|prober| prober.settle(at).or_else(|_| prober.settle(at + lift))).ok())
    };
    (0..8).map(corner).filter_map(stand).collect()
}

/// A* from point 0 to point 1, over a complete graph that is small enough to need no heap.
fn cheapest_path(
    points: &[Pose],
    max_length: f32,
    min_factor: f32,
    mut cost: impl FnMut(usize, usize) -> Option<f32>,
) -> Option<Indices> {
    #[derive(Clone, Copy)]
    struct Best {
        cost: f32,
        length: f32,
        parent: usize,
    }
    let distance = |a: usize, b: usize| points[a].at.distance(points[b].at);
    let to_end: SmallVec<[f32; MAX_POINTS]> = (0..points.len()).map(|point| distance(point, 1)).collect();
    let mut best = [Best { cost: f32::INFINITY, length: 0.0, parent: 0 }; MAX_POINTS];
    let mut open = Indices::from_iter(0..points.len());
    best[0].cost = 0.0;
    loop {
        let total = |point: usize| best[point].cost + to_end[point] * min_factor;
        let next = (0..open.len()).min_by(|&a, &b| total(open[a]).total_cmp(&total(open[b])))?;
        let here = Some(open.remove(next)).filter(|&here| total(here).is_finite())?;
        if here == 1 {
            let mut path: Indices =
                std::iter::successors(Some(1), |&point| (point != 0).then_some(best[point].parent)).collect();
            path.reverse();
            return Some(path);
        }
        for &other in &open {
            let (so_far, step) = (best[here].cost, distance(here, other));
            let length = best[here].length + step;
            if length + to_end[other] <= max_length
                && so_far + step * min_factor < best[other].cost.min(best[1].cost - to_end[other] * min_factor)
                && let Some(cost) = cost(here, other).map(|step| so_far + step).filter(|&cost| cost < best[other].cost)
            {
                best[other] = Best { cost, length, parent: here };
            }
        }
    }
}
