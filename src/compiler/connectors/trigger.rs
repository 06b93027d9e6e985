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

/// Tries the corners first, since their nodes also lead round the volume.
fn surround(maker: &mut Maker<'_>, bounds: Bounds, parts: &[Bounds], way: Way) -> Result<(), Fault> {
    let (ring, mut outcomes) = (maker.ring(bounds, 0.0), [Err(Fault::NoApproach); 8]);
    for slot in [1, 3, 5, 7, 0, 2, 4, 6] {
        let side = if slot % 4 == 0 { bounds.size().y } else { bounds.size().x };
        let has_corners = outcomes[(slot + 1) % 8].is_ok() || outcomes[(slot + 7) % 8].is_ok();
        if slot % 2 == 1 || !has_corners || side > LONG_SIDE * maker.hull.width {
            outcomes[slot] = link_from(maker, ring[slot], bounds, parts, way);
        }
    }
    outcomes.into_iter().fold(Err(Fault::NoApproach), better)
}

fn link_from(maker: &mut Maker<'_>, at: DVec2, bounds: Bounds, parts: &[Bounds], way: Way) -> Result<(), Fault> {
    let distance = |part: &&Bounds| part.centre().truncate().distance(at.as_vec2());
    let part = *parts.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).ok_or(Fault::NoApproach)?;
    for start in maker.starts_over(at, bounds, way) {
        // A wider hull's node may be near enough to serve.
        let shared = maker.nodes_near(start.at, 2.0 * maker.hull.width).into_iter().map(|(_, pose)| pose);
        let mut starts = shared
            .filter(|pose| pose.stance == start.stance && sides(*pose, bounds) == sides(start, bounds))
            .chain([start]);
        let Some((start, approach)) = starts.find_map(|start| Some((start, maker.approach(start, part, way)?))) else {
            continue;
        };
        let flights = flights(maker, start, approach[approach.len() - 1].to);
        // Even a broken pad keeps the nodes at its corners, which lead round it.
        let entry = (flights.is_ok() || way == Way::Walk && sides(start, bounds).count_ones() == 2)
            .then(|| maker.node_for("entry", start));
        for (landing, carried) in flights? {
            let (by, mut parts) = (carried[0].by, [approach.clone(), carried].concat());
            if let Some((entry, exit)) = entry.zip(maker.finish_at(landing, &mut parts)) {
                maker.add_link(entry, exit, by, parts);
            }
        }
        return Ok(());
    }
    Err(Fault::NoApproach)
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
    let is_enough = landed.is_ok() && plain.hit.is_none() && !is_harmful(maker, &plain);
    kept.extend(landed.ok().map(|landing| (landing, plain)));
    let (Action::Teleport { air, .. } | Action::Push { air, .. }) = maker.connector.action else {
        return Ok(Vec::new());
    };
    if !is_enough && air.control > 0.0 && maker.hull.player && !matches!(landed, Err(Fault::NoRoom { .. })) {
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
