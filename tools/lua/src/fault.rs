//! Refusals, as JSON and as Lua's `nil, message, code`.

use mlua::{IntoLua, IntoLuaMulti, Lua, MultiValue, Nil};
use nodegraph::{LoadError, UnknownName};
use serde_json::{Value, json};

pub struct Fault {
    pub code: String,
    pub message: String,
}

impl Fault {
    pub fn new(code: &str, message: impl ToString) -> Fault {
        Fault { code: code.to_owned(), message: message.to_string() }
    }

    pub fn in_answer(answer: &Value) -> Option<Fault> {
        let error = answer.get("error")?;
        Some(Fault::new(error["code"].as_str()?, error["message"].as_str()?))
    }

    pub fn to_json(&self) -> String {
        json!({"error": {"code": self.code, "message": self.message}}).to_string()
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Fault {
        Fault::new(&format!("unknown-{}", error.kind), error)
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Fault {
        let code = match error {
            LoadError::Io(_) => "io",
            LoadError::TooNew(_) => "too-new",
            _ => "bad-graph",
        };
        Fault::new(code, error)
    }
}

/// A value, or `nil, message, code`.
pub struct Reply<T>(pub Result<T, Fault>);

impl<T: IntoLua> IntoLuaMulti for Reply<T> {
    fn into_lua_multi(self, lua: &Lua) -> mlua::Result<MultiValue> {
        match self.0 {
            Ok(value) => value.into_lua_multi(lua),
            Err(Fault { code, message }) => (Nil, message, code).into_lua_multi(lua),
        }
    }
}
