//! A lower bound on the cost from a node to the goal, by way of any of the goal's joins.

use glam::{Vec3, Vec4};

use super::joins::Joins;
use super::trip::Trip;
use crate::runtime::graph::{Endpoint, ExitHeuristics, IndexedLinks, LANDMARKS, NodeId};

/// In a graph of more nodes than this, a route whose ends are within so many link ranges does without landmarks.
/// They would take longer to work out than all the routes of one who has only just loaded the level.
const LARGE: usize = 4096;
const NEAR: f32 = 3.0;

const FOURS: usize = LANDMARKS / 4;

/// The default bounds everything by 0, which makes the search a flood.
#[derive(Clone, Copy, Default)]
pub(super) struct Heuristic {
    goal: Vec3,
    /// The least by which the traveller's costs scale the graph's, times the request's slack.
    scale: f32,
    cost_per_length: f32,
    has_landmarks: bool,
    from_landmark: [Vec4; FOURS],
    to_landmark: [Vec4; FOURS],
}

/// A landmark that reaches neither end gives NaN, which this passes over on every platform.
#[inline]
fn raised(bound: Vec4, by: Vec4) -> Vec4 {
    Vec4::select(by.cmpgt(bound), by, bound)
}

#[inline]
fn four(distances: &[f32; LANDMARKS], at: usize) -> Vec4 {
    Vec4::from_slice(&distances[4 * at..])
}

impl Heuristic {
    pub fn new(trip: &Trip<'_>, start: Endpoint, goals: &Joins, slack: f32) -> Heuristic {
        let (indexed, goal, least) = (trip.graph.indexed(trip.hull), goals.end().pose.at, trip.least_factor());
        let (scale, cost_per_length) = (least * (1.0 + slack), indexed.cost_per_length());
        let straight = Heuristic { goal, scale, cost_per_length, ..Heuristic::default() };
        if indexed.links.poses.len() > LARGE && start.pose.at.distance(goal) < NEAR * trip.graph.settings().link_range {
            return straight;
        }
        let landmarks = indexed.landmarks();
        let (mut from_landmark, mut to_landmark) = ([Vec4::INFINITY; FOURS], [Vec4::NEG_INFINITY; FOURS]);
        for (index, cost) in (0..goals.len()).filter_map(|index| Some((index, goals.least_cost(index)? / least))) {
            let own = landmarks.of(goals.node(index));
            from_landmark = std::array::from_fn(|at| from_landmark[at].min(four(&own.from_landmark, at) + cost));
            to_landmark = std::array::from_fn(|at| to_landmark[at].max(four(&own.to_landmark, at) - cost));
        }
        Heuristic { has_landmarks: true, from_landmark, to_landmark, ..straight }
    }

    #[inline]
    pub fn estimate(&self, indexed: IndexedLinks<'_>, node: NodeId) -> f32 {
        let straight =
            indexed.links.poses[node.index()].map_or(0.0, |pose| pose.at.distance(self.goal)) * self.cost_per_length;
        let mut bound = Vec4::splat(straight);
        if self.has_landmarks {
            let own = indexed.landmarks().of(node);
            for at in 0..FOURS {
                bound = raised(bound, self.from_landmark[at] - four(&own.from_landmark, at));
                bound = raised(bound, four(&own.to_landmark, at) - self.to_landmark[at]);
            }
        }
        self.scale * bound.max_element()
    }

    /// The same for four nodes at once.
    #[inline]
    pub fn estimate_four(&self, own: &ExitHeuristics) -> Vec4 {
        let [x, y, z] = [own.at[0] - self.goal.x, own.at[1] - self.goal.y, own.at[2] - self.goal.z];
        let mut bound = (x * x + y * y + z * z).map(f32::sqrt) * self.cost_per_length;
        for slot in (0..LANDMARKS).filter(|_| self.has_landmarks) {
            bound = raised(bound, self.from_landmark[slot / 4][slot % 4] - own.from_landmark[slot]);
            bound = raised(bound, own.to_landmark[slot] - self.to_landmark[slot / 4][slot % 4]);
        }
        self.scale * bound
    }
}
