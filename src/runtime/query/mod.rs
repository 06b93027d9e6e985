//! JSON requests and answers, one per line, for the `query` command and for bindings. `docs/reference/queries.md` lists
//! them.

mod answer;
mod changes;
mod characters;
mod description;
mod graph_edits;
mod questions;
mod request;
mod saves;
mod step_answer;
mod travel;

use std::collections::HashMap;

use serde::Serialize;

use crate::runtime::graph::UnknownName;
use crate::runtime::route::{Outcome, PendingRoute, Plan, Request, RequestError, Route, Router, Traveller};
use crate::runtime::world::{Atlas, ChangeError, World};
#[cfg(feature = "compile")]
pub(crate) use answer::LabelsAnswer;
use answer::RouteAnswer;

/// The longest request that a [`Session`] answers.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

const OK: &str = r#"{"ok":true}"#;

/// The name of the level that [`Session::new`] starts with.
const ONLY_LEVEL: &str = "level";

/// Answers JSON requests about one or more levels.
#[derive(Debug)]
pub struct Session {
    atlas: Atlas,
    /// The level that a request uses if it names none.
    default_level: String,
    router: Router,
    /// By level.
    named: HashMap<String, NamedObjects>,
}

/// The named routes, searches and characters that requests have created in one level.
#[derive(Debug, Default)]
struct NamedObjects {
    routes: HashMap<String, (Traveller, Route)>,
    /// Each search, with the name under which its route will be held.
    searches: HashMap<String, (PendingRoute, Option<String>)>,
    characters: characters::Characters,
}

impl NamedObjects {
    fn route(&self, name: &str) -> Result<&(Traveller, Route), Fault> {
        self.routes.get(name).ok_or_else(|| Fault::new("unknown-route", format!("no route is held as {name:?}")))
    }
}

/// The mutable state that a request about one level uses.
struct LevelContext<'a> {
    world: &'a mut World,
    router: &'a mut Router,
    named: &'a mut NamedObjects,
}

/// The `error` object of a refused request.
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
            RequestError::UnknownBody => Fault::new("unknown-body", error),
            RequestError::UnknownHull(_) => Fault::new("unknown-hull", error),
            RequestError::BadPosition(_)
            | RequestError::NotProbed(_)
            | RequestError::BadFactor(_)
            | RequestError::BadRate(_)
            | RequestError::RadiusTooLarge { .. }
            | RequestError::BadAmount(_) => Fault::new("bad-value", error),
        }
    }
}

impl From<ChangeError> for Fault {
    fn from(error: ChangeError) -> Fault {
        let code = match error {
            ChangeError::BadValue(_) => "bad-value",
            ChangeError::UnknownBlocker(_) => "unknown-blocker",
            ChangeError::UnknownDanger(_) => "unknown-danger",
            ChangeError::UnknownBody => "unknown-body",
            ChangeError::UnknownName(unknown) => return unknown.into(),
            ChangeError::DuplicateId(_) => "duplicate-id",
            ChangeError::TooMany(_) | ChangeError::TooManyEdits(..) => "limit",
            ChangeError::Refused { .. } => "refused",
            ChangeError::HintUnavailable(_) => "hint-unavailable",
        };
        Fault::new(code, error)
    }
}

pub(crate) fn to_json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer has only string keys")
}

