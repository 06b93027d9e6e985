//! Rides a lift: calls it, takes a seat on its deck, asks for the far stop, and is carried there.
//!
//! A lift is any ride that starts or ends on the deck of a platform.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::turn::others_near;
use crate::base::collision::{Region, Solids};
use crate::base::geometry::{Bounds, Move, distance_to_segment};
use crate::runtime::follow::ground::Ground;
use crate::runtime::follow::line::{Freedom, Line, Point, straight_pieces};
use crate::runtime::follow::path::Path;
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::world::{Class, RideStage, Seat};

/// The seconds for which a rider waits for more to board, and for those who are already on their way.
const DWELL: f32 = 0.5;
const MAX_DWELL: f32 = 10.0;

/// The most seats along one side of a deck.
const MAX_ROWS: f32 = 8.0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Lift {
    /// The platforms at the two stops, in the order of the ride.
    pub decks: [Option<GateId>; 2],
    /// The near deck.
    bounds: Bounds,
    ride: [Pose; 2],
    leg: usize,
    /// The stations at which the hull is just clear of the near deck and of the far one.
    pub board: f64,
    pub leave: f64,
    /// Whether the line leads on and off by walks, so that a rider may stand anywhere on the deck.
    has_seats: bool,
    pub seat: Option<Seat>,
    seated_for: f32,
}

/// What a follower must do about its lift.
pub(crate) enum Order {
    Go,
    /// It must stop within this distance, and may call a platform from there.
    Wait(f32, Option<GateId>),
    /// The deck has gone without it.
    Reroute,
}

/// The platform whose deck the hull stands on, and the bounds of that floor.
fn deck_under(ground: &Ground<'_>, feet: Vec3) -> Option<(GateId, Bounds)> {
    let (filter, mut found) = (ground.tester.filter(), None::<(f32, GateId)>);
    let decks = &filter.graph.level.decks;
    decks.visit(&Region::in_plan(feet, feet, ground.width / 4.0), &mut |solid| {
        let own = ((solid.shape.bounds().max.z - feet.z).abs(), GateId(solid.owner));
        found = if own.0 < filter.hull.step / 2.0 && found.is_none_or(|best| own < best) { Some(own) } else { found };
    });
    found.and_then(|(_, gate)| Some((gate, filter.graph.level.gate_bounds(gate)?)))
}

impl Lift {
    /// The lift whose ride ends at a station, if that ride has a deck.
    pub fn find(ground: &mut Ground<'_>, line: &mut Line, end: f64) -> Option<Lift> {
        let leg = line.at(end).leg;
        let ride = line.legs.get(leg)?.poses;
        let [near, far] = ride.map(|pose| deck_under(ground, pose.at));
        let decks = [near, far].map(|deck| Some(deck?.0));
        if decks[0] == decks[1] {
            return None;
        }
        let mut has_seats = near.is_some() && far.is_some();
        let mut edge = |deck: Option<(GateId, Bounds)>, mut station: f64, direction: f32| {
            let Some(bounds) = deck.map(|(_, bounds)| bounds.grown(ground.width / 2.0 + ground.pace().spacing)) else {
                return station;
            };
            loop {
                let next = (station + ground.widths(direction / 4.0)).max(0.0);
                line.trace_to(ground, next);
                let (next, point) = (next.min(line.length()), line.at(next));
                let is_flight = point.freedom == Freedom::Flight && point.leg != leg;
                has_seats &= !is_flight;
                let is_off = !is_flight && !bounds.contains(point.pose.at.with_z(bounds.centre().z));
                if is_off || next == station || is_flight && point.by == Move::Ride {
                    return if is_off { next } else { station };
                }
                station = next;
            }
        };
        let board = edge(near, end - f64::from(ride[0].at.distance(ride[1].at)), -1.0);
        let leave = edge(far, end, 1.0);
        let bounds = near.map_or(Bounds::of([ride[0].at]), |(_, bounds)| bounds);
        Some(Lift { decks, bounds, ride, leg, board, leave, has_seats, seat: None, seated_for: 0.0 })
    }

    pub fn stage(&self) -> Option<RideStage> {
        self.seat.map(|seat| seat.stage)
    }

