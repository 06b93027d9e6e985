//! A hull's nodes in cells, each with the cheapest way from every node that links lead in at to every one they leave by.
//!
//! Only links that no gate or override bears on are folded into these ways. A node with any other kind of link is a
//! *stop*: ways end there, and the search takes its links one by one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{Detail, Edge, LANDMARKS, Layer, NodeId};
use crate::base::geometry::{Bounds, Moves};

/// A cell's tables grow with the square of its border, so one with more exits than this has none.
const MAX_EXITS: usize = 1024;

pub(crate) struct Hierarchy {
    pub cells: Vec<Cell>,
    /// One for each node.
    seats: Vec<Seat>,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    cell: u32,
    member: u16,
    entry: Option<u16>,
}

pub(crate) struct Cell {
    pub bounds: Bounds,
    /// Those of the links in its ways.
    pub moves: Moves,
    pub entries: Vec<NodeId>,
    /// Its stops, and the nodes of other cells that its links lead to.
    pub exits: Vec<NodeId>,
    pub bearings: Vec<Bearings>,
    /// For each entry, the cost to each exit, four at a time.
    costs: Vec<Vec4>,
    /// For each exit and each member, which of the member's links leads towards it.
    onward: Vec<u8>,
}

/// What estimates need to know of four exits. A copy, since fetching it node by node was half of a search.
pub(crate) struct Bearings {
    pub at: [Vec4; 3],
    pub from_landmark: [Vec4; LANDMARKS],
    pub to_landmark: [Vec4; LANDMARKS],
}

impl Hierarchy {
    pub fn new(layer: &Layer) -> Hierarchy {
        let placed = (0..).map(NodeId).zip(&layer.spots).map(|(node, spot)| (node, spot.map(|spot| spot.at)));
        let mut placed = Vec::from_iter(placed.filter_map(|(node, at)| Some((node, at?))));
        let (most, mut groups) = ((2 * placed.len().isqrt()).clamp(16, 4096), Vec::new());
        divide(&mut placed, most, &mut groups);

        let mut seats = vec![Seat::default(); layer.spots.len()];
        for (cell, members) in (0..).zip(&groups) {
            (0..).zip(members).for_each(|(member, node)| seats[node.index()] = Seat { cell, member, entry: None });
        }
        let is_stop = Vec::from_iter((0..seats.len() as u32).map(|node| is_stop(layer, NodeId(node))));
        let mut is_entry = vec![false; seats.len()];
        for (from, to) in layer.edges().map(|(from, edge)| (from.index(), edge.to.index())) {
            is_entry[to] |= !is_stop[to] && (is_stop[from] || seats[from].cell != seats[to].cell);
        }

        layer.landmarks();
        let cells = crate::base::threads::map(&groups, |members| Cell::new(layer, members, &is_stop, &is_entry));
        for cell in &cells {
            (0..).zip(&cell.entries).for_each(|(entry, node)| seats[node.index()].entry = Some(entry));
        }
        Hierarchy { cells, seats }
    }

    pub fn cell_of(&self, node: NodeId) -> usize {
        self.seats[node.index()].cell as usize
    }

    /// Which of its cell's entries the node is, if any.
    #[inline]
    pub fn entry(&self, node: NodeId) -> Option<usize> {
        self.seats[node.index()].entry.map(usize::from)
    }

    /// The links from an entry to one of its cell's exits, which it must reach.
    pub fn way<'a>(&'a self, layer: &'a Layer, from: NodeId, exit: usize) -> impl Iterator<Item = &'a Edge> {
        let cell = &self.cells[self.cell_of(from)];
        let onward = &cell.onward[exit * (cell.onward.len() / cell.exits.len())..];
        let leaving = move |node: NodeId| {
            let slot = || onward[usize::from(self.seats[node.index()].member)];
            (node != cell.exits[exit]).then(|| &layer.edges_from(node)[usize::from(slot())])
        };
        std::iter::successors(leaving(from), move |edge| leaving(edge.to))
    }

