//! Makes the links of a teleporter or a jump pad: from each place beside it, to wherever it then takes the hull.

use glam::DVec2;

use super::approach::Way;
use super::flight::{self, Flight, Steering};
use super::maker::{Maker, pieces};
use super::{Action, Fault};
use crate::base::geometry::{Bounds, heading};
use crate::runtime::graph::Part;
use crate::runtime::probe::Pose;

/// A side that is longer than this many hull widths gets a node, even if its corners have them.
const LONG_SIDE: f32 = 8.0;

/// The number of directions in which a player tries to steer.
const DIRECTIONS: u32 = 16;

/// The most floors that one approach is linked to by steering.
const MAX_STEERED: usize = 3;

/// Returns the most telling fault if it made no link.
pub(super) fn make(maker: &mut Maker<'_>) -> Result<(), Fault> {
    let mut outcome = Err(Fault::NoApproach);
    for (bounds, parts) in pieces(maker.connector, maker.hull.width) {
        let parts = Vec::from_iter(parts.into_iter().map(|part| maker.connector.volume[part].bounds()));
        for way in Way::ALL {
            let tried = surround(maker, bounds, &parts, way);
            outcome = better(outcome, tried);
            if tried.is_ok() {
                break;
            }
        }
    }
    outcome
}

fn better(known: Result<(), Fault>, new: Result<(), Fault>) -> Result<(), Fault> {
    if new.is_ok() || matches!(known, Err(Fault::NoApproach)) { new } else { known }
}

/// One piece of a volume, and one way to get to it.
struct Piece<'a> {
    bounds: Bounds,
    parts: &'a [Bounds],
    way: Way,
    /// Where the links that were made so far end.
    landings: Vec<Pose>,
}

/// Tries the corners first, since their nodes also lead round the volume.
fn surround(maker: &mut Maker<'_>, bounds: Bounds, parts: &[Bounds], way: Way) -> Result<(), Fault> {
    let (piece, mut outcome) = (&mut Piece { bounds, parts, way, landings: Vec::new() }, Err(Fault::NoApproach));
    // A start that is high up the volume may be on top of the wall round it.
    let low = if way == Way::Walk { bounds.min.z + maker.hull.height / 2.0 } else { f32::INFINITY };
    let (ring, mut is_served) = (maker.ring(bounds, 0.0), [false; 8]);
    for corner in [1, 3, 5, 7] {
        if let Some(entry) = entry_at(maker, piece, ring[corner], f32::INFINITY) {
            let (is_low, linked) = (entry.start.at.z <= low, link_from(maker, piece, entry, true));
            (is_served[corner], outcome) = (is_low && linked.is_ok(), better(outcome, linked));
        }
    }
    let throw = match maker.connector.action {
        Action::Push { velocity, .. } => Some(velocity.truncate().normalize_or_zero()),
        _ => None,
    };
    for side in [0, 2, 4, 6] {
        let is_long = bounds.size()[1 - side / 2 % 2] > LONG_SIDE * maker.hull.width;
        let is_behind = throw
            .is_some_and(|throw| (bounds.centre().truncate().as_dvec2() - ring[side]).normalize().dot(throw) > 0.7);
        let has_corner = is_served[side + 1] || is_served[(side + 7) % 8];
        let entry = match has_corner {
            // A mapper aims a pad from its middle, so a flight from a side may land where none from a corner does.
            true if is_long || throw.is_some() => entry_at(maker, piece, ring[side], f32::INFINITY),
            true => None,
            false => search_side(maker, piece, side, low)
                .or_else(|| search_side(maker, piece, side, f32::INFINITY).filter(|_| outcome.is_err())),
        };
        if let Some(entry) = entry {
            outcome = better(outcome, link_from(maker, piece, entry, !has_corner || is_long || is_behind));
        }
    }
    outcome
}

/// A place beside a volume, with the moves from there to the first touch.
struct Entry {
    start: Pose,
    moves: Vec<Part>,
}

/// The entry that is nearest to the middle of a side. A jump may start further out.
fn search_side(maker: &mut Maker<'_>, piece: &Piece<'_>, side: usize, highest: f32) -> Option<Entry> {
    let mut points = maker.along_side(piece.bounds, side, 0.0);
    let widths = if piece.way == Way::Jump { (maker.hull.jump_across / maker.hull.width).min(16.0) as u32 } else { 1 };
    points.extend((1..=widths).map(|count| maker.ring(piece.bounds, f64::from(count) * maker.width())[side]));
    points.into_iter().find_map(|at| entry_at(maker, piece, at, highest))
}

fn entry_at(
    maker: &mut Maker<'_>,
    &Piece { bounds, parts, way, .. }: &Piece<'_>,
    at: DVec2,
    highest: f32,
) -> Option<Entry> {
    let distance = |part: &&Bounds| part.centre().truncate().distance(at.as_vec2());
    let part = *parts.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    maker.starts_over(at, bounds, way).into_iter().filter(|start| start.at.z <= highest).find_map(|start| {
        // A wider hull's node may be near enough to serve.
        let shared = maker.nodes_near(start.at, 2.0 * maker.hull.width).into_iter().map(|(_, pose)| pose);
        let shared = shared.filter(|pose| pose.stance == start.stance && sides(*pose, bounds) == sides(start, bounds));
        shared.chain([start]).find_map(|start| Some(Entry { start, moves: maker.approach(start, part, way)? }))
    })
}

