//! Moves characters along their routes, one time step at a time.
//!
//! A follower has a `Planner`, which keeps its goal and gets routes, and a `Walker`, which follows them. The walker's
//! `Pilot` sets a course several times a second, and its `Mover` makes each stride.

mod crowd;
mod ground;
mod line;
mod mover;
mod neighbours;
mod pace;
mod path;
mod pilot;
mod planner;
mod progress;
mod report;
mod save;
mod traffic;
mod walker;

use glam::{Vec2, Vec3};

pub use crowd::Crowd;
pub use pace::Pace;
pub use planner::pursuit::Target;
pub use progress::{Activity, Event, Progress, SpecialLink};
#[cfg(feature = "query")]
pub(crate) use save::SavedCharacters;
pub use save::SavedCrowd;

use crate::base::geometry::Move;
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, Place, RequestError, Route, Router, Traveller};
use crate::runtime::world::{BodyId, Capsule, ChangeError, Intent, Swap, World};
use ground::{Agent, Ground};
use planner::pursuit::Pursuit;
use planner::routing::Routing;
use planner::{Goal, Need, Planner};
use report::{Purpose, Report, Signal};
use walker::Walker;

/// A step is split into strides of at most this many seconds, and half the hull's width.
const MAX_STRIDE_TIME: f32 = 0.051;
const MAX_STRIDES: f32 = 8192.0;

/// Takes a character along routes, with a body of its own in one [`World`]. It is deterministic.
/// Its body stays until [`remove`](Follower::remove) is called, even if it is dropped. A [`Crowd`] steps many at once.
///
/// ```
/// use nodegraph::{Activity, Follower, Graph, Router, Traveller, World};
///
/// let (mut world, mut router) = (World::new(Graph::load("graphs/depot.graph")?), Router::new());
/// let mut guard = Follower::new(&mut world, Traveller::default(), [-1000.0, -520.0, 0.0])?;
/// guard.go_to(&mut world, "crane_cab")?;
/// while !matches!(guard.step(&mut world, &mut router, 1.0 / 60.0)?.activity, Activity::Arrived | Activity::NoRoute) {}
/// assert_eq!(guard.activity(), Activity::Arrived);
/// guard.remove(&mut world);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Follower {
    /// Its speed and timing, which may be changed at any time.
    pub pace: Pace,
    /// Whether the routes that it asks for are [taut](crate::Request::taut). A change applies from its next route.
    /// It cuts corners in either case.
    pub taut: bool,
    /// Followers of a lower priority give way to it, and in a crowd it gets its routes before them. Default: 0.
    pub priority: i32,
    /// The avoidance groups that its body is in, one for each bit. Default: 1, the first.
    pub groups: u32,
    /// The groups that it avoids. It walks through any body that is in none of them. Default: all.
    pub avoids: u32,
    traveller: Traveller,
    body: BodyId,
    planner: Planner,
    walker: Walker,
    step: StepRecord,
}

/// What has happened in the current step, or else in the last one.
#[derive(Debug, Default)]
struct StepRecord {
    events: Vec<Event>,
    travelled: Vec3,
    seconds: f32,
    flown: Option<Move>,
    routed: bool,
    blocked_at: Option<[f32; 3]>,
    /// The activity after the last stride.
    activity: Option<Activity>,
}

/// A follower's settings, borrowed apart from its planner and its walker.
macro_rules! agent {
    ($follower:expr) => {{
        let Follower { ref pace, ref traveller, body, priority, groups, avoids, taut, .. } = *$follower;
        Agent { traveller, pace, body, priority, groups, avoids, taut }
    }};
}

impl Follower {
    /// Adds its body to the world. It settles at its first step.
    pub fn new(
        world: &mut World,
        traveller: impl Into<Traveller>,
        at: impl Into<[f32; 3]>,
    ) -> Result<Follower, ChangeError> {
        let (traveller, at) = (traveller.into(), at.into());
        let body = world.add_body(capsule(world, &traveller, at)?)?;
        Ok(Follower::with_body(world, traveller, body, world.graph().to_z_up(at)))
    }

    fn with_body(world: &mut World, traveller: Traveller, body: BodyId, at: Vec3) -> Follower {
        world.bodies.set_intent(body, |intent| intent.avoids = u32::MAX);
        let (pace, walker) = (Pace::new(world.graph().units()), Walker::new(Pose::standing(at), body));
        let (mut planner, step) = (Planner::default(), StepRecord::default());
        planner.require(Need::Blocked);
        Follower { pace, taut: false, priority: 0, groups: 1, avoids: u32::MAX, traveller, body, planner, walker, step }
    }

    /// Takes its body out of the world.
    pub fn remove(self, world: &mut World) {
        world.remove_body(self.body).ok();
    }

