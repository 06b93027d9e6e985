//! The probes that a follower makes: where it can step, what it can go straight to, and how much room it has.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Pace;
use crate::base::geometry::Move;
use crate::runtime::level::{GateId, GateKind};
use crate::runtime::probe::{Pose, Stance, WalkResult};
use crate::runtime::route::{Motion, MoveTester, ProbeMode, RequestError, Router, Traveller, place};
use crate::runtime::world::{BodyId, World};

/// How far a hull must be able to move from side to side for two to pass each other, in hull widths.
const ROOM_TO_PASS: f32 = 2.0;

/// A follower's settings.
#[derive(Clone, Copy)]
pub(super) struct Agent<'a> {
    pub traveller: &'a Traveller,
    pub pace: &'a Pace,
    pub body: BodyId,
    pub priority: i32,
    pub groups: u32,
    pub avoids: u32,
    pub taut: bool,
}

/// One follower's view of the world, for one stride.
pub(super) struct Ground<'a> {
    pub world: &'a World,
    pub agent: Agent<'a>,
    pub tester: MoveTester<'a>,
    pub width: f32,
    pub height: f32,
    /// The platforms that it may step onto. It keeps off others, which could carry it away.
    pub decks: SmallVec<[GateId; 4]>,
    /// Whether it is inside a gate or a blocker, and so may move within them.
    pub is_escaping: bool,
    /// See [`Mover::refused`](super::mover::Mover::refused).
    pub refused: Vec<Vec2>,
}

impl<'a> Ground<'a> {
    pub fn new(world: &'a World, router: &'a mut Router, agent: Agent<'a>) -> Result<Ground<'a>, RequestError> {
        let tester = router.tester(world, agent.traveller)?;
        let (width, height) = (tester.filter().hull.width, tester.filter().hull.height);
        Ok(Ground {
            world,
            agent,
            tester,
            width,
            height,
            decks: SmallVec::new(),
            is_escaping: false,
            refused: Vec::new(),
        })
    }

    pub fn pace(&self) -> &'a Pace {
        self.agent.pace
    }

    /// A length in hull widths, as a distance along a route.
    pub fn widths(&self, count: f32) -> f64 {
        (count * self.width).into()
    }

    pub fn feet(&self, pose: Pose) -> Vec3 {
        if pose.stance.is_floating() { self.tester.costs.feet(pose).as_vec3() } else { pose.at }
    }

    /// The hull's pose at a point, if it stays within an inch of that point.
    pub fn rests_at(&mut self, at: Vec3) -> Option<Pose> {
        place::pose_at(&mut self.tester, at).ok().filter(|pose| pose.at.distance(at) <= self.tester.filter().inch())
    }

    /// The move and the cost of going straight from one pose to another, without leaving the floor, the air or the
    /// water. `None` if anything but a body is in the way.
    pub fn straight_move(&mut self, from: Pose, to: Pose) -> Option<(Move, f32)> {
        let is_same_medium = from.stance.is_floating() == to.stance.is_floating();
        let by = from.move_to(to).filter(|by| is_same_medium && *by != Move::Climb)?;
        if self.is_escaping {
            let obstacles = self.tester.filter().obstacles();
            let is_clear = self.tester.with_open_platforms(|prober| {
                prober.attempt(by, from, to).is_ok() && !prober.enters(&obstacles, from, to)
            });
            return is_clear.then_some((by, 0.0));
        }
        let hop = self.tester.test_move_cached(by, from, to, ProbeMode::OffGraph).ok()?;
        let filter = self.tester.filter();
        let is_ready = |gate: &GateId| match filter.graph.gates()[gate.index()].kind {
            GateKind::Movable => filter.view.is_open(*gate) || !self.agent.pace.waits_at_doors,
            GateKind::Platform => filter.view.is_open(*gate) && self.decks.contains(gate),
            _ => true,
        };
        (filter.can_pass(&hop) && hop.gates.iter().all(is_ready)).then_some((by, hop.cost))
    }

    /// Whether no blocker, and no gate that it cannot pass, is on a straight line.
    pub fn is_clear(&mut self, from: Pose, to: Pose) -> bool {
        let obstacles = self.tester.filter().obstacles();
        self.tester.prober().first_hit_on(&obstacles, from, to.at, 0.0).is_none()
    }

    /// Whether the hull is inside a blocker, or a gate that it cannot pass.
    pub fn is_trapped(&mut self, pose: Pose) -> bool {
        let obstacles = self.tester.filter().obstacles();
        self.tester.prober().overlapped(&obstacles, pose).is_some()
    }

