//! A way into a world: the world's own, or a script's.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{LuaString, UserData, UserDataMethods, Value as LuaValue};
use nodegraph::Graph;
use serde_json::{Map, Value};

use crate::fault::{Fault, Reply};
use crate::graph::LuaGraph;
use crate::host::Host;
use crate::script;
use crate::tables::{Json, fields_of};

pub struct Handle {
    /// Never borrowed across a call into Lua: any such call may collect a script, whose drop borrows it too.
    host: Rc<RefCell<Host>>,
    /// `None` for the world's own.
    owner: Option<String>,
}

impl Handle {
    pub fn of_new_world(graph: Arc<Graph>) -> Handle {
        Handle { host: Rc::new(RefCell::new(Host::new(graph))), owner: None }
    }

    fn start(&self, name: &str) -> Handle {
        Handle { host: self.host.clone(), owner: Some(self.host.borrow_mut().start(name)) }
    }

    fn stop(&self) {
        self.owner.iter().for_each(|owner| self.host.borrow_mut().stop(owner));
    }

    fn require_running(&self) -> Result<(), Fault> {
        let is_running = self.owner.as_ref().is_none_or(|owner| self.host.borrow().is_running(owner));
        if is_running { Ok(()) } else { Err(Fault::new("stopped", "the script has stopped")) }
    }

    /// Tables and JSON text both come this way, so neither can make a blocker that outlives its script.
    fn answer(&self, mut request: Map<String, Value>) -> Result<String, Fault> {
        self.require_running()?;
        self.owner.iter().try_for_each(|owner| script::sign(&mut request, owner))?;
        Ok(self.host.borrow_mut().answer(request))
    }

    fn answer_text(&self, text: &[u8]) -> Result<String, Fault> {
        match parse(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))? {
            Value::Object(request) => self.answer(request),
            _ => Err(Fault::new("bad-request", "a request is an object with an `op`")),
        }
    }

    fn answer_table(&self, table: &LuaValue, op: Option<String>) -> Result<Json, Fault> {
        let mut request = fields_of(table)?;
        request.extend(op.map(|op| ("op".to_owned(), op.into())));
        // A saved state stays as text, because tables would lose its nulls and its empty maps.
        if let Some(Value::String(state)) = request.get("state") {
            request["state"] = parse(state.as_bytes())?;
        }
        let mut answer = parse(self.answer(request)?.as_bytes())?;
        if let Some(state) = answer.get_mut("state") {
            *state = state.to_string().into();
        }
        // Lua counts a list from 1.
        if let Some(index) = answer["goal"].as_u64() {
            answer["goal"] = (index + 1).into();
        }
        Fault::in_answer(&answer).map_or(Ok(Json(answer)), Err)
    }
}

fn parse(text: &[u8]) -> Result<Value, Fault> {
    serde_json::from_slice(text).map_err(|error| Fault::new("syntax", error))
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.stop();
    }
}

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("request", |_, handle, (table, op): (LuaValue, Option<String>)| {
            Ok(Reply(handle.answer_table(&table, op)))
        });
        methods.add_method("json", |_, handle, text: LuaString| {
            Ok(handle.answer_text(&text.as_bytes()).unwrap_or_else(|fault| fault.to_json()))
        });
        methods.add_method("gate", |_, handle, (name, level): (String, Option<String>)| {
            let state = handle.require_running().and_then(|()| handle.host.borrow().gate(&name, level.as_deref()));
            Ok(Reply(state.map(Json)))
        });
        methods.add_method("add_level", |_, handle, (name, graph): (String, LuaGraph)| {
            Ok(Reply(handle.host.borrow_mut().add_level(&name, graph.0).map(|()| true)))
        });
        methods.add_method("start", |_, handle, name: String| Ok(handle.start(&name)));
        methods.add_method("owner", |_, handle, ()| Ok(handle.owner.clone()));
        methods.add_method("is_running", |_, handle, ()| Ok(handle.require_running().is_ok()));
        methods.add_method("stop", |_, handle, ()| {
            handle.stop();
            Ok(())
        });
    }
}
