//! JSON requests and answers, one per line, for the `query` command and for bindings. `docs/queries.md` lists them.

mod answer;
mod changes;
mod questions;
mod request;

use std::collections::HashMap;

use serde::Serialize;

use crate::graph::UnknownName;
use crate::route::{Request, RequestError, Route, Router, Traveller};
use crate::world::{ChangeError, World};
#[cfg(feature = "compile")]
pub(crate) use answer::LabelsAnswer;
use answer::RouteAnswer;

const OK: &str = r#"{"ok":true}"#;

/// A [`World`] and a [`Router`] that speak JSON.
#[derive(Debug)]
pub struct Session {
    world: World,
    router: Router,
    held: HashMap<String, (Traveller, Route)>,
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
            RequestError::BadPosition(_) | RequestError::NotProbed(_) | RequestError::BadFactor(_) => {
                Fault::new("bad-value", error)
            }
        }
    }
}

impl From<ChangeError> for Fault {
    fn from(error: ChangeError) -> Fault {
        let code = match error {
            ChangeError::BadValue(_) => "bad-value",
            ChangeError::UnknownBlocker(_) => "unknown-blocker",
            ChangeError::UnknownDanger(_) => "unknown-danger",
            ChangeError::DuplicateId(_) => "duplicate-id",
            ChangeError::TooMany(_) => "limit",
            ChangeError::HintUnavailable(_) => "hint-unavailable",
        };
        Fault::new(code, error)
    }
}

pub(crate) fn to_json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer has only string keys")
}

/// Answers one request for a route as the `route` op does, with `explain` set.
pub fn explained_route(router: &mut Router, world: &World, request: &Request) -> Result<String, RequestError> {
    let (outcome, diagnosis) = (router.route(world, request)?, router.diagnose(world, request)?);
    Ok(to_json(&RouteAnswer::new(world.graph(), request.traveller.hull, &outcome, Some(diagnosis))))
}

impl Session {
    /// Starts from this state.
    pub fn new(world: World) -> Session {
        Session { world, router: Router::new(), held: HashMap::new() }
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
        self.perform(request.as_ref()).unwrap_or_else(|error| to_json(&Failure { error }))
    }

    fn perform(&mut self, line: &[u8]) -> Result<String, Fault> {
        let mut fields = request::Fields::parse(line)?;
        let phases = fields.phases()?;
        if changes::OPS.contains(&fields.op()) {
            self.change(fields.into_op()?, &phases)
        } else if questions::OPS.contains(&fields.op()) {
            let traveller = fields.traveller(self.world.graph(), phases)?;
            self.ask(fields.into_op()?, traveller)
        } else {
            let hint = crate::wording::nearest(fields.op(), changes::OPS.into_iter().chain(questions::OPS))
                .map(|op| format!("; did you mean `{op}`?"));
            Err(Fault::new("bad-request", format!("no op is called {:?}{}", fields.op(), hint.unwrap_or_default())))
        }
    }
}
