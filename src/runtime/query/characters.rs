//! The requests about bodies and followers. The caller chooses their ids.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::request::{JsonMove, JsonPlace};
use super::step_answer::StepAnswer;
use super::{Fault, LevelContext, OK, only};
use crate::runtime::follow::{Crowd, Follower, Pace, Target};
use crate::runtime::route::{RequestError, Traveller};
use crate::runtime::world::{BodyId, Capsule, ChangeError, World};

pub(super) const OPS: [&str; 11] = [
    "set_body",
    "remove_body",
    "bodies_at",
    "add_follower",
    "steer",
    "set_traveller",
    "report_blocked",
    "remove_follower",
    "step",
    "move_deck",
    "mark_stale",
];

/// The ops that accept a traveller's fields, such as `hull`. The other ops refuse those fields.
pub(super) const OPS_WITH_A_TRAVELLER: [&str; 5] =
    ["set_body", "bodies_at", "add_follower", "set_traveller", "mark_stale"];

#[derive(Debug, Default)]
pub(super) struct Characters {
    pub bodies: BTreeMap<String, BodyId>,
    pub crowd: Crowd<String>,
    /// The ids that came from a restore, and that the program has not added again.
    restored: BTreeSet<String>,
    has_stepped: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Order {
    SetBody { id: String, at: JsonPlace, radius: Option<f32>, height: Option<f32>, groups: Option<u32> },
    RemoveBody { id: String },
    BodiesAt { at: JsonPlace },
    AddFollower(Box<Steering>),
    Steer(Box<Steering>),
    SetTraveller { id: String },
    ReportBlocked { id: String },
    RemoveFollower { id: String },
    Step { seconds: f32, budget: Option<u64> },
    MoveDeck { gate: String, offset: [f32; 3] },
    MarkStale { at: JsonPlace, seconds: f32 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Steering {
    id: String,
    at: Option<JsonPlace>,
    to: Option<JsonPlace>,
    straight_to: Option<JsonPlace>,
    route: Option<String>,
    chase: Option<JsonPlace>,
    chase_body: Option<String>,
    within: Option<f32>,
    #[serde(default)]
    stop: bool,
    speed: Option<f32>,
    #[serde(default)]
    speeds: BTreeMap<JsonMove, Option<f32>>,
    acceleration: Option<f32>,
    braking: Option<f32>,
    turn_rate: Option<f32>,
    spacing: Option<f32>,
    patience: Option<f32>,
    stale_for: Option<f32>,
    waits_at_doors: Option<bool>,
    taut: Option<bool>,
    priority: Option<i32>,
    groups: Option<u32>,
    avoids: Option<u32>,
}

impl Steering {
    /// Validates all the fields before any is applied, so that a refused request changes nothing.
    fn check(&self, level: &LevelContext<'_>) -> Result<(), Fault> {
        for place in [&self.at, &self.to, &self.straight_to, &self.chase].into_iter().flatten() {
            place.position(level.world.graph())?;
        }
        self.route.iter().try_for_each(|name| level.named.route(name).map(drop))?;
        let chases = [self.chase.is_some(), self.chase_body.is_some()];
        let goals = [self.to.is_some(), self.straight_to.is_some(), self.route.is_some(), self.stop];
        if goals.into_iter().chain(chases).filter(|&is_given| is_given).count() > 1 {
            let message = "give only one of `to`, `straight_to`, `route`, `chase`, `chase_body` and `stop`";
            return Err(Fault::new("bad-request", message));
        }
        if self.within.is_some() && !chases.contains(&true) {
            return Err(Fault::new("bad-request", "`within` goes with `chase` or `chase_body`"));
        }
        if self.chase_body.as_ref() == Some(&self.id) {
            return Err(Fault::new("bad-value", "a follower cannot chase itself"));
        }
        self.chase_body.iter().try_for_each(|id| level.named.characters.body(id).map(drop))?;
        [self.within, self.patience, self.stale_for].into_iter().flatten().try_for_each(RequestError::check_amount)?;
        Ok(self.pace(Pace::new(level.world.graph().units())).check()?)
    }

    fn pace(&self, mut pace: Pace) -> Pace {
        pace.speed = self.speed.unwrap_or(pace.speed);
        pace.acceleration = self.acceleration.unwrap_or(pace.acceleration);
        pace.braking = self.braking.unwrap_or(pace.braking);
        pace.turn_rate = self.turn_rate.unwrap_or(pace.turn_rate);
        pace.spacing = self.spacing.unwrap_or(pace.spacing);
        pace.patience = self.patience.unwrap_or(pace.patience);
        pace.stale_for = self.stale_for.unwrap_or(pace.stale_for);
        pace.waits_at_doors = self.waits_at_doors.unwrap_or(pace.waits_at_doors);
        self.speeds.iter().for_each(|(by, speed)| pace.set_speed_of(by.0, *speed));
        pace
    }
}

fn no_such(kind: &str, id: &str) -> Fault {
    Fault::new(&format!("unknown-{kind}"), format!("no {kind} is called {id:?}"))
}

impl Characters {
    pub fn restored(bodies: BTreeMap<String, BodyId>, crowd: Crowd<String>) -> Characters {
        let restored = bodies.keys().chain(crowd.followers.keys()).cloned().collect();
        Characters { bodies, crowd, restored, has_stepped: false }
    }

    fn follower(&mut self, id: &str) -> Result<&mut Follower, Fault> {
        self.crowd.followers.get_mut(id).ok_or_else(|| no_such("follower", id))
    }

    /// The body of that id, or the body of the follower of that id.
    fn body(&self, id: &str) -> Result<BodyId, Fault> {
        let of_follower = || self.crowd.followers.get(id).map(Follower::body);
        self.bodies.get(id).copied().or_else(of_follower).ok_or_else(|| no_such("body", id))
    }

    fn require_free(&self, id: &str) -> Result<(), Fault> {
        let is_taken = self.body(id).is_ok() && !self.restored.contains(id);
        if is_taken { Err(ChangeError::DuplicateId(id.to_owned()).into()) } else { Ok(()) }
    }

    /// A program may add its characters again after a restore. So a new one replaces the restored one of its id or,
    /// before the first step, the one in whose place it stands.
    fn remove_restored(&mut self, world: &mut World, id: &str, new: BodyId, target: Option<&String>) {
        let is_in_place = |other: &&String| {
            let ends = self.body(other).ok().and_then(|old| world.body(old)).zip(world.body(new));
            !self.has_stepped
                && Some(*other) != target
                && ends.is_some_and(|(old, new)| glam::Vec3::from(old.at).distance(new.at.into()) < old.radius)
        };
        let Some(old) = self.restored.get(id).or_else(|| self.restored.iter().find(is_in_place)).cloned() else {
            return;
        };
        self.body(&old).ok().and_then(|body| world.remove_body(body).ok());
        self.bodies.remove(&old);
        self.crowd.followers.remove(&old);
        self.restored.remove(&old);
    }
}

impl LevelContext<'_> {
    /// `traveller` is `None` if the request has none of a traveller's fields.
    pub(super) fn run_order(&mut self, order: Order, traveller: Option<Traveller>) -> Result<String, Fault> {
        let (names_a_traveller, traveller) = (traveller.is_some(), traveller.unwrap_or_default());
        let (graph, world, characters) = (self.world.graph().clone(), &mut *self.world, &mut self.named.characters);
        let hull = graph.level.hull(traveller.hull);
        let hull_capsule =
            |at| Capsule { phases: traveller.phases.clone(), ..Capsule::new(at, hull.width / 2.0, hull.height) };
        match order {
            Order::SetBody { id, at, radius, height, groups } => {
                let (known, at) = (characters.bodies.get(&id).copied(), at.position(&graph)?);
                let current = known.filter(|_| !names_a_traveller).and_then(|body| world.body(body).cloned());
                let old = current.unwrap_or_else(|| hull_capsule(at));
                let capsule = Capsule {
                    at,
                    radius: radius.unwrap_or(old.radius),
                    height: height.unwrap_or(old.height),
                    groups: groups.unwrap_or(old.groups),
                    ..old
                };
                if let Some(body) = known {
                    world.set_body(body, capsule)?;
                    characters.restored.remove(&id);
                } else {
                    characters.require_free(&id)?;
                    let body = world.add_body(capsule)?;
                    characters.remove_restored(world, &id, body, None);
                    characters.bodies.insert(id, body);
                }
            }
            Order::RemoveBody { id } => {
                world.remove_body(characters.bodies.remove(&id).ok_or_else(|| no_such("body", &id))?)?;
                characters.restored.remove(&id);
            }
            Order::BodiesAt { at } => {
                let found = world.bodies_overlapping(&hull_capsule(at.position(&graph)?));
                let bodies = characters.bodies.iter().map(|(id, body)| (id, *body));
                let all = bodies.chain(characters.crowd.followers.iter().map(|(id, each)| (id, each.body())));
                let mut ids = Vec::from_iter(all.filter(|(_, body)| found.contains(body)).map(|(id, _)| id));
                ids.sort_unstable();
                return Ok(only("bodies", &ids));
            }
            Order::AddFollower(steering) => {
                characters.require_free(&steering.id)?;
                steering.check(self)?;
                let at = steering.at.as_ref().ok_or_else(|| Fault::new("bad-value", "give `at`"))?.position(&graph)?;
                let (follower, characters) = (Follower::new(self.world, traveller, at)?, &mut self.named.characters);
                characters.remove_restored(self.world, &steering.id, follower.body(), steering.chase_body.as_ref());
                characters.crowd.followers.insert(steering.id.clone(), follower);
                self.steer(&steering)?;
            }
            Order::Steer(steering) => steering.check(self).and_then(|()| self.steer(&steering))?,
            Order::SetTraveller { id } => characters.follower(&id)?.set_traveller(world, traveller)?,
            Order::ReportBlocked { id } => {
                return Ok(only("blocked_at", &characters.follower(&id)?.report_blocked(world)));
            }
            Order::RemoveFollower { id } => {
                characters.crowd.followers.remove(&id).ok_or_else(|| no_such("follower", &id))?.remove(world);
                characters.restored.remove(&id);
            }
            Order::Step { seconds, budget } => {
                RequestError::check_amount(seconds)?;
                (characters.crowd.budget, characters.has_stepped) = (budget, true);
                characters.crowd.step(world, self.router, seconds)?;
                let answers = characters.crowd.followers.iter().map(|(id, each)| StepAnswer::new(world, id, each));
                return Ok(only("followers", &Vec::from_iter(answers)));
            }
            Order::MoveDeck { gate, offset } => world.move_deck(graph.gate_named(&gate)?, offset)?,
            Order::MarkStale { at, seconds } => {
                world.mark_stale(traveller.hull, &traveller.phases, at.position(&graph)?, seconds)?
            }
        }
        Ok(OK.to_owned())
    }

    fn steer(&mut self, steering: &Steering) -> Result<(), Fault> {
        let route =
            steering.route.as_ref().map(|name| self.named.route(name).map(|(_, route)| route.clone())).transpose()?;
        let target = match (&steering.chase, &steering.chase_body) {
            (Some(place), _) => Some(Target::Place(place.place())),
            (_, id) => id.as_ref().map(|id| self.named.characters.body(id)).transpose()?.map(Target::Body),
        };
        let follower = self.named.characters.follower(&steering.id)?;
        follower.priority = steering.priority.unwrap_or(follower.priority);
        follower.groups = steering.groups.unwrap_or(follower.groups);
        follower.avoids = steering.avoids.unwrap_or(follower.avoids);
        follower.pace = steering.pace(follower.pace);
        follower.taut = steering.taut.unwrap_or(follower.taut);
        if let Some(at) = &steering.at {
            follower.put_at(self.world, at.position(self.world.graph())?)?;
        }
        match (&steering.to, &steering.straight_to, route) {
            (Some(goal), ..) => follower.go_to(self.world, goal.place())?,
            (_, Some(goal), _) => follower.head_for(self.world, goal.place())?,
            (.., Some(route)) => follower.follow(self.world, route)?,
            _ if steering.stop => follower.stop(),
            _ => {}
        }
        if let Some(target) = target {
            follower.chase(self.world, target, steering.within.unwrap_or(0.0))?;
        }
        Ok(())
    }
}
