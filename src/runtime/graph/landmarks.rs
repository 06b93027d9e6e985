//! Distances to and from a few landmark nodes, from which the search takes its lower bounds (the ALT method).
//!
//! They are measured with every gate open, every move allowed and every road at its discount, so they stay lower
//! bounds for any request.

use petgraph::unionfind::UnionFind;

use super::NodeId;
use super::dijkstra::relax_from;

pub(crate) const LANDMARKS: usize = 8;

/// The distances of one node. They fill one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Distances {
    pub from_landmark: [f32; LANDMARKS],
    pub to_landmark: [f32; LANDMARKS],
}

pub(crate) struct Landmarks {
    distances: Vec<Distances>,
    /// Empty if no area is cheap.
    full_price_radii: Vec<f32>,
}

impl Landmarks {
    /// Each link is `(from, to, cost)`. Each connected part of the graph has its own landmarks, in the same slots.
    pub fn new(count: usize, links: Vec<(u32, u32, f32)>, full_price_radii: Vec<f32>) -> Landmarks {
        let mut parts = UnionFind::<u32>::new(count);
        links.iter().for_each(|&(from, to, _)| _ = parts.union(from, to));
        let part_of = parts.into_labeling();
        let backward = Adjacency::new(count, links.iter().map(|&(from, to, cost)| (to, from, cost)).collect());
        let forward = Adjacency::new(count, links);

        let mut distances = vec![Distances { from_landmark: [0.0; LANDMARKS], to_landmark: [0.0; LANDMARKS] }; count];
        let mut remoteness = forward.distances((0..count as u32).filter(|&node| part_of[node as usize] == node));
        for slot in 0..LANDMARKS {
            let chosen = most_remote(&part_of, &remoteness);
            let (from, to) = (forward.distances(chosen.iter().copied()), backward.distances(chosen.iter().copied()));
            for node in 0..count {
                (distances[node].from_landmark[slot], distances[node].to_landmark[slot]) = (from[node], to[node]);
                let distance = from[node].min(to[node]);
                remoteness[node] = if slot == 0 { distance } else { remoteness[node].min(distance) };
            }
        }
        Landmarks { distances, full_price_radii }
    }

    /// How far any route from the node goes before it can have a discount.
    #[inline]
    pub fn full_price_radius(&self, node: NodeId) -> f32 {
        self.full_price_radii.get(node.index()).copied().unwrap_or(0.0)
    }

    #[inline]
    pub fn of(&self, node: NodeId) -> &Distances {
        &self.distances[node.index()]
    }
}

/// The node of each part that lies furthest from the landmarks so far.
fn most_remote(part_of: &[u32], remoteness: &[f32]) -> Vec<u32> {
    let mut best: Vec<u32> = (0..part_of.len() as u32).collect();
    for (node, &part) in part_of.iter().enumerate() {
        if remoteness[node] > remoteness[best[part as usize] as usize] {
            best[part as usize] = node as u32;
        }
    }
    (0..part_of.len()).filter(|&node| part_of[node] as usize == node).map(|part| best[part]).collect()
}

struct Adjacency {
    starts: Vec<usize>,
    edges: Vec<(u32, u32, f32)>,
}

impl Adjacency {
    fn new(count: usize, mut edges: Vec<(u32, u32, f32)>) -> Adjacency {
        edges.sort_by_key(|&(from, _, _)| from);
        let starts = (0..=count as u32).map(|node| edges.partition_point(|&(from, _, _)| from < node)).collect();
        Adjacency { starts, edges }
    }

    /// The cost from the nearest source to each node.
    fn distances(&self, sources: impl Iterator<Item = u32>) -> Vec<f32> {
        let mut best = vec![f32::INFINITY; self.starts.len() - 1];
        let edges_of = |node: u32| {
            let edges = &self.edges[self.starts[node as usize]..self.starts[node as usize + 1]];
            edges.iter().map(|&(_, to, cost)| (to, cost, ()))
        };
        for source in sources {
            relax_from(source, &mut best, edges_of, |_, ()| ());
        }
        best
    }
}
