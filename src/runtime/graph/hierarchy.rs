//! Groups a hull's nodes into clusters, so that a search can cross a cluster in one step.
//!
//! Each cluster has a table of the cheapest paths from its entries to its exits. The paths use only links with no gate
//! and no override. A node that has any other link is a *stop*: paths end there, and the search expands it as usual.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::dijkstra::relax_from;
use super::{Edge, HullLinks, LANDMARKS, Landmarks, LinkAttributes, NodeId};
use crate::base::geometry::{Bounds, Moves};

/// A cluster with more exits than this gets no table, since a table grows with entries times exits.
const MAX_EXITS: usize = 1024;

pub(crate) struct Hierarchy {
    pub clusters: Vec<Cluster>,
    /// One for each node.
    slots: Vec<ClusterSlot>,
}

/// A node's cluster, and its index among that cluster's members and entries.
#[derive(Clone, Copy, Default)]
struct ClusterSlot {
    cluster: u32,
    member: u16,
    entry: Option<u16>,
}

pub(crate) struct Cluster {
    pub bounds: Bounds,
    /// The moves that its paths may use.
    pub moves: Moves,
    pub entries: Vec<NodeId>,
    /// Its stops, and the nodes of other clusters that its links lead to.
    pub exits: Vec<NodeId>,
    pub heuristics: Vec<ExitHeuristics>,
    /// For each entry, the cost to each exit, four at a time.
    costs: Vec<Vec4>,
    /// For each exit and each member, which of the member's links leads towards it.
    onward: Vec<u8>,
}

/// The inputs of the A* heuristic for four exits. They are copied here, since reading them node by node took half of
/// a search's time.
pub(crate) struct ExitHeuristics {
    pub at: [Vec4; 3],
    pub full_price_radius: Vec4,
    pub from_landmark: [Vec4; LANDMARKS],
    pub to_landmark: [Vec4; LANDMARKS],
}

impl Hierarchy {
    pub fn new(links: &HullLinks, landmarks: &Landmarks) -> Hierarchy {
        let placed = (0..).map(NodeId).zip(&links.poses).map(|(node, pose)| (node, pose.map(|pose| pose.at)));
        let mut placed = Vec::from_iter(placed.filter_map(|(node, at)| Some((node, at?))));
        let (most, mut groups) = ((2 * placed.len().isqrt()).clamp(16, 4096), Vec::new());
        divide(&mut placed, most, &mut groups);

        let mut slots = vec![ClusterSlot::default(); links.poses.len()];
        for (cluster, members) in (0..).zip(&groups) {
            (0..)
                .zip(members)
                .for_each(|(member, node)| slots[node.index()] = ClusterSlot { cluster, member, entry: None });
        }
        let is_stop = Vec::from_iter((0..slots.len() as u32).map(|node| is_stop(links, NodeId(node))));
        let mut is_entry = vec![false; slots.len()];
        for (from, to) in links.edges().map(|(from, edge)| (from.index(), edge.to.index())) {
            is_entry[to] |= !is_stop[to] && (is_stop[from] || slots[from].cluster != slots[to].cluster);
        }

        let clusters =
            crate::base::threads::map(&groups, |members| Cluster::new(links, landmarks, members, &is_stop, &is_entry));
        for cluster in &clusters {
            (0..).zip(&cluster.entries).for_each(|(entry, node)| slots[node.index()].entry = Some(entry));
        }
        Hierarchy { clusters, slots }
    }

    pub fn cluster_of(&self, node: NodeId) -> usize {
        self.slots[node.index()].cluster as usize
    }

    /// Which of its cluster's entries the node is, if any.
    #[inline]
    pub fn entry(&self, node: NodeId) -> Option<usize> {
        self.slots[node.index()].entry.map(usize::from)
    }

    /// The links from an entry to one of its cluster's exits, which must be reachable from it.
    pub fn path<'a>(&'a self, links: &'a HullLinks, from: NodeId, exit: usize) -> impl Iterator<Item = &'a Edge> {
        let cluster = &self.clusters[self.cluster_of(from)];
        let onward = &cluster.onward[exit * (cluster.onward.len() / cluster.exits.len())..];
        let leaving = move |node: NodeId| {
            let slot = || onward[usize::from(self.slots[node.index()].member)];
            (node != cluster.exits[exit]).then(|| &links.edges_from(node)[usize::from(slot())])
        };
        std::iter::successors(leaving(from), move |edge| leaving(edge.to))
    }

