//! Applies a map's `patch` list to the nodes, links, gates and entities that it imports.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::Vec3;

use super::entities::EntityBuilder;
use super::expectations;
use super::links::LinkRules;
use super::nodes::{NodeBuilder, require_fov};
use super::placement::Placement;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::schema::{Located, NodeChange, PatchSpec, PlaceSpec, Point};
use crate::runtime::graph::{Hint, Node, NodeId, NodeKind};

/// Inches. A position selects the nearest imported node within this distance.
const PICK_RADIUS: f64 = 32.0;

/// Renumbering one node or override takes about as long as this many comparisons.
const RENUMBERING_COST: usize = 32;

/// The builders that a patch changes.
pub(super) struct Patched<'a> {
    pub nodes: &'a mut NodeBuilder,
    pub links: &'a mut LinkRules,
    pub entities: &'a mut EntityBuilder,
    pub expectations: &'a mut expectations::Unresolved,
}

/// The nodes from index `first` on are those that the patching file imported.
pub(super) fn apply(
    changes: Vec<Located<PatchSpec>>,
    first: usize,
    placement: &Placement,
    mut patched: Patched<'_>,
    validator: &mut Validator,
) {
    let Patched { nodes, links, entities, expectations } = &mut patched;
    let (imported, mut removed, mut renamed) = (nodes.list.len() - first, Vec::new(), BTreeMap::new());
    let (mut others, all) = (Vec::new(), nodes.list.len() + links.override_count() + expectations.len());
    for Located { value: change, site } in changes {
        let search = |node: &PlaceSpec| if matches!(node, PlaceSpec::Position(_)) { imported } else { 0 };
        let renumbering = |is_first: bool| if is_first { RENUMBERING_COST * all } else { 0 };
        let comparisons = match &change {
            PatchSpec::MoveNode { node, .. } => search(node),
            PatchSpec::EditNode(change) => {
                search(&change.node) + renumbering(change.name.is_some() && renamed.is_empty())
            }
            PatchSpec::RemoveNode { .. } => {
                imported + expectations.node_range_count() + renumbering(removed.is_empty())
            }
            PatchSpec::RemoveLinks { .. } | PatchSpec::RemoveGate { .. } => links.override_count(),
            PatchSpec::RemoveEntity { .. } | PatchSpec::ForbidEntity { .. } => RENUMBERING_COST * entities.len(),
        };
        let item = &mut validator.item(&site, placement);
        if item.validator.has_stopped() || item.count_comparisons(comparisons).is_none() {
            return;
        }
        match change {
            PatchSpec::MoveNode { .. } | PatchSpec::EditNode(_) | PatchSpec::RemoveNode { .. }
                if !placement.takes_nodes => {}
            PatchSpec::MoveNode { node, to, yaw } => {
                let id = pick_node(&node, first, nodes, item);
                item.require(to.is_some() || yaw.is_some(), "to", "given, unless `yaw` is");
                move_node(id, to, yaw, nodes, item);
            }
            PatchSpec::EditNode(mut change) => {
                let id = pick_node(&change.node, first, nodes, item);
                move_node(id, change.to, change.yaw, nodes, item);
                let name = change.name.take().filter(|name| item.require_name(Some(name)));
                renamed.extend(id.zip(name.map(|name| Located { value: placement.name(&name), site: site.clone() })));
                if let Some(id) = id {
                    set_fields(&mut nodes.list[id.index()], change, item);
                }
            }
            PatchSpec::RemoveNode { node } => {
                removed.extend(pick_node(&node, first, nodes, item).map(|id| (id, site.source.path.clone())));
            }
            value => others.push(Located { value, site }),
        }
    }
    // Each `node` is a name that the imports gave, so names change last. A removed node's name is then free.
    removed.sort_unstable_by_key(|&(id, _)| Reverse(id));
    removed.dedup();
    let new_id = |id: NodeId| {
        let later = removed.binary_search_by_key(&Reverse(id), |&(id, _)| Reverse(id)).err()?;
        Some(NodeId(id.0 - (removed.len() - later) as u32))
    };
    let renamed = Vec::from_iter(renamed.into_iter().filter_map(|(id, name)| Some((new_id(id)?, name))));
    patched.remove_nodes(removed);
    patched.rename_nodes(renamed, placement, validator);
    validator.each(others, placement, |change, item| patched.apply_to_others(change, item));
}

