//! Makes the links of a lift: onto the deck, the ride, and off it.
//!
//! The lift comes when it is needed, so these links do not depend on which of its two platforms is open.

use glam::{DVec2, DVec3};

use super::Fault;
use super::maker::Maker;
use crate::base::collision::{SolidSet, Tag};
use crate::base::geometry::{Bounds, Move, heading};
use crate::runtime::graph::{NodeKind, Part};
use crate::runtime::level::GateId;
use crate::runtime::probe::{Pose, Prober};

/// The number of directions in which a jump from the raised deck is tried, and the most such jumps that are kept.
const DIRECTIONS: u32 = 16;
const MAX_JUMPS: usize = 4;

/// A place beside one stop, with the moves between it and the deck.
struct Landing {
    pose: Pose,
    on: Option<Vec<Part>>,
    off: Option<Vec<Part>>,
}

pub(super) fn make(maker: &mut Maker<'_>, rise: f64, one_way: bool, decks: [Option<GateId>; 2]) -> Result<(), Fault> {
    let (bounds, mut fault) = (maker.connector.bounds(), None);
    // The middle of the deck comes first. A pillar or a low ceiling may leave room only to one side.
    let inner = maker.ring(bounds, 0.0).map(|at| at.midpoint(bounds.centre().truncate().into()));
    for at in std::iter::once(bounds.centre().truncate().into()).chain(inner) {
        let linked = stops(maker, bounds, at, rise, decks).and_then(|stops| link(maker, bounds, stops, one_way, decks));
        match linked {
            Ok(()) => return Ok(()),
            Err(own) => _ = fault.get_or_insert(own),
        }
    }
    fault.map_or(Ok(()), Err)
}

/// Where the hull stands on the deck at the bottom and at the top, if it has room there and between.
fn stops(
    maker: &mut Maker<'_>,
    bounds: Bounds,
    at: DVec2,
    rise: f64,
    decks: [Option<GateId>; 2],
) -> Result<[Pose; 2], Fault> {
    let mut deck = SolidSet::default();
    maker.connector.volume.iter().for_each(|part| deck.add_polytope(Tag { owner: 0, opaque: false }, part.clone()));
    let heights = [bounds.min.z - maker.hull.step, bounds.max.z + maker.hull.width];
    // The lowest floor is taken, because a cage's roof is one too.
    let floors = Prober { level: &deck, decks: None, water: None, ..maker.prober() }.floors_at(at.as_vec2(), heights);
    let bottom = floors.first().ok_or(Fault::NoFloor { at: at.extend(bounds.max.z.into()) })?.at.as_dvec3();
    let mut stand = |feet: DVec3, own: Option<GateId>| {
        let stood = maker.prober().with_platforms(&|deck| Some(GateId(deck)) == own, |prober| prober.stand_near(feet));
        stood.map_err(|failure| Fault::NoRoom { at: feet, solid: failure.owner })
    };
    let stops = [stand(bottom, decks[0])?, stand(bottom + DVec3::Z * rise, decks[1])?];
    let [from, to] = stops.map(|stop| stop.at.as_dvec3());
    match maker.prober().contact(from, to) {
        Some(contact) => Err(Fault::Crushed { at: from.lerp(to, contact.fraction), solid: contact.owner }),
        None => Ok(stops),
    }
}

fn link(
    maker: &mut Maker<'_>,
    bounds: Bounds,
    stops: [Pose; 2],
    one_way: bool,
    decks: [Option<GateId>; 2],
) -> Result<(), Fault> {
    let mut landings = [0, 1].map(|stop| landings(maker, bounds, stops[stop], decks));
    if maker.hull.moves.contains(Move::Jump) {
        add_jumps(maker, stops, decks, &mut landings);
    }
    let can_board = landings.each_ref().map(|stop| stop.iter().any(|each| each.on.is_some()));
    let can_leave = landings.each_ref().map(|stop| stop.iter().any(|each| each.off.is_some()));
    let rides = [(0, 1), (1, 0)].into_iter().take(if one_way { 1 } else { 2 });
    let rides = Vec::from_iter(rides.filter(|&(from, to)| can_board[from] && can_leave[to]));
    if rides.is_empty() {
        return Err(Fault::NoFloor { at: stops[usize::from(can_board[0])].at.into() });
    }
    for (from, to) in rides {
        let ride = maker.proved(Move::Ride, stops[from], stops[to], None, &|_| false);
        let ride =
            Part { entity: Some(maker.connector.entity), ..ride.ok_or(Fault::Loop { at: stops[from].at.into() })? };
        for (start, end) in landings[from].iter().flat_map(|start| landings[to].iter().map(move |end| (start, end))) {
            if let (Some(on), Some(off)) = (&start.on, &end.off) {
                let role = |stop: usize| ["bottom", "top"][stop];
                let ends = [(from, start), (to, end)].map(|(stop, landing)| maker.node_for(role(stop), landing.pose));
                maker.add_link(ends[0], ends[1], Move::Ride, [&on[..], std::slice::from_ref(&ride), &off[..]].concat());
            }
        }
    }
    Ok(())
}

