//! Finds what a travelling follower must stop for: a door, its turn, a lift, an occupied landing, or a queue.

mod doors;
mod lift;
mod passage;
pub mod turn;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::line::{Freedom, segments};
use super::neighbours::{Neighbour, hit_by_flight};
use super::path::{Path, SIGHT};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::world::{Queue, RideStage, Segment, Turn, nearest_on};
use doors::door_ahead;
use lift::{Lift, Order};
use passage::Scanner;
use turn::{Claim, is_granted, room_in_file};

/// How far from a passage a follower waits for its turn, in hull widths.
const WAITING_DISTANCE: f32 = 2.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    /// How far the follower may still go.
    pub distance: f32,
    /// The gate that the game must open.
    pub gate: Option<GateId>,
    pub queue: Queue,
}

impl Hold {
    /// A stop at a distance along the path.
    fn ahead(ground: &Ground<'_>, path: &Path, distance: f32, gate: Option<GateId>) -> Hold {
        Hold::before(ground, path, path.progress + f64::from(distance), distance, gate)
    }

    /// A stop at a distance, for the sake of the place at a station.
    fn before(ground: &Ground<'_>, path: &Path, station: f64, distance: f32, gate: Option<GateId>) -> Hold {
        let (place, direction) =
            (ground.feet(path.line.at(station).pose), path.line.direction_at(station - ground.widths(0.01)));
        let queue = Queue { place, direction: Some(direction), distance: (station - path.progress) as f32 };
        Hold { distance, gate, queue }
    }
}

/// A follower's dealings with the next passage on its path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Traffic {
    pub scanner: Scanner,
    pub claim: Claim,
}

impl Traffic {
    /// Starts on a new path. The follower keeps its place in the queue.
    pub fn restart(&mut self) {
        self.scanner = Scanner::default();
        self.claim = if self.claim == Claim::Granted { Claim::Renewing } else { self.claim };
    }

    pub fn has_turn(&self) -> bool {
        self.claim == Claim::Granted
    }

    pub fn lift(&self) -> Option<&Lift> {
        self.scanner.next.as_ref()?.lifts.first()
    }

    pub fn lift_mut(&mut self) -> Option<&mut Lift> {
        self.scanner.next.as_mut()?.lifts.first_mut()
    }

    pub fn ride_stage(&self) -> Option<RideStage> {
        self.lift()?.stage()
    }

    /// Forgets what the follower has passed, and scans further. Returns the furthest station that it may aim at.
    pub fn look_ahead(&mut self, ground: &mut Ground<'_>, path: &mut Path) -> f64 {
        if let Some(passage) = &mut self.scanner.next {
            let has_left = |lift: &Lift| {
                lift.stage() == Some(RideStage::Leaving) && path.progress + ground.widths(0.01) >= lift.leave
            };
            passage.lifts.retain(|lift| !has_left(lift));
            if path.progress > passage.exit + ground.widths(0.5) {
                let goes_on = self.scanner.scanned < passage.exit + ground.widths(1.0);
                (self.scanner.next, self.claim) = (None, if goes_on { Claim::Renewing } else { Claim::None });
            }
        }
        // A new route is scanned a part at a time, because it may soon be replaced.
        let station =
            (self.scanner.scanned.max(path.progress) + ground.widths(6.0)).min(path.progress + ground.widths(SIGHT));
        self.scanner.scan(ground, &mut path.line, station);
        match (&self.scanner.next, self.lift().filter(|lift| lift.seat.is_none())) {
            (Some(passage), _) if !self.has_turn() => passage.entry,
            (_, Some(lift)) => lift.board,
            _ => self.scanner.scanned,
        }
    }

    /// The distance to the entry of the next passage, and to its exit.
    pub fn distances(&self, path: &Path) -> Option<[f32; 2]> {
        self.scanner.next.as_ref().map(|passage| [passage.entry, passage.exit].map(|end| (end - path.progress) as f32))
    }

    /// The claim as others see it.
    pub fn turn(&self, ground: &Ground<'_>, path: &Path) -> Option<Turn> {
        let passage = self.scanner.next.as_ref().filter(|_| self.claim != Claim::None)?;
        let start = passage.entry.max(path.progress - ground.widths(0.5)).min(passage.exit);
        Some(Turn {
            passage: path.line.segments(ground, [start, passage.exit + ground.widths(0.5)]),
            entry: ground.feet(path.line.at(passage.entry).pose),
            // A route that starts in a passage has no entry to queue for.
            to_entry: if passage.entry > 0.0 { (passage.entry - path.progress) as f32 } else { f32::MIN },
            waited: if let Claim::Waiting(seconds) = self.claim { Some(seconds) } else { None },
            priority: ground.agent.priority,
            seat: self.lift().and_then(|lift| lift.seat),
        })
    }

    /// Asks for the turn, if the passage is within `range` of the place to wait. Returns the hold if it is refused.
    pub fn ask(
        &mut self,
        ground: &Ground<'_>,
        path: &Path,
        range: f32,
        cannot_wait: bool,
        seconds: f32,
    ) -> Option<Hold> {
        let to_wait = self.distances(path).map_or(f32::INFINITY, |[entry, _]| entry - WAITING_DISTANCE * ground.width);
        let is_renewal = self.claim == Claim::Renewing && to_wait < ground.width;
        let waited = match self.claim {
            Claim::Granted => return None,
            Claim::Waiting(waited) if to_wait < 6.0 * ground.width => waited + seconds,
            _ if to_wait < range || is_renewal => 0.0,
            _ => {
                self.claim = Claim::None;
                return None;
            }
        };
        self.claim = Claim::Waiting(waited);
        if cannot_wait || is_granted(ground, &self.turn(ground, path)?, is_renewal) {
            self.claim = Claim::Granted;
            return None;
        }
        // Once it has stopped, it stays where others have moved it to.
        let distance = if waited < 0.6 { to_wait.max(0.0) } else { 0.0 };
        Some(Hold::before(ground, path, self.scanner.next.as_ref()?.entry, distance, None))
    }

