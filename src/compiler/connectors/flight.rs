//! Follows a hull from where it sets off a teleporter or a pad to where it comes to rest.
//!
//! As in the games, time advances in short steps, and the hull slides along what it hits. It may set off other
//! teleporters and pads on the way.

use glam::{DVec2, DVec3};

use super::maker::{Maker, Triggers};
use super::{Action, Air, Fault};
use crate::base::geometry::{Move, is_in_range};
use crate::runtime::graph::NodeKind;
use crate::runtime::probe::{Cause, Contact, Pose, ProbeFailure};

const STEPS_PER_SECOND: u32 = 64;
/// A hull that is still in the air after this many seconds has left the level.
const MAX_SECONDS: u32 = 12;
/// So has one that is this many inches below where it was set off.
const MAX_FALL: f64 = 4096.0;
/// The most times that a hull may come back to the pad that threw it.
const MAX_BOUNCES: u32 = 12;
/// The most faces that the hull slides along in one step.
const MAX_SLIDES: usize = 4;
/// Inches a second squared that a player gains by steering. Quake 3 has this figure, and the other games no less.
const STEERING: f64 = 300.0;

/// How a player steers in the air.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    /// Its length is the share of the full force.
    pub towards: DVec2,
    /// Whether it starts only at the top of the flight.
    pub waits: bool,
}

/// A part of a flight for which one connector is responsible.
pub(super) struct Stage {
    pub connector: usize,
    /// Whether the hull is teleported to the first point.
    pub is_teleport: bool,
    /// The path of the feet.
    pub points: Vec<DVec3>,
}

pub(super) struct Flight {
    pub stages: Vec<Stage>,
    pub landing: Result<Pose, Fault>,
    /// The first wall or ceiling that was hit, and where.
    pub hit: Option<(u32, DVec3)>,
}

struct Flyer<'m, 'a> {
    maker: &'m mut Maker<'a>,
    at: DVec3,
    velocity: DVec3,
    air: Air,
    /// The pad that the hull is in.
    inside: Option<usize>,
    bounces_left: u32,
    stages: Vec<Stage>,
    hit: Option<(u32, DVec3)>,
}

/// `start` is where the feet first touch the maker's connector.
pub(super) fn fly(maker: &mut Maker<'_>, start: DVec3, steering: Option<Steering>) -> Flight {
    let (index, air) = (maker.index, Air { gravity: 0.0, control: 0.0 });
    let bounces_left = if steering.is_some() { MAX_BOUNCES } else { 0 };
    let mut flyer = Flyer {
        maker,
        at: start,
        velocity: DVec3::ZERO,
        air,
        inside: None,
        bounces_left,
        stages: Vec::new(),
        hit: None,
    };
    let mut outcome = flyer.set_off(index);
    for _ in 0..MAX_SECONDS * STEPS_PER_SECOND {
        let fallen = flyer.stages.last().map_or(0.0, |stage| stage.points[0].z - flyer.at.z);
        if !matches!(outcome, Ok(None)) || !is_in_range(flyer.at.as_vec3()) || fallen > MAX_FALL * flyer.maker.inch {
            break;
        }
        outcome = flyer.step(steering);
    }
    let (solid, at) = flyer.hit.map_or((None, start), |(solid, at)| (Some(solid), at));
    let landing = outcome.and_then(|landed| landed.ok_or(Fault::NoLanding { at, solid }));
    Flight { stages: flyer.stages, landing, hit: flyer.hit }
}

/// The pose in which the hull has come to rest, or `None` while it moves.
type Progress = Result<Option<Pose>, Fault>;

