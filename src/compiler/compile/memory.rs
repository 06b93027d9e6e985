//! What one build leaves for the next, so that an edit probes only what it can affect.

use rayon::prelude::*;

use super::Proved;
use super::pairs::{Pair, Pairs};
use crate::base::geometry::Hull;
use crate::runtime::graph::{Binding, Changed, GateId, Gates, Graph, HullId, NodeId};
use crate::runtime::probe::Spot;

/// What became of one hull's nodes and pairs, before any link was forced.
pub(super) struct Worked {
    spots: Vec<Option<Spot>>,
    pairs: Pairs,
    /// For each pair, the length in which it is served.
    served: Vec<f32>,
    /// Sorted by their ends, as the pairs are.
    links: Vec<Proved>,
    /// For each pair, the index of the first link that is its own or a later one's.
    first_links: Vec<u32>,
    bindings: Vec<(NodeId, NodeId, Binding)>,
}

impl Worked {
    pub fn new(
        spots: Vec<Option<Spot>>,
        pairs: Pairs,
        served: Vec<f32>,
        links: Vec<Proved>,
        bindings: Vec<(NodeId, NodeId, Binding)>,
    ) -> Worked {
        let mut next = 0;
        let after = |pair: &Pair| {
            next += links[next..].iter().take_while(|link| (link.from, link.to) == (pair.from, pair.to)).count();
            next as u32
        };
        let first_links = std::iter::once(0).chain(pairs.all.iter().map(after)).collect();
        Worked { spots, pairs, served, links, first_links, bindings }
    }
}

pub(crate) struct Past {
    /// Without its links.
    pub(super) graph: Graph,
    pub(super) hulls: Vec<Worked>,
}

/// How the last build's ids and solids map onto this one's.
pub(super) struct Comparison<'a> {
    past: &'a Past,
    graph: &'a Graph,
    changed: Changed,
    /// For each node, the same one in the last build.
    old_ids: Vec<Option<NodeId>>,
    /// For each of the last build's gates, the same one now.
    new_gates: Vec<Option<GateId>>,
}

/// The same for one hull.
#[derive(Clone, Copy)]
pub(super) struct Recall<'a> {
    all: &'a Comparison<'a>,
    hull: &'a Hull,
    worked: &'a Worked,
    /// How far from its node or its line a probe of this hull looks.
    reach: f32,
}

impl<'a> Comparison<'a> {
    /// `None` if nothing can be carried over.
    pub fn new(past: &'a Past, graph: &'a Graph) -> Option<Comparison<'a>> {
        let (old, new) = (&past.graph.header, &graph.header);
        // Comparing solids does not show that a clip now stops other hulls.
        let has_clips = past.graph.header.hull_rules.has_clips() || graph.header.hull_rules.has_clips();
        ((old.frame, old.settings) == (new.frame, new.settings) && !has_clips).then(|| Comparison {
            past,
            graph,
            changed: Changed::between(&past.graph, graph),
            old_ids: graph.nodes_in(&past.graph),
            new_gates: past.graph.gates_in(graph),
        })
    }

    pub fn for_hull(&'a self, hull: HullId) -> Option<Recall<'a>> {
        let same = self.past.graph.hulls().iter().position(|old| *old == self.graph.hulls()[hull.index()])?;
        Some(Recall {
            all: self,
            hull: &self.graph.hulls()[hull.index()],
            worked: &self.past.hulls[same],
            reach: 2.0 * self.graph.hang_offset(hull),
        })
    }
}

