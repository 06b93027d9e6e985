//! Pulls a smoothed route taut, so that it bends at corners rather than at nodes.
//!
//! Moveprobes find the corners. A waypoint slides along the leg after it as far as the waypoint before can reach it
//! straight, and then back along the other leg in the same way. Both legs then touch the obstacle. If they touch it at
//! different corners, the waypoint is split in two. Each change is probed again, and kept only if it lowers the cost.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::budget::{Halt, WorkBudget};
use super::hop::{Hop, Step};
use super::place;
use super::smooth::{ROUNDING, is_replaceable};
use super::tester::{MoveTester, ProbeMode};
use crate::base::geometry::{Move, heading};
use crate::runtime::graph::Endpoint;
use crate::runtime::probe::Pose;

/// The length that a slide and a split must save, in hull widths. A split must save more, because it adds a waypoint.
const MIN_SLIDE_GAIN: f32 = 1.0 / 32.0;
const MIN_SPLIT_GAIN: f32 = 1.0 / 8.0;

/// A slide must turn a leg aside by this many inches. A smaller one would only use up the gap that was left before.
const MIN_SLIDE_INCHES: f32 = 3.0;

/// What to try next at a waypoint. A waypoint starts again from `Remove` when a neighbour changes.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    Remove,
    Slide,
    Split,
    Done,
}

/// Passes over the waypoints until none can be improved.
pub(super) struct Tightener {
    /// The task for the waypoint at the end of each step.
    tasks: Vec<Task>,
    next: usize,
    /// Whether this pass splits waypoints. Splits wait until no waypoint can slide, because slides make most needless.
    may_split: bool,
}

impl Tightener {
    /// Smoothing has already tried to remove each waypoint.
    pub fn new(steps: &[Step]) -> Tightener {
        Tightener { tasks: vec![Task::Slide; steps.len().saturating_sub(1)], next: 0, may_split: false }
    }

    /// Fails only if the budget pauses. If the budget runs out, the changes so far are kept.
    pub fn run(
        &mut self,
        tester: &mut MoveTester<'_>,
        budget: &mut WorkBudget,
        start: Endpoint,
        steps: &mut Vec<Step>,
    ) -> Result<(), Halt> {
        loop {
            while let Some(&task) = self.tasks.get(self.next) {
                if task == Task::Done || task == Task::Split && !self.may_split {
                    self.next += 1;
                    continue;
                }
                budget.check_pause()?;
                let Some(mut bend) = Bend::new(tester, budget, start, steps, self.next) else {
                    self.tasks[self.next] = Task::Done;
                    continue;
                };
                let (found, then) = match task {
                    Task::Remove => (bend.remove(), Task::Slide),
                    Task::Slide => (bend.slide(), Task::Split),
                    Task::Split | Task::Done => (bend.split(), Task::Done),
                };
                let Ok(found) = found else { return Ok(()) };
                self.tasks[self.next] = then;
                if let Some(new) = found {
                    self.replace(steps, new, if task == Task::Slide { then } else { Task::Slide });
                }
            }
            if self.tasks.iter().all(|&task| task == Task::Done) {
                return Ok(());
            }
            self.may_split = self.tasks.iter().all(|task| matches!(task, Task::Split | Task::Done));
            self.next = 0;
        }
    }

    /// Replaces the two steps at the current waypoint, and gives the new waypoints a task.
    fn replace(&mut self, steps: &mut Vec<Step>, new: Steps, task: Task) {
        let (at, added) = (self.next, new.len() - 1);
        steps.splice(at..at + 2, new);
        self.tasks.splice(at..=at, std::iter::repeat_n(task, added));
        for neighbour in at.checked_sub(1).into_iter().chain([at + added]) {
            if let Some(task) = self.tasks.get_mut(neighbour) {
                *task = Task::Remove;
            }
        }
    }
}

type Steps = Vec<Step>;

/// A straight move that is known to be clear.
struct Line {
    from: Pose,
    to: Pose,
    /// The path of the feet on a walk. It is empty until a point on uneven floor is needed.
    feet: Vec<DVec3>,
}

