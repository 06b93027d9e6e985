//! Nodes and their names.

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compiler::schema::{ClimbNode, HintNode, Located, NodeSpec, PlainNode, SourceRange};
use crate::runtime::graph::{Hint, Node, NodeId, NodeKind};

impl Loader<'_> {
    fn plain(
        &mut self,
        kind: NodeKind,
        PlainNode { name, at, settle, tags, data }: PlainNode,
        site: &SourceRange,
    ) -> Node {
        Node {
            name,
            kind,
            at,
            yaw: 0.0,
            pinned: !settle,
            linked: true,
            hint: None,
            labels: self.labels(tags, data, site),
        }
    }

    fn hinted(&mut self, kind: NodeKind, spec: HintNode, site: &SourceRange) -> Node {
        let HintNode { name, at, settle, tags, data, .. } = spec;
        let hint = Hint { kind: spec.kind, fov: spec.fov.unwrap_or(180.0), group: spec.group, enabled: spec.enabled };
        let base = self.plain(kind, PlainNode { name, at, settle, tags, data }, site);
        Node { yaw: spec.yaw, linked: spec.linked, hint: Some(Box::new(hint)), ..base }
    }

    pub(super) fn add_node(&mut self, Located { value: spec, site }: Located<NodeSpec>, placement: &Placement) {
        let mut node = match spec {
            NodeSpec::Ground(spec) => self.plain(NodeKind::Ground, spec, &site),
            NodeSpec::Air(spec) => self.plain(NodeKind::Air, spec, &site),
            NodeSpec::Swim(spec) => self.plain(NodeKind::Swim, spec, &site),
            NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data }) => {
                Node { yaw, ..self.plain(NodeKind::Climb, PlainNode { name, at, settle: true, tags, data }, &site) }
            }
            NodeSpec::Hint(spec) => self.hinted(NodeKind::Ground, spec, &site),
            NodeSpec::AirHint(spec) => self.hinted(NodeKind::Air, spec, &site),
        };
        node.at = self.frame.up.to_map_axes(placement.point(node.at));
        node.yaw += placement.yaw;
        self.require_in_range(&node.at, &site, "at");
        self.require_in_range(&[node.yaw], &site, "yaw");
        let fov = node.hint.as_ref().map_or(180.0, |hint| hint.fov);
        self.require(fov > 0.0 && fov <= 360.0, &site, "fov", "more than 0 and at most 360 degrees");
        self.require(node.name.as_ref().is_none_or(|name| !name.is_empty()), &site, "name", "at least one character");

        node.name = node.name.map(|name| placement.name(&name));
        self.check_name(node.name.as_deref().unwrap_or_default(), &site);
        self.copies.names_given += usize::from(node.name.is_some());
        let id = NodeId(self.nodes.len() as u32);
        if let Some(name) = &node.name
            && let first = *self.node_names.entry(name.clone()).or_insert(id)
            && first != id
        {
            let first = &self.node_sites[first.index()];
            let hint = if placement.is_imported { "; `prefix` on an `Import` keeps its names apart" } else { "" };
            let hint = format!("the first is at {}:{}{hint}", first.source.path, first.line());
            let error =
                Diagnostic::error(Code::DuplicateName, &site.field("name"), format!("two nodes are called `{name}`"));
            self.diagnostics.push(error.with_help(hint));
        }
        self.nodes.push(node);
        self.node_sites.push(site);
    }

    pub(super) fn node_named(&mut self, name: &str, named_at: impl FnOnce() -> Span) -> Option<NodeId> {
        let found = self.node_names.get(name).copied();
        if found.is_none() && !self.incomplete && self.goes_on() {
            let named_at = named_at();
            // What an import says of a node goes with the node.
            if self.removed_nodes.get(name).is_some_and(|by| *by != named_at.file) {
                return None;
            }
            let names = self.nodes.iter().filter_map(|node| node.name.as_deref());
            let hint = self.suggest(name, names);
            self.diagnostics.push(
                Diagnostic::error(Code::UnknownNode, &named_at, format!("no node is called `{name}`")).with_help(hint),
            );
        }
        found
    }
}
