//! A loaded graph, and its names and ids.

use std::sync::Arc;

use mlua::{FromLua, Lua, LuaString, UserData, UserDataMethods, UserDataRef, Value};
use nodegraph::{Entity, Graph, NodeId};
use serde_json::json;

use crate::fault::Fault;
use crate::tables::Json;

pub struct LuaGraph(pub Arc<Graph>);

impl LuaGraph {
    pub fn new(graph: Graph) -> LuaGraph {
        LuaGraph(Arc::new(graph))
    }

    pub fn load(path: &LuaString) -> Result<LuaGraph, Fault> {
        let path = path.to_str().map_err(|_| Fault::new("bad-value", "the path is not UTF-8"))?;
        let about_path = |fault: Fault| Fault { message: format!("{}: {}", &*path, fault.message), ..fault };
        Graph::load(&*path).map(LuaGraph::new).map_err(|error| about_path(error.into()))
    }

    fn node(&self, which: &Value) -> Option<Json> {
        let id = match which {
            Value::String(name) => self.0.node_named(&name.to_str().ok()?).ok()?,
            Value::Number(id) if f64::from(*id as u32) == *id => NodeId(*id as u32),
            _ => NodeId(which.as_u32()?),
        };
        let node = self.0.nodes().get(id.index())?;
        Some(Json(json!({"id": id, "name": node.name, "at": node.at})))
    }
}

impl FromLua for LuaGraph {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<LuaGraph> {
        Ok(LuaGraph(UserDataRef::<LuaGraph>::from_lua(value, lua)?.0.clone()))
    }
}

impl UserData for LuaGraph {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("warm", |_, graph, ()| {
            graph.0.warm();
            Ok(())
        });
        methods
            .add_method("hulls", |_, graph, ()| Ok(Vec::from_iter(graph.0.hulls().iter().map(|it| it.name.clone()))));
        methods
            .add_method("gates", |_, graph, ()| Ok(Vec::from_iter(graph.0.gates().iter().map(|it| it.name.clone()))));
        methods.add_method("entities", |_, graph, ()| {
            let entity = |it: &Entity| json!({"name": it.name, "kind": it.kind, "at": it.centre()});
            Ok(Json(graph.0.entities().iter().map(entity).collect()))
        });
        methods.add_method("node_count", |_, graph, ()| Ok(graph.0.nodes().len()));
        methods.add_method("node", |_, graph, which: Value| Ok(graph.node(&which)));
    }
}
