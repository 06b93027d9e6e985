//! Turns the places in a request into poses where the hull fits.

use glam::Vec3;

use super::filter::QueryFilter;
use super::tester::{MoveTester, ProbeMode};
use super::{Place, RequestError};
use crate::base::geometry::Move;
use crate::runtime::graph::{Endpoint, NodeId, NodeKind};
use crate::runtime::probe::{Cause, DECK, Pose, ProbeFailure, Stance};
use crate::runtime::world::View;

/// A pose, or the reason why the hull cannot be there.
type Placed<T = Pose> = Result<T, ProbeFailure>;

/// The moves that need no floor, with their stances, in order of preference.
const FLOATING: [(Move, Stance); 2] = [(Move::Swim, Stance::Swimming), (Move::Fly, Stance::Flying)];

/// Places one end of a route.
pub(crate) fn endpoint(tester: &mut MoveTester<'_>, place: &Place) -> Result<Placed<Endpoint>, RequestError> {
    let QueryFilter { graph, hull_id, .. } = *tester.filter();
    let pose = match place.node(graph)?.filter(|node| graph.nodes[*node].linked) {
        None => pose_near(tester, graph.to_z_up(place.position(graph)?)),
        Some(node) => match graph.endpoint(node, hull_id) {
            Some(end) => return Ok(Ok(end)),
            // The hull cannot use the node. Settling it again finds the reason.
            None => graph.nodes.settle(&graph.level, node, hull_id, &mut tester.scratch.probe),
        },
    };
    Ok(pose.map(|pose| Endpoint { node: None, pose }))
}

/// Like [`pose_at`], but moves a position sideways if it is cramped or on the lip of a ledge.
pub(crate) fn pose_near(tester: &mut MoveTester<'_>, at: Vec3) -> Placed {
    let nudge = |tester: &mut MoveTester<'_>, pose| {
        let obstacles = tester.filter().obstacles_and_decks();
        tester.with_open_platforms(|prober| prober.nudge(pose, &obstacles))
    };
    match pose_at(tester, at) {
        // A pose deep inside a shut gate stays there, so that the route fails on that gate.
        Ok(pose) if check_obstacles(tester, pose).is_err() => Ok(nudge(tester, pose).unwrap_or(pose)),
        Ok(pose) => Ok(pose),
        Err(failure) if failure.cause == Cause::NoRoom => {
            let standing =
                if only_stance(tester.filter()).is_none() { nudge(tester, Pose::standing(at)) } else { None };
            let on_floor = standing.filter(|pose| at.z - pose.at.z <= tester.filter().hull.step);
            on_floor.or_else(|| floating_near(tester, at)).or(standing).ok_or(failure)
        }
        Err(failure) if failure.cause == Cause::NoFooting => {
            let pose = tester.with_open_platforms(|prober| prober.step_back_from_edge(failure.at)).ok_or(failure)?;
            check_fall(tester, pose.at.with_z(at.z), pose)
        }
        Err(failure) => floating_near(tester, at).ok_or(failure),
    }
}

/// The nearest swimming or flying pose that the traveller may take, for a point that is too close to a solid.
fn floating_near(tester: &mut MoveTester<'_>, at: Vec3) -> Option<Pose> {
    let filter = tester.filter();
    let (obstacles, only) = (filter.obstacles_and_decks(), only_stance(filter));
    let [swims, flies] =
        FLOATING.map(|(by, stance)| (only == Some(stance) || filter.moves.contains(by)).then_some(stance));
    tester.with_open_platforms(|prober| {
        let in_place = [swims, flies].into_iter().flatten().map(|stance| Pose { at, stance });
        let on_surface = swims.and_then(|stance| Some(Pose { at: prober.surface_under(at)?, stance }));
        in_place.chain(on_surface).find_map(|pose| prober.fit_floating(pose).or_else(|| prober.nudge(pose, &obstacles)))
    })
}

/// The traveller's pose at a point. In order of preference, it is on a floor within one step, on a ladder, in water,
/// in the air, on water below, or on a floor further down.
pub(crate) fn pose_at(tester: &mut MoveTester<'_>, at: Vec3) -> Placed {
    let QueryFilter { hull, moves, .. } = *tester.filter();
    if let Some(stance) = only_stance(tester.filter()) {
        return place_floating(tester, at, stance).or_else(|failure| {
            // A hull that can stand may take off from the floor, or enter the water from the shore.
            let standing = if hull.moves.stands() { stand_under(tester, at).ok() } else { None };
            let afloat = if stance == Stance::Swimming { on_water(tester, at, standing) } else { None };
            let fitted = || tester.with_open_platforms(|prober| prober.fit_floating(Pose { at, stance }));
            afloat.or(standing).or_else(fitted).ok_or(failure)
        });
    }
    let standing = stand_under(tester, at);
    if standing.is_ok_and(|pose| at.z - pose.at.z <= hull.step) {
        return standing;
    }
    let mut pose = if moves.contains(Move::Climb) { on_ladder(tester, at) } else { None };
    for (_, stance) in FLOATING.into_iter().filter(|&(by, _)| moves.contains(by)) {
        pose = pose.or_else(|| place_floating(tester, at, stance).ok());
    }
    if pose.is_none() && moves.contains(Move::Swim) {
        pose = on_water(tester, at, standing.ok());
    }
    pose.map_or(standing, Ok)
}

/// The pose on the surface of the water under a point. `None` if the floor is within one step of that surface.
fn on_water(tester: &mut MoveTester<'_>, at: Vec3, standing: Option<Pose>) -> Option<Pose> {
    let pose = tester.with_open_platforms(|prober| prober.settle_on_water(at, standing.map(|pose| pose.at.z)))?;
    check_fall(tester, at, pose).ok()
}