impl Line {
    fn new(from: Pose, to: Pose) -> Line {
        Line { from, to, feet: Vec::new() }
    }
}

/// One waypoint with its two legs. Each method fails only if the budget runs out.
struct Bend<'a, 'w> {
    tester: &'a mut MoveTester<'w>,
    budget: &'a mut WorkBudget,
    by: Move,
    /// The waypoint before, this one, and the one after.
    poses: [Pose; 3],
    old: &'a [Step],
    /// The higher cost per unit of length of the two legs. A dearer move counts as blocked, so that the route bends at
    /// the edge of a road or a marsh as it does at a wall.
    max_rate: f32,
}

impl<'a, 'w> Bend<'a, 'w> {
    /// The bend at the end of a step. `None` if that waypoint must stay.
    fn new(
        tester: &'a mut MoveTester<'w>,
        budget: &'a mut WorkBudget,
        start: Endpoint,
        steps: &'a [Step],
        index: usize,
    ) -> Option<Bend<'a, 'w>> {
        let (filter, old) = (tester.filter(), &steps[index..index + 2]);
        let waypoint = |index: usize| index.checked_sub(1).map_or(Some(start), |step| Some(steps.get(step)?.to));
        // If an override made smoothing keep a waypoint, moving any of the three would get round the override.
        let spans_override = |first: usize| {
            let nodes = waypoint(first).and_then(|end| end.node).zip(waypoint(first + 2).and_then(|end| end.node));
            nodes.is_some_and(|(from, to)| filter.links.override_of(from, to).is_some())
        };
        let (by, poses) = (old[0].hop.by, [waypoint(index)?.pose, old[0].to.pose, old[1].to.pose]);
        if !is_replaceable(filter, old)
            || by != Move::Walk && !poses[1].stance.is_floating()
            || (index.saturating_sub(1)..=index + 1).any(spans_override)
        {
            return None;
        }
        let rate = |leg: usize| old[leg].hop.cost / poses[leg].at.distance(poses[leg + 1].at);
        Some(Bend { tester, budget, by, poses, old, max_rate: rate(0).max(rate(1)) })
    }

    fn remove(&mut self) -> Result<Option<Steps>, Halt> {
        self.prove(&[], self.old_cost() * (1.0 + ROUNDING))
    }

    fn slide(&mut self) -> Result<Option<Steps>, Halt> {
        let ([before, here, after], gain) = (self.poses, MIN_SLIDE_GAIN * self.tester.filter().hull.width);
        if self.excess_length() <= gain {
            return Ok(None);
        }
        let forward = self.slide_along(Line::new(here, after), before, |pose| [before, pose])?;
        let back = self.slide_along(Line::new(forward.unwrap_or(here), before), after, |pose| [pose, after])?;
        back.or(forward).map_or(Ok(None), |corner| self.bend_at(&[corner], gain))
    }

    /// The furthest pose along the line for which the move between it and `pivot` is clear.
    fn slide_along(
        &mut self,
        mut line: Line,
        pivot: Pose,
        ends: impl Fn(Pose) -> [Pose; 2],
    ) -> Result<Option<Pose>, Halt> {
        let sweep = self.offset(line.from, line.to).cross(self.direction(pivot, line.from)).length();
        self.bisect(MIN_SLIDE_INCHES * self.tester.filter().inch() / sweep, sweep, |bend, share| {
            let Some(pose) = bend.pose_on(&mut line, share)? else { return Ok(None) };
            Ok(bend.is_clear(ends(pose))?.then_some(pose))
        })
    }

    /// Cuts across the bend, parallel to the line between its neighbours.
    fn split(&mut self) -> Result<Option<Steps>, Halt> {
        let ([before, here, after], gain) = (self.poses, MIN_SPLIT_GAIN * self.tester.filter().hull.width);
        let (mut back, mut forward) = (Line::new(here, before), Line::new(here, after));
        let sweep = self.offset(before, here).cross(self.direction(before, after)).length();
        let cut = self.bisect(gain / self.excess_length().max(0.0), sweep, |bend, share| {
            let ends = bend.pose_on(&mut back, share)?.zip(bend.pose_on(&mut forward, share)?);
            let Some(ends) = ends.map(<[Pose; 2]>::from) else { return Ok(None) };
            Ok(bend.is_clear(ends)?.then_some(ends))
        })?;
        cut.map_or(Ok(None), |corners| self.bend_at(&corners, gain / 2.0))
    }