    pub fn set_stage(&mut self, stage: RideStage) {
        self.seat = self.seat.map(|seat| Seat { stage, ..seat });
    }

    /// The platform at a stop, if it is shut.
    pub fn missing_deck(&self, ground: &Ground<'_>, stop: usize) -> Option<GateId> {
        self.decks[stop].filter(|deck| !ground.tester.filter().view.is_open(*deck))
    }

    /// The seats that others hold on this lift, with the distance at which each would touch this follower.
    fn other_seats(&self, ground: &Ground<'_>) -> Vec<(Seat, f32)> {
        let mut seats = Vec::new();
        others_near(ground, &[[self.bounds.min, self.bounds.max], self.ride.map(|pose| pose.at)], |other, turn| {
            let shares_a_deck = |seat: &Seat| seat.decks.iter().any(|deck| deck.is_some() && self.decks.contains(deck));
            seats.extend(turn.seat.filter(shares_a_deck).map(|seat| (seat, other.reach)));
        });
        seats
    }

    /// Takes the next step of boarding, for a follower that has the turn.
    pub fn board(&mut self, ground: &mut Ground<'_>, path: &mut Path, pose: Pose, is_stuck: bool) -> Order {
        let (others, is_missing) = (self.other_seats(ground), self.missing_deck(ground, 0).is_some());
        let is_at_seat = path.next().is_some_and(|next| next.by == Move::Ride && next.leg == self.leg);
        match self.stage() {
            None => self.choose_seat(ground, path, pose, &others),
            // It rides from where it is, if that is on the deck.
            Some(RideStage::Boarding) if !is_at_seat && (is_missing || is_stuck && self.has_seats) => {
                if self.take_seat(ground, path, pose, pose.at, &others) { Order::Go } else { Order::Reroute }
            }
            Some(_) => Order::Go,
        }
    }

    /// Waits on the deck until no one is boarding. `seconds` have passed since the last call.
    pub fn wait_to_leave(&mut self, ground: &Ground<'_>, seconds: f32) {
        self.seated_for += seconds;
        let stages = Vec::from_iter(self.other_seats(ground).iter().map(|(seat, _)| seat.stage));
        let has_left = self.missing_deck(ground, 0).is_some() || stages.iter().any(|stage| *stage > RideStage::Seated);
        if has_left || self.seated_for > if stages.contains(&RideStage::Boarding) { MAX_DWELL } else { DWELL } {
            self.set_stage(RideStage::Riding);
        }
    }

    fn choose_seat(&mut self, ground: &mut Ground<'_>, path: &mut Path, pose: Pose, others: &[(Seat, f32)]) -> Order {
        let distance = ((self.board - path.progress) as f32).max(0.0);
        let is_in_use =
            |(seat, _): &(Seat, f32)| seat.stage > RideStage::Seated || seat.is_sole || seat.decks != self.decks;
        if others.iter().any(is_in_use) || distance > 2.0 * ground.width {
            return Order::Wait(distance, None);
        }
        if let Some(deck) = self.missing_deck(ground, 0) {
            return Order::Wait(distance, Some(deck).filter(|_| !self.is_far_deck_in_use(ground)));
        }
        if self.seats(ground, pose.at).into_iter().any(|seat| self.take_seat(ground, path, pose, seat, others)) {
            return Order::Go;
        }
        if distance > ground.width / 4.0 || !others.is_empty() {
            return Order::Wait(distance, None);
        }
        // No seat can be walked to, so it follows its line, alone.
        let ride = self.ride.map(|pose| pose.at);
        self.seat = Some(Seat { decks: self.decks, ride, stage: RideStage::Boarding, is_sole: true });
        Order::Go
    }