/// Writes an answer that has one field.
fn only(field: &str, value: &impl Serialize) -> String {
    format!(r#"{{"{field}":{}}}"#, to_json(value))
}

/// Answers one request for a route as the `route` op does, with `explain` set.
#[doc(hidden)]
pub fn explained_route(
    router: &mut Router,
    world: &World,
    request: &Request,
    buttons: bool,
) -> Result<String, RequestError> {
    answer_route(router, world, request, buttons, true).map(|(answer, _)| answer)
}

fn answer_route(
    router: &mut Router,
    world: &World,
    request: &Request,
    buttons: bool,
    explain: bool,
) -> Result<(String, Outcome), RequestError> {
    let Plan { outcome, stops } = match buttons {
        true => router.plan(world, request)?,
        false => Plan { outcome: router.route(world, request)?, stops: Vec::new() },
    };
    let has_arrived = matches!(outcome, Outcome::Arrived(_));
    let diagnosis =
        explain.then(|| if has_arrived { Ok(None) } else { router.diagnose(world, request) }).transpose()?;
    let answer = RouteAnswer::new(world.graph(), request.traveller.hull, &outcome, diagnosis);
    Ok((to_json(&answer.with_stops(world.graph(), buttons.then_some(&stops))), outcome))
}

impl Session {
    /// Creates a session with one level, which is called `level`.
    pub fn new(world: World) -> Session {
        Session::named(ONLY_LEVEL, world)
    }

    /// Creates a session with one named level. Requests that name no level use it.
    pub fn named(level: &str, world: World) -> Session {
        let (atlas, router) = (Atlas::new(), Router::new());
        let mut session = Session { atlas, default_level: level.to_owned(), router, named: HashMap::new() };
        session.set_level(level, world);
        session
    }

    /// Adds or replaces a level. Replacing it discards the routes, searches and characters that requests created in it.
    pub fn set_level(&mut self, name: &str, world: World) {
        self.atlas.set_level(name, world);
        self.named.remove(name);
    }

    /// The current state of the first level.
    pub fn world(&self) -> &World {
        self.atlas.level(&self.default_level).expect("a session's levels are never removed")
    }

    /// The first level, for changing. To give it another graph, use [`set_level`](Session::set_level), because held
    /// routes and followers use this graph's ids.
    pub fn world_mut(&mut self) -> &mut World {
        self.atlas.level_mut(&self.default_level).expect("a session's levels are never removed")
    }

    /// The state of the level with that name.
    pub fn level(&self, name: &str) -> Result<&World, UnknownName> {
        self.atlas.level(name)
    }

    /// Every `op` that a request may have.
    pub fn ops() -> impl Iterator<Item = &'static str> {
        [&changes::OPS[..], &graph_edits::OPS, &questions::OPS, &characters::OPS, &travel::OPS].concat().into_iter()
    }

    /// Answers one request, on one line. A bad request gets an `error` object and changes nothing.
    pub fn answer(&mut self, request: impl AsRef<[u8]>) -> String {
        self.perform(request.as_ref()).unwrap_or_else(|error| only("error", &error))
    }

    fn perform(&mut self, line: &[u8]) -> Result<String, Fault> {
        if line.len() > MAX_REQUEST_BYTES {
            return Err(Fault::new("limit", format!("a request may be at most {} MiB long", MAX_REQUEST_BYTES >> 20)));
        }
        let mut fields = request::Fields::parse(line)?;
        let (phases, name) = (fields.phases()?, fields.take("level")?.unwrap_or_else(|| self.default_level.clone()));
        let (world, op) = (self.atlas.level_mut(&name)?, fields.op().to_owned());
        let mut level =
            LevelContext { world, router: &mut self.router, named: self.named.entry(name.clone()).or_default() };
        let is_among = |ops: &[&str]| ops.contains(&op.as_str());
        if is_among(&changes::OPS) {
            return level.change(fields.into_op()?, &phases);
        }
        if is_among(&graph_edits::OPS) {
            return fields.into_op::<graph_edits::GraphEdit>()?.apply(level.world, &phases);
        }
        let (count, has_phases) = (fields.count(), !phases.is_empty());
        let traveller = fields.traveller(level.world.graph(), phases)?;
        if is_among(&questions::OPS) {
            level.ask(fields.into_op()?, traveller)
        } else if is_among(&characters::OPS) {
            let traveller = (has_phases || fields.count() < count).then_some(traveller);
            if traveller.is_some() && !is_among(&characters::OPS_WITH_A_TRAVELLER) {
                let message = format!("`{op}` takes no hull, phase or the like: `set_traveller` changes a follower's");
                return Err(Fault::new("bad-request", message));
            }
            level.run_order(fields.into_op()?, traveller)
        } else if is_among(&travel::OPS) {
            self.travel(fields.into_op()?, &name, traveller)
        } else {
            let hint = crate::base::wording::nearest(&op, Session::ops()).map(|op| format!("; did you mean `{op}`?"));
            Err(Fault::new("bad-request", format!("no op is called {op:?}{}", hint.unwrap_or_default())))
        }
    }
}