    /// The result of `test` at the largest share, from `least` to 1, at which it has one. The move under test shifts
    /// sideways by `sweep` over all the shares, and the search stops within an inch.
    fn bisect<T>(
        &mut self,
        least: f32,
        sweep: f32,
        mut test: impl FnMut(&mut Self, f32) -> Result<Option<T>, Halt>,
    ) -> Result<Option<T>, Halt> {
        let Some(mut best) = (if least < 1.0 { test(self, least)? } else { None }) else { return Ok(None) };
        let (mut clear, mut blocked) = (least, 1.0);
        let precision = (self.tester.filter().inch() / sweep).max(f32::EPSILON);
        while blocked - clear > precision {
            let share = clear.midpoint(blocked);
            match test(self, share)? {
                Some(found) => (best, clear) = (found, share),
                None => blocked = share,
            }
        }
        Ok(Some(best))
    }

    /// The steps round these corners, if they save the length `gain`. They keep an inch away where there is room.
    fn bend_at(&mut self, corners: &[Pose], gain: f32) -> Result<Option<Steps>, Halt> {
        let (hull, inch) = (self.tester.filter().hull, self.tester.filter().inch());
        let [before, _, after] = self.poses;
        let chain: SmallVec<[Pose; 4]> = [before].iter().chain(corners).chain([&after]).copied().collect();
        let max_cost = self.old_cost() * (1.0 - gain / self.length(&self.poses));
        // A walk may go one step up a steep face, so a corner there needs the widest gap to reach the floor beside it.
        for gap in [inch, 0.0, hull.step + inch] {
            let moved = chain.windows(3).map(|three| self.away_from_corner([three[0], three[1], three[2]], gap));
            let Some(waypoints) = moved.collect::<Option<SmallVec<[Pose; 2]>>>() else { continue };
            let chain: SmallVec<[Pose; 4]> = [before].iter().chain(&waypoints).chain([&after]).copied().collect();
            if self.length(&chain) > self.length(&self.poses) - gain {
                break;
            }
            if let Some(steps) = self.prove(&waypoints, max_cost)? {
                return Ok(Some(steps));
            }
        }
        Ok(None)
    }

    /// Moves a corner to the outside of its bend, so that both its legs shift by `gap`.
    fn away_from_corner(&mut self, [before, corner, after]: [Pose; 3], gap: f32) -> Option<Pose> {
        let (arriving, leaving) = (self.direction(before, corner), self.direction(corner, after));
        let mitre = gap / (arriving.midpoint(leaving).length()).max(0.5);
        let at = corner.at + (arriving - leaving).normalize_or_zero() * mitre;
        if self.by != Move::Walk {
            return self.tester.with_open_platforms(|prober| prober.place_floating(at, corner.stance)).ok();
        }
        place::stand_at(self.tester, at).ok().filter(|&pose| !self.is_steep(pose))
    }

    /// Whether the floor is too steep to walk on. Each leg may climb one step of such a face, so a waypoint on it
    /// would let the route climb further than the hull can.
    fn is_steep(&mut self, pose: Pose) -> bool {
        let (hull, run) = (self.tester.filter().hull, self.tester.filter().inch() / 4.0);
        let rises = [Vec3::X, Vec3::Y]
            .map(|axis| place::stand_at(self.tester, pose.at + axis * run).map_or(0.0, |near| near.at.z - pose.at.z));
        let limit = heading(f64::from(hull.max_slope) + 0.5).as_vec2();
        glam::Vec2::from(rises).length() * limit.x > run * limit.y
    }

