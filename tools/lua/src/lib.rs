//! nodegraph as a Lua module. `docs/programming/c-and-lua.md` is the manual.
//!
//! The Rust half returns each refusal as `nil, message, code`. `nodegraph.lua` wraps it in what scripts see, because
//! only Lua code can raise a plain string at the caller's line, or let a script yield inside a protected call.

mod fault;
mod graph;
mod handle;
mod host;
mod script;
mod tables;

use mlua::{Lua, LuaString, Table};
use nodegraph::Graph;
use nodegraph::query::Session;

use fault::Reply;
use graph::LuaGraph;
use handle::Handle;

#[mlua::lua_module(name = "nodegraph")]
fn open(lua: &Lua) -> mlua::Result<Table> {
    let core = lua.create_table()?;
    core.set("version", env!("CARGO_PKG_VERSION"))?;
    core.set("ops", Vec::from_iter(Session::ops()))?;
    core.set("load", lua.create_function(|_, path: LuaString| Ok(Reply(LuaGraph::load(&path))))?)?;
    let from_bytes = |bytes: LuaString| Ok(LuaGraph::new(Graph::from_bytes(&bytes.as_bytes())?));
    core.set("from_bytes", lua.create_function(move |_, bytes| Ok(Reply(from_bytes(bytes))))?)?;
    core.set("world", lua.create_function(|_, graph: LuaGraph| Ok(Handle::of_new_world(graph.0)))?)?;
    lua.load(include_str!("nodegraph.lua")).set_name("=nodegraph").call(core)
}
