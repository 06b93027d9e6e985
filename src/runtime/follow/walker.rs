//! Takes a follower along its path, one stride at a time. Several times a second, it has the pilot set a course.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::line::Freedom;
use super::mover::{Course, Mover, Stride};
use super::neighbours::hit_by_flight;
use super::path::Path;
use super::pilot::Pilot;
use super::pilot::decision::{Decision, Findings, INTERVAL};
use super::report::{Purpose, Report, Signal};
use super::traffic::{Traffic, flight_way};
use super::{Activity, Event, SpecialLink};
use crate::base::geometry::Move;
use crate::runtime::graph::Graph;
use crate::runtime::level::GateId;
use crate::runtime::probe::{Pose, Stance};
use crate::runtime::route::{Leg, stored_legs};
use crate::runtime::world::{BodyId, RideStage, Seat};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Walker {
    body: BodyId,
    pub mover: Mover,
    pub path: Path,
    pub purpose: Purpose,
    pub traffic: Traffic,
    pub pilot: Pilot,
    course: Course,
    pub must_decide: bool,
    /// The seconds since the last decision, and since the last regular one.
    since_decision: f32,
    phase: f32,
    /// `Moving`, `Waiting` or `AtDoor`.
    pub status: Activity,
    link: Option<SpecialLink>,
    /// The forced link, if any, that it was part of the way along when its path began.
    #[serde(with = "stored_legs")]
    pub link_under: Vec<Leg>,
}

impl Walker {
    pub fn new(pose: Pose, body: BodyId) -> Walker {
        Walker {
            body,
            mover: Mover::new(pose),
            path: Path::new(pose, Vec::new()),
            purpose: Purpose::Rest(None),
            traffic: Traffic::default(),
            pilot: Pilot::new(body.0, pose.at),
            course: Course::default(),
            must_decide: true,
            since_decision: 0.0,
            // The golden ratio spreads the decisions of a crowd evenly over the frames.
            phase: ((body.0 % 4096) as f32 * 0.618_034).fract() * INTERVAL,
            status: Activity::Moving,
            link: None,
            link_under: Vec::new(),
        }
    }

    pub fn is_resting(&self) -> bool {
        matches!(self.purpose, Purpose::Rest(_))
    }

    pub fn start(&mut self, path: Path, purpose: Purpose) {
        let stays_on_link = path.legs().first().is_none_or(|leg| leg.is_overridden && leg.from_node.is_none());
        self.link_under = Vec::from_iter(self.forced_link().filter(|_| stays_on_link).cloned());
        (self.path, self.purpose, self.must_decide, self.status) = (path, purpose, true, Activity::Moving);
        self.mover.is_held =
            matches!(self.mover.pose.stance, Stance::Hanging { .. } | Stance::Forced) || !self.link_under.is_empty();
        self.mover.is_in_flight = false;
        self.traffic.restart();
        self.pilot.restart(purpose);
        if self.is_resting() {
            self.traffic = Traffic::default();
        }
    }

    /// The forced link that it is part of the way along.
    pub fn forced_link(&self) -> Option<&Leg> {
        let link = if self.is_resting() { self.link_under.first() } else { self.path.forced_link() };
        link.filter(|_| self.mover.is_held)
    }

    pub fn rest(&mut self, goal: Option<Vec3>) {
        self.start(Path::new(self.mover.pose, Vec::new()), Purpose::Rest(goal));
    }

    /// Whether a state that was read from a save is that of this body, and refers only to what the graph has.
    pub fn is_valid(&self, graph: &Graph, body: BodyId) -> bool {
        let lifts = self.traffic.scanner.next.iter().flat_map(|passage| &passage.lifts);
        let legs = &self.path.line.legs;
        let mut gates = legs
            .iter()
            .flat_map(|leg| leg.gates.iter().chain(&leg.away))
            .chain(lifts.flat_map(|lift| lift.decks.iter().flatten()));
        let mut nodes = legs.iter().flat_map(|leg| leg.node.iter().chain(&leg.from_node));
        self.body == body
            && self.path.is_valid()
            && gates.all(|gate| gate.index() < graph.gates().len())
            && nodes.all(|node| node.index() < graph.nodes().len())
    }

