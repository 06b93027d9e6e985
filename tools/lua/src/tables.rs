//! Lua's tables to JSON's values, and back.

use mlua::{IntoLua, Lua, Table, Value as LuaValue};
use serde_json::{Map, Value};

use crate::fault::Fault;

/// Deeper than any request. It is what stops a table that holds itself.
const MAX_DEPTH: usize = 16;

/// An empty table could be a list or a map. These are the only fields for which it is a map.
const MAPS: [&str; 2] = ["move_costs", "tag_costs"];

/// It becomes plain tables, with `nil` for null.
pub struct Json(pub Value);

impl IntoLua for Json {
    fn into_lua(self, lua: &Lua) -> mlua::Result<LuaValue> {
        match self.0 {
            Value::Null => Ok(LuaValue::Nil),
            Value::Bool(value) => value.into_lua(lua),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => whole.into_lua(lua),
                None => number.as_f64().into_lua(lua),
            },
            Value::String(text) => text.into_lua(lua),
            Value::Array(items) => lua.create_sequence_from(items.into_iter().map(Json)).map(LuaValue::Table),
            Value::Object(fields) => {
                lua.create_table_from(fields.into_iter().map(|(name, value)| (name, Json(value)))).map(LuaValue::Table)
            }
        }
    }
}

/// The fields of a request. `nil` has none.
pub fn fields_of(request: &LuaValue) -> Result<Map<String, Value>, Fault> {
    match json_of(request, "request", 0)? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        Value::Array(items) if items.is_empty() => Ok(Map::new()),
        _ => Err(Fault::new("bad-request", "a request is a table of named fields")),
    }
}

fn bad(field: &str, complaint: &str) -> Fault {
    Fault::new("bad-value", format!("`{field}` {complaint}"))
}

/// `field` is the name of the nearest field that holds the value.
fn json_of(value: &LuaValue, field: &str, depth: usize) -> Result<Value, Fault> {
    match value {
        LuaValue::Nil => Ok(Value::Null),
        LuaValue::Boolean(value) => Ok((*value).into()),
        LuaValue::Integer(whole) => Ok((*whole).into()),
        // JSON would make it null, which reads as a field left out.
        LuaValue::Number(number) if !number.is_finite() => Err(bad(field, "holds a number that is not finite")),
        // In Lua, `1e3` and `6 / 2` are floats, and still serve as a budget or an id.
        LuaValue::Number(number) if *number == (*number as i64) as f64 => Ok((*number as i64).into()),
        LuaValue::Number(number) => Ok((*number).into()),
        LuaValue::String(text) => Ok((*text.to_str().map_err(|_| bad(field, "is not UTF-8"))?).into()),
        LuaValue::Table(_) if depth == MAX_DEPTH => Err(bad(field, "is nested too deeply, or holds itself")),
        LuaValue::Table(table) => json_of_table(table, field, depth + 1),
        other => Err(bad(field, &format!("cannot hold a {}", other.type_name()))),
    }
}

fn json_of_table(table: &Table, field: &str, depth: usize) -> Result<Value, Fault> {
    let (mut items, mut fields, mut entries) = (Vec::new(), Map::new(), 0);
    for pair in table.pairs::<LuaValue, LuaValue>() {
        entries += 1;
        if let (LuaValue::String(name), value) = pair.map_err(|error| bad(field, &error.to_string()))? {
            let name = name.to_str().map_err(|_| bad(field, "has a key that is not UTF-8"))?;
            fields.insert((*name).to_owned(), json_of(&value, &name, depth)?);
        }
    }
    for item in table.sequence_values::<LuaValue>() {
        items.push(json_of(&item.map_err(|error| bad(field, &error.to_string()))?, field, depth)?);
    }
    if entries == fields.len() && (entries > 0 || MAPS.contains(&field)) {
        Ok(fields.into())
    } else if entries == items.len() {
        Ok(items.into())
    } else {
        Err(bad(field, "must be a list with no gaps, or have only names for keys"))
    }
}
