//! Adds and removes nodes and links in play. Each edit gives the world a new graph, which keeps every id.

mod items;
mod save;

use std::sync::Arc;

pub use items::{ForcedLink, NewNode, NodePair};
pub(super) use save::SavedEdits;

use super::{ChangeError, World, require};
use crate::base::collision::Solids;
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{AddedLink, AddedNode, Basis, Edits, Graph, NodeId, Proof, UnknownName};
use crate::runtime::level::HullId;
use crate::runtime::probe::{Cause, ProbeFailure, Reason, Scratch};

/// Added nodes are not pruned, and each edit copies the added links. These limits bound that work.
const MAX_NODES: usize = 4096;
const MAX_LINKS: usize = 1 << 18;

fn check_limits(edits: &Edits) -> Result<(), ChangeError> {
    if edits.nodes.iter().filter(|added| !added.poses.is_empty()).count() > MAX_NODES {
        return Err(ChangeError::TooManyEdits(MAX_NODES, "added nodes"));
    }
    if edits.link_count() > MAX_LINKS {
        return Err(ChangeError::TooManyEdits(MAX_LINKS, "added and removed links"));
    }
    Ok(())
}

fn check_node(graph: &Graph, node: NodeId) -> Result<(), ChangeError> {
    let unknown = || UnknownName { kind: "node", name: format!("#{}", node.0), help: None };
    Ok(graph.nodes().get(node.index()).map(drop).ok_or_else(unknown)?)
}

fn refused(graph: &Graph, hull: HullId, what: &str, failure: ProbeFailure) -> ChangeError {
    let (name, why) = (graph.hull_name(hull), graph.describe(&graph.refusal(failure), hull));
    ChangeError::Refused { reason: failure.cause.reason(), message: format!("{name} cannot {what}: {why}") }
}

/// The hulls from the smallest. A refusal is that of the smallest, since a game may mean to keep a large one out.
fn by_size(graph: &Graph, mut hulls: Vec<HullId>) -> Vec<HullId> {
    let size = |hull: &HullId| graph.level.hull(*hull).width * graph.level.hull(*hull).height;
    hulls.sort_by(|a, b| size(a).total_cmp(&size(b)));
    hulls
}

/// The hull's links from one node to another, by that move or by those that the compiler would find.
fn prove(
    edits: &Edits,
    hull: HullId,
    pair: [NodeId; 2],
    by: Option<Move>,
    own: Option<&dyn Solids>,
) -> Vec<(Move, Proof)> {
    let [Some(from), Some(to)] = pair.map(|node| edits.pose(node, hull)) else { return Vec::new() };
    let (prover, mut scratch) = (edits.prover(hull), Scratch::default());
    let prober = &mut prover.prober(own, &mut scratch);
    match by {
        Some(by) => Vec::from_iter(prover.link(prober, by, from, to).map(|proof| (by, proof))),
        None => prover.links(prober, from, to),
    }
}

impl World {
    /// The graph as it was compiled, without the nodes and links that this world has added or removed.
    pub fn compiled_graph(&self) -> &Arc<Graph> {
        self.graph.compiled_arc()
    }

    /// Adds a node, and links it by probes to the nodes in link range, for each hull that can use it. It is refused if
    /// no hull can. The probes use the game's [own collision](World::set_own_collision), if it has one.
    pub fn add_node(&mut self, new: NewNode) -> Result<NodeId, ChangeError> {
        let (graph, mut edits) = (&self.graph, Edits::of(&self.graph));
        let node = new.to_node()?;
        let is_replaced = |(id, added): &(NodeId, &AddedNode)| {
            let has_its_name = node.name.is_some() && added.node.name == node.name;
            edits.removed.contains(id) && (has_its_name || (added.node.kind, added.node.at) == (node.kind, node.at))
        };
        let replaced = edits.added_nodes().filter(|(_, added)| !added.poses.is_empty()).filter(is_replaced);
        let replaced = Vec::from_iter(replaced.map(|(id, _)| id));
        if let Some(name) = &node.name
            && graph.nodes.named(name).is_some_and(|other| !replaced.contains(&other))
        {
            return Err(ChangeError::DuplicateId(name.clone()));
        }
        replaced.into_iter().for_each(|old| edits.forget_node(old));

        let (placed, basis) = new.place(&edits, self.own_collision());
        if placed.iter().all(Result::is_err) {
            let hulls = by_size(graph, graph.hull_ids().collect()).into_iter();
            let failures = hulls.filter_map(|hull| Some((hull, placed[hull.index()].err()?)));
            let telling = failures.min_by_key(|(_, failure)| failure.cause == Cause::WrongKindOfNode);
            let (hull, failure) = telling.expect("a graph has a hull");
            return Err(refused(graph, hull, "use the node", failure));
        }
        let id = edits.push_node(AddedNode { node, basis, poses: placed.into_iter().map(Result::ok).collect() });
        edits.link_node(id, self.own_collision());
        self.commit(edits, &[id]).map(|()| id)
    }

    /// Removes a node with its links. Its id and name stay, and stand for its position.
    pub fn remove_node(&mut self, node: NodeId) -> Result<(), ChangeError> {
        self.set_node_removed(node, true)
    }

    /// Undoes [`remove_node`](World::remove_node). The node gets back the links that it had, with no new probes.
    pub fn restore_node(&mut self, node: NodeId) -> Result<(), ChangeError> {
        self.set_node_removed(node, false)
    }

