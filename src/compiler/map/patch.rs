//! A map's changes to the nodes, links and gates that it imports.

use glam::Vec3;

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::schema::{Located, PatchSpec, PlaceSpec, SourceRange};
use crate::runtime::graph::NodeId;

/// Inches from a position within which a node is the one meant.
const PICK_RADIUS: f64 = 32.0;

impl Loader<'_> {
    /// The nodes from `first` on are those that the file has imported.
    pub(super) fn patch(&mut self, changes: Vec<Located<PatchSpec>>, first: usize, placement: &Placement) {
        let mut removed = Vec::new();
        for Located { value: change, site } in changes {
            if !self.goes_on()
                || self.count_comparisons(self.effort(&change, first, removed.is_empty()), &site).is_none()
            {
                return;
            }
            match change {
                PatchSpec::MoveNode { .. } | PatchSpec::RemoveNode { .. } if !placement.takes_nodes => {}
                PatchSpec::RemoveLinks { .. } if !(placement.takes_nodes && placement.takes_links) => {}
                PatchSpec::MoveNode { node, to, yaw } => {
                    let node = self.pick(&node, first, placement, &site);
                    let to = to.map(|to| self.frame.up.to_map_axes(placement.point(to)));
                    let is_sound = self.require(to.is_some() || yaw.is_some(), &site, "to", "given, unless `yaw` is")
                        & self.require_in_range(&to.unwrap_or_default(), &site, "to")
                        & self.require_in_range(yaw.as_slice(), &site, "yaw");
                    if let Some(id) = node.filter(|_| is_sound) {
                        let node = &mut self.nodes[id.index()];
                        (node.at, node.yaw) = (to.unwrap_or(node.at), yaw.map_or(node.yaw, |yaw| yaw + placement.yaw));
                        // What is now wrong with the node is to be mended here.
                        self.node_sites[id.index()] = site;
                    }
                }
                PatchSpec::RemoveNode { node } => {
                    removed
                        .extend(self.pick(&node, first, placement, &site).map(|node| (node, site.source.path.clone())));
                }
                PatchSpec::RemoveLinks { from, to } => {
                    self.remove_overrides([from, to].map(|end| placement.name(&end)), &site)
                }
                PatchSpec::RemoveGate { name } => self.remove_gate(&placement.name(&name), &site),
            }
        }
        if removed.is_empty() {
            return;
        }
        removed.sort_unstable();
        removed.dedup();
        for (id, by) in removed.into_iter().rev() {
            self.node_sites.remove(id.index());
            self.claims.remove_node(id);
            self.removed_nodes.extend(self.nodes.remove(id.index()).name.map(|name| (name, by)));
        }
        self.node_names =
            (0..).zip(&self.nodes).filter_map(|(id, node)| Some((node.name.clone()?, NodeId(id)))).collect();
        // A node of the map's own may take a removed one's name, and does not inherit its links.
        self.overrides.retain(|each| {
            each.ends.iter().all(|end| self.node_names.contains_key(end) || !self.removed_nodes.contains_key(end))
        });
    }

    /// In comparisons, or work worth as much.
    fn effort(&self, change: &PatchSpec, first: usize, is_first_removal: bool) -> usize {
        const RENAMING: usize = 32;
        let imported = self.nodes.len() - first;
        match change {
            PatchSpec::MoveNode { node: PlaceSpec::Name(_), .. } => 0,
            PatchSpec::MoveNode { .. } => imported,
            PatchSpec::RemoveNode { .. } => {
                let renumbered = if is_first_removal { self.nodes.len() + self.overrides.len() } else { 0 };
                imported + self.claims.blanket_count() + RENAMING * renumbered
            }
            PatchSpec::RemoveLinks { .. } | PatchSpec::RemoveGate { .. } => self.overrides.len(),
        }
    }

    fn pick(&mut self, node: &PlaceSpec, first: usize, placement: &Placement, site: &SourceRange) -> Option<NodeId> {
        let at = match node {
            PlaceSpec::Name(name) => return self.node_named(&placement.name(name), || site.field("node")),
            PlaceSpec::Position(at) => Vec3::from(self.frame.up.to_map_axes(placement.point(*at))),
        };
        self.require_in_range(&at.to_array(), site, "node").then_some(())?;
        let distances = (first..self.nodes.len()).map(|index| (at.distance(self.nodes[index].at.into()), index));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        let radius = (PICK_RADIUS * self.frame.units.inch()) as f32;
        let found = nearest.filter(|&(distance, _)| distance <= radius).map(|(_, index)| NodeId(index as u32));
        if found.is_none() && !self.incomplete {
            let message = format!("no imported node is within {} of this position", self.frame.show_length(radius));
            let hint =
                nearest.map(|(_, index)| format!("the nearest is at {}", self.frame.show_point(self.nodes[index].at)));
            self.diagnostics.push(Diagnostic::error(Code::UnknownNode, &site.field("node"), message).with_help(hint));
        }
        found
    }

    fn remove_overrides(&mut self, ends: [String; 2], site: &SourceRange) {
        let count = self.overrides.len();
        self.overrides.retain(|each| each.ends != ends && each.ends.iter().rev().ne(&ends));
        if self.overrides.len() == count && !self.incomplete {
            let message =
                format!("no import forces, forbids or switches the link between `{}` and `{}`", ends[0], ends[1]);
            let error = Diagnostic::error(Code::BadValue, &site.span(), message);
            self.diagnostics.push(error.help("to remove a link that the compiler finds, add a `Forbid` to `links`"));
        }
    }

    fn remove_gate(&mut self, name: &str, site: &SourceRange) {
        if self.gates.remove(name) {
            self.overrides.retain_mut(|each| each.outlives_gate(name));
        } else if !self.incomplete {
            let error = Diagnostic::error(
                Code::UnknownGate,
                &site.field("name"),
                format!("no import has a gate called `{name}`"),
            );
            let hint = self.suggest(name, self.gates.ids().keys().map(String::as_str));
            self.diagnostics.push(error.with_help(hint));
        }
    }
}