    pub fn memory(&self) -> usize {
        let of = |cluster: &Cluster| {
            size_of_val(&*cluster.costs)
                + size_of_val(&*cluster.heuristics)
                + cluster.onward.len()
                + 4 * (cluster.entries.len() + cluster.exits.len())
        };
        size_of_val(&*self.slots) + self.clusters.iter().map(of).sum::<usize>()
    }
}

impl Cluster {
    fn new(
        links: &HullLinks,
        landmarks: &Landmarks,
        members: &[NodeId],
        is_stop: &[bool],
        is_entry: &[bool],
    ) -> Cluster {
        // Members come first, and then the exits that lie outside.
        let mut local = FxHashMap::from_iter(members.iter().copied().zip(0..));
        let mut exits = Vec::from_iter(members.iter().copied().filter(|node| is_stop[node.index()]));
        let (mut arriving, mut moves) = (vec![Vec::new(); members.len()], Moves::default());
        for (member, &from) in (0..).zip(members).filter(|(_, node)| !is_stop[node.index()]) {
            for (slot, edge) in (0..=u8::MAX).zip(links.edges_from(from)) {
                let to = *local.entry(edge.to).or_insert_with(|| {
                    exits.push(edge.to);
                    arriving.push(Vec::new());
                    arriving.len() - 1
                });
                arriving[to].push((member, edge.cost, slot));
                moves = moves.with(edge.by);
            }
        }
        let mut entries = Vec::from_iter(members.iter().copied().filter(|node| is_entry[node.index()]));
        if exits.len() > MAX_EXITS || exits.is_empty() {
            (entries, exits) = Default::default();
        }

        let (row, rows) = (exits.len().div_ceil(4), Vec::from_iter(entries.iter().map(|node| local[node])));
        let (mut costs, mut onward) = (vec![Vec4::INFINITY; entries.len() * row], vec![0; exits.len() * members.len()]);
        for (exit, onward) in onward.chunks_mut(members.len()).enumerate() {
            // Search backwards from the exit.
            let (mut best, edges_of) =
                (vec![f32::INFINITY; arriving.len()], |to: u32| arriving[to as usize].iter().copied());
            relax_from(local[&exits[exit]] as u32, &mut best, edges_of, |member, slot| onward[member as usize] = slot);
            rows.iter().enumerate().for_each(|(entry, &member)| costs[entry * row + exit / 4][exit % 4] = best[member]);
        }
        let bounds = Bounds::of(members.iter().filter_map(|node| Some(links.poses[node.index()]?.at)));
        let heuristics = exits.chunks(4).map(|nodes| ExitHeuristics::new(links, landmarks, nodes)).collect();
        Cluster { bounds, moves, entries, exits, heuristics, costs, onward }
    }

    #[inline]
    pub fn costs_from(&self, entry: usize) -> &[Vec4] {
        let row = self.exits.len().div_ceil(4);
        &self.costs[entry * row..][..row]
    }
}

impl ExitHeuristics {
    fn new(links: &HullLinks, landmarks: &Landmarks, nodes: &[NodeId]) -> ExitHeuristics {
        let four = |of: &dyn Fn(NodeId) -> f32| Vec4::from([0, 1, 2, 3].map(|lane| of(nodes[lane % nodes.len()])));

        ExitHeuristics {
            at: [0, 1, 2].map(|axis| four(&|node| links.poses[node.index()].map_or(0.0, |pose| pose.at[axis]))),
            full_price_radius: four(&|node| landmarks.full_price_radius(node)),
            from_landmark: std::array::from_fn(|slot| four(&|node| landmarks.of(node).from_landmark[slot])),
            to_landmark: std::array::from_fn(|slot| four(&|node| landmarks.of(node).to_landmark[slot])),
        }
    }
}

fn is_stop(links: &HullLinks, node: NodeId) -> bool {
    let is_special = |edge: &Edge| {
        let attributes = links.attributes(edge);
        edge.attributes != 0 && *attributes != LinkAttributes { apex: attributes.apex, ..LinkAttributes::default() }
    };
    links.edges_from(node).len() > usize::from(u8::MAX) || links.edges_from(node).iter().any(is_special)
}

/// Halves the nodes across their longest side until no group has more than `most`.
fn divide(placed: &mut [(NodeId, Vec3)], most: usize, groups: &mut Vec<Vec<NodeId>>) {
    if placed.len() <= most {
        return groups.extend((!placed.is_empty()).then(|| placed.iter().map(|(node, _)| *node).collect()));
    }
    let (axis, half) = (Bounds::of(placed.iter().map(|(_, at)| *at)).size().max_position(), placed.len() / 2);
    placed.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]).then(a.0.cmp(&b.0)));
    let (before, after) = placed.split_at_mut(half);
    divide(before, most, groups);
    divide(after, most, groups);
}
