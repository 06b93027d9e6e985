//! Makes the edited graph from the compiled one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{AddedLink, Basis, Edits};
use crate::runtime::graph::{CompiledLink, Gates, Graph, HullLinks, NodeId, NodeTable, PairOverride};
use crate::runtime::level::{GateKind, HullId};

impl Edits {
    /// The graph with these edits. `previous` is the same graph with earlier ones.
    pub fn into_graph(mut self, previous: &Graph) -> Arc<Graph> {
        if self.nodes.is_empty() && self.removed.is_empty() && self.link_count() == 0 {
            return self.compiled;
        }
        self.wake();
        let had = previous.edits.as_ref().map(|edits| (edits.nodes.len(), &edits.removed));
        let has_same_nodes = had.unwrap_or((0, &BTreeSet::new())) == (self.nodes.len(), &self.removed);
        let nodes = if has_same_nodes { previous.nodes.clone() } else { self.node_table().into() };
        let links = self.compiled.hull_ids().map(|hull| self.hull_links(hull)).collect();
        let graph = Graph::new(self.compiled.level.clone(), nodes, links, None);
        Arc::new(Graph { edits: Some(self.into()), ..graph })
    }

    /// A removed node only marks a place, as an unlinked hint does.
    fn node_table(&self) -> NodeTable {
        let added = self.nodes.iter().map(|added| &added.node);
        let mut nodes = Vec::from_iter(self.compiled.nodes().iter().chain(added).cloned());
        for node in &self.removed {
            (nodes[node.index()].linked, nodes[node.index()].hint) = (false, None);
        }
        NodeTable::new(nodes, &self.compiled.level.header)
    }

    fn hull_links(&self, hull: HullId) -> HullLinks {
        let (compiled, own) = (self.compiled.hull_links(hull), &self.hulls[hull.index()]);
        let mut poses = compiled.poses.clone();
        poses.extend(self.added_nodes().map(|(node, _)| self.pose(node, hull)));
        for (&(pair, _), _) in own.added.iter().filter(|(_, link)| link.basis == Basis::Forced) {
            pair.into_iter().for_each(|node| poses[node.index()] = Some(self.forced_pose(node, hull)));
        }
        self.removed.iter().for_each(|node| poses[node.index()] = None);
        let joins = |pair: [NodeId; 2]| pair.iter().all(|node| poses[node.index()].is_some());

        let mut overrides = compiled.overrides.clone();
        overrides.extend(own.removed.iter().map(|&[from, to]| (from, to, PairOverride::Forbidden)));
        let mut links = Vec::new();
        for (&(pair @ [from, to], by), added) in own.added.iter().filter(|(key, link)| !link.is_removed && joins(key.0))
        {
            let AddedLink { cost, basis, mut attributes, .. } = AddedLink::clone(added);
            let is_compiled_pair = self.added_node(from.max(to)).is_none();
            let on_pair = || compiled.edges_from(from).iter().filter(|edge| edge.to == to);
            // A probe adds nothing to the map's own link, which may have an action or a gate.
            if basis != Basis::Forced
                && is_compiled_pair
                && !own.removed.contains(&pair)
                && on_pair().any(|edge| edge.by == by)
            {
                continue;
            }
            if compiled.override_of(from, to) == Some(PairOverride::Switched) {
                let gates: Gates = on_pair().flat_map(|edge| compiled.attributes(edge).gates.iter().copied()).collect();
                for gate in
                    gates.into_iter().filter(|gate| self.compiled.gates()[gate.index()].kind == GateKind::Switch)
                {
                    attributes.mark_overridden(Some(gate));
                    attributes.parts.iter_mut().take(1).for_each(|part| part.gates.push(gate));
                }
            }
            // The router expects only an overridden link to be longer than link range.
            attributes.is_overridden |= !self.is_in_link_range(pair, hull);
            attributes.is_added = true;
            overrides.extend(attributes.is_overridden.then_some((from, to, PairOverride::Forced)));
            links.push(CompiledLink::new(from, to, by, cost, attributes));
        }
        // The sort is stable, so an added link replaces a woken one.
        links.extend(
            own.woken.values().flat_map(|woken| woken.iter()).filter(|link| joins([link.from, link.to])).cloned(),
        );
        links.sort_by_key(|link| (link.from, link.to, link.by));
        links.dedup_by_key(|link| (link.from, link.to, link.by));
        let mut has_removed_pair = vec![false; poses.len()];
        own.removed.iter().for_each(|[from, _]| has_removed_pair[from.index()] = true);
        let keeps = |from: NodeId, to| {
            joins([from, to]) && !(has_removed_pair[from.index()] && own.removed.contains(&[from, to]))
        };
        compiled.edited(poses.clone(), keeps, links, overrides)
    }
}
