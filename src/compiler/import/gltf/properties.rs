//! Reads an object's custom properties. Mappers type them into a form, so a flag may be a number and a list may be
//! text.

use serde_json::Value;

use super::scene::Object;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Move;
use crate::base::wording;

/// A value of the wrong kind is reported, and read as absent.
pub(super) struct Properties<'a> {
    object: &'a Object<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
    asked: Vec<&'static str>,
}

impl<'a> Properties<'a> {
    pub fn new(object: &'a Object<'a>, diagnostics: &'a mut Vec<Diagnostic>) -> Properties<'a> {
        Properties { object, diagnostics, asked: Vec::new() }
    }

    /// Warns of each property whose name is close to, but not the same as, one that has been read.
    pub fn warn_of_typos(&mut self) {
        for key in self.object.node.extras.as_object().into_iter().flat_map(|all| all.keys()) {
            if let Some(known) = wording::nearest(key, self.asked.iter().copied()).filter(|known| known != key) {
                let warning = self.object.warning(format!("the property `{key}` is not read"));
                self.diagnostics.push(warning.with_help(format!("did you mean `{known}`?")));
            }
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// A field that is left blank is absent.
    fn get<T>(&mut self, key: &'static str, must_be: &str, convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.asked.push(key);
        let value = self.object.node.extras.get(key).filter(|value| !value.is_null() && *value != "")?;
        let converted = convert(value);
        if converted.is_none() {
            self.diagnostics.push(self.object.error(format!("`{key}` must be {must_be}, and is {value}")));
        }
        converted
    }

    pub fn required<T>(&mut self, key: &'static str, read: fn(&mut Self, &'static str) -> Option<T>) -> Option<T> {
        let known = self.diagnostics.len();
        let value = read(self, key);
        if value.is_none() && self.diagnostics.len() == known {
            self.diagnostics.push(self.object.error(format!("it needs the custom property `{key}`")));
        }
        value
    }

    pub fn text(&mut self, key: &'static str) -> Option<String> {
        self.get(key, "text", text)
    }

    pub fn number(&mut self, key: &'static str) -> Option<f32> {
        let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        self.get(key, "a number", number).map(|number| number as f32)
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.get(key, "true or false", |value| match text(value)?.to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => Some(true),
            "false" | "no" | "0" | "0.0" => Some(false),
            _ => None,
        })
    }

    pub fn list(&mut self, key: &'static str) -> Option<Vec<String>> {
        self.get(key, "names with commas between them", list)
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        self.get(key, &format!("one of {}", names(choices)), |value| choose(&text(value)?, choices))
    }

    pub fn one_move(&mut self, key: &'static str) -> Option<Move> {
        self.choice(key, &moves())
    }

    pub fn moves(&mut self, key: &'static str) -> Option<Vec<Move>> {
        let choices = moves();
        let convert = |value: &Value| list(value)?.iter().map(|name| choose(name, &choices)).collect();
        self.get(key, &format!("some of {}", names(&choices)), convert)
    }

    /// Accepts any value. Text that contains JSON is parsed.
    pub fn data(&mut self, key: &'static str) -> Option<Value> {
        let parsed = |value: &Value| serde_json::from_str(value.as_str()?).ok();
        self.get(key, "anything", |value| parsed(value).or_else(|| Some(value.clone())))
    }
}

/// Blender exports a property that points at an object as `{"name": ..., "type": "Object"}`.
fn text(value: &Value) -> Option<String> {
    match value.get("name").unwrap_or(value) {
        Value::String(text) => Some(text.trim().to_owned()),
        plain @ (Value::Number(_) | Value::Bool(_)) => Some(plain.to_string()),
        _ => None,
    }
}

fn list(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().map(text).collect(),
        _ => Some(text(value)?.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()),
    }
}

fn moves() -> Vec<(&'static str, Move)> {
    Move::ALL.iter().map(|&by| (by.name(), by)).collect()
}

fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice)
}

fn names<T>(choices: &[(&str, T)]) -> String {
    wording::list(choices.iter().map(|(name, _)| name), usize::MAX)
}
