//! Moves a character along its routes, one time step at a time.

mod crowd;
mod doors;
mod path;
mod replan;
#[cfg(feature = "avoidance")]
mod sidestep;
#[cfg(feature = "avoidance")]
mod steering;
mod stride;

use glam::{Vec2, Vec3};

use crate::base::geometry::{Move, Units};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;
use crate::runtime::route::{Leg, Place, RequestError, Route, Router, Traveller};
use crate::runtime::world::{BodyId, Capsule, ChangeError, Swap, World};
use path::Path;

/// A long step is split into strides of at most half the hull's width. This limits their number.
const MAX_STRIDES: f32 = 4096.0;

/// A follower's speed and timing. Lengths are in the map's units, and times in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The speed on every move. To climb more slowly, change it when [`Progress::by`] changes. Default: 150 inches.
    pub speed: f32,
    /// The gap that it tries to keep from other bodies. Default: 8 inches.
    pub spacing: f32,
    /// How long it waits before it squeezes past another follower, or reports the way blocked. Default: 2.
    pub patience: f32,
    /// How long a place that it reports as blocked stays stale. Default: 5.
    pub stale_for: f32,
    /// Whether it stops at a shut door that admits it, until the game opens the door. Default: true.
    /// It always waits for a platform.
    pub waits_at_doors: bool,
}

impl Pace {
    fn new(units: Units) -> Pace {
        let inch = units.inch() as f32;
        Pace { speed: 150.0 * inch, spacing: 8.0 * inch, patience: 2.0, stale_for: 5.0, waits_at_doors: true }
    }
}

/// What a follower is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It has no goal.
    Idle,
    /// It is on its way.
    Moving,
    /// Other bodies block it.
    Waiting,
    /// It waits for the game to open this gate.
    AtDoor(GateId),
    /// It has no route. It tries again when gates or blockers change.
    NoRoute,
    /// Its hull cannot be where it is, as when a bridge has gone from under it. Say where it ends up with `put_at`.
    Stranded,
    /// It has reached its goal, or the bodies that occupy the goal.
    Arrived,
}

impl Activity {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Activity::Idle => "idle",
            Activity::Moving => "moving",
            Activity::Waiting => "waiting",
            Activity::AtDoor(_) => "at_door",
            Activity::NoRoute => "no_route",
            Activity::Stranded => "stranded",
            Activity::Arrived => "arrived",
        }
    }
}

/// The result of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Where the follower now is.
    pub at: [f32; 3],
    /// The velocity that took it there, for a game that steers a character of its own. A teleport has none.
    pub velocity: [f32; 3],
    /// What it is doing.
    pub activity: Activity,
    /// The move of the leg that it is on.
    pub by: Option<Move>,
    /// Whether it asked for a route in this step.
    pub routed: bool,
    /// Where it found its way blocked in this step. That place is now stale for its hull.
    pub blocked_at: Option<[f32; 3]>,
}

#[derive(Clone, Debug)]
struct Goal {
    place: Place,
    /// Whether to take the direct move, however long, and never the graph.
    is_straight: bool,
}

/// Takes a character along routes, with a body of its own in one [`World`]. It is deterministic.
/// Its body stays until [`remove`](Follower::remove) is called, even if it is dropped.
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
    pub taut: bool,
    traveller: Traveller,
    body: BodyId,
    pose: Pose,
    goal: Option<Goal>,
    path: Option<Path>,
    activity: Activity,
    /// A lower number has the right of way.
    seniority: u64,
    /// The horizontal velocity, smoothed over the last few steps.
    velocity: Vec2,
    /// Where the follower arrived.
    rest_position: Vec2,
    /// The seconds for which it will still try to return to `rest_position` after a push.
    return_time: f32,
    replan: replan::ReplanState,
    stuck: stride::StuckState,
}