    /// Sends it to a place. It asks for its route at its next step. To repeat the order costs nothing.
    pub fn go_to(&mut self, world: &mut World, goal: impl Into<Place>) -> Result<(), RequestError> {
        self.send(world, &goal.into(), false)
    }

    /// Sends it straight to a place, at any distance and without the graph. It still steps round blockers and
    /// bodies, and has no route if the level is in the way.
    pub fn head_for(&mut self, world: &mut World, goal: impl Into<Place>) -> Result<(), RequestError> {
        self.send(world, &goal.into(), true)
    }

    /// Sends it along a route that was found for its traveller in this world. If the route starts too far away or
    /// is blocked, it finds another to the same end.
    pub fn follow(&mut self, world: &mut World, route: Route) -> Result<(), RequestError> {
        let end = route.legs.last().map(|last| last.node.map_or(last.to.into(), Place::Node));
        let end = end.unwrap_or(world.graph().to_map_axes(self.walker.mover.pose.at).into());
        self.set_goal(world, place_goal(world, &end, false)?);
        self.planner.given_route = route.legs;
        Ok(())
    }

    /// Sends it after a body or a place, until its route there is no longer than `within`. It starts again whenever
    /// the target moves away. If it cannot reach the target, it gets as near as it can.
    pub fn chase(&mut self, world: &mut World, target: impl Into<Target>, within: f32) -> Result<(), RequestError> {
        RequestError::check_amount(within)?;
        let (body, at) = match target.into() {
            Target::Body(body) => (
                Some(body),
                world.bodies.get(body).filter(|_| body != self.body).ok_or(RequestError::UnknownBody)?.feet,
            ),
            Target::Place(place) => (None, world.graph().to_z_up(place.position(world.graph())?)),
        };
        match &mut self.planner.goal {
            Some(Goal::Chase(pursuit)) if (pursuit.body, pursuit.within) == (body, within) => pursuit.at = at,
            _ => self.set_goal(world, Goal::Chase(Pursuit::new(body, at, within))),
        }
        Ok(())
    }

    fn send(&mut self, world: &mut World, place: &Place, is_straight: bool) -> Result<(), RequestError> {
        let goal = place_goal(world, place, is_straight)?;
        if self.planner.is_repeat(&goal, &self.walker) {
            self.planner.repeat_goal([world.log.count(), world.stale.stamp]);
        } else {
            self.set_goal(world, goal);
        }
        Ok(())
    }

    fn set_goal(&mut self, world: &mut World, goal: Goal) {
        // A chase by `go_to` sets a new goal every few steps, which must not reset the seniority.
        if self.planner.goal.is_none() || self.activity() == Activity::Arrived {
            self.walker.pilot.seniority = world.bodies.next_number();
        }
        self.planner.set_goal(Some(goal));
        // Each goal gets its own `Arrived` or `Stuck`, even if the last one ended in the same way.
        self.step.activity.take_if(|last| matches!(last, Activity::Arrived | Activity::NoRoute));
        if self.walker.is_resting() {
            // Others must not gather round it any more.
            self.walker.purpose = Purpose::Rest(None);
            world.bodies.set_intent(self.body, |intent| intent.queue = None);
        }
    }

    /// Drops its goal. It first finishes a jump or a ride that it is on.
    pub fn stop(&mut self) {
        self.planner.set_goal(None);
    }

    /// Sets the character's position after the game has moved it. Within a few widths it keeps its route.
    pub fn put_at(&mut self, world: &World, at: impl Into<[f32; 3]>) -> Result<(), RequestError> {
        self.planner.put_at = Some(world.graph().to_z_up(RequestError::check_position(at.into())?));
        Ok(())
    }

    /// Reports that something that is not in the world stops the character. The place just ahead becomes stale for
    /// its hull, and it looks for another route. Returns that place, or `None` if it has no route.
    pub fn report_blocked(&mut self, world: &mut World) -> Option<[f32; 3]> {
        self.legs().first()?;
        self.mark_stale(world, self.walker.path.ahead(self.walker.mover.pose.at, self.width(world)))
    }

    fn mark_stale(&mut self, world: &mut World, at: Vec3) -> Option<[f32; 3]> {
        let at = world.graph().to_map_axes(at);
        world.mark_stale(self.traveller.hull, &self.traveller.phases, at, self.pace.stale_for).ok()?;
        self.planner.require(Need::Blocked);
        Some(at)
    }

