//! Finds the routes that one graph has and the other lacks, under one [`Access`](super::reach::Access).
//!
//! A graph in many pieces has as many cuts as nodes, and each cut involves most of the nodes. So cuts are found, merged
//! and counted by their [`Digest`]s, and node lists are built only for the cuts that are shown.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, Sub};

use petgraph::Direction::{Incoming, Outgoing};
use rustc_hash::FxHashMap;

use super::reach::Reach;

/// A set of nodes, as its size and the sum of its members' hashes. Adding two digests gives that of a disjoint union.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Digest {
    pub len: usize,
    hash: u128,
}

impl Digest {
    pub fn of(member: usize) -> Digest {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(&(member as u64).to_le_bytes()).as_bytes()[..16]);
        Digest { len: 1, hash: u128::from_le_bytes(bytes) }
    }
}

impl Add for Digest {
    type Output = Digest;

    fn add(self, other: Digest) -> Digest {
        Digest { len: self.len + other.len, hash: self.hash.wrapping_add(other.hash) }
    }
}

impl Sub for Digest {
    type Output = Digest;

    fn sub(self, other: Digest) -> Digest {
        Digest { len: self.len - other.len, hash: self.hash.wrapping_sub(other.hash) }
    }
}

impl Sum for Digest {
    fn sum<I: Iterator<Item = Digest>>(parts: I) -> Digest {
        parts.fold(Digest::default(), Add::add)
    }
}

/// Matched nodes that are in one zone of the old graph and one zone of the new.
pub(super) struct Overlap {
    pub zones: [u32; 2],
    /// Indices into the list of matched nodes, in order.
    pub members: Vec<usize>,
    pub digest: Digest,
}

/// Overlaps that are in one group of each graph, and therefore lose the same routes.
#[derive(Default)]
struct Class<'a> {
    overlaps: Vec<&'a Overlap>,
    digest: Digest,
}

impl Class<'_> {
    /// A loss in both directions is reported once, from the class of lower rank.
    fn rank(&self) -> (usize, usize) {
        (self.digest.len, self.overlaps[0].members[0])
    }
}

/// A class's group in the graph that has the routes, and in the one that lacks them.
type Groups = (u32, u32);

/// A set of nodes that lost their routes to the same set of destinations.
pub(super) struct Cut {
    pub from: Digest,
    pub to: Digest,
    pub two_way: bool,
    sources: Vec<Groups>,
}

pub(super) struct Cuts<'a> {
    had: &'a Reach,
    lacks: &'a Reach,
    classes: BTreeMap<Groups, Class<'a>>,
}

impl<'a> Cuts<'a> {
    /// `side` is the index of the graph that has the routes. `overlaps` are in the order of their first members.
    pub fn new(reaches: &'a [Reach; 2], side: usize, overlaps: &[&'a Overlap]) -> Cuts<'a> {
        let (had, lacks, mut classes) = (&reaches[side], &reaches[1 - side], BTreeMap::<_, Class<'_>>::new());
        for &overlap in overlaps {
            let class = classes
                .entry((had.group_of(overlap.zones[side]), lacks.group_of(overlap.zones[1 - side])))
                .or_default();
            class.overlaps.push(overlap);
            class.digest = class.digest + overlap.digest;
        }
        Cuts { had, lacks, classes }
    }

    fn classes_in(&self, before: u32) -> impl Iterator<Item = (&Groups, &Class<'a>)> {
        self.classes.range((before, 0)..=(before, u32::MAX))
    }

    fn reached_before(&self, before: u32) -> impl Iterator<Item = (&Groups, &Class<'a>)> {
        self.had.flood(before, Outgoing).into_iter().flat_map(|group| self.classes_in(group))
    }

    /// Returns the cuts, largest first.
    pub fn find(&self) -> Vec<Cut> {
        let mut sources_of: BTreeMap<(Digest, bool), Vec<Groups>> = BTreeMap::new();
        let all = Vec::from_iter(&self.classes);
        for siblings in all.chunk_by(|a, b| a.0.0 == b.0.0) {
            let before = siblings[0].0.0;
            let mut reached: FxHashMap<u32, Digest> = FxHashMap::default();
            for (&(_, after), class) in self.reached_before(before) {
                let known = reached.entry(after).or_default();
                *known = *known + class.digest;
            }
            let all_reached: Digest = reached.values().copied().sum();
            let all_siblings: Digest = siblings.iter().map(|(_, class)| class.digest).sum();
            let (mut by_rank, mut higher) = (siblings.to_vec(), all_siblings);
            by_rank.sort_by_key(|(_, class)| class.rank());
            for (&(_, after), class) in by_rank {
                higher = higher - class.digest;
                let still = self.lacks.flood(after, Outgoing);
                let lost = all_reached - still.iter().filter_map(|group| reached.get(group)).copied().sum();
                if lost.len == 0 {
                    continue;
                }
                let back = self.lacks.flood(after, Incoming);
                let joined = || still.union(&back).filter_map(|&group| self.classes.get(&(before, group)));
                let mutual = all_siblings - joined().map(|other| other.digest).sum();
                let reported_here =
                    higher - joined().filter(|other| other.rank() > class.rank()).map(|other| other.digest).sum();
                for ends in [(reported_here, true), (lost - mutual, false)].into_iter().filter(|(ends, _)| ends.len > 0)
                {
                    sources_of.entry(ends).or_default().push((before, after));
                }
            }
        }
        let cut = |((to, two_way), sources): (_, Vec<Groups>)| Cut {
            from: sources.iter().map(|groups| self.classes[groups].digest).sum(),
            to,
            two_way,
            sources,
        };
        let mut cuts = Vec::from_iter(sources_of.into_iter().map(cut));
        cuts.sort_by_key(|cut| (std::cmp::Reverse(cut.from.len * cut.to.len), self.classes[&cut.sources[0]].rank()));
        cuts
    }

    /// The overlaps in which the lost routes start, and those in which they end.
    pub fn cells_of(&self, cut: &Cut) -> [Vec<&'a Overlap>; 2] {
        let own @ (before, after) = cut.sources[0];
        let [still, back] = [Outgoing, Incoming].map(|direction| self.lacks.flood(after, direction));
        let rank = self.classes[&own].rank();
        let is_end = |&(&(then, now), class): &(&Groups, &Class<'_>)| {
            let is_mutual = then == before && !back.contains(&now);
            !still.contains(&now) && is_mutual == cut.two_way && (!is_mutual || class.rank() > rank)
        };
        [
            cut.sources.iter().flat_map(|groups| &self.classes[groups].overlaps).copied().collect(),
            self.reached_before(before).filter(is_end).flat_map(|(_, class)| &class.overlaps).copied().collect(),
        ]
    }
}
