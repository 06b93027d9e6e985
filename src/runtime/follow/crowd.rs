//! Finds the bodies near one follower, which of them block it, and which must give way.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::base::geometry::distance_to_segment;
use crate::runtime::world::{AvoidanceState, BodyId, Rank, World};

/// This is more than the number of bodies of equal size that can touch one body.
const MAX_NEIGHBOURS: usize = 8;

pub(super) struct Neighbour {
    /// The horizontal offset from the follower.
    pub offset: Vec2,
    pub distance: f32,
    /// The distance at which they touch.
    pub reach: f32,
    /// `None` for a body that the game moves, which never gives way.
    pub avoidance: Option<AvoidanceState>,
    id: BodyId,
}

pub(super) struct Crowd {
    /// Nearest first.
    pub neighbours: SmallVec<[Neighbour; MAX_NEIGHBOURS]>,
    pub rank: Rank,
    /// Whether the follower has waited long enough to pass through followers of lower priority.
    pub squeezes: bool,
    pub id: BodyId,
}

impl Crowd {
    /// Collects the bodies within `range` of this body's surface.
    pub fn around(world: &World, id: BodyId, range: f32, rank: Rank) -> Crowd {
        let mut neighbours = SmallVec::<[Neighbour; MAX_NEIGHBOURS]>::new();
        if let Some(own) = world.bodies.get(id) {
            let (feet, capsule) = (own.feet, &own.capsule);
            world.bodies.near(feet, capsule.radius + range, &capsule.phases, |other, body| {
                let reach = body.contact_distance(feet.z, capsule.radius, capsule.height);
                if other != id && reach > 0.0 {
                    let (offset, avoidance) = ((body.feet - feet).truncate(), body.avoidance);
                    neighbours.push(Neighbour { offset, distance: offset.length(), reach, avoidance, id: other });
                }
            });
        }
        neighbours
            .sort_unstable_by(|a, b| (a.distance - a.reach).total_cmp(&(b.distance - b.reach)).then(a.id.cmp(&b.id)));
        neighbours.truncate(MAX_NEIGHBOURS);
        Crowd { neighbours, rank, squeezes: false, id }
    }

    pub fn outranks(&self, other: &Neighbour) -> bool {
        other.avoidance.is_some_and(|state| (self.rank, self.id) < (state.rank, other.id))
    }

    /// Whether the step would take the follower into a body, or further into one.
    pub fn blocks(&self, step: Vec2) -> bool {
        // In a pile-up, a step into a follower is allowed if it reduces the total overlap. That follower moves next.
        let overlap = |step: Vec2| {
            let depths = self.neighbours.iter().map(|other| (other.reach - other.offset.distance(step)).max(0.0));
            depths.map(|depth| depth.powi(2)).sum::<f32>()
        };
        let gives_way = |other: &Neighbour| {
            other.avoidance.is_some() && (self.squeezes && self.outranks(other) || overlap(step) < overlap(Vec2::ZERO))
        };
        let is_hit = |other: &Neighbour| other.offset.distance(step) < other.reach.min(other.distance);
        self.neighbours.iter().any(|other| is_hit(other) && !gives_way(other))
    }

    /// The unit vector away from a neighbour. Two bodies at the same point separate in the order of their ids.
    #[cfg(feature = "avoidance")]
    pub fn away_from(&self, other: &Neighbour) -> Vec2 {
        (-other.offset).normalize_or(if self.id < other.id { Vec2::X } else { Vec2::NEG_X })
    }

    pub fn is_touched(&self, spacing: f32) -> bool {
        self.neighbours.first().is_some_and(|nearest| nearest.distance <= nearest.reach + spacing)
    }

    /// How deeply the follower, at this offset, would overlap a body that the game moves.
    pub fn depth_in_game_body(&self, offset: Vec2) -> Option<f32> {
        let bodies = self.neighbours.iter().filter(|other| other.avoidance.is_none());
        bodies.map(|other| other.reach - other.offset.distance(offset)).filter(|depth| *depth > 0.0).reduce(f32::max)
    }

    pub fn outranks_all_ahead(&self, way: Vec2) -> bool {
        let is_on_way = |other: &&Neighbour| {
            other.offset.dot(way) > 0.0 && distance_to_segment(other.offset, Vec2::ZERO, way) < other.reach
        };
        self.rank.push_depth == 0 && self.neighbours.iter().filter(is_on_way).all(|other| self.outranks(other))
    }

    /// Whether the follower touches a body that stands on the goal, or a nearer follower that has arrived at the same
    /// `requested` place.
    pub fn is_goal_occupied(&self, at: Vec3, goal: Vec3, requested: Vec2, spacing: f32) -> bool {
        let to_goal = (goal - at).truncate();
        self.neighbours.iter().filter(|other| other.distance <= other.reach + spacing).any(|other| {
            let distance = other.offset.distance(to_goal);
            match other.avoidance {
                Some(avoidance) => {
                    distance < to_goal.length()
                        && avoidance.resting_at.is_some_and(|at| at.distance(requested) < other.reach)
                }
                None => distance < other.reach && (goal - at).length() < 2.0 * other.reach + spacing,
            }
        })
    }
}