    /// Changes its traveller. It routes again if its hull, moves or collision differ, or if its route is now blocked.
    pub fn set_traveller(&mut self, world: &mut World, traveller: Traveller) -> Result<(), ChangeError> {
        let at = world.body(self.body).ok_or(ChangeError::UnknownBody)?.at;
        world.set_body(self.body, Capsule { groups: self.groups, ..capsule(world, &traveller, at)? })?;
        let route_key = |who: &Traveller| (who.hull, who.moves, who.collision);
        if route_key(&traveller) != route_key(&self.traveller) && self.activity() != Activity::Arrived {
            self.planner.require(Need::NewGoal);
        }
        self.planner.forget_world();
        self.traveller = traveller;
        Ok(())
    }

    /// Continues in the graph that its world has swapped in, on the same route if the rest of it is still valid.
    /// If not, it finishes a jump or a ride that it is on, and asks for another.
    /// If its hull is gone, that is an error, and it must be given another traveller before its next step.
    pub fn carry_over(&mut self, world: &mut World, swap: &Swap) -> Result<(), ChangeError> {
        let (old_hull, name) =
            (self.traveller.hull, swap.old.hulls().get(self.traveller.hull.index()).map_or("", |hull| &hull.name));
        if !swap.keeps(self.legs(), old_hull) && !self.walker.is_resting() {
            // The follower may be in mid-air, so it keeps the current leg until it can stop.
            self.walker.path.cut_short();
            self.planner.require(if swap.keeps(self.legs(), old_hull) { Need::NewGoal } else { Need::Blocked });
        }
        self.walker.link_under.retain(|leg| swap.keeps(std::slice::from_ref(leg), old_hull));
        self.walker.path.line.legs.iter_mut().chain(&mut self.walker.link_under).for_each(|leg| swap.rename(leg));
        self.walker.rename_gates(|gate| swap.gate(gate));
        self.planner.given_route.clear();
        // If the goal's node is gone, its old position becomes the goal.
        if let Some(Goal::Place { at, node, is_straight }) = &mut self.planner.goal {
            *node = node.and_then(|old| swap.node(old));
            if let Some(moved) = node.map(|node| swap.new.nodes.placed_at(node)).filter(|moved| moved != at) {
                let goal = Goal::Place { at: moved, node: *node, is_straight: *is_straight };
                self.set_goal(world, goal);
            }
        }
        self.traveller.hull = swap.new.hull_named(name)?;
        self.set_traveller(world, self.traveller.clone())
    }

    /// Its traveller.
    pub fn traveller(&self) -> &Traveller {
        &self.traveller
    }

    /// Its body.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// What it is doing.
    pub fn activity(&self) -> Activity {
        self.planner.activity(&self.walker)
    }

    /// The rest of its route, starting with the current leg.
    pub fn legs(&self) -> &[Leg] {
        self.walker.path.legs()
    }

    /// What happened in its last step, in order.
    pub fn events(&self) -> &[Event] {
        &self.step.events
    }

    /// The result of its last step.
    pub fn progress(&self, world: &World) -> Progress {
        let (graph, mover, StepRecord { travelled, seconds, routed, blocked_at, .. }) =
            (world.graph(), &self.walker.mover, &self.step);
        Progress {
            at: graph.to_map_axes(mover.pose.at),
            velocity: graph.to_map_axes(if *seconds > 0.0 { travelled / seconds } else { Vec3::ZERO }),
            facing: graph.to_map_axes(mover.facing.unwrap_or(Vec2::X).extend(0.0)),
            activity: self.activity(),
            by: self.step.flown.or(self.legs().first().map(|leg| leg.by)),
            routed: *routed,
            blocked_at: *blocked_at,
        }
    }

