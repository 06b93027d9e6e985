//! One world, and the owners of the scripts that are running in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use nodegraph::query::Session;
use nodegraph::{Graph, World};
use serde_json::{Map, Value, json};

use crate::fault::Fault;

const FIRST_LEVEL: &str = "level";

pub struct Host {
    session: Session,
    levels: Vec<String>,
    owners: BTreeSet<String>,
    scripts_started: u64,
}

impl Host {
    pub fn new(graph: Arc<Graph>) -> Host {
        let (session, levels) = (Session::named(FIRST_LEVEL, World::new(graph)), vec![FIRST_LEVEL.to_owned()]);
        Host { session, levels, owners: BTreeSet::new(), scripts_started: 0 }
    }

    pub fn add_level(&mut self, name: &str, graph: Arc<Graph>) -> Result<(), Fault> {
        if self.session.level(name).is_ok() {
            return Err(Fault::new("duplicate-id", format!("there is a level called {name:?} already")));
        }
        self.session.set_level(name, World::new(graph));
        self.levels.push(name.to_owned());
        Ok(())
    }

    /// Gives a new script its owner. It is numbered, so a reloaded script shares nothing with its old self.
    pub fn start(&mut self, name: &str) -> String {
        self.scripts_started += 1;
        let owner = format!("script {}: {name}", self.scripts_started);
        self.owners.insert(owner.clone());
        owner
    }

    pub fn is_running(&self, owner: &str) -> bool {
        self.owners.contains(owner)
    }

    pub fn stop(&mut self, owner: &str) {
        if self.owners.remove(owner) {
            for level in &self.levels {
                self.session.answer(json!({"op": "remove_owner", "owner": owner, "level": level}).to_string());
            }
        }
    }

    pub fn gate(&self, name: &str, level: Option<&str>) -> Result<Value, Fault> {
        let world = self.session.level(level.unwrap_or(FIRST_LEVEL))?;
        let gate = world.graph().gate_named(name)?;
        Ok(json!({"open": world.is_open(gate), "locked": world.is_locked(gate)}))
    }

    pub fn answer(&mut self, mut request: Map<String, Value>) -> String {
        // Scripts' blockers are left out: once restored, they would have no script to go with.
        if request.get("op").is_some_and(|op| op == "save")
            && let Value::Array(owners) = request.entry("without_owners").or_insert(json!([]))
        {
            owners.extend(self.owners.iter().map(|owner| json!(owner)));
        }
        self.session.answer(Value::Object(request).to_string())
    }
}