fn place_floating(tester: &mut MoveTester<'_>, at: Vec3, stance: Stance) -> Placed {
    tester.with_open_platforms(|prober| prober.place_floating(at, stance))
}

pub(super) fn stand_at(tester: &mut MoveTester<'_>, at: Vec3) -> Placed {
    settle(tester, at).and_then(|pose| check_fall(tester, at, pose))
}

fn settle(tester: &mut MoveTester<'_>, at: Vec3) -> Placed {
    let QueryFilter { graph, hull_id, .. } = *tester.filter();
    let cached = if tester.uses_floor_map(ProbeMode::OffGraph) { graph.level.cached_rest(hull_id, at) } else { None };
    cached.map_or_else(|| tester.with_open_platforms(|prober| prober.settle(at)), Ok)
}

/// Like [`stand_at`], for a point that may be at eye height.
fn stand_under(tester: &mut MoveTester<'_>, at: Vec3) -> Placed {
    let (mut standing, inch) = (settle(tester, at), tester.filter().inch());
    if standing.map_or_else(|failure| failure.cause == Cause::NoRoom, |pose| pose.at.z > at.z + inch) {
        standing = tester.with_open_platforms(|prober| prober.lower_position(at, standing));
    }
    check_fall(tester, at, standing?)
}

fn on_ladder(tester: &mut MoveTester<'_>, at: Vec3) -> Option<Pose> {
    let QueryFilter { graph, links, .. } = *tester.filter();
    let hanging = |node: NodeId| links.poses[node.index()].filter(|pose| matches!(pose.stance, Stance::Hanging { .. }));
    let near = graph.nodes.within(at.truncate(), graph.settings().link_range);
    near.filter(|node| graph.nodes[*node].kind == NodeKind::Climb)
        .flat_map(|from| links.edges_from(from).iter().filter_map(move |edge| hanging(from).zip(hanging(edge.to))))
        .filter_map(|(low, high)| tester.prober().hang_between(at, low, high))
        .min_by(|a, b| a.at.distance_squared(at).total_cmp(&b.at.distance_squared(at)))
}

/// The pose at which a moveprobe starts or ends. A node's compiled pose is used if it suits the move.
pub(super) fn pose_for_move(tester: &mut MoveTester<'_>, by: Move, place: &Place) -> Result<Placed, RequestError> {
    let QueryFilter { graph, hull_id, moves, .. } = *tester.filter();
    let at = graph.to_z_up(place.position(graph)?);
    let suits = |pose: &Pose| match pose.stance {
        Stance::Standing | Stance::Pinned => true,
        Stance::Hanging { .. } => !matches!(by, Move::Walk | Move::Fly),
        Stance::Swimming => matches!(by, Move::Swim | Move::Drop | Move::Jump),
        Stance::Flying | Stance::Forced => false,
    };
    Ok(match (place.node(graph)?.and_then(|node| graph.pose(node, hull_id)).filter(suits), by) {
        (Some(pose), _) => Ok(pose),
        (None, Move::Fly) => place_floating(tester, at, Stance::Flying),
        (None, Move::Swim) => place_floating(tester, at, Stance::Swimming)
            .or_else(|failure| stand_at(tester, at).ok().or_else(|| on_ladder(tester, at)).ok_or(failure)),
        (None, Move::Drop | Move::Jump) => stand_at(tester, at).or_else(|failure| {
            let afloat =
                if moves.contains(Move::Swim) { place_floating(tester, at, Stance::Swimming).ok() } else { None };
            afloat.or_else(|| on_ladder(tester, at)).ok_or(failure)
        }),
        (None, Move::Climb) => on_ladder(tester, at).map_or_else(|| stand_at(tester, at), Ok),
        (None, _) => stand_at(tester, at),
    })
}

/// Fails if the hull overlaps a gate that refuses it, a deck or a blocker.
pub(super) fn check_obstacles(tester: &mut MoveTester<'_>, pose: Pose) -> Placed {
    if !tester.filter().may_meet_obstacle(pose.at) {
        return Ok(pose);
    }
    let obstacles = tester.filter().obstacles_and_decks();
    tester.prober().overlapped(&obstacles, pose).map_or(Ok(pose), |owner| Err(stopped_by(owner, pose.at)))
}

/// Fails if the fall from `at` to `pose` passes through an obstacle, such as a shut hatch.
fn check_fall(tester: &mut MoveTester<'_>, at: Vec3, pose: Pose) -> Placed {
    if at.z <= pose.at.z || !tester.filter().may_meet_obstacle(at) {
        return Ok(pose);
    }
    let obstacles = tester.filter().obstacles_and_decks();
    tester.prober().fell_through(&obstacles, at, pose).map_or(Ok(pose), |owner| Err(stopped_by(owner, at)))
}

fn stopped_by(owner: u32, at: Vec3) -> ProbeFailure {
    match owner {
        View::BLOCKER => ProbeFailure::new(Cause::Blocker, at.as_dvec3()),
        _ => ProbeFailure::by(owner, if owner & DECK != 0 { Cause::NoRoom } else { Cause::Gate }, at.as_dvec3()),
    }
}

/// The stance of a traveller that has no move on the ground. If it both flies and swims, it is placed as a flyer.
fn only_stance(filter: &QueryFilter<'_>) -> Option<Stance> {
    let only = |by| [filter.moves, filter.hull.moves].iter().any(|moves| moves.contains(by) && !moves.stands());
    only(Move::Fly).then_some(Stance::Flying).or(only(Move::Swim).then_some(Stance::Swimming))
}
