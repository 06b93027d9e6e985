//! Formats map items as RON, each on one line and without its default values.

use std::fmt::{self, Display};

use super::{ClimbNode, GateSpec, HintNode, IntentSpec, LinkSpec, NodeSpec, PlaceSpec, PlainNode, Point};
use crate::base::geometry::Move;

/// Builds the text `Kind(field: value, ...)`.
pub(crate) struct Item {
    kind: &'static str,
    fields: Vec<String>,
}

/// Returns a RON string literal. RON uses the same escapes as Rust.
pub(crate) fn quoted(text: &str) -> String {
    format!("{text:?}")
}

pub(crate) fn point(at: Point) -> String {
    // Adding zero turns -0 into 0.
    format!("({})", at.map(|axis| (axis + 0.0).to_string()).join(", "))
}

pub(crate) fn list(names: &[String]) -> String {
    format!("{names:?}")
}

impl Item {
    pub fn new(kind: &'static str) -> Item {
        Item { kind, fields: Vec::new() }
    }

    pub fn with(self, field: &str, value: impl Display) -> Item {
        self.with_optional(field, Some(value))
    }

    /// Adds the field only if it has a value.
    pub fn with_optional(mut self, field: &str, value: Option<impl Display>) -> Item {
        self.fields.extend(value.map(|value| format!("{field}: {value}")));
        self
    }

    pub fn unless_default<T: Display + PartialEq>(self, field: &str, value: T, default: T) -> Item {
        self.with_optional(field, (value != default).then_some(value))
    }

    fn text(self, field: &str, text: Option<&String>) -> Item {
        self.with_optional(field, text.filter(|text| !text.is_empty()).map(|text| quoted(text)))
    }

    fn labels(self, tags: &[String], data: Option<&serde_json::Value>) -> Item {
        let data = data.and_then(|data| ron::to_string(data).ok());
        self.with_optional("tags", (!tags.is_empty()).then(|| list(tags))).with_optional("data", data)
    }

    fn pair(self, from: &str, to: &str, hulls: Option<&Vec<String>>) -> Item {
        self.with("from", quoted(from)).with("to", quoted(to)).with_optional("hulls", hulls.map(|names| list(names)))
    }

    fn gate(self, GateSpec { open, locked, allow, invert, cost }: GateSpec) -> Item {
        let item = self.with_optional("open", open).with_optional("locked", locked);
        item.with_optional("allow", allow.as_deref().map(list))
            .with_optional("invert", invert)
            .with_optional("cost", cost)
    }
}

impl Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}({})", self.kind, self.fields.join(", "))
    }
}

impl From<&NodeSpec> for Item {
    fn from(node: &NodeSpec) -> Item {
        let placed =
            |kind, name: &Option<String>, at| Item::new(kind).text("name", name.as_ref()).with("at", point(at));
        let plain = |kind, PlainNode { name, at, settle, tags, data }: &PlainNode| {
            placed(kind, name, *at).unless_default("settle", *settle, true).labels(tags, data.as_ref())
        };
        let hint = |kind, node: &HintNode| {
            let item =
                placed(kind, &node.name, node.at).text("kind", Some(&node.kind)).unless_default("yaw", node.yaw, 0.0);
            let item = item.unless_default("fov", node.fov.unwrap_or(180.0), 180.0).text("group", node.group.as_ref());
            let item = item.unless_default("enabled", node.enabled, true).unless_default("settle", node.settle, true);
            item.unless_default("linked", node.linked, true).labels(&node.tags, node.data.as_ref())
        };
        match node {
            NodeSpec::Ground(node) => plain("Ground", node),
            NodeSpec::Air(node) => plain("Air", node),
            NodeSpec::Swim(node) => plain("Swim", node),
            NodeSpec::Hint(node) => hint("Hint", node),
            NodeSpec::AirHint(node) => hint("AirHint", node),
            NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data }) => {
                placed("Climb", name, *at).with("yaw", yaw).labels(tags, data.as_ref())
            }
        }
    }
}

impl From<&LinkSpec> for Item {
    fn from(link: &LinkSpec) -> Item {
        match link {
            LinkSpec::Force { from, to, by, one_way, hulls, cost, gate, action, tags, data } => {
                let item = Item::new("Force")
                    .pair(from, to, hulls.as_ref())
                    .with_optional("by", (*by != Move::Walk).then(|| format!("{by:?}")));
                let item = item
                    .unless_default("one_way", *one_way, false)
                    .with_optional("cost", *cost)
                    .text("gate", gate.as_ref());
                item.text("action", action.as_ref()).labels(tags, data.as_ref())
            }
            LinkSpec::Forbid { from, to, one_way, hulls } => {
                Item::new("Forbid").pair(from, to, hulls.as_ref()).unless_default("one_way", *one_way, false)
            }
            &LinkSpec::Switch { ref name, ref from, ref to, ref hulls, open, locked, ref allow, invert, cost } => {
                let item = Item::new("Switch").with("name", quoted(name)).pair(from, to, hulls.as_ref());
                item.gate(GateSpec { open, locked, allow: allow.clone(), invert, cost })
            }
            &LinkSpec::Controller { ref name, min, max, yaw, open, locked, ref allow, invert, cost } => {
                let item =
                    Item::new("Controller").with("name", quoted(name)).with("min", point(min)).with("max", point(max));
                item.unless_default("yaw", yaw, 0.0).gate(GateSpec { open, locked, allow: allow.clone(), invert, cost })
            }
        }
    }
}

impl From<&IntentSpec> for Item {
    fn from(IntentSpec { code, at, hulls }: &IntentSpec) -> Item {
        let at = at.as_ref().map(|at| match at {
            PlaceSpec::Name(name) | PlaceSpec::Renamed(name) => quoted(name),
            PlaceSpec::Position(at) => point(*at),
        });
        Item::new("Intended")
            .with("code", quoted(code))
            .with_optional("at", at)
            .with_optional("hulls", hulls.as_deref().map(list))
    }
}