    /// Where it is or, if a route cannot start there, where it will next be able to start one.
    pub fn next_foothold(&self) -> Vec3 {
        let is_on_ladder = matches!(self.mover.pose.stance, Stance::Hanging { .. }) && !self.mover.is_in_flight;
        let held = self
            .path
            .pieces()
            .take_while(|point| self.mover.is_held && !is_on_ladder && point.freedom != Freedom::Free);
        held.last().map_or(self.mover.pose, |point| point.pose).at
    }

    /// Gives the gates that it holds the ids of another graph.
    pub fn rename_gates(&mut self, new_id: impl Fn(GateId) -> Option<GateId>) {
        for lift in self.traffic.scanner.next.iter_mut().flat_map(|passage| &mut passage.lifts) {
            lift.decks = lift.decks.map(|deck| deck.and_then(&new_id));
            lift.seat = lift.seat.map(|seat| Seat { decks: lift.decks, ..seat });
        }
        (self.pilot.hold, self.status, self.must_decide) = (None, Activity::Moving, true);
    }

    /// Sets what the probes allow in this stride.
    pub fn prepare(&self, ground: &mut Ground<'_>) {
        ground.refused.clone_from(&self.mover.refused);
        ground.is_escaping = self.purpose == Purpose::Escape;
        let (level, pose) = (&ground.world.graph().level, self.mover.pose);
        if level.decks.len() == 0 {
            return;
        }
        let lift = self.traffic.lift();
        let on_route = self.path.legs().iter().take(2).flat_map(|leg| leg.gates.iter().copied());
        ground.decks.extend(on_route.filter(|gate| lift.is_none_or(|lift| !lift.decks.contains(&Some(*gate)))));
        ground.decks.extend(lift.filter(|lift| lift.seat.is_some()).into_iter().flat_map(|lift| lift.decks).flatten());
        let step = ground.tester.filter().hull.step.into();
        let under = ground.tester.prober().first_hit_on(&level.decks, pose, pose.at, step);
        ground.decks.extend(under.map(|hit| GateId(hit.owner)));
    }

    pub fn stride(
        &mut self,
        ground: &mut Ground<'_>,
        seconds: f32,
        must_wait: bool,
        events: &mut Vec<Event>,
    ) -> Report {
        let (mut report, start) = (Report::default(), self.mover.pose.at);
        self.prepare(ground);
        self.path.refill(ground);
        (self.since_decision, self.phase) = (self.since_decision + seconds, self.phase + seconds);
        let own = ground.world.bodies.get(ground.agent.body).and_then(|body| body.follower.as_ref());
        let push = own.and_then(|state| state.push);
        if self.must_decide || self.phase >= INTERVAL || push.is_some() && !self.pilot.is_pushed() {
            let Walker { mover, path, traffic, purpose, .. } = self;
            let (purpose, report, found) = (*purpose, &mut report, Findings::default());
            let now = Decision {
                ground,
                mover,
                path,
                traffic,
                report,
                purpose,
                seconds: self.since_decision,
                stride: seconds,
                found,
            };
            self.course = self.pilot.decide(now, push);
            (self.must_decide, self.since_decision, self.phase) = (false, 0.0, self.phase % INTERVAL);
        }
        let may_not_move = must_wait || report.signal.is_some();
        if seconds > 0.0 && !may_not_move {
            self.advance(ground, seconds, &mut report, events);
        } else if may_not_move {
            self.mover.velocity = Vec3::ZERO;
        }
        let (has_moved, hold) = (self.mover.pose.at != start, self.pilot.hold);
        // Those who queue behind it may keep it from the last few inches.
        let gate = hold.and_then(|hold| hold.gate).filter(|_| self.course.limit < ground.width / 2.0);
        self.status = match self.traffic.lift().filter(|lift| lift.stage() == Some(RideStage::Riding)) {
            Some(lift) => lift.missing_deck(ground, 1).map_or(Activity::Moving, Activity::AtDoor),
            None if self.traffic.ride_stage() == Some(RideStage::Seated) => Activity::Waiting,
            None if has_moved => Activity::Moving,
            None if hold.is_some() || self.pilot.is_impeded() => gate.map_or(Activity::Waiting, Activity::AtDoor),
            None => Activity::Moving,
        };
        if !self.is_resting() && !self.mover.is_in_flight && self.path.is_over() {
            report.signal = Some(Signal::Finished);
        }
        report
    }