    /// Moves it on by that many seconds. It does not move the world's clock: call [`World::advance`] once a tick.
    pub fn step(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> Result<Progress, RequestError> {
        let strides = self.count_strides(world, seconds)?;
        self.begin_step(seconds);
        for _ in 0..strides {
            if self.observe(world, router, seconds / strides as f32)?.is_some() {
                self.route(world, router)?;
            }
            self.stride(world, router, seconds / strides as f32)?;
        }
        Ok(self.progress(world))
    }

    /// Checks the settings for a step, and returns the number of strides that it needs.
    fn count_strides(&self, world: &World, seconds: f32) -> Result<u32, RequestError> {
        RequestError::check_amount(seconds).and(self.pace.check())?;
        let hull = world
            .graph()
            .hulls()
            .get(self.traveller.hull.index())
            .ok_or(RequestError::UnknownHull(self.traveller.hull))?;
        let fastest = [Move::Walk, Move::Climb, Move::Fly, Move::Swim]
            .map(|by| self.pace.speed_of(by))
            .into_iter()
            .fold(0.0, f32::max);
        Ok((seconds * (2.0 * fastest / hull.width).max(1.0 / MAX_STRIDE_TIME)).ceil().clamp(1.0, MAX_STRIDES) as u32)
    }

    fn begin_step(&mut self, seconds: f32) {
        let StepRecord { mut events, activity, .. } = std::mem::take(&mut self.step);
        events.clear();
        self.step = StepRecord { events, activity, seconds, ..StepRecord::default() };
    }

    /// Takes in the game's changes. Returns its need for a route, if it can start on one now.
    fn observe(&mut self, world: &World, router: &mut Router, seconds: f32) -> Result<Option<Need>, RequestError> {
        let mut ground = Ground::new(world, router, agent!(self))?;
        self.planner.observe(&mut ground, &mut self.walker, seconds);
        Ok(self.planner.need.filter(|_| self.planner.is_ready(&mut ground, &self.walker)))
    }

    /// Gets the route that it needs, and returns the work that this took.
    fn route(&mut self, world: &World, router: &mut Router) -> Result<u64, RequestError> {
        let mut routing = Routing { world, router, agent: agent!(self), work: 0, ways_off: Vec::new() };
        self.planner.route(&mut routing, &mut self.walker)?;
        self.step.routed |= routing.work > 0;
        Ok(routing.work)
    }

    fn stride(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> Result<(), RequestError> {
        let (mut ground, start) = (Ground::new(world, router, agent!(self))?, self.walker.mover.pose.at);
        // It must not go on along a path that is cut, while it waits for a new route.
        let must_wait = self.planner.need == Some(Need::Blocked) && !self.walker.mover.is_held;
        let report = self.walker.stride(&mut ground, seconds, must_wait, &mut self.step.events);
        if let Some(signal) = report.signal {
            self.planner.heed(&mut ground, &mut self.walker, signal);
        }
        let feet = ground.feet(self.walker.mover.pose);
        drop(ground);
        self.step.travelled += self.walker.mover.pose.at - start - report.teleported;
        self.step.flown = report.flown;
        if let Some(Signal::Blocked(at)) = report.signal {
            self.step.blocked_at = self.mark_stale(world, at);
        }
        self.note_activity(report.is_stuck);
        self.publish(world, feet, report);
        Ok(())
    }

    fn note_activity(&mut self, is_stuck: bool) {
        let activity = self.activity();
        let is_new = self.step.activity.replace(activity) != Some(activity);
        self.step.events.extend(match activity {
            Activity::Arrived if is_new => Some(Event::Arrived),
            Activity::AtDoor(gate) if is_new => Some(Event::AtDoor(gate)),
            Activity::NoRoute | Activity::Stranded if is_new => Some(Event::Stuck),
            _ => is_stuck.then_some(Event::Stuck),
        });
    }

    /// Moves its body, and tells the other followers what it has decided.
    fn publish(&mut self, world: &mut World, feet: Vec3, report: Report) {
        let (at, bodies, mover) = (world.graph().to_map_axes(feet), &mut world.bodies, &self.walker.mover);
        let mut has_flight = false;
        let moved = bodies.change(self.body, |body| {
            (body.feet, body.capsule.at, body.capsule.groups, has_flight) =
                (feet, at, self.groups, !body.flight().is_empty());
            let state = body.follower.get_or_insert_default();
            (state.velocity, state.push) = (mover.velocity.truncate(), state.push.filter(|_| report.intent.is_none()));
        });
        if moved.is_ok() && (report.flight.is_some() || has_flight && !mover.is_in_flight) {
            bodies.set_flight(self.body, report.flight.unwrap_or_default());
        }
        if let Some(intent) = report.intent {
            report.pushed.into_iter().for_each(|other| bodies.push(other, (intent.rank, self.body)));
            // One that is stranded cannot give way.
            let avoids = if self.planner.is_stranded() { 0 } else { intent.avoids };
            bodies.set_intent(self.body, |old| *old = Intent { avoids, ..intent });
        }
        if report.needs_seniority {
            self.walker.pilot.seniority = bodies.next_number();
        }
    }

    fn width(&self, world: &World) -> f32 {
        world.graph().hulls().get(self.traveller.hull.index()).map_or(1.0, |hull| hull.width)
    }
}

fn place_goal(world: &World, place: &Place, is_straight: bool) -> Result<Goal, RequestError> {
    let graph = world.graph();
    Ok(Goal::Place { at: graph.to_z_up(place.position(graph)?), node: place.node(graph)?, is_straight })
}

fn capsule(world: &World, traveller: &Traveller, at: [f32; 3]) -> Result<Capsule, ChangeError> {
    let unknown = || ChangeError::BadValue(RequestError::UnknownHull(traveller.hull).to_string());
    let hull = world.graph().hulls().get(traveller.hull.index()).ok_or_else(unknown)?;
    traveller.costs.check().map_err(|error| ChangeError::BadValue(error.to_string()))?;
    Ok(Capsule { phases: traveller.phases.clone(), ..Capsule::new(at, hull.width / 2.0, hull.height) })
}