impl Follower {
    /// Adds its body to the world. It settles at its first step.
    pub fn new(
        world: &mut World,
        traveller: impl Into<Traveller>,
        at: impl Into<[f32; 3]>,
    ) -> Result<Follower, ChangeError> {
        let (traveller, at) = (traveller.into(), at.into());
        let (body, at) = (world.add_body(capsule(world, &traveller, at)?)?, world.graph().to_z_up(at));
        let mut follower = Follower {
            pace: Pace::new(world.graph().units()),
            taut: false,
            traveller,
            body,
            pose: Pose::standing(at),
            goal: None,
            path: None,
            activity: Activity::Idle,
            seniority: 0,
            velocity: Vec2::ZERO,
            rest_position: Vec2::ZERO,
            return_time: 0.0,
            replan: replan::ReplanState::default(),
            stuck: stride::StuckState::default(),
        };
        follower.replan.put_at = Some(at);
        follower.sync_body(world, Vec2::ZERO, follower.rank());
        Ok(follower)
    }

    /// Takes its body out of the world.
    pub fn remove(self, world: &mut World) {
        world.remove_body(self.body).ok();
    }

    /// Sends it to a place. It asks for its route at its next step.
    pub fn go_to(&mut self, world: &mut World, goal: impl Into<Place>) -> Result<(), RequestError> {
        self.set_goal(world, goal.into(), false)
    }

    /// Sends it straight to a place, at any distance and without the graph. It still steps round blockers and
    /// bodies, and has no route if the level is in the way.
    pub fn head_for(&mut self, world: &mut World, goal: impl Into<Place>) -> Result<(), RequestError> {
        self.set_goal(world, goal.into(), true)
    }

    /// Sends it along a route that was found for its traveller in this world. If the route starts too far away or
    /// is blocked, it finds another to the same end.
    pub fn follow(&mut self, world: &mut World, route: Route) -> Result<(), RequestError> {
        let end = route.legs.last().map(|last| last.node.map_or(last.to.into(), Place::Node));
        self.set_goal(world, end.unwrap_or(world.graph().to_map_axes(self.pose.at).into()), false)?;
        self.replan.given_route = Some(route);
        Ok(())
    }

    fn set_goal(&mut self, world: &mut World, place: Place, is_straight: bool) -> Result<(), RequestError> {
        place.position(world.graph())?;
        // A chase sets a new goal every few steps, which must not reset the seniority.
        if self.goal.is_none() || self.activity == Activity::Arrived {
            self.seniority = world.bodies.next_seniority();
        }
        (self.goal, self.activity) = (Some(Goal { place, is_straight }), Activity::Moving);
        (self.replan.needs_route, self.replan.given_route) = (true, None);
        Ok(())
    }

    /// Drops its goal. It first finishes a jump or a ride that it is on.
    pub fn stop(&mut self) {
        (self.goal, self.replan.needs_route, self.replan.given_route) = (None, true, None);
    }

    /// Sets the character's position after the game has moved it. Within a few widths it keeps its route.
    pub fn put_at(&mut self, world: &World, at: impl Into<[f32; 3]>) -> Result<(), RequestError> {
        self.replan.put_at = Some(world.graph().to_z_up(RequestError::check_position(at.into())?));
        Ok(())
    }

    /// Reports that something that is not in the world stops the character. The place just ahead becomes stale for
    /// its hull, and it looks for another route. Returns that place, or `None` if it has no route.
    pub fn report_blocked(&mut self, world: &mut World) -> Option<[f32; 3]> {
        self.report_blocked_at(world, self.width(world))
    }

    fn report_blocked_at(&mut self, world: &mut World, distance: f32) -> Option<[f32; 3]> {
        let (path, hull) = (self.path.as_ref()?, self.traveller.hull);
        let ahead = Some(path.ahead(self.pose, distance)).filter(|ahead| ahead.leg < path.route.legs.len())?;
        let at = world.graph().to_map_axes(ahead.pose.at);
        world.mark_stale(hull, &self.traveller.phases, at, self.pace.stale_for).ok()?;
        (self.replan.needs_route, self.replan.is_blocked) = (true, true);
        Some(at)
    }

    /// Changes its traveller. It routes again if its hull, moves or collision differ, or if its route is now blocked.
    pub fn set_traveller(&mut self, world: &mut World, traveller: Traveller) -> Result<(), ChangeError> {
        world.set_body(self.body, capsule(world, &traveller, world.graph().to_map_axes(self.pose.at))?)?;
        let route_key = |who: &Traveller| (who.hull, who.moves, who.collision);
        self.replan.needs_route |=
            route_key(&traveller) != route_key(&self.traveller) && self.activity != Activity::Arrived;
        self.replan.reset_stamps();
        self.traveller = traveller;
        Ok(())
    }

