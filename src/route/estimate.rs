//! A lower bound on the cost from a node to the goal, by way of any of the goal's joins.

use glam::Vec3;

use super::joins::Joins;
use super::trip::Trip;
use crate::graph::{End, LANDMARKS, Layer, NodeId};

/// In a graph of more nodes than this, a route whose ends are within so many link ranges does without landmarks.
/// They would take longer to work out than all the routes of one who has only just loaded the level.
const LARGE: usize = 4096;
const NEAR: f32 = 3.0;

/// The default bounds everything by 0, which makes the search a flood.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimator {
    goal: Vec3,
    /// The least by which the traveller's costs scale the graph's.
    scale: f32,
    cost_per_length: f32,
    has_landmarks: bool,
    from_landmark: [f32; LANDMARKS],
    to_landmark: [f32; LANDMARKS],
}

impl Estimator {
    pub fn new(trip: &Trip<'_>, start: End, goals: &Joins) -> Estimator {
        let (layer, goal, scale) = (trip.layer, goals.end().spot.at, trip.least_factor());
        let straight = Estimator { goal, scale, cost_per_length: layer.cost_per_length(), ..Estimator::default() };
        if layer.spots.len() > LARGE && start.spot.at.distance(goal) < NEAR * trip.graph.settings().link_range {
            return straight;
        }
        let landmarks = layer.landmarks();
        let (mut from_landmark, mut to_landmark) = ([f32::INFINITY; LANDMARKS], [f32::NEG_INFINITY; LANDMARKS]);
        for (index, cost) in (0..goals.len()).filter_map(|index| Some((index, goals.least_cost(index)? / scale))) {
            let distances = landmarks.of(goals.node(index));
            for slot in 0..LANDMARKS {
                from_landmark[slot] = from_landmark[slot].min(distances.from_landmark[slot] + cost);
                to_landmark[slot] = to_landmark[slot].max(distances.to_landmark[slot] - cost);
            }
        }
        Estimator { has_landmarks: true, from_landmark, to_landmark, ..straight }
    }

    #[inline]
    pub fn estimate(&self, layer: &Layer, node: NodeId) -> f32 {
        let straight = layer.spots[node.index()].map_or(0.0, |spot| spot.at.distance(self.goal)) * self.cost_per_length;
        if !self.has_landmarks {
            return self.scale * straight;
        }
        let distances = layer.landmarks().of(node);
        // A landmark that reaches neither end gives NaN, which `max` passes over.
        let bounds: [f32; LANDMARKS] = std::array::from_fn(|slot| {
            let past = self.from_landmark[slot] - distances.from_landmark[slot];
            past.max(distances.to_landmark[slot] - self.to_landmark[slot])
        });
        self.scale * bounds.into_iter().fold(straight, f32::max)
    }
}
