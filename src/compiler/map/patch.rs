//! Applies a map's `patch` list to the nodes, links, gates and entities that it imports.

use std::cmp::Reverse;

use glam::Vec3;

use super::entities::EntityBuilder;
use super::expectations;
use super::links::LinkRules;
use super::nodes::NodeBuilder;
use super::placement::Placement;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::schema::{Located, PatchSpec, PlaceSpec};
use crate::runtime::graph::NodeId;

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
    Patched { nodes, links, entities, expectations }: Patched<'_>,
    validator: &mut Validator,
) {
    let (imported, mut removed) = (nodes.list.len() - first, Vec::new());
    for Located { value: change, site } in changes {
        let comparisons = match change {
            PatchSpec::MoveNode { node: PlaceSpec::Name(_), .. } => 0,
            PatchSpec::MoveNode { .. } => imported,
            PatchSpec::RemoveNode { .. } => {
                let renumbered = if removed.is_empty() { nodes.list.len() + links.override_count() } else { 0 };
                imported + expectations.node_range_count() + RENUMBERING_COST * renumbered
            }
            PatchSpec::RemoveLinks { .. } | PatchSpec::RemoveGate { .. } => links.override_count(),
            PatchSpec::RemoveEntity { .. } | PatchSpec::ForbidEntity { .. } => RENUMBERING_COST * entities.len(),
        };
        let item = &mut validator.item(&site, placement);
        if item.validator.has_stopped() || item.count_comparisons(comparisons).is_none() {
            return;
        }
        match change {
            PatchSpec::MoveNode { .. } | PatchSpec::RemoveNode { .. } if !placement.takes_nodes => {}
            PatchSpec::RemoveLinks { .. } if !(placement.takes_nodes && placement.takes_links) => {}
            PatchSpec::MoveNode { node, to, yaw } => {
                let (id, to) = (pick_node(&node, first, nodes, item), to.map(|to| placement.map_point(to)));
                let is_valid = item.require(to.is_some() || yaw.is_some(), "to", "given, unless `yaw` is")
                    & item.require_in_range(&to.unwrap_or_default(), "to")
                    & item.require_in_range(yaw.as_slice(), "yaw");
                if let Some(id) = id.filter(|_| is_valid) {
                    let node = &mut nodes.list[id.index()];
                    (node.at, node.yaw) = (to.unwrap_or(node.at), yaw.map_or(node.yaw, |yaw| yaw + placement.yaw));
                    // Later diagnostics about the node point at the patch.
                    nodes.sites[id.index()] = site;
                }
            }
            PatchSpec::RemoveNode { node } => {
                removed.extend(pick_node(&node, first, nodes, item).map(|id| (id, site.source.path.clone())));
            }
            PatchSpec::RemoveLinks { from, to } => {
                remove_links(&placement.name(&from), &placement.name(&to), links, item)
            }
            PatchSpec::RemoveEntity { name } => entities.remove(&placement.name(&name), item),
            PatchSpec::ForbidEntity { name, hulls } => entities.forbid(&placement.name(&name), hulls, item),
            PatchSpec::RemoveGate { name } => links.remove_gate(&placement.name(&name), item),
        }
    }
    if removed.is_empty() {
        return;
    }
    removed.sort_unstable_by_key(|&(id, _)| Reverse(id));
    removed.dedup();
    for &(id, _) in &removed {
        expectations.remove_node(id);
    }
    nodes.remove(removed);
    // This is done now, so that a later node with a removed node's name does not inherit its overrides.
    links.remove_overrides(|ends| ends.iter().any(|end| nodes.is_removed(end)));
}

fn pick_node(node: &PlaceSpec, first: usize, nodes: &NodeBuilder, item: &mut ItemContext) -> Option<NodeId> {
    let at = match node {
        PlaceSpec::Name(name) => return nodes.find(&item.placement.name(name), item.site, "node", item.validator),
        PlaceSpec::Position(at) => item.placement.map_point(*at),
    };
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