    fn advance(&mut self, ground: &mut Ground<'_>, seconds: f32, report: &mut Report, events: &mut Vec<Event>) {
        let (start, is_at_take_off) =
            (self.mover.pose.at, self.path.freedom() == Freedom::Flight && self.course.towards.is_none());
        if is_at_take_off && !self.mover.is_in_flight {
            self.take_off(ground, seconds, report);
        }
        if !self.mover.is_in_flight {
            let stride = if is_at_take_off {
                self.mover.velocity = Vec3::ZERO;
                Stride::Done
            } else {
                self.mover.stride(ground, &mut self.path, &mut self.course, seconds)
            };
            self.must_decide |= stride == Stride::NeedsCourse;
            if let Stride::Bumped(body) = stride {
                self.pilot.bumped = Some(body);
            }
            return self.note_link(events);
        }
        if let Some(lift) = self.traffic.lift_mut().filter(|lift| lift.stage() == Some(RideStage::Seated)) {
            lift.wait_to_leave(ground, seconds);
            self.mover.velocity = Vec3::ZERO;
            self.must_decide |= lift.stage() == Some(RideStage::Riding);
            return;
        }
        self.note_link(events);
        if let Some(lift) = self.traffic.lift().filter(|lift| lift.stage() == Some(RideStage::Riding))
            && lift.missing_deck(ground, 1).is_some()
        {
            let is_docked = lift.decks[0].is_some() && lift.missing_deck(ground, 0).is_none();
            self.mover.pose.at = lift.carried_to(ground).filter(|_| !is_docked).unwrap_or(start);
            self.mover.velocity = (self.mover.pose.at - start) / seconds;
            return;
        }
        report.flown = self.path.legs().first().map(|leg| leg.by);
        report.teleported = self.mover.fly(ground, &mut self.path, seconds);
        if !self.mover.is_in_flight {
            self.mover.velocity = (self.mover.pose.at - start - report.teleported).with_z(0.0) / seconds;
            (self.mover.is_held, self.must_decide) = (self.path.freedom() != Freedom::Free, true);
            report.flight = Some(Vec::new());
            if let Some(lift) = self.traffic.lift_mut().filter(|lift| lift.stage() == Some(RideStage::Riding)) {
                lift.set_stage(RideStage::Leaving);
            }
            events.extend(self.link.take().map(Event::LinkEnded));
        }
    }

    fn take_off(&mut self, ground: &mut Ground<'_>, seconds: f32, report: &mut Report) {
        let is_boarding = self.traffic.ride_stage() == Some(RideStage::Boarding);
        let is_ride = is_boarding && self.path.next().is_some_and(|next| next.by == Move::Ride);
        // A deck that has left carries its riders, whatever is in the way.
        let is_carried = is_ride && self.traffic.lift().is_some_and(|lift| lift.missing_deck(ground, 0).is_some());
        let is_ready = self.traffic.has_turn() && self.pilot.hold.is_none() && self.course.limit > 0.0;
        if !(is_carried || self.mover.face_flight(ground, &self.path, seconds) && is_ready) {
            return;
        }
        let flight = flight_way(ground, &self.path, self.mover.pose, 0);
        if is_carried || hit_by_flight(ground, ground.feet(self.mover.pose), &flight).is_empty() {
            (self.mover.is_in_flight, self.mover.is_held, report.flight) = (true, true, Some(flight));
            if let Some(lift) = self.traffic.lift_mut().filter(|_| is_ride) {
                lift.set_stage(RideStage::Seated);
                self.must_decide = true;
            }
        }
    }

    /// Reports the start and the end of a special link.
    fn note_link(&mut self, events: &mut Vec<Event>) {
        let is_on_link = self.mover.is_in_flight || self.mover.is_held && self.path.freedom() == Freedom::Fixed;
        let leg = self.path.legs().first().filter(|_| is_on_link);
        let leg = leg.filter(|leg| !matches!(leg.by, Move::Walk | Move::Fly | Move::Swim) || leg.action.is_some());
        // The steps on and off a ladder are legs of their own.
        if leg.map(|leg| (leg.by, &leg.action)) != self.link.as_ref().map(|link| (link.by, &link.action)) {
            let link = leg.map(|leg| SpecialLink { by: leg.by, entity: leg.entity, action: leg.action.clone() });
            events.extend(std::mem::replace(&mut self.link, link.clone()).map(Event::LinkEnded));
            events.extend(link.map(Event::LinkBegan));
        }
    }
}
