//! Chooses the trips that both sides can walk.

use glam::Vec3;
use nodegraph::{Graph, Outcome, Request, Router};

use super::followers::walker;
use super::score::Cylinder;
use crate::chase::fresh_world;
use crate::rival::Fallible;
use crate::rival::mesh::Point;
use crate::rival::pairs::Pair;
use crate::rival::recast::Recast;

/// A level has no room for a crowd if this many random trips for each agent do not fill it.
const TRIES: usize = 20;
/// The widths between any two starts, and any two goals. An agent can then pass between two that have arrived.
const SPACING: f32 = 2.0;

pub enum Trips {
    Fixed(Vec<Pair>),
    /// Between points of Detour's floor. If there are anchors, that floor is connected to one.
    Random {
        anchors: Vec<Point>,
    },
}

impl Trips {
    /// Gives fewer than `count` if the level has no room for them.
    pub fn choose(&self, count: usize, graph: &Graph, recast: &mut Recast) -> Fallible<Vec<Pair>> {
        let candidates = match self {
            Trips::Fixed(trips) => trips.clone(),
            Trips::Random { anchors } => recast.random_points(2 * TRIES * count, anchors)?.as_chunks().0.to_vec(),
        };
        let (world, mut router, cylinder) = (fresh_world(graph)?, Router::new(), Cylinder::of(graph));
        let (mut chosen, mut taken) = (Vec::new(), Vec::<[Vec3; 2]>::new());
        for ends in candidates {
            let mut settle = |at| router.settle(&world, &walker(), at);
            let (Ok(from), Ok(to)) = (settle(ends[0])?, settle(ends[1])?) else { continue };
            let places = [from, to].map(|at| cylinder.place(at));
            let is_near = |one, other| cylinder.distance(one, other) < SPACING * cylinder.width;
            // A point that has fallen to a lower floor may be off the navmesh.
            let has_fallen = (0..2).any(|end| !is_near(places[end], cylinder.place(ends[end])));
            if has_fallen || taken.iter().any(|other| is_near(places[0], other[0]) || is_near(places[1], other[1])) {
                continue;
            }
            let outcome = router.route(&world, &Request::new(from, to).by(walker()))?;
            if matches!(outcome, Outcome::Arrived(_)) && recast.routes(&[[from, to]])?[0].arrived() {
                chosen.push([from, to]);
                taken.push(places);
            }
            if chosen.len() == count {
                break;
            }
        }
        Ok(chosen)
    }
}
