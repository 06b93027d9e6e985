//! Collects the map's nodes, and finds them by name.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::schema::{ClimbNode, HintNode, NodeSpec, PlainNode, Point, SourceRange};
use crate::runtime::graph::{Hint, Labels, Node, NodeId, NodeKind};

#[derive(Default)]
pub(super) struct NodeBuilder {
    pub list: Vec<Node>,
    /// Where each node is written.
    pub sites: Vec<SourceRange>,
    /// How many named nodes have been added, including duplicates and removed nodes.
    pub name_count: usize,
    ids: HashMap<String, NodeId>,
    /// The name of each removed node, with the file whose patch removed it.
    removed: HashMap<String, Arc<str>>,
}

impl NodeBuilder {
    pub fn add(&mut self, spec: NodeSpec, item: &mut ItemContext) {
        let mut node = match spec {
            NodeSpec::Ground(spec) => plain_node(NodeKind::Ground, spec, item),
            NodeSpec::Air(spec) => plain_node(NodeKind::Air, spec, item),
            NodeSpec::Swim(spec) => plain_node(NodeKind::Swim, spec, item),
            NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data }) => {
                Node { yaw, ..plain_node(NodeKind::Climb, PlainNode { name, at, settle: true, tags, data }, item) }
            }
            NodeSpec::Hint(spec) => hint_node(NodeKind::Ground, spec, item),
            NodeSpec::AirHint(spec) => hint_node(NodeKind::Air, spec, item),
        };
        node.at = item.placement.map_point(node.at);
        node.yaw += item.placement.yaw;
        item.require_in_range(&node.at, "at");
        item.require_in_range(&[node.yaw], "yaw");
        node.hint.iter().for_each(|hint| require_fov(hint, item));
        if let Some(name) = &mut node.name {
            item.require_name(Some(name));
            *name = item.placement.name(name);
            self.add_name(name, NodeId(self.list.len() as u32), item);
        }
        self.list.push(node);
        self.sites.push(item.site.clone());
    }

    /// Adds a node that was made for an entity. It has no name if the mapper has used that one.
    pub fn add_made(&mut self, mut node: Node, name: String, site: &SourceRange) {
        let id = NodeId(self.list.len() as u32);
        node.name = (*self.ids.entry(name.clone()).or_insert(id) == id).then_some(name);
        self.list.push(node);
        self.sites.push(site.clone());
    }

    /// The position of the node with this name, in the map's axes.
    pub fn position(&self, name: &str) -> Option<Point> {
        self.ids.get(name).map(|id| self.list[id.index()].at)
    }

    fn add_name(&mut self, name: &str, id: NodeId, item: &mut ItemContext) {
        item.check_name_length(name);
        self.name_count += 1;
        let first = *self.ids.entry(name.to_owned()).or_insert(id);
        if first != id {
            let first = &self.sites[first.index()];
            let hint = if item.placement.is_imported { "; `prefix` on an `Import` keeps its names apart" } else { "" };
            let hint = format!("the first is at {}:{}{hint}", first.source.path, first.line());
            let message = format!("two nodes are called `{name}`");
            item.validator
                .report(Diagnostic::error(Code::DuplicateName, &item.site.field("name"), message).help(&hint));
        }
    }

    /// Takes a node's name away, and returns it.
    pub fn take_name(&mut self, id: NodeId) -> Option<String> {
        self.list[id.index()].name.take().inspect(|name| _ = self.ids.remove(name))
    }

    /// Names a node that has no name.
    pub fn give_name(&mut self, id: NodeId, name: String, item: &mut ItemContext) {
        self.add_name(&name, id, item);
        self.list[id.index()].name = Some(name);
    }

    /// Looks up a name that includes its prefix. Reports an unknown name at `field` of `site`.
    pub fn find(&self, name: &str, site: &SourceRange, field: &str, validator: &mut Validator) -> Option<NodeId> {
        let found = self.ids.get(name).copied();
        if found.is_none() && !validator.is_incomplete && !validator.has_stopped() {
            // If another file removed the node, the reference is dropped without an error.
            if self.removed.get(name).is_some_and(|by| *by != site.source.path) {
                return None;
            }
            let error = Diagnostic::error(Code::UnknownNode, &site.field(field), format!("no node is called `{name}`"));
            validator.report_unknown(error, name, self.list.iter().filter_map(|node| node.name.as_deref()));
        }
        found
    }

    /// Removes nodes and renumbers the rest. The ids must be in descending order, each with the file that removes it.
    pub fn remove(&mut self, nodes: Vec<(NodeId, Arc<str>)>) {
        for (id, by) in nodes {
            self.sites.remove(id.index());
            self.removed.extend(self.list.remove(id.index()).name.map(|name| (name, by)));
        }
        self.ids = (0..).zip(&self.list).filter_map(|(id, node)| Some((node.name.clone()?, NodeId(id)))).collect();
    }

    /// Returns whether a node of this name was removed, and no other node has the name.
    pub fn is_removed(&self, name: &str) -> bool {
        !self.ids.contains_key(name) && self.removed.contains_key(name)
    }
}

pub(super) fn require_fov(hint: &Hint, item: &mut ItemContext) {
    item.require(hint.fov > 0.0 && hint.fov <= 360.0, "fov", "more than 0 and at most 360 degrees");
}

fn plain_node(kind: NodeKind, PlainNode { name, at, settle, tags, data }: PlainNode, item: &mut ItemContext) -> Node {
    Node { name, kind, at, yaw: 0.0, pinned: !settle, linked: true, hint: None, labels: labels(tags, data, item) }
}

fn hint_node(kind: NodeKind, spec: HintNode, item: &mut ItemContext) -> Node {
    let HintNode { name, at, settle, tags, data, .. } = spec;
    let hint = Hint { kind: spec.kind, fov: spec.fov.unwrap_or(180.0), group: spec.group, enabled: spec.enabled };
    let plain = plain_node(kind, PlainNode { name, at, settle, tags, data }, item);
    Node { yaw: spec.yaw, linked: spec.linked, hint: Some(Box::new(hint)), ..plain }
}

/// Validates the tags and data of a node or a forced link.
pub(super) fn labels(tags: Vec<String>, data: Option<Value>, item: &mut ItemContext) -> Labels {
    // RON reads an unquoted word as null, which would silently lose the word.
    fn has_null(value: &Value) -> bool {
        match value {
            Value::Array(values) => values.iter().any(has_null),
            Value::Object(fields) => fields.values().any(has_null),
            _ => value.is_null(),
        }
    }
    item.require(!data.as_ref().is_some_and(has_null), "data", "numbers, strings in quotes, booleans, lists and maps");
    Labels { tags, data: data.map(|value| value.to_string()) }
}
