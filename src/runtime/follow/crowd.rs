//! The bodies round one follower: which are in its way, and who gives way to whom.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::base::geometry::distance_to_segment;
use crate::runtime::world::{AvoidanceState, BodyId, Rank, World};

/// More than can touch one body, in a crowd of its own size.
const MAX_NEIGHBOURS: usize = 8;

pub(super) struct Neighbour {
    /// From the follower to it, in plan.
    pub offset: Vec2,
    pub distance: f32,
    /// The distance at which they touch.
    pub reach: f32,
    /// `None` for a body that the game moves, which never gives way.
    pub conduct: Option<AvoidanceState>,
    id: BodyId,
}

pub(super) struct Crowd {
    /// Nearest first.
    pub neighbours: SmallVec<[Neighbour; MAX_NEIGHBOURS]>,
    pub rank: Rank,
    /// Whether it has waited long enough to pass through those who ought to have given way.
    pub squeezes: bool,
    pub id: BodyId,
}

impl Crowd {
    /// Those within `range` of the body's surface.
    pub fn round(world: &World, id: BodyId, range: f32, rank: Rank) -> Crowd {
        let mut neighbours = SmallVec::<[Neighbour; MAX_NEIGHBOURS]>::new();
        if let Some(own) = world.bodies.get(id) {
            let (feet, capsule) = (own.feet, &own.capsule);
            world.bodies.near(feet, capsule.radius + range, &capsule.phases, |other, body| {
                let (offset, reach) =
                    ((body.feet - feet).truncate(), body.reach(feet.z, capsule.radius, capsule.height));
                if other != id && reach > 0.0 {
                    neighbours.push(Neighbour {
                        offset,
                        distance: offset.length(),
                        reach,
                        conduct: body.conduct,
                        id: other,
                    });
                }
            });
        }
        neighbours
            .sort_unstable_by(|a, b| (a.distance - a.reach).total_cmp(&(b.distance - b.reach)).then(a.id.cmp(&b.id)));
        neighbours.truncate(MAX_NEIGHBOURS);
        Crowd { neighbours, rank, squeezes: false, id }
    }

    pub fn outranks(&self, other: &Neighbour) -> bool {
        other.conduct.is_some_and(|its| (self.rank, self.id) < (its.rank, other.id))
    }

    /// Whether the step would take the follower into a body, or further into one.
    pub fn bars(&self, step: Vec2) -> bool {
        // In a heap, the only way out is into those who stand round it, who then move in their turn.
        let crush = |step: Vec2| {
            self.neighbours
                .iter()
                .map(|other| (other.reach - other.offset.distance(step)).max(0.0).powi(2))
                .sum::<f32>()
        };
        let gives_way = |other: &Neighbour| {
            other.conduct.is_some() && (self.squeezes && self.outranks(other) || crush(step) < crush(Vec2::ZERO))
        };
        self.neighbours
            .iter()
            .any(|other| other.offset.distance(step) < other.reach.min(other.distance) && !gives_way(other))
    }

    /// The unit vector away from a neighbour. Two in one place part in the order of their ids.
    #[cfg(feature = "avoidance")]
    pub fn away_from(&self, other: &Neighbour) -> Vec2 {
        (-other.offset).normalize_or(if self.id < other.id { Vec2::X } else { Vec2::NEG_X })
    }

    pub fn is_touched(&self, spacing: f32) -> bool {
        self.neighbours.first().is_some_and(|nearest| nearest.distance <= nearest.reach + spacing)
    }

    /// How far into a body that is no follower's it would be at this offset, if at all.
    pub fn depth_in_stranger(&self, offset: Vec2) -> Option<f32> {
        let strangers = self.neighbours.iter().filter(|other| other.conduct.is_none());
        strangers.map(|other| other.reach - other.offset.distance(offset)).filter(|depth| *depth > 0.0).reduce(f32::max)
    }

    pub fn is_held_by_inferiors(&self, way: Vec2) -> bool {
        let is_on_way = |other: &&Neighbour| {
            other.offset.dot(way) > 0.0 && distance_to_segment(other.offset, Vec2::ZERO, way) < other.reach
        };
        self.rank.remove == 0 && self.neighbours.iter().filter(is_on_way).all(|other| self.outranks(other))
    }

    /// Whether it is up against one who stands on the goal, or who was `sent` there too and has come as near as it can.
    pub fn has_filled(&self, at: Vec3, goal: Vec3, sent: Vec2, spacing: f32) -> bool {
        let to_goal = (goal - at).truncate();
        self.neighbours.iter().filter(|other| other.distance <= other.reach + spacing).any(|other| {
            let its_way = other.offset.distance(to_goal);
            match other.conduct {
                Some(conduct) => {
                    its_way < to_goal.length() && conduct.resting_at.is_some_and(|its| its.distance(sent) < other.reach)
                }
                None => its_way < other.reach && (goal - at).length() < 2.0 * other.reach + spacing,
            }
        })
    }
}
