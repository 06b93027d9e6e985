//! Computes the A* heuristic: a lower bound on the cost from a node to the goal, through any of the goal's joins.

use glam::{Vec3, Vec4};

use super::cost::CostModel;
use super::joins::Joins;
use crate::runtime::graph::{Endpoint, ExitHeuristics, IndexedLinks, LANDMARKS, MAX_PRUNE_RATIO, NodeId};
use crate::runtime::probe::LARGE_GRAPH;

/// In a graph of more than `LARGE_GRAPH` nodes, a route shorter than `SHORT_ROUTE` link ranges uses no landmarks.
/// Just after a level loads, computing them would take far longer than such routes do.
const SHORT_ROUTE: f32 = 3.0;

/// Landmarks are processed in groups of four.
const GROUPS: usize = LANDMARKS / 4;

/// The default estimates 0 for every node, which turns A* into Dijkstra.
#[derive(Clone, Copy, Default)]
pub(super) struct Heuristic {
    goal: Vec3,
    /// The traveller's lowest cost factor, times one plus the request's slack.
    scale: f32,
    cost_per_length: f32,
    /// The greatest share of a length that an area can save, and how far from the goal it saves nothing.
    discount: f32,
    full_price_radius: f32,
    has_landmarks: bool,
    landmark_scale: f32,
    from_landmark: [Vec4; GROUPS],
    to_landmark: [Vec4; GROUPS],
}

/// A landmark that reaches neither end makes `by` NaN. Unlike `Vec4::max`, this ignores it on every platform.
#[inline]
fn max_ignoring_nan(bound: Vec4, by: Vec4) -> Vec4 {
    Vec4::select(by.cmpgt(bound), by, bound)
}

#[inline]
fn load_group(distances: &[f32; LANDMARKS], at: usize) -> Vec4 {
    Vec4::from_slice(&distances[4 * at..])
}

impl Heuristic {
    pub fn new(costs: &CostModel<'_>, start: Endpoint, goals: &Joins, slack: f32) -> Heuristic {
        let (indexed, goal, min_factor) = (costs.filter.indexed(), goals.end().pose.at, costs.traveller_factor());
        let (scale, cost_per_length) = (min_factor * (1.0 + slack), indexed.cost_per_length());
        let (discount, full_price_radius) = indexed.discounts().map_or((0.0, 0.0), |discounts| {
            (1.0 - discounts.factor, discounts.full_price_radius(costs.filter.graph, goal))
        });
        let straight = Heuristic { goal, scale, cost_per_length, discount, full_price_radius, ..Heuristic::default() };
        let link_range = costs.filter.graph.settings().link_range;
        if indexed.links.poses.len() > LARGE_GRAPH && start.pose.at.distance(goal) < SHORT_ROUTE * link_range {
            return straight;
        }
        let landmarks = indexed.landmarks();
        let (mut from_landmark, mut to_landmark) = ([Vec4::INFINITY; GROUPS], [Vec4::NEG_INFINITY; GROUPS]);
        for (index, cost) in (0..goals.len()).filter_map(|index| Some((index, goals.min_cost(index)? / min_factor))) {
            let own = landmarks.of(goals.node(index));
            from_landmark = std::array::from_fn(|at| from_landmark[at].min(load_group(&own.from_landmark, at) + cost));
            to_landmark = std::array::from_fn(|at| to_landmark[at].max(load_group(&own.to_landmark, at) - cost));
        }
        // The landmarks count the dormant pairs that areas wake, but not those that blockers or dangers do.
        let may_wake = costs.filter.graph.settings().prune && costs.has_live_modifiers();
        let landmark_scale = if may_wake { 1.0 / MAX_PRUNE_RATIO } else { 1.0 };
        Heuristic { has_landmarks: true, landmark_scale, from_landmark, to_landmark, ..straight }
    }

    #[inline(always)]
    pub fn estimate(&self, indexed: IndexedLinks<'_>, node: NodeId) -> f32 {
        let mut straight = indexed.links.poses[node.index()].map_or(0.0, |pose| pose.at.distance(self.goal));
        if self.discount > 0.0 {
            let own_radius = if self.has_landmarks { indexed.landmarks().full_price_radius(node) } else { 0.0 };
            straight -= self.discount * (straight - self.full_price_radius - own_radius).max(0.0);
        }
        let mut bound = Vec4::ZERO;
        if self.has_landmarks {
            let own = indexed.landmarks().of(node);
            for at in 0..GROUPS {
                bound = max_ignoring_nan(bound, self.from_landmark[at] - load_group(&own.from_landmark, at));
                bound = max_ignoring_nan(bound, load_group(&own.to_landmark, at) - self.to_landmark[at]);
            }
        }
        self.scale * (self.landmark_scale * bound.max_element()).max(straight * self.cost_per_length)
    }

    /// Estimates four exits of a cluster at once.
    #[inline]
    pub fn estimate_four(&self, own: &ExitHeuristics) -> Vec4 {
        let [x, y, z] = [own.at[0] - self.goal.x, own.at[1] - self.goal.y, own.at[2] - self.goal.z];
        let straight = (x * x + y * y + z * z).map(f32::sqrt);
        let own_radius = if self.has_landmarks { own.full_price_radius } else { Vec4::ZERO };
        let saving = self.discount * (straight - self.full_price_radius - own_radius).max(Vec4::ZERO);
        let mut bound = Vec4::ZERO;
        for slot in (0..LANDMARKS).filter(|_| self.has_landmarks) {
            bound = max_ignoring_nan(bound, self.from_landmark[slot / 4][slot % 4] - own.from_landmark[slot]);
            bound = max_ignoring_nan(bound, own.to_landmark[slot] - self.to_landmark[slot / 4][slot % 4]);
        }
        self.scale * max_ignoring_nan((straight - saving) * self.cost_per_length, self.landmark_scale * bound)
    }
}