    /// The poses along a straight move, without its start. `None` if the level does not allow it.
    pub fn trace(&mut self, by: Move, from: Pose, to: Pose, mode: ProbeMode) -> Option<Vec<Pose>> {
        let filter = self.tester.filter();
        if by == Move::Walk
            && self.tester.uses_floor_map(mode)
            && let Some(WalkResult::Passes([low, high])) = filter.graph.level.cached_walk(filter.hull_id, from, to)
            && low == high
        {
            return Some(vec![to]);
        }
        self.tester.prober_for(mode).attempt(by, from, to).ok()?;
        Some(self.last_trace(by, from, to))
    }

    /// The poses along the last probe, without its start.
    pub fn last_trace(&mut self, by: Move, from: Pose, to: Pose) -> Vec<Pose> {
        if by == Move::Fly || from.stance.is_floating() && to.stance.is_floating() {
            return vec![to];
        }
        let feet = self.tester.scratch.probe.feet();
        let between = feet.get(1..feet.len().saturating_sub(1)).unwrap_or_default();
        between.iter().map(|at| Pose::standing(at.as_vec3())).chain([to]).collect()
    }

    /// The pose after a short step off the route. A route can start from there.
    pub fn step(&mut self, from: Pose, offset: Vec3) -> Option<Pose> {
        let to = if from.stance.is_floating() {
            Pose { at: from.at + offset, ..from }
        } else {
            self.floor_beside(from, offset.truncate())?
        };
        self.straight_move(from, to).map(|_| to)
    }

    fn floor_beside(&mut self, from: Pose, offset: Vec2) -> Option<Pose> {
        let filter = self.tester.filter();
        if self.tester.uses_floor_map(ProbeMode::OffGraph)
            && let Some(pose) = filter.graph.level.cached_rest(filter.hull_id, from.at + offset.extend(0.0))
            && pose.at.z == from.at.z
        {
            return Some(pose);
        }
        let inch = filter.inch();
        // A walk may cross a steep face or the seam of two floors, but many short ones must not end on either.
        self.tester.with_open_platforms(|prober| {
            let at = prober.shift(from, offset).ok()?.at;
            prober.floors_at(at.truncate(), [at.z - inch, at.z + inch]).pop()
        })
    }

    /// About how far the hull can go in a horizontal direction, up to a limit. Bodies do not count.
    pub fn free_distance(&mut self, from: Pose, direction: Vec2, limit: f32) -> f32 {
        let (filter, offset) = (self.tester.filter(), direction * limit);
        let to = Pose { at: from.at + offset.extend(0.0), ..from };
        let is_mapped = self.tester.uses_floor_map(ProbeMode::OffGraph);
        let mapped = is_mapped.then(|| filter.graph.level.cached_free_distance(filter.hull_id, from, to)).flatten();
        let mut free = mapped.map(|free| free.min(limit)).unwrap_or_else(|| {
            let stop = self.tester.with_open_platforms(|prober| prober.shift(from, offset)).err();
            stop.map_or(limit, |failure| failure.at.as_vec3().truncate().distance(from.at.truncate()).min(limit))
        });
        let filter = self.tester.filter();
        if !self.is_escaping && (filter.heeds_blockers || filter.graph.level.gate_solids.len() > 0) {
            let obstacles = filter.obstacles();
            let hit = self.tester.prober().first_hit_on(&obstacles, from, to.at, 0.0);
            free = hit.map_or(free, |hit| free.min(hit.fraction as f32 * limit));
        }
        let is_allowed = |distance: f32| {
            let to = Pose { at: from.at + direction.extend(0.0) * distance, ..from };
            !self.tester.costs.needs_path(from.at, to.at)
                || self.tester.costs.estimate_cost(Motion::new(Move::Walk, from, to)).is_some()
        };
        [free, free / 2.0, free / 4.0].into_iter().find(|distance| is_allowed(*distance)).unwrap_or(0.0)
    }

    /// Like `free_distance`, from where the follower is.
    pub fn room_to_step(&mut self, from: Pose, direction: Vec2, limit: f32) -> f32 {
        if self.refused.iter().any(|refused| refused.dot(direction) > 0.98) {
            0.0
        } else {
            self.free_distance(from, direction, limit)
        }
    }

    /// Whether two such hulls can pass each other here in any direction.
    pub fn is_open(&mut self, pose: Pose) -> bool {
        self.has_room(pose, Vec2::X) && self.has_room(pose, Vec2::Y)
    }

    /// Whether two such hulls can pass each other along a line through the pose, with room to spare.
    pub fn has_room(&mut self, pose: Pose, across: Vec2) -> bool {
        if matches!(pose.stance, Stance::Hanging { .. } | Stance::Forced) {
            return false;
        }
        let needed = ROOM_TO_PASS * self.width;
        let rest = needed - self.free_distance(pose, across, needed);
        rest <= 0.0 || self.free_distance(pose, -across, rest) >= rest
    }
}