    /// The steps through these waypoints, if each is clear and together they cost at most `max_cost`.
    fn prove(&mut self, waypoints: &[Pose], max_cost: f32) -> Result<Option<Steps>, Halt> {
        let (mut steps, mut from, mut cost) = (Steps::new(), self.poses[0], 0.0);
        for to in waypoints.iter().map(|&pose| Endpoint { node: None, pose }).chain([self.old[1].to]) {
            let Some(hop) = self.test([from, to.pose])? else { return Ok(None) };
            (from, cost) = (to.pose, cost + hop.cost);
            steps.push(Step { to, hop });
        }
        Ok((cost <= max_cost).then_some(steps))
    }

    fn is_clear(&mut self, ends: [Pose; 2]) -> Result<bool, Halt> {
        let max_cost = self.max_rate * ends[0].at.distance(ends[1].at) * (1.0 + ROUNDING);
        Ok(self.test(ends)?.is_some_and(|hop| hop.cost <= max_cost))
    }

    /// Probes one move. It may pass a shut door only if the old legs do, so the doors never cost more than before.
    fn test(&mut self, [from, to]: [Pose; 2]) -> Result<Option<Hop>, Halt> {
        if from.move_to(to) != Some(self.by) || self.tester.filter().is_surely_blocked(from.at, to.at) {
            return Ok(None);
        }
        self.budget.spend()?;
        let hop = self.tester.test_move_cached(self.by, from, to, ProbeMode::Shortcut).ok();
        let filter = self.tester.filter();
        let is_free = |gate: &_| filter.view.is_open(*gate) || self.old.iter().any(|old| old.hop.gates.contains(gate));
        Ok(hop.filter(|hop| filter.can_pass(hop) && hop.gates.iter().all(is_free)))
    }

    /// The pose at a share of the way along a line. A walk follows the floor.
    fn pose_on(&mut self, line: &mut Line, share: f32) -> Result<Option<Pose>, Halt> {
        let at = line.from.at.lerp(line.to.at, share);
        if self.by != Move::Walk {
            return Ok(Some(Pose { at, ..self.poses[1] }));
        }
        if line.feet.is_empty() {
            if line.from.at.z == line.to.at.z
                && let Ok(pose) = place::stand_at(self.tester, at)
                && (pose.at.z - at.z).abs() <= self.tester.filter().hull.step
            {
                return Ok(Some(pose));
            }
            self.budget.spend()?;
            // A slope may be passable one way only, so the line is walked in the route's direction.
            let is_backwards = line.to == self.poses[0];
            let [from, to] = if is_backwards { [line.to, line.from] } else { [line.from, line.to] };
            self.tester.prober_for(ProbeMode::Shortcut).attempt(Move::Walk, from, to).ok();
            line.feet = self.tester.prober().trace();
        }
        Ok(height_on(&line.feet, at).map(|height| Pose::standing(at.with_z(height))))
    }

    /// The offset between two poses. For a walk it is seen from above.
    fn offset(&self, from: Pose, to: Pose) -> Vec3 {
        if self.by == Move::Walk { (to.at - from.at).with_z(0.0) } else { to.at - from.at }
    }

    fn direction(&self, from: Pose, to: Pose) -> Vec3 {
        self.offset(from, to).normalize_or_zero()
    }

    fn length(&self, chain: &[Pose]) -> f32 {
        chain.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).sum()
    }

    /// The most that any change to this bend can save.
    fn excess_length(&self) -> f32 {
        self.length(&self.poses) - self.poses[0].at.distance(self.poses[2].at)
    }

    fn old_cost(&self) -> f32 {
        self.old[0].hop.cost + self.old[1].hop.cost
    }
}

/// The height of a walk's path where it passes a point, seen from above. `None` if the path stops short of it.
fn height_on(feet: &[DVec3], at: Vec3) -> Option<f32> {
    let start = feet.first()?.truncate();
    let (along, wanted) = (|at: &DVec3| at.truncate().distance(start), at.truncate().as_dvec2().distance(start));
    let next = feet.partition_point(|at| along(at) <= wanted);
    let (from, to) = (feet.get(next.checked_sub(1)?)?, feet.get(next)?);
    Some(from.lerp(*to, (wanted - along(from)) / (along(to) - along(from))).z as f32)
}