    pub fn memory(&self) -> usize {
        let of = |cell: &Cell| {
            size_of_val(&*cell.costs)
                + size_of_val(&*cell.bearings)
                + cell.onward.len()
                + 4 * (cell.entries.len() + cell.exits.len())
        };
        size_of_val(&*self.seats) + self.cells.iter().map(of).sum::<usize>()
    }
}

impl Cell {
    fn new(layer: &Layer, members: &[NodeId], is_stop: &[bool], is_entry: &[bool]) -> Cell {
        // Members come first, and then the exits that lie outside.
        let mut local = FxHashMap::from_iter(members.iter().copied().zip(0..));
        let mut exits = Vec::from_iter(members.iter().copied().filter(|node| is_stop[node.index()]));
        let (mut arriving, mut moves) = (vec![Vec::new(); members.len()], Moves::default());
        for (member, &from) in (0..).zip(members).filter(|(_, node)| !is_stop[node.index()]) {
            for (slot, edge) in (0..=u8::MAX).zip(layer.edges_from(from)) {
                let to = *local.entry(edge.to).or_insert_with(|| {
                    exits.push(edge.to);
                    arriving.push(Vec::new());
                    arriving.len() - 1
                });
                arriving[to].push(Arrival { member, slot, cost: edge.cost });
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
            let best = costs_to(local[&exits[exit]], &arriving, onward);
            rows.iter().enumerate().for_each(|(entry, &member)| costs[entry * row + exit / 4][exit % 4] = best[member]);
        }
        let bounds = Bounds::of(members.iter().filter_map(|node| Some(layer.spots[node.index()]?.at)));
        let bearings = exits.chunks(4).map(|nodes| Bearings::new(layer, nodes)).collect();
        Cell { bounds, moves, entries, exits, bearings, costs, onward }
    }

    #[inline]
    pub fn costs_from(&self, entry: usize) -> &[Vec4] {
        let row = self.exits.len().div_ceil(4);
        &self.costs[entry * row..][..row]
    }
}

impl Bearings {
    fn new(layer: &Layer, nodes: &[NodeId]) -> Bearings {
        let four = |of: &dyn Fn(NodeId) -> f32| Vec4::from([0, 1, 2, 3].map(|lane| of(nodes[lane % nodes.len()])));
        let landmarks = layer.landmarks();
        Bearings {
            at: [0, 1, 2].map(|axis| four(&|node| layer.spots[node.index()].map_or(0.0, |spot| spot.at[axis]))),
            from_landmark: std::array::from_fn(|slot| four(&|node| landmarks.of(node).from_landmark[slot])),
            to_landmark: std::array::from_fn(|slot| four(&|node| landmarks.of(node).to_landmark[slot])),
        }
    }
}

fn is_stop(layer: &Layer, node: NodeId) -> bool {
    let is_special = |edge: &Edge| {
        let detail = layer.detail(edge);
        edge.detail != 0 && *detail != Detail { apex: detail.apex, ..Detail::default() }
    };
    layer.edges_from(node).len() > usize::from(u8::MAX) || layer.edges_from(node).iter().any(is_special)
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

/// A link, seen from the node that it leads to.
#[derive(Clone, Copy)]
struct Arrival {
    member: u16,
    slot: u8,
    cost: f32,
}

/// Dijkstra, backwards. Costs are never negative, so their bits sort as they do.
fn costs_to(exit: usize, arriving: &[Vec<Arrival>], onward: &mut [u8]) -> Vec<f32> {
    let (mut best, mut open) = (vec![f32::INFINITY; arriving.len()], BinaryHeap::from([Reverse(exit as u64)]));
    best[exit] = 0.0;
    while let Some(Reverse(entry)) = open.pop() {
        let (so_far, node) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
        if so_far > best[node] {
            continue;
        }
        for &Arrival { member, slot, cost } in &arriving[node] {
            let (from, cost) = (usize::from(member), so_far + cost);
            if cost < best[from] {
                (best[from], onward[from]) = (cost, slot);
                open.push(Reverse(u64::from(cost.to_bits()) << 32 | u64::from(member)));
            }
        }
    }
    best
}
