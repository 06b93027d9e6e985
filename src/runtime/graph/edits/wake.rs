//! Links the dormant pairs whose substitutes an edit has cut.
//!
//! The compiler leaves a pair unlinked if a short path joins its ends. The links woken from one node depend only on the
//! compiled graph and on the edits near that node, so an edit and its undoing repeat the work only there.

use super::Edits;
use crate::base::geometry::Move;
use crate::runtime::graph::dijkstra::relax_from;
use crate::runtime::graph::{CompiledLink, Edge, MAX_PRUNE_RATIO, NodeId};
use crate::runtime::level::HullId;
use crate::runtime::probe::Scratch;

/// A substitute's cost may differ by this share from the compiler's sum.
const ROUNDING: f32 = 1.0e-4;

/// The costs of the paths from one node.
struct Paths {
    costs: Vec<f32>,
    reached: Vec<u32>,
}

impl Paths {
    /// Takes the edges that `label` gives a flag. Returns whether a flagged edge lowered a cost.
    fn find(
        &mut self,
        edits: &Edits,
        hull: HullId,
        from: NodeId,
        label: impl Fn(NodeId, &Edge) -> Option<bool>,
    ) -> bool {
        self.reached.drain(..).for_each(|node| self.costs[node as usize] = f32::INFINITY);
        self.reached.push(from.0);
        let (links, label, mut is_flagged) = (edits.compiled.hull_links(hull), &label, false);
        let edges_of = |node: u32| {
            let edges = links.edges_from(NodeId(node)).iter();
            edges.filter_map(move |edge| Some((edge.to.0, edge.cost, label(NodeId(node), edge)?)))
        };
        relax_from(from.0, &mut self.costs, edges_of, |node, flag| {
            self.reached.push(node);
            is_flagged |= flag;
        });
        is_flagged
    }
}

impl Edits {
    /// How far a substitute can stray from its start, seen from above, if it costs `ratio` times its pair's length.
    fn reach(&self, hull: HullId, ratio: f32) -> f32 {
        let level = &self.compiled.level;
        (1.0 + ratio) / 2.0 * level.pair_radius(hull, level.hull(hull).moves.contains(Move::Fly))
    }

    pub(super) fn unsettle_near(&mut self, node: NodeId, hull: HullId) {
        let jumps = self.compiled.level.hull(hull).moves.contains(Move::Jump);
        let reach = self.reach(hull, if jumps { Move::Jump.cost_factor() } else { MAX_PRUNE_RATIO });
        let near = self.compiled.nodes.within(self.placed_at(node).truncate(), reach * (1.0 + ROUNDING));
        self.hulls[hull.index()].unsettled.extend(near);
    }

    pub(super) fn unsettle_pair(&mut self, [from, to]: [NodeId; 2], hull: HullId) {
        if self.added_node(from.max(to)).is_some() {
            return;
        }
        self.hulls[hull.index()].unsettled.insert(from);
        if self.compiled.hull_links(hull).edges_from(from).iter().any(|edge| edge.to == to) {
            self.unsettle_near(from, hull);
        }
    }

    /// Brings the woken links up to date.
    pub(super) fn wake(&mut self) {
        let count = self.compiled.nodes().len();
        let mut paths = [(); 2].map(|()| Paths { costs: vec![f32::INFINITY; count], reached: Vec::new() });
        for hull in self.compiled.hull_ids() {
            for from in std::mem::take(&mut self.hulls[hull.index()].unsettled) {
                let links = self.woken_from(from, hull, &mut paths);
                let woken = &mut self.hulls[hull.index()].woken;
                _ = if links.is_empty() { woken.remove(&from) } else { woken.insert(from, links.into()) };
            }
        }
    }

    fn woken_from(&self, from: NodeId, hull: HullId, [before, after]: &mut [Paths; 2]) -> Vec<CompiledLink> {
        let (graph, own) = (&*self.compiled, &self.hulls[hull.index()]);
        let (links, moves) = (graph.hull_links(hull), graph.level.hull(hull).moves);
        let start = graph.endpoint(from, hull).filter(|_| graph.settings().prune && !self.removed.contains(&from));
        let Some(start) = start else { return Vec::new() };
        let ends = graph.nodes.in_link_range(&graph.level, start, hull, &links.poses, moves.contains(Move::Fly));
        let mut pairs =
            Vec::from_iter(ends.filter_map(|end| Some((start.pose.move_to(end.pose)?, end.node?, end.pose))));
        pairs.retain(|&(_, to, _)| to != from && !self.removed.contains(&to) && links.override_of(from, to).is_none());
        pairs.sort_unstable_by_key(|&(by, to, _)| (by, to));

        // The router never wakes an overridden pair, so a forced one is linked now.
        let mut lost = Vec::from_iter(pairs.iter().copied().filter(|&(_, to, _)| own.is_forced([from, to])));
        let is_cut =
            |from, to| self.removed.contains(&to) || own.removed.contains(&[from, to]) || own.is_forced([from, to]);
        let centre = graph.nodes.placed_at(from).truncate();
        // A path of the usual move can replace that move. One that also has walks and jumps can replace a jump.
        for same in pairs.chunk_by(|a, b| a.0 == b.0) {
            let usual = same[0].0;
            let for_jump = ([usual, Move::Walk, Move::Jump], Move::Jump.cost_factor(), Move::Jump.cost_factor());
            let for_usual = ([usual; 3], MAX_PRUNE_RATIO, MAX_PRUNE_RATIO * usual.cost_factor());
            let jumps = moves.contains(Move::Jump) && usual != Move::Fly;
            for (allowed, ratio, cost_per_length) in jumps.then_some(for_jump).into_iter().chain([for_usual]) {
                let reach = self.reach(hull, ratio);
                let may_replace = |edge: &Edge| {
                    let link = links.attributes(edge);
                    allowed.contains(&edge.by)
                        && (edge.attributes == 0
                            || !link.is_overridden && link.gates.is_empty() && link.away.is_empty())
                        && graph.nodes.placed_at(edge.to).truncate().distance_squared(centre) <= reach * reach
                };
                if !before.find(self, hull, from, |node, edge| may_replace(edge).then(|| is_cut(node, edge.to))) {
                    continue;
                }
                after.find(self, hull, from, |node, edge| {
                    (may_replace(edge) && !is_cut(node, edge.to)).then_some(false)
                });
                lost.extend(same.iter().filter(|(_, to, pose)| {
                    let limit = start.pose.at.distance(pose.at) * cost_per_length;
                    let (was, is) = (before.costs[to.index()], after.costs[to.index()]);
                    was <= limit * (1.0 + ROUNDING) && is > was.max(limit * (1.0 - ROUNDING))
                }));
            }
        }
        lost.sort_unstable_by_key(|&(_, to, _)| to);
        lost.dedup_by_key(|&mut (_, to, _)| to);

        let (prover, mut scratch, mut woken) = (self.prover(hull), Scratch::default(), Vec::new());
        for (_, to, pose) in lost.into_iter().filter(|&(_, to, _)| !own.removed.contains(&[from, to])) {
            for (by, (cost, attributes)) in prover.links(&mut prover.prober(None, &mut scratch), start.pose, pose) {
                let is_new = links.edges_from(from).iter().all(|edge| (edge.to, edge.by) != (to, by));
                woken.extend(is_new.then(|| CompiledLink::new(from, to, by, cost, attributes)));
            }
        }
        woken
    }
}