    /// Whether a follower is on its way across the far deck. To call the lift would take the floor from under it.
    fn is_far_deck_in_use(&self, ground: &Ground<'_>) -> bool {
        let (far, mut is_used) = (self.ride[1].at, false);
        let Some(bounds) = self.decks[1].and_then(|deck| ground.world.graph().level.gate_bounds(deck)) else {
            return false;
        };
        // A hull can stand on a deck with its middle over the edge.
        let bounds = bounds.grown(ground.width / 2.0);
        ground.world.bodies.near(&Region::boxed(bounds), &ground.agent.traveller.phases, |_, body| {
            let is_on_deck = (body.feet.z - far.z).abs() < ground.width / 8.0
                && bounds.contains(body.feet.with_z(bounds.centre().z));
            is_used |= is_on_deck && body.intent().is_some_and(|intent| intent.rank.class < Class::Resting);
        });
        is_used
    }

    /// A grid of places on the deck. The furthest comes first, so that no rider has to pass another.
    fn seats(&self, ground: &Ground<'_>, from: Vec3) -> Vec<Vec3> {
        let (pitch, room) = (ground.width + ground.pace().spacing, self.bounds.size().truncate() - ground.width);
        let rows = (room / pitch + 1.0).floor().clamp(Vec2::ONE, Vec2::splat(MAX_ROWS));
        let first = self.bounds.centre().truncate() - (rows - 1.0) * pitch / 2.0;
        let cells = (0..rows.x as u8).flat_map(|x| (0..rows.y as u8).map(move |y| Vec2::new(x.into(), y.into())));
        let mut seats = Vec::from_iter(cells.map(|cell| (first + cell * pitch).extend(self.ride[0].at.z)));
        seats.sort_by(|a, b| b.distance_squared(from).total_cmp(&a.distance_squared(from)));
        seats
    }

    /// Diverts the path by way of a seat, if that is free, and the walks on and off and the ride between are clear.
    fn take_seat(
        &mut self,
        ground: &mut Ground<'_>,
        path: &mut Path,
        from: Pose,
        at: Vec3,
        others: &[(Seat, f32)],
    ) -> bool {
        let ride = [at, at + self.ride[1].at - self.ride[0].at];
        let is_apart = |(other, reach): &(Seat, f32)| {
            let distance = |at: Vec3, [a, b]: [Vec3; 2]| distance_to_segment(at.truncate(), a.truncate(), b.truncate());
            let is_clear = distance(at, other.ride).min(distance(other.ride[0], ride)) >= *reach;
            // A follower that is on its way to that seat will find another.
            if at == from.at {
                is_clear || other.stage == RideStage::Boarding
            } else {
                is_clear && distance(other.ride[0], [from.at, at]) > *reach
            }
        };
        let is_on_deck = self.bounds.contains(at.with_z(self.bounds.centre().z));
        if !(self.has_seats && is_on_deck && others.iter().all(is_apart)) {
            return false;
        }
        let ([start, end], off) = (ride.map(Pose::standing), path.line.at(self.leave));
        let mut walk = |stop: usize, from: Pose, to: Pose, leg: usize| {
            let is_present = |deck: u32| Some(GateId(deck)) == self.decks[stop];
            ground.tester.prober().with_platforms(&is_present, |prober| prober.attempt(Move::Walk, from, to)).ok()?;
            let end = Point { pose: to, by: Move::Walk, freedom: Freedom::Free, leg, is_corner: true };
            Some(straight_pieces(ground.last_trace(Move::Walk, from, to), end))
        };
        let Some((on, off)) = walk(0, from, start, path.leg()).zip(walk(1, end, off.pose, off.leg)) else {
            return false;
        };
        let prober = ground.tester.prober();
        if prober.first_hit_on(prober.level, start, end.at, 0.0).is_some() {
            return false;
        }
        let carried = Point { pose: end, by: Move::Ride, freedom: Freedom::Flight, leg: self.leg, is_corner: true };
        path.divert(on.filter(|_| from.at != at).chain([carried]).chain(off), self.leave);
        self.seat = Some(Seat { decks: self.decks, ride, stage: RideStage::Boarding, is_sole: false });
        true
    }

    /// Where the game's deck has carried the rider, if the game says where the deck is.
    pub fn carried_to(&self, ground: &Ground<'_>) -> Option<Vec3> {
        let ride = self.seat?.ride;
        (0..2).find_map(|stop| Some(ride[stop] + *ground.world.deck_offsets.get(&self.decks[stop]?)?))
    }
}
