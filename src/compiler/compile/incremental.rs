//! Incremental builds: keeps the results of one build, so that the next probes only what an edit can affect.

use glam::Vec3;
use rayon::prelude::*;

use super::HullJob;
use super::pairs::{Pair, Pairs};
use crate::base::geometry::Hull;
use crate::runtime::graph::{CompiledLink, Gates, NodeId, NodeTable, PairOverride};
use crate::runtime::level::{ChangedRegions, GateId, HullId, Level};
use crate::runtime::probe::{BuiltFloor, Pose};

/// One hull's poses, pairs and links, before the forced links were added.
pub(super) struct HullResults {
    poses: Vec<Option<Pose>>,
    pairs: Pairs,
    /// For each pair, its entry in [`Substitutes::path_lengths`](super::substitutes::Substitutes::path_lengths).
    path_lengths: Vec<f32>,
    /// Sorted by their ends, as the pairs are.
    links: Vec<CompiledLink>,
    /// The links of pair `n` are `links[first_links[n]..first_links[n + 1]]`.
    first_links: Vec<u32>,
    overrides: Vec<(NodeId, NodeId, PairOverride)>,
    floor: BuiltFloor,
}

impl HullResults {
    pub fn new(
        job: HullJob<'_>,
        pairs: Pairs,
        path_lengths: Vec<f32>,
        links: Vec<CompiledLink>,
        floor: BuiltFloor,
    ) -> HullResults {
        let mut next = 0;
        let after = |pair: &Pair| {
            next += links[next..].iter().take_while(|link| (link.from, link.to) == (pair.from, pair.to)).count();
            next as u32
        };
        let first_links = std::iter::once(0).chain(pairs.all.iter().map(after)).collect();
        HullResults {
            poses: job.poses.to_vec(),
            pairs,
            path_lengths,
            links,
            first_links,
            overrides: job.overrides.summary(),
            floor,
        }
    }
}

pub(crate) struct PreviousBuild {
    pub(super) level: Level,
    pub(super) nodes: NodeTable,
    pub(super) hulls: Vec<HullResults>,
}

/// How the last build's ids and solids map onto this one's.
pub(super) struct Comparison<'a> {
    previous: &'a PreviousBuild,
    level: &'a Level,
    nodes: &'a NodeTable,
    changed: ChangedRegions,
    /// For each node, the same one in the last build.
    old_ids: Vec<Option<NodeId>>,
    /// For each of the last build's gates, the same one now.
    new_gates: Vec<Option<GateId>>,
}

/// A [`Comparison`], with the previous results of one hull.
#[derive(Clone, Copy)]
pub(super) struct PreviousHull<'a> {
    all: &'a Comparison<'a>,
    hull: &'a Hull,
    results: &'a HullResults,
    /// How far from its node or its line a probe of this hull looks.
    reach: f32,
}

