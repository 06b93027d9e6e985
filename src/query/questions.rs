//! The requests that ask something on behalf of a traveller.

use serde::{Deserialize, Serialize};

use super::answer::{FoundAnswer, NearestAnswer, ProbeAnswer, RouteAnswer, SettleAnswer, SightAnswer};
use super::request::{JsonMove, JsonPlace};
use super::{Fault, OK, Session, to_json};
use crate::graph::Graph;
use crate::route::{Outcome, Request, Traveller, Wanted};

pub(super) const OPS: [&str; 13] = [
    "route",
    "reachable",
    "probe",
    "nearest",
    "settle",
    "sight",
    "can_see",
    "check_route",
    "release_route",
    "find",
    "find_hint",
    "find_all",
    "route_to_nearest",
];

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Question {
    Route(RouteFields),
    Reachable(RouteFields),
    Probe {
        from: JsonPlace,
        to: JsonPlace,
        #[serde(default, rename = "move")]
        by: JsonMove,
    },
    Nearest {
        from: JsonPlace,
    },
    Settle {
        at: JsonPlace,
    },
    Sight {
        from: JsonPlace,
        to: JsonPlace,
    },
    CanSee {
        from: JsonPlace,
        to: JsonPlace,
    },
    CheckRoute {
        route: String,
    },
    ReleaseRoute {
        route: String,
    },
    Find(FindFields),
    FindHint(FindFields),
    FindAll(FindFields),
    RouteToNearest {
        from: JsonPlace,
        goals: Vec<JsonPlace>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RouteFields {
    from: JsonPlace,
    to: JsonPlace,
    smooth: Option<bool>,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    explain: bool,
    budget: Option<u64>,
    hold: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FindFields {
    from: JsonPlace,
    kind: Option<String>,
    group: Option<String>,
    facing: Option<JsonPlace>,
    sees: Option<JsonPlace>,
    hidden_from: Option<JsonPlace>,
    away_from: Option<Sphere>,
    near: Option<Sphere>,
    #[serde(default)]
    min_cost: f32,
    max_cost: Option<f32>,
    seed: Option<u64>,
    claim: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sphere {
    at: JsonPlace,
    distance: f32,
}

impl RouteFields {
    fn request(&self, traveller: Traveller) -> Request {
        let (smooth, partial, budget) = (self.smooth.unwrap_or(true), self.partial, self.budget);
        Request { from: self.from.place(), to: self.to.place(), traveller, smooth, partial, budget }
    }
}

impl FindFields {
    fn wanted(&self, graph: &Graph, free_hint: bool) -> Result<Wanted, Fault> {
        let point = |place: &Option<JsonPlace>| place.as_ref().map(|place| place.position(graph)).transpose();
        let sphere = |sphere: &Option<Sphere>| {
            sphere.as_ref().map(|sphere| sphere.at.position(graph).map(|at| (at, sphere.distance))).transpose()
        };
        Ok(Wanted {
            free_hint: free_hint || self.claim.is_some(),
            kind: self.kind.clone(),
            group: self.group.clone(),
            facing: point(&self.facing)?,
            sees: point(&self.sees)?,
            hidden_from: point(&self.hidden_from)?,
            away_from: sphere(&self.away_from)?,
            near: sphere(&self.near)?,
            min_cost: self.min_cost,
            max_cost: self.max_cost,
            seed: self.seed,
        })
    }
}

#[derive(Serialize)]
struct AllAnswer<'a> {
    nodes: Vec<FoundAnswer<'a>>,
}

#[derive(Serialize)]
struct NearestGoalAnswer<'a> {
    goal: Option<usize>,
    #[serde(flatten)]
    route: RouteAnswer<'a>,
}

impl Session {
    pub(super) fn ask(&mut self, question: Question, traveller: Traveller) -> Result<String, Fault> {
        let Session { world, router, held } = self;
        let (graph, hull) = (&*world.graph().clone(), traveller.hull);
        let not_held = |name: &str| Fault::new("unknown-route", format!("no route is held as {name:?}"));
        Ok(match question {
            Question::Route(fields) => {
                let request = fields.request(traveller);
                let (outcome, diagnosis) = (
                    router.route(world, &request)?,
                    fields.explain.then(|| router.diagnose(world, &request)).transpose()?,
                );
                match (fields.hold, outcome.route()) {
                    (Some(name), Some(route)) => drop(held.insert(name, (request.traveller, route.clone()))),
                    (Some(name), None) => drop(held.remove(&name)),
                    (None, _) => {}
                }
                to_json(&RouteAnswer::new(graph, hull, &outcome, diagnosis))
            }
            Question::Reachable(fields) => {
                format!(r#"{{"reachable":{}}}"#, router.reachable(world, &fields.request(traveller))?)
            }
            Question::Probe { from, to, by } => to_json(&ProbeAnswer::new(
                graph,
                hull,
                &router.probe(world, &traveller, by.0, from.place(), to.place())?,
            )),
            Question::Nearest { from } => {
                to_json(&NearestAnswer::new(graph, hull, router.nearest(world, &traveller, from.position(graph)?)?))
            }
            Question::Settle { at } => {
                to_json(&SettleAnswer::new(graph, hull, router.settle(world, &traveller, at.position(graph)?)?))
            }
            Question::Sight { from, to } => to_json(&SightAnswer::new(
                graph,
                &world.sight(from.position(graph)?, to.position(graph)?, &traveller.phases),
            )),
            Question::CanSee { from, to } => format!(
                r#"{{"clear":{}}}"#,
                world.can_see(from.position(graph)?, to.position(graph)?, &traveller.phases)
            ),
            Question::CheckRoute { route: name } => {
                let (own, route) = held.get(&name).ok_or_else(|| not_held(&name))?;
                let phases = if traveller.phases.is_empty() { own.phases.clone() } else { traveller.phases };
                format!(r#"{{"valid":{}}}"#, router.is_valid(world, &Traveller { phases, ..own.clone() }, route)?)
            }
            Question::ReleaseRoute { route } => {
                held.remove(&route).map(|_| OK.to_owned()).ok_or_else(|| not_held(&route))?
            }
            Question::Find(fields) => self.find(&fields, &traveller, false)?,
            Question::FindHint(fields) => self.find(&fields, &traveller, true)?,
            Question::FindAll(FindFields { claim: Some(_), .. }) => {
                return Err(Fault::new("bad-value", "only one hint can be claimed at a time"));
            }
            Question::FindAll(fields) => {
                let found = router.find_all(world, &traveller, fields.from.place(), &fields.wanted(graph, false)?)?;
                to_json(&AllAnswer {
                    nodes: found
                        .into_iter()
                        .map(|(node, cost)| FoundAnswer::new(graph, hull, Some((node, cost)), None))
                        .collect(),
                })
            }
            Question::RouteToNearest { from, goals } => {
                let best = router.route_to_nearest(
                    world,
                    &traveller,
                    from.place(),
                    &Vec::from_iter(goals.iter().map(JsonPlace::place)),
                )?;
                let (goal, outcome) =
                    best.map_or((None, Outcome::Unreachable), |(index, route)| (Some(index), Outcome::Arrived(route)));
                to_json(&NearestGoalAnswer { goal, route: RouteAnswer::new(graph, hull, &outcome, None) })
            }
        })
    }

    fn find(&mut self, fields: &FindFields, traveller: &Traveller, free_hint: bool) -> Result<String, Fault> {
        let graph = self.world.graph().clone();
        let found =
            self.router.find(&self.world, traveller, fields.from.place(), &fields.wanted(&graph, free_hint)?)?;
        if let Some((owner, (node, _))) = fields.claim.as_ref().zip(found.as_ref()) {
            self.edit(&traveller.phases)?.claim_hint(*node, owner)?;
        }
        let (node, route) =
            (found.as_ref().map(|(node, route)| (*node, route.cost)), found.as_ref().map(|(_, route)| route));
        Ok(to_json(&FoundAnswer::new(&graph, traveller.hull, node, route)))
    }
}