    /// Continues in the graph that its world has swapped in, on the same route if the rest of it is still valid.
    /// If not, it finishes a jump or a ride that it is on, and asks for another.
    /// If its hull is gone, that is an error, and it must be given another traveller before its next step.
    pub fn carry_over(&mut self, world: &mut World, swap: &Swap) -> Result<(), ChangeError> {
        let (old_hull, name) =
            (self.traveller.hull, swap.old.hulls().get(self.traveller.hull.index()).map_or("", |hull| &hull.name));
        let is_kept = self.path.is_some() && swap.keeps(self.legs(), old_hull);
        if let Some(path) = &mut self.path {
            let first = path.leg();
            // The follower may be in mid-air, so it keeps the current leg until it can stop.
            if !is_kept {
                path.end_after_this_leg();
                self.replan.is_blocked |= !swap.keeps(&path.route.legs[first..], old_hull);
            }
            for leg in &mut path.route.legs[first..] {
                swap.rename(leg);
            }
        }
        self.replan.needs_route |= !is_kept && !matches!(self.activity, Activity::Idle | Activity::Arrived);
        self.replan.given_route = None;
        // If the goal's node is gone, its old position becomes the goal.
        if let Some(Goal { place, .. }) = &mut self.goal
            && let Ok(Some(node)) = place.node(&swap.old)
        {
            *place = swap.node(node).map_or(swap.old.nodes()[node.index()].at.into(), Place::Node);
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

    /// What it did in its last step.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// The rest of its route, starting with the current leg.
    pub fn legs(&self) -> &[Leg] {
        self.path.as_ref().map_or(&[], |path| &path.route.legs[path.leg()..])
    }

    /// Moves it on by that many seconds. It does not move the world's clock: call [`World::advance`] once a tick.
    pub fn step(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> Result<Progress, RequestError> {
        [seconds, self.pace.speed, self.pace.spacing].into_iter().try_for_each(RequestError::check_amount)?;
        let (mut travelled, mut blocked_at, mut routed) = (Vec3::ZERO, None, false);
        let strides = (2.0 * self.pace.speed * seconds / self.width(world)).ceil().clamp(1.0, MAX_STRIDES);
        for stride in 0..strides as u32 {
            routed |= self.replan_if_needed(world, router, if stride == 0 { seconds } else { 0.0 })?;
            let (from, is_teleport) = (self.pose.at, self.legs().iter().take(2).any(|leg| leg.by == Move::Teleport));
            let blocked = self.stride(world, router, seconds / strides)?;
            blocked_at = blocked.and_then(|distance| self.report_blocked_at(world, distance));
            let has_teleported = is_teleport && from.distance(self.pose.at) > self.width(world);
            travelled += if has_teleported { Vec3::ZERO } else { self.pose.at - from };
            if blocked_at.is_some() || !self.is_travelling() && from == self.pose.at && !self.replan.needs_route {
                break;
            }
        }
        let (graph, by) = (world.graph(), self.legs().first().map(|leg| leg.by));
        let velocity = graph.to_map_axes(if seconds > 0.0 { travelled / seconds } else { Vec3::ZERO });
        Ok(Progress { at: graph.to_map_axes(self.pose.at), velocity, activity: self.activity, by, routed, blocked_at })
    }

    fn is_travelling(&self) -> bool {
        matches!(self.activity, Activity::Moving | Activity::Waiting)
    }

    fn width(&self, world: &World) -> f32 {
        world.graph().hulls().get(self.traveller.hull.index()).map_or(1.0, |hull| hull.width)
    }
}

fn capsule(world: &World, traveller: &Traveller, at: [f32; 3]) -> Result<Capsule, ChangeError> {
    let unknown = || ChangeError::BadValue(RequestError::UnknownHull(traveller.hull).to_string());
    let hull = world.graph().hulls().get(traveller.hull.index()).ok_or_else(unknown)?;
    traveller.costs.check().map_err(|error| ChangeError::BadValue(error.to_string()))?;
    Ok(Capsule { phases: traveller.phases.clone(), ..Capsule::new(at, hull.width / 2.0, hull.height) })
}
