//! A lower bound on the cost from a node to the goal, by way of any of the goal's joins.

use glam::Vec3;

use super::joins::Joins;
use crate::graph::{LANDMARKS, Landmarks, Layer, NodeId};

/// The default bounds everything by 0, which makes the search a flood.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimator {
    goal: Vec3,
    /// The least by which the traveller's costs scale the graph's.
    scale: f32,
    from_landmark: [f32; LANDMARKS],
    to_landmark: [f32; LANDMARKS],
}

impl Estimator {
    pub fn new(landmarks: &Landmarks, goals: &Joins, scale: f32) -> Estimator {
        let (mut from_landmark, mut to_landmark) = ([f32::INFINITY; LANDMARKS], [f32::NEG_INFINITY; LANDMARKS]);
        for (index, cost) in (0..goals.len()).filter_map(|index| Some((index, goals.least_cost(index)? / scale))) {
            let distances = landmarks.of(goals.node(index));
            for slot in 0..LANDMARKS {
                from_landmark[slot] = from_landmark[slot].min(distances.from_landmark[slot] + cost);
                to_landmark[slot] = to_landmark[slot].max(distances.to_landmark[slot] - cost);
            }
        }
        Estimator { goal: goals.end().spot.at, scale, from_landmark, to_landmark }
    }

    #[inline]
    pub fn estimate(&self, layer: &Layer, node: NodeId) -> f32 {
        if self.scale == 0.0 {
            return 0.0;
        }
        let landmarks = layer.landmarks();
        let straight = layer.spots[node.index()].map_or(0.0, |spot| spot.at.distance(self.goal));
        let distances = landmarks.of(node);
        // A landmark that reaches neither end gives NaN, which `max` passes over.
        let bounds: [f32; LANDMARKS] = std::array::from_fn(|slot| {
            let past = self.from_landmark[slot] - distances.from_landmark[slot];
            past.max(distances.to_landmark[slot] - self.to_landmark[slot])
        });
        self.scale * bounds.into_iter().fold(straight * landmarks.cost_per_length, f32::max)
    }
}
