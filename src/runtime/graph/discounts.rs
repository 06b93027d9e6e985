//! Bounds what a hull can save in the areas that cost less than open ground, such as roads.
//!
//! A path pays the full price until it reaches such an area, and again after it leaves the last. So the saving depends
//! on the *gap* at each end: the distance from there to the nearest of those areas, seen from above.

use glam::Vec3;
use rstar::primitives::Line;
use rstar::{PointDistance, RTree};

use super::dijkstra::relax_from;
use super::{Edge, Graph, MAX_PRUNE_RATIO, NodeId};
use crate::base::geometry::{MAX_COORDINATE, Move};
use crate::runtime::level::{Area, HullId};

/// With more pairs than this for each node, the landmarks give every link the full discount and take no pairs.
const MAX_PAIRS_PER_NODE: usize = 128;

pub(crate) struct Discounts {
    hull: HullId,
    /// The lowest factor of any area, and at most 1.
    pub factor: f32,
    /// The edges of the cheap areas, seen from above.
    outlines: RTree<Line<[f64; 2]>>,
    /// The longest drop, jump or climb. Such a move's path is longer than its length, so its gaps bound nothing.
    margin: f32,
}

fn is_cheap(area: &Area) -> bool {
    area.cost < 1.0
}

impl Discounts {
    /// `None` if there are no areas. Even one that is not cheap wakes dormant pairs, which the landmarks must count.
    pub fn new(graph: &Graph, hull: HullId) -> Option<Discounts> {
        let (areas, links) = (graph.level.areas_of(hull), graph.hull_links(hull));
        let factor = areas.list.iter().map(|area| area.cost.min(1.0)).reduce(f32::min)?;
        let mut outlines = Vec::new();
        for (_, shape) in areas.solids.iter().filter(|(tag, _)| is_cheap(&areas.list[tag.owner as usize])) {
            shape.for_each_face(|corners| {
                let corners = corners.iter().map(|at| at.truncate().as_dvec2().to_array());
                // Each edge is in two faces, once in each direction.
                let edges = corners.clone().zip(corners.cycle().skip(1)).filter(|(a, b)| a < b);
                outlines.extend(edges.map(|(a, b)| Line::new(a, b)));
            });
        }
        let forced_lengths = links.overridden_nodes().flat_map(|from| {
            let bent = links.edges_from(from).iter().filter(|edge| edge.by.is_probed() && !is_straight(edge.by));
            bent.filter_map(move |edge| Some(graph.pose(from, hull)?.at.distance(graph.pose(edge.to, hull)?.at)))
        });
        let longest = graph.level.pair_radius(hull, false).max(graph.settings().local_limit);
        Some(Discounts {
            hull,
            factor,
            outlines: RTree::bulk_load(outlines),
            margin: forced_lengths.fold(longest, f32::max),
        })
    }

    /// Whether a cheap area may lie within `radius` of a point, seen from above.
    pub fn is_within(&self, graph: &Graph, at: Vec3, radius: f32) -> bool {
        self.factor < 1.0
            && graph.level.areas_of(self.hull).any_in_plan(at, at, radius.min(4.0 * MAX_COORDINATE), is_cheap)
    }

    /// A lower bound on the distance from a point to a cheap area, seen from above.
    fn gap(&self, graph: &Graph, at: Vec3) -> f32 {
        let (point, inch) = (at.truncate().as_dvec2().to_array(), graph.units().inch());
        if self.is_within(graph, at, inch as f32) {
            return 0.0;
        }
        let nearest = self.outlines.nearest_neighbor(point);
        nearest.map_or(f32::INFINITY, |edge| (edge.distance_2(&point).sqrt() - inch).max(0.0) as f32)
    }

    /// How far any route from or to a point goes at the full price, whatever its moves.
    pub fn full_price_radius(&self, graph: &Graph, at: Vec3) -> f32 {
        (self.gap(graph, at) - self.margin).max(0.0)
    }

    /// The least that a length can cost, if `full_price` of it has no discount.
    pub fn min_cost(&self, length: f32, full_price: f32) -> f32 {
        if full_price >= length { length } else { self.factor * length + (1.0 - self.factor) * full_price }
    }