impl Flyer<'_, '_> {
    fn set_off(&mut self, connector: usize) -> Progress {
        // A player who steers may bob on a fan until it reaches the side.
        if self.bounces_left > 0
            && self.stages.last().is_some_and(|last| last.connector == connector && !last.is_teleport)
        {
            (self.inside, self.bounces_left) = (Some(connector), self.bounces_left - 1);
            return Ok(None);
        }
        if self.stages.iter().any(|stage| stage.connector == connector) {
            return Err(Fault::Loop { at: self.at });
        }
        match self.maker.scene.connectors[connector].action {
            Action::Teleport { to, landmark, velocity, air } => {
                (self.velocity, self.air, self.inside) = (velocity, air, None);
                let arrived = self.arrive(landmark.map_or(to, |landmark| to + (self.at - landmark)));
                self.stages.push(Stage { connector, is_teleport: true, points: vec![self.at] });
                let (pose, live) = (arrived?, self.maker.live_triggers());
                match self.maker.prober().touch(&live, self.at, self.at, 0.0) {
                    Some(next) => self.set_off(next.owner as usize),
                    None => Ok(pose),
                }
            }
            Action::Push { air, .. } => {
                (self.air, self.inside) = (air, Some(connector));
                self.stages.push(Stage { connector, is_teleport: false, points: vec![self.at] });
                Ok(None)
            }
            Action::Lift { .. } | Action::Ladder => Ok(None),
        }
    }

    /// Puts the hull at a teleporter's destination. It is at rest if there is floor within a step.
    fn arrive(&mut self, feet: DVec3) -> Progress {
        self.at = feet;
        if !is_in_range(feet.as_vec3()) {
            return Err(Fault::NoLanding { at: feet, solid: None });
        }
        // A game lets a hull touch a wall exactly, and a probe keeps a clearance from it.
        let shifts = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let near = shifts.map(|(x, y)| feet + DVec3::new(x.into(), y.into(), 0.0) * self.maker.inch / 8.0);
        let mut tried = near.into_iter().map(|at| (at, self.maker.as_at_start(|prober| prober.stand_near(at))));
        let first = tried.next().expect("the list is not empty");
        let has_room = |(_, stood): &(DVec3, Result<Pose, ProbeFailure>)| {
            !stood.is_err_and(|failure| failure.cause == Cause::NoRoom)
        };
        let (feet, stood) = if has_room(&first) { first } else { tried.find(has_room).unwrap_or(first) };
        if let Some(failure) = stood.err().filter(|failure| failure.cause == Cause::NoRoom) {
            return Err(Fault::NoRoom { at: feet, solid: failure.owner });
        }
        self.at = stood.map_or(feet, |pose| pose.at.as_dvec3());
        let stands = self.maker.hull.moves.stands();
        Ok(stood.ok().filter(|_| stands).or_else(|| self.afloat()))
    }

    /// The pose of a hull that need not fall from here, because it swims or only flies.
    fn afloat(&mut self) -> Option<Pose> {
        let hull = self.maker.hull;
        let flies = hull.moves.contains(Move::Fly) && !hull.moves.stands();
        let at = self.at + DVec3::Z * if hull.centred { f64::from(hull.height) / 2.0 } else { 0.0 };
        let kind = if flies { NodeKind::Air } else { NodeKind::Swim };
        (flies || self.maker.level.water.len() > 0 && self.velocity.z <= 0.0).then_some(())?;
        [0.0, self.maker.inch / 8.0]
            .into_iter()
            .find_map(|up| self.maker.pose_at(kind, (at + DVec3::Z * up).as_vec3(), 0.0))
    }

