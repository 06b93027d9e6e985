//! The requests that query the world for a traveller: routes, probes, sight and searches for nodes.

use serde::{Deserialize, Serialize};

use super::answer::{EdgeAnswer, FoundAnswer, NearestAnswer, ProbeAnswer, RouteAnswer, SettleAnswer, SightAnswer};
use super::description::Description;
use super::request::{JsonMove, JsonPlace};
use super::{Fault, LevelContext, NamedObjects, OK, answer_route, only, to_json};
use crate::runtime::graph::Graph;
use crate::runtime::route::{Outcome, PendingRoute, Request, RequestError, Traveller, Wanted};

pub(super) const OPS: [&str; 20] = [
    "describe",
    "route",
    "reachable",
    "begin_search",
    "resume_search",
    "cancel_search",
    "probe",
    "nearest",
    "settle",
    "nearest_floor",
    "nearest_edge",
    "random_point",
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
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Question {
    Describe {},
    Route(RouteFields),
    Reachable(RouteFields),
    BeginSearch(RouteFields),
    ResumeSearch {
        search: String,
        work: u64,
    },
    CancelSearch {
        search: String,
    },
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
    NearestFloor {
        at: JsonPlace,
        radius: f32,
    },
    NearestEdge {
        at: JsonPlace,
        radius: f32,
    },
    RandomPoint {
        from: JsonPlace,
        radius: f32,
        seed: u64,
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
        #[serde(default)]
        taut: bool,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RouteFields {
    from: JsonPlace,
    to: JsonPlace,
    smooth: Option<bool>,
    #[serde(default)]
    taut: bool,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    explain: bool,
    #[serde(default)]
    buttons: bool,
    budget: Option<u64>,
    #[serde(default)]
    slack: f32,
    hold: Option<String>,
    search: Option<String>,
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
    #[serde(default)]
    taut: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sphere {
    at: JsonPlace,
    distance: f32,
}

impl RouteFields {
    fn request(&self, traveller: Traveller) -> Request {
        let (&RouteFields { taut, partial, budget, slack, .. }, smooth) = (self, self.smooth.unwrap_or(true));
        Request { from: self.from.place(), to: self.to.place(), traveller, smooth, taut, partial, budget, slack }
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
            taut: self.taut,
        })
    }
}

#[derive(Serialize)]
struct NearestGoalAnswer<'a> {
    goal: Option<usize>,
    #[serde(flatten)]
    route: RouteAnswer<'a>,
}

impl NamedObjects {
    fn hold(&mut self, name: Option<String>, traveller: &Traveller, outcome: &Outcome) {
        match (name, outcome.route()) {
            (Some(name), Some(route)) => drop(self.routes.insert(name, (traveller.clone(), route.clone()))),
            (Some(name), None) => drop(self.routes.remove(&name)),
            (None, _) => {}
        }
    }
}

impl LevelContext<'_> {
    pub(super) fn ask(&mut self, question: Question, traveller: Traveller) -> Result<String, Fault> {
        let LevelContext { world, router, named } = self;
        let (graph, hull) = (&*world.graph().clone(), traveller.hull);
        let no_search = |name: &str| Fault::new("unknown-search", format!("no search is under way as {name:?}"));
        Ok(match question {
            Question::Describe {} => to_json(&Description::new(graph)),
            Question::Route(RouteFields { search: Some(_), .. })
            | Question::Reachable(RouteFields { search: Some(_), .. }) => {
                return Err(Fault::new("bad-request", "only `begin_search` takes `search`"));
            }
            Question::BeginSearch(RouteFields { explain: true, .. }) => {
                return Err(Fault::new("bad-request", "a search cannot `explain`; ask for a `route`"));
            }
            Question::BeginSearch(RouteFields { buttons: true, .. }) => {
                return Err(Fault::new("bad-request", "a search cannot use `buttons`; ask for a `route`"));
            }
            Question::Route(RouteFields { buttons: true, hold: Some(_), .. }) => {
                return Err(Fault::new(
                    "bad-request",
                    "a route with `buttons` cannot be held, as it passes shut gates",
                ));
            }
            Question::BeginSearch(fields) => {
                let name = fields.search.clone().ok_or_else(|| Fault::new("bad-value", "give a `search` name"))?;
                let request = fields.request(traveller);
                request.traveller.costs.check().and(request.from.position(graph)).and(request.to.position(graph))?;
                RequestError::check_amount(request.slack)?;
                named.searches.insert(name, (PendingRoute::new(request), fields.hold));
                OK.to_owned()
            }
            Question::ResumeSearch { search, work } => {
                let (pending, _) = named.searches.get_mut(&search).ok_or_else(|| no_search(&search))?;
                let Some(outcome) = pending.resume(world, router, work)? else {
                    return Ok(r#"{"status":"pending"}"#.to_owned());
                };
                let (pending, hold) = named.searches.remove(&search).ok_or_else(|| no_search(&search))?;
                named.hold(hold, &pending.request().traveller, &outcome);
                to_json(&RouteAnswer::new(graph, pending.request().traveller.hull, &outcome, None))
            }
            Question::CancelSearch { search } => {
                named.searches.remove(&search).map(|_| OK.to_owned()).ok_or_else(|| no_search(&search))?
            }
            Question::Route(fields) => {
                let request = fields.request(traveller);
                let (answer, outcome) = answer_route(router, world, &request, fields.buttons, fields.explain)?;
                named.hold(fields.hold, &request.traveller, &outcome);
                answer
            }
            Question::Reachable(fields) if fields.buttons => {
                let request = Request { smooth: false, taut: false, partial: false, ..fields.request(traveller) };
                only("reachable", &matches!(router.plan(world, &request)?.outcome, Outcome::Arrived(_)))
            }
            Question::Reachable(fields) => only("reachable", &router.reachable(world, &fields.request(traveller))?),
            Question::Probe { from, to, by } => {
                let probe = router.probe(world, &traveller, by.0, from.place(), to.place())?;
                to_json(&ProbeAnswer::new(graph, hull, &probe))
            }
            Question::Nearest { from } => {
                to_json(&NearestAnswer::new(graph, hull, router.nearest(world, &traveller, from.position(graph)?)?))
            }
            Question::Settle { at } => {
                to_json(&SettleAnswer::new(graph, hull, router.settle(world, &traveller, at.position(graph)?)?))
            }
            Question::NearestFloor { at, radius } => {
                only("at", &router.nearest_floor(world, &traveller, at.position(graph)?, radius)?)
            }
            Question::NearestEdge { at, radius } => {
                let edge = router.nearest_edge(world, &traveller, at.position(graph)?, radius)?;
                to_json(&EdgeAnswer::new(graph, hull, edge))
            }
            Question::RandomPoint { from, radius, seed } => {
                only("at", &router.random_point(world, &traveller, from.place(), radius, seed)?)
            }
            Question::Sight { from, to } => {
                let hits = world.sight(from.position(graph)?, to.position(graph)?, &traveller.phases);
                to_json(&SightAnswer::new(graph, &hits))
            }
            Question::CanSee { from, to } => {
                only("clear", &world.can_see(from.position(graph)?, to.position(graph)?, &traveller.phases))
            }
            Question::CheckRoute { route: name } => {
                let (own, route) = named.route(&name)?;
                let phases = if traveller.phases.is_empty() { own.phases.clone() } else { traveller.phases };
                only("valid", &router.is_valid(world, &Traveller { phases, ..own.clone() }, route)?)
            }
            Question::ReleaseRoute { route } => {
                named.route(&route)?;
                named.routes.remove(&route);
                OK.to_owned()
            }
            Question::Find(fields) => self.find(&fields, &traveller, false)?,
            Question::FindHint(fields) => self.find(&fields, &traveller, true)?,
            Question::FindAll(FindFields { claim: Some(_), .. }) => {
                return Err(Fault::new("bad-value", "only one hint can be claimed at a time"));
            }
            Question::FindAll(fields) => {
                let found = router.find_all(world, &traveller, fields.from.place(), &fields.wanted(graph, false)?)?;
                let nodes = found.into_iter().map(|found| FoundAnswer::new(graph, hull, Some(found), None));
                only("nodes", &Vec::from_iter(nodes))
            }
            Question::RouteToNearest { from, goals, taut } => {
                let goals = Vec::from_iter(goals.iter().map(JsonPlace::place));
                let best = router.route_to_nearest(world, &traveller, from.place(), &goals)?;
                let (goal, mut outcome) =
                    best.map_or((None, Outcome::Unreachable), |(index, route)| (Some(index), Outcome::Arrived(route)));
                if let Some(index) = goal.filter(|_| taut) {
                    let request = Request::new(from.place(), goals[index].clone()).by(traveller).taut(true);
                    outcome = router.route(world, &request)?;
                }
                to_json(&NearestGoalAnswer { goal, route: RouteAnswer::new(graph, hull, &outcome, None) })
            }
        })
    }

    fn find(&mut self, fields: &FindFields, traveller: &Traveller, free_hint: bool) -> Result<String, Fault> {
        let graph = self.world.graph().clone();
        let found = self.router.find(self.world, traveller, fields.from.place(), &fields.wanted(&graph, free_hint)?)?;
        if let Some((owner, (node, _))) = fields.claim.as_ref().zip(found.as_ref()) {
            self.edit(&traveller.phases)?.claim_hint(*node, owner)?;
        }
        let node = found.as_ref().map(|(node, route)| (*node, route.cost));
        let route = found.as_ref().map(|(_, route)| route);
        Ok(to_json(&FoundAnswer::new(&graph, traveller.hull, node, route)))
    }
}