    /// Links two nodes at any distance, if probes pass the move. Without a move, it tries those that the compiler
    /// would. Returns the hulls that it linked. It is refused if there are none, or if one that the pair lists fails.
    pub fn add_link(&mut self, pair: &NodePair, by: Option<Move>) -> Result<Vec<HullId>, ChangeError> {
        let (hulls, mut edits) = (pair.linkable_hulls(&self.graph)?, Edits::of(&self.graph));
        require(by.is_none_or(Move::is_probed), "no probe can test a teleport, a ride or a launch: force the link")?;
        let (own, mut linked, mut refusal) = (self.own_collision(), Vec::new(), None);
        let basis = if own.is_some() { Basis::Own } else { Basis::Level };
        for hull in by_size(&self.graph, hulls) {
            let found = Vec::from_iter(pair.directions().map(|ends| (ends, prove(&edits, hull, ends, by, own))));
            if let Some(&(ends, _)) = found.iter().find(|(_, links)| links.is_empty()) {
                let why = self.why_unlinked(&edits, hull, ends, by);
                refusal = refusal
                    .into_iter()
                    .chain([why])
                    .min_by_key(|why| matches!(why, ChangeError::Refused { reason: Reason::OutOfReach, .. }));
                continue;
            }
            for (ends, links) in found {
                links.into_iter().for_each(|(by, proof)| edits.add_link(hull, ends, by, AddedLink::new(proof, basis)));
            }
            linked.push(hull);
        }
        if let Some(refusal) = refusal.filter(|_| linked.is_empty() || pair.hulls.is_some()) {
            return Err(refusal);
        }
        linked.sort_unstable();
        self.commit(edits, &[pair.from, pair.to]).map(|()| linked)
    }

    /// Links two nodes with no test, as a map's `Force` does. It replaces their link by the same move.
    pub fn force_link(&mut self, pair: &NodePair, link: &ForcedLink) -> Result<(), ChangeError> {
        let (hulls, mut edits) = (pair.linkable_hulls(&self.graph)?, Edits::of(&self.graph));
        for hull in hulls {
            for ends in pair.directions() {
                edits.add_link(hull, ends, link.by, link.between(&edits, hull, ends)?);
            }
        }
        self.commit(edits, &[pair.from, pair.to])
    }

    /// Removes the links between two nodes, and keeps smoothing from joining them, as a map's `Forbid` does.
    pub fn remove_link(&mut self, pair: &NodePair) -> Result<(), ChangeError> {
        self.set_pair_removed(pair, true)
    }

    /// Undoes [`remove_link`](World::remove_link).
    pub fn restore_link(&mut self, pair: &NodePair) -> Result<(), ChangeError> {
        self.set_pair_removed(pair, false)
    }

    fn set_node_removed(&mut self, node: NodeId, is_removed: bool) -> Result<(), ChangeError> {
        check_node(&self.graph, node)?;
        let mut edits = Edits::of(&self.graph);
        let is_replaced = edits.added_node(node).is_some_and(|added| added.poses.is_empty());
        require(is_removed || !is_replaced, format_args!("another node has replaced the node #{}", node.0))?;
        edits.set_node_removed(node, is_removed);
        self.commit(edits, &[node])
    }

    fn set_pair_removed(&mut self, pair: &NodePair, is_removed: bool) -> Result<(), ChangeError> {
        let (hulls, mut edits) = (pair.checked_hulls(&self.graph)?, Edits::of(&self.graph));
        for hull in hulls {
            pair.directions().for_each(|ends| edits.set_pair_removed(hull, ends, is_removed));
        }
        self.commit(edits, &[pair.from, pair.to])
    }

    fn own_collision(&self) -> Option<&dyn Solids> {
        self.game_collision.as_ref().map(|own| own as _)
    }

    fn why_unlinked(&self, edits: &Edits, hull: HullId, pair: [NodeId; 2], by: Option<Move>) -> ChangeError {
        let ([first, last], name) = (pair.map(|node| self.graph.node_label(node)), self.graph.hull_name(hull));
        let what = format!("{} from {first} to {last}", by.map_or("go", Move::name));
        let out_of_reach = |why: &str| ChangeError::Refused {
            reason: Reason::OutOfReach,
            message: format!("{name} cannot {what}: {why}"),
        };
        let [Some(from), Some(to)] = pair.map(|node| edits.pose(node, hull)) else {
            return out_of_reach("it cannot use both nodes");
        };
        let (prover, mut scratch) = (edits.prover(hull), Scratch::default());
        let by = by.or(from.move_to(to)).filter(|&by| prover.suits(by, from, to));
        let failure =
            by.and_then(|by| prover.prober(self.own_collision(), &mut scratch).attempt_link(by, from, to).err());
        failure.map_or_else(
            || out_of_reach("it has no such move between those nodes"),
            |failure| refused(&self.graph, hull, &what, failure),
        )
    }

    /// Takes the edited graph, and tells followers that the box round these nodes has changed.
    fn commit(&mut self, edits: Edits, nodes: &[NodeId]) -> Result<(), ChangeError> {
        check_limits(&edits)?;
        let ends = self.graph.hull_ids().flat_map(|hull| nodes.iter().map(move |&node| (node, hull)));
        let place = Bounds::of(ends.map(|(node, hull)| edits.forced_pose(node, hull).at));
        // One node stands for its links too.
        let place = place.grown(if nodes.len() == 1 { self.graph.settings().link_range } else { 0.0 });
        self.graph = edits.into_graph(&self.graph);
        self.changes.record(place);
        self.log_replaced(&[place], None, super::Effect::Blocks);
        Ok(())
    }

    /// Makes routers drop what they have computed for added links, whose paths follow the game's own collision.
    pub(super) fn renew_added_links(&mut self) {
        if self.graph.edits.as_ref().is_some_and(|edits| edits.hulls.iter().any(|own| !own.added.is_empty())) {
            self.graph = Edits::of(&self.graph).into_graph(&self.graph);
            self.changes.record(Bounds::of([glam::Vec3::ZERO]));
        }
    }
}