/// A place at each side of the deck from which it can be boarded or left. A walk is preferred to a drop or a jump.
fn landings(maker: &mut Maker<'_>, bounds: Bounds, stop: Pose, decks: [Option<GateId>; 2]) -> Vec<Landing> {
    let mut found = Vec::new();
    for moves in [&[Move::Walk][..], &[Move::Walk, Move::Drop, Move::Jump]] {
        for side in [0, 2, 4, 6] {
            // There may be a gap or a ramp between the deck and the floor.
            let points = [0.0, maker.width()].map(|further| maker.along_side(bounds, side, further));
            let corner = maker.ring(bounds, 0.0)[side + 1];
            let mut points = points.concat().into_iter().chain([corner].into_iter().filter(|_| found.is_empty()));
            let landing = points.find_map(|at| landing_at(maker, at, stop, moves, decks));
            found.extend(landing);
        }
        if !found.is_empty() {
            break;
        }
    }
    found
}

fn landing_at(
    maker: &mut Maker<'_>,
    at: DVec2,
    stop: Pose,
    moves: &[Move],
    decks: [Option<GateId>; 2],
) -> Option<Landing> {
    let (hull, bounds) = (maker.hull, maker.connector.bounds());
    let reach = hull.width + if moves.contains(&Move::Jump) { hull.jump_up.max(hull.step) } else { hull.step };
    maker.floors(at, [stop.at.z - reach, stop.at.z + reach].map(f64::from)).into_iter().find_map(|floor| {
        let own = maker.pose_at(NodeKind::Ground, floor.at, 0.0)?;
        // A wider hull's node may be near enough to serve.
        let shared = maker.nodes_near(own.at, 2.0 * hull.width).into_iter().map(|(_, pose)| pose);
        let shared =
            shared.filter(|other| other.at.distance(stop.at) > own.at.distance(stop.at) && other.at.z == own.at.z);
        shared.take(1).chain([own]).find_map(|pose| {
            // Through a door that is off to one side, the hull goes straight in, and then to the middle of the deck.
            let inside =
                Pose::standing(maker.straight_in(bounds, pose.at.truncate().into()).as_vec2().extend(stop.at.z));
            let mut path = |ends: &[Pose]| -> Option<Vec<Part>> {
                ends.windows(2)
                    .map(|leg| moves.iter().find_map(|&by| probe(maker, by, leg[0], leg[1], decks)))
                    .collect()
            };
            let on = path(&[pose, stop]).or_else(|| path(&[pose, inside, stop]));
            let off = path(&[stop, pose]).or_else(|| path(&[stop, inside, pose]));
            (on.is_some() || off.is_some()).then_some(Landing { pose, on, off })
        })
    })
}

/// Adds the floors that a jump from the edge of the raised deck leads to, and no landing does.
fn add_jumps(
    maker: &mut Maker<'_>,
    [bottom, top]: [Pose; 2],
    decks: [Option<GateId>; 2],
    landings: &mut [Vec<Landing>; 2],
) {
    let (hull, bounds, known) = (maker.hull, maker.connector.bounds(), landings[1].len());
    let heights = [(top.at.z - hull.drop).max(bottom.at.z + hull.step), top.at.z + hull.jump_up].map(f64::from);
    for towards in (0..DIRECTIONS).map(|turn| heading(360.0 * f64::from(turn) / f64::from(DIRECTIONS))) {
        let to_edge = (bounds.size().truncate().as_dvec2() / 2.0 / towards.abs()).min_element();
        let take_off = [1.0, 0.75, 0.5].into_iter().find_map(|share| {
            let edge = Pose::standing((top.at.as_dvec3() + towards.extend(0.0) * to_edge * share).as_vec3());
            probe(maker, Move::Walk, top, edge, decks)
        });
        let Some(walk) = take_off else { continue };
        let steps = (f64::from(hull.jump_across) / maker.width()).clamp(1.0, 32.0) as u32;
        for step in 1..=steps {
            let at = walk.to.at.truncate().as_dvec2()
                + towards * f64::from(hull.jump_across) * f64::from(step) / f64::from(steps);
            for floor in maker.floors(at, heights) {
                if landings[1].len() < known + MAX_JUMPS
                    && maker.pose_at(NodeKind::Ground, floor.at, 0.0) == Some(floor)
                    && !landings.iter().flatten().any(|other| maker.is_same_floor(other.pose, floor))
                    && let Some(jump) = probe(maker, Move::Jump, walk.to, floor, decks)
                {
                    landings[1].push(Landing { pose: floor, on: None, off: Some(vec![walk.clone(), jump]) });
                }
            }
        }
    }
}

/// Probes a move on or off the lift, and leaves the lift's own platforms out of its gates.
fn probe(maker: &mut Maker<'_>, by: Move, from: Pose, to: Pose, decks: [Option<GateId>; 2]) -> Option<Part> {
    let mut part = maker.probe(by, from, to, None)?;
    for gates in [&mut part.gates, &mut part.away] {
        gates.retain(|gate| !decks.contains(&Some(*gate)));
    }
    Some(part)
}
