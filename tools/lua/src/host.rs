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

    pub fn answer(&mut self, request: Map<String, Value>) -> String {
        let request = Value::Object(request);
        let level = request["level"].as_str().unwrap_or(FIRST_LEVEL);
        match self.session.level(level) {
            // Scripts' blockers are left out: once restored, they would have no script to go with.
            Ok(world) if request["op"] == "save" => {
                let mut copy = world.clone();
                self.owners.iter().for_each(|owner| copy.edit().remove_owner(owner));
                Session::named(level, copy).answer(request.to_string())
            }
            _ => self.session.answer(request.to_string()),
        }
    }
}
