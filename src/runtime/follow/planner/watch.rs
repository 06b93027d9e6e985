//! Finds out whether the changes in the world cut a follower's path, or may offer it a better one.

use glam::Vec3;

use crate::base::geometry::{Bounds, Move, distance_to_segment};
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::line::Freedom;
use crate::runtime::follow::path::Path;
use crate::runtime::graph::Endpoint;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, Motion};
use crate::runtime::world::Effect;

/// A follower changes its route only for one that costs at most this share of what is left, so that it does not waver.
pub(super) const BETTER: f32 = 0.95;

/// What some changes mean for one follower.
#[derive(Default)]
pub(super) struct Concern {
    /// The box round the changes that may cut its path.
    pub near: Option<Bounds>,
    pub has_gate: bool,
    pub may_improve: bool,
}

impl Concern {
    /// Reads the changes after the first `seen`. If they are not known, everything may have changed.
    pub fn new(ground: &Ground<'_>, path: &Path, pose: Pose, seen: Option<u64>, seeks_better: bool) -> Concern {
        let Some(changes) = seen.and_then(|seen| ground.world.log.since(seen)) else {
            return Concern { near: Some(Bounds::EVERYWHERE), has_gate: true, may_improve: seen.is_some() };
        };
        let (mut concern, mut cost_left) = (Concern::default(), None);
        for (place, effect) in changes {
            let is_open_question = seeks_better && !concern.may_improve;
            match effect {
                Effect::Switches => concern.has_gate = true,
                Effect::Blocks if passes(ground, path, pose.at, place) => {
                    let known = concern.near.unwrap_or(place);
                    concern.near = Some(Bounds::of([known.min, known.max, place.min, place.max]));
                }
                Effect::Endangers if is_open_question => concern.may_improve = passes(ground, path, pose.at, place),
                Effect::Opens if is_open_question => {
                    let cost = *cost_left.get_or_insert_with(|| path.legs().iter().map(|leg| leg.cost).sum::<f32>());
                    let done = path.legs().first().map_or(0.0, |leg| {
                        (1.0 - pose.at.distance(leg.poses[1].at) / leg.length()).max(0.0) * leg.cost
                    });
                    concern.may_improve =
                        min_cost_through(ground, [pose, path.line.end()], place) < BETTER * (cost - done);
                }
                _ => {}
            }
        }
        concern
    }
}

/// Whether the follower or the rest of its path comes near a place, seen from above.
fn passes(ground: &Ground<'_>, path: &Path, from: Vec3, place: Bounds) -> bool {
    let (centre, radius) = (place.centre().truncate(), place.size().truncate().length() / 2.0 + ground.width);
    let mut start = from.truncate();
    start.distance(centre) <= radius
        || path.corners().any(|corner| {
            let end = corner.pose.at.truncate();
            distance_to_segment(centre, std::mem::replace(&mut start, end), end) <= radius
        })
}

/// A lower bound on the cost of a route between two poses that passes a place.
fn min_cost_through(ground: &Ground<'_>, ends: [Pose; 2], place: Bounds) -> f32 {
    let place = place.grown(ground.width.max(ground.height));
    let cost = |end: Pose| {
        let [from, to] =
            [end.at, end.at.clamp(place.min, place.max)].map(|at| Endpoint { node: None, pose: Pose { at, ..end } });
        ground.tester.costs.min_cost(from, to)
    };
    let [from, to] = ends.map(|pose| Endpoint { node: None, pose });
    (cost(ends[0]) + cost(ends[1])).max(ground.tester.costs.min_cost(from, to))
}

/// What the rest of a path costs now.
pub(super) fn cost_left(ground: &mut Ground<'_>, path: &Path, pose: Pose) -> f32 {
    let legs = path.legs().iter().enumerate().map(|(index, leg)| {
        let motion = if index == 0 { Motion::new(leg.by, pose, leg.poses[1]) } else { leg.motion() };
        let costs = &ground.tester.costs;
        let gates = costs.filter.gate_costs(&leg.gates, &leg.away).unwrap_or(f32::INFINITY);
        if leg.is_overridden { leg.cost } else { gates + costs.estimate_cost(motion).unwrap_or(leg.cost) }
    });
    legs.sum()
}

/// Whether a gate or a blocker stops the rest of a path. On later legs, only the blockers in `changed` count.
pub(super) fn is_blocked(ground: &mut Ground<'_>, path: &mut Path, mut from: Pose, changed: Option<Bounds>) -> bool {
    path.trace_next(ground, from);
    let (current, later) = (path.leg(), path.aimed_leg() + 1);
    // Near the follower its pieces are tested, and not its legs, because a door behind it may shut.
    let hits_obstacle = path.pieces().take_while(|point| point.leg < later).any(|point| {
        let start = std::mem::replace(&mut from, point.pose);
        let is_swept = point.by.is_probed() || point.by == Move::Launch;
        let start = if is_swept { start } else { point.pose };
        !ground.is_clear(start, point.pose)
    });
    let tester = &mut ground.tester;
    let (near, later) = path.line.legs[current..].split_at(later.min(path.line.legs.len()).saturating_sub(current));
    let filter = tester.filter();
    let is_door =
        |gate: GateId| matches!(filter.graph.gates()[gate.index()].kind, GateKind::Movable | GateKind::Controller);
    let is_shut = |leg: &Leg| {
        leg.gates.iter().any(|&gate| (leg.is_overridden || !is_door(gate)) && !filter.admits(gate))
            || filter.is_any_open(&leg.away)
    };
    let skipped =
        usize::from(path.freedom() == Freedom::Flight && path.next().is_some_and(|next| next.by == Move::Ride));
    hits_obstacle
        || near.iter().skip(skipped).any(is_shut)
        || later.iter().any(|leg| filter.gate_costs(&leg.gates, &leg.away).is_none())
        || near.iter().chain(later).any(|leg| tester.sets_off_a_trigger(leg))
        || changed.is_some() && near.iter().any(|leg| tester.is_cut_by_an_edit(leg))
        || changed.is_some_and(|changed| {
            later.iter().any(|leg| {
                let swept = tester.filter().swept(leg.poses[0].at, leg.poses[1].at);
                swept.touches_in_plan(changed.min.truncate(), changed.max.truncate())
                    && !tester.can_travel(std::slice::from_ref(leg))
            })
        })
}