impl Recall<'_> {
    /// Where the hull was at the node, unless it must be put there again.
    pub fn spot(&self, node: NodeId) -> Option<Option<Spot>> {
        let (old, at) = (self.all.old_ids[node.index()]?, self.all.graph.placed_at(node));
        let is_fitted = self.all.graph.is_fitted(node, self.hull) || self.all.past.graph.is_fitted(old, self.hull);
        (!is_fitted && !self.all.changed.touches(at, at, self.reach)).then(|| self.worked.spots[old.index()])
    }

    /// The links that the pair with the `old` index had, for the pair that it now is.
    fn links(&self, old: usize, now: &Pair) -> impl Iterator<Item = Proved> {
        let [first, end] = [0, 1].map(|next| self.worked.first_links[old + next] as usize);
        let renamed = |gates: &mut Gates| {
            gates.iter_mut().for_each(|gate| {
                *gate = self.all.new_gates[gate.index()].expect("a gate that went took its solids with it")
            })
        };
        self.worked.links[first..end].iter().map(move |link| {
            let mut link = Proved { from: now.from, to: now.to, ..link.clone() };
            if let Some(detail) = link.detail.as_deref_mut() {
                let of_parts = detail.parts.iter_mut().flat_map(|part| [&mut part.gates, &mut part.away]);
                of_parts.chain([&mut detail.gates, &mut detail.away]).for_each(renamed);
            }
            link
        })
    }
}

/// Tracks which pairs an edit can have reached.
///
/// A pair's fate depends on its ends, on the solids along it, and on how the pairs of earlier rounds that leave its
/// start or enter its end are served. If none of those differs, neither does its fate.
pub(super) struct Ripple<'a> {
    recall: Recall<'a>,
    spots: &'a [Option<Spot>],
    pairs: &'a Pairs,
    /// For each pair, its index in the last build.
    old_indices: Vec<Option<u32>>,
    /// For each node, whether a pair that leaves it is served otherwise, and whether one that enters it is.
    stirred: Vec<[bool; 2]>,
}

impl<'a> Ripple<'a> {
    pub fn new(recall: Recall<'a>, spots: &'a [Option<Spot>], pairs: &'a Pairs) -> Ripple<'a> {
        let old = recall.worked;
        let same_spot = |(id, spot): (&Option<NodeId>, &Option<Spot>)| id.filter(|id| old.spots[id.index()] == *spot);
        let old_ids = Vec::from_iter(recall.all.old_ids.iter().zip(spots).map(same_spot));
        let old_index =
            |pair: &Pair| Some(old.pairs.find(old_ids[pair.from.index()]?, old_ids[pair.to.index()]?)? as u32);
        let old_indices: Vec<Option<u32>> = pairs.all.par_iter().map(old_index).collect();

        let (mut is_gone, mut was_stirred) = (vec![true; old.pairs.all.len()], vec![[false; 2]; old.spots.len()]);
        old_indices.iter().flatten().for_each(|&index| is_gone[index as usize] = false);
        for (pair, _) in old.pairs.all.iter().zip(is_gone).filter(|(_, is_gone)| *is_gone) {
            was_stirred[pair.from.index()][0] = true;
            was_stirred[pair.to.index()][1] = true;
        }
        let stirred = old_ids.iter().map(|id| id.map_or([true; 2], |id| was_stirred[id.index()])).collect();
        Ripple { recall, spots, pairs, old_indices, stirred }
    }

    /// If nothing has reached the pair, adds its old links to `proved` and gives the length in which it is served.
    pub fn reuse(&self, index: usize, proved: &mut Vec<Proved>) -> Option<f32> {
        let (Recall { all, worked, reach, .. }, pair) = (self.recall, &self.pairs.all[index]);
        let old_index = self.old_indices[index]? as usize;
        let (from, to) = (self.spots[pair.from.index()]?, self.spots[pair.to.index()]?);
        let ends = || (worked.pairs.all[old_index].from, worked.pairs.all[old_index].to);
        let was_bound = || worked.bindings.binary_search_by(|&(from, to, _)| (from, to).cmp(&ends())).is_ok();
        if self.stirred[pair.from.index()][0]
            || self.stirred[pair.to.index()][1]
            || was_bound()
            || all.changed.touches(from.at, to.at, reach / 2.0)
        {
            return None;
        }
        proved.extend(self.recall.links(old_index, pair));
        Some(worked.served[old_index])
    }

    /// To be called for each pair once its round is over.
    pub fn note(&mut self, index: usize, served: f32) {
        if self.old_indices[index].map(|old| self.recall.worked.served[old as usize]) != Some(served) {
            let pair = &self.pairs.all[index];
            self.stirred[pair.from.index()][0] = true;
            self.stirred[pair.to.index()][1] = true;
        }
    }
}
