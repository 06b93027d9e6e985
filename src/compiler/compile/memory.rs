//! What one build leaves for the next, so that an edit probes only what it can affect.

use rayon::prelude::*;

use super::CompiledLink;
use super::pairs::{Pair, Pairs};
use crate::base::geometry::Hull;
use crate::runtime::graph::{ChangedRegions, GateId, Gates, Graph, HullId, NodeId, PairOverride};
use crate::runtime::probe::Pose;

/// What became of one hull's nodes and pairs, before any link was forced.
pub(super) struct HullResults {
    poses: Vec<Option<Pose>>,
    pairs: Pairs,
    /// For each pair, the length in which it is served.
    served: Vec<f32>,
    /// Sorted by their ends, as the pairs are.
    links: Vec<CompiledLink>,
    /// For each pair, the index of the first link that is its own or a later one's.
    first_links: Vec<u32>,
    bindings: Vec<(NodeId, NodeId, PairOverride)>,
}

impl HullResults {
    pub fn new(
        poses: Vec<Option<Pose>>,
        pairs: Pairs,
        served: Vec<f32>,
        links: Vec<CompiledLink>,
        bindings: Vec<(NodeId, NodeId, PairOverride)>,
    ) -> HullResults {
        let mut next = 0;
        let after = |pair: &Pair| {
            next += links[next..].iter().take_while(|link| (link.from, link.to) == (pair.from, pair.to)).count();
            next as u32
        };
        let first_links = std::iter::once(0).chain(pairs.all.iter().map(after)).collect();
        HullResults { poses, pairs, served, links, first_links, bindings }
    }
}

pub(crate) struct PreviousBuild {
    /// Without its links.
    pub(super) graph: Graph,
    pub(super) hulls: Vec<HullResults>,
}

/// How the last build's ids and solids map onto this one's.
pub(super) struct Comparison<'a> {
    past: &'a PreviousBuild,
    graph: &'a Graph,
    changed: ChangedRegions,
    /// For each node, the same one in the last build.
    old_ids: Vec<Option<NodeId>>,
    /// For each of the last build's gates, the same one now.
    new_gates: Vec<Option<GateId>>,
}

/// The same for one hull.
#[derive(Clone, Copy)]
pub(super) struct PreviousHull<'a> {
    all: &'a Comparison<'a>,
    hull: &'a Hull,
    worked: &'a HullResults,
    /// How far from its node or its line a probe of this hull looks.
    reach: f32,
}

impl<'a> Comparison<'a> {
    /// `None` if nothing can be carried over.
    pub fn new(past: &'a PreviousBuild, graph: &'a Graph) -> Option<Comparison<'a>> {
        let (old, new) = (&past.graph.header, &graph.header);
        // Comparing solids does not show that a clip now stops other hulls.
        let has_clips = past.graph.header.hull_rules.has_clips() || graph.header.hull_rules.has_clips();
        ((old.frame, old.settings) == (new.frame, new.settings) && !has_clips).then(|| Comparison {
            past,
            graph,
            changed: ChangedRegions::between(&past.graph, graph),
            old_ids: graph.nodes_in(&past.graph),
            new_gates: past.graph.gates_in(graph),
        })
    }

    pub fn for_hull(&'a self, hull: HullId) -> Option<PreviousHull<'a>> {
        let same = self.past.graph.hulls().iter().position(|old| *old == self.graph.hulls()[hull.index()])?;
        Some(PreviousHull {
            all: self,
            hull: &self.graph.hulls()[hull.index()],
            worked: &self.past.hulls[same],
            reach: 2.0 * self.graph.hang_offset(hull),
        })
    }
}