    /// The hold behind the neighbours who wait for a place further along this path, and are nearer to it. Each is
    /// further from the place than those before it, so that a queue cannot wait for itself.
    pub fn join_queue(
        &self,
        ground: &Ground<'_>,
        path: &Path,
        pose: Pose,
        neighbours: &[Neighbour<'_>],
        is_held: bool,
    ) -> Option<Hold> {
        if self.ride_stage().is_some() {
            return None;
        }
        let to_exit = self.distances(path).filter(|_| self.has_turn()).map(|[_, exit]| exit);
        let mut waiting = neighbours.iter().take_while(|other| other.gap < 1.5 * ground.width).filter_map(|other| {
            Some((other, other.intent?.queue.filter(|queue| queue.direction.is_some())?, other.has_turn()))
        });
        let (queue, distance) =
            waiting.clone().take(3).find_map(|(_, queue, _)| Some((queue, distance_to(ground, path, pose, queue)?)))?;
        // One that has the turn does not wait behind those who wait for it.
        let needs_turn = to_exit.is_some_and(|exit| is_held || distance < exit + ground.width);
        let (before, ..) = waiting.find(|(_, other, has_turn)| {
            other.distance < distance
                && other.place.distance(queue.place) < 2.0 * ground.width
                && (*has_turn || !needs_turn)
        })?;
        let room = (before.gap - 1.5 * ground.pace().spacing).max(0.0);
        Some(Hold { distance: room, gate: None, queue: Queue { distance, ..queue } })
    }

    /// How far it may go without drawing level with another that has the turn.
    pub fn room_in_file(&self, ground: &Ground<'_>, path: &Path) -> f32 {
        let passage =
            self.scanner.next.as_ref().filter(|passage| self.has_turn() && passage.entry > path.progress.max(0.0));
        passage.map_or(f32::INFINITY, |passage| {
            room_in_file(ground, ground.feet(path.line.at(passage.entry).pose), (passage.entry - path.progress) as f32)
        })
    }

    /// Takes the next step of boarding a lift. Fails if the follower needs a new route.
    pub fn board(
        &mut self,
        ground: &mut Ground<'_>,
        path: &mut Path,
        pose: Pose,
        is_stuck: bool,
    ) -> Result<Option<Hold>, ()> {
        let has_turn = self.has_turn();
        match self.lift_mut().filter(|_| has_turn).map_or(Order::Go, |lift| lift.board(ground, path, pose, is_stuck)) {
            Order::Go => Ok(None),
            Order::Wait(distance, gate) => Ok(Some(Hold::ahead(ground, path, distance, gate))),
            Order::Reroute => Err(()),
        }
    }

    pub fn door(&self, ground: &mut Ground<'_>, path: &Path, pose: Pose, range: f32) -> Option<Hold> {
        let (gate, distance) = door_ahead(ground, path, pose, range, self.lift().map_or([None; 2], |lift| lift.decks))?;
        Some(Hold::ahead(ground, path, distance, Some(gate)))
    }
}

/// The way of the feet on the flight that starts with the `skipped` piece.
pub(super) fn flight_way(ground: &Ground<'_>, path: &Path, start: Pose, skipped: usize) -> Vec<Segment> {
    segments(ground, start, path.flight(skipped))
}

/// The distance to the first take-off within `range`, and the bodies that are in the way of that flight.
pub(super) fn flight_ahead<'a>(
    ground: &Ground<'a>,
    path: &Path,
    mut from: Pose,
    range: f32,
) -> Option<(f32, Vec<Neighbour<'a>>)> {
    let mut distance = 0.0;
    for (index, point) in path.pieces().enumerate() {
        if point.freedom == Freedom::Flight {
            let bodies = hit_by_flight(ground, ground.feet(from), &flight_way(ground, path, from, index));
            return (!bodies.is_empty()).then_some((distance, bodies));
        }
        (distance, from) = (distance + point.distance(from.at), point.pose);
        if distance > range {
            break;
        }
    }
    None
}

/// The distance along a path to the place of a queue, if the path passes that place in the same direction.
fn distance_to(ground: &Ground<'_>, path: &Path, pose: Pose, queue: Queue) -> Option<f32> {
    let (direction, heights) = (queue.direction?, [queue.place.z - ground.height, queue.place.z + ground.height]);
    let way = path.way(ground, pose, queue.distance + 8.0 * ground.width);
    let (index, near) = nearest_on(&way, queue.place.truncate(), heights)?;
    let before: f32 = way[..index].iter().map(|[from, to]| from.distance(*to)).sum();
    let (distance, own) = (before + way[index][0].distance(near), Vec3::truncate(way[index][1] - way[index][0]));
    let is_same = near.truncate().distance(queue.place.truncate()) < 1.5 * ground.width
        && own.dot(direction) > -0.5 * own.length();
    (is_same && distance > 0.0).then_some(distance)
}