impl<'a> Comparison<'a> {
    /// `None` if nothing can be reused.
    pub fn new(previous: &'a PreviousBuild, level: &'a Level, nodes: &'a NodeTable) -> Option<Comparison<'a>> {
        let (old, new) = (&previous.level.header, &level.header);
        // Comparing solids does not show that a clip now stops other hulls, so a level with clips must be the same.
        let [before, now] = [old, new].map(|header| &header.hull_rules);
        let has_same_clips = (&before.player_clips, &before.monster_clips) == (&now.player_clips, &now.monster_clips)
            && (!now.has_clips() || previous.level.solids.fingerprint() == level.solids.fingerprint());
        // A made node is never the same one, since the hulls that may use it can change.
        let unless_made = |(id, same): (u32, Option<NodeId>)| {
            same.filter(|same| id < new.entities.first_node() && same.0 < old.entities.first_node())
        };
        ((old.frame, old.settings) == (new.frame, new.settings) && has_same_clips).then(|| Comparison {
            previous,
            level,
            nodes,
            changed: ChangedRegions::between(&previous.level, level),
            old_ids: (0..).zip(nodes.matches_in(&previous.nodes)).map(unless_made).collect(),
            new_gates: previous.level.gates_in(level),
        })
    }

    pub fn for_hull(&'a self, hull: HullId) -> Option<PreviousHull<'a>> {
        let same = self.previous.level.header.hulls.iter().position(|old| old == self.level.hull(hull))?;
        Some(PreviousHull {
            all: self,
            hull: self.level.hull(hull),
            results: &self.previous.hulls[same],
            reach: 2.0 * self.level.hang_offset(hull),
        })
    }
}

impl<'a> PreviousHull<'a> {
    pub fn floor(&self) -> &'a BuiltFloor {
        &self.results.floor
    }

    /// Whether a solid was added or removed within `reach` of a point, seen from above.
    pub fn has_changed(&self, at: Vec3, reach: f32) -> bool {
        self.all.changed.touches(at, at, reach)
    }

    /// The hull's previous pose at the node. `None` if the node must be settled again.
    pub fn pose(&self, node: NodeId) -> Option<Option<Pose>> {
        let (old, at) = (self.all.old_ids[node.index()]?, self.all.nodes.placed_at(node));
        let is_tagged = |nodes: &NodeTable, node| nodes.is_fitted(node, self.hull) || nodes.is_barred(node, self.hull);
        let is_tagged = is_tagged(self.all.nodes, node) || is_tagged(&self.all.previous.nodes, old);
        (!is_tagged && !self.has_changed(at, self.reach)).then(|| self.results.poses[old.index()])
    }

    /// The previous links of the pair with the index `old`, with today's node and gate ids.
    fn links(&self, old: usize, now: &Pair) -> impl Iterator<Item = CompiledLink> {
        let [first, end] = [0, 1].map(|next| self.results.first_links[old + next] as usize);
        let renamed = |gates: &mut Gates| {
            gates.iter_mut().for_each(|gate| {
                *gate = self.all.new_gates[gate.index()].expect("removing a gate makes the pairs through it dirty")
            })
        };
        self.results.links[first..end].iter().map(move |link| {
            let mut link = CompiledLink { from: now.from, to: now.to, ..link.clone() };
            if let Some(attributes) = link.attributes.as_deref_mut() {
                let of_parts = attributes.parts.iter_mut().flat_map(|part| [&mut part.gates, &mut part.away]);
                of_parts.chain([&mut attributes.gates, &mut attributes.away]).for_each(renamed);
            }
            link
        })
    }
}

/// Tracks which pairs an edit may have changed.
///
/// A pair's links depend on its ends, on the solids along it, and on the path lengths of the pairs of earlier rounds
/// that leave its start or enter its end. If none of those has changed, the links are reused.
pub(super) struct DirtyPairs<'a> {
    previous: PreviousHull<'a>,
    poses: &'a [Option<Pose>],
    pairs: &'a Pairs,
    /// For each pair, its index in the last build.
    old_indices: Vec<Option<u32>>,
    /// For each node, whether the path length changed for a pair that leaves it, and for a pair that enters it.
    dirty: Vec<[bool; 2]>,
}

impl<'a> DirtyPairs<'a> {
    pub fn new(previous: PreviousHull<'a>, poses: &'a [Option<Pose>], pairs: &'a Pairs) -> DirtyPairs<'a> {
        let old = previous.results;
        let same_pose = |(id, pose): (&Option<NodeId>, &Option<Pose>)| id.filter(|id| old.poses[id.index()] == *pose);
        let old_ids = Vec::from_iter(previous.all.old_ids.iter().zip(poses).map(same_pose));
        let old_index =
            |pair: &Pair| Some(old.pairs.find(old_ids[pair.from.index()]?, old_ids[pair.to.index()]?)? as u32);
        let old_indices: Vec<Option<u32>> = pairs.all.par_iter().map(old_index).collect();

        let (mut is_removed, mut was_dirty) = (vec![true; old.pairs.all.len()], vec![[false; 2]; old.poses.len()]);
        old_indices.iter().flatten().for_each(|&index| is_removed[index as usize] = false);
        for (pair, _) in old.pairs.all.iter().zip(is_removed).filter(|(_, is_removed)| *is_removed) {
            was_dirty[pair.from.index()][0] = true;
            was_dirty[pair.to.index()][1] = true;
        }
        let dirty = old_ids.iter().map(|id| id.map_or([true; 2], |id| was_dirty[id.index()])).collect();
        DirtyPairs { previous, poses, pairs, old_indices, dirty }
    }

    /// If the pair is clean, adds its previous links to `links` and returns its path length.
    pub fn reuse(&self, index: usize, links: &mut Vec<CompiledLink>) -> Option<f32> {
        let (PreviousHull { all, results, reach, .. }, pair) = (self.previous, &self.pairs.all[index]);
        let old_index = self.old_indices[index]? as usize;
        let (from, to) = (self.poses[pair.from.index()]?, self.poses[pair.to.index()]?);
        let ends = || (results.pairs.all[old_index].from, results.pairs.all[old_index].to);
        let was_overridden = || results.overrides.binary_search_by(|&(from, to, _)| (from, to).cmp(&ends())).is_ok();
        if self.dirty[pair.from.index()][0]
            || self.dirty[pair.to.index()][1]
            || was_overridden()
            || all.changed.touches(from.at, to.at, reach / 2.0)
        {
            return None;
        }
        links.extend(self.previous.links(old_index, pair));
        Some(results.path_lengths[old_index])
    }

    /// Records a pair's new path length. Call it for each pair, after the pair's round.
    pub fn record(&mut self, index: usize, path_length: f32) {
        if self.old_indices[index].map(|old| self.previous.results.path_lengths[old as usize]) != Some(path_length) {
            let pair = &self.pairs.all[index];
            self.dirty[pair.from.index()][0] = true;
            self.dirty[pair.to.index()][1] = true;
        }
    }
}
