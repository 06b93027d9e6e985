//! The requests about bodies and followers. The caller chooses their ids.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::request::JsonPlace;
use super::{Fault, LevelContext, OK, only};
use crate::runtime::follow::{Activity, Follower, Pace, Progress};
use crate::runtime::graph::Graph;
use crate::runtime::route::{RequestError, Traveller};
use crate::runtime::world::{BodyId, Capsule, ChangeError};

pub(super) const OPS: [&str; 10] = [
    "set_body",
    "remove_body",
    "bodies_at",
    "add_follower",
    "steer",
    "set_traveller",
    "report_blocked",
    "remove_follower",
    "step",
    "mark_stale",
];

/// The ops that accept a traveller's fields, such as `hull`. The other ops refuse those fields.
pub(super) const OPS_WITH_A_TRAVELLER: [&str; 5] =
    ["set_body", "bodies_at", "add_follower", "set_traveller", "mark_stale"];

#[derive(Debug, Default)]
pub(super) struct Characters {
    bodies: BTreeMap<String, BodyId>,
    followers: BTreeMap<String, Follower>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Order {
    SetBody { id: String, at: JsonPlace, radius: Option<f32>, height: Option<f32> },
    RemoveBody { id: String },
    BodiesAt { at: JsonPlace },
    AddFollower(Steering),
    Steer(Steering),
    SetTraveller { id: String },
    ReportBlocked { id: String },
    RemoveFollower { id: String },
    Step { seconds: f32 },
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
    #[serde(default)]
    stop: bool,
    speed: Option<f32>,
    spacing: Option<f32>,
    patience: Option<f32>,
    stale_for: Option<f32>,
    waits_at_doors: Option<bool>,
    taut: Option<bool>,
}

impl Steering {
    /// Validates all the fields before any is applied, so that a refused request changes nothing.
    fn check(&self, level: &LevelContext<'_>) -> Result<(), Fault> {
        for place in [&self.at, &self.to, &self.straight_to].into_iter().flatten() {
            place.position(level.world.graph())?;
        }
        self.route.iter().try_for_each(|name| level.named.route(name).map(drop))?;
        let goals = [self.to.is_some(), self.straight_to.is_some(), self.route.is_some(), self.stop];
        if goals.into_iter().filter(|&is_given| is_given).count() > 1 {
            return Err(Fault::new("bad-request", "give only one of `to`, `straight_to`, `route` and `stop`"));
        }
        let amounts = [self.speed, self.spacing, self.patience, self.stale_for];
        amounts.into_iter().flatten().try_for_each(|amount| Ok(RequestError::check_amount(amount)?))
    }

    fn pace(&self, old: Pace) -> Pace {
        Pace {
            speed: self.speed.unwrap_or(old.speed),
            spacing: self.spacing.unwrap_or(old.spacing),
            patience: self.patience.unwrap_or(old.patience),
            stale_for: self.stale_for.unwrap_or(old.stale_for),
            waits_at_doors: self.waits_at_doors.unwrap_or(old.waits_at_doors),
        }
    }
}

#[derive(Serialize)]
struct StepAnswer<'a> {
    id: &'a str,
    at: [f32; 3],
    velocity: [f32; 3],
    activity: &'static str,
    #[serde(rename = "move")]
    by: Option<&'static str>,
    routed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    door: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_at: Option<[f32; 3]>,
}

impl<'a> StepAnswer<'a> {
    fn new(graph: &'a Graph, id: &'a str, follower: &'a Follower, progress: Progress) -> StepAnswer<'a> {
        let Progress { at, velocity, activity, by, routed, blocked_at } = progress;
        let door =
            if let Activity::AtDoor(gate) = activity { Some(graph.gates()[gate.index()].name.as_str()) } else { None };
        let action = follower.legs().first().and_then(|leg| leg.action.as_deref());
        let (activity, by) = (activity.name(), by.map(|by| by.name()));
        StepAnswer { id, at, velocity, activity, by, routed, door, action, blocked_at }
    }
}

fn no_such(kind: &str, id: &str) -> Fault {
    Fault::new(&format!("unknown-{kind}"), format!("no {kind} is called {id:?}"))
}

impl Characters {
    fn follower(&mut self, id: &str) -> Result<&mut Follower, Fault> {
        self.followers.get_mut(id).ok_or_else(|| no_such("follower", id))
    }

    fn require_free(&self, id: &str) -> Result<(), Fault> {
        let is_taken = self.bodies.contains_key(id) || self.followers.contains_key(id);
        if is_taken { Err(ChangeError::DuplicateId(id.to_owned()).into()) } else { Ok(()) }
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
            Order::SetBody { id, at, radius, height } => {
                let (known, at) = (characters.bodies.get(&id).copied(), at.position(&graph)?);
                let current = known.filter(|_| !names_a_traveller).and_then(|body| world.body(body).cloned());
                let old = current.unwrap_or_else(|| hull_capsule(at));
                let capsule =
                    Capsule { at, radius: radius.unwrap_or(old.radius), height: height.unwrap_or(old.height), ..old };
                if let Some(body) = known {
                    world.set_body(body, capsule)?;
                } else {
                    characters.require_free(&id)?;
                    characters.bodies.insert(id, world.add_body(capsule)?);
                }
            }
            Order::RemoveBody { id } => {
                drop(world.remove_body(characters.bodies.remove(&id).ok_or_else(|| no_such("body", &id))?)?)
            }
            Order::BodiesAt { at } => {
                let found = world.bodies_overlapping(&hull_capsule(at.position(&graph)?));
                let bodies = characters.bodies.iter().map(|(id, body)| (id, *body));
                let all = bodies.chain(characters.followers.iter().map(|(id, each)| (id, each.body())));
                let mut ids = Vec::from_iter(all.filter(|(_, body)| found.contains(body)).map(|(id, _)| id));
                ids.sort_unstable();
                return Ok(only("bodies", &ids));
            }
            Order::AddFollower(steering) => {
                characters.require_free(&steering.id)?;
                steering.check(self)?;
                let at = steering.at.as_ref().ok_or_else(|| Fault::new("bad-value", "give `at`"))?.position(&graph)?;
                self.named.characters.followers.insert(steering.id.clone(), Follower::new(self.world, traveller, at)?);
                self.steer(&steering)?;
            }
            Order::Steer(steering) => steering.check(self).and_then(|()| self.steer(&steering))?,
            Order::SetTraveller { id } => characters.follower(&id)?.set_traveller(world, traveller)?,
            Order::ReportBlocked { id } => {
                return Ok(only("blocked_at", &characters.follower(&id)?.report_blocked(world)));
            }
            Order::RemoveFollower { id } => {
                characters.followers.remove(&id).ok_or_else(|| no_such("follower", &id))?.remove(world)
            }
            Order::Step { seconds } => {
                RequestError::check_amount(seconds)?;
                world.advance(seconds);
                let mut answers = Vec::new();
                for (id, follower) in &mut characters.followers {
                    let progress = follower.step(world, self.router, seconds)?;
                    answers.push(StepAnswer::new(&graph, id, follower, progress));
                }
                return Ok(only("followers", &answers));
            }
            Order::MarkStale { at, seconds } => {
                world.mark_stale(traveller.hull, &traveller.phases, at.position(&graph)?, seconds)?
            }
        }
        Ok(OK.to_owned())
    }

    fn steer(&mut self, steering: &Steering) -> Result<(), Fault> {
        let route =
            steering.route.as_ref().map(|name| self.named.route(name).map(|(_, route)| route.clone())).transpose()?;
        let follower = self.named.characters.follower(&steering.id)?;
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
        Ok(())
    }
}