    /// The lowest cost of each link, and the full-price radius of each node.
    pub fn for_landmarks(&self, graph: &Graph) -> (Vec<(u32, u32, f32)>, Vec<f32>) {
        let poses = &graph.hull_links(self.hull).poses;
        let gaps = Vec::from_iter(poses.iter().map(|pose| pose.map_or(0.0, |pose| self.gap(graph, pose.at))));
        (self.min_link_costs(graph, &gaps), gaps.iter().map(|gap| (gap - self.margin).max(0.0)).collect())
    }

    /// A lower bound on the cost of each link that a search may take, as `(from, to, cost)`. It holds for detours too.
    /// Near an area these include the dormant pairs, since one may follow a road that its replacements miss.
    fn min_link_costs(&self, graph: &Graph, gaps: &[f32]) -> Vec<(u32, u32, f32)> {
        let (level, links, hull) = (&graph.level, graph.hull_links(self.hull), graph.level.hull(self.hull));
        let at = |node: NodeId| links.poses[node.index()].map_or(Vec3::ZERO, |pose| pose.at);
        let min_cost = |from: NodeId, to: NodeId, by: Move, cost: f32| {
            let (length, gaps) = (at(from).distance(at(to)), gaps[from.index()] + gaps[to.index()]);
            match by {
                Move::Teleport => cost,
                _ if is_straight(by) && length > 0.0 => cost * (self.min_cost(length, gaps) / length),
                _ if gaps > length + 2.0 * level.hang_offset(self.hull) => cost,
                _ => cost * self.factor,
            }
        };
        let link = |(from, edge): (NodeId, &Edge)| match links.attributes(edge).entity {
            // Its moves may lie anywhere.
            Some(_) => (from.0, edge.to.0, edge.cost * self.factor),
            None => (from.0, edge.to.0, min_cost(from, edge.to, edge.by, edge.cost)),
        };
        let mut found = Vec::from_iter(links.edges().map(link));

        let (flies, jumps) = (hull.moves.contains(Move::Fly), hull.moves.contains(Move::Jump));
        // The links that replace a pair stay this near to its start. They are at most twice as long, for a jump.
        let reach = 1.5 * level.pair_radius(self.hull, flies);
        let (mut costs, mut reached, mut pairs) = (vec![f32::INFINITY; gaps.len()], Vec::new(), 0);
        for from in graph.node_ids() {
            let is_near_area = level.areas_of(self.hull).any_in_plan(at(from), at(from), reach, |_| true);
            let Some(start) = graph.endpoint(from, self.hull).filter(|_| is_near_area) else { continue };
            let edges_of = |node: u32| {
                let near = |edge: &&Edge| at(edge.to).truncate().distance_squared(at(from).truncate()) <= reach * reach;
                links.edges_from(NodeId(node)).iter().filter(near).map(|edge| (edge.to.0, edge.cost, ()))
            };
            relax_from(from.0, &mut costs, edges_of, |node, ()| reached.push(node));
            for end in graph.nodes.in_link_range(level, start, self.hull, &links.poses, flies) {
                let Some((to, by)) = end.node.zip(start.pose.move_to(end.pose)) else { continue };
                let (by_links, length) = (costs[to.index()], at(from).distance(at(to)));
                // A pair with no short path of links is not dormant: the level refused its move.
                let is_dormant = by_links <= 1.01 * MAX_PRUNE_RATIO * length * by.cost_factor();
                let own = is_dormant.then(|| min_cost(from, to, by, length * by.cost_factor()));
                let jump =
                    jumps.then(|| min_cost(from, to, Move::Jump, by_links.max(length * Move::Jump.cost_factor())));
                let cheapest = own.into_iter().chain(jump).fold(by_links, f32::min);
                found.extend((cheapest < by_links).then_some((from.0, to.0, cheapest)));
                pairs += 1;
            }
            reached.drain(..).chain([from.0]).for_each(|node| costs[node as usize] = f32::INFINITY);
            if pairs > MAX_PAIRS_PER_NODE * gaps.len() {
                let factor = self.factor / MAX_PRUNE_RATIO;
                return links.edges().map(|(from, edge)| (from.0, edge.to.0, edge.cost * factor)).collect();
            }
        }
        found
    }
}

/// Whether a move's cost is spread evenly along the line between its ends.
fn is_straight(by: Move) -> bool {
    matches!(by, Move::Walk | Move::Fly | Move::Ride)
}
