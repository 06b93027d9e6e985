//! Finds a chain of nodes from one node to another, and probes every link of it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec2, Vec3};

use super::Role;
use super::draft::Site;
use super::key_points::{clear_point_near, outside_of};
use super::planner::Planner;
use crate::authoring::audit::space::AdjacentPair;
use crate::authoring::navmesh::{Surface, SurfacePoint, middle_of};
use crate::runtime::probe::Pose;

/// In units of the space: how far from the path a key point or a node may be, and the cost of a new node.
const BESIDE: f32 = 2.5;
const NODE_COST: f32 = 2.0;
/// The search gives up after this many probes for each point.
const PROBES_PER_POINT: usize = 24;

/// A point that a chain may pass through. `site` is `None` if it is already a node.
#[derive(Clone, Copy)]
pub(super) struct ChainPoint {
    pub pose: Pose,
    pub site: Option<Site>,
}

impl From<Site> for ChainPoint {
    fn from(site: Site) -> ChainPoint {
        ChainPoint { pose: site.pose, site: Some(site) }
    }
}

impl Planner<'_> {
    fn point_at(&self, node: usize) -> ChainPoint {
        ChainPoint { pose: self.draft.pose(node), site: None }
    }

    fn links(&self, a: ChainPoint, b: ChainPoint) -> bool {
        a.pose.at.distance(b.pose.at) <= self.space.mover.range() && self.space.mover.joins(a.pose, b.pose)
    }

    /// A chain through the places that a mapper would choose: key points, the outsides of bends, and open floor.
    pub fn natural_chain(
        &self,
        surface: &Surface,
        pair: &AdjacentPair,
        path: &[SurfacePoint],
    ) -> Option<Vec<ChainPoint>> {
        let bends = path.windows(3).map(|bend| (outside_of(surface, [bend[0].at, bend[2].at], bend[1]), Role::Corner));
        let midway = |&rect: &usize| {
            let middle = surface.middle(rect as u32);
            (clear_point_near(surface, middle, middle.at, 2.0), Role::Between)
        };
        let places = bends.chain(pair.trail.iter().map(midway)).map(|(place, role)| (surface.position(place), role));
        let sites: Vec<Site> = places.filter_map(|(at, role)| self.draft.site(at, role)).collect();

        let radius = BESIDE * self.space.unit;
        let key_points = BTreeSet::from_iter(sites.iter().flat_map(|site| self.key_points_near(site.at, radius)));
        let nodes = BTreeSet::from_iter(sites.iter().flat_map(|site| self.draft.near(site.at, radius)));
        let nodes = pair.nodes.into_iter().chain(nodes.into_iter().filter(|node| !pair.nodes.contains(node)));
        let sites = key_points.into_iter().filter_map(|index| self.key_point_site(index)).chain(sites);
        self.cheapest_chain(&Vec::from_iter(nodes.map(|node| self.point_at(node)).chain(sites.map(ChainPoint::from))))
    }

    /// A* from the first point to the second. A link is probed only when it reaches the front of the queue.
    fn cheapest_chain(&self, points: &[ChainPoint]) -> Option<Vec<ChainPoint>> {
        const START: usize = 0;
        const GOAL: usize = 1;
        let apart = |a: usize, b: usize| points[a].pose.at.distance(points[b].pose.at);
        let node_cost = |site: Site| NODE_COST * self.space.unit / site.role.preference();
        // This favours legs of even length.
        let leg_cost = |length: f32| length * (1.0 + 0.1 * length / self.space.mover.range());
        let mut reached_from: Vec<Option<usize>> = vec![None; points.len()];
        let mut probes_left = PROBES_PER_POINT * points.len();
        // Costs are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::from([Reverse((0, 0, START, START))]);
        while reached_from[GOAL].is_none() {
            let Reverse((_, cost, from, to)) = queue.pop()?;
            if reached_from[to].is_some() {
                continue;
            }
            probes_left = probes_left.checked_sub(1)?;
            if to != START && !self.links(points[from], points[to]) {
                continue;
            }
            reached_from[to] = Some(from);
            for next in (0..points.len()).filter(|&next| apart(to, next) <= self.space.mover.range()) {
                let cost = f32::from_bits(cost) + leg_cost(apart(to, next)) + points[next].site.map_or(0.0, node_cost);
                queue.push(Reverse(((cost + apart(next, GOAL)).to_bits(), cost.to_bits(), to, next)));
            }
        }
        let chain = std::iter::successors(Some(GOAL), |&point| reached_from[point].filter(|_| point != START));
        Some(chain.map(|point| points[point]).collect())
    }

    /// Follows the trail, skipping the points that a probe shows to be unnecessary. Each step of the trail was probed
    /// when the space was built, so this succeeds where `natural_chain` fails.
    pub fn fallback_chain(&self, pair: &AdjacentPair) -> Option<Vec<ChainPoint>> {
        let (points, role) = match &self.space.floor {
            Some(surface) => (cells_along(surface, pair, pair.nodes.map(|node| self.draft.pose(node)))?, Role::Passage),
            None => (pair.trail.iter().map(|&place| self.space.places[place].at).collect(), Role::Between),
        };
        let points = points.into_iter().filter_map(|at| self.draft.site(at, role)).map(ChainPoint::from);
        let (mut chain, mut furthest) = (vec![self.point_at(pair.nodes[0])], None);
        for next in points.chain([self.point_at(pair.nodes[1])]) {
            if self.links(chain[chain.len() - 1], next) {
                furthest = Some(next);
            } else if let Some(turn) = furthest.filter(|&turn| self.links(turn, next)) {
                chain.push(turn);
                furthest = Some(next);
            }
        }
        chain.push(furthest.filter(|last| last.site.is_none())?);
        Some(chain)
    }
}

/// Cells from one end of the trail to the other. Each shares a row or a column with the previous cell.
fn cells_along(surface: &Surface, pair: &AdjacentPair, [from, to]: [Pose; 2]) -> Option<Vec<Vec3>> {
    let (mut points, mut entry) = (Vec::new(), surface.locate(from.at)?.at);
    let mut cross = |rect: usize, ends: [DVec2; 2]| {
        let [entry, exit] = ends.map(|at| middle_of(surface.rects[rect].nearest_cell(at)));
        points.extend(
            [entry, entry.with_x(exit.x), exit].map(|at| surface.position(SurfacePoint { rect: rect as u32, at })),
        );
    };
    for step in pair.trail.windows(2) {
        let exit = surface.rects[step[0]].edges.iter().find(|edge| edge.across == Some(step[1] as u32))?.middle();
        cross(step[0], [entry, exit]);
        entry = exit;
    }
    cross(*pair.trail.last()?, [entry, surface.locate(to.at)?.at]);
    points.dedup();
    Some(points)
}
