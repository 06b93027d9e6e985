//! The exact shortest path over the surface, ignoring height: Polyanya (Cui, Harabor and Grastien, 2017).
//!
//! The search extends cones of visibility from rectangle to rectangle. A path bends only at corners, so each corner
//! inside a cone becomes the root of a new cone.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::DVec2;

use super::rect::Edge;
use super::{Surface, SurfacePoint};

/// The apex of a cone: the start or a corner, with the length of the path to it and the previous root.
#[derive(Clone, Copy)]
struct Root {
    place: SurfacePoint,
    corner: Option<u32>,
    length: f64,
    before: Option<usize>,
}

/// The directions in which a root sees one rectangle, anticlockwise from `right` to `left`. Zeros mean no limit.
#[derive(Clone, Copy)]
struct Cone {
    root: usize,
    rect: u32,
    came_from: Option<u32>,
    right: DVec2,
    left: DVec2,
}

impl Cone {
    fn holds(&self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    /// Clips the cone to the segment from `a` to `b`, both relative to the root. Also returns the visible segment.
    fn through(&self, a: DVec2, b: DVec2) -> Option<(Cone, [DVec2; 2])> {
        if a.perp_dot(b) <= 0.0 {
            let touches_the_root = a.perp_dot(b) == 0.0 && a.dot(b) <= 0.0;
            return touches_the_root.then_some((*self, [DVec2::ZERO; 2]));
        }
        let [from_right, until_right] = where_positive([a, b].map(|end| self.right.perp_dot(end)))?;
        let [from_left, until_left] = where_positive([a, b].map(|end| end.perp_dot(self.left)))?;
        let shares = [from_right.max(from_left), until_right.min(until_left)];
        let right = if shares[0] > 0.0 { self.right } else { a };
        let left = if shares[1] < 1.0 { self.left } else { b };
        (shares[0] < shares[1]).then(|| (Cone { right, left, ..*self }, shares.map(|share| a.lerp(b, share))))
    }
}

/// Interpolates from `first` to `last`, and returns the range of fractions where the value is not negative.
fn where_positive([first, last]: [f64; 2]) -> Option<[f64; 2]> {
    let crossing = first / (first - last);
    (first >= 0.0 || last >= 0.0)
        .then_some([if first < 0.0 { crossing } else { 0.0 }, if last < 0.0 { crossing } else { 1.0 }])
}

struct Search<'a> {
    surface: &'a Surface,
    goal: SurfacePoint,
    roots: Vec<Root>,
    cones: Vec<Cone>,
    /// Estimates are never negative, so their bits sort as they do.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    shortest_to_corner: HashMap<u32, f64>,
}

impl Surface {
    /// Returns the start, the corners passed and the goal, or `None` if the ends are on different pieces.
    pub(crate) fn path_between(&self, start: SurfacePoint, goal: SurfacePoint) -> Option<Vec<SurfacePoint>> {
        if self.piece_of(start.rect) != self.piece_of(goal.rect) {
            return None;
        }
        let (start, goal) = (self.off_the_edges(start), self.off_the_edges(goal));
        let roots = vec![Root { place: start, corner: None, length: 0.0, before: None }];
        let (cones, queue, shortest_to_corner) = Default::default();
        let mut search = Search { surface: self, goal, roots, cones, queue, shortest_to_corner };
        search.push(0.0, Cone { root: 0, rect: start.rect, came_from: None, right: DVec2::ZERO, left: DVec2::ZERO });
        let last = search.run()?;

        let roots = std::iter::successors(Some(last), |&root| search.roots[root].before);
        let mut path: Vec<SurfacePoint> =
            [goal].into_iter().chain(roots.map(|root| search.roots[root].place)).collect();
        path.reverse();
        Some(path)
    }

    /// Moves a point off its rectangle's edges, since a cone rooted on an edge would circle its root for ever.
    fn off_the_edges(&self, place: SurfacePoint) -> SurfacePoint {
        let rect = self.rect(place.rect);
        SurfacePoint { at: place.at.clamp(rect.min.as_dvec2() + 1.0e-3, rect.max.as_dvec2() - 1.0e-3), ..place }
    }
}

impl Search<'_> {
    /// Returns the last root of the shortest path.
    fn run(&mut self) -> Option<usize> {
        while let Some(Reverse((_, index))) = self.queue.pop() {
            let cone = self.cones[index];
            let root = self.roots[cone.root];
            if root.corner.is_some_and(|corner| self.shortest_to_corner[&corner] < root.length) {
                continue;
            }
            if cone.rect == self.goal.rect && cone.holds(self.goal.at - root.place.at) {
                return Some(cone.root);
            }
            for edge in &self.surface.rect(cone.rect).edges {
                self.turn_corner(cone, edge);
                self.cross(cone, edge);
            }
        }
        None
    }

    fn turn_corner(&mut self, cone: Cone, edge: &Edge) {
        let Some(id) = edge.corner else { return };
        let (corner, root) = (self.surface.corners[id as usize], self.roots[cone.root]);
        let at = corner.at.as_dvec2();
        let heading = at - root.place.at;
        let length = root.length + heading.length();
        if !cone.holds(heading) || self.shortest_to_corner.get(&id).is_some_and(|&known| known <= length) {
            return;
        }
        self.shortest_to_corner.insert(id, length);
        let place = SurfacePoint { rect: corner.rect, at };
        self.roots.push(Root { place, corner: Some(id), length, before: Some(cone.root) });
        // A taut path turns toward the wall.
        let (right, left) = match corner.inward.map(|inward| inward.as_dvec2()) {
            Some(inward) if heading.perp_dot(inward) > 0.0 => (heading, inward),
            Some(inward) => (inward, heading),
            None => (DVec2::ZERO, DVec2::ZERO),
        };
        let round_it = Cone { root: self.roots.len() - 1, rect: cone.rect, came_from: None, right, left };
        self.push(length + at.distance(self.goal.at), round_it);
    }

    fn cross(&mut self, cone: Cone, edge: &Edge) {
        let Some(rect) = edge.across.filter(|_| edge.across != cone.came_from) else { return };
        let Root { place: SurfacePoint { at, .. }, length, .. } = self.roots[cone.root];
        if let Some((narrowed, gap)) = cone.through(edge.from.as_dvec2() - at, edge.to.as_dvec2() - at) {
            let estimate = length + distance_through(gap, self.goal.at - at);
            self.push(estimate, Cone { rect, came_from: Some(cone.rect), ..narrowed });
        }
    }

    fn push(&mut self, estimate: f64, cone: Cone) {
        self.queue.push(Reverse((estimate.to_bits(), self.cones.len())));
        self.cones.push(cone);
    }
}

/// The least distance from the origin to `goal` by way of a point between `a` and `b`.
fn distance_through([a, b]: [DVec2; 2], goal: DVec2) -> f64 {
    let Some(outward) = (a - b).perp().try_normalize() else { return a.length() + a.distance(goal) };
    // If the goal is on the origin's side of the segment, reflect it. The distance is unchanged.
    let goal = goal - outward * 2.0 * (goal - a).dot(outward).min(0.0);
    if a.perp_dot(goal) >= 0.0 && goal.perp_dot(b) >= 0.0 {
        goal.length()
    } else {
        (a.length() + a.distance(goal)).min(b.length() + b.distance(goal))
    }
}
