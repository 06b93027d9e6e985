//! Lists the routes lost and gained, for each hull under each [`Access`].

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::unionfind::UnionFind;
use serde::Serialize;

use super::Prepared;
use super::cuts::{Cuts, Digest, Overlap};
use super::reach::{Access, Edge, Reach, Zones};
use crate::runtime::graph::{Graph, NodeId};
use crate::runtime::level::HullId;

/// Nodes that lost, or gained, their routes to other nodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReachChange {
    /// The hulls for which it holds.
    pub hulls: Vec<String>,
    /// The nodes at which the routes start, by name or id in the new graph.
    pub from: Vec<String>,
    /// The nodes at which they end.
    pub to: Vec<String>,
    /// Whether it holds from `to` to `from` as well.
    pub two_way: bool,
    /// What else must be so, such as `with the key guard`. `None` if it holds with the gates as the map starts them.
    pub condition: Option<String>,
}

/// The limits on the size of the lists.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    /// Once the groups listed hold this many nodes, the rest are only counted.
    pub nodes_in_all: usize,
    pub names_each: usize,
}

/// A cut's starts, its ends, and whether it holds both ways.
type CutKey = (Digest, Digest, bool);

/// The routes lost, or those gained.
#[derive(Default)]
struct Changes<'a> {
    listed: Vec<ReachChange>,
    nodes_listed: usize,
    /// Every change, with its index in `listed` if it is there.
    places: HashMap<(CutKey, Access<'a>), Option<usize>>,
    /// The cuts already reported for this hull. They are not repeated under a later condition.
    reported: HashSet<CutKey>,
}

/// Some overlaps, with the edges of each graph that may lead between them.
#[derive(Default)]
struct Region<'a> {
    overlaps: Vec<&'a Overlap>,
    edges: [Vec<Edge<'a>>; 2],
}

pub(super) struct Routes<'a> {
    sides: &'a [Prepared<'a>; 2],
    matched: &'a [(NodeId, NodeId)],
    listing: Listing,
    changes: [Changes<'a>; 2],
}

impl<'a> Routes<'a> {
    pub fn new(sides: &'a [Prepared<'a>; 2], matched: &'a [(NodeId, NodeId)], listing: Listing) -> Routes<'a> {
        Routes { sides, matched, listing, changes: Default::default() }
    }

    /// The routes lost and the routes gained, each with the number that were left out.
    pub fn finish(self) -> [(Vec<ReachChange>, usize); 2] {
        self.changes.map(|Changes { listed, places, .. }| {
            let unlisted = places.len() - listed.len();
            (listed, unlisted)
        })
    }

    pub fn compare(&mut self, hulls: [HullId; 2]) {
        self.changes.iter_mut().for_each(|changes| changes.reported.clear());
        let zones = [0, 1].map(|side| Zones::new(&self.sides[side], hulls[side]));
        let overlaps = self.overlaps(&zones);
        let whole =
            Region { overlaps: overlaps.iter().collect(), edges: zones.each_ref().map(|zones| zones.edges.clone()) };
        match self.sides.each_ref().map(Prepared::is_engine) {
            [false, false] => {
                self.add(hulls[1], Access::Initial, &whole);
                self.add_keys(hulls[1], &whole, zones.each_ref().map(|zones| zones.count));
                self.add(hulls[1], Access::AllOpen, &whole);
            }
            [true, true] => {
                self.add(hulls[1], Access::AllOpen, &whole);
                self.add(hulls[1], Access::LongJumps, &whole);
            }
            _ => self.add(hulls[1], Access::AllOpen, &whole),
        }
    }