/// Unless `is_wanted`, it makes a link only to a floor that no other entry leads to.
fn link_from(
    maker: &mut Maker<'_>,
    piece: &mut Piece<'_>,
    Entry { start, moves }: Entry,
    is_wanted: bool,
) -> Result<(), Fault> {
    let flights = flights(maker, start, moves[moves.len() - 1].to);
    // Even a broken pad keeps the nodes at its corners, which lead round it.
    if flights.is_err() && piece.way == Way::Walk && sides(start, piece.bounds).count_ones() == 2 {
        maker.node_for("entry", start);
    }
    for (landing, carried) in flights? {
        if is_wanted || !piece.landings.iter().any(|&known| maker.is_same_floor(known, landing)) {
            let (entry, by, mut parts) =
                (maker.node_for("entry", start), carried[0].by, [moves.clone(), carried].concat());
            if let Some(exit) = maker.finish_at(landing, &mut parts) {
                maker.add_link(entry, exit, by, parts);
            }
            piece.landings.push(landing);
        }
    }
    Ok(())
}

/// One bit for each upright side of the box that the pose is beyond.
fn sides(pose: Pose, bounds: Bounds) -> u32 {
    let [before, after] = [pose.at.cmplt(bounds.min), pose.at.cmpgt(bounds.max)].map(|axes| axes.bitmask() & 0b11);
    before << 2 | after
}

/// The landings from one touch, each with the moves that lead there. A player steers if the plain flight is of no use.
fn flights(maker: &mut Maker<'_>, start: Pose, touch: Pose) -> Result<Vec<(Pose, Vec<Part>)>, Fault> {
    let (feet, mut kept) = (maker.feet(touch), Vec::new());
    let plain = flight::fly(maker, feet, None);
    let landed = plain.landing.and_then(|landing| match plain.hit {
        Some((solid, at)) if maker.is_same_floor(start, landing) => Err(Fault::Obstructed { at, solid }),
        _ if !maker.can_hold_a_node(landing) => Err(Fault::NoLanding { at: landing.at.into(), solid: None }),
        _ => Ok(landing),
    });
    let is_enough = landed.is_ok_and(|landing| !maker.is_same_floor(start, landing))
        && plain.hit.is_none()
        && !is_harmful(maker, &plain);
    let is_airborne = plain.stages.iter().any(|stage| stage.points.len() > 1);
    kept.extend(landed.ok().map(|landing| (landing, plain)));
    let (Action::Teleport { air, .. } | Action::Push { air, .. }) = maker.connector.action else {
        return Ok(Vec::new());
    };
    if !is_enough && is_airborne && air.control > 0.0 && maker.hull.player {
        let safe = kept.iter().filter(|(_, flight)| !is_harmful(maker, flight)).map(|&(landing, _)| landing);
        let known = Vec::from_iter(safe.chain([start]));
        kept.extend(steered(maker, touch, &known));
    }
    let with_parts =
        kept.into_iter().filter_map(|(landing, flight)| Some((landing, maker.parts_of(&flight, touch, landing)?)));
    let found = Vec::from_iter(with_parts);
    if found.is_empty() { Err(landed.err().unwrap_or(Fault::Loop { at: feet })) } else { Ok(found) }
}

/// The flights to floors other than the `known` ones. A floor that only one way of steering reaches takes luck, so it
/// is left out.
fn steered(maker: &mut Maker<'_>, touch: Pose, known: &[Pose]) -> Vec<(Pose, Flight)> {
    let mut floors: Vec<(Pose, Flight, usize)> = Vec::new();
    for (share, waits) in [(0.25, false), (0.5, true), (0.5, false), (1.0, true), (1.0, false)] {
        for turn in 0..DIRECTIONS {
            let towards = heading(360.0 * f64::from(turn) / f64::from(DIRECTIONS)) * share;
            let flight = flight::fly(maker, maker.feet(touch), Some(Steering { towards, waits }));
            let Ok(landing) = flight.landing else { continue };
            if is_harmful(maker, &flight) || known.iter().any(|&pose| maker.is_same_floor(pose, landing)) {
                continue;
            }
            match floors.iter().position(|(other, ..)| maker.is_same_floor(*other, landing)) {
                Some(floor) => floors[floor].2 += 1,
                None if maker.can_hold_a_node(landing) => floors.push((landing, flight, 1)),
                None => {}
            }
        }
    }
    floors.retain(|&(.., count)| count > 1);
    // A pad is there to gain height.
    floors.sort_by_key(|(landing, _, count)| std::cmp::Reverse((landing.at.z > touch.at.z + maker.hull.step, *count)));
    floors.into_iter().take(MAX_STEERED).map(|(landing, flight, _)| (landing, flight)).collect()
}

fn is_harmful(maker: &Maker<'_>, flight: &Flight) -> bool {
    let has_areas = !maker.level.areas.list.is_empty();
    has_areas && flight.stages.iter().any(|stage| maker.level.first_ban(maker.hull_id, &stage.points).is_some())
}
