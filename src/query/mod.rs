//! JSON requests and answers, one per line, for the `query` command and for bindings. `docs/queries.md` lists them.

mod answer;
mod request;

use serde::Serialize;

use crate::graph::UnknownName;
use crate::route::{Request, RequestError, Router};
use crate::world::World;
use answer::{NearestAnswer, ProbeAnswer, RouteAnswer, SettleAnswer, SightAnswer};
use request::Op;

/// A [`World`] and a [`Router`] that speak JSON.
#[derive(Debug)]
pub struct Session {
    world: World,
    router: Router,
}

/// Why a request was turned down.
#[derive(Serialize)]
struct Fault {
    code: String,
    message: String,
}

impl Fault {
    fn new(code: &str, message: impl ToString) -> Fault {
        Fault { code: code.to_owned(), message: message.to_string() }
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Fault {
        Fault::new(&format!("unknown-{}", error.kind), error)
    }
}

impl From<RequestError> for Fault {
    fn from(error: RequestError) -> Fault {
        match error {
            RequestError::UnknownName(unknown) => unknown.into(),
            RequestError::UnknownNode(_) => Fault::new("unknown-node", error),
            RequestError::UnknownHull(_) => Fault::new("unknown-hull", error),
            RequestError::BadPosition(_) | RequestError::NotProbed(_) => Fault::new("bad-value", error),
        }
    }
}

pub(crate) fn to_json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer has only string keys")
}

/// Answers one request for a route as the `route` op does, with `explain` set.
pub fn explained_route(router: &mut Router, world: &World, request: &Request) -> Result<String, RequestError> {
    route(router, world, request, true)
}

fn route(router: &mut Router, world: &World, request: &Request, explain: bool) -> Result<String, RequestError> {
    let outcome = router.route(world, request)?;
    let diagnosis = if explain { Some(router.diagnose(world, request)?) } else { None };
    Ok(to_json(&RouteAnswer::new(world.graph(), request.traveller.hull, &outcome, diagnosis)))
}

impl Session {
    /// Starts from this state.
    pub fn new(world: World) -> Session {
        Session { world, router: Router::new() }
    }

    /// The state that requests have left.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Answers one request, on one line. A bad request gets an `error` object and changes nothing.
    pub fn answer(&mut self, request: impl AsRef<[u8]>) -> String {
        #[derive(Serialize)]
        struct Failure {
            error: Fault,
        }
        request::parse(request.as_ref())
            .and_then(|op| self.perform(op))
            .unwrap_or_else(|error| to_json(&Failure { error }))
    }

    fn perform(&mut self, op: Op) -> Result<String, Fault> {
        let Session { world, router } = self;
        let graph = &*world.graph().clone();
        Ok(match op {
            Op::Route(asked) => route(router, world, &asked.request(graph)?, asked.explain)?,
            Op::Reachable(asked) => format!(r#"{{"reachable":{}}}"#, router.reachable(world, &asked.request(graph)?)?),
            Op::Probe { from, to, hull, by, keys } => {
                let traveller = request::traveller(graph, hull.as_deref(), None, keys)?;
                let probe = router.probe(world, &traveller, by.0, from.place(), to.place())?;
                to_json(&ProbeAnswer::new(graph, traveller.hull, &probe))
            }
            Op::Nearest { from, hull, moves, keys } => {
                let traveller = request::traveller(graph, hull.as_deref(), moves.as_deref(), keys)?;
                to_json(&NearestAnswer::new(
                    graph,
                    traveller.hull,
                    router.nearest(world, &traveller, from.position(graph)?)?,
                ))
            }
            Op::Settle { at, hull, moves, keys } => {
                let traveller = request::traveller(graph, hull.as_deref(), moves.as_deref(), keys)?;
                to_json(&SettleAnswer::new(
                    graph,
                    traveller.hull,
                    router.settle(world, &traveller, at.position(graph)?)?,
                ))
            }
            Op::Sight { from, to } => {
                to_json(&SightAnswer::new(graph, &world.sight(from.position(graph)?, to.position(graph)?)))
            }
            Op::Set { open: None, locked: None, .. } => {
                return Err(Fault::new("bad-value", "give `open`, `locked` or both"));
            }
            Op::Set { gate, open, locked } => {
                let gate = graph.gate_named(&gate)?;
                world.set_open(gate, open.unwrap_or(world.is_open(gate)));
                world.set_locked(gate, locked.unwrap_or(world.is_locked(gate)));
                r#"{"ok":true}"#.to_owned()
            }
        })
    }
}