    fn overlaps(&self, [old, new]: &[Zones<'_>; 2]) -> Vec<Overlap> {
        let mut by_zones: HashMap<[u32; 2], Vec<usize>> = HashMap::new();
        for (index, (a, b)) in self.matched.iter().enumerate() {
            by_zones.entry([old.of_node[a.index()], new.of_node[b.index()]]).or_default().push(index);
        }
        let digest = |members: &[usize]| members.iter().copied().map(Digest::of).sum();
        let overlap = |(zones, members): (_, Vec<usize>)| Overlap { zones, digest: digest(&members), members };
        let mut overlaps = Vec::from_iter(by_zones.into_iter().map(overlap));
        overlaps.sort_unstable_by_key(|overlap| overlap.members[0]);
        overlaps
    }

    /// Compares the graphs for each key, in only those connected parts that touch the key's gates.
    fn add_keys(&mut self, hull: HullId, whole: &Region<'_>, zone_counts: [usize; 2]) {
        let graphs = self.sides.each_ref().map(Prepared::graph);
        let edges = || [0, 1].into_iter().flat_map(|side| whole.edges[side].iter().map(move |&edge| (side, edge)));
        let is_open = |&(side, edge): &(usize, Edge<'_>)| Access::Initial.admits(graphs[side], &edge);
        let index = |side: usize, zone: u32| side * zone_counts[0] + zone as usize;

        let mut joined = UnionFind::new(zone_counts.iter().sum());
        for overlap in &whole.overlaps {
            joined.union(index(0, overlap.zones[0]), index(1, overlap.zones[1]));
        }
        for (side, Edge { zones: [a, b], .. }) in edges().filter(is_open) {
            joined.union(index(side, a), index(side, b));
        }
        let (part_of, mut parts) = (joined.into_labeling(), HashMap::<usize, Region<'_>>::new());
        whole
            .overlaps
            .iter()
            .for_each(|overlap| parts.entry(part_of[index(0, overlap.zones[0])]).or_default().overlaps.push(overlap));
        for (side, edge) in edges().filter(is_open) {
            parts.entry(part_of[index(side, edge.zones[0])]).or_default().edges[side].push(edge);
        }

        let mut by_key: BTreeMap<&'a String, Vec<(usize, Edge<'_>)>> = BTreeMap::new();
        for (side, edge) in edges() {
            for key in edge.locks(graphs[side]).flat_map(|gate| &gate.allow) {
                by_key.entry(key).or_default().push((side, edge));
            }
        }
        for (key, own) in by_key {
            let touched = own.iter().flat_map(|&(side, edge)| edge.zones.map(|zone| part_of[index(side, zone)]));
            let mut region = Region::default();
            for part in BTreeSet::from_iter(touched).iter().filter_map(|part| parts.get(part)) {
                region.overlaps.extend(&part.overlaps);
                region.edges.iter_mut().zip(&part.edges).for_each(|(all, some)| all.extend(some));
            }
            region.overlaps.sort_unstable_by_key(|overlap| overlap.members[0]);
            own.into_iter().for_each(|(side, edge)| region.edges[side].push(edge));
            self.add(hull, Access::WithKey(key), &region);
        }
    }

    /// `hull` is the new graph's.
    fn add(&mut self, hull: HullId, access: Access<'a>, region: &Region<'_>) {
        let graphs = self.sides.each_ref().map(Prepared::graph);
        let reaches = [0, 1].map(|side| {
            let open = region.edges[side].iter().filter(|edge| access.admits(graphs[side], edge));
            Reach::new(open.map(|edge| edge.zones))
        });
        // An .ain has no gates, so the condition would mean nothing.
        let is_plain = access == Access::AllOpen && self.sides.iter().any(Prepared::is_engine);
        let (name, condition) = (graphs[1].hull_name(hull), access.condition().filter(|_| !is_plain));
        for (side, changes) in self.changes.iter_mut().enumerate() {
            let cuts = Cuts::new(&reaches, side, &region.overlaps);
            for cut in cuts.find() {
                let key = (cut.from, cut.to, cut.two_way);
                if !changes.reported.insert(key) {
                    continue;
                }
                let list = || {
                    (changes.nodes_listed < self.listing.nodes_in_all).then(|| {
                        changes.nodes_listed += cut.from.len + cut.to.len;
                        let [from, to] = cuts.cells_of(&cut).map(|overlaps| {
                            let nodes = overlaps
                                .iter()
                                .flat_map(|overlap| &overlap.members)
                                .map(|&index| self.matched[index].1);
                            labels(graphs[1], nodes.collect(), self.listing.names_each)
                        });
                        let (hulls, two_way, condition) = (Vec::new(), cut.two_way, condition.clone());
                        changes.listed.push(ReachChange { hulls, from, to, two_way, condition });
                        changes.listed.len() - 1
                    })
                };
                if let Some(place) = *changes.places.entry((key, access)).or_insert_with(list) {
                    changes.listed[place].hulls.push(name.to_owned());
                }
            }
        }
    }
}

/// The nodes' labels, named nodes first. If there are more than `most`, the last entry counts the rest.
fn labels(graph: &Graph, mut nodes: Vec<NodeId>, most: usize) -> Vec<String> {
    nodes.sort_by_key(|&node| (graph.nodes[node].name.is_none(), node));
    let named = if nodes.len() > most { most.saturating_sub(1) } else { nodes.len() };
    let more = (named < nodes.len()).then(|| format!("{} more", nodes.len() - named));
    nodes[..named].iter().map(|&node| graph.node_label(node)).chain(more).collect()
}