impl Patched<'_> {
    fn remove_nodes(&mut self, removed: Vec<(NodeId, Arc<str>)>) {
        if removed.is_empty() {
            return;
        }
        for &(id, _) in &removed {
            self.expectations.remove_node(id);
        }
        self.nodes.remove(removed);
        // This is done now, so that a later node with a removed node's name does not inherit its overrides.
        self.links.remove_overrides(|ends| ends.iter().any(|end| self.nodes.is_removed(end)));
    }

    /// All the names change at once, so that two nodes can swap theirs.
    fn rename_nodes(
        &mut self,
        renamed: Vec<(NodeId, Located<String>)>,
        placement: &Placement,
        validator: &mut Validator,
    ) {
        if renamed.is_empty() {
            return;
        }
        let old_and_new = |(id, new): &(NodeId, Located<String>)| Some((self.nodes.take_name(*id)?, new.value.clone()));
        let names = HashMap::from_iter(renamed.iter().filter_map(old_and_new));
        for (id, Located { value: name, site }) in renamed {
            self.nodes.give_name(id, name, &mut validator.item(&site, placement));
        }
        self.links.rename_nodes(&names);
        self.expectations.rename_nodes(&names, |name| self.entities.has(name));
    }

    fn apply_to_others(&mut self, change: PatchSpec, item: &mut ItemContext) {
        let placement = item.placement;
        match change {
            PatchSpec::RemoveLinks { from, to } if placement.takes_nodes && placement.takes_links => {
                let ends = [from, to].map(|end| placement.name(&end));
                if !ends.iter().any(|end| self.nodes.is_removed(end)) {
                    remove_links(&ends[0], &ends[1], self.links, item);
                }
            }
            PatchSpec::RemoveEntity { name } => self.entities.remove(&placement.name(&name), item),
            PatchSpec::ForbidEntity { name, hulls } => self.entities.forbid(&placement.name(&name), hulls, item),
            PatchSpec::RemoveGate { name } => self.links.remove_gate(&placement.name(&name), item),
            _ => {}
        }
    }
}

fn move_node(id: Option<NodeId>, to: Option<Point>, yaw: Option<f32>, nodes: &mut NodeBuilder, item: &mut ItemContext) {
    let to = to.map(|to| item.placement.map_point(to));
    let is_valid = item.require_in_range(&to.unwrap_or_default(), "to") & item.require_in_range(yaw.as_slice(), "yaw");
    if let Some(id) = id.filter(|_| is_valid) {
        let node = &mut nodes.list[id.index()];
        (node.at, node.yaw) = (to.unwrap_or(node.at), yaw.map_or(node.yaw, |yaw| yaw + item.placement.yaw));
        // Later diagnostics about the node point at the patch.
        nodes.sites[id.index()] = item.site.clone();
    }
}

fn set_fields(node: &mut Node, change: NodeChange, item: &mut ItemContext) {
    let NodeChange { settle, tags, kind, fov, group, enabled, linked, .. } = change;
    item.require(settle.is_none() || node.kind != NodeKind::Climb, "settle", "left out, for a climb node");
    node.pinned = settle.map_or(node.pinned, |settle| !settle);
    if let Some(tags) = tags {
        node.labels.tags = tags;
    }
    let Some(hint) = &mut node.hint else {
        let is_given = [kind.is_some(), fov.is_some(), group.is_some(), enabled.is_some(), linked.is_some()];
        for (field, is_given) in ["kind", "fov", "group", "enabled", "linked"].into_iter().zip(is_given) {
            item.require(!is_given, field, "left out, since the node is not a hint");
        }
        return;
    };
    **hint = Hint {
        kind: kind.unwrap_or_else(|| hint.kind.clone()),
        fov: fov.unwrap_or(hint.fov),
        group: group.or(hint.group.take()).filter(|group| !group.is_empty()),
        enabled: enabled.unwrap_or(hint.enabled),
    };
    node.linked = linked.unwrap_or(node.linked);
    require_fov(hint, item);
}

fn pick_node(node: &PlaceSpec, first: usize, nodes: &NodeBuilder, item: &mut ItemContext) -> Option<NodeId> {
    let &PlaceSpec::Position(at) = node else {
        return nodes.find(&item.placement.name_in(node)?, item.site, "node", item.validator);
    };
    let at = item.placement.map_point(at);
    item.require_in_range(&at, "node").then_some(())?;
    let (at, frame, radius) = (Vec3::from(at), item.placement.map_frame, item.placement.map_inches(PICK_RADIUS));
    let distances = (first..nodes.list.len()).map(|index| (at.distance(nodes.list[index].at.into()), index));
    let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
    let found = nearest.filter(|&(distance, _)| distance <= radius).map(|(_, index)| NodeId(index as u32));
    if found.is_none() && !item.validator.is_incomplete {
        let message = format!("no imported node is within {} of this position", frame.show_length(radius));
        let hint = nearest.map(|(_, index)| format!("the nearest is at {}", frame.show_point(nodes.list[index].at)));
        item.validator.report(Diagnostic::error(Code::UnknownNode, &item.site.field("node"), message).with_help(hint));
    }
    found
}

fn remove_links(from: &str, to: &str, links: &mut LinkRules, item: &mut ItemContext) {
    if !links.remove_overrides(|ends| *ends == [from, to] || *ends == [to, from]) && !item.validator.is_incomplete {
        let message = format!("no import forces, forbids or switches the link between `{from}` and `{to}`");
        let error = Diagnostic::error(Code::BadValue, &item.site.span(), message);
        item.validator.report(error.help("to remove a link that the compiler finds, add a `Forbid` to `links`"));
    }
}