impl PreviousHull<'_> {
    /// Where the hull was at the node, unless it must be put there again.
    pub fn pose(&self, node: NodeId) -> Option<Option<Pose>> {
        let (old, at) = (self.all.old_ids[node.index()]?, self.all.graph.placed_at(node));
        let is_fitted = self.all.graph.is_fitted(node, self.hull) || self.all.past.graph.is_fitted(old, self.hull);
        (!is_fitted && !self.all.changed.touches(at, at, self.reach)).then(|| self.worked.poses[old.index()])
    }

    /// The links that the pair with the `old` index had, for the pair that it now is.
    fn links(&self, old: usize, now: &Pair) -> impl Iterator<Item = CompiledLink> {
        let [first, end] = [0, 1].map(|next| self.worked.first_links[old + next] as usize);
        let renamed = |gates: &mut Gates| {
            gates.iter_mut().for_each(|gate| {
                *gate = self.all.new_gates[gate.index()].expect("a gate that went took its solids with it")
            })
        };
        self.worked.links[first..end].iter().map(move |link| {
            let mut link = CompiledLink { from: now.from, to: now.to, ..link.clone() };
            if let Some(attributes) = link.attributes.as_deref_mut() {
                let of_parts = attributes.parts.iter_mut().flat_map(|part| [&mut part.gates, &mut part.away]);
                of_parts.chain([&mut attributes.gates, &mut attributes.away]).for_each(renamed);
            }
            link
        })
    }
}

/// Tracks which pairs an edit can have reached.
///
/// A pair's fate depends on its ends, on the solids along it, and on how the pairs of earlier rounds that leave its
/// start or enter its end are served. If none of those differs, neither does its fate.
pub(super) struct DirtyPairs<'a> {
    recall: PreviousHull<'a>,
    poses: &'a [Option<Pose>],
    pairs: &'a Pairs,
    /// For each pair, its index in the last build.
    old_indices: Vec<Option<u32>>,
    /// For each node, whether a pair that leaves it is served otherwise, and whether one that enters it is.
    dirty: Vec<[bool; 2]>,
}

impl<'a> DirtyPairs<'a> {
    pub fn new(recall: PreviousHull<'a>, poses: &'a [Option<Pose>], pairs: &'a Pairs) -> DirtyPairs<'a> {
        let old = recall.worked;
        let same_pose = |(id, pose): (&Option<NodeId>, &Option<Pose>)| id.filter(|id| old.poses[id.index()] == *pose);
        let old_ids = Vec::from_iter(recall.all.old_ids.iter().zip(poses).map(same_pose));
        let old_index =
            |pair: &Pair| Some(old.pairs.find(old_ids[pair.from.index()]?, old_ids[pair.to.index()]?)? as u32);
        let old_indices: Vec<Option<u32>> = pairs.all.par_iter().map(old_index).collect();

        let (mut is_gone, mut was_dirty) = (vec![true; old.pairs.all.len()], vec![[false; 2]; old.poses.len()]);
        old_indices.iter().flatten().for_each(|&index| is_gone[index as usize] = false);
        for (pair, _) in old.pairs.all.iter().zip(is_gone).filter(|(_, is_gone)| *is_gone) {
            was_dirty[pair.from.index()][0] = true;
            was_dirty[pair.to.index()][1] = true;
        }
        let dirty = old_ids.iter().map(|id| id.map_or([true; 2], |id| was_dirty[id.index()])).collect();
        DirtyPairs { recall, poses, pairs, old_indices, dirty }
    }

    /// If nothing has reached the pair, adds its old links to `proved` and gives the length in which it is served.
    pub fn reuse(&self, index: usize, proved: &mut Vec<CompiledLink>) -> Option<f32> {
        let (PreviousHull { all, worked, reach, .. }, pair) = (self.recall, &self.pairs.all[index]);
        let old_index = self.old_indices[index]? as usize;
        let (from, to) = (self.poses[pair.from.index()]?, self.poses[pair.to.index()]?);
        let ends = || (worked.pairs.all[old_index].from, worked.pairs.all[old_index].to);
        let was_bound = || worked.bindings.binary_search_by(|&(from, to, _)| (from, to).cmp(&ends())).is_ok();
        if self.dirty[pair.from.index()][0]
            || self.dirty[pair.to.index()][1]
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
            self.dirty[pair.from.index()][0] = true;
            self.dirty[pair.to.index()][1] = true;
        }
    }
}