    fn step(&mut self, steering: Option<Steering>) -> Progress {
        let (mut seconds, scene) = (1.0 / f64::from(STEPS_PER_SECOND), self.maker.scene);
        let (mut gravity, mut wind) = (self.air.gravity, DVec3::ZERO);
        match self.inside.map(|pad| &scene.connectors[pad].action) {
            Some(&Action::Push { velocity, is_wind: true, .. }) => {
                (gravity, wind) = (gravity - velocity.z, velocity.with_z(0.0))
            }
            Some(&Action::Push { velocity, .. }) => self.velocity = velocity,
            _ => {}
        }
        if let Some(Steering { towards, .. }) = steering.filter(|steering| !steering.waits || self.velocity.z <= 0.0) {
            let (direction, share) = towards.extend(0.0).normalize_and_length();
            let room = self.air.control * share - self.velocity.dot(direction);
            self.velocity += direction * room.clamp(0.0, STEERING * self.maker.inch * share * seconds);
        }
        // Half of the pull comes before the move and half after, so that the points lie on the exact parabola.
        let pull = DVec3::NEG_Z * gravity * seconds / 2.0;
        self.velocity += pull + wind;
        for _ in 0..MAX_SLIDES {
            let (from, mut to) = (self.at, self.at + self.velocity * seconds);
            let contact = self.maker.as_at_start(|prober| prober.contact(from, to));
            to = contact.map_or(to, |contact| from.lerp(to, contact.fraction));
            if let Some((next, at)) = self.next_trigger(from, to) {
                self.move_to(at);
                return self.set_off(next);
            }
            self.move_to(to);
            let Some(contact) = contact else { break };
            if let Some(pose) = self.slide(contact) {
                return Ok(Some(pose));
            }
            seconds *= 1.0 - contact.fraction;
        }
        self.velocity += pull;
        // A hull that leaves a wind keeps its speed.
        self.inside = self.inside.filter(|&pad| self.is_in(pad));
        self.velocity -= if self.inside.is_some() { wind } else { DVec3::ZERO };
        Ok(if self.inside.is_none() { self.afloat() } else { None })
    }

    fn is_in(&mut self, pad: usize) -> bool {
        let volume = Triggers(self.maker.scene, |other| other == pad);
        self.maker.prober().touch(&volume, self.at, self.at, 0.0).is_some()
    }

    /// The teleporter or pad that a move enters. One that the hull is in already does not count.
    fn next_trigger(&mut self, from: DVec3, to: DVec3) -> Option<(usize, DVec3)> {
        let (live, inside) = (self.maker.live_triggers(), self.inside);
        let is_used = |other| self.stages.iter().any(|stage| stage.connector == other);
        let others = Triggers(live.0, |other| live.1(other) && !(inside.is_some() && is_used(other)));
        self.maker.prober().touch(&others, from, to, 0.0).map(|hit| (hit.owner as usize, from.lerp(to, hit.fraction)))
    }

    fn move_to(&mut self, at: DVec3) {
        self.at = at;
        self.stages.last_mut().into_iter().for_each(|stage| stage.points.push(at));
    }

    /// Lands the hull, or else turns its velocity along the face that it hit.
    fn slide(&mut self, Contact { normal, owner, is_floor, .. }: Contact) -> Option<Pose> {
        let (at, inch) = (self.at, self.maker.inch);
        if self.inside.is_none() {
            let is_falling = self.velocity.z <= 0.0;
            let landed = self.maker.as_at_start(|prober| match is_floor {
                true => prober.stand_near(at).ok().or_else(|| prober.step_back_from_edge(at)),
                // A falling hull steps up onto a ledge that it nearly clears.
                false if is_falling && normal.z.abs() < 0.1 => {
                    let over = at - normal * inch;
                    let stood = prober.stand_near(over);
                    let lip = stood.err().filter(|failure| failure.cause == Cause::NoFooting);
                    stood
                        .ok()
                        .or_else(|| prober.step_back_from_edge(lip?.at))
                        .filter(|pose| f64::from(pose.at.z) > at.z)
                }
                false => None,
            });
            if landed.is_some() {
                return landed;
            }
        }
        if !is_floor {
            self.hit.get_or_insert((owner, at));
        }
        self.velocity -= normal * self.velocity.dot(normal).min(0.0);
        // The gap keeps the next sweep from starting in the solid.
        let (gap, mut away) = (normal * inch / 16.0, at);
        away += gap * self.maker.as_at_start(|prober| prober.contact(at + gap / 2.0, at + gap)).map_or(1.0, |_| 0.0);
        self.at = away;
        self.stages.last_mut().and_then(|stage| stage.points.last_mut()).into_iter().for_each(|last| *last = away);
        None
    }
}
